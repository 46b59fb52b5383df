package azure

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file checks the settings of the kubelet and of Linux that ARM leaves open. It follows
// custom-node-configuration-reference.md. Azure's errors are InvalidCustomKubeletConfig and InvalidCustomLinuxOSConfig.

func (c *compiler) checkNodeConfig(p *agentPool) {
	kubelet := p.node.Get("kubeletConfig")
	linux := p.node.Get("linuxOSConfig")
	c.checkOneOf(kubelet, "cpuManagerPolicy", "none", "static")
	c.checkOneOf(kubelet, "topologyManagerPolicy", "none", "best-effort", "restricted", "single-numa-node")
	c.checkOneOf(linux, "transparentHugePageEnabled", "always", "madvise", "never")
	c.checkOneOf(linux, "transparentHugePageDefrag", "always", "defer", "defer+madvise", "madvise", "never")
	c.checkImageThresholds(kubelet)
	c.checkUnsafeSysctls(kubelet.Get("allowedUnsafeSysctls"))
	c.checkSysctls(linux.Get("sysctls"))
	c.checkLocalPorts(linux.Get("sysctls", "netIpv4IpLocalPortRange"))

	period := kubelet.Get("cpuCfsQuotaPeriod")
	if _, err := time.ParseDuration(period.Str()); err != nil && period.Str() != "" {
		c.refuse(code.AKSPoolFeature, period.Pos, "cpuCfsQuotaPeriod takes a duration, not %q", period.Text).Hint("write it like 100ms")
	}
	// The manual's example sets the two together, and states no rule.
	swap := linux.Get("swapFileSizeMB")
	if size, _ := swap.Int(); size > 0 && kubelet.Get("failSwapOn").True() {
		c.log.Warn(code.AKSPoolFeature, swap.Pos, "the nodes get a swap file, and failSwapOn stops the kubelet where there is one").Hint("set kubeletConfig.failSwapOn: false")
	}
	if !p.windows() {
		return
	}
	forWindows := []string{"imageGcHighThreshold", "imageGcLowThreshold", "containerLogMaxSizeMB", "containerLogMaxFiles"}
	for _, f := range kubelet.Without(forWindows...).Entries() {
		c.log.Warn(code.AKSWindows, f.Pos, "Microsoft documents kubeletConfig.%s only for Linux, and %s runs Windows", f.Key, p).
			Hint("Windows takes %s", display.And(forWindows))
	}
}

func (c *compiler) checkOneOf(owner *tree.Node, key string, allowed ...string) {
	value := owner.Get(key)
	if value.Str() != "" && !slices.Contains(allowed, strings.ToLower(value.Text)) {
		c.refuse(code.AKSPoolFeature, value.Pos, "%s cannot be %q", key, value.Text).Hint("it takes %s", display.Or(allowed))
	}
}

func (c *compiler) checkImageThresholds(config *tree.Node) {
	high, highSet := config.Get("imageGcHighThreshold").Int()
	low, lowSet := config.Get("imageGcLowThreshold").Int()
	switch {
	case high < 0 || high > 100:
		c.refuse(code.AKSPoolFeature, config.At("imageGcHighThreshold"), "imageGcHighThreshold is a percentage, not %d", high).Hint("use 0 to 100")
	case low < 0 || low > 100:
		c.refuse(code.AKSPoolFeature, config.At("imageGcLowThreshold"), "imageGcLowThreshold is a percentage, not %d", low).Hint("use 0 to 100")
	case highSet && lowSet && low > high:
		c.clash(code.AKSPoolFeature, config.Get("imageGcLowThreshold"), config.Get("imageGcHighThreshold"), "imageGcLowThreshold %d is above imageGcHighThreshold %d", low, high).
			Hint("swap them")
	}
}

func (c *compiler) checkUnsafeSysctls(names *tree.Node) {
	groups := []string{"kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.", "net."}
	for _, name := range names.Elements() {
		inGroup := func(group string) bool { return strings.HasPrefix(strings.ReplaceAll(name.Text, "/", "."), group) }
		if name.Is(tree.String) && !slices.ContainsFunc(groups, inGroup) {
			c.refuse(code.AKSPoolFeature, name.Pos, "a pod cannot be allowed the sysctl %s", name.Text).Hint("those that it can begin with %s", display.Or(groups))
		}
	}
}

// checkSysctls warns, since Microsoft has widened these bounds over time. The schema has those that the API enforces.
func (c *compiler) checkSysctls(sysctls *tree.Node) {
	if sysctls == nil {
		return
	}
	bounds := map[string][2]int64{
		"fsAioMaxNr":                   {65536, 6553500},
		"fsInotifyMaxUserWatches":      {781250, 2097152},
		"netCoreNetdevMaxBacklog":      {1000, 3240000},
		"netCoreOptmemMax":             {20480, 4194304},
		"netCoreRmemMax":               {212992, 134217728},
		"netCoreSomaxconn":             {4096, 3240000},
		"netCoreWmemMax":               {212992, 134217728},
		"netIpv4NeighDefaultGcThresh1": {128, 80000},
		"netIpv4NeighDefaultGcThresh2": {512, 90000},
		"netIpv4NeighDefaultGcThresh3": {1024, 100000},
		"netIpv4TcpFinTimeout":         {5, 120},
		"netIpv4TcpKeepaliveProbes":    {1, 15},
		"netIpv4TcpKeepaliveTime":      {30, 432000},
		"netIpv4TcpMaxSynBacklog":      {128, 3240000},
		"netIpv4TcpMaxTwBuckets":       {8000, 1440000},
		"fsNrOpen":                     {8192, 20000500},
		"vmSwappiness":                 {0, 100},
		"vmVfsCachePressure":           {1, 100},
	}
	for _, f := range sysctls.Entries() {
		value, isNumber := f.Value.Int()
		allowed, bounded := bounds[f.Key]
		if isNumber && bounded && (value < allowed[0] || value > allowed[1]) {
			c.log.Warn(code.AKSPoolFeature, f.Value.Pos, "%s is %d, and Microsoft allows %d to %d", f.Key, value, allowed[0], allowed[1]).Hint("keep within those bounds")
		}
	}
}

func (c *compiler) checkLocalPorts(ports *tree.Node) {
	if ports.Str() == "" {
		return
	}
	firstText, lastText, _ := strings.Cut(strings.Join(strings.Fields(ports.Text), " "), " ")
	first, firstErr := strconv.ParseUint(firstText, 10, 16)
	last, lastErr := strconv.ParseUint(lastText, 10, 16)
	if firstErr != nil || lastErr != nil || first > last {
		c.refuse(code.AKSPoolFeature, ports.Pos, "netIpv4IpLocalPortRange takes a first and a last port, not %q", ports.Text).Hint("write it like 32768 60999")
	}
}
