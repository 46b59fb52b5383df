package azure

import (
	"strings"

	"github.com/slipway/slipway/internal/report/code"
)

// automatic reports whether the cluster is, or may be, AKS Automatic. That needs no
// pool and no dnsPrefix. It comes with Entra, workload identity, application
// routing, node provisioning, and an overlay network with Cilium.
func (c *Cluster) automatic() bool { return mayBe(get(c.spec, "sku", "name"), "Automatic") }

// checkAutomatic follows intro-aks-automatic.md, which lists the features that cannot be turned off.
func (c *compiler) checkAutomatic() {
	sku := c.spec.Get("sku", "name")
	if sku.Str() != "Automatic" {
		return
	}
	for _, path := range []string{
		"aadProfile.enableAzureRBAC",
		"oidcIssuerProfile.enabled",
		"securityProfile.imageCleaner.enabled",
		"securityProfile.workloadIdentity.enabled",
		"workloadAutoScalerProfile.keda.enabled",
		"workloadAutoScalerProfile.verticalPodAutoscaler.enabled",
	} {
		if setting := c.properties.Get(strings.Split(path, ".")...); disabled(setting) {
			c.clash(code.AKSTier, setting, sku, "AKS Automatic cannot turn %s off", path).Hint("remove it, or use the SKU Base")
		}
	}
	if mode := c.properties.Get("nodeProvisioningProfile", "mode"); mode.Str() == "Manual" {
		c.clash(code.AKSTier, mode, sku, "AKS Automatic cannot turn node auto-provisioning off").Hint("remove it, or use the SKU Base")
	}
	// checkAutoProvisioning reports these where its mode is written out.
	if c.autoProvisioning() != nil {
		return
	}
	c.needManagedIdentity(sku, "AKS Automatic")
	if p := c.firstPool((*agentPool).windows); p != nil {
		c.clash(code.AKSWindows, p.node.Get("osType"), sku, "AKS Automatic does not support Windows pools").Hint("remove %s, or use the SKU Base", p)
	}
	if plugin := c.properties.Get("networkProfile", "networkPlugin"); plugin.Str() == "kubenet" {
		c.clash(code.AKSTier, plugin, sku, "AKS Automatic does not support kubenet").Hint("remove it")
	}
}
