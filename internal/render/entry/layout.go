package entry

import (
	"maps"
	"slices"

	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file guesses from paths alone what applies what. That orders the work, and says how much an entry can be trusted to be whole.

// layout is where some parts lie in their repository.
type layout struct {
	*apply.Repository
	aims *aims
	// dir is the folder that holds all the parts.
	dir   string
	parts []*Part
	// aimedAt has the parts with an applier that names each folder.
	aimedAt map[string][]*Part
}

func (f *Follower) layoutOf(repository *apply.Repository, dir string, parts []*Part) *layout {
	l := &layout{Repository: repository, aims: f.aimsIn(repository), dir: dir, parts: parts, aimedAt: map[string][]*Part{}}
	for _, part := range parts {
		for _, n := range part.Documents {
			for _, folder := range targets(repository, n) {
				l.aimedAt[folder] = append(l.aimedAt[folder], part)
			}
		}
	}
	return l
}

// targets returns the folders of the repository that an object names for applying.
func targets(repository *apply.Repository, n *tree.Node) []string {
	spec := n.Get("spec")
	var folders []string
	switch apply.KindOf(n) {
	case apply.Kustomization:
		folder := apply.Clean(spec.Get("path").Str())
		isOwn := func(source *tree.Node) bool {
			// The top of another branch, such as a tenant's, is unlikely to hold all of this one.
			isElsewhere := folder == "." && repository.OnBranch(source.Get("spec", "ref", "branch").Str()).Branch != ""
			return repository.Is(source.Get("spec", "url").Str()) && !isElsewhere
		}
		ref := spec.Get("sourceRef")
		declared := repository.Declared("GitRepository", ref.Get("name").Str())
		if ref.Get("name").Str() == "flux-system" && len(declared) == 0 || slices.ContainsFunc(declared, isOwn) {
			folders = append(folders, folder)
		}
	case apply.Application:
		for _, source := range slices.Concat(spec.Get("sources").Elements(), []*tree.Node{spec.Get("source")}) {
			if source.Get("path").Str() != "" && repository.Is(source.Get("repoURL").Str()) {
				folders = append(folders, apply.Clean(source.Get("path").Text))
			}
		}
	}
	return folders
}

// around returns the folders that hold a part, from the nearest.
func (l *layout) around(part *Part) []string { return apply.Upward(l.PathOf(part.dir())) }

func (l *layout) appliesOwnPart(n *tree.Node, part *Part) bool {
	return slices.ContainsFunc(targets(l.Repository, n), func(folder string) bool { return slices.Contains(l.around(part), folder) })
}

func (l *layout) rank(n *tree.Node, part *Part) rank {
	isOther := func(other *Part) bool { return other != part }
	switch {
	case apply.KindOf(n) == apply.HelmRelease:
		return release
	case l.appliesOwnPart(n, part):
		return appliesItself
	case slices.ContainsFunc(l.around(part), func(folder string) bool { return slices.ContainsFunc(l.aimedAt[folder], isOther) }):
		return covered
	}
	return uncovered
}

func (l *layout) any(holds func(n *tree.Node, part *Part) bool) bool {
	return slices.ContainsFunc(l.parts, func(part *Part) bool {
		return slices.ContainsFunc(part.Documents, func(n *tree.Node) bool { return holds(n, part) })
	})
}

// isBootstrapped reports whether a Flux Kustomization of the parts applies itself, as that of flux bootstrap does.
func (l *layout) isBootstrapped() bool {
	return l.any(func(n *tree.Node, part *Part) bool {
		return apply.KindOf(n) == apply.Kustomization && l.appliesOwnPart(n, part)
	})
}

// isWhole reports whether the parts say where Flux starts, so that what they do not come to is not in the cluster.
func (l *layout) isWhole() bool {
	return l.isBootstrapped() || l.any(func(n *tree.Node, _ *Part) bool {
		return n.Get("kind").Str() == "GitRepository" && n.Get("metadata", "name").Str() == "flux-system"
	})
}

// isFragment reports whether the parts are meant to be applied by an applier that is not among them.
func (l *layout) isFragment(isSpare bool) bool {
	own := map[string]bool{}
	for _, part := range l.parts {
		maps.Copy(own, part.files)
	}
	isOwn := func(file string) bool { return own[file] }
	isFlux := func(n *tree.Node, _ *Part) bool { return isApplier(n) && !apply.KindOf(n).IsArgo() }
	switch {
	case !l.any(isFlux):
		return l.aims.cover([]string{l.PathOf(l.dir)}, isOwn)
	case l.isWhole():
		return false
	case isSpare || l.any(func(n *tree.Node, part *Part) bool { return isFlux(n, part) && apply.NeedsNamespace(n) }):
		return true
	}
	// A Kustomization that gives defaults to others may reach these by a way that cannot be followed, such as an OCI artifact.
	othersPatch := slices.ContainsFunc(l.aims.patching, func(file string) bool { return !own[file] })
	isCluster := clusterFolder(l.dir) == l.dir
	return othersPatch && !isCluster && !l.any(patchesAppliers) || l.aims.cover(apply.Upward(l.PathOf(l.dir)), isOwn)
}

// patchesAppliers reports whether an object is a Flux Kustomization with a patch for every Kustomization or HelmRelease.
func patchesAppliers(n *tree.Node, _ *Part) bool {
	return apply.KindOf(n) == apply.Kustomization && slices.ContainsFunc(n.Get("spec", "patches").Elements(), func(patch *tree.Node) bool {
		kind := apply.Kind(patch.Get("target", "kind").Str())
		return (kind == apply.Kustomization || kind == apply.HelmRelease) && !patch.Get("target", "name").IsSet()
	})
}

// withDefaultsUnknown returns an object of a fragment, with an unknown value for each required field that a parent commonly patches in.
func withDefaultsUnknown(n *tree.Node) *tree.Node {
	spec := n.Get("spec")
	t := known.Type(n)
	if !spec.Is(tree.Map) || t == nil {
		return n
	}
	lacksChart := apply.KindOf(n) == apply.HelmRelease && spec.Get("chartRef") == nil
	for _, key := range []string{"interval", "prune", "sourceRef", "chart"} {
		misspelt := slices.ContainsFunc(spec.Keys(), func(typed string) bool { return suggest.Closest(typed, t.FieldNames()) == key && t.Field(typed) == nil })
		if f := t.Field(key); f != nil && (f.Required || key == "chart" && lacksChart) && spec.Get(key) == nil && !misspelt {
			spec = spec.Copy().Set(key, tree.NewUnknown("patched in", spec.Pos))
		}
	}
	out := n.Copy()
	out.Field("spec").Value = spec
	return out
}

// aims is what the appliers in a repository's files name, whether or not anything applies them.
type aims struct {
	// byFile is by real path, and byFolder by the folder that they apply.
	byFile   map[string][]*tree.Node
	byFolder map[string][]apply.Declaration
	// patching are the files of the Kustomizations that give defaults to other appliers.
	patching []string
}

func (f *Follower) aimsIn(repository *apply.Repository) *aims {
	return f.aims.Get(repository, func() *aims {
		all := &aims{byFile: map[string][]*tree.Node{}, byFolder: map[string][]apply.Declaration{}}
		for _, d := range repository.Appliers() {
			all.byFile[d.File] = append(all.byFile[d.File], d.Node)
			for _, folder := range targets(repository, d.Node) {
				all.byFolder[folder] = append(all.byFolder[folder], d)
			}
			if patchesAppliers(d.Node, nil) {
				all.patching = append(all.patching, d.File)
			}
		}
		return all
	})
}

// cover reports whether an applier names a folder, or one of those above it, which follow. Those in the files for which isOwn holds do not count.
func (all *aims) cover(folders []string, isOwn func(realPath string) bool) bool {
	for i, folder := range folders {
		for _, d := range all.byFolder[folder] {
			// Argo CD takes one folder, unless it is told otherwise.
			if !isOwn(d.File) && (i == 0 || apply.KindOf(d.Node) == apply.Kustomization) {
				return true
			}
		}
	}
	return false
}
