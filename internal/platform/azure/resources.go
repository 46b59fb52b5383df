package azure

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Resources is what a checked cluster asks Azure for. Each value is plain data, a variable
// (see [IsVariable]) or a reference (see [ReferenceIn]), and is shared with the source: copy it to change it.
type Resources struct {
	Schema *arm.Schema
	// Name is the cluster's name in Azure.
	Name     *tree.Node
	Location *tree.Node
	// Tags is nil if the block has no tags field.
	Tags *tree.Node
	// GroupName names a resource group to create, and GroupID one that exists. One of them is nil.
	GroupName, GroupID *tree.Node
	// Identity is nil if there is none, or if Body holds it.
	Identity *Identity
	// Body is the rest of the cluster. Its agentPoolProfiles has only the initial pool, as it is created.
	Body Body
	// Ignored lists what is left alone once the cluster exists.
	Ignored []Path
	// Protect says that the cluster and its group must not be destroyed.
	Protect bool
	// Kubeconfig is the action that returns the kubeconfig to output, or "".
	Kubeconfig string

	Pools  []Pool
	Access []Assignment
	Alerts []Alert
	// Workspace is the ID of the workspace that takes logs and metrics, or nil.
	Workspace *tree.Node
	// LogCategories lists the logs to send there. If it is nil, all are sent.
	LogCategories *tree.Node

	// Adopt says that the cluster and its pools exist, and so does a group that GroupName names.
	Adopt bool
	// Network, NewWorkspace and NewActionGroup are nil unless they are to be created.
	Network                      *VirtualNetwork
	NewWorkspace, NewActionGroup *Sink
	ClusterGrants                ClusterGrants
	// ScopedAccess are the entries of access that have a scope.
	ScopedAccess []Grant
	// Registries are roles for the nodes' identity. KubeletID and KubeletObjectID are that identity's, where the block gives them.
	Registries                 []Grant
	KubeletID, KubeletObjectID *tree.Node
	WorkloadIdentities         []WorkloadIdentity
	Maintenance                []Maintenance
	// Outputs are the values that a release may ask for.
	Outputs []Output
}

// Identity is a cluster's managed identity.
type Identity struct {
	Type *tree.Node
	IDs  []*tree.Node
}

// Pool is an agent pool as a resource of its own.
type Pool struct {
	Name string
	// Initial says that the pool is created with the cluster.
	Initial bool
	// Properties has no count if the pool is autoscaled.
	Properties Body
	// Ignored lists what is left alone once the pool exists.
	Ignored []Path
}

// Resources returns what to create in Azure. The cluster must have no error that blocks a build.
func (c *Cluster) Resources() Resources {
	r := Resources{
		Schema:        c.version.Schema,
		Name:          c.name,
		Location:      c.spec.Get("location"),
		Tags:          c.spec.Get("tags"),
		GroupName:     c.spec.Get("resourceGroup"),
		GroupID:       c.spec.Get("resourceGroupId"),
		Body:          newBody(c.body(), c.version.Body),
		Ignored:       c.ignored,
		Protect:       !disabled(c.spec.Get("protect")),
		Access:        c.access,
		Alerts:        c.alerts,
		Workspace:     c.spec.Get("monitoring", "workspaceId"),
		LogCategories: c.spec.Get("monitoring", "logCategories"),

		Adopt:              c.adopted(),
		Network:            c.vnet,
		NewWorkspace:       c.workspace,
		NewActionGroup:     c.actionGroup,
		ClusterGrants:      c.clusterGrants(),
		ScopedAccess:       c.scopedAccess,
		Registries:         c.registries,
		KubeletID:          c.kubeletIdentity().Get("resourceId"),
		KubeletObjectID:    c.kubeletIdentity().Get("objectId"),
		WorkloadIdentities: c.identities,
		Maintenance:        c.maintenance,
		Outputs:            c.offered,
	}
	identityType := c.spec.Get("identity", "type")
	if identityType != nil && !c.identityInBody() {
		r.Identity = &Identity{Type: identityType, IDs: c.identityIDs()}
	}
	switch c.spec.Get("kubeconfig").Str() {
	case "user":
		r.Kubeconfig = "listClusterUserCredential"
	case "admin":
		r.Kubeconfig = "listClusterAdminCredential"
	}
	poolType := arm.Lookup(c.version.Body, "properties", "agentPoolProfiles", "[]")
	for _, p := range c.pools {
		r.Pools = append(r.Pools, Pool{
			Name:       p.name,
			Initial:    p == c.initial,
			Properties: newBody(p.properties(), poolType),
			Ignored:    slices.Concat(c.ignoredInPools, p.ignored),
		})
	}
	return r
}

// identityInBody reports whether the identity has more than a type and IDs.
func (c *Cluster) identityInBody() bool {
	rest := c.spec.Get("identity").Without("type", "userAssignedIdentities", "userAssignedIdentityIds")
	return len(rest.Entries()) > 0
}

func (c *Cluster) body() *tree.Node {
	properties := c.properties.Without("agentPoolProfiles")
	if properties.Get("enableRBAC") == nil {
		properties.Set("enableRBAC", boolean(true))
	}
	if c.initial != nil {
		properties.Set("agentPoolProfiles", list(c.initial.atCreation()))
	}
	body := object().Set("properties", properties)
	for _, key := range []string{"sku", "kind", "extendedLocation"} {
		body.Set(key, c.spec.Get(key))
	}
	if c.identityInBody() {
		body.Set("identity", c.spec.Get("identity"))
	}
	return body
}

func (p *agentPool) properties() *tree.Node {
	out := p.node.Without("name", "profile", "allocatable").Set("nodeLabels", p.labels).Set("nodeTaints", p.taints)
	if p.autoscaled() {
		return out.Without("count")
	}
	return out
}

// atCreation returns the pool as a new cluster lists it. There even an autoscaled pool needs a count.
func (p *agentPool) atCreation() *tree.Node {
	out := p.properties().SetString("name", p.name)
	if !p.autoscaled() {
		return out
	}
	var least int64 = 1
	if p.size != nil {
		least = max(p.size.least, 1)
	}
	return out.Set("count", cmp.Or(p.node.Get("count"), integer(least)))
}
