package terraform

import (
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// addNetwork writes the virtual network. Its body lists no subnets, which Azure then leaves as they are.
func (w *writer) addNetwork() {
	if w.Network == nil {
		return
	}
	properties := object().Set("addressSpace", object().Set("addressPrefixes", list(w.Network.Ranges...)))
	exports := list(w.digest(properties, nil))
	kept := keepUnset(properties, "virtualNetworkPeerings", "dhcpOptions", "ddosProtectionPlan", "enableDdosProtection")
	w.add(resourceKind, networkName, w.inGroup(arm.NetworkType, w.name(w.Network.Name), w.Location).
		Set("body", body(properties)).
		Set("ignore_casing", boolean(true)).
		Set("response_export_values", exports).
		Set("lifecycle", lifecycle{ignored: append(kept, w.ignoredTags()...), protect: w.Protect}.block()))
	for _, s := range w.Network.Subnets {
		w.addSubnet(s)
	}
}

func (w *writer) addSubnet(s azure.Subnet) {
	properties := object()
	if s.Properties != nil {
		properties = s.Properties.Copy()
	}
	if len(s.Ranges) == 1 {
		properties.Set("addressPrefix", s.Ranges[0])
	} else {
		properties.Set("addressPrefixes", list(s.Ranges...))
	}
	exports := list(w.digest(properties, nil))
	// AKS attaches a route table under kubenet, and delegates a pod subnet.
	kept := keepUnset(properties, "routeTable", "delegations", "networkSecurityGroup", "natGateway")
	network := interpolate(networkAddress + ".id")
	w.add(resourceKind, subnetName(s.Name), object().
		SetString("type", arm.SubnetType).
		SetString("name", s.Name).
		Set("parent_id", network).
		// Azure refuses to write two subnets of one network at once.
		Set("locks", list(network)).
		Set("body", body(properties)).
		Set("ignore_casing", boolean(true)).
		Set("response_export_values", exports).
		Set("lifecycle", lifecycle{ignored: kept}.block()))
}

// keepUnset sets each of the keys that properties lacks to null, and returns their paths for ignore_changes.
// An update of a network drops what it does not list. A refresh fills the nulls in, so it lists what others have set.
func keepUnset(properties *tree.Node, keys ...string) []string {
	var ignored []string
	for _, key := range keys {
		if properties.Get(key) == nil {
			properties.Set(key, null())
			ignored = append(ignored, "body.properties."+key)
		}
	}
	return ignored
}
