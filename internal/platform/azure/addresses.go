package azure

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Azure's defaults.
const (
	defaultServiceRange  = "10.0.0.0/16"
	defaultDNSAddress    = "10.0.0.10"
	defaultPodRange      = "10.244.0.0/16"
	defaultServiceRange6 = "fd12:3456:789a:1::/108"
	defaultPodRange6     = "fd12:3456:789a::/64"
	defaultVNet          = "10.224.0.0/12"
)

// addressRange is a range of the cluster's.
type addressRange struct {
	netip.Prefix
	// noun is "service range", "pod range" or "subnet".
	noun string
	pos  tree.Pos
	// implied says that the range was left out, and this is Azure's default.
	implied bool
	// id is set for a subnet.
	id *tree.Node
}

func (r addressRange) String() string {
	if r.implied {
		return "the default " + r.noun + " " + r.Prefix.String()
	}
	return "the " + r.noun + " " + r.Prefix.String()
}

func (r addressRange) is4() bool { return r.Addr().Is4() }
func (r addressRange) is6() bool { return r.Addr().Is6() }

// severity returns how bad a fault that involves this range is. Of the defaults,
// Azure is known to refuse a clash only for the IPv4 service range.
func (r addressRange) severity() diag.Severity {
	if r.implied && r.Prefix.String() != defaultServiceRange {
		return diag.Warning
	}
	return diag.Error
}

func (n network) checkAddresses() {
	services := n.serviceRanges()
	pods := n.podRanges()
	existing := n.readSubnets()
	whole, created := n.readOwnRanges()
	subnets := slices.Concat(existing, created)

	nodes := slices.Clone(subnets)
	if n.managedVNet() && n.vnet == nil {
		nodes = append(nodes, n.implied("virtual network", defaultVNet))
	}
	n.checkReserved(slices.Concat(services, pods, existing, whole))
	n.checkOutsideNetwork(slices.Concat(services, pods), whole, subnets)
	n.checkOverlaps(slices.Concat(services, pods), nodes)
	n.checkSubnetsApart(nodes)
	n.checkDNSAddress(services)
	n.checkSubnetCapacity(subnets)
	n.checkVNetIntegration(subnets)
	n.checkBlockSubnets(subnets)
	n.checkPodCapacity(ipv4(pods))
}

func (n network) serviceRanges() []addressRange {
	const noun = "service range"
	ranges, incomplete := n.readRanges("serviceCidr", noun)
	if !incomplete {
		ranges = n.withDefaults(ranges, noun, defaultServiceRange, defaultServiceRange6)
	}
	return slices.DeleteFunc(ranges, func(r addressRange) bool { return !n.checkServiceSize(r) })
}

func (n network) podRanges() []addressRange {
	const noun = "pod range"
	ranges, incomplete := n.readRanges("podCidr", noun)
	if n.model == modelFlat {
		return nil // They are unused, and checkPodSource says so.
	}
	if !incomplete && n.usesPodRange() {
		ranges = n.withDefaults(ranges, noun, defaultPodRange, defaultPodRange6)
	}
	return ranges
}

func (n network) usesPodRange() bool { return n.model == modelOverlay || n.model == modelKubenet }

// withDefaults adds Azure's default for each IP family of the cluster that has no range.
func (n network) withDefaults(ranges []addressRange, noun, default4, default6 string) []addressRange {
	if !slices.ContainsFunc(ranges, addressRange.is4) {
		ranges = append(ranges, n.implied(noun, default4))
	}
	if n.dualStack() && !slices.ContainsFunc(ranges, addressRange.is6) {
		ranges = append(ranges, n.implied(noun, default6))
	}
	return ranges
}

func (n network) dualStack() bool { return n.hasFamily("IPv6") }

func (n network) hasFamily(name string) bool {
	return n.profile.Get("ipFamilies").Any(func(f *tree.Node) bool { return f.Str() == name })
}

func (n network) implied(noun, cidr string) addressRange {
	return addressRange{Prefix: netip.MustParsePrefix(cidr), noun: noun, pos: n.properties.At("networkProfile"), implied: true}
}

// ipv4 returns the IPv4 one of the ranges, or nil.
func ipv4(ranges []addressRange) *addressRange {
	i := slices.IndexFunc(ranges, addressRange.is4)
	if i < 0 {
		return nil
	}
	return &ranges[i]
}

func (n network) readRange(node *tree.Node, noun string) (addressRange, bool) {
	if !node.Is(tree.String) {
		return addressRange{}, false
	}
	prefix, err := netip.ParsePrefix(node.Text)
	if err != nil {
		n.log.Error(code.AKSRange, node.Pos, "the %s %q is not in CIDR form", noun, node.Text).Hint("write it like 10.1.0.0/16 or fd12:3456:789a::/64")
		return addressRange{}, false
	}
	if prefix != prefix.Masked() {
		n.log.Warn(code.AKSRange, node.Pos, "the %s %s does not begin at the start of a /%d", noun, node.Text, prefix.Bits()).Hint("write %s", prefix.Masked())
	}
	return addressRange{Prefix: prefix.Masked(), noun: noun, pos: node.Pos}, true
}

// readRanges reads a field such as podCidr together with its plural, podCidrs.
func (n network) readRanges(key, noun string) (ranges []addressRange, incomplete bool) {
	single := get(n.profile, key)
	plural := get(n.profile, key+"s")
	nodes := plural.Elements()
	if single != nil {
		nodes = append([]*tree.Node{single}, nodes...)
	}
	incomplete = unknown(plural)
	for _, node := range nodes {
		r, ok := n.readRange(node, noun)
		same := slices.IndexFunc(ranges, func(first addressRange) bool { return first.is4() == r.is4() })
		switch {
		case !ok:
			incomplete = true
		case node == single && !r.is4():
			n.log.Error(code.AKSRange, r.pos, "%s takes an IPv4 range, not %s", key, node.Text).Hint("list an IPv4 and an IPv6 range under %ss", key)
			incomplete = true
		case same < 0:
			ranges = append(ranges, r)
			n.checkFamily(r)
		case ranges[same].Prefix != r.Prefix:
			n.log.Error(code.AKSRange, r.pos, "%s is the second of its IP family, after %s", r, ranges[same].Prefix).
				Note(ranges[same].pos, "the first is here").Hint("a cluster has one %s for each IP family, and %s repeats the IPv4 one of %ss", noun, key, key)
		}
	}
	return ranges, incomplete
}

func (n network) checkFamily(r addressRange) {
	families := n.profile.Get("ipFamilies")
	if r.is6() && !families.Any(func(f *tree.Node) bool { return unknown(f) || f.Str() == "IPv6" }) {
		n.log.Warn(code.AKSRange, r.pos, "%s is IPv6, and ipFamilies does not list that", r).Hint("set ipFamilies: [IPv4, IPv6]")
	}
}

// checkServiceSize reports a service range that is too large, and then returns false.
func (n network) checkServiceSize(r addressRange) bool {
	switch {
	case r.is4() && r.Bits() <= 12:
		n.log.Error(code.AKSRange, r.pos, "%s is too large: it must be smaller than /12", r).Hint("use a /13 or smaller; a /16 holds 65,000 Services")
	case r.is6() && r.Bits() < 108:
		n.log.Error(code.AKSRange, r.pos, "%s is too large: for IPv6 it can be no larger than /108", r).Hint("use a /108 or smaller")
	default:
		return true
	}
	return false
}

// readSubnets returns the ranges of the subnets that the cluster uses.
func (n network) readSubnets() []addressRange {
	used := map[string]bool{idKey(n.properties.Get("apiServerAccessProfile", "subnetId")): true}
	incomplete := len(n.pools) == 0
	for _, p := range n.pools {
		for _, key := range []string{"vnetSubnetID", "podSubnetID"} {
			id := get(p.node, key)
			used[idKey(id)] = true
			incomplete = incomplete || refused(id)
		}
	}
	var subnets []addressRange
	for _, item := range n.spec.Get("subnets").Elements() {
		r, ok := n.readRange(item.Get("cidr"), "subnet")
		r.id = item.Get("id")
		switch {
		case !ok || idKey(r.id) == "":
		case used[idKey(r.id)]:
			subnets = append(subnets, r)
		case !incomplete:
			n.log.Warn(code.AKSSubnet, r.id.Pos, "no pool names this subnet, so its range %s is not checked", r.Prefix).
				Hint("give a pool the same ID or !var as its vnetSubnetID or podSubnetID, or remove the entry")
		}
	}
	return subnets
}

func (n network) checkDNSAddress(services []addressRange) {
	node := n.profile.Get("dnsServiceIP")
	service := ipv4(services)
	address, err := netip.ParseAddr(node.Str())
	if node.Is(tree.String) && (err != nil || !address.Is4()) {
		n.log.Error(code.AKSRange, node.Pos, "dnsServiceIP %q is not an IPv4 address", node.Text).Hint("write it like %s", defaultDNSAddress)
		return
	}
	if service == nil || unknown(node) {
		return
	}
	hint := dnsAddressHint(*service)
	switch {
	case node == nil && !service.Contains(netip.MustParseAddr(defaultDNSAddress)):
		n.log.Warn(code.AKSRange, service.pos, "there is no dnsServiceIP, and its default %s is outside %s", defaultDNSAddress, service).Hint("%s", hint)
	case node == nil:
	case !service.Contains(address):
		n.log.Error(code.AKSRange, node.Pos, "dnsServiceIP %s is outside %s", address, service).Hint("%s", hint)
	case address == service.Addr():
		n.log.Error(code.AKSRange, node.Pos, "dnsServiceIP %s is the network address of %s", address, service).Hint("%s", hint)
	case address == service.Addr().Next():
		n.log.Error(code.AKSRange, node.Pos, "dnsServiceIP %s is the first address of %s, which the kubernetes Service takes", address, service).Hint("%s", hint)
	}
}

// dnsAddressHint suggests the tenth address of the service range, which is the convention.
func dnsAddressHint(service addressRange) string {
	tenth := service.Addr()
	for range 10 {
		tenth = tenth.Next()
	}
	hint := fmt.Sprintf("use an address of %s after %s", service.Prefix, service.Addr().Next())
	if service.Contains(tenth) {
		hint = "set dnsServiceIP: " + tenth.String()
	}
	if service.implied {
		hint += ", or set the serviceCidr that you meant"
	}
	return hint
}
