package flux

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// followKustomization takes kustomize-controller's steps: build, decrypt, substitute, and add commonMetadata.
func (f *follower) followKustomization() {
	f.Prunes = f.Spec.Get("prune").True()
	policy := f.Spec.Get("deletionPolicy").Str()
	deletes := policy == "Delete" || policy == "WaitForTermination" || f.Prunes && policy != "Orphan"
	f.Cascades = deletes && !f.Spec.Get("suspend").True()
	f.Recreates = f.Spec.Get("force").True()
	documents := f.build()
	if len(documents) == 0 {
		return
	}
	variables := f.readVariables()
	for _, n := range documents {
		n = f.decrypted(n)
		if variables != nil {
			n = variables.object(n)
		}
		if !apply.IsKnown(n) || !apply.IsKnown(n.Get("kind")) || !apply.IsKnown(n.Get("apiVersion")) {
			f.Incomplete = true
			f.Log.Unchecked(n.Pos, "an object of "+f.String(), "its kind cannot be read", "encrypt only data and stringData")
			continue
		}
		if apply.NeedsNamespace(n) && !f.Fragment {
			f.Log.Error(code.FluxNamespace, n.At("metadata", "name"), "%s %s has no namespace, and Flux has no default one", n.Get("kind").Str(), apply.Shown(n.Get("metadata", "name").Str())).
				Note(f.Pos(), "%s applies it", f.Applier).Hint("set targetNamespace on the Kustomization, or give the object a namespace")
		}
		n = f.withCommonMetadata(n)
		f.checkPolicies(n)
		f.Documents = append(f.Documents, n)
	}
	if variables != nil && !f.Incomplete {
		variables.warnOfTypos()
	}
}

func (f *follower) decrypted(n *tree.Node) *tree.Node {
	isForOthers := n.Get("metadata", "annotations", "kustomize.toolkit.fluxcd.io/decrypt").Str() != ""
	if apply.NeedsDecryption(n) && !isForOthers && !f.Spec.Get("decryption").IsSet() && !f.Fragment {
		f.Log.Error(code.FluxEncrypted, n.Field("sops").Pos, "%s %s is encrypted, but %s does not decrypt", n.Get("kind").Str(), n.Get("metadata", "name").Str(), f.Applier).
			Note(f.Pos(), "it is declared here").Hint("give the Kustomization decryption: {provider: sops, secretRef: {name: KEY}}")
	}
	return apply.Decrypted(n)
}

// build returns the objects that kustomize gives for the Kustomization.
func (f *follower) build() []*tree.Node {
	ref, ok := f.sourceRef(f.Spec.Get("sourceRef"), f.Namespace)
	if !ok {
		return nil
	}
	written, ok := f.Text(f.Spec.Get("path"))
	from := f.artifactOf(ref)
	if !ok || from == nil {
		return nil
	}
	dir := apply.Clean(written)
	if f.Delivered[path.Join(from.start, dir)] || !f.require(from, apply.Want{Path: dir, At: f.Spec.At("path"), Folder: true, Hint: "the path starts at the root of the source"}) {
		return nil
	}
	if from.Tree == f.Repository.Tree {
		f.Folders = append(f.Folders, path.Join(from.start, dir))
	}
	settings, ok := f.settings(from, dir)
	edit := kustomize.Edit{At: settings.Pos, Lenient: true, Change: func(n *tree.Node) *tree.Node { return edited(n, settings) }}
	k := f.Derive(f.ctx, from.Tree, from.Name(dir), settings, edit)
	f.Uses(k)
	if !ok || !f.checkBuildable(from, k) {
		f.Incomplete = true
		return nil
	}
	return f.Build(f.ctx, k, f.Applier)
}

// settings returns what Flux writes into the folder's kustomization, under the names that that has. It is not ok where a part is unknown.
func (f *follower) settings(from *artifact, dir string) (settings *tree.Node, ok bool) {
	settings = tree.NewMap(f.Spec.At("path"))
	if kustomize.FileIn(from.Tree, from.Name(dir)) == "" {
		settings = apply.Append(settings, "resources", f.scan(from, dir)...)
		// Clusters that apply one folder alike then share a build.
		settings.Pos = settings.At("resources")
	}
	ok = true
	add := func(key string, value *tree.Node) {
		switch {
		case value.HasUnknown():
			ok = false
		case value.IsSet() && (value.Text != "" || !value.Is(tree.String)):
			settings.Set(key, value)
		}
	}
	add("namespace", f.Spec.Get("targetNamespace"))
	for _, key := range []string{"namePrefix", "nameSuffix", "patches", "images", "buildMetadata"} {
		add(key, f.Spec.Get(key))
	}
	addLegacyPatches(f.Spec, add)
	add("components", f.Spec.Get("components").Rewrite(func(_ string, component *tree.Node) *tree.Node {
		if apply.HasMark(component.Str()) {
			f.Text(component)
			return tree.NewUnknown("", component.Pos)
		}
		if isRemote(component.Str()) {
			f.Log.Error(code.FluxInvalid, component.Pos, "Flux takes only a relative path for a component").Hint("list it in the folder's kustomization.yaml, which may name an address")
			return tree.NewUnknown("", component.Pos)
		}
		if f.Spec.Get("ignoreMissingComponents").True() && !from.Has(path.Join(dir, component.Str())) {
			return nil
		}
		return component
	}))
	return settings, ok
}

func isRemote(component string) bool {
	prefixes := []string{"/", "git::", "gh:", "ssh://", "https://", "http://", "file:///", "git@", "github.com:", "github.com/"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(component), prefix) })
}

// addLegacyPatches passes on the patches that only beta versions have, as text.
func addLegacyPatches(spec *tree.Node, add func(key string, value *tree.Node)) {
	asText := func(n *tree.Node) *tree.Node {
		if n.HasUnknown() {
			return n
		}
		return tree.NewString(string(n.YAML()), n.Pos)
	}
	add("patchesStrategicMerge", spec.Get("patchesStrategicMerge").Rewrite(func(_ string, patch *tree.Node) *tree.Node { return asText(patch) }))
	add("patchesJson6902", spec.Get("patchesJson6902").Rewrite(func(_ string, patch *tree.Node) *tree.Node {
		if !patch.Is(tree.Map) {
			return patch
		}
		return patch.Copy().Set("patch", asText(patch.Get("patch")))
	}))
}

// edited returns a kustomization with the settings in it. Lists follow its own, images merge by name, and the rest replace.
func edited(n, settings *tree.Node) *tree.Node {
	n = n.Copy()
	for _, f := range settings.Fields {
		switch {
		case f.Key == "images":
			n = withImages(n, f.Value)
		case f.Value.Is(tree.List) && f.Key != "buildMetadata":
			n = apply.Append(n, f.Key, f.Value.Items...)
		default:
			n.Put(f)
		}
	}
	return n
}

func withImages(n, images *tree.Node) *tree.Node {
	for _, image := range images.Elements() {
		own := n.Get("images").Elements()
		i := slices.IndexFunc(own, func(other *tree.Node) bool { return other.Get("name").Str() == image.Get("name").Str() })
		if i < 0 {
			n = apply.Append(n, "images", image)
			continue
		}
		merged := own[i].Copy()
		if image.Get("newName").Str() != "" {
			merged.Set("newName", image.Get("newName"))
		}
		if image.Get("newTag").Str()+image.Get("digest").Str() != "" {
			merged = merged.Without("newTag", "digest").Set("newTag", image.Get("newTag")).Set("digest", image.Get("digest"))
		}
		list := n.Get("images").Copy()
		list.Items[i] = merged
		n = n.Copy().Set("images", list)
	}
	return n
}

// scan returns the resources that Flux finds in a folder with no kustomization.
func (f *follower) scan(from *artifact, dir string) []*tree.Node {
	var resources []*tree.Node
	add := func(name, file string) {
		_, original := from.Tree.Original(file)
		resources = append(resources, tree.NewString("./"+strings.TrimPrefix(name, dir+"/"), report.FileStart(original)))
	}
	from.Walk(dir, func(name string, entry fs.DirEntry) bool {
		if entry.IsDir() {
			file := kustomize.FileIn(from.Tree, from.Name(name))
			if file == "" || from.omits(path.Join(name, filepath.Base(file))) {
				return true
			}
			add(name, file)
			return false
		}
		isYAML := path.Ext(name) == ".yaml" || path.Ext(name) == ".yml"
		if isYAML && entry.Type().IsRegular() && !from.omits(name) && f.holdsObjects(from, name) {
			add(name, from.Name(name))
		}
		return false
	})
	return resources
}

// holdsObjects reports a file that is some other tool's, which fails the build. Any other fault is for kustomize to find.
func (f *follower) holdsObjects(from *artifact, name string) bool {
	file, err := from.Tree.File(from.Name(name))
	if err != nil {
		return true
	}
	for _, doc := range file.Standalone(f.ctx).Documents {
		if len(doc.Root.Entries()) > 0 && doc.Root.Get("kind") == nil && doc.Root.Get("metadata") == nil {
			f.Files = append(f.Files, file.Real)
			f.Incomplete = true
			f.Log.Error(code.FluxInvalid, doc.Root.Pos, "this is no Kubernetes object, so Flux cannot build the folder").
				Note(f.Spec.At("path"), "%s applies every YAML file below this path", f.Applier).
				Hint("move the file, name it in .sourceignore, or add a kustomization.yaml that lists the manifests")
			return false
		}
	}
	return true
}

// checkBuildable reports whether Flux can build a kustomization, and logs why not.
func (f *follower) checkBuildable(from *artifact, k *kustomize.Kustomization) bool {
	if from.mayHaveMore() && k.Failed() {
		f.Skip(f.Spec.At("path"), "it may need a repository that its source includes", apply.OtherRepositoryRemedy)
		return false
	}
	buildable := true
	for _, at := range k.ChartEntries() {
		buildable = false
		f.Log.Error(code.FluxInvalid, at, "Flux does not render helmCharts").Hint("use a HelmRelease").Note(f.Pos(), "%s builds this", f.Applier)
	}
	top := from.Tree.RealPath(from.Top)
	for file, places := range k.Uses() {
		name, err := filepath.Rel(top, file)
		if err != nil || !filepath.IsLocal(name) || !from.omits(filepath.ToSlash(name)) {
			continue
		}
		buildable = false
		for _, at := range places {
			f.reportOmitted(filepath.ToSlash(name), at)
		}
	}
	return buildable
}
