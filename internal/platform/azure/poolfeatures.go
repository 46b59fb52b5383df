package azure

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has the settings of a pool that cannot go together, or with the cluster's.

// firstPool returns the first pool that matches, or nil.
func (c *Cluster) firstPool(matches func(*agentPool) bool) *agentPool {
	i := slices.IndexFunc(c.pools, matches)
	if i < 0 {
		return nil
	}
	return c.pools[i]
}

func (n network) checkPoolFeatures(p *agentPool) {
	n.checkSurgePair(p)
	n.checkOSVersion(p)
	n.checkWindowsPool(p)
	n.checkProcessor(p)
	n.checkImage(p)
	n.checkPlacement(p)
	n.checkPoolType(p)
	n.checkGateway(p)
	n.checkNodeConfig(p)
	n.checkNodeAddresses(p)
	n.checkOSDisk(p)

	// scale-down-mode.md
	if mode, disk := p.node.Get("scaleDownMode"), p.node.Get("osDiskType"); mode.Str() == "Deallocate" && disk.Str() == "Ephemeral" {
		n.clash(code.AKSPoolFeature, mode, disk, "a node with an ephemeral OS disk cannot be deallocated").Hint("use scaleDownMode: Delete, or osDiskType: Managed")
	}
	// start-stop-nodepools.md
	switch state := p.node.Get("powerState", "code"); {
	case state.Str() != "Stopped":
	case p.system():
		n.clash(code.AKSPoolFeature, state, p.node.Get("mode"), "a System pool cannot be stopped").Hint("stop the whole cluster, with az aks stop")
	case n.autoProvisioning() != nil:
		n.clash(code.AKSPoolFeature, state, n.autoProvisioning(), "a pool cannot be stopped under node auto-provisioning").Hint("set count: 0")
	}
}

// checkNodeAddresses follows use-node-public-ips.md.
func (n network) checkNodeAddresses(p *agentPool) {
	public := p.node.Get("enableNodePublicIP")
	prefix := p.node.Get("nodePublicIPPrefixID")
	const hint = "set enableNodePublicIP: true, or remove it"
	switch {
	case given(prefix) && disabled(public):
		// Azure's error NodePublicIPCanNotBeFalseWithIPPrefixSet.
		n.clash(code.AKSPoolFeature, prefix, public, "nodePublicIPPrefixID cannot go with enableNodePublicIP: false").Hint(hint)
	case given(prefix) && public == nil:
		n.log.Warn(code.AKSPoolFeature, prefix.Pos, "nodePublicIPPrefixID has no use without enableNodePublicIP").Hint(hint)
	case public.True() && !given(prefix) && n.hasAuthorizedRanges():
		// api-server-authorized-ip-ranges.md
		n.log.Warn(code.AKSAPIServer, public.Pos, "the nodes of %s get any public address, which authorizedIPRanges may keep from the API server", p).
			Hint("set nodePublicIPPrefixID, and authorize that prefix")
	}
	// The API's description of portStart.
	for _, ports := range p.node.Get("networkProfile", "allowedHostPorts").Elements() {
		start, _ := ports.Get("portStart").Int()
		end, hasEnd := ports.Get("portEnd").Int()
		if hasEnd && start > end {
			n.refuse(code.AKSPoolFeature, ports.At("portStart"), "portStart %d is above portEnd %d", start, end).Hint("swap them")
		}
	}
}

// checkPlacement checks where a pool's machines are asked to be.
func (n network) checkPlacement(p *agentPool) {
	zones := p.node.Get("availabilityZones")
	// Azure's error InvalidAvailabilityZoneFormat. A preview takes auto (configure-automatic-zone-placement.md).
	for _, zone := range zones.Elements() {
		if !madeOf(zone.Str(), digits) && !strings.EqualFold(zone.Text, "auto") {
			n.refuse(code.AKSPoolFeature, zone.Pos, "the availability zone %q is not a number", zone.Text).Hint("write the zones like [1, 2, 3]")
			break
		}
	}
	// reduce-latency-ppg.md
	if group := p.node.Get("proximityPlacementGroupID"); given(group) && len(zones.Elements()) > 1 {
		n.clash(code.AKSPoolFeature, group, zones, "a proximity placement group lies in one zone, and %s has %d", p, len(zones.Elements())).Hint("use one pool for each zone")
	}
	// use-capacity-reservation-groups.md, use-azure-dedicated-hosts.md
	if group := p.node.Get("capacityReservationGroupID"); given(group) {
		n.needUserAssigned(group, "a capacity reservation group")
		// Azure's errors CRGConflictWithSpotVM, CRGConflictWithUltraSSD, CRGConflictWithPPG and CRGConflictWithDedicatedHost.
		n.exclude(group, "in a capacity reservation group",
			feature{"Spot machines", nodeIf(p.spot(), p.node.Get("scaleSetPriority"))},
			feature{"Ultra disks", p.turnedOn("enableUltraSSD")},
			feature{"a proximity placement group", p.id("proximityPlacementGroupID")},
			feature{"dedicated hosts", p.id("hostGroupID")})
	}
	if group := p.node.Get("hostGroupID"); given(group) {
		n.needUserAssigned(group, "a dedicated host group")
	}
}

// id returns a resource ID of the pool's, or nil if none is given.
func (p *agentPool) id(keys ...string) *tree.Node {
	return nodeIf(given(p.node.Get(keys...)), p.node.Get(keys...))
}

// checkPoolType checks a pool that is no scale set.
func (n network) checkPoolType(p *agentPool) {
	kind := p.node.Get("type")
	const hint = "use type: VirtualMachineScaleSets"
	zones := p.node.Get("availabilityZones")
	zoned := len(zones.Elements()) > 0
	switch kind.Str() {
	case "VirtualMachines":
		// virtual-machines-node-pools.md
		if subnet := p.node.Get("vnetSubnetID"); given(subnet) {
			n.needUserAssigned(kind, "a pool of type VirtualMachines in a network of your own")
		}
		if zoned && !n.automatic() {
			n.clash(code.AKSPoolFeature, zones, kind, "a pool of type VirtualMachines cannot have availability zones").Hint(hint)
		}
		n.exclude(kind, "for a pool of type VirtualMachines", feature{"a snapshot", p.id("creationData", "sourceResourceId")})
		n.checkScaleProfiles(p.node.Get("virtualMachinesProfile", "scale", "manual"))
	case "AvailabilitySet":
		outbound := n.profile.Get("outboundType")
		for _, needs := range []struct {
			holds bool
			what  string
		}{
			{zoned, "availability zones"},                                                   // The API's description of availabilityZones.
			{len(n.pools) > 1, "other pools"},                                               // create-node-pools.md
			{n.model == modelOverlay, "overlay"},                                            // concepts-network-azure-cni-overlay.md
			{p.node.Get("enableEncryptionAtHost").True(), "encryption at host"},             // enable-host-encryption.md
			{given(p.node.Get("proximityPlacementGroupID")), "a proximity placement group"}, // reduce-latency-ppg.md
			{p.trustedLaunch() != nil, "Trusted Launch"},                                    // use-trusted-launch.md
			{p.turnedOn("enableUltraSSD") != nil, "Ultra disks"},                            // use-ultra-disks.md
			{n.properties.Get("httpProxyConfig") != nil, "httpProxyConfig"},                 // http-proxy.md
			{p.turnedOn("enableNodePublicIP") != nil, "public addresses on nodes"},          // Azure's error NodePublicIPRequiresVMSS
			{outbound != nil && differs(outbound, "loadBalancer"), "another outboundType"},  // egress-outboundtype.md
		} {
			if needs.holds && !p.spot() { // A Spot pool of this type is already reported.
				n.refuse(code.AKSPoolFeature, kind.Pos, "an availability set cannot go with %s", needs.what).Hint(hint)
				return
			}
		}
	}
}

// maxScaleProfiles is the number of sizes in a pool of type VirtualMachines.
const maxScaleProfiles = 5

// checkScaleProfiles follows virtual-machines-node-pools.md.
func (c *compiler) checkScaleProfiles(profiles *tree.Node) {
	if count := len(profiles.Elements()); count > maxScaleProfiles {
		c.refuse(code.AKSPoolFeature, profiles.Pos, "there are %d scale profiles, and a pool has at most %d", count, maxScaleProfiles).Hint("add a pool for the others")
	}
	var first *tree.Node
	for _, profile := range profiles.Elements() {
		size := profile.Get("size")
		switch {
		case size.Str() == "":
		case first == nil:
			first = size
		case hasGPU(size.Text) != hasGPU(first.Text) || armSize.MatchString(size.Text) != armSize.MatchString(first.Text):
			c.clash(code.AKSPoolFeature, size, first, "one pool cannot have both %s and %s", first.Text, size.Text).
				Hint("keep machines with a GPU, and those with an Arm processor, in pools of their own")
		}
	}
}

// checkGateway follows configure-static-egress-gateway.md, and the API's description of gatewayProfile.
func (n network) checkGateway(p *agentPool) {
	mode := get(p.node, "mode")
	profile := p.node.Get("gatewayProfile")
	if len(profile.Entries()) > 0 && differs(mode, "Gateway") {
		n.refuse(code.AKSPoolFeature, profile.Pos, "gatewayProfile is only for a pool of mode Gateway").Hint("set mode: Gateway, or remove it")
	}
	if mode.Str() != "Gateway" {
		return
	}
	if p.autoscaled() {
		n.clash(code.AKSPoolFeature, p.node.Get("enableAutoScaling"), mode, "a Gateway pool cannot be autoscaled").Hint("give it a fixed count")
	}
	if off(get(n.profile, "staticEgressGatewayProfile", "enabled")) {
		n.log.Warn(code.AKSPoolFeature, mode.Pos, "a Gateway pool has no use without the static egress gateway").
			Hint("set networkProfile.staticEgressGatewayProfile: {enabled: true}")
	}
	if bits, set := profile.Get("publicIPPrefixSize").Int(); set && p.size != nil && p.size.least > 1<<(32-bits) {
		n.refuse(code.AKSPoolFeature, profile.At("publicIPPrefixSize"), "a /%d has addresses for %s, and %s has %d", bits, countNodes(1<<(32-bits)), p, p.size.least).
			Hint("lower publicIPPrefixSize, or the count")
	}
}
