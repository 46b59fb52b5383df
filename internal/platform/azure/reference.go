package azure

import (
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Reference names a resource that the cluster's own Terraform creates.
type Reference struct {
	Kind ResourceKind
	// Name is the entry's, for a kind of which there may be several.
	Name string
}

// ResourceKind is what a Reference leads to.
type ResourceKind string

// The kinds of resource.
const (
	KindCluster          ResourceKind = "cluster"
	KindNetwork          ResourceKind = "network"
	KindSubnet           ResourceKind = "subnet"
	KindClusterIdentity  ResourceKind = "clusterIdentity"
	KindWorkloadIdentity ResourceKind = "workloadIdentity"
	KindWorkspace        ResourceKind = "workspace"
	KindActionGroup      ResourceKind = "actionGroup"
)

// referenceMark begins the name of an unknown value that is a Reference. No variable's name can.
const referenceMark = "@"

// id returns the unknown value that stands for the resource's ID.
func (r Reference) id(at tree.Pos) *tree.Node {
	return tree.NewUnknown(referenceMark+string(r.Kind)+"/"+r.Name, at)
}

// ReferenceIn returns the resource whose ID a checked value stands for, if it does.
func ReferenceIn(n *tree.Node) (Reference, bool) {
	if !IsReference(n) {
		return Reference{}, false
	}
	kind, name, _ := strings.Cut(strings.TrimPrefix(n.Text, referenceMark), "/")
	return Reference{Kind: ResourceKind(kind), Name: name}, true
}

// IsReference reports whether a checked value stands for the ID of a resource that the Terraform creates.
func IsReference(n *tree.Node) bool { return unknown(n) && strings.HasPrefix(n.Text, referenceMark) }

// named returns the items of a list that have a name of their own. A name is part of an address in
// Terraform and of a name in Azure, which ignores letter case.
func (c *compiler) named(items *tree.Node, plural string) []*tree.Node {
	var found []*tree.Node
	first := map[string]tree.Pos{}
	for _, item := range items.Elements() {
		name := item.Get("name")
		key := strings.ToLower(name.Str())
		at, repeated := first[key]
		switch {
		case !name.Is(tree.String):
		case key == "":
			c.log.Error(code.Invalid, name.Pos, "the name is empty").Hint("it becomes part of an address in Terraform")
		case repeated:
			c.log.Error(code.Duplicate, name.Pos, "there are two %s named %s", plural, name.Text).Note(at, "the first is here").
				Hint("rename one: letter case does not count")
		default:
			first[key] = name.Pos
			found = append(found, item)
		}
	}
	return found
}

// withValue returns a copy of a map with a value under the keys. It changes nothing below what is not a map.
func withValue(n *tree.Node, value *tree.Node, keys ...string) *tree.Node {
	switch {
	case len(keys) == 0:
		return value
	case n == nil:
		n = tree.NewMap(value.Pos)
	case !n.Is(tree.Map):
		return n
	}
	inner := withValue(n.Get(keys[0]), value, keys[1:]...)
	if n.Field(keys[0]) != nil {
		return replace(n, keys[0], inner)
	}
	return n.Copy().Set(keys[0], inner)
}
