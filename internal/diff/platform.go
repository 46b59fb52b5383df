package diff

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/diff/aks"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/metal"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

func (t *target) cloud() pool.Cloud { return t.cluster.Platform.Cloud }

// block returns the platform's block, as it was written.
func (t *target) block() *tree.Node { return t.cluster.Written.Get(string(t.cloud())) }

// poolList returns where the pools are listed, or else the platform's block.
func (t *target) poolList() report.Pos {
	for _, key := range []string{"pools", "nodeGroups", "nodes"} {
		if list := t.block().Field(key); list != nil {
			return list.Pos
		}
	}
	return t.block().Pos
}

// isPlatformReadable reports whether all of the platform's block could be read.
func (t *target) isPlatformReadable() bool {
	if cluster := t.cluster.Platform.AKS; cluster != nil {
		return cluster.Readable()
	}
	return t.cloud() != "" && !slices.ContainsFunc(t.cluster.Platform.Pools, func(p pool.Pool) bool { return p.Incomplete })
}

func (c *comparison) comparePlatforms() {
	switch {
	case c.before == nil:
		c.take(c.newPlatform())
	case !c.before.isPlatformReadable() || !c.after.isPlatformReadable():
		if !compare.Equal(c.before.block(), c.after.block()) {
			c.log.Unchecked(c.after.pos, "the change to the platform of cluster "+c.after.name, "one of its revisions cannot be read", fixRemedy)
		}
	case c.before.cloud() != c.after.cloud():
		c.add(plan.Change{Action: plan.Replace, Kind: verdict.KindCluster, Name: c.after.name})
		c.log.Warn(code.ChangeLeftBehind, c.after.block().Pos, "%s moves from %s to %s, and the old cluster keeps running", report.ThisCluster, c.before.cloud(), c.after.cloud()).
			Note(c.oldLine(c.before.block().Pos), "it was here").
			Hint("give the new cluster a name of its own, and take the old one down when it is empty")
	default:
		c.take(c.changedPlatform())
	}
	if c.before != nil && c.before.cloud() == c.after.cloud() && c.after.cloud() != "" {
		c.checkPlacement()
	}
}

func (c *comparison) newPlatform() verdict.Verdict {
	var v verdict.Verdict
	if cluster := c.after.cluster.Platform.AKS; cluster != nil && cluster.Readable() {
		v = aks.Compare(c.after.name, nil, cluster)
	}
	v.Add(plan.Create, verdict.KindCluster, c.after.name, nil)
	if c.after.cloud() == pool.Metal {
		for _, node := range c.after.block().Get("nodes").Elements() {
			v.Add(plan.Create, verdict.KindNode, node.Get("name").Str(), nil)
		}
		return v
	}
	for _, p := range c.after.cluster.Platform.Pools {
		if p.Name != "" {
			v.Add(plan.Create, verdict.KindPool, p.Name, nil)
		}
	}
	return v
}

func (c *comparison) changedPlatform() verdict.Verdict {
	switch c.after.cloud() {
	case pool.AKS:
		return aks.Compare(c.after.name, c.before.cluster.Platform.AKS, c.after.cluster.Platform.AKS)
	case pool.Metal:
		return metal.Compare(c.after.name, metal.Revision{Block: c.before.block(), Traits: c.before.traits()}, metal.Revision{Block: c.after.block(), Traits: c.after.traits()})
	}
	return c.changedEKS()
}

// take lists and logs what a platform has found.
func (c *comparison) take(v verdict.Verdict) {
	for _, change := range v.Changes {
		c.add(plan.Change{Action: change.Action, Kind: change.Kind, Name: change.Name, Fields: c.fields(change.Differences, nil)})
	}
	for _, f := range v.Findings {
		at := cmp.Or(f.NewPos, c.after.block().Pos)
		finding := c.log.Add(f.Severity, f.Code, at, "%s", f.Message).Hint("%s", f.Hint)
		shown := f.Difference
		if shown.Path.HasPrefix("properties") {
			shown.Path = shown.Path[1:]
		}
		c.noteOld(finding, at, shown, nil)
		if f.Pool != "" {
			c.noteTenants(finding, f.Pool)
		}
	}
}

// traits returns a function that gives the labels, taints and annotations that the user has set on a pool, or nil.
func (t *target) traits() func(name string) *tree.Node {
	byName := map[string]*pool.Pool{}
	for i, p := range t.cluster.Platform.Pools {
		byName[p.Name] = &t.cluster.Platform.Pools[i]
	}
	return func(name string) *tree.Node {
		p := byName[name]
		if p == nil {
			return nil
		}
		taints := tree.NewMap(p.Pos)
		for _, taint := range p.Taints {
			if taint.Why == "" {
				taints.Set(taint.Key+":"+string(taint.Effect), tree.NewString(taint.String(), taint.Pos))
			}
		}
		return tree.NewMap(p.Pos).Set("labels", entries(p.Labels, p.Pos)).Set("taints", taints).Set("annotations", entries(p.Annotations, p.Pos))
	}
}

func entries(list []pool.Entry, at tree.Pos) *tree.Node {
	n := tree.NewMap(at)
	for _, entry := range list {
		if entry.Why == "" {
			n.Fields = append(n.Fields, tree.Field{Key: entry.Key, Value: tree.NewString(entry.Value, entry.Pos)})
		}
	}
	return n
}
