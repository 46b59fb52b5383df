package field

import (
	"math"
	"slices"

	"github.com/slipway/slipway/internal/kube/form"
	"github.com/slipway/slipway/internal/kube/served"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// MaxListed is the most choices that a hint names.
const MaxListed = 12

// Required reports a value that is absent, or an empty string or list.
func (v Value) Required() Value {
	canBeEmpty := v.Node.Is(tree.String) || v.Node.Is(tree.List)
	if v.Absent() || canBeEmpty && v.Empty() {
		v.Missing("")
	}
	return v
}

// NotEmpty reports an optional field that is there, but empty.
func (v Value) NotEmpty() {
	if v.Present() {
		v.Required()
	}
}

// Needs is Required for several fields of v.
func (v Value) Needs(keys ...string) {
	for _, key := range keys {
		v.Get(key).Required()
	}
}

// Forbid reports a value that is present. The reason continues "cannot be set".
func (v Value) Forbid(reason string) {
	if v.Present() {
		v.Fail(code.KubeConflict, "cannot be set %s", reason)
	}
}

// OneOf reports a string that is none of the choices.
func (v Value) OneOf(choices ...string) Value {
	if s, ok := v.Text(); ok && !slices.Contains(choices, s) {
		v.Fail(code.Enum, "cannot be %q", s).Hint("%s", ChoiceHint(s, choices)).Among(choices)
	}
	return v
}

// Choose is OneOf for a field that has no default.
func (v Value) Choose(choices ...string) Value {
	if v.Empty() {
		v.Missing("").Hint("it takes %s", display.Or(choices))
	}
	return v.OneOf(choices...)
}

// ChoiceHint lists the choices, and the one that was likely meant.
func ChoiceHint(given string, choices []string) string {
	all := display.Or(choices)
	if len(choices) > MaxListed {
		all = display.Some(choices, MaxListed)
	}
	if meant := suggest.Hint(given, choices); meant != "" && len(choices) > 1 {
		return meant + " It takes " + all
	}
	return "it takes " + all
}

// Between reports a number outside the bounds, which are inclusive.
func (v Value) Between(least, most int64) Value {
	n, ok := v.Number()
	if !ok || least <= n && n <= most {
		return v
	}
	if most == math.MaxInt64 {
		v.Invalid("must be at least %d, not %d", least, n)
	} else {
		v.Invalid("must be %d to %d, not %d", least, most, n)
	}
	return v
}

// AtLeast reports a number below the bound.
func (v Value) AtLeast(least int64) Value { return v.Between(least, math.MaxInt64) }

// Counts reports those of the fields that are negative.
func (v Value) Counts(keys ...string) {
	for _, key := range keys {
		v.Get(key).AtLeast(0)
	}
}

// AtMost reports a list or map with more entries, or a string with more bytes, than the limit.
func (v Value) AtMost(limit int) Value {
	if s, ok := v.Text(); ok && len(s) > limit {
		v.Invalid("is %d characters long, and the most is %d", len(s), limit)
	} else if v.Size() > limit {
		v.Invalid("has %d items, and the most is %d", v.Size(), limit)
	}
	return v
}

// Is reports a string that does not have the form.
func (v Value) Is(f form.Form) Value {
	if s, ok := v.Text(); ok && !f.Holds(s) {
		fault := f.Explain(s)
		v.Fail(fault.Code, "%q %s", s, fault.Text).Hint("%s", fault.Hint)
	}
	return v
}

// All applies Is to a list of strings.
func (v Value) All(f form.Form) Value {
	for item := range v.Items() {
		item.Is(f)
	}
	return v
}

// KeyIs reports a key of the map v that does not have the form, and returns whether it has.
func (v Value) KeyIs(entry *tree.Field, f form.Form) bool {
	if f.Holds(entry.Key) {
		return true
	}
	if !entry.Value.Defaulted {
		fault := f.Explain(entry.Key)
		v.ErrorAt(fault.Code, entry.Pos, "the key %q of %s %s", entry.Key, v.Name, fault.Text).Hint("%s", fault.Hint)
	}
	return false
}

// Positive reports a quantity that is zero or less.
func (v Value) Positive() {
	if q, ok := v.Quantity(); ok && q.Sign() <= 0 {
		v.Invalid("must be more than 0")
	}
}

// NotNegative reports a quantity below zero.
func (v Value) NotNegative() {
	if q, ok := v.Quantity(); ok && q.Sign() < 0 {
		v.Invalid("cannot be negative")
	}
}

// Clash reports two fields that exclude each other, if both are present.
func Clash(first, second Value) {
	if first.Present() && second.Present() {
		second.Fail(code.KubeConflict, "cannot be set together with %s", first.Name).Note(first.Pos(), "%s is set here", first.Name)
	}
}

// Either reports unless exactly one of two fields of v is present.
func (v Value) Either(first, second Value) {
	Clash(first, second)
	v.EitherOrBoth(first, second)
}

// EitherOrBoth reports if both of two fields of v are absent.
func (v Value) EitherOrBoth(first, second Value) {
	if first.Absent() && second.Absent() {
		v.Fail(code.KubeRequired, "needs %s or %s", first.Name, second.Name)
	}
}

// ExactlyOne reports unless v has one of the fields and no more.
func (v Value) ExactlyOne(keys ...string) {
	var first Value
	absent := 0
	for _, key := range keys {
		field := v.Get(key)
		switch {
		case field.Absent():
			absent++
		case first.Node != nil:
			Clash(first, field)
		case field.Present():
			first = field
		}
	}
	if absent == len(keys) {
		v.Fail(code.KubeRequired, "needs one of %s", display.Or(keys))
	}
}

// IsWith is Is for a form that the server asks for only where a feature is on.
func (v Value) IsWith(feature served.Feature, f form.Form) Value {
	if s, ok := v.Text(); ok && !f.Holds(s) {
		v.With(feature, func(v Value) { v.Is(f) })
	}
	return v
}

// IsWithout is Is for a form that a feature has since relaxed.
func (v Value) IsWithout(feature served.Feature, f form.Form) Value {
	if s, ok := v.Text(); ok && !f.Holds(s) {
		v.Without(feature, func(v Value) { v.Is(f) })
	}
	return v
}
