package flux

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file assembles the artifacts of an ArtifactGenerator.

// assembly is one artifact in the making.
type assembly struct {
	*follower
	generator apply.Found
	spec      *tree.Node
	// captures fills in what pathPattern matched.
	captures *strings.Replacer
	// files has the original of each file, as a name in the repository's tree.
	files  map[string]string
	merged map[string][]string
	branch string
}

// recipe is how one artifact is made.
type recipe struct {
	generator    apply.Found
	spec, listed *tree.Node
	captures     *strings.Replacer
}

// recipes returns the artifacts of a generator, by name. Many Kustomizations may use one, so that is worked out once.
func (f *follower) recipes(generator apply.Found) map[string]*recipe {
	return apply.Once(f.Cluster, generator.Node, func() map[string]*recipe {
		all := map[string]*recipe{}
		a := &assembly{follower: f, spec: known.Spec(apply.Unmarked(generator.Node))}
		for _, captures := range a.matches() {
			for _, listed := range a.spec.Get("artifacts").Elements() {
				all[strings.ToLower(captures.Replace(listed.Get("name").Str()))] = &recipe{generator, a.spec, listed, captures}
			}
		}
		return all
	})
}

// generatedArtifact returns the files of an ExternalArtifact, or nil once it has logged why they are not at hand.
func (f *follower) generatedArtifact(ref apply.Reference) *artifact {
	var made []map[string]*recipe
	for _, generator := range f.Cluster.All(f.Home, "ArtifactGenerator") {
		if generator.Namespace != ref.Namespace && generator.Namespace != "" && ref.Namespace != "" {
			continue
		}
		recipes := f.recipes(generator)
		if r := recipes[ref.Name]; r != nil {
			return f.follow(r)
		}
		made = append(made, recipes)
	}
	var names []string
	for _, recipes := range made {
		names = append(names, slices.Sorted(maps.Keys(recipes))...)
	}
	if meant := suggest.Closest(ref.Name, names); meant != "" {
		f.Log.Warn(code.FluxMissing, ref.At, "%s refers to ExternalArtifact %s, which no ArtifactGenerator makes", f.Applier, ref.Name).Hint("did you mean %s?", meant)
	}
	f.Skip(ref.At, "no ArtifactGenerator at hand makes its source, "+ref.Name, "check the files that the artifact is made from")
	return nil
}

// follow assembles an artifact. One that gives nothing to report is shared by all that use it.
func (f *follower) follow(r *recipe) *artifact {
	assemble := func(by *follower) *artifact {
		a := &assembly{follower: by, generator: r.generator, spec: r.spec, captures: r.captures}
		return a.assemble(r.listed)
	}
	shared := apply.Once(f.Cluster, r, func() *artifact {
		trial := &apply.Applier{Kind: f.Kind, Home: f.Home, Output: apply.Output{Log: report.New()}}
		if made := assemble(&follower{f.ctx, f.Context, trial}); len(trial.Missing) == 0 && trial.Log.Empty() {
			return made
		}
		return nil
	})
	if shared != nil {
		return shared
	}
	return assemble(f)
}

var capture = regexp.MustCompile(`\{\w+\}`)

// matches returns the captures of each folder that pathPattern matches, or one empty set where there is no pattern.
func (a *assembly) matches() []*strings.Replacer {
	if !a.spec.Get("pathPattern").IsSet() {
		return []*strings.Replacer{strings.NewReplacer()}
	}
	_, pattern, _ := strings.Cut(a.spec.Get("pathPattern").Str(), "/")
	pattern = strings.Trim(pattern, "/")
	names := capture.FindAllString(pattern, -1)
	var literals []string
	for _, literal := range capture.Split(pattern, -1) {
		literals = append(literals, regexp.QuoteMeta(literal))
	}
	folder := regexp.MustCompile("^" + strings.Join(literals, "([^/]+)") + "$")
	var all []*strings.Replacer
	a.Repository.Walk(".", func(name string, entry fs.DirEntry) bool {
		if match := folder.FindStringSubmatch(name); match != nil && entry.IsDir() {
			var pairs []string
			for i, captured := range match[1:] {
				pairs = append(pairs, names[i], captured)
			}
			all = append(all, strings.NewReplacer(pairs...))
		}
		return strings.Count(name, "/") < strings.Count(pattern, "/")
	})
	return all
}

func (a *assembly) assemble(listed *tree.Node) *artifact {
	a.files = map[string]string{}
	a.merged = map[string][]string{}
	if listed.HasUnknown() {
		a.Skip(listed.Pos, "a copy of its artifact cannot be read", apply.UnknownRemedy)
		return nil
	}
	for _, operation := range listed.Get("copy").Elements() {
		if !a.copy(operation) {
			a.Incomplete = true
			return nil
		}
	}
	return &artifact{Files: apply.Files{Tree: a.Copies(a.Repository, a.files), Top: ".", Branch: a.branch}, merged: a.merged}
}

// aliased returns the files of the source with an alias, or nil once it has logged why they are not at hand.
func (a *assembly) aliased(alias string, at tree.Pos) *artifact {
	var aliases []string
	for _, source := range a.spec.Get("sources").Elements() {
		aliases = append(aliases, source.Get("alias").Str())
		if source.Get("alias").Str() != alias {
			continue
		}
		ref, ok := a.sourceRef(source, a.generator.Namespace)
		if ok && (ref.Kind == "GitRepository" || ref.Kind == "OCIRepository") {
			return a.artifactOf(ref)
		}
		a.Skip(at, "its artifact is copied from a source that is not this repository", "check the files that the artifact is made from")
		return nil
	}
	if !a.spec.Get("sources").HasUnknown() {
		a.Log.Error(code.FluxInvalid, at, "no source of the ArtifactGenerator has the alias %s", alias).Hint("%s", suggest.Hint(alias, aliases))
	}
	return nil
}

// copy carries out one operation, and reports whether it could.
func (a *assembly) copy(operation *tree.Node) bool {
	at := operation.At("from")
	alias, pattern, _ := strings.Cut(strings.TrimPrefix(a.captures.Replace(operation.Get("from").Str()), "@"), "/")
	from := a.aliased(alias, at)
	if from == nil {
		return false
	}
	a.branch = cmp.Or(a.branch, from.Branch)
	strategy := operation.Get("strategy").Str()
	if strategy == "Extract" || strings.Contains(pattern, "{") {
		a.Skip(at, "its artifact is unpacked from an archive, or copied by a pattern with braces", "check the files that the artifact is made from")
		return false
	}
	to := strings.TrimPrefix(a.captures.Replace(operation.Get("to").Str()), "@artifact")
	copies, ok := a.selectFiles(from, pattern, to, at)
	if !ok {
		return false
	}
	for _, source := range slices.Sorted(maps.Keys(copies)) {
		target := apply.Clean(copies[source])
		switch _, exists := a.files[target]; {
		case from.omits(source) || isExcluded(source, pattern, operation.Get("exclude")):
		case strategy != "Merge" || !exists:
			a.files[target] = from.Name(source)
			delete(a.merged, target)
		case path.Base(target) == "values.yaml":
			a.merged[target] = append(a.merged[target], path.Join(from.start, source))
		default:
			a.Skip(at, "its artifact has a merged file, "+target, "check the files that the artifact is made from")
			return false
		}
	}
	return true
}

// fixedPart returns the folders of a pattern that come before its first wildcard.
func fixedPart(pattern string) (dir string, isGlob bool) {
	wildcard := strings.IndexAny(pattern, "*?[")
	if wildcard < 0 {
		return apply.Clean(pattern), false
	}
	return apply.Clean(path.Dir(pattern[:wildcard] + "x")), true
}

// selectFiles returns the new path of each file that a pattern names, much as cp -r would give it.
func (a *assembly) selectFiles(from *artifact, pattern, to string, at tree.Pos) (map[string]string, bool) {
	start, isGlob := fixedPart(pattern)
	if !from.Require(apply.Want{Path: start, At: at, Folder: isGlob, Hint: "after the alias, the path starts at the root of the source"}, a.Applier) {
		return nil, false
	}
	copies := map[string]string{}
	if info, _ := from.Tree.Stat(from.Name(start)); !info.IsDir() {
		if strings.HasSuffix(to, "/") {
			to = path.Join(to, path.Base(start))
		}
		copies[start] = to
		return copies, true
	}
	from.Walk(start, func(name string, entry fs.DirEntry) bool {
		below := strings.TrimPrefix(name, start+"/")
		switch {
		case !entry.Type().IsRegular():
		case !isGlob:
			copies[name] = path.Join(to, path.Base(start), below)
		case !load.MatchGlob(apply.Clean(pattern), name):
		case strings.HasSuffix(pattern, "/**"):
			depth := strings.Count(apply.Clean(pattern), "/")
			copies[name] = path.Join(to, path.Join(strings.Split(name, "/")[depth:]...))
		default:
			copies[name] = path.Join(to, name)
		}
		return true
	})
	return copies, true
}

func isExcluded(name, pattern string, exclude *tree.Node) bool {
	start, _ := fixedPart(pattern)
	return slices.ContainsFunc(exclude.Elements(), func(glob *tree.Node) bool {
		anywhere := !strings.Contains(glob.Text, "/") && load.MatchGlob(glob.Text, path.Base(name))
		return anywhere || load.MatchGlob(glob.Text, name) || load.MatchGlob(glob.Text, strings.TrimPrefix(name, start+"/"))
	})
}
