package aks

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file gives a cluster and its pools one spelling, so that only real changes differ.

// clusterBody returns all that is sent for a cluster, but for its pools.
func clusterBody(r revision) *tree.Node {
	body := merged(r.Body.Plain, r.Body.Secret).Copy()
	body.Pos = r.spec.Pos
	body.Set("properties", body.Get("properties").Without("agentPoolProfiles"))
	body.Set("name", r.Name).Set("tags", r.Tags).Set("identity", cmp.Or(r.spec.Get("identity"), body.Get("identity")))
	body.Set("location", respelt(r.Location, regionName))
	body.Set("resourceGroup", cmp.Or(r.GroupName, respelt(r.GroupID, path.Base)))
	body.Set("apiVersion", tree.NewString(r.Schema.Version, r.spec.At("apiVersion")))
	body = normal(body)
	// AKS Automatic has defaults of its own.
	if sku := body.Get("sku", "name"); sku != nil && sku.Str() != "Base" {
		return body
	}
	return withDefaults(body, clusterDefaults(body))
}

func clusterDefaults(body *tree.Node) map[string]string {
	defaults := map[string]string{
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
		defaults[network+"serviceCidr"] = "10.0.0.0/16"
	}
	if profile.Get("serviceCidr") == nil || profile.Get("serviceCidr").Str() == "10.0.0.0/16" {
		defaults[network+"dnsServiceIP"] = "10.0.0.10"
	}
	if profile.Get("podCidrs") == nil && (profile.Get("networkPluginMode").Str() == "overlay" || profile.Get("networkPlugin").Str() == "kubenet") {
		defaults[network+"podCidr"] = "10.244.0.0/16"
	}
	if profile.Get("networkDataplane").Str() == "cilium" {
		defaults[network+"networkPolicy"] = "cilium"
	}
	return defaults
}

// poolBody returns all that is sent for a pool, under properties.
func poolBody(p azure.Pool) *tree.Node {
	properties := normal(merged(p.Properties.Plain, p.Properties.Secret))
	if size, given := properties.Get("osDiskSizeGB").Int(); given && size == 0 {
		properties = properties.Without("osDiskSizeGB")
	}
	defaults := map[string]string{
		"mode": "User", "osType": "Linux", "type": "VirtualMachineScaleSets", "scaleSetPriority": "Regular",
		"scaleDownMode": "Delete", "kubeletDiskType": "OS", "workloadRuntime": "OCIContainer",
		"enableAutoScaling": "false", "enableFIPS": "false", "enableNodePublicIP": "false", "enableUltraSSD": "false", "enableEncryptionAtHost": "false",
		"securityProfile.enableVTPM": "false", "securityProfile.enableSecureBoot": "false", "artifactStreamingProfile.enabled": "false",
	}
	if properties.Get("osType").Str() != "Windows" {
		defaults["osSKU"] = "Ubuntu"
	}
	if properties.Get("scaleSetPriority").Str() == "Spot" {
		defaults["scaleSetEvictionPolicy"] = "Delete"
		defaults["spotMaxPrice"] = "-1"
	}
	return tree.NewMap(properties.Pos).Set("properties", withDefaults(properties, defaults))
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

// normal spells out each reference, and drops each empty map and empty list of taints or zones.
func normal(n *tree.Node) *tree.Node {
	if reference, is := azure.ReferenceIn(n); is {
		return tree.NewString(strings.TrimSpace(string(reference.Kind)+" "+reference.Name), n.Pos)
	}
	return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		isEmpty := len(child.Fields)+len(child.Items) == 0
		if isEmpty && (child.Is(tree.Map) && key != "" || child.Is(tree.List) && (key == "nodeTaints" || key == "availabilityZones")) {
			return nil
		}
		return normal(child)
	})
}

// withDefaults fills in the values that are left out, by their paths with dots.
func withDefaults(n *tree.Node, defaults map[string]string) *tree.Node {
	for _, dotted := range slices.Sorted(maps.Keys(defaults)) {
		n = withDefault(n, strings.Split(dotted, "."), defaults[dotted])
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
