package fit

import (
	"fmt"
	"slices"

	"github.com/slipway/slipway/internal/platform/pool"
)

// Row is one workload against every pool.
type Row struct {
	Kind, Namespace, Name, Release string
	Cells                          []Cell
}

// Cell is one workload against one pool. Reason continues a sentence about the pool, and is empty for Yes.
type Cell struct {
	Verdict Verdict
	Reason  string
}

// Grid returns a cluster's pools, and a row for each of its workloads.
func Grid(c *Cluster) ([]pool.Pool, []Row) {
	x := newIndex(c, nil)
	pools := x.allPools()
	var rows []Row
	// Pods that ask the same of a node share their cells.
	cells := map[string][]Cell{}
	byPod := slices.ContainsFunc(pools, isFargate)
	for _, w := range x.workloads() {
		d := x.demandsOf(w)
		key := fmt.Sprint(d.incomplete, d.signature(byPod))
		if cells[key] == nil {
			for i := range pools {
				o := x.newMatcher().match(&d, &pools[i])
				cells[key] = append(cells[key], Cell{o.verdict, o.reason})
			}
		}
		rows = append(rows, Row{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Release: w.release.Name, Cells: cells[key]})
	}
	return pools, rows
}
