// Package compile is the order of the stages: read, compile, check, write.
package compile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slipway/slipway/internal/chart/chartset"
	"github.com/slipway/slipway/internal/check"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/emit"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
)

// Input is the files of a fleet, and what a Go program declared. Compiling does not change it.
type Input struct {
	Files *load.Loader
	// FromGo each return one declaration, as the program holds it now.
	FromGo []func(*report.Log) catalog.GoDocument
}

// Options adjusts Compile.
type Options struct {
	// Cluster limits the clusters to one, and checks plain manifests as if they were deployed there.
	Cluster string
	// OneCluster says that the caller needs one cluster. If Cluster is empty, the input must have only one.
	OneCluster bool
	// OrRoot lets a kustomize root or a native chart stand in for that cluster, where the input declares none.
	OrRoot bool
	// PlatformsOnly compiles the clusters' platforms, and no chart, release or object.
	PlatformsOnly bool
	// Acting says that the fleet will only be written or applied, so what no Cluster uses need not be checked.
	Acting bool
	// Kubernetes is the version of whatever names none.
	Kubernetes version.Target
	// CRDs are further files and folders of CustomResourceDefinitions.
	CRDs []string
	// Values are values files to try on each native chart that nothing releases.
	Values []string
	Ignore []code.Code
	// RepoURLs are further addresses of the repository, besides its Git remotes.
	RepoURLs []string
	// Snapshot says that the one path may be a copy of a whole repository, which lies within another.
	Snapshot bool
}

// Kubernetes returns the version that a user names for whatever has none. With no text it is the assumed one.
func Kubernetes(text string) (version.Target, error) {
	if text == "" {
		return version.Assumed(), nil
	}
	target, ok := version.Parse(text)
	if !ok || !target.Known() {
		return target, fmt.Errorf("%q is not a version of Kubernetes that Slipway knows; name one from %s to %s", text, version.Oldest, version.Newest)
	}
	return target, nil
}

// Compile runs the stages. Mistakes in the input are the fleet's diagnostics.
// The error is for what is no fault of the input's, such as an unknown option, or for the end of ctx.
func Compile(ctx context.Context, in Input, opts Options) (*Fleet, error) {
	log := report.New()

	// Read.
	src, err := read(ctx, in, opts, log)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}

	// Compile.
	charts := chartset.Compile(ctx, src.collected.Charts, src.declared.Incomplete[document.KindChart], log)
	src.pinDependencies(charts.Charts, log)
	chartsAreSound := !log.Failed()
	plain := manifest.Read(ctx, entry.Settled(src.collected.Plain, log), "default", log)
	plain.Incomplete = plain.Incomplete || src.collected.PlainIncomplete
	crds := slices.Concat(src.crds, helm.CRDs(plain.Objects))
	clusters := cluster.Compile(ctx, cluster.Input{
		Clusters:      src.selected,
		Declared:      src.declared,
		Files:         in.Files,
		Kubernetes:    opts.Kubernetes,
		Sources:       release.Sources{Files: in.Files, Charts: charts, Helm: src.helm, Manifests: src.manifests},
		CRDs:          crds,
		Includes:      src.overlays.includes,
		PlatformsOnly: opts.PlatformsOnly,
	}, log)
	roots, silences := src.overlays.buildRoots(ctx, opts, log)
	src.silences = append(src.silences, silences...)
	tried := src.tryCharts(ctx, opts, crds, log)
	entries := src.checkEntries(ctx, opts, clusters)

	// Check, and write.
	checking := check.Input{
		Clusters:    clusters,
		Charts:      charts.Charts,
		Released:    charts.WithSubcharts(src.releasedCharts()),
		Plain:       plain,
		DeployPlain: src.cluster != "",
		Roots:       slices.Concat(roots, tried.sets),
		Entries:     src.asChecked(entries, log),
		IsGitOps:    src.isGitOps,
		Spare:       src.overlays.unbuiltCRDs(ctx, opts),
		CRDs:        src.crds,
		Kubernetes:  opts.Kubernetes,
	}
	fleet := &Fleet{Clusters: clusters, Plain: plain.Objects, source: src, roots: roots, entries: entries, tried: tried, charts: charts, log: log}
	fleet.kubernetes = opts.Kubernetes
	// Only printing a chart shows whether it outgrows Helm's limits, so that is not left for a build.
	parallel.Do(func() { fleet.Layers = check.Fleet(ctx, checking, log) }, func() {
		if chartsAreSound {
			fleet.chartFiles = emit.Charts(ctx, charts.Charts, log)
		}
	})
	log.ApplyExcuses()
	src.spare.dropGuessedWarnings(opts, log)
	log.Locate(ctx, src.generated)
	log.ApplyAdvice()
	src.spare.review(opts, log)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return fleet, nil
}
