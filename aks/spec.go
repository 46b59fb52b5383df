package aks

// Spec is the aks block. Its fields are YAML's, and any string may be a [Var].
type Spec struct {
	// APIVersion is one of [Versions], or another with Types. The default is the newest, with a warning.
	APIVersion string `json:"apiVersion,omitempty"`
	// Types is the path, from the working directory, of Microsoft's types.json for the API version.
	Types string `json:"types,omitempty"`
	// Name is the name in Azure. The default is the Cluster's.
	Name     string `json:"name,omitempty"`
	Location string `json:"location,omitempty"`
	// ResourceGroup names a group to create, and ResourceGroupID one that exists. A cluster has one of the two.
	ResourceGroup   string `json:"resourceGroup,omitempty"`
	ResourceGroupID string `json:"resourceGroupId,omitempty"`

	Tags             map[string]string `json:"tags,omitempty"`
	SKU              SKU               `json:"sku,omitzero"`
	Identity         Identity          `json:"identity,omitzero"`
	Kind             string            `json:"kind,omitempty"`
	ExtendedLocation ExtendedLocation  `json:"extendedLocation,omitzero"`
	Properties       Properties        `json:"properties,omitzero"`

	// InitialPool names the System pool that is created with the cluster. It is required where there are several.
	InitialPool string `json:"initialPool,omitempty"`
	// Protect makes Terraform refuse to destroy the cluster and its group. The default is true.
	Protect *bool `json:"protect,omitempty"`
	// Subnets gives the ranges of the subnets that pools name, for the address checks.
	Subnets []Subnet `json:"subnets,omitempty"`
	// IgnoreChanges lists what Terraform leaves alone once it exists: paths
	// below properties such as "kubernetesVersion", or "tags", "sku" and "identity".
	IgnoreChanges []string `json:"ignoreChanges,omitempty"`
	// Kubeconfig adds a kubeconfig to the outputs, and so to the state.
	Kubeconfig Kubeconfig  `json:"kubeconfig,omitempty"`
	Access     []Access    `json:"access,omitempty"`
	Monitoring *Monitoring `json:"monitoring,omitempty"`

	// Network is a virtual network to create.
	Network *Network `json:"network,omitempty"`
	// Registries are the container registries that the nodes may pull from.
	Registries         []Registry         `json:"registries,omitempty"`
	WorkloadIdentities []WorkloadIdentity `json:"workloadIdentities,omitempty"`
	Maintenance        []Maintenance      `json:"maintenance,omitempty"`
	// Adopt says that the cluster and its pools exist, so Terraform imports them.
	Adopt *bool `json:"adopt,omitempty"`
}

// SKU is what the control plane is billed as.
type SKU struct {
	// Name is "Base" or "Automatic".
	Name string `json:"name,omitempty"`
	Tier Tier   `json:"tier,omitempty"`
}

// Tier is the control plane's service level.
type Tier string

// The tiers.
const (
	Free     Tier = "Free"
	Standard Tier = "Standard"
	Premium  Tier = "Premium"
)

// Identity is the managed identity that the control plane acts as.
type Identity struct {
	Type IdentityType `json:"type,omitempty"`
	// UserAssignedIdentityIDs are resource IDs, for the type UserAssigned.
	UserAssignedIdentityIDs []string `json:"userAssignedIdentityIds,omitempty"`
}

// IdentityType says who creates a managed identity.
type IdentityType string

// The types of identity.
const (
	SystemAssigned IdentityType = "SystemAssigned"
	UserAssigned   IdentityType = "UserAssigned"
)

// ExtendedLocation is a place beyond Azure's regions.
type ExtendedLocation struct {
	Name string `json:"name,omitempty"`
	// Type is "EdgeZone".
	Type string `json:"type,omitempty"`
}

// Subnet is a range of a subnet that a pool names.
type Subnet struct {
	// ID is the same ID or [Var] as the pool's.
	ID   string `json:"id,omitempty"`
	CIDR string `json:"cidr,omitempty"`
}

// Kubeconfig says whose credentials an output holds.
type Kubeconfig string

// The kinds of kubeconfig.
const (
	UserKubeconfig  Kubeconfig = "user"
	AdminKubeconfig Kubeconfig = "admin"
)

// Access is a role assignment.
type Access struct {
	// PrincipalID is the object ID of a user, group or service principal.
	PrincipalID string `json:"principalId,omitempty"`
	// Role is a role definition's GUID, or the name of a common built-in role
	// such as "Reader" or "Azure Kubernetes Service Cluster User Role".
	Role string `json:"role,omitempty"`
	// PrincipalType, such as "Group" or "ServicePrincipal", lets Azure take a principal that was only just created.
	PrincipalType string `json:"principalType,omitempty"`
	// Scope is the ID of the resource on which the role is given. The default is the cluster.
	Scope string `json:"scope,omitempty"`
	// Name is required with Scope, and becomes the assignment's address in Terraform.
	Name string `json:"name,omitempty"`
}

// Monitoring is a cluster's alerts and diagnostics. The zero value has the four default alerts.
type Monitoring struct {
	// ActionGroupID is the action group that the alerts notify.
	ActionGroupID string `json:"actionGroupId,omitempty"`
	// WorkspaceID is the Log Analytics workspace that takes logs and metrics. Without it there are no diagnostics.
	WorkspaceID string `json:"workspaceId,omitempty"`
	// LogCategories are the logs to send, such as "kube-audit-admin". The default is all.
	LogCategories []string `json:"logCategories,omitempty"`
	// NodeCPU and NodeMemory fire above 80 percent with severity 2, and FailedPods above 0 with severity 1.
	NodeCPU    Threshold `json:"nodeCpu,omitzero"`
	NodeMemory Threshold `json:"nodeMemory,omitzero"`
	FailedPods Threshold `json:"failedPods,omitzero"`
	// Deletion fires when the cluster is deleted.
	Deletion          *Feature `json:"deletion,omitempty"`
	MetricAlerts      []Alert  `json:"metricAlerts,omitempty"`
	ActivityLogAlerts []Alert  `json:"activityLogAlerts,omitempty"`
	// ActionGroup and Workspace are created, in place of ActionGroupID and WorkspaceID.
	ActionGroup *ActionGroup `json:"actionGroup,omitempty"`
	Workspace   *Workspace   `json:"workspace,omitempty"`
}

// Workspace is a Log Analytics workspace to create.
type Workspace struct {
	// Name defaults to the cluster's, with -logs.
	Name string `json:"name,omitempty"`
	// Properties are ARM's, such as retentionInDays, and are checked against its schema.
	Properties map[string]any `json:"properties,omitempty"`
}

// ActionGroup is an action group to create.
type ActionGroup struct {
	// Name defaults to the cluster's, with -alerts.
	Name string `json:"name,omitempty"`
	// Properties are ARM's, such as emailReceivers, and are checked against its schema.
	Properties map[string]any `json:"properties,omitempty"`
}

// Threshold adjusts a default metric alert.
type Threshold struct {
	Enabled   *bool    `json:"enabled,omitempty"`
	Threshold *float64 `json:"threshold,omitempty"`
	// Severity runs from 0, critical, to 4, verbose.
	Severity *int `json:"severity,omitempty"`
}

// Alert is an alert of your own.
type Alert struct {
	// Name follows the cluster's name, and a period, in Azure.
	Name string `json:"name,omitempty"`
	// Properties are ARM's, and are checked against its schema. Scopes, actions and timing have defaults.
	Properties map[string]any `json:"properties,omitempty"`
}

// Feature is something that is on or off. A nil *Feature leaves it as it is by default.
type Feature struct {
	Enabled bool `json:"enabled"`
}
