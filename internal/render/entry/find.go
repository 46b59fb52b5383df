package entry

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Entry is a folder that holds appliers, and that nothing but itself applies.
type Entry struct {
	// Path is as the user would type it. For the folder of flux bootstrap it is the one that that applies.
	Path string
	*Followed
	dir string
}

// IsAt reports whether a path, as the user would type it, is the entry's, or that of its folder or one of its files.
func (e *Entry) IsAt(path string) bool {
	files := e.context.Repository.Tree
	resolved := files.RealPath(path)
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
	dir  string
	from tree.Pos
	// files are the real paths of what it is made from.
	files map[string]bool
	// parts returns those that are not among some real paths.
	parts func(taken map[string]bool) []*Part
	// order is lower for what is likelier to apply the others.
	order []int
}

// Find returns the entries, in order of path.
func (f *Follower) Find(ctx context.Context, in Input) []*Entry {
	candidates := slices.Concat(folders(ctx, in), roots(ctx, in), f.charts(ctx, in))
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
		if !slices.ContainsFunc(parts, (*Part).HasAppliers) {
			continue
		}
		e := &Entry{Path: c.dir, dir: c.dir, Followed: f.follow(ctx, parts, in.Kubernetes, hasBootstrap)}
		hasBootstrap = hasBootstrap || layoutOf(e.context.Repository, parts).isBootstrapped()
		maps.Copy(taken, e.applied)
		entries = append(entries, e)
	}
	return named(withoutApplied(entries))
}

// orderOf puts first what applies itself, and last what another applier names or what shows no applier in its text.
func (f *Follower) orderOf(ctx context.Context, c *candidate) []int {
	repository := f.Repository(ctx, c.from, c.dir)
	around := upward(repository.PathOf(c.dir))
	likelihood := 3
	for _, d := range repository.Appliers() {
		switch kind := apply.KindOf(d.Node); {
		case !c.files[d.File]:
		case slices.ContainsFunc(targets(repository, d.Node), func(folder string) bool { return slices.Contains(around, folder) }):
			likelihood = 0
		case kind == apply.HelmRelease:
			likelihood = min(likelihood, 2)
		default:
			likelihood = min(likelihood, 1)
		}
	}
	if likelihood > 0 && isCovered(repository, around, func(file string) bool { return c.files[file] }) {
		likelihood += 3
	}
	return []int{likelihood, len(around)}
}

// withoutApplied drops each entry that one which was followed later turned out to apply.
func withoutApplied(entries []*Entry) []*Entry {
	var kept []*Entry
	for i, e := range entries {
		appliesAll := func(other *Entry) bool {
			return !slices.ContainsFunc(e.parts, func(p *Part) bool { return p.HasAppliers() && !other.applied[p.real] })
		}
		if !slices.ContainsFunc(entries[i+1:], appliesAll) {
			kept = append(kept, e)
		}
	}
	return kept
}

// named gives each entry a path of its own, and sorts them.
func named(entries []*Entry) []*Entry {
	used := map[string]bool{}
	for _, e := range entries {
		repository := e.context.Repository
		around := upward(repository.PathOf(e.dir))
		for _, a := range e.Appliers {
			for _, folder := range a.Folders {
				if levels := slices.Index(around, folder); a.Parent == nil && levels > 0 && e.applied[e.parts[0].real] {
					e.Path = filepath.Join(e.dir, strings.Repeat("../", levels))
				}
			}
		}
		if used[e.Path] {
			e.Path = e.parts[slices.IndexFunc(e.parts, (*Part).HasAppliers)].pos.File
		}
		used[e.Path] = true
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.Path, b.Path) })
	return entries
}

// folders returns each folder with a plain file that has an applier. Its parts are the manifests directly in it.
func folders(ctx context.Context, in Input) []*candidate {
	byFolder := map[string][]load.Entry{}
	var dirs []string
	for _, e := range in.Files {
		dir := e.Folder().Name()
		byFolder[dir] = append(byFolder[dir], e)
		if dir != "" && apply.MentionsGroup(e.Text) && IsManifest(ctx, e) && OfFile(ctx, e.File).HasAppliers() {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	var candidates []*candidate
	for _, dir := range slices.Compact(dirs) {
		c := &candidate{dir: dir, from: report.FileStart(byFolder[dir][0].Name), files: map[string]bool{}}
		manifests := slices.DeleteFunc(byFolder[dir], func(e load.Entry) bool { return !IsManifest(ctx, e) })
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

func roots(ctx context.Context, in Input) []*candidate {
	var candidates []*candidate
	for _, root := range in.Roots {
		if !root.Mentions(apply.Groups()...) && (in.Quick || len(root.ChartEntries()) == 0) {
			continue
		}
		c := &candidate{dir: root.Dir, from: root.Pos, files: kustomize.Files(root)}
		c.parts = func(taken map[string]bool) []*Part {
			if taken[root.File()] {
				return nil
			}
			return []*Part{OfRoot(ctx, root, kustomize.Options{Kubernetes: in.Kubernetes})}
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// charts returns the native charts whose templates may give appliers, as an app of apps does.
func (f *Follower) charts(ctx context.Context, in Input) []*candidate {
	if in.Quick {
		return nil
	}
	var candidates []*candidate
	for _, chart := range parallel.Map(in.Charts, func(found load.Chart) *candidate {
		files := found.Tree()
		chart, err := f.Charts.Native(ctx, files, found.Path)
		if err != nil || chart.IsLibrary() || !chart.Mentions(apply.Groups()...) || strings.HasSuffix(found.Path, ".tgz") {
			return nil
		}
		part := &Part{pos: chart.Pos(), real: files.RealPath(found.Path)}
		part.files = map[string]bool{part.real: true}
		return &candidate{dir: found.Path, from: part.pos, parts: func(taken map[string]bool) []*Part {
			if taken[part.real] {
				return nil
			}
			// The name is that of helm template.
			release := helm.Release{Name: "release-name", Namespace: "default", Pos: part.pos, Kubernetes: in.Kubernetes, Trial: true}
			printed := chart.Template(ctx, release, helm.TemplateFlags{IncludeCRDs: true})
			part.Documents = printed.Objects()
			part.Incomplete = printed.Incomplete
			part.Log = printed.Findings
			return []*Part{part}
		}}
	}) {
		if chart != nil {
			candidates = append(candidates, chart)
		}
	}
	return candidates
}
