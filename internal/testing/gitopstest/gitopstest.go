// Package gitopstest holds what Slipway makes of small repositories of Flux and Argo CD to the text that each expects.
package gitopstest

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/testing/difftest"
	"github.com/slipway/slipway/internal/testing/fleettest"
)

// Cases returns those of an archive. Each also has the files under shared/.
func Cases(t testing.TB, path string) []difftest.Case {
	t.Helper()
	var shared fleettest.Files
	var cases []difftest.Case
	for _, c := range difftest.ReadCases(t, path) {
		if c.Name == "shared" {
			shared = c.Files
			continue
		}
		files := fleettest.Files{".git/HEAD": "ref: refs/heads/main\n"}
		maps.Copy(files, shared)
		maps.Copy(files, c.Files)
		cases = append(cases, difftest.Case{Name: c.Name, Files: files})
	}
	return cases
}

// Compile compiles files as the repository at difftest.RepoURL. The cases need not make their namespaces.
func Compile(t testing.TB, files fleettest.Files) *compile.Fleet {
	t.Helper()
	return files.Compile(t, compile.Options{RepoURLs: []string{difftest.RepoURL}, Ignore: []code.Code{code.MissingObject}})
}

// Expect holds each case of an archive to its file want. With update, it rewrites those files.
func Expect(t *testing.T, path string, update bool) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range Cases(t, path) {
		t.Run(c.Name, func(t *testing.T) {
			got := describe(Compile(t, c.Files))
			i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == c.Name+"/want" })
			if i < 0 {
				t.Fatal("the case has no file want")
			}
			archive.Files[i].Data = []byte(got)
			if !update && got != c.Files["want"] {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.Files["want"])
			}
		})
	}
	if !update {
		return
	}
	if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

// describe returns the findings, the unchecked parts, and what each applier comes to.
func describe(fleet *compile.Fleet) string {
	var text strings.Builder
	for _, d := range fleet.Diagnostics(false) {
		fmt.Fprintf(&text, "%s:%d %s[%s] %s\n", d.File, d.Line, d.Severity, d.Code, d.Message)
		for _, note := range d.Notes {
			fmt.Fprintf(&text, "  note at %s:%d: %s\n", note.File, note.Line, note.Message)
		}
		if d.Hint != "" {
			fmt.Fprintf(&text, "  hint: %s\n", d.Hint)
		}
	}
	for _, part := range fleet.Unchecked() {
		fmt.Fprintf(&text, "%s:%d unchecked: %s: %s; %s\n", part.File, part.Line, part.What, part.Why, part.Remedy)
	}
	for _, c := range fleet.Entries() {
		describeCluster(&text, c)
	}
	return text.String()
}

// describeCluster lists the objects. A ConfigMap's data shows what a case is about.
func describeCluster(text *strings.Builder, c *entry.Cluster) {
	what := "cluster"
	if c.IsPiece {
		what = "piece"
	}
	fmt.Fprintln(text, what, c.Name)
	for _, g := range c.Groups {
		if g.By == nil {
			continue
		}
		for _, o := range g.Objects {
			fmt.Fprintf(text, "  %s: %s %s/%s", g.By, o.Kind, o.Namespace, o.Name)
			for _, f := range o.Node.Get("data").Entries() {
				fmt.Fprintf(text, " %s=%s", f.Key, strings.TrimSpace(string(f.Value.YAML())))
			}
			fmt.Fprintln(text)
		}
	}
}
