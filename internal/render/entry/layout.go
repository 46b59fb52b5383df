package entry

import (
	"path"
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
	parts []*Part
	// aimedAt has the parts with an applier that names each folder.
	aimedAt map[string][]*Part
}

func layoutOf(repository *apply.Repository, parts []*Part) *layout {
	l := &layout{Repository: repository, parts: parts, aimedAt: map[string][]*Part{}}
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
		isOwn := func(source *tree.Node) bool { return repository.Is(source.Get("spec", "url").Str()) }
		ref := spec.Get("sourceRef")
		declared := repository.Declared("GitRepository", ref.Get("name").Str())
		if ref.Get("name").Str() == "flux-system" && len(declared) == 0 || slices.ContainsFunc(declared, isOwn) {
			folders = append(folders, apply.Clean(spec.Get("path").Str()))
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

// upward returns a folder and each above it.
func upward(dir string) []string {
	folders := []string{dir}
	for dir != "." && dir != "/" {
		dir = path.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// around returns the folders that hold a part, from the nearest.
func (l *layout) around(part *Part) []string { return upward(l.PathOf(part.dir())) }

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

// isFragment reports whether the parts are meant to be applied by a Flux Kustomization that is not among them.
func (l *layout) isFragment(isSpare bool) bool {
	isFlux := func(n *tree.Node, _ *Part) bool { return isApplier(n) && !apply.KindOf(n).IsArgo() }
	if !l.any(isFlux) || l.isWhole() {
		return false
	}
	if isSpare || l.any(func(n *tree.Node, part *Part) bool { return isFlux(n, part) && apply.NeedsNamespace(n) }) {
		return true
	}
	isOwn := func(file string) bool {
		return slices.ContainsFunc(l.parts, func(part *Part) bool { return part.files[file] })
	}
	// A Kustomization that gives defaults to others may reach these by a way that cannot be followed, such as an OCI artifact.
	othersPatch := slices.ContainsFunc(l.Appliers(), func(d apply.Declaration) bool { return !isOwn(d.File) && patchesAppliers(d.Node, nil) })
	return othersPatch && !l.any(patchesAppliers) || isCovered(l.Repository, l.around(l.parts[0]), isOwn)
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
	for _, key := range []string{"interval", "prune", "sourceRef"} {
		misspelt := slices.ContainsFunc(spec.Keys(), func(typed string) bool { return suggest.Closest(typed, t.FieldNames()) == key && t.Field(typed) == nil })
		if f := t.Field(key); f != nil && f.Required && spec.Get(key) == nil && !misspelt {
			spec = spec.Copy().Set(key, tree.NewUnknown("patched in", spec.Pos))
		}
	}
	out := n.Copy()
	out.Field("spec").Value = spec
	return out
}

// isCovered reports whether an applier of the repository names one of some folders. Those in the files for which isOwn holds do not count.
func isCovered(repository *apply.Repository, folders []string, isOwn func(realPath string) bool) bool {
	return slices.ContainsFunc(repository.Appliers(), func(d apply.Declaration) bool {
		aims := slices.ContainsFunc(targets(repository, d.Node), func(folder string) bool {
			// Argo CD takes one folder, unless it is told otherwise.
			return folder == folders[0] || apply.KindOf(d.Node) == apply.Kustomization && slices.Contains(folders, folder)
		})
		return aims && !isOwn(d.File)
	})
}
