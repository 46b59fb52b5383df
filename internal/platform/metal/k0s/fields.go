package k0s

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// section is the fields of a part of a ClusterConfig, in any version of k0s that Slipway knows.
type section struct {
	path, fields string
	// strict says that k0s refuses another field. Elsewhere it drops one without a word.
	strict bool
}

func sections() []section {
	return []section{
		{"", `api controllerManager scheduler storage network workerProfiles telemetry installConfig images extensions konnectivity
			featureGates metricsServer podSecurityPolicy`, true},
		{"controllerManager", "extraArgs rawArgs", true},
		{"scheduler", "extraArgs rawArgs", true},
		{"konnectivity", "adminPort agentPort externalAddress", true},
		{"telemetry", "enabled interval", true},
		{"extensions", "storage helm", true},
		{"extensions.helm", "concurrencyLevel repositories charts", true},
		{"extensions.helm.charts", "name chartname version values namespace timeout forceUpgrade order", true},
		{"extensions.helm.repositories", "name url insecure caFile certFile keyfile username password", true},
		{"workerProfiles", "name values", true},
		{"featureGates", "name enabled components", true},
		{"api", "address onlyBindToAddress externalAddress extraArgs rawArgs k0sApiPort port sans ca tunneledNetworkingMode", false},
		{"storage", "type etcd kine", false},
		{"network", `calico dualStack kubeProxy kuberouter coreDNS nodeLocalLoadBalancing controlPlaneLoadBalancing podCIDR provider serviceCIDR
			clusterDomain primaryAddressFamily`, false},
		{"network.dualStack", "enabled IPv6podCIDR IPv6serviceCIDR", false},
		{"network.nodeLocalLoadBalancing", "enabled type envoyProxy traefik", false},
		{"network.controlPlaneLoadBalancing", "enabled type keepalived", false},
		{"network.kubeProxy", "disabled mode metricsBindAddress healthzBindAddress iptables ipvs nftables nodePortAddresses extraArgs rawArgs patches", false},
	}
}

func checkFields(spec setting) {
	for _, s := range sections() {
		part := spec.get(strings.FieldsFunc(s.path, func(r rune) bool { return r == '.' })...)
		for _, one := range append(part.items(), part) {
			s.check(one)
		}
	}
	for _, path := range []string{"api", "controllerManager", "scheduler", "storage etcd", "network kubeProxy", "network kuberouter"} {
		arguments := spec.get(strings.Fields(path)...).get("extraArgs")
		for _, f := range arguments.Entries() {
			if f.Value.IsSet() && !f.Value.Is(tree.String) && !f.Value.Is(tree.Unknown) {
				arguments.get(f.Key).refuse("it takes text, not %s", f.Value.Kind).Hint("put the value in quotes")
			}
		}
	}
}

func (s section) check(part setting) {
	known := strings.Fields(s.fields)
	for _, f := range part.Entries() {
		if slices.ContainsFunc(known, func(key string) bool { return strings.EqualFold(key, f.Key) }) {
			continue
		}
		hint := suggest.Hint(f.Key, known)
		// A field that is like none may be one of a later k0s.
		if s.strict && (hint != "" || part.version < newestRead) {
			part.log.Error(code.K0sSetting, f.Pos, "k0s refuses the field %s in %s", f.Key, part.path).Hint("%s", hint)
		} else {
			part.log.Warn(code.K0sSetting, f.Pos, "k0s is not known to read the field %s in %s", f.Key, part.path).Hint("%s", hint)
		}
	}
}
