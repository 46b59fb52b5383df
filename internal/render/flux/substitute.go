package flux

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Flux prints each object as YAML, substitutes in that text, and parses it again. No value has a line
// break, so none reaches beyond its scalar. Doing the same scalar by scalar keeps every position.

// noSubstitution is the annotation or label that, set to disabled, exempts an object.
const noSubstitution = policyPrefix + "substitute"

const escapeHint = "write $${ to keep it as text, or annotate the object with " + noSubstitution + ": disabled"

var variableName = regexp.MustCompile(`^[_A-Za-z][_A-Za-z0-9]*$`)

// substitution is the variables of one Kustomization.
type substitution struct {
	*follower
	variables map[string]variable
	// open says that a source of variables cannot be read, so any other may be set.
	open bool
	// inDefinition says that the object at hand is a CRD, whose descriptions are someone else's prose.
	inDefinition bool
	// asked has each variable that an object uses, and whether it has a default there.
	asked map[string]bool
}

type variable struct {
	*tree.Node
	isSecret bool
}

// readVariables returns nil where Flux does not substitute.
func (f *follower) readVariables() *substitution {
	postBuild := f.Spec.Get("postBuild")
	s := &substitution{follower: f, variables: map[string]variable{}, asked: map[string]bool{}}
	s.open = f.Fragment || postBuild.Is(tree.Unknown) || postBuild.Get("substituteFrom").Is(tree.Unknown)
	for _, from := range postBuild.Get("substituteFrom").Elements() {
		entries, complete := apply.Data(f.data(from, "variables"))
		if !complete {
			// It may set those so far anew.
			clear(s.variables)
			s.open = true
		}
		s.set(entries, from.Get("kind").Str() == "Secret")
	}
	if postBuild.Get("substitute").Is(tree.Unknown) {
		clear(s.variables)
		s.open = true
	}
	s.set(postBuild.Get("substitute"), false)
	if !s.open && len(s.variables) == 0 && postBuild.Get("substituteStrategy").Str() != "Always" {
		return nil
	}
	return s
}

func (s *substitution) set(entries *tree.Node, areSecret bool) {
	for _, f := range entries.Entries() {
		if !variableName.MatchString(f.Key) && !apply.HasMark(f.Key) {
			s.Log.Error(code.FluxSubstitute, f.Pos, "%s cannot be the name of a variable, so Flux substitutes nothing", f.Key).
				Hint("use letters, digits and _").Note(s.Pos(), "%s takes it", s.Applier)
			s.open = true
		}
		text := strings.ReplaceAll(f.Value.Str(), "\n", "")
		if f.Value.Is(tree.Unknown) {
			text = apply.Mark(f.Key)
		}
		s.variables[f.Key] = variable{tree.NewString(text, f.Value.Pos), areSecret}
	}
}

// warnOfTypos warns of a variable that no object uses, where one with nearly its name takes its default.
func (s *substitution) warnOfTypos() {
	var defaulted []string
	for _, name := range slices.Sorted(maps.Keys(s.asked)) {
		if _, isSet := s.variables[name]; !isSet && s.asked[name] {
			defaulted = append(defaulted, name)
		}
	}
	for _, f := range s.Spec.Get("postBuild", "substitute").Entries() {
		_, isUsed := s.asked[f.Key]
		meant := suggest.Closest(f.Key, defaulted)
		if !isUsed && meant != "" && (apply.IsTypo(f.Key, meant) || strings.EqualFold(f.Key, meant)) {
			s.Log.Warn(code.FluxUnset, f.Pos, "no object uses the variable %s, and %s takes its default", f.Key, meant).Hint("did you mean %s?", meant)
		}
	}
}

// IsExempt reports whether an object is marked so that Flux substitutes nothing in it.
func IsExempt(n *tree.Node) bool {
	metadata := n.Get("metadata")
	return metadata.Get("annotations", noSubstitution).Str() == "disabled" || metadata.Get("labels", noSubstitution).Str() == "disabled"
}

func (s *substitution) object(n *tree.Node) *tree.Node {
	if IsExempt(n) {
		return n
	}
	s.inDefinition = n.Get("kind").Str() == "CustomResourceDefinition"
	return s.within(n)
}

func hasVariable(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "$$")
}

func (s *substitution) within(n *tree.Node) *tree.Node {
	out := n.Rewrite(func(_ string, child *tree.Node) *tree.Node {
		switch {
		case !child.Is(tree.String):
			return s.within(child)
		case !hasVariable(child.Text):
			return child
		case n.Is(tree.List):
			return s.scalar(child, []string{child.Text}, func(list *tree.Node) *tree.Node { return list.Items[0] })
		}
		return s.scalar(child, map[string]string{"k": child.Text}, func(entry *tree.Node) *tree.Node { return entry.Get("k") })
	})
	for i, f := range n.Entries() {
		if !hasVariable(f.Key) {
			continue
		}
		key := s.scalar(tree.NewString(f.Key, f.Pos), []string{f.Key}, func(list *tree.Node) *tree.Node { return list.Items[0] })
		if !key.IsScalar() {
			return tree.NewUnknown("", n.Pos)
		}
		out = out.Copy()
		out.Fields[i].Key = key.Canonical()
	}
	return out
}

// scalar substitutes in a string. holder is a list or a map with only that string, and pick takes the result out of it.
func (s *substitution) scalar(n *tree.Node, holder any, pick func(*tree.Node) *tree.Node) *tree.Node {
	printed, _ := yaml.Marshal(holder) // Strings always encode.
	var used []variable
	var unset []string
	e := expansion{rest: string(printed)}
	e.lookUp = func(name string, hasDefault bool) string {
		s.asked[name] = s.asked[name] || hasDefault
		v, isSet := s.variables[name]
		switch {
		case isSet:
			used = append(used, v)
			return v.Text
		case s.open:
			return apply.Mark(name)
		case hasDefault:
			return ""
		}
		unset = append(unset, name)
		return apply.Mark(name)
	}
	text, err := e.run()
	if err != nil {
		return s.refuse(n, e.failedAt, err)
	}
	if len(unset) > 0 && (!s.inDefinition || !strings.Contains(n.Text, " ")) {
		s.warnOfUnset(n, unset[0])
	}
	at := s.placeOf(n, used)
	content := load.Embedded(s.ctx, text, load.AllAt(at))
	if content.Incomplete() || len(content.Documents) != 1 {
		s.Log.Error(code.FluxSubstitute, at, "with its variables filled in, this value is not valid YAML").
			Hint("Flux drops the quotes around a variable and puts its text in as it stands; put quotes within the variable's value")
		return tree.NewUnknown("", at)
	}
	result := pick(content.Documents[0].Root)
	if !result.Is(tree.String) {
		s.Log.Advise(at, code.Type, `Flux drops the quotes around a variable; for a string, put them within its value, as in '"1"'`)
	}
	for _, v := range used {
		if v.isSecret {
			s.Log.Conceal(at, v.Text)
		}
	}
	return result
}

// placeOf returns a variable's place if it is all of the text, or has a character that most names may not. Else it is the text's own.
func (s *substitution) placeOf(n *tree.Node, used []variable) tree.Pos {
	isWhole := strings.HasPrefix(n.Text, "${") && strings.Index(n.Text, "}") == len(n.Text)-1
	for _, v := range used {
		if v.Text == "" || apply.HasMark(v.Text) || strings.Contains(n.Text, "\n") {
			continue
		}
		if isWhole || apply.IsUnusual(v.Text) {
			use := n.Pos
			use.Via = nil
			at := v.Pos
			at.Via = &use
			return at
		}
	}
	return n.Pos
}

// placeWithin returns where a part of a string stands, as far as that is known.
func (s *substitution) placeWithin(n *tree.Node, part string) tree.Pos {
	before, _, found := strings.Cut(n.Text, part)
	if !found {
		return n.Pos
	}
	line := before[strings.LastIndex(before, "\n")+1:]
	within := tree.Pos{Line: int32(strings.Count(before, "\n")) + 1, Column: int32(len([]rune(line))) + 1}
	return s.Placement(s.ctx, n.Pos)(within)
}

func (s *substitution) refuse(n *tree.Node, failedAt string, err error) *tree.Node {
	const longest = 40
	shown, _, _ := strings.Cut(failedAt, "\n")
	if end := strings.Index(shown, "}"); end >= 0 {
		shown = shown[:end+1]
	}
	shown = strings.ToValidUTF8(shown[:min(len(shown), longest)], "")
	// What is only assumed to be substituted may never be.
	if s.Fragment && !s.Spec.Get("postBuild").IsSet() {
		return n
	}
	s.Log.Error(code.FluxSubstitute, s.placeWithin(n, shown), "%s is taken for a variable, but %v", shown, err).
		Hint("%s", escapeHint).Note(s.Spec.At("postBuild"), "%s substitutes here", s.Applier)
	return tree.NewUnknown("", n.Pos)
}

func (s *substitution) warnOfUnset(n *tree.Node, name string) {
	hint := "set it under postBuild, or write $${" + name + "} to keep it as text"
	s.Log.Warn(code.FluxUnset, s.placeWithin(n, "${"+name), "the variable %s is not set, so Flux fails or leaves it empty", name).
		Hint("%s", hint).Hint("%s", suggest.Hint(name, slices.Sorted(maps.Keys(s.variables)))).
		Note(s.Spec.At("postBuild"), "%s substitutes here", s.Applier)
}
