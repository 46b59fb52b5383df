package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// spreadConstraints returns the topology spread constraints that the scheduler enforces.
func (w workload) spreadConstraints() []*tree.Node {
	var enforced []*tree.Node
	for _, constraint := range w.podSpec().Get("topologySpreadConstraints").Elements() {
		if constraint.Get("whenUnsatisfiable").Str() == string(corev1.DoNotSchedule) && !constraint.HasUnknown() {
			enforced = append(enforced, constraint)
		}
	}
	return enforced
}

// checkSkew checks a topology spread constraint. No domain may have more than maxSkew pods above the emptiest one. That
// sets no bound, unless one stays empty: there are fewer than minDomains, or one counts that the pods cannot run in.
func (p *placement) checkSkew(t *tenant, constraint *tree.Node) {
	skew, _ := constraint.Get("maxSkew").Int()
	selector := constraint.Get("labelSelector")
	// An empty selector counts no pods here.
	countsOwn := t.isSelectedBy(selector) && len(selector.Get("matchLabels").Entries())+len(selector.Get("matchExpressions").Elements()) > 0
	if t.reported || t.bound || t.Incomplete || t.replicas.Least < skew || !countsOwn || !p.listPools(t) {
		return
	}
	key := constraint.Get("topologyKey").Str()
	usable := p.domainsOf(t.reach, key)
	room := product(usable.most, skew)
	surges := constraint.Get("matchLabelKeys") == nil && pods.MustSurge(t.Object, t.replicas.Least)
	if room == 0 || t.replicas.Least < room || t.replicas.Least == room && !surges {
		return
	}
	why, at := p.emptyDomain(t, constraint, usable)
	var finding *report.Finding
	switch {
	case why == "":
		return
	case t.replicas.Least == room:
		finding = p.reportStuckRollout(t, "its topology spread has room for only its replicas")
	default:
		finding = p.reportRoom(t, "", code.Spread, t.replicas.Pos, "%s has %d replicas, and its topology spread leaves room for %d on each of %s", t, t.replicas.Least, skew, countOf(usable.most, key)).
			Hint("set nodeTaintsPolicy and nodeAffinityPolicy to Honor, keep minDomains within the domains that there are, or use whenUnsatisfiable: ScheduleAnyway")
	}
	finding.Note(constraint.Pos, "the constraint is here").Note(at, "%s", why)
}

// emptyDomain says why the scheduler counts a domain that stays empty, or returns "".
func (p *placement) emptyDomain(t *tenant, constraint *tree.Node, usable domains) (why string, at tree.Pos) {
	key := constraint.Get("topologyKey").Str()
	if least, _ := constraint.Get("minDomains").Int(); least > usable.most {
		return "with fewer domains than minDomains, the emptiest counts as having no pods", constraint.At("minDomains")
	}
	counted := *t.demands
	counted.volumes = nil
	if constraint.Get("nodeAffinityPolicy").Str() == string(corev1.NodeInclusionPolicyIgnore) {
		counted.terms = [][]requirement{nil}
	}
	if constraint.Get("nodeTaintsPolicy").Str() != string(corev1.NodeInclusionPolicyHonor) {
		counted.tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}
	all := p.reachOf(&counted)
	if !p.list(all) || len(all.fits) == len(t.reach.fits) {
		return "", at
	}
	isUsable := func(one fitting) bool {
		_, found := slices.BinarySearchFunc(t.reach.fits, one.index, func(f fitting, index int) int { return f.index - index })
		return found
	}
	for _, f := range all.fits {
		if f.sure && f.Count.Least > 0 && !isUsable(f) && isApart(f.Pool, key, usable) {
			return f.Noun + " " + f.Name + " takes none of the pods, and still counts as an empty domain", f.Pos
		}
	}
	return "", at
}

// isApart reports whether a pool's nodes are surely in none of the usable domains.
func isApart(p *pool.Pool, key string, usable domains) bool {
	values := valuesOf(p, key)
	if values == nil {
		return key == corev1.LabelHostname
	}
	isUsable := func(value string) bool { return usable.values[value] }
	return (usable.exact || key == corev1.LabelHostname) && !slices.ContainsFunc(values, isUsable)
}
