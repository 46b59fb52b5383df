// Package defaults knows the values with which a request to Azure means the same as without.
// They are from the API's descriptions. One on which those and the manual disagree, such as skip-nodes-with-local-storage, is not listed.
package defaults

import (
	"maps"
	"strings"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// PoolPath begins the paths of a pool's properties in the Table of a cluster.
const PoolPath = "agentPoolProfiles."

// Table maps a path below properties to its default. A list of strings is joined with commas.
type Table map[string]string

// Has reports whether a value is the default of a path.
func (d Table) Has(path string, value *tree.Node) bool {
	return d[path] != "" && strings.EqualFold(spelt(value), d[path])
}

// spelt returns a scalar, or a list of them, as a Table has it.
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

// OfCluster returns the defaults of a cluster with this body, and of its pools. nodeGroup is the default name of the nodes' group.
func OfCluster(body *tree.Node, nodeGroup string) Table {
	d := Table{}
	// AKS Automatic has other defaults, which the API does not describe.
	if sku := body.Get("sku", "name"); !sku.Is(tree.Unknown) && !strings.EqualFold(sku.Str(), "Automatic") {
		d = clusterDefaults()
		maps.Copy(d, poolDefaults())
		d.addDependent(body.Get("properties"), nodeGroup)
	}
	d["servicePrincipalProfile.clientId"] = "msi"
	return d
}

// OfNewerVersions returns the defaults of settings that only newer or preview versions of the API have. Azure's answers spell them out.
func OfNewerVersions() Table {
	d := Table{}
	d.add("", `networkProfile.podLinkLocalAccess=IMDS storageProfile.diskCSIDriver.version=v1`)
	d.add(PoolPath, `securityProfile.sshAccess=LocalUser upgradeStrategy=Rolling`)
	return d
}

// OfAround returns the defaults of the subnets, the workspace and the maintenance windows. No two of them share a path.
func OfAround() Table {
	d := Table{}
	d.add("", `privateEndpointNetworkPolicies=Disabled privateLinkServiceNetworkPolicies=Enabled
		retentionInDays=30 publicNetworkAccessForIngestion=Enabled publicNetworkAccessForQuery=Enabled maintenanceWindow.utcOffset=+00:00`)
	return d
}

func (d Table) add(prefix, table string) {
	for entry := range strings.FieldsSeq(table) {
		path, value, _ := strings.Cut(entry, "=")
		d[prefix+path] = value
	}
}

func poolDefaults() Table {
	d := Table{}
	d.add(PoolPath, `type=VirtualMachineScaleSets osType=Linux osSKU=Ubuntu osDiskSizeGB=0 kubeletDiskType=OS workloadRuntime=OCIContainer
		scaleDownMode=Delete scaleSetPriority=Regular scaleSetEvictionPolicy=Delete spotMaxPrice=-1 powerState.code=Running
		enableAutoScaling=false enableEncryptionAtHost=false enableFIPS=false enableNodePublicIP=false enableUltraSSD=false
		securityProfile.enableSecureBoot=false securityProfile.enableVTPM=false windowsProfile.disableOutboundNat=false
		podIPAllocationMode=DynamicIndividual upgradeSettings.maxSurge=10% upgradeSettings.maxUnavailable=0
		upgradeSettings.drainTimeoutInMinutes=30 upgradeSettings.nodeSoakDurationInMinutes=0`)
	return d
}

func clusterDefaults() Table {
	d := Table{}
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
		advancedNetworking.enabled=false staticEgressGatewayProfile.enabled=false natGatewayProfile.idleTimeoutInMinutes=4`)
	d.add("networkProfile.loadBalancerProfile.", `managedOutboundIPs.count=1 allocatedOutboundPorts=0 idleTimeoutInMinutes=30
		backendPoolType=NodeIPConfiguration enableMultipleStandardLoadBalancers=false`)
	d.add("autoScalerProfile.", `balance-similar-node-groups=false daemonset-eviction-for-empty-nodes=false daemonset-eviction-for-occupied-nodes=true
		expander=random ignore-daemonsets-utilization=false max-empty-bulk-delete=10 max-graceful-termination-sec=600 max-node-provision-time=15m
		max-total-unready-percentage=45 new-pod-scale-up-delay=0s ok-total-unready-count=3 scale-down-delay-after-add=10m scale-down-delay-after-failure=3m
		scale-down-unneeded-time=10m scale-down-unready-time=20m scale-down-utilization-threshold=0.5 scan-interval=10s skip-nodes-with-system-pods=true`)
	return d
}

// addDependent adds the defaults that follow from the cluster's other settings.
func (d Table) addDependent(properties *tree.Node, nodeGroup string) {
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
	if pods := maxPods(properties); pods != "" {
		d[PoolPath+"maxPods"] = pods
		d["networkProfile.podCidr"] = "10.244.0.0/16"
	}
}

// maxPods follows concepts-network-ip-address-planning.md. It is "" without overlay or kubenet, where it depends on the pool, and there is no default pod range.
func maxPods(properties *tree.Node) string {
	plugin := properties.Get("networkProfile", "networkPlugin")
	mode := properties.Get("networkProfile", "networkPluginMode")
	switch {
	case mode.Str() == "overlay", plugin == nil && mode == nil:
		return "250"
	case plugin.Str() == "kubenet":
		return "110"
	}
	return ""
}
