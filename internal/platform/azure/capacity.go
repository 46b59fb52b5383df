package azure

import (
	"fmt"
	"math/bits"
	"net/netip"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
)

const (
	// keptByAzure is the number of addresses that Azure reserves in every subnet.
	keptByAzure = 5
	// flatPods is the default maxPods if pods share the nodes' subnet.
	flatPods = 30
	// podSubnetPods is the default maxPods if pods have a subnet of their own.
	podSubnetPods = 110
	// blockSize is the unit in which static block allocation gives a node addresses.
	blockSize = 16
	// maxNotes is the most pools that one finding has notes for.
	maxNotes = 8
)

// demand is how much of a range each node of a pool takes.
type demand struct {
	pool    *agentPool
	perNode int64
	// why spells perNode out, for the note.
	why string
	// onDemand says that addresses are taken only as pods start, not when the node does.
	onDemand bool
}

// total adds up the demands of pools at their largest. Azure insists on the
// certain part. All adds on-demand addresses, and the extra nodes of an upgrade.
func total(demands []demand) (certain, all int64) {
	for _, d := range demands {
		if !d.onDemand {
			certain += d.pool.size.most * d.perNode
		}
		all += (d.pool.size.most + d.pool.surge()) * d.perNode
	}
	return certain, all
}

// explain adds a note with each pool's share.
func explain(f *report.Finding, demands []demand, surge bool) {
	for _, d := range demands[:min(len(demands), maxNotes)] {
		count := d.pool.size.most
		nodes := countNodes(count)
		key := "count"
		if d.pool.autoscaled() {
			key = "maxCount"
		}
		extra := d.pool.surge()
		if surge && extra > 0 {
			count += extra
			nodes = fmt.Sprintf("(%s + %d in an upgrade)", nodes, extra)
		}
		f.Note(d.pool.node.At(key), "%s takes %s × %s = %d", d.pool, nodes, d.why, count*d.perNode)
	}
}

// prefixFor returns the length of the smallest IPv4 prefix that holds so many addresses.
func prefixFor(addresses int64) int { return max(32-bits.Len64(uint64(addresses-1)), 0) }

// subnetDemands returns what the pools take of each subnet, by idKey.
func (n network) subnetDemands() map[string][]demand {
	demands := map[string][]demand{}
	for _, p := range n.pools {
		if p.size == nil {
			continue
		}
		podSubnet := p.node.Get("podSubnetID")
		nodes := demand{pool: p, perNode: 1, why: "1 address"}
		switch {
		case n.model != modelFlat || p.maxPods == podsUnknown:
		case podSubnet == nil:
			pods := p.maxPodsOr(flatPods)
			nodes.perNode = pods + 1
			nodes.why = fmt.Sprintf("(%d pods + 1)", pods)
		default:
			pods := p.maxPodsOr(podSubnetPods)
			taken := demand{pool: p, perNode: pods, why: fmt.Sprintf("%d pods", pods), onDemand: true}
			if p.node.Get("podIPAllocationMode").Str() == "StaticBlock" {
				// concepts-network-azure-cni-pod-subnet.md: whole blocks, of which the node takes one address.
				blocks := divideUp(pods+1, blockSize)
				taken.perNode = blocks * blockSize
				taken.why = fmt.Sprintf("%d blocks of %d", blocks, blockSize)
			}
			key := idKey(podSubnet)
			demands[key] = append(demands[key], taken)
		}
		key := idKey(p.node.Get("vnetSubnetID"))
		demands[key] = append(demands[key], nodes)
	}
	return demands
}

func (p *agentPool) maxPodsOr(byDefault int64) int64 {
	if p.maxPods == podsUnset {
		return byDefault
	}
	return p.maxPods
}

// usableAddresses returns the IPv4 addresses of each subnet, by idKey. A subnet's ranges add up.
func usableAddresses(subnets []addressRange) map[string]int64 {
	type listing struct {
		key    string
		prefix netip.Prefix
	}
	capacity := map[string]int64{}
	counted := map[listing]bool{}
	for _, s := range subnets {
		l := listing{key: idKey(s.id), prefix: s.Prefix}
		if s.is4() && !counted[l] {
			counted[l] = true
			capacity[l.key] += max(int64(1)<<(32-s.Bits())-keptByAzure, 0)
		}
	}
	return capacity
}

// checkSubnetCapacity counts only IPv4, since an Azure subnet's IPv6 range is always a /64.
func (n network) checkSubnetCapacity(subnets []addressRange) {
	if len(subnets) == 0 {
		return
	}
	capacity := usableAddresses(subnets)
	demands := n.subnetDemands()
	for _, s := range subnets {
		key := idKey(s.id)
		has, pending := capacity[key]
		if !pending || !s.is4() {
			continue
		}
		delete(capacity, key) // A subnet with several ranges is reported at its first.
		certain, all := total(demands[key])
		fits := prefixFor(certain + keptByAzure)
		roomy := prefixFor(all + keptByAzure)
		switch {
		case certain > has:
			f := n.log.Error(code.AKSCapacity, s.pos, "%s needs %d addresses, has %d; use a /%d", s, certain, has, fits).
				Hint("or lower the pools' node counts or maxPods; Azure keeps %d addresses of every subnet", keptByAzure)
			if roomy < fits {
				f.Hint("a /%d also leaves room for upgrades, which need %d; or lower the pools' node counts or maxPods", roomy, all)
			}
			explain(f, demands[key], false)
		case all > has:
			f := n.log.Warn(code.AKSCapacity, s.pos, "with full pools in an upgrade, %s needs %d addresses, has %d; use a /%d", s, all, has, roomy).
				Hint("or lower the pools' node counts, maxPods or maxSurge")
			explain(f, demands[key], true)
		}
	}
}

// checkPodCapacity checks that the pod range has a /24 for each node.
func (n network) checkPodCapacity(pods *addressRange) {
	if pods == nil || !n.usesPodRange() {
		return
	}
	var demands []demand
	for _, p := range n.pools {
		if p.size != nil {
			demands = append(demands, demand{pool: p, perNode: 1, why: "one /24"})
		}
	}
	has := int64(1) << (32 - pods.Bits()) / 256
	certain, all := total(demands)
	const hint = "or lower the pools' node counts"
	switch {
	case certain > has:
		severity := pods.severity()
		if n.model == modelKubenet {
			severity = diag.Warning
		}
		f := n.log.Add(severity, code.AKSCapacity, pods.pos, "%s needs a /24 for each of %s, has %d; use a /%d",
			pods, countNodes(certain), has, prefixFor(certain*256)).Hint(hint)
		explain(f, demands, false)
	case all > has:
		f := n.log.Warn(code.AKSCapacity, pods.pos, "with full pools in an upgrade, %s needs a /24 for each of %d nodes, has %d; use a /%d",
			pods, all, has, prefixFor(all*256)).Hint(hint + " or maxSurge")
		explain(f, demands, true)
	}
}
