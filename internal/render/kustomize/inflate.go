package kustomize

import (
	"cmp"
	"maps"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
)

// inflate renders a chart, as kustomize's HelmChartInflationGenerator has Helm do.
// It runs each time that the kustomization is taken, since the namespace may differ.
func (e *chartEntry) inflate(t *tracer) {
	printed := e.render(t)
	c := contentOf(printed)
	t.printed[e.printedPath] = append(t.printed[e.printedPath], c.data)
	before := len(t.objects)
	t.addPrinted(printed, c)
	for _, o := range t.objects[before:] {
		o.keepsNamespace = true
	}
	t.refuseEarlyMerges()
}

// contentOf returns a chart's output as one file of resources.
func contentOf(printed *helm.Printed) *content {
	var text strings.Builder
	var documents []parse.Document
	for _, d := range printed.Documents {
		text.WriteString("---\n" + d.Text + "\n")
		for _, n := range d.Objects {
			documents = append(documents, parse.Document{Root: n})
		}
	}
	c := &content{data: []byte(text.String())}
	c.size = sizeOfYAML(c.data)
	c.Documents = documents
	return c
}

// addPrinted adds the objects of a chart.
func (t *tracer) addPrinted(printed *helm.Printed, c *content) {
	t.incomplete = t.incomplete || printed.Incomplete
	maps.Copy(t.unknown, printed.Unknown)
	if t.charge(c.size) {
		t.record(c)
		t.addResources(c.roots())
	}
}

func (e *chartEntry) render(t *tracer) *helm.Printed {
	chart := e.load(t)
	if chart == nil {
		return &helm.Printed{Incomplete: true}
	}
	// The name is that of helm template.
	release := helm.Release{Name: cmp.Or(e.ReleaseName, e.NameTemplate, "release-name"), Pos: e.at("name"), Kubernetes: t.opts.Kubernetes}
	release.Namespace = cmp.Or(e.Namespace, "default")
	if e.inheritsNamespace {
		release.Namespace = cmp.Or(e.Namespace, t.namespace, "default")
	}
	if named, ok := version.Parse(e.KubeVersion); ok {
		release.Kubernetes = named
		chart.CheckKubeVersion(named, e.at("kubeVersion"), t.log)
	} else {
		chart.CheckKubeVersion(release.Kubernetes, release.Pos, t.log)
	}
	if chart.IsLibrary() {
		t.log.Error(code.HelmChart, release.Pos, "%s is a library chart, which Helm does not render", chart.Name).Hint("name a chart that has it as a dependency")
	}
	release.Values = values.Unchecked(e.values(t, chart), t.log)
	flags := helm.TemplateFlags{IncludeCRDs: e.IncludeCRDs, SkipTests: e.SkipTests, NoHooks: e.SkipHooks, APIVersions: e.ApiVersions}
	printed := chart.Template(t.ctx, release, flags)
	t.log.Absorb(printed.Findings)
	return printed
}

// load returns the chart, or nil once it has logged why it is not at hand.
func (e *chartEntry) load(t *tracer) *helm.Chart {
	if e.isVendored {
		return e.charts.Vendored(t.ctx, e.files, e.dir, e.ref, e.at("name"), t.log)
	}
	chart, err := e.charts.Native(t.ctx, e.files, e.folder)
	if err != nil {
		t.log.Error(code.HelmChart, e.at("name"), "%v", err)
	}
	return chart
}

// refuseEarlyMerges reports the generators that would change an object of the chart that was just added.
// As a resource it is there for them, but the real kustomize runs them first, and fails.
func (t *tracer) refuseEarlyMerges() {
	for _, made := range t.unmerged {
		if t.find(made) != nil {
			t.log.Error(code.KustomizeBuild, made.At("metadata", "name"), "there is no %s %s yet: kustomize runs this generator before it renders the chart",
				made.Get("kind").Str(), made.Get("metadata", "name").Str()).Hint("use a patch, or move the generator to an overlay")
		}
	}
}

// markedAsHelms adds the annotation by which kustomize leaves the namespaces of a chart's objects alone.
func markedAsHelms(printed []byte) ([]byte, error) {
	resources, err := provider.NewDepProvider().GetResourceFactory().SliceFromBytes(printed)
	if err != nil {
		return nil, err
	}
	var marked []byte
	for _, r := range resources {
		if err := r.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
			return nil, err
		}
		text, err := r.RNode.String()
		if err != nil {
			return nil, err
		}
		marked = append(marked, "---\n"+text...)
	}
	return marked, nil
}
