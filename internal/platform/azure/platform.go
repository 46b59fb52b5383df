package azure

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// platform returns what workloads find on the cluster. Whatever may be there,
// such as a class that depends on a variable, counts as there.
func (c *Cluster) platform(kubernetes version.Target) pool.Platform {
	return pool.Platform{
		Cloud:          pool.AKS,
		Kubernetes:     kubernetes,
		Pools:          c.nodePools(),
		StorageClasses: c.storageClasses(kubernetes),
		IngressClasses: c.ingressClasses(),
		ServiceRanges:  c.serviceRanges(),
		NodePorts:      pool.DefaultNodePorts(),

		WorkloadIdentity: c.workloadIdentity(),
		AdmissionPlugins: []pool.AdmissionPlugin{pool.ExtendedResourceToleration, pool.PodTolerationRestriction},
	}
}

// openLabels returns the keys that an AKS node may carry with a value that the
// files do not give. Microsoft's manual (use-labels) lists the same for every
// supported version of Kubernetes, with no version at which the deprecated ones go.
func openLabels() []string {
	aks := []string{
		aksDomain + "*", "agentpool", "storageprofile", "storagetier", "accelerator", "kubernetes.io/role",
		"node-role.kubernetes.io/agent", "node.kubernetes.io/windows-build", "topology.disk.csi.azure.com/zone",
	}
	return slices.Clip(slices.Concat(pool.HostLabels(), pool.CloudLabels(), aks))
}

// nodePools returns the cluster's own pools, and the nodes that Azure adds to them.
func (c *Cluster) nodePools() []pool.Pool {
	open := openLabels()
	var pools []pool.Pool
	for _, p := range c.pools {
		pools = append(pools, c.nodePool(p, open))
	}

	provisioning := get(c.properties, "nodeProvisioningProfile")
	provisions := c.automatic() || mayBe(get(provisioning, "mode"), "Auto")
	switch {
	case len(c.pools) == 0:
		pools = append(pools, pool.Pool{Noun: "pool", Pos: c.spec.Pos, Incomplete: true})
	case provisions && provisioning.Get("defaultNodePools").Str() != "None":
		pools = append(pools, pool.Pool{
			Noun: "NodePool",
			Name: "default",
			Pos:  c.properties.At("nodeProvisioningProfile"),
			Open: append(open, "karpenter.sh/*", "karpenter.azure.com/*"),
		})
	}

	virtualNodes := c.addon("aciConnectorLinux")
	if virtualNodes.True() {
		at := virtualNodes.Pos
		taint := pool.Taint{Key: "virtual-kubelet.io/provider", Value: "azure", Effect: corev1.TaintEffectNoSchedule, Pos: at, Why: "as a virtual node"}
		pools = append(pools, pool.Pool{
			Noun:     "node",
			Name:     "virtual-node-aci-linux",
			NodeName: "virtual-node-aci-linux",
			Pos:      at,
			Open:     append(open, "type"),
			Traits:   pool.Traits{Taints: []pool.Taint{taint}},
		})
	}
	return pools
}

func (c *Cluster) ingressClasses() []string {
	var classes []string
	if c.automatic() || !off(get(c.properties, "ingressProfile", "webAppRouting", "enabled")) {
		classes = append(classes, "webapprouting.kubernetes.azure.com")
	}
	if !off(c.addon("ingressApplicationGateway")) {
		classes = append(classes, "azure-application-gateway")
	}
	return classes
}

// addon returns an add-on's enabled field. Azure reads the add-on's name in any letter case.
func (c *Cluster) addon(name string) *tree.Node {
	addons := get(c.properties, "addonProfiles")
	for _, f := range addons.Entries() {
		if strings.EqualFold(f.Key, name) {
			return get(f.Value, "enabled")
		}
	}
	return get(addons, name)
}

// nodePool returns a pool with the labels that Azure adds.
func (c *Cluster) nodePool(p *agentPool, open []string) pool.Pool {
	out := p.resolved
	out.Open = open
	var added pool.Traits
	label := func(value string, at tree.Pos, keys ...string) {
		for _, key := range keys {
			added.Labels = append(added.Labels, pool.Entry{Key: key, Value: value, Unknown: value == "", Pos: at, Why: "as an AKS pool"})
		}
	}
	// setting returns a pool's setting in lower case, or "" where it is unknown.
	setting := func(key, byDefault string) string {
		n := get(p.node, key)
		if n == nil {
			return byDefault
		}
		return strings.ToLower(n.Str())
	}
	label(p.name, p.node.At("name"), aksDomain+"agentpool", "agentpool")
	label(setting("mode", "user"), p.node.At("mode"), aksDomain+"mode")
	label(setting("osType", "linux"), p.node.At("osType"), "kubernetes.io/os", "beta.kubernetes.io/os")
	label(c.region(), c.spec.At("location"), "topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region")
	size := p.node.Get("vmSize").Str()
	if !strings.HasPrefix(size, "Standard_") {
		size = "" // Azure takes a size in any letter case, and may label nodes with its own spelling.
	}
	label(size, p.node.At("vmSize"), "node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type")

	priority := setting("scaleSetPriority", "regular")
	label(priority, p.node.At("scaleSetPriority"), aksDomain+"priority")
	if priority == "regular" {
		out.Requirements = append(out.Requirements, corev1.NodeSelectorRequirement{Key: spotKey, Operator: corev1.NodeSelectorOpDoesNotExist})
	}
	if zones := c.zoneNames(p); len(zones) > 0 {
		inZones := corev1.NodeSelectorRequirement{Key: "topology.kubernetes.io/zone", Operator: corev1.NodeSelectorOpIn, Values: zones}
		out.Requirements = append(out.Requirements, inZones)
	}
	out.Traits = added.Over(out.Traits)
	c.addMachine(&out, p)
	return out
}

// zoneNames returns a pool's zones as its nodes are labelled, such as westeurope-1, or nil if they are unknown.
func (c *Cluster) zoneNames(p *agentPool) []string {
	zones := p.node.Get("availabilityZones")
	if zones.HasUnknown() || c.region() == "" {
		return nil
	}
	var names []string
	for _, zone := range zones.Elements() {
		if !madeOf(zone.Str(), digits) {
			return nil // With auto, Azure chooses them.
		}
		names = append(names, c.region()+"-"+zone.Str())
	}
	return names
}

// premiumV2Since is the Kubernetes version from which a cluster has the class managed-csi-premium-v2.
const premiumV2Since = 35

func (c *Cluster) storageClasses(kubernetes version.Target) []pool.StorageClass {
	var classes []pool.StorageClass
	add := func(provisioner string, names ...string) {
		for _, name := range names {
			classes = append(classes, pool.StorageClass{Name: name, Provisioner: provisioner, Default: name == "default"})
		}
	}
	driver := func(name string) *tree.Node { return get(c.properties, "storageProfile", name, "enabled") }
	if !disabled(driver("diskCSIDriver")) {
		add("disk.csi.azure.com", "default", "managed", "managed-premium", "managed-csi", "managed-csi-premium")
		if kubernetes.Minor >= premiumV2Since || kubernetes.Assumed || c.versionIgnored() {
			add("disk.csi.azure.com", "managed-csi-premium-v2")
		}
	}
	if !disabled(driver("fileCSIDriver")) {
		add("file.csi.azure.com", "azurefile", "azurefile-premium", "azurefile-csi", "azurefile-csi-premium")
	}
	if !off(driver("blobCSIDriver")) {
		add("blob.csi.azure.com", "azureblob-nfs-premium", "azureblob-fuse-premium")
	}
	return classes
}
