package terraform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// In Terraform's JSON every string is a template, so the user's "${x}" must be
// escaped. Resources are built from plain text, and render escapes all of it.
// Only a node with this tag, made by template, is written as it is.
const tagTemplate = "template" // It cannot clash with a tag from YAML, which begins with "!".

func template(s string) *tree.Node { return &tree.Node{Kind: tree.String, Tag: tagTemplate, Text: s} }
func text(s string) *tree.Node     { return tree.NewString(s, tree.Pos{}) }
func boolean(b bool) *tree.Node    { return tree.NewBool(b, tree.Pos{}) }
func null() *tree.Node             { return &tree.Node{Kind: tree.Null} }
func object() *tree.Node           { return tree.NewMap(tree.Pos{}) }

func list(items ...*tree.Node) *tree.Node { return tree.NewList(tree.Pos{}, items...) }

// texts returns a list of strings, or nil for none.
func texts(items ...string) *tree.Node {
	if len(items) == 0 {
		return nil
	}
	out := list()
	for _, s := range items {
		out.Items = append(out.Items, text(s))
	}
	return out
}

// unlessEmpty returns a map, or nil if it has no entries.
func unlessEmpty(n *tree.Node) *tree.Node {
	if len(n.Entries()) == 0 {
		return nil
	}
	return n
}

// escape returns the template that evaluates to s.
func escape(s string) string {
	escaped := doubleMarks(s)
	if escaped != s && strings.Contains(s, "\r") {
		// HCL ignores escapes that follow a lone carriage return, except in a quoted string.
		return "${" + quote(s) + "}"
	}
	return escaped
}

func doubleMarks(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "${", "$${"), "%{", "%%{")
}

// quote returns text as a string in Terraform's own syntax.
func quote(s string) string {
	var out strings.Builder
	for _, r := range doubleMarks(s) {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r < ' ':
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}

// sorted returns a value with its keys in order, name first, so that the
// output does not depend on how the source was arranged.
func sorted(n *tree.Node) *tree.Node {
	if len(n.Entries()) == 0 && len(n.Elements()) == 0 {
		return n
	}
	n = n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return sorted(child) }).Copy()
	slices.SortFunc(n.Fields, nameFirst)
	return n
}

func nameFirst(a, b tree.Field) int {
	switch {
	case a.Key == "name":
		return -1
	case b.Key == "name":
		return 1
	}
	return strings.Compare(a.Key, b.Key)
}

// variable declares a variable, and returns the reference to it.
func (w *writer) variable(n *tree.Node) string {
	w.variables[n.Text] = true
	return "var." + n.Text
}

// expression returns a string, a variable or a reference in Terraform's own syntax.
func (w *writer) expression(n *tree.Node) string {
	if azure.IsVariable(n) {
		return w.variable(n)
	}
	if ref, ok := azure.ReferenceIn(n); ok {
		return Address(ref) + ".id"
	}
	return quote(n.Text)
}

// interpolate returns the template that is one expression.
func interpolate(expression string) *tree.Node { return template("${" + expression + "}") }

// lowerCase returns a string, a variable or a reference in lower case, as a part of a template.
func (w *writer) lowerCase(n *tree.Node) string {
	if n.Is(tree.Unknown) {
		return "${lower(" + w.expression(n) + ")}"
	}
	return escape(strings.ToLower(n.Text))
}

// render returns a value as Terraform must read it.
func (w *writer) render(n *tree.Node) *tree.Node {
	switch {
	case n.Tag == tagTemplate:
		return n
	case n.Is(tree.Unknown) && n.Text != "":
		return text("${" + w.expression(n) + "}")
	case n.Kind == tree.String && strings.Contains(n.Text, "{"):
		return text(escape(n.Text))
	}
	out := n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return w.render(child) })
	for i, f := range n.Fields {
		key := escape(f.Key)
		if key == f.Key {
			continue
		}
		if out == n {
			out = n.Copy()
		}
		out.Fields[i].Key = key
	}
	return out
}
