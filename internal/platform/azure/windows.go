package azure

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkWindowsPool reports the settings that a Windows pool cannot have.
func (n network) checkWindowsPool(p *agentPool) {
	if !p.windows() {
		return
	}
	osType := p.node.Get("osType")
	forLinux := func(setting *tree.Node, holds bool, what string) {
		if holds {
			n.clash(code.AKSWindows, setting, osType, "%s runs Windows, which does not support %s", p, what).Hint("remove it, or use Linux")
		}
	}
	// windows-vs-linux-containers.md
	config := p.node.Get("linuxOSConfig")
	forLinux(config, len(config.Entries()) > 0, "linuxOSConfig")
	partition := p.node.Get("gpuInstanceProfile")
	forLinux(partition, partition.Str() != "", "gpuInstanceProfile")
	plugin := n.profile.Get("networkPlugin")
	forLinux(plugin, plugin.Str() == "none", "a network plugin of your own")
	// The API's description of messageOfTheDay.
	message := p.node.Get("messageOfTheDay")
	forLinux(message, message.Str() != "", "messageOfTheDay")
	// virtual-machines-node-pools.md
	kind := p.node.Get("type")
	forLinux(kind, kind.Str() == "VirtualMachines", "a pool of type VirtualMachines")
	// configure-static-egress-gateway.md
	mode := p.node.Get("mode")
	forLinux(mode, mode.Str() == "Gateway", "the mode Gateway")
	// use-trusted-launch.md
	forLinux(p.trustedLaunch(), p.trustedLaunch() != nil, "Trusted Launch")
	// use-cvm.md
	forLinux(p.node.Get("vmSize"), p.confidential(), "confidential machines")
	// use-arm64-vms.md
	forLinux(p.node.Get("vmSize"), p.arm(), "Arm machines")
	// use-pod-sandboxing.md
	forLinux(p.sandboxing(), p.sandboxing() != nil, "pod sandboxing")
	// artifact-streaming.md
	streaming := p.node.Get("artifactStreamingProfile", "enabled")
	forLinux(streaming, streaming.True(), "artifact streaming")

	// concepts-network-azure-cni-pod-subnet.md
	if blocks := p.node.Get("podIPAllocationMode"); blocks.Str() == "StaticBlock" && p.node.Get("osSKU").Str() == "Windows2019" {
		n.clash(code.AKSWindows, blocks, p.node.Get("osSKU"), "Windows2019 does not support podIPAllocationMode StaticBlock").Hint("use osSKU: Windows2022")
	}
	// use-network-policies.md
	if policy := n.profile.Get("networkPolicy"); policy.Str() == "azure" {
		n.log.Warn(code.AKSWindows, osType.Pos, "%s runs Windows, on which Microsoft no longer supports networkPolicy azure", p).
			Note(policy.Pos, "the policy is set here").Hint("use networkPolicy: calico")
	}

	// enable-fips-nodes.md
	if fips := p.node.Get("enableFIPS"); disabled(fips) && p.node.Get("osSKU").Str() == "Windows2025" {
		n.clash(code.AKSWindows, fips, p.node.Get("osSKU"), "FIPS cannot be turned off on Windows2025").Hint("set enableFIPS: true")
	}
	// http-proxy.md, custom-certificate-authority.md. Neither says that Azure refuses the pool.
	if len(n.properties.Get("httpProxyConfig").Entries()) > 0 {
		n.log.Warn(code.AKSWindows, osType.Pos, "%s runs Windows, for which Microsoft does not support httpProxyConfig", p).Hint("use Linux, or no proxy")
	}
	if len(n.properties.Get("securityProfile", "customCATrustCertificates").Elements()) > 0 {
		n.log.Warn(code.AKSWindows, osType.Pos, "%s runs Windows, for which Microsoft does not support customCATrustCertificates", p).Hint("install the certificates by other means")
	}
	n.checkOutboundNAT(p)
}

// checkOutboundNAT follows nat-gateway.md, and the API's description of disableOutboundNat.
func (n network) checkOutboundNAT(p *agentPool) {
	setting := p.node.Get("windowsProfile", "disableOutboundNat")
	outbound := get(n.profile, "outboundType")
	switch public := p.node.Get("enableNodePublicIP"); {
	case !setting.True():
	case outbound == nil && !n.automatic() || outbound.Str() == "loadBalancer":
		n.refuse(code.AKSWindows, setting.Pos, "disableOutboundNat cannot go with the outboundType loadBalancer").Hint("use a NAT gateway or userDefinedRouting")
	case public.True():
		n.clash(code.AKSWindows, setting, public, "disableOutboundNat cannot go with enableNodePublicIP").Hint("remove one of the two")
	}
}

// checkWindowsAdmin follows the API's descriptions of adminUsername and adminPassword.
func (c *compiler) checkWindowsAdmin() {
	const (
		maxName                  = 20
		minPassword, maxPassword = 8, 123
		// advisedPassword is the least that learn/quick-windows-container-deploy-cli.md allows.
		advisedPassword = 14
	)
	reserved := strings.Fields(`administrator admin user user1 test user2 test1 user3 admin1 1 123 a actuser adm admin2 aspnet backup
		console david guest john owner root server sql support support_388945a0 sys test2 test3 user4 user5`)
	name := c.properties.Get("windowsProfile", "adminUsername")
	if slices.Contains(reserved, name.Str()) || strings.HasSuffix(name.Str(), ".") || utf8.RuneCountInString(name.Str()) > maxName {
		c.refuse(code.AKSWindows, name.Pos, "Azure refuses the Windows adminUsername %q", name.Text).
			Hint("use at most %d characters, with no period at the end, and no common name such as admin", maxName)
	}
	password := c.properties.Get("windowsProfile", "adminPassword")
	length := utf8.RuneCountInString(password.Str())
	if length > 0 && length < minPassword || length > maxPassword {
		c.refuse(code.AKSWindows, password.Pos, "the Windows password is too short or too long").Hint("use %d to %d characters", advisedPassword, maxPassword)
	}
}

// checkGMSA follows the API's descriptions of dnsServer and rootDomainName, which are left out together.
func (c *compiler) checkGMSA() {
	profile := c.properties.Get("windowsProfile", "gmsaProfile")
	if profile.Get("enabled").True() && given(profile.Get("dnsServer")) != given(profile.Get("rootDomainName")) {
		c.log.Warn(code.AKSWindows, profile.Pos, "gmsaProfile has only one of dnsServer and rootDomainName").
			Hint("set both, or neither if the virtual network has that DNS server")
	}
}
