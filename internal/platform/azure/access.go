package azure

import (
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// role is a built-in role. Its slug is part of addresses in users' state, and never changes.
type role struct{ name, slug, guid string }

// The roles that Slipway gives of its own accord.
const (
	acrPull                   = "7f951dda-4ed3-4680-a7ca-43fe172d538d"
	networkContributor        = "4d97b98b-1d4f-4787-a291-c67834d212e7"
	privateDNSZoneContributor = "b12aa53e-6015-4669-85d0-8515ebb3ae7f"
	managedIdentityOperator   = "f1a07417-d97a-45cb-824c-7a7467783830"
)

// builtinRoles returns the roles that can be given by name. A new one must take
// its GUID as its slug: otherwise the address would change for users who gave the GUID.
func builtinRoles() []role {
	const aks = "Azure Kubernetes Service "
	later := func(name, guid string) role { return role{name: name, slug: guid, guid: guid} }
	return []role{
		{"Owner", "owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635"},
		{"Contributor", "contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c"},
		{"Reader", "reader", "acdd72a7-3385-48ef-bd42-f606fba81ae7"},
		{"Monitoring Reader", "monitoring_reader", "43d0d8ad-25c7-4714-9337-8ba259a9fe05"},
		{"Monitoring Contributor", "monitoring_contributor", "749f88d5-cbae-40b8-bcfc-e573ddc772fa"},
		{aks + "Cluster Admin Role", "cluster_admin", "0ab0b1a8-8aac-4efd-b8c2-3ee1fb270be8"},
		{aks + "Cluster User Role", "cluster_user", "4abbcc35-e782-43d8-92c5-2d3f1bd2253f"},
		{aks + "Cluster Monitoring User", "cluster_monitoring_user", "1afdec4b-e479-420e-99e7-f82237c7c5e6"},
		{aks + "Contributor Role", "aks_contributor", "ed7f3fbd-7b88-4dd4-9017-9adb7ce333f8"},
		{aks + "RBAC Cluster Admin", "rbac_cluster_admin", "b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b"},
		{aks + "RBAC Admin", "rbac_admin", "3498e952-d568-435e-9b2c-8d77e338d7f7"},
		{aks + "RBAC Writer", "rbac_writer", "a7ffa36f-339b-4b5c-8bdf-e2c188b2c0eb"},
		{aks + "RBAC Reader", "rbac_reader", "7f6c6a51-bcf8-42ba-9220-52d62157d7db"},
		later("AcrPull", acrPull),
		later("AcrPush", "8311e382-0749-4cb8-b61a-304f252e45ec"),
		later("Container Registry Repository Reader", "b93aa761-3e63-49ed-ac28-beffa264f7ac"),
		later("Network Contributor", networkContributor),
		later("DNS Zone Contributor", "befefa01-2a29-4197-83a8-272ff33ce314"),
		later("Private DNS Zone Contributor", privateDNSZoneContributor),
		later("Managed Identity Operator", managedIdentityOperator),
		later("Key Vault Reader", "21090545-7ca7-4776-b22c-e363652d74d2"),
		later("Key Vault Secrets User", "4633458b-17de-408a-b874-0445c86b69e6"),
		later("Key Vault Secrets Officer", "b86a8fe4-44ce-4948-aee5-eccb2c155cd7"),
		later("Key Vault Crypto User", "12338af0-0e69-4776-bea7-57ae8d297424"),
		later("Storage Blob Data Reader", "2a2b9908-6ea1-4ae2-8e65-a410df84e7d1"),
		later("Storage Blob Data Contributor", "ba92f5b4-2d11-453d-a403-e96b0029c9fe"),
		later("Storage Queue Data Contributor", "974c5e8b-45b9-4653-ba55-5f855dd0fb88"),
		later("Azure Service Bus Data Receiver", "4f6d3b9b-027b-4f4c-9142-0e5a2a2247e0"),
		later("Azure Service Bus Data Sender", "69a216fc-b8fb-44d8-bc22-1f3c2cd27a39"),
		later("Azure Event Hubs Data Receiver", "a638d3c7-ab3a-418d-83e6-5f17a39d4fde"),
		later("Azure Event Hubs Data Sender", "2b629674-e913-4c01-ae53-ef4638d8f975"),
		later("App Configuration Data Reader", "516239f1-63e1-4d78-a4de-a74fb236a071"),
	}
}

// Assignment is a role assignment on the cluster.
type Assignment struct {
	// Key is made from the role and the principal alone, so reordering the list
	// changes none. It is part of an address in users' state.
	Key string
	// Role and Principal are each a GUID in lower case, or a variable.
	Role, Principal *tree.Node
	// PrincipalType may be nil.
	PrincipalType *tree.Node
}

func (c *compiler) readAccess() {
	first := map[string]tree.Pos{}
	for _, item := range c.spec.Get("access").Elements() {
		if item.Get("scope") != nil {
			continue // readScopedAccess reads it.
		}
		role, roleSlug := c.readRole(item.Get("role"))
		principal, principalSlug := c.readPrincipal(item.Get("principalId"))
		if role == nil || principal == nil {
			continue
		}
		key := roleSlug + "_" + principalSlug
		if at, repeated := first[key]; repeated {
			c.log.Error(code.Duplicate, item.Pos, "this principal is given this role twice").Note(at, "the first time is here").Hint("remove one")
			continue
		}
		first[key] = item.Pos
		c.access = append(c.access, Assignment{Key: key, Role: role, Principal: principal, PrincipalType: item.Get("principalType")})
	}
}

func (c *compiler) readPrincipal(id *tree.Node) (*tree.Node, string) {
	principal, slug := guidOrVariable(id)
	if principal == nil && id.Is(tree.String) {
		c.log.Error(code.AKSAccess, id.Pos, "principalId %q is not a GUID", id.Text).
			Hint("give the object ID of the user, group or service principal, or a !var")
	}
	return principal, slug
}

// guidOrVariable returns a GUID in lower case or a variable, with its slug. It returns nil for anything else.
func guidOrVariable(n *tree.Node) (*tree.Node, string) {
	if IsVariable(n) {
		return n, "var_" + n.Text
	}
	if guid := strings.ToLower(n.Str()); isGUID(guid) {
		return tree.NewString(guid, n.Pos), guid
	}
	return nil, ""
}

func (c *compiler) readRole(n *tree.Node) (*tree.Node, string) {
	var names []string
	for _, r := range builtinRoles() {
		if strings.EqualFold(n.Str(), r.name) || strings.EqualFold(n.Str(), r.guid) {
			return tree.NewString(r.guid, n.Pos), r.slug
		}
		names = append(names, r.name)
	}
	role, slug := guidOrVariable(n)
	if role == nil && n.Is(tree.String) {
		c.log.Error(code.AKSAccess, n.Pos, "%q is neither a GUID nor a role that Slipway knows by name", n.Text).
			Hint("give its GUID, which `az role definition list --name NAME` shows").Hint("%s", suggest.Hint(n.Text, names))
	}
	return role, slug
}
