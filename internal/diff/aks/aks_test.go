package aks_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway/internal/diff/aks"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// An archive in testdata begins with an aks block, laid over the base in package azuretest.
// Each of its files edits that block, with lines of the form OLD => NEW, and ends with exactly what is planned.
// In such a line, \n is a line break. An edit that begins with "first " is made on both sides.

const planMark = "#> "

func archives(t *testing.T) map[string]*txtar.Archive {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	found := map[string]*txtar.Archive{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found[path] = archive
	}
	return found
}

// revisions returns the two blocks of a case.
func revisions(t *testing.T, archive *txtar.Archive, file txtar.File) (before, after string) {
	before = string(archive.Comment)
	after = before
	edits, _, _ := strings.Cut(string(file.Data), planMark)
	for line := range strings.Lines(edits) {
		line, onBoth := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "first ")
		from, to, _ := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), " =>")
		if !strings.Contains(after, from) {
			t.Fatalf("%s: the block has no %q", file.Name, from)
		}
		after = strings.ReplaceAll(after, from, strings.TrimPrefix(to, " "))
		if onBoth {
			before = after
		}
	}
	return before, after
}

func compile(t *testing.T, block string) *azure.Cluster {
	t.Helper()
	return azuretest.MustCompile(t, block)
}

func show(n *tree.Node) string {
	switch {
	case n == nil:
		return "nothing"
	case n.Is(tree.Unknown):
		return "unknown"
	}
	return strings.Join(strings.Fields(string(n.JSON())), " ")
}

func printVerdict(v verdict.Verdict) string {
	var lines []string
	for _, c := range v.Changes {
		lines = append(lines, fmt.Sprintf("%s %s %s", c.Action, c.Kind, c.Name))
		for _, d := range c.Differences {
			lines = append(lines, fmt.Sprintf("  %s: %s to %s", d.Path, show(d.Old), show(d.New)))
		}
	}
	for _, f := range v.Findings {
		message := strings.ReplaceAll(f.Message, report.ThisCluster, "cluster demo")
		lines = append(lines, fmt.Sprintf("line %d: %s[%s]: %s", f.NewPos.Line, f.Severity, f.Code, message), "  hint: "+f.Hint)
	}
	if len(lines) == 0 {
		lines = []string{"no change"}
	}
	return planMark + strings.Join(lines, "\n"+planMark) + "\n"
}

func TestPlans(t *testing.T) {
	for path, archive := range archives(t) {
		for i, file := range archive.Files {
			before, after := revisions(t, archive, file)
			edits, _, _ := strings.Cut(string(file.Data), planMark)
			got := edits + printVerdict(aks.Compare("demo", compile(t, before), compile(t, after)))
			if got != string(file.Data) && !*update {
				t.Errorf("%s, %s: got\n%s", path, file.Name, got)
			}
			archive.Files[i].Data = []byte(got)
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestABlockEqualsItself(t *testing.T) {
	for _, block := range []string{azuretest.Everything, azuretest.Whole} {
		if got := printVerdict(aks.Compare("demo", compile(t, block), compile(t, block))); got != planMark+"no change\n" {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestANewCluster(t *testing.T) {
	const block = "workloadIdentities: [{name: web, serviceAccount: shop/web}]\nproperties: {kubernetesVersion: 1.34}"
	const want = `#> create Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials azapi_resource.credential_web
#> create Microsoft.ManagedIdentity/userAssignedIdentities demo-workload-web
#> create Microsoft.Resources/resourceGroups rg-demo
`
	if got := printVerdict(aks.Compare("demo", nil, compile(t, block))); got != want {
		t.Errorf("got\n%s", got)
	}
}
