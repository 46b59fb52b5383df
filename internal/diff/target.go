package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// targetKind says what a target is.
type targetKind uint8

const (
	clusterTarget targetKind = iota
	// entryTarget is a cluster that only Flux or Argo CD describes.
	entryTarget
	// rootTarget is a kustomize root, nativeTarget a native chart and chartTarget a Chart, each of which no cluster gets.
	rootTarget
	nativeTarget
	chartTarget
	plainTarget
)

// target is a set of objects that end up in one cluster.
type target struct {
	kind targetKind
	// name is a path for an entry, a root or a native chart, and empty for the plain manifests.
	name string
	// valuesFile counts from 1 the values file that a native chart was rendered with.
	valuesFile int
	pos        report.Pos
	kubernetes version.Minor
	owners     []*owner
	// items is nil until itemsOf has worked them out.
	items []*item
	// mayLackOwners says that some releases could not be read.
	mayLackOwners bool
	// cluster and layers are nil for any but a cluster.
	cluster *cluster.Cluster
	layers  *fit.Cluster
	// entry is nil where Flux and Argo CD have no part. appliers are those of all its entry's clusters.
	entry    *entry.Cluster
	appliers map[applierKey]*apply.Applier
}

// isCluster reports whether the target is known to be deployed as it is.
func (t *target) isCluster() bool { return t.kind == clusterTarget || t.kind == entryTarget }

func (t *target) isPath() bool {
	return t.kind == entryTarget || t.kind == rootTarget || t.kind == nativeTarget
}

// title is the target as a change names it.
func (t *target) title() string {
	if t.valuesFile == 0 {
		return t.name
	}
	return t.name + " with " + cmp.Or(t.owners[0].release.Overrides.At().File, fmt.Sprint("values file ", t.valuesFile))
}

func targetsOf(f *compile.Fleet) []*target {
	var targets []*target
	for i, c := range f.Clusters {
		targets = append(targets, clusterAsTarget(c, f.Layers[i]))
	}
	assumed := f.Kubernetes().Minor
	for _, c := range f.Entries() {
		targets = append(targets, entryAsTarget(c, assumed))
	}
	for _, root := range f.Roots() {
		owners := []*owner{{pos: root.Pos, objects: root.Objects, incomplete: root.Incomplete, inputs: root.Inputs}}
		targets = append(targets, &target{kind: rootTarget, name: root.Dir, pos: root.Pos, kubernetes: assumed, owners: owners})
	}
	tried := map[*helm.Chart]int{}
	for _, r := range f.Trials() {
		t := &target{kind: chartTarget, name: r.Name, pos: r.Pos, kubernetes: assumed, owners: []*owner{releaseAsOwner(r)}}
		if r.Helm != nil {
			t.kind = nativeTarget
			t.name = r.Helm.Path
			t.valuesFile = tried[r.Helm]
			tried[r.Helm]++
			t.owners[0].inputs = inputsOfUmbrella(f, r.Helm)
		}
		targets = append(targets, t)
	}
	plain := &owner{objects: f.Plain, isPlain: true, isSpare: len(f.Entries()) > 0}
	if f.Selected() != "" && len(f.Clusters) == 1 {
		targets[0].owners = append(targets[0].owners, plain)
		return targets
	}
	return append(targets, &target{kind: plainTarget, kubernetes: assumed, owners: []*owner{plain}})
}

func clusterAsTarget(c *cluster.Cluster, layers *fit.Cluster) *target {
	t := &target{name: c.Name, pos: c.Pos, kubernetes: c.Platform.Kubernetes.Minor, cluster: c, layers: layers}
	unnamed := slices.ContainsFunc(c.Releases, func(r *release.Release) bool { return r.Name == "" })
	t.mayLackOwners = c.Incomplete || unnamed || c.ReleasesUnread()
	for _, r := range c.Releases {
		o := releaseAsOwner(r)
		o.isDelivered = c.Spec.Delivery.IsSet()
		o.adopts = o.isDelivered
		o.updatesCRDs = c.Spec.Delivery.ArgoCD != nil
		t.owners = append(t.owners, o)
	}
	if c.Applied != nil {
		t.addApplied(c.Applied)
		return t
	}
	t.owners = append(t.owners, &owner{pos: c.Written.At("includes"), objects: c.Included, incomplete: c.Incomplete || c.IncludedIncomplete})
	return t
}

type groupKind struct{ group, kind string }

func groupKindOf(o *kube.Object) groupKind { return groupKind{kinds.Group(o.APIVersion), o.Kind} }

func isCRD(o *kube.Object) bool { return o.Kind == "CustomResourceDefinition" && o.Typed != nil }

// definedBy returns the kind that a CRD defines.
func definedBy(crd *kube.Object) groupKind {
	return groupKind{spec(crd).Get("group").Str(), spec(crd).Get("names", "kind").Str()}
}

func spec(o *kube.Object) *tree.Node { return o.Defaulted.Get("spec") }

func (t *target) definitions() []*kube.Object {
	var crds []*kube.Object
	for _, o := range t.owners {
		for _, object := range o.objects {
			if isCRD(object) {
				crds = append(crds, object)
			}
		}
	}
	return crds
}

// byDefinedKind indexes CRDs. Of two for one kind, the earlier counts.
func byDefinedKind(crds []*kube.Object) map[groupKind]*kube.Object {
	index := map[groupKind]*kube.Object{}
	for _, crd := range slices.Backward(crds) {
		index[definedBy(crd)] = crd
	}
	return index
}
