package aks

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
)

const newCluster = "keep the old value, or add a new Cluster beside this one and move the workloads"

// versions returns the two versions of a difference, if both are known.
func versions(d compare.Difference) (before, after version.Target, known bool) {
	before, knowsOld := version.Parse(d.Old.Str())
	after, knowsNew := version.Parse(d.New.Str())
	return before, after, knowsOld && knowsNew
}

// isLower compares patches only if both are given, since Azure chooses one that is left out.
func isLower(a, b version.Target) bool {
	return a.Minor < b.Minor || a.Minor == b.Minor && a.HasPatch && b.HasPatch && a.Patch < b.Patch
}

// checkVersion follows upgrade-aks-control-plane.md.
func (c *comparison) checkVersion() {
	d, _ := c.changed("properties.kubernetesVersion")
	before, after, known := versions(d)
	const channel = "properties.autoUpgradeProfile.upgradeChannel"
	moving := []string{"patch", "stable", "rapid"}
	switch {
	case !known:
	case isLower(after, before):
		c.Refuse(d, "AKS cannot downgrade %s from %s to %s", report.ThisCluster, d.Old.Text, d.New.Text).Safely(newCluster)
	case !isLower(before, after):
	case c.old.says(channel, "patch") && c.new.says(channel, "patch") && after.Minor > before.Minor:
		c.Refuse(d, "under an upgrade channel, AKS does not upgrade the control plane of %s alone, as Terraform would", report.ThisCluster).
			Safely("run az aks upgrade first, and then write the new version here; or set upgradeChannel: none for this apply")
	case c.old.says(channel, moving...) && c.new.says(channel, moving...):
		c.Warn(code.ChangePlatform, d, "under an upgrade channel, AKS refuses this version for %s unless the channel has already brought it there", report.ThisCluster).
			Safely("leave upgrades to the channel, with ignoreChanges: [kubernetesVersion]")
	case after.Minor > before.Minor+1:
		c.Warn(code.ChangePlatform, d, "the upgrade of %s skips a minor version from %s to %s, which AKS allows only from a version out of support, or between long-term ones", report.ThisCluster, d.Old.Text, d.New.Text).
			Safely("upgrade to %s first", before.Minor+1)
	}
}

// checkSwitches reports the features that cannot be turned off, or that stay on where they are left out.
func (c *comparison) checkSwitches() {
	// The sources are use-oidc-issuer.md, entra-id-control-plane-authentication.md and api-server-vnet-integration.md.
	oneWay := []string{"oidcIssuerProfile.enabled", "aadProfile.managed", "apiServerAccessProfile.enableVnetIntegration"}
	for _, d := range c.differences {
		path := strings.TrimPrefix(d.Path.String(), "properties.")
		switch {
		case d.Old.True() && isWritten(d.New) && slices.Contains(oneWay, path):
			c.Refuse(d, "AKS cannot turn %s off in %s", path, report.ThisCluster).Safely(newCluster)
		case d.Old.True() && (d.New == nil || d.New.Defaulted):
			c.Warn(code.ChangeNotApplied, d, "%s is left out, so nothing is sent, and %s may keep it on", path, report.ThisCluster).
				Safely("keep the line, with the value that you want")
		case d.Path.Last() == "authorizedIPRanges" && d.New == nil && len(d.Old.Elements()) > 0:
			c.Warn(code.ChangeNotApplied, d, "authorizedIPRanges is left out, so nothing is sent, and the ranges of %s stay", report.ThisCluster).
				Safely("to open the API server to all, write authorizedIPRanges: []")
		}
	}
	// system-assigned-managed-identity.md
	hadIdentity := c.old.says("identity.type", "SystemAssigned", "UserAssigned")
	if hadIdentity && (c.new.setting("identity.type") == nil || c.new.says("identity.type", "None")) {
		for _, d := range compare.Under(c.differences, "identity", "type") {
			c.Refuse(d, "AKS cannot go back from a managed identity to a service principal in %s", report.ThisCluster).Safely(newCluster)
		}
	}
	// kms-data-encryption-concepts.md
	const encryption = "properties.securityProfile.kubernetesResourceObjectEncryptionProfile.infrastructureEncryption"
	if d, changed := c.changed(encryption); changed && c.old.says(encryption, "Enabled") {
		c.Refuse(d, "AKS cannot turn infrastructureEncryption off in %s", report.ThisCluster).Safely(newCluster)
	}
	// cost-analysis.md
	const costs = "properties.metricsProfile.costAnalysis.enabled"
	if d, changed := c.changed("sku.tier"); changed && c.new.says("sku.tier", "Free") && c.old.setting(costs).True() && !c.new.says(costs, "false") {
		c.Refuse(d, "AKS does not move %s to the Free tier while cost analysis is on", report.ThisCluster).Safely("set costAnalysis.enabled: false first")
	}
	// includes/aks-automatic/aks-automatic-limitations.md
	if d, changed := c.changed("sku.name"); changed && c.old.says("sku.name", "Base") && c.new.says("sku.name", "Automatic") {
		c.Warn(code.ChangePlatform, d, "Microsoft does not support a move of %s from the SKU Base to Automatic", report.ThisCluster).Safely(newCluster)
	}
	// long-term-support.md
	if d, changed := c.changed("properties.supportPlan"); changed && c.old.says("properties.supportPlan", "AKSLongTermSupport") {
		c.Warn(code.ChangePlatform, d, "AKS lets %s leave long-term support only while the community supports its version", report.ThisCluster).
			Safely("upgrade to a version in community support first")
	}
}

// checkReimages reports the settings that reimage every node, from node-disruption-policy.md.
func (c *comparison) checkReimages() {
	c.checkPrivateZone()
	for _, path := range []string{
		"httpProxyConfig", "securityProfile.customCATrustCertificates", "identityProfile.kubeletidentity",
		"networkProfile.advancedNetworking.performance.accelerationMode",
	} {
		d, changed := c.changed("properties." + path)
		isDefault := d.Old == nil && d.New.Str() == "None"
		if changed && !isDefault && !slices.Equal(wordsOf(d.Old), wordsOf(d.New)) {
			c.reimageAll(d, "a change of "+path)
		}
	}
	if d, changed := c.changed("properties.apiServerAccessProfile.enableVnetIntegration"); changed && d.New.True() {
		c.reimageAll(d, "turning enableVnetIntegration on")
	}
	const channel = "properties.autoUpgradeProfile.nodeOSUpgradeChannel"
	if d, changed := c.changed(channel); changed && (c.old.says(channel, "Unmanaged") || c.new.says(channel, "Unmanaged")) {
		c.reimageAll(d, "a move of nodeOSUpgradeChannel to or from Unmanaged")
	}
}

// checkPrivateZone follows private-clusters.md.
func (c *comparison) checkPrivateZone() {
	const private = "properties.apiServerAccessProfile.enablePrivateCluster"
	d, changed := c.changed("properties.apiServerAccessProfile.privateDNSZone")
	switch {
	case !changed || strings.EqualFold(d.Old.Str(), d.New.Str()):
	case strings.EqualFold(d.New.Str(), "none") || !c.old.setting(private).True():
		c.reimageAll(d, "a change of apiServerAccessProfile.privateDNSZone")
	default:
		c.Refuse(d, "AKS can change the privateDNSZone of %s only to none", report.ThisCluster).Safely(newCluster)
	}
}

func (c *comparison) reimageAll(d compare.Difference, what string) {
	c.Warn(code.ChangeDisruption, d, "%s reimages every node of %s", what, report.ThisCluster).
		Safely("apply it in a maintenance window, and see that each workload has replicas and a disruption budget")
}
