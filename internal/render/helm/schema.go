package helm

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxSchemaSteps bounds the subschemas that one validation applies. References can make them exponentially many.
const maxSchemaSteps = 500_000

var errSchemaLimit = errors.New("it takes more than the limit of " + strconv.Itoa(maxSchemaSteps) + " steps")

// schema is a values.schema.json, compiled as Helm does, but without anything that lies outside it.
type schema struct {
	compiled *jsonschema.Schema
	err      error
	// outside is an address that it refers to, or "". What such references would ask is not checked.
	outside string

	// mu makes validations take turns, since they share the count of steps.
	mu    sync.Mutex
	steps int
}

func compileSchema(text []byte) *schema {
	s := &schema{}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		s.err = err
		return s
	}
	s.compile(doc)
	if s.outside != "" {
		dropOutsideReferences(doc)
		s.compile(doc)
	}
	return s
}

func (s *schema) compile(doc any) {
	const name = "file:///values.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(s)
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL:     "urn:slipway:steps",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) { return s, nil },
	})
	s.err = compiler.AddResource(name, doc)
	if s.err == nil {
		s.compiled, s.err = compiler.Compile(name)
	}
}

// Load refuses every address. It makes the schema a jsonschema.URLLoader.
func (s *schema) Load(address string) (any, error) {
	s.outside = address
	return nil, errors.New("it is outside the chart")
}

// Validate counts a step. It makes the schema a jsonschema.SchemaExt, which every subschema has.
func (s *schema) Validate(*jsonschema.ValidatorContext, any) {
	s.steps++
	if s.steps > maxSchemaSteps {
		panic(errSchemaLimit) // The library has no other way to stop.
	}
}

func dropOutsideReferences(doc any) {
	switch doc := doc.(type) {
	case []any:
		for _, item := range doc {
			dropOutsideReferences(item)
		}
	case map[string]any:
		for key, value := range doc {
			text, isText := value.(string)
			if isText && (key == "$ref" && !strings.HasPrefix(text, "#") || key == "$schema" && !strings.Contains(text, "json-schema.org/")) {
				delete(doc, key)
			}
			dropOutsideReferences(value)
		}
	}
}

func (s *schema) validate(values map[string]any) (err error) {
	if s.err != nil {
		return s.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if recover() != nil {
			err = errSchemaLimit
		}
	}()
	s.steps = 0
	return s.compiled.Validate(values)
}

// checkSchemas reports whether the schemas of the chart and its subcharts take the values.
func (r *renderer) checkSchemas() bool {
	if !r.root.hasSchema() || r.SkipSchema {
		return true
	}
	p, err := r.prepare(r.given)
	// An error comes up again in the run.
	return err != nil || r.checkSchema(p, p.chart, p.values(), nil)
}

func (p *part) hasSchema() bool {
	return p.chart.Schema != nil || slices.ContainsFunc(p.subparts, (*part).hasSchema)
}

// checkSchema checks one chart and its subcharts. above is the keys of its values.
func (r *renderer) checkSchema(p prepared, c *chartv2.Chart, values map[string]any, above []string) bool {
	ok := true
	if c.Schema != nil {
		ok = r.checkOwnSchema(p.partOf(c), values, above)
	}
	for _, sub := range c.Dependencies() {
		if inner, isMap := values[sub.Name()].(map[string]any); isMap {
			ok = r.checkSchema(p, sub, inner, append(slices.Clip(above), sub.Name())) && ok
		}
	}
	return ok
}

func (r *renderer) checkOwnSchema(p *part, values map[string]any, above []string) bool {
	s := p.schema()
	if s.outside != "" {
		r.log.Unchecked(r.Release.Pos, "a part of the schema of chart "+p.chart.Name(), "it refers to "+s.outside, "put what a schema refers to inside it")
	}
	err := s.validate(values)
	refusal, isRefusal := errors.AsType[*jsonschema.ValidationError](err)
	switch {
	case err == nil || s.err != nil && s.outside != "":
		return true
	case s.err != nil || !isRefusal:
		r.add(diag.Error, code.HelmSchema, p.placeOfSchemaError(err), "the schema cannot be used: %s", strings.Join(strings.Fields(err.Error()), " "))
		return false
	}
	ok := true
	for _, violation := range violationsOf(refusal) {
		// The defaults of a missing dependency may be what the schema wants.
		doubtful := r.LacksDependencies || s.outside != "" && len(violation.Causes) == 0 && excludes(violation)
		ok = !r.reportViolation(p, violation, slices.Concat(above, violation.InstanceLocation), doubtful) && ok
	}
	return ok
}

func (p *part) placeOfSchemaError(err error) place {
	at := p.startOf("values.schema.json")
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := p.chart.Schema[:min(int(syntax.Offset), len(p.chart.Schema))]
		at.Line += int32(bytes.Count(before, []byte("\n")))
	}
	return at
}

// excludes reports whether a value is refused for matching, which a subschema without its reference always does.
func excludes(violation *jsonschema.ValidationError) bool {
	switch violation.ErrorKind.(type) {
	case *kind.Not, *kind.OneOf:
		return true
	}
	return false
}

// violationsOf returns the innermost causes. Of several choices that all fail, it takes the one that came furthest.
func violationsOf(err *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(err.Causes) == 0 {
		return []*jsonschema.ValidationError{err}
	}
	var all, furthest []*jsonschema.ValidationError
	for _, cause := range err.Causes {
		found := violationsOf(cause)
		all = append(all, found...)
		if furthest == nil || progress(found[0]) > progress(furthest[0]) {
			furthest = found
		}
	}
	switch err.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		return furthest
	}
	return all
}

// progress says how far a choice came: a deeper value is further, and so is one of the right type.
func progress(violation *jsonschema.ValidationError) int {
	if _, wrongType := violation.ErrorKind.(*kind.Type); wrongType {
		return 2 * len(violation.InstanceLocation)
	}
	return 2*len(violation.InstanceLocation) + 1
}

// reportViolation reports what a schema says of the value under the keys, and returns whether that stops the release.
func (r *renderer) reportViolation(p *part, violation *jsonschema.ValidationError, keys []string, doubtful bool) bool {
	if restsOnExternal(violation, follow(r.Values, keys)) {
		return false
	}
	_, isExtra := violation.ErrorKind.(*kind.AdditionalProperties)
	if given := follow(r.given, keys); r.Open && !isExtra && (!given.IsSet() || given.Is(tree.Map)) {
		return false
	}
	name := "the values"
	if len(keys) > 0 {
		name = strings.Join(keys, ".")
	}
	text := name + ": " + violation.ErrorKind.LocalizedString(message.NewPrinter(language.English))
	if r.refusesDefaults(text) {
		return true
	}
	severity := diag.Error
	if doubtful {
		severity = diag.Warning
	}
	at := r.Release.Pos
	value := follow(r.effective(), keys)
	if value != nil && value.Pos.File != "" {
		at = value.Pos
	}
	hint := ""
	if extra, ok := violation.ErrorKind.(*kind.AdditionalProperties); ok {
		r.refusedKey = true
		slices.Sort(extra.Properties)
		text = name + ": " + extra.LocalizedString(message.NewPrinter(language.English))
		if f := value.Field(extra.Properties[0]); f != nil {
			at = f.Pos
			hint = suggest.Hint(f.Key, follow(r.defaults(), keys).Keys())
		}
	}
	r.log.Add(severity, code.HelmSchema, at, "the schema of chart %s refuses %s", p.chart.Name(), text).Hint("%s", hint)
	return !doubtful
}

// restsOnExternal reports whether a violation is about a stand-in, or an external value that was left out.
func restsOnExternal(violation *jsonschema.ValidationError, value *tree.Node) bool {
	if required, ok := violation.ErrorKind.(*kind.Required); ok {
		return value.Is(tree.Unknown) || slices.ContainsFunc(required.Missing, func(key string) bool { return value.Get(key).Is(tree.Unknown) })
	}
	return value.Is(tree.Unknown)
}

// follow returns the value at a location of JSON Schema's, in which an index is a key too, or the unknown value above it.
func follow(n *tree.Node, keys []string) *tree.Node {
	for _, key := range keys {
		index, err := strconv.Atoi(key)
		switch {
		case n.Is(tree.Unknown):
		case err == nil && index >= 0 && index < len(n.Elements()):
			n = n.Items[index]
		default:
			n = n.Get(key)
		}
	}
	return n
}
