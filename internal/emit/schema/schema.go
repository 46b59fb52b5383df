// Package schema writes the JSON Schema of Slipway's own kinds, for editors.
package schema

import (
	"slices"

	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/chart/awskind"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// JSON returns the schema. It lets every document pass that is not Slipway's.
func JSON() []byte {
	// Any field of a cluster may come from a profile, or be null to delete a profile's.
	clusterSchema := writer{noneRequired: true}.of(Shape(document.KindCluster))
	cases := []*tree.Node{
		forKind(document.KindCluster, clusterSchema),
		forKind(document.KindClusterProfile, clusterSchema),
		forKind(document.KindChart, writer{}.of(Shape(document.KindChart))),
		forKind(document.KindNodeProfile, writer{}.of(Shape(document.KindNodeProfile))),
	}
	for _, kind := range awskind.Names() {
		cases = append(cases, forKind(kind, writer{takesTags: true}.of(awskind.Shape(kind))))
	}
	cases = append(cases, knownKindsOnly())

	return object().
		SetString("$schema", "http://json-schema.org/draft-07/schema#").
		SetString("title", document.APIVersion).
		Set("allOf", list(cases...)).
		Set("definitions", object().Set("tagged", tagged())).
		JSON()
}

// Shape returns the type of a document of one of Slipway's kinds, or nil.
func Shape(kind string) *shape.Type {
	switch {
	case kind == document.KindCluster || kind == document.KindClusterProfile:
		return declaration(clusterShape())
	case kind == document.KindChart:
		return declaration(shape.Of[chart.Spec]())
	case kind == document.KindNodeProfile:
		return declaration(shape.Of[pool.ProfileSpec]())
	case slices.Contains(awskind.Names(), kind):
		return awskind.Shape(kind)
	}
	return nil
}

func clusterShape() *shape.Type {
	spec := shape.Of[cluster.Spec]()
	for cloud, block := range platform.Shapes() {
		spec = withField(spec, string(cloud), block)
	}
	return spec
}

func declaration(spec *shape.Type) *shape.Type { return withField(catalog.FrameShape(), "spec", spec) }

func withField(t *shape.Type, name string, field *shape.Type) *shape.Type {
	out := *t
	out.Fields = slices.Clone(t.Fields)
	out.Field(name).Type = field
	return &out
}

// forKind applies a schema to the documents of one of Slipway's kinds.
func forKind(kind string, schema *tree.Node) *tree.Node {
	header := object().Set("apiVersion", constant(document.APIVersion)).Set("kind", constant(kind))
	when := object().Set("properties", header).Set("required", texts("apiVersion", "kind"))
	return object().Set("if", when).Set("then", schema)
}

func knownKindsOnly() *tree.Node {
	header := object().Set("apiVersion", constant(document.APIVersion))
	when := object().Set("properties", header).Set("required", texts("apiVersion"))
	kinds := object().Set("enum", texts(slices.Concat(document.FleetKinds(), awskind.Names())...))
	then := object().Set("properties", object().Set("kind", kinds))
	return object().Set("if", when).Set("then", then)
}

// tagged matches a tagged node. An editor sees it without its tag: as a string, or as a map of the tag's own keys.
func tagged() *tree.Node {
	forms := []*tree.Node{object().SetString("type", "string")}
	for _, key := range []string{"when", "in", "from"} {
		forms = append(forms, object().SetString("type", "object").Set("required", texts(key)))
	}
	return object().Set("anyOf", list(forms...))
}

// The nodes of the output need no position.

func object() *tree.Node { return tree.NewMap(tree.Pos{}) }

func list(items ...*tree.Node) *tree.Node { return tree.NewList(tree.Pos{}, items...) }

func constant(text string) *tree.Node { return object().SetString("const", text) }

func texts(words ...string) *tree.Node {
	out := list()
	for _, word := range words {
		out.Items = append(out.Items, tree.NewString(word, tree.Pos{}))
	}
	return out
}
