package check

import (
	"cmp"
	"context"

	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/platform/aws/awsrules"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/report"
)

// Entry is a cluster that only Flux or Argo CD describes, so that its nodes are unknown. Its findings go to Log.
type Entry struct {
	*entry.Cluster
	Log *report.Log
}

func (c *checker) checkEntries(ctx context.Context, log *report.Log) {
	// A CRD that is not at hand may be in an unchecked part.
	var ofComplete, ofIncomplete crd.Definitions
	parallel.Each(len(c.Entries), func(i int) {
		one := c.Entries[i]
		if ctx.Err() != nil {
			return
		}
		definitions := &ofComplete
		if one.LacksObjects() {
			definitions = &ofIncomplete
		}
		objects := one.Objects()
		definitions.Recheck(c.ctx, objects, c.crds, c.Kubernetes.Minor, one.Log)
		checkForVersion(objects, c.Kubernetes, one.Log)
		awsrules.Check(objects, false, one.Log)
		layers := &fit.Cluster{Releases: releasesOf(one.Cluster), Incomplete: one.LacksObjects()}
		layers.Platform.Kubernetes = c.Kubernetes
		fit.Check(layers, one.Log)
	})
	ofComplete.ReportMissing(log.Aside())
	ofIncomplete.CountMissing(log.Aside())
}

// releasesOf returns the objects of each applier as package fit takes them. The tools retry, so none needs to come after another.
func releasesOf(c *entry.Cluster) []*fit.Release {
	var releases []*fit.Release
	for _, g := range c.Groups {
		r := &fit.Release{Objects: g.Objects, Foreign: true, Incomplete: g.Incomplete}
		if g.By != nil {
			describeApplier(r, g.By)
		}
		releases = append(releases, r)
		if g.By != nil && g.By.LacksChart {
			releases = append(releases, &fit.Release{Name: g.By.Name, Pos: g.By.Pos(), Unchecked: true})
		}
	}
	return releases
}

func describeApplier(r *fit.Release, by *apply.Applier) {
	r.Namespace = by.Default
	r.CreatesNamespace = by.CreatesNamespace
	r.NamespacePos = cmp.Or(by.Spec.Get("destination", "namespace"), by.Spec.Get("targetNamespace")).At()
	switch {
	case by.Kind.IsArgo():
		r.Installer = fit.ArgoCD
	case by.Kind == apply.HelmRelease && !by.Spec.Get("install", "disableHooks").True():
		r.Installer = fit.Helm
		r.Waits = !by.Spec.Get("install", "disableWait").True()
	default:
		r.Installer = fit.Flux
	}
}
