package azure

import (
	"github.com/slipway/slipway/internal/syntax/tree"
)

// get is Node.Get, except that everything below an unknown value is unknown too.
// So a rule never mistakes a field that could not be read for one that is absent.
func get(n *tree.Node, keys ...string) *tree.Node {
	for _, key := range keys {
		if unknown(n) {
			return tree.NewUnknown("", n.Pos)
		}
		n = n.Get(key)
	}
	return n
}

// unknown reports whether a value is a variable or a reference, or was refused.
func unknown(n *tree.Node) bool { return n.Is(tree.Unknown) }

// IsVariable reports whether a checked value is a !var. Its Text is then the variable's name.
func IsVariable(n *tree.Node) bool { return unknown(n) && n.Text != "" && !IsReference(n) }

// refused reports whether a value was already reported as wrong.
func refused(n *tree.Node) bool { return unknown(n) && n.Text == "" }

// off reports whether a boolean that defaults to false is known to be false.
func off(n *tree.Node) bool { return !n.True() && !unknown(n) }

// disabled reports whether a boolean that defaults to true was set to false.
func disabled(n *tree.Node) bool { return n.Is(tree.Bool) && !n.True() }

// differs reports whether a string is known to be absent or other than value.
func differs(n *tree.Node, value string) bool { return !unknown(n) && n.Str() != value }

// mayBe reports whether a string is value, or is unknown.
func mayBe(n *tree.Node, value string) bool { return !differs(n, value) }

// replace returns a copy of a map with a new value under a key that it has.
func replace(n *tree.Node, key string, value *tree.Node) *tree.Node {
	n = n.Copy()
	n.Field(key).Value = value
	return n
}

// find returns the entries at a path, in which "[]" and "*" stand for every item and key.
func find(n *tree.Node, path []string) []tree.Field {
	found := []tree.Field{{Pos: n.Pos, Value: n}}
	for _, key := range path {
		var next []tree.Field
		for _, parent := range found {
			switch key {
			case "[]":
				for _, item := range parent.Value.Elements() {
					next = append(next, tree.Field{Key: parent.Key, Pos: item.Pos, Value: item})
				}
			case "*":
				next = append(next, parent.Value.Entries()...)
			default:
				if f := parent.Value.Field(key); f != nil {
					next = append(next, *f)
				}
			}
		}
		found = next
	}
	return found
}

// These make values that no user wrote, and so have no position.

func object() *tree.Node                  { return tree.NewMap(tree.Pos{}) }
func list(items ...*tree.Node) *tree.Node { return tree.NewList(tree.Pos{}, items...) }
func text(s string) *tree.Node            { return tree.NewString(s, tree.Pos{}) }
func boolean(b bool) *tree.Node           { return tree.NewBool(b, tree.Pos{}) }
func integer(i int64) *tree.Node          { return tree.NewInt(i, tree.Pos{}) }
