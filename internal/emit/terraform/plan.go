package terraform

import (
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file tells package diff what Terraform would do with two modules.

// GroupAddress and ClusterAddress are those of the resource group and of the cluster.
const (
	GroupAddress   = resourceKind + ".resource_group"
	ClusterAddress = clusterAddress
)

// Resource is a resource of the module that is one in Azure, other than the cluster and its pools.
type Resource struct {
	Address string
	// Type is Azure's, without the API version.
	Type string
	// Fixed holds the values of which a change replaces it, such as its name. Changeable holds
	// the tags and properties. Both are maps for [Replaced.Spell], with the positions of the user's values.
	Fixed, Changeable *tree.Node
	// InGroup says that its parent is the cluster's resource group, which Fixed then lacks.
	InGroup bool
	// Protected says that a plan to replace it fails.
	Protected bool
}

// Others returns the resources beside the cluster and its pools, in order of address.
func Others(cluster *azure.Cluster) []Resource {
	w := newWriter(cluster)
	var others []Resource
	for _, block := range w.blocks[resourceKind] {
		kind, _, _ := strings.Cut(block.Value.Get("type").Str(), "@")
		if block.Key != "cluster" && !strings.HasSuffix(kind, "/agentPools") {
			others = append(others, w.describe(block.Key, kind))
		}
	}
	slices.SortFunc(others, func(a, b Resource) int { return strings.Compare(a.Address, b.Address) })
	return others
}

func (w *writer) describe(name, kind string) Resource {
	arguments := w.unrendered[name]
	r := Resource{
		Address:   resourceKind + "." + name,
		Type:      kind,
		Protected: arguments.Get("lifecycle", "prevent_destroy").True(),
	}
	properties := arguments.Get("body", "properties")
	if assignment := w.assignments[name]; assignment != nil {
		r.Fixed = assignment
		r.Changeable = object().Set("principalType", properties.Get("principalType"))
		return r
	}
	parent := arguments.Get("parent_id")
	r.InGroup = parent != nil && parent.Text == w.groupID().Text
	r.Fixed = object().Set("name", arguments.Get("name")).Set("location", arguments.Get("location"))
	if !r.InGroup {
		r.Fixed.Set("parent", parent)
	}
	r.Changeable = object().Set("tags", arguments.Get("tags")).Set("properties", properties)
	return r
}

// Replaced holds the addresses of the resources that a plan makes anew. Whatever reads one of them changes too.
type Replaced map[string]bool

var resourceInExpression = regexp.MustCompile(resourceKind + `\.[\w-]+`)

// Spell returns a value as it can be compared. A reference or an expression becomes text, which
// says if it leads to a replaced resource. An expression that reads a variable becomes unknown.
func (r Replaced) Spell(n *tree.Node) *tree.Node {
	var expression string
	ref, isReference := azure.ReferenceIn(n)
	switch {
	case n == nil:
		return nil
	case isReference:
		expression = Address(ref) + ".id"
	case n.Tag != tagTemplate:
		return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return r.Spell(child) })
	case strings.Contains(n.Text, "${var."):
		return tree.NewUnknown(n.Text, n.Pos)
	default:
		expression = strings.TrimSuffix(strings.TrimPrefix(n.Text, "${"), "}")
	}
	if r[resourceInExpression.FindString(expression)] {
		expression += " (replaced)"
	}
	return tree.NewString(expression, n.Pos)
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
	case isDefault(e.Old) && isDefault(e.New), property.anyCase && e.New.Str() != "" && strings.EqualFold(e.Old.Str(), e.New.Str()):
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
