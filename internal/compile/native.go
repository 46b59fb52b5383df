package compile

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/check"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// trials are the native charts of the input that nothing releases, each rendered with its defaults and with each values file.
type trials struct {
	charts []*helm.Chart
	sets   []check.Root
	// releases has an entry for each of sets.
	releases []*release.Release
}

// unreleased returns the native charts of the input that no cluster installs, and no kustomization renders.
func (s *source) unreleased() []load.Chart {
	taken := maps.Clone(s.overlays.charts)
	for _, c := range s.merged {
		for _, path := range c.NativeCharts() {
			taken[s.files.RealPath(path.Pos, path.Value)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.files.NativeCharts), func(c load.Chart) bool {
		real := c.Tree().RealPath(c.Path)
		again := taken[real]
		taken[real] = true
		return again
	})
}

// readValuesFiles reads the files of Options.Values. Its error is for one that is not there, or that no chart would get.
func (s *source) readValuesFiles(ctx context.Context, names []string, log *report.Log) error {
	if len(names) > 0 && len(s.unreleased()) == 0 {
		return errors.New("--values is for a native chart that nothing releases, and the input has none; a release takes valuesFiles")
	}
	for _, name := range names {
		file, err := s.files.OpenFile(ctx, name)
		if err != nil {
			return err
		}
		s.trialValues = append(s.trialValues, values.Unchecked(helm.Values(ctx, file, log), log))
	}
	return nil
}

// tryCharts renders the charts that nothing releases. crds are those that the input has by other means.
func (s *source) tryCharts(ctx context.Context, opts Options, crds []*kube.Object, log *report.Log) trials {
	// The name is that of helm template.
	release := helm.Release{Name: "release-name", Namespace: "default", Kubernetes: opts.Kubernetes, CRDs: crds}
	if s.selectedChart != nil {
		var merged *tree.Node
		for _, file := range s.trialValues {
			merged = values.Overlay(merged, file)
		}
		return s.tryChart(ctx, *s.selectedChart, release, []*tree.Node{merged}, log)
	}
	if opts.Acting || opts.PlatformsOnly || s.selectedEntry != nil {
		return trials{}
	}
	release.Trial = true
	release.HasOtherValues = slices.ContainsFunc(s.trialValues, func(file *tree.Node) bool { return len(file.Entries()) > 0 })
	given := append([]*tree.Node{nil}, s.trialValues...)
	try := func(c load.Chart) trials { return s.tryChart(ctx, c, release, given, log.Aside()) }
	var all trials
	for _, one := range parallel.Map(s.unreleased(), try) {
		all.charts = append(all.charts, one.charts...)
		all.sets = append(all.sets, one.sets...)
		all.releases = append(all.releases, one.releases...)
	}
	return all
}

// tryChart renders a chart with each of the given values.
func (s *source) tryChart(ctx context.Context, found load.Chart, release helm.Release, given []*tree.Node, log *report.Log) trials {
	native, err := s.helm.Native(ctx, found.Tree(), found.Path)
	if load.IsOutside(err) {
		log.Unchecked(report.FileStart(found.Path), "chart "+found.Path, "it is outside the root", "name a wider --root")
		return trials{}
	}
	if err != nil {
		log.Error(code.HelmChart, report.FileStart(found.Path), "%v", err)
		return trials{}
	}
	release.Pos = native.Pos()
	native.CheckKubeVersion(release.Kubernetes, release.Pos, log)
	if !release.Trial {
		native.CheckDependencies(release.Pos, log)
	}
	tried := trials{charts: []*helm.Chart{native}}
	for _, release.Values = range given {
		rendering := native.Render(ctx, release)
		log.Absorb(rendering.Findings)
		set := manifest.Set{Objects: rendering.Objects, Incomplete: rendering.Incomplete}
		tried.sets = append(tried.sets, check.Root{Set: set, Log: log, IsChart: true})
		tried.releases = append(tried.releases, trialOf(native, release, rendering))
	}
	return tried
}
