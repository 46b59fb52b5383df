package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file finds the line that changed, which may be far from the field that did.

// oldLine returns the user's line for a position of the base, under a name that says so.
func (r *run) oldLine(at report.Pos) report.Pos {
	origin := r.old.Fleet.Trace(r.ctx, at)
	at = origin.Pos
	if origin.ThirdParty && origin.NotePos.File != "" {
		at = origin.NotePos
	}
	if at.File != "" {
		at.File = r.old.Label + at.File
	}
	at.Via = nil
	return at
}

// reportAt logs a finding at a field of an object that changes, with the old value in a note.
func (c *comparison) reportAt(severity diag.Severity, rule code.Code, s *step, d compare.Difference, format string, args ...any) *report.Finding {
	if isSilenced(rule, s.new) {
		return new(report.Finding)
	}
	origin := c.new.Fleet.Trace(c.ctx, d.NewPos)
	at := origin.Pos
	// A line that was taken out has no place of its own.
	wasTakenOut := d.Old != nil && !d.Old.Defaulted && !c.isStillWritten(d.OldPos)
	if origin.ThirdParty || c.new.sharesLine(at, c.old) && !wasTakenOut {
		at = cmp.Or(c.causeIn(s.new.owner, d), at)
	}
	finding := c.log.Add(severity, rule, at, format, args...)
	c.noteOld(finding, at, d, s.new.Object)
	if origin.Note != "" {
		finding.Note(origin.NotePos, "%s", origin.Note)
	}
	return finding
}

// isStillWritten reports whether the template or manifest that gave a position of the base still has that line.
func (c *comparison) isStillWritten(old report.Pos) bool {
	origin := c.old.Fleet.Trace(c.ctx, old)
	if origin.Pos.Via != nil {
		return true
	}
	return origin.ThirdParty || c.old.sharesLine(origin.Pos, c.new)
}

// noteOld adds the note with the old value to a finding that is at a position.
func (c *comparison) noteOld(finding *report.Finding, at report.Pos, d compare.Difference, of *kube.Object) {
	sensitive := c.mask().field(d, of).Sensitive
	if sensitive && d.New != nil {
		c.log.Conceal(at, "")
	}
	old := c.oldLine(d.OldPos)
	switch {
	case old.File == "":
	case len(d.Path) == 0:
		finding.Note(old, "it was here")
	case d.Old == nil:
		finding.Note(old, "%s was not set", d.Path)
	case sensitive || !d.Old.IsScalar() || len(d.Old.Text) > 80:
		finding.Note(old, "the old value of %s is here", d.Path)
	case d.Old.Defaulted:
		finding.Note(old, "%s was %s, by default", d.Path, d.Old.Text)
	default:
		finding.Note(old, "%s was %s", d.Path, d.Old.Text)
	}
}

func (c *comparison) warnOfRemoval(rule code.Code, old *item, format string, args ...any) *report.Finding {
	return c.reportRemoval(diag.Warning, rule, old, report.Pos{}, format, args...)
}

// reportRemoval logs a finding about an object that the later revision lacks. It is at fallback, which may be zero, if no line caused that.
func (c *comparison) reportRemoval(severity diag.Severity, rule code.Code, old *item, fallback report.Pos, format string, args ...any) *report.Finding {
	if isSilenced(rule, old) {
		return new(report.Finding)
	}
	was := c.oldLine(old.namePos())
	at := cmp.Or(c.causeOfRemoval(old), fallback, c.placeOfOwner(old.owner), was)
	finding := c.log.Add(severity, rule, at, format, args...)
	if at != was {
		finding.Note(was, "it was here")
	}
	return finding
}

// causeOfRemoval returns the changed line that takes an object away, or the zero position.
func (c *comparison) causeOfRemoval(old *item) report.Pos {
	if gone := c.uninstalled(old.owner); gone != nil {
		return gone.Spec.Installed.Pos
	}
	// Among plain manifests, another of its name is a copy for another cluster.
	if renamed := c.newByKey()[old.key]; renamed != nil && (!old.owner.isPlain || !renamed.owner.isPlain) {
		return c.causeOfArrival(renamed)
	}
	if successor := c.successorOf(old); successor != nil {
		return c.causeOfArrival(successor)
	}
	if old.owner.other == nil || !c.isStillWritten(old.Node.At("kind")) {
		return report.Pos{}
	}
	return c.causeIn(old.owner.other, compare.Difference{Path: compare.Keys(old.Kind, old.Name), Old: old.Defaulted.Get("metadata", "name")})
}

// causeOfArrival returns the line that gives an object, or gives it its name.
func (c *comparison) causeOfArrival(i *item) report.Pos {
	origin := c.new.Fleet.Trace(c.ctx, i.namePos())
	if !origin.ThirdParty && !c.new.sharesLine(origin.Pos, c.old) {
		return origin.Pos
	}
	name := compare.Difference{Path: compare.Keys(i.Kind, i.Name), New: i.Defaulted.Get("metadata", "name")}
	return cmp.Or(c.causeIn(i.owner, name), origin.Pos)
}

// placeOfOwner returns where the later revision has the chart, release or root that had an object, or the zero position.
func (c *comparison) placeOfOwner(old *owner) report.Pos {
	later := old.other
	switch {
	case later == nil && old.by != nil:
		return c.placeOfParent(old.by)
	case later == nil:
		return c.after.pos
	case later.by != nil:
		return c.new.Fleet.Origin(later.pos)
	case later.isHelm() && later.release.Chart != nil:
		return later.release.Chart.Pos
	case later.isHelm() && later.release.Spec.IsNative() && later.release.Helm != nil:
		return later.release.Helm.Pos()
	}
	return later.pos
}

// causeIn returns the changed value or version of a release that most likely has an effect, or the zero position.
func (c *comparison) causeIn(later *owner, effect compare.Difference) report.Pos {
	if !later.isHelm() || later.other == nil {
		return report.Pos{}
	}
	inputs := c.changedInputs(later)
	related := slices.IndexFunc(inputs, func(input compare.Difference) bool { return isRelated(input, effect) })
	switch r := later.release; {
	case related >= 0:
		return cmp.Or(inputs[related].NewPos, r.Pos)
	case r.Version != later.other.release.Version:
		return r.Spec.Version.Pos
	case len(inputs) > 0:
		likeliest := max(slices.IndexFunc(inputs, isSwitch), 0)
		return cmp.Or(inputs[likeliest].NewPos, r.Pos)
	}
	return report.Pos{}
}

// changedInputs returns the values of a release that change, and then the defaults of its chart.
func (c *comparison) changedInputs(later *owner) []compare.Difference {
	if found, known := c.inputs[later]; known {
		return found
	}
	before := later.other.release
	after := later.release
	found := slices.Concat(compare.Trees(before.Overrides, after.Overrides), compare.Trees(defaultsOf(before), defaultsOf(after)))
	if c.inputs == nil {
		c.inputs = map[*owner][]compare.Difference{}
	}
	c.inputs[later] = found
	return found
}

// isRelated reports whether a value has text that the effect has too, or has the effect's key.
func isRelated(input, effect compare.Difference) bool {
	shows := func(value, in *tree.Node) bool {
		return len(value.Str()) > 1 && !value.Is(tree.Bool) && in.Any(func(n *tree.Node) bool { return strings.Contains(n.Str(), value.Text) })
	}
	return shows(input.New, effect.New) || shows(input.Old, effect.Old) || strings.EqualFold(input.Path.Last(), effect.Path.Last())
}

// isSwitch reports whether a value is one that may turn objects on or off.
func isSwitch(input compare.Difference) bool {
	value := cmp.Or(input.New, input.Old)
	return value.Is(tree.Bool) || value.Is(tree.List) || input.Old.Str() == "" || input.New.Str() == ""
}

// isSilenced reports whether an object's own annotation silences a code. A finding may be far from the object's document.
func isSilenced(rule code.Code, i *item) bool {
	return slices.Contains(i.listed("slipway/ignore"), string(rule))
}
