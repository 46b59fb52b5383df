package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/aws/eks"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// doubt is a reason why a workload that no pool takes may still be fine. It makes the finding a warning.
type doubt struct {
	// note says the reason, and points to at. It is empty for one that is plain from the workload.
	note string
	at   tree.Pos
	// hint replaces the finding's own, unless it is empty.
	hint string
}

// findDoubt returns the first doubt about a workload. The refusals have taints first.
func (p *placement) findDoubt(d *demands, refusals []refusal) (doubt, bool) {
	if p.Platform.Cloud == pool.EKS {
		for _, find := range []func(*demands) (doubt, bool){p.mayRunOnFargate, p.mayRunOnAutoMode, p.mayGetGPULabel} {
			if found, ok := find(d); ok {
				return found, true
			}
		}
	}
	spec := d.podSpec()
	_, hasClass := p.runtimeClassOf(d.workload)
	onlyTaints := len(refusals) > 0 && refusals[0].taint != nil
	switch {
	case d.Kind == "DaemonSet":
		return doubt{}, true // It just gets no pods.
	case spec.Get("runtimeClassName").IsSet() && !hasClass:
		return doubt{}, true // A RuntimeClass from elsewhere may add tolerations.
	case p.Incomplete && p.Platform.Cloud != pool.Metal:
		return doubt{}, true // The objects that could not be read may include a NodePool.
	case p.providesKind("NodePool"):
		return doubt{note: "a NodePool under provides.objects may take it", at: p.Pos}, true
	case d.makesNoPods():
		return doubt{note: "as written, it makes no pods", at: d.spec().At()}, true
	case onlyTaints && spec.Get("schedulerName").Str() != corev1.DefaultSchedulerName:
		return doubt{note: "its own scheduler may ignore taints", at: spec.At("schedulerName")}, true
	case onlyTaints && len(spec.Get("schedulingGates").Elements()) > 0:
		return doubt{note: "whatever lifts its scheduling gates may add tolerations", at: spec.At("schedulingGates")}, true
	}
	return doubt{}, false
}

// makesNoPods reports whether the workload is scaled to zero or suspended.
func (w workload) makesNoPods() bool {
	replicas, known := w.spec().Get("replicas").Int()
	return known && replicas == 0 || w.spec().Get("suspend").True()
}

// asksFor returns the requirement by which the pods ask for a label with one of the values, or nil.
func (d *demands) asksFor(key string, values ...string) *requirement {
	wanted := func(value string) bool { return slices.Contains(values, value) }
	for _, term := range d.terms {
		for i, r := range term {
			if r.Key == key && r.Operator == corev1.NodeSelectorOpIn && slices.ContainsFunc(r.Values, wanted) {
				return &term[i]
			}
		}
	}
	return nil
}

// mayRunOnFargate finds pods that are meant for Fargate, in a cluster that lists no profiles.
func (p *placement) mayRunOnFargate(d *demands) (doubt, bool) {
	if d.Kind == "DaemonSet" || slices.ContainsFunc(p.pools, isFargate) {
		return doubt{}, false
	}
	at, meant := d.meantForFargate()
	if !meant {
		return doubt{}, false
	}
	return doubt{note: "this suggests that it runs on Fargate", at: at, hint: "if it does, list the profile under eks.fargateProfiles"}, true
}

// meantForFargate returns the first place where the pods mention Fargate.
func (d *demands) meantForFargate() (tree.Pos, bool) {
	if label := d.podLabels().Field(eks.FargateProfileLabel); label != nil {
		return label.Pos, true
	}
	if annotation := d.template.Get("metadata", "annotations", eks.ComputeTypeKey); annotation.Str() == "fargate" {
		return annotation.Pos, true
	}
	if r := d.asksFor(eks.ComputeTypeKey, "fargate"); r != nil {
		return r.pos, true
	}
	for _, toleration := range d.podSpec().Get("tolerations").Elements() {
		if toleration.Get("key").Str() == eks.ComputeTypeKey {
			return toleration.Pos, true
		}
	}
	return tree.Pos{}, false
}

// mayRunOnAutoMode finds pods that a built-in pool would take, in a cluster that seems to run Auto Mode but does not say so.
func (p *placement) mayRunOnAutoMode(d *demands) (doubt, bool) {
	if p.Platform.AutoMode {
		return doubt{}, false
	}
	builtIn := eks.BuiltInPools(p.Pos)
	i := p.firstFit(d, builtIn)
	if i < 0 {
		return doubt{}, false
	}
	found := doubt{
		note: "this suggests EKS Auto Mode, whose built-in pool " + builtIn[i].Name + " would take it",
		hint: "if that pool is enabled, say so with eks.autoMode",
	}
	selector := cmp.Or(d.asksFor(eks.ComputeTypeKey, "auto"), d.asksFor(eks.NodePoolLabel, builtIn[i].Name))
	switch {
	case p.autoMode != nil:
		found.at = p.autoMode.namePos()
	case selector != nil:
		found.at = selector.pos
	default:
		return doubt{}, false
	}
	return found, true
}

// findAutoModeObject returns the first object that only EKS Auto Mode can serve, or nil.
func (x *index) findAutoModeObject() *member {
	const group = "eks.amazonaws.com"
	for i, m := range x.all {
		switch {
		case m.group() == group,
			m.isNodePool() && m.spec().Get("template", "spec", "nodeClassRef", "group").Str() == group,
			m.is("StorageClass") && m.Defaulted.Get("provisioner").Str() == "ebs.csi."+group,
			m.is("IngressClass") && m.spec().Get("controller").Str() == group+"/alb",
			m.is("Service") && m.spec().Get("loadBalancerClass").Str() == group+"/nlb":
			return &x.all[i]
		}
	}
	return nil
}

// mayGetGPULabel finds pods that lack only the label of EKS's newer images, in a cluster that names no version.
func (p *placement) mayGetGPULabel(d *demands) (doubt, bool) {
	newer := matcher{open: slices.Concat(p.Provides.NodeLabels, []string{eks.GPULabel})}
	if !p.Platform.Kubernetes.Assumed || newer.firstFit(d, p.pools) < 0 {
		return doubt{}, false
	}
	hint := fmt.Sprintf("EKS's image sets %s from Kubernetes %s: set eks.kubernetesVersion, or list the key under provides.nodeLabels", eks.GPULabel, eks.GPULabelSince)
	return doubt{hint: hint}, true
}

// doubtAboutRoom returns a reason why a workload that lacks room in its pools may still be fine. scarce may be empty.
func (p *placement) doubtAboutRoom(t *tenant, scarce corev1.ResourceName) (doubt, bool) {
	if p.Platform.Cloud == pool.EKS && t.Kind != "DaemonSet" {
		for _, find := range []func(*demands) (doubt, bool){p.mayRunOnFargate, p.mayRunOnAutoMode} {
			if found, ok := find(t.demands); ok {
				return found, true
			}
		}
	}
	spec := t.podSpec()
	_, hasClass := p.runtimeClassOf(t.workload)
	resizer := p.pods.Resizer(t.Object)
	switch {
	case t.makesNoPods() || t.IsTest():
		return doubt{note: "as written, a deploy makes no pods of it", at: t.namePos()}, true
	case p.mayLack && p.Platform.Cloud == pool.EKS:
		return doubt{note: "the cluster may have pools that the files do not show", at: p.Pos}, true
	case p.providesKind("NodePool"):
		return doubt{note: "a NodePool under provides.objects may take it", at: p.Pos}, true
	case spec.Get("runtimeClassName").IsSet() && !hasClass:
		return doubt{note: "its RuntimeClass may add tolerations for other pools", at: spec.At("runtimeClassName")}, true
	case spec.Get("schedulerName").Str() != corev1.DefaultSchedulerName || len(spec.Get("schedulingGates").Elements()) > 0:
		return doubt{note: "another scheduler or a controller decides where it runs", at: t.namePos()}, true
	case resizer != nil && (scarce == corev1.ResourceCPU || scarce == corev1.ResourceMemory):
		return doubt{note: "VerticalPodAutoscaler " + resizer.Name + " may lower its requests", at: resizer.Node.Pos}, true
	case pool.IsGPU(scarce) && p.hasGPUs(t, scarce) && (p.mayLack || p.gpuSharer() != nil):
		return doubt{note: "the device plugin may offer each GPU several times", at: p.Pos}, true
	}
	return doubt{}, false
}

func (p *placement) isInDoubt(t *tenant, scarce corev1.ResourceName) bool {
	_, inDoubt := p.doubtAboutRoom(t, scarce)
	return inDoubt
}

func (p *placement) hasGPUs(t *tenant, name corev1.ResourceName) bool {
	return slices.ContainsFunc(p.shapesOf(t.reach), func(s nodeShape) bool { return s.most(name) > 0 })
}

// findGPUSharer returns an object that sets up time slicing, MPS or MIG, or nil.
func (x *index) findGPUSharer() *member {
	sharesGPUs := func(n *tree.Node) bool {
		return strings.Contains(n.Text, "timeSlicing") || strings.Contains(n.Text, "mps:") || strings.Contains(n.Text, "mig-enabled")
	}
	for i, m := range x.all {
		if m.group() == "nvidia.com" || m.is("ConfigMap") && m.Defaulted.Get("data").Any(sharesGPUs) {
			return &x.all[i]
		}
	}
	return nil
}
