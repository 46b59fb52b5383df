package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// WatchMemory makes a command run under GNU time, and returns a function that gives its peak resident size in MB once it has ended.
// The command's own rusage would not do: Linux counts in it the size of the process that started it.
func WatchMemory(t testing.TB, cmd *exec.Cmd) func() int64 {
	t.Helper()
	timer, err := exec.LookPath("time")
	if err != nil {
		t.Fatal(err)
	}
	report := filepath.Join(t.TempDir(), "peak")
	cmd.Args = append([]string{timer, "--quiet", "--format=%M", "--output=" + report, cmd.Path}, cmd.Args[1:]...)
	cmd.Path = timer
	return func() int64 {
		text, err := os.ReadFile(report)
		if err != nil {
			t.Fatal(err)
		}
		kilobytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		return kilobytes * 1024 / 1e6
	}
}
