package azure

import (
	"slices"

	"github.com/slipway/slipway/internal/syntax/tree"
)

// Readable reports whether all of the block could be read, so that Resources may be called even if a rule has found an error.
func (c *Cluster) Readable() bool {
	unnamed := func(p *agentPool) bool { return p.name == "" }
	return c.version != nil && c.properties.Is(tree.Map) && !c.spec.Any(refused) && !slices.ContainsFunc(c.pools, unnamed)
}

// Spec returns the checked block.
func (c *Cluster) Spec() *tree.Node { return c.spec }
