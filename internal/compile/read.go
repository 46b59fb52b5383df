package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/chart/awskind"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// source is the input once it has been read: every document is in its place, and nothing is compiled.
type source struct {
	files     *load.Loader
	declared  *catalog.Declarations
	collected *catalog.Collection
	// merged are all the clusters, and selected those to compile. cluster names the one that was asked for, or is empty.
	merged, selected []*cluster.Merged
	cluster          string
	manifests        *manifest.Rendered
	overlays         *overlays
	crds             []*kube.Object
	silences         []report.Silence
	// generated names the texts that other tools give.
	generated *report.Generated
	// locks finds the third-party charts.
	locks *lock.Finder
	helm  *helm.Charts
	// trialValues are the files of Options.Values.
	trialValues []*tree.Node
	// selectedChart is the native chart that stands in for the one cluster, or nil.
	selectedChart *load.Chart
	// entries are those that no Cluster uses, and selectedEntry the one that stands in for the one cluster, or nil.
	entries       []*entry.Entry
	selectedEntry *entry.Entry
	// isGitOps says that Flux or Argo CD deploys some of the input.
	isGitOps bool
	spare    *spare
}

// read runs the stages that sort the input. Clusters are merged before the
// objects are collected, since the files that a cluster names are not plain manifests.
func read(ctx context.Context, in Input, opts Options, log *report.Log) (*source, error) {
	for _, c := range opts.Ignore {
		if err := code.CheckIgnorable(c); err != nil {
			return nil, err
		}
	}
	s := &source{files: in.Files, generated: &report.Generated{}, locks: lock.NewFinder()}
	s.helm = helm.NewCharts(s.locks, s.generated)
	placed := catalog.Place(ctx, in.Files, Kinds(), log)
	s.declared = catalog.Declare(ctx, placed, in.goDocuments(log), log)
	s.cluster = opts.Cluster
	if opts.OneCluster && s.cluster == "" && len(s.declared.Clusters) == 1 {
		s.cluster = s.declared.Clusters[0].Name
	}
	chartName := func(path shape.At[string]) string {
		return release.Sources{Files: s.files, Helm: s.helm}.ChartName(ctx, path)
	}
	s.merged = cluster.Merge(s.declared, s.cluster, chartName, log)
	s.manifests = manifest.Open(ctx, in.Files, s.manifestPaths(), log)
	s.readOverlays(ctx, placed, opts)
	if !opts.PlatformsOnly {
		s.findEntries(ctx, opts)
	}
	collecting := catalog.CollectOptions{Data: s.dataFiles(opts.Values), Built: s.overlays.files, DeclarationsOnly: opts.PlatformsOnly}
	collecting.SkipForeign = s.isGitOps
	s.collected = catalog.Collect(placed, s.declared, collecting, log)
	if err := s.selectTarget(opts, log); err != nil {
		return nil, err
	}
	s.silences = append(s.collected.Silences, report.Silence{Codes: opts.Ignore})
	if opts.PlatformsOnly {
		return s, nil
	}

	cluster.CheckUnusedProfiles(s.declared, s.merged, log)
	s.silences = append(s.silences, s.manifests.Silences(ctx)...)
	if err := s.readValuesFiles(ctx, opts.Values, log); err != nil {
		return nil, err
	}
	var err error
	s.crds, err = manifest.ReadCRDs(ctx, in.Files, opts.CRDs, log)
	return s, err
}

// Kinds tells the catalog what it must know of the later stages.
func Kinds() catalog.Kinds {
	return catalog.Kinds{
		Specs: map[string]*shape.Type{
			document.KindChart:          shape.Of[chart.Spec](),
			document.KindCluster:        shape.Of[cluster.Spec](),
			document.KindClusterProfile: shape.Of[cluster.Spec](),
			document.KindNodeProfile:    shape.Of[pool.ProfileSpec](),
		},
		Objects: awskind.Names(),
	}
}

func (in Input) goDocuments(log *report.Log) []catalog.GoDocument {
	var documents []catalog.GoDocument
	for _, declare := range in.FromGo {
		documents = append(documents, declare(log))
	}
	return documents
}

func (s *source) manifestPaths() []shape.At[string] {
	var paths []shape.At[string]
	for _, c := range s.merged {
		paths = append(paths, c.Manifests()...)
	}
	return paths
}

// dataFiles returns the real paths of the files that clusters name, and of further values files.
func (s *source) dataFiles(valuesFiles []string) []string {
	var paths []string
	for _, name := range valuesFiles {
		paths = append(paths, s.files.RealPath(tree.Pos{}, name))
	}
	for _, c := range s.merged {
		for _, path := range c.ValuesFiles() {
			paths = append(paths, s.files.RealPath(path.Pos, path.Value))
		}
		for _, path := range c.Manifests() {
			for _, file := range s.manifests.Files(path) {
				paths = append(paths, file.Real)
			}
		}
		if types := c.Types(); types != nil {
			paths = append(paths, s.files.RealPath(types.Pos, types.Text))
		}
	}
	return paths
}

func (s *source) releasedCharts() []string {
	var names []string
	for _, c := range s.merged {
		names = append(names, c.Charts()...)
	}
	return names
}

// selectTarget picks the clusters to compile, or the root or native chart that stands in for one.
func (s *source) selectTarget(opts Options, log *report.Log) error {
	if s.selectedEntry = s.entryAt(opts.Cluster); s.selectedEntry != nil {
		s.cluster = ""
		s.collected.Plain = nil
		s.overlays.alone = nil
		return nil
	}
	hasNoCluster := len(s.merged) == 0 && !s.declared.Incomplete[document.KindCluster]
	standIns := len(s.overlays.alone) + len(s.entries)
	hasOneChart := len(s.files.NativeCharts) == 1 && standIns == 0 && opts.Cluster == ""
	if !opts.OrRoot || !hasNoCluster || standIns == 0 && !hasOneChart {
		return s.selectClusters(opts.OneCluster, log)
	}
	s.cluster = ""
	// What else lies in the root's folder is no part of it.
	s.collected.Plain = nil
	if hasOneChart {
		s.selectedChart = &s.files.NativeCharts[0]
		return nil
	}
	return s.selectRoot(opts.Cluster)
}

// selectClusters picks the clusters to compile. Its error is for a cluster that is needed, and is not there.
func (s *source) selectClusters(needsOne bool, log *report.Log) error {
	var names []string
	for _, c := range s.merged {
		names = append(names, c.Name)
	}
	switch i := slices.Index(names, s.cluster); {
	case s.cluster == "" && !needsOne:
		s.selected = s.merged
		return nil
	case s.cluster == "" && len(names) > 1:
		return Ambiguous(names)
	case i >= 0:
		s.selected = s.merged[i : i+1]
		return nil
	}
	// The cluster may be in a document that could not be read. The diagnostics then say more than this error would.
	if log.Failed() && (s.declared.Incomplete[document.KindCluster] || s.collected.Empty) {
		return nil
	}
	for _, e := range s.entries {
		names = append(names, e.Path)
	}
	return NoCluster(s.cluster, names)
}

// Ambiguous returns the error for leaving out the name of a cluster where there are several.
func Ambiguous(names []string) error {
	return fmt.Errorf("name a cluster with --cluster: the input has %s", display.Some(names, 10))
}

// NoCluster returns the error for a name that is not among the clusters' names.
func NoCluster(name string, names []string) error {
	switch {
	case name == "":
		return errors.New("the input declares no Cluster")
	case len(names) == 0:
		return fmt.Errorf("there is no cluster %s: the input declares none", name)
	}
	hint := cmp.Or(suggest.Hint(name, names), "the input has "+display.Some(names, 10))
	return fmt.Errorf("there is no cluster %s; %s", name, hint)
}
