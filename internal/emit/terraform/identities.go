package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// principal is who gets a role.
type principal struct {
	objectID *tree.Node
	// key is a template that tells it from any other. The object ID cannot serve: Terraform does not know
	// that while its resource has an update planned, and would replace an assignment that is named after it.
	key string
	// kind may be nil. With it, Azure takes a principal that was only just created.
	kind *tree.Node
	// who is what the user chose: an object ID, or the identity or cluster that has one.
	who *tree.Node
}

// managedPrincipal returns the principal of a managed identity.
func managedPrincipal(objectID, key string, who *tree.Node) principal {
	return principal{objectID: interpolate(objectID), key: key, kind: text("ServicePrincipal"), who: who}
}

// identityPrincipal returns the principal of the user-assigned identity at an address.
func identityPrincipal(at string) principal {
	return managedPrincipal(fact(at, azure.FactPrincipalID), "${lower("+at+".id)}", interpolate(at+".id"))
}

// assignment returns what makes a role assignment the one that it is.
func assignment(scope, role, who *tree.Node) *tree.Node {
	return object().Set("scope", scope).Set("role", role).Set("principal", who)
}

// addGrant writes a role assignment that waits for the resources at the addresses.
func (w *writer) addGrant(name string, g azure.Grant, to principal, after ...string) {
	w.assignments[name] = assignment(g.Scope, g.Role, to.who)
	role := w.lowerCase(g.Role)
	properties := object().
		Set("principalId", to.objectID).
		Set("principalType", to.kind).
		Set("roleDefinitionId", template(w.subscriptionOf(g.Scope)+"/providers/Microsoft.Authorization/roleDefinitions/"+role))
	scope := "${lower(" + w.expression(g.Scope) + ")}"
	w.add(resourceKind, name, object().
		SetString("type", arm.AssignmentType).
		Set("name", template(fmt.Sprintf(`${uuidv5("url", "%s/%s/%s")}`, scope, role, to.key))).
		Set("parent_id", g.Scope).
		Set("body", body(properties)).
		Set("ignore_casing", boolean(true)).
		// Azure updates no assignment.
		Set("replace_triggers_refs", texts("properties.principalId")).
		Set("depends_on", texts(after...)))
}

// subscriptionOf returns a template for the start of a role definition's ID, as Azure answers it for a scope.
func (w *writer) subscriptionOf(scope *tree.Node) string {
	if scope.Is(tree.Unknown) {
		return `${replace(` + w.expression(scope) + `, "/(?i)^(/subscriptions/[^/]+)?.*/", "$1")}`
	}
	parts := strings.Split(scope.Text, "/")
	if !strings.EqualFold(parts[1], "subscriptions") {
		return "" // It is a management group.
	}
	return "/subscriptions/" + escape(parts[2])
}

// addIdentity writes a user-assigned identity.
func (w *writer) addIdentity(name, suffix string) {
	w.add(resourceKind, name, w.inGroup(arm.IdentityType, w.nameWith(suffix), w.Location).
		Set("response_export_values", texts("properties.clientId", "properties.principalId", "properties.tenantId")).
		Set("lifecycle", lifecycle{ignored: w.ignoredTags()}.block()))
}

// namedGrant is one of the cluster's own roles, with its name in the module.
type namedGrant struct {
	name string
	*azure.Grant
}

func (w *writer) clusterGrants() []namedGrant {
	var grants []namedGrant
	for _, g := range []namedGrant{
		{"network_access", w.ClusterGrants.Network},
		{"dns_zone_access", w.ClusterGrants.DNSZone},
		{"kubelet_identity_access", w.ClusterGrants.KubeletIdentity},
	} {
		if g.Grant != nil {
			grants = append(grants, g)
		}
	}
	return grants
}

// identityComesFirst reports whether the cluster's identity exists before the cluster does.
func (w *writer) identityComesFirst() bool { return w.Identity != nil && len(w.Identity.IDs) > 0 }

// addClusterIdentity writes the roles of the cluster's identity, and that identity if it is to be created.
func (w *writer) addClusterIdentity() {
	grants := w.clusterGrants()
	if len(grants) == 0 {
		return
	}
	to := w.clusterPrincipal()
	for _, g := range grants {
		w.addGrant(g.name, *g.Grant, to)
	}
}

func (w *writer) clusterPrincipal() principal {
	if !w.identityComesFirst() {
		return managedPrincipal(clusterAddress+".identity[0].principal_id", "${lower("+clusterAddress+".id)}", clusterID())
	}
	id := w.Identity.IDs[0]
	if ref, created := azure.ReferenceIn(id); created {
		w.addIdentity(clusterIdentityName, "-identity")
		return identityPrincipal(Address(ref))
	}
	existing := identityPrincipal(w.addData(resourceKind, clusterIdentityName, object().
		SetString("type", arm.IdentityType).
		Set("resource_id", id).
		Set("response_export_values", texts("properties.principalId"))))
	existing.who = lowered(id)
	return existing
}

func (w *writer) grantAddresses() []string {
	var addresses []string
	for _, g := range w.clusterGrants() {
		addresses = append(addresses, resourceKind+"."+g.name)
	}
	return addresses
}

// beforeCluster returns what the cluster waits for: every subnet, since AKS writes to the
// network too, and the roles of an identity that exists before it.
func (w *writer) beforeCluster() []string {
	var addresses []string
	if w.identityComesFirst() {
		addresses = w.grantAddresses()
	}
	if w.Network != nil {
		for _, s := range w.Network.Subnets {
			addresses = append(addresses, resourceKind+"."+subnetName(s.Name))
		}
	}
	slices.Sort(addresses)
	return addresses
}

// afterCluster returns the roles of an identity that is created with the cluster. The other pools wait for those.
func (w *writer) afterCluster() []string {
	if w.identityComesFirst() {
		return nil
	}
	return w.grantAddresses()
}

// addGrants writes the entries of access that have a scope, and the registries.
func (w *writer) addGrants() {
	for _, g := range w.ScopedAccess {
		// The scope may be a part of the cluster, such as a namespace.
		to := principal{objectID: g.Principal, key: w.lowerCase(g.Principal), kind: g.PrincipalType, who: g.Principal}
		w.addGrant("grant_"+addressOf(g.Name), g, to, clusterAddress)
	}
	for _, g := range w.Registries {
		w.addGrant("registry_"+addressOf(g.Name), g, w.kubeletPrincipal())
	}
}

// kubeletPrincipal returns the nodes' identity: the user's own, or the one that AKS makes with the cluster.
func (w *writer) kubeletPrincipal() principal {
	nodes := managedPrincipal(fact(clusterAddress, azure.FactKubeletObjectID), "${lower("+clusterAddress+".id)}/kubelet", clusterID())
	if own := cmp.Or(w.KubeletID, w.KubeletObjectID); own != nil {
		nodes.key = w.lowerCase(own)
		nodes.who = lowered(own)
	}
	nodes.objectID = cmp.Or(w.KubeletObjectID, nodes.objectID)
	return nodes
}

// lowered returns a string in lower case, and any other value as it is.
func lowered(n *tree.Node) *tree.Node {
	if !n.Is(tree.String) {
		return n
	}
	return tree.NewString(strings.ToLower(n.Text), n.Pos)
}

func (w *writer) addWorkloadIdentities() {
	for _, identity := range w.WorkloadIdentities {
		w.addIdentity(identityName(identity.Name), "-workload-"+identity.Name)
		at := resourceKind + "." + identityName(identity.Name)
		properties := object().
			Set("issuer", interpolate(fact(clusterAddress, azure.FactIssuerURL))).
			SetString("subject", "system:serviceaccount:"+identity.Namespace+":"+identity.ServiceAccount).
			Set("audiences", texts("api://AzureADTokenExchange"))
		w.add(resourceKind, "credential_"+addressOf(identity.Name), object().
			SetString("type", arm.CredentialType).
			SetString("name", "kubernetes").
			Set("parent_id", interpolate(at+".id")).
			// Azure refuses to write two credentials of one identity at once.
			Set("locks", list(interpolate(at+".id"))).
			Set("body", body(properties)))
		for _, g := range identity.Access {
			w.addGrant("role_"+addressOf(identity.Name+"_"+g.Name), g, identityPrincipal(at))
		}
	}
}
