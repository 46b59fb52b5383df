package admission

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// quota is a ResourceQuota, with what the objects use of it.
type quota struct {
	*kube.Object
	spec corev1.ResourceQuotaSpec
	// uses holds the shares of each resource that the quota limits.
	uses map[corev1.ResourceName][]use
}

// use is one object's share of a resource.
type use struct {
	by *kube.Object
	// resource is that of the requests that take the share.
	resource string
	// each is the share of one pod, claim or object, and count how many of those surely exist together.
	each  resource.Quantity
	count int64
	at    tree.Pos
}

func (u use) total() resource.Quantity {
	total := u.each.DeepCopy()
	total.Mul(u.count)
	return total
}

// checkQuotas passes over the pods that a LimitRange has refused.
func (c *checker) checkQuotas(refused map[*kube.Object]bool) {
	var quotas []*quota
	byNamespace := map[string][]*quota{}
	for _, o := range c.Objects {
		if typed, ok := o.Typed.(*corev1.ResourceQuota); ok && !o.Defaulted.Get("spec").HasUnknown() {
			q := &quota{Object: o, spec: typed.Spec, uses: map[corev1.ResourceName][]use{}}
			quotas = append(quotas, q)
			byNamespace[o.Namespace] = append(byNamespace[o.Namespace], q)
		}
	}
	seen := map[identity]bool{}
	for _, o := range c.Objects {
		id := identityOf(o)
		if len(byNamespace[o.Namespace]) == 0 || o.Name != "" && seen[id] {
			continue
		}
		seen[id] = true
		for _, q := range byNamespace[o.Namespace] {
			if !c.governs(q.Object, o) {
				continue
			}
			if pod := c.Pods.Pod(o); pod != nil && !refused[o] && q.covers(pod) {
				refused[o] = !c.addPods(q, o, pod)
			}
			if len(q.spec.Scopes) == 0 && q.spec.ScopeSelector == nil {
				c.addObject(q, o)
			}
		}
	}
	for _, q := range quotas {
		c.checkUses(q)
	}
}

func (q *quota) add(name corev1.ResourceName, u use) {
	if _, limited := q.spec.Hard[name]; limited && u.each.Sign() > 0 {
		q.uses[name] = append(q.uses[name], u)
	}
}

func number(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

// addPods counts a workload's pods. It returns false if the quota refuses them for what they leave unset.
func (c *checker) addPods(q *quota, o *kube.Object, pod *pods.Pod) bool {
	if c.lacksResources(q, o, pod) {
		return false
	}
	replicas := c.Pods.Replicas(o)
	share := func(each resource.Quantity, at tree.Pos) use { return use{o, "pods", each, replicas.Least, at} }
	counted := share(number(1), cmp.Or(replicas.Pos, namePos(o)))
	q.add(corev1.ResourcePods, counted)
	q.add("count/pods", counted)
	for name, amount := range pod.Requests {
		q.add("requests."+name, share(amount, pod.PosOf(name)))
		if !strings.Contains(string(name), "/") {
			q.add(name, share(amount, pod.PosOf(name)))
		}
	}
	for name, amount := range pod.Limits() {
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
			q.add("limits."+name, share(amount, pod.LimitPosOf(name)))
		}
	}
	return true
}

// lacksResources reports a container that does not set the CPU or memory which the quota counts.
func (c *checker) lacksResources(q *quota, o *kube.Object, pod *pods.Pod) bool {
	if pod.Spec.Resources != nil || c.Unchecked {
		return false
	}
	for _, container := range pod.Containers() {
		var lacking []string
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			_, requested := container.Resources.Requests[name]
			_, limited := container.Resources.Limits[name]
			if !requested && (q.limits(name) || q.limits("requests."+name)) {
				lacking = append(lacking, "requests."+string(name))
			}
			if !limited && q.limits("limits."+name) {
				lacking = append(lacking, "limits."+string(name))
			}
		}
		if len(lacking) > 0 {
			r := refusal{of: o, resource: "pods", code: code.Quota, at: container.Node.At("resources")}
			c.report(r, "%s refuses %s: container %s does not set %s", title(q.Object), podsOf(o), container.Name, display.And(lacking)).
				Note(q.Defaulted.At("spec", "hard"), "the quota counts them here").Hint("set them under resources, or give the namespace a LimitRange with defaults")
			return true
		}
	}
	return false
}

func (q *quota) limits(name corev1.ResourceName) bool {
	_, limited := q.spec.Hard[name]
	return limited
}

// addObject counts an object itself, and the claims that it makes.
func (c *checker) addObject(q *quota, o *kube.Object) {
	plural := c.resourceOf(o)
	own := use{by: o, resource: plural, each: number(1), count: 1, at: namePos(o)}
	if o.Hook().IsSet() {
		own.count = 0 // It may be gone before the next one comes.
	}
	group := groupKindOf(o).group
	switch {
	case o.Kind == "Pod", o.Kind == "PersistentVolumeClaim", o == q.Object:
	case group == "":
		q.add(corev1.ResourceName(plural), own)
		q.add(corev1.ResourceName("count/"+plural), own)
	default:
		q.add(corev1.ResourceName("count/"+plural+"."+group), own)
	}
	if service, ok := o.Typed.(*corev1.Service); ok {
		own.at = o.Defaulted.At("spec", "type")
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
			q.add(corev1.ResourceServicesLoadBalancers, own)
		}
		own.each = number(nodePortsOf(service))
		q.add(corev1.ResourceServicesNodePorts, own)
	}
	for _, one := range c.claimsOf(o) {
		size, at, _ := one.size()
		counted := use{o, "persistentvolumeclaims", number(1), one.count * own.count, at}
		sized := counted
		sized.each = size
		ofClass := corev1.ResourceName(one.spec.Get("storageClassName").Str() + ".storageclass.storage.k8s.io/")
		q.add("count/persistentvolumeclaims", counted)
		for _, prefix := range []corev1.ResourceName{"", ofClass} {
			q.add(prefix+corev1.ResourcePersistentVolumeClaims, counted)
			q.add(prefix+corev1.ResourceRequestsStorage, sized)
		}
	}
}

func nodePortsOf(service *corev1.Service) int {
	spec := service.Spec
	allocates := spec.AllocateLoadBalancerNodePorts == nil || *spec.AllocateLoadBalancerNodePorts
	count := 0
	for _, port := range spec.Ports {
		if spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer && (allocates || port.NodePort != 0) {
			count++
		}
	}
	return count
}

// checkUses reports the first resource that the quota has too little of.
func (c *checker) checkUses(q *quota) {
	totals := map[corev1.ResourceName]resource.Quantity{}
	for _, name := range names(q.spec.Hard) {
		if c.refusesOne(q, name) {
			return
		}
		total, largest := c.sum(q, name)
		totals[name] = total
		if hard := q.spec.Hard[name]; total.Cmp(hard) > 0 {
			r := refusal{of: largest.by, resource: largest.resource, code: code.Quota, at: largest.at}
			if largest.count > 1 {
				r.at = c.Pods.Replicas(largest.by).Pos
			}
			share := largest.total()
			c.report(r, "%s allows %s of %s, and its namespace needs %s, of which %s takes %s", title(q.Object), &hard, name, &total, title(largest.by), &share).
				Note(q.posOf(name), "the quota is set here").Hint("ask for less, or raise the quota")
			return
		}
	}
	c.checkSurges(q, totals)
}

func (q *quota) posOf(name corev1.ResourceName) tree.Pos {
	return q.Defaulted.At("spec", "hard", string(name))
}

// refusesOne reports the objects that are each too much for the quota by themselves, and returns whether there are any.
func (c *checker) refusesOne(q *quota, name corev1.ResourceName) bool {
	hard := q.spec.Hard[name]
	found := false
	for _, u := range q.uses[name] {
		if u.each.Cmp(hard) <= 0 {
			continue
		}
		found = true
		subject := title(u.by)
		if u.resource == "pods" {
			subject = podsOf(u.by)
		}
		c.report(refusal{of: u.by, resource: u.resource, code: code.Quota, at: u.at}, "%s refuses %s: it allows %s of %s in all, and one takes %s", title(q.Object), subject, &hard, name, &u.each).
			Note(q.posOf(name), "the quota is set here").Hint("ask for less, or raise the quota")
	}
	return found
}

// sum returns what is surely used of a resource, and the largest share of that. Of loose files, it takes the one that uses most.
func (c *checker) sum(q *quota, name corev1.ResourceName) (total resource.Quantity, largest use) {
	sums := map[string]resource.Quantity{}
	largestIn := map[string]use{}
	for _, u := range q.uses[name] {
		file := ""
		if c.Loose {
			file = u.by.Node.Pos.File
		}
		share := u.total()
		sum := sums[file].DeepCopy()
		sum.Add(share)
		sums[file] = sum
		if share.Cmp(largestIn[file].total()) >= 0 {
			largestIn[file] = u
		}
		if sum.Cmp(total) >= 0 {
			total = sum
			largest = largestIn[file]
		}
	}
	return total, largest
}

// checkSurges warns of the Deployments whose rollout needs one pod more than the quota has left.
func (c *checker) checkSurges(q *quota, totals map[corev1.ResourceName]resource.Quantity) {
	warned := map[*kube.Object]bool{}
	for _, name := range names(q.spec.Hard) {
		hard := q.spec.Hard[name]
		for _, u := range q.uses[name] {
			needed := totals[name].DeepCopy()
			needed.Add(u.each)
			if u.resource != "pods" || warned[u.by] || needed.Cmp(hard) <= 0 || !pods.MustSurge(u.by, u.count) {
				continue
			}
			warned[u.by] = true
			c.log.Warn(code.Rollout, pods.StrategyPos(u.by), "a rollout of %s would hang: one more pod needs %s of %s in all, and %s allows %s", title(u.by), &needed, name, title(q.Object), &hard).
				Note(q.posOf(name), "the quota is set here").Hint("set strategy.rollingUpdate.maxUnavailable to 1, or raise the quota")
		}
	}
}

// covers reports whether a pod is surely within the quota's scopes.
func (q *quota) covers(pod *pods.Pod) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	for _, scope := range q.spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if q.spec.ScopeSelector != nil {
		scopes = append(scopes, q.spec.ScopeSelector.MatchExpressions...)
	}
	spec := pod.Template.Get("spec")
	if len(scopes) > 0 && (spec.Get("priorityClassName").Is(tree.Unknown) || spec.Get("activeDeadlineSeconds").Is(tree.Unknown)) {
		return false
	}
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool { return !inScope(pod, scope) })
}

func inScope(pod *pods.Pod, scope corev1.ScopedResourceSelectorRequirement) bool {
	class := pod.Spec.PriorityClassName
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return isBestEffort(pod)
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !isBestEffort(pod)
	case corev1.ResourceQuotaScopePriorityClass:
		// A pod that names no class may get the cluster's default one.
		listed := slices.Contains(scope.Values, class)
		return class != "" && (scope.Operator == corev1.ScopeSelectorOpExists ||
			scope.Operator == corev1.ScopeSelectorOpIn && listed || scope.Operator == corev1.ScopeSelectorOpNotIn && !listed)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return pod.Template.Get("spec", "affinity").Any(func(term *tree.Node) bool {
			return len(term.Get("namespaces").Elements()) > 0 || term.Get("namespaceSelector").Is(tree.Map)
		})
	}
	return false
}

func isBestEffort(pod *pods.Pod) bool {
	return pod.Spec.Resources == nil && !slices.ContainsFunc(pod.Containers(), func(c pods.Container) bool {
		r := c.Resources
		return !r.Requests.Cpu().IsZero() || !r.Requests.Memory().IsZero() || !r.Limits.Cpu().IsZero() || !r.Limits.Memory().IsZero()
	})
}
