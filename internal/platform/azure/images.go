package azure

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/machine"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has the features that depend on a pool's kind of machine and on its operating system.

var (
	// A p among a size's features marks an Arm processor: Standard_D4pds_v5.
	armSize = regexp.MustCompile(`(?i)^standard_[a-z]+\d+[a-z]*p[a-z]*_v\d+$`)
	// The confidential machines are DC and EC with AMD's or Intel's mark, from v5: Standard_DC4as_v5.
	confidentialSize = regexp.MustCompile(`(?i)^standard_[de]c\d+i?[ae]d?s_v[5-9]$`)
	dcsv2Size        = regexp.MustCompile(`(?i)^standard_dc\d+s?_v2$`)
	// From v5, and for Intel from v4, a D or E size has a local disk only with the feature d.
	disklessSize = regexp.MustCompile(`(?i)^standard_[de]\d+(s?_v4|[abilps]*_v[5-9])$`)
)

func (p *agentPool) arm() bool { return armSize.MatchString(p.node.Get("vmSize").Str()) }

func (p *agentPool) confidential() bool {
	return confidentialSize.MatchString(p.node.Get("vmSize").Str())
}

// hasGPU reports whether a size is of the N series.
func hasGPU(size string) bool {
	family, _ := splitVMSize(size)
	return strings.HasPrefix(family, "n")
}

// trustedLaunch returns the setting that turns Trusted Launch on, or nil.
func (p *agentPool) trustedLaunch() *tree.Node {
	return cmp.Or(p.turnedOn("securityProfile", "enableSecureBoot"), p.turnedOn("securityProfile", "enableVTPM"))
}

// turnedOn returns a setting of the pool if it is true, and otherwise nil.
func (p *agentPool) turnedOn(keys ...string) *tree.Node {
	return nodeIf(p.node.Get(keys...).True(), p.node.Get(keys...))
}

// sandboxing returns the runtime if it is one of Kata's, and otherwise nil.
func (p *agentPool) sandboxing() *tree.Node {
	runtime := p.node.Get("workloadRuntime")
	return nodeIf(strings.HasPrefix(runtime.Str(), "Kata"), runtime)
}

func nodeIf(holds bool, n *tree.Node) *tree.Node {
	if !holds {
		return nil
	}
	return n
}

// feature is something that a pool may ask for. Its setting is nil where the pool does not.
type feature struct {
	name    string
	setting *tree.Node
}

// exclude reports each feature that is asked for, since what the owner's setting chooses does not offer it.
func (c *compiler) exclude(owner *tree.Node, chosen string, features ...feature) {
	for _, f := range features {
		if f.setting != nil {
			c.clash(code.AKSPoolFeature, f.setting, owner, "AKS does not offer %s %s", f.name, chosen).Hint("remove one of the two")
		}
	}
}

// checkProcessor checks the features that depend on the kind of machine.
func (n network) checkProcessor(p *agentPool) {
	size := p.node.Get("vmSize")
	launch := feature{"Trusted Launch", p.trustedLaunch()}
	if p.node.Get("osSKU").Str() == "AzureContainerLinux" {
		launch.setting = nil // That system always has it, on any size.
	}
	switch {
	case p.windows(): // checkWindowsPool reports these sizes.
	case p.arm():
		// use-trusted-launch.md, artifact-streaming.md
		n.exclude(size, "on the Arm size "+size.Text, launch, feature{"artifact streaming", p.turnedOn("artifactStreamingProfile", "enabled")})
		n.checkArm(p)
	case p.confidential():
		// use-cvm.md
		n.exclude(size, "on the confidential size "+size.Text, launch, feature{"FIPS", p.turnedOn("enableFIPS")}, feature{"pod sandboxing", p.sandboxing()})
	}
	// gpu-multi-instance.md
	if partition := p.node.Get("gpuInstanceProfile"); partition.Str() != "" && size.Str() != "" && !hasGPU(size.Text) {
		n.clash(code.AKSPoolFeature, partition, size, "%s has no GPU to partition", size.Text).Hint("use a size with an A100, H100 or H200")
	}
	// concepts-network-azure-cni-overlay.md
	if n.model == modelOverlay && dcsv2Size.MatchString(size.Str()) {
		n.clash(code.AKSPoolFeature, size, n.profile.Get("networkPluginMode"), "overlay does not support the DCsv2 sizes").Hint("use a DCasv5 size")
	}
	// concepts-storage.md; Azure's error VMSizeDoesNotSupportEphemeralOS. The size's name is the only evidence.
	_, isListed := machine.EphemeralOSDisk(size.Str()) // Then checkOSDisk has the verdict.
	if disk := p.node.Get("osDiskType"); disk.Str() == "Ephemeral" && !isListed && disklessSize.MatchString(size.Str()) {
		n.log.Warn(code.AKSPoolFeature, disk.Pos, "an ephemeral OS disk needs a local disk, and by its name %s has none", size.Text).
			Note(size.Pos, "the size is set here").Hint("use a size with the feature d, such as Standard_D4ds_v5, or osDiskType: Managed")
	}
}

// checkArm follows use-arm64-vms.md.
func (n network) checkArm(p *agentPool) {
	size := p.node.Get("vmSize")
	sku := get(p.node, "osSKU")
	ubuntu := sku == nil && !n.automatic() || strings.HasPrefix(sku.Str(), "Ubuntu")
	if fips := p.turnedOn("enableFIPS"); fips != nil && ubuntu {
		n.clash(code.AKSPoolFeature, fips, size, "on the Arm size %s, FIPS needs Azure Linux 3", size.Text).Hint("set osSKU: AzureLinux")
	}
	defender := n.properties.Get("securityProfile", "defender", "securityMonitoring", "enabled")
	target, known := n.poolVersion(p)
	if defender.True() && known && isNewer(version.Target{Minor: 29, Patch: 1, HasPatch: true}, target) {
		n.clash(code.AKSPoolFeature, size, defender, "Defender supports the Arm size %s only after Kubernetes 1.29.0", size.Text).Hint("upgrade, or turn Defender off")
	}
}

// checkImage checks the features that a Linux pool's osSKU lacks.
func (n network) checkImage(p *agentPool) {
	if p.windows() {
		return
	}
	sku := get(p.node, "osSKU")
	fips := feature{"FIPS", p.turnedOn("enableFIPS")}
	confidential := feature{"confidential machines", nodeIf(p.confidential(), p.node.Get("vmSize"))}
	streaming := feature{"artifact streaming", p.turnedOn("artifactStreamingProfile", "enabled")}
	sandboxing := feature{"pod sandboxing", p.sandboxing()}
	channel := n.properties.Get("autoUpgradeProfile", "nodeOSUpgradeChannel")
	onChannel := func(name string) feature {
		return feature{"the nodeOSUpgradeChannel " + name, nodeIf(channel.Str() == name, channel)}
	}
	with := "with the osSKU " + sku.Str()
	switch sku.Str() {
	case "Ubuntu2404": // upgrade-os-version.md
		n.exclude(sku, with, fips)
	case "Ubuntu2204": // upgrade-os-version.md
		n.exclude(sku, with, confidential)
	case "Flatcar": // flatcar-container-linux-for-aks.md
		n.exclude(sku, with, fips, confidential, streaming, sandboxing, onChannel("SecurityPatch"), feature{"Trusted Launch", p.trustedLaunch()})
	case "AzureContainerLinux": // includes/azure-container-linux-limitations.md
		n.exclude(sku, with, confidential, streaming, sandboxing, onChannel("SecurityPatch"), onChannel("Unmanaged"))
	case "AzureLinux", "AzureLinux3": // use-trusted-launch.md
		if launch := p.trustedLaunch(); launch != nil && fips.setting != nil {
			n.clash(code.AKSPoolFeature, launch, fips.setting, "AKS offers Trusted Launch together with FIPS only on Ubuntu 22.04").Hint("set osSKU: Ubuntu2204, or remove one of the two")
		}
	}
	if sandboxing.setting == nil {
		return
	}
	// use-pod-sandboxing.md, use-trusted-launch.md
	if sku == nil && !n.automatic() || strings.HasPrefix(sku.Str(), "Ubuntu") {
		n.refuse(code.AKSPoolFeature, sandboxing.setting.Pos, "pod sandboxing needs Azure Linux, and %s runs Ubuntu", p).Hint("set osSKU: AzureLinux")
	}
	n.exclude(sandboxing.setting, "with pod sandboxing", feature{"Trusted Launch", p.trustedLaunch()})
}

// askedVersion returns the setting that gives a new pool its Kubernetes.
func (c *Cluster) askedVersion(p *agentPool) *tree.Node {
	if own := p.node.Get("orchestratorVersion"); given(own) {
		return own
	}
	return c.properties.Get("kubernetesVersion")
}

// poolVersion returns a new pool's Kubernetes, if the block says which it is.
func (c *Cluster) poolVersion(p *agentPool) (version.Target, bool) {
	target, known := parseKubernetesVersion(c.askedVersion(p).Str())
	return target, known && !c.versionIgnored() && !c.ignoresInPool(p, "orchestratorVersion")
}

// checkOSVersion checks an osSKU against the pool's Kubernetes (upgrade-os-version.md).
func (c *compiler) checkOSVersion(p *agentPool) {
	target, known := c.poolVersion(p)
	if !known {
		return
	}
	firsts := map[string]version.Minor{"AzureLinux3": 28, "Ubuntu2404": 32, "Windows2025": 32, "AzureLinuxOSGuard": 32, "AzureContainerLinux": 34}
	lasts := map[string]version.Minor{"Windows2019": 32, "Windows2022": 36, "Ubuntu2204": 36}
	sku := p.node.Get("osSKU")
	asked := c.askedVersion(p)
	last, ends := lasts[sku.Str()]
	rule := code.AKSPoolFeature
	if p.windows() {
		rule = code.AKSWindows
	}
	const hint = "add a pool with a newer osSKU"
	switch {
	case target.Minor < firsts[sku.Str()]:
		c.clash(rule, sku, asked, "the osSKU %s needs Kubernetes %s or later", sku.Text, firsts[sku.Text]).Hint("upgrade, or choose an older osSKU")
	case !ends || target.Minor <= last:
	case asked == p.node.Get("orchestratorVersion"):
		c.clash(rule, sku, asked, "the osSKU %s ends with Kubernetes %s", sku.Text, last).Hint(hint)
	default:
		// A pool that names no version keeps the one that it has, which may be older than the control plane's.
		c.log.Warn(rule, sku.Pos, "the osSKU %s ends with Kubernetes %s, and a new pool gets %s", sku.Text, last, asked.Text).Hint(hint)
	}
}
