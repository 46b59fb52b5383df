package azure

import (
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Grant is a role assignment that has a name, on any scope.
type Grant struct {
	// Name is the entry's. It is part of an address in users' state.
	Name string
	// Scope is a resource's ID, a variable or a reference. Role is a GUID in lower case, or a variable.
	Scope, Role *tree.Node
	// Principal and PrincipalType are set only for an entry of access. PrincipalType may be nil.
	Principal, PrincipalType *tree.Node
}

// ClusterGrants are the roles that the cluster's identity needs. Each may be nil.
type ClusterGrants struct {
	Network, DNSZone, KubeletIdentity *Grant
}

// clusterGrants returns the role on the network. An identity that Slipway creates has no
// other way to get a role in time, so it also gets those that its settings call for
// (private-clusters.md, managed-identity-overview.md).
func (c *Cluster) clusterGrants() ClusterGrants {
	var grants ClusterGrants
	if c.vnet == nil || !c.managedIdentity() {
		return grants
	}
	grants.Network = &Grant{Scope: Reference{Kind: KindNetwork}.id(tree.Pos{}), Role: text(networkContributor)}
	if ids := c.identityIDs(); len(ids) == 0 || !IsReference(ids[0]) {
		return grants
	}
	if zone := c.properties.Get("apiServerAccessProfile", "privateDNSZone"); IsVariable(zone) || isScope(zone.Str()) {
		grants.DNSZone = &Grant{Scope: zone, Role: text(privateDNSZoneContributor)}
	}
	if id := c.kubeletIdentity().Get("resourceId"); IsVariable(id) || isScope(id.Str()) {
		grants.KubeletIdentity = &Grant{Scope: id, Role: text(managedIdentityOperator)}
	}
	return grants
}

// kubeletIdentity returns the nodes' identity as the block gives it, or nil.
func (c *Cluster) kubeletIdentity() *tree.Node {
	return getFold(c.properties.Get("identityProfile"), "kubeletidentity")
}

// isScope reports whether s is the ID of a management group, a subscription, or anything in one.
func isScope(s string) bool {
	s = strings.ToLower(s)
	rest, ok := strings.CutPrefix(s, "/subscriptions/")
	if !ok {
		rest, ok = strings.CutPrefix(s, "/providers/microsoft.management/managementgroups/")
	}
	return ok && rest != "" && !strings.Contains(s+"/", "//") && strings.Count(s, "/")%2 == 0
}

// readScope returns a scope that is a variable or is well formed, or else nil.
func (c *compiler) readScope(n *tree.Node) *tree.Node {
	if IsVariable(n) || isScope(n.Str()) {
		return n
	}
	if n.Is(tree.String) {
		c.log.Error(code.AKSAccess, n.Pos, "%q is not the ID of a resource, a resource group or a subscription", n.Text).
			Hint("write the whole ID, which begins with /subscriptions/, or a !var")
	}
	return nil
}

// grantSet holds the assignments so far. Azure keeps one for each scope, role and principal.
type grantSet map[[3]string]tree.Pos

// addGrant reports an assignment that the set has, and then returns false.
func (c *compiler) addGrant(set grantSet, g Grant, at tree.Pos) bool {
	key := [3]string{idKey(g.Scope), idKey(g.Role), idKey(g.Principal)}
	first, repeated := set[key]
	if repeated {
		c.log.Error(code.Duplicate, at, "this role is given twice on this scope").Note(first, "the first time is here").Hint("remove one")
		return false
	}
	set[key] = at
	return true
}

// readScopedAccess reads the entries of access that have a scope.
func (c *compiler) readScopedAccess() {
	scoped := c.spec.Get("access").Rewrite(func(_ string, item *tree.Node) *tree.Node {
		if item.Get("scope") == nil {
			return nil
		}
		if item.Get("name") == nil {
			c.log.Error(code.Required, item.Pos, "an item of access that has a scope needs the field name").Hint("it becomes the assignment's address in Terraform")
		}
		return item
	})
	set := grantSet{}
	for _, item := range c.named(scoped, "entries of access") {
		role, _ := c.readRole(item.Get("role"))
		principal, _ := c.readPrincipal(item.Get("principalId"))
		g := Grant{Name: item.Get("name").Text, Scope: c.readScope(item.Get("scope")), Role: role, Principal: principal, PrincipalType: item.Get("principalType")}
		if g.Scope != nil && role != nil && principal != nil && c.addGrant(set, g, item.Pos) {
			c.scopedAccess = append(c.scopedAccess, g)
		}
	}
}

// readRegistries reads the registries that the nodes may pull from (cluster-container-registry-integration.md).
func (c *compiler) readRegistries() {
	registries := c.spec.Get("registries")
	if len(registries.Elements()) > 0 && c.servicePrincipalOnly() {
		c.log.Error(code.AKSAccess, registries.Pos, "registries lets the nodes' managed identity pull, and a cluster with a service principal has none").
			Hint("give the principal's object ID the role AcrPull under access, with the registry as its scope")
	}
	set := grantSet{}
	for _, item := range c.named(registries, "registries") {
		g := Grant{Name: item.Get("name").Text, Scope: c.readScope(item.Get("id")), Role: text(acrPull)}
		c.checkResourceID(g.Scope, "a container registry", "Microsoft.ContainerRegistry/registries")
		if role := item.Get("role"); role != nil {
			g.Role, _ = c.readRole(role)
		}
		if g.Scope != nil && g.Role != nil && c.addGrant(set, g, item.Pos) {
			c.registries = append(c.registries, g)
		}
	}
}
