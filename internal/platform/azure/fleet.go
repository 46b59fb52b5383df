package azure

import (
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// claim is an Azure resource that only one cluster's Terraform can manage.
type claim struct {
	noun string
	// key is equal for two claims on one resource.
	key  string
	name *tree.Node
}

// claim returns the group that the cluster creates or, if it creates none, the
// cluster itself. The result is false if a name is unknown.
func (c *Cluster) claim() (claim, bool) {
	group := c.spec.Get("resourceGroup")
	if group != nil {
		return claim{noun: "resource group", key: strings.ToLower(group.Str()), name: group}, group.Str() != ""
	}
	groupID := c.spec.Get("resourceGroupId").Str()
	key := strings.ToLower(groupID + "/" + c.name.Str())
	return claim{noun: "Azure cluster", key: key, name: c.name}, groupID != "" && c.name.Str() != ""
}

// claimsAround returns the resources around the cluster whose names do not come from its own. A ClusterProfile easily gives one to several clusters.
func (c *Cluster) claimsAround() []claim {
	var claims []claim
	add := func(noun, parent string, name *tree.Node) {
		if parent != "" && name.Str() != "" {
			claims = append(claims, claim{noun: noun, key: strings.ToLower(noun + parent + "/" + name.Text), name: name})
		}
	}
	group := c.spec.Get("resourceGroupId").Str()
	add("virtual network", group, c.spec.Get("network", "name"))
	add("workspace", group, c.spec.Get("monitoring", "workspace", "name"))
	add("action group", group, c.spec.Get("monitoring", "actionGroup", "name"))
	for _, g := range c.scopedAccess {
		if g.Scope.Is(tree.String) && g.Role.Is(tree.String) && g.Principal.Is(tree.String) {
			key := strings.ToLower(g.Scope.Text + "/" + g.Role.Text + "/" + g.Principal.Text)
			claims = append(claims, claim{noun: "role assignment", key: key, name: tree.NewString(g.Name, g.Scope.Pos)})
		}
	}
	return claims
}

// CheckFleet warns if two clusters would manage one resource. It is only a
// warning because the two may be applied to different subscriptions.
func CheckFleet(clusters []*Cluster, log *report.Log) {
	owners := map[string]*Cluster{}
	take := func(c *Cluster, claimed claim, hint string) {
		first, taken := owners[claimed.key]
		if !taken {
			owners[claimed.key] = c
			return
		}
		log.For(c.fleetName).Warn(code.AKSShared, claimed.name.Pos, "the %s %s is created by cluster %s, and also by %s",
			claimed.noun, claimed.name.Text, first.fleetName, report.ThisCluster).Hint("%s", hint)
	}
	for _, c := range clusters {
		if claimed, known := c.claim(); known {
			take(c, claimed, "in one subscription the second apply fails: give each its own, or share a group through resourceGroupId")
		}
		for _, claimed := range c.claimsAround() {
			take(c, claimed, "the second apply fails: declare it in one cluster only")
		}
	}
}
