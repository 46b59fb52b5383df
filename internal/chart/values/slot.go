package values

import (
	"slices"

	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// origin says how a slot came to be.
type origin uint8

const (
	defaulted origin = iota
	required
	optional
	// implied is a key that a tag reads though no default declares it.
	implied
	// element is any item of a list, or any entry of a map.
	element
	// derived is computed by the chart, and cannot be set.
	derived
)

// Slot is what is known of a value before any release: its types, and whether it may be unset.
// Uses narrow it until Table.Solve; after that it never changes.
type Slot struct {
	table  *Table
	origin origin
	path   string
	key    string
	// pos is the value's, and keyPos its key's.
	pos, keyPos tree.Pos
	parent      *Slot

	// declared is the type of the default or the declaration.
	declared Types
	// written is the default or the declaration as the user wrote it.
	written *tree.Node
	// initial is the default, in which anything that was reported as wrong is unknown.
	initial *tree.Node
	comment string
	// keys are those of fields, in order.
	keys   []string
	fields map[string]*Slot
	// item stands for any item of a list, or any entry of a map.
	item *Slot
	// ofDependency marks the values of a dependency, whose own chart types them.
	ofDependency bool

	// A derived slot is one of its sources, or a collection of its members, or a key of keyOf.
	sources, members []*Slot
	keyOf            *Slot
	unsetWhen        func() bool
	// inputs are the values in a derived text.
	inputs []*Slot

	// allowed is the types that all uses accept, and widened those that its fields add.
	allowed, widened Types
	traits           Trait
	// uses are those that narrowed allowed.
	uses []Use
	// landings are the uses that put the whole value into a field.
	landings []Use
	// fieldTypes are those of the known fields that it lands in, alone or with its map.
	fieldTypes []*shape.Type
	// sealed is set by Seal.
	sealed bool

	// spellings are its Keys, as they are when first asked for.
	spellings *suggest.Words

	// Solve sets these. See Types, MayBeUnset and Broken.
	final  Types
	unset  bool
	broken bool
}

// Types returns the types that the value may have. It is valid after Solve.
func (s *Slot) Types() Types { return s.final }

// MayBeUnset reports whether the value may be missing from a parent that is set. It is valid after Solve.
func (s *Slot) MayBeUnset() bool { return s.unset }

// Broken reports whether the value's declaration or a use of it was reported as wrong. It is valid after Solve.
func (s *Slot) Broken() bool { return s.broken }

// Keys returns the keys that are declared in a map.
func (s *Slot) Keys() []string {
	var keys []string
	seen := map[*Slot]bool{}
	var collect func(*Slot)
	collect = func(s *Slot) {
		seen[s] = true
		for _, key := range s.keys {
			if s.fields[key].origin != implied || s.sealed {
				keys = append(keys, key)
			}
		}
		for _, source := range s.sources {
			if !seen[source] {
				collect(source)
			}
		}
	}
	collect(s)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Closest returns the declared key that a word is a slip for, or "". The map must be done with declaring its keys.
func (s *Slot) Closest(word string) string { return s.spellings.Closest(word) }

// Has reports whether the map declares the key.
func (s *Slot) Has(key string) bool { return s.fields[key] != nil && s.fields[key].origin != implied }

func (s *Slot) put(key string, child *Slot) *Slot {
	child.parent = s
	child.key = key
	child.path = Join(s.path, key)
	child.ofDependency = child.ofDependency || s.ofDependency
	if s.fields == nil {
		s.fields = map[string]*Slot{}
	}
	s.fields[key] = child
	s.keys = append(s.keys, key)
	return s.table.add(child)
}

// Field returns the slot under a key, or nil where a computed map cannot have it.
// Whether a map of values may have an undeclared key is settled in Solve.
func (s *Slot) Field(key string, at tree.Pos) *Slot {
	if child, asked := s.fields[key]; asked {
		return child
	}
	if s.origin != derived {
		s.Need(Use{Accepts: Map, Pos: at, Where: "reading its key " + key})
		return s.put(key, &Slot{origin: implied, pos: at})
	}
	var found []*Slot
	for _, source := range s.sources {
		if child := source.Field(key, at); child != nil {
			found = append(found, child)
		}
	}
	var child *Slot
	if len(found) > 0 {
		mayBeUnset := func() bool { return len(s.sources) > 1 || found[0].unset }
		child = s.table.OneOf(Join(s.path, key), mayBeUnset, found...)
	}
	if s.fields == nil {
		s.fields = map[string]*Slot{}
	}
	s.fields[key] = child
	return child
}

// Item returns the slot of any item of a list, or any entry of a map.
func (s *Slot) Item() *Slot {
	switch {
	case s.item != nil:
	case s.origin != derived:
		s.item = s.table.add(&Slot{origin: element, parent: s, path: s.path + "[]", pos: s.pos})
	default:
		items := slices.Clone(s.members)
		for _, source := range s.sources {
			items = append(items, source.Item())
		}
		s.item = s.table.OneOf(s.path+"[]", nil, items...)
	}
	return s.item
}

// Entry returns the slot of an entry that a map may or may not have, without declaring its key.
func (s *Slot) Entry() *Slot {
	return s.table.OneOf(s.path+"[]", func() bool { return true }, s.Item())
}

// Key returns the slot of a list's index or a map's key.
func (s *Slot) Key() *Slot { return s.table.add(&Slot{origin: derived, path: "key", keyOf: s}) }

// open reports whether a map takes keys that it does not declare.
func (s *Slot) open() bool {
	switch {
	case s.inherits(Whole), s.origin != defaulted:
		return true
	case s.parent == nil:
		return false
	}
	// A default of {} is there to be filled. And a template that could not be read may be one that takes the whole map.
	return len(s.initial.Entries()) == 0 || s.table.incomplete
}

// takes reports whether a map may be given the key.
func (s *Slot) takes(key string) bool { return s.fields[key] != nil || s.open() && !s.sealed }
