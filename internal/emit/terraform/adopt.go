package terraform

import (
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// importBlocks takes a cluster that exists into the state, with its pools. The initial
// pool needs no block: its resources only update. Once the state has them, the blocks do nothing.
func (w *writer) importBlocks() *tree.Node {
	if !w.Adopt {
		return nil
	}
	blocks := list()
	add := func(name, id string) {
		blocks.Items = append(blocks.Items, object().SetString("to", resourceKind+"."+name).SetString("id", id))
	}
	var group string
	if w.GroupID != nil {
		group = w.render(w.GroupID).Text
	} else {
		client := w.addData("azapi_client_config", "current", object())
		group = "/subscriptions/${" + client + ".subscription_id}/resourceGroups/" + w.render(w.GroupName).Text
		add("resource_group", group+"?api-version="+groupVersion)
	}
	cluster := group + "/providers/" + arm.ClusterType + "/" + w.render(w.Name).Text
	version := "?api-version=" + w.Schema.Version
	add("cluster", cluster+version)
	for _, p := range w.Pools {
		if !p.Initial {
			add(poolAddress(p), cluster+"/agentPools/"+p.Name+version)
		}
	}
	return blocks
}
