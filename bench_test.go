package slipway_test

import (
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/testing/testenv"
	"github.com/slipway/slipway/internal/testing/workload"
)

// BenchmarkBuild is for profiles. `make bench` times the whole command beside cdk8s.
func BenchmarkBuild(b *testing.B) {
	for name, size := range map[string]workload.Fleet{
		"apps":     {Apps: 1000, Releases: 1},
		"aks":      {AKS: 1000},
		"releases": {Apps: 50, Releases: 200},
	} {
		b.Run(name, func(b *testing.B) {
			dir := testenv.WriteFiles(b, size.Files())
			b.ReportAllocs()
			for b.Loop() {
				var fleet slipway.Fleet
				if err := fleet.Load(dir); err != nil {
					b.Fatal(err)
				}
				if result, err := fleet.Build(b.TempDir(), slipway.Options{}); err != nil {
					b.Fatal(err, result.Diagnostics)
				}
			}
		})
	}
}
