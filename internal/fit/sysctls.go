package fit

import (
	"slices"
	"strings"

	"k8s.io/component-helpers/node/util/sysctl"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// isSafeSysctl reports whether every kubelet of a version allows a sysctl.
func isSafeSysctl(name string, target version.Target) bool {
	var since version.Minor
	switch strings.TrimPrefix(name, "net.ipv4.") {
	case "kernel.shm_rmid_forced", "ip_local_port_range", "tcp_syncookies", "ping_group_range", "ip_unprivileged_port_start",
		"ip_local_reserved_ports", "tcp_keepalive_time", "tcp_fin_timeout", "tcp_keepalive_intvl", "tcp_keepalive_probes":
	case "tcp_rmem", "tcp_wmem":
		since = 32
	case "tcp_slow_start_after_idle", "tcp_notsent_lowat":
		since = 37
	default:
		return false
	}
	return target.Assumed || target.Minor >= since
}

func isNamespaced(name string) bool {
	namespace, _, _ := sysctl.GetNamespace(name)
	return namespace != sysctl.UnknownNamespace
}

// sysctls returns the known names of those that a workload's pods set.
func (w workload) sysctls() []*tree.Node {
	var names []*tree.Node
	for _, item := range w.podSpec().Get("securityContext", "sysctls").Elements() {
		if name := item.Get("name"); name.Is(tree.String) && !w.Incomplete {
			names = append(names, name)
		}
	}
	return names
}

// checkNodeSysctls reports the sysctls that belong to the whole node, which no kubelet lets a pod set.
func (x *index) checkNodeSysctls(w workload) {
	for _, name := range w.sysctls() {
		if !isNamespaced(name.Text) {
			x.log.Add(errorUnless(w.makesNoPods()), code.Sysctl, name.Pos, "%s sets the sysctl %s, which belongs to the whole node, so every kubelet refuses its pods", w, name.Text).
				Hint("set it on the nodes, or in a privileged init container")
		}
	}
}

// checkSysctls checks unsafe sysctls against the pools. The scheduler knows nothing of them, so it may pick any.
func (p *placement) checkSysctls(t *tenant) {
	for _, n := range t.sysctls() {
		name := sysctl.NormalizeName(n.Text)
		if isSafeSysctl(name, p.Platform.Kubernetes) || !isNamespaced(name) || !p.listPools(t) {
			continue
		}
		var refusing []fitting
		mayAllow := false
		for _, f := range t.reach.fits {
			allows := slices.ContainsFunc(f.Sysctls.Allowed, func(pattern string) bool { return wildcardMatch(sysctl.NormalizeName(pattern), name) })
			mayAllow = mayAllow || allows
			if !allows && f.Sysctls.Known && !f.Incomplete {
				refusing = append(refusing, f)
			}
		}
		switch {
		case len(refusing) == len(t.reach.fits):
			p.reportRoom(t, "", code.Sysctl, n.Pos, "%s sets the unsafe sysctl %s, which no pool that it may run on allows", t, name).
				Note(refusing[0].Pos, "%s %s does not", refusing[0].Noun, refusing[0].Name).Hint("allow it with %s", refusing[0].Sysctls.Setting)
		case len(refusing) > 0:
			p.log.Warn(code.Sysctl, n.Pos, "%s sets the unsafe sysctl %s, and may land on a node whose kubelet refuses it", t, name).
				Note(refusing[0].Pos, "%s %s does not allow it", refusing[0].Noun, refusing[0].Name).Hint("select the pools that allow it")
		case !mayAllow && p.Platform.Cloud == pool.EKS:
			p.log.Warn(code.Sysctl, n.Pos, "%s sets the unsafe sysctl %s, which the kubelets of EKS refuse by default", t, name).
				Hint("allow it with allowedUnsafeSysctls in the nodes' user data, and then silence %s", code.Sysctl)
		}
	}
}
