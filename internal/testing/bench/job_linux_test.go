package bench

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/testing/testenv"
)

var (
	binary = flag.String("slipway", filepath.Join(testenv.Root(), "bin", "slipway"), "the program to time")
	runs   = flag.Int("runs", 7, "runs of each job; the median counts")
)

// sample is one run of a job. Its memory is the peak resident size in MB, where that was watched.
type sample struct {
	wall, cpu time.Duration
	memory    int64
}

type job func(b *testing.B) sample

// measure runs a command, which must end with a status.
func measure(b *testing.B, cmd *exec.Cmd, status int) sample {
	output, err := os.Create(filepath.Join(b.TempDir(), "output"))
	must(b, err)
	cmd.Stdout = output
	cmd.Stderr = output
	start := time.Now()
	err = cmd.Run()
	wall := time.Since(start)
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != status {
		text, _ := os.ReadFile(output.Name())
		b.Fatalf("%v: %v\n%.3000s", cmd.Args, err, text)
	}
	must(b, errors.Join(output.Close(), os.Remove(output.Name())))
	state := cmd.ProcessState
	return sample{wall: wall, cpu: state.UserTime() + state.SystemTime()}
}

// command runs the program in a folder. The argument OUT stands for a new folder.
func command(b *testing.B, dir string, args []string) *exec.Cmd {
	program, err := filepath.Abs(*binary)
	must(b, err)
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if i := slices.Index(cmd.Args, "OUT"); i >= 0 {
		cmd.Args[i] = b.TempDir()
	}
	return cmd
}

func slipway(dir string, status int, args ...string) job {
	return func(b *testing.B) sample { return measure(b, command(b, dir, args), status) }
}

// withMemory is slipway, and watches the memory too.
func withMemory(dir string, status int, args ...string) job {
	return func(b *testing.B) sample {
		cmd := command(b, dir, args)
		peak := testenv.WatchMemory(b, cmd)
		s := measure(b, cmd, status)
		s.memory = peak()
		return s
	}
}

// inTurns returns the medians of two jobs. They take turns, so that a change in the machine's load touches both alike, after a round that warms the caches.
func inTurns(b *testing.B, first, second job) (sample, sample) {
	var firsts, seconds []sample
	for range *runs + 1 {
		firsts = append(firsts, first(b))
		seconds = append(seconds, second(b))
	}
	return median(firsts[1:]), median(seconds[1:])
}

func median(samples []sample) sample {
	var walls, cpus []time.Duration
	var memories []int64
	for _, s := range samples {
		walls = append(walls, s.wall)
		cpus = append(cpus, s.cpu)
		memories = append(memories, s.memory)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	slices.Sort(memories)
	middle := len(samples) / 2
	return sample{walls[middle], cpus[middle], memories[middle]}
}

// atLeast prints a row of the table, and fails where theirs is not so many times ours.
func atLeast(b *testing.B, target float64, ours, theirs time.Duration) {
	ratio := float64(theirs) / float64(ours)
	fmt.Printf("| %s | %d ms | %d ms | %.1f | at least %g |\n", b.Name(), ours.Milliseconds(), theirs.Milliseconds(), ratio, target)
	if ratio < target {
		b.Error("the target is missed")
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
