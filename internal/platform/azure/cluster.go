package azure

import (
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const (
	maxTags     = 50
	maxTagKey   = 512
	maxTagValue = 256

	maxAuthorizedRanges = 200
	// maxIntegratedRanges is the limit with API server VNet integration.
	maxIntegratedRanges = 2000
)

// checkCluster applies the rules that concern neither pools nor the network.
func (c *compiler) checkCluster() {
	c.checkNames()
	c.checkResourceGroup()
	c.checkTags(c.spec.Get("tags"))
	c.checkIdentity()
	c.checkSignIn()
	c.checkWorkloadIdentity()
	c.checkAuthorizedRanges()
	c.checkPrivateCluster()
	c.checkSupportPlan()
	c.checkTier()
	c.checkSecurity()
	c.checkAutoscalerProfile()
	c.checkChannels()
	c.checkOverride()
	c.checkAutomatic()
	c.checkGMSA()
	c.checkWindowsAdmin()
}

func (c *compiler) checkSupportPlan() {
	plan := c.properties.Get("supportPlan")
	tier := get(c.spec, "sku", "tier")
	belowPremium := tier == nil || tier.Str() == "Free" || tier.Str() == "Standard"
	if plan.Str() == "AKSLongTermSupport" && belowPremium {
		f := c.log.Add(c.errorUnlessIgnored("sku", "tier"), code.AKSSupportPlan, plan.Pos, "the support plan AKSLongTermSupport needs the tier Premium").
			Hint("set sku: {name: Base, tier: Premium}")
		if tier != nil {
			f.Note(tier.Pos, "the tier is %s", tier.Text)
		}
	}
	// free-standard-pricing-tiers.md says that the two go together, and yet Azure has taken the tier alone (MicrosoftDocs/azure-aks-docs#115).
	ignored := c.ignores("sku", "tier") || c.ignores("properties", "supportPlan")
	if tier.Str() == "Premium" && differs(get(c.properties, "supportPlan"), "AKSLongTermSupport") && !ignored {
		c.log.Warn(code.AKSSupportPlan, tier.Pos, "Microsoft documents the tier Premium only with the support plan AKSLongTermSupport").
			Hint("set properties.supportPlan: AKSLongTermSupport, or tier: Standard")
	}
}

func (c *compiler) checkTags(tags *tree.Node) {
	if n := len(tags.Entries()); n > maxTags {
		c.log.Error(code.AKSTags, tags.Pos, "there are %d tags, and Azure allows %d", n, maxTags).Hint("remove %d", n-maxTags)
	}
	folded := map[string]tree.Field{}
	for _, tag := range tags.Entries() {
		first, repeated := folded[strings.ToLower(tag.Key)]
		folded[strings.ToLower(tag.Key)] = tag
		keyLength := utf8.RuneCountInString(tag.Key)
		valueLength := utf8.RuneCountInString(tag.Value.Str())
		switch {
		case keyLength == 0 || keyLength > maxTagKey:
			c.log.Error(code.AKSTags, tag.Pos, "the tag's key has %d characters, and Azure allows 1 to %d", keyLength, maxTagKey).Hint("rename it")
		case valueLength > maxTagValue:
			c.log.Error(code.AKSTags, tag.Value.Pos, "the value of the tag %s has %d characters, and Azure allows %d", tag.Key, valueLength, maxTagValue).
				Hint("shorten it")
		case repeated:
			c.log.Warn(code.AKSTags, tag.Pos, "the tags %s and %s differ only in letter case, which Azure ignores", first.Key, tag.Key).
				Note(first.Pos, "%s is set here", first.Key).Hint("keep one of them")
		case strings.ContainsAny(tag.Key, `<>%&\?/`):
			c.log.Warn(code.AKSTags, tag.Pos, `Azure may refuse the tag key %s: keys are not meant to hold < > %% & \ ? or /`, tag.Key).
				Hint("use - or _ in place of those")
		}
	}
}

// identityIDs returns the user-assigned identities, whether given as map keys or as a list.
func (c *Cluster) identityIDs() []*tree.Node {
	var ids []*tree.Node
	for _, f := range c.spec.Get("identity", "userAssignedIdentities").Entries() {
		ids = append(ids, tree.NewString(f.Key, f.Pos))
	}
	slices.SortFunc(ids, func(a, b *tree.Node) int { return strings.Compare(a.Text, b.Text) })
	return append(ids, c.spec.Get("identity", "userAssignedIdentityIds").Elements()...)
}

// managedIdentity reports whether the cluster is known to have a managed identity.
func (c *Cluster) managedIdentity() bool {
	kind := c.spec.Get("identity", "type").Str()
	return kind == "SystemAssigned" || kind == "UserAssigned"
}

// servicePrincipalOnly reports whether the cluster is known to act as a service principal.
// Azure reports one whose client ID is msi for a cluster that has a managed identity.
func (c *Cluster) servicePrincipalOnly() bool {
	kind := get(c.spec, "identity", "type")
	client := c.properties.Get("servicePrincipalProfile", "clientId")
	return (kind == nil || kind.Str() == "None") && client != nil && client.Str() != "msi"
}

// adopted reports whether the cluster exists already.
func (c *Cluster) adopted() bool { return c.spec.Get("adopt").True() }

func (c *compiler) checkIdentity() {
	identity := get(c.spec, "identity")
	kind := get(identity, "type")
	listed := identity.Get("userAssignedIdentityIds")
	ids := c.identityIDs()
	switch {
	case (identity == nil || kind.Str() == "None") && get(c.properties, "servicePrincipalProfile") == nil:
		c.log.Warn(code.AKSIdentity, c.spec.At("identity"), "the cluster has neither a managed identity nor a service principal").
			Hint("add identity: {type: SystemAssigned}")
	case kind.Str() == "UserAssigned" && len(ids) == 0 && !identity.HasUnknown():
		c.log.Error(code.AKSIdentity, kind.Pos, "the identity is UserAssigned, and none is listed").
			Hint("add its resource ID, or a !var, to userAssignedIdentityIds")
	case len(ids) > 0 && differs(kind, "UserAssigned"):
		c.log.Error(code.AKSIdentity, ids[0].Pos, "an identity is listed, but the type is %s", kind.Str()).
			Note(identity.At("type"), "the type is set here").Hint("set type: UserAssigned, or remove the list")
	case listed != nil && identity.Get("delegatedResources") != nil:
		c.log.Error(code.Invalid, listed.Pos, "userAssignedIdentityIds cannot go with delegatedResources").
			Hint("give the IDs as keys of userAssignedIdentities")
	}
	for _, id := range ids {
		c.checkResourceID(id, "a managed identity", "Microsoft.ManagedIdentity/userAssignedIdentities")
	}
}

func (c *compiler) checkSignIn() {
	noLocal := c.properties.Get("disableLocalAccounts")
	kubeconfig := c.spec.Get("kubeconfig")
	if noLocal.True() && get(c.properties, "aadProfile") == nil && !c.automatic() {
		severity := c.errorUnlessIgnored("properties", "aadProfile")
		c.log.Add(severity, code.AKSLocalAccounts, noLocal.Pos, "disableLocalAccounts needs Microsoft Entra integration, and there is no aadProfile").
			Hint("add aadProfile: {managed: true}")
	}
	switch {
	case kubeconfig.Str() == "admin" && noLocal.True():
		c.log.Error(code.AKSLocalAccounts, kubeconfig.Pos, "there is no admin kubeconfig where disableLocalAccounts is true").
			Note(noLocal.Pos, "local accounts are disabled here").Hint("use kubeconfig: user")
	case kubeconfig.Is(tree.String):
		c.log.Warn(code.AKSKubeconfig, kubeconfig.Pos, "Terraform's state will hold the %s kubeconfig in the clear", kubeconfig.Text).
			Hint("remove kubeconfig and use `az aks get-credentials`, or keep the state as safe as the cluster")
	}
}

// issuerByDefault is the Kubernetes version from which a new cluster has the OIDC issuer on.
const issuerByDefault = 34

func (c *compiler) checkWorkloadIdentity() {
	enabled := c.properties.Get("securityProfile", "workloadIdentity", "enabled")
	severity, lacking := c.lacksIssuer()
	if !enabled.True() || !lacking {
		return
	}
	if c.adopted() && c.spec.Get("workloadIdentities") == nil {
		severity = diag.Warning // As in refuse: the cluster runs.
	}
	const hint = "set oidcIssuerProfile: {enabled: true}"
	if issuer := c.properties.Get("oidcIssuerProfile", "enabled"); issuer != nil {
		c.log.Add(severity, code.AKSOIDC, enabled.Pos, "workload identity needs the OIDC issuer, which is turned off").
			Note(issuer.Pos, "it is turned off here").Hint(hint)
		return
	}
	c.log.Add(severity, code.AKSOIDC, enabled.Pos, "workload identity needs the OIDC issuer, which is on by default only for new clusters from Kubernetes 1.34").Hint(hint)
}

func (c *compiler) checkAuthorizedRanges() {
	access := c.properties.Get("apiServerAccessProfile")
	ranges := access.Get("authorizedIPRanges")
	private := access.Get("enablePrivateCluster")
	count := len(ranges.Elements())
	if count > 0 && private.True() {
		c.log.Error(code.AKSAPIServer, ranges.Pos, "a private cluster cannot have authorizedIPRanges").
			Note(private.Pos, "it is made private here").Hint("remove the ranges: they guard a public endpoint, and it has none")
		return
	}
	limit := maxAuthorizedRanges
	if c.automatic() || !off(access.Get("enableVnetIntegration")) {
		limit = maxIntegratedRanges
	}
	if count > limit {
		c.log.Error(code.AKSAPIServer, ranges.Pos, "there are %d authorizedIPRanges, and Azure allows %d", count, limit).
			Hint("join neighbouring ranges")
	}
	var serviceTag *tree.Node
	for _, r := range ranges.Elements() {
		isTag := r.Str() != "" && madeOf(r.Text[:1], letters)
		switch {
		case r.Str() == "0.0.0.0/32" && count > 1:
			c.log.Error(code.AKSAPIServer, r.Pos, "0.0.0.0/32 must be the only authorized range, and there are %d", count).
				Hint("it admits the cluster's own outbound address alone: remove it, or the others")
		case unknown(r) || isAddressOrRange(r.Text):
		case isTag && serviceTag != nil:
			// api-server-service-tags.md
			c.clash(code.AKSAPIServer, r, serviceTag, "%q is no address or range, and only one authorized range may be a service tag", r.Text).Hint("write a range like 203.0.113.0/24")
		case isTag:
			serviceTag = r
			c.log.Warn(code.AKSAPIServer, r.Pos, "the authorized range %q is no address or range, and works only if Azure takes it as a service tag", r.Text).
				Hint("write a range like 203.0.113.0/24")
		default:
			c.log.Error(code.AKSAPIServer, r.Pos, "the authorized range %q is no address or range", r.Text).Hint("write it like 203.0.113.0/24")
		}
	}
}

func (c *Cluster) hasAuthorizedRanges() bool {
	return len(c.properties.Get("apiServerAccessProfile", "authorizedIPRanges").Elements()) > 0
}

func isAddressOrRange(s string) bool {
	_, rangeErr := netip.ParsePrefix(s)
	_, addressErr := netip.ParseAddr(s)
	return rangeErr == nil || addressErr == nil
}
