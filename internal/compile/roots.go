package compile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/slipway/slipway/internal/check"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/render/include"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// overlays is the kustomizations of the input, and what clusters include.
type overlays struct {
	includes *include.Sources
	// alone are the roots that no Cluster uses, and idle the Components that no root does.
	alone, idle []*kustomize.Kustomization
	// files are the real paths of all that is checked only as built or included, and entries those of the input.
	files   map[string]bool
	entries []load.Entry
	// charts are the real paths of the local charts that kustomizations render.
	charts map[string]bool
	// unlisted are the patches that no kustomization uses.
	unlisted []load.Entry
	// selected is the root that stands in for the one cluster, or nil.
	selected *kustomize.Kustomization
}

// readOverlays finds the roots. It builds nothing.
func (s *source) readOverlays(ctx context.Context, placed *catalog.Placed, opts Options) {
	set := kustomize.NewSet(s.files, s.helm)
	inChart := placed.InCharts()
	o := &overlays{includes: &include.Sources{Loader: s.files, Kustomizations: set, InChart: func(f *load.File) bool { return inChart[f] }}}
	o.includes.Follower = &entry.Follower{Tools: apply.Tools{Loader: s.files, Kustomizations: set, Charts: s.helm, URLs: opts.RepoURLs}}
	o.includes.Follower.Delivered, o.includes.Follower.Deliveries = s.deliveries()
	if opts.Snapshot {
		o.includes.Follower.Snapshot = s.files.Paths[0]
	}
	for _, c := range s.merged {
		o.includes.Open(ctx, c.Includes())
	}
	o.entries = slices.DeleteFunc(slices.Clone(s.files.Entries), func(e load.Entry) bool { return inChart[e.File] })
	found := set.Find(ctx, o.entries)
	included := o.includes.Roots()
	o.alone = kustomize.Roots(found, included)
	o.idle = kustomize.Idle(found, slices.Concat(o.alone, included))
	o.charts = kustomize.Charts(slices.Concat(found, included)...)
	o.files = o.includes.Files()
	maps.Copy(o.files, kustomize.Files(found...))
	o.unlisted = slices.DeleteFunc(kustomize.Unlisted(ctx, found, o.entries), func(e load.Entry) bool { return o.files[e.Real] })
	for _, e := range o.unlisted {
		o.files[e.Real] = true
	}
	s.overlays = o
}

// selectRoot picks the root or the entry that stands in for a cluster, where the input declares none. name is its path, or empty.
func (s *source) selectRoot(name string) error {
	given := s.files.Paths
	if name != "" {
		given = []string{name}
	}
	roots := slices.DeleteFunc(slices.Clone(s.overlays.alone), func(k *kustomize.Kustomization) bool { return !slices.ContainsFunc(given, k.IsAt) })
	entries := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry.Entry) bool { return !slices.ContainsFunc(given, e.IsAt) })
	if len(roots)+len(entries) == 0 && name == "" {
		entries = slices.DeleteFunc(slices.Clone(s.entries), func(e *entry.Entry) bool { return e.IsFragment() && len(s.entries) > 1 })
		if len(s.entries) == 0 {
			roots = s.overlays.alone
		}
	}
	switch {
	case len(roots) == 1:
		s.overlays.selected = roots[0]
		return nil
	case len(entries) == 1 && len(roots) == 0:
		s.selectedEntry = entries[0]
		return nil
	}
	var dirs []string
	for _, e := range s.entries {
		dirs = append(dirs, e.Path)
	}
	for _, k := range s.overlays.alone {
		dirs = append(dirs, k.Dir)
	}
	what := "kustomize root"
	if len(s.entries) > 0 {
		what = "entry or kustomize root"
	}
	return fmt.Errorf("name the folder of one %s: the input has %s", what, display.Some(dirs, 10))
}

// buildRoots builds the roots that no Cluster uses, and returns what they silence.
func (o *overlays) buildRoots(ctx context.Context, opts Options, log *report.Log) ([]check.Root, []report.Silence) {
	roots := o.alone
	switch {
	case o.selected != nil:
		roots = []*kustomize.Kustomization{o.selected}
	case opts.Acting || opts.PlatformsOnly:
		return nil, nil
	default:
		log = log.Aside()
		o.logUnbuilt(log)
	}
	all := parallel.Map(roots, func(k *kustomize.Kustomization) *include.Checked {
		return o.includes.Root(ctx, k, kustomize.Options{Kubernetes: opts.Kubernetes})
	})
	var sets []check.Root
	var silences []report.Silence
	for i, checked := range all {
		log.Absorb(checked.Log)
		sets = append(sets, check.Root{Set: checked.Set, Log: roots[i].Noting(log)})
		silences = append(silences, checked.Silences...)
	}
	return sets, silences
}

// logUnbuilt counts the files that are neither built nor plain manifests.
func (o *overlays) logUnbuilt(log *report.Log) {
	for _, k := range o.idle {
		if k.IsComponent() {
			log.Unchecked(k.Pos, "component "+k.Dir, "no root among the input takes it", "check a root that takes the component")
		}
	}
	for _, patch := range o.unlisted {
		kustomize.LogUnlisted(patch, log)
	}
}

// unbuiltCRDs returns the definitions in the files of the roots that are not built, so
// that a fleet's custom resources are checked against them whatever the command is.
func (o *overlays) unbuiltCRDs(ctx context.Context, opts Options) []*kube.Object {
	if opts.PlatformsOnly || !opts.Acting && o.selected == nil {
		return nil
	}
	files := kustomize.Files(o.alone...)
	var documents []*tree.Node
	for _, e := range o.entries {
		if !files[e.Real] {
			continue
		}
		for _, doc := range e.Standalone(ctx).Documents {
			documents = append(documents, document.Expand(doc.Root)...)
		}
	}
	documents = slices.DeleteFunc(documents, func(n *tree.Node) bool { return n.Get("kind").Str() != "CustomResourceDefinition" })
	crds := manifest.Read(ctx, documents, "", report.New()).Objects
	// A patch of a CRD is not a whole one.
	return slices.DeleteFunc(crds, func(crd *kube.Object) bool { return crd.Incomplete })
}

// Root returns the objects of the root or native chart that stands in for the one cluster, or nil.
func (f *Fleet) Root() *manifest.Set {
	if f.source.selectedChart != nil && len(f.tried.sets) > 0 {
		return &f.tried.sets[0].Set
	}
	if f.source.overlays.selected == nil {
		return nil
	}
	return &f.roots[0].Set
}
