package adopt

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure/defaults"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// shorten returns a cluster without its defaults and what AKS made for it. nodeGroup is the default name of the nodes' group.
func shorten(body *tree.Node, t *shape.Type, nodeGroup string) *tree.Node {
	properties := withoutMade(body.Get("properties"))
	d := pruner{defaults.OfCluster(body.Copy().Set("properties", properties), nodeGroup)}
	out := pruner{defaults.Table{"kind": "Base"}}.prune(body.Without("properties"), t, "")
	if out.Get("sku", "name").Str() == "Base" && out.Get("sku", "tier").Str() == "Free" {
		out = out.Without("sku")
	}
	return out.Copy().Set("properties", d.prune(properties, t.Child("properties"), ""))
}

type pruner struct{ defaults defaults.Table }

// prune returns a value without its defaults, or nil if nothing else is left.
func (d pruner) prune(n *tree.Node, t *shape.Type, path string) *tree.Node {
	switch {
	case n.Is(tree.Map) && t.Is(shape.Object):
		return d.pruneFields(n, t, path)
	case n.Is(tree.Map) && t.Is(shape.Map) && !t.Elem.Is(shape.Object):
		// Tags and labels are the user's own, even if they are empty.
	case n.Is(tree.Map), n.Is(tree.List) && t.Child("").Is(shape.Object):
		n = n.Rewrite(func(key string, child *tree.Node) *tree.Node { return d.prune(child, t.Child(key), path) })
	case n.IsScalar() && n.Text == "", d.defaults.Has(path, n):
		return nil
	}
	if !n.IsScalar() && len(n.Fields)+len(n.Items) == 0 {
		return nil
	}
	return n
}

func (d pruner) pruneFields(n *tree.Node, t *shape.Type, path string) *tree.Node {
	out := n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		return d.prune(child, t.Child(key), strings.TrimPrefix(path+"."+key, "."))
	})
	if len(out.Fields) == 0 {
		return nil
	}
	// What is required goes only with all the rest.
	for _, f := range t.Fields {
		if f.Required && out.Get(f.Name) == nil {
			out = out.Copy().Set(f.Name, n.Get(f.Name))
		}
	}
	return out
}

// withoutMade drops what AKS made or keeps up for the cluster, although the schema lets it be written.
func withoutMade(properties *tree.Node) *tree.Node {
	nodeGroup := "/resourcegroups/" + strings.ToLower(properties.Get("nodeResourceGroup").Str()) + "/"
	isMade := func(identity *tree.Node) bool {
		id := strings.ToLower(identity.Get("resourceId").Str())
		return id == "" || strings.Contains(id, nodeGroup) || strings.Contains(id, "/resourcegroups/mc_")
	}
	keep := func(n *tree.Node, wanted func(*tree.Node) bool) *tree.Node {
		return n.Rewrite(func(_ string, child *tree.Node) *tree.Node {
			if !wanted(child) {
				return nil
			}
			return child
		})
	}
	return properties.Without("privateLinkResources").Rewrite(func(key string, value *tree.Node) *tree.Node {
		switch key {
		case "identityProfile":
			return keep(value, func(identity *tree.Node) bool { return !isMade(identity) })
		case "addonProfiles":
			return keep(value, func(addon *tree.Node) bool { return addon.Get("enabled").True() })
		case "networkProfile":
			// API version 2024-10-01 does not mark these as read-only.
			return value.Rewrite(func(_ string, profile *tree.Node) *tree.Node { return profile.Without("effectiveOutboundIPs") })
		case "agentPoolProfiles":
			return value.Rewrite(func(_ string, p *tree.Node) *tree.Node { return withoutMadeInPool(p) })
		}
		return value
	})
}

func withoutMadeInPool(p *tree.Node) *tree.Node {
	p = p.Without("virtualMachineNodesStatus")
	if p.Get("enableAutoScaling").True() {
		p = p.Without("count")
	}
	labels := p.Get("nodeLabels")
	taints := p.Get("nodeTaints")
	const spot = "kubernetes.azure.com/scalesetpriority"
	p.Set("nodeLabels", labels.Without(slices.DeleteFunc(labels.Keys(), func(key string) bool { return !strings.HasPrefix(key, "kubernetes.azure.com/") })...))
	return p.Set("nodeTaints", taints.Rewrite(func(_ string, taint *tree.Node) *tree.Node {
		if taint.Str() == spot+"=spot:NoSchedule" {
			return nil
		}
		return taint
	}))
}
