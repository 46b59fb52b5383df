package azure

import (
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// model says where pods get their addresses.
type model uint8

const (
	// modelUnknown means that the plugin is left to Azure, is a variable, or is the user's own.
	modelUnknown model = iota
	modelOverlay
	modelFlat
	modelKubenet
)

// network checks the cluster's networkProfile.
type network struct {
	*compiler
	profile *tree.Node
	model   model
}

func (c *compiler) checkNetwork() {
	n := network{compiler: c, profile: get(c.properties, "networkProfile")}
	plugin := get(n.profile, "networkPlugin")
	mode := get(n.profile, "networkPluginMode")
	switch {
	case plugin.Str() == "kubenet":
		n.model = modelKubenet
		c.log.Warn(code.AKSKubenet, plugin.Pos, "Azure retires kubenet on 2028-03-31").Hint("use networkPlugin: azure with networkPluginMode: overlay")
	case mode.Str() == "overlay" && plugin.Str() != "none":
		n.model = modelOverlay
	case plugin.Str() == "azure" && mode == nil && !c.automatic():
		n.model = modelFlat
	}
	n.checkCilium()
	n.checkPlugin()
	n.checkPodSource()
	n.checkWindows()
	n.checkVirtualNetwork()
	n.checkOwnNetwork()
	n.checkAddresses()
	n.checkNetworkFeatures()
	n.checkOutbound()
	n.checkAutoProvisioning()
	n.checkAddons()
	for _, p := range c.pools {
		n.checkPoolFeatures(p)
	}
}

// checkCilium reports the pairs that Azure is known to refuse. A value that it added later passes.
func (n network) checkCilium() {
	policy := get(n.profile, "networkPolicy")
	dataplane := get(n.profile, "networkDataplane")
	azureDataplane := dataplane.Str() == "azure" || dataplane == nil && !n.automatic()
	if policy.Str() == "cilium" && azureDataplane {
		n.log.Error(code.AKSNetwork, policy.Pos, "networkPolicy cilium needs networkDataplane cilium").Hint("set networkDataplane: cilium")
	}
	if dataplane.Str() != "cilium" || policy == nil || mayBe(policy, "cilium") {
		return
	}
	severity := diag.Warning
	if policy.Text == "azure" || policy.Text == "calico" {
		severity = diag.Error
	}
	n.log.Add(severity, code.AKSNetwork, policy.Pos, "networkDataplane cilium needs networkPolicy cilium, not %s", policy.Text).
		Note(dataplane.Pos, "the dataplane is set here").Hint("set networkPolicy: cilium")
}

// checkPlugin warns of the first setting that needs Azure CNI, if the cluster does not ask for it.
func (n network) checkPlugin() {
	plugin := get(n.profile, "networkPlugin")
	if mayBe(plugin, "azure") || plugin == nil && n.automatic() {
		return
	}
	for _, needs := range []struct{ key, value string }{
		{"networkPluginMode", "overlay"},
		{"networkDataplane", "cilium"},
		{"networkPolicy", "azure"},
	} {
		setting := n.profile.Get(needs.key)
		// checkNetworkFeatures reports Azure's policy on a plugin that is named.
		if setting.Str() == needs.value && (plugin == nil || needs.key != "networkPolicy") {
			n.log.Warn(code.AKSNetwork, setting.Pos, "%s %s is meant for networkPlugin azure", needs.key, needs.value).Hint("set networkPlugin: azure")
			return
		}
	}
}

// checkPodSource warns of a pod range or pod subnet that the network model does not use.
func (n network) checkPodSource() {
	for _, key := range []string{"podCidr", "podCidrs"} {
		if pods := n.profile.Get(key); pods != nil && n.model == modelFlat {
			n.log.Warn(code.AKSNetwork, pods.Pos, "%s has no use without overlay: pods take their addresses from a subnet", key).
				Hint("set networkPluginMode: overlay, or remove it")
			break
		}
	}
	for _, p := range n.pools {
		if subnet := p.node.Get("podSubnetID"); subnet != nil && n.model == modelOverlay {
			n.log.Warn(code.AKSNetwork, subnet.Pos, "%s has a podSubnetID, but with overlay pods take their addresses from podCidr", p).
				Note(n.profile.At("networkPluginMode"), "overlay is set here").Hint("remove one of the two")
		}
	}
}

func (n network) checkWindows() {
	dataplane := n.profile.Get("networkDataplane")
	for _, p := range n.pools {
		osType := get(p.node, "osType")
		sku := p.node.Get("osSKU")
		if sku.Is(tree.String) && !unknown(osType) && strings.HasPrefix(sku.Text, "Windows") != p.windows() {
			n.log.Warn(code.AKSWindows, sku.Pos, "osSKU %s does not go with the osType of %s", sku.Text, p).
				Hint("a Windows osSKU goes with osType: Windows, and any other with Linux, the default")
		}
		switch {
		case !p.windows() || p.system(): // A Windows System pool is already reported.
		case n.model == modelKubenet:
			n.log.Error(code.AKSWindows, osType.Pos, "%s runs Windows, which kubenet does not support", p).
				Note(n.profile.At("networkPlugin"), "kubenet is chosen here").Hint("use networkPlugin: azure")
		case dataplane.Str() == "cilium":
			n.log.Error(code.AKSWindows, osType.Pos, "%s runs Windows, and the cilium dataplane is for Linux only", p).
				Note(dataplane.Pos, "Cilium is chosen here").Hint("use networkDataplane: azure with another networkPolicy, or remove the pool")
		case get(n.properties, "windowsProfile") == nil:
			n.log.Warn(code.AKSWindows, osType.Pos, "%s runs Windows, and the cluster has no windowsProfile", p).
				Hint("add windowsProfile: {adminUsername: NAME, adminPassword: !var windows_password} to properties")
		}
	}
}

func (n network) checkVirtualNetwork() {
	const subnetKind = "Microsoft.Network/virtualNetworks/subnets"
	var first *tree.Node
	for _, p := range n.pools {
		for _, key := range []string{"vnetSubnetID", "podSubnetID"} {
			subnet := p.node.Get(key)
			n.checkResourceID(subnet, "a subnet", subnetKind)
			id := parseResourceID(subnet.Str())
			switch {
			case !strings.EqualFold(id.kind, subnetKind):
			case first == nil:
				first = subnet
			case id.root != parseResourceID(first.Text).root:
				n.log.Error(code.AKSSubnet, subnet.Pos, "the %s of %s is in another virtual network, and all pools share one", key, p).
					Note(first.Pos, "the first subnet is named here").Hint("use a subnet of %s", strings.Join(strings.Split(first.Text, "/")[:9], "/"))
			}
		}
		subnet := p.node.Get("vnetSubnetID")
		if subnet != nil && n.managedVNet() && n.vnet == nil {
			n.log.Warn(code.AKSSubnet, subnet.Pos, "%s names a subnet, but the cluster is created in a virtual network of AKS's own, and all pools share one", p).
				Note(n.initial.node.Pos, "the initial pool has no vnetSubnetID").Hint("give %s a subnet of the same network", n.initial)
		}
	}
}

// managedVNet reports whether AKS creates the virtual network, as it does if the initial pool names no subnet.
func (n network) managedVNet() bool {
	return n.initial != nil && n.initial.node.Get("vnetSubnetID") == nil
}
