package difftest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway/diag"
)

// ExpectPlans holds the plan of each case in an archive to the case's file want. With update, it rewrites those files.
func ExpectPlans(t *testing.T, path string, update bool) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range ReadCases(t, path) {
		t.Run(c.Name, func(t *testing.T) {
			got := planText(t, c)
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

func planText(t *testing.T, c Case) string {
	before, after := Revisions(c.Files)
	p := Plan(t, before, after)
	var text strings.Builder
	if err := p.WriteText(&text, diag.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	for _, part := range p.Unchecked {
		text.WriteString("not checked: " + part.String() + "\n")
	}
	return text.String()
}
