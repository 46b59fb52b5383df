package aks

// WorkloadIdentity is a managed identity to create, for the pods of one ServiceAccount.
// A release takes its client ID as slipway.Output("workloadIdentities.NAME.clientId").
type WorkloadIdentity struct {
	Name string `json:"name,omitempty"`
	// ServiceAccount is namespace/name.
	ServiceAccount string           `json:"serviceAccount,omitempty"`
	Access         []IdentityAccess `json:"access,omitempty"`
}

// IdentityAccess is a role of a [WorkloadIdentity].
type IdentityAccess struct {
	// Name becomes part of the assignment's address in Terraform.
	Name string `json:"name,omitempty"`
	// Scope is the ID of the resource on which the role is given.
	Scope string `json:"scope,omitempty"`
	// Role is as in [Access].
	Role string `json:"role,omitempty"`
}

// Registry is a container registry that the nodes may pull from.
type Registry struct {
	// Name becomes the assignment's address in Terraform.
	Name string `json:"name,omitempty"`
	// ID is the registry's resource ID.
	ID string `json:"id,omitempty"`
	// Role is "AcrPull" by default. A registry with repository permissions needs "Container Registry Repository Reader".
	Role string `json:"role,omitempty"`
}
