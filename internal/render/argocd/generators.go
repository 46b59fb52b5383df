package argocd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// generate returns the sets of parameters of a generator. Each is a map.
func (s *set) generate(generator *tree.Node) []*tree.Node {
	if generator.Is(tree.Unknown) || generator.Get("selector").HasUnknown() || !s.checkSelector(generator.Get("selector")) {
		s.Incomplete = true
		return nil
	}
	var all []*tree.Node
	for _, f := range generator.Entries() {
		switch {
		case f.Key == "selector" || !f.Value.IsSet():
		case f.Key == "matrix":
			all = append(all, s.matrix(f.Value)...)
		case f.Key == "merge":
			all = append(all, s.merge(f.Value)...)
		case f.Value.Is(tree.Unknown) || f.Value.Without("template").HasUnknown():
			s.Incomplete = true
		case f.Key == "list":
			all = append(all, s.list(f.Value)...)
		case f.Key == "git":
			all = append(all, s.git(f.Value)...)
		case f.Key == "clusters":
			all = append(all, s.clusterSets(f.Value)...)
		default:
			s.Skip(f.Pos, "its "+f.Key+" generator asks a service", "check the Applications that argocd appset generate prints")
		}
	}
	if len(all) > maxGenerated {
		s.refuseMany(generator.Pos)
		return nil
	}
	return slices.DeleteFunc(all, func(parameters *tree.Node) bool { return !selects(generator.Get("selector"), flattened(parameters)) })
}

func (s *set) refuseMany(at tree.Pos) {
	s.Incomplete = true
	s.Log.Error(code.FluxLimit, at, "the generator gives more than the limit of %d Applications", maxGenerated)
}

// flattened returns nested parameters as strings under dotted keys.
func flattened(parameters *tree.Node) *tree.Node {
	flat := tree.NewMap(parameters.Pos)
	var add func(key string, n *tree.Node)
	add = func(key string, n *tree.Node) {
		for _, f := range n.Entries() {
			add(strings.TrimPrefix(key+"."+f.Key, "."), f.Value)
		}
		for i, item := range n.Elements() {
			add(fmt.Sprint(key, ".", i), item)
		}
		if n.Is(tree.Unknown) {
			flat.Fields = append(flat.Fields, tree.Field{Key: key, Pos: n.Pos, Value: n})
		} else if !n.Is(tree.Map) && !n.Is(tree.List) {
			flat.Fields = append(flat.Fields, tree.Field{Key: key, Pos: n.Pos, Value: tree.NewString(n.Canonical(), n.Pos)})
		}
	}
	add("", parameters)
	return flat
}

// inMode returns nested parameters as the set's kind of template takes them.
func (s *set) inMode(parameters *tree.Node) *tree.Node {
	if s.inGo {
		return parameters
	}
	return flattened(parameters)
}

func (s *set) list(generator *tree.Node) []*tree.Node {
	var all []*tree.Node
	for _, element := range generator.Get("elements").Elements() {
		if s.checkElement(element) {
			all = append(all, s.inMode(element))
		}
	}
	text := generator.Get("elementsYaml")
	if text.Str() == "" {
		return all
	}
	if apply.IsAllUnknown(text.Text) {
		s.Text(text)
		return all
	}
	content := load.Embedded(s.ctx, text.Text, s.Loader.Within(text.Pos))
	s.Log.Absorb(content.Faults)
	s.Incomplete = s.Incomplete || content.Incomplete()
	for _, doc := range content.Documents {
		all = append(all, slices.DeleteFunc(slices.Clone(doc.Root.Elements()), func(n *tree.Node) bool { return !n.Is(tree.Map) })...)
	}
	return all
}

// checkElement reports whether the list generator takes an element.
func (s *set) checkElement(element *tree.Node) bool {
	log := s.Log.Part()
	if !element.Is(tree.Map) {
		log.Error(code.ArgoTemplate, element.Pos, "an element is a map of parameters, not %s", element.Describe())
	}
	for _, f := range slices.Concat(element.Without("values").Entries(), element.Get("values").Entries()) {
		if !s.inGo && !f.Value.Is(tree.String) {
			log.Error(code.ArgoTemplate, f.Value.Pos, "without goTemplate a parameter is a string, not %s", f.Value.Describe()).Hint("put it in quotes, or set goTemplate: true")
		}
	}
	s.Incomplete = s.Incomplete || log.Failed()
	return !log.Failed()
}

// withValues adds a generator's values, which may use its other parameters.
func (s *set) withValues(parameters, generator *tree.Node) *tree.Node {
	if len(generator.Get("values").Entries()) == 0 {
		return parameters
	}
	filled := tree.NewMap(parameters.Pos).Set("values", s.fill(generator.Get("values"), parameters, s.Log))
	s.Incomplete = s.Incomplete || filled.HasUnknown()
	return values.Overlay(parameters.Without("values"), s.inMode(filled))
}

// matrix returns the product of two generators. The second may use the first's parameters.
func (s *set) matrix(generator *tree.Node) []*tree.Node {
	factors := generator.Get("generators")
	if len(factors.Elements()) != 2 {
		s.Incomplete = true
		if factors.Is(tree.List) {
			s.Log.Error(code.ArgoTemplate, factors.Pos, "a matrix takes exactly two generators, not %d", len(factors.Items)).Hint("nest a second matrix for a third")
		}
		return nil
	}
	var all []*tree.Node
	for _, first := range s.generate(factors.Items[0]) {
		for _, second := range s.generate(s.fillGenerator(factors.Items[1], first)) {
			all = append(all, s.combined(first, second))
		}
		if len(all) > maxGenerated || s.ctx.Err() != nil {
			break
		}
	}
	return all
}

// fillGenerator fills in a matrix's second generator. Those of its values that need its own parameters stay for later.
func (s *set) fillGenerator(n, parameters *tree.Node) *tree.Node {
	if n.Is(tree.String) {
		return s.fill(n, parameters, s.Log)
	}
	return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		switch {
		case key == "template":
			return child
		case key != "values" || !child.Is(tree.Map):
			return s.fillGenerator(child, parameters)
		}
		return child.Rewrite(func(_ string, value *tree.Node) *tree.Node {
			filled := s.fill(value, parameters, report.New())
			if filled.Is(tree.Unknown) || strings.Contains(filled.Str(), "<no value>") {
				return value
			}
			return filled
		})
	})
}

func (s *set) combined(first, second *tree.Node) *tree.Node {
	for _, f := range second.Entries() {
		if other := first.Get(f.Key); !s.inGo && other != nil && other.Str() != f.Value.Str() && apply.IsKnown(other) && apply.IsKnown(f.Value) {
			s.Log.Error(code.ArgoTemplate, f.Value.Pos, "both generators of the matrix give the parameter %s, with different values", f.Key).
				SameAs("matrix").Note(other.Pos, "the other is from here").Hint("rename one; a git generator takes pathParamPrefix")
		}
	}
	return values.Overlay(second, first)
}

// merge returns the first generator's sets, each overridden by those of the later ones with the same mergeKeys.
func (s *set) merge(generator *tree.Node) []*tree.Node {
	generators := generator.Get("generators").Elements()
	if len(generators) == 0 || generator.Get("mergeKeys").HasUnknown() {
		s.Incomplete = true
		return nil
	}
	if len(generators) == 1 {
		s.Incomplete = true
		s.Log.Error(code.ArgoTemplate, generator.At("generators"), "a merge takes at least two generators").Hint("use the one generator without merge")
		return nil
	}
	keyOf := func(parameters *tree.Node) string {
		var key []string
		for _, name := range generator.Get("mergeKeys").Elements() {
			key = append(key, flattened(parameters).Get(name.Str()).Canonical())
		}
		return strings.Join(key, "\x00")
	}
	distinct := func(child *tree.Node) []*tree.Node {
		sets := s.generate(child)
		if !s.checkDistinct(sets, keyOf, generator.Get("mergeKeys")) {
			return nil
		}
		return sets
	}
	merged := distinct(generators[0])
	place := map[string]int{}
	for i, parameters := range merged {
		place[keyOf(parameters)] = i
	}
	for _, later := range generators[1:] {
		for _, override := range distinct(later) {
			i, found := place[keyOf(override)]
			switch {
			case found && apply.HasMark(keyOf(override)):
				// Which clusters it is for is not known. The first generator's values hold for the others, and any further one is unknown.
				merged[i] = values.Overlay(allUnknown(override), merged[i])
			case found:
				merged[i] = values.Overlay(merged[i], override)
			}
		}
	}
	return merged
}

// checkDistinct reports whether a merge's keys tell the sets of one generator apart, and logs an error if not.
func (s *set) checkDistinct(sets []*tree.Node, keyOf func(*tree.Node) string, mergeKeys *tree.Node) bool {
	seen := map[string]*tree.Node{}
	for _, parameters := range sets {
		key := keyOf(parameters)
		if parameters.HasUnknown() || apply.HasMark(key) {
			continue
		}
		first := seen[key]
		if first == nil {
			seen[key] = parameters
			continue
		}
		s.Incomplete = true
		names := flattened(first).Keys()
		for _, name := range mergeKeys.Elements() {
			if !slices.Contains(names, name.Str()) {
				s.Log.Error(code.ArgoTemplate, name.Pos, "a generator of the merge gives no parameter %s, so nothing tells its sets apart", name.Str()).
					Hint("%s", suggest.Hint(name.Str(), names))
				return false
			}
		}
		s.Log.Error(code.ArgoTemplate, parameters.Pos, "two sets of one generator have the same mergeKeys").Note(first.Pos, "the other is from here")
		return false
	}
	return true
}

func allUnknown(parameters *tree.Node) *tree.Node {
	return parameters.Rewrite(func(key string, child *tree.Node) *tree.Node {
		if child.IsScalar() {
			return tree.NewString(apply.Mark(key), child.Pos)
		}
		return allUnknown(child)
	})
}
