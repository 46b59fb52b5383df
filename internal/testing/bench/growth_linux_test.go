package bench

import (
	"fmt"
	"testing"

	"github.com/slipway/slipway/internal/testing/testenv"
	"github.com/slipway/slipway/internal/testing/workload"
)

// BenchmarkGrowth gives each kind of input, and then ten times as much.
func BenchmarkGrowth(b *testing.B) {
	check := []string{"check"}
	build := []string{"build", "--out", "OUT"}
	diff := []string{"diff", "new", "--base-dir", "old"}
	apps := func(n int) workload.Files { return workload.Fleet{Apps: n, Releases: 1}.Files() }
	for _, c := range []struct {
		name   string
		size   int
		files  func(n int) workload.Files
		status int
		args   []string
	}{
		{"apps", 1000, apps, 0, build},
		{"AKS clusters", 100, func(n int) workload.Files { return workload.Fleet{AKS: n}.Files() }, 0, build},
		{"clusters with 50 apps", 20, func(n int) workload.Files { return workload.Fleet{Apps: 50, Releases: n}.Files() }, 0, build},
		{"metal nodes", 500, workload.Racks, 0, check},
		{"metal nodes in fit", 500, workload.Racks, 0, []string{"fit"}},
		{"misspelt values", 500, workload.Typos, 1, check},
		{"misspelt values of a native chart", 500, workload.NativeTypos, 0, check},
		{"misspelt paths and names", 500, workload.Misreadings, 1, check},
		{"subcharts", 90, workload.Umbrella, 0, build},
		{"subcharts of a native chart", 50, workload.NativeUmbrella, 0, check},
		{"releases in a chain", 200, workload.Chain, 0, build},
		{"plain manifests", 1000, workload.Plain, 0, check},
		{"misspelt references", 500, workload.Dangling, 0, check},
		{"overlays", 50, workload.Overlays, 0, check},
		{"Flux Kustomizations", 50, workload.Flux, 0, check},
		{"Argo CD Applications", 50, workload.ArgoCD, 0, check},
		{"changed apps", 300, workload.Changed(apps, "8080", "9090"), 0, diff},
		{"refused changes", 300, workload.Changed(workload.Plain, "{app: ", "{name: "), 1, diff},
		{"renamed objects", 300, workload.Changed(workload.Plain, "name: app", "name: new"), 0, diff},
		{"changed nodes", 500, workload.Changed(workload.Racks, "role: worker,", "role: worker, taints: [{key: a, effect: PreferNoSchedule}],"), 0, diff},
	} {
		b.Run(c.name, func(b *testing.B) {
			of := func(n int) job { return withMemory(testenv.WriteFiles(b, c.files(n)), c.status, c.args...) }
			small, large := inTurns(b, of(c.size), of(10*c.size))
			time := float64(large.wall) / float64(small.wall)
			memory := float64(large.memory) / float64(small.memory)
			fmt.Printf("| %d %s | `%s` | %d ms | %d MB | %.1f | %.1f |\n", 10*c.size, c.name, c.args[0], large.wall.Milliseconds(), large.memory, time, memory)
			if max(time, memory) > 12 {
				b.Error("the target of 12 is missed")
			}
		})
	}
}
