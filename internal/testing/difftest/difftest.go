// Package difftest compares two revisions that are held in memory.
package difftest

import (
	"errors"
	"strings"
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/plan"
)

// RepoURL is the address of the repository that holds the files.
const RepoURL = "https://git.example.com/team/fleet"

// Plan returns what a deploy of after does to clusters that have before.
func Plan(t testing.TB, before, after fleettest.Files) plan.Plan {
	t.Helper()
	p, err := slipway.Diff(t.Context(), compile(t, before), compile(t, after))
	if err != nil && !errors.Is(err, slipway.ErrInput) {
		t.Fatal(err)
	}
	return p
}

func compile(t testing.TB, files fleettest.Files) *slipway.Result {
	t.Helper()
	var fleet slipway.Fleet
	if err := fleet.LoadFS(files.FS(), "."); err != nil {
		t.Fatal(err)
	}
	result, err := fleet.Compile(t.Context(), slipway.Options{RepoURLs: []string{RepoURL}})
	if result == nil {
		t.Fatal(err)
	}
	return result
}

// Revisions splits files into those of two revisions. One whose path begins with old/ or new/ is in that one alone.
// In the others, a line that begins with "<" is in the earlier alone, and one that begins with ">" in the later. The mark is dropped.
func Revisions(files fleettest.Files) (before, after fleettest.Files) {
	before = fleettest.Files{}
	after = fleettest.Files{}
	for path, text := range files {
		if name, isOld := strings.CutPrefix(path, "old/"); isOld {
			before[name] = text
		} else if name, isNew := strings.CutPrefix(path, "new/"); isNew {
			after[name] = text
		} else {
			before[path] = side(text, "<", ">")
			after[path] = side(text, ">", "<")
		}
	}
	return before, after
}

func side(text, own, other string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, other) {
			b.WriteString(strings.TrimPrefix(line, own))
		}
	}
	return b.String()
}
