package azure

import (
	"net/netip"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
)

// checkReserved reports the ranges that overlap one that AKS keeps for itself.
func (n network) checkReserved(ranges []addressRange) {
	reserved := []string{"169.254.0.0/16", "192.0.2.0/24", "172.30.0.0/16", "172.31.0.0/16"}
	for _, r := range ranges {
		i := slices.IndexFunc(reserved, func(cidr string) bool { return r.Overlaps(netip.MustParsePrefix(cidr)) })
		if i >= 0 {
			n.log.Error(code.AKSOverlap, r.pos, "%s overlaps %s, which AKS keeps for itself", r, reserved[i]).
				Hint("avoid %s", display.And(reserved))
		}
	}
}

// checkOverlaps checks the service and pod ranges against each other and against the subnets.
func (n network) checkOverlaps(own, subnets []addressRange) {
	for i, r := range own {
		// A range that covers many subnets is one mistake, so only the first is reported.
		for _, other := range slices.Concat(own[:i], subnets) {
			if r.Overlaps(other.Prefix) {
				n.reportOverlap(r, other)
				break
			}
		}
	}
}

// checkSubnetsApart checks the subnets against each other. It sorts them.
func (n network) checkSubnetsApart(subnets []addressRange) {
	slices.SortStableFunc(subnets, func(a, b addressRange) int { return a.Addr().Compare(b.Addr()) })
	for i := 1; i < len(subnets); i++ {
		earlier := subnets[i-1]
		later := subnets[i]
		if earlier.implied || later.implied || mayBeOneSubnet(earlier, later) {
			continue
		}
		if earlier.Overlaps(later.Prefix) {
			n.reportOverlap(later, earlier)
		}
	}
}

// mayBeOneSubnet reports whether two entries may list one subnet twice, perhaps through two variables.
func mayBeOneSubnet(a, b addressRange) bool {
	return a.Prefix == b.Prefix && (IsVariable(a.id) || IsVariable(b.id) || idKey(a.id) == idKey(b.id))
}

func (n network) reportOverlap(r, other addressRange) {
	if r.implied {
		r, other = other, r // The finding goes where something was written.
	}
	severity := r.severity()
	if other.severity() == diag.Warning {
		severity = diag.Warning
	}
	f := n.log.Add(severity, code.AKSOverlap, r.pos, "%s overlaps %s", r, other)
	switch {
	case !other.implied:
		f.Note(other.pos, "%s is set here", other).Hint("move one of them: service, pod and subnet ranges must be apart")
	case other.is6():
		f.Hint("list IPv6 ranges that are free under networkProfile.podCidrs and serviceCidrs")
	case other.noun == "service range":
		f.Hint("set networkProfile.serviceCidr and dnsServiceIP to a range that is free")
	case other.noun == "pod range":
		f.Hint("set networkProfile.podCidr to a range that is free")
	default:
		f.Hint("move it, or give the pools a vnetSubnetID")
	}
}
