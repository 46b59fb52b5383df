package argocd

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// release is a source on its way to helm template.
type release struct {
	*source
	// chart is nil where it is not at hand. The values files are then still looked for.
	chart  *helm.Chart
	values apply.Values
}

func (s *source) nativeChart() []*tree.Node {
	want := apply.Want{Path: s.dir, At: s.node.At("path"), Hint: "a source with settings for helm needs a chart's folder"}
	r := &release{source: s, chart: s.Native(s.ctx, *s.files, want, s.Applier)}
	if r.chart == nil {
		return nil
	}
	// One line of an ApplicationSet stands for many charts.
	if s.origin() != s.Applier {
		return r.template(helm.Release{Pos: r.chart.Pos()})
	}
	return r.template(helm.Release{Pos: want.At})
}

func (s *source) thirdPartyChart(address string) []*tree.Node {
	name, hasName := s.Text(s.node.Get("chart"))
	revision, hasRevision := s.Text(s.node.Get("targetRevision"))
	at := cmp.Or(s.node.Get("chart"), s.node.Get("repoURL")).Pos
	ref := lock.Ref{Repository: address, Chart: name, Version: revision}
	isArtifact := strings.HasPrefix(address, "oci://")
	if isArtifact {
		ref = apply.InRegistry(address, revision)
	} else if !strings.Contains(address, "://") {
		ref.Repository = "oci://" + address
	}
	s.Version = s.node.Get("targetRevision")
	r := &release{source: s}
	switch {
	case !hasName || !hasRevision:
	case isArtifact && strings.HasPrefix(revision, "sha256:"):
		ref.Version = "@" + revision
		r.chart = s.Vendored(s.ctx, ref, at, s.Applier)
	case isArtifact && (name == "" && isZero(s.node.Get("helm")) || !apply.IsVersionOrRange(revision)):
		s.Skip(at, "its source is an OCI artifact", "check the files that the artifact is made from")
	case revision == "":
		s.Incomplete = true
		s.Log.Error(code.ArgoInvalid, at, "a source with a chart needs a targetRevision").Hint("name a version of the chart, or a range")
	case apply.CheckVersion(s.node.Get("targetRevision"), s.Applier):
		r.chart = s.Vendored(s.ctx, ref, at, s.Applier)
	}
	return r.template(helm.Release{Pos: at, Terms: helm.Terms{Floating: apply.IsRange(ref.Version)}})
}

// template gathers the values, weakest first, and renders the chart.
func (r *release) template(given helm.Release) []*tree.Node {
	settings := r.node.Get("helm")
	r.values.Open = settings.Is(tree.Unknown) || slices.ContainsFunc(settings.Entries(), func(f tree.Field) bool { return f.Value.Is(tree.Unknown) })
	r.addValueFiles(settings.Get("valueFiles").Elements(), settings.Get("ignoreMissingValueFiles").True())
	r.addOwnValues(settings)
	r.addParameters(settings)
	r.Values = r.values.Tree
	name := cmp.Or(settings.Get("releaseName"), r.Node.Get("metadata", "name"))
	if r.chart == nil || name == nil {
		return nil
	}
	given.Name = cmp.Or(name.Str(), r.Name)
	if !apply.IsKnown(name) {
		given.Name = apply.Mark("")
	}
	log := r.Log.Part()
	helm.CheckReleaseName(given.Name, name.Pos, log)
	if log.Failed() {
		r.Incomplete = true
		return nil
	}
	given.Namespace = cmp.Or(settings.Get("namespace").Str(), r.Default, "default")
	given.Kubernetes, _ = version.Parse(settings.Get("kubeVersion").Str())
	given.Values = r.values.Tree
	given.Open = r.values.Open
	given.SkipSchema = settings.Get("skipSchemaValidation").True()
	flags := helm.TemplateFlags{IncludeCRDs: !settings.Get("skipCrds").True(), SkipTests: settings.Get("skipTests").True()}
	for _, api := range settings.Get("apiVersions").Elements() {
		flags.APIVersions = append(flags.APIVersions, api.Str())
	}
	return r.Template(r.ctx, r.chart, given, flags, r.Applier).Objects()
}

// addOwnValues adds valuesObject, or else values.
func (r *release) addOwnValues(settings *tree.Node) {
	text := settings.Get("values")
	object := settings.Get("valuesObject")
	if object.IsSet() && strings.TrimSpace(text.Str()) != "" {
		r.Log.Warn(code.ArgoInvalid, settings.Field("values").Pos, "Argo CD does not read values where there is a valuesObject").
			Note(object.Pos, "this takes its place").Hint("move these values into valuesObject")
	}
	if object.IsSet() {
		r.values.Add(object)
	} else if text.IsSet() {
		r.values.Add(r.ValuesIn(r.ctx, text, r.Applier))
	}
}

// unescapedComma matches a comma that would end a value of --set.
var unescapedComma = regexp.MustCompile(`\\?,`)

func (r *release) addParameters(settings *tree.Node) {
	set := func(parameter *tree.Node, text string, asString bool, at tree.Pos) {
		name := parameter.Get("name")
		if parameter.HasUnknown() || !apply.IsKnown(name) {
			r.values.Open = true
		} else if err := r.values.Set(name.Str(), text, asString, parameter.At("name"), at); err != nil {
			r.values.Open = true
			r.Log.Error(code.ArgoInvalid, parameter.At("name"), "Helm cannot set %q: it parses a parameter as --set does", name.Str())
		}
	}
	// Helm takes each --set before any --set-string.
	for _, asString := range []bool{false, true} {
		for _, parameter := range settings.Get("parameters").Elements() {
			text := r.expand(parameter.Get("value").Str())
			if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
				text = unescapedComma.ReplaceAllString(text, `\,`)
			}
			if parameter.Get("forceString").True() == asString {
				set(parameter, text, asString, parameter.At("value"))
			}
		}
	}
	for _, parameter := range settings.Get("fileParameters").Elements() {
		text := apply.Mark("file")
		if files, want := r.resolve(parameter.Get("path")); files != nil && files.Require(want, r.Applier) {
			data, _ := files.Tree.ReadFile(files.Name(want.Path), parse.MaxFileSize)
			r.Files = append(r.Files, files.Tree.RealPath(files.Name(want.Path)))
			text = string(data)
		}
		set(parameter, apply.Literal(text), true, parameter.At("path"))
	}
}

// resolve returns where a file of the source lies. files is nil where that is not in this repository.
func (r *release) resolve(written *tree.Node) (files *apply.Files, want apply.Want) {
	if !written.IsScalar() {
		return nil, want
	}
	want.At = written.Pos
	text := written.Text
	first, rest, _ := strings.Cut(text, "/")
	var refs []string
	for _, other := range r.all {
		ref := "$" + other.Get("ref").Str()
		refs = append(refs, ref)
		if ref != first {
			continue
		}
		files, why, remedy := r.repository(other.Get("repoURL"), other.Get("targetRevision"))
		if files == nil && !r.lacksClusters() {
			r.Log.Unchecked(written.Pos, "the file "+apply.Shown(text), why, remedy)
		}
		want.Path = apply.Clean(r.expand(rest))
		want.Hint = "after the ref, the path starts at the top of the repository"
		return r.ifKnown(files, want)
	}
	if strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_") {
		if !slices.ContainsFunc(r.all, (*tree.Node).HasUnknown) {
			r.Log.Error(code.ArgoInvalid, written.Pos, "no source of %s has ref: %s", r.Applier, first[1:]).Hint("%s", suggest.Hint(first, refs))
		}
		return nil, want
	}
	text = r.expand(text)
	if strings.Contains(text, "://") {
		r.Log.Unchecked(written.Pos, "a values file of "+r.String(), "it is at an address, and a check opens no connection", "copy remote values files into the repository")
		return nil, want
	}
	want.Path = path.Join(r.dir, text)
	want.Hint = "the path starts at the chart, or with / at the top of the repository"
	if path.IsAbs(text) {
		want.Path = apply.Clean(text)
	}
	if r.files != nil && strings.HasPrefix(want.Path, "../") {
		r.Log.Error(code.ArgoPath, written.Pos, "%s is outside the repository", text).Hint("%s", want.Hint)
		return nil, want
	}
	return r.ifKnown(r.files, want)
}

func (r *release) ifKnown(files *apply.Files, want apply.Want) (*apply.Files, apply.Want) {
	if apply.HasMark(want.Path) {
		if files != nil && !r.lacksClusters() {
			r.Log.Unchecked(want.At, "the file "+apply.Shown(want.Path), "its path has a value that cannot be read", apply.UnknownRemedy)
		}
		return nil, apply.Want{}
	}
	return files, want
}

func (r *release) addValueFiles(listed []*tree.Node, optional bool) {
	var explicit []string
	for _, written := range listed {
		_, want := r.resolve(written)
		explicit = append(explicit, want.Path)
	}
	for _, written := range listed {
		files, want := r.resolve(written)
		switch {
		case files == nil && r.files == nil && r.chart != nil && want.Path != "" && !strings.HasPrefix(written.Text, "$"):
			r.values.Add(r.PackagedValues(r.ctx, r.chart, tree.NewString(want.Path, want.At), optional, r.Applier))
		case files == nil:
			r.values.Open = true
		case strings.ContainsAny(want.Path, "*?["):
			r.addMatches(*files, want, optional, explicit)
		case !optional || files.Has(want.Path):
			r.values.Add(apply.ValuesFile(r.ctx, *files, want, r.Applier))
		}
	}
}

// addMatches adds the values files that a glob names, but for those that are also listed by name.
func (r *release) addMatches(files apply.Files, glob apply.Want, optional bool, explicit []string) {
	matched := false
	start := path.Dir(glob.Path[:strings.IndexAny(glob.Path, "*?[")] + "x")
	files.Walk(start, func(name string, entry fs.DirEntry) bool {
		if !entry.IsDir() && load.MatchGlob(glob.Path, name) {
			matched = true
			if !slices.Contains(explicit, name) {
				r.values.Add(apply.ValuesFile(r.ctx, files, apply.Want{Path: name, At: glob.At}, r.Applier))
			}
		}
		return true
	})
	if !matched && !optional {
		r.values.Open = true
		r.Log.Error(code.ArgoPath, glob.At, "no values file matches %s", glob.Path).Hint("%s", glob.Hint)
	}
}
