package check

import (
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/report"
)

// checkIdentities follows the workload identities of an AKS cluster to their ServiceAccounts.
func checkIdentities(one *cluster.Cluster, layers *fit.Cluster, log *report.Log) {
	if one.Platform.AKS == nil {
		return
	}
	workloads := azure.Workloads{Provided: layers.Provides.Objects, Incomplete: layers.Incomplete}
	for i, layer := range layers.Releases {
		installed := azure.Installed{Objects: layer.Objects}
		// The layers begin with the cluster's releases.
		if i < len(one.Releases) {
			installed.Values = one.Releases[i].Overrides
		}
		workloads.Releases = append(workloads.Releases, installed)
		workloads.Incomplete = workloads.Incomplete || layer.Incomplete || layer.Unchecked
	}
	one.Platform.AKS.CheckAccounts(workloads, log)
}
