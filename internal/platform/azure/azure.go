// Package azure checks the aks block of a Cluster, against the schema of its API
// version and the rules of the service. These packages deal with AKS:
//
//   - aks, which is public, lets a Go program write the block instead of YAML.
//   - azure/adopt writes the block for a cluster that runs already.
//   - azure/arm holds Azure's schemas, and azure/defaults its defaults. They know nothing of the block.
//   - azure checks the block, and returns a [Cluster].
//   - emit/terraform writes that Cluster's [Resources] as main.tf.json.
//   - diff/aks says what an apply of that does to a cluster that runs.
//
// A rule's comment names its source. NAME.md is articles/aks/NAME.md in MicrosoftDocs/azure-aks-docs
// at fb060ab, and "the API's description" is that of the property in Microsoft's types.json.
package azure

import (
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Input is one cluster to compile.
type Input struct {
	// Name is the Cluster's.
	Name string
	// Spec is the aks block, unchecked, with its ClusterProfiles merged in.
	Spec *tree.Node
	// Resolver gives pools their NodeProfiles. The caller reports the profiles that are missing.
	Resolver *pool.Resolver
	// Kubernetes is the version of a cluster that names none.
	Kubernetes version.Target
	// Types is shared by the clusters of a run, and may be nil.
	Types *TypesCache
}

// Cluster is a checked aks block.
type Cluster struct {
	// Platform is the node pools and classes that workloads will find.
	Platform pool.Platform

	// fleetName is the Cluster's metadata.name.
	fleetName string
	// name is the cluster's name in Azure.
	name *tree.Node
	// version is nil if the API version was refused.
	version *apiVersion
	// spec is the block after the schema check. In it a !var is a tree.Unknown
	// with the variable's name, and a value that was refused is one with no name.
	spec *tree.Node
	// properties is spec.properties.
	properties *tree.Node
	pools      []*agentPool
	// initial is the pool that is created with the cluster, or nil.
	initial *agentPool
	// ignored holds the entries of ignoreChanges that apply to the cluster itself.
	ignored []Path
	// ignoredInPools holds those that apply to every pool.
	ignoredInPools []Path
	access         []Assignment
	alerts         []Alert

	// vnet, workspace and actionGroup are nil unless they are to be created.
	vnet                   *VirtualNetwork
	workspace, actionGroup *Sink
	identities             []WorkloadIdentity
	scopedAccess           []Grant
	registries             []Grant
	maintenance            []Maintenance
	// offered is what !output may name.
	offered []Output
}

// compiler is a Cluster that is being checked, with the log for its findings.
type compiler struct {
	*Cluster
	log *report.Log
}

// Compile checks an aks block. Even if the block has errors, later checks can
// use the result. It is safe to compile several clusters at once.
func Compile(in Input, log *report.Log) *Cluster {
	if in.Types == nil {
		in.Types = &TypesCache{}
	}
	if in.Resolver == nil {
		in.Resolver = &pool.Resolver{Log: log}
	}
	c := compiler{Cluster: &Cluster{fleetName: in.Name}, log: log}
	c.readSpec(in.Spec, in.Types)
	c.name = c.spec.Get("name")
	if c.name == nil {
		c.name = tree.NewString(in.Name, c.spec.Pos)
	}

	c.checkVariables()
	c.readNetwork()
	c.readSinks()
	c.properties = get(c.spec, "properties")

	c.checkSecrets()
	c.readPools(in.Resolver)
	c.readIgnoreChanges()
	c.checkCluster()
	c.checkNetwork()
	c.checkKubernetesVersions()
	c.readAccess()
	c.readScopedAccess()
	c.readRegistries()
	c.readWorkloadIdentities()
	c.readMaintenance()
	c.readMonitoring()
	c.offered = c.outputs()
	c.Platform = c.platform(version.Of(get(c.properties, "kubernetesVersion"), in.Kubernetes))
	return c.Cluster
}
