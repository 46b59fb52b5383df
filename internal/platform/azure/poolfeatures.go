package azure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has the settings of a pool that cannot go together, or with the cluster's.

var (
	// A p among a size's features marks an Arm processor: Standard_D4pds_v5.
	armSize = regexp.MustCompile(`(?i)^standard_[a-z]+\d+[a-z]*p[a-z]*_v\d+$`)
	// The confidential machines are DC and EC with AMD's or Intel's mark, from v5: Standard_DC4as_v5.
	confidentialSize = regexp.MustCompile(`(?i)^standard_[de]c\d+i?[ae]d?s_v[5-9]$`)
	dcsv2Size        = regexp.MustCompile(`(?i)^standard_dc\d+s?_v2$`)
)

func (p *agentPool) arm() bool { return armSize.MatchString(p.node.Get("vmSize").Str()) }
func (p *agentPool) confidential() bool {
	return confidentialSize.MatchString(p.node.Get("vmSize").Str())
}

// trustedLaunch returns the setting that turns Trusted Launch on, or nil.
func (p *agentPool) trustedLaunch() *tree.Node {
	for _, key := range []string{"enableSecureBoot", "enableVTPM"} {
		if setting := p.node.Get("securityProfile", key); setting.True() {
			return setting
		}
	}
	return nil
}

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
	n.checkPlacement(p)
	n.checkPoolType(p)
	n.checkGateway(p)
	n.checkKubelet(p)

	// scale-down-mode.md
	if mode, disk := p.node.Get("scaleDownMode"), p.node.Get("osDiskType"); mode.Str() == "Deallocate" && disk.Str() == "Ephemeral" {
		n.clash(code.AKSPoolFeature, mode, disk, "a node with an ephemeral OS disk cannot be deallocated").Hint("use scaleDownMode: Delete, or osDiskType: Managed")
	}
	// use-node-public-ips.md
	if prefix := p.node.Get("nodePublicIPPrefixID"); given(prefix) && off(p.node.Get("enableNodePublicIP")) {
		n.log.Warn(code.AKSPoolFeature, prefix.Pos, "nodePublicIPPrefixID has no use without enableNodePublicIP").Hint("set enableNodePublicIP: true, or remove it")
	}
}

// checkProcessor checks the features that depend on the kind of machine.
func (n network) checkProcessor(p *agentPool) {
	size := p.node.Get("vmSize")
	fips := p.node.Get("enableFIPS")
	sku := get(p.node, "osSKU")
	const hint = "remove it, or choose another size"
	// use-arm64-vms.md
	if ubuntu := sku == nil || strings.HasPrefix(sku.Str(), "Ubuntu"); p.arm() && fips.True() && ubuntu && !p.windows() && !n.automatic() {
		n.clash(code.AKSPoolFeature, fips, size, "on the Arm size %s, FIPS needs Azure Linux 3", size.Text).Hint("set osSKU: AzureLinux")
	}
	// use-trusted-launch.md. Azure Container Linux always has it, on any size.
	if launch := p.trustedLaunch(); launch != nil && (p.arm() || p.confidential()) && sku.Str() != "AzureContainerLinux" {
		n.clash(code.AKSPoolFeature, launch, size, "AKS does not offer Trusted Launch on %s", size.Text).Hint(hint)
	}
	// use-cvm.md
	if p.confidential() && fips.True() {
		n.clash(code.AKSPoolFeature, fips, size, "AKS does not offer FIPS on the confidential size %s", size.Text).Hint(hint)
	}
	// gpu-multi-instance.md
	family, _ := splitVMSize(size.Str())
	if partition := p.node.Get("gpuInstanceProfile"); partition.Str() != "" && family != "" && !strings.HasPrefix(family, "n") {
		n.clash(code.AKSPoolFeature, partition, size, "%s has no GPU to partition", size.Text).Hint("use a size with an A100, H100 or H200")
	}
	// concepts-network-azure-cni-overlay.md
	if n.model == modelOverlay && dcsv2Size.MatchString(size.Str()) {
		n.clash(code.AKSPoolFeature, size, n.profile.Get("networkPluginMode"), "overlay does not support the DCsv2 sizes").Hint("use a DCasv5 size")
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
	}
	if group := p.node.Get("hostGroupID"); given(group) {
		n.needUserAssigned(group, "a dedicated host group")
	}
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
			{outbound != nil && differs(outbound, "loadBalancer"), "another outboundType"},  // egress-outboundtype.md
		} {
			if needs.holds && !p.spot() { // A Spot pool of this type is already reported.
				n.refuse(code.AKSPoolFeature, kind.Pos, "an availability set cannot go with %s", needs.what).Hint(hint)
				return
			}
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

// checkKubelet checks the settings that ARM leaves open (custom-node-configuration-reference.md).
func (c *compiler) checkKubelet(p *agentPool) {
	oneOf := func(owner, key string, allowed ...string) {
		value := p.node.Get(owner, key)
		if value.Str() != "" && !slices.Contains(allowed, strings.ToLower(value.Text)) {
			c.refuse(code.AKSPoolFeature, value.Pos, "%s cannot be %q", key, value.Text).Hint("it takes %s", display.Or(allowed))
		}
	}
	oneOf("kubeletConfig", "cpuManagerPolicy", "none", "static")
	oneOf("kubeletConfig", "topologyManagerPolicy", "none", "best-effort", "restricted", "single-numa-node")
	oneOf("linuxOSConfig", "transparentHugePageEnabled", "always", "madvise", "never")
	oneOf("linuxOSConfig", "transparentHugePageDefrag", "always", "defer", "defer+madvise", "madvise", "never")

	config := p.node.Get("kubeletConfig")
	high, highSet := config.Get("imageGcHighThreshold").Int()
	low, lowSet := config.Get("imageGcLowThreshold").Int()
	switch {
	case high < 0 || high > 100:
		c.refuse(code.AKSPoolFeature, config.At("imageGcHighThreshold"), "imageGcHighThreshold is a percentage, not %d", high).Hint("use 0 to 100")
	case low < 0 || low > 100:
		c.refuse(code.AKSPoolFeature, config.At("imageGcLowThreshold"), "imageGcLowThreshold is a percentage, not %d", low).Hint("use 0 to 100")
	case highSet && lowSet && low > high:
		c.clash(code.AKSPoolFeature, config.Get("imageGcLowThreshold"), config.Get("imageGcHighThreshold"), "imageGcLowThreshold %d is above imageGcHighThreshold %d", low, high).
			Hint("swap them")
	}
}
