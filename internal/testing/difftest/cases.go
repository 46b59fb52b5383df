package difftest

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway/internal/testing/fleettest"
)

// Case is the files under one folder of a txtar archive.
type Case struct {
	Name  string
	Files fleettest.Files
}

// ReadCases returns the cases of an archive, in its order.
func ReadCases(t testing.TB, path string) []Case {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []Case
	for _, file := range archive.Files {
		name, within, _ := strings.Cut(file.Name, "/")
		if len(cases) == 0 || cases[len(cases)-1].Name != name {
			cases = append(cases, Case{Name: name, Files: fleettest.Files{}})
		}
		cases[len(cases)-1].Files[within] = string(file.Data)
	}
	return cases
}
