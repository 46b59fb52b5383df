package argocd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const clustersRemedy = "add Argo CD's cluster Secrets, without their credentials, to the folder of the ApplicationSet"

// cluster is one that a Secret makes known to Argo CD.
type cluster struct {
	name, server string
	secret       *tree.Node
}

// clusters returns those whose Secrets are in the files.
func (f *follower) clusters() []cluster {
	var all []cluster
	for _, secret := range f.Cluster.All(f.Home, apply.ClusterSecret) {
		data, _ := apply.Data(secret.Node)
		all = append(all, cluster{cmp.Or(data.Get("name").Str(), secret.Name), strings.TrimRight(data.Get("server").Str(), "/"), secret.Node})
	}
	return slices.DeleteFunc(all, func(c cluster) bool { return c.server == "" })
}

// clusterSets returns the parameters of each cluster. Where the files have none, one set with unknown values stands for all.
func (s *set) clusterSets(generator *tree.Node) []*tree.Node {
	at := tree.Pos{File: generator.Pos.File, Line: generator.Pos.Line, Column: generator.Pos.Column}
	describe := func(name, server string, metadata *tree.Node) *tree.Node {
		parameters := tree.NewMap(at).SetString("name", name).SetString("nameNormalized", normalize(name)).SetString("server", server)
		return s.withValues(s.inMode(parameters.SetString("project", "").Set("metadata", metadata)), generator)
	}
	clusters := s.clusters()
	switch {
	case !s.checkSelector(generator.Get("selector")):
		s.Incomplete = true
		return nil
	case generator.Get("flatList").True():
		s.Skip(generator.At("flatList"), "it takes all clusters as one list", "check the Applications that argocd appset generate prints")
		return nil
	case len(clusters) == 0:
		s.Incomplete = true
		s.Log.Unchecked(s.Pos(), "the clusters of "+s.String(), "no file has their Secrets, so what comes from them is unknown", clustersRemedy)
		return []*tree.Node{describe(apply.Mark("name"), apply.Mark("server"), tree.NewUnknown("", at))}
	}
	selector := generator.Get("selector")
	var all []*tree.Node
	for _, c := range clusters {
		metadata := c.secret.Get("metadata")
		if selects(selector, metadata.Get("labels")) {
			all = append(all, describe(c.name, c.server, tree.NewMap(at).Set("labels", metadata.Get("labels")).Set("annotations", metadata.Get("annotations"))))
		}
	}
	if isZero(selector) && !slices.ContainsFunc(clusters, func(c cluster) bool { return c.server == InClusterServer }) {
		all = append(all, describe(InClusterName, InClusterServer, nil))
	}
	return all
}
