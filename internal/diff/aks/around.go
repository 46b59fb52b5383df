package aks

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has the findings about the workspace, identities and roles of a cluster that stays.

func (c *comparison) checkAround() {
	c.checkWorkspace()
	c.checkIdentities()
	c.checkRenamedRoles()
}

func (c *comparison) checkWorkspace() {
	address := terraform.Address(azure.Reference{Kind: azure.KindWorkspace})
	before, existed := c.old.other(address)
	after, exists := c.new.other(address)
	at := compare.Difference{OldPos: c.old.spec.At("monitoring", "workspace"), NewPos: c.new.spec.At("monitoring", "workspace", "name")}
	switch {
	case existed && !exists:
		// protect is an argument of the resource, and so goes with it.
		c.Warn(code.ChangeDataLoss, at, "workspace %s is deleted, with its logs", nameOf(before)).
			Safely("to keep it, first run tofu state rm %s", address)
	case !c.new.replaced[address]:
	case after.Protected:
		c.Refuse(at, "workspace %s would be replaced, and protect stops that plan", nameOf(before)).Safely("keep its name: Azure cannot rename a workspace")
	default:
		c.Warn(code.ChangeDataLoss, at, "workspace %s is replaced, and its logs are deleted", nameOf(before)).Safely("keep its name: Azure cannot rename a workspace")
	}
}

// checkIdentities warns where the pods of an account get another client ID. Those that run hold the old one.
func (c *comparison) checkIdentities() {
	for _, old := range c.old.WorkloadIdentities {
		address := terraform.Address(azure.Reference{Kind: azure.KindWorkloadIdentity, Name: old.Name})
		if _, stays := c.new.other(address); stays && !c.new.replaced[address] {
			continue
		}
		i := slices.IndexFunc(c.new.WorkloadIdentities, func(w azure.WorkloadIdentity) bool {
			return strings.EqualFold(w.Name, old.Name) || w.Namespace == old.Namespace && w.ServiceAccount == old.ServiceAccount
		})
		if i < 0 {
			continue
		}
		at := compare.Difference{OldPos: c.old.itemAt(old.Name, "workloadIdentities"), NewPos: c.new.itemAt(c.new.WorkloadIdentities[i].Name, "workloadIdentities")}
		c.Warn(code.ChangeDisruption, at, "identity %s of %s is deleted, so the pods of %s/%s cannot sign in until they restart with the new client ID",
			old.Name, report.ThisCluster, old.Namespace, old.ServiceAccount).
			Safely("keep the old name; or add the new identity first, move the release to it, and then remove the old one")
	}
}

// checkRenamedRoles warns of an assignment that only gets another address. Its name in Azure stays the same.
func (c *comparison) checkRenamedRoles() {
	for _, old := range c.old.others {
		if _, stays := c.new.other(old.Address); stays || old.Fixed.Get("role") == nil {
			continue
		}
		for _, r := range c.new.others {
			if _, existed := c.old.other(r.Address); existed || !sameValues(c.old.fixed(old), c.new.fixed(r)) {
				continue
			}
			at := compare.Difference{OldPos: old.Fixed.At("scope"), NewPos: r.Fixed.At("scope")}
			c.Warn(code.ChangePlatform, at, "Terraform deletes %s and creates %s at once, and the two are one role assignment, so the apply may fail", old.Address, r.Address).
				Safely("keep the old name, or first run tofu state mv %s %s", old.Address, r.Address)
		}
	}
}

// sameValues reports whether two maps of scalars are equal. A variable equals only itself.
func sameValues(a, b *tree.Node) bool {
	return slices.EqualFunc(a.Fields, b.Fields, func(x, y tree.Field) bool {
		return x.Key == y.Key && x.Value.Kind == y.Value.Kind && strings.EqualFold(x.Value.Text, y.Value.Text)
	})
}
