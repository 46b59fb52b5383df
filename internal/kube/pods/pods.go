// Package pods works out the pods that a workload comes to: how many there are, and what each
// asks for once admission has filled in its defaults.
package pods

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// podResourcesSince is the version from which a pod's own resources count.
const podResourcesSince version.Minor = 34

// Set is the objects of one cluster that shape its pods. It serves one goroutine.
type Set struct {
	kubernetes version.Target
	// ranges holds the LimitRanges by namespace.
	ranges         map[string][]*kube.Object
	runtimeClasses map[string]*kube.Object
	// scalers and resizers hold the horizontal and the vertical autoscalers, by their targets.
	scalers, resizers autoscalers
	pods              map[*kube.Object]*Pod
}

// autoscalers holds some by their targets.
type autoscalers map[target]*kube.Object

// target is a workload. With only a namespace it stands for one that is not known, and with the name * for any.
type target struct{ kind, namespace, name string }

func (a autoscalers) add(o *kube.Object, ref *tree.Node) {
	a[target{namespace: o.Namespace, name: "*"}] = o
	if ref.Get("name").Str() == "" || ref.HasUnknown() {
		a[target{namespace: o.Namespace}] = o
		return
	}
	a[target{strings.ToLower(cmp.Or(ref.Get("kind").Str(), "Deployment")), o.Namespace, ref.Get("name").Str()}] = o
}

// of returns the autoscaler that may aim at a workload, or nil, and whether it surely does.
func (a autoscalers) of(o *kube.Object) (scaler *kube.Object, sure bool) {
	if o.Name == "" {
		return a[target{namespace: o.Namespace, name: "*"}], false
	}
	if scaler = a[target{strings.ToLower(o.Kind), o.Namespace, o.Name}]; scaler != nil {
		return scaler, true
	}
	return a[target{namespace: o.Namespace}], false
}

// New indexes the objects of a cluster.
func New(objects []*kube.Object, kubernetes version.Target) *Set {
	s := &Set{
		kubernetes:     kubernetes,
		ranges:         map[string][]*kube.Object{},
		runtimeClasses: map[string]*kube.Object{},
		scalers:        autoscalers{},
		resizers:       autoscalers{},
		pods:           map[*kube.Object]*Pod{},
	}
	for _, o := range objects {
		spec := o.Defaulted.Get("spec")
		switch {
		case o.Kind == "LimitRange" && o.Typed != nil:
			s.ranges[o.Namespace] = append(s.ranges[o.Namespace], o)
		case o.Kind == "RuntimeClass" && o.Typed != nil:
			s.runtimeClasses[o.Name] = o
		case o.Kind == "HorizontalPodAutoscaler", o.Kind == "ScaledObject" && kinds.Group(o.APIVersion) == "keda.sh":
			s.scalers.add(o, spec.Get("scaleTargetRef"))
		case o.Kind == "VerticalPodAutoscaler" && spec.Get("updatePolicy", "updateMode").Str() != "Off":
			s.resizers.add(o, spec.Get("targetRef"))
		}
	}
	return s
}

// LimitRanges returns those of a namespace.
func (s *Set) LimitRanges(namespace string) []*kube.Object { return s.ranges[namespace] }

// Resizer returns the VerticalPodAutoscaler that may rewrite a workload's requests, or nil.
func (s *Set) Resizer(o *kube.Object) *kube.Object {
	resizer, _ := s.resizers.of(o)
	return resizer
}

// Pod is one pod of a workload, with the resources that defaulting, LimitRanges and its RuntimeClass give it.
type Pod struct {
	*corev1.Pod
	// Template holds its metadata and spec as they are written.
	Template *tree.Node
	// Range is a LimitRange that gave it a default, or nil.
	Range *kube.Object
	// Requests are the whole pod's, as the scheduler and a quota count them.
	Requests corev1.ResourceList
}

// Container is a container of a Pod, with the node that it is written in.
type Container struct {
	*corev1.Container
	Node *tree.Node
}

// Containers returns the init containers, and then the others.
func (p *Pod) Containers() []Container {
	var all []Container
	add := func(containers []corev1.Container, key string) {
		nodes := p.Template.Get("spec", key).Elements()
		for i := range min(len(containers), len(nodes)) {
			all = append(all, Container{&containers[i], nodes[i]})
		}
	}
	add(p.Spec.InitContainers, "initContainers")
	add(p.Spec.Containers, "containers")
	return all
}

// Limits returns the whole pod's, as a quota counts them.
func (p *Pod) Limits() corev1.ResourceList {
	return resourcehelper.PodLimits(p.Pod, resourcehelper.PodResourcesOptions{})
}

// PosOf returns the place of the largest request for a resource, or of where one would go.
func (p *Pod) PosOf(name corev1.ResourceName) tree.Pos {
	return ResourcePos(p.largest(func(c Container) resource.Quantity { return c.Resources.Requests[name] }), name, "requests", "limits")
}

// LimitPosOf is PosOf for the largest limit.
func (p *Pod) LimitPosOf(name corev1.ResourceName) tree.Pos {
	return ResourcePos(p.largest(func(c Container) resource.Quantity { return c.Resources.Limits[name] }), name, "limits")
}

// largest returns the container with the most of something, or the spec of a pod that has resources of its own.
func (p *Pod) largest(amountOf func(Container) resource.Quantity) *tree.Node {
	holder := p.Template.Get("spec")
	if p.Spec.Resources != nil {
		return holder
	}
	var most resource.Quantity
	for _, c := range p.Containers() {
		if amount := amountOf(c); amount.Cmp(most) >= 0 {
			most = amount
			holder = c.Node
		}
	}
	return holder
}

// ResourcePos returns where a container or a pod's spec writes a resource, under the first of the keys that has it.
func ResourcePos(holder *tree.Node, name corev1.ResourceName, keys ...string) tree.Pos {
	for _, key := range keys {
		if n := holder.Get("resources", key, string(name)); n != nil && !n.Defaulted {
			return n.Pos
		}
	}
	return holder.At("resources")
}

// Pod returns a pod of a workload. It is nil for another kind, and where its resources are not known.
func (s *Set) Pod(o *kube.Object) *Pod {
	p, done := s.pods[o]
	if !done {
		p = s.admit(o)
		s.pods[o] = p
	}
	return p
}

func (s *Set) admit(o *kube.Object) *Pod {
	template, node := o.Pod()
	if template == nil || o.Incomplete || resourcesUnknown(node.Get("spec")) || o.Defaulted.Get("metadata", "namespace").Is(tree.Unknown) {
		return nil
	}
	p := &Pod{Pod: &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}, Template: node}
	p.Spec.InitContainers = slices.Clone(p.Spec.InitContainers)
	p.Spec.Containers = slices.Clone(p.Spec.Containers)
	containers := p.Containers()
	for _, c := range containers {
		c.Resources.Requests = over(c.Resources.Requests, c.Resources.Limits)
	}
	s.defaultPodResources(p.Pod)

	defaults, known := s.defaultsOf(o.Namespace)
	if !known {
		return nil
	}
	for _, c := range containers {
		written := len(c.Resources.Requests) + len(c.Resources.Limits)
		c.Resources.Requests = over(c.Resources.Requests, defaults.Requests)
		c.Resources.Limits = over(c.Resources.Limits, defaults.Limits)
		if len(c.Resources.Requests)+len(c.Resources.Limits) > written {
			p.Range = s.ranges[o.Namespace][0]
		}
	}
	if class := s.runtimeClasses[node.Get("spec", "runtimeClassName").Str()]; class != nil {
		if overhead := class.Typed.(*nodev1.RuntimeClass).Overhead; overhead != nil {
			p.Spec.Overhead = overhead.PodFixed
		}
	}
	p.Requests = resourcehelper.PodRequests(p.Pod, resourcehelper.PodResourcesOptions{})
	return p
}

func resourcesUnknown(spec *tree.Node) bool {
	if !spec.Is(tree.Map) || spec.Get("resources").HasUnknown() {
		return true
	}
	for _, key := range []string{"containers", "initContainers"} {
		list := spec.Get(key)
		isUnknown := func(c *tree.Node) bool {
			return c.Is(tree.Unknown) || c.Get("resources").HasUnknown() || c.Get("restartPolicy").Is(tree.Unknown)
		}
		if list.Is(tree.Unknown) || slices.ContainsFunc(list.Elements(), isUnknown) {
			return true
		}
	}
	return false
}

// over returns a list with the defaults that it lacks. Neither is changed.
func over(list, defaults corev1.ResourceList) corev1.ResourceList {
	if len(defaults) == 0 {
		return list
	}
	merged := maps.Clone(defaults)
	maps.Copy(merged, list)
	return merged
}

// defaultPodResources completes the requests of a pod that has limits of its own, as the server does.
func (s *Set) defaultPodResources(pod *corev1.Pod) {
	own := pod.Spec.Resources
	switch {
	case own == nil:
	case s.kubernetes.Minor < podResourcesSince || len(own.Limits)+len(own.Requests) == 0:
		pod.Spec.Resources = nil
	case len(own.Limits) > 0:
		ofContainers := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
		pod.Spec.Resources = &corev1.ResourceRequirements{Limits: own.Limits, Requests: over(over(own.Requests, ofContainers), own.Limits)}
	}
}

// defaultsOf returns what a namespace's LimitRanges give a container. That is not known if two disagree, since the server takes either.
func (s *Set) defaultsOf(namespace string) (all corev1.ResourceRequirements, known bool) {
	agree := func(a, b corev1.ResourceList) bool {
		for name, q := range a {
			if other, has := b[name]; has && !q.Equal(other) {
				return false
			}
		}
		return true
	}
	for _, o := range s.ranges[namespace] {
		if o.Incomplete || o.Defaulted.Get("spec").HasUnknown() {
			return all, false
		}
		for _, item := range o.Typed.(*corev1.LimitRange).Spec.Limits {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			if !agree(all.Limits, item.Default) || !agree(all.Requests, item.DefaultRequest) {
				return all, false
			}
			all.Limits = over(all.Limits, item.Default)
			all.Requests = over(all.Requests, item.DefaultRequest)
		}
	}
	return all, true
}
