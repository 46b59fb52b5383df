// Package fit checks the layers of one cluster against each other: its
// workloads against its pools, and its objects against what they refer to.
package fit

import (
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/admission"
	"github.com/slipway/slipway/internal/kube/kubelet"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Cluster is all that is known to be in a cluster.
type Cluster struct {
	Pos      tree.Pos
	Platform pool.Platform
	Provides Provides
	Releases []*Release
	// Incomplete says that some objects could not be worked out, so nothing is reported as absent.
	Incomplete bool
}

// Provides is what a cluster has by other means.
type Provides struct {
	StorageClasses      []string `json:"storageClasses" doc:"Storage classes that are installed by other means."`
	DefaultStorageClass string   `json:"defaultStorageClass" doc:"The class of claims that name none."`
	IngressClasses      []string `json:"ingressClasses" doc:"Ingress classes that are installed by other means."`
	NodeLabels          []string `json:"nodeLabels" doc:"Label keys that something adds to nodes. A * stands for any text."`
	Namespaces          []string `json:"namespaces" doc:"Namespaces that exist by other means."`
	PriorityClasses     []string `json:"priorityClasses" doc:"Priority classes that are installed by other means."`
	Objects             []string `json:"objects" doc:"Objects that exist by other means, as Kind/name or Kind/namespace/name."`
}

// Release is objects that are installed together. One without a name is plain manifests.
type Release struct {
	Name    string
	Pos     tree.Pos
	Objects []*kube.Object
	// OwnedCRDs are the CRDs among them that come from a chart's templates, and not from its crds/ folder.
	OwnedCRDs []*kube.Object
	// Unchecked marks a third-party chart whose objects are not known.
	Unchecked bool
	// Foreign says that the objects come from Helm's engine or from includes, and so were not written with provides in mind.
	Foreign bool
	// Incomplete says that a foreign release may have further objects.
	Incomplete bool
	// Namespace is the release's own, and NamespacePos where it is named. CreatesNamespace says that the installer makes it.
	Namespace        string
	NamespacePos     tree.Pos
	CreatesNamespace bool
	Installer        Installer
	// Waits says that the installer waits for the pods to be ready before it runs the later hooks.
	Waits bool
	// Versions are those of the chart and of its app, which change from one release to the next.
	Versions []string
	// After holds the releases that are installed before it, directly or through others.
	After map[*Release]bool
}

// Installer is the tool that applies a release. It decides what the annotations of hooks mean.
type Installer uint8

// The installers.
const (
	// AnyTool is that of plain manifests, which kubectl, Helm or Argo CD may apply.
	AnyTool Installer = iota
	Helm
	ArgoCD
	// Flux is a Flux Kustomization, for which a hook is an object like any other.
	Flux
)

// Check reports all that does not fit in a cluster. One with no platform is an entry, whose nodes and built-in classes are unknown.
func Check(c *Cluster, log *report.Log) {
	x := newIndex(c, log.Alike())
	// Of the index, only pods, storage and the count of searches change. These rules use neither of the first two, and count for themselves.
	names := *x
	parallel.Do(func() {
		x.checkStorageClasses()
		x.checkPlacement()
		x.checkRunning(log)
	}, func() {
		names.checkOwners()
		names.checkReferences()
		names.checkIngressClasses()
		names.checkDefinitions()
		names.checkNamespaces()
		names.checkIdentities()
		kubelet.Check(x.objects, x.byDefaults, log)
	})
}

// Alone is objects whose cluster is not known.
type Alone struct {
	*Release
	Sort       Sort
	Kubernetes version.Target
}

// Sort says how objects without a cluster belong together.
type Sort uint8

// The sorts.
const (
	// Root is objects that are applied together, such as a kustomization's.
	Root Sort = iota
	// Loose is plain manifests. Two files may be for two clusters, so only the objects of one file surely meet.
	Loose
	// Chart is what a chart renders to.
	Chart
	// Defaults is what a chart gives with values that no release of it has. Only its references are checked, since it never runs.
	Defaults
)

// CheckAlone reports objects that do not match each other, but nothing as absent unless the others point to a typo.
func CheckAlone(a Alone, log *report.Log) {
	unknown := &Cluster{Incomplete: true, Releases: []*Release{a.Release}}
	unknown.Platform.Kubernetes = a.Kubernetes
	x := newIndex(unknown, log.Alike())
	x.alone = true
	x.loose = a.Sort == Loose
	x.byDefaults = a.Sort == Chart && !a.Foreign
	switch a.Sort {
	case Chart, Defaults:
		x.checkOwners()
	case Loose:
		x.checkRepeatsInFiles()
	}
	x.checkReferences()
	if a.Sort != Defaults {
		x.checkDaemonSetsAnywhere()
		x.checkIdentities()
		kubelet.Check(x.objects, x.byDefaults, log)
		x.checkRunning(log)
	}
}

// checkRunning reports what would keep objects from running, whatever the nodes are.
func (x *index) checkRunning(log *report.Log) {
	admission.Check(admission.Input{Objects: x.objects, Pods: x.pods, Unchecked: x.mayHaveOther("LimitRange"), Loose: x.loose}, log)
	for _, w := range x.workloads() {
		if !w.Incomplete && !w.NamespaceUnknown {
			x.checkNodeSysctls(w)
			x.checkDaemonSetSurge(w)
			x.checkPodClasses(w)
			x.checkPodAffinity(w)
			x.checkPodTargets(w)
			x.checkInstallOrder(w)
		}
	}
	x.checkVolumes()
	x.checkSharedDisks()
	x.checkBudgets()
	x.checkAutoscalers()
	x.checkVersions()
	x.checkUnique()
	x.checkGateways()
	x.checkWebhooks()
	x.checkLinks()
}
