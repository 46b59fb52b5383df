package fit

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
)

// Overview is a cluster's pools and workloads, in a size that grows only as they do.
type Overview struct {
	Pools     []Usage
	Workloads []Reach
}

// Usage says how full a pool is.
type Usage struct {
	*pool.Pool
	// Sizes are the known ones of its machines.
	Sizes []string
	// Resources has those that its nodes are known to have.
	Resources []Use
}

// Use is one resource of a pool.
type Use struct {
	Name corev1.ResourceName
	// Allocatable is what one node has, at its smallest size, and Daemons what DaemonSets take of that.
	Allocatable, Daemons int64
	// Requested is the pool's share of what the other workloads ask for.
	Requested int64
}

// Reach is one workload, with the pools that may take it.
type Reach struct {
	Kind, Namespace, Name, Release string
	// Pools has the names of the first few, and Count says how many there are. It is -1 if that is not known.
	Pools []string
	Count int
}

// maxNamed is the most pools that a Reach names.
const maxNamed = 4

// Survey returns the overview of a cluster.
func Survey(c *Cluster) Overview {
	x := newIndex(c, report.New())
	p := x.newPlacement()
	var overview Overview
	for _, w := range x.workloads() {
		overview.Workloads = append(overview.Workloads, p.describe(w))
	}
	requested := p.share(p.weigh())
	for i := range p.pools {
		overview.Pools = append(overview.Pools, usageOf(&p.pools[i], p.daemons[i], requested[i]))
	}
	return overview
}

// describe also adds the workload to the tenants.
func (p *placement) describe(w workload) Reach {
	found := Reach{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Release: w.release.Name, Count: -1}
	d := p.demandsOf(w)
	if d.incomplete {
		return found
	}
	r := p.addTenant(&d)
	if p.list(r) {
		found.Count = len(r.fits)
		for _, f := range r.fits[:min(len(r.fits), maxNamed)] {
			found.Pools = append(found.Pools, f.Name)
		}
	}
	return found
}

// share spreads the requests of lasting workloads over their pools, in proportion to what each has at its largest.
func (p *placement) share(tenants []*tenant) map[int]pool.Amounts {
	var reaches []*reach
	needs := map[*reach]pool.Amounts{}
	for _, t := range tenants {
		if needs[t.reach] == nil {
			needs[t.reach] = pool.Amounts{}
			reaches = append(reaches, t.reach)
		}
		for name, amount := range t.requests {
			needs[t.reach][name] = sum(needs[t.reach][name], product(amount, t.replicas.Least))
		}
	}
	shares := map[int]pool.Amounts{}
	for _, r := range reaches {
		for name, amount := range needs[r] {
			weights := make([]float64, len(r.fits))
			var whole float64
			for i, f := range r.fits {
				weights[i] = float64(leastOf(f.Sizes(), name)) * float64(max(f.Count.Most, f.Count.Least, 1))
				whole += weights[i]
			}
			for i, f := range r.fits {
				if shares[f.index] == nil {
					shares[f.index] = pool.Amounts{}
				}
				if whole > 0 {
					shares[f.index][name] = sum(shares[f.index][name], int64(math.Round(float64(amount)*weights[i]/whole)))
				}
			}
		}
	}
	return shares
}

// leastOf returns what the smallest of some machines has of a resource, and 0 if that is not known.
func leastOf(machines []pool.Machine, name corev1.ResourceName) int64 {
	return slices.MinFunc(machines, func(a, b pool.Machine) int { return cmp.Compare(a.Allocatable[name], b.Allocatable[name]) }).Allocatable[name]
}

func usageOf(p *pool.Pool, daemons, requested pool.Amounts) Usage {
	usage := Usage{Pool: p}
	machines := p.Sizes()
	for _, m := range machines {
		if m.Size != "" {
			usage.Sizes = append(usage.Sizes, m.Size)
		}
	}
	if len(usage.Sizes)+len(p.Allocatable) == 0 {
		return usage // A NodePool's bounds are no size.
	}
	for _, name := range namesIn(machines[0].Allocatable) {
		if has := leastOf(machines, name); has > 0 && name != pool.AzureDisks {
			usage.Resources = append(usage.Resources, Use{Name: name, Allocatable: has, Daemons: daemons[name], Requested: requested[name]})
		}
	}
	return usage
}
