package azure

import (
	"time"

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

// checkOverride follows upgrade-options.md, and the API's description of until.
func (c *compiler) checkOverride() {
	override := c.properties.Get("upgradeSettings", "overrideSettings")
	until := override.Get("until")
	const hint = "set until to a time like 2027-01-31T12:00:00Z"
	_, err := time.Parse(time.RFC3339, until.Str())
	switch {
	case until == nil && override.Get("forceUpgrade").True():
		c.log.Warn(code.AKSSurge, override.At("forceUpgrade"), "forceUpgrade has no effect without until").Hint(hint)
	case err != nil && until.Str() != "":
		c.log.Warn(code.AKSSurge, until.Pos, "until %q is not a time with its zone", until.Text).Hint(hint)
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
