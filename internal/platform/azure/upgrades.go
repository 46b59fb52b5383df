package azure

import (
	"cmp"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report/code"
)

// checkSurgePair checks maxSurge against maxUnavailable (upgrade-aks-node-pools-rolling.md).
func (c *compiler) checkSurgePair(p *agentPool) {
	surgeNode := p.node.Get("upgradeSettings", "maxSurge")
	unavailableNode := p.node.Get("upgradeSettings", "maxUnavailable")
	surge, surgeKnown := nodesOf(surgeNode.Str(), 1)
	unavailable, unavailableKnown := nodesOf(unavailableNode.Str(), 1)
	noneUnavailable := !given(unavailableNode) || unavailableKnown && unavailable == 0
	switch {
	case !differs(get(p.node, "scaleSetPriority"), "Spot"):
	case surgeKnown && surge == 0 && noneUnavailable && p.node.Get("upgradeStrategy") == nil:
		c.refuse(code.AKSSurge, surgeNode.Pos, "with maxSurge and maxUnavailable both 0, %s can never be upgraded", p).Hint("raise one of them")
	case unavailable > 0 && p.system():
		c.refuse(code.AKSSurge, unavailableNode.Pos, "%s is a System pool, which cannot set maxUnavailable", p).Hint("use maxSurge")
	case unavailable > 0 && surge > 0:
		// upgrade-options.md shows the two together only for a preview.
		c.log.Warn(code.AKSSurge, unavailableNode.Pos, "Azure may refuse both maxSurge and maxUnavailable above 0").Hint("set one of them to 0")
	}
}

// checkChannels follows auto-upgrade-cluster.md and auto-upgrade-node-os-image.md.
func (c *compiler) checkChannels() {
	cluster := c.properties.Get("autoUpgradeProfile", "upgradeChannel")
	nodes := c.properties.Get("autoUpgradeProfile", "nodeOSUpgradeChannel")
	otherNodes := nodes != nil && differs(nodes, "NodeImage")
	windows := c.firstPool((*agentPool).windows)
	automatic := c.spec.Get("sku", "name").Str() == "Automatic"
	switch {
	case cluster.Str() == "node-image" && otherNodes:
		c.clash(code.AKSChannel, nodes, cluster, "the upgradeChannel node-image needs the nodeOSUpgradeChannel NodeImage, not %s", nodes.Text).
			Hint("choose another upgradeChannel, or remove nodeOSUpgradeChannel")
	case automatic && otherNodes:
		c.log.Warn(code.AKSChannel, nodes.Pos, "Microsoft documents only the nodeOSUpgradeChannel NodeImage for AKS Automatic").Hint("remove it")
	case nodes.Str() == "SecurityPatch" && windows != nil:
		c.log.Warn(code.AKSChannel, nodes.Pos, "the nodeOSUpgradeChannel SecurityPatch does not support Windows, which %s runs", windows).Hint("use NodeImage")
	}
	if automatic && cluster != nil && differs(cluster, "stable") {
		c.log.Warn(code.AKSChannel, cluster.Pos, "Microsoft documents only the upgradeChannel stable for AKS Automatic").Hint("remove it")
	}
}

// checkOSVersion checks an osSKU against the pool's Kubernetes (upgrade-os-version.md, upgrade-windows-os.md).
func (c *compiler) checkOSVersion(p *agentPool) {
	sku := p.node.Get("osSKU")
	asked := cmp.Or(p.node.Get("orchestratorVersion"), c.properties.Get("kubernetesVersion"))
	target, known := parseKubernetesVersion(asked.Str())
	if !known || c.versionIgnored() || c.ignoresInPool(p, "orchestratorVersion") {
		return
	}
	const (
		since2404 version.Minor = 32
		last2019  version.Minor = 32
	)
	// A pool that names no version keeps the one that it has, which may be older than the control plane's.
	ownVersion := p.node.Get("orchestratorVersion") != nil
	switch {
	case (sku.Str() == "Ubuntu2404" || sku.Str() == "Windows2025") && target.Minor < since2404:
		c.clash(code.AKSPoolFeature, sku, asked, "the osSKU %s needs Kubernetes %s or later", sku.Text, since2404).Hint("upgrade, or choose an older osSKU")
	case sku.Str() != "Windows2019" || target.Minor <= last2019:
	case ownVersion:
		c.clash(code.AKSWindows, sku, asked, "the osSKU Windows2019 ends with Kubernetes %s", last2019).Hint("add a pool with Windows2022")
	default:
		c.log.Warn(code.AKSWindows, sku.Pos, "the osSKU Windows2019 ends with Kubernetes %s, and a new pool gets %s", last2019, asked.Text).Hint("add a pool with Windows2022")
	}
}
