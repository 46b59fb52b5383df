package crd

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	kubefield "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/kube/validate"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// definition is one version of a CRD, compiled by the server's own code.
type definition struct {
	compiledKey
	// structural is nil if the schema is invalid, and then fault says why.
	// It is also nil, with no fault, if part of the schema is unknown.
	structural *schema.Structural
	fault      string
	validator  validation.SchemaValidator
	// rules is nil where there are none.
	rules *cel.Validator
}

func compile(key compiledKey) *definition {
	d := &definition{compiledKey: key}
	if d.version.HasUnknown() {
		return d
	}
	if err := d.compile(); err != nil {
		d.structural = nil
		d.fault = err.Error()
	}
	return d
}

func (d *definition) compile() error {
	var props apiextensions.JSONSchemaProps
	written := d.decodeSchema(d.version.Get("schema", "openAPIV3Schema"))
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(written, &props, nil)
	if err != nil {
		return err
	}
	d.structural, err = schema.NewStructural(&props)
	if err != nil {
		return err
	}
	if faults := schema.ValidateStructural(nil, d.structural); len(faults) > 0 {
		return faults[0]
	}
	if err := defaulting.PruneDefaults(d.structural); err != nil {
		return err
	}
	d.validator, _, err = validation.NewSchemaValidator(&props)
	d.rules = cel.NewValidator(d.structural, true, celconfig.PerCallLimit)
	return err
}

// decodeSchema decodes nested schemas one by one. Left to the Go type,
// each level would parse all the JSON below it again.
func (d *definition) decodeSchema(n *tree.Node) *apiextensionsv1.JSONSchemaProps {
	var s apiextensionsv1.JSONSchemaProps
	shape.Decode(n.Without("properties", "items", "additionalProperties", "description"), &s)
	if !d.numberFormats && (s.Type == "integer" || s.Type == "number") {
		s.Format = ""
	}
	if properties := n.Get("properties").Entries(); len(properties) > 0 {
		s.Properties = make(map[string]apiextensionsv1.JSONSchemaProps, len(properties))
		for _, f := range properties {
			s.Properties[f.Key] = *d.decodeSchema(f.Value)
		}
	}
	if items := n.Get("items"); items.Is(tree.Map) {
		s.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: d.decodeSchema(items)}
	}
	if others := n.Get("additionalProperties"); others.Is(tree.Map) {
		s.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: d.decodeSchema(others)}
	} else if others.Is(tree.Bool) {
		s.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: others.True()}
	}
	return &s
}

// check takes a custom resource through the steps that the server does on creating it.
func (d *definition) check(root field.Value) {
	if d.structural == nil {
		if d.fault != "" {
			root.Object.Log.Error(code.KubeInvalid, d.version.At("schema"), "the server refuses this schema of %s: %s", root.Object.Kind, d.fault).PassedOn()
		}
		return
	}
	content, ok := root.Node.Without("metadata").Value().(map[string]any)
	if !ok {
		return
	}
	// The rest of the metadata has been checked, and no schema or rule can read it.
	name, _ := validate.FinalName(root)
	meta := map[string]any{"name": name}
	if prefix := root.Get("metadata").Get("generateName"); prefix.Filled() {
		meta["generateName"] = prefix.Str()
	}
	content["metadata"] = meta

	v := verdict{root: root, schema: d.structural, reported: map[*tree.Node]bool{}}
	pruned := pruning.PruneWithOptions(content, d.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	v.unknownFields(pruned)
	defaulting.PruneNonNullableNullsWithoutDefaults(content, d.structural)
	var faults kubefield.ErrorList
	if err, _ := objectmeta.CoerceWithOptions(nil, content, d.structural, false, objectmeta.CoerceOptions{}); err != nil {
		faults = append(faults, err)
	}
	defaulting.Default(content, d.structural)
	if d.version.Get("subresources", "status").IsSet() {
		delete(content, "status")
	}
	faults = append(faults, d.validate(content)...)
	faults = append(faults, objectmeta.Validate(context.Background(), nil, content, d.structural, false)...)
	faults = append(faults, listtype.ValidateListSetsAndMaps(nil, d.structural, content)...)
	v.schemaFaults(faults)

	if path := d.version.Get("subresources", "scale", "specReplicasPath").Str(); path != "" {
		v.locate(strings.TrimPrefix(path, ".")).Between(0, math.MaxInt32)
	}
	// CEL rules assume that the schema is met, so they run only if nothing has been reported.
	if d.rules != nil && len(v.reported) == 0 {
		faults, _ = d.rules.Validate(context.Background(), nil, d.structural, content, nil, celconfig.RuntimeCELCostBudget)
		v.brokenRules(faults)
	}
}

// validate applies the schema. The server's validator takes time quadratic in
// the number of faults, so long lists are tried in growing parts until enough are found.
func (d *definition) validate(content map[string]any) kubefield.ErrorList {
	for limit := 10 * maxFaults; ; limit *= 2 {
		budget := limit
		part := shorten(content, &budget)
		faults := validation.ValidateCustomResource(nil, part, d.validator)
		if budget >= 0 {
			return faults
		}
		// Shortening a list can itself break minItems, or a oneOf.
		faults = slices.DeleteFunc(faults, func(f *kubefield.Error) bool { return f.Field == noPath || strings.Contains(f.Detail, "at least") })
		if len(faults) >= maxFaults {
			return faults
		}
	}
}

// shorten copies a value, and takes one from the budget for each list item.
// Once the budget is spent it leaves items out, and the budget ends up negative.
func shorten(v any, budget *int) any {
	switch v := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out[key] = shorten(v[key], budget)
		}
		return out
	case []any:
		out := []any{}
		for _, item := range v {
			*budget--
			if *budget < 0 {
				break
			}
			out = append(out, shorten(item, budget))
		}
		return out
	}
	return v
}
