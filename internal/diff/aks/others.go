package aks

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/platform/azure/defaults"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// This file lists what happens to the resources beside the cluster and its pools. Terraform pairs them by address.

// other returns the resource at an address, if the module has one.
func (r revision) other(address string) (terraform.Resource, bool) {
	i, found := slices.BinarySearchFunc(r.others, address, func(o terraform.Resource, address string) int { return strings.Compare(o.Address, address) })
	if !found {
		return terraform.Resource{}, false
	}
	return r.others[i], true
}

// fixed returns the values of which a change replaces a resource.
func (r revision) fixed(o terraform.Resource) *tree.Node {
	values := r.replaced.Spell(o.Fixed).Copy()
	if o.InGroup {
		values.Set("resourceGroup", r.group)
	}
	return values.Set("location", respelt(values.Get("location"), regionName))
}

// moves returns the differences that replace the resource at an address. There are none unless both sides have it.
func (c *comparison) moves(address string) []compare.Difference {
	before, existed := c.old.other(address)
	after, exists := c.new.other(address)
	if !existed || !exists {
		return nil
	}
	return slices.DeleteFunc(compare.Trees(c.old.fixed(before), c.new.fixed(after)), func(d compare.Difference) bool {
		return address == terraform.GroupAddress && c.new.Adopt && d.Path.Is("location")
	})
}

// findReplaced adds to the resources that are known to be replaced.
func (c *comparison) findReplaced() {
	if slices.ContainsFunc(c.differences, replacesCluster) {
		c.new.replaced[terraform.ClusterAddress] = true
	}
	for _, r := range c.new.others {
		if len(c.moves(r.Address)) > 0 {
			c.new.replaced[r.Address] = true
		}
	}
}

func (c *comparison) compareOthers() {
	for _, r := range c.new.others {
		old, existed := c.old.other(r.Address)
		switch {
		case !existed && r.Address == terraform.GroupAddress && c.new.Adopt:
			// Terraform imports it.
		case !existed:
			c.Add(plan.Create, r.Type, nameOf(r), nil)
		case c.new.replaced[r.Address]:
			c.Add(plan.Replace, r.Type, nameOf(r), append(c.moves(r.Address), c.edits(old, r)...))
		default:
			c.Add(plan.Update, r.Type, nameOf(r), c.edits(old, r))
		}
	}
	for _, r := range c.old.others {
		_, stays := c.new.other(r.Address)
		switch {
		case stays:
		case r.Address == terraform.GroupAddress:
			// The module forgets the group, through a removed block.
			c.Add(plan.Orphan, r.Type, nameOf(r), nil)
		default:
			c.Add(plan.Delete, r.Type, nameOf(r), nil)
		}
	}
}

// edits returns the differences that are sent as an update.
func (c *comparison) edits(before, after terraform.Resource) []compare.Difference {
	differences := compare.Trees(c.old.replaced.Spell(before.Changeable), c.new.replaced.Spell(after.Changeable))
	ignoredTags := slices.DeleteFunc(slices.Clone(c.new.Ignored), func(p azure.Path) bool { return !p.Touches("tags") })
	table := defaults.OfAround()
	return slices.DeleteFunc(notIgnored(differences, ignoredTags), func(d compare.Difference) bool { return onlySpellsDefault(d, "", table, table) })
}

// nameOf returns a resource's name in Azure or, where that is not known or does not tell it from others, its address.
func nameOf(r terraform.Resource) string {
	name := terraform.Replaced{}.Spell(r.Fixed.Get("name"))
	if !name.Is(tree.String) || strings.HasPrefix(arm.CredentialType, r.Type+"@") {
		return r.Address
	}
	return name.Text
}
