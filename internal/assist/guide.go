package assist

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// guide describes what may stand at a place. Its methods take nil, of which nothing is known.
type guide struct {
	// name is the key that it stands under.
	name     string
	kind     shape.Kind
	doc      string
	required bool
	choices  []string
	// byDefault is a scalar as it is written, or is empty.
	byDefault string
	// declared is in a file that the user can open, or is zero.
	declared tree.Pos
	// members and element are worked out when asked for, since types may be cyclic. Either may be nil.
	members func() []*guide
	element func() *guide
}

func (g *guide) fields() []*guide {
	if g == nil || g.members == nil {
		return nil
	}
	return g.members()
}

// item returns the guide of a list's items, or of a map's values.
func (g *guide) item() *guide {
	if g == nil || g.element == nil {
		return nil
	}
	return g.element()
}

func (g *guide) field(key string) *guide {
	for _, f := range g.fields() {
		if f.name == key {
			return f
		}
	}
	if g != nil && g.kind == shape.List {
		return nil
	}
	return g.item()
}

// with returns the guide with a field, in place of any of that name.
func (g *guide) with(field *guide) *guide {
	out := *g
	out.members = func() []*guide {
		others := slices.DeleteFunc(g.fields(), func(f *guide) bool { return f.name == field.name })
		return append(others, field)
	}
	return &out
}

func named(name string, g *guide) *guide {
	out := *g
	out.name = name
	return &out
}

// shapeGuide describes a type. goType is the type of Kubernetes that it was made from, which has the docs, or nil.
func shapeGuide(t *shape.Type, goType reflect.Type) *guide {
	if t == nil {
		return &guide{}
	}
	for goType != nil && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, goType.Kind()) {
		goType = goType.Elem()
	}
	g := &guide{kind: t.Kind, choices: t.Enum}
	if t.Elem != nil {
		g.element = func() *guide { return shapeGuide(t.Elem, goType) }
	}
	g.members = func() []*guide {
		docs, types := describeStruct(goType)
		var fields []*guide
		for _, f := range t.Fields {
			if f.ReadOnly {
				continue
			}
			field := named(f.Name, shapeGuide(f.Type, types[f.Name]))
			field.doc = cmp.Or(f.Doc, docs[f.Name])
			field.required = f.Required
			fields = append(fields, field)
		}
		return fields
	}
	return g
}

// describeStruct returns the docs and types of a struct's fields, by their JSON names.
func describeStruct(t reflect.Type) (docs map[string]string, types map[string]reflect.Type) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil, nil
	}
	docs = map[string]string{}
	types = map[string]reflect.Type{}
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		types[name] = f.Type
		if f.Anonymous && name == "" {
			innerDocs, innerTypes := describeStruct(f.Type)
			maps.Copy(docs, innerDocs)
			maps.Copy(types, innerTypes)
		}
	}
	if documented, ok := reflect.Zero(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		maps.Copy(docs, documented.SwaggerDoc())
	}
	return docs, types
}

// schemaGuide describes the JSON Schema of a CRD, or of a chart's values.
func schemaGuide(schema *tree.Node) *guide {
	kinds := map[string]shape.Kind{"string": shape.String, "integer": shape.Int, "number": shape.Number, "boolean": shape.Bool, "array": shape.List, "object": shape.Object}
	g := &guide{kind: kinds[schema.Get("type").Str()], doc: schema.Get("description").Str(), byDefault: scalarText(schema.Get("default"))}
	for _, choice := range schema.Get("enum").Elements() {
		if choice.IsScalar() {
			g.choices = append(g.choices, choice.Text)
		}
	}
	if element := cmp.Or(schema.Get("items"), schema.Get("additionalProperties")); element.Is(tree.Map) {
		g.element = func() *guide { return schemaGuide(element) }
	}
	g.members = func() []*guide {
		var fields []*guide
		for _, property := range schema.Get("properties").Entries() {
			field := named(property.Key, schemaGuide(property.Value))
			field.required = slices.ContainsFunc(schema.Get("required").Elements(), func(n *tree.Node) bool { return n.Str() == property.Key })
			fields = append(fields, field)
		}
		return fields
	}
	return g
}

func scalarText(n *tree.Node) string {
	if !n.IsScalar() {
		return ""
	}
	return strings.TrimSpace(string(n.YAML()))
}

// merged describes a value by two sources, of which the first wins. Either may be nil.
func merged(a, b *guide) *guide {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	out := *a
	out.kind = cmp.Or(a.kind, b.kind)
	out.doc = cmp.Or(a.doc, b.doc)
	out.byDefault = cmp.Or(a.byDefault, b.byDefault)
	out.declared = cmp.Or(a.declared, b.declared)
	out.required = a.required || b.required
	out.choices = slices.Concat(a.choices, b.choices)
	out.element = func() *guide { return merged(a.item(), b.item()) }
	out.members = func() []*guide {
		fields := a.fields()
		index := map[string]int{}
		for i, f := range fields {
			index[f.name] = i
		}
		for _, f := range b.fields() {
			if i, shared := index[f.name]; shared {
				fields[i] = merged(fields[i], f)
			} else {
				fields = append(fields, f)
			}
		}
		return fields
	}
	return &out
}
