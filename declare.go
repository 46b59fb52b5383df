package slipway

import (
	"reflect"
	"time"

	"github.com/slipway/slipway/aks"
	"github.com/slipway/slipway/chart"
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart/gochart"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/load/govalue"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/nodes"
)

// Cluster is the spec of a cluster, or a part of one for a cluster profile.
// Once its profiles are merged in, a cluster has exactly one of AKS, EKS and Metal.
type Cluster struct {
	// Profiles name cluster profiles. Later ones win, and this one last: maps merge;
	// pools, node groups, nodes and releases merge by name; other lists replace.
	Profiles []string `json:"profiles,omitempty"`
	// Context is the kubeconfig context of the cluster.
	Context string `json:"context,omitempty"`
	// LabelPrefix is put before node label keys that have no slash.
	LabelPrefix string `json:"labelPrefix,omitempty"`

	AKS   *aks.Cluster `json:"aks,omitempty"`
	EKS   *nodes.EKS   `json:"eks,omitempty"`
	Metal *nodes.Metal `json:"metal,omitempty"`

	// Params are data for the values of releases, which read them through Value and Format.
	Params   map[string]any `json:"params,omitempty"`
	Provides Provides       `json:"provides,omitzero"`
	Releases []Release      `json:"releases,omitempty"`
	// Includes are files, folders, kustomize roots and entries of Flux or Argo CD that reach the cluster
	// by other means, from the working directory. They are checked in the cluster, and never written.
	Includes []string `json:"includes,omitempty"`
	Delivery Delivery `json:"delivery,omitzero"`

	// Override is merged in last, in YAML's terms. It says what a field's zero
	// value cannot, such as false over a profile's true, or nil to delete what a profile set.
	Override map[string]any `json:"-"`
	// Ignore silences codes in this cluster, as the annotation slipway/ignore does.
	Ignore []diag.Code `json:"-"`
}

// Provides is what a cluster has by other means than its releases.
type Provides struct {
	StorageClasses      []string `json:"storageClasses,omitempty"`
	DefaultStorageClass string   `json:"defaultStorageClass,omitempty"`
	IngressClasses      []string `json:"ingressClasses,omitempty"`
	// NodeLabels are keys that something adds to nodes. A * stands for any text.
	NodeLabels      []string `json:"nodeLabels,omitempty"`
	Namespaces      []string `json:"namespaces,omitempty"`
	PriorityClasses []string `json:"priorityClasses,omitempty"`
	// Objects are Kind/name or Kind/namespace/name.
	Objects []string `json:"objects,omitempty"`
}

// Release is one installation of a chart.
type Release struct {
	// Chart is a chart of the fleet; a native Helm chart, by a path from the working directory
	// that begins with ./ or ../; or, with Repository and Version, a third-party chart.
	Chart string `json:"chart,omitempty"`
	// Name defaults to the chart's, and Namespace to "default".
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Values override the chart's. A nil deletes a default, and External{} stands for one that is supplied at install time.
	Values map[string]any `json:"values,omitempty"`
	// ValuesFiles are Helm values files, from the working directory. Later ones win, and Values last.
	ValuesFiles []string `json:"valuesFiles,omitempty"`
	// ValuesSecret names the Secret from which Flux reads the External and Output values, where Flux delivers the release.
	ValuesSecret string `json:"valuesSecret,omitempty"`
	// DependsOn names the releases to install first.
	DependsOn       []string `json:"dependsOn,omitempty"`
	CreateNamespace bool     `json:"createNamespace,omitempty"`
	// Wait holds back the releases that depend on this one until its pods are ready.
	Wait bool `json:"wait,omitempty"`
	// Timeout is how long Helm waits for each step. RollbackOnFailure undoes an install or upgrade that fails.
	Timeout           time.Duration `json:"timeout,omitempty" shape:"duration"`
	RollbackOnFailure bool          `json:"rollbackOnFailure,omitempty"`
	// Enabled: new(false) leaves the release out, and touches nothing in the cluster.
	Enabled *bool `json:"enabled,omitempty"`
	// Installed: new(false) makes helmfile uninstall it.
	Installed *bool `json:"installed,omitempty"`

	Repository string `json:"repository,omitempty"`
	Version    string `json:"version,omitempty"`
	// Manifests is a file or folder with the rendered output of a third-party chart, which then joins the checks.
	Manifests string `json:"manifests,omitempty"`
}

// External stands among a release's values for one that is supplied at install
// time. It counts as set, and is not written.
type External struct{}

// Output stands among a release's values for a string that the cluster's
// Terraform supplies, such as "workloadIdentities.web.clientId".
type Output string

// Value stands among a release's values for cluster.name, or for a path such as cluster.params.replicas.
type Value string

// Format stands among a release's values for a text with such paths in it, as in "${cluster.name}-web".
type Format string

// AddChart adds a chart. It is read at each check, so later changes to it count.
func (f *Fleet) AddChart(c *chart.Chart) {
	at := shape.Caller()
	f.declare(func(log *report.Log) catalog.GoDocument {
		if c == nil {
			log.Error(code.Required, at, "AddChart was given nil")
			return catalog.GoDocument{}
		}
		root, files := (*gochart.Chart)(c).Documents(log)
		doc := catalog.GoDocument{Root: root}
		for _, file := range files {
			doc.Files = append(doc.Files, catalog.ChartFile(file))
		}
		return doc
	})
}

// AddCluster adds a cluster. Findings in it point at the line of this call.
//
// Later changes to its maps, slices and aks.Cluster count. The exception is one that is changed
// and then passed again, as in a loop: each call then keeps what it held at that call.
func (f *Fleet) AddCluster(name string, spec Cluster) {
	f.addCluster(document.KindCluster, name, spec, shape.Caller())
}

// AddClusterProfile adds a part of a cluster's spec, which clusters take by naming it among their Profiles.
func (f *Fleet) AddClusterProfile(name string, spec Cluster) {
	f.addCluster(document.KindClusterProfile, name, spec, shape.Caller())
}

// AddNodeProfile adds labels, taints and annotations that nodes, pools and node groups take by naming it.
func (f *Fleet) AddNodeProfile(name string, spec nodes.Profile) {
	held := f.values.Hold(spec, shape.Caller(), encodeSpecial)
	f.declare(func(log *report.Log) catalog.GoDocument {
		return catalog.GoDocument{Root: document.NewDocument(document.KindNodeProfile, name, held.Tree(log))}
	})
}

func (f *Fleet) addCluster(kind, name string, spec Cluster, at tree.Pos) {
	held := f.values.Hold(spec, at, encodeSpecial)
	override := f.values.Hold(spec.Override, at, encodeSpecial)
	ignore := internalCodes(spec.Ignore)
	f.declare(func(log *report.Log) catalog.GoDocument {
		return catalog.GoDocument{Root: document.NewDocument(kind, name, held.Tree(log)), Override: override.Tree(log), Ignore: ignore}
	})
}

func (f *Fleet) declare(read func(*report.Log) catalog.GoDocument) {
	f.fromGo = append(f.fromGo, func(log *report.Log) catalog.GoDocument { return govalue.PlaceVariables(read(log), log) })
}

// encodeSpecial gives the trees of the values that JSON has no form for.
func encodeSpecial(v reflect.Value, at tree.Pos, log *report.Log) (*tree.Node, bool) {
	switch {
	case v.Type() == reflect.TypeFor[External]():
		return &tree.Node{Tag: shape.TagExternal, Pos: at}, true
	case v.Type() == reflect.TypeFor[Output]():
		return &tree.Node{Kind: tree.String, Tag: shape.TagOutput, Text: v.String(), Pos: at}, true
	case v.Type() == reflect.TypeFor[Value]():
		return &tree.Node{Kind: tree.String, Tag: shape.TagValue, Text: v.String(), Pos: at}, true
	case v.Type() == reflect.TypeFor[Format]():
		return &tree.Node{Kind: tree.String, Tag: shape.TagFormat, Text: v.String(), Pos: at}, true
	case v.Type() == reflect.TypeFor[*aks.Cluster]() && !v.IsNil():
		return (*azure.Builder)(v.Interface().(*aks.Cluster)).Tree(log), true
	}
	return nil, false
}
