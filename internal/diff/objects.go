package diff

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// step is what happens to an object that both revisions have.
type step struct {
	pair[item]
	differences []compare.Difference
	// action is an update unless the object is made anew. It is empty where nothing is listed.
	action   plan.Action
	restarts bool
	// refused says that the deploy fails at this object.
	refused bool
}

func (c *comparison) compareObjects(p pair[item]) {
	switch {
	case p.old == nil:
		c.arrive(p.new)
	case p.new == nil:
		c.leave(p.old)
	default:
		c.stay(p)
	}
}

func (c *comparison) stay(p pair[item]) {
	s := &step{pair: p, differences: c.differencesOf(p)}
	if len(s.differences) > 0 {
		s.action = plan.Update
	}
	c.kept = append(c.kept, s)
	sameOwner := p.old.owner.other == p.new.owner || !p.old.owner.isHelm() && !p.new.owner.isHelm() && p.old.owner.by == nil
	isHelmfiles := p.new.owner.isHelm() && p.new.owner.by == nil && !p.new.owner.adopts
	switch {
	case !sameOwner && p.old.owner.by != nil && !isHelmfiles:
		c.moveBetweenAppliers(s)
	case !sameOwner || p.old.role != p.new.role:
		c.handOver(s)
	case s.action == "":
	case p.new.role == hook:
		c.changeHook(s)
	case p.new.role == inCRDsFolder:
		c.stale = append(c.stale, p)
	}
	if s.action != "" {
		c.touched[p.new.owner] = true
	}
}

func (c *comparison) differencesOf(p pair[item]) []compare.Difference {
	if p.new.Custom {
		return compare.Objects(p.old.Object, p.new.Object, c.schemaOf(p.new.Object))
	}
	return c.differences.Get([2]*tree.Node{p.old.Defaulted, p.new.Defaulted}, func() []compare.Difference {
		return compare.Objects(p.old.Object, p.new.Object, nil)
	})
}

// definitionOf returns the CRD that the later revision has for an object, or nil.
func (c *comparison) definitionOf(o *kube.Object) *kube.Object {
	kind := groupKindOf(o)
	return cmp.Or(c.crds()[kind], c.new.crds()[kind])
}

func (c *comparison) schemaOf(o *kube.Object) *tree.Node {
	definition := c.definitionOf(o)
	if definition == nil {
		return nil
	}
	return crd.VersionFor(o, definition).Get("schema", "openAPIV3Schema")
}

func (c *comparison) listStep(s *step) {
	if s.action == "" {
		return
	}
	change := c.changeOf(s.action, s.new)
	change.Restarts = s.restarts && !s.refused
	change.Fields = c.fields(s.differences, s.new.Object)
	c.hideUnrenderedValues(s, change.Fields)
	if s.old.owner.id() != s.new.owner.id() && (s.old.owner.isHelm() || s.new.owner.isHelm()) {
		change.Fields = slices.Insert(change.Fields, 0, plan.Field{Path: "release", Old: releaseOrNil(s.old), New: releaseOrNil(s.new)})
	}
	c.add(change)
}

func releaseOrNil(i *item) any {
	if !i.owner.isHelm() {
		return nil
	}
	return i.owner.id()
}

// mayHave reports whether the other revision may have an object that it does not show. If so, it counts that as unchecked.
func (c *comparison) mayHave(i *item, own, other *side, otherTarget *target) bool {
	counterpart := i.owner.other
	switch {
	case otherTarget == nil:
		return false
	case counterpart == nil && !otherTarget.mayLackOwners && !otherTarget.mayHide(i.owner.by):
		return false
	case counterpart != nil && !counterpart.mayHave(i) && (!counterpart.isPlain || !c.lacksPlain(other, own)):
		return false
	}
	what := "the list of objects that are created and deleted"
	if i.owner.isHelm() && c.after.isCluster() {
		what = "the list of objects that release " + i.owner.release.Name + " creates and deletes"
	}
	later := i.owner.pos
	if own == c.old {
		later = c.placeOfLater(i.owner)
	}
	at := cmp.Or(later, c.after.pos, own.Fleet.Origin(i.Node.Pos))
	c.log.Unchecked(c.new.Fleet.Origin(at), what, "one of the revisions is not known in full", fixRemedy)
	return true
}

func (c *comparison) lacksPlain(s, other *side) bool {
	return c.unreadable.Get(s, func() bool { return s.Fleet.PlainIncomplete() && s.hasNewlyUnreadableFile(other) })
}

func (c *comparison) arrive(i *item) {
	c.arrivals = append(c.arrivals, i)
	upgraded := i.owner.other != nil
	if c.mayHave(i, c.new, c.old, c.before) || upgraded && i.role == hook && !i.runsOnUpgrade() {
		return
	}
	existing := c.oldByKey()[i.key]
	switch {
	case existing == nil || !existing.stays():
		if upgraded && i.role == inCRDsFolder && !i.owner.createsCRDs {
			c.stale = append(c.stale, pair[item]{new: i})
		}
	case i.role == inCRDsFolder:
		return // Helm skips a CRD that exists.
	case existing.role == inCRDsFolder && i.role == managed && i.owner.isHelm() && !i.owner.adopts:
		c.disputes = append(c.disputes, dispute{pair[item]{existing, i}, nobodys})
	}
	c.list(plan.Create, i)
}

func (c *comparison) leave(old *item) {
	if c.mayHave(old, c.old, c.new, c.after) {
		return
	}
	upgraded := old.owner.other != nil
	switch {
	case old.role == hook && !old.stays():
		if upgraded {
			c.list(plan.Delete, old)
		}
	case old.owner.by != nil && old.role == managed:
		c.leaveApplier(old)
	case c.isAbandoned(old.owner), old.isKept(), old.inUpdatedCRDs:
		c.list(plan.Orphan, old)
	case old.role == managed:
		c.list(plan.Delete, old)
		c.deleted = append(c.deleted, old)
	case c.newByKey()[old.key] != nil:
		// Another release has the same CRD or hook.
	default:
		c.list(plan.Orphan, old)
		if upgraded {
			c.reportUntouched(old)
		}
	}
}

// reportUntouched reports a hook or a CRD of crds/ that leaves its chart.
func (c *comparison) reportUntouched(old *item) {
	if old.role == inCRDsFolder {
		c.stale = append(c.stale, pair[item]{old: old})
		return
	}
	// A hook with its version in its name leaves one behind at each upgrade, by design.
	if c.successorOf(old) == nil {
		c.warnOfRemoval(code.ChangeLeftBehind, old, "the hook %s leaves its chart, and stays%s", old, c.where()).
			Hint("delete it with kubectl; helm.sh/hook-delete-policy: hook-succeeded removes a hook once it has run")
	}
}

// placeOfLater returns where the later revision has an owner of the base, or else where the base has it.
func (c *comparison) placeOfLater(old *owner) tree.Pos {
	if old.other != nil {
		return old.other.pos
	}
	return c.old.Fleet.Origin(old.pos)
}
