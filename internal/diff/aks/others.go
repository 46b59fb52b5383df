package aks

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

const groupType = "Microsoft.Resources/resourceGroups"

// compareOthers compares the resources beside the cluster and its pools, by their addresses.
func (c *comparison) compareOthers(before, after []terraform.Resource) {
	earlier := map[string]terraform.Resource{}
	for _, r := range before {
		earlier[r.Address] = r
	}
	for _, r := range after {
		old, existed := earlier[r.Address]
		delete(earlier, r.Address)
		if !existed {
			c.Add(plan.Create, r.Type, nameOf(r), nil)
			continue
		}
		differences := compare.Trees(sentFor(old), sentFor(r))
		if slices.ContainsFunc(differences, givesNewID) {
			c.Add(plan.Replace, r.Type, nameOf(r), differences)
		} else {
			c.Add(plan.Update, r.Type, nameOf(r), differences)
		}
	}
	for _, r := range before {
		_, gone := earlier[r.Address]
		switch {
		case gone && r.Type == groupType:
			// The module forgets the group, through a removed block.
			c.Add(plan.Orphan, r.Type, nameOf(r), nil)
		case gone:
			c.Add(plan.Delete, r.Type, nameOf(r), nil)
		}
	}
}

// nameOf returns a resource's name in Azure or, where Terraform works that out, its address.
func nameOf(r terraform.Resource) string {
	if name := r.Arguments.Get("name").Str(); !isComputed(name) {
		return name
	}
	return r.Address
}

func isComputed(text string) bool { return strings.Contains(text, "${") }

// sentFor returns what Azure gets of a resource.
func sentFor(r terraform.Resource) *tree.Node {
	sent := tree.NewMap(tree.Pos{})
	for _, f := range r.Arguments.Get("body").Entries() {
		sent.Put(f)
	}
	for _, key := range []string{"name", "location", "tags"} {
		sent.Set(key, r.Arguments.Get(key))
	}
	// The group is that of the cluster, which has its own finding.
	if parent := r.Arguments.Get("parent_id"); strings.Contains(parent.Str(), "/providers/") {
		sent.Set("scope", parent)
	}
	return sent.Set("location", respelt(sent.Get("location"), regionName))
}

func givesNewID(d compare.Difference) bool {
	usesVariable := strings.Contains(d.Old.Str()+d.New.Str(), "var.")
	return !usesVariable && (d.Path.Is("name") || d.Path.Is("location") || d.Path.Is("scope"))
}
