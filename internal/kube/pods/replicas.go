package pods

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Replicas is how many pods of a workload must run side by side.
type Replicas struct {
	// Least is what an autoscaler may lower them to, and Most what it may raise them to.
	// Both are 0 where that is not known, for a DaemonSet, and for pods that finish.
	Least, Most int64
	// Pos is where Least is set.
	Pos tree.Pos
}

// Replicas returns those of a workload.
func (s *Set) Replicas(o *kube.Object) Replicas {
	spec := o.Defaulted.Get("spec")
	switch o.Kind {
	case "Pod":
		if spec.Get("restartPolicy").Str() != "Always" || o.Hook().IsSet() {
			return Replicas{}
		}
		return Replicas{Least: 1, Most: 1, Pos: o.Defaulted.At("metadata", "name")}
	case "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController":
	default:
		return Replicas{}
	}
	written := spec.Get("replicas")
	count, known := written.Int()
	scaler, sure := s.scalers.of(o)
	if scaler != nil && !sure {
		return Replicas{}
	}
	if known && count == 0 || scaler == nil {
		at := written.At()
		if written == nil || written.Defaulted {
			at = o.Defaulted.At("metadata", "name")
		}
		return Replicas{Least: max(count, 0), Most: max(count, 0), Pos: at}
	}
	bounds := scaler.Defaulted.Get("spec")
	least := cmp.Or(bounds.Get("minReplicas"), bounds.Get("minReplicaCount"))
	r := Replicas{Pos: cmp.Or(least, bounds).At()}
	if bounds.Get("idleReplicaCount") == nil {
		r.Least, _ = least.Int()
	}
	r.Most, _ = cmp.Or(bounds.Get("maxReplicas"), bounds.Get("maxReplicaCount")).Int()
	return r
}

// MustSurge reports whether an update of a workload with so many replicas starts a new pod, and
// waits for it, before it stops any old one. That is a Deployment whose maxUnavailable comes to 0.
func MustSurge(o *kube.Object, replicas int64) bool {
	deployment, ok := o.Typed.(*appsv1.Deployment)
	if !ok || replicas == 0 || o.Defaulted.Get("spec", "strategy").HasUnknown() {
		return false
	}
	strategy := deployment.Spec.Strategy
	if strategy.Type != appsv1.RollingUpdateDeploymentStrategyType || strategy.RollingUpdate == nil {
		return false
	}
	surge, surgeErr := intstr.GetScaledValueFromIntOrPercent(strategy.RollingUpdate.MaxSurge, int(replicas), true)
	unavailable, err := intstr.GetScaledValueFromIntOrPercent(strategy.RollingUpdate.MaxUnavailable, int(replicas), false)
	return surgeErr == nil && err == nil && surge > 0 && unavailable == 0
}

// StrategyPos returns where a workload's strategy is written, or else its name.
func StrategyPos(o *kube.Object) tree.Pos {
	if written := o.Node.Get("spec", "strategy"); written.IsSet() {
		return written.Pos
	}
	return o.Defaulted.At("metadata", "name")
}
