// Package compare finds the fields in which two trees differ, as the API server would see them:
// lists by their merge keys, quantities by value, and a zero that Go cannot tell from nothing as nothing.
// An unknown value differs from no other value, but does from none.
package compare

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slipway/slipway/internal/syntax/tree"
)

// Difference is a value that was added, removed or changed.
type Difference struct {
	Path Path
	// Old is nil for what was added, and New for what was removed.
	Old, New *tree.Node
	// OldPos and NewPos are those of the values, or else of the nearest thing above them.
	OldPos, NewPos tree.Pos
	// Reordered says that a list has its items in another order. Old and New then list their keys.
	Reordered bool
}

// Trees compares open data.
func Trees(before, after *tree.Node) []Difference { return Typed(before, after, nil) }

// Typed compares two trees that decode into a Go type, which may be nil.
func Typed(before, after *tree.Node, goType reflect.Type) []Difference {
	c := comparer{}
	c.values(pair{before, after, before.At(), after.At()}, slot{goType: goType})
	return c.found
}

// Equal reports whether open data has no difference.
func Equal(before, after *tree.Node) bool { return len(Trees(before, after)) == 0 }

// Under returns the differences at or below a path of keys, and those above it that hold it.
func Under(differences []Difference, keys ...string) []Difference {
	var under []Difference
	for _, d := range differences {
		if d.Path.HasPrefix(keys...) {
			under = append(under, d)
		} else if inner, holds := d.narrow(keys); holds {
			under = append(under, inner)
		}
	}
	return under
}

// narrow returns the part of an added or removed map that is under the keys.
func (d Difference) narrow(keys []string) (Difference, bool) {
	if len(d.Path) >= len(keys) || !d.Path.HasPrefix(keys[:len(d.Path)]...) {
		return Difference{}, false
	}
	p := pair{d.Old, d.New, d.OldPos, d.NewPos}
	for _, key := range keys[len(d.Path):] {
		p = p.child(p.before.Get(key), p.after.Get(key))
	}
	return Difference{Path: Keys(keys...), Old: p.before, New: p.after, OldPos: p.beforePos, NewPos: p.afterPos}, p.before.IsSet() || p.after.IsSet()
}

// pair is one value in both trees.
type pair struct {
	before, after       *tree.Node
	beforePos, afterPos tree.Pos
}

func (p pair) child(before, after *tree.Node) pair {
	return pair{before, after, posOr(before, p.beforePos), posOr(after, p.afterPos)}
}

func posOr(n *tree.Node, near tree.Pos) tree.Pos {
	if n == nil || n.Pos.File == "" {
		return near
	}
	return n.Pos
}

type comparer struct {
	path  Path
	found []Difference
}

func (c *comparer) add(p pair) {
	c.found = append(c.found, Difference{Path: slices.Clone(c.path), Old: p.before, New: p.after, OldPos: p.beforePos, NewPos: p.afterPos})
}

func (c *comparer) below(step Step, p pair, s slot) {
	c.path = append(c.path, step)
	c.values(p, s)
	c.path = c.path[:len(c.path)-1]
}

func (c *comparer) values(p pair, s slot) {
	if p.before == p.after {
		return
	}
	if p.before.Is(tree.Unknown) || p.after.Is(tree.Unknown) {
		if p.before == nil && isGiven(p.after) || p.after == nil && isGiven(p.before) || spellsOtherwise(p) {
			c.add(p)
		}
		return
	}
	if s.isNothing(p.before) {
		p.before = nil
	}
	if s.isNothing(p.after) {
		p.after = nil
	}
	mapOrNothing := func(n *tree.Node) bool { return n == nil || n.Is(tree.Map) }
	listOrNothing := func(n *tree.Node) bool { return n == nil || n.Is(tree.List) }
	switch {
	case p.before == nil && p.after == nil:
	case p.before.Is(tree.Map) && p.after.Is(tree.Map):
		c.maps(p, s)
	case mapOrNothing(p.before) && mapOrNothing(p.after):
		c.oneMap(p, s)
	case listOrNothing(p.before) && listOrNothing(p.after):
		c.lists(p, s)
	case !s.sameScalar(p.before, p.after):
		c.add(p)
	}
}

// spellsOtherwise reports whether both are different texts with variables that cannot be read. An encrypted value counts as such.
func spellsOtherwise(p pair) bool {
	return Spelling(p.before) != "" && Spelling(p.after) != "" && p.before.Text != p.after.Text
}

// Spelling returns the text of an unknown value that has variables in it, as in web.${DOMAIN}, or "".
func Spelling(n *tree.Node) string {
	if !n.Is(tree.Unknown) || !strings.Contains(n.Text, "${") {
		return ""
	}
	return strings.TrimPrefix(n.Text, "external: ")
}

// isGiven reports whether an unknown value is surely there. One with no name stands for a mistake.
func isGiven(unknown *tree.Node) bool { return unknown.Text != "" && !unknown.Defaulted }

// oneMap lists the values of a map that only one side has. An item of a list is one change, and so is an empty map that counts.
func (c *comparer) oneMap(p pair, s slot) {
	count := len(c.found)
	if !s.isItem {
		c.maps(p, s)
	}
	counts := s.isItem || s.isPointer() || s.goType == nil
	if counts && len(c.found) == count && (s.isItem || !p.before.HasUnknown() && !p.after.HasUnknown()) {
		c.add(p)
	}
}

func (c *comparer) maps(p pair, s slot) {
	earlier := finderOf(p.before)
	matched := 0
	for i, f := range p.after.Entries() {
		old := earlier.find(i, f.Key)
		if old != nil {
			matched++
		}
		c.below(Step{Key: f.Key}, p.child(old, f.Value), s.child(f.Key))
	}
	if matched == len(p.before.Entries()) {
		return
	}
	later := finderOf(p.after)
	for i, f := range p.before.Entries() {
		if later.find(i, f.Key) == nil {
			c.below(Step{Key: f.Key}, p.child(f.Value, nil), s.child(f.Key))
		}
	}
}

// finder finds the keys of a map. Most are at the index that they have in the other map.
type finder struct {
	node  *tree.Node
	byKey map[string]*tree.Node
}

// maxScanned is the size from which a map gets an index.
const maxScanned = 32

func finderOf(n *tree.Node) finder { return finder{node: n} }

func (f *finder) find(likely int, key string) *tree.Node {
	fields := f.node.Entries()
	if likely < len(fields) && fields[likely].Key == key {
		return fields[likely].Value
	}
	if len(fields) < maxScanned {
		return f.node.Get(key)
	}
	if f.byKey == nil {
		f.byKey = map[string]*tree.Node{}
		for _, field := range fields {
			f.byKey[field.Key] = field.Value
		}
	}
	return f.byKey[key]
}

func (s slot) sameScalar(a, b *tree.Node) bool {
	if !a.IsScalar() || !b.IsScalar() {
		return false
	}
	if a.Kind == b.Kind && a.Text == b.Text {
		return true
	}
	if s.isQuantity() {
		x, errX := resource.ParseQuantity(a.Canonical())
		y, errY := resource.ParseQuantity(b.Canonical())
		return errX == nil && errY == nil && x.Cmp(y) == 0
	}
	return a.Is(tree.String) == b.Is(tree.String) && a.Canonical() == b.Canonical()
}
