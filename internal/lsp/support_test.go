package lsp_test

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/lsp"
	"github.com/slipway/slipway/internal/testing/lsptest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

// editor is a client with a server of its own, in a copy of workspace.txtar.
type editor struct {
	*lsptest.Client
	t   *testing.T
	dir string
	// saved is what the files held at the start.
	saved map[string]string
}

func workspaceFiles(t *testing.T) map[string]string {
	archive, err := txtar.ParseFile("testdata/workspace.txtar")
	must(t, err)
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

func start(t *testing.T, encodings ...string) *editor {
	e := &editor{t: t, saved: workspaceFiles(t)}
	e.dir = testenv.WriteFiles(t, e.saved)
	ours, theirs := net.Pipe()
	done := make(chan error)
	go func() { done <- lsp.Serve(t.Context(), theirs, theirs, compile.Options{Kubernetes: version.Assumed()}) }()
	e.Client = lsptest.Connect(e.dir, ours)
	t.Cleanup(func() {
		must(t, e.Close())
		<-done
	})
	must(t, e.Initialize(t.Context(), encodings...))
	return e
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// set gives a file a text, and returns the findings of all files.
func (e *editor) set(path, text string) map[string][]lsptest.Diagnostic {
	e.t.Helper()
	must(e.t, e.Set(e.t.Context(), path, text))
	shown, err := e.Await(path)
	must(e.t, err)
	return shown
}

// edited returns a saved file with one part replaced.
func (e *editor) edited(path, old, with string) string {
	e.t.Helper()
	if !strings.Contains(e.saved[path], old) {
		e.t.Fatalf("%s has no %q", path, old)
	}
	return strings.Replace(e.saved[path], old, with, 1)
}

// at edits a file, and returns the position of the | in the new part. Once the test ends, the file is as it was.
func (e *editor) at(t *testing.T, path, old, with string) (lsptest.Position, string) {
	t.Helper()
	before, after, _ := strings.Cut(e.edited(path, old, with), "|")
	e.set(path, e.saved[path])
	e.set(path, before+after)
	t.Cleanup(func() { e.set(path, e.saved[path]) })
	lastLine := before[strings.LastIndex(before, "\n")+1:]
	return lsptest.Position{Line: strings.Count(before, "\n"), Character: len(utf16.Encode([]rune(lastLine)))}, before + after
}

// brief returns a line for each finding, with its range counted from 1.
func brief(shown map[string][]lsptest.Diagnostic) string {
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(shown)) {
		for _, d := range shown[path] {
			message, _, _ := strings.Cut(d.Message, "\n")
			r := d.Range
			lines = append(lines, fmt.Sprintf("%s:%d:%d-%d:%d %d %s %s", path, r.Start.Line+1, r.Start.Character+1, r.End.Line+1, r.End.Character+1, d.Severity, d.Code, message))
		}
	}
	return strings.Join(lines, "\n")
}
