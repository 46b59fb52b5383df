package aks

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const network = "properties.networkProfile."

// addressMode is how pods get their addresses. It is empty where the files do not say.
type addressMode string

const (
	kubenet addressMode = "kubenet"
	flat    addressMode = "Azure CNI without overlay"
	overlay addressMode = "Azure CNI overlay"
	ownCNI  addressMode = "a network plugin of your own"
)

func (r revision) addressMode() addressMode {
	switch {
	case r.says(network+"networkPlugin", "kubenet"):
		return kubenet
	case r.says(network+"networkPlugin", "none"):
		return ownCNI
	case r.says(network+"networkPluginMode", "overlay"):
		return overlay
	case r.says(network+"networkPlugin", "azure") && r.setting(network+"networkPluginMode") == nil && r.says("sku.name", "Base"):
		return flat
	}
	return ""
}

func (r revision) provisionsNodes() bool {
	return r.says("properties.nodeProvisioningProfile.mode", "Auto") || r.says("sku.name", "Automatic")
}

func (r revision) hasWindows() bool {
	return r.anyPool(func(p *tree.Node) bool { return p.Get("osType").Str() == "Windows" })
}

func (c *comparison) checkNetwork() {
	movesMode := c.checkAddressMode()
	movesDataplane := c.checkDataplane(movesMode)
	if !movesMode {
		c.checkPodRange()
	}
	const policy = network + "networkPolicy"
	if d, changed := c.changed(policy); changed && !movesDataplane && !movesMode && d.Old != nil {
		c.reimageAll(d, "a change of networkPolicy")
	}
	if d, changed := c.changed(network + "ipFamilies"); changed && len(d.New.Elements()) > len(d.Old.Elements()) && d.Old != nil {
		c.reimageAll(d, "dual stack")
	}
	// concepts-network-legacy-cni.md and load-balancer-standard.md
	if d, changed := c.changed(network + "serviceCidr"); changed && d.Old != nil {
		c.Refuse(d, "the serviceCidr of %s cannot be changed", report.ThisCluster).Safely(newCluster)
	}
	if d, changed := c.changed(network + "serviceCidrs"); changed && d.Old != nil && first(d.Old) != first(d.New) {
		c.Refuse(d, "the serviceCidrs of %s cannot be changed", report.ThisCluster).Safely(newCluster)
	}
	switch d, changed := c.changed(network + "loadBalancerSku"); {
	case changed && strings.EqualFold(d.Old.Str(), "basic"):
		c.Warn(code.ChangePlatform, d, "the move of %s to the loadBalancerSku standard has a procedure of its own, with downtime and a new outbound address", report.ThisCluster).
			Safely("run az aks update --load-balancer-sku standard first")
	case changed && d.Old != nil:
		c.Refuse(d, "the loadBalancerSku of %s cannot be changed", report.ThisCluster).Safely(newCluster)
	}
	c.checkOutbound()
}

func first(list *tree.Node) string {
	if len(list.Elements()) == 0 {
		return ""
	}
	return list.Items[0].Str()
}

// checkAddressMode follows update-azure-cni.md, and reports whether the mode changes.
func (c *comparison) checkAddressMode() bool {
	before := c.old.addressMode()
	after := c.new.addressMode()
	differences := slices.Concat(under(c.differences, network+"networkPluginMode"), under(c.differences, network+"networkPlugin"))
	if before == "" || after == "" || before == after || len(differences) == 0 {
		return false
	}
	d := differences[max(slices.IndexFunc(differences, func(d compare.Difference) bool { return isWritten(d.New) }), 0)]
	switch {
	case after != overlay || before == ownCNI:
		c.Refuse(d, "AKS cannot move %s from %s to %s: networkPlugin and networkPluginMode can change only to overlay", report.ThisCluster, before, after).Safely(newCluster)
	case c.old.anyPool(func(p *tree.Node) bool { return p.Get("podSubnetID") != nil }):
		c.Refuse(d, "AKS cannot move %s to overlay, since it has a pod subnet", report.ThisCluster).Safely(newCluster)
	case c.old.says(network+"networkPolicy", "azure", "calico"):
		c.Refuse(d, "AKS cannot move %s to overlay while it has a network policy engine", report.ThisCluster).Safely("apply networkPolicy: none first")
	default:
		c.Warn(code.ChangeDisruption, d, "the move to overlay reimages all pools of %s at once, and cannot be undone", report.ThisCluster).Safely("apply it in a maintenance window")
	}
	return true
}

func under(differences []compare.Difference, path string) []compare.Difference {
	return compare.Under(differences, strings.Split(path, ".")...)
}

// checkDataplane follows update-azure-cni.md, and reports whether the dataplane changes.
func (c *comparison) checkDataplane(movesMode bool) bool {
	d, changed := c.changed(network + "networkDataplane")
	if !changed || d.Old == nil {
		return false
	}
	const cannot = "AKS cannot move %s to the dataplane cilium "
	switch {
	case d.New.Str() != "cilium":
		c.Warn(code.ChangePlatform, d, "AKS may refuse to take %s off the dataplane cilium; if it does not, it reimages every node", report.ThisCluster).Safely(newCluster)
	case c.old.addressMode() == kubenet:
		c.Refuse(d, cannot+"from kubenet", report.ThisCluster).Safely("apply the move to overlay first")
	case movesMode:
		c.Refuse(d, cannot+"together with the move to overlay", report.ThisCluster).Safely("apply one, and then the other")
	case c.old.hasWindows():
		c.Refuse(d, cannot+"while it has Windows pools", report.ThisCluster).Safely("remove those pools first")
	case c.old.provisionsNodes() && c.new.provisionsNodes():
		c.Refuse(d, cannot+"under node auto-provisioning", report.ThisCluster).Safely("turn auto-provisioning off for the move")
	default:
		c.Warn(code.ChangeDisruption, d, "the move to the dataplane cilium reimages all pools of %s at once", report.ThisCluster).Safely("apply it in a maintenance window")
	}
	return true
}

// checkPodRange follows azure-cni-overlay-pod-expand.md and configure-kubenet.md.
func (c *comparison) checkPodRange() {
	d, changed := c.changed(network + "podCidr")
	texts := [2]string{d.Old.Str(), d.New.Str()}
	if !changed {
		d, changed = c.changed(network + "podCidrs")
		texts = [2]string{first(d.Old), first(d.New)}
	}
	before, errOld := netip.ParsePrefix(texts[0])
	after, errNew := netip.ParsePrefix(texts[1])
	if !changed || errOld != nil || errNew != nil || before == after {
		return
	}
	grows := after.Bits() < before.Bits() && after.Contains(before.Addr())
	switch {
	case c.old.addressMode() == "":
	case c.old.addressMode() != overlay || c.old.hasWindows() || !before.Addr().Is4():
		c.Refuse(d, "the podCidr of %s cannot be changed: only that of a Linux overlay with IPv4 can grow", report.ThisCluster).Safely(newCluster)
	case !grows:
		c.Refuse(d, "the podCidr of %s can only grow, to a range that holds %s", report.ThisCluster, before).Safely(newCluster)
	}
}

// checkOutbound follows egress-outboundtype.md and node-auto-provisioning.md.
func (c *comparison) checkOutbound() {
	const outbound = network + "outboundType"
	d, changed := c.changed(outbound)
	switch {
	case !changed || d.Old == nil:
	case c.old.says(outbound, "managedNATGatewayV2"), c.old.says(outbound, "managedNATGateway") && c.new.says(outbound, "loadBalancer"):
		c.Refuse(d, "AKS cannot change the outboundType of %s from %s to %s", report.ThisCluster, d.Old.Text, d.New.Text).Safely(newCluster)
	case c.old.provisionsNodes() && c.new.provisionsNodes():
		c.Refuse(d, "AKS cannot change the outboundType of %s under node auto-provisioning", report.ThisCluster).Safely(newCluster)
	default:
		c.Warn(code.ChangeDisruption, d, "a change of outboundType breaks the open connections of %s, and changes its egress address", report.ThisCluster).
			Safely("add the new address to firewalls and to authorizedIPRanges first")
	}
}
