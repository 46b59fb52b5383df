package fit

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
)

// estate is a set of pools, with the workloads that may run on just those.
type estate struct {
	pools   []fitting
	set     *big.Int
	tenants []*tenant
}

// maxEstates bounds the sets of pools that are compared with each other. Past it, each counts only its own workloads.
const maxEstates = 256

// checkTotals checks that each set of pools has enough of each resource for the workloads that can run nowhere else.
func (p *placement) checkTotals(tenants []*tenant) {
	estates := estatesOf(tenants)
	nested := len(estates) <= maxEstates
	if nested && len(estates) > 1 {
		estates = append(estates, unionOf(estates))
	}
	slices.SortStableFunc(estates, func(a, b *estate) int { return cmp.Compare(len(a.pools), len(b.pools)) })
	for _, outer := range estates {
		inside := slices.Clone(outer.tenants)
		for i := 0; nested && i < len(estates); i++ {
			if inner := estates[i]; inner != outer && new(big.Int).AndNot(inner.set, outer.set).Sign() == 0 {
				inside = append(inside, inner.tenants...)
			}
		}
		p.checkTotal(outer, slices.DeleteFunc(inside, func(t *tenant) bool { return t.reported }))
	}
}

// estatesOf groups the workloads whose pools are all bounded.
func estatesOf(tenants []*tenant) []*estate {
	var estates []*estate
	byReach := map[*reach]*estate{}
	bySet := map[string]*estate{}
	for _, t := range tenants {
		e, seen := byReach[t.reach]
		if !seen && !slices.ContainsFunc(t.reach.fits, func(f fitting) bool { return mostNodes(f.Pool) == plenty }) {
			var key []byte
			for _, f := range t.reach.fits {
				key = binary.AppendUvarint(key, uint64(f.index))
			}
			e = bySet[string(key)]
			if e == nil {
				e = &estate{pools: t.reach.fits}
				bySet[string(key)] = e
				estates = append(estates, e)
			}
		}
		byReach[t.reach] = e
		if e != nil {
			e.tenants = append(e.tenants, t)
		}
	}
	for _, e := range estates[:min(len(estates), maxEstates)] {
		e.set = new(big.Int)
		for _, f := range e.pools {
			e.set.SetBit(e.set, f.index, 1)
		}
	}
	return estates
}

func unionOf(estates []*estate) *estate {
	all := &estate{set: new(big.Int)}
	for _, e := range estates {
		for _, f := range e.pools {
			if all.set.Bit(f.index) == 0 {
				all.set.SetBit(all.set, f.index, 1)
				all.pools = append(all.pools, f)
			}
		}
	}
	return all
}

func (p *placement) checkTotal(e *estate, tenants []*tenant) {
	if len(tenants) < 2 {
		return
	}
	needs := pool.Amounts{}
	for _, t := range tenants {
		for name, amount := range t.requests {
			needs[name] = sum(needs[name], product(amount, t.replicas.Least))
		}
	}
	shapes := p.shapesOf(&reach{demands: &demands{}, fits: e.pools})
	for _, name := range namesIn(needs) {
		var has int64
		for _, shape := range shapes {
			has = sum(has, product(shape.most(name), shape.nodes))
		}
		if needs[name] > has {
			p.reportTotal(e, tenants, name, needs[name], has)
			return
		}
	}
}

func (p *placement) reportTotal(e *estate, tenants []*tenant, name corev1.ResourceName, needs, has int64) {
	share := func(t *tenant) int64 { return product(t.requests[name], t.replicas.Least) }
	slices.SortStableFunc(tenants, func(a, b *tenant) int { return cmp.Compare(share(b), share(a)) })
	// If the others may go elsewhere, or shrink, there may be room after all.
	blamed := tenants[0]
	if i := slices.IndexFunc(tenants, func(t *tenant) bool { return p.isInDoubt(t, name) }); i >= 0 && needs-share(tenants[i]) <= has {
		blamed = tenants[i]
	}
	var names []string
	for _, f := range e.pools {
		names = append(names, f.Name)
	}
	noun := e.pools[0].Noun
	if len(names) > 1 {
		noun += "s"
	}
	finding := p.reportRoom(blamed, name, code.Capacity, blamed.replicas.Pos, "the workloads that can run only on %s %s need %s, and at most there is room for %s",
		noun, display.Some(names, 4), amountOf(name, needs), FormatAmount(name, has)).
		Note(e.pools[0].Count.Pos, "%s %s has at most %s", e.pools[0].Noun, e.pools[0].Name, display.Count(int(e.pools[0].Count.Most), "node")).
		Hint("lower the replicas or the requests, or let the pools have more nodes; slipway fit shows how full each is")
	for i, t := range tenants {
		t.reported = true
		if i < 4 && share(t) > 0 {
			finding.Note(t.namePos(), "%s needs %s for %s", t, FormatAmount(name, share(t)), display.Count(int(t.replicas.Least), "replica"))
		}
	}
}
