package include

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/syntax/shape"
)

// Follow follows the appliers at a cluster's paths, which have been opened, or returns nil where there are none.
func (s *Sources) Follow(ctx context.Context, paths []shape.At[string], kubernetes version.Target) *entry.Followed {
	parts := s.partsAt(paths, kubernetes)
	mayHold := func(p part) bool {
		if p.root != nil {
			return p.root.Mentions(apply.Groups()...)
		}
		return apply.MentionsGroup(p.file.Text)
	}
	if !slices.ContainsFunc(parts, mayHold) {
		return nil
	}
	read := parallel.Map(parts, func(p part) *entry.Part { return s.documents(ctx, p) })
	if !slices.ContainsFunc(read, (*entry.Part).HasAppliers) {
		return nil
	}
	key := fmt.Sprint(kubernetes.Minor, kubernetes.Patch, kubernetes.Assumed)
	for _, p := range read {
		key += fmt.Sprintf(" %p", p)
	}
	return s.followed.Get(key, func() *entry.Followed { return s.Follower.Follow(ctx, read, kubernetes) })
}

// pick returns the one of an entry's clusters that a Cluster of a name describes, and the others. It is the destination
// of that name; or else the only other destination, if the entry's own runs nothing; or else the entry's own.
func pick(clusters []*entry.Cluster, name string) (*entry.Cluster, []*entry.Cluster) {
	runs := func(o *kube.Object) bool {
		_, template := o.Pod()
		return template != nil
	}
	home := clusters[0]
	lacksChart := func(g *entry.Group) bool { return g.By != nil && g.By.LacksChart }
	i := slices.IndexFunc(clusters, func(c *entry.Cluster) bool { return isNamed(c.Destination, name) })
	if i < 0 && len(clusters) == 2 && !slices.ContainsFunc(home.Objects(), runs) && !slices.ContainsFunc(home.Groups, lacksChart) {
		i = 1
	}
	i = max(i, 0)
	return clusters[i], slices.Concat(clusters[:i], clusters[i+1:])
}

// isNamed reports whether a destination has a name. Flux's is the namespace and the name of a kubeconfig's Secret, and either may say it.
func isNamed(destination, name string) bool {
	namespace, secret, _ := strings.Cut(destination, "/")
	return namespace == name || strings.TrimSuffix(secret, "-kubeconfig") == name
}
