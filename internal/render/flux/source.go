package flux

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// defaultIgnore is what source-controller leaves out of an artifact where the repository has no patterns of its own.
const defaultIgnore = "*.jpg\n*.jpeg\n*.gif\n*.png\n*.wmv\n*.flv\n*.tar.gz\n*.zip\n.github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\n" +
	"appveyor.yml\n.drone.yml\ncloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml"

// artifact is the files of a source.
type artifact struct {
	apply.Files
	// spec is that of a GitRepository, and is empty for one that no file declares. It is nil for any other source.
	spec *tree.Node
	// start is the folder of the repository that is its root, or is empty for the top.
	start string
	// merged has, for a values.yaml, the files that an ArtifactGenerator merges into it.
	merged map[string][]string
	// patterns has those of the .sourceignore files in and above each folder.
	patterns map[string]load.Patterns
}

// source returns the spec of a source, or nil. One that the entry lacks is taken from the repository's other files, if they agree on it.
func (f *follower) source(ref apply.Reference) *tree.Node {
	n := f.find(ref)
	if n == nil {
		declared := f.Repository.Declared(ref.Kind, ref.Name)
		differs := func(other *tree.Node) bool { return !apply.Equal(other.Get("spec"), declared[0].Get("spec")) }
		if len(declared) == 0 || slices.ContainsFunc(declared, differs) {
			f.Skip(ref.At, "its source, "+ref.Kind+" "+ref.Name+", is not at hand", "add the source to the repository")
			return nil
		}
		n = apply.WithVariablesMarked(declared[0])
	}
	spec := known.Spec(apply.Unmarked(n))
	if !spec.Is(tree.Map) {
		f.Incomplete = true
		return nil
	}
	return spec
}

// sourceRef reads a reference to a source. It is not ok once the applier is incomplete.
func (f *follower) sourceRef(n *tree.Node, namespace string) (apply.Reference, bool) {
	ref, ok := referenceOf(n, n.Get("kind").Str(), namespace)
	if !ok {
		f.Text(n.Get("name"))
		f.Incomplete = true
	}
	return ref, ok
}

// artifactOf returns the files of a source, or nil once it has logged why they are not at hand.
func (f *follower) artifactOf(ref apply.Reference) *artifact {
	switch ref.Kind {
	case "GitRepository":
		return f.gitArtifact(ref)
	case "ExternalArtifact":
		return f.generatedArtifact(ref)
	}
	if ref.Kind == "OCIRepository" && ref.Name == bootstrapName {
		if pushed := f.pushedArtifact(ref); pushed != nil {
			return pushed
		}
	}
	spec := f.source(ref)
	if address := spec.Get("url").Str(); address != "" && f.Repository.Is(address) {
		whole := &artifact{Files: f.Repository.Files}
		whole.TopIsAssumed = true
		return cmp.Or(f.pushedArtifact(ref), whole)
	}
	if spec != nil {
		f.Skip(ref.At, "its source, "+ref.Kind+" "+ref.Name+", is not this repository", apply.OtherRepositoryRemedy)
	}
	return nil
}

// pushedArtifact returns the folder of this repository that an OCI artifact is pushed from, or nil.
// No file names it, so it is the one from which most paths in the artifact lead somewhere, if more than half do.
func (f *follower) pushedArtifact(ref apply.Reference) *artifact {
	type key struct{ pushedAs string }
	return apply.Once(f.Cluster, key{ref.Name}, func() *artifact {
		votes := map[string]int{}
		voters := 0
		for _, d := range f.Repository.Appliers() {
			spec := d.Node.Get("spec")
			within := apply.Clean(spec.Get("path").Str())
			isUser := spec.Get("sourceRef", "kind").Str() == ref.Kind && spec.Get("sourceRef", "name").Str() == ref.Name
			if !isUser || within == "." || hasVariable(within) {
				continue
			}
			voters++
			for _, dir := range apply.Upward(f.Repository.PathOf(filepath.Dir(d.Node.Pos.File))) {
				if f.Repository.Has(path.Join(dir, within)) {
					votes[dir]++
				}
			}
		}
		best := "."
		for _, dir := range slices.Sorted(maps.Keys(votes)) {
			if votes[dir] > votes[best] {
				best = dir
			}
		}
		if votes[best]*2 <= voters {
			return nil
		}
		return &artifact{Files: apply.Files{Tree: f.Repository.Tree, Top: f.Repository.Name(best), TopIsAssumed: true}, start: best}
	})
}

func (f *follower) gitArtifact(ref apply.Reference) *artifact {
	whole := &artifact{Files: f.Repository.Files, spec: tree.NewMap(ref.At), patterns: map[string]load.Patterns{}}
	if ref.Name == bootstrapName && f.Cluster.Find(f.Home, ref) == nil {
		if ref.Namespace != bootstrapName && f.Cluster.Find(f.Home, apply.Reference{Kind: ref.Kind, Name: ref.Name}) != nil {
			f.Missing = append(f.Missing, ref)
		} else {
			f.checkBootstrapNamespace(ref)
		}
		return whole
	}
	spec := f.source(ref)
	if spec == nil {
		return nil
	}
	address, ok := f.Text(spec.Get("url"))
	if !ok {
		return nil
	}
	if !f.Repository.Is(address) {
		f.Repository.CheckSpelling(spec.Get("url"), f.Applier)
		f.Skip(ref.At, "its source is another repository, "+apply.WithoutCredentials(address), apply.OtherRepositoryRemedy)
		return nil
	}
	pin := spec.Get("ref")
	name := pin.Get("name").Str()
	isPinned := pin.Get("commit").IsSet() || !strings.HasPrefix(name, "refs/heads/") && (name != "" || pin.Get("semver").IsSet() || pin.Get("tag").IsSet())
	if isPinned {
		f.Skip(ref.At, "its source is pinned to a tag or a commit", apply.PinnedRemedy)
		return nil
	}
	whole.Files = whole.OnBranch(cmp.Or(name, pin.Get("branch").Str()))
	whole.spec = spec
	return whole
}

// checkBootstrapNamespace warns of a reference to the installer's source, which no file gives, in another namespace than the entry finds it in.
func (f *follower) checkBootstrapNamespace(ref apply.Reference) {
	root := f.Applier
	for root.Parent != nil {
		root = root.Parent
	}
	first, ok := referenceOf(root.Spec.Get("sourceRef"), root.Spec.Get("sourceRef", "kind").Str(), root.Namespace)
	isSame := ok && first.Kind == ref.Kind && first.Name == ref.Name && root.Home == f.Home
	if !isSame || f.Fragment || first.Namespace != bootstrapName || slices.Contains([]string{"", bootstrapName}, ref.Namespace) || apply.HasMark(ref.Namespace) {
		return
	}
	f.Log.Warn(code.FluxMissing, ref.NamespaceAt, "%s refers to %s %s, which is not in the namespace %s", f.Applier, ref.Kind, ref.Name, ref.Namespace).
		SameAs(ref.Name).Note(first.At, "%s finds it in the namespace %s", root, first.Namespace).
		Hint("write namespace: %s; a reference with none means the object's own", first.Namespace)
}

// mayHaveMore reports whether the real artifact has files from other repositories.
func (a *artifact) mayHaveMore() bool { return a.spec.Get("include").IsSet() }

// omits reports whether source-controller leaves a file of the repository out of the artifact.
func (a *artifact) omits(file string) bool {
	if a.spec == nil {
		return false
	}
	folders := a.spec.Get("sparseCheckout").Elements()
	holds := func(folder *tree.Node) bool {
		return !folder.IsScalar() || strings.HasPrefix(file, strings.TrimPrefix(apply.Clean(folder.Text), "."))
	}
	if len(folders) > 0 && !slices.ContainsFunc(folders, holds) {
		return true
	}
	patterns := a.patternsIn(path.Dir(file)).With(a.spec.Get("ignore").Str(), ".")
	if len(patterns) == 0 {
		patterns = patterns.With(defaultIgnore, ".")
	}
	return patterns.Exclude(file)
}

func (a *artifact) patternsIn(dir string) load.Patterns {
	patterns, read := a.patterns[dir]
	if read {
		return patterns
	}
	if dir != "." {
		patterns = a.patternsIn(path.Dir(dir))
	}
	text, _ := a.Tree.ReadFile(a.Name(path.Join(dir, ".sourceignore")), parse.MaxFileSize) // Most folders have none.
	a.patterns[dir] = patterns.With(string(text), dir)
	return a.patterns[dir]
}

// omitsAll reports whether a folder has files, and none of them is in the artifact.
func (a *artifact) omitsAll(dir string) bool {
	omitted := false
	kept := false
	a.Walk(dir, func(name string, entry fs.DirEntry) bool {
		if !entry.IsDir() && !kept {
			kept = !a.omits(name)
			omitted = true
		}
		return !kept
	})
	return omitted && !kept
}

// require is Files.Require, but also for what the artifact leaves out, or may get from another repository.
func (f *follower) require(from *artifact, want apply.Want) bool {
	if from.mayHaveMore() && !from.Has(want.Path) {
		f.Skip(want.At, "its path may be in a repository that its source includes", apply.OtherRepositoryRemedy)
		return false
	}
	if !from.Require(want, f.Applier) {
		return false
	}
	if want.Folder && from.omitsAll(want.Path) || !want.Folder && from.omits(want.Path) {
		f.reportOmitted(want.Path, want.At)
		return false
	}
	return true
}

func (f *follower) reportOmitted(name string, at tree.Pos) {
	f.Incomplete = true
	f.Log.Error(code.FluxPath, at, "Flux leaves %s out of the source, so it cannot be applied", name).
		Hint("see .sourceignore, and the GitRepository's ignore and sparseCheckout")
}
