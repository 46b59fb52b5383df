package nodes

// EKS describes an EKS cluster that is made by other means: the eks block of a Cluster.
type EKS struct {
	NodeGroups []NodeGroup `json:"nodeGroups,omitempty" doc:"The cluster's node groups, which workloads are checked against."`
	// KubernetesVersion is a version such as "1.34". The cluster's objects are checked against it.
	KubernetesVersion string `json:"kubernetesVersion,omitempty" doc:"The cluster's version, such as 1.34. Its objects are checked against it."`
	// AutoMode is set for a cluster that runs EKS Auto Mode.
	AutoMode        *AutoMode        `json:"autoMode,omitempty" doc:"Set for a cluster that runs EKS Auto Mode. {} has both built-in node pools."`
	FargateProfiles []FargateProfile `json:"fargateProfiles,omitempty" doc:"The cluster's Fargate profiles. A pod that one selects needs no node."`
}

// NodeGroup is an EKS node group.
type NodeGroup struct {
	Name string `json:"name,omitempty" shape:"required" doc:"Its name in EKS."`
	// Profile names the Profile that its own labels and taints go on top of.
	Profile string            `json:"profile,omitempty" doc:"The name of a NodeProfile. The group's own entries win."`
	Labels  map[string]string `json:"labels,omitempty" doc:"Node labels. A key without a / gets the cluster's labelPrefix."`
	Taints  []Taint           `json:"taints,omitempty" doc:"Node taints."`

	// InstanceTypes are those that its nodes may have, such as "m6i.xlarge".
	InstanceTypes []string `json:"instanceTypes,omitempty" doc:"The EC2 instance types that its nodes may have, such as m6i.xlarge."`
	// MinSize and MaxSize bound the number of its nodes. A MaxSize of 0 is not known.
	MinSize int `json:"minSize,omitempty" shape:"min=0,max=100000" doc:"The fewest nodes that it has."`
	MaxSize int `json:"maxSize,omitempty" shape:"min=1,max=100000" doc:"The most nodes that it has. Without it, any number may run."`
	// Zones are those of its subnets, such as "eu-west-1a".
	Zones        []string     `json:"zones,omitempty" doc:"The availability zones of its subnets, such as eu-west-1a."`
	CapacityType CapacityType `json:"capacityType,omitempty" shape:"enum=ON_DEMAND|SPOT|CAPACITY_BLOCK" doc:"How its machines are paid for."`
	// AMIType is as in AWS's API, such as "AL2023_x86_64_STANDARD".
	AMIType string `json:"amiType,omitempty" doc:"Its image, such as AL2023_x86_64_STANDARD. It gives the nodes' system and architecture."`
	// Allocatable overrides what follows from InstanceTypes.
	Allocatable map[string]string `json:"allocatable,omitempty" doc:"What each node has for pods, as in its status. It overrides what follows from instanceTypes."`
}

// CapacityType says how the machines of a node group are paid for.
type CapacityType string

// The capacity types.
const (
	OnDemand      CapacityType = "ON_DEMAND"
	Spot          CapacityType = "SPOT"
	CapacityBlock CapacityType = "CAPACITY_BLOCK"
)

// AutoMode describes EKS Auto Mode.
type AutoMode struct {
	// NodePools lists the built-in pools that are enabled. Nil means both, and an empty list none.
	NodePools []BuiltInPool `json:"nodePools" shape:"enum=general-purpose|system" doc:"The built-in node pools that are enabled. Default: both."`
}

// BuiltInPool names a node pool that comes with EKS Auto Mode.
type BuiltInPool string

const (
	// GeneralPurposePool has amd64 nodes with no taint.
	GeneralPurposePool BuiltInPool = "general-purpose"
	// SystemPool has amd64 and arm64 nodes with the taint CriticalAddonsOnly.
	SystemPool BuiltInPool = "system"
)

// FargateProfile says which pods run on Fargate.
type FargateProfile struct {
	Name      string            `json:"name,omitempty" shape:"required" doc:"Its name in EKS."`
	Selectors []FargateSelector `json:"selectors,omitempty" shape:"required" doc:"A pod that matches any of these runs on Fargate."`
}

// FargateSelector matches the pods of a namespace that have all of its labels.
// In the namespace, keys and values, * stands for any text and ? for one character.
type FargateSelector struct {
	Namespace string            `json:"namespace,omitempty" shape:"required" doc:"The pods' namespace. * stands for any text, and ? for one character."`
	Labels    map[string]string `json:"labels,omitempty" doc:"Labels that the pods must have. Keys and values take * and ? too."`
}
