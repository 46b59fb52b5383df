package kustomize

import (
	"slices"

	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file gives kustomize's objects the positions of the traced ones.

// hashLength is that of the "-" and the hash after a generated name.
const hashLength = 11

// place returns the documents with positions, less those that an unchecked part may change. It changes them.
func (t *tracer) place(documents []*tree.Node, fallback tree.Pos) []*tree.Node {
	spoilt := map[string]tree.Pos{}
	for _, o := range t.objects {
		if len(o.names) > 1 && flaws("", o.name()) > flaws("", o.names[0]) {
			spoilt[o.name()] = o.node.At("metadata", "name")
		}
	}
	var placed []*tree.Node
	for i, o := range t.match(documents) {
		n := documents[i]
		switch {
		case o == nil && t.incomplete, o != nil && o.incomplete:
			continue
		case o == nil:
			n.MoveTo(fallback)
			n = t.withSchemas(n)
		default:
			n = placer{o, spoilt, t.schemas}.place(n, o.node, o.node.Pos)
		}
		if o != nil && o.dataIncomplete {
			n = n.Copy().Set("data", tree.NewUnknown("unchecked", n.At("data")))
		}
		// What a chart took from chance is unknown, unless a later step has replaced it.
		placed = append(placed, helm.WithUnknowns(n, t.unknown))
	}
	return placed
}

// match returns the traced object of each document, or nil: by its name where the trace got that right, and else by likeness.
func (t *tracer) match(documents []*tree.Node) []*object {
	type identity struct{ kind, name string }
	byName := map[identity][]*object{}
	for _, o := range t.objects {
		id := identity{o.kind(), o.name()}
		byName[id] = append(byName[id], o)
	}
	matches := make([]*object, len(documents))
	taken := map[*object]bool{}
	pick := func(candidates func(n *tree.Node, kind, name string) []*object) {
		for i, n := range documents {
			if matches[i] == nil {
				matches[i] = likest(n, candidates(n, n.Get("kind").Str(), n.Get("metadata", "name").Str()), taken)
				taken[matches[i]] = true
			}
		}
	}
	pick(func(n *tree.Node, kind, name string) []*object {
		elsewhere := func(o *object) bool { return o.namespace() != namespaceOf(n) }
		return slices.DeleteFunc(slices.Clone(byName[identity{kind, name}]), elsewhere)
	})
	pick(func(_ *tree.Node, kind, name string) []*object { return byName[identity{kind, name}] })
	pick(func(_ *tree.Node, kind, name string) []*object { return byName[identity{kind, unhashed(name)}] })
	pick(func(_ *tree.Node, kind, _ string) []*object {
		return slices.DeleteFunc(slices.Clone(t.objects), func(o *object) bool { return o.kind() != kind })
	})
	pick(func(*tree.Node, string, string) []*object { return t.objects })
	return matches
}

func unhashed(name string) string { return name[:max(0, len(name)-hashLength)] }

// likest returns the free candidate that has the most in common with a document, or nil.
func likest(n *tree.Node, candidates []*object, taken map[*object]bool) *object {
	var best *object
	most := -1
	for _, o := range candidates {
		if taken[o] {
			continue
		}
		if len(candidates) == 1 {
			return o
		}
		if score := likeness(n, o.node); score > most {
			best = o
			most = score
		}
	}
	return best
}

// likeness counts the scalars that two trees have alike, in the same places.
func likeness(a, b *tree.Node) int {
	if b == nil {
		return 0
	}
	if sameScalar(a, b) {
		return 1
	}
	score := 0
	for i := range min(len(a.Items), len(b.Items)) {
		score += likeness(a.Items[i], b.Items[i])
	}
	const enough = 50
	for _, f := range a.Fields[:min(len(a.Fields), enough)] {
		score += likeness(f.Value, b.Get(f.Key))
	}
	return score
}

func sameScalar(a, b *tree.Node) bool {
	return a.IsScalar() && b.IsScalar() && (a.Text == b.Text || a.Canonical() == b.Canonical())
}

// placer places one object.
type placer struct {
	*object
	// spoilt has the place of each prefix or suffix that makes a name invalid, by that name.
	spoilt map[string]tree.Pos
	// schemas are those that kustomize was not shown, by the word that it was shown in their place.
	schemas map[string]*tree.Node
}

// place gives a built node the position of the traced one, which may be nil, or else near.
// Where the two are equal it returns the traced one, so roots share what they leave alone in a base.
func (p placer) place(built, traced *tree.Node, near tree.Pos) *tree.Node {
	if schema := p.schemas[built.Text]; schema != nil {
		return schema
	}
	built.Pos = near
	if traced != nil {
		built.Pos = traced.Pos
	}
	equal := traced.Is(built.Kind) && traced.Tag == "" && built.Canonical() == traced.Canonical() &&
		len(built.Items) == len(traced.Items) && len(built.Fields) == len(traced.Fields)
	// A list or map that a replacement copied was used once, not once for each child.
	inside := built.Pos
	inside.Via = nil
	for i, one := range alignItems(built.Items, traced.Elements()) {
		built.Items[i] = p.place(built.Items[i], one, inside)
		equal = equal && built.Items[i] == traced.Items[i]
	}
	index := indexOf(traced)
	for i := range built.Fields {
		f := &built.Fields[i]
		var source *tree.Field
		j, found := index[f.Key]
		if found {
			source = &traced.Fields[j]
		} else if f.Key == "binaryData" {
			source = traced.Field("data")
		}
		p.placeField(f, source, inside)
		// A key such as on is text to kustomize, though kubectl would read it otherwise.
		equal = equal && found && f.Value == source.Value && (source.Meta == nil || source.Meta.KubeKey == "")
	}
	if equal {
		return traced
	}
	return built
}

func (p placer) placeField(built, traced *tree.Field, near tree.Pos) {
	if traced == nil {
		traced = &tree.Field{Pos: near}
	}
	built.Pos = traced.Pos
	built.Value = p.place(built.Value, traced.Value, near)
	if !built.Value.IsScalar() || sameScalar(built.Value, traced.Value) {
		return
	}
	// The trace did not see this value being set.
	if set := p.setters.find(built.Key, built.Value.Text); set != nil {
		built.Value.Pos = set.Value.Pos
		if traced.Value == nil {
			built.Pos = set.Pos
		}
		return
	}
	for _, name := range []string{built.Value.Text, unhashed(built.Value.Text)} {
		if at, found := p.spoilt[name]; found {
			built.Value.Pos = at
		}
	}
}

// alignItems returns the traced item of each built one, or nil. They are mostly in the same order.
func alignItems(built, traced []*tree.Node) []*tree.Node {
	const longestToSearch = 200
	aligned := make([]*tree.Node, len(built))
	copy(aligned, traced)
	if len(built) > longestToSearch || len(traced) > longestToSearch || len(traced) < 2 {
		return aligned
	}
	for i, one := range built {
		most := likeness(one, aligned[i])
		for _, candidate := range traced {
			if candidate == aligned[i] {
				continue
			}
			if score := likeness(one, candidate); score > most {
				aligned[i] = candidate
				most = score
			}
		}
	}
	return aligned
}
