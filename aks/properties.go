package aks

// Properties are ARM's properties of a managed cluster, under ARM's names.
// [Cluster.Set] reaches those that have no field here. A string that takes one
// of several values is checked against those of the cluster's API version.
type Properties struct {
	// KubernetesVersion is "1.33" or "1.33.2".
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// DNSPrefix is required, unless FQDNSubdomain takes its place on a private cluster.
	DNSPrefix         string `json:"dnsPrefix,omitempty"`
	FQDNSubdomain     string `json:"fqdnSubdomain,omitempty"`
	NodeResourceGroup string `json:"nodeResourceGroup,omitempty"`
	AgentPoolProfiles []Pool `json:"agentPoolProfiles,omitempty"`

	// EnableRBAC is true by default.
	EnableRBAC           *bool  `json:"enableRBAC,omitempty"`
	DisableLocalAccounts *bool  `json:"disableLocalAccounts,omitempty"`
	DiskEncryptionSetID  string `json:"diskEncryptionSetID,omitempty"`
	// PublicNetworkAccess is "Enabled" or "Disabled".
	PublicNetworkAccess string `json:"publicNetworkAccess,omitempty"`
	// SupportPlan is "KubernetesOfficial" or "AKSLongTermSupport".
	SupportPlan string `json:"supportPlan,omitempty"`

	AADProfile                AADProfile                `json:"aadProfile,omitzero"`
	AddonProfiles             map[string]Addon          `json:"addonProfiles,omitempty"`
	APIServerAccessProfile    APIServerAccessProfile    `json:"apiServerAccessProfile,omitzero"`
	AutoScalerProfile         AutoScalerProfile         `json:"autoScalerProfile,omitzero"`
	HTTPProxyConfig           HTTPProxyConfig           `json:"httpProxyConfig,omitzero"`
	LinuxProfile              LinuxProfile              `json:"linuxProfile,omitzero"`
	NetworkProfile            NetworkProfile            `json:"networkProfile,omitzero"`
	OIDCIssuerProfile         *Feature                  `json:"oidcIssuerProfile,omitempty"`
	SecurityProfile           SecurityProfile           `json:"securityProfile,omitzero"`
	ServicePrincipalProfile   ServicePrincipalProfile   `json:"servicePrincipalProfile,omitzero"`
	StorageProfile            StorageProfile            `json:"storageProfile,omitzero"`
	WindowsProfile            WindowsProfile            `json:"windowsProfile,omitzero"`
	WorkloadAutoScalerProfile WorkloadAutoScalerProfile `json:"workloadAutoScalerProfile,omitzero"`
}

// AADProfile is the cluster's integration with Microsoft Entra.
type AADProfile struct {
	Managed             *bool    `json:"managed,omitempty"`
	EnableAzureRBAC     *bool    `json:"enableAzureRBAC,omitempty"`
	AdminGroupObjectIDs []string `json:"adminGroupObjectIDs,omitempty"`
	TenantID            string   `json:"tenantID,omitempty"`
}

// Addon is an add-on, such as "azurepolicy" or "omsagent".
type Addon struct {
	Enabled bool              `json:"enabled"`
	Config  map[string]string `json:"config,omitempty"`
}

// APIServerAccessProfile says who can reach the API server.
type APIServerAccessProfile struct {
	// AuthorizedIPRanges is left out if it is empty, and Azure then keeps the ranges
	// that it has. To open the API server, give [Cluster.Set] an empty list.
	AuthorizedIPRanges             []string `json:"authorizedIPRanges,omitempty"`
	EnablePrivateCluster           *bool    `json:"enablePrivateCluster,omitempty"`
	EnablePrivateClusterPublicFQDN *bool    `json:"enablePrivateClusterPublicFQDN,omitempty"`
	// PrivateDNSZone is "system", "none" or the ID of a zone.
	PrivateDNSZone    string `json:"privateDNSZone,omitempty"`
	DisableRunCommand *bool  `json:"disableRunCommand,omitempty"`
	// EnableVnetIntegration puts the API server into a subnet: Subnet names one of [Spec.Network], and SubnetID one that exists.
	EnableVnetIntegration *bool  `json:"enableVnetIntegration,omitempty"`
	Subnet                string `json:"subnet,omitempty"`
	SubnetID              string `json:"subnetId,omitempty"`
}

// AutoScalerProfile tunes the cluster autoscaler. It is sent as ARM reads it:
// in kebab-case, and mostly as strings. Durations are like "20s" or "10m".
type AutoScalerProfile struct {
	// Expander is "least-waste", "most-pods", "priority" or "random".
	Expander                          string   `json:"expander,omitempty"`
	BalanceSimilarNodeGroups          *bool    `json:"balance-similar-node-groups,omitempty"`
	DaemonsetEvictionForEmptyNodes    *bool    `json:"daemonset-eviction-for-empty-nodes,omitempty"`
	DaemonsetEvictionForOccupiedNodes *bool    `json:"daemonset-eviction-for-occupied-nodes,omitempty"`
	IgnoreDaemonsetsUtilization       *bool    `json:"ignore-daemonsets-utilization,omitempty"`
	MaxEmptyBulkDelete                *int     `json:"max-empty-bulk-delete,omitempty"`
	MaxGracefulTerminationSec         *int     `json:"max-graceful-termination-sec,omitempty"`
	MaxNodeProvisionTime              string   `json:"max-node-provision-time,omitempty"`
	MaxTotalUnreadyPercentage         *int     `json:"max-total-unready-percentage,omitempty"`
	NewPodScaleUpDelay                string   `json:"new-pod-scale-up-delay,omitempty"`
	OKTotalUnreadyCount               *int     `json:"ok-total-unready-count,omitempty"`
	ScaleDownDelayAfterAdd            string   `json:"scale-down-delay-after-add,omitempty"`
	ScaleDownDelayAfterDelete         string   `json:"scale-down-delay-after-delete,omitempty"`
	ScaleDownDelayAfterFailure        string   `json:"scale-down-delay-after-failure,omitempty"`
	ScaleDownUnneededTime             string   `json:"scale-down-unneeded-time,omitempty"`
	ScaleDownUnreadyTime              string   `json:"scale-down-unready-time,omitempty"`
	ScaleDownUtilizationThreshold     *float64 `json:"scale-down-utilization-threshold,omitempty"`
	ScanInterval                      string   `json:"scan-interval,omitempty"`
	SkipNodesWithLocalStorage         *bool    `json:"skip-nodes-with-local-storage,omitempty"`
	SkipNodesWithSystemPods           *bool    `json:"skip-nodes-with-system-pods,omitempty"`
}

// HTTPProxyConfig sends the nodes' traffic through a proxy.
type HTTPProxyConfig struct {
	HTTPProxy  string   `json:"httpProxy,omitempty"`
	HTTPSProxy string   `json:"httpsProxy,omitempty"`
	NoProxy    []string `json:"noProxy,omitempty"`
	// TrustedCA is a certificate in PEM, in base64.
	TrustedCA string `json:"trustedCa,omitempty"`
}

// LinuxProfile is the administrator of Linux nodes.
type LinuxProfile struct {
	AdminUsername string `json:"adminUsername,omitempty"`
	SSH           SSH    `json:"ssh,omitzero"`
}

// SSH holds the keys that may sign in to Linux nodes.
type SSH struct {
	PublicKeys []PublicKey `json:"publicKeys,omitempty"`
}

// PublicKey is an SSH public key.
type PublicKey struct {
	KeyData string `json:"keyData,omitempty"`
}

// WindowsProfile is the administrator of Windows nodes.
type WindowsProfile struct {
	AdminUsername string `json:"adminUsername,omitempty"`
	// AdminPassword is a secret: give it as a [Var].
	AdminPassword string `json:"adminPassword,omitempty"`
	// LicenseType is "None" or "Windows_Server".
	LicenseType    string `json:"licenseType,omitempty"`
	EnableCSIProxy *bool  `json:"enableCSIProxy,omitempty"`
}

// ServicePrincipalProfile is what a cluster without a managed identity acts as.
type ServicePrincipalProfile struct {
	ClientID string `json:"clientId,omitempty"`
	// Secret is a secret: give it as a [Var].
	Secret string `json:"secret,omitempty"`
}

// SecurityProfile turns on the cluster's security features.
type SecurityProfile struct {
	WorkloadIdentity *Feature          `json:"workloadIdentity,omitempty"`
	ImageCleaner     *ImageCleaner     `json:"imageCleaner,omitempty"`
	Defender         Defender          `json:"defender,omitzero"`
	AzureKeyVaultKMS *AzureKeyVaultKMS `json:"azureKeyVaultKms,omitempty"`
}

// ImageCleaner removes unused images from nodes.
type ImageCleaner struct {
	Enabled       bool `json:"enabled"`
	IntervalHours int  `json:"intervalHours,omitempty"`
}

// Defender is Microsoft Defender for Containers.
type Defender struct {
	LogAnalyticsWorkspaceResourceID string   `json:"logAnalyticsWorkspaceResourceId,omitempty"`
	SecurityMonitoring              *Feature `json:"securityMonitoring,omitempty"`
}

// AzureKeyVaultKMS encrypts etcd with a key of yours.
type AzureKeyVaultKMS struct {
	Enabled bool   `json:"enabled"`
	KeyID   string `json:"keyId,omitempty"`
	// KeyVaultNetworkAccess is "Public" or "Private".
	KeyVaultNetworkAccess string `json:"keyVaultNetworkAccess,omitempty"`
	KeyVaultResourceID    string `json:"keyVaultResourceId,omitempty"`
}

// StorageProfile chooses the CSI drivers, and with them the storage classes. All but the blob driver are on by default.
type StorageProfile struct {
	DiskCSIDriver      *Feature `json:"diskCSIDriver,omitempty"`
	FileCSIDriver      *Feature `json:"fileCSIDriver,omitempty"`
	BlobCSIDriver      *Feature `json:"blobCSIDriver,omitempty"`
	SnapshotController *Feature `json:"snapshotController,omitempty"`
}

// WorkloadAutoScalerProfile turns on the autoscalers of pods.
type WorkloadAutoScalerProfile struct {
	KEDA                  *Feature `json:"keda,omitempty"`
	VerticalPodAutoscaler *Feature `json:"verticalPodAutoscaler,omitempty"`
}
