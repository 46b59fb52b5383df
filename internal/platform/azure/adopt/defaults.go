package adopt

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// A value is left out only where a request without it means the same. The defaults are from the API's
// descriptions. One on which they and the manual disagree, such as skip-nodes-with-local-storage, is kept.

const poolPath = "agentPoolProfiles."

// defaults maps a path below properties to its default. A list of strings is joined with commas.
type defaults map[string]string

func (d defaults) add(prefix, table string) {
	for entry := range strings.FieldsSeq(table) {
		path, value, _ := strings.Cut(entry, "=")
		d[prefix+path] = value
	}
}

func poolDefaults() defaults {
	d := defaults{}
	d.add(poolPath, `type=VirtualMachineScaleSets osType=Linux osSKU=Ubuntu osDiskSizeGB=0 kubeletDiskType=OS workloadRuntime=OCIContainer
		scaleDownMode=Delete scaleSetPriority=Regular scaleSetEvictionPolicy=Delete spotMaxPrice=-1 powerState.code=Running
		enableAutoScaling=false enableEncryptionAtHost=false enableFIPS=false enableNodePublicIP=false enableUltraSSD=false
		securityProfile.enableSecureBoot=false securityProfile.enableVTPM=false windowsProfile.disableOutboundNat=false
		podIPAllocationMode=DynamicIndividual upgradeSettings.maxSurge=10% upgradeSettings.maxUnavailable=0
		upgradeSettings.drainTimeoutInMinutes=30 upgradeSettings.nodeSoakDurationInMinutes=0`)
	return d
}

func clusterDefaults() defaults {
	d := defaults{}
	d.add("", `enableRBAC=true enablePodSecurityPolicy=false disableLocalAccounts=false supportPlan=KubernetesOfficial
		servicePrincipalProfile.clientId=msi windowsProfile.enableCSIProxy=true windowsProfile.licenseType=None
		autoUpgradeProfile.upgradeChannel=none autoUpgradeProfile.nodeOSUpgradeChannel=NodeImage upgradeSettings.overrideSettings.forceUpgrade=false
		nodeResourceGroupProfile.restrictionLevel=Unrestricted bootstrapProfile.artifactSource=Direct serviceMeshProfile.mode=Disabled
		nodeProvisioningProfile.mode=Manual nodeProvisioningProfile.defaultNodePools=Auto metricsProfile.costAnalysis.enabled=false
		aiToolchainOperatorProfile.enabled=false azureMonitorProfile.metrics.enabled=false ingressProfile.webAppRouting.enabled=false
		podIdentityProfile.enabled=false aadProfile.enableAzureRBAC=false
		workloadAutoScalerProfile.keda.enabled=false workloadAutoScalerProfile.verticalPodAutoscaler.enabled=false`)
	d.add("apiServerAccessProfile.", `enablePrivateCluster=false enableVnetIntegration=false disableRunCommand=false privateDNSZone=system`)
	d.add("securityProfile.", `workloadIdentity.enabled=false imageCleaner.enabled=false azureKeyVaultKms.enabled=false defender.securityMonitoring.enabled=false`)
	d.add("storageProfile.", `diskCSIDriver.enabled=true fileCSIDriver.enabled=true snapshotController.enabled=true blobCSIDriver.enabled=false`)
	d.add("networkProfile.", `networkPolicy=none networkDataplane=azure loadBalancerSku=standard outboundType=loadBalancer ipFamilies=IPv4
		podCidr=10.244.0.0/16 advancedNetworking.enabled=false staticEgressGatewayProfile.enabled=false natGatewayProfile.idleTimeoutInMinutes=4`)
	d.add("networkProfile.loadBalancerProfile.", `managedOutboundIPs.count=1 allocatedOutboundPorts=0 idleTimeoutInMinutes=30
		backendPoolType=NodeIPConfiguration enableMultipleStandardLoadBalancers=false`)
	d.add("autoScalerProfile.", `balance-similar-node-groups=false daemonset-eviction-for-empty-nodes=false daemonset-eviction-for-occupied-nodes=true
		expander=random ignore-daemonsets-utilization=false max-empty-bulk-delete=10 max-graceful-termination-sec=600 max-node-provision-time=15m
		max-total-unready-percentage=45 new-pod-scale-up-delay=0s ok-total-unready-count=3 scale-down-delay-after-add=10m scale-down-delay-after-failure=3m
		scale-down-unneeded-time=10m scale-down-unready-time=20m scale-down-utilization-threshold=0.5 scan-interval=10s skip-nodes-with-system-pods=true`)
	return d
}

// addDependent adds the defaults that follow from the cluster's other settings.
func (d defaults) addDependent(properties *tree.Node, nodeGroup string) {
	network := properties.Get("networkProfile")
	d["nodeResourceGroup"] = nodeGroup
	d["networkProfile.podCidrs"] = network.Get("podCidr").Str()
	d["networkProfile.serviceCidrs"] = network.Get("serviceCidr").Str()
	if network.Get("serviceCidr").Str() == "10.0.0.0/16" && network.Get("dnsServiceIP").Str() == "10.0.0.10" {
		d.add("networkProfile.", "serviceCidr=10.0.0.0/16 dnsServiceIP=10.0.0.10")
	}
	d["autoScalerProfile.scale-down-delay-after-delete"] = properties.Get("autoScalerProfile", "scan-interval").Str()
	if !properties.Get("apiServerAccessProfile", "enablePrivateCluster").True() {
		d.add("apiServerAccessProfile.", "enablePrivateClusterPublicFQDN=false privateDNSZone=none")
	}
	// A new cluster has the issuer from Kubernetes 1.34 (use-oidc-issuer.md).
	if target, known := version.Parse(properties.Get("kubernetesVersion").Str()); known && target.Minor < 34 {
		d["oidcIssuerProfile.enabled"] = "false"
	}
	// concepts-network-ip-address-planning.md
	switch {
	case network.Get("networkPluginMode").Str() == "overlay":
		d[poolPath+"maxPods"] = "250"
	case network.Get("networkPlugin").Str() == "kubenet":
		d[poolPath+"maxPods"] = "110"
	}
}

// shorten returns a cluster without its defaults and what AKS made for it. nodeGroup is the default name of the nodes' group.
func shorten(body *tree.Node, t *shape.Type, nodeGroup string) *tree.Node {
	properties := withoutMade(body.Get("properties"))
	d := defaults{}
	// AKS Automatic has other defaults, which the API does not describe.
	if !strings.EqualFold(body.Get("sku", "name").Str(), "Automatic") {
		d = clusterDefaults()
		maps.Copy(d, poolDefaults())
		d.addDependent(properties, nodeGroup)
	}
	d["servicePrincipalProfile.clientId"] = "msi"
	out := defaults{"kind": "Base"}.prune(body.Without("properties"), t, "")
	if out.Get("sku", "name").Str() == "Base" && out.Get("sku", "tier").Str() == "Free" {
		out = out.Without("sku")
	}
	return out.Copy().Set("properties", d.prune(properties, t.Child("properties"), ""))
}

// prune returns a value without its defaults, or nil if nothing else is left.
func (d defaults) prune(n *tree.Node, t *shape.Type, path string) *tree.Node {
	switch {
	case n.Is(tree.Map) && t.Is(shape.Object):
		return d.pruneFields(n, t, path)
	case n.Is(tree.Map) && t.Is(shape.Map) && !t.Elem.Is(shape.Object):
		// Tags and labels are the user's own, even if they are empty.
	case n.Is(tree.Map), n.Is(tree.List) && t.Child("").Is(shape.Object):
		n = n.Rewrite(func(key string, child *tree.Node) *tree.Node { return d.prune(child, t.Child(key), path) })
	case spelt(n) == "" || strings.EqualFold(spelt(n), d[path]):
		return nil
	}
	if !n.IsScalar() && len(n.Fields)+len(n.Items) == 0 {
		return nil
	}
	return n
}

func (d defaults) pruneFields(n *tree.Node, t *shape.Type, path string) *tree.Node {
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

// spelt returns a scalar, or a list of them, as a table of defaults has it.
func spelt(n *tree.Node) string {
	if n.IsScalar() {
		return n.Canonical()
	}
	var items []string
	for _, item := range n.Elements() {
		items = append(items, item.Text)
	}
	return strings.Join(items, ",")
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
