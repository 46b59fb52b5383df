package eks

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/pool"
)

const (
	// GPULabel is set by EKS's image on a machine with an NVIDIA GPU, from GPULabelSince on.
	GPULabel = "nvidia.com/gpu.present"
	// GPULabelSince is the first version whose image sets GPULabel.
	GPULabelSince version.Minor = 35

	// ComputeTypeKey is a label of Auto Mode's and Fargate's nodes, and a taint of Fargate's.
	// As a pod's annotation with the value ec2, it keeps the pod off Fargate.
	ComputeTypeKey = "eks.amazonaws.com/compute-type"
	// FargateProfileLabel is the label by which a pod chooses a Fargate profile.
	FargateProfileLabel = "eks.amazonaws.com/fargate-profile"
	// EBSZoneLabel is the EBS driver's name for a node's zone.
	EBSZoneLabel = "topology.ebs.csi.aws.com/zone"
	// KarpenterCapacityLabel says how a NodePool's node is paid for.
	KarpenterCapacityLabel = "karpenter.sh/capacity-type"
	// NodePoolLabel holds the name of a node's NodePool, in Karpenter and in Auto Mode.
	NodePoolLabel = "karpenter.sh/nodepool"
)

// machineLabels returns the keys that any EC2 node may get, however it was started.
func machineLabels(target version.Target) []string {
	aws := []string{
		// The cloud provider.
		"k8s.io/cloud-provider-aws", "topology.k8s.aws/*",
		// The VPC CNI plugin.
		"vpc.amazonaws.com/*",
		// The EBS driver. It sets all but the zone only on Outposts.
		"topology.ebs.csi.aws.com/zone", "topology.ebs.csi.aws.com/region", "topology.ebs.csi.aws.com/partition",
		"topology.ebs.csi.aws.com/account-id", "topology.ebs.csi.aws.com/outpost-id",
	}
	if target.Minor >= GPULabelSince {
		aws = append(aws, GPULabel)
	}
	return slices.Concat(pool.HostLabels(), pool.CloudLabels(), aws)
}

// nodeGroupLabels returns the keys that the nodes of a node group may have.
func nodeGroupLabels(target version.Target) []string {
	kubelet := []string{"node.kubernetes.io/*", "*.node.kubernetes.io/*", "kubelet.kubernetes.io/*", "*.kubelet.kubernetes.io/*"}
	eksctl := []string{"alpha.eksctl.io/*", "node-lifecycle"}
	return slices.Clip(slices.Concat(machineLabels(target), kubelet, eksctl, []string{"eks.amazonaws.com/*"}))
}

// NodePoolLabels returns the keys that the nodes of a NodePool may have. The group of its NodeClass tells Karpenter from Auto Mode.
func NodePoolLabels(classGroup string, target version.Target) []string {
	karpenter := []string{"karpenter.sh/*", "node.kubernetes.io/*", GPULabel}
	// Karpenter starts no node for a pod that asks for another of its keys (pkg/apis/v1/labels.go in aws/karpenter-provider-aws).
	for _, key := range strings.Fields(`ec2nodeclass capacity-reservation-* placement-group-* instance-accelerator-* instance-gpu-* instance-cpu
		instance-cpu-* instance-hypervisor instance-encryption-in-transit-supported instance-category instance-capability-* instance-family
		instance-generation instance-local-nvme instance-size instance-memory instance-ebs-bandwidth instance-network-bandwidth instance-tenancy`) {
		karpenter = append(karpenter, "karpenter.k8s.aws/"+key)
	}
	switch classGroup {
	case "eks.amazonaws.com":
		return slices.Concat(machineLabels(target), autoModeLabels())
	case "karpenter.k8s.aws":
		return slices.Concat(machineLabels(target), karpenter)
	}
	return slices.Concat(machineLabels(target), autoModeLabels(), karpenter)
}

// LabelAliases returns a key, with the others that Karpenter takes to mean the same.
func LabelAliases(key string) []string {
	for _, same := range [][]string{
		{corev1.LabelArchStable, "beta.kubernetes.io/arch"},
		{corev1.LabelOSStable, "beta.kubernetes.io/os"},
		{corev1.LabelInstanceTypeStable, corev1.LabelInstanceType},
		{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, EBSZoneLabel},
		{corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion},
	} {
		if slices.Contains(same, key) {
			return same
		}
	}
	return []string{key}
}

// KarpenterCapacityTypes returns the values of KarpenterCapacityLabel.
func KarpenterCapacityTypes() []string { return []string{"on-demand", "spot", "reserved"} }

// autoModeLabels returns the keys that the nodes of Auto Mode may have.
func autoModeLabels() []string {
	return slices.Concat(pool.HostLabels(), pool.CloudLabels(), []string{
		"karpenter.sh/*", "node.kubernetes.io/*", "topology.k8s.aws/*", "topology.ebs.csi.*", "k8s.io/cloud-provider-aws",
		ComputeTypeKey, "eks.amazonaws.com/nodeclass", "eks.amazonaws.com/instance-*", "eks.amazonaws.com/capacity-reservation-*",
	})
}
