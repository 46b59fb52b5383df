package compile

import (
	"context"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
)

// This file has what package diff asks of a fleet.

// Root is a kustomize root that no Cluster uses.
type Root struct {
	Dir string
	Pos report.Pos
	manifest.Set
	// Inputs returns the files that it uses, by their paths from Dir. It is nil for a root that cannot be read.
	Inputs func() map[string]*load.File
}

// Roots returns the roots that were built.
func (f *Fleet) Roots() []Root {
	o := f.source.overlays
	if len(f.roots) != len(o.alone) {
		return nil
	}
	var roots []Root
	for i, k := range o.alone {
		root := Root{Dir: k.Dir, Pos: k.Pos, Set: f.roots[i].Set}
		if !k.Failed() {
			root.Inputs = k.Inputs
		}
		roots = append(roots, root)
	}
	return roots
}

// Trials returns a made-up release for each chart that nothing releases. A native chart has one more for each values file.
func (f *Fleet) Trials() []*release.Release {
	released := map[*chart.Chart]bool{}
	for _, c := range f.charts.WithSubcharts(f.source.releasedCharts()) {
		released[c] = true
	}
	trials := slices.Clone(f.tried.releases)
	for _, c := range f.charts.Charts {
		if !released[c] {
			trials = append(trials, &release.Release{Name: c.Name, Namespace: "default", Pos: c.Pos, Chart: c, Rendering: *c.Defaults})
		}
	}
	return trials
}

func trialOf(native *helm.Chart, tried helm.Release, rendering *helm.Rendering) *release.Release {
	r := &release.Release{Name: tried.Name, Namespace: tried.Namespace, Pos: tried.Pos, Helm: native}
	r.Objects = rendering.Objects
	r.TemplatedCRDs = rendering.TemplatedCRDs
	r.Incomplete = rendering.Incomplete
	r.Overrides = tried.Values
	return r
}

// MayLackClusters reports whether a Cluster may be in a document that could not be read.
func (f *Fleet) MayLackClusters() bool { return f.source.declared.Incomplete[document.KindCluster] }

// PlainIncomplete reports whether a file of plain manifests could not be read.
func (f *Fleet) PlainIncomplete() bool {
	return f.source.collected.PlainIncomplete || len(f.Plain) < len(f.source.collected.Plain)
}

// HasChart reports whether the input declares a Chart of that name, or may.
func (f *Fleet) HasChart(name string) bool {
	return f.charts.Has(name) || f.source.declared.Incomplete[document.KindChart]
}

// GivenCRDs returns the definitions of Options.CRDs.
func (f *Fleet) GivenCRDs() []*kube.Object { return f.source.crds }

// Kubernetes returns the version of whatever names none.
func (f *Fleet) Kubernetes() version.Target { return f.kubernetes }

// Trace is Origin with all that is known of the place.
func (f *Fleet) Trace(ctx context.Context, at report.Pos) report.Origin {
	return f.source.generated.Origin(ctx, at)
}

// PresentSilenced is Present without the findings that the fleet silences.
func (f *Fleet) PresentSilenced(log *report.Log) diag.List {
	if log.Empty() {
		return nil
	}
	log.AbsorbSecrets(f.log)
	silences := slices.Concat(f.source.silences, f.users().silences)
	return log.Diagnostics(report.Options{Silences: silences, Line: f.source.files.Line})
}
