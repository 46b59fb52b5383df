package azure

import (
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The most nodes of a cluster (free-standard-pricing-tiers.md).
const (
	maxFreeNodes    = 1000
	maxClusterNodes = 5000
)

// checkTier checks what needs a paid tier.
func (c *compiler) checkTier() {
	tier := get(c.spec, "sku", "tier")
	free := !c.ignores("sku", "tier") && (tier == nil && !c.automatic() || tier.Str() == "Free")
	const hint = "set sku: {name: Base, tier: Standard}"

	// cost-analysis.md
	if analysis := c.properties.Get("metricsProfile", "costAnalysis", "enabled"); analysis.True() {
		c.needManagedIdentity(analysis, "cost analysis")
		if free {
			c.refuse(code.AKSTier, analysis.Pos, "cost analysis needs the tier Standard or Premium, and the cluster's is Free").Hint(hint)
		}
	}
	// free-standard-pricing-tiers.md
	if name := c.spec.Get("sku", "name"); name.Str() == "Automatic" && free {
		c.clash(code.AKSTier, tier, name, "AKS Automatic has no Free tier").Hint("set tier: Standard")
	}

	least, most, _ := c.nodeTotals()
	var limit int64 = maxClusterNodes
	advice := "split the cluster"
	if free {
		limit = maxFreeNodes
		advice = hint
	}
	at := c.properties.At("agentPoolProfiles")
	switch {
	case least > limit && free:
		c.refuse(code.AKSTier, at, "the pools have %d nodes, and the Free tier allows %d", least, limit).Hint("%s", advice)
	case most > limit:
		c.log.Warn(code.AKSTier, at, "the pools can have %d nodes, and the cluster's tier supports %d", most, limit).Hint("%s", advice)
	}
}

func (n network) checkAddons() {
	// istio-about.md, istio-deploy-addon.md
	if istio, osm := n.properties.Get("serviceMeshProfile", "mode"), n.addon("openServiceMesh"); istio.Str() == "Istio" && osm.True() {
		n.clash(code.AKSAddon, osm, istio, "Open Service Mesh cannot run beside the Istio add-on").Hint("turn it off")
	}
	// virtual-nodes.md, azure-cni-overlay.md; Azure's error ACIConnectorRequiresAzureNetworking.
	switch virtual := n.addon("aciConnectorLinux"); {
	case !virtual.True():
	case n.model == modelKubenet:
		n.clash(code.AKSAddon, virtual, n.profile.Get("networkPlugin"), "virtual nodes do not support kubenet").Hint("use networkPlugin: azure")
	case n.dualStack():
		n.clash(code.AKSAddon, virtual, n.profile.Get("ipFamilies"), "virtual nodes do not support IPv6").Hint("remove one of the two")
	}
	// use-azure-ad-pod-identity.md, and the API's description of allowNetworkPluginKubenet.
	podIdentity := n.properties.Get("podIdentityProfile")
	if podIdentity.Get("enabled").True() && n.model == modelKubenet && off(podIdentity.Get("allowNetworkPluginKubenet")) {
		n.clash(code.AKSAddon, podIdentity.Get("enabled"), n.profile.Get("networkPlugin"), "pod identity on kubenet needs allowNetworkPluginKubenet").
			Hint("use workloadIdentities, which replace it")
	}
	// ai-toolchain-operator.md turns the issuer on with it.
	if toolchain := n.properties.Get("aiToolchainOperatorProfile", "enabled"); toolchain.True() && n.issuerIsOff() {
		n.log.Warn(code.AKSAddon, toolchain.Pos, "the AI toolchain operator is documented only with the OIDC issuer, which is off").Hint("set oidcIssuerProfile: {enabled: true}")
	}
	n.checkRouting()
	n.checkProxy()
}

// checkRouting follows app-routing.md.
func (c *compiler) checkRouting() {
	routing := c.properties.Get("ingressProfile", "webAppRouting")
	if !routing.Get("enabled").True() {
		return
	}
	c.needManagedIdentity(routing.Get("enabled"), "application routing")
	firstOfKind := map[string]*tree.Node{}
	for _, zone := range routing.Get("dnsZoneResourceIds").Elements() {
		id := parseResourceID(zone.Str())
		first := firstOfKind[id.kind]
		switch {
		case id.kind == "":
		case first == nil:
			firstOfKind[id.kind] = zone
		case !strings.EqualFold(id.group, parseResourceID(first.Text).group):
			c.clash(code.AKSAddon, zone, first, "the DNS zones of application routing must share a resource group: one for the public ones, and one for the private").
				Hint("move the zone, or remove it")
		}
	}
}

// checkProxy follows http-proxy.md. It quotes no address, which may hold a password.
func (c *compiler) checkProxy() {
	proxy := c.properties.Get("httpProxyConfig")
	if address := proxy.Get("httpProxy"); strings.HasPrefix(strings.ToLower(address.Str()), "https://") {
		c.refuse(code.AKSAddon, address.Pos, "the scheme of httpProxy must be http").Hint("an https address goes under httpsProxy")
	}
	for _, host := range proxy.Get("noProxy").Elements() {
		if suffix, wild := strings.CutPrefix(host.Str(), "*."); wild {
			c.log.Warn(code.AKSAddon, host.Pos, "Microsoft does not support a wildcard in noProxy").Hint("write .%s", suffix)
		}
	}
}
