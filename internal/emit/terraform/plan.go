package terraform

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file tells package diff what Terraform would do with two modules.

// Resource is a resource of the module that is one in Azure, other than the cluster and its pools.
type Resource struct {
	Address string
	// Type is Azure's, without the API version.
	Type string
	// Arguments are as they are written. Most of the user's values still have their positions.
	Arguments *tree.Node
}

// Others returns the resources beside the cluster and its pools, in order of address.
func Others(cluster *azure.Cluster) []Resource {
	var others []Resource
	for _, block := range newWriter(cluster).blocks[resourceKind] {
		kind, _, _ := strings.Cut(block.Value.Get("type").Str(), "@")
		if block.Key != "cluster" && !strings.HasSuffix(kind, "/agentPools") {
			others = append(others, Resource{Address: resourceKind + "." + block.Key, Type: kind, Arguments: block.Value})
		}
	}
	slices.SortFunc(others, func(a, b Resource) int { return strings.Compare(a.Address, b.Address) })
	return others
}

// Effect is what Terraform makes of an edit.
type Effect uint8

// The effects, from the mildest on.
const (
	// Updates is for a property that Azure can change.
	Updates Effect = iota
	// Nothing is for a default that is written out or removed, and for another letter case.
	Nothing
	// LeavesOut is for a fixed property that is removed. The request lacks it, and the resource keeps its value.
	LeavesOut
	// MayBeRefused is for a fixed property that Azure chose, and that is now written. It is sent as an update.
	MayBeRefused
	// MayReplace is MayBeRefused for a choice that the state knows, so that another value replaces the resource.
	MayReplace
	// IsRefused is for a fixed property that goes back to its default. It is sent as an update.
	IsRefused
	// Replaces deletes the resource, and makes it anew.
	Replaces
)

// Edit is a change of one property. Either value may be nil.
type Edit struct {
	// Path leads from properties, with dots.
	Path     string
	Old, New *tree.Node
}

// OnCluster returns the effect of an edit of the cluster.
func (e Edit) OnCluster() Effect { return e.effect(clusterImmutables()) }

// OnPool returns the effect of an edit of a pool other than the initial one.
func (e Edit) OnPool() Effect { return e.effect(poolImmutables()) }

// effect follows addTriggers.
func (e Edit) effect(fixed immutables) Effect {
	all := append([]immutable{{path: fixed.main, chosen: true, anyCase: true}}, fixed.others...)
	i := slices.IndexFunc(all, func(p immutable) bool { return e.Path == p.path || strings.HasPrefix(e.Path, p.path+".") })
	if i < 0 {
		return Updates
	}
	property := all[i]
	isDefault := func(n *tree.Node) bool {
		return isBlank(n) || isFalseOrEmpty(n) || n.IsScalar() && n.Canonical() == property.byDefault
	}
	switch {
	case isDefault(e.Old) && isDefault(e.New), property.anyCase && strings.EqualFold(e.Old.Str(), e.New.Str()):
		return Nothing
	case isBlank(e.New):
		return LeavesOut
	case e.New.IsScalar() && e.New.Canonical() == property.byDefault:
		return IsRefused
	case isBlank(e.Old) && slices.Contains(learnt(), property.path):
		return MayReplace
	case isBlank(e.Old) && property.chosen:
		return MayBeRefused
	}
	return Replaces
}
