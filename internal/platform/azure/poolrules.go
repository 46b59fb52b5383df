package azure

import (
	"math"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
)

func (c *compiler) checkSystemPool(p *agentPool) {
	if !p.system() {
		return
	}
	const hint = "give this pool mode: User, and keep another as the System pool"
	if p.windows() {
		c.log.Error(code.AKSSystemPool, p.node.At("osType"), "%s is a System pool, which runs Linux, not Windows", p).Hint(hint)
	}
	if p.spot() {
		c.log.Error(code.AKSSystemPool, p.node.At("scaleSetPriority"), "%s is a System pool, which cannot be Spot", p).Hint(hint)
	}
	size := p.node.Get("vmSize")
	family, number := splitVMSize(size.Str())
	switch {
	case number == "1":
		// quotas-skus-regions.md; Azure's error SystemPoolSkuTooLow (MicrosoftDocs/azure-dev-docs#216).
		c.refuse(code.AKSSystemPool, size.Pos, "%s has one vCPU, and a System pool needs at least two", size.Text).Hint("use a size such as Standard_D4s_v5")
	case family == "b" && number != "":
		// Microsoft calls it unsupported, and yet uses Standard_B2ms in its own templates.
		c.log.Warn(code.AKSSystemPool, size.Pos, "%s is a System pool, for which Microsoft does not support the burstable B-series size %s", p, size.Text).
			Hint("use a size such as Standard_D4s_v5")
	case number == "2":
		c.log.Warn(code.AKSSmallSystemPool, size.Pos, "%s has fewer than the 4 vCPUs that Microsoft asks of a System pool", size.Text).
			Hint("use a size such as Standard_D4s_v5")
	}
	switch {
	case p.size == nil:
	case p.size.least == 0:
		// use-system-pools.md; Azure's answer is in Azure/azure-cli#22442.
		c.refuse(code.AKSNodeCount, p.node.At("minCount"), "%s is a System pool, which cannot scale to zero", p).Hint("set minCount to 2 or more")
	case p.size.least < 2:
		key := "count"
		if p.autoscaled() {
			key = "minCount"
		}
		c.log.Warn(code.AKSSmallSystemPool, p.node.At(key), "%s can have %s, and Microsoft asks for two in a System pool", p, countNodes(p.size.least)).
			Hint("set %s to 2 or more", key)
	}
}

// splitVMSize returns "d" and "4" for Standard_D4s_v5. A number of 1 or 2 is
// always the size's vCPUs. A larger one may not be, as in Standard_DS3_v2.
func splitVMSize(size string) (family, number string) {
	name := strings.TrimPrefix(strings.ToLower(size), "standard_")
	afterFamily := strings.TrimLeft(name, lower)
	afterNumber := strings.TrimLeft(afterFamily, digits)
	return strings.TrimSuffix(name, afterFamily), strings.TrimSuffix(afterFamily, afterNumber)
}

func (c *compiler) checkSpot(p *agentPool) {
	if differs(get(p.node, "scaleSetPriority"), "Spot") {
		c.checkUnusedSpotSetting(p, "spotMaxPrice", "-1")
		c.checkUnusedSpotSetting(p, "scaleSetEvictionPolicy", "Delete")
	}
	if !p.spot() {
		return
	}
	kind := p.node.Get("type")
	if kind.Str() == "AvailabilitySet" || kind.Str() == "VirtualMachines" {
		c.log.Error(code.AKSSpot, kind.Pos, "%s is a Spot pool, which must be a scale set, not %s", p, kind.Text).
			Hint("set type: VirtualMachineScaleSets")
	}
	n := p.node.Get("spotMaxPrice")
	price, given := n.Float()
	if given && !isSpotPrice(price) {
		c.log.Error(code.AKSSpot, n.Pos, "spotMaxPrice of %s is %s, and Azure takes -1 or a price above zero with at most five decimals", p, n.Text).
			Hint("-1 pays up to the on-demand price")
	}
}

// checkUnusedSpotSetting warns of a Spot setting on another pool. Its default
// value passes, because exported templates often spell that out.
func (c *compiler) checkUnusedSpotSetting(p *agentPool, key, byDefault string) {
	n := p.node.Get(key)
	if n.IsScalar() && n.Canonical() != byDefault {
		c.log.Warn(code.AKSSpot, n.Pos, "%s is for Spot pools, and %s is not one", key, p).Hint("set scaleSetPriority: Spot, or remove it")
	}
}

func isSpotPrice(price float64) bool {
	return price == -1 || price > 0 && math.Round(price*1e5)/1e5 == price
}

func (c *compiler) checkSurge(p *agentPool) {
	for _, key := range []string{"maxSurge", "maxUnavailable"} {
		n := p.node.Get("upgradeSettings", key)
		nodes, wellFormed := nodesOf(n.Str(), 1)
		switch {
		case n.Str() == "":
		case p.spot() && wellFormed && nodes == 0:
			// Azure is known to refuse a surge here, but not known to refuse a zero.
			c.log.Warn(code.AKSSpot, n.Pos, "%s is a Spot pool, on which Azure may refuse any %s", p, key).Hint("remove it")
		case p.spot():
			c.log.Error(code.AKSSpot, n.Pos, "%s is a Spot pool, which cannot set %s", p, key).
				Hint("remove it: Spot nodes are upgraded without a surge")
		case !wellFormed:
			c.log.Error(code.AKSSurge, n.Pos, "%s %q is neither a number of nodes nor a percentage", key, n.Text).
				Hint("write it like 2 or 33%%, up to 100%%")
		}
	}
}
