package assist

import (
	"cmp"
	"strings"

	"github.com/slipway/slipway/internal/emit/schema"
	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// walk is a cursor's path, followed through the guides.
type walk struct {
	// above describes the map or list that holds the word, and own the word's key or item.
	above, own *guide
	// object is the document, or the object within it, that holds the word. It may be nil.
	object *tree.Node
	// keys lead from that object to the word.
	keys []string
}

func (x *Index) walk(c *cursor) walk {
	var w walk
	if root := c.path[0].from; root.Get("kind") == nil && root.Get("apiVersion") == nil {
		w.own = cmp.Or(x.valuesIn(c), header())
	}
	for _, s := range c.path {
		if s.from.Get("kind") != nil && w.own == nil || s.from.Get("apiVersion") != nil && len(w.keys) == 0 {
			w = walk{own: x.objectGuide(s.from), object: s.from}
		}
		w.above = w.own
		key := strings.Replace(s.key, marker, c.text, 1)
		switch {
		case s.from.Is(tree.List):
			w.own = w.above.item()
		case s.from.Tag != "":
			w.above = tagGuide(s.from.Tag, w.own)
			w.own = w.above.field(key)
		default:
			w.keys = append(w.keys, key)
			w.own = x.refine(w.above.field(key), w, s, c)
		}
	}
	return w
}

func header() *guide {
	return &guide{kind: shape.Object, members: func() []*guide {
		return []*guide{{name: "apiVersion", kind: shape.String}, {name: "kind", kind: shape.String}}
	}}
}

func (x *Index) objectGuide(object *tree.Node) *guide {
	apiVersion := object.Get("apiVersion").Str()
	kind := object.Get("kind").Str()
	if builtin := kinds.Lookup(apiVersion, kind); builtin != nil {
		return shapeGuide(builtin.Struct().Shape, builtin.GoType)
	}
	if own := schema.Shape(kind); own != nil && apiVersion == document.APIVersion {
		return shapeGuide(own, nil)
	}
	// Every object has the metadata of a ConfigMap.
	g := header().with(x.objectGuide(tree.NewMap(tree.Pos{}).SetString("apiVersion", "v1").SetString("kind", "ConfigMap")).field("metadata"))
	if definition := x.schemaOf(apiVersion, kind); definition != nil {
		return merged(g, schemaGuide(definition))
	}
	if spec := known.Type(object); spec != nil {
		return g.with(named("spec", shapeGuide(spec, nil)))
	}
	return g
}

// refine replaces the guide of a field whose content depends on another: on the API version, or on the chart.
func (x *Index) refine(g *guide, w walk, s step, c *cursor) *guide {
	if len(w.keys) > 4 {
		return g
	}
	var content *guide
	switch w.object.Get("kind").Str() + " " + strings.Join(w.keys, ".") {
	case "Cluster spec.aks", "ClusterProfile spec.aks":
		content = shapeGuide(azure.ShapeAt(s.to.Get("apiVersion").Str()), nil)
	case "Cluster spec.releases.values", "ClusterProfile spec.releases.values":
		content = x.valuesOf(c.File, s.from)
	case "HelmRelease spec.values", "Application spec.source.helm.valuesObject", "Application spec.sources.helm.valuesObject":
		content = x.valuesIn(c)
	}
	if content == nil || g == nil {
		return g
	}
	content = named(g.name, content)
	content.doc = g.doc
	return content
}

// tagGuide describes the map of a tag that stands where g is wanted.
func tagGuide(tag string, g *guide) *guide {
	own := map[string][]string{shape.TagIf: {"when"}, shape.TagEach: {"in", "as"}, shape.TagMerge: {"from"}}[tag]
	passedOn := map[string][]string{shape.TagIf: {"then", "else"}, shape.TagEach: {"do"}, shape.TagMerge: {"fixed"}}[tag]
	return &guide{kind: shape.Object, members: func() []*guide {
		var fields []*guide
		for _, key := range own {
			fields = append(fields, &guide{name: key})
		}
		for _, key := range passedOn {
			fields = append(fields, named(key, cmp.Or(g, &guide{})))
		}
		return fields
	}}
}
