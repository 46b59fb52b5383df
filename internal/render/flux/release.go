package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// release is a HelmRelease on its way to Helm.
type release struct {
	*follower
	given  helm.Release
	values apply.Values
}

// followRelease takes helm-controller's steps: get the chart, gather the values, render, and post-render.
func (f *follower) followRelease() {
	f.Prunes = true
	f.Cascades = !f.Spec.Get("suspend").True()
	install := f.Spec.Get("install")
	f.CreatesNamespace = install.Get("createNamespace").True()
	target := f.Spec.Get("targetNamespace")
	f.Default = cmp.Or(target.Str(), f.Namespace, apply.Mark("namespace"))
	f.Release = releaseName(f.Applier)

	r := &release{follower: f}
	r.given = helm.Release{Name: f.Release, Namespace: f.Default, Pos: f.Pos()}
	r.given.SkipSchema = install.Get("disableSchemaValidation").True()
	chart := r.chart()
	r.gatherValues()
	f.Values = r.values.Tree
	if !r.checkName() || chart == nil || target.Is(tree.Unknown) {
		f.Incomplete = true
		return
	}
	r.given.Values = r.values.Tree
	r.given.Open = r.values.Open
	flags := helm.TemplateFlags{
		IncludeCRDs: !install.Get("skipCRDs").True() && install.Get("crds").Str() != "Skip",
		SkipTests:   !f.Spec.Get("test", "enable").True(),
		NoHooks:     install.Get("disableHooks").True() && f.Spec.Get("upgrade", "disableHooks").True(),
	}
	f.postRender(f.Template(f.ctx, chart, r.given, flags, f.Applier))
	r.checkVersionLabel(chart)
}

// checkVersionLabel warns of a label that cannot take the commit which Flux adds to the version of a chart in Git.
func (r *release) checkVersionLabel(chart *helm.Chart) {
	spec := r.Spec.Get("chart", "spec")
	if spec.Get("reconcileStrategy").Str() != "Revision" || spec.Get("sourceRef", "kind").Str() == "HelmRepository" {
		return
	}
	for _, n := range r.Documents {
		if label := chart.VersionLabel(n); label != nil {
			r.Log.Warn(code.FluxInvalid, spec.At("reconcileStrategy"), "with Revision, Flux adds + and the commit to the version of chart %s, and a label cannot hold a +", chart.Name).
				Note(label.Pos, "this label has the version").Hint(`write .Chart.Version | replace "+" "_" there`)
			return
		}
	}
}

// releaseName returns the name that Helm knows a HelmRelease by.
func releaseName(a *apply.Applier) string {
	const longest, kept = 53, 40
	name := a.Name
	if target := a.Spec.Get("targetNamespace").Str(); target != "" {
		name = target + "-" + name
	}
	name = cmp.Or(a.Spec.Get("releaseName").Str(), name)
	if len(name) > longest && !apply.HasMark(name) {
		return fmt.Sprintf("%s-%.6x", name[:kept], sha256.Sum256([]byte(name)))
	}
	return name
}

// checkName reports whether the release's name is known, and is one that Helm takes.
func (r *release) checkName() bool {
	written := cmp.Or(r.Spec.Get("releaseName"), r.Node.Get("metadata", "name"))
	if _, ok := r.Text(written); !ok || written == nil {
		return false
	}
	if _, ok := r.Text(tree.NewString(r.given.Name, r.Spec.At("targetNamespace"))); !ok {
		return false
	}
	log := r.Log.Part()
	if r.Spec.Get("releaseName").IsSet() {
		helm.CheckReleaseName(r.given.Name, written.Pos, log)
	}
	return !log.Failed()
}

// chart returns the release's chart, or nil once it has logged why that is not at hand.
func (r *release) chart() *helm.Chart {
	if template := r.Spec.Get("chart"); template.IsSet() {
		return r.chartOfTemplate(template.Get("spec"), r.Namespace)
	}
	ref, ok := r.sourceRef(r.Spec.Get("chartRef"), r.Namespace)
	if !ok {
		return nil
	}
	r.given.Pos = ref.At
	if ref.Kind == "ExternalArtifact" {
		return r.chartOfArtifact(r.generatedArtifact(ref))
	}
	spec := r.source(ref)
	switch {
	case spec == nil:
		return nil
	case ref.Kind == "HelmChart":
		return r.chartOfTemplate(spec, ref.Namespace)
	}
	return r.chartInRegistry(spec)
}

// chartOfTemplate returns the chart of a HelmChart's spec, whose source is by default in the given namespace.
func (r *release) chartOfTemplate(spec *tree.Node, namespace string) *helm.Chart {
	ref, hasSource := r.sourceRef(spec.Get("sourceRef"), namespace)
	name, hasName := r.Text(spec.Get("chart"))
	if !hasSource || !hasName {
		return nil
	}
	if r.Spec.Get("chart").IsSet() {
		r.given.Pos = spec.At("chart")
	}
	if ref.Kind == "HelmRepository" {
		return r.chartInRepository(spec, r.source(ref))
	}
	from := r.artifactOf(ref)
	want := apply.Want{Path: apply.Clean(name), At: spec.At("chart"), Folder: !strings.HasSuffix(name, ".tgz"), Hint: "the path starts at the root of the source"}
	if from == nil || !r.require(from, want) {
		return nil
	}
	chart := r.Native(r.ctx, from.Files, want, r.Applier)
	if chart == nil || !want.Folder {
		return r.withPackagedValues(chart, spec)
	}
	r.addValuesFiles(spec, path.Join(want.Path, "values.yaml"), func(file *tree.Node, optional bool) *tree.Node {
		want := apply.Want{Path: apply.Clean(file.Text), At: file.Pos, Hint: "the path starts at the root of the source, not at the chart"}
		if optional && !from.Has(want.Path) {
			return nil
		}
		return apply.ValuesFile(r.ctx, from.Files, want, r.Applier)
	})
	return chart
}

func (r *release) chartInRepository(spec, repository *tree.Node) *helm.Chart {
	if repository == nil {
		return nil
	}
	address, hasAddress := r.Text(repository.Get("url"))
	version, hasVersion := r.Text(spec.Get("version"))
	if !hasAddress || !hasVersion || !apply.CheckVersion(spec.Get("version"), r.Applier) {
		return nil
	}
	if isOCI := repository.Get("type").Str() == "oci"; isOCI != strings.HasPrefix(address, "oci://") && apply.IsKnown(repository.Get("type")) {
		r.Log.Error(code.FluxInvalid, repository.At("url"), "a HelmRepository has type: oci exactly where its url begins with oci://")
		return nil
	}
	ref := lock.Ref{Repository: address, Chart: spec.Get("chart").Text, Version: cmp.Or(version, "*")}
	r.given.Floating = apply.IsRange(ref.Version)
	r.Version = spec.Get("version")
	return r.withPackagedValues(r.Vendored(r.ctx, ref, spec.At("chart"), r.Applier), spec)
}

// chartInRegistry returns the chart of an OCIRepository, whose url names the chart itself.
func (r *release) chartInRegistry(spec *tree.Node) *helm.Chart {
	address, ok := r.Text(spec.Get("url"))
	pin := spec.Get("ref")
	if !ok || pin.HasUnknown() {
		r.Text(cmp.Or(pin.Get("digest"), pin.Get("semver"), pin.Get("tag")))
		return nil
	}
	if !apply.CheckVersion(pin.Get("semver"), r.Applier) {
		return nil
	}
	ref := apply.InRegistry(address, cmp.Or(pin.Get("semver").Str(), pin.Get("tag").Str(), "latest"))
	if digest := pin.Get("digest").Str(); digest != "" {
		ref.Version = "@" + digest
	} else if !pin.Get("semver").IsSet() && !apply.IsVersion(ref.Version) {
		r.Skip(spec.At("ref", "tag"), "the tag of its chart, "+ref.Version+", is no version", "pin charts to a version or a digest")
		r.LacksChart = true
		return nil
	}
	r.given.Floating = apply.IsRange(ref.Version)
	r.Version = cmp.Or(pin.Get("digest"), pin.Get("semver"), pin.Get("tag"))
	return r.Vendored(r.ctx, ref, spec.At("url"), r.Applier)
}

// chartOfArtifact returns the chart at the top of a generated artifact, or in its one folder.
func (r *release) chartOfArtifact(from *artifact) *helm.Chart {
	if from == nil {
		return nil
	}
	dir := "."
	if entries, _ := from.Tree.ReadDir("."); len(entries) == 1 && entries[0].IsDir() {
		dir = entries[0].Name()
	}
	chart := r.Native(r.ctx, from.Files, apply.Want{Path: dir, At: r.given.Pos, Hint: "copy a chart's folder into the artifact"}, r.Applier)
	defaults := path.Join(dir, "values.yaml")
	if _, original := from.Tree.Original(defaults); chart != nil && from.Has(defaults) && original != filepath.Join(chart.Path, "values.yaml") {
		r.given.SkipDefaults = true
		r.values.Add(apply.ValuesFile(r.ctx, from.Files, apply.Want{Path: defaults, At: r.given.Pos}, r.Applier))
	}
	for _, file := range from.merged[defaults] {
		r.values.Add(apply.ValuesFile(r.ctx, r.Repository.Files, apply.Want{Path: file, At: r.given.Pos}, r.Applier))
	}
	return chart
}

// withPackagedValues adds the valuesFiles of a packaged chart, which are within it, and returns the chart.
func (r *release) withPackagedValues(chart *helm.Chart, spec *tree.Node) *helm.Chart {
	if chart == nil {
		return nil
	}
	r.addValuesFiles(spec, "values.yaml", func(file *tree.Node, optional bool) *tree.Node {
		return r.PackagedValues(r.ctx, chart, file, optional, r.Applier)
	})
	return chart
}

// addValuesFiles adds valuesFiles, which replace the chart's defaults unless the file of those is listed.
func (r *release) addValuesFiles(spec *tree.Node, defaults string, read func(file *tree.Node, optional bool) *tree.Node) {
	files := spec.Get("valuesFiles").Elements()
	if legacy := spec.Get("valuesFile"); legacy.IsSet() {
		files = slices.Concat([]*tree.Node{legacy}, files)
	}
	r.values.Open = r.values.Open || spec.Get("valuesFiles").Is(tree.Unknown)
	for i, file := range files {
		switch {
		case !apply.IsKnown(file):
			r.values.Open = true
		case i == 0 && apply.Clean(file.Str()) == defaults:
		default:
			r.given.SkipDefaults = r.given.SkipDefaults || i == 0
			r.values.Add(read(file, spec.Get("ignoreMissingValuesFiles").True()))
		}
	}
}

// postRender takes a chart's output through the post-renderers and commonMetadata. The files of crds/ pass through neither.
func (f *follower) postRender(printed *helm.Printed) {
	f.FromCRDs = map[string]bool{}
	hooksPass := f.Spec.Get("postRenderStrategy").Str() != "nohooks"
	direct, templated := printed.Split(func(d helm.PrintedDocument) bool {
		return d.InCRDs || !hooksPass && d.Objects[0].Get("metadata", "annotations", "helm.sh/hook") != nil
	})
	for _, n := range direct.Objects() {
		f.FromCRDs[n.Get("metadata", "name").Str()] = n.Get("kind").Str() == "CustomResourceDefinition"
		f.Documents = append(f.Documents, n)
	}
	renderers := f.Spec.Get("postRenderers")
	if renderers.HasUnknown() {
		f.Incomplete = true
		return
	}
	documents := templated.Objects()
	var stages []*tree.Node
	for _, renderer := range renderers.Elements() {
		spec := renderer.Get("kustomize")
		stage := tree.NewMap(renderer.Pos).Set("patches", spec.Get("patches")).Set("images", spec.Get("images"))
		addLegacyPatches(spec, func(key string, value *tree.Node) { stage.Set(key, value) })
		stages = append(stages, stage)
	}
	if len(stages) > 0 && len(documents) > 0 {
		documents = f.Build(f.ctx, f.Over(f.ctx, printed, templated, stages), f.Applier)
	}
	for _, n := range documents {
		f.Documents = append(f.Documents, f.withCommonMetadata(n))
	}
}
