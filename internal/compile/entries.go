package compile

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/slipway/slipway/internal/check"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/emit/gitops"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
)

// findEntries follows Flux and Argo CD from what clusters include, and then from what is left.
// All that they come to is checked only as applied, so it is no root, no plain manifest and no unreleased chart.
func (s *source) findEntries(ctx context.Context, opts Options) {
	o := s.overlays
	taken := map[string]bool{}
	var live []*entry.Followed
	for _, c := range s.merged {
		if followed := o.includes.Follow(ctx, c.Includes(), opts.Kubernetes); followed != nil {
			live = append(live, followed)
			maps.Copy(taken, followed.Files())
		}
	}
	isData := map[string]bool{}
	for _, path := range s.dataFiles(opts.Values) {
		isData[path] = true
	}
	in := entry.Input{Roots: o.alone, Taken: taken, Quick: opts.Acting && !opts.OrRoot, Kubernetes: opts.Kubernetes}
	in.Files = slices.DeleteFunc(slices.Clone(o.entries), func(e load.Entry) bool { return o.files[e.Real] || isData[e.Real] })
	// A chart that is given values is checked with those, and one that is rendered alone prints its own objects.
	rendersChart := opts.OrRoot && len(s.files.NativeCharts) == 1 && opts.Cluster == ""
	if len(opts.Values) == 0 && !rendersChart {
		in.Charts = s.unreleased()
	}
	s.entries = o.includes.Follower.Find(ctx, in)
	for _, e := range s.entries {
		maps.Copy(taken, e.Files())
	}
	s.isGitOps = len(taken) > 0 || slices.ContainsFunc(s.files.NativeCharts, installsTool)
	s.spare = s.findSpare(live, opts)
	maps.Copy(o.files, taken)
	maps.Copy(o.charts, taken)
	isTaken := func(k *kustomize.Kustomization) bool { return taken[k.File()] }
	o.alone = slices.DeleteFunc(slices.Clone(o.alone), isTaken)
	o.idle = slices.DeleteFunc(o.idle, isTaken)
	o.unlisted = slices.DeleteFunc(o.unlisted, func(e load.Entry) bool { return taken[e.Real] })
}

// toolCharts matches a dependency on a chart that installs Argo CD or Flux.
var toolCharts = regexp.MustCompile(`name: "?(argo-cd|argocd-apps|flux2|flux2-sync|flux-instance)"?\s`)

func installsTool(chart load.Chart) bool {
	text, _ := chart.Tree().ReadFile(filepath.Join(chart.Path, "Chart.yaml"), parse.MaxFileSize) // An archive has none.
	return toolCharts.Match(text)
}

// entryAt returns the entry that a name given for a cluster stands for, or nil. A Cluster of that name comes first.
func (s *source) entryAt(name string) *entry.Entry {
	for _, c := range s.merged {
		if c.Name == name {
			return nil
		}
	}
	for _, e := range s.entries {
		if name != "" && e.IsAt(name) {
			return e
		}
	}
	return nil
}

// checkEntries checks the objects of the entries that no Cluster uses, and returns their clusters, with the others that a Cluster's includes apply to.
func (s *source) checkEntries(ctx context.Context, opts Options, declared []*cluster.Cluster) []*entry.Cluster {
	entries := s.entries
	if s.selectedEntry != nil {
		entries = []*entry.Entry{s.selectedEntry}
	} else if opts.Acting {
		return nil
	}
	clusters := slices.Concat(parallel.Map(entries, func(e *entry.Entry) []*entry.Cluster { return e.Check(ctx, e.Path) })...)
	for _, c := range declared {
		clusters = append(clusters, c.Elsewhere...)
	}
	return clusters
}

// asChecked returns the clusters of entries as package check takes them. Only a selected entry can stop a command that acts.
func (s *source) asChecked(clusters []*entry.Cluster, log *report.Log) []check.Entry {
	if s.selectedEntry == nil {
		log = log.Aside()
	}
	var checked []check.Entry
	for _, c := range clusters {
		named := log.For(c.Name)
		named.Absorb(c.Log)
		s.silences = append(s.silences, c.Silences...)
		checked = append(checked, check.Entry{Cluster: c, Log: named})
	}
	return checked
}

// Entries returns the clusters of the entries that no Cluster uses.
func (f *Fleet) Entries() []*entry.Cluster { return f.entries }

// SelectedEntry reports whether one entry stands in for the one cluster.
func (f *Fleet) SelectedEntry() bool { return f.source.selectedEntry != nil }

// deliveries returns the folders that a build writes for Flux or Argo CD, and the labels of the objects in them.
func (s *source) deliveries() (folders, labels map[string]bool) {
	folders = map[string]bool{}
	labels = map[string]bool{}
	for _, c := range s.merged {
		if c.Spec.Delivery.IsSet() {
			folders[c.Spec.Delivery.Folder(c.Name)] = true
			labels[gitops.LabelValue(c.Name)] = true
		}
	}
	return folders, labels
}
