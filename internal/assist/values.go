package assist

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file describes the values of charts.

// defaultsGuide describes values by their defaults. comment returns the one above a key.
func defaultsGuide(n *tree.Node, comment func(tree.Field) string) *guide {
	if n == nil {
		return &guide{}
	}
	if n.Tag == shape.TagRequired || n.Tag == shape.TagOptional {
		kinds := map[string]shape.Kind{"string": shape.String, "integer": shape.Int, "number": shape.Number, "boolean": shape.Bool, "list": shape.List, "map": shape.Map}
		return &guide{kind: kinds[n.Text], required: n.Tag == shape.TagRequired}
	}
	kinds := map[tree.Kind]shape.Kind{tree.String: shape.String, tree.Int: shape.Int, tree.Float: shape.Number, tree.Bool: shape.Bool, tree.List: shape.List, tree.Map: shape.Object}
	g := &guide{kind: kinds[n.Kind], byDefault: scalarText(n)}
	if len(n.Items) > 0 {
		g.element = func() *guide { return defaultsGuide(n.Items[0], comment) }
	}
	g.members = func() []*guide {
		var fields []*guide
		for _, f := range n.Fields {
			field := named(f.Key, defaultsGuide(f.Value, comment))
			field.doc = comment(f)
			field.declared = f.Pos
			fields = append(fields, field)
		}
		return fields
	}
	return g
}

// maxDepth bounds charts within charts, which may be in a cycle.
const maxDepth = 8

// ownValues describes the values of one of Slipway's charts, or returns nil.
func (x *Index) ownValues(name string, depth int) *guide {
	chart, found := x.charts[name]
	if !found || depth > maxDepth {
		return nil
	}
	own := defaultsGuide(chart.Spec.Get("values"), tree.Field.Comment)
	return merged(own, &guide{kind: shape.Object, members: func() []*guide {
		var fields []*guide
		for _, dependency := range chart.Spec.Get("dependencies").Elements() {
			if values := x.ownValues(dependency.Get("name").Str(), depth+1); values != nil {
				fields = append(fields, named(cmp.Or(dependency.Get("alias"), dependency.Get("name")).Str(), values))
			}
		}
		return fields
	}})
}

// helmValues describes the values of a native or vendored chart, which may be nil.
func helmValues(chart *helm.Declared) *guide {
	if chart == nil {
		return nil
	}
	lines := strings.Split(chart.Text, "\n")
	defaults := defaultsGuide(firstDocument(chart.Path, chart.Text), func(f tree.Field) string { return commentAbove(lines, int(f.Pos.Line)) })
	subcharts := &guide{kind: shape.Object, members: func() []*guide {
		var fields []*guide
		for _, key := range slices.Sorted(maps.Keys(chart.Subcharts)) {
			fields = append(fields, named(key, helmValues(chart.Subcharts[key])))
		}
		return fields
	}}
	return merged(merged(defaults, schemaGuide(firstDocument("values.schema.json", chart.Schema))), subcharts)
}

func firstDocument(name, text string) *tree.Node {
	for _, doc := range parse.Documents(name, text, report.New()) {
		return doc.Root
	}
	return nil
}

// commentMarks matches what begins a line of comment, with the marks of helm-docs and of Bitnami's generator.
const commentMarks = `^\s*#+ ?(-- |@param \S+ )?`

// commentAbove returns the comment that ends just above a line, which counts from 1.
func commentAbove(lines []string, line int) string {
	end := min(max(line-1, 0), len(lines))
	start := end
	for start > 0 && strings.HasPrefix(strings.TrimSpace(lines[start-1]), "#") {
		start--
	}
	if start == end {
		return ""
	}
	return strings.TrimSpace(regexp.MustCompile("(?m)"+commentMarks).ReplaceAllString(strings.Join(lines[start:end], "\n"), ""))
}

// reference is a path of a value that a template reads, as in !value image.tag or .Values.image.tag.
type reference struct {
	// above describes the map that has the key under the place. Span is that key's.
	above *guide
	Span
}

// referenceAt returns nil where the place is in no such path.
func (x *Index) referenceAt(p Place) *reference {
	line := p.Lines[p.Line]
	match := regexp.MustCompile(`(\.Values\.|!value +|\$\{ *|\| *default +|\b(?:when|in): +(?:not +)?)([\w.-]*)$`).FindStringSubmatch(line[:p.Offset])
	if match == nil {
		return nil
	}
	var values *guide
	if match[1] == ".Values." {
		values = helmValues(x.nativeAround(p.File))
	} else if chart := x.chartAround(p.File); chart != "" {
		values = x.ownValues(chart, 0).with(named("let", defaultsGuide(x.charts[chart].Spec.Get("let"), tree.Field.Comment)))
	}
	if values == nil {
		return nil
	}
	keys := strings.Split(match[2], ".")
	for _, key := range keys[:len(keys)-1] {
		values = values.field(key)
	}
	rest := regexp.MustCompile(`^[\w-]*`).FindString(line[p.Offset:])
	return &reference{values, Span{p.Offset - len(keys[len(keys)-1]), p.Offset + len(rest)}}
}

func (r *reference) target(p Place) *guide { return r.above.field(p.Lines[p.Line][r.Start:r.End]) }
