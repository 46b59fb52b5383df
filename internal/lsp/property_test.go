package lsp_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/testing/lsptest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

var series = flag.Int("series", 3, "how many seeded series of edits to compare with a cold check")

// TestFindingsEqualAColdCheck also sends edits that the next one overtakes, and asks about each half-typed text.
func TestFindingsEqualAColdCheck(t *testing.T) {
	withFindings := 0
	for seed := range uint64(*series) {
		dice := rand.New(rand.NewPCG(seed, 0))
		e := start(t, "utf-32")
		texts := maps.Clone(e.saved)
		paths := slices.Sorted(maps.Keys(texts))
		for step := range 60 {
			path := paths[dice.IntN(len(paths))]
			// Few files are broken at a time, so that the later stages are reached.
			broken := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return texts[p] == e.saved[p] })
			if len(broken) > dice.IntN(4) {
				path = broken[dice.IntN(len(broken))]
				texts[path] = e.saved[path]
			} else {
				texts[path] = mistyped(dice, texts[path])
			}
			must(t, e.Set(t.Context(), path, texts[path]))
			if dice.IntN(3) == 0 {
				continue
			}
			at := lsptest.Position{Line: dice.IntN(25), Character: dice.IntN(40)}
			for _, method := range []string{"completion", "hover", "definition", "codeAction"} {
				must(t, e.Ask(t.Context(), method, path, at, nil))
			}
			shown, err := e.Await(path)
			must(t, err)
			want := brief(coldCheck(t, texts))
			if got := brief(shown); got != want {
				t.Fatalf("seed %d, step %d, with %s:\n%s\ngot:\n%s\nwant:\n%s", seed, step, path, texts[path], got, want)
			}
			withFindings += min(len(want), 1)
		}
	}
	if withFindings < 10**series {
		t.Errorf("only %d states had findings", withFindings)
	}
}

func mistyped(dice *rand.Rand, text string) string {
	words := regexp.MustCompile(`\w+`).FindAllStringIndex(text, -1)
	if len(words) == 0 {
		return text + "a: b\n"
	}
	at := words[dice.IntN(len(words))]
	word := text[at[0]:at[1]]
	lines := strings.SplitAfter(text, "\n")
	line := dice.IntN(len(lines))
	switch dice.IntN(8) {
	case 0:
		return text[:at[0]]
	case 1:
		return strings.Join(slices.Delete(lines, line, line+1), "")
	case 2:
		return strings.Join(slices.Insert(lines, line, "# é\n"), "")
	}
	typed := []string{word[1:], word + "x", "99999", `"` + word + `"`, "[", "{{", "é😀", ""}
	return text[:at[0]] + typed[dice.IntN(len(typed))] + text[at[1]:]
}

// coldCheck returns what slipway check finds in the texts, once they are saved.
func coldCheck(t *testing.T, texts map[string]string) map[string][]lsptest.Diagnostic {
	dir := testenv.WriteFiles(t, texts)
	var fleet slipway.Fleet
	must(t, fleet.Load(dir))
	result, _ := fleet.Check(slipway.Options{})
	shown := map[string][]lsptest.Diagnostic{}
	relative := strings.NewReplacer(dir+string(filepath.Separator), "").Replace
	for _, d := range result.Diagnostics {
		path := relative(d.File)
		severity := map[diag.Severity]int{diag.Error: 1, diag.Warning: 2}[d.Severity]
		r := lsptest.Range{Start: within(texts[path], d.Line, d.Column), End: within(texts[path], d.EndLine, d.EndColumn)}
		shown[path] = append(shown[path], lsptest.Diagnostic{Range: r, Severity: severity, Code: string(d.Code), Message: relative(d.Message)})
	}
	must(t, os.RemoveAll(dir))
	return shown
}

// within returns the nearest position that a text has.
func within(text string, line, column int) lsptest.Position {
	lines := strings.Split(text, "\n")
	if line > len(lines) {
		return within(text, len(lines), len(text)+1)
	}
	return lsptest.Position{Line: line - 1, Character: min(column-1, len([]rune(lines[line-1])))}
}

// Each edit gives a text that no earlier one had, so nothing that is kept for it is ever of use again.
func TestMemoryStaysFlat(t *testing.T) {
	e := start(t)
	edits := [][2]string{{prod, "5433"}, {web, "8080"}, {"native/db/values.yaml", "5432"}, {"base/job.yaml", "1\n"}, {flux, "5434"}}
	liveAfter := func(from, to int) uint64 {
		for i := from; i < to; i++ {
			edit := edits[i%len(edits)]
			e.set(edit[0], e.edited(edit[0], edit[1], strconv.Itoa(1000+i)+strings.TrimLeft(edit[1], "0123456789")))
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	early := liveAfter(0, 50)
	late := liveAfter(50, 250)
	t.Logf("%d KiB after 50 edits, and %d KiB after 250", early>>10, late>>10)
	if late > early+1<<20 {
		t.Errorf("the heap grew from %d KiB to %d KiB", early>>10, late>>10)
	}
}
