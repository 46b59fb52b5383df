package azure

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/machine"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has what follows from the size of a pool's machines.

// addMachine gives a pool its size, its count, its kubelet's settings, and the labels that follow from them.
func (c *Cluster) addMachine(out *pool.Pool, p *agentPool) {
	if p.size != nil && !c.scaledElsewhere(p) {
		at := cmp.Or(p.node.Get("maxCount"), p.node.Get("count"), p.node).Pos
		out.Count = pool.Count{Least: p.size.least, Most: p.size.most, Bounded: true, Pos: at}
	}
	allowed := get(p.node, "kubeletConfig", "allowedUnsafeSysctls")
	out.Sysctls = pool.Sysctls{Known: !allowed.HasUnknown(), Setting: "kubeletConfig.allowedUnsafeSysctls"}
	for _, item := range allowed.Elements() {
		out.Sysctls.Allowed = append(out.Sysctls.Allowed, item.Str())
	}
	if zones := get(p.node, "availabilityZones"); !unknown(zones) && len(zones.Elements()) == 0 && !c.automatic() && c.region() != "" {
		out.Zoneless = true
		zonal := []string{c.region() + "-1", c.region() + "-2", c.region() + "-3"}
		out.Bounds = append(out.Bounds, corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpNotIn, Values: zonal})
	}

	vmSize := p.node.Get("vmSize")
	size, known := machine.Azure(vmSize.Str())
	if !known {
		return
	}
	m := pool.NewMachine(vmSize.Text, size, c.reserved(p, size), vmSize.Pos)
	if p.maxPods > 0 {
		m.Allocatable[corev1.ResourcePods] = p.maxPods
	}
	if gib, _ := p.node.Get("osDiskSizeGB").Int(); gib > 0 && cmp.Or(p.node.Get("kubeletDiskType").Str(), "OS") == "OS" && !unknown(p.node.Get("kubeletDiskType")) {
		m.Allocatable[corev1.ResourceEphemeralStorage] = gib << 30
	}
	if disks, known := machine.DataDisks(vmSize.Text); known {
		m.Allocatable[pool.AzureDisks] = disks
	}
	if get(p.node, "gpuInstanceProfile") != nil {
		delete(m.Allocatable, "nvidia.com/gpu") // Each part of a GPU may count as one.
	}
	out.Machines = []pool.Machine{m}
	var added pool.Traits
	for _, key := range []string{corev1.LabelArchStable, "beta.kubernetes.io/arch"} {
		added.Labels = append(added.Labels, pool.Entry{Key: key, Value: string(size.Arch), Pos: vmSize.Pos, Why: "as an AKS pool"})
	}
	out.Traits = added.Over(out.Traits)
}

// scaledElsewhere reports whether ignoreChanges leaves the number of a pool's nodes to something else.
func (c *Cluster) scaledElsewhere(p *agentPool) bool {
	return slices.ContainsFunc(slices.Concat(p.ignored, c.ignoredInPools), func(path Path) bool {
		return slices.ContainsFunc(path, func(s Segment) bool {
			return s.Key == "maxCount" || s.Key == "enableAutoScaling" || s.Key == "count" && !p.autoscaled()
		})
	})
}

// reserved returns the least that AKS keeps of a machine, from Kubernetes 1.29 on (node-resource-reservations.md).
func (c *Cluster) reserved(p *agentPool, size machine.Size) pool.Amounts {
	// It keeps 6% of the first core, 4% of the second, 2% of the next two and 1% of the rest.
	cores := size.VCPUs
	cpu := 60 + 40*min(cores-1, 1) + 20*min(max(cores-2, 0), 2) + 10*max(cores-4, 0)
	// The page writes MB loosely, so the smaller unit is taken.
	const megabyte = 1_000_000
	memory := min((20*c.fewestPods(p)+50)*megabyte, size.MemoryMiB<<20/4) + 100<<20
	if p.windows() {
		memory += 2000 * megabyte
	}
	return pool.Amounts{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory}
}

// fewestPods returns a pool's maxPods, or the least that it can be (concepts-network-ip-address-planning.md).
func (c *Cluster) fewestPods(p *agentPool) int64 {
	network := c.properties.Get("networkProfile")
	switch {
	case p.maxPods == podsUnknown:
		return leastPods
	case p.maxPods != podsUnset:
		return p.maxPods
	case p.windows():
		return flatPods
	case network.Get("networkPluginMode").Str() == "overlay":
		return mostPods
	case network.Get("networkPlugin").Str() == "kubenet" || p.node.Get("podSubnetID") != nil:
		return podSubnetPods
	}
	return flatPods
}

// workloadIdentity reports whether the cluster runs the webhook that gives pods their tokens.
func (c *Cluster) workloadIdentity() bool {
	return c.automatic() || !off(get(c.properties, "securityProfile", "workloadIdentity", "enabled"))
}

// serviceRanges returns the ranges of the cluster's Services, or none if the files do not give them.
func (c *Cluster) serviceRanges() []string {
	network := c.properties.Get("networkProfile")
	cidr := network.Get("serviceCidr")
	if !cidr.Is(tree.String) || network.Get("serviceCidrs") != nil {
		return nil
	}
	return []string{cidr.Text}
}

// checkOSDisk checks that an ephemeral OS disk fits in the machine (concepts-storage.md).
func (c *compiler) checkOSDisk(p *agentPool) {
	kind := p.node.Get("osDiskType")
	vmSize := p.node.Get("vmSize")
	room, known := machine.EphemeralOSDisk(vmSize.Str())
	if kind.Str() != "Ephemeral" || !known {
		return
	}
	asked := p.node.Get("osDiskSizeGB")
	gib, _ := asked.Int()
	switch {
	case room == 0:
		// The family's name is the only evidence, and so this is a warning.
		c.log.Warn(code.AKSPoolFeature, kind.Pos, "%s has no local disk that can hold an ephemeral OS disk", vmSize.Text).
			Note(vmSize.Pos, "the size is set here").Hint("use osDiskType: Managed, or a size with a local disk, such as Standard_D4ds_v5")
	case gib > room:
		c.refuse(code.AKSPoolFeature, asked.Pos, "the ephemeral OS disk of %d GiB does not fit in %s, which holds %d GiB", gib, vmSize.Text, room).
			Note(vmSize.Pos, "the size is set here").Hint("set osDiskSizeGB to at most %d, or use osDiskType: Managed", room)
	case asked == nil && room < 100:
		c.log.Warn(code.AKSPoolFeature, kind.Pos, "%s holds an ephemeral OS disk of %d GiB, which is less than Azure's default size", vmSize.Text, room).
			Hint("set osDiskSizeGB to at most %d", room)
	}
}
