package aks

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/defaults"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

const (
	newPool = "add a pool under a new name, apply, and then remove this one"
	rotate  = "add another System pool and apply; then make that the initialPool, remove this one, and delete it with az aks nodepool delete"

	// The API versions from which a pool can be resized in place (resize-node-pool.md), and rolled back (roll-back-node-pool-version.md).
	resizesSince   = "2026-01-02"
	rollsBackSince = "2026-04-01"
)

func (c *comparison) comparePools() {
	earlier := map[string]azure.Pool{}
	for _, p := range c.old.Pools {
		earlier[p.Name] = p
	}
	for _, p := range c.new.Pools {
		old, existed := earlier[p.Name]
		delete(earlier, p.Name)
		if existed {
			c.comparePool(old, p)
		} else {
			c.addPool(p)
		}
	}
	for _, p := range c.old.Pools {
		if _, gone := earlier[p.Name]; gone {
			c.removePool(p)
		}
	}
}

// replacePools lists the pools of a cluster that is replaced. That has its own finding.
func (c *comparison) replacePools() {
	for _, p := range c.new.Pools {
		action := plan.Create
		if c.old.hasPool(p.Name) {
			action = plan.Replace
		}
		c.Add(action, verdict.KindPool, p.Name, nil)
	}
	for _, p := range c.old.Pools {
		if !c.new.hasPool(p.Name) {
			c.Add(plan.Delete, verdict.KindPool, p.Name, nil)
		}
	}
}

func (r revision) hasPool(name string) bool {
	return slices.ContainsFunc(r.Pools, func(p azure.Pool) bool { return p.Name == name })
}

// entry returns the position of a pool's name or, if there is no such pool, of the list.
func (r revision) entry(name string) tree.Pos {
	return r.itemAt(name, "properties", "agentPoolProfiles")
}

// itemAt returns the position of a name in the list under the keys or, if no item has it, of the list.
func (r revision) itemAt(name string, keys ...string) tree.Pos {
	for _, item := range r.spec.Get(keys...).Elements() {
		if strings.EqualFold(item.Get("name").Str(), name) {
			return item.At("name")
		}
	}
	return r.spec.At(keys...)
}

func (c *comparison) addPool(p azure.Pool) {
	c.Add(plan.Create, verdict.KindPool, p.Name, nil)
	at := compare.Difference{NewPos: c.new.entry(p.Name)}
	switch {
	case c.new.Adopt:
		c.Warn(code.ChangePlatform, at, "with adopt, Terraform imports the new pool %s, and the plan fails unless it exists in %s", p.Name, report.ThisCluster).
			Safely("to have it created, remove adopt")
	case p.Initial:
		c.Refuse(at, "pool %s is the initial pool, which Terraform only updates, and it is not in %s", p.Name, report.ThisCluster).
			Safely("first add it beside the old initial pool, with initialPool naming the old one, and apply")
	}
}

func (c *comparison) removePool(p azure.Pool) {
	at := compare.Difference{OldPos: c.old.entry(p.Name), NewPos: c.new.entry(p.Name)}
	// A pool that was renamed is at its new name.
	for _, later := range c.new.Pools {
		if !c.old.hasPool(later.Name) {
			at.NewPos = c.new.entry(later.Name)
		}
	}
	if p.Initial {
		c.Add(plan.Orphan, verdict.KindPool, p.Name, nil)
		c.Warn(code.ChangeLeftBehind, at, "pool %s was the initial pool, which Terraform does not delete, so it stays in %s", p.Name, report.ThisCluster).
			Safely("after the apply, delete it with az aks nodepool delete")
		return
	}
	c.Add(plan.Delete, verdict.KindPool, p.Name, nil)
	c.Warn(code.ChangeDisruption, at, "pool %s of %s is deleted, with all its nodes", p.Name, report.ThisCluster).
		Safely("cordon and drain it first, once the other pools have room for its pods").Stops(p.Name)
}

// poolChange is the comparison of one pool.
type poolChange struct {
	*comparison
	azure.Pool
	differences []compare.Difference
	// isSpot says that it is upgraded with no surge and no drain.
	isSpot bool
}

func (c *comparison) comparePool(before, after azure.Pool) {
	body := c.new.poolBody(after)
	p := poolChange{comparison: c, Pool: after, isSpot: body.Get("properties", "scaleSetPriority").Str() == "Spot"}
	earlier := c.old.poolBody(before)
	if chosen := c.old.maxPods(before); chosen != "" && earlier.Get("properties", "maxPods") == nil && body.Get("properties", "maxPods") != nil {
		// The state has learnt what Azure chose, so it counts as written.
		pods := &tree.Node{Kind: tree.Int, Text: chosen, Pos: c.old.entry(before.Name)}
		earlier.Set("properties", earlier.Get("properties").Copy().Set("maxPods", pods))
	}
	p.differences = notIgnored(compare.Trees(earlier, body), after.Ignored)
	p.differences = slices.DeleteFunc(p.differences, func(d compare.Difference) bool {
		return onlySpellsDefault(d, defaults.PoolPath, c.old.defaults, c.new.defaults) || editOf(d).OnPool() == terraform.Nothing
	})
	if before.Initial && !after.Initial && !c.new.Adopt {
		at := compare.Difference{NewPos: c.new.spec.At("initialPool"), OldPos: c.old.entry(before.Name)}
		c.Refuse(at, "pool %s stops being the initial pool, so Terraform tries to create it, and it exists", after.Name).
			Safely("remove it from the list in the same change, or run tofu import for azapi_resource.pool_%s first", after.Name)
	}
	action := plan.Update
	if p.checkFixed() {
		action = plan.Replace
	} else {
		p.checkSentAsUpdate()
		p.checkReimage()
	}
	shown := slices.Clone(p.differences)
	for i := range shown {
		shown[i].Path = shown[i].Path[1:]
	}
	c.Add(action, verdict.KindPool, after.Name, shown)
}

// maxPods returns Azure's default for a pool, or "" if that is not known (concepts-network-ip-address-planning.md).
func (r revision) maxPods(p azure.Pool) string {
	switch {
	case r.addressMode() != flat:
		return r.defaults[defaults.PoolPath+"maxPods"]
	case p.Properties.Plain.Get("podSubnetID") != nil:
		return "110"
	}
	return "30"
}

// checkFixed reports the first edit of what Azure cannot change in place, and whether Terraform replaces the pool for it.
func (p poolChange) checkFixed() bool {
	if len(p.differences) == 0 {
		return false
	}
	d := slices.MaxFunc(p.differences, func(a, b compare.Difference) int { return int(editOf(a).OnPool()) - int(editOf(b).OnPool()) })
	field := d.Path[1].Key
	switch effect := editOf(d).OnPool(); {
	case effect == terraform.Updates:
	case effect == terraform.LeavesOut:
		p.Warn(code.ChangeNotApplied, d, "%s is left out, so nothing is sent, and pool %s keeps it", field, p.Name).Safely("to change it, %s", p.safeWay())
	case p.Initial && field == "vmSize" && p.new.Schema.Version >= resizesSince:
		p.Warn(code.ChangeDisruption, d, "a change of vmSize replaces every node of pool %s, if the subscription has that preview", p.Name).Safely(rotate).Stops(p.Name)
	case effect == terraform.MayBeRefused && azure.IsReference(p.Properties.Plain.Get(field)) && p.old.Network == nil:
		p.Refuse(d, "pool %s cannot move into a network that is yet to be created", p.Name).Safely(newCluster)
	case effect == terraform.MayBeRefused, effect == terraform.MayReplace && p.Initial:
		p.Warn(code.ChangePlatform, d, "%s of pool %s is fixed, so Azure refuses this unless it is the value that it chose", field, p.Name).
			Safely("see the value with az aks nodepool show")
	case effect == terraform.MayReplace:
		p.Warn(code.ChangeDisruption, d, "Terraform replaces pool %s, unless this is the %s that Azure chose", p.Name, field).
			Safely("see the value with az aks nodepool show; to change it, %s", newPool).Stops(p.Name)
	case p.Initial:
		p.Refuse(d, "Azure cannot change the %s of pool %s, and Terraform cannot replace the initial pool", field, p.Name).Safely(rotate)
	case effect == terraform.IsRefused:
		p.Refuse(d, "Azure cannot change the %s of pool %s, and a return to the default is sent as an update", field, p.Name).Safely(newPool)
	default:
		p.Warn(code.ChangeDisruption, d, "a change of %s replaces pool %s: all its nodes are deleted before the new ones are made", field, p.Name).
			Safely("to keep capacity, %s", newPool).Stops(p.Name)
		return true
	}
	return false
}

func (p poolChange) safeWay() string {
	if p.Initial {
		return rotate
	}
	return newPool
}

// checkSentAsUpdate reports the fixed properties for which Terraform replaces nothing.
func (p poolChange) checkSentAsUpdate() {
	// reliability-availability-zones-configure.md and use-node-public-ips.md
	for _, field := range []string{"availabilityZones", "nodePublicIPPrefixID"} {
		d, changed := firstWritten(p.differences, "properties."+field)
		if changed && !slices.Equal(wordsOf(d.Old), wordsOf(d.New)) {
			p.Refuse(d, "Azure cannot change the %s of pool %s", field, p.Name).Safely("%s", p.safeWay())
		}
	}
	// Only the azurerm provider says that these are fixed.
	for _, field := range []string{"enableNodePublicIP", "enableUltraSSD", "kubeletDiskType", "osSKU"} {
		d, changed := firstWritten(p.differences, "properties."+field)
		switch {
		case !changed || field == "osSKU" && movesBetweenLinuxes(d):
		case strings.HasPrefix(d.Old.Str(), "Windows"):
			// upgrade-windows-os.md
			p.Refuse(d, "AKS cannot move pool %s from %s to %s in place", p.Name, d.Old.Text, d.New.Text).Safely("%s", p.safeWay())
		default:
			p.Warn(code.ChangePlatform, d, "Azure may refuse to change the %s of pool %s in place", field, p.Name).Safely("%s", p.safeWay())
		}
	}
}

// wordsOf returns a scalar, or the items of a list, in order and in lower case.
func wordsOf(n *tree.Node) []string {
	var words []string
	n.Walk(func(m *tree.Node) {
		if m.IsScalar() {
			words = append(words, strings.ToLower(m.Text))
		}
	})
	slices.Sort(words)
	return words
}

func movesBetweenLinuxes(d compare.Difference) bool {
	isLinux := func(sku string) bool {
		return strings.HasPrefix(sku, "Ubuntu") || strings.HasPrefix(sku, "Azure") || strings.HasSuffix(sku, "Mariner")
	}
	return isLinux(d.Old.Str()) && isLinux(d.New.Str())
}

// checkReimage follows node-disruption-policy.md, enable-fips-nodes.md and spot-node-pool.md.
func (p poolChange) checkReimage() {
	upgrade, upgrades := firstWritten(p.differences, "properties.orchestratorVersion")
	if upgrades && p.checkDowngrade(upgrade) {
		return
	}
	for _, field := range []string{
		"orchestratorVersion", "osSKU", "enableFIPS", "securityProfile.enableVTPM", "securityProfile.enableSecureBoot", "localDNSProfile", "artifactStreamingProfile.enabled",
	} {
		d, changed := firstWritten(p.differences, "properties."+field)
		if !changed || field == "osSKU" && !movesBetweenLinuxes(d) || field == "orchestratorVersion" && p.pinsVersion(d) {
			continue
		}
		how := "one surge at a time"
		if p.isSpot {
			how = "with no surge and no drain, as a Spot pool"
		}
		p.Warn(code.ChangeDisruption, d, "a change of %s reimages the nodes of pool %s, %s", field, p.Name, how).
			Safely("see that its workloads have replicas, and disruption budgets that allow an eviction").Stops(p.Name)
		return
	}
}

// pinsVersion reports whether a pool's version is only written out, or written with another precision.
func (p poolChange) pinsVersion(d compare.Difference) bool {
	if d.Old == nil {
		d.Old = p.old.setting("properties.kubernetesVersion")
	}
	before, after, known := versions(d)
	return known && !isLower(before, after)
}

// checkDowngrade follows upgrade-node-pools.md, and reports whether it found one.
func (p poolChange) checkDowngrade(d compare.Difference) bool {
	before, after, known := versions(d)
	switch {
	case !known || !isLower(after, before):
		return false
	case p.new.Schema.Version >= rollsBackSince:
		p.Warn(code.ChangePlatform, d, "AKS takes pool %s back from %s to %s only if it had that version within the last 7 days, and then reimages it", p.Name, d.Old.Text, d.New.Text).
			Safely("otherwise, %s", p.safeWay()).Stops(p.Name)
	default:
		p.Refuse(d, "AKS cannot downgrade pool %s from %s to %s", p.Name, d.Old.Text, d.New.Text).Safely("%s", p.safeWay())
	}
	return true
}
