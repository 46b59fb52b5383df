package diff

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
)

// This file is about what a change of pools, labels and taints does to the pods that run.

// maxPoolFindings bounds the pools of one cluster whose pods are looked into, since each costs a pass over the workloads.
const maxPoolFindings = 50

// tenants returns the workloads of the base that can run on its pool of a name, and that the later revision still has.
func (c *comparison) tenants(name string) []*item {
	i := slices.IndexFunc(c.before.cluster.Platform.Pools, func(p pool.Pool) bool { return p.Name == name })
	if i < 0 {
		return nil
	}
	return c.thatFit(c.running(), c.before.cluster.Platform.Pools[i:i+1])
}

// running returns the workloads of the base that the later revision has too.
func (c *comparison) running() []*item {
	if c.workloads == nil {
		c.workloads = []*item{}
		for _, old := range c.before.items {
			if _, template := old.Pod(); template != nil && keepsPodsRunning(old) && c.newByKey()[old.key] != nil {
				c.workloads = append(c.workloads, old)
			}
		}
	}
	return c.workloads
}

// thatFit returns the workloads that one of the pools may take.
func (c *comparison) thatFit(workloads []*item, pools []pool.Pool) []*item {
	return slices.DeleteFunc(slices.Clone(workloads), func(w *item) bool { return !c.placer().MayRun(w.Object, pools) })
}

func namesOf(items []*item) string {
	var names []string
	for _, i := range items {
		names = append(names, i.String())
	}
	return display.Some(names, 6)
}

func (c *comparison) noteTenants(finding *report.Finding, name string) {
	c.poolFindings++
	if c.poolFindings > maxPoolFindings {
		return
	}
	// A DaemonSet's pods go with their nodes.
	tenants := slices.DeleteFunc(c.tenants(name), func(i *item) bool { return i.is("DaemonSet") })
	if len(tenants) > 0 {
		finding.Note(report.Pos{}, "pods of %s may run there", namesOf(tenants))
	}
}

// poolChange is a pool whose nodes go, or get other labels or taints.
type poolChange struct {
	pair[pool.Pool]
	// oldPos and newPos are the first label or taint that changes, or else the pool.
	oldPos, newPos report.Pos
}

func (c *comparison) changedPools() []poolChange {
	pointers := func(t *target) []*pool.Pool {
		var all []*pool.Pool
		for i := range t.cluster.Platform.Pools {
			all = append(all, &t.cluster.Platform.Pools[i])
		}
		return all
	}
	pools := matcher[pool.Pool]{olds: pointers(c.before), news: pointers(c.after)}
	matchBy(&pools, func(p *pool.Pool, _ bool) string { return p.Name })
	var changes []poolChange
	for _, p := range pools.all() {
		switch {
		case p.old == nil || p.old.Incomplete || p.new != nil && p.new.Incomplete:
		case p.new == nil:
			changes = append(changes, poolChange{p, p.old.Pos, c.after.poolList()})
		default:
			if change, changed := firstChangeOf(p); changed {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

// firstChangeOf finds a taint that a pool gains, or a label that it loses.
func firstChangeOf(p pair[pool.Pool]) (poolChange, bool) {
	if taints := gainedTaints(p); len(taints) > 0 {
		return poolChange{p, p.old.Pos, taints[0].Pos}, true
	}
	later := map[string]pool.Entry{}
	for _, label := range p.new.Labels {
		later[label.Key] = label
	}
	for _, label := range p.old.Labels {
		if now, kept := later[label.Key]; !kept || now.Value != label.Value {
			return poolChange{p, label.Pos, cmp.Or(now.Pos, p.new.Pos)}, true
		}
	}
	// A pod may also ask for a label to be absent.
	return poolChange{p, p.old.Pos, p.new.Pos}, len(p.new.Labels) != len(p.old.Labels)
}

func gainedTaints(p pair[pool.Pool]) []pool.Taint {
	return slices.DeleteFunc(slices.Clone(p.new.Taints), func(t pool.Taint) bool {
		return slices.ContainsFunc(p.old.Taints, func(old pool.Taint) bool { return old.String() == t.String() })
	})
}

func (c *comparison) checkPlacement() {
	changes := c.changedPools()
	if len(changes) == 0 || len(c.running()) == 0 {
		return
	}
	stranded := c.stranded()
	for i, change := range changes {
		if i == maxPoolFindings {
			c.log.Unchecked(change.newPos, "the pods of "+display.Count(len(changes)-i, "further pool")+" of cluster "+c.after.name, "too many pools change at once", "change fewer pools at a time")
			return
		}
		tenants := c.thatFit(c.running(), []pool.Pool{*change.old})
		if change.new != nil {
			c.checkEvictions(change, tenants)
			c.checkDaemons(change, tenants)
		}
		here := slices.DeleteFunc(tenants, func(i *item) bool { return !stranded[i] })
		for _, i := range here {
			delete(stranded, i)
		}
		c.reportStranded(change, here)
	}
}

// stranded returns the workloads that no pool of the later revision takes, though they ask for what they did.
func (c *comparison) stranded() map[*item]bool {
	stranded := map[*item]bool{}
	for _, old := range c.running() {
		placed := c.placer().Places(c.newByKey()[old.key].Object) || c.placer().Places(old.Object)
		stranded[old] = !placed && !old.is("DaemonSet") && c.placer().HasPools()
	}
	return stranded
}

func (c *comparison) reportStranded(change poolChange, workloads []*item) {
	if len(workloads) == 0 {
		return
	}
	// check knows the doubts, such as a NodePool that may come from elsewhere.
	severity := diag.Warning
	if poolErrors(c.new.Findings, c.after.name) > poolErrors(c.old.Findings, c.before.name) {
		severity = diag.Error
	}
	what := "this change to"
	if change.new == nil {
		what = "the removal of"
	}
	c.log.Add(severity, code.ChangeNoPool, change.newPos, "after %s %s %s, new pods of %s have nowhere to go in %s", what, change.old.Noun, change.old.Name, namesOf(workloads), report.ThisCluster).
		Note(c.oldLine(change.oldPos), "it was here").
		Hint("first change their selectors or tolerations, or add a pool that takes them")
}

// poolErrors counts the workloads of a cluster that check is sure have no pool.
func poolErrors(findings diag.List, cluster string) int {
	count := 0
	for _, d := range findings {
		if code.Code(d.Code) == code.NoPool && d.Severity == diag.Error && slices.Contains(d.Clusters, cluster) {
			count++
		}
	}
	return count
}

func (c *comparison) checkEvictions(change poolChange, tenants []*item) {
	for _, taint := range gainedTaints(change.pair) {
		if taint.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		evicted := slices.DeleteFunc(slices.Clone(tenants), func(i *item) bool { return outlasts(i, taint) })
		if len(evicted) > 0 {
			c.log.Warn(code.ChangeEviction, taint.Pos, "the taint %s evicts the pods of %s from %s %s of %s", taint, namesOf(evicted), change.old.Noun, change.old.Name, report.ThisCluster).
				Note(c.oldLine(change.old.Pos), "it did not have the taint").
				Hint("deploy a toleration first; or use NoSchedule and drain, which respects disruption budgets")
		}
	}
}

// outlasts reports whether a workload's running pods tolerate a NoExecute taint for good.
func outlasts(i *item, taint pool.Taint) bool {
	template, node := i.Pod()
	return node.Get("spec", "tolerations").HasUnknown() || slices.ContainsFunc(template.Spec.Tolerations, func(t corev1.Toleration) bool {
		matches := (t.Key == "" || t.Key == taint.Key) && (t.Operator == corev1.TolerationOpExists || t.Value == taint.Value)
		return matches && (t.Effect == "" || t.Effect == taint.Effect) && t.TolerationSeconds == nil
	})
}

// checkDaemons finds the DaemonSets that no longer select a pool. Their controller deletes the pods there.
func (c *comparison) checkDaemons(change poolChange, tenants []*item) {
	relabelled := *change.new
	relabelled.Taints = change.old.Taints
	var later []*item
	for _, old := range tenants {
		if old.is("DaemonSet") {
			later = append(later, c.newByKey()[old.key])
		}
	}
	staying := c.thatFit(later, []pool.Pool{relabelled})
	leaving := slices.DeleteFunc(later, func(i *item) bool { return slices.Contains(staying, i) })
	if len(leaving) > 0 {
		c.log.Warn(code.ChangeEviction, change.newPos, "%s no longer selects %s %s of %s, so its pods there are deleted", namesOf(leaving), change.old.Noun, change.old.Name, report.ThisCluster).
			Note(c.oldLine(change.oldPos), "it was here").
			Hint("if they must stay, keep the label, or change the DaemonSet's selector with it")
	}
}
