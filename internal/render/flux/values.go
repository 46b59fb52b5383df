package flux

import (
	"cmp"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// gatherValues adds each of valuesFrom in turn, and then values.
func (r *release) gatherValues() {
	own := r.Spec.Get("values")
	r.values.Open = r.values.Open || r.Spec.Get("valuesFrom").Is(tree.Unknown)
	var contested []*tree.Node
	for _, from := range r.Spec.Get("valuesFrom").Elements() {
		text := r.valueOf(from)
		target := from.Get("targetPath")
		switch {
		case text == nil:
		case !apply.IsKnown(target):
			r.values.Open = true
		case target.Str() == "":
			r.addDocument(text, from)
		default:
			r.values.Add(own)
			r.setPath(target, text, from.Get("literal").True())
			if keys := strings.Split(target.Text, "."); len(keys) > 1 && own.Get(keys...) != nil || strings.Contains(target.Text, "[") {
				contested = append(contested, target)
			}
		}
	}
	if own.IsSet() && !own.Is(tree.Map) && apply.IsKnown(own) {
		r.Log.Error(code.Type, own.Pos, "values takes a map, not %s", own.Kind).Hint("write the values as YAML, without | or quotes")
	}
	r.values.Add(own)
	// Which of the two wins there depends on the controller's version, and on the other sources.
	for _, target := range contested {
		r.setPath(target, tree.NewString(apply.Mark(target.Text), target.Pos), true)
	}
}

// valueOf returns the text that an entry of valuesFrom names, which may be a mark. It is nil where there is none.
func (r *release) valueOf(from *tree.Node) *tree.Node {
	object := r.data(from, "values")
	entries, complete := apply.Data(object)
	key := cmp.Or(from.Get("valuesKey").Str(), "values.yaml")
	text := entries.Get(key)
	switch {
	case !apply.IsKnown(from.Get("valuesKey")) || text == nil && !complete:
		return tree.NewString(apply.Mark(key), from.Pos)
	case text == nil && from.Get("optional").True():
		return nil
	case text == nil:
		// Something else may fill an empty one.
		severity := diag.Error
		if len(entries.Fields) == 0 {
			severity = diag.Warning
		}
		r.Log.Add(severity, code.FluxInvalid, cmp.Or(from.Get("valuesKey"), from.Get("name")).Pos, "%s reads the key %s, which %s %s does not have", r.Applier, key, object.Get("kind").Str(), from.Get("name").Str()).
			Note(entries.Pos, "it has %s", cmp.Or(display.Some(entries.Keys(), 10), "no keys")).
			Hint("name one with valuesKey").Hint("%s", suggest.Hint(key, entries.Keys()))
		return tree.NewString(apply.Mark(key), from.Pos)
	}
	return text
}

func (r *release) addDocument(text, from *tree.Node) {
	values := r.ValuesIn(r.ctx, text, r.Applier)
	if from.Get("kind").Str() == "Secret" {
		values.Conceal(r.Log)
	}
	if apply.IsCiphertext(text.Text) {
		r.Log.Unchecked(from.At("name"), "the values of "+from.Get("kind").Str()+" "+from.Get("name").Str(), "they are encrypted", dataRemedy)
	}
	r.values.Add(values)
}

// setPath sets one value as helm --set does, unless it is in quotes or literal.
func (r *release) setPath(target, text *tree.Node, literal bool) {
	value := text.Text
	isQuoted := len(value) > 1 && value[0] == value[len(value)-1] && strings.ContainsAny(value[:1], `"'`)
	switch {
	case literal:
		value = apply.Literal(value)
	case isQuoted:
		value = strings.Trim(value, `"'`)
	}
	if err := r.values.Set(target.Text, value, literal || isQuoted, target.Pos, text.Pos); err != nil {
		// Helm's error quotes the value, which may be a secret.
		r.Log.Error(code.FluxInvalid, target.Pos, "Flux cannot set %s: it parses the value as helm --set does", target.Text).
			Note(text.Pos, "the value is here").Hint(`write \, for a comma in the value, or set literal: true`)
		r.values.Open = true
	}
}
