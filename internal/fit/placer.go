package fit

import (
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/platform/pool"
)

// Placer says where workloads may run, for pools that the cluster has or once had.
type Placer struct {
	x     *index
	pools *poolIndex
}

// NewPlacer returns the Placer of a cluster.
func NewPlacer(c *Cluster) Placer {
	x := newIndex(c, nil)
	return Placer{x, x.indexPools()}
}

// HasPools reports whether the cluster has any, with those that its objects declare.
func (p Placer) HasPools() bool { return len(p.pools.pools) > 0 }

// Places is MayRun for all of the cluster's pools.
func (p Placer) Places(o *kube.Object) bool { return p.pools.reachOf(p.demandsOf(o)).runs }

func (p Placer) demandsOf(o *kube.Object) *demands {
	_, template := o.Pod()
	return new(p.x.demandsOf(workload{member{o, &Release{}}, template}))
}

// MayRun reports whether the labels and taints of one of the pools may admit a workload's pods.
func (p Placer) MayRun(o *kube.Object, pools []pool.Pool) bool {
	return p.x.newMatcher().firstFit(p.demandsOf(o), pools) >= 0
}
