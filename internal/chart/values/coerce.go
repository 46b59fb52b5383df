package values

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Overrides checks the values of a release, which may be nil, and returns them
// with the types that the chart declares. An !external or !output value becomes an unknown one.
func (t *Table) Overrides(given *tree.Node, log *report.Log) *tree.Node {
	return (&coercer{log: log}).value(given, t.top())
}

// Unchecked is Overrides for a third-party chart: the values pass through, as Helm reads them.
func Unchecked(given *tree.Node, log *report.Log) *tree.Node {
	return (&coercer{log: log}).value(given, place{thirdParty: true})
}

// coercer checks values against their slots, and gives them the types that the chart declares.
type coercer struct {
	log *report.Log
	// declaring says that the values are a chart's own, where !required and !optional may stand.
	declaring bool
}

// value returns n with the type that its place wants, or an unknown value after an error.
func (c *coercer) value(n *tree.Node, p place) *tree.Node {
	if n == nil || n.Is(tree.Unknown) {
		return n
	}
	p.secret = p.secret || p.hasTrait(Secret)
	c.conceal(n, p)
	if n.Tag != "" {
		return c.tagged(n, p)
	}
	wanted := p.types()
	if n.IsScalar() && n.Kind != tree.String && p.takesAsText(n, wanted) {
		n = tree.NewString(n.AsTyped(), n.Pos)
	}
	switch {
	case p.any(func(s *Slot) bool { return s.broken }):
		// The declaration or a use has been reported.
	case n.Kind == tree.Null && (len(p.slots) == 0 || p.path == ""):
		return n
	case TypeOf(n)&wanted == 0:
		c.mismatch(n, p, wanted)
	case n.Kind == tree.Map:
		return c.entries(n, p)
	case n.Kind == tree.List:
		items := p.below(p.path + "[]")
		items.list = cmp.Or(p.list, p.path, "values")
		return n.Rewrite(func(_ string, item *tree.Node) *tree.Node { return c.value(item, items) })
	case c.checkScalar(n, p):
		if !c.declaring && MayBeSecret(n) && p.isCredential() {
			WarnOfLiteral(n.Pos, p.path, p.list, c.log)
		}
		return n
	}
	return tree.NewUnknown("", n.Pos)
}

// conceal marks the position of a value that is or may be secret.
func (c *coercer) conceal(n *tree.Node, p place) {
	// What stands in place of a map or list with a secret in it may be that secret.
	fits := TypeOf(n)&p.types()&(Map|List) != 0 && n.Tag == ""
	misplaced := !fits && p.any((*Slot).holdsSecret)
	// We cannot see where a third-party chart puts a value, so its name must tell.
	named := p.thirdParty && MayBeSecret(n) && NamesCredential(p.name)
	if p.secret || misplaced || named {
		n.Conceal(c.log)
	}
}

func (c *coercer) tagged(n *tree.Node, p place) *tree.Node {
	switch {
	case c.declaring && !p.inList() && (n.Tag == shape.TagRequired || n.Tag == shape.TagOptional):
		return n
	case !c.declaring && !p.inList() && n.Tag == shape.TagExternal && p.path != "":
		return tree.NewUnknown(externalPrefix+p.path, n.Pos)
	case !c.declaring && !p.inList() && n.Tag == shape.TagOutput && p.path != "":
		return c.output(n, p)
	}
	checker := shape.Checker{Log: c.log}
	return checker.Check(n, nil, p.path)
}

// checkScalar reports whether a scalar comes through Helm unchanged.
func (c *coercer) checkScalar(n *tree.Node, p place) bool {
	if !n.Finite() {
		c.log.Error(code.ValueType, n.Pos, "%s is %s, which Helm cannot read", p.path, n.Text).Hint("put it in quotes if it is text")
		return false
	}
	if strings.Contains(n.Text, NoValue) && !p.thirdParty {
		c.log.Error(code.HelmLimit, n.Pos, "%s holds the text %s, which Helm deletes", p.path, NoValue)
		return false
	}
	if n.Is(tree.String) && n.Text == "false" && p.hasTrait(Tested|Whole) {
		c.log.Warn(code.Ambiguous, n.Pos, "%s is the string \"false\", which a condition takes as true", p.path).
			Hint("declare it as a boolean, without quotes")
	}
	if Respelt(n) && n.Kind != tree.Bool && p.hasTrait(Text) {
		c.log.Error(code.Ambiguous, n.Pos, "%s is a number, so %s would be printed as %s", p.path, n.Text, AsText(n)).
			Hint("write %s, or put the chart's default in quotes to make the value text", AsText(n))
		return false
	}
	if Respelt(n) && n.Kind == tree.Float && p.types() == Any {
		c.log.Warn(code.Ambiguous, n.Pos, "%s will be read as the number %s", n.Text, n.Canonical()).
			Hint("write %q for the text, or %s for the number", n.Text, n.Canonical())
	}
	return !tooLarge(n, c.log)
}

func (c *coercer) mismatch(n *tree.Node, p place, wanted Types) {
	name := cmp.Or(p.path, "values")
	finding := c.log.Error(code.ValueType, n.Pos, "%s takes %s, not %s", name, wanted, n.Describe()).Hint("%s", quotesHint(n, wanted))
	for _, s := range p.slots {
		if i := slices.IndexFunc(s.uses, func(u Use) bool { return u.Accepts&TypeOf(n) == 0 }); i >= 0 {
			finding.Note(s.uses[i].Pos, "the value is used here")
			return
		}
		if TypeOf(n)&s.final == 0 && s.pos.File != "" && s.parent != nil {
			finding.Note(s.pos, "it is declared here")
			return
		}
	}
}

func (c *coercer) entries(n *tree.Node, p place) *tree.Node {
	// An environment variable is {name: DB_PASSWORD, value: ...}.
	if p.thirdParty && NamesCredential(n.Get("name").Str()) {
		n.Get("value").Conceal(c.log)
	}
	var meant []string
	index := -1
	out := n.Rewrite(func(key string, value *tree.Node) *tree.Node {
		index++
		for _, s := range p.slots {
			if !s.takes(key) {
				meant = append(meant, c.undeclared(n.Fields[index], s, p))
				return nil
			}
		}
		c.warnOfNearMiss(n, n.Fields[index], p)
		if !value.IsSet() {
			return c.null(value, p.key(key))
		}
		return c.value(value, p.key(key))
	})
	// Make the key that a typo stands for unknown, so that it is not also reported as missing.
	if len(meant) == 0 {
		return out
	}
	has := map[string]bool{"": true}
	for _, f := range out.Fields {
		has[f.Key] = true
	}
	for _, key := range meant {
		if !has[key] {
			has[key] = true
			out.Fields = append(out.Fields, tree.Field{Key: key, Pos: n.Pos, Value: tree.NewUnknown("", n.Pos)})
		}
	}
	return out
}

// null keeps a null that deletes a default. It drops any other, since Helm's
// versions disagree on whether such a null reaches the templates.
func (c *coercer) null(n *tree.Node, p place) *tree.Node {
	for _, s := range p.slots {
		if s.origin == defaulted && s.table != p.slots[0].table && strings.HasPrefix(p.path, Global+".") {
			c.log.Error(code.HelmLimit, n.Pos, "Helm does not hand a null under global down to a dependency").Hint("give %s a value", p.path)
			return tree.NewUnknown("", n.Pos)
		}
		if s.origin == defaulted && !s.unset && s.parent != nil {
			c.log.Error(code.Unset, n.Pos, "%s cannot be null: that would delete a value that the chart needs", p.path).
				Note(s.pos, "its default is here").Hint("remove the line to keep the default, or give it a value")
			return tree.NewUnknown("", n.Pos)
		}
	}
	if p.thirdParty || p.inList() && len(p.slots) == 0 || p.any(func(s *Slot) bool { return s.origin == defaulted }) {
		return n
	}
	return nil
}

// warnOfNearMiss looks for a typo in an open map, where any key is allowed.
// It warns of a key that nothing reads, if a tag reads a similar key that the map lacks.
func (c *coercer) warnOfNearMiss(n *tree.Node, f tree.Field, p place) {
	if len(f.Key) <= 2 || p.any(func(s *Slot) bool { return s.fields[f.Key] != nil }) {
		return
	}
	const maxCandidates = 100
	for _, s := range p.slots {
		if s.traits&Raw != 0 {
			continue
		}
		var readKeys []string
		for _, key := range s.keys[:min(len(s.keys), maxCandidates)] {
			if s.fields[key].traits&read != 0 {
				readKeys = append(readKeys, key)
			}
		}
		if meant := suggest.Closest(f.Key, readKeys); meant != "" && n.Get(meant) == nil {
			c.log.Warn(code.Undeclared, f.Pos, "the chart reads %s here, and not %s", meant, f.Key).
				Note(s.fields[meant].pos, "%s is here", meant).Hint("correct one of the two")
			return
		}
	}
}

// undeclared reports a key that a closed map does not have, and returns the key that was likely meant, or "".
func (c *coercer) undeclared(f tree.Field, s *Slot, p place) string {
	keys := s.spellings.All()
	meant := s.Closest(f.Key)
	if s.table.hasSecret || NamesCredential(f.Key) {
		f.Value.Mask(c.log) // It may be a secret in the wrong place.
	}
	finding := c.log.Error(code.Undeclared, f.Pos, "the chart declares no value %s", Join(p.path, f.Key))
	head, _, dotted := strings.Cut(f.Key, ".")
	switch {
	case meant != "":
		finding.Hint("did you mean %s?", Join(p.path, meant))
	case dotted && s.Has(head):
		finding.Hint("nest the keys, as in a Helm values file: a dot is part of a key here")
		return head
	case len(keys) > 0:
		finding.Hint("the values here are %s", display.Some(keys, 12))
	}
	return meant
}
