package fit

import (
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/platform/pool"
)

// Placer says where workloads may run, for pools that the cluster has or once had.
type Placer struct{ x *index }

// NewPlacer returns the Placer of a cluster.
func NewPlacer(c *Cluster) Placer { return Placer{newIndex(c, nil)} }

// Pools returns the cluster's pools, with those that its objects declare.
func (p Placer) Pools() []pool.Pool { return p.x.allPools() }

// MayRun reports whether the labels and taints of one of the pools may admit a workload's pods.
func (p Placer) MayRun(o *kube.Object, pools []pool.Pool) bool {
	_, template := o.Pod()
	d := p.x.demandsOf(workload{member{o, &Release{}}, template})
	return p.x.newMatcher().firstFit(&d, pools) >= 0
}
