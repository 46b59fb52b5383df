package admission

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// breach is how a container or a pod is outside one item of a LimitRange.
type breach struct {
	// text continues a sentence about the container.
	text     string
	resource corev1.ResourceName
	// written is requests or limits, and bound is min, max or maxLimitRequestRatio.
	written, bound string
	// unset says that a default from elsewhere would mend it.
	unset bool
}

// checkLimitRanges returns the workloads whose pods are refused, or cannot be judged further.
func (c *checker) checkLimitRanges() map[*kube.Object]bool {
	refused := map[*kube.Object]bool{}
	for _, o := range c.Objects {
		ranges := c.Pods.LimitRanges(o.Namespace)
		if len(ranges) == 0 {
			continue
		}
		pod := c.Pods.Pod(o)
		// Defaults from a range that may not apply leave the pod's resources in doubt.
		if slices.ContainsFunc(ranges, func(rule *kube.Object) bool { return !c.governs(rule, o) }) {
			refused[o] = pod != nil && pod.Range != nil
			continue
		}
		refused[o] = pod != nil && c.defaultsClash(o, pod)
		for _, limitRange := range ranges {
			if limitRange.Incomplete || limitRange.Defaulted.Get("spec").HasUnknown() {
				continue
			}
			nodes := limitRange.Defaulted.Get("spec", "limits").Elements()
			for i, item := range limitRange.Typed.(*corev1.LimitRange).Spec.Limits {
				r := rangeItem{item, limitRange, nodes[i]}
				if item.Type == corev1.LimitTypePersistentVolumeClaim {
					c.checkClaimSizes(o, r)
				} else if pod != nil && !refused[o] {
					refused[o] = c.isOutside(o, pod, r)
				}
			}
		}
	}
	return refused
}

// rangeItem is one item of a LimitRange's limits.
type rangeItem struct {
	corev1.LimitRangeItem
	of   *kube.Object
	node *tree.Node
}

// defaultsClash reports a request that is above the limit which a LimitRange fills in.
func (c *checker) defaultsClash(o *kube.Object, pod *pods.Pod) bool {
	if pod.Range == nil {
		return false
	}
	for _, container := range pod.Containers() {
		for _, name := range names(container.Resources.Requests) {
			request := container.Resources.Requests[name]
			limit, limited := container.Resources.Limits[name]
			if !limited || request.Cmp(limit) <= 0 {
				continue
			}
			r := refusal{of: o, resource: "pods", code: code.LimitRange, at: pods.ResourcePos(container.Node, name, "requests")}
			c.report(r, "the API server refuses %s: container %s requests %s of %s, above the limit of %s that it gets by default", podsOf(o), container.Name, &request, name, &limit).
				Note(namePos(pod.Range), "%s gives that limit", title(pod.Range)).Hint("give the container a %s limit of its own", name)
			return true
		}
	}
	return false
}

// isOutside reports a pod that is outside an item, and returns whether it is.
func (c *checker) isOutside(o *kube.Object, pod *pods.Pod, item rangeItem) bool {
	judge := func(subject string, resources corev1.ResourceRequirements, holder *tree.Node) bool {
		b, found := item.findBreach(resources)
		if !found || b.unset && c.Unchecked {
			return false
		}
		r := refusal{of: o, resource: "pods", code: code.LimitRange}
		r.at = pods.ResourcePos(holder, b.resource, b.written, "requests", "limits")
		c.report(r, "%s refuses %s: %s %s", title(item.of), podsOf(o), subject, b.text).
			Note(item.node.At(b.bound, string(b.resource)), "the bound is set here").Hint("keep the %s within the range, or widen it", b.written)
		return true
	}
	switch item.Type {
	case corev1.LimitTypeContainer:
		return slices.ContainsFunc(pod.Containers(), func(container pods.Container) bool {
			return judge("container "+container.Name, container.Resources, container.Node)
		})
	case corev1.LimitTypePod:
		options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		whole := corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod.Pod, options), Limits: resourcehelper.PodLimits(pod.Pod, options)}
		containers := pod.Containers()
		return len(containers) > 0 && judge("the pod as a whole", whole, containers[len(containers)-1].Node)
	}
	return false
}

func names(list corev1.ResourceList) []corev1.ResourceName { return slices.Sorted(maps.Keys(list)) }

// findBreach applies the bounds of the plugin LimitRanger.
func (item rangeItem) findBreach(r corev1.ResourceRequirements) (breach, bool) {
	for _, name := range names(item.Min) {
		least := item.Min[name]
		request, requested := r.Requests[name]
		limit, limited := r.Limits[name]
		switch {
		case !requested:
			return breach{fmt.Sprintf("requests no %s, and the least is %s", name, &least), name, "requests", "min", true}, true
		case request.Cmp(least) < 0:
			return breach{fmt.Sprintf("requests %s of %s, and the least is %s", &request, name, &least), name, "requests", "min", false}, true
		case limited && limit.Cmp(least) < 0:
			return breach{fmt.Sprintf("has a %s limit of %s, and the least is %s", name, &limit, &least), name, "limits", "min", false}, true
		}
	}
	for _, name := range names(item.Max) {
		most := item.Max[name]
		request := r.Requests[name]
		limit, limited := r.Limits[name]
		switch {
		case !limited:
			return breach{fmt.Sprintf("has no %s limit, and the most is %s", name, &most), name, "limits", "max", true}, true
		case limit.Cmp(most) > 0:
			return breach{fmt.Sprintf("has a %s limit of %s, and the most is %s", name, &limit, &most), name, "limits", "max", false}, true
		case request.Cmp(most) > 0:
			return breach{fmt.Sprintf("requests %s of %s, and the most is %s", &request, name, &most), name, "requests", "max", false}, true
		}
	}
	for _, name := range names(item.MaxLimitRequestRatio) {
		most := item.MaxLimitRequestRatio[name]
		request := r.Requests[name]
		limit := r.Limits[name]
		b := breach{resource: name, written: "limits", bound: "maxLimitRequestRatio"}
		if request.IsZero() || limit.IsZero() {
			b.text = fmt.Sprintf("needs both a request and a limit of %s, at most %s times apart", name, &most)
			b.unset = true
			return b, true
		}
		// The margin keeps rounding from tipping an exact ratio over.
		if limit.AsApproximateFloat64() > request.AsApproximateFloat64()*most.AsApproximateFloat64()*(1+1e-9) {
			b.text = fmt.Sprintf("has a %s limit of %s, more than %s times its request of %s", name, &limit, &most, &request)
			return b, true
		}
	}
	return breach{}, false
}

func (c *checker) checkClaimSizes(o *kube.Object, item rangeItem) {
	least, hasMin := item.Min[corev1.ResourceStorage]
	most, hasMax := item.Max[corev1.ResourceStorage]
	for _, one := range c.claimsOf(o) {
		size, at, known := one.size()
		r := refusal{of: o, resource: "persistentvolumeclaims", code: code.LimitRange, at: at}
		switch {
		case known && hasMin && size.Cmp(least) < 0:
			c.report(r, "%s refuses the claim of %s in %s: the least is %s", title(item.of), &size, title(o), &least).Note(item.node.At("min"), "the bound is set here")
		case known && hasMax && size.Cmp(most) > 0:
			c.report(r, "%s refuses the claim of %s in %s: the most is %s", title(item.of), &size, title(o), &most).Note(item.node.At("max"), "the bound is set here")
		}
	}
}
