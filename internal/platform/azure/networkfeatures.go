package azure

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
)

// This file has the settings of networkProfile that need a certain plugin or IP family.

const (
	// maxKubenetNodes is the number of routes that a route table holds (configure-kubenet.md).
	maxKubenetNodes = 400
	// maxPolicyNodes is the most that Azure's Network Policy Manager serves (use-network-policies.md).
	maxPolicyNodes = 250
	// largestBlockSubnet is the shortest prefix of a pod subnet with static blocks.
	largestBlockSubnet = 12
)

func (n network) checkNetworkFeatures() {
	n.checkFamilies()
	n.checkAllocationModes()
	plugin := n.profile.Get("networkPlugin")
	otherPlugin := plugin.Str() == "kubenet" || plugin.Str() == "none"

	// The API's description of networkMode.
	if mode := n.profile.Get("networkMode"); mode.Str() != "" && otherPlugin {
		n.clash(code.AKSNetwork, mode, plugin, "networkMode is only for networkPlugin azure").Hint("remove it")
	}
	// configure-kubenet.md; Azure's errors NetworkPolicyAzureNotSupportedForKubenet and NetworkPolicyNotSupportedForNone.
	if policy := n.profile.Get("networkPolicy"); policy.Str() == "azure" && otherPlugin || policy.Str() == "calico" && plugin.Str() == "none" {
		n.clash(code.AKSNetwork, policy, plugin, "networkPolicy %s cannot go with networkPlugin %s", policy.Text, plugin.Text).Hint("set networkPlugin: azure")
	}
	n.checkAdvancedNetworking()
	n.checkOverlayNames()

	_, most, _ := n.nodeTotals()
	if n.model == modelKubenet && most > maxKubenetNodes {
		n.log.Warn(code.AKSNetwork, plugin.Pos, "the pools can have %d nodes, and kubenet routes to %d", most, maxKubenetNodes).Hint("use overlay")
	}
	if policy := n.profile.Get("networkPolicy"); policy.Str() == "azure" && most > maxPolicyNodes {
		n.log.Warn(code.AKSNetwork, policy.Pos, "the pools can have %d nodes, and networkPolicy azure supports %d", most, maxPolicyNodes).Hint("use Cilium")
	}

	// configure-static-egress-gateway.md
	gateway := n.profile.Get("staticEgressGatewayProfile", "enabled")
	withPodSubnet := n.firstPool(func(p *agentPool) bool { return given(p.node.Get("podSubnetID")) })
	switch {
	case !gateway.True():
	case n.dualStack():
		n.clash(code.AKSNetwork, gateway, n.profile.Get("ipFamilies"), "the static egress gateway does not support IPv6").Hint("remove one of the two")
	case withPodSubnet != nil:
		n.clash(code.AKSNetwork, gateway, withPodSubnet.node.Get("podSubnetID"), "the static egress gateway does not support a pod subnet").Hint("use overlay")
	}
}

// checkFamilies follows configure-dual-stack.md and azure-cni-overlay.md.
func (n network) checkFamilies() {
	families := n.profile.Get("ipFamilies")
	policy := n.profile.Get("networkPolicy")
	switch {
	case !n.dualStack():
	case !n.hasFamily("IPv4") && !families.HasUnknown():
		n.refuse(code.AKSNetwork, families.Pos, "AKS has no clusters with IPv6 alone").Hint("set ipFamilies: [IPv4, IPv6]")
	case n.model == modelFlat:
		n.clash(code.AKSNetwork, families, n.profile.Get("networkPlugin"), "dual-stack Azure CNI needs overlay").Hint("set networkPluginMode: overlay")
	case n.model == modelOverlay && (policy.Str() == "azure" || policy.Str() == "calico"):
		n.clash(code.AKSNetwork, policy, families, "networkPolicy %s does not support dual-stack overlay", policy.Text).Hint("use Cilium")
	}
}

// checkAllocationModes follows concepts-network-azure-cni-pod-subnet.md, and the API's description of podIPAllocationMode.
func (n network) checkAllocationModes() {
	static := func(p *agentPool) bool { return p.node.Get("podIPAllocationMode").Str() == "StaticBlock" }
	firstOn := map[string]*agentPool{}
	for _, p := range n.pools {
		mode := p.node.Get("podIPAllocationMode")
		subnet := p.node.Get("podSubnetID")
		first := firstOn[idKey(subnet)]
		switch {
		case static(p) && !given(subnet):
			n.refuse(code.AKSNetwork, mode.Pos, "podIPAllocationMode StaticBlock needs a pod subnet").Hint("set podSubnet or podSubnetID")
		case idKey(subnet) == "" || unknown(mode):
		case first == nil:
			firstOn[idKey(subnet)] = p
		case static(p) != static(first):
			n.clash(code.AKSNetwork, subnet, first.node.Get("podSubnetID"), "%s and %s share a pod subnet, with different values of podIPAllocationMode", first, p).
				Hint("give each mode a subnet of its own")
		}
	}
}

// checkBlockSubnets follows concepts-network-azure-cni-pod-subnet.md.
func (n network) checkBlockSubnets(subnets []addressRange) {
	for _, s := range subnets {
		takesBlocks := func(p *agentPool) bool {
			return p.node.Get("podIPAllocationMode").Str() == "StaticBlock" && idKey(p.node.Get("podSubnetID")) == idKey(s.id)
		}
		if s.is4() && s.Bits() < largestBlockSubnet && n.firstPool(takesBlocks) != nil {
			n.refuse(code.AKSRange, s.pos, "%s is too large for podIPAllocationMode StaticBlock", s).Hint("use a /%d or smaller", largestBlockSubnet)
		}
	}
}

// checkAdvancedNetworking follows the API's description of each setting.
func (n network) checkAdvancedNetworking() {
	if mayBe(n.profile.Get("networkDataplane"), "cilium") || n.automatic() {
		return
	}
	advanced := n.profile.Get("advancedNetworking")
	security := advanced.Get("security", "enabled")
	encryption := advanced.Get("security", "transitEncryption", "type")
	acceleration := advanced.Get("performance", "accelerationMode")
	for _, f := range []feature{
		{"advanced network security", nodeIf(security.True(), security)},
		{"encryption with WireGuard", nodeIf(encryption.Str() == "WireGuard", encryption)},
		{"accelerationMode BpfVeth", nodeIf(acceleration.Str() == "BpfVeth", acceleration)},
	} {
		if f.setting != nil {
			n.refuse(code.AKSNetwork, f.setting.Pos, "%s needs networkDataplane cilium", f.name).Hint("set networkDataplane: cilium, or turn it off")
			return
		}
	}
}

// checkOverlayNames checks the names that overlay makes into node labels (concepts-network-azure-cni-overlay.md).
func (n network) checkOverlayNames() {
	if n.model != modelOverlay {
		return
	}
	for _, p := range n.pools {
		id := p.node.Get("vnetSubnetID")
		names := strings.Split(id.Str(), "/")
		if s := n.ownSubnet(id); s != nil {
			names = []string{s.Name, n.groupName()}
		}
		i := slices.IndexFunc(names, func(name string) bool { return len(name) > maxNetworkName })
		if i >= 0 {
			n.clash(code.AKSName, id, n.profile.Get("networkPluginMode"), "the name %s has %d characters, and overlay allows %d for a subnet, its network and their group",
				names[i], len(names[i]), maxNetworkName).Hint("use a shorter name")
			return
		}
	}
}
