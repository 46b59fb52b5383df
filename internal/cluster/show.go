package cluster

import (
	"fmt"
	"slices"

	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/secretlike"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Show returns the merged cluster as YAML, with the file and line that set each value, and with secrets masked.
// A value is secret if a stage marked its position, or if its key says so: a third-party chart is not read.
func (c *Cluster) Show(secrets report.Secrets) []byte {
	head := document.NewDocument(document.KindCluster, c.Name, c.Written).Without("spec")
	spec := c.Written.Rewrite(func(key string, child *tree.Node) *tree.Node {
		if key == "releases" {
			child = child.Rewrite(func(_ string, item *tree.Node) *tree.Node { return c.maskUnreadRelease(item) })
		}
		return maskSecrets(child, secrets)
	})
	origin := func(n *tree.Node) string { return fmt.Sprintf("%s:%d", n.Pos.File, n.Pos.Line) }
	body := tree.NewMap(c.Pos).Set("spec", spec).YAMLWith(tree.Style{AsTyped: true, Remark: origin})
	return append(head.YAML(), body...)
}

// maskUnreadRelease masks all the values of a release whose chart is the fleet's, but is
// missing or could not be read whole. Any of them may be one that it puts in a Secret.
func (c *Cluster) maskUnreadRelease(item *tree.Node) *tree.Node {
	wasRead := func(r *release.Release) bool {
		return r.Pos == item.Pos && (r.Chart != nil && !r.Chart.Incomplete() || r.Helm != nil && !r.Incomplete)
	}
	if item.Get("repository").IsSet() || slices.ContainsFunc(c.Releases, wasRead) {
		return item
	}
	return item.Rewrite(func(key string, child *tree.Node) *tree.Node {
		if key == "values" {
			return maskAll(child)
		}
		return child
	})
}

func maskSecrets(n *tree.Node, secrets report.Secrets) *tree.Node {
	if secrets.Has(n.Pos, n.Text) && n.IsScalar() || secrets.Has(n.Pos, n.Tag) && n.Is(tree.Null) {
		return masked(n)
	}
	if n.Is(tree.String) && secretlike.Text(n.Text) {
		return masked(n)
	}
	return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		// An environment variable is {name: DB_PASSWORD, value: ...}.
		if key == "value" {
			key = n.Get("name").Str()
		}
		if secretlike.Key(key) {
			return maskAll(child)
		}
		return maskSecrets(child, secrets)
	})
}

// maskAll masks every value at or below the node that could be a secret.
func maskAll(n *tree.Node) *tree.Node {
	switch {
	case n.Is(tree.Map) || n.Is(tree.List):
		return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return maskAll(child) })
	case n.Is(tree.Bool) || !n.IsSet() || n.Is(tree.String) && n.Text == "":
		return n
	}
	return masked(n)
}

// masked returns the mask in place of a scalar. !external, !output and !var only name a secret, so they stay.
func masked(n *tree.Node) *tree.Node {
	if n.Tag == "!external" && n.Text == "" || n.Tag == "!var" || n.Tag == "!output" {
		return n
	}
	return tree.NewString(report.Mask, n.Pos)
}
