package cli_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/testing/testenv"
)

// BenchmarkNodes times whole runs of the program against a real API server, and fails where a target is missed.
func BenchmarkNodes(b *testing.B) {
	b.Run("1000 against the bare patches", againstBarePatches)
	b.Run("memory for 5000", peakMemory)
}

const rounds = 5

// newBenchRig runs the program as `make build` and a release build it.
func newBenchRig(b *testing.B) *nodesRig {
	r := newNodesRig(b)
	r.program = filepath.Join(testenv.Root(), "bin", "slipway")
	return r
}

// register replaces all Nodes with new ones, of about the size that a kubelet gives them.
func (r *nodesRig) register(b *testing.B, count int) {
	r.api(b, http.MethodDelete, "", "")
	var images []string
	for i := range 30 {
		images = append(images, fmt.Sprintf(`{"names":["registry.example.org/team/app-%d@sha256:%064d","registry.example.org/team/app-%[1]d:v1.2.3"],"sizeBytes":123456789}`, i, i))
	}
	var conditions []string
	for _, kind := range []string{"MemoryPressure", "DiskPressure", "PIDPressure", "Ready"} {
		conditions = append(conditions, `{"type":"`+kind+`","status":"False","reason":"KubeletSaysSo","message":"the kubelet has reported this condition",`+
			`"lastHeartbeatTime":"2025-01-01T00:00:00Z","lastTransitionTime":"2025-01-01T00:00:00Z"}`)
	}
	meta := `,"labels":{"kubernetes.io/os":"linux","kubernetes.io/arch":"amd64","beta.kubernetes.io/os":"linux","beta.kubernetes.io/arch":"amd64","kubernetes.io/hostname":"h"},` +
		`"annotations":{"node.alpha.kubernetes.io/ttl":"0","volumes.kubernetes.io/controller-managed-attach-detach":"true"}`
	status := `"capacity":{"cpu":"16","memory":"64Gi","pods":"110"},"conditions":[` + strings.Join(conditions, ",") + `],"images":[` + strings.Join(images, ",") + `]`
	parallel.Each(count, func(i int) {
		r.api(b, http.MethodPost, "", fmt.Sprintf(`{"metadata":{"name":"n%d"%s},"status":{%s}}`, i, meta, status))
	})
}

// roundLabels returns five labels whose values are new in each round.
func roundLabels(round int) string {
	var pairs []string
	for _, key := range []string{"rack", "disk", "firmware", "team", "tier"} {
		pairs = append(pairs, fmt.Sprintf(`"example.org/%s": "v%d"`, key, round))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func (r *nodesRig) applyRound(b *testing.B, count, round int) *exec.Cmd {
	workers := make([]string, count)
	for i := range workers {
		workers[i] = fmt.Sprintf("name: n%d, labels: %s", i, roundLabels(round))
	}
	return r.command(b, workers, "apply", "--yes")
}

// timeRun returns the seconds that a command takes, which must print want so many times.
func timeRun(b *testing.B, cmd *exec.Cmd, want string, times int) float64 {
	start := time.Now()
	out := testenv.Output(b, cmd)
	seconds := time.Since(start).Seconds()
	if strings.Count(out, want) != times {
		b.Fatalf("%v did not print %q %d times", cmd.Args, want, times)
	}
	return seconds
}

func medianOf(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// patchAll returns the seconds that it takes to send each Node its labels and nothing else, as concurrently as a sync does.
func (r *nodesRig) patchAll(b *testing.B, count, round int) float64 {
	const senders = 16
	start := time.Now()
	var group sync.WaitGroup
	for first := range senders {
		group.Go(func() {
			for i := first; i < count; i += senders {
				r.api(b, http.MethodPatch, fmt.Sprint("/n", i), `{"metadata": {"labels": `+roundLabels(round)+`}}`)
			}
		})
	}
	group.Wait()
	return time.Since(start).Seconds()
}

func againstBarePatches(b *testing.B) {
	const count = 1000
	r := newBenchRig(b)
	var ours, bare []float64
	for round := range rounds {
		// Each starts from the same Nodes, free of the other's labels.
		r.register(b, count)
		bare = append(bare, r.patchAll(b, count, round))
		r.register(b, count)
		ours = append(ours, timeRun(b, r.applyRound(b, count, round), "Done: 1000 nodes written", 1))
	}
	versions := func() []string {
		return regexp.MustCompile(`"uid":"[^"]+","resourceVersion":"\d+"`).FindAllString(r.api(b, http.MethodGet, "", ""), -1)
	}
	before := versions()
	idle := timeRun(b, r.applyRound(b, count, rounds-1), "Plan: no changes; 1000 unchanged", 1)
	if len(before) != count || !slices.Equal(before, versions()) {
		b.Error("a run with nothing to change wrote something")
	}
	ratio := medianOf(ours) / medianOf(bare)
	fmt.Printf("| %s | %.0f ms | %.0f ms | %.2f | at most 1.25 |\nWith nothing to change it takes %.0f ms.\n", b.Name(), 1000*medianOf(ours), 1000*medianOf(bare), ratio, 1000*idle)
	if ratio > 1.25 {
		b.Error("the target is missed")
	}
}

func peakMemory(b *testing.B) {
	const count = 5000
	r := newBenchRig(b)
	r.register(b, count)
	var seconds, megabytes []float64
	for range rounds {
		cmd := r.applyRound(b, count, len(seconds))
		peak := testenv.WatchMemory(b, cmd)
		seconds = append(seconds, timeRun(b, cmd, "Done: 5000 nodes written", 1))
		megabytes = append(megabytes, float64(peak()))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianOf(seconds), "slipway-s")
	b.ReportMetric(slices.Max(megabytes), "peak-MB")
	if slices.Max(megabytes) >= 150 {
		b.Errorf("the target is under 150 MB; the rounds took %.0f", megabytes)
	}
}
