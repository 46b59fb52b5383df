// Package emit lays out the output of a build. Each format has a package below
// this one, and package output writes the files to a folder.
package emit

import (
	"context"
	"slices"

	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/emit/helmchart"
	"github.com/slipway/slipway/internal/emit/helmfile"
	"github.com/slipway/slipway/internal/emit/k0sctl"
	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
)

// Charts returns the files of charts that have no error, and reports a chart that outgrows Helm's limits.
func Charts(ctx context.Context, charts []*chart.Chart, log *report.Log) []output.File {
	return slices.Concat(parallel.Map(charts, func(c *chart.Chart) []output.File {
		if ctx.Err() != nil {
			return nil
		}
		files := helmchart.Files(ctx, c)
		helmchart.CheckSize(c, files, log)
		return output.Under("charts/"+c.Name, files)
	})...)
}

// Clusters returns the files of clusters that have no error, and the copies of their native charts.
func Clusters(clusters []*cluster.Cluster) []output.File {
	native := copyNative(clusters)
	files := parallel.Map(clusters, func(c *cluster.Cluster) []output.File { return clusterFiles(c, native) })
	return append(slices.Concat(files...), native.files...)
}

func clusterFiles(c *cluster.Cluster, native copies) []output.File {
	files := helmfile.Files(c.Spec.Context, helmfileReleases(slices.Concat(c.Releases, c.Uninstalled), native))
	files = append(files, deliveryFiles(c, native)...)
	if aks := c.Platform.AKS; aks != nil {
		files = append(files, output.File{Path: "terraform/main.tf.json", Data: terraform.Module(aks, terraformReleases(c.Releases)...)})
	}
	if metal := c.Platform.Metal; metal != nil {
		if data := k0sctl.File(metal.K0s); data != nil {
			files = append(files, output.File{Path: "k0sctl.yaml", Data: data})
		}
	}
	return output.Under("clusters/"+c.Name, files)
}

// terraformReleases returns the releases that have an !output.
func terraformReleases(releases []*release.Release) []terraform.Release {
	var found []terraform.Release
	for _, r := range releases {
		if _, outputs := values.SplitOutputs(r.Overrides); outputs != nil {
			found = append(found, terraform.Release{Namespace: r.Namespace, Name: r.Name, Outputs: outputs})
		}
	}
	return found
}

func helmfileReleases(releases []*release.Release, native copies) []*helmfile.Release {
	var entries []*helmfile.Release
	converted := map[*release.Release]*helmfile.Release{}
	for _, r := range releases {
		entry := &helmfile.Release{
			Name:              r.Name,
			Namespace:         r.Namespace,
			Chart:             r.Spec.Chart.Value,
			Repository:        r.Spec.Repository.Value,
			Version:           r.Version,
			Folder:            native.folders[r.Helm],
			Timeout:           r.Timeout,
			RollbackOnFailure: r.Spec.RollbackOnFailure,
			Uninstall:         r.Spec.State() == release.Uninstalled,
			CreateNamespace:   r.Spec.CreateNamespace,
			Wait:              r.Spec.Wait,
			NeedsDownload:     r.Chart != nil && r.Chart.NeedsDownload(),
		}
		overrides, outputs := values.SplitOutputs(r.Overrides)
		entry.Outputs = outputs
		entry.OutputName = terraform.OutputName(r.Namespace, r.Name)
		entry.Values, entry.External = values.SplitExternal(overrides)
		var declared *values.Table
		if r.Chart != nil {
			declared = r.Chart.Values
		}
		entry.Guarded = values.Unenforced(overrides, declared)
		for _, need := range r.Needs {
			entry.Needs = append(entry.Needs, converted[need])
		}
		converted[r] = entry
		entries = append(entries, entry)
	}
	return entries
}
