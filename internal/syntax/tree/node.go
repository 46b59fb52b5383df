// Package tree is the positioned tree that every stage passes on, with its
// YAML and JSON printers.
//
// A tree is never changed once another stage can see it: aliases, profiles and
// releases share nodes. Methods that read accept a nil node, which stands for
// an absent value, so that lookups chain.
package tree

import (
	"slices"
	"strconv"

	"github.com/slipway/slipway/internal/report"
)

// MaxDepth bounds the nesting of a document.
const MaxDepth = 200

// Pos is a place in the user's source.
type Pos = report.Pos

// Kind is a node's type. A scalar's is the one that kubectl would give it.
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
	// Unknown is a value that is set but cannot be known here, or that was
	// already reported as wrong. Rules pass over it. Text names it, if anything
	// does, and two unknowns of one name are equal.
	Unknown
)

// String returns the kind as a message names it, with its article.
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "an integer", "a number", "a string", "a list", "a map", "an unknown value"}[k]
}

// Node is a scalar, a list or a map.
type Node struct {
	Kind Kind
	// Plain says that a scalar was typed without quotes.
	Plain bool
	// Defaulted says that the API server supplies the value, and nobody typed it.
	Defaulted bool
	// Settled marks a CRD's schema that has passed its checks and needs no rewriting. Releases share it, and stages pass over it.
	Settled bool
	// Tag is a tag other than YAML's own, such as "!value".
	Tag string
	// Text is a scalar as it was typed.
	Text string
	// Pos is where the node begins; for a block list or map under a key, where that key does.
	Pos    Pos
	Items  []*Node
	Fields []Field
}

// Field is an entry of a map.
type Field struct {
	// Key is as it was typed. Pos is the key's.
	Key   string
	Pos   Pos
	Value *Node
	// Meta is nil for most fields.
	Meta *FieldMeta
}

// FieldMeta is what few fields have.
type FieldMeta struct {
	// Comment is the comment above the key, without its # marks. It is kept in files that may declare a Chart.
	Comment string
	// KubeKey is the key as kubectl reads it, where that differs: on is "true".
	KubeKey string
}

// Comment returns the comment above the field.
func (f Field) Comment() string {
	if f.Meta == nil {
		return ""
	}
	return f.Meta.Comment
}

// NewString returns a string node.
func NewString(s string, at Pos) *Node { return &Node{Kind: String, Text: s, Pos: at} }

// NewInt returns an integer node.
func NewInt(i int64, at Pos) *Node { return &Node{Kind: Int, Text: strconv.FormatInt(i, 10), Pos: at} }

// NewFloat returns a number node: an integer where f is whole, as in JSON.
func NewFloat(f float64, at Pos) *Node {
	if f == float64(int64(f)) {
		return NewInt(int64(f), at)
	}
	return &Node{Kind: Float, Text: formatFloat(f), Pos: at}
}

// NewBool returns a boolean node.
func NewBool(b bool, at Pos) *Node { return &Node{Kind: Bool, Text: strconv.FormatBool(b), Pos: at} }

// NewUnknown returns an unknown value of the given name, which may be empty.
func NewUnknown(name string, at Pos) *Node { return &Node{Kind: Unknown, Text: name, Pos: at} }

// NewList returns a list of the items.
func NewList(at Pos, items ...*Node) *Node { return &Node{Kind: List, Pos: at, Items: items} }

// NewMap returns an empty map, to be filled with Set.
func NewMap(at Pos) *Node { return &Node{Kind: Map, Pos: at} }

// Set adds or replaces an entry of a map that is still being built, and returns
// the map. A nil value changes nothing.
func (n *Node) Set(key string, value *Node) *Node {
	if value != nil {
		n.Put(Field{Key: key, Pos: value.Pos, Value: value})
	}
	return n
}

// SetString is Set for a string at the map's own position.
func (n *Node) SetString(key, value string) *Node { return n.Set(key, NewString(value, n.Pos)) }

// Put is Set for a whole field.
func (n *Node) Put(f Field) {
	if old := n.Field(f.Key); old != nil {
		*old = f
		return
	}
	n.Fields = append(n.Fields, f)
}

// Copy returns a node with the same children, whose own entries may be changed.
func (n *Node) Copy() *Node {
	c := *n
	c.Settled = false
	c.Items = slices.Clone(n.Items)
	c.Fields = slices.Clone(n.Fields)
	return &c
}

// Without returns a copy of a map that lacks the keys.
func (n *Node) Without(keys ...string) *Node {
	if n == nil {
		return nil
	}
	c := n.Copy()
	c.Fields = slices.DeleteFunc(c.Fields, func(f Field) bool { return slices.Contains(keys, f.Key) })
	return c
}

// Is reports whether the node is present and of the kind.
func (n *Node) Is(k Kind) bool { return n != nil && n.Kind == k }

// IsSet reports whether the node is present and not null.
func (n *Node) IsSet() bool { return n != nil && (n.Kind != Null || n.Tag != "") }

// IsScalar reports whether the node is a boolean, a number or a string.
func (n *Node) IsScalar() bool { return n != nil && n.Kind >= Bool && n.Kind <= String }

// Field returns a map's entry, or nil.
func (n *Node) Field(key string) *Field {
	for i := range n.Entries() {
		if n.Fields[i].Key == key {
			return &n.Fields[i]
		}
	}
	return nil
}

// Get follows keys through maps, and returns nil where one is missing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		f := n.Field(key)
		if f == nil {
			return nil
		}
		n = f.Value
	}
	return n
}

// At returns the position of the value under the keys or, where that is
// missing, of the nearest thing above it.
func (n *Node) At(keys ...string) Pos {
	if n == nil {
		return Pos{}
	}
	for _, key := range keys {
		next := n.Get(key)
		if next == nil {
			break
		}
		n = next
	}
	return n.Pos
}

// Entries returns a map's fields, and nothing for any other node.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Elements returns a list's items, and nothing for any other node.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Keys returns a map's keys in order.
func (n *Node) Keys() []string {
	keys := make([]string, len(n.Entries()))
	for i, f := range n.Entries() {
		keys[i] = f.Key
	}
	return keys
}

// Any reports whether match holds for the node or any below it.
func (n *Node) Any(match func(*Node) bool) bool {
	if n == nil {
		return false
	}
	if match(n) {
		return true
	}
	for _, item := range n.Items {
		if item.Any(match) {
			return true
		}
	}
	for i := range n.Fields {
		if n.Fields[i].Value.Any(match) {
			return true
		}
	}
	return false
}

// Walk visits the node and all below it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	n.Any(func(m *Node) bool {
		visit(m)
		return false
	})
}

// HasUnknown reports whether the node or any below it is unknown.
func (n *Node) HasUnknown() bool { return n.Any(func(m *Node) bool { return m.Kind == Unknown }) }

// HasTag reports whether the node or any below it is tagged.
func (n *Node) HasTag() bool { return n.Any(func(m *Node) bool { return m.Tag != "" }) }

// Conceal keeps every untagged scalar at or below the node out of diagnostics,
// and a tag on nothing, which is what YAML makes of unquoted text that begins with !.
func (n *Node) Conceal(log *report.Log) {
	n.Walk(func(m *Node) {
		switch {
		case m.IsScalar() && m.Tag == "":
			log.Conceal(m.Pos, m.Text)
			if m.Kind != String && m.Canonical() != m.Text {
				log.Conceal(m.Pos, m.Canonical())
			}
		case m.Kind == Null && m.Tag != "" && m.Tag != "!external":
			log.Conceal(m.Pos, m.Tag)
		}
	})
}

// Mask keeps the scalars at or below the node out of excerpts only, for what may or may not be a secret.
func (n *Node) Mask(log *report.Log) {
	n.Walk(func(m *Node) {
		if m.IsScalar() {
			log.Conceal(m.Pos, "")
		}
	})
}
