// Package check applies the rules that need more than one object: to each cluster, to the
// clusters together, and to the objects that no cluster has. The rules themselves live
// with what they know: kube, platform and fit.
package check

import (
	"context"
	"slices"

	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/kube/podsecurity"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/platform/aws/awsrules"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
)

// Input is a compiled fleet.
type Input struct {
	Clusters []*cluster.Cluster
	Charts   []*chart.Chart
	// Released are the charts that some cluster installs, even one that is not among Clusters.
	Released []*chart.Chart
	// Plain are the manifests of no chart. DeployPlain checks them as if they were in each of Clusters.
	Plain       manifest.Set
	DeployPlain bool
	// Roots are the kustomize roots that no cluster has. Spare are definitions from those that were not built.
	Roots []Root
	Spare []*kube.Object
	// Entries are the clusters that only Flux or Argo CD describes. IsGitOps says that one of those deploys
	// some of the input, so that what they do not come to is spare, and its CRDs are not expected.
	Entries  []Entry
	IsGitOps bool
	// CRDs are further definitions, which win over those of the fleet.
	CRDs []*kube.Object
	// Kubernetes is the version for the objects that no cluster has.
	Kubernetes version.Target
}

type checker struct {
	Input
	ctx         context.Context
	definitions crd.Definitions
	// crds are all that are at hand, for a custom resource whose own cluster has none.
	crds []*kube.Object
}

// Fleet checks a fleet, and returns the layers of each cluster as they were checked. Once ctx is done it skips the rest.
func Fleet(ctx context.Context, in Input, log *report.Log) []*fit.Cluster {
	c := &checker{Input: in, ctx: ctx, crds: gatherCRDs(in)}
	layers := parallel.Map(in.Clusters, func(one *cluster.Cluster) *fit.Cluster {
		if ctx.Err() != nil {
			return nil
		}
		return c.checkCluster(one, log.For(one.Name))
	})
	azure.CheckFleet(onAKS(in.Clusters), log)
	c.checkChartDefaults(ctx, log)
	if !in.DeployPlain && ctx.Err() == nil {
		c.checkPlain(log)
	}
	c.definitions.ReportMissing(log)
	c.checkRoots(ctx, log)
	c.checkEntries(ctx, log)
	return layers
}

func (c *checker) checkCluster(one *cluster.Cluster, log *report.Log) *fit.Cluster {
	layers := layersOf(one)
	if one.Incomplete {
		return layers
	}
	if c.DeployPlain && len(c.Plain.Objects) > 0 {
		layers.Releases = append(layers.Releases, &fit.Release{Objects: c.Plain.Objects})
		layers.Incomplete = layers.Incomplete || c.Plain.Incomplete
	}
	var objects []*kube.Object
	for _, r := range layers.Releases {
		objects = append(objects, r.Objects...)
	}
	parallel.Do(func() {
		if one.Platform.Cloud != "" {
			fit.Check(layers, log)
		}
	}, func() {
		c.definitions.Recheck(c.ctx, objects, c.crds, one.Platform.Kubernetes.Minor, log)
		checkForVersion(objects, one.Platform.Kubernetes, log)
		awsrules.Check(objects, true, log)
	})
	checkIdentities(one, layers, log)
	return layers
}

// checkForVersion applies the rules whose verdict depends on the version of Kubernetes.
func checkForVersion(objects []*kube.Object, target version.Target, log *report.Log) {
	kube.CheckServed(objects, target, log)
	podsecurity.Check(objects, target, log)
}

// checkChartDefaults checks what each chart gives with no values, unless a release gives just that.
func (c *checker) checkChartDefaults(ctx context.Context, log *report.Log) {
	checked := map[*chart.Chart]bool{}
	for _, one := range c.Clusters {
		for _, r := range one.Releases {
			checked[r.Chart] = checked[r.Chart] || r.SameAsDefaults
		}
	}
	released := map[*chart.Chart]bool{}
	for _, one := range c.Released {
		released[one] = true
	}
	parallel.Each(len(c.Charts), func(i int) {
		one := c.Charts[i]
		if checked[one] || ctx.Err() != nil {
			return
		}
		objects := one.Defaults.Objects
		c.definitions.Recheck(c.ctx, objects, c.crds, c.Kubernetes.Minor, log)
		// A released chart is for its clusters' versions, not for the one that is assumed.
		if !released[one] || failsInEveryVersion(objects) {
			checkForVersion(objects, c.Kubernetes, log)
		}
		awsrules.Check(objects, true, log)
		alone := fit.Alone{Release: &fit.Release{Objects: objects, Installer: fit.Helm, Versions: one.Versions()}, Sort: fit.Chart, Kubernetes: c.Kubernetes}
		if released[one] {
			alone.Sort = fit.Defaults
		}
		fit.CheckAlone(alone, log)
	})
}

func failsInEveryVersion(objects []*kube.Object) bool {
	for minor := version.Oldest; minor <= version.Newest; minor++ {
		trial := report.New()
		checkForVersion(objects, version.Target{Minor: minor}, trial)
		if !trial.Failed() {
			return false
		}
	}
	return true
}

// checkPlain checks manifests that may be meant for different clusters, so two of one name do not clash.
func (c *checker) checkPlain(log *report.Log) {
	objects := c.Plain.Objects
	if c.IsGitOps {
		var spare crd.Definitions
		spare.Recheck(c.ctx, objects, c.crds, c.Kubernetes.Minor, log)
		spare.CountMissing(log)
	} else {
		c.definitions.Recheck(c.ctx, objects, c.crds, c.Kubernetes.Minor, log)
	}
	checkForVersion(objects, c.Kubernetes, log)
	awsrules.Check(objects, false, log)
	fit.CheckAlone(fit.Alone{Release: &fit.Release{Objects: objects}, Sort: fit.Loose, Kubernetes: c.Kubernetes}, log)
}

// gatherCRDs returns every definition at hand. Of two for one kind, the earlier counts.
func gatherCRDs(in Input) []*kube.Object {
	crds := slices.Clone(in.CRDs)
	seen := map[*kube.Object]bool{}
	add := func(objects []*kube.Object) {
		for _, o := range objects {
			if o.Kind == "CustomResourceDefinition" && !seen[o] {
				seen[o] = true
				crds = append(crds, o)
			}
		}
	}
	add(in.Plain.Objects)
	for _, one := range in.Charts {
		add(one.Defaults.Objects)
	}
	for _, one := range in.Clusters {
		for _, r := range one.Releases {
			if r.Chart == nil {
				add(r.Objects)
			}
		}
		add(one.Included)
	}
	for _, root := range in.Roots {
		add(root.Objects)
	}
	for _, one := range in.Entries {
		add(one.Objects())
	}
	add(in.Spare)
	return crds
}

func onAKS(clusters []*cluster.Cluster) []*azure.Cluster {
	var found []*azure.Cluster
	for _, one := range clusters {
		if one.Platform.AKS != nil {
			found = append(found, one.Platform.AKS)
		}
	}
	return found
}
