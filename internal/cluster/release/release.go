// Package release compiles the releases of a cluster: it checks each spec, gets its objects, and orders them.
package release

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/chart/chartset"
	"github.com/slipway/slipway/internal/chart/expr"
	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Release is a compiled release.
type Release struct {
	Name, Namespace string
	Pos             tree.Pos
	Spec            Spec
	Timeout         time.Duration
	// Version is that of a third-party chart: the locked one, or else as the spec has it.
	Version string
	// LacksArchive says that it is locked, but that its chart is not at hand.
	LacksArchive bool
	// Chart is a chart of the fleet, and Helm a native or vendored one. At most one is set,
	// and neither where the release has an error that keeps it from being rendered.
	Chart *chart.Chart
	Helm  *helm.Chart
	// Rendering has no objects for a third-party chart that is neither vendored nor has manifests.
	chart.Rendering
	// Needs are the releases that it depends on directly.
	Needs []*Release
}

// ID returns namespace/name, which is unique in a cluster.
func (r *Release) ID() string { return r.Namespace + "/" + r.Name }

// Sources is where releases get their objects.
type Sources struct {
	Files     *load.Loader
	Charts    *chartset.Set
	Helm      *helm.Charts
	Manifests *manifest.Rendered
}

// Input is the releases of one cluster.
type Input struct {
	Specs []shape.At[Spec]
	Sources
	Cluster expr.Cluster
	// Platform is what !output may ask.
	Platform platform.Compiled
	// Kubernetes is the cluster's version, and CRDs are those that it has by other means than releases.
	Kubernetes version.Target
	CRDs       []*kube.Object
}

// List is the releases of a cluster.
type List struct {
	// Releases are in order of installation. Uninstalled are those to remove, which have no objects.
	Releases, Uninstalled []*Release
	// Incomplete says that some objects could not be worked out.
	Incomplete bool
}

// Compile checks and renders each release, and puts it after those that it depends on.
func Compile(ctx context.Context, in Input, log *report.Log) List {
	var all []*Release
	first := map[string]*Release{}
	for _, spec := range in.Specs {
		r := compileOne(ctx, spec, in, log)
		switch earlier := first[r.ID()]; {
		case r.Spec.State() == Disabled:
		case earlier != nil && r.Name != "":
			log.Error(code.Duplicate, r.Pos, "there are two releases named %s in the namespace %s", r.Name, r.Namespace).
				Note(earlier.Pos, "the first is here").Hint("give one a name of its own")
			continue
		default:
			first[r.ID()] = r
		}
		all = append(all, r)
	}
	ordered := order(all, log)
	list := List{Releases: inState(ordered, Installed), Uninstalled: inState(ordered, Uninstalled)}
	renderWithHelm(ctx, list.Releases, in, log)
	for _, r := range list.Releases {
		chart.ConcealSecrets(in.Cluster.Params, r.Objects, log)
	}
	list.Incomplete = slices.ContainsFunc(list.Releases, func(r *Release) bool { return r.Incomplete })
	return list
}

func inState(releases []*Release, state State) []*Release {
	return slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return r.Spec.State() != state })
}

// compileOne does all but render a native or vendored chart, which may ask for the CRDs of the other releases.
func compileOne(ctx context.Context, entry shape.At[Spec], in Input, log *report.Log) *Release {
	spec := entry.Value
	name := in.name(ctx, spec, log)
	r := &Release{Name: name.Value, Namespace: cmp.Or(spec.Namespace.Value, "default"), Pos: entry.Pos, Spec: spec}
	r.Timeout = spec.timeout(log)
	r.Version = spec.Version.Value
	switch {
	case spec.State() == Disabled:
	case in.lacksDot(spec, log), !spec.check(name, log):
		r.Incomplete = true
	case spec.State() == Uninstalled:
	case spec.Repository.Set():
		r.readThirdParty(ctx, in, log)
	case !spec.refuseRepositoryFields(log):
		r.Incomplete = true
	case spec.IsNative():
		r.readNative(ctx, in, log)
	default:
		r.render(ctx, in, log)
	}
	return r
}

// name returns a release's name, which is not Known once it has reported why there is none.
func (in Input) name(ctx context.Context, spec Spec, log *report.Log) shape.At[string] {
	if spec.Name.Set() || !spec.IsNative() {
		return cmp.Or(spec.Name, spec.Chart)
	}
	name := spec.Chart
	name.Value = in.ChartName(ctx, spec.Chart)
	// Only a release that is installed needs its chart for more than the name.
	if name.Value == "" && spec.State() != Disabled {
		in.reportUnnamed(ctx, spec, log)
	}
	name.Known = name.Value != ""
	return name
}

// values returns those of the release's files, with its own over them. It may be nil.
func (in Input) values(ctx context.Context, spec Spec, log *report.Log) *tree.Node {
	var merged *tree.Node
	for _, path := range spec.ValuesFiles {
		file := tree.NewUnknown("", path.Pos)
		if path.Known {
			file = in.Helm.ValuesFile(ctx, in.Files.Tree(path.Pos), load.Beside(path.Pos, path.Value), path.Pos, log)
		}
		if file.Is(tree.Unknown) {
			return file
		}
		merged = values.Overlay(merged, file)
	}
	return values.Overlay(merged, in.checkOutputs(in.Cluster.Expand(spec.Values, log), log))
}

// render renders a chart of the fleet.
func (r *Release) render(ctx context.Context, in Input, log *report.Log) {
	r.Chart = in.Charts.Find(r.Spec.Chart, log)
	if r.Chart == nil {
		r.Incomplete = true
		return
	}
	r.Chart.CheckKubeVersion(in.Kubernetes, r.Pos, log)
	r.Rendering = *r.Chart.Render(ctx, chart.Release{
		Name:      incidental(r.Name, r.Spec.Name.Pos),
		Namespace: incidental(r.Namespace, r.Spec.Namespace.Pos),
		Values:    in.values(ctx, r.Spec, log),
		Pos:       r.Pos,
	}, log)
}

func incidental(text string, at tree.Pos) *tree.Node {
	at.Incidental = true
	return tree.NewString(text, at)
}
