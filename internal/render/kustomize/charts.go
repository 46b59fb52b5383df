package kustomize

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file reads helmCharts. kustomize would run the helm program for them, so they are rendered
// in inflate.go, and kustomize is shown the result as a resource.

// chartEntry is an entry of helmCharts, or the settings of a HelmChartInflationGenerator.
type chartEntry struct {
	types.HelmChart
	node *tree.Node
	// inheritsNamespace is false for a plugin, which kustomize does not tell of its namespace.
	inheritsNamespace bool

	charts *helm.Charts
	files  load.Tree
	// dir is the kustomization's folder, and folder the chart's. With isVendored, that is only where kustomize would put it.
	dir, folder string
	isVendored  bool
	ref         lock.Ref
	// printedPath is where kustomize asks for the objects.
	printedPath string
}

func (r *reader) readCharts(spec *types.Kustomization, n *tree.Node) {
	older, globals := types.SplitHelmParameters(spec.HelmChartInflationGenerator)
	if spec.HelmGlobals != nil {
		globals = *spec.HelmGlobals
	}
	read := func(chart types.HelmChart, entry *tree.Node) {
		r.readChart(&chartEntry{HelmChart: chart, node: entry, inheritsNamespace: true}, globals)
	}
	each(spec.HelmCharts, field(n, "helmCharts"), read)
	each(older, field(n, "helmChartInflationGenerator"), func(chart types.HelmChart, entry *tree.Node) { read(chart, withNewerKeys(entry)) })
}

// withNewerKeys spells an entry of helmChartInflationGenerator as one of helmCharts.
func withNewerKeys(entry *tree.Node) *tree.Node {
	newer := map[string]string{"chartName": "name", "chartVersion": "version", "chartRepoUrl": "repo", "values": "valuesFile", "valuesLocal": "valuesInline"}
	out := entry.Copy()
	for i, f := range out.Fields {
		out.Fields[i].Key = cmp.Or(newer[f.Key], f.Key)
	}
	return out
}

func (r *reader) readChartPlugin(p plugin) error {
	var settings struct {
		types.HelmGlobals
		types.HelmChart
	}
	if err := yaml.Unmarshal(p.settings, &settings); err != nil {
		return err
	}
	r.readChart(&chartEntry{HelmChart: settings.HelmChart, node: p.node}, settings.HelmGlobals)
	return nil
}

func (r *reader) readChart(e *chartEntry, globals types.HelmGlobals) {
	e.charts = r.set.charts
	e.files = r.tree
	e.dir = r.Dir
	r.chartEntries = append(r.chartEntries, e.node.Pos)
	// Each of these runs, to report its faults and to count its files as used.
	found := e.Name != "" && r.findChart(e, globals)
	hasValues := r.findValues(e)
	canRender := e.checkSettings(r.log)
	if !found || !hasValues || !canRender {
		r.addStep(missingSource(e.node.Pos))
		return
	}
	name := fmt.Sprintf(".slipway-chart-%d.yaml", len(r.steps))
	e.printedPath = join(r.real, name)
	r.addStep(&step{at: e.node.Pos, isSource: true, trace: e.inflate, add: func(k *types.Kustomization) { k.Resources = append(k.Resources, name) }})
}

func (e *chartEntry) at(key string) tree.Pos { return field(e.node, key).Pos }

// checkSettings reports whether the entry can be rendered, and logs why not.
func (e *chartEntry) checkSettings(log *report.Log) bool {
	log = log.Part()
	if e.Name == "" {
		log.Error(code.KustomizeInvalid, e.at("name"), "the chart has no name")
	}
	if ways := []string{"merge", "override", "replace"}; e.ValuesMerge != "" && !slices.Contains(ways, e.ValuesMerge) {
		log.Error(code.KustomizeInvalid, e.at("valuesMerge"), "valuesMerge is merge, override or replace, not %q", e.ValuesMerge).
			Hint("%s", suggest.Hint(e.ValuesMerge, ways))
	}
	switch {
	case e.ReleaseName != "" && e.NameTemplate != "":
		log.Error(code.KustomizeInvalid, e.at("nameTemplate"), "Helm takes a releaseName or a nameTemplate, but not both")
	case strings.Contains(e.NameTemplate, "{{"):
		log.Unchecked(e.at("nameTemplate"), "chart "+e.Name, "the name of its release is a template", "give the chart a releaseName")
		return false
	case e.NameTemplate != "":
		helm.CheckReleaseName(e.NameTemplate, e.at("nameTemplate"), log)
	case e.ReleaseName != "":
		helm.CheckReleaseName(e.ReleaseName, e.at("releaseName"), log)
	}
	if _, ok := version.Parse(e.KubeVersion); e.KubeVersion != "" && !ok {
		log.Error(code.KustomizeInvalid, e.at("kubeVersion"), "%q is not a version of Kubernetes", e.KubeVersion).Hint(`write it as "1.34" or "1.34.1"`)
	}
	return !log.Failed()
}

// findChart decides between the folder in chartHome and a vendored chart. It reports whether there may be either.
func (r *reader) findChart(e *chartEntry, globals types.HelmGlobals) bool {
	home := cmp.Or(globals.ChartHome, types.HelmDefaultHome)
	if e.Version != "" && e.Repo != "" {
		home = filepath.Join(home, e.Name+"-"+e.Version)
	}
	path := filepath.Join(home, e.Name)
	e.folder = join(r.Dir, path)
	isLocal := r.isFolder(path)
	if isLocal {
		r.localCharts = append(r.localCharts, r.tree.RealPath(e.folder))
	}
	if e.Repo == "" {
		return r.stat(path, e.at("name")) != nil
	}
	// A folder that Git ignores is kustomize's own download. Other machines lack it, so it must not decide what is vendored.
	if isLocal && !r.tree.Ignored(e.folder) {
		return true
	}
	e.ref = r.refOf(e)
	// Asking here lets vendor get the chart even where no root is built. A fault of the lock is reported when one is.
	locked := e.charts.Locks.Version(r.tree, r.Dir, e.ref, e.at("name"), report.New())
	e.isVendored = !isLocal || locked != ""
	return true
}

// refOf returns the chart that kustomize would pull. A password in the address stays out of it, and so out of the lock.
func (r *reader) refOf(e *chartEntry) lock.Ref {
	if address, err := url.Parse(e.Repo); err == nil && address.User != nil {
		r.log.Conceal(e.at("repo"), address.User.String())
	}
	ref := lock.Ref{Repository: credentials.ReplaceAllString(e.Repo, "$1"), Chart: e.Name, Version: e.Version}
	if e.Devel && e.Version == "" {
		ref.Version = ">0.0.0-0"
	}
	return ref
}

// findValues reports whether all values files are at hand, and logs why not.
func (r *reader) findValues(e *chartEntry) bool {
	atHand := true
	if _, inChart := e.valuesFileInChart(); e.ValuesFile != "" && !inChart {
		atHand = r.file(e.ValuesFile, e.at("valuesFile")) != nil
	}
	each(e.AdditionalValuesFiles, field(e.node, "additionalValuesFiles"), func(path string, entry *tree.Node) {
		if r.file(path, entry.Pos) == nil {
			atHand = false
		}
	})
	return atHand
}

// valuesFileInChart returns the path within a vendored chart of a valuesFile that exists only once kustomize has pulled that.
func (e *chartEntry) valuesFileInChart() (string, bool) {
	path, err := filepath.Rel(e.folder, join(e.dir, e.ValuesFile))
	return filepath.ToSlash(path), e.isVendored && err == nil && filepath.IsLocal(path)
}
