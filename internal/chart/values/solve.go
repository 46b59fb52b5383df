package values

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Solve settles every slot once all uses are known, and reports those that disagree.
// incomplete says that some uses could not be read.
func (t *Table) Solve(incomplete bool, log *report.Log) {
	t.incomplete = incomplete
	for _, s := range t.all {
		if s.origin == derived {
			s.solveDerived(log)
		} else {
			s.solve(log)
		}
	}
	t.hasSecret = t.root.holdsSecret()
	// The items of a default list have no slots of their own, so check all defaults as if a release had set them.
	t.defaults = (&coercer{log: log, declaring: true}).value(t.root.defaultValue(), t.top())
	for _, s := range t.all {
		if s.origin == defaulted && !s.broken {
			s.checkLandings(log)
		}
	}
}

func (s *Slot) solve(log *report.Log) {
	s.unset = s.origin == optional || s.origin == implied || s.deletable()
	if s.inherits(Secret) {
		s.written.Conceal(log)
	}
	switch {
	case s.origin == implied && !s.ofDependency && !s.parent.sealed:
		s.checkDeclared(log)
	case s.origin == defaulted && s.parent == s.table.root:
		s.checkNotMeantForDependency(log)
	}

	own := s.declared
	typedByDependency := s.ofDependency && s.origin == defaulted && own != Map
	if own == 0 || typedByDependency || s.isOnlyAnExample() {
		own = Any
	}
	s.final = (own | s.widened) & s.allowed
	actual := own
	if s.initial.IsSet() {
		actual = TypeOf(s.initial)
	}
	if !s.broken && actual&s.final == 0 {
		s.reportMismatch(actual, log)
	}

	if s.parent != nil && s.parent.broken {
		s.broken = true
	}
	if s.broken {
		s.final = Any
	}
}

// deletable reports whether a release may delete a default by setting it to null.
func (s *Slot) deletable() bool {
	return s.origin == defaulted && s.parent != nil && s.parent.open() && !s.holdsRequired()
}

// isOnlyAnExample reports whether a default leaves its value's type open. That takes a value that no tag
// reads by name, in a map that is looped over, or that is inserted where no schema says what fits.
func (s *Slot) isOnlyAnExample() bool {
	if s.origin != defaulted || s.traits != 0 || s.parent == nil || s.holdsRequired() {
		return false
	}
	for above := s.parent; above != nil; above = above.parent {
		if above.item != nil {
			return true
		}
	}
	if s.table.incomplete && s.parent.parent != nil {
		return true
	}
	return s.parent.inherits(Raw) && len(s.fieldTypes) == 0
}

func (s *Slot) holdsRequired() bool {
	return s.origin == required || slices.ContainsFunc(s.keys, func(key string) bool { return s.fields[key].holdsRequired() })
}

// checkDeclared reports a key that a tag reads and the chart does not declare.
func (s *Slot) checkDeclared(log *report.Log) {
	if s.parent.broken {
		return
	}
	meant := s.parent.Closest(s.key)
	if !s.parent.open() {
		s.broken = true
		log.Error(code.Undeclared, s.pos, "the chart declares no value %s", s.path).Hint("%s", s.undeclaredHint(meant))
	} else if meant != "" && len(s.key) > 2 {
		log.Warn(code.Undeclared, s.pos, "the chart declares no value %s, so it is unset unless a release adds it", s.path).
			Hint("did you mean %s?", Join(s.parent.path, meant))
	}
}

// undeclaredHint guesses why a path names no value. meant is a declared key that is near, or "".
func (s *Slot) undeclaredHint(meant string) string {
	const declare = "add it to the Chart's values, with a default, !required or !optional"
	atTop := s.parent.parent == nil
	reservedWord := suggest.Hint(s.key, []string{"release", "chart", "let", "item"})
	switch {
	case meant != "":
		return "did you mean " + Join(s.parent.path, meant) + "?"
	case atTop && slices.Contains(s.table.suggestions, "let."+s.key):
		return "did you mean let." + s.key + "?"
	case atTop && reservedWord != "":
		return reservedWord
	case atTop && s.traits&Text != 0 && s.key == strings.ToUpper(s.key):
		return "in a format, write $${" + s.key + "} for the text ${" + s.key + "}"
	case s.traits&Tested != 0:
		return declare + "; text in a condition needs quotes"
	case len(s.parent.spellings.All()) > 0:
		return declare + "; it has " + display.Some(s.parent.spellings.All(), 8)
	}
	return declare
}

// checkNotMeantForDependency warns of a top-level map that nothing reads, if its key looks like that of a dependency.
func (s *Slot) checkNotMeantForDependency(log *report.Log) {
	if s.ofDependency || s.traits != 0 || s.declared != Map || s.table.incomplete {
		return
	}
	names := slices.Sorted(maps.Keys(s.table.dependencies))
	meant := suggest.Closest(s.key, names)
	if i := slices.IndexFunc(names, func(alias string) bool { return s.table.dependencies[alias].isNamed(s.key) }); i >= 0 {
		meant = names[i]
	}
	if meant != "" {
		log.Warn(code.Undeclared, s.keyPos, "nothing reads the values under %s", s.key).Hint("did you mean the dependency %s?", meant)
	}
}

func (t *Table) isNamed(name string) bool { return t != nil && t.chart == name }

func (s *Slot) reportMismatch(actual Types, log *report.Log) {
	s.broken = true
	index := slices.IndexFunc(s.uses, func(u Use) bool { return u.Accepts&actual == 0 })
	if index < 0 {
		first := s.uses[0]
		last := s.uses[len(s.uses)-1]
		log.Error(code.ValueType, last.Pos, "no type of %s suits all of its uses: %s needs %s", s.path, last.Where, last.Accepts).
			Note(first.Pos, "%s needs %s", first.Where, first.Accepts)
		return
	}
	use := s.uses[index]
	if s.initial.IsScalar() && use.Accepts&Scalar != 0 && use.Traits&Tested == 0 {
		log.Error(code.ValueType, s.pos, "the default of %s is %s, but %s needs %s", s.path, s.initial.Describe(), use.Where, use.Accepts).
			Note(use.Pos, "the value is used here").Hint("%s", quotesHint(s.initial, use.Accepts))
		return
	}
	if actual == fraction {
		actual = Number
	}
	finding := log.Error(code.ValueType, use.Pos, "%s is %s, but %s needs %s", s.path, actual, use.Where, use.Accepts)
	if s.pos.File != "" {
		finding.Note(s.pos, "it is declared here")
	}
}

// quotesHint returns a hint if adding or removing quotes would give a wanted type, and otherwise "".
func quotesHint(n *tree.Node, wanted Types) string {
	switch {
	case n.Is(tree.String) && TypeOf(&tree.Node{Kind: tree.Resolve(n.Text), Text: n.Text})&wanted != 0:
		return "remove the quotes"
	case n.IsScalar() && wanted&String != 0:
		return "put it in quotes"
	}
	return ""
}

func (s *Slot) solveDerived(log *report.Log) {
	s.final = s.declared
	s.unset = s.unsetWhen != nil && s.unsetWhen()
	for _, source := range s.sources {
		s.final |= source.final
		s.broken = s.broken || source.broken
	}
	if s.keyOf != nil && s.keyOf.final&List != 0 {
		s.final |= Integer
	}
	if s.keyOf != nil && s.keyOf.final&Map != 0 {
		s.final |= String
	}
	if s.final == 0 {
		s.final = Any
		return
	}
	// Need passes a use on to the sources, or to the collection of a key. A mismatch is then reported there.
	passedOn := len(s.sources) > 0 || s.keyOf != nil && s.allowed&(String|Integer) != 0
	if !passedOn && s.final&s.allowed == 0 {
		s.reportMismatch(s.final, log)
	}
}

func (s *Slot) defaultValue() *tree.Node {
	switch {
	case s.broken:
		return tree.NewUnknown("", s.pos)
	case !s.initial.Is(tree.Map):
		return s.initial
	}
	out := tree.NewMap(s.pos)
	for _, key := range s.keys {
		if value := s.fields[key].defaultValue(); value != nil {
			out.Fields = append(out.Fields, tree.Field{Key: key, Pos: s.fields[key].keyPos, Value: value})
		}
	}
	return out
}

// checkLandings checks a default list or map against the fields that take it
// whole, since these may be in a branch that the defaults do not reach.
func (s *Slot) checkLandings(log *report.Log) {
	if s.initial.IsScalar() {
		return
	}
	for _, use := range s.landings {
		checker := shape.Checker{Log: log, Kube: true, Incomplete: true}
		checker.Check(UsedAt(s.defaultValue(), use.Pos), use.Field, s.key)
	}
}
