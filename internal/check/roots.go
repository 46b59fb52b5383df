package check

import (
	"context"

	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/platform/aws/awsrules"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
)

// Root is a kustomize root, or a rendering of a native chart, that no cluster has. Its findings go to Log.
type Root struct {
	manifest.Set
	Log     *report.Log
	IsChart bool
}

// checkRoots checks each root as a set of its own, so two overlays of one base do not clash.
func (c *checker) checkRoots(ctx context.Context, log *report.Log) {
	// What an incomplete root lacks may be in its unchecked parts, so the CRDs that those lack are never reported.
	var ofComplete, ofIncomplete, ofCharts crd.Definitions
	parallel.Each(len(c.Roots), func(i int) {
		root := c.Roots[i]
		if ctx.Err() != nil {
			return
		}
		definitions := &ofComplete
		if root.IsChart || c.IsGitOps {
			definitions = &ofCharts
		} else if root.Incomplete {
			definitions = &ofIncomplete
		}
		definitions.Recheck(c.ctx, root.Objects, c.crds, c.Kubernetes.Minor, root.Log)
		checkForVersion(root.Objects, c.Kubernetes, root.Log)
		awsrules.Check(root.Objects, false, root.Log)
		alone := fit.Alone{Release: &fit.Release{Objects: root.Objects, Foreign: true, Incomplete: root.Incomplete}, Sort: fit.Root, Kubernetes: c.Kubernetes}
		if root.IsChart {
			alone.Sort = fit.Chart
			alone.Installer = fit.Helm
		}
		fit.CheckAlone(alone, root.Log)
	})
	ofComplete.ReportMissing(log.Aside())
	ofCharts.CountMissing(log.Aside())
}
