package azure

import (
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has the features that depend on the cluster's identity, and those of securityProfile.

// systemAssigned returns the identity's type if it is SystemAssigned, and otherwise nil.
func (c *Cluster) systemAssigned() *tree.Node {
	kind := c.spec.Get("identity", "type")
	if kind.Str() != "SystemAssigned" || c.ignores("identity") {
		return nil
	}
	return kind
}

// needUserAssigned reports a feature whose role must be given before the cluster, and so its own identity, exists.
func (c *compiler) needUserAssigned(setting *tree.Node, feature string) {
	if kind := c.systemAssigned(); kind != nil {
		c.clash(code.AKSIdentity, setting, kind, "%s needs a user-assigned identity, and the cluster's is SystemAssigned", feature).
			Hint("set identity: {type: UserAssigned, userAssignedIdentityIds: [ID]}, and give that identity its role first")
	}
}

// needManagedIdentity reports a feature that a cluster with a service principal cannot have.
func (c *compiler) needManagedIdentity(setting *tree.Node, feature string) {
	if c.servicePrincipalOnly() {
		c.clash(code.AKSIdentity, setting, c.properties.Get("servicePrincipalProfile"), "%s needs a managed identity, and the cluster has a service principal", feature).
			Hint("remove servicePrincipalProfile, and add identity: {type: SystemAssigned}")
	}
}

func (c *compiler) checkSecurity() {
	// The API's description of userAssignedIdentities.
	if ids := c.identityIDs(); len(ids) > 1 && idKey(ids[0]) != idKey(ids[1]) && !refused(ids[1]) {
		c.clash(code.AKSIdentity, ids[1], ids[0], "a cluster has only one user-assigned identity").Hint("the nodes' goes under identityProfile.kubeletidentity")
	}
	c.checkKubeletIdentity()
	c.checkKMS()
	c.checkEntra()

	// The API's description of publicKeys.
	if keys := c.properties.Get("linuxProfile", "ssh", "publicKeys").Elements(); len(keys) > 1 {
		c.refuse(code.AKSPoolFeature, keys[1].Pos, "the nodes take one SSH key, and there are %d", len(keys)).Hint("keep one")
	}
	// The API's description of logAnalyticsWorkspaceResourceId.
	defender := c.properties.Get("securityProfile", "defender")
	if enabled := defender.Get("securityMonitoring", "enabled"); enabled.True() && !given(defender.Get("logAnalyticsWorkspaceResourceId")) {
		c.refuse(code.AKSAddon, enabled.Pos, "Defender needs a workspace").Hint("set defender.logAnalyticsWorkspaceResourceId, or have one created with monitoring.workspace")
	}
	// image-cleaner.md: from a day to three months.
	cleaner := c.properties.Get("securityProfile", "imageCleaner")
	if hours, set := cleaner.Get("intervalHours").Int(); set && cleaner.Get("enabled").True() && (hours < 24 || hours > 92*24) {
		c.refuse(code.AKSAddon, cleaner.At("intervalHours"), "the image cleaner cannot run every %d hours", hours).Hint("use 24 to 2160")
	}
}

func (c *compiler) checkKubeletIdentity() {
	// The API's description of identityProfile.
	for _, f := range c.properties.Get("identityProfile").Entries() {
		if !strings.EqualFold(f.Key, "kubeletidentity") {
			c.refuse(code.AKSIdentity, f.Pos, "identityProfile takes only the key kubeletidentity, not %s", f.Key).Hint("rename or remove it")
		}
	}
	// An exported template names the identity that AKS made, which is in the nodes' group.
	id := c.kubeletIdentity().Get("resourceId")
	group := parseResourceID(id.Str()).group
	nodeGroup := c.properties.Get("nodeResourceGroup")
	madeByAKS := strings.HasPrefix(strings.ToUpper(group), "MC_") || group != "" && strings.EqualFold(group, nodeGroup.Str())
	// pre-created-kubelet-managed-identity.md; Azure's error CustomKubeletIdentityOnlySupportedOnUserAssignedMSICluster.
	if given(id) && !madeByAKS {
		const feature = "a kubelet identity of your own"
		c.needUserAssigned(id, feature)
		c.needManagedIdentity(id, feature)
	}
}

// checkEntra follows entra-id-control-plane-authentication.md.
func (c *compiler) checkEntra() {
	entra := c.properties.Get("aadProfile")
	// Azure's error RBACNotEnabledForAAD.
	if rbac := c.properties.Get("enableRBAC"); disabled(rbac) && len(entra.Entries()) > 0 {
		c.clash(code.AKSLocalAccounts, rbac, entra, "Microsoft Entra integration needs Kubernetes RBAC, which is turned off").Hint("remove enableRBAC")
	}
	// entra-id-authorization.md
	if roles := entra.Get("enableAzureRBAC"); roles.True() && disabled(entra.Get("managed")) {
		c.clash(code.AKSLocalAccounts, roles, entra.Get("managed"), "enableAzureRBAC needs the managed Microsoft Entra integration").Hint("set managed: true")
	}
	// Azure's error InvalidAdminGroupObjectID.
	for _, group := range entra.Get("adminGroupObjectIDs").Elements() {
		if group.Is(tree.String) && !isGUID(group.Text) {
			c.refuse(code.AKSLocalAccounts, group.Pos, "the admin group %q is not a GUID", group.Text).Hint("give its object ID, which `az ad group show` prints, or a !var")
		}
	}
}

// checkKMS follows use-kms-etcd-encryption.md, and the API's descriptions of keyId and keyVaultResourceId.
func (c *compiler) checkKMS() {
	kms := c.properties.Get("securityProfile", "azureKeyVaultKms")
	enabled := kms.Get("enabled")
	if !enabled.True() {
		return
	}
	// The newer kind of encryption, which has a profile of its own, is another matter.
	if c.properties.Get("securityProfile", "kubernetesResourceObjectEncryptionProfile") == nil {
		c.needUserAssigned(enabled, "encryption with Key Vault")
	}
	if !given(kms.Get("keyId")) {
		c.refuse(code.AKSAddon, enabled.Pos, "encryption with Key Vault needs a keyId").Hint("set it to the key's address, with its version")
	}
	access := kms.Get("keyVaultNetworkAccess")
	switch {
	case access.Str() != "Private":
	case !given(kms.Get("keyVaultResourceId")):
		c.refuse(code.AKSAddon, access.Pos, "a private key vault needs keyVaultResourceId").Hint("set it to the vault's resource ID")
	case off(get(c.properties, "apiServerAccessProfile", "enableVnetIntegration")) && !c.automatic():
		c.log.Warn(code.AKSAddon, access.Pos, "Microsoft supports a private key vault only with API server VNet integration").
			Hint("set apiServerAccessProfile.enableVnetIntegration")
	}
}
