// Package entry finds the folders where Flux and Argo CD begin, and follows each to all that it comes to.
//
// Packages flux and argocd follow one applier. This one orders them, gives them the objects that
// they look up, and sorts what they apply into clusters.
package entry

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/emit/gitops"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/argocd"
	"github.com/slipway/slipway/internal/render/flux"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The limits on one entry.
const (
	maxAppliers = 10_000
	maxObjects  = 200_000
	maxDepth    = 20
	// maxPasses bounds a chain in which each link needs what a later one applies.
	maxPasses = 6
)

// Follower follows the entries of one compile. It is safe for concurrent use.
type Follower struct {
	apply.Tools
	checked memo.Map[objectKey, checkedObject]
	aims    memo.Map[*apply.Repository, *aims]
}

// Followed is all that some parts come to. No object has been checked.
type Followed struct {
	follower *Follower
	context  apply.Context
	parts    []*Part
	// Appliers are in the order in which they were followed.
	Appliers []*apply.Applier
	// applied has the real paths of the files and charts that they read.
	applied map[string]bool
	// isBootstrapped says that a Flux Kustomization of the parts applies itself.
	isBootstrapped bool

	pending  []pending
	followed map[identity][]*apply.Applier
	objects  int
}

// pending is an applier that is still to be followed. part is nil unless it is one of the entry's own.
type pending struct {
	*apply.Applier
	part *Part
	rank rank
}

// rank orders what is pending. An applier may apply a part, whose own copies of its objects then need no following.
type rank int

const (
	appliedByAnother rank = iota
	appliesItself
	uncovered
	covered
	// release is last, so that its values and its CRDs are at hand.
	release
)

type identity struct {
	kind                  apply.Kind
	home, namespace, name string
}

// Follow follows the appliers of some parts, of which there is at least one.
func (f *Follower) Follow(ctx context.Context, parts []*Part, kubernetes version.Target) *Followed {
	return f.follow(ctx, parts, parts[0].dir(), kubernetes, false)
}

// follow is Follow for the parts of a folder. isSpare says that another entry is the cluster's real start, so that this may be a piece which is switched off.
func (f *Follower) follow(ctx context.Context, parts []*Part, dir string, kubernetes version.Target, isSpare bool) *Followed {
	repository := f.Repository(ctx, parts[0].pos, parts[0].dir())
	layout := f.layoutOf(repository, dir, parts)
	c := apply.Context{Tools: &f.Tools, Repository: repository, Kubernetes: kubernetes, Fragment: layout.isFragment(isSpare)}
	for pass := 1; ; pass++ {
		c.Cluster = apply.NewIndex(c.Cluster)
		all := &Followed{follower: f, context: c, parts: parts, applied: map[string]bool{}, followed: map[identity][]*apply.Applier{}}
		all.start(layout)
		all.run(ctx)
		if c.Cluster.Settled() || pass == maxPasses || ctx.Err() != nil {
			// What another Application names is still the start, if it applies itself or is an app of apps.
			isArgo := !slices.ContainsFunc(all.Appliers, func(a *apply.Applier) bool { return !a.Kind.IsArgo() })
			if isArgo && (len(all.own()) < len(parts) || slices.ContainsFunc(all.Appliers, isOfApplication)) {
				all.context.Fragment = false
			}
			all.isBootstrapped = layout.isBootstrapped()
			flux.CheckCycles(all.Appliers)
			all.reportMissing(layout)
			return all
		}
	}
}

func isOfApplication(a *apply.Applier) bool {
	return a.Parent != nil && a.Parent.Kind == apply.Application
}

func (all *Followed) start(l *layout) {
	for _, part := range all.parts {
		var documents []*tree.Node
		for _, n := range part.Documents {
			// Whoever applies these may substitute in them.
			if n = apply.Decrypted(n); !apply.KindOf(n).IsArgo() && !flux.IsExempt(n) {
				n = withVariablesMarked(n)
			}
			documents = append(documents, n)
			if isApplier(n) {
				all.pending = append(all.pending, pending{apply.New(n, nil), part, l.rank(n, part)})
			}
		}
		all.context.Cluster.Add("", "", documents)
	}
}

// withVariablesMarked leaves alone the patches of a Kustomization that substitutes, since it fills those in itself.
func withVariablesMarked(n *tree.Node) *tree.Node {
	marked := apply.WithVariablesMarked(n)
	patches := n.Get("spec", "patches")
	if patches == nil || !n.Get("spec", "postBuild").IsSet() {
		return marked
	}
	return marked.Copy().Set("spec", marked.Get("spec").Copy().Set("patches", patches))
}

func (all *Followed) run(ctx context.Context) {
	for len(all.pending) > 0 && ctx.Err() == nil {
		wave := all.nextWave()
		parallel.Each(len(wave), func(i int) {
			switch a := wave[i]; {
			case ctx.Err() != nil:
			case a.Kind.IsArgo():
				argocd.Follow(ctx, &all.context, a)
			default:
				flux.Follow(ctx, &all.context, a)
			}
		})
		for _, a := range wave {
			all.take(a)
		}
	}
}

// nextWave takes the pending appliers of the first rank, less those that need no following.
func (all *Followed) nextWave() []*apply.Applier {
	first := slices.MinFunc(all.pending, func(a, b pending) int { return int(a.rank - b.rank) }).rank
	var wave []*apply.Applier
	var later []pending
	for _, p := range all.pending {
		switch {
		case p.rank != first:
			later = append(later, p)
		case p.part != nil && all.applied[p.part.real] || all.isRepeat(p.Applier):
		default:
			id := identity{p.Kind, p.Home, p.Namespace, p.Name}
			all.followed[id] = append(all.followed[id], p.Applier)
			wave = append(wave, p.Applier)
		}
	}
	all.pending = later
	return wave
}

// isRepeat reports whether an applier stands for one that has been followed: it is equal, or one is the applied form of the other.
func (all *Followed) isRepeat(a *apply.Applier) bool {
	same := slices.Concat(all.followed[identity{a.Kind, a.Home, a.Namespace, a.Name}], all.followed[identity{a.Kind, a.Home, "", a.Name}])
	return slices.ContainsFunc(same, func(other *apply.Applier) bool {
		for above := a.Parent; above != nil; above = above.Parent {
			if above == other {
				return true
			}
		}
		return (a.Parent == nil) != (other.Parent == nil) || apply.Equal(a.Node, other.Node)
	})
}

// take records what an applier has given, and queues the appliers among that.
func (all *Followed) take(a *apply.Applier) {
	all.Appliers = append(all.Appliers, a)
	for _, path := range slices.Concat(a.Files, a.Charts) {
		all.applied[path] = true
	}
	depth := 0
	for above := a; above != nil; above = above.Parent {
		depth++
	}
	a.Documents = slices.DeleteFunc(a.Documents, func(n *tree.Node) bool {
		return all.context.Deliveries[n.Get("metadata", "labels", gitops.ClusterLabel).Str()]
	})
	all.objects += len(a.Documents)
	if depth > maxDepth || all.objects > maxObjects || len(all.Appliers)+len(all.pending) > maxAppliers {
		all.refuse(a)
		return
	}
	all.context.Cluster.Add(a.Destination, a.Default, a.Documents)
	for _, n := range a.Documents {
		if kind := apply.KindOf(n); kind == apply.HelmRelease {
			all.pending = append(all.pending, pending{Applier: apply.New(n, a), rank: release})
		} else if kind != "" {
			all.pending = append(all.pending, pending{Applier: apply.New(n, a), rank: appliedByAnother})
		}
	}
}

// refuse ends the following at an applier that is past a limit.
func (all *Followed) refuse(a *apply.Applier) {
	a.Documents = nil
	a.Incomplete = true
	all.pending = nil
	a.Log.Error(code.FluxLimit, all.parts[0].pos, "the entry is past the limit of %d objects, of %d that apply others, or of %d of those within each other", maxObjects, maxAppliers, maxDepth).
		Hint("look for an object that applies a copy of itself under another name")
}

// Files returns the real paths of the files and charts that are checked only as part of it, or that it leaves out on purpose.
func (all *Followed) Files() map[string]bool {
	files := maps.Clone(all.applied)
	for _, part := range all.parts {
		maps.Copy(files, part.files)
	}
	for _, a := range all.Appliers {
		for _, path := range a.LeftOut {
			files[path] = true
		}
	}
	return files
}

// IsFragment reports whether something that is not at hand, or nothing at all, may apply the parts.
func (all *Followed) IsFragment() bool { return all.context.Fragment }

// MayApplyMore reports whether something that could not be followed may apply further files of the repository.
func (all *Followed) MayApplyMore() bool {
	return all.IsCutShort() || slices.ContainsFunc(all.Appliers, all.mayApplyMore)
}

func (all *Followed) mayApplyMore(a *apply.Applier) bool {
	if !a.Incomplete || a.LacksChart || a.Kind == apply.HelmRelease || len(a.Documents) > 0 && a.Kind != apply.ApplicationSet {
		return false
	}
	// Its own folder was read, so it lacks only a remote base.
	if a.Kind == apply.Kustomization && len(a.Folders) > 0 && !a.Log.Failed() && !a.Spec.HasUnknown() {
		return false
	}
	isHere := func(n *tree.Node) bool {
		path := n.Get("path")
		return !apply.IsKnown(path) || apply.Clean(path.Str()) != "." && all.context.Repository.Has(apply.Clean(path.Str()))
	}
	isArtifact := a.Kind == apply.Kustomization && a.Spec.Get("sourceRef", "kind").Str() != "GitRepository"
	return isArtifact || a.Kind == apply.ApplicationSet || a.Log.Failed() || a.Spec.Any(isHere)
}

// Folders returns the real paths of those that its appliers apply in full. With wide, it has each folder
// at the top of the repository that holds a file which they apply.
func (all *Followed) Folders(wide bool) []string {
	var folders []string
	repository := all.context.Repository
	for _, a := range all.Appliers {
		for _, folder := range a.Folders {
			if len(a.Documents) > 0 || !a.Incomplete {
				folders = append(folders, repository.Tree.RealPath(repository.Name(folder)))
			}
		}
	}
	top := repository.Tree.RealPath(repository.Top)
	for file := range all.applied {
		below, _ := filepath.Rel(top, file)
		if first, _, isDeep := strings.Cut(filepath.ToSlash(below), "/"); wide && isDeep && first != ".." {
			folders = append(folders, filepath.Join(top, first))
		}
	}
	return folders
}

// own returns the parts that no applier applies.
func (all *Followed) own() []*Part {
	return slices.DeleteFunc(slices.Clone(all.parts), func(p *Part) bool { return all.applied[p.real] })
}
