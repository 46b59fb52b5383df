package emit

import (
	"cmp"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/cluster/delivery"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/emit/gitops"
	"github.com/slipway/slipway/internal/emit/output"
)

// deliveryFiles returns a cluster's releases for Flux or Argo CD, if either delivers them.
func deliveryFiles(c *cluster.Cluster, native copies) []output.File {
	if c.Spec.Delivery.Flux != nil {
		return output.Under(delivery.FluxFolder, fluxOf(c).Files(deliveredReleases(c.Releases, native)))
	}
	a := c.Spec.Delivery.ArgoCD
	if a == nil {
		return nil
	}
	argo := gitops.ArgoCD{
		Cluster:     c.Name,
		RepoURL:     a.RepoURL.Value,
		Revision:    a.RevisionOrDefault(),
		Output:      a.Output(),
		Namespace:   a.Namespace.Value,
		Project:     a.Project.Value,
		Destination: a.Destination.Value,
	}
	return output.Under(delivery.ArgoCDFolder, argo.Files(deliveredReleases(c.Releases, native)))
}

// ValuesSecret returns the namespace/name of the Secret that Flux reads for a release, and its keys. There may be none.
func ValuesSecret(c *cluster.Cluster, r *release.Release) (secret string, keys []string) {
	if c.Spec.Delivery.Flux == nil {
		return "", nil
	}
	delivered := deliveredReleases([]*release.Release{r}, copies{})[0]
	return fluxOf(c).ObjectNamespace() + "/" + delivered.Secret, delivered.SecretKeys()
}

func fluxOf(c *cluster.Cluster) gitops.Flux {
	f := c.Spec.Delivery.Flux
	return gitops.Flux{
		Cluster:   c.Name,
		RepoURL:   f.RepoURL.Value,
		Revision:  f.RevisionOrDefault(),
		Output:    f.Output(),
		Namespace: f.Namespace.Value,
		SecretRef: f.SecretRef.Value,
	}
}

func deliveredReleases(releases []*release.Release, native copies) []*gitops.Release {
	var entries []*gitops.Release
	converted := map[*release.Release]*gitops.Release{}
	for _, r := range releases {
		overrides, outputs := values.SplitOutputs(r.Overrides)
		written, external := values.SplitExternal(overrides)
		entry := &gitops.Release{
			Name:              r.Name,
			Namespace:         r.Namespace,
			Chart:             r.Spec.Chart.Value,
			Repository:        r.Spec.Repository.Value,
			Version:           r.Version,
			Folder:            cmp.Or(native.folders[r.Helm], "charts/"+r.Spec.Chart.Value),
			Values:            written,
			Secret:            r.Spec.ValuesSecret.Value,
			HasExternal:       len(external) > 0,
			HasOutputs:        outputs != nil,
			CreateNamespace:   r.Spec.CreateNamespace,
			Wait:              r.Spec.Wait,
			RollbackOnFailure: r.Spec.RollbackOnFailure,
			Timeout:           r.Timeout,
		}
		for _, need := range r.Needs {
			entry.Needs = append(entry.Needs, converted[need])
		}
		converted[r] = entry
		entries = append(entries, entry)
	}
	return entries
}
