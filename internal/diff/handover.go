package diff

import (
	"fmt"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/plan"
)

// This file is about an object that changes its owner, or its role in a chart.

// dispute is an object that is new to a release, and that exists when the release is deployed.
type dispute struct {
	pair[item]
	why obstacle
}

// obstacle says why the object is still there.
type obstacle uint8

const (
	nobodys obstacle = iota
	// perhapsNobodys is for a plain manifest.
	perhapsNobodys
	ownerStays
	markedToKeep
	ownerGoesLater
	// unordered is for two releases that helmfile deploys side by side.
	unordered
)

func (c *comparison) handOver(s *step) {
	giver := s.old.owner
	taker := s.new.owner
	isOwned := giver.isHelm() && s.old.role == managed
	switch {
	case giver.isHelm() && giver.other != taker && giver.other != nil && giver.other.mayHave(s.old):
		// The giver may still have it.
	case !s.old.stays():
		s.action = plan.Create
		s.differences = nil
	case isOwned && !s.old.isKept() && !c.isAbandoned(giver):
		c.giveUp(s)
	case s.new.role == hook:
		c.changeHook(s)
	case s.new.role == inCRDsFolder:
		if s.action != "" {
			c.stale = append(c.stale, s.pair)
		}
	case !taker.isHelm(), !isOwned && s.old.isMarkedFor(taker):
	case s.old.mayBeElsewhere:
		c.dispute(s, perhapsNobodys)
	case !isOwned:
		c.dispute(s, nobodys)
	case c.isAbandoned(giver):
		c.dispute(s, ownerStays)
	default:
		c.dispute(s, markedToKeep)
	}
}

// giveUp handles an object that its release deletes, and that something else wants.
func (c *comparison) giveUp(s *step) {
	giver := s.old.owner.other
	taker := s.new.owner
	// helmfile uninstalls before it installs or upgrades.
	giverGoesFirst := giver == nil || taker.follows(giver)
	upgraded := taker.other != nil
	switch {
	case s.new.role == inCRDsFolder && (upgraded || !giverGoesFirst),
		s.new.role == hook && giver == taker && !s.new.runsAt("post-upgrade"):
		s.action = ""
		c.list(plan.Delete, s.old)
		c.deleted = append(c.deleted, s.old)
	case giverGoesFirst, s.new.role == hook, !taker.isHelm():
		c.replace(s, "as it changes hands")
	case giver.follows(taker):
		c.dispute(s, ownerGoesLater)
	default:
		c.dispute(s, unordered)
	}
}

func (c *comparison) dispute(s *step, why obstacle) {
	if s.new.owner.adopts {
		return
	}
	s.action = plan.Create
	s.refused = true
	c.disputes = append(c.disputes, dispute{s.pair, why})
}

// replace marks an object as deleted and made anew, and warns of what that costs.
func (c *comparison) replace(s *step, reason string) {
	s.action = plan.Replace
	s.restarts = keepsPodsRunning(s.new)
	if lost := lostWith(s.old); lost != "" {
		c.warnOfRemoval(code.ChangeDataLoss, s.old, "%s is deleted and made anew%s, %s: %s", s.old, c.where(), reason, lost).Hint("%s", replaceHint(s))
	} else if s.restarts {
		c.warnOfRemoval(code.ChangeEviction, s.old, "%s is deleted and made anew%s, %s: all its pods stop at once", s.old, c.where(), reason).Hint("%s", replaceHint(s))
	}
}

func replaceHint(s *step) string {
	if s.new.owner.by != nil && !s.new.owner.isHelm() {
		return "keep the old value, or add an object under a new name before you remove this one"
	}
	return handOverHint
}

const handOverHint = "to hand it over in place, deploy it with helm.sh/resource-policy: keep first, and then the move with --take-ownership"

// checkDisputes reports, for each two releases, all the objects that one cannot take from the other.
func (c *comparison) checkDisputes() {
	type parties struct {
		giver, taker *owner
		why          obstacle
	}
	var order []parties
	objects := map[parties][]dispute{}
	for _, d := range c.disputes {
		p := parties{d.old.owner, d.new.owner, d.why}
		if isSilenced(code.ChangeOwner, d.new) {
			continue
		}
		if objects[p] == nil {
			order = append(order, p)
		}
		objects[p] = append(objects[p], d)
	}
	for _, p := range order {
		c.reportDisputes(objects[p])
	}
}

func (c *comparison) reportDisputes(all []dispute) {
	first := all[0]
	giver := first.old.owner
	taker := first.new.owner
	var names []string
	for _, d := range all {
		names = append(names, d.new.String())
	}
	severity := diag.Error
	if first.why == perhapsNobodys || first.why == unordered {
		severity = diag.Warning
	}
	why, hint := first.explain()
	subject := "the release"
	if c.after.isCluster() {
		subject = "release " + taker.release.ID()
	}
	c.log.Add(severity, code.ChangeOwner, c.causeOfDispute(first, giver, taker), "%s cannot take %s%s: %s", subject, display.Some(names, 4), c.where(), why).
		Note(c.oldLine(first.old.namePos()), "%s was here", first.old).
		Hint("%s", hint)
}

func (c *comparison) causeOfDispute(d dispute, giver, taker *owner) report.Pos {
	if taker.other == nil && c.isAbandoned(giver) {
		return causeOfRenaming(giver.release, taker.release)
	}
	return c.causeOfArrival(d.new)
}

// explain returns why Helm refuses, and the safe way.
func (d dispute) explain() (why, hint string) {
	const adopt = "deploy once with --take-ownership, or first give it the label app.kubernetes.io/managed-by: Helm and the release's meta.helm.sh annotations"
	giver := d.old.owner
	switch d.why {
	case perhapsNobodys:
		return "if the plain manifest was applied there, it exists and belongs to no release", adopt
	case ownerStays:
		return fmt.Sprintf("release %s stays installed, and owns it", giver.id()),
			"keep the release's name and namespace, or uninstall the old one with installed: false, which deletes its objects first"
	case markedToKeep:
		return fmt.Sprintf("release %s keeps it, still marked as its own", giver.id()), "deploy once with --take-ownership"
	case ownerGoesLater:
		return fmt.Sprintf("release %s still owns it, and is upgraded later", giver.id()),
			"remove it from " + giver.releaseName() + " in one change and add it in the next; or, " + handOverHint
	case unordered:
		return fmt.Sprintf("release %s may still own it, since nothing orders the two", giver.id()),
			"add dependsOn: [" + giver.releaseName() + "], so that it is deleted and made anew; or, " + handOverHint
	}
	switch d.old.role {
	case hook:
		return "it exists from its time as a hook, and belongs to no release", adopt
	case inCRDsFolder:
		return "it exists from crds/, and belongs to no release", adopt
	}
	return "it exists, and belongs to no release", adopt
}

// changeHook handles a hook that exists and changes.
func (c *comparison) changeHook(s *step) {
	runs := s.new.runsOnUpgrade() || s.new.owner.other == nil
	switch {
	case runs && (s.new.isRecreated() || !s.old.stays()) && !s.new.is("CustomResourceDefinition"):
		s.action = plan.Replace
		if lost := lostWith(s.old); lost != "" && s.old.stays() {
			c.warnOfRemoval(code.ChangeDataLoss, s.old, "%s is deleted and made anew%s, as a hook: %s", s.old, c.where(), lost).
				Hint("make it an ordinary object of the chart")
		}
	case runs:
	default:
		s.action = ""
		i := slices.IndexFunc(s.differences, func(d compare.Difference) bool { return !d.Path.HasPrefix("metadata") })
		if i >= 0 && s.old.stays() && !s.new.is("Job", "Pod") {
			s.action = plan.Update
			c.reportAt(diag.Warning, code.ChangeNotApplied, s, s.differences[i], "%s is a hook that runs only at the first install, so it stays as it is%s", s.new, c.where()).
				Hint("add pre-upgrade to its helm.sh/hook")
		}
	}
}
