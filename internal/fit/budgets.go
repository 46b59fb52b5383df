package fit

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
)

// checkBudgets reports the PodDisruptionBudgets under which a node cannot be drained.
func (x *index) checkBudgets() {
	budgetOf := map[*kube.Object]member{}
	for _, budget := range x.each("PodDisruptionBudget") {
		selector := budget.spec().Get("selector")
		found, complete := x.labelled().matching(budget.Namespace, selector)
		// A drain leaves the pods of a DaemonSet where they are.
		covered := slices.DeleteFunc(slices.Collect(found), func(w workload) bool { return !x.together(budget, w.member) || w.Kind == "DaemonSet" })
		if len(covered) == 0 {
			x.checkSelectsPods(budget, selector, "it protects nothing")
			continue
		}
		if complete && !budget.spec().HasUnknown() {
			x.checkAllowsEviction(budget, covered)
		}
		for _, w := range covered {
			if other, taken := budgetOf[w.Object]; taken && other.Name != budget.Name && x.pods.Replicas(w.Object).Most > 0 {
				x.log.Warn(code.Budget, selector.Pos, "%s and %s both cover the pods of %s, which then cannot be evicted, so their nodes cannot be drained", other, budget, w).
					Note(other.spec().At("selector"), "the other selects them here").Hint("narrow one of the selectors")
				break
			}
			budgetOf[w.Object] = budget
		}
	}
}

func (x *index) checkAllowsEviction(budget member, covered []workload) {
	typed, ok := budget.Typed.(*policyv1.PodDisruptionBudget)
	var count int64
	for _, w := range covered {
		replicas := x.pods.Replicas(w.Object)
		if replicas.Least == 0 && w.Kind != "Job" && w.Kind != "CronJob" && !w.Hook().IsSet() && (replicas.Most > 0 || !w.makesNoPods()) {
			return // How many pods there are is not known.
		}
		count += replicas.Least
	}
	if !ok || count == 0 {
		return
	}
	scaled := func(share *intstr.IntOrString) int64 {
		// The server has checked its form.
		n, _ := intstr.GetScaledValueFromIntOrPercent(share, int(count), true)
		return int64(n)
	}
	const format = "%s allows no eviction: %s is %s, and it covers %s, so no node that runs one can be drained"
	pods := display.Count(int(count), "pod")
	switch spec := typed.Spec; {
	case spec.MaxUnavailable != nil && scaled(spec.MaxUnavailable) == 0:
		x.log.Warn(code.Budget, budget.spec().At("maxUnavailable"), format, budget, "maxUnavailable", spec.MaxUnavailable, pods).Hint("set maxUnavailable: 1")
	case spec.MinAvailable != nil && scaled(spec.MinAvailable) >= count:
		x.log.Warn(code.Budget, budget.spec().At("minAvailable"), format, budget, "minAvailable", spec.MinAvailable, pods).
			Note(x.pods.Replicas(covered[0].Object).Pos, "the replicas of %s are set here", covered[0]).Hint("set maxUnavailable: 1 in its place, or run more replicas")
	}
}
