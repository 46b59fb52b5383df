package check

import (
	"cmp"
	"maps"

	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/fit"
)

// layersOf returns a cluster as package fit takes it.
func layersOf(c *cluster.Cluster) *fit.Cluster {
	layers := &fit.Cluster{Pos: c.Pos, Platform: c.Platform.Platform, Provides: c.Spec.Provides, Incomplete: c.ObjectsIncomplete}
	converted := map[*release.Release]*fit.Release{}
	for _, r := range c.Releases {
		layer := &fit.Release{Name: r.Name, Pos: r.Pos, Objects: r.Objects, OwnedCRDs: r.TemplatedCRDs, After: map[*fit.Release]bool{}}
		layer.Installer = fit.Helm
		layer.Namespace = r.Namespace
		layer.NamespacePos = cmp.Or(r.Spec.Namespace.Pos, r.Pos)
		layer.CreatesNamespace = r.Spec.CreateNamespace
		layer.Waits = r.Spec.Wait || r.Spec.RollbackOnFailure
		if r.Chart != nil {
			layer.Versions = r.Chart.Versions()
		}
		layer.Foreign = r.Helm != nil
		layer.Incomplete = layer.Foreign && r.Incomplete
		layer.Unchecked = r.Spec.Repository.Set() && r.Helm == nil && !r.Spec.Manifests.Set()
		// Releases are in order of installation, so what it needs has been converted.
		for _, need := range r.Needs {
			layer.After[converted[need]] = true
			maps.Copy(layer.After, converted[need].After)
		}
		converted[r] = layer
		layers.Releases = append(layers.Releases, layer)
	}
	if c.Applied != nil {
		layers.Releases = append(layers.Releases, releasesOf(c.Applied)...)
	} else if len(c.Included) > 0 {
		layers.Releases = append(layers.Releases, &fit.Release{Objects: c.Included, Foreign: true})
	}
	return layers
}
