package expr

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// path reads a node that names a value, and returns nil once it has reported an error.
func (c *Compiler) path(n *tree.Node) *Ref {
	if n.Tag != "" && n.Tag != shape.TagValue {
		c.Log.Error(code.Tag, n.Pos, "expected the path of a value here, not %s", n.Tag).
			Hint("name the expression under the Chart's let, and read it as let.NAME")
		return nil
	}
	r, _ := scan(c, n, "a path", (*scanner).wholePath)
	return r
}

// scan parses a node's text with read, and reports whether that went without error. what is "a path" or the like.
func scan[T any](c *Compiler, n *tree.Node, what string, read func(*scanner) T) (result T, ok bool) {
	if !c.expectScalar(n, what) {
		return result, false
	}
	s := &scanner{
		rest:    n.AsTyped(),
		resolve: func(keys []string) *Ref { return c.resolve(keys, n.Pos) },
		isPath:  func(first string) bool { return c.isPath(first, n.Pos) },
	}
	result = read(s)
	return result, c.scanned(s, n, what)
}

// scanned reports a scanner's error, and whether there was none.
func (c *Compiler) scanned(s *scanner, n *tree.Node, what string) bool {
	if s.err != nil && !errors.Is(s.err, errReported) {
		c.Log.Error(code.Expression, n.Pos, "cannot read this as %s: %v", what, s.err)
	}
	return s.err == nil
}

func (c *Compiler) expectScalar(n *tree.Node, what string) bool {
	if !n.IsScalar() && !n.Is(tree.Unknown) {
		c.Log.Error(code.Tag, n.Pos, "expected %s here, not %s", what, n.Describe()).Hint("text that holds { or [ needs quotes")
	}
	return n.IsScalar()
}

// isPath reports whether a bare word after default begins a path. If not, the word is text.
func (c *Compiler) isPath(first string, at tree.Pos) bool {
	if values.Reserved(first) || first == values.Global || c.Values.Root().Has(first) || c.variable(first) != nil {
		return true
	}
	if meant := cmp.Or(c.Values.Root().Closest(first), suggest.Closest(first, []string{"release", "chart"})); meant != "" && len(first) > 3 {
		c.Log.Warn(code.Undeclared, at, "the chart declares no value %s, so default takes it as text", first).
			Hint("did you mean %s? If the text is meant, put it in quotes", meant)
	}
	return false
}

// variable finds a loop's item or key. An inner loop's names hide an outer's.
func (c *Compiler) variable(name string) *Ref {
	for _, loop := range slices.Backward(c.loops) {
		switch name {
		case loop.Name:
			return loop.itemRef()
		case loop.KeyName:
			loop.keyUsed = true
			return &Ref{Name: name, Source: FromKey, Loop: loop, slots: []*values.Slot{loop.key}}
		}
	}
	return nil
}

func (l *Loop) itemRef() *Ref {
	return &Ref{Pos: l.In.Pos, Name: l.Name, Source: FromItem, Loop: l, slots: []*values.Slot{l.item}}
}

// resolve returns the Ref of a path, or nil once it has reported an error.
func (c *Compiler) resolve(keys []string, at tree.Pos) *Ref {
	r, keys := c.source(keys, at)
	if r == nil {
		return nil
	}
	r.Pos = at
	for _, key := range keys {
		slot := r.slot().Field(key, at)
		if slot == nil {
			c.Log.Error(code.Undeclared, at, "%s has no key %s", r.Name, key).Hint("%s", suggest.Hint(key, r.slot().Keys()))
			return nil
		}
		r = r.child(key, slot)
	}
	for _, set := range c.provenSet {
		r.provenSet = max(r.provenSet, sharedSlots(r, set))
	}
	return r
}

// sharedSlots counts the leading steps that two paths have in common.
func sharedSlots(a, b *Ref) int {
	if a.Loop != b.Loop {
		return 0
	}
	shared := 0
	for shared < min(len(a.slots), len(b.slots)) && a.slots[shared] == b.slots[shared] {
		shared++
	}
	return shared
}

// source resolves the start of a path, and returns the keys that follow it. The Ref is nil after an error.
func (c *Compiler) source(keys []string, at tree.Pos) (*Ref, []string) {
	first := keys[0]
	if r := c.variable(first); r != nil {
		return r, keys[1:]
	}
	if !values.Reserved(first) {
		return &Ref{slots: []*values.Slot{c.Values.Root()}}, keys
	}
	name := strings.Join(keys[:min(2, len(keys))], ".")
	if slices.Contains(builtinNames(), name) {
		return c.builtin(Builtin(name)), keys[2:]
	}
	for _, let := range c.Lets {
		if first == "let" && len(keys) > 1 && keys[1] == let.Name {
			return let.ref(at), keys[2:]
		}
	}
	c.reportUnknownSource(first, name, at)
	return nil, nil
}

// reportUnknownSource reports a path that begins with a reserved word, and names nothing. name is its first two keys.
func (c *Compiler) reportUnknownSource(first, name string, at tree.Pos) {
	switch {
	case c.Values.Root().Has(first), first == "let" && c.LetsIncomplete:
		// The declaration has been reported.
	case first == "let":
		var names []string
		for _, let := range c.Lets {
			names = append(names, "let."+let.Name)
		}
		c.Log.Error(code.Undeclared, at, "there is no %s", name).
			Hint("declare it under the Chart's let; an entry may use only those above it").Hint("%s", suggest.Hint(name, names))
	case first == "item" || first == "key":
		finding := c.Log.Error(code.Undeclared, at, "%s has no meaning here", first).Hint("it is read inside the do of an !each")
		if len(c.loops) > 0 {
			finding.Hint("this loop calls it %s", c.loops[len(c.loops)-1].Name)
		}
	default:
		c.Log.Error(code.Undeclared, at, "%s is not a built-in value", name).
			Hint("the built-in values are %s", display.And(builtinNames())).Hint("%s", suggest.Hint(name, builtinNames()))
	}
}

func (c *Compiler) builtin(b Builtin) *Ref {
	return &Ref{Name: string(b), Source: FromBuiltin, Builtin: b, slots: []*values.Slot{c.Values.Fixed(string(b), values.String)}}
}

func (l *Let) ref(at tree.Pos) *Ref {
	return &Ref{Pos: at, Name: "let." + l.Name, Source: FromLet, Let: l, slots: []*values.Slot{l.slot}}
}
