package kustomize

import (
	"cmp"
	"reflect"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file works out the values that kustomize gives Helm: valuesInline merged with valuesFile, and then additionalValuesFiles.

// values returns those that the user gave, each at its line. After an error they are unknown.
func (e *chartEntry) values(t *tracer, chart *helm.Chart) *tree.Node {
	if chart.Files == nil {
		return nil // The chart's own faults will be reported.
	}
	given := e.firstValues(t, chart)
	for i, path := range e.AdditionalValuesFiles {
		at := item(field(e.node, "additionalValuesFiles"), i).Pos
		more := e.charts.ValuesFile(t.ctx, e.files, join(e.dir, path), at, t.log)
		if !given.Is(tree.Unknown) {
			given = values.Overlay(given, more)
		}
	}
	return given
}

// firstValues returns the file that kustomize writes for Helm, less what it copies there from the chart's defaults.
func (e *chartEntry) firstValues(t *tracer, chart *helm.Chart) *tree.Node {
	inline := field(e.node, "valuesInline").WithKubeKeys(t.log)
	if len(e.ValuesInline) > 0 && e.ValuesMerge == "replace" {
		return inline
	}
	text, file := e.valuesFile(t, chart)
	if len(e.ValuesInline) == 0 || file.Is(tree.Unknown) {
		return file
	}
	merged := e.mergeInline(t, text)
	if merged == nil {
		return tree.NewUnknown("", inline.Pos)
	}
	traced := values.Overlay(file, inline)
	if e.ValuesMerge == "merge" {
		traced = values.Overlay(inline, file)
	}
	merged = placer{object: &object{}}.place(merged, traced, inline.Pos)
	if file == nil {
		return sharedWith(merged, inline)
	}
	return merged
}

// valuesFile returns the text that valuesInline is merged with, and its values, which are nil for the chart's defaults.
func (e *chartEntry) valuesFile(t *tracer, chart *helm.Chart) ([]byte, *tree.Node) {
	at := e.at("valuesFile")
	path, inChart := e.valuesFileInChart()
	if e.ValuesFile != "" && !inChart {
		name := join(e.dir, e.ValuesFile)
		text, _ := e.files.ReadFile(name, parse.MaxFileSize) // ValuesFile reports the same error.
		return text, e.charts.ValuesFile(t.ctx, e.files, name, at, t.log)
	}
	if e.ValuesFile == "" {
		path = "values.yaml"
		at = e.at("name")
	}
	text, found := chart.File(path)
	switch {
	case !found:
		t.log.Error(code.KustomizePath, at, "chart %s has no %s, which kustomize needs", chart.Name, path).Hint("name a valuesFile that exists")
		return nil, tree.NewUnknown("", at)
	case path == "values.yaml":
		return text, nil
	}
	return text, parseAt(t, text, at)
}

// parseAt returns the first document of a text that the user cannot edit, with one position for all of it, or nil.
func parseAt(t *tracer, text []byte, at tree.Pos) *tree.Node {
	documents := parse.Kubectl(t.ctx, at.File, string(text), report.New())
	if len(documents) == 0 || !documents[0].Root.Is(tree.Map) {
		return nil
	}
	return load.AllAt(at).Move(documents[0].Root)
}

// mergeInline merges with kustomize's code, whose nulls and booleans are not Helm's. It returns nil after an error.
func (e *chartEntry) mergeInline(t *tracer, file []byte) *tree.Node {
	if !t.charge(sizeOfYAML(file)) {
		return nil
	}
	at := e.at("valuesInline")
	merged, err := withSchema(false, func() ([]byte, error) {
		loser, err := kyaml.Parse(string(file))
		if err != nil {
			return nil, err
		}
		winner, err := kyaml.FromMap(e.ValuesInline)
		if err != nil {
			return nil, err
		}
		if e.ValuesMerge == "merge" {
			winner, loser = loser, winner
		}
		result, err := merge2.Merge(winner, loser, kyaml.MergeOptions{})
		if err != nil {
			return nil, err
		}
		entries, err := result.Map()
		if err != nil {
			return nil, err
		}
		return yaml.Marshal(entries)
	})
	if err != nil {
		e.reportUnmerged(t, file)
		return nil
	}
	return parseAt(t, merged, at)
}

// reportUnmerged does not quote kustomize's error, which has the values in it.
func (e *chartEntry) reportUnmerged(t *tracer, file []byte) {
	inline := field(e.node, "valuesInline")
	name := cmp.Or(e.ValuesFile, "the chart's values.yaml")
	other := parseAt(t, file, inline.Pos)
	if other == nil {
		t.log.Error(code.KustomizeBuild, inline.Pos, "kustomize cannot merge valuesInline with %s, which holds no values", name).Hint("write {} there, or add valuesMerge: replace")
		return
	}
	if ours, theirs := clash(inline, other); ours != nil {
		t.log.Error(code.KustomizeBuild, ours.Pos, "kustomize cannot merge %s with %s, which is what %s has here", ours.Kind, theirs.Kind, name).
			Hint("correct the value, or move it to additionalValuesFiles")
		return
	}
	t.log.Error(code.KustomizeBuild, inline.Pos, "kustomize cannot merge valuesInline with %s", name).Hint("move the values to additionalValuesFiles")
}

// clash returns the first values at one place in two trees of which only one is a map, or only one a list.
func clash(a, b *tree.Node) (*tree.Node, *tree.Node) {
	if !a.IsSet() || !b.IsSet() || a.IsScalar() && b.IsScalar() {
		return nil, nil
	}
	if a.Kind != b.Kind {
		return a, b
	}
	for _, f := range a.Fields {
		if ours, theirs := clash(f.Value, b.Get(f.Key)); ours != nil {
			return ours, theirs
		}
	}
	return nil, nil
}

// sharedWith returns the part of the merged values that came from the inline ones, or nil.
func sharedWith(merged, inline *tree.Node) *tree.Node {
	if merged.Is(tree.Map) && inline.Is(tree.Map) {
		return merged.Rewrite(func(key string, child *tree.Node) *tree.Node { return sharedWith(child, inline.Get(key)) })
	}
	if inline == nil || !reflect.DeepEqual(merged.Value(), inline.Value()) {
		return nil
	}
	return merged
}
