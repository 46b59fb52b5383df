// Package update gives the API server's verdict on changing an object that exists.
// It follows the Validate...Update functions of k8s.io/kubernetes, which cannot be imported.
package update

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Input is two revisions of an object of a built-in kind, each of which is valid alone.
type Input struct {
	Old, New    *kube.Object
	Differences []compare.Difference
	Kubernetes  version.Minor
	Storage     Storage
}

// Refusal is a part of an update that the server refuses.
type Refusal struct {
	// Difference is the first one that is refused.
	compare.Difference
	// Problem is a clause such as "spec.selector cannot be changed".
	Problem string
	// Doubt, if not empty, says what would have to hold in the cluster for the update to pass.
	Doubt string
	Hint  string
}

const recreate = "keep the old value, or give the object a new name so that it is made anew"

// fixedFields lists the fields that never change, with dots, by kind.
func fixedFields(kind string) []string {
	switch kind {
	case "Deployment", "ReplicaSet", "DaemonSet":
		return []string{"spec.selector"}
	case "StatefulSet":
		return []string{"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"}
	case "Job":
		return []string{"spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy", "spec.backoffLimitPerIndex", "spec.managedBy", "spec.selector"}
	case "ControllerRevision":
		return []string{"data"}
	case "Secret":
		return []string{"type"}
	case "StorageClass":
		return []string{"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"}
	case "VolumeAttributesClass":
		return []string{"driverName", "parameters"}
	case "CSIDriver":
		return []string{"spec.attachRequired", "spec.volumeLifecycleModes"}
	case "CSIStorageCapacity":
		return []string{"nodeTopology", "storageClassName"}
	case "VolumeAttachment", "ResourceClaim", "ResourceClaimTemplate", "PodCertificateRequest":
		return []string{"spec"}
	case "ResourceSlice":
		return []string{"spec.driver", "spec.nodeName", "spec.pool.name"}
	case "RoleBinding", "ClusterRoleBinding":
		return []string{"roleRef"}
	case "PriorityClass":
		return []string{"value", "preemptionPolicy"}
	case "IngressClass":
		return []string{"spec.controller"}
	case "IPAddress":
		return []string{"spec.parentRef"}
	case "RuntimeClass":
		return []string{"handler"}
	case "EndpointSlice":
		return []string{"addressType"}
	case "ClusterTrustBundle":
		return []string{"spec.signerName"}
	case "CustomResourceDefinition":
		return []string{"spec.scope", "spec.names.kind"}
	}
	return nil
}

// safeWay returns the hint for a fixed field.
func safeWay(kind, field string) string {
	switch {
	case field == "spec.volumeClaimTemplates":
		return "keep the old template; to grow the volumes, edit each claim, and run kubectl delete statefulset --cascade=orphan before you deploy"
	case kind == "StatefulSet" && field != "spec.selector":
		return "keep the old value, or run kubectl delete statefulset --cascade=orphan before you deploy, which keeps its pods and claims"
	case kind == "StatefulSet":
		return "keep the old selector, or delete the StatefulSet before you deploy; its claims stay unless its retention policy says Delete"
	case field == "spec.selector":
		return "keep the old selector, and put new labels only in the pod template; or give the " + kind + " a new name"
	case kind == "Job":
		return jobHint
	case kind == "StorageClass":
		return "add a class under a new name; the volumes that exist keep their settings either way"
	case kind == "CustomResourceDefinition":
		return "define a new kind and move the objects to it; deleting this CRD would delete them all"
	}
	return recreate
}

type checker struct {
	Input
	refusals []Refusal
}

// Check returns all that the server refuses.
func Check(in Input) []Refusal {
	if in.Old.Typed == nil || in.New.Typed == nil {
		return nil
	}
	c := &checker{Input: in.withoutDropped()}
	for _, field := range fixedFields(in.New.Kind) {
		c.fix(field, safeWay(in.New.Kind, field))
	}
	switch in.New.Kind {
	case "Job":
		c.job()
	case "Pod":
		c.pod()
	case "Service":
		c.service()
	case "PersistentVolumeClaim":
		c.claim()
	case "PersistentVolume":
		c.volume()
	case "ConfigMap", "Secret":
		c.sealedData()
	case "ResourceQuota":
		c.quota()
	case "CustomResourceDefinition":
		c.storedVersion()
	case "Node":
		c.fixOnceSet("spec.podCIDR", "spec.providerID")
		c.fix("spec.externalID", recreate)
	case "ServiceCIDR":
		c.serviceRanges()
	case "CSINode":
		c.nodeDrivers()
	case "Event":
		c.event()
	}
	return c.refusals
}

// at returns the differences in a field, which is written with dots.
func (c *checker) at(field string) []compare.Difference {
	return compare.Under(c.Differences, strings.Split(field, ".")...)
}

func (c *checker) before(field string) *tree.Node {
	return c.Old.Defaulted.Get(strings.Split(field, ".")...)
}

func (c *checker) after(field string) *tree.Node {
	return c.New.Defaulted.Get(strings.Split(field, ".")...)
}

// refuse records a refusal if there is a difference, and returns it. Otherwise it returns one that goes nowhere.
func (c *checker) refuse(differences []compare.Difference, problem, hint string) *Refusal {
	if len(differences) == 0 {
		return &Refusal{}
	}
	// A default that follows from another field is not what the user changed.
	written := slices.IndexFunc(differences, func(d compare.Difference) bool { return d.New == nil || !d.New.Defaulted })
	c.refusals = append(c.refusals, Refusal{Difference: differences[max(written, 0)], Problem: problem, Hint: hint})
	return &c.refusals[len(c.refusals)-1]
}

func (c *checker) fix(field, hint string) *Refusal {
	return c.refuse(c.at(field), field+" cannot be changed", hint)
}

func (c *checker) fixOnceSet(fields ...string) {
	for _, field := range fields {
		if old := c.before(field); old.Str() != "" || len(old.Elements()) > 0 {
			c.fix(field, recreate)
		}
	}
}

// except returns the differences that are in none of the fields.
func except(differences []compare.Difference, fields ...string) []compare.Difference {
	return slices.DeleteFunc(slices.Clone(differences), func(d compare.Difference) bool {
		return slices.ContainsFunc(fields, func(field string) bool { return d.Path.HasPrefix(strings.Split(field, ".")...) })
	})
}

func texts(list *tree.Node) []string {
	var all []string
	for _, item := range list.Elements() {
		all = append(all, item.Str())
	}
	return all
}
