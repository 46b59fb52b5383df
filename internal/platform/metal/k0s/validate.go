package k0s

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has what k0s refuses in a ClusterConfig (pkg/apis/k0s/v1beta1, at the first release of each version).

// newestRead is the last version of k0s whose source these rules follow.
const newestRead version.Minor = 36

// setting is a place in a ClusterConfig. Its node is nil where nothing is written.
type setting struct {
	*tree.Node
	path string
	*validator
}

type validator struct {
	version version.Minor
	log     *report.Log
}

// get finds a key in any letter case, as k0s does.
func (s setting) get(keys ...string) setting {
	for _, key := range keys {
		s.Node = getFold(s.Node, key)
		s.path = strings.TrimPrefix(s.path+"."+key, ".")
	}
	return s
}

func getFold(n *tree.Node, keys ...string) *tree.Node {
	for _, key := range keys {
		i := slices.IndexFunc(n.Entries(), func(f tree.Field) bool { return strings.EqualFold(f.Key, key) })
		if i < 0 {
			return nil
		}
		n = n.Fields[i].Value
	}
	return n
}

func (s setting) items() []setting {
	var items []setting
	for _, item := range s.Elements() {
		items = append(items, setting{item, s.path, s.validator})
	}
	return items
}

// text returns a string that is written and not empty.
func (s setting) text() (string, bool) { return s.Str(), s.Is(tree.String) && s.Text != "" }

// refuse reports a setting. The reason continues a sentence about it.
func (s setting) refuse(format string, args ...any) *report.Finding {
	return s.log.Error(code.K0sSetting, s.At(), "k0s refuses %s: %s", s.path, fmt.Sprintf(format, args...))
}

func (s setting) oneOf(choices ...string) {
	if text, ok := s.text(); ok && !slices.Contains(choices, text) {
		// A later k0s may have more.
		add := s.log.Error
		if s.version > newestRead && suggest.Closest(text, choices) == "" {
			add = s.log.Warn
		}
		add(code.K0sSetting, s.Pos, "k0s refuses %s: it takes %s, not %q", s.path, display.Or(choices), text).Hint("%s", suggest.Hint(text, choices))
	}
}

// between leaves 0, which k0s mostly takes as unset.
func (s setting) between(least, most int64) {
	if n, ok := s.Int(); ok && n != 0 && (n < least || n > most) {
		s.refuse("it takes %d to %d, not %d", least, most, n)
	}
	if s.Is(tree.String) {
		s.refuse("it takes a number, not text").Hint("remove the quotes")
	}
}

func (s setting) port() { s.between(1, 65535) }

func (s setting) needs(keys ...string) {
	for _, key := range keys {
		n := s.get(key)
		if s.Is(tree.Map) && !n.Is(tree.Unknown) && n.Str() == "" && len(n.Elements()) == 0 {
			s.refuse("it needs %s", key)
		}
	}
}

func (s setting) cidr() (netip.Prefix, bool) {
	text, ok := s.text()
	_, network, err := net.ParseCIDR(text)
	if ok && err != nil {
		s.refuse("%q is not an address with a prefix length", text).Hint("write it like 10.244.0.0/16")
	}
	if err != nil {
		return netip.Prefix{}, false
	}
	prefix, err := netip.ParsePrefix(network.String())
	return prefix, err == nil
}

func (s setting) address() {
	if text, ok := s.text(); ok && net.ParseIP(text) == nil {
		s.refuse("%q is not an IP address", text)
	}
}

func isHost(text string) bool {
	name := strings.NewReplacer("_", "a").Replace(strings.ToLower(strings.TrimSuffix(text, ".")))
	return net.ParseIP(text) != nil || name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-.") == "" && !strings.Contains(name, "..")
}

// Layout is what the machines of a cluster add to its ClusterConfig.
type Layout struct {
	Controllers int
	Single      bool
}

// Validate reports what k0s refuses in a ClusterConfig, which may be nil.
func Validate(config *tree.Node, target version.Target, layout Layout, log *report.Log) {
	v := &validator{version: target.Minor, log: log}
	if target.Assumed {
		v.version = newestRead // k0sctl installs the latest.
	}
	spec := setting{Node: config, validator: v}.get("spec")
	checkFields(spec)
	checkAPI(spec.get("api"))
	checkNetwork(spec.get("network"))
	checkBalancing(spec, layout)
	checkStorage(spec.get("storage"), layout)
	checkProfiles(spec.get("workerProfiles"))
	spec.get("konnectivity", "adminPort").port()
	spec.get("konnectivity", "agentPort").port()
	spec.get("images", "default_pull_policy").oneOf("Always", "IfNotPresent", "Never")
	for _, repository := range spec.get("extensions", "helm", "repositories").items() {
		repository.needs("name", "url")
	}
	for _, chart := range spec.get("extensions", "helm", "charts").items() {
		checkChart(chart)
	}
}

func checkAPI(api setting) {
	api.get("port").port()
	api.get("k0sApiPort").port()
	for _, name := range api.get("sans").items() {
		if text, ok := name.text(); ok && !isHost(text) {
			name.refuse("%q is neither an IP address nor a DNS name", text)
		}
	}
	external := api.get("externalAddress")
	text, ok := external.text()
	// Later patches of 1.31 and after take a port.
	if host, _, err := net.SplitHostPort(text); err == nil && api.version >= 31 && !strings.Contains(text, "/") {
		text = host
	}
	switch ip := net.ParseIP(text); {
	case ok && !isHost(text):
		external.refuse("%q is neither an IP address nor a DNS name", external.Text).Hint("write the host alone, without a scheme")
	case ip.IsUnspecified() && api.version >= 31:
		external.refuse("%s is no address that a client can reach", text)
	}
}

func checkNetwork(network setting) {
	network.get("provider").oneOf("kuberouter", "calico", "custom")
	if text, ok := network.get("clusterDomain").text(); ok && (!isHost(text) || net.ParseIP(text) != nil) {
		network.get("clusterDomain").refuse("%q is not a DNS name", text)
	}
	if proxy := network.get("kubeProxy"); !proxy.get("disabled").True() {
		modes := []string{"iptables", "ipvs", "userspace"}
		if network.version >= 31 {
			modes = append(modes, "nftables")
		}
		proxy.get("mode").oneOf(modes...)
	}
	if network.version >= 31 {
		network.get("calico", "mode").oneOf("bird", "vxlan", "ipip")
	}
	checkRanges(network)

	dual := network.get("dualStack")
	if !dual.get("enabled").True() {
		return
	}
	dual.needs("IPv6podCIDR", "IPv6serviceCIDR")
	for _, key := range []string{"IPv6podCIDR", "IPv6serviceCIDR"} {
		prefix, ok := dual.get(key).cidr()
		switch {
		case !ok || network.version < 35:
		case prefix.Addr().Is4():
			dual.get(key).refuse("%s is not an IPv6 range", prefix)
		case key == "IPv6serviceCIDR" && prefix.Bits() < 108:
			dual.get(key).refuse("its prefix must be /108 or longer")
		}
	}
	if mode := network.get("calico", "mode"); network.get("provider").Str() == "calico" && mode.Str() != "bird" && !mode.Is(tree.Unknown) {
		dual.get("enabled").refuse("with Calico it needs calico.mode: bird")
	}
}

func checkRanges(network setting) {
	podRange := network.get("podCIDR")
	serviceRange := network.get("serviceCIDR")
	pods, podsKnown := podRange.cidr()
	services, servicesKnown := serviceRange.cidr()
	if podRange.Node == nil {
		pods, podsKnown = netip.MustParsePrefix("10.244.0.0/16"), true
	}
	if serviceRange.Node == nil {
		services, servicesKnown = netip.MustParsePrefix(defaultServiceRange), true
	}
	written := podRange
	if podRange.Node == nil {
		written = serviceRange
	}
	switch {
	case !podsKnown || !servicesKnown:
	case pods.Addr().Is4() != services.Addr().Is4() && network.version >= 34:
		written.refuse("podCIDR and serviceCIDR must be both IPv4 or both IPv6").Hint("for both families, use dualStack")
	case pods.Overlaps(services):
		network.log.Warn(code.K0sSetting, written.At(), "the pods' range %s overlaps the Services' range %s, so a pod may get a Service's address", pods, services).
			Hint("give podCIDR and serviceCIDR ranges of their own")
	}
}

func checkBalancing(spec setting, layout Layout) {
	local := spec.get("network", "nodeLocalLoadBalancing")
	types := []string{"EnvoyProxy"}
	if spec.version >= 36 {
		types = append(types, "Traefik")
	}
	local.get("type").oneOf(types...)
	local.get("envoyProxy", "apiServerBindPort").port()
	local.get("envoyProxy", "konnectivityServerBindPort").port()
	local.get("envoyProxy", "imagePullPolicy").oneOf("Always", "IfNotPresent", "Never")
	external := spec.get("api", "externalAddress")
	if _, isSet := external.text(); isSet && local.get("enabled").True() {
		local.get("enabled").refuse("it cannot be used together with spec.api.externalAddress").
			Note(external.Pos, "externalAddress is set here").Hint("keep the external load balancer or the node-local one")
	}
	shared := spec.get("network", "controlPlaneLoadBalancing")
	for _, enabled := range []setting{local.get("enabled"), shared.get("enabled")} {
		if enabled.True() && layout.Single && spec.version >= 31 {
			enabled.refuse("it cannot be used with --single")
		}
	}
	if spec.version >= 30 && shared.get("enabled").True() {
		shared.get("type").oneOf("Keepalived")
		checkKeepalived(shared.get("keepalived"))
		if servers := shared.get("keepalived", "virtualServers"); spec.version <= 31 && external.Str() != "" && len(servers.Elements()) > 0 {
			servers.refuse("they cannot be used together with spec.api.externalAddress").Note(external.Pos, "externalAddress is set here")
		}
	}
}

func checkKeepalived(keepalived setting) {
	for _, instance := range keepalived.get("vrrpInstances").items() {
		instance.needs("virtualIPs", "authPass")
		instance.get("virtualRouterID").between(1, 255)
		if password := instance.get("authPass"); len(password.Str()) > 8 {
			password.refuse("it takes at most 8 characters")
		}
		for _, address := range instance.get("virtualIPs").items() {
			address.cidr()
		}
		if peers := instance.get("unicastPeers").items(); len(peers) > 0 && keepalived.version >= 32 {
			instance.needs("unicastSourceIP")
			instance.get("unicastSourceIP").address()
			for _, peer := range peers {
				peer.address()
				if peer.Str() != "" && peer.Str() == instance.get("unicastSourceIP").Str() {
					peer.refuse("it must not hold the unicastSourceIP")
				}
			}
		}
	}
	for _, server := range keepalived.get("virtualServers").items() {
		server.needs("ipAddress")
		server.get("ipAddress").address()
		server.get("lbAlgo").oneOf("rr", "wrr", "lc", "wlc", "lblc", "dh", "sh", "sed", "nq")
		server.get("lbKind").oneOf("NAT", "DR", "TUN")
		server.get("persistenceTimeoutSeconds").between(1, 2678400)
	}
}

func checkStorage(storage setting, layout Layout) {
	kind := storage.get("type")
	kind.oneOf("etcd", "kine")
	source := storage.get("kine", "dataSource")
	isLocal := !source.Is(tree.Unknown) && (source.Str() == "" || strings.HasPrefix(source.Str(), "sqlite"))
	if kind.Str() == "kine" && isLocal && layout.Controllers > 1 {
		kind.refuse("no other controller can join one that stores in SQLite, and the cluster has %d", layout.Controllers).Hint("use etcd, or give kine a dataSource on a server")
	}
	external := storage.get("etcd", "externalCluster")
	external.needs("endpoints", "etcdPrefix")
	files := []string{"caFile", "clientCertFile", "clientKeyFile"}
	given := slices.DeleteFunc(slices.Clone(files), func(key string) bool { return external.get(key).Str() == "" })
	if len(given) > 0 && len(given) < len(files) && !external.HasUnknown() {
		external.refuse("it takes all of %s, or none", display.And(files))
	}
}

func checkProfiles(profiles setting) {
	for _, profile := range profiles.items() {
		if name, ok := profile.get("name").text(); ok && profiles.version >= 34 && len(content.IsDNS1123Label(name)) > 0 {
			profile.get("name").refuse("%q is not lower-case letters, digits and dashes", name)
		}
		for _, key := range []string{"clusterDNS", "clusterDomain", "staticPodURL"} {
			if value := profile.Get("values", key); value.Str() != "" || len(value.Elements()) > 0 {
				profile.get("values", key).refuse("a worker profile may not set it")
			}
		}
	}
}

func checkChart(chart setting) {
	chart.needs("name", "chartname", "namespace")
	if name, ok := chart.get("name").text(); ok && (len(name) > 53 || len(content.IsDNS1123Subdomain(name)) > 0) {
		chart.get("name").refuse("%q cannot be the name of a Helm release", name).Hint("use at most 53 lower-case letters, digits, - and .")
	}
	if values := chart.get("values"); values.Is(tree.Map) {
		values.refuse("it takes the values as text, not as a map").Hint("write values: | before them")
	}
}
