package update

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Storage is what is known of a cluster's classes. The zero value knows none.
type Storage struct {
	// Default is the class that claims got before the change, if they named none.
	Default string
	// Fixed has the classes that do not allow a claim to grow.
	Fixed map[string]Certainty
}

// Certainty says how well something is known.
type Certainty uint8

// The certainties.
const (
	// Likely is for what the platform installs, which its owner may have changed.
	Likely Certainty = iota + 1
	// Certain is for what is in the files.
	Certain
)

const newClaim = "add a claim under a new name and copy the data to it; deleting this one may delete its volume"

// ClassOf returns the node that names a claim's class, or nil.
func ClassOf(claim *kube.Object) *tree.Node {
	named := cmp.Or(claim.Defaulted.Get("metadata", "annotations", corev1.BetaStorageClassAnnotation), claim.Defaulted.Get("spec", "storageClassName"))
	if !named.IsSet() {
		return nil
	}
	return named
}

// claim takes the claim to be bound, to a volume of the size that it asked for.
func (c *checker) claim() {
	rest := except(c.at("spec"), "spec.resources.requests.storage", "spec.storageClassName", "spec.volumeName", "spec.volumeAttributesClassName")
	if compare.Equal(sourceOf(c.Old), sourceOf(c.New)) {
		rest = except(rest, "spec.dataSource", "spec.dataSourceRef")
	}
	if len(rest) > 0 {
		c.refuse(rest, rest[0].Path[:2].String()+" cannot be changed", newClaim)
	}
	if c.before("spec.volumeName").Str() != "" {
		c.fix("spec.volumeName", newClaim)
	}
	if c.before("spec.volumeAttributesClassName").Str() != "" && c.after("spec.volumeAttributesClassName").Str() == "" {
		c.refuse(c.at("spec.volumeAttributesClassName"), "spec.volumeAttributesClassName cannot be removed", "name another class").Doubt = "the class never took effect"
	}
	c.claimClass()
	c.claimSize()
}

// sourceOf returns what a claim is filled from, or nil. The server copies one field to the other, and drops a dataSource of any other kind.
func sourceOf(claim *kube.Object) *tree.Node {
	spec := claim.Defaulted.Get("spec")
	if spec.Get("dataSourceRef").IsSet() {
		return spec.Get("dataSourceRef")
	}
	source := spec.Get("dataSource")
	kind := source.Get("apiGroup").Str() + "/" + source.Get("kind").Str()
	if kind != "/PersistentVolumeClaim" && kind != "snapshot.storage.k8s.io/VolumeSnapshot" {
		return nil
	}
	return source
}

func (c *checker) claimClass() {
	annotation := compare.Under(c.Differences, "metadata", "annotations", corev1.BetaStorageClassAnnotation)
	differences := slices.Concat(c.at("spec.storageClassName"), annotation)
	before := ClassOf(c.Old)
	after := ClassOf(c.New)
	const problem = "spec.storageClassName cannot be changed"
	movesToField := !c.before("spec.storageClassName").IsSet() && compare.Equal(before, c.after("spec.storageClassName"))
	switch {
	case before != nil && movesToField && compare.Equal(before, after):
	case before != nil, len(annotation) > 0:
		c.refuse(differences, problem, newClaim)
	case c.Storage.Default == "":
		c.refuse(differences, problem, newClaim).Doubt = "this is the class that it got by default, or it got none"
	case after.Str() != c.Storage.Default:
		c.refuse(differences, "it got the default class "+c.Storage.Default+", and "+problem, newClaim)
	}
}

func (c *checker) claimSize() {
	differences := c.at("spec.resources.requests.storage")
	before := c.Old.Typed.(*corev1.PersistentVolumeClaim).Spec.Resources.Requests.Storage()
	after := c.New.Typed.(*corev1.PersistentVolumeClaim).Spec.Resources.Requests.Storage()
	if after.Cmp(*before) < 0 {
		c.refuse(differences, "a claim cannot shrink, and this one has "+before.String(), "keep the size, or "+newClaim)
		return
	}
	class := c.Storage.Default
	named := ClassOf(c.Old)
	if named != nil {
		class = named.Str()
	}
	switch certainty := c.Storage.Fixed[class]; {
	case named.Is(tree.String) && class == "":
		c.refuse(differences, "a claim with no storage class cannot grow", newClaim)
	case certainty != 0:
		refusal := c.refuse(differences, "its class "+class+" does not let a claim grow", "set allowVolumeExpansion: true on the StorageClass first")
		if certainty == Likely {
			refusal.Doubt = "the class was changed in the cluster"
		}
	}
}

func (c *checker) volume() {
	const hint = "add a volume and a claim under new names; with the reclaim policy Retain, deleting this one keeps the data"
	rest := except(c.at("spec"), "spec.capacity", "spec.accessModes", "spec.claimRef", "spec.persistentVolumeReclaimPolicy",
		"spec.storageClassName", "spec.mountOptions", "spec.volumeAttributesClassName")
	if !c.before("spec.nodeAffinity").IsSet() {
		rest = except(rest, "spec.nodeAffinity")
	}
	if !c.before("spec.csi.controllerExpandSecretRef").IsSet() {
		rest = except(rest, "spec.csi.controllerExpandSecretRef")
	}
	rest = slices.DeleteFunc(rest, leavesBetaLabel)
	if len(rest) > 0 {
		c.refuse(rest, rest[0].Path[:2].String()+" cannot be changed", hint)
	}
	if c.before("spec.volumeAttributesClassName").IsSet() && !c.after("spec.volumeAttributesClassName").IsSet() {
		c.refuse(c.at("spec.volumeAttributesClassName"), "spec.volumeAttributesClassName cannot be removed", "name another class")
	}
}

// leavesBetaLabel reports whether a volume's affinity only moves from a beta label to its successor.
func leavesBetaLabel(d compare.Difference) bool {
	successor, isBeta := map[string]string{
		corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
		corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
		corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
		"beta.kubernetes.io/os":             corev1.LabelOSStable,
		"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	}[d.Old.Str()]
	return isBeta && d.Path.Last() == "key" && d.New.Str() == successor
}
