package eks

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/nodes"
)

// autoModePools returns the built-in pools that an autoMode block enables.
func autoModePools(autoMode *tree.Node) []pool.Pool {
	if !autoMode.Is(tree.Map) {
		return nil
	}
	enabled := autoMode.Get("nodePools")
	if !enabled.IsSet() {
		return BuiltInPools(autoMode.Pos)
	}
	return slices.DeleteFunc(BuiltInPools(enabled.Pos), func(p pool.Pool) bool {
		return !slices.ContainsFunc(enabled.Elements(), func(name *tree.Node) bool { return name.Str() == p.Name })
	})
}

// BuiltInPools returns the two node pools that come with Auto Mode, as the EKS User Guide describes them.
func BuiltInPools(at tree.Pos) []pool.Pool {
	general := builtInPool(nodes.GeneralPurposePool, at, "amd64")
	system := builtInPool(nodes.SystemPool, at, "amd64", "arm64")
	system.Taints = []pool.Taint{{Key: "CriticalAddonsOnly", Effect: corev1.TaintEffectNoSchedule, Pos: at}}
	return []pool.Pool{general, system}
}

func builtInPool(name nodes.BuiltInPool, at tree.Pos, architectures ...string) pool.Pool {
	p := pool.Pool{Noun: "built-in NodePool", Name: string(name), Pos: at, Open: autoModeLabels()}
	p.Labels = []pool.Entry{
		{Key: NodePoolLabel, Value: p.Name, Pos: at},
		{Key: ComputeTypeKey, Value: "auto", Pos: at},
		{Key: corev1.LabelOSStable, Value: "linux", Pos: at},
		{Key: "karpenter.sh/capacity-type", Value: "on-demand", Pos: at},
	}
	p.Requirements = []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelArchStable, Operator: corev1.NodeSelectorOpIn, Values: architectures},
		{Key: "eks.amazonaws.com/instance-category", Operator: corev1.NodeSelectorOpIn, Values: []string{"c", "m", "r"}},
		{Key: "eks.amazonaws.com/instance-generation", Operator: corev1.NodeSelectorOpGt, Values: []string{"4"}},
	}
	p.Machines = []pool.Machine{{Allocatable: pool.NoGPUs(), Pos: at}}
	return p
}
