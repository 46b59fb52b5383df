package tree

import (
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
)

// Rewrite returns the node with change applied to each child. Where change
// returns nil the child is left out; where it changes nothing, nothing is copied.
func (n *Node) Rewrite(change func(key string, child *Node) *Node) *Node {
	out := n
	for i, item := range n.Elements() {
		next := change("", item)
		if next != item && out == n {
			out = n.Copy()
			out.Items = out.Items[:i]
		}
		if out != n && next != nil {
			out.Items = append(out.Items, next)
		}
	}
	for i, f := range n.Entries() {
		next := change(f.Key, f.Value)
		if next != f.Value && out == n {
			out = n.Copy()
			out.Fields = out.Fields[:i]
		}
		if out != n && next != nil {
			f.Value = next
			out.Fields = append(out.Fields, f)
		}
	}
	return out
}

// WithKubeKeys returns the tree with its keys as kubectl reads them, and reports two that then are one.
func (n *Node) WithKubeKeys(log *report.Log) *Node {
	if n != nil && n.Settled {
		return n
	}
	out := n.Rewrite(func(_ string, child *Node) *Node { return child.WithKubeKeys(log) })
	var taken map[string]bool
	for i, f := range n.Entries() {
		if f.Meta == nil || f.Meta.KubeKey == "" {
			continue
		}
		if taken == nil {
			out = out.Copy()
			taken = map[string]bool{}
			for _, key := range n.Keys() {
				taken[key] = true
			}
		}
		if taken[f.Meta.KubeKey] {
			log.Error(code.DuplicateKey, f.Pos, "the key %s is read as %s, which the map already has", f.Key, f.Meta.KubeKey).Hint("put it in quotes")
		}
		taken[f.Meta.KubeKey] = true
		out.Fields[i].Key = f.Meta.KubeKey
		out.Fields[i].Meta = nil
	}
	return out
}

// MoveTo gives one position to all of a tree that was just parsed from text that no user typed.
func (n *Node) MoveTo(at Pos) {
	n.Walk(func(m *Node) {
		m.Pos = at
		m.Plain = false
		for i := range m.Fields {
			m.Fields[i].Pos = at
		}
	})
}
