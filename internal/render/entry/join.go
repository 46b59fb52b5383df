package entry

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/kustomize"
)

// The Flux Operator and Terraform keep the Kustomization that applies clusters/NAME out of Git.
// It takes all that is below that folder, so the subfolders are one entry.

// clusterFolder returns the nearest folder at or above dir that lies in one named clusters, or "".
func clusterFolder(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(filepath.Dir(dir)) == "clusters" {
			return dir
		}
	}
	return ""
}

// joinClusterFolders puts one candidate in place of those that Flux finds in a cluster's folder.
func (f *Follower) joinClusterFolders(ctx context.Context, in Input, candidates []*candidate) []*candidate {
	holding := map[string]bool{}
	for _, c := range candidates {
		holding[clusterFolder(c.dir)] = true
	}
	delete(holding, "")
	// A folder with no applier may still hold the ConfigMap of the variables.
	all := foldersWhere(ctx, in, func(dir string) bool { return holding[clusterFolder(dir)] })
	for _, root := range in.Roots {
		if holding[clusterFolder(root.Dir)] {
			all = append(all, ofRoot(ctx, root, in))
		}
	}
	members := map[string][]*candidate{}
	for _, c := range all {
		if dir := clusterFolder(c.dir); f.isFound(c, dir) {
			members[dir] = append(members[dir], c)
		}
	}
	maps.DeleteFunc(members, func(dir string, found []*candidate) bool { return !f.areOneCluster(ctx, dir, found) })
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool {
		dir := clusterFolder(c.dir)
		return members[dir] != nil && f.isFound(c, dir)
	})
	for _, dir := range slices.Sorted(maps.Keys(members)) {
		candidates = append(candidates, join(dir, members[dir]))
	}
	return candidates
}

// isFound reports whether Flux comes to a candidate from a folder at or above it. It enters none that has a kustomization.
func (f *Follower) isFound(c *candidate, from string) bool {
	files := f.Loader.Tree(c.from)
	for dir := c.dir; ; dir = filepath.Dir(dir) {
		if (c.isPlain || dir != c.dir || dir == from) && kustomize.FileIn(files, dir) != "" {
			return false
		}
		if dir == from {
			return true
		}
	}
}

// areOneCluster reports whether candidates have Flux Kustomizations, none of which applies its own folder or has another's name.
func (f *Follower) areOneCluster(ctx context.Context, dir string, members []*candidate) bool {
	repository := f.Repository(ctx, members[0].from, dir)
	aims := f.aimsIn(repository)
	holder := map[string]*candidate{}
	for _, c := range members {
		around := apply.Upward(repository.PathOf(c.dir))
		for file := range c.files {
			for _, n := range aims.byFile[file] {
				name := n.Get("metadata", "namespace").Str() + "/" + n.Get("metadata", "name").Str()
				appliesItself := slices.ContainsFunc(targets(repository, n), func(folder string) bool { return slices.Contains(around, folder) })
				switch kind := apply.KindOf(n); {
				case kind.IsArgo() || appliesItself || kind == apply.Kustomization && holder[name] != nil && holder[name] != c:
					return false
				case kind == apply.Kustomization:
					holder[name] = c
				}
			}
		}
	}
	return len(holder) > 0
}

func join(dir string, members []*candidate) *candidate {
	slices.SortStableFunc(members, func(a, b *candidate) int { return strings.Compare(a.dir, b.dir) })
	whole := &candidate{dir: dir, from: members[0].from, files: map[string]bool{}}
	for _, c := range members {
		maps.Copy(whole.files, c.files)
	}
	whole.parts = func(taken map[string]bool) []*Part {
		var parts []*Part
		for _, c := range members {
			parts = append(parts, c.parts(taken)...)
		}
		return parts
	}
	return whole
}
