package aks

import (
	"net/netip"
	"slices"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// This file has the findings about the virtual network of a cluster that stays.

func subnetAddress(s azure.Subnet) string {
	return terraform.Address(azure.Reference{Kind: azure.KindSubnet, Name: s.Name})
}

// subnet returns the one at an address, or nil.
func (r revision) subnet(address string) *azure.Subnet {
	if r.Network == nil {
		return nil
	}
	i := slices.IndexFunc(r.Network.Subnets, func(s azure.Subnet) bool { return subnetAddress(s) == address })
	if i < 0 {
		return nil
	}
	return &r.Network.Subnets[i]
}

// uses reports whether a part of the block names a subnet.
func uses(n *tree.Node, s azure.Subnet) bool {
	return n.Any(func(value *tree.Node) bool {
		ref, isReference := azure.ReferenceIn(value)
		return isReference && terraform.Address(ref) == subnetAddress(s)
	})
}

// checkNetworkStays reports a network that is deleted or replaced under the cluster, and then returns false.
func (c *comparison) checkNetworkStays() bool {
	address := terraform.Address(azure.Reference{Kind: azure.KindNetwork})
	at := compare.Difference{OldPos: c.old.spec.At("network", "name"), NewPos: c.new.spec.At("network", "name")}
	switch {
	case c.old.Network == nil:
		return true
	case c.new.Network == nil:
		c.Warn(code.ChangePlatform, at, "Terraform deletes the virtual network of %s, which Azure refuses while nodes are in it", report.ThisCluster).
			Safely("to manage it elsewhere, first run tofu state rm for %s, its subnets, and the cluster's identity and role", address)
	case c.new.replaced[address]:
		c.Refuse(at, "the virtual network of %s would be replaced, and the cluster cannot leave it", report.ThisCluster).Safely("keep its name: Azure cannot rename a network")
	default:
		return true
	}
	return false
}

func (c *comparison) checkSubnets() {
	if c.new.Network == nil {
		return
	}
	if c.old.Network == nil {
		c.checkNewNetwork()
		return
	}
	for _, old := range c.old.Network.Subnets {
		later := c.new.subnet(subnetAddress(old))
		switch {
		case later == nil:
			c.checkSuccessors(old)
		case c.new.replaced[subnetAddress(old)] && uses(c.old.spec.Get("properties", "apiServerAccessProfile"), old):
			at := compare.Difference{OldPos: c.old.itemAt(old.Name, "network", "subnets"), NewPos: c.new.itemAt(old.Name, "network", "subnets")}
			c.Refuse(at, "subnet %s would be replaced, and the API server of %s is in it", old.Name, report.ThisCluster).Safely("keep its name, with its letter case")
		case c.new.replaced[subnetAddress(old)]:
			// The pools in it have their findings.
		case c.staysInUse(old):
			c.checkSubnetRange(old, *later)
		}
	}
}

// checkNewNetwork warns if a pool leaves a variable for a subnet to be created. Any other move is a pool's finding.
func (c *comparison) checkNewNetwork() {
	if c.old.anyPool(func(p *tree.Node) bool { return azure.IsVariable(p.Get("vnetSubnetID")) }) {
		at := compare.Difference{NewPos: c.new.spec.At("network")}
		c.Warn(code.ChangePlatform, at, "Terraform creates this network, and %s cannot move into a new one", report.ThisCluster).
			Safely("if it describes the network that the cluster is in, first run tofu import for it and for each subnet")
	}
}

// staysInUse reports whether the API server or a pool is in a subnet all through the apply.
func (c *comparison) staysInUse(s azure.Subnet) bool {
	if uses(c.old.spec.Get("properties", "apiServerAccessProfile"), s) {
		return true
	}
	return slices.ContainsFunc(c.old.Pools, func(before azure.Pool) bool {
		stays := func(after azure.Pool) bool { return after.Name == before.Name && uses(after.Properties.Plain, s) }
		replaces := func(change verdict.Change) bool { return change.Action == plan.Replace && change.Name == before.Name }
		return uses(before.Properties.Plain, s) && slices.ContainsFunc(c.new.Pools, stays) && !slices.ContainsFunc(c.Changes, replaces)
	})
}

func ipv4Range(s azure.Subnet) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(s.Ranges[0].Str())
	return prefix, err == nil
}

// checkSubnetRange follows Azure's error InUseSubnetCannotBeUpdated (hashicorp/terraform-provider-azurerm#7687, Azure/AKS#2119).
// It is certain only where no address that is in use can stay.
func (c *comparison) checkSubnetRange(old, later azure.Subnet) {
	before, knowsOld := ipv4Range(old)
	after, knowsNew := ipv4Range(later)
	d := compare.Difference{Path: compare.Keys("cidr"), Old: old.Ranges[0], New: later.Ranges[0], OldPos: old.Ranges[0].Pos, NewPos: later.Ranges[0].Pos}
	const safely = "add a subnet, and move the workloads to new pools in it"
	switch {
	case !knowsOld || !knowsNew || before == after:
	case before.Overlaps(after):
		c.Warn(code.ChangePlatform, d, "subnet %s is in use, so Azure may refuse to change its range", later.Name).Safely(safely)
	default:
		c.Refuse(d, "subnet %s is in use, so Azure cannot move it from %s to %s", later.Name, before, after).Safely(safely)
	}
}

// checkSuccessors warns of a new subnet that takes addresses of one that is deleted. Nothing orders the two.
func (c *comparison) checkSuccessors(deleted azure.Subnet) {
	before, knowsOld := ipv4Range(deleted)
	for _, s := range c.new.Network.Subnets {
		after, knowsNew := ipv4Range(s)
		if knowsOld && knowsNew && before.Overlaps(after) {
			at := compare.Difference{OldPos: deleted.Ranges[0].Pos, NewPos: s.Ranges[0].Pos}
			c.Warn(code.ChangePlatform, at, "subnet %s overlaps subnet %s, which Terraform may not have deleted yet", s.Name, deleted.Name).
				Safely("give it a range that is free, or remove the old subnet in an apply of its own")
		}
	}
}
