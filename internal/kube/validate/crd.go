package validate

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/kube/form"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

func checkDefinition(root field.Value) {
	spec := root.Get("spec").Required()
	checkDefinitionNames(root)
	spec.Get("scope").Choose("Namespaced", "Cluster")
	spec.Get("preserveUnknownFields").Nonzero().Forbid("here: set x-kubernetes-preserve-unknown-fields in the schema")

	versions := spec.Get("versions").Required().DistinctBy("name")
	versions.Each(checkDefinedVersion)
	checkStorageVersion(versions)
	spec.Get("conversion").IfPresent(checkConversion)
}

// checkStorageVersion checks that exactly one version has storage: true.
func checkStorageVersion(versions field.Value) {
	found := false
	incomplete := false
	for version := range versions.Items() {
		storage := version.Get("storage")
		if found && storage.IsTrue() {
			storage.Fail(code.KubeConflict, "can be true for only one version")
			return
		}
		found = found || storage.IsTrue()
		incomplete = incomplete || storage.Unknown()
	}
	if !found && !incomplete && versions.Filled() {
		versions.Report(code.KubeRequired, "one of the versions needs storage: true")
	}
}

func checkConversion(conversion field.Value) {
	strategy := conversion.Get("strategy").Choose("None", "Webhook")
	webhook := conversion.Get("webhook")
	switch strategy.Str() {
	case "Webhook":
		checkClientConfig(webhook.Required().Get("clientConfig").Required())
		checkReviewVersions(webhook.Get("conversionReviewVersions"))
	case "None":
		webhook.Get("clientConfig").Forbid("unless the strategy is Webhook")
		webhook.Get("conversionReviewVersions").Nonzero().Forbid("unless the strategy is Webhook")
	}
}

func checkDefinitionNames(root field.Value) {
	group := root.Get("spec").Get("group").Required().Is(form.FullDomain)
	names := root.Get("spec").Get("names").Required()
	plural := names.Get("plural").Required().Is(form.RFC1035Label)
	kind := names.Get("kind").Required().Is(form.KindName)
	names.Get("singular").Nonzero().Is(form.RFC1035Label)
	names.Get("shortNames").All(form.RFC1035Label)
	names.Get("categories").All(form.RFC1035Label)
	list := names.Get("listKind").Nonzero().Is(form.KindName)
	if kind.Present() && list.Equals(kind.Str()) {
		list.Fail(code.KubeConflict, "must differ from kind")
	}
	want := plural.Str() + "." + group.Str()
	name, nameField := FinalName(root)
	if name != "" && name != want && plural.Present() && group.Present() {
		nameField.Fail(code.KubeName, "must be its plural and group: %s", want)
	}
	approval := root.Get("metadata").Get("annotations").Get(apiextensionsv1.KubeAPIApprovedAnnotation)
	if apihelpers.IsProtectedCommunityGroup(group.Str()) && !approval.Unknown() {
		state, _ := apihelpers.GetAPIApprovalState(map[string]string{approval.Name: approval.Str()})
		if state != apihelpers.APIApproved && state != apihelpers.APIApprovalBypassed {
			group.Fail(code.KubeRequired, "%s is Kubernetes' own, so the annotation %s must link to its approval", group.Str(), approval.Name)
		}
	}
}

func checkDefinedVersion(version field.Value) {
	version.Get("name").Required().Is(form.RFC1035Label)
	warning := version.Get("deprecationWarning").AtMost(256)
	if version.Get("deprecated").Empty() {
		warning.Forbid("unless deprecated is true")
	}
	for column := range version.Get("additionalPrinterColumns").Items() {
		column.Needs("name")
		column.Get("type").Choose("string", "integer", "number", "boolean", "date")
		column.Get("format").Nonzero().OneOf("int32", "int64", "float", "double", "byte", "date", "date-time", "password")
		checkJSONPath(column.Get("jsonPath").Required(), ".")
	}
	for selectable := range version.Get("selectableFields").AtMost(8).DistinctBy("jsonPath").Items() {
		checkJSONPath(selectable.Get("jsonPath").Required(), ".", "[")
	}
	if scale := version.Get("subresources").Get("scale"); scale.Present() {
		checkJSONPath(scale.Get("specReplicasPath").Required(), ".spec.")
		checkJSONPath(scale.Get("statusReplicasPath").Required(), ".status.")
		checkJSONPath(scale.Get("labelSelectorPath").Nonzero(), ".spec.", ".status.")
	}

	schema := version.Get("schema").Required().Get("openAPIV3Schema").Required()
	schema.Get("type").Nonzero().OneOf("object")
	schema.Get("nullable").Nonzero().Forbid("at the root of a schema")
	schema.Get("additionalProperties").Forbid("at the root of a schema")
	for entry, property := range schema.Get("properties").Get("metadata").Get("properties").Entries() {
		if entry.Key != "name" && entry.Key != "generateName" {
			property.Forbid("in the schema of metadata, which may restrict only name and generateName")
		}
	}
	checkSchema(schema)
}

func checkJSONPath(v field.Value, prefixes ...string) {
	if s, ok := v.Text(); ok && !slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) }) {
		v.Invalid("%q must begin with %s", s, strings.Join(prefixes, " or "))
	}
}

// checkSchema checks that a schema is structural, and uses only what the server supports.
func checkSchema(schema field.Value) {
	if !schema.Present() || schema.Node != nil && schema.Node.Settled {
		return
	}
	if !schema.Node.Is(tree.Map) && !schema.IsNullItem() {
		schema.Fail(code.Type, "takes a schema, not %s", schema.Node.Describe())
		return
	}
	kind := schema.Get("type").Nonzero().OneOf("object", "array", "string", "integer", "number", "boolean")
	open := schema.Get("x-kubernetes-preserve-unknown-fields")
	if kind.Absent() && open.Empty() && schema.Get("x-kubernetes-int-or-string").Empty() {
		kind.Missing("in its schema")
	}
	if open.IsFalse() {
		open.Invalid("must be true, or left out")
	}
	for entry, v := range schema.Entries() {
		if entry.Value.IsSet() {
			checkKeyword(schema, v, kind)
		}
	}
	properties := schema.Get("properties")
	others := schema.Get("additionalProperties")
	items := schema.Get("items")
	if properties.Size() > 0 && !others.IsTrue() {
		field.Clash(properties, others)
	}
	if kind.Equals("array") && items.Absent() {
		items.Missing("for the type array")
	}
	for _, property := range properties.Entries() {
		checkSchema(property)
	}
	if !others.Node.Is(tree.Bool) {
		checkSchema(others)
	}
	// The server reads a scalar or an empty list as no schema, which only an array cannot do without.
	if !items.Node.IsScalar() || kind.Equals("array") {
		checkSchema(items.Nonzero())
	}
}

func checkKeyword(schema, v, kind field.Value) {
	switch v.Name {
	case "$ref", "additionalItems", "dependencies":
		v.Forbid("in the schema of a CRD")
	case "id", "uniqueItems", "definitions", "patternProperties":
		if v.Size() > 0 || v.Filled() && v.Node.IsScalar() {
			v.Forbid("in the schema of a CRD")
		}
	case "allOf", "anyOf", "oneOf":
		if schema.Get("x-kubernetes-int-or-string").Empty() {
			v.Each(checkBranch)
		}
	case "not":
		checkBranch(v)
	case "pattern":
		if _, err := regexp.Compile(v.Str()); err != nil {
			v.Invalid("is not a regular expression that Go takes: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
	case "x-kubernetes-map-type":
		v.OneOf("atomic", "granular")
		if kind.Differs("object") {
			v.Forbid("unless the type is object")
		}
	case "x-kubernetes-list-type":
		v.OneOf("atomic", "set", "map")
		if kind.Differs("array") {
			v.Forbid("unless the type is array")
		} else if v.Equals("map") {
			schema.Needs("x-kubernetes-list-map-keys")
		}
	case "x-kubernetes-list-map-keys":
		if schema.Get("x-kubernetes-list-type").Differs("map") {
			v.Nonzero().Forbid("unless x-kubernetes-list-type is map")
			return
		}
		checkListKeys(v, schema.Get("items"))
	case "x-kubernetes-validations":
		for rule := range v.Items() {
			rule.Needs("rule")
		}
	}
}

// checkBranch checks a schema under allOf, anyOf, oneOf or not, which may only add constraints.
func checkBranch(branch field.Value) {
	for _, key := range [...]string{"type", "description", "title", "nullable", "x-kubernetes-validations"} {
		branch.Get(key).Nonzero().Forbid("under allOf, anyOf, oneOf or not")
	}
	branch.Get("default").Forbid("under allOf, anyOf, oneOf or not")
}

func checkListKeys(keys, items field.Value) {
	for key := range keys.Distinct().Items() {
		name, ok := key.Text()
		if !ok {
			continue
		}
		property := items.Get("properties").Get(name)
		required := items.Get("required")
		switch {
		case property.Absent():
			key.Report(code.KubeReference, "the list's items have no property %q to be its key", name)
		case property.Get("default").Absent() && !required.Node.HasUnknown() && !hasItem(required, name):
			key.Report(code.KubeRequired, "the list's key %s must be required, or have a default", name)
		}
	}
}
