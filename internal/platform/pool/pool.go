// Package pool is what the platforms have in common: a metal node, an AKS
// pool, an EKS node group and a Karpenter NodePool each become one Pool.
package pool

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Pool is a set of nodes that look alike to the scheduler.
type Pool struct {
	// Noun is what the platform calls it: "pool", "node group" or "node", say. It is only for messages.
	Noun string
	Name string
	// NodeName is the name of its Node, if the pool is one machine and that name is known.
	NodeName string
	Pos      tree.Pos
	// Traits are final: the profile's, the pool's own and the platform's, with the prefix applied.
	Traits
	// Open lists the label keys that its nodes may have, with a value that the files do
	// not give, such as a zone. A * stands for any text. Labels win over Open.
	Open []string
	// Requirements narrow the values that labels may take, as Karpenter's do.
	Requirements []corev1.NodeSelectorRequirement
	// Bounds narrow them too, but do not promise a node with each value that they leave.
	Bounds []corev1.NodeSelectorRequirement
	// PodSelectors are set for a Fargate profile, which takes only the pods that one of them matches.
	PodSelectors []PodSelector
	// Machines are the sizes that its nodes may have. Sizes adds the pool's own Allocatable.
	Machines []Machine
	Count    Count
	Sysctls  Sysctls
	// Zoneless says that its nodes are in no availability zone, so their zone label is a plain number.
	Zoneless bool
	// Incomplete says that a label or taint could not be read, so anything may run there.
	Incomplete bool
}

// PodSelector matches the pods of a namespace that have all of its labels.
// In its text, * stands for anything and ? for one character.
type PodSelector struct {
	Namespace string
	Labels    []Entry
}

// Traits are what a NodeProfile gives to nodes.
type Traits struct {
	Labels      []Entry
	Taints      []Taint
	Annotations []Entry
	// Allocatable holds quantities, as in a Node's status. It is only read, and never written to a Node.
	Allocatable []Entry
	// Incomplete says that something among them could not be read.
	Incomplete bool
}

// Count returns how many labels, taints and annotations there are.
func (t Traits) Count() int { return len(t.Labels) + len(t.Taints) + len(t.Annotations) }

// Entry is a label or an annotation.
type Entry struct {
	Key, Value string
	// Unknown says that the key is present, with a value that cannot be known.
	Unknown bool
	// Null says that the value was left blank, as in "gpu:". It counts as "".
	Null bool
	Pos  tree.Pos
	// Why says who adds it, where the user did not: "as a Spot pool".
	Why string
}

// Taint keeps away the pods that do not tolerate it.
type Taint struct {
	Key, Value string
	Effect     corev1.TaintEffect
	Pos        tree.Pos
	// Why says who adds it, where the user did not.
	Why string
}

// String returns key=value:Effect, or key:Effect where there is no value.
func (t Taint) String() string {
	if t.Value == "" {
		return t.Key + ":" + string(t.Effect)
	}
	return t.Key + "=" + t.Value + ":" + string(t.Effect)
}

// Platform is what a cluster comes with, before any release.
type Platform struct {
	Cloud Cloud
	// Kubernetes is the version that the cluster names, or else that of --kube-version, or else the default.
	Kubernetes     version.Target
	Pools          []Pool
	StorageClasses []StorageClass
	IngressClasses []string
	// AdmissionPlugins are the optional ones that its API server runs.
	AdmissionPlugins []AdmissionPlugin
	// AutoMode says that an EKS cluster declares Auto Mode, so Pools has the built-in pools that are enabled.
	AutoMode bool
	// WorkloadIdentity says that an AKS cluster runs the webhook of that name, or may.
	WorkloadIdentity bool
	// Namespaces are those that the platform makes, beyond Kubernetes' own.
	Namespaces []string
	// ServiceRanges are the CIDRs of its Services' addresses, where they are known.
	ServiceRanges []string
	// NodePorts is the range of its node ports, and zero where that is not known.
	NodePorts PortRange
}

// AdmissionPlugin names an admission plugin of the API server.
type AdmissionPlugin string

// The plugins that are off by default, and add tolerations to pods.
const (
	// ExtendedResourceToleration lets a pod that asks for nvidia.com/gpu tolerate the taint of that name.
	ExtendedResourceToleration AdmissionPlugin = "ExtendedResourceToleration"
	// PodTolerationRestriction adds the tolerations that an annotation of the pod's Namespace lists.
	PodTolerationRestriction AdmissionPlugin = "PodTolerationRestriction"
)

// Cloud says where a cluster runs. Its values are the keys of a Cluster's spec.
type Cloud string

// The platforms.
const (
	AKS   Cloud = "aks"
	EKS   Cloud = "eks"
	Metal Cloud = "metal"
)

// StorageClass is a class that the platform installs.
type StorageClass struct {
	Name, Provisioner string
	Default           bool
}

// PortRange is the ports from First to Last.
type PortRange struct{ First, Last int64 }

// DefaultNodePorts returns the API server's default range, which AKS and EKS keep.
func DefaultNodePorts() PortRange { return PortRange{30000, 32767} }
