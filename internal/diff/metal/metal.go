// Package metal says what k0sctl apply and a node sync do to a metal cluster.
// The sources are k0sctl's phases, and the manual of k0s.
package metal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// Revision is one side of a comparison.
type Revision struct {
	// Block is the metal block, as it was written.
	Block *tree.Node
	// Traits returns the final labels, taints and annotations of a node, as a map. It may return nil.
	Traits func(node string) *tree.Node
}

type comparison struct {
	verdict.Verdict
	name     string
	old, new Revision
}

const newCluster = "keep the old value, or build a new cluster and move the workloads"

// Compare compares two revisions of the Cluster of a name.
func Compare(name string, before, after Revision) verdict.Verdict {
	c := &comparison{name: name, old: before, new: after}
	differences := compare.Trees(before.settings(), after.settings())
	c.Add(plan.Update, verdict.KindCluster, name, differences)
	for _, d := range differences {
		switch {
		case d.Path.Is("k0s", "version"):
			c.checkVersion(d)
		case d.Path.HasPrefix("k0s", "config", "spec", "network"):
			c.checkNetwork(d)
		}
	}
	c.compareNodes()
	return c.Verdict
}

// settings returns the k0s block, with the defaults of what cannot be changed.
func (r Revision) settings() *tree.Node {
	at := r.Block.At("k0s")
	branch := func(n *tree.Node) *tree.Node {
		if !n.Is(tree.Map) {
			return tree.NewMap(at)
		}
		return n.Copy()
	}
	k0s := branch(r.Block.Get("k0s"))
	config := branch(k0s.Get("config")).Without("apiVersion", "kind")
	spec := branch(config.Get("spec"))
	network := branch(spec.Get("network"))
	for _, byDefault := range [][2]string{{"provider", "kuberouter"}, {"podCIDR", "10.244.0.0/16"}, {"serviceCIDR", "10.96.0.0/12"}} {
		if !network.Get(byDefault[0]).IsSet() {
			network.Set(byDefault[0], &tree.Node{Kind: tree.String, Text: byDefault[1], Pos: network.Pos, Defaulted: true})
		}
	}
	if !k0s.Get("dynamicConfig").True() {
		k0s = k0s.Without("dynamicConfig")
	}
	return tree.NewMap(at).Set("k0s", k0s.Set("config", config.Set("spec", spec.Set("network", network))))
}

// checkVersion follows phase/validate_facts.go and phase/upgrade_workers.go, and version-skew-policy.md.
func (c *comparison) checkVersion(d compare.Difference) {
	before, errOld := semver.NewVersion(d.Old.Str())
	after, errNew := semver.NewVersion(d.New.Str())
	if errOld != nil || errNew != nil {
		return
	}
	// v1.34.1+k0s.1 comes after v1.34.1+k0s.0.
	order := cmp.Or(after.Compare(before), cmp.Compare(len(after.Metadata()), len(before.Metadata())), cmp.Compare(after.Metadata(), before.Metadata()))
	switch {
	case order == 0:
	case order < 0:
		c.Refuse(d, "k0sctl refuses to downgrade %s from %s to %s", report.ThisCluster, d.Old.Text, d.New.Text).Safely(newCluster)
	case after.Minor() > before.Minor()+1:
		c.Warn(code.ChangePlatform, d, "the upgrade of %s skips a minor version from %s to %s, which k0s does not support, and k0sctl does not stop", report.ThisCluster, d.Old.Text, d.New.Text).
			Safely("upgrade to 1.%d first", before.Minor()+1)
	default:
		c.Warn(code.ChangeDisruption, d, "the upgrade of %s to %s drains every worker, a tenth of them at a time", report.ThisCluster, d.New.Text).
			Safely("see that the workloads have replicas, and disruption budgets that allow an eviction")
	}
}

// checkNetwork follows dynamic-configuration.md and networking.md.
func (c *comparison) checkNetwork(d compare.Difference) {
	if len(d.Path) == 5 && slices.Contains([]string{"provider", "podCIDR", "serviceCIDR"}, d.Path.Last()) {
		c.Refuse(d, "network.%s of %s cannot be changed once k0s is installed", d.Path.Last(), report.ThisCluster).Safely(newCluster)
	}
}

func (r Revision) nodes() []*tree.Node { return r.Block.Get("nodes").Elements() }

func nameOf(node *tree.Node) string { return node.Get("name").Str() }

func addressOf(node *tree.Node) string { return strings.ToLower(node.Get("address").Str()) }

func indexBy(nodes []*tree.Node, key func(*tree.Node) string) map[string]*tree.Node {
	index := map[string]*tree.Node{}
	for _, node := range nodes {
		index[key(node)] = node
	}
	return index
}

func (c *comparison) compareNodes() {
	earlier := indexBy(c.old.nodes(), nameOf)
	later := indexBy(c.new.nodes(), nameOf)
	laterByAddress := indexBy(c.new.nodes(), addressOf)
	for _, node := range c.new.nodes() {
		if old := earlier[nameOf(node)]; old != nil {
			c.compareNode(old, node)
		} else {
			c.Add(plan.Create, verdict.KindNode, nameOf(node), nil)
		}
	}
	for _, old := range c.old.nodes() {
		if later[nameOf(old)] == nil {
			c.removeNode(old, laterByAddress[addressOf(old)])
		}
	}
}

// removeNode reports a node that leaves the list. renamed is the one that now has its address, or nil.
func (c *comparison) removeNode(old, renamed *tree.Node) {
	name := nameOf(old)
	c.Add(plan.Orphan, verdict.KindNode, name, nil)
	at := compare.Difference{OldPos: old.At("name"), NewPos: c.new.Block.At("nodes")}
	if renamed != nil {
		at.NewPos = renamed.At("name")
		c.Warn(code.ChangeLeftBehind, at, "the host of node %s is now called %s, but a Node cannot be renamed, so %s stays in %s", name, nameOf(renamed), name, report.ThisCluster).
			Safely("keep the name, or drain and reset the host before it joins under the new one")
		return
	}
	c.Warn(code.ChangeLeftBehind, at, "node %s leaves the list, and stays in %s: k0sctl removes only a host with reset: true", name, report.ThisCluster).
		Safely("first run k0sctl apply with reset: true on that host")
}

// entry returns what k0sctl and a sync make of a node.
func (r Revision) entry(node *tree.Node) *tree.Node {
	entry := node.Without("profile", "ssh", "allocatable")
	if len(entry.Get("installFlags").Elements()) == 0 {
		entry = entry.Without("installFlags")
	}
	if traits := r.Traits(nameOf(node)); traits != nil {
		entry = entry.Without("labels", "taints", "annotations")
		entry.Fields = append(entry.Fields, traits.Fields...)
	}
	return entry
}

// compareNode follows phase/gather_k0s_facts.go and phase/reinstall.go.
func (c *comparison) compareNode(old, node *tree.Node) {
	name := nameOf(node)
	differences := compare.Trees(c.old.entry(old), c.new.entry(node))
	c.Add(plan.Update, verdict.KindNode, name, differences)
	for _, d := range differences {
		switch {
		case d.Path.Is("role") && d.Old != nil && d.New != nil:
			c.Refuse(d, "k0sctl refuses to change the role of node %s from %s to %s", name, d.Old.Text, d.New.Text).
				Safely("remove the host with reset: true, and then add it in its new role")
		case d.Path.Is("installFlags") && !slices.Equal(flags(d.Old), flags(d.New)):
			c.Warn(code.ChangeDisruption, d, "a change of installFlags reinstalls k0s on node %s, with no drain", name).
				Safely("drain the node first").Stops(name)
		}
	}
}

func flags(list *tree.Node) []string {
	var all []string
	for _, item := range list.Elements() {
		all = append(all, item.Str())
	}
	slices.Sort(all)
	return all
}
