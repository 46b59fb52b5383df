package aks

// Pool is an item of ARM's agentPoolProfiles. [Cluster.Set] reaches the properties that have no field here.
type Pool struct {
	// Name is up to 12 lower-case letters and digits, or 6 on Windows.
	Name string `json:"name,omitempty"`
	// Profile names a NodeProfile, whose labels and taints the pool takes.
	Profile string   `json:"profile,omitempty"`
	Mode    PoolMode `json:"mode,omitempty"`
	VMSize  string   `json:"vmSize,omitempty"`
	// Allocatable is what each node has for pods. It overrides what follows from VMSize, and is not sent to Azure.
	Allocatable map[string]string `json:"allocatable,omitempty"`
	// Type is "VirtualMachineScaleSets" or "VirtualMachines".
	Type string `json:"type,omitempty"`

	// Count is left to the autoscaler where that is on.
	Count             *int  `json:"count,omitempty"`
	EnableAutoScaling *bool `json:"enableAutoScaling,omitempty"`
	MinCount          *int  `json:"minCount,omitempty"`
	MaxCount          *int  `json:"maxCount,omitempty"`
	// ScaleDownMode is "Delete" or "Deallocate".
	ScaleDownMode string `json:"scaleDownMode,omitempty"`

	OSType OSType `json:"osType,omitempty"`
	// OSSKU is an image such as "Ubuntu", "AzureLinux" or "Windows2022".
	OSSKU        string `json:"osSKU,omitempty"`
	OSDiskSizeGB int    `json:"osDiskSizeGB,omitempty"`
	// OSDiskType is "Managed" or "Ephemeral".
	OSDiskType          string          `json:"osDiskType,omitempty"`
	OrchestratorVersion string          `json:"orchestratorVersion,omitempty"`
	UpgradeSettings     UpgradeSettings `json:"upgradeSettings,omitzero"`

	AvailabilityZones      []string `json:"availabilityZones,omitempty"`
	VnetSubnetID           string   `json:"vnetSubnetID,omitempty"`
	PodSubnetID            string   `json:"podSubnetID,omitempty"`
	MaxPods                int      `json:"maxPods,omitempty"`
	EnableNodePublicIP     *bool    `json:"enableNodePublicIP,omitempty"`
	EnableEncryptionAtHost *bool    `json:"enableEncryptionAtHost,omitempty"`
	EnableFIPS             *bool    `json:"enableFIPS,omitempty"`

	ScaleSetPriority Priority `json:"scaleSetPriority,omitempty"`
	// ScaleSetEvictionPolicy is "Delete" or "Deallocate".
	ScaleSetEvictionPolicy string `json:"scaleSetEvictionPolicy,omitempty"`
	// SpotMaxPrice is in US dollars an hour, or -1 for the on-demand price.
	SpotMaxPrice float64 `json:"spotMaxPrice,omitempty"`

	NodeLabels map[string]string `json:"nodeLabels,omitempty"`
	// NodeTaints are each key=value:Effect.
	NodeTaints []string          `json:"nodeTaints,omitempty"`
	Tags       map[string]string `json:"tags,omitempty"`

	// Subnet and PodSubnet name subnets of [Spec.Network], in place of VnetSubnetID and PodSubnetID.
	Subnet    string `json:"subnet,omitempty"`
	PodSubnet string `json:"podSubnet,omitempty"`
}

// UpgradeSettings says how a pool's nodes are replaced.
type UpgradeSettings struct {
	// MaxSurge and MaxUnavailable are a number of nodes or a percentage: "2", "33%".
	MaxSurge                  string `json:"maxSurge,omitempty"`
	MaxUnavailable            string `json:"maxUnavailable,omitempty"`
	DrainTimeoutInMinutes     int    `json:"drainTimeoutInMinutes,omitempty"`
	NodeSoakDurationInMinutes *int   `json:"nodeSoakDurationInMinutes,omitempty"`
}

// PoolMode says whether a pool runs AKS's own components.
type PoolMode string

// The modes of a pool.
const (
	System PoolMode = "System"
	User   PoolMode = "User"
)

// OSType is a pool's operating system.
type OSType string

// The operating systems.
const (
	Linux   OSType = "Linux"
	Windows OSType = "Windows"
)

// Priority says whether Azure may take a pool's machines back.
type Priority string

// The priorities.
const (
	Regular Priority = "Regular"
	Spot    Priority = "Spot"
)
