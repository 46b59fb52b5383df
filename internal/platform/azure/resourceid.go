package azure

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// resourceID is /subscriptions/S/resourceGroups/G, perhaps with /providers/NAMESPACE/TYPE/NAME and children.
type resourceID struct {
	group string
	// kind is like microsoft.network/virtualnetworks/subnets, in lower case. It is "" for a group.
	kind string
	// root is the ID of the top resource, in lower case: for a subnet, its virtual network's.
	root string
}

// parseResourceID returns the zero value unless s is the ID of a group, or of a resource in one.
func parseResourceID(s string) resourceID {
	// The lengths of an ID that is split at its slashes, counting the empty text before the first.
	const groupParts, rootParts = 5, 9
	parts := strings.Split(strings.ToLower(s), "/")
	if len(parts) < groupParts || len(parts)%2 == 0 || slices.Contains(parts[1:], "") {
		return resourceID{}
	}
	if parts[0] != "" || parts[1] != "subscriptions" || parts[3] != "resourcegroups" {
		return resourceID{}
	}
	id := resourceID{
		group: strings.Split(s, "/")[4],
		root:  strings.Join(parts[:min(len(parts), rootParts)], "/"),
	}
	if len(parts) == groupParts {
		return id
	}
	if len(parts) < rootParts || parts[5] != "providers" {
		return resourceID{}
	}
	id.kind = parts[6]
	for i := 7; i < len(parts); i += 2 {
		id.kind += "/" + parts[i]
	}
	return id
}

func (c *compiler) checkResourceID(n *tree.Node, noun, kind string) {
	if !n.Is(tree.String) || strings.EqualFold(parseResourceID(n.Text).kind, kind) {
		return
	}
	namespace, types, _ := strings.Cut(kind, "/")
	c.log.Warn(code.AKSResourceID, n.Pos, "%q does not look like the ID of %s", n.Text, noun).
		Hint("write /subscriptions/SUBSCRIPTION/resourceGroups/GROUP/providers/%s/%s/NAME, or a !var", namespace, strings.ReplaceAll(types, "/", "/NAME/"))
}

// idKey identifies a resource, whatever the letter case of its ID. It is "" for an ID that is absent or was refused.
func idKey(id *tree.Node) string {
	switch {
	case IsVariable(id):
		return "var." + id.Text
	case IsReference(id):
		return id.Text
	}
	return strings.ToLower(id.Str())
}
