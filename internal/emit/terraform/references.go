package terraform

import (
	"slices"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// These names are part of addresses in users' state, and so never change.
const (
	networkName         = "network"
	clusterIdentityName = "cluster_identity"
	workspaceName       = "workspace"
	actionGroupName     = "action_group"

	networkAddress = resourceKind + "." + networkName
)

func subnetName(name string) string   { return "subnet_" + addressOf(name) }
func identityName(name string) string { return "identity_" + addressOf(name) }

// Address returns the address of a resource that the module creates.
func Address(r azure.Reference) string {
	name := "cluster"
	switch r.Kind {
	case azure.KindNetwork:
		name = networkName
	case azure.KindSubnet:
		name = subnetName(r.Name)
	case azure.KindClusterIdentity:
		name = clusterIdentityName
	case azure.KindWorkloadIdentity:
		name = identityName(r.Name)
	case azure.KindWorkspace:
		name = workspaceName
	case azure.KindActionGroup:
		name = actionGroupName
	}
	return resourceKind + "." + name
}

// fact returns the expression for a fact about the resource at an address.
func fact(of string, f azure.Fact) string {
	read := of + ".output.properties."
	switch f {
	case azure.FactID, azure.FactName, azure.FactLocation:
		return of + "." + string(f)
	case azure.FactSubscriptionID:
		return `split("/", ` + of + `.id)[2]`
	case azure.FactResourceGroup:
		return `split("/", ` + of + `.id)[4]`
	case azure.FactPrivateFQDN:
		return read + "privateFQDN"
	case azure.FactIssuerURL:
		return read + "oidcIssuerProfile.issuerURL"
	case azure.FactKubeletObjectID:
		return read + "identityProfile.kubeletidentity.objectId"
	}
	return read + string(f)
}

// Release is one that takes values from Terraform.
type Release struct {
	Namespace, Name string
	// Outputs has those values alone, in the shape of the release's.
	Outputs *tree.Node
}

// OutputName returns the name of the output that holds a release's values. A namespace has no underscore.
func OutputName(namespace, release string) string {
	return "values_" + addressOf(namespace) + "_" + addressOf(release)
}

// outputValues returns a release's values with an expression in place of each !output.
func (w *writer) outputValues(n *tree.Node) *tree.Node {
	if n.Is(tree.Map) {
		return sorted(n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return w.outputValues(child) }))
	}
	i := slices.IndexFunc(w.Outputs, func(o azure.Output) bool { return o.Name == values.OutputOf(n) })
	return interpolate(fact(Address(w.Outputs[i].Of), w.Outputs[i].Fact))
}
