package aks

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/defaults"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file gives a cluster and its pools one spelling, so that only real changes differ.

// readBody sets the body to all that is sent for the cluster, but for its pools.
func (r *revision) readBody() {
	body := merged(r.Body.Plain, r.Body.Secret).Copy()
	body.Pos = r.spec.Pos
	body.Set("properties", body.Get("properties").Without("agentPoolProfiles"))
	body.Set("name", r.Name).Set("tags", r.Tags).Set("identity", r.identity())
	body.Set("location", respelt(r.Location, regionName))
	body.Set("resourceGroup", r.group)
	body.Set("apiVersion", tree.NewString(r.Schema.Version, r.spec.At("apiVersion")))
	r.body = withoutEmpty(r.replaced.Spell(body))
	r.defaults = defaults.OfCluster(r.body, "MC_"+r.groupName()+"_"+r.Name.Str()+"_"+regionName(r.Location.Str()))
	// AKS Automatic has defaults of its own.
	if sku := body.Get("sku", "name"); sku == nil || sku.Str() == "Base" {
		r.body = withDefaults(r.body, clusterDefaults(r.body))
	}
}

// identity returns the cluster's in one form, whether the block lists its IDs or has them as keys.
func (r revision) identity() *tree.Node {
	written := r.spec.Get("identity")
	if r.Identity == nil || len(r.Identity.IDs) == 0 {
		return written
	}
	return tree.NewMap(written.Pos).Set("type", r.Identity.Type).Set("userAssignedIdentityIds", tree.NewList(written.Pos, r.Identity.IDs...))
}

// groupName returns the name of the resource group, or "" if it is unknown.
func (r revision) groupName() string {
	id := r.GroupID.Str()
	return cmp.Or(r.GroupName.Str(), id[strings.LastIndexByte(id, '/')+1:])
}

// createsOldGroup reports whether the group was one that exists, and is now for Terraform to create.
func (c *comparison) createsOldGroup() bool {
	return c.old.GroupID != nil && c.new.GroupName != nil && !c.new.Adopt
}

// spellGroups spells the group of each side. An ID can be compared with a name only by its end.
func (c *comparison) spellGroups() {
	spell := func(r, other revision) *tree.Node {
		name := r.groupName()
		if other.GroupID == nil && strings.HasSuffix(r.GroupID.Str(), "/resourceGroups/"+name) {
			return tree.NewString(name, r.GroupID.Pos)
		}
		return cmp.Or(r.GroupName, r.GroupID)
	}
	c.old.group = spell(c.old, c.new)
	c.new.group = spell(c.new, c.old)
	madeAnew := c.new.replaced[terraform.GroupAddress] || c.createsOldGroup()
	if madeAnew && c.old.group.Str() == c.new.group.Str() {
		c.new.group = respelt(c.new.group, func(name string) string { return name + " (replaced)" })
	}
}

func clusterDefaults(body *tree.Node) map[string]string {
	values := map[string]string{
		"sku.name": "Base", "sku.tier": "Free", "properties.supportPlan": "KubernetesOfficial",
		"properties.autoUpgradeProfile.upgradeChannel": "none", "properties.nodeProvisioningProfile.mode": "Manual",
		"properties.oidcIssuerProfile.enabled": "false", "properties.securityProfile.workloadIdentity.enabled": "false",
		"properties.disableLocalAccounts": "false", "properties.apiServerAccessProfile.enablePrivateCluster": "false",
		"properties.apiServerAccessProfile.enableVnetIntegration": "false",
		network + "loadBalancerSku":                               "standard", network + "outboundType": "loadBalancer",
		network + "networkPolicy": "none", network + "networkDataplane": "azure", network + "ipFamilies": "[IPv4]",
	}
	profile := body.Get("properties", "networkProfile")
	if profile.Get("serviceCidrs") == nil {
		values[network+"serviceCidr"] = "10.0.0.0/16"
	}
	if profile.Get("serviceCidr") == nil || profile.Get("serviceCidr").Str() == "10.0.0.0/16" {
		values[network+"dnsServiceIP"] = "10.0.0.10"
	}
	if profile.Get("podCidrs") == nil && (profile.Get("networkPluginMode").Str() == "overlay" || profile.Get("networkPlugin").Str() == "kubenet") {
		values[network+"podCidr"] = "10.244.0.0/16"
	}
	if profile.Get("networkDataplane").Str() == "cilium" {
		values[network+"networkPolicy"] = "cilium"
	}
	return values
}

// poolBody returns all that is sent for a pool, under properties.
func (r revision) poolBody(p azure.Pool) *tree.Node {
	properties := withoutEmpty(r.replaced.Spell(merged(p.Properties.Plain, p.Properties.Secret)))
	if size, given := properties.Get("osDiskSizeGB").Int(); given && size == 0 {
		properties = properties.Without("osDiskSizeGB")
	}
	values := map[string]string{
		"mode": "User", "osType": "Linux", "type": "VirtualMachineScaleSets", "scaleSetPriority": "Regular",
		"scaleDownMode": "Delete", "kubeletDiskType": "OS", "workloadRuntime": "OCIContainer",
		"enableAutoScaling": "false", "enableFIPS": "false", "enableNodePublicIP": "false", "enableUltraSSD": "false", "enableEncryptionAtHost": "false",
		"securityProfile.enableVTPM": "false", "securityProfile.enableSecureBoot": "false", "artifactStreamingProfile.enabled": "false",
	}
	if properties.Get("osType").Str() != "Windows" {
		values["osSKU"] = "Ubuntu"
	}
	if properties.Get("scaleSetPriority").Str() == "Spot" {
		values["scaleSetEvictionPolicy"] = "Delete"
		values["spotMaxPrice"] = "-1"
	}
	return tree.NewMap(properties.Pos).Set("properties", withDefaults(properties, values))
}

// merged joins the plain and the secret part of a body. Either may be nil.
func merged(plain, secret *tree.Node) *tree.Node {
	if !plain.Is(tree.Map) || !secret.Is(tree.Map) {
		return cmp.Or(secret, plain)
	}
	out := plain.Copy()
	for _, f := range secret.Fields {
		out.Set(f.Key, merged(plain.Get(f.Key), f.Value))
	}
	return out
}

// regionName spells a location as the provider compares it.
func regionName(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }

func respelt(n *tree.Node, spell func(string) string) *tree.Node {
	if !n.Is(tree.String) {
		return n
	}
	return tree.NewString(spell(n.Text), n.Pos)
}

// withoutEmpty drops each empty map, and each empty list of taints or zones.
func withoutEmpty(n *tree.Node) *tree.Node {
	return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		isEmpty := len(child.Fields)+len(child.Items) == 0
		if isEmpty && (child.Is(tree.Map) && key != "" || child.Is(tree.List) && (key == "nodeTaints" || key == "availabilityZones")) {
			return nil
		}
		return withoutEmpty(child)
	})
}

// withDefaults fills in the values that are left out, by their paths with dots.
func withDefaults(n *tree.Node, values map[string]string) *tree.Node {
	for _, dotted := range slices.Sorted(maps.Keys(values)) {
		n = withDefault(n, strings.Split(dotted, "."), values[dotted])
	}
	return n
}

func withDefault(n *tree.Node, keys []string, text string) *tree.Node {
	child := n.Get(keys[0])
	switch {
	case !n.Is(tree.Map), len(keys) == 1 && child != nil:
		return n
	case len(keys) > 1:
		return n.Copy().Set(keys[0], withDefault(cmp.Or(child, tree.NewMap(n.Pos)), keys[1:], text))
	}
	value := &tree.Node{Kind: tree.Resolve(text), Text: text, Pos: n.Pos}
	if item, isList := strings.CutPrefix(text, "["); isList {
		value = tree.NewList(n.Pos, tree.NewString(strings.TrimSuffix(item, "]"), n.Pos))
	}
	value.Defaulted = true
	return n.Copy().Set(keys[0], value)
}
