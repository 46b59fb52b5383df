package slipway

import "github.com/slipway/slipway/internal/fit"

// Survey is a short form of a [Grid]. A grid has a cell for each workload and pool, and this grows only as they do.
type Survey struct {
	Cluster string
	// Pools is how many the cluster has.
	Pools     int
	Workloads []Reach
	Usage     []PoolUsage
}

// Reach is a workload, with the pools that may take it.
type Reach struct {
	Kind, Namespace, Name string
	// Pools is how many there are, or -1 where that is not known. First has the names of the first few.
	Pools int
	First []string
}

// PoolUsage says how full a pool is.
type PoolUsage struct {
	Pool string `json:"pool"`
	// Sizes are those that its machines may have, such as m6i.xlarge.
	Sizes []string `json:"sizes,omitempty"`
	// MinNodes and MaxNodes bound its nodes. MaxNodes is -1 where the files set no bound.
	MinNodes  int64           `json:"minNodes"`
	MaxNodes  int64           `json:"maxNodes"`
	Resources []ResourceUsage `json:"resources"`
}

// ResourceUsage is one resource of a pool. CPU is in thousandths of a core, memory in bytes, and the rest in pieces.
type ResourceUsage struct {
	Name string `json:"name"`
	// Allocatable is what one node of the pool's smallest size has, and DaemonSets what those take of it.
	Allocatable int64 `json:"allocatable"`
	DaemonSets  int64 `json:"daemonSets"`
	// Requested is the pool's share of the other workloads that keep running, at their fewest replicas.
	// A workload is shared out among its pools in proportion to what they have at their largest.
	Requested int64 `json:"requested"`
}

// Survey returns that of each cluster that was compiled.
func (r *Result) Survey() []Survey {
	var surveys []Survey
	for i, c := range r.fleet.Clusters {
		overview := fit.Survey(r.fleet.Layers[i])
		survey := Survey{Cluster: c.Name, Pools: len(overview.Pools), Usage: usageIn(overview)}
		for _, w := range overview.Workloads {
			survey.Workloads = append(survey.Workloads, Reach{w.Kind, w.Namespace, w.Name, w.Count, w.Pools})
		}
		surveys = append(surveys, survey)
	}
	return surveys
}

func usageIn(overview fit.Overview) []PoolUsage {
	var all []PoolUsage
	for _, p := range overview.Pools {
		usage := PoolUsage{Pool: p.Name, Sizes: p.Sizes, MinNodes: p.Count.Least, MaxNodes: -1}
		if p.Count.Bounded {
			usage.MaxNodes = p.Count.Most
		}
		for _, use := range p.Resources {
			usage.Resources = append(usage.Resources, ResourceUsage{string(use.Name), use.Allocatable, use.Daemons, use.Requested})
		}
		if len(usage.Resources) > 0 {
			all = append(all, usage)
		}
	}
	return all
}
