package azure

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The most nodes of a cluster (free-standard-pricing-tiers.md).
const (
	maxFreeNodes    = 1000
	maxClusterNodes = 5000
	// maxEdgeNodes is from extended-zones.md.
	maxEdgeNodes = 100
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
		if disks := c.properties.Get("storageProfile", "diskCSIDriver", "enabled"); disabled(disks) {
			c.clash(code.AKSAddon, analysis, disks, "cost analysis needs the disk CSI driver, which is turned off").Hint("remove one of the two")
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
	case most > maxEdgeNodes && c.spec.Get("extendedLocation") != nil:
		c.log.Warn(code.AKSTier, at, "the pools can have %d nodes, and an extended zone allows %d", most, maxEdgeNodes).Hint("lower the pools' node counts")
	case least > limit && free:
		c.refuse(code.AKSTier, at, "the pools have %d nodes, and the Free tier allows %d", least, limit).Hint("%s", advice)
	case most > limit:
		c.log.Warn(code.AKSTier, at, "the pools can have %d nodes, and the cluster's tier supports %d", most, limit).Hint("%s", advice)
	}
}

func (n network) checkAddons() {
	n.checkAddonNames()
	n.checkIstio()
	n.checkMetadataRestriction()
	// virtual-nodes.md, azure-cni-overlay.md; Azure's error ACIConnectorRequiresAzureNetworking.
	switch virtual := n.addon("aciConnectorLinux"); {
	case !virtual.True():
	case n.model == modelKubenet:
		n.clash(code.AKSAddon, virtual, n.profile.Get("networkPlugin"), "virtual nodes do not support kubenet").Hint("use networkPlugin: azure")
	case n.dualStack():
		n.clash(code.AKSAddon, virtual, n.profile.Get("ipFamilies"), "virtual nodes do not support IPv6").Hint("remove one of the two")
	case n.hasAuthorizedRanges():
		n.log.Warn(code.AKSAddon, virtual.Pos, "Microsoft does not support virtual nodes together with authorizedIPRanges").Hint("remove one of the two")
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

// checkAddonNames warns of a name that looks like a typo. ARM takes any key, and Azure adds add-ons over time.
func (c *compiler) checkAddonNames() {
	known := []string{"ACCSGXDevicePlugin", "aciConnectorLinux", "azureKeyvaultSecretsProvider", "azurepolicy", "extensionManager", "gitops",
		"httpApplicationRouting", "ingressApplicationGateway", "kubeDashboard", "omsagent", "openServiceMesh"}
	// az aks enable-addons has names of its own.
	fromCLI := map[string]string{"monitoring": "omsagent", "virtual-node": "aciConnectorLinux", "ingress-appgw": "ingressApplicationGateway", "confcom": "ACCSGXDevicePlugin"}
	for _, f := range c.properties.Get("addonProfiles").Entries() {
		meant := cmp.Or(fromCLI[f.Key], suggest.Closest(f.Key, known))
		if meant != "" && !strings.EqualFold(meant, f.Key) {
			c.log.Warn(code.AKSAddon, f.Pos, "Slipway knows no add-on named %s", f.Key).Hint("did you mean %s?", meant)
		}
	}
}

func (c *compiler) checkIstio() {
	mesh := c.properties.Get("serviceMeshProfile")
	if mesh.Get("mode").Str() != "Istio" {
		return
	}
	// istio-about.md, istio-deploy-addon.md
	if osm := c.addon("openServiceMesh"); osm.True() {
		c.clash(code.AKSAddon, osm, mesh.Get("mode"), "Open Service Mesh cannot run beside the Istio add-on").Hint("turn it off")
	}
	// istio-plugin-ca.md
	if authority := mesh.Get("istio", "certificateAuthority", "plugin"); len(authority.Entries()) > 0 && off(c.addon("azureKeyvaultSecretsProvider")) && !c.automatic() {
		c.log.Warn(code.AKSAddon, authority.Pos, "Istio reads these certificates through the add-on azureKeyvaultSecretsProvider, which is off").
			Hint("set addonProfiles.azureKeyvaultSecretsProvider: {enabled: true}")
	}
	// istio-upgrade.md
	for _, revision := range mesh.Get("istio", "revisions").Elements() {
		if revision.Is(tree.String) && !istioRevision.MatchString(revision.Text) {
			c.refuse(code.AKSAddon, revision.Pos, "%q is not a revision of the Istio add-on", revision.Text).Hint("write it like asm-1-27")
		}
	}
}

var istioRevision = regexp.MustCompile(`(?i)^asm-\d+-\d+$`)

// checkMetadataRestriction follows imds-restriction.md. Only preview versions of the API have the setting.
func (n network) checkMetadataRestriction() {
	access := n.profile.Get("podLinkLocalAccess")
	if access.Str() != "None" {
		return
	}
	for _, f := range []feature{
		{"the add-on aciConnectorLinux", n.addon("aciConnectorLinux")},
		{"the add-on azurepolicy", n.addon("azurepolicy")},
		{"the add-on ingressApplicationGateway", n.addon("ingressApplicationGateway")},
		{"the add-on omsagent", n.addon("omsagent")},
		{"application routing", n.properties.Get("ingressProfile", "webAppRouting", "enabled")},
		{"cost analysis", n.properties.Get("metricsProfile", "costAnalysis", "enabled")},
		{"the AI toolchain operator", n.properties.Get("aiToolchainOperatorProfile", "enabled")},
	} {
		if f.setting.True() {
			n.clash(code.AKSAddon, f.setting, access, "%s needs the metadata service, which podLinkLocalAccess None keeps from pods", f.name).Hint("remove one of the two")
		}
	}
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
	// Azure's error HTTPProxyConfigCADecodeError.
	if authority := proxy.Get("trustedCa"); strings.Contains(authority.Str(), "-----BEGIN") {
		c.refuse(code.AKSAddon, authority.Pos, "trustedCa takes the certificate in base64, not as PEM text").Hint("encode the whole file, with base64 -w0")
	}
	for _, host := range proxy.Get("noProxy").Elements() {
		if suffix, wild := strings.CutPrefix(host.Str(), "*."); wild {
			c.log.Warn(code.AKSAddon, host.Pos, "Microsoft does not support a wildcard in noProxy").Hint("write .%s", suffix)
		}
	}
}
