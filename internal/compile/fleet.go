package compile

import (
	"context"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart/chartset"
	"github.com/slipway/slipway/internal/check"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/emit"
	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report"
)

// Fleet is what the stages give. It never changes, so it is safe for concurrent use.
type Fleet struct {
	// Clusters are in order of name. Layers has an entry for each.
	Clusters []*cluster.Cluster
	Layers   []*fit.Cluster
	// Plain are the objects of no chart.
	Plain []*kube.Object

	source  *source
	charts  *chartset.Set
	roots   []check.Root
	tried   trials
	entries []*entry.Cluster
	// kubernetes is the version of whatever names none.
	kubernetes version.Target
	// chartFiles is nil where the charts had an error, which may be a silenced one.
	chartFiles []output.File
	log        *report.Log
}

// Summary counts what was read.
type Summary struct {
	// A chart's Objects are those of its defaults.
	Files, Charts, Clusters, Objects int
	// Skipped counts the documents that are neither Slipway's nor Kubernetes'.
	Skipped int
}

// Summary counts what was read.
func (f *Fleet) Summary() Summary {
	s := Summary{
		Files:    f.source.collected.Files,
		Charts:   len(f.charts.Charts),
		Clusters: len(f.Clusters),
		Objects:  len(f.Plain),
		Skipped:  f.source.collected.Skipped,
	}
	for _, c := range f.charts.Charts {
		s.Objects += len(c.Defaults.Objects)
	}
	for _, c := range f.entries {
		if !c.IsPiece {
			s.Clusters++
		}
	}
	for _, root := range f.roots {
		s.Objects += len(root.Objects)
	}
	charts, objects := f.foreign()
	for chart := range charts {
		s.Charts++
		s.Files += len(chart.Files)
	}
	s.Objects += len(objects)
	return s
}

// foreign returns the native and vendored charts, and their objects with those that clusters include.
func (f *Fleet) foreign() (map[*helm.Chart]bool, map[*kube.Object]bool) {
	charts := map[*helm.Chart]bool{}
	objects := map[*kube.Object]bool{}
	add := func(more []*kube.Object) {
		for _, o := range more {
			objects[o] = true
		}
	}
	for _, chart := range f.tried.charts {
		charts[chart] = true
	}
	for _, set := range f.tried.sets {
		add(set.Objects)
	}
	for _, c := range f.entries {
		add(c.Objects())
		for _, a := range c.Appliers {
			if a.Chart != nil {
				charts[a.Chart] = true
			}
		}
	}
	for _, c := range f.Clusters {
		add(c.Included)
		for _, r := range c.Releases {
			if r.Helm != nil {
				charts[r.Helm] = true
				add(r.Objects)
			}
		}
	}
	return charts, objects
}

// Empty reports whether the input declares no Chart and no Cluster.
func (f *Fleet) Empty() bool { return len(f.charts.Charts)+len(f.Clusters) == 0 }

// Origin returns the user's line for a position in an object, which may be one that Helm rendered.
func (f *Fleet) Origin(at report.Pos) report.Pos {
	return f.source.generated.Origin(context.Background(), at).Pos
}

// Selected names the one cluster that was compiled, or is empty where all were.
func (f *Fleet) Selected() string { return f.source.cluster }

// Loader returns the reader of the fleet's files.
func (f *Fleet) Loader() *load.Loader { return f.source.files }

// Sources returns the files that the output is made from.
func (f *Fleet) Sources() []*load.File { return f.source.collected.Sources }

// Secrets returns the places of the values that are known to be secret.
func (f *Fleet) Secrets() report.Secrets { return f.log.Secrets() }

// Diagnostics returns the findings. acting says that the fleet will be written or applied; see report.Options.
func (f *Fleet) Diagnostics(acting bool) diag.List {
	if f.log.Empty() {
		return nil
	}
	users := f.users()
	return f.log.Diagnostics(report.Options{
		Silences: slices.Concat(f.source.silences, users.silences),
		Acting:   acting,
		Uses:     users.uses,
		Line:     f.source.files.Line,
	})
}

// Unchecked returns the parts that could not be followed.
func (f *Fleet) Unchecked() []diag.Unchecked { return f.log.UncheckedParts() }

// Files returns the whole output. Diagnostics(true) must hold no error.
func (f *Fleet) Files() []output.File {
	charts := f.chartFiles
	if charts == nil {
		charts = emit.Charts(context.Background(), f.charts.Charts, report.New())
	}
	return slices.Concat(charts, emit.Clusters(f.Clusters))
}
