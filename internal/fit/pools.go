package fit

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/aws/eks"
	"github.com/slipway/slipway/internal/platform/machine"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// allPools returns the platform's pools, and then the Karpenter NodePools among the objects.
func (x *index) allPools() []pool.Pool {
	pools := slices.Clone(x.Platform.Pools)
	for _, m := range x.all {
		// Where the nodes are unknown, a NodePool is only some of them.
		if m.isNodePool() && x.Platform.Cloud != "" {
			pools = append(pools, x.karpenterPool(m))
		}
	}
	return pools
}

func (m member) isNodePool() bool { return m.Kind == "NodePool" && m.group() == "karpenter.sh" }

func (x *index) karpenterPool(m member) pool.Pool {
	template := m.spec().Get("template")
	p := pool.Pool{Noun: "NodePool", Name: m.Name, Pos: m.namePos(), Incomplete: m.Defaulted.HasUnknown()}
	p.Open = x.karpenterLabels(template.Get("spec", "nodeClassRef", "group").Str())
	// Its startupTaints are left out: something removes them before any pod needs to be placed.
	p.Taints = pool.ReadTraits(template.Get("spec")).Taints
	p.Labels = pool.ReadEntries(template.Get("metadata", "labels"))
	p.Labels = append(p.Labels, pool.Entry{Key: eks.NodePoolLabel, Value: m.Name, Pos: p.Pos})
	for _, r := range readRequirements(template.Get("spec", "requirements")) {
		for _, key := range eks.LabelAliases(r.Key) {
			r.Key = key
			p.Requirements = append(p.Requirements, withSchedulerOperator(r.NodeSelectorRequirement))
		}
	}
	p.Bounds = []corev1.NodeSelectorRequirement{{Key: eks.KarpenterCapacityLabel, Operator: corev1.NodeSelectorOpIn, Values: eks.KarpenterCapacityTypes()}}
	p.Machines = karpenterMachines(&p, m.spec().Get("limits"))
	return p
}

// karpenterMachines returns the instance types that a NodePool lists, or one machine with the bounds that it sets.
func karpenterMachines(p *pool.Pool, limits *tree.Node) []pool.Machine {
	var machines []pool.Machine
	for _, name := range valuesOf(p, corev1.LabelInstanceTypeStable) {
		// The NodeClass may set reserves of its own, so none is counted.
		size, known := machine.AWS(name)
		if !known {
			size, known = machine.Azure(name)
		}
		if !known {
			return nil
		}
		machines = append(machines, pool.NewMachine(name, size, nil, p.Pos))
	}
	if machines != nil {
		return machines
	}
	// No node is larger than the limits of the whole pool.
	limited := pool.Pool{Traits: pool.Traits{Allocatable: pool.ReadEntries(limits)}}
	largest := pool.Machine{Allocatable: pool.Amounts{}, Pos: p.Pos}
	bound := func(name corev1.ResourceName, most int64) {
		if known, has := largest.Allocatable[name]; most > 0 && (!has || most < known) {
			largest.Allocatable[name] = most
		}
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		bound(name, limited.Sizes()[0].Allocatable[name])
	}
	for _, r := range p.Requirements {
		switch _, key, _ := strings.Cut(r.Key, "/"); {
		case key == "instance-cpu":
			bound(corev1.ResourceCPU, product(largestOf(r), 1000))
		case key == "instance-memory":
			bound(corev1.ResourceMemory, product(largestOf(r), 1<<20))
		case key == "instance-category" && r.Operator == corev1.NodeSelectorOpIn && !slices.Contains(r.Values, "g") && !slices.Contains(r.Values, "gr") && !slices.Contains(r.Values, "p"):
			maps.Copy(largest.Allocatable, pool.NoGPUs())
		}
	}
	if len(largest.Allocatable) == 0 {
		return nil
	}
	return []pool.Machine{largest}
}

// largestOf returns the largest number that a requirement allows, or 0 if it sets no bound.
func largestOf(r corev1.NodeSelectorRequirement) int64 {
	var most int64
	for _, value := range r.Values {
		n, _ := strconv.ParseInt(value, 10, 32)
		most = max(most, n)
	}
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return most
	case corev1.NodeSelectorOpLt:
		return max(most-1, 0)
	}
	return 0
}

// karpenterLabels returns the keys that the nodes of a NodePool may have, given the group of its NodeClass.
func (x *index) karpenterLabels(classGroup string) []string {
	if x.Platform.Cloud != pool.AKS {
		return eks.NodePoolLabels(classGroup, x.Platform.Kubernetes)
	}
	return slices.Concat(pool.HostLabels(), pool.CloudLabels(), []string{
		"karpenter.sh/*", "node.kubernetes.io/*", "karpenter.azure.com/*", "kubernetes.azure.com/*", "topology.disk.csi.azure.com/zone",
	})
}

// withSchedulerOperator rewrites Karpenter's Gte and Lte, which the scheduler lacks: Gte 8 is Gt 7.
func withSchedulerOperator(r corev1.NodeSelectorRequirement) corev1.NodeSelectorRequirement {
	if len(r.Values) != 1 {
		return r
	}
	bound, err := strconv.Atoi(r.Values[0])
	if err != nil {
		return r
	}
	switch {
	case r.Operator == "Gte" && bound == 0:
		// The scheduler takes only label values, and -1 is none.
		return corev1.NodeSelectorRequirement{Key: r.Key, Operator: corev1.NodeSelectorOpExists}
	case r.Operator == "Gte":
		return corev1.NodeSelectorRequirement{Key: r.Key, Operator: corev1.NodeSelectorOpGt, Values: []string{strconv.Itoa(bound - 1)}}
	case r.Operator == "Lte":
		return corev1.NodeSelectorRequirement{Key: r.Key, Operator: corev1.NodeSelectorOpLt, Values: []string{strconv.Itoa(bound + 1)}}
	}
	return r
}
