package bench

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/testing/lsptest"
	"github.com/slipway/slipway/internal/testing/testenv"
	"github.com/slipway/slipway/internal/testing/workload"
)

// commit makes the files of a folder the HEAD of a new repository.
func commit(b *testing.B, dir string) {
	for _, args := range []string{"init -q", "add .", "-c user.name=bench -c user.email=bench@example.com commit -q -m base"} {
		cmd := exec.Command("git", strings.Fields(args)...)
		cmd.Dir = dir
		testenv.Output(b, cmd)
	}
}

func replaceIn(b *testing.B, path, old, with string) {
	text, err := os.ReadFile(path)
	must(b, err)
	must(b, os.WriteFile(path, []byte(strings.ReplaceAll(string(text), old, with)), 0o644))
}

func BenchmarkDiffAgainstCheck(b *testing.B) {
	compare := func(b *testing.B, dir string) {
		diff, check := inTurns(b, slipway(dir, 3, "diff", "--exit-code"), slipway(dir, 0, "check"))
		ratio := float64(diff.wall) / float64(check.wall)
		fmt.Printf("| %s | %d ms | %d ms | %.1f | at most 2.5 |\n", b.Name(), diff.wall.Milliseconds(), check.wall.Milliseconds(), ratio)
		if ratio > 2.5 {
			b.Error("the target is missed")
		}
	}
	b.Run("1000 apps that all restart", func(b *testing.B) {
		dir := testenv.WriteFiles(b, workload.Fleet{Apps: 1000, Releases: 1}.Files())
		commit(b, dir)
		replaceIn(b, filepath.Join(dir, "charts", "apps", "chart.yaml"), "tag: 1.0.0", "tag: 2.0.0")
		compare(b, dir)
	})
	b.Run("public charts", func(b *testing.B) {
		dir := b.TempDir()
		publicFleet(b, dir)
		commit(b, dir)
		replaceIn(b, filepath.Join(dir, "c0.yaml"), "c0-r8", "renamed")
		compare(b, dir)
	})
}

// editing is a running language server, in which one text of a file is replaced again and again.
type editing struct {
	*lsptest.Client
	pid             int
	path, text, old string
	// with returns the text of an edit.
	with  func(edit int) string
	edits int
}

func startEditing(b *testing.B, dir, path, old string, with func(int) string) *editing {
	cmd := exec.Command(*binary, "lsp")
	in, err := cmd.StdinPipe()
	must(b, err)
	out, err := cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	text, err := os.ReadFile(filepath.Join(dir, path))
	must(b, err)
	e := &editing{pid: cmd.Process.Pid, path: path, text: string(text), old: old, with: with}
	e.Client = lsptest.Connect(dir, struct {
		io.Reader
		io.WriteCloser
	}{out, in})
	must(b, e.Initialize(b.Context()))
	b.Cleanup(func() {
		must(b, e.Close())
		_ = cmd.Wait() // With no shutdown its status is 1.
	})
	return e
}

// edit returns the time until the findings of a new text are published, and how many the file has.
func (e *editing) edit(b *testing.B) (sample, int) {
	e.edits++
	start := time.Now()
	must(b, e.Set(b.Context(), e.path, strings.Replace(e.text, e.old, e.with(e.edits), 1)))
	shown, err := e.Await(e.path)
	must(b, err)
	return sample{wall: time.Since(start)}, len(shown[e.path])
}

func (e *editing) resident(b *testing.B) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", e.pid))
	must(b, err)
	size, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	must(b, err)
	return size >> 10
}

func BenchmarkEditAgainstCheck(b *testing.B) {
	files := workload.Fleet{Apps: 1000, Releases: 1}.Files()
	// Every second edit is a mistake.
	port := func(edit int) string { return strconv.Itoa(1000 + edit + edit%2*70000) }
	b.Run("1000 apps", func(b *testing.B) {
		dir := testenv.WriteFiles(b, files)
		e := startEditing(b, dir, "charts/apps/app500.yaml", "8080", port)
		edit := func(b *testing.B) sample {
			s, findings := e.edit(b)
			if findings != e.edits%2 {
				b.Fatalf("edit %d has %d findings", e.edits, findings)
			}
			return s
		}
		ours, cold := inTurns(b, edit, slipway(dir, 0, "check"))
		atLeast(b, 3, ours.wall, cold.wall)

		var peaks []int
		for _, edits := range []int{100, 1000} {
			for e.edits < edits {
				edit(b)
			}
			peaks = append(peaks, e.resident(b))
		}
		fmt.Printf("The server's peak memory was %d MB after 100 edits, and %d MB after 1,000.\n", peaks[0], peaks[1])
		if peaks[1] > peaks[0]*5/4 {
			b.Error("its memory grows")
		}
	})
	b.Run("public charts", func(b *testing.B) {
		dir := b.TempDir()
		publicFleet(b, dir)
		e := startEditing(b, dir, "c0.yaml", "c0-r4", func(edit int) string { return fmt.Sprint("edit", edit) })
		edit := func(b *testing.B) sample {
			s, _ := e.edit(b)
			return s
		}
		ours, cold := inTurns(b, edit, slipway(dir, 0, "check"))
		atLeast(b, 3, ours.wall, cold.wall)
	})
}
