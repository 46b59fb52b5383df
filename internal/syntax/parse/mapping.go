package parse

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// merge is the entries that the merge keys of a map bring in. Of two with one key, the first wins.
type merge struct {
	fields []tree.Field
	// after counts the map's own entries above its last merge key.
	after int
}

func (b *builder) mapping(n *tree.Node, y *yaml.Node, depth int) {
	own := entries{fields: make([]tree.Field, 0, len(y.Content)/2)}
	var merged merge
	for i := 0; i+1 < len(y.Content); i += 2 {
		key := y.Content[i]
		value := y.Content[i+1]
		if key.Tag == "!!merge" {
			at := b.token(key)
			b.addMerge(&merged, &own, b.mergeSources(b.node(value, depth+1), at))
			continue
		}
		f, ok := b.key(key, y)
		if !ok {
			*n = *tree.NewUnknown("", n.Pos)
			return
		}
		f.Value = b.node(value, depth+1)
		// A finding about a whole block is easier to place at its key than at its first entry.
		if value.Kind != yaml.AliasNode && value.Line > key.Line && !f.Value.IsScalar() {
			f.Value.Pos = f.Pos
		}
		own.add(f)
	}
	b.reportRepeats(own.repeats)
	n.Kind = tree.Map
	n.Fields = own.withMerged(merged)
}

// addMerge adds what one merge key brings in. By YAML's rules a map's own entries win
// over it. For kubectl the lower of two wins, whether it is an entry or a merge key.
func (b *builder) addMerge(merged *merge, own *entries, fields []tree.Field) {
	merged.after = len(own.fields)
	if !b.asKubectl {
		merged.fields = append(merged.fields, fields...)
		return
	}
	merged.fields = slices.Concat(fields, merged.fields)
	for _, f := range slices.Backward(fields) {
		if i := own.find(f.Key); i >= 0 {
			own.fields[i] = f
		}
	}
}

func (b *builder) mergeSources(value *tree.Node, at tree.Pos) []tree.Field {
	sources := []*tree.Node{value}
	if value.Is(tree.List) {
		sources = value.Items
	}
	var fields []tree.Field
	for _, source := range sources {
		switch {
		case source.Is(tree.Unknown):
		case !source.Is(tree.Map) || source.Tag != "" || value.Tag != "":
			b.fault().Error(code.Syntax, at, "the merge key << takes a plain map, or a list of them").
				Hint("to merge a chart's value into a map, use !merge")
		default:
			fields = append(fields, source.Fields...)
		}
	}
	return fields
}

// key returns a field without its value, or false once it has reported why the key cannot be one.
func (b *builder) key(key, parent *yaml.Node) (tree.Field, bool) {
	f := tree.Field{Pos: b.start(key)}
	if key.Kind == yaml.ScalarNode || key.Kind == yaml.AliasNode {
		f.Pos = b.token(key)
	}
	meta := tree.FieldMeta{Comment: commentText(key.HeadComment)}
	if key.Kind == yaml.AliasNode {
		key = key.Alias
	}
	switch {
	case key.Kind == yaml.MappingNode && key.Line == parent.Line && key.Column == parent.Column+1:
		// To YAML, {{ x }} is a map whose key is a map.
		reportHelmSyntax(b.fault(), b.start(parent), firstScalar(key), b.asKubectl)
		return f, false
	case key.Kind != yaml.ScalarNode:
		b.fault().Error(code.Syntax, f.Pos, "a key must be text, not a list or a map")
		return f, false
	case b.asKubectl && key.Style == 0 && tree.Resolve(key.Value) == tree.Null:
		b.fault().Error(code.Syntax, f.Pos, "kubectl reads this key as null, and refuses it").Hint("put it in quotes")
		return f, false
	case hasOwnTag(key):
		b.fault().Error(code.Syntax, f.Pos, "a key cannot take the tag %s", key.Tag).
			Hint("a tag on a whole map stands on the line above its first key; for keys that come from values, use !merge")
		return f, false
	}
	f.Key = key.Value
	if key.Style == 0 {
		b.lookalikes(key.Value, f.Pos, true)
		meta.KubeKey = kubeKey(f.Key)
	}
	if meta != (tree.FieldMeta{}) {
		f.Meta = new(meta)
	}
	return f, true
}

// kubeKey returns an unquoted key as kubectl reads it, or "" where that is as it was typed.
func kubeKey(key string) string {
	read := tree.Node{Kind: tree.Resolve(key), Text: key}
	if read.IsScalar() && read.Canonical() != key {
		return read.Canonical()
	}
	return ""
}

func firstScalar(y *yaml.Node) string {
	for len(y.Content) > 0 {
		y = y.Content[0]
	}
	return y.Value
}

// commentText returns a comment without its # marks.
func commentText(comment string) string {
	var lines []string
	for line := range strings.Lines(comment) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, strings.TrimPrefix(strings.TrimLeft(line, "#"), " "))
		}
	}
	return strings.Join(lines, "\n")
}
