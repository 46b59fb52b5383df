package slipway

import (
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/fit"
)

// Grid is the workloads of one cluster against its node pools.
type Grid struct {
	Cluster   string     `json:"cluster"`
	Pools     []string   `json:"pools"`
	Workloads []Workload `json:"workloads"`
	// Usage has the pools whose machines are of a known size.
	Usage []PoolUsage `json:"usage,omitempty"`
}

// Workload is an object that makes pods.
type Workload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Release is empty for a plain manifest.
	Release string `json:"release,omitempty"`
	// Placements has one entry for each of the grid's pools, in their order.
	Placements []Placement `json:"placements"`
}

// Placement says whether a workload can run on a pool.
type Placement struct {
	Verdict Verdict `json:"verdict"`
	// Reason continues a sentence about the pool, and is empty where the workload fits.
	Reason string `json:"reason,omitempty"`
}

// Verdict is the answer of a Placement.
type Verdict string

// The verdicts.
const (
	Fits Verdict = "yes"
	// MayFit depends on something that cannot be known offline, such as a node's architecture.
	MayFit     Verdict = "maybe"
	DoesNotFit Verdict = "no"
)

// Fit returns the grid of each cluster that was compiled. If the fleet has errors, it shows all that could be worked out.
func (r *Result) Fit() []Grid {
	grids := []Grid{}
	for i, c := range r.fleet.Clusters {
		grids = append(grids, gridOf(c.Name, r.fleet.Layers[i]))
	}
	return grids
}

func gridOf(name string, layers *fit.Cluster) Grid {
	verdicts := map[fit.Verdict]Verdict{fit.Yes: Fits, fit.Maybe: MayFit, fit.No: DoesNotFit}
	grid := Grid{Cluster: name, Pools: []string{}, Workloads: []Workload{}, Usage: usageIn(fit.Survey(layers))}
	pools, rows := fit.Grid(layers)
	for _, p := range pools {
		grid.Pools = append(grid.Pools, p.Name)
	}
	for _, row := range rows {
		w := Workload{row.Kind, row.Namespace, row.Name, row.Release, make([]Placement, len(row.Cells))}
		for i, cell := range row.Cells {
			w.Placements[i] = Placement{verdicts[cell.Verdict], cell.Reason}
		}
		grid.Workloads = append(grid.Workloads, w)
	}
	return grid
}

// Fit returns the grid of one cluster, or of each where cluster is empty. With
// ErrInput it still returns all that could be worked out.
func (f *Fleet) Fit(cluster string, opts Options) ([]Grid, diag.List, error) {
	r, err := f.compileFor(cluster, opts, purpose{})
	if r == nil {
		return nil, nil, err
	}
	return r.Fit(), r.Report().Diagnostics, err
}
