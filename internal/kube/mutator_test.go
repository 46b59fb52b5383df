package kube_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// site is a node of a valid object, where a mutation may strike.
type site struct {
	root, parent, node *tree.Node
	key, path          string
	shape              *shape.Type
}

// mutator changes valid objects at random. It knows their shapes, and nothing of the rules.
type mutator struct {
	*rand.Rand
	objects [][]site
	// byKey holds every value that the objects have under a key, and texts every string.
	byKey map[string][]*tree.Node
	texts []string
}

func newMutator(seed uint64, objects []*tree.Node) *mutator {
	m := &mutator{Rand: rand.New(rand.NewPCG(seed, 0)), byKey: map[string][]*tree.Node{}}
	for _, root := range objects {
		sites := sitesOf(root)
		m.objects = append(m.objects, sites)
		for _, s := range sites {
			if s.parent.Is(tree.Map) {
				m.byKey[s.key] = append(m.byKey[s.key], s.node)
			}
			if s.node.Is(tree.String) {
				m.texts = append(m.texts, s.node.Text)
			}
		}
	}
	return m
}

// fixed reports whether a path decides where the request goes, and so must stay.
func fixed(path string) bool {
	return path == ".apiVersion" || path == ".kind" || path == ".metadata.namespace"
}

func sitesOf(root *tree.Node) []site {
	var sites []site
	var visit func(s site)
	visit = func(s site) {
		if fixed(s.path) {
			return
		}
		sites = append(sites, s)
		for i, item := range s.node.Items {
			visit(site{root, s.node, item, s.key, fmt.Sprintf("%s[%d]", s.path, i), s.shape.Child("")})
		}
		for _, f := range s.node.Fields {
			visit(site{root, s.node, f.Value, f.Key, s.path + "." + f.Key, s.shape.Child(f.Key)})
		}
	}
	visit(site{root: root, node: root, shape: kube.Shape(root.Get("apiVersion").Str(), root.Get("kind").Str())})
	return sites
}

func pick[T any](m *mutator, from ...T) T { return from[m.IntN(len(from))] }

// next returns an object with some changes, and what they were.
func (m *mutator) next(changes int) (*tree.Node, string) {
	_, mutated, what := m.nextFrom(changes)
	return mutated, what
}

// nextFrom is next, and also returns the object as it was.
func (m *mutator) nextFrom(changes int) (original, mutated *tree.Node, what string) {
	// Half of the time every object is as likely, and else a large one is likelier.
	// So both small kinds and the corners of large ones are tried.
	sites := pick(m, m.objects...)
	bySize := m.IntN(2) == 0
	for bySize && m.IntN(200) > len(sites) {
		sites = pick(m, m.objects...)
	}
	original = sites[0].root
	var done []string
	for len(done) < changes {
		s := pick(m, sites...)
		with, what := m.mutate(s)
		if what != "" {
			sites = sitesOf(replace(s.root, s.node, clone(with)))
			done = append(done, s.root.Get("kind").Str()+s.path+": "+what)
		}
	}
	return original, sites[0].root, strings.Join(done, "; ")
}

// clone makes every node a new one, as the parser would have.
func clone(n *tree.Node) *tree.Node {
	if n == nil {
		return nil
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return clone(child) }).Copy()
}

func brief(n *tree.Node) string { return strings.Join(strings.Fields(string(n.JSON())), " ") }

// mutate returns the node's replacement and a description, which is empty if the draw changed nothing.
func (m *mutator) mutate(s site) (*tree.Node, string) {
	n := s.node
	at := s.node.Pos
	var with *tree.Node
	roll := m.IntN(100)
	switch {
	case s.parent != nil && roll < 14:
		return nil, "removed"
	case s.parent != nil && roll < 17:
		with = &tree.Node{Kind: tree.Null, Pos: at}
	case s.parent != nil && roll < 20:
		with = pick(m, tree.NewString("1", at), tree.NewInt(1, at), tree.NewBool(true, at), tree.NewFloat(0.5, at), tree.NewList(at), tree.NewMap(at))
	case len(m.byKey[s.key]) > 0 && s.parent.Is(tree.Map) && roll < 32:
		with = pick(m, m.byKey[s.key]...)
	case n.Kind == tree.Map:
		return m.mutateMap(s)
	case n.Kind == tree.List && len(n.Items) > 0 && roll < 80:
		with = n.Copy()
		with.Items = append(with.Items, pick(m, n.Items...))
		return with, "an item repeated"
	case n.Kind == tree.List:
		with = tree.NewList(at)
	case s.key == "url":
		with = tree.NewString(pick(m, "http://127.0.0.1:1/", "https://127.0.0.1:1/?a=b", "https://me@127.0.0.1:1/", "/path", ""), at)
	case n.Kind == tree.String && !s.shape.Is(shape.Quantity) && m.IntN(2) == 0:
		with = tree.NewString(m.edit(n.Text), at)
	case n.Kind == tree.Bool:
		with = tree.NewBool(!n.True(), at)
	case s.shape.Is(shape.Any) && n.Kind == tree.Int:
		with = m.invent(&shape.Type{Kind: shape.Int}, at, 0)
	default:
		with = m.invent(s.shape, at, 0)
	}
	if brief(with) == brief(n) {
		return nil, ""
	}
	return with, "set to " + brief(with)
}

func (m *mutator) mutateMap(s site) (*tree.Node, string) {
	out := s.node.Copy()
	if len(out.Fields) > 0 && (m.IntN(12) == 0 || s.shape.Is(shape.Map) || s.shape.Is(shape.Any)) {
		f := &out.Fields[m.IntN(len(out.Fields))]
		key := m.edit(f.Key)
		if out.Field(key) != nil || fixed(s.path+"."+f.Key) {
			return nil, ""
		}
		what := fmt.Sprintf("%s renamed %q", f.Key, key)
		f.Key = key
		return out, what
	}
	if !s.shape.Is(shape.Object) || len(s.shape.Fields) == 0 {
		return nil, ""
	}
	f := pick(m, s.shape.Fields...)
	if out.Field(f.Name) != nil || fixed(s.path+"."+f.Name) || f.Name == "url" {
		return nil, ""
	}
	added := m.valueFor(f, s.node.Pos, 3)
	return out.Set(f.Name, added), f.Name + " added as " + brief(added)
}

// valueFor borrows a value that some object has in a field of that name, or invents one.
func (m *mutator) valueFor(f shape.Field, at tree.Pos, depth int) *tree.Node {
	if known := m.byKey[f.Name]; len(known) > 0 && m.IntN(3) > 0 {
		return pick(m, known...)
	}
	return m.invent(f.Type, at, depth)
}

func (m *mutator) invent(t *shape.Type, at tree.Pos, depth int) *tree.Node {
	kind := shape.String
	if t != nil {
		kind = t.Kind
	}
	if kind == shape.IntOrString {
		kind = pick(m, shape.Int, shape.String)
	}
	switch kind {
	case shape.Int, shape.Number:
		return tree.NewInt(pick[int64](m, -1, 0, 0, 1, 2, 31, 101, 512, 755, 4000, 65536, 200_000, 1<<31-1, 1<<33), at)
	case shape.Bool:
		return tree.NewBool(m.IntN(3) > 0, at)
	case shape.Quantity:
		return tree.NewString(pick(m, "0", "-1", "1m", "500m", "1.5", "3", "1Mi", "3Mi", "100Ti", "1GB"), at)
	case shape.Time:
		return tree.NewString("2030-01-31T12:00:00.000000Z", at)
	case shape.List:
		list := tree.NewList(at)
		for range m.IntN(3) {
			list.Items = append(list.Items, m.invent(t.Elem, at, depth-1))
		}
		return list
	case shape.Map:
		return tree.NewMap(at).Set(pick(m, "cpu", "storage", "app", "a b", "example.com/gpu"), m.invent(t.Elem, at, depth-1))
	case shape.Object:
		out := tree.NewMap(at)
		for _, f := range t.Fields {
			if depth > 0 && m.IntN(len(t.Fields)) < 2 && f.Name != "url" {
				out.Set(f.Name, m.valueFor(f, at, depth-1))
			}
		}
		return out
	}
	if m.IntN(3) == 0 {
		return tree.NewString(pick(m, m.texts...), at)
	}
	return tree.NewString(pick(m, "", "", "x", "other", "Web", "a b", "a.b", "a_b", "a/b", "-a", "1a", "80", "150%", "0%", "*", "..", "../a", "/a", "/a//b",
		"Always", "Never", "None", "Exists", "127.0.0.1", "192.0.2.300", "10.0.0.0/8", "2001:db8::1", strings.Repeat("a", 16), strings.Repeat("a", 64), strings.Repeat("a", 254)), at)
}

// edit makes a typo.
func (m *mutator) edit(s string) string {
	i := m.IntN(len(s) + 1)
	switch m.IntN(5) {
	case 0:
		return pick(m, strings.ToUpper(s), strings.ToLower(s))
	case 1:
		return s[:i]
	case 2:
		return s + pick(m, "s", "-", ".", "/", " ", ":1")
	case 3:
		return string(slices.Delete([]byte(s), i, min(i+1, len(s))))
	}
	return s[:i] + pick(m, "x", "_", "9", ".", " ") + s[i:]
}
