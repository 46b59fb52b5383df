package compare

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/slipway/slipway/internal/syntax/tree"
)

func (c *comparer) lists(p pair, s slot) {
	before := p.before.Elements()
	after := p.after.Elements()
	// Most lists without a merge key, those of custom resources among them, name their items.
	key := cmp.Or(s.mergeKey, "name")
	isMap := func(n *tree.Node) bool { return n.Is(tree.Map) }
	switch {
	case len(before) == 0 && len(after) == 0:
		if s.goType == nil && (p.before == nil) != (p.after == nil) {
			c.add(p)
		}
	case !slices.ContainsFunc(before, isMap) && !slices.ContainsFunc(after, isMap):
		if !slices.EqualFunc(before, after, s.item().same) {
			c.add(p)
		}
	case allHave(before, key) && allHave(after, key):
		c.byKey(p, s, key)
	default:
		c.byPlace(p, s)
	}
}

func (s slot) same(before, after *tree.Node) bool {
	c := comparer{}
	c.values(pair{before: before, after: after}, s)
	return len(c.found) == 0
}

func allHave(items []*tree.Node, key string) bool {
	return !slices.ContainsFunc(items, func(item *tree.Node) bool { return !item.Get(key).IsScalar() })
}

// keysOf returns the key of each item. One that is repeated, as a port is for TCP and UDP, gets a number.
func keysOf(items []*tree.Node, key string) []string {
	keys := make([]string, len(items))
	counts := map[string]int{}
	for i, item := range items {
		text := item.Get(key).Canonical()
		counts[text]++
		if counts[text] > 1 {
			text += "#" + strconv.Itoa(counts[text])
		}
		keys[i] = text
	}
	return keys
}

func (c *comparer) byKey(p pair, s slot, key string) {
	oldKeys := keysOf(p.before.Elements(), key)
	unmatched := map[string]*tree.Node{}
	for i, text := range oldKeys {
		unmatched[text] = p.before.Items[i]
	}
	var kept []string
	for i, text := range keysOf(p.after.Elements(), key) {
		if unmatched[text] != nil {
			kept = append(kept, text)
		}
		c.below(Step{Key: text, Item: true}, p.child(unmatched[text], p.after.Items[i]), s.item())
		delete(unmatched, text)
	}
	var keptBefore []string
	for _, text := range oldKeys {
		if old := unmatched[text]; old != nil {
			c.below(Step{Key: text, Item: true}, p.child(old, nil), s.item())
		} else {
			keptBefore = append(keptBefore, text)
		}
	}
	// The server stores the order, so a new one is a new pod template.
	if !slices.Equal(keptBefore, kept) {
		c.add(p.child(listOf(keptBefore), listOf(kept)))
		c.found[len(c.found)-1].Reordered = true
	}
}

func listOf(texts []string) *tree.Node {
	list := tree.NewList(tree.Pos{})
	for _, text := range texts {
		list.Items = append(list.Items, tree.NewString(text, tree.Pos{}))
	}
	return list
}

// byPlace pairs the items by index, but for the equal ones at the end. So an item that is put in is one change.
func (c *comparer) byPlace(p pair, s slot) {
	before := p.before.Elements()
	after := p.after.Elements()
	uneven := len(before) != len(after)
	for uneven && len(before) > 0 && len(after) > 0 && s.item().same(before[len(before)-1], after[len(after)-1]) {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	for i := range max(len(before), len(after)) {
		c.below(Step{Key: strconv.Itoa(i), Item: true}, p.child(itemAt(before, i), itemAt(after, i)), s.item())
	}
}

func itemAt(items []*tree.Node, i int) *tree.Node {
	if i >= len(items) {
		return nil
	}
	return items[i]
}
