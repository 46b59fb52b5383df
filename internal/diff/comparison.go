package diff

import (
	"cmp"
	"slices"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/plan"
)

// comparison is that of one target. It serves one goroutine.
type comparison struct {
	*run
	// before and after are the target in each revision. One may be nil.
	before, after *target
	log           *report.Log
	changes       []plan.Change
	// explained are the references whose missing object has a finding here, so that check's own is not needed.
	explained []diag.Pos

	// kept are the objects that both revisions have, and arrivals those that only the later has.
	kept     []*step
	arrivals []*item
	// deleted are gone after the deploy. stale are the CRDs that Helm does not touch.
	deleted []*item
	stale   []pair[item]
	// leftBehind are those that an applier does not delete, and raced those that one may delete as they change hands.
	leftBehind []leftover
	raced      []*step
	// disputes are the objects that a release cannot take.
	disputes []dispute
	// touched has the new owners that have a change.
	touched map[*owner]bool

	// crds returns the definitions of the later revision's target.
	crds   func() map[groupKind]*kube.Object
	placer func() fit.Placer
	// poolFindings counts the findings that have listed the pods of a pool.
	poolFindings int
	indexes
}

func (r *run) compareTarget(p *targetPair) *comparison {
	c := &comparison{run: r, before: p.old, after: p.new, log: r.log.For(p.either().name), touched: map[*owner]bool{}}
	if r.ctx.Err() != nil || !c.isComparable() {
		return c
	}
	if c.after == nil {
		c.abandon(p.items)
		return c
	}
	c.crds = sync.OnceValue(func() map[groupKind]*kube.Object { return byDefinedKind(c.after.definitions()) })
	if c.after.cluster != nil {
		c.placer = sync.OnceValue(func() fit.Placer { return fit.NewPlacer(c.after.layers) })
		c.comparePlatforms()
		c.compareReleases()
	}

	matchBy(&p.items, func(i *item, _ bool) objectKey { return i.key })
	// The rules run in order, so the costly part is worked out ahead.
	parallel.Each(len(p.items.pairs), func(i int) {
		if objects := p.items.pairs[i]; !objects.new.Custom {
			c.differencesOf(objects)
		}
	})
	for _, objects := range p.items.all() {
		c.compareObjects(objects)
	}
	c.checkUpdates()
	c.checkStaleCRDs()
	c.checkDisputes()
	c.checkDeleted()
	c.checkRetargeted()
	c.checkStaleConfig()
	for _, s := range c.kept {
		c.listStep(s)
	}
	if c.before != nil {
		c.checkLeftBehind()
		c.checkRaced()
		c.checkReinstalls()
		c.listUnseen()
	}
	slices.SortStableFunc(c.changes, platformFirst)
	return c
}

func platformFirst(a, b plan.Change) int {
	order := []string{verdict.KindRelease, verdict.KindNode, verdict.KindPool, verdict.KindCluster}
	return cmp.Or(
		cmp.Compare(slices.Index(order, b.Kind), slices.Index(order, a.Kind)),
		cmp.Compare(a.Release, b.Release),
		cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Name, b.Name),
	)
}

const fixRemedy = "fix the errors, and vendor the charts of both revisions"

// isComparable reports whether both revisions of a cluster could be read. If not, it counts the cluster as unchecked.
func (c *comparison) isComparable() bool {
	t := cmp.Or(c.after, c.before)
	unread := func(t *target, s *side) bool {
		if t == nil {
			return s.Fleet.MayLackClusters()
		}
		return t.cluster.Incomplete
	}
	if t.kind != clusterTarget || !unread(c.before, c.old) && !unread(c.after, c.new) {
		return true
	}
	at := t.pos
	if c.after == nil {
		at = c.oldLine(at)
	}
	c.log.Unchecked(at, "the change to cluster "+t.name, "one of its revisions cannot be read", fixRemedy)
	return false
}

// abandon lists a target that has left the files. Nothing deploys it any more, so nothing is deleted.
func (c *comparison) abandon(items matcher[item]) {
	if c.before.cluster == nil {
		matchBy(&items, func(i *item, _ bool) objectKey { return i.key })
		for _, old := range items.olds {
			c.list(plan.Orphan, old)
		}
		return
	}
	c.add(plan.Change{Action: plan.Orphan, Kind: verdict.KindCluster, Name: c.before.name})
	hint := "uninstall its releases first, with installed: false; if it was only renamed, nothing is lost"
	if c.before.cluster.Platform.AKS != nil {
		hint = "run tofu destroy before you remove it; if it was only renamed, set aks.name to the old name and move its Terraform state"
	}
	c.log.Warn(code.ChangeLeftBehind, c.oldLine(c.before.pos), "cluster %s leaves the fleet, and keeps running", c.before.name).Hint("%s", hint)
}

func (c *comparison) add(change plan.Change) {
	change.Cluster = cmp.Or(c.after, c.before).title()
	c.changes = append(c.changes, change)
}

// list adds a change of an object that has no fields to show.
func (c *comparison) list(action plan.Action, i *item) {
	c.touched[cmp.Or(i.owner.other, i.owner)] = true
	c.touched[i.owner] = true
	c.add(c.changeOf(action, i))
}

func (c *comparison) changeOf(action plan.Action, i *item) plan.Change {
	change := plan.Change{Action: action, Kind: i.Kind, Name: c.mask().name(i.Name), Namespace: i.key.namespace}
	// The release of a chart that nothing releases is made up.
	if cmp.Or(c.after, c.before).isCluster() {
		change.Release = i.owner.releaseName()
	}
	return change
}

func (c *comparison) fields(differences []compare.Difference, of *kube.Object) []plan.Field {
	var fields []plan.Field
	for _, d := range differences {
		fields = append(fields, c.mask().field(d, of))
	}
	return fields
}

// where returns " in cluster NAME" for a message, or "" where the target is no cluster.
func (c *comparison) where() string {
	if !c.after.isCluster() {
		return ""
	}
	return " in " + report.ThisCluster
}
