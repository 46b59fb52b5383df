package plan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/plan"
)

func markdown(t *testing.T, p plan.Plan) string {
	t.Helper()
	var b strings.Builder
	if err := p.WriteMarkdown(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// outsideFences returns the lines that CommonMark does not read as code.
func outsideFences(t *testing.T, text string) string {
	t.Helper()
	outside := ""
	open := 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		ticks := len(trimmed) - len(strings.TrimLeft(trimmed, "`"))
		switch {
		case open == 0 && ticks >= 3:
			open = ticks
		case open == 0:
			outside += line
		case ticks >= open && ticks == len(trimmed):
			open = 0
		}
	}
	if open > 0 {
		t.Error("a fence stays open")
	}
	return outside
}

func TestMarkdownKeepsInputAsText(t *testing.T) {
	for _, text := range []string{"```\n@everyone", "\n````\n</details>@everyone", "\r```\r@everyone", "[@everyone](x)"} {
		got := markdown(t, plan.Plan{
			Changes: []plan.Change{{Cluster: text, Action: plan.Update, Kind: text, Name: text, Namespace: text, Release: text,
				Fields: []plan.Field{{Path: text, Old: text, New: []any{text}}}}},
			Diagnostics: diag.List{{Severity: diag.Error, Code: "change/refused", Message: text, Hint: text, Pos: diag.Pos{File: text, Line: 1}}},
			Unchecked:   []diag.Unchecked{{What: text, Why: text, Remedy: text, File: text}},
		})
		if strings.Contains(outsideFences(t, got), "@everyone") || strings.Contains(got, "\r") || !strings.Contains(got, "@everyone") {
			t.Errorf("%q gives:\n%s", text, got)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	var p plan.Plan
	for i := range 3000 {
		name := fmt.Sprint(strings.Repeat("é", 40), i)
		p.Changes = append(p.Changes, plan.Change{Action: plan.Create, Kind: "ConfigMap", Name: name})
		p.Diagnostics = append(p.Diagnostics, diag.Diagnostic{Severity: diag.Warning, Code: "change/eviction", Message: name})
		p.Unchecked = append(p.Unchecked, diag.Unchecked{What: name})
	}
	p.Changes = append(p.Changes, plan.Change{Action: plan.Delete, Kind: "Namespace", Name: "last"})
	p.Diagnostics = append(p.Diagnostics, diag.Diagnostic{Severity: diag.Error, Code: "change/refused", Message: "the only error"})
	got := markdown(t, p)
	if len(got) >= 60_000 {
		t.Errorf("it has %d bytes", len(got))
	}
	for _, want := range []string{"delete Namespace last", "the only error", "more changes did not fit", "more findings did not fit", "more parts did not fit"} {
		if !strings.Contains(got, want) {
			t.Errorf("it lacks %q", want)
		}
	}
	outsideFences(t, got)
}

func TestTextShowsWhereValuesPart(t *testing.T) {
	long := strings.Repeat("a", 200)
	p := plan.Plan{Changes: []plan.Change{{Cluster: "c", Action: plan.Update, Kind: "ConfigMap", Name: "x", Fields: []plan.Field{
		{Path: "data.long", Old: long + "b", New: long + "c"},
		{Path: "data.file", Old: "a\nb\nc\n", New: "a\nB\nc\n"},
		{Path: "data.key", Old: "hidden", Sensitive: true},
	}}}}
	var b strings.Builder
	if err := p.WriteText(&b, diag.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf(`Plan: 1 to update. No new problems.

In c:
~ update ConfigMap x
    data.long: ...%[1]sb" -> ...%[1]sc"
    data.file:
      - b
      + B
    data.key: (sensitive)
`, long[:40])
	if b.String() != want {
		t.Errorf("got:\n%s", &b)
	}
}

func TestJSONLeavesOutASensitiveValue(t *testing.T) {
	got, err := json.Marshal([]plan.Field{{Path: "a", Old: "hidden", Sensitive: true}, {Path: "b", New: false}})
	if want := `[{"path":"a","sensitive":true},{"path":"b","old":null,"new":false}]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
