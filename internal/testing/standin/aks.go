package standin

import (
	"cmp"
	"fmt"
	"path"
	"strings"
)

// This file has the cluster and its pools. NAME.md is articles/aks/NAME.md in MicrosoftDocs/azure-aks-docs.

// keepFixed puts the old values of the keys into what is sent, and reports whether that held no others.
// That a value may be left out, or have another letter case, is a guess.
func keepFixed(sent Object, old any, keys ...string) bool {
	for _, key := range keys {
		held := At(old, key)
		switch {
		case held == nil:
		case sent[key] != nil && !strings.EqualFold(fmt.Sprint(sent[key]), fmt.Sprint(held)):
			return false
		default:
			sent[key] = held
		}
	}
	return true
}

func (a *Azure) putCluster(id string, sent Object) string {
	properties := child(sent, "properties")
	old := At(a.find(id), "properties")
	pools, _ := properties["agentPoolProfiles"].([]any)
	delete(properties, "agentPoolProfiles")
	if !keepFixed(properties, old, "dnsPrefix", "nodeResourceGroup") {
		return "PropertyChangeNotAllowed"
	}
	for _, p := range pools {
		// Azure/AKS#4383
		if old != nil && a.find(id+"/agentPools/"+textAt(p, "name")) == nil {
			return "NewAgentPoolIntroduced"
		}
		if !a.mayJoin(sent, textAt(p, "vnetSubnetID")) {
			return "LinkedAuthorizationFailed"
		}
	}
	a.fillCluster(id, sent)
	a.store(id, sent)
	for _, p := range pools {
		pool, _ := p.(Object)
		name := textAt(pool, "name")
		delete(pool, "name")
		if refusal := a.putPool(id+"/agentPools/"+name, pool); refusal != "" {
			return refusal
		}
	}
	return ""
}

// mayJoin reports whether a cluster's user-assigned identity has a role on the network of a subnet that the stand-in holds.
func (a *Azure) mayJoin(cluster Object, subnet string) bool {
	identities, _ := At(cluster, "identity", "userAssignedIdentities").(Object)
	for identity := range identities {
		if a.find(subnet) != nil && !a.hasRole(At(a.find(identity), "properties", "principalId"), parentOf(subnet)) {
			return false
		}
	}
	return true
}

// fillCluster adds what Azure chooses. A cluster that is made anew gets another issuer and other identities.
func (a *Azure) fillCluster(id string, sent Object) {
	properties := child(sent, "properties")
	old := a.find(id)
	parts := strings.Split(id, "/")
	nodeGroup := fmt.Sprintf("MC_%s_%s_%s", parts[4], parts[8], sent["location"])
	for _, key := range []string{"kubernetesVersion", "identityProfile"} {
		fill(properties, Object{key: At(old, "properties", key)})
	}
	kubelet := Object{"objectId": a.newGUID(), "resourceId": Subscription + "/resourcegroups/" + nodeGroup + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/agentpool"}
	fill(properties, Object{
		"kubernetesVersion": "1.33",
		"nodeResourceGroup": nodeGroup,
		"fqdn":              parts[8] + ".example.invalid",
		"identityProfile":   Object{"kubeletidentity": kubelet},
	})
	// An identity of the user's own has the same object ID in every cluster.
	own := child(child(properties, "identityProfile"), "kubeletidentity")
	fill(own, Object{"objectId": "object-of-" + path.Base(textAt(own, "resourceId"))})
	properties["currentKubernetesVersion"] = textAt(properties, "kubernetesVersion") + ".5"
	fill(child(properties, "networkProfile"), Object{"loadBalancerSku": "standard", "outboundType": "loadBalancer", "serviceCidr": "10.0.0.0/16", "dnsServiceIP": "10.0.0.10"})
	if At(properties, "oidcIssuerProfile", "enabled") == true {
		issuer := cmp.Or(textAt(old, "properties", "oidcIssuerProfile", "issuerURL"), "https://issuer.example.invalid/"+a.newGUID())
		child(properties, "oidcIssuerProfile")["issuerURL"] = issuer
	}
	if At(sent, "identity", "type") == "SystemAssigned" {
		fill(child(sent, "identity"), Object{"principalId": At(old, "identity", "principalId")})
		fill(child(sent, "identity"), Object{"principalId": a.newGUID(), "tenantId": tenant})
	}
}

func (a *Azure) putPool(id string, properties Object) string {
	old := At(a.find(id), "properties")
	fixed := []string{"vmSize", "maxPods", "osDiskSizeGB", "osDiskType", "osType", "vnetSubnetID", "podSubnetID"}
	joinsSubnet := old != nil && At(old, "vnetSubnetID") == nil && properties["vnetSubnetID"] != nil
	if joinsSubnet || !keepFixed(properties, old, fixed...) {
		return "PropertyChangeNotAllowed"
	}
	// A pool keeps these where a request leaves them out (upgrade-node-pools.md, Azure/azure-service-operator#3522).
	for _, key := range []string{"orchestratorVersion", "count", "nodeLabels", "nodeTaints"} {
		fill(properties, Object{key: At(old, key)})
	}
	fill(properties, Object{"count": properties["minCount"], "orchestratorVersion": At(a.find(parentOf(id)), "properties", "kubernetesVersion")})
	fill(properties, Object{
		"count": 1.0, "enableAutoScaling": false, "maxPods": 250.0, "mode": "User", "osDiskSizeGB": 128.0, "osDiskType": "Managed",
		"osSKU": "Ubuntu", "osType": "Linux", "type": "VirtualMachineScaleSets", "powerState": Object{"code": "Running"},
	})
	if properties["scaleSetPriority"] == "Spot" {
		fill(properties, Object{"scaleSetEvictionPolicy": "Delete", "spotMaxPrice": -1.0})
	} else {
		fill(properties, Object{"upgradeSettings": Object{"maxSurge": "10%"}})
	}
	// That an empty collection does not read back is a guess.
	for _, key := range []string{"nodeLabels", "nodeTaints"} {
		if spelt := fmt.Sprint(properties[key]); spelt == "map[]" || spelt == "[]" {
			delete(properties, key)
		}
	}
	a.delegate(textAt(properties, "podSubnetID"))
	a.store(id, Object{"properties": properties})
	return ""
}

// delegate marks a pod subnet as AKS does (configure-azure-cni-dynamic-ip-allocation.md).
func (a *Azure) delegate(id string) {
	if a.find(id) == nil {
		return
	}
	subnet := clone(a.find(id))
	delegation := Object{"name": "aks-delegation", "properties": Object{"serviceName": "Microsoft.ContainerService/managedClusters"}}
	child(subnet, "properties")["delegations"] = []any{delegation}
	a.store(id, subnet)
}
