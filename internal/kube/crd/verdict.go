package crd

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	kubefield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/kube/validate"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxFaults bounds the findings of one step in one object, as each costs a search of the tree.
const maxFaults = 100

// noPath is the path of a fault of the whole object.
const noPath = "<nil>"

// verdict turns what the server's code says of a custom resource into findings at its nodes.
type verdict struct {
	root   field.Value
	schema *schema.Structural
	// reported holds the nodes that have a finding, and those above them.
	reported map[*tree.Node]bool
	// misspelt holds the maps with an unknown field. A required field that they lack may be that one.
	misspelt map[*tree.Node]bool
}

// place is a value with its schema, which may be nil.
type place struct {
	field.Value
	schema *schema.Structural
	parent *place
}

// locate follows a path as the server writes it, where a key may itself hold dots.
func (v *verdict) locate(path string) *place {
	p := &place{Value: v.root, schema: v.schema}
	for path != "" && path != noPath && !p.Unknown() {
		path = strings.TrimPrefix(path, ".")
		next := &place{parent: p}
		inner, bracketed := strings.CutPrefix(path, "[")
		if p.Node.Is(tree.List) && bracketed {
			index, rest, _ := strings.Cut(inner, "]")
			i, err := strconv.Atoi(index)
			if err != nil || i < 0 || i >= p.Size() {
				break
			}
			next.Value = p.Item(i)
			path = rest
			if p.schema != nil {
				next.schema = p.schema.Items
			}
		} else {
			var key string
			key, path = cutKey(p.Node, inner, bracketed)
			next.Value = p.Get(key)
			next.schema = propertySchema(p.schema, key)
		}
		p = next
	}
	return p
}

// cutKey splits a path after the longest key of n that it begins with, or else at its first separator.
func cutKey(n *tree.Node, path string, bracketed bool) (key, rest string) {
	separators := ".["
	if bracketed {
		separators = "]"
	}
	end := len(path)
	if i := strings.IndexAny(path, separators); i > 0 {
		end = i
	}
	for _, f := range n.Entries() {
		after, begins := strings.CutPrefix(path, f.Key)
		endsThere := after == "" || strings.Contains(separators, after[:1])
		if begins && endsThere && len(f.Key) > end {
			end = len(f.Key)
		}
	}
	return path[:end], strings.TrimPrefix(path[end:], "]")
}

func propertySchema(s *schema.Structural, key string) *schema.Structural {
	if s == nil {
		return nil
	}
	if property, ok := s.Properties[key]; ok {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return nil
}

func (v *verdict) mark(p *place) {
	for ; p != nil; p = p.parent {
		v.reported[p.Near] = true
	}
}

// unknownFields reports what pruning removed, in the words used for any other kind.
func (v *verdict) unknownFields(paths []string) {
	for _, path := range paths[:min(len(paths), maxFaults)] {
		p := v.locate(path)
		holder := p.parent
		if holder == nil || holder.schema == nil || holder.Node.Field(p.Name) == nil {
			continue
		}
		if v.misspelt == nil {
			v.misspelt = map[*tree.Node]bool{}
		}
		v.misspelt[holder.Node] = true
		v.mark(p)
		// The shape check words the finding. It gets the known fields too, emptied,
		// so that it does not suggest a field that is already there.
		t := fieldsOf(holder.schema, 2)
		only := tree.NewMap(holder.Pos())
		for _, f := range holder.Node.Fields {
			if f.Key == p.Name || t.Field(f.Key) != nil {
				only.Fields = append(only.Fields, tree.Field{Key: f.Key, Pos: f.Pos, Value: tree.NewUnknown("", f.Pos)})
			}
		}
		checker := shape.Checker{Log: v.root.Object.Log, Kube: true}
		checker.Check(only, t, cmp.Or(holder.Label(), v.root.Object.Kind))
	}
}

// fieldsOf returns the names of a schema's fields, to a depth.
func fieldsOf(s *schema.Structural, depth int) *shape.Type {
	t := &shape.Type{Kind: shape.Object}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		f := shape.Field{Name: name}
		if depth > 1 {
			f.Type = fieldsOf(propertySchema(s, name), depth-1)
		}
		t.Fields = append(t.Fields, f)
	}
	return t
}

// ordered sorts faults, which come in map order, and keeps the first maxFaults. Wrong types come first.
func ordered(faults kubefield.ErrorList) kubefield.ErrorList {
	slices.SortFunc(faults, func(a, b *kubefield.Error) int {
		return cmp.Or(cmp.Compare(b.Type, a.Type), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Detail, b.Detail))
	})
	return faults[:min(len(faults), maxFaults)]
}

func (v *verdict) schemaFaults(faults kubefield.ErrorList) {
	var choices []*place
	for _, fault := range ordered(faults) {
		// A fault of oneOf, anyOf, allOf or not has its path in its text.
		if quoted, err := strconv.QuotedPrefix(fault.Detail); err == nil && fault.Field == noPath {
			path, _ := strconv.Unquote(quoted)
			choices = append(choices, v.locate(path))
			continue
		}
		p := v.locate(pathOf(fault))
		if p.Unknown() {
			continue
		}
		reported := v.explain(p, fault)
		if reported {
			v.mark(p)
		}
	}
	for _, p := range slices.Backward(choices) {
		if !v.reported[p.Near] && !p.Unknown() && !p.Node.HasUnknown() {
			v.mark(p)
			p.Report(code.KubeConflict, "%s does not fit the alternatives that its CRD allows", cmp.Or(p.Label(), "it")).Hint("%s", alternatives(p.schema))
		}
	}
}

// pathOf returns the path of a fault. That of a number which does not fit its format ends its text.
func pathOf(fault *kubefield.Error) string {
	_, typeAndPath, isFormat := strings.Cut(fault.Detail, " value must be of type ")
	if !isFormat || fault.Field != noPath {
		return fault.Field
	}
	_, path, _ := strings.Cut(typeAndPath, " in ")
	return path
}

// alternatives describes a choice between fields, or returns "".
func alternatives(s *schema.Structural) string {
	if s == nil || s.ValueValidation == nil {
		return ""
	}
	amount := "exactly"
	branches := s.ValueValidation.OneOf
	if len(branches) == 0 {
		amount = "at least"
		branches = s.ValueValidation.AnyOf
	}
	var options []string
	for _, branch := range branches {
		if len(branch.Required) == 0 {
			return ""
		}
		options = append(options, strings.Join(branch.Required, " with "))
	}
	if len(options) == 0 {
		return ""
	}
	return "give " + amount + " one of " + display.Or(options)
}

// underChoice reports whether the value is under a oneOf or anyOf with an unknown value in it.
// Another branch might then hold once that value is known.
func (p *place) underChoice() bool {
	for ; p != nil; p = p.parent {
		if p.schema == nil || p.schema.ValueValidation == nil {
			continue
		}
		rules := p.schema.ValueValidation
		if len(rules.OneOf)+len(rules.AnyOf) > 0 && p.Node.HasUnknown() {
			return true
		}
	}
	return false
}

// explain reports one fault, and returns true. It returns false for one that
// may only follow from an unknown value, or from a fault that is reported already.
func (v *verdict) explain(p *place, fault *kubefield.Error) bool {
	if p.underChoice() {
		return false
	}
	if fault.Type == kubefield.ErrorTypeRequired && p.parent != nil {
		s := p.parent.schema
		onlyInABranch := alternatives(s) != "" && !slices.Contains(s.ValueValidation.Required, p.Name)
		if onlyInABranch || v.misspelt[p.parent.Node] {
			return false
		}
		p.Missing("")
		return true
	}
	if fault.Type == kubefield.ErrorTypeTypeInvalid {
		reported := p.wrongType()
		if reported {
			return true
		}
	}
	if p.Node.HasUnknown() || v.reported[p.Near] && p.Node != nil {
		return false
	}
	p.reportInvalid(fault)
	return true
}

// reportInvalid puts a fault of the server's validator into the words used for built-in kinds.
func (p *place) reportInvalid(fault *kubefield.Error) {
	_, detail, inBody := strings.Cut(fault.Detail, " in body ")
	if !inBody {
		detail = fault.ErrorBody()
	}
	var rules schema.ValueValidation
	if p.schema != nil && p.schema.ValueValidation != nil {
		rules = *p.schema.ValueValidation
	}
	switch {
	case fault.Type == kubefield.ErrorTypeNotSupported && p.Node.Is(tree.String) && len(rules.Enum) > 0:
		var choices []string
		for _, e := range rules.Enum {
			if s, ok := e.Object.(string); ok {
				choices = append(choices, s)
			}
		}
		p.OneOf(choices...)
	case fault.Type == kubefield.ErrorTypeDuplicate:
		p.Fail(code.KubeDuplicate, "repeats an earlier one")
	case fault.Type == kubefield.ErrorTypeTooLong && rules.MaxLength != nil:
		p.Invalid("can have at most %d characters", *rules.MaxLength)
	case fault.Type == kubefield.ErrorTypeTooMany:
		p.Invalid("%s", fault.Detail)
	case strings.HasPrefix(detail, "should match "):
		p.Invalid("%s does not have the form that its CRD asks for", p.Shown()).Hint("it must match %s", strings.TrimPrefix(detail, "should match "))
	case inBody:
		p.Report(code.KubeInvalid, "%s %s", cmp.Or(p.Label(), "it"), strings.Replace(detail, "should ", "must ", 1))
	default:
		p.Report(code.KubeInvalid, "%s is refused: %s", cmp.Or(p.Label(), "it"), detail)
	}
}

// wrongType reports a value whose type is not the schema's, and returns whether it did.
func (p *place) wrongType() bool {
	if p.schema == nil || p.Node == nil {
		return false
	}
	kinds := map[string]shape.Kind{"string": shape.String, "integer": shape.Int, "number": shape.Number,
		"boolean": shape.Bool, "array": shape.List, "object": shape.Map}
	t := &shape.Type{Kind: kinds[p.schema.Type]}
	if p.schema.XIntOrString {
		t.Kind = shape.IntOrString
	}
	if p.IsNullItem() {
		p.Fail(code.Type, "cannot be null")
		return true
	}
	checker := shape.Checker{Log: p.Object.Log, Kube: true}
	return checker.Check(p.Node, t, p.Label()).Is(tree.Unknown)
}

// brokenRules reports the x-kubernetes-validations that failed, but for those that could read an unknown value.
func (v *verdict) brokenRules(faults kubefield.ErrorList) {
	for _, fault := range ordered(faults) {
		p := v.locate(fault.Field)
		if p.ruleMayReadUnknown() {
			continue
		}
		detail := cmp.Or(fault.Detail, fault.ErrorBody())
		if strings.HasPrefix(detail, "rule compile error") {
			detail = "the rule is not valid CEL: " + validate.CELFault(detail)
		}
		p.ErrorAt(code.KubeCRDRule, p.Pos(), "%s breaks a rule of its CRD: %s", cmp.Or(p.Label(), "it"), detail)
	}
}

// ruleMayReadUnknown reports whether a rule that failed at the value may have read an unknown one.
func (p *place) ruleMayReadUnknown() bool {
	if p.Unknown() || p.Node.HasUnknown() {
		return true
	}
	// A rule with a fieldPath is reported below the value that it reads.
	hasFieldPath := func(rule apiextensionsv1.ValidationRule) bool { return rule.FieldPath != "" }
	for above := p.parent; above != nil; above = above.parent {
		if above.schema != nil && slices.ContainsFunc(above.schema.XValidations, hasFieldPath) && above.Node.HasUnknown() {
			return true
		}
	}
	return false
}
