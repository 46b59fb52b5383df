package diff

import (
	"slices"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// changedEKS compares two descriptions. Slipway does not change such a cluster, so nothing here is an error.
func (c *comparison) changedEKS() verdict.Verdict {
	var v verdict.Verdict
	settings := func(t *target) *tree.Node {
		n := t.block().Without("nodeGroups", "fargateProfiles")
		if written := n.Get("kubernetesVersion"); written != nil {
			n.Set("kubernetesVersion", tree.NewString(written.Text, written.Pos))
		}
		return n
	}
	differences := compare.Trees(settings(c.before), settings(c.after))
	v.Add(plan.Update, verdict.KindCluster, c.after.name, differences)
	for _, d := range compare.Under(differences, "kubernetesVersion") {
		before, knowsOld := version.Parse(d.Old.Str())
		after, knowsNew := version.Parse(d.New.Str())
		if knowsOld && knowsNew && (after.Minor < before.Minor || after.Minor > before.Minor+1) {
			v.Warn(code.ChangePlatform, d, "the version of %s goes from %s to %s, and EKS upgrades by one minor version at a time", report.ThisCluster, d.Old.Text, d.New.Text).
				Safely("if the cluster has this version already, merge the change as it is")
		}
	}

	groups := matcher[tree.Node]{olds: c.before.nodeGroups(), news: c.after.nodeGroups()}
	matchBy(&groups, func(group *tree.Node, _ bool) string { return group.Get("name").Str() })
	for _, p := range groups.all() {
		name := p.either().Get("name").Str()
		switch {
		case p.old == nil:
			v.Add(plan.Create, verdict.KindPool, name, nil)
		case p.new == nil:
			v.Add(plan.Delete, verdict.KindPool, name, nil)
			if len(c.tenants(name)) > 0 {
				at := compare.Difference{OldPos: p.old.At("name"), NewPos: c.after.block().At("nodeGroups")}
				v.Warn(code.ChangeEviction, at, "pool %s leaves %s, and its pods are evicted", name, report.ThisCluster).
					Safely("drain it first, once the other pools have room for its pods").Stops(name)
			}
		default:
			v.Add(plan.Update, verdict.KindPool, name, compare.Trees(p.old, p.new))
		}
	}
	return v
}

// nodeGroups returns the node groups, with their final labels and taints, and the Fargate profiles.
func (t *target) nodeGroups() []*tree.Node {
	traits := t.traits()
	var groups []*tree.Node
	for _, group := range t.block().Get("nodeGroups").Elements() {
		group = group.Without("profile", "labels", "taints", "annotations", "allocatable")
		group.Fields = append(group.Fields, traits(group.Get("name").Str()).Entries()...)
		groups = append(groups, group)
	}
	return slices.Concat(groups, t.block().Get("fargateProfiles").Elements())
}
