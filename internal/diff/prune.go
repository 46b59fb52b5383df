package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// This file is about what Flux and Argo CD do with an object that leaves its applier.

// fate is what becomes of such an object.
type fate uint8

const (
	deleted fate = iota
	// perhapsDeleted depends on a tool that the files do not describe.
	perhapsDeleted
	// marked stays because the user said so, and left because nothing deletes it.
	marked
	left
	// unread is for an object that the later revision may still have.
	unread
)

// outlook is a fate, with the applier that leaves the object and the reason.
type outlook struct {
	fate
	by *apply.Applier
	// why ends a sentence about the applier.
	why, hint string
}

const fluxPrefix = "kustomize.toolkit.fluxcd.io/"

// outlookOf returns what becomes of an object that an applier of the base has, and that the later revision does not give it. by is nil for one that is applied by hand.
func (c *comparison) outlookOf(object *tree.Node, by *apply.Applier) outlook {
	if by == nil {
		return c.outlookByHand()
	}
	later := c.after.appliers[keyOfApplier(by)]
	switch {
	case later == nil:
		return c.outlookInCascade(object, by)
	case later.Destination != by.Destination && later.Spec.Is(tree.Map):
		return outlook{left, later, "goes to another cluster", "delete them from the old cluster yourself"}
	case later.Incomplete && !lacksAlike(by, later) && reinstallCause(by, later) == nil:
		return outlook{fate: unread}
	case isKeptFromPruning(object, later):
		return outlook{fate: marked}
	case !later.Prunes:
		return outlook{left, later, "does not prune", pruneHints[later.Kind]}
	case later.Kind == apply.Application && len(later.Documents) == 0 && !later.Incomplete && !later.Spec.Get("syncPolicy", "automated", "allowEmpty").True():
		return outlook{left, later, "has no object left, and an automated sync never empties an Application", "set syncPolicy.automated.allowEmpty: true, or sync it by hand with pruning"}
	}
	return outlook{fate: deleted}
}

var pruneHints = map[apply.Kind]string{
	apply.Kustomization:  "delete them with kubectl, or set prune: true",
	apply.Application:    "sync it by hand with pruning, or set syncPolicy.automated.prune: true",
	apply.ApplicationSet: "delete them with argocd app delete, or let syncPolicy.applicationsSync delete",
}

func (c *comparison) outlookByHand() outlook {
	if c.after.entry != nil && c.after.entry.OwnIncomplete || c.after.entry == nil && c.after.cluster != nil && c.after.cluster.IncludedIncomplete {
		return outlook{fate: unread}
	}
	return outlook{fate: perhapsDeleted}
}

// outlookInCascade is outlookOf where the applier itself has left the files.
func (c *comparison) outlookInCascade(object *tree.Node, by *apply.Applier) outlook {
	own := c.outlookOf(by.Node, by.Parent)
	switch {
	case own.fate != deleted && own.fate != perhapsDeleted:
		return own
	case isKeptFromCascade(object, by):
		return outlook{fate: marked}
	case by.Cascades:
		return own
	case by.Spec.Get("deletionPolicy").Str() == "Orphan" || by.Parent != nil && by.Parent.Spec.Get("syncPolicy", "preserveResourcesOnDeletion").True():
		return outlook{fate: marked}
	case by.Spec.Get("suspend").True():
		return outlook{left, by, "is deleted while it is suspended", "resume it first, or delete them with kubectl"}
	case by.Kind == apply.Application:
		return outlook{left, by, "is deleted without the finalizer that deletes its objects", "first give it the finalizer resources-finalizer.argocd.argoproj.io, or delete them with kubectl"}
	}
	return outlook{left, by, "is deleted, and does not prune", "first set prune: true, or delete them with kubectl"}
}

// lacksAlike reports whether an applier lacks the same unchecked parts in both revisions, so that the rest of its objects can be compared.
func lacksAlike(before, after *apply.Applier) bool {
	lacking := func(a *apply.Applier) []string {
		var parts []string
		for _, part := range a.Log.UncheckedParts() {
			parts = append(parts, part.What)
		}
		slices.Sort(parts)
		return parts
	}
	if !before.Incomplete || before.Log.Failed() || after.Log.Failed() || before.Chart != nil || after.Chart != nil {
		return false
	}
	// One that was given up has no documents, and its reason may have changed.
	return len(before.Documents) > 0 && len(after.Documents) > 0 && len(lacking(before)) > 0 && slices.Equal(lacking(before), lacking(after))
}

// hasFluxMark reports whether an object has a label or an annotation of kustomize-controller's, with a value.
func hasFluxMark(object *tree.Node, key, value string) bool {
	metadata := object.Get("metadata")
	return strings.EqualFold(metadata.Get("annotations", fluxPrefix+key).Str(), value) || strings.EqualFold(metadata.Get("labels", fluxPrefix+key).Str(), value)
}

func isIgnoredByFlux(object *tree.Node) bool {
	return hasFluxMark(object, "reconcile", "disabled") || hasFluxMark(object, "ssa", "Ignore")
}

// syncOption returns the value of one of Argo CD's options: the object's, or else its Application's.
func syncOption(object *tree.Node, by *apply.Applier, name string) string {
	options := strings.Split(object.Get("metadata", "annotations", argoOptions).Str(), ",")
	for _, option := range by.Spec.Get("syncPolicy", "syncOptions").Elements() {
		options = append(options, option.Str())
	}
	for _, option := range options {
		if value, found := strings.CutPrefix(strings.TrimSpace(option), name+"="); found {
			return value
		}
	}
	return ""
}

func isKeptByHelm(object *tree.Node) bool {
	return strings.EqualFold(strings.TrimSpace(object.Get("metadata", "annotations", keepAnnotation).Str()), "keep")
}

func isKeptFromPruning(object *tree.Node, by *apply.Applier) bool {
	switch by.Kind {
	case apply.Kustomization:
		return hasFluxMark(object, "prune", "disabled") || isIgnoredByFlux(object)
	case apply.HelmRelease:
		return isKeptByHelm(object)
	case apply.Application:
		option := syncOption(object, by, "Prune")
		return option == "false" || option == "confirm" || isArgoHook(object)
	}
	return false
}

func isKeptFromCascade(object *tree.Node, by *apply.Applier) bool {
	if by.Kind != apply.Application {
		return isKeptFromPruning(object, by)
	}
	option := syncOption(object, by, "Delete")
	return option == "false" || option == "confirm" || isKeptByHelm(object) || object.Get("kind").Str() == "CustomResourceDefinition"
}

func isArgoHook(object *tree.Node) bool {
	annotations := object.Get("metadata", "annotations")
	return annotations.Get("argocd.argoproj.io/hook") != nil || annotations.Get(hookAnnotation) != nil
}

// leaveApplier handles an object that leaves an applier.
func (c *comparison) leaveApplier(old *item) {
	o := c.outlookOf(old.Defaulted, old.owner.by)
	switch {
	case o.fate == unread:
		c.log.Unchecked(c.placeOfOwner(old.owner), "the list of objects that "+old.owner.by.String()+" deletes", "one of the revisions is not known in full", fixRemedy)
	case o.fate == marked || old.inUpdatedCRDs:
		c.list(plan.Orphan, old)
	case o.fate == left:
		c.list(plan.Orphan, old)
		c.leftBehind = append(c.leftBehind, leftover{old, o})
	default:
		old.surelyDeleted = o.fate == deleted
		c.list(plan.Delete, old)
		c.deleted = append(c.deleted, old)
	}
}

// leftover is an object that nothing deletes.
type leftover struct {
	*item
	outlook
}

// checkLeftBehind warns once for each applier that leaves objects.
func (c *comparison) checkLeftBehind() {
	var order []outlook
	objects := map[outlook][]*item{}
	for _, l := range c.leftBehind {
		if objects[l.outlook] == nil {
			order = append(order, l.outlook)
		}
		objects[l.outlook] = append(objects[l.outlook], l.item)
	}
	for _, o := range order {
		first := objects[o][0]
		if isSilenced(code.ChangeLeftBehind, first) {
			continue
		}
		at := c.oldLine(o.by.Pos())
		if c.after.appliers[keyOfApplier(o.by)] == o.by {
			at = c.new.Fleet.Origin(placeOfPruning(o.by))
		}
		c.log.Warn(code.ChangeLeftBehind, at, "%s %s, so it leaves %s%s", o.by, o.why, someOf(objects[o]), c.where()).
			Note(c.oldLine(first.namePos()), "%s was here", first).Hint("%s", o.hint)
	}
}

func placeOfPruning(a *apply.Applier) tree.Pos {
	if setting := cmp.Or(a.Spec.Get("prune"), a.Spec.Get("syncPolicy", "automated", "prune")); setting != nil && !a.Prunes {
		return setting.Pos
	}
	return a.Pos()
}

func someOf(items []*item) string {
	var names []string
	for _, i := range items {
		names = append(names, i.String())
	}
	return display.Some(names, 4)
}

// moveBetweenAppliers handles an object that leaves an applier for another owner. The two work side by side, and the later takes it over.
func (c *comparison) moveBetweenAppliers(s *step) {
	giver := s.old.owner.by
	taker := s.new.owner.by
	fate := c.outlookOf(s.old.Defaulted, giver).fate
	switch {
	case s.old.role != managed || s.old.inUpdatedCRDs || fate != deleted && fate != perhapsDeleted:
	case taker != nil && keyOfApplier(giver) == keyOfApplier(taker):
		s.action = plan.Replace
		s.restarts = keepsPodsRunning(s.new)
		if lost := lostWith(s.old); lost != "" && !isSilenced(code.ChangeDataLoss, s.old) {
			c.log.Warn(code.ChangeDataLoss, c.new.Fleet.Origin(reinstallCause(giver, taker).Pos), "%s is deleted and made anew%s, with its release: %s", s.old, c.where(), lost).
				Note(c.oldLine(s.old.namePos()), "it is here").Hint("%s", keepHint(s.old))
		}
	case lostWith(s.old) != "" || keepsPodsRunning(s.old):
		c.raced = append(c.raced, s)
	}
}

// checkRaced warns once for each applier that may delete objects before their new owner has taken them.
func (c *comparison) checkRaced() {
	var order []*owner
	steps := map[*owner][]*step{}
	for _, s := range c.raced {
		if steps[s.old.owner] == nil {
			order = append(order, s.old.owner)
		}
		steps[s.old.owner] = append(steps[s.old.owner], s)
	}
	for _, giver := range order {
		var moved []*item
		for _, s := range steps[giver] {
			moved = append(moved, s.old)
		}
		rule := code.ChangeEviction
		cost := "the pods stop at once"
		worst := steps[giver][0]
		if i := slices.IndexFunc(moved, func(i *item) bool { return lostWith(i) != "" }); i >= 0 {
			worst = steps[giver][i]
			rule = code.ChangeDataLoss
			cost = "if " + worst.old.String() + " is deleted, " + lostWith(worst.old)
		}
		if isSilenced(rule, worst.new) {
			continue
		}
		c.log.Warn(rule, c.new.Fleet.Origin(cmp.Or(worst.new.owner.pos, worst.new.namePos())), "%s may delete %s%s before the new owner takes over: %s", giver.by.ID(), someOf(moved), c.where(), cost).
			Note(c.oldLine(giver.pos), "the old owner was here").Hint("%s", keepHint(worst.old))
	}
}

// checkReinstalls warns of each HelmRelease whose release Flux uninstalls.
func (c *comparison) checkReinstalls() {
	for _, old := range c.before.owners {
		if !old.isBy(apply.HelmRelease) || old.other != nil {
			continue
		}
		later := c.after.appliers[keyOfApplier(old.by)]
		if later == nil || later.Destination != old.by.Destination {
			continue
		}
		if cause := reinstallCause(old.by, later); cause != nil {
			c.log.Warn(code.ChangeEviction, c.new.Fleet.Origin(cause.Pos), "Flux uninstalls release %s%s and installs it anew, so all its pods stop", old.release.ID(), c.where()).
				Note(c.oldLine(old.pos), "it was here").Hint("keep the release's name, its namespaces and the name of its chart; releaseName fixes the first")
		}
	}
}

// keepHints say how to keep an object from each kind of applier.
var keepHints = map[apply.Kind]string{
	apply.Kustomization: "to keep it, first deploy it with the annotation " + fluxPrefix + "prune: disabled",
	apply.Application:   "to keep it, first deploy it with the annotation " + argoOptions + ": Prune=false,Delete=false",
}

// placeOfParent returns where the later revision has the nearest applier at or above one of the base.
func (c *comparison) placeOfParent(a *apply.Applier) tree.Pos {
	for ; a != nil; a = a.Parent {
		if later := c.after.appliers[keyOfApplier(a)]; later != nil {
			return c.new.Fleet.Origin(later.Pos())
		}
	}
	return c.after.pos
}
