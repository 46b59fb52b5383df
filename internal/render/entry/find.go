package entry

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Entry is a folder that holds appliers, and that nothing but itself applies.
type Entry struct {
	// Path is as the user would type it. For the folder of flux bootstrap it is the one that that applies.
	Path string
	// IsGuess marks a chart that may well be installed with other values. If it has one of its own values files, Path is that file's.
	IsGuess bool
	*Followed
	dir        string
	isUnlisted bool
}

// IsUnlisted reports whether it is files that the kustomization beside or above them, which is in use, does not list.
func (e *Entry) IsUnlisted() bool { return e.isUnlisted }

// IsAt reports whether a path, as the user would type it, is the entry's, or that of its folder or one of its files.
func (e *Entry) IsAt(path string) bool {
	files := e.context.Repository.Tree
	resolved := files.RealPath(path)
	if e.IsGuess {
		return resolved == files.RealPath(e.Path)
	}
	isPart := func(p *Part) bool { return p.real == resolved }
	return resolved != "" && (resolved == files.RealPath(e.Path) || resolved == files.RealPath(e.dir) || slices.ContainsFunc(e.parts, isPart))
}

// RealPath returns that of its folder.
func (e *Entry) RealPath() string { return e.context.Repository.Tree.RealPath(e.dir) }

// Input is what may hold appliers, and what no Cluster uses.
type Input struct {
	// Files are those that no kustomization and no chart uses.
	Files  []load.Entry
	Roots  []*kustomize.Kustomization
	Charts []load.Chart
	// Taken has the real paths of what Clusters come to.
	Taken map[string]bool
	// Quick leaves out the roots and charts that only rendering a chart would show to be entries.
	Quick      bool
	Kubernetes version.Target
}

// candidate is what may be an entry.
type candidate struct {
	dir string
	// valuesFile is the name of the one that a chart is tried with, or is empty.
	valuesFile string
	from       tree.Pos
	// files are the real paths of what it is made from.
	files map[string]bool
	// parts returns those that are not among some real paths.
	parts func(taken map[string]bool) []*Part
	// isGuess marks a chart that may well be installed with other values.
	isGuess bool
	// isPlain marks the manifests of a folder.
	isPlain bool
	// isChart marks a chart, and hasApplierTemplate one that is there to give appliers, unlike one with a Rollout.
	isChart, hasApplierTemplate bool
	// order is lower for what is likelier to apply the others.
	order []int
}

// Find returns the entries, in order of path.
func (f *Follower) Find(ctx context.Context, in Input) []*Entry {
	candidates := slices.Concat(f.joinClusterFolders(ctx, in, slices.Concat(folders(ctx, in), roots(ctx, in))), f.charts(ctx, in))
	for _, c := range candidates {
		c.order = f.orderOf(ctx, c)
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Or(slices.Compare(a.order, b.order), cmp.Compare(a.dir, b.dir)) })

	taken := map[string]bool{}
	maps.Copy(taken, in.Taken)
	var entries []*Entry
	hasBootstrap := false
	for _, c := range candidates {
		parts := c.parts(taken)
		isSpare := hasBootstrap && clusterFolder(c.dir) != c.dir
		if !slices.ContainsFunc(parts, (*Part).HasAppliers) {
			if !f.isBrokenEntry(ctx, c, parts, isSpare) {
				continue
			}
			for _, p := range parts {
				p.isBroken = p.Log.Failed()
			}
		}
		e := &Entry{Path: cmp.Or(c.valuesFile, c.dir), IsGuess: c.isGuess, dir: c.dir, Followed: f.follow(ctx, parts, c.dir, in.Kubernetes, isSpare)}
		hasBootstrap = hasBootstrap || e.isBootstrapped
		maps.Copy(taken, e.applied)
		entries = append(entries, e)
	}
	entries = withoutApplied(entries)
	markSwitchedOff(entries)
	return named(entries)
}

// orderOf puts first what applies itself, and last what another applier names or what shows no applier in its text.
func (f *Follower) orderOf(ctx context.Context, c *candidate) []int {
	repository := f.Repository(ctx, c.from, c.dir)
	aims := f.aimsIn(repository)
	around := apply.Upward(repository.PathOf(c.dir))
	likelihood := 3
	for file := range c.files {
		for _, n := range aims.byFile[file] {
			switch {
			case slices.ContainsFunc(targets(repository, n), func(folder string) bool { return slices.Contains(around, folder) }):
				likelihood = 0
			case apply.KindOf(n) == apply.HelmRelease:
				likelihood = min(likelihood, 2)
			default:
				likelihood = min(likelihood, 1)
			}
		}
	}
	if likelihood > 0 && aims.cover(around, func(file string) bool { return c.files[file] }) {
		likelihood += 3
	}
	return []int{likelihood, len(around)}
}

// withoutApplied drops each entry that one which was followed later turned out to apply.
func withoutApplied(entries []*Entry) []*Entry {
	var kept []*Entry
	later := map[string]bool{}
	for _, e := range slices.Backward(entries) {
		if e.IsGuess || slices.ContainsFunc(e.parts, func(p *Part) bool { return p.isStart() && !later[p.real] }) {
			kept = append(kept, e)
		}
		maps.Copy(later, e.applied)
	}
	slices.Reverse(kept)
	return kept
}

// markSwitchedOff makes a fragment of each entry that is only some Applications which the kustomization of other such ones does not list.
func markSwitchedOff(entries []*Entry) {
	listing := map[string]bool{}
	for _, e := range entries {
		for file := range e.Files() {
			listing[file] = true
		}
	}
	for _, e := range entries {
		files := e.context.Repository.Tree
		beside := e.nearestKustomization()
		isLeaf := !slices.ContainsFunc(e.Appliers, func(a *apply.Applier) bool { return a.Parent != nil && a.Kind.IsArgo() })
		if beside != "" && isLeaf && listing[files.RealPath(beside)] && !e.Files()[files.RealPath(beside)] {
			e.context.Fragment = true
			e.isUnlisted = true
		}
	}
}

// nearestKustomization returns the kustomization in the entry's folder or the nearest above it, or "". That at the top of the repository is no neighbour's.
func (e *Entry) nearestKustomization() string {
	repository := e.context.Repository
	for i, dir := range apply.Upward(repository.PathOf(e.dir)) {
		if file := kustomize.FileIn(repository.Tree, repository.Name(dir)); file != "" && (i == 0 || dir != ".") {
			return file
		}
	}
	return ""
}

// named gives each entry a path of its own, and sorts them.
func named(entries []*Entry) []*Entry {
	used := map[string]bool{}
	for _, e := range entries {
		repository := e.context.Repository
		around := apply.Upward(repository.PathOf(e.dir))
		for _, a := range e.Appliers {
			for _, folder := range a.Folders {
				if levels := slices.Index(around, folder); !e.IsGuess && a.Parent == nil && levels > 0 && e.applied[e.parts[0].real] {
					e.Path = filepath.Join(e.dir, strings.Repeat("../", levels))
				}
			}
		}
		if used[e.Path] {
			e.Path = e.parts[slices.IndexFunc(e.parts, (*Part).isStart)].pos.File
		}
		used[e.Path] = true
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.Path, b.Path) })
	return entries
}

// folders returns each folder with a plain file that has an applier.
func folders(ctx context.Context, in Input) []*candidate {
	holding := foldersWithAppliers(ctx, in)
	return foldersWhere(ctx, in, func(dir string) bool { return holding[dir] })
}

func foldersWithAppliers(ctx context.Context, in Input) map[string]bool {
	holding := map[string]bool{}
	for _, e := range in.Files {
		if apply.MentionsGroup(e.Text) && IsManifest(ctx, e) && OfFile(ctx, e.File).HasAppliers() {
			holding[e.Folder().Name()] = true
		}
	}
	return holding
}

// foldersWhere returns the folders that are wanted. The parts of each are the manifests directly in it.
func foldersWhere(ctx context.Context, in Input, wanted func(dir string) bool) []*candidate {
	byFolder := map[string][]load.Entry{}
	for _, e := range in.Files {
		if dir := e.Folder().Name(); dir != "" && wanted(dir) && IsManifest(ctx, e) {
			byFolder[dir] = append(byFolder[dir], e)
		}
	}
	var candidates []*candidate
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		manifests := byFolder[dir]
		c := &candidate{dir: dir, from: report.FileStart(manifests[0].Name), files: map[string]bool{}, isPlain: true}
		for _, e := range manifests {
			c.files[e.Real] = true
		}
		c.parts = func(taken map[string]bool) []*Part {
			var parts []*Part
			for _, e := range manifests {
				if !taken[e.Real] {
					parts = append(parts, OfFile(ctx, e.File))
				}
			}
			return parts
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// IsManifest reports whether a file of a repository that Flux or Argo CD deploys is meant to hold objects.
func IsManifest(ctx context.Context, e load.Entry) bool {
	return e.MentionsHeader() && !document.IsForeign(e.Text, e.Standalone(ctx).Documents, e.Standalone(ctx).Faults)
}

// roots returns those that may give an applier.
func roots(ctx context.Context, in Input) []*candidate {
	var candidates []*candidate
	holding := sync.OnceValue(func() map[string]bool { return foldersWithAppliers(ctx, in) })
	for _, root := range in.Roots {
		if root.Mentions(apply.Groups()...) || root.Failed() && holding()[root.Dir] || !in.Quick && len(root.ChartEntries()) > 0 {
			candidates = append(candidates, ofRoot(ctx, root, in))
		}
	}
	return candidates
}

func ofRoot(ctx context.Context, root *kustomize.Kustomization, in Input) *candidate {
	return &candidate{dir: root.Dir, from: root.Pos, files: kustomize.Files(root), parts: func(taken map[string]bool) []*Part {
		if taken[root.File()] {
			return nil
		}
		return []*Part{OfRoot(ctx, root, kustomize.Options{Kubernetes: in.Kubernetes})}
	}}
}
