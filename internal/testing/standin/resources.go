package standin

import (
	"net/netip"
	"path"
	"slices"
	"strings"
)

// This file has the resources around a cluster. Which values Azure fills in is a guess.

func (a *Azure) get(id string) Object {
	if a.find(id) == nil {
		return nil
	}
	resource := clone(a.find(id))
	properties := child(resource, "properties")
	switch kindOf(id) {
	case "managedclusters":
		var pools []any
		for _, p := range a.all("agentpools", id) {
			listed := clone(child(p, "properties"))
			listed["name"] = p["name"]
			pools = append(pools, listed)
		}
		properties["agentPoolProfiles"] = pools
	case "virtualnetworks":
		properties["subnets"] = a.all("subnets", id)
	}
	return resource
}

func (a *Azure) store(id string, resource Object) {
	resource["id"] = id
	resource["name"] = path.Base(id)
	child(resource, "properties")["provisioningState"] = "Succeeded"
	a.resources[strings.ToLower(id)] = resource
}

// put returns the code of its refusal, or "".
func (a *Azure) put(id string, sent Object) string {
	kind := kindOf(id)
	// A role's scope is most often a resource that the stand-in does not hold.
	if kind != "resourcegroups" && kind != "roleassignments" && a.find(parentOf(id)) == nil {
		return "ParentResourceNotFound"
	}
	properties := child(sent, "properties")
	old := At(a.find(id), "properties")
	var refusal string
	switch kind {
	case "managedclusters":
		return a.putCluster(id, sent)
	case "agentpools":
		return a.putPool(id, properties)
	case "subnets":
		refusal = a.checkSubnet(id, properties)
		fill(properties, Object{"delegations": []any{}, "privateEndpointNetworkPolicies": "Disabled", "privateLinkServiceNetworkPolicies": "Enabled"})
	case "roleassignments":
		refusal = a.checkAssignment(id, properties)
	case "virtualnetworks":
		fill(properties, Object{"virtualNetworkPeerings": []any{}, "enableDdosProtection": false})
	case "userassignedidentities":
		fill(properties, Object{"clientId": At(old, "clientId"), "principalId": At(old, "principalId")})
		fill(properties, Object{"clientId": a.newGUID(), "principalId": a.newGUID(), "tenantId": tenant})
	case "workspaces":
		fill(properties, Object{"customerId": At(old, "customerId")})
		fill(properties, Object{"customerId": a.newGUID(), "retentionInDays": 30.0})
	case "maintenanceconfigurations":
		fill(child(properties, "maintenanceWindow"), Object{"startDate": "2026-01-01", "utcOffset": "+00:00"})
	}
	if refusal == "" {
		a.store(id, sent)
	}
	return refusal
}

func (a *Azure) delete(id string) string {
	inUse := func(subnet Object) bool { return a.isInUse(textAt(subnet, "id")) }
	switch kindOf(id) {
	case "subnets":
		if a.isInUse(id) {
			return "InUseSubnetCannotBeDeleted"
		}
	case "virtualnetworks":
		if slices.ContainsFunc(a.all("subnets", id), inUse) {
			return "InUseSubnetCannotBeDeleted"
		}
	}
	for key := range a.resources {
		if strings.HasPrefix(key+"/", strings.ToLower(id)+"/") {
			delete(a.resources, key)
		}
	}
	return ""
}

func (a *Azure) isInUse(subnet string) bool {
	return slices.ContainsFunc(a.all("agentpools", Subscription), func(p Object) bool {
		return strings.EqualFold(textAt(p, "properties", "vnetSubnetID"), subnet) || strings.EqualFold(textAt(p, "properties", "podSubnetID"), subnet)
	})
}

// checkSubnet lets a subnet that is in use only grow, which is a guess.
func (a *Azure) checkSubnet(id string, properties Object) string {
	rangeOf := func(properties any) netip.Prefix {
		prefix, _ := netip.ParsePrefix(textAt(properties, "addressPrefix"))
		return prefix
	}
	sent := rangeOf(properties)
	for _, other := range a.all("subnets", parentOf(id)) {
		held := rangeOf(other["properties"])
		same := strings.EqualFold(textAt(other, "id"), id)
		switch {
		case !same && held.Overlaps(sent):
			return "NetcfgSubnetRangesOverlap"
		case same && held != sent && a.isInUse(id) && (sent.Bits() > held.Bits() || !sent.Contains(held.Addr())):
			return "InUseSubnetCannotBeUpdated"
		}
	}
	return ""
}

// checkAssignment keeps one assignment for each scope, role and principal, and changes none.
func (a *Azure) checkAssignment(id string, properties Object) string {
	for _, other := range a.all("roleassignments", parentOf(id)+"/providers/Microsoft.Authorization") {
		sameName := strings.EqualFold(textAt(other, "id"), id)
		sameGrant := At(other, "properties", "principalId") == properties["principalId"] && At(other, "properties", "roleDefinitionId") == properties["roleDefinitionId"]
		switch {
		case sameName && !sameGrant:
			return "RoleAssignmentUpdateNotPermitted"
		case !sameName && sameGrant:
			return "RoleAssignmentExists"
		}
	}
	return ""
}

// hasRole reports whether a principal has any role on a scope.
func (a *Azure) hasRole(principal any, scope string) bool {
	return slices.ContainsFunc(a.all("roleassignments", scope), func(r Object) bool { return At(r, "properties", "principalId") == principal })
}
