// Package aks describes Azure Kubernetes Service clusters in Go, instead of YAML.
//
// A [Cluster] is the aks block of a Cluster or a ClusterProfile. It goes through
// the same checks as YAML and gives the same Terraform. No call here fails: a
// mistake becomes a diagnostic, at the line of the call, when the fleet is checked.
//
// A field that is zero is left out, so a profile or Azure decides it. Where
// false and 0 mean something the field is a pointer: write new(false) or new(0).
package aks

import (
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/shape"
)

// Cluster is an AKS cluster, or the part of one that a profile holds. It copies
// what it is given. Its methods return it, so that calls chain, and are not for concurrent use.
type Cluster azure.Builder

// New returns a cluster with the settings of spec.
func New(spec Spec) *Cluster {
	c := &Cluster{}
	c.builder().Reset(spec, shape.Caller())
	return c
}

func (c *Cluster) builder() *azure.Builder { return (*azure.Builder)(c) }

// Var returns a string that declares and reads a Terraform variable, as !var
// does in YAML. It stands for a whole value: joining it to other text is an error.
func Var(name string) string { return azure.Variable(name) }

// AddPool adds a node pool. Findings about it point at this call.
func (c *Cluster) AddPool(pool Pool) *Cluster {
	c.builder().Append([]string{"properties", "agentPoolProfiles"}, pool, shape.Caller())
	return c
}

// Set sets anything that YAML can, and is checked against the schema of the
// cluster's API version. The path begins at the aks block, and takes a pool by
// its name and any other item by its index:
//
//	c.Set("properties.autoUpgradeProfile.upgradeChannel", "stable")
//	c.Set("properties.agentPoolProfiles[apps].kubeletConfig.podMaxPids", 4096)
//	c.Set(`properties.agentPoolProfiles[apps].nodeLabels["example.org/team"]`, "web")
//
// The value is anything that encoding/json can write. Nil removes the setting or
// the node label, even one that a ClusterProfile gives.
func (c *Cluster) Set(path string, value any) *Cluster {
	c.builder().Set(path, value, shape.Caller())
	return c
}

// SetTag adds or changes a tag of the cluster, its resource group and its alerts.
func (c *Cluster) SetTag(key, value string) *Cluster {
	c.builder().Put([]string{"tags", key}, value, shape.Caller())
	return c
}

// RemoveTag removes a tag, whether it is the cluster's own or a profile's.
func (c *Cluster) RemoveTag(key string) *Cluster {
	c.builder().Put([]string{"tags", key}, nil, shape.Caller())
	return c
}

// IgnoreChanges adds to [Spec.IgnoreChanges].
func (c *Cluster) IgnoreChanges(paths ...string) *Cluster {
	for _, path := range paths {
		c.builder().Append([]string{"ignoreChanges"}, path, shape.Caller())
	}
	return c
}

// Grant gives a principal a role on the cluster. [Access] describes both.
func (c *Cluster) Grant(principalID, role string) *Cluster {
	c.builder().Append([]string{"access"}, Access{PrincipalID: principalID, Role: role}, shape.Caller())
	return c
}

// AddWorkloadIdentity adds to [Spec.WorkloadIdentities]. Findings about it point at this call.
func (c *Cluster) AddWorkloadIdentity(identity WorkloadIdentity) *Cluster {
	c.builder().Append([]string{"workloadIdentities"}, identity, shape.Caller())
	return c
}

// Monitor turns on the default alerts, and diagnostics where there is a
// workspace, with the adjustments in m. It replaces any earlier monitoring of this Cluster.
func (c *Cluster) Monitor(m Monitoring) *Cluster {
	c.builder().Put([]string{"monitoring"}, m, shape.Caller())
	return c
}
