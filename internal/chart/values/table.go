package values

import (
	"maps"
	"slices"

	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Table holds the slots of one chart.
type Table struct {
	chart string
	root  *Slot
	// all is in order of creation, so a derived slot follows what it is derived from.
	all      []*Slot
	defaults *tree.Node
	// incomplete says that some uses are missing, because they could not be read.
	incomplete bool
	// hasSecret says that some value reaches a Secret. Solve sets it.
	hasSecret bool
	// suggestions are the paths that Suggest added.
	suggestions []string
	// dependencies are by the key of their values; nil for a third-party chart.
	dependencies map[string]*Table
}

// Root returns the slot of the map of all values.
func (t *Table) Root() *Slot { return t.root }

func (t *Table) add(s *Slot) *Slot {
	s.table = t
	s.allowed = Any
	s.spellings = suggest.Among(s.Keys)
	t.all = append(t.all, s)
	return s
}

// Fixed returns the slot of something computed, of known types.
func (t *Table) Fixed(name string, types Types) *Slot {
	return t.add(&Slot{origin: derived, path: name, declared: types})
}

// TextOf returns the slot of a string that is made from other values.
func (t *Table) TextOf(name string, inputs []*Slot) *Slot {
	return t.add(&Slot{origin: derived, path: name, declared: String, inputs: inputs})
}

// OneOf returns the slot of something that is one of the sources. mayBeUnset is asked in Solve.
func (t *Table) OneOf(name string, mayBeUnset func() bool, sources ...*Slot) *Slot {
	return t.add(&Slot{origin: derived, path: name, sources: sources, unsetWhen: mayBeUnset})
}

// ListOf returns the slot of a computed list.
func (t *Table) ListOf(name string, members ...*Slot) *Slot {
	return t.add(&Slot{origin: derived, path: name, declared: List, members: members})
}

// MapOf returns the slot of a computed map with these keys and no others.
func (t *Table) MapOf(name string, keys []string, members []*Slot) *Slot {
	s := t.add(&Slot{origin: derived, path: name, declared: Map, keys: keys, members: members, fields: map[string]*Slot{}})
	for i, key := range keys {
		s.fields[key] = members[i]
	}
	return s
}

// Unknown returns the slot of something that was reported as wrong, and suits any use.
func (t *Table) Unknown() *Slot { return t.add(&Slot{origin: element, broken: true}) }

// Suggest adds a path to those that are offered for an undeclared top-level name.
func (t *Table) Suggest(path string) { t.suggestions = append(t.suggestions, path) }

// Declares reports whether setting a path has any effect, in this chart or a dependency.
func (t *Table) Declares(keys []string) bool {
	dependency, isDependency := t.dependencies[keys[0]]
	if isDependency && len(keys) > 1 && (dependency == nil || dependency.Declares(keys[1:])) {
		return true
	}
	s := t.root
	for _, key := range keys {
		s = s.fields[key]
		if s == nil {
			return keys[0] == Global
		}
	}
	return true
}

// Defaults returns the chart's defaults.
func (t *Table) Defaults() *tree.Node { return t.defaults }

// globalsBelow returns the slot of global in every dependency, since Helm hands global down to them.
func (t *Table) globalsBelow() []*Slot {
	var slots []*Slot
	for _, name := range slices.Sorted(maps.Keys(t.dependencies)) {
		if d := t.dependencies[name]; d != nil {
			slots = append(append(slots, d.root.fields[Global]), d.globalsBelow()...)
		}
	}
	return slots
}

// Incomplete reports whether some uses of the values could not be read.
func (t *Table) Incomplete() bool { return t.incomplete }
