// Package cluster compiles the Clusters of a fleet, in two steps. Merge lays each over its
// ClusterProfiles. Compile then checks its platform and renders its releases.
package cluster

import (
	"context"
	"slices"

	"github.com/slipway/slipway/internal/chart/expr"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/render/include"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Cluster is a compiled cluster. If it is Incomplete, it has no platform and no releases.
type Cluster struct {
	*Merged
	Platform platform.Compiled
	// Releases are in order of installation. Uninstalled are those to remove.
	Releases, Uninstalled []*release.Release
	// Included are the objects of its includes, and Silences what their annotations ask for.
	Included []*kube.Object
	Silences []report.Silence
	// Applied has the included objects by what applies them, or is nil where Flux and Argo CD have no part.
	// Elsewhere are the other clusters that those apply to.
	Applied   *entry.Cluster
	Elsewhere []*entry.Cluster
	// ObjectsIncomplete says that some of what is in the cluster could not be worked out.
	ObjectsIncomplete bool
	// IncludedIncomplete says so of its includes.
	IncludedIncomplete bool
}

// ReleasesUnread reports whether the list of releases could not be read.
func (c *Cluster) ReleasesUnread() bool { return c.checked.Get("releases").Is(tree.Unknown) }

// Input is the clusters to compile, and what they may refer to.
type Input struct {
	Clusters []*Merged
	Declared *catalog.Declarations
	// Files reads a cluster's types.json.
	Files *load.Loader
	// Kubernetes is the version of a cluster that names none.
	Kubernetes version.Target
	Sources    release.Sources
	// Includes has opened the clusters' includes. It may be nil where there are none.
	Includes *include.Sources
	// CRDs are those that are at hand in every cluster.
	CRDs []*kube.Object
	// PlatformsOnly leaves out the releases.
	PlatformsOnly bool
}

type compiler struct {
	Input
	nodeProfiles pool.Profiles
	types        *azure.TypesCache
}

// Compile compiles the clusters side by side. Once ctx is done it skips the rest.
func Compile(ctx context.Context, in Input, log *report.Log) []*Cluster {
	c := compiler{Input: in, nodeProfiles: readNodeProfiles(in.Declared, log), types: &azure.TypesCache{Files: in.Files}}
	return parallel.Map(in.Clusters, func(m *Merged) *Cluster { return c.compile(ctx, m, log.For(m.Name)) })
}

func readNodeProfiles(declared *catalog.Declarations, log *report.Log) pool.Profiles {
	profiles := pool.Profiles{}
	for name, d := range declared.NodeProfiles {
		profiles[name] = pool.ReadProfile(d.Spec, log)
		pool.CheckTraits(profiles[name], log)
	}
	return profiles
}

func (c compiler) compile(ctx context.Context, m *Merged, log *report.Log) *Cluster {
	cluster := &Cluster{Merged: m}
	if m.Incomplete || ctx.Err() != nil {
		return cluster
	}
	cluster.Platform = c.compilePlatform(m, log)
	if c.PlatformsOnly {
		return cluster
	}
	included := c.Includes.Objects(ctx, m.Name, m.Includes(), cluster.Platform.Kubernetes, log)
	cluster.Included = included.Objects
	cluster.Silences = included.Silences
	cluster.Applied = included.Applied
	cluster.Elsewhere = included.Elsewhere
	list := release.Compile(ctx, release.Input{
		Specs:      m.Spec.Releases,
		Sources:    c.Sources,
		Cluster:    expr.Cluster{Name: m.Name, Params: m.Spec.Params},
		Platform:   cluster.Platform,
		Kubernetes: cluster.Platform.Kubernetes,
		CRDs:       slices.Concat(c.CRDs, helm.CRDs(included.Objects)),
	}, log)
	m.Spec.Delivery.Check(list.Releases, log)
	cluster.Releases = list.Releases
	cluster.Uninstalled = list.Uninstalled
	cluster.IncludedIncomplete = included.Incomplete || m.checked.Get("includes").HasUnknown()
	unread := m.checked.Get("provides").HasUnknown() || cluster.ReleasesUnread()
	cluster.ObjectsIncomplete = list.Incomplete || cluster.IncludedIncomplete || unread
	return cluster
}

func (c compiler) compilePlatform(m *Merged, log *report.Log) platform.Compiled {
	resolver := &pool.Resolver{Profiles: c.nodeProfiles, Prefix: m.Spec.LabelPrefix.Value, Log: log}
	compiled := platform.Compile(platform.Input{
		Name:       m.Name,
		Spec:       m.Written,
		Checked:    m.checked,
		Resolver:   resolver,
		Kubernetes: c.Kubernetes,
		Types:      c.types,
	}, log)
	if !c.Declared.Incomplete[document.KindNodeProfile] {
		resolver.ReportMissing()
	}
	return compiled
}
