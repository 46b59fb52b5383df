package azure

import (
	"strconv"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkAutoscalerProfile checks the settings that ARM types as strings, by the API's description of each.
func (c *compiler) checkAutoscalerProfile() {
	for _, f := range c.properties.Get("autoScalerProfile").Entries() {
		if f.Value.Str() == "" {
			continue // The empty string restores the default.
		}
		if wanted := autoscalerFault(f.Key, f.Value.Text); wanted != "" {
			c.refuse(code.AKSAutoscaler, f.Value.Pos, "%s takes %s, not %q", f.Key, wanted, f.Value.Text).Hint("correct it, or remove it for the default")
			continue
		}
		// The description allows only minutes for scale-down-delay-after-delete too, whose own default is 10s.
		switch f.Key {
		case "max-node-provision-time", "scale-down-delay-after-add", "scale-down-delay-after-failure", "scale-down-unneeded-time", "scale-down-unready-time":
			if !madeOf(strings.TrimSuffix(f.Value.Text, "m"), digits) {
				c.log.Warn(code.AKSAutoscaler, f.Value.Pos, "Microsoft documents only whole minutes for %s, not %s", f.Key, f.Value.Text).Hint("write it like 10m")
			}
		}
	}
}

// autoscalerFault returns what a setting takes, or "" if the value is such.
func autoscalerFault(key, value string) string {
	number, numberErr := strconv.ParseFloat(value, 64)
	duration, durationErr := time.ParseDuration(value)
	isDuration := durationErr == nil && duration >= 0
	isCount := madeOf(value, digits)
	unless := func(sound bool, wanted string) string {
		if sound {
			return ""
		}
		return wanted
	}
	switch key {
	case "scan-interval":
		return unless(isDuration || isCount, "a duration such as 10s")
	case "max-node-provision-time", "new-pod-scale-up-delay", "scale-down-delay-after-add", "scale-down-delay-after-delete",
		"scale-down-delay-after-failure", "scale-down-unneeded-time", "scale-down-unready-time":
		return unless(isDuration, "a duration such as 10m")
	case "max-empty-bulk-delete", "max-graceful-termination-sec", "ok-total-unready-count":
		return unless(isCount, "a whole number")
	case "max-total-unready-percentage":
		return unless(numberErr == nil && 0 <= number && number <= 100, "a number from 0 to 100")
	case "scale-down-utilization-threshold":
		return unless(numberErr == nil && 0 <= number && number <= 1, "a fraction from 0 to 1")
	case "balance-similar-node-groups", "skip-nodes-with-local-storage", "skip-nodes-with-system-pods":
		_, err := strconv.ParseBool(value)
		return unless(err == nil, "true or false")
	}
	return ""
}

// autoProvisioning returns the mode of node provisioning if it is Auto, and otherwise nil.
func (c *Cluster) autoProvisioning() *tree.Node {
	mode := c.properties.Get("nodeProvisioningProfile", "mode")
	if mode.Str() != "Auto" {
		return nil
	}
	return mode
}

// checkAutoProvisioning follows node-auto-provisioning.md and node-auto-provisioning-networking.md.
func (n network) checkAutoProvisioning() {
	mode := n.autoProvisioning()
	if mode == nil {
		return
	}
	n.needManagedIdentity(mode, "node auto-provisioning")
	const hint = "remove one of the two"
	if p := n.firstPool((*agentPool).windows); p != nil {
		n.clash(code.AKSAutoscaler, mode, p.node.Get("osType"), "node auto-provisioning does not support Windows pools").Hint(hint)
	}
	if n.dualStack() {
		n.clash(code.AKSAutoscaler, mode, n.profile.Get("ipFamilies"), "node auto-provisioning does not support IPv6").Hint(hint)
	}
	if policy := n.profile.Get("networkPolicy"); policy.Str() == "calico" {
		n.clash(code.AKSAutoscaler, mode, policy, "node auto-provisioning does not support Calico's network policy").Hint("use Cilium")
	}
	if n.model == modelKubenet {
		n.clash(code.AKSAutoscaler, mode, n.profile.Get("networkPlugin"), "node auto-provisioning does not support kubenet").Hint("use networkPlugin: azure")
	}
	dynamic := func(p *agentPool) bool {
		return given(p.node.Get("podSubnetID")) && differs(p.node.Get("podIPAllocationMode"), "StaticBlock")
	}
	if p := n.firstPool(dynamic); p != nil {
		n.clash(code.AKSAutoscaler, mode, p.node.Get("podSubnetID"), "node auto-provisioning does not support dynamic allocation from a pod subnet").Hint("use overlay")
	}
	// migrate-from-autoscaler-to-node-auto-provisioning.md
	if p := n.firstPool((*agentPool).autoscaled); p != nil {
		n.log.Warn(code.AKSAutoscaler, mode.Pos, "Azure refuses node auto-provisioning beside the autoscaler, unless the subscription has the feature AllowClusterAutoscalerAndNAP").
			Note(p.node.At("enableAutoScaling"), "%s is autoscaled", p).Hint("give each pool a fixed count")
	}
}
