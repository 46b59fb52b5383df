package terraform

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

// These tests do not have the provider. They check the output against what it
// uses: its own list of arguments, and Microsoft's types, read without package arm.

func readData(t *testing.T, parts ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(testenv.Data(t, append([]string{"azure"}, parts...)...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type providerBlock struct {
	Attributes map[string]struct {
		Type               any
		Required, Optional bool
	}
	BlockTypes map[string]struct{ Block providerBlock } `json:"block_types"`
}

func (b providerBlock) check(t *testing.T, at string, arguments map[string]any) {
	for name, a := range b.Attributes {
		if a.Required && arguments[name] == nil {
			t.Errorf("%s lacks %s", at, name)
		}
	}
	for name, value := range arguments {
		if nested, ok := b.BlockTypes[name]; ok {
			nested.Block.check(t, at+"."+name, value.(map[string]any))
		} else if a := b.Attributes[name]; !a.Required && !a.Optional || !hasType(value, a.Type) {
			t.Errorf("%s cannot have %s = %v", at, name, value)
		}
	}
}

func hasType(value, kind any) bool {
	collection, _ := kind.([]any)
	items, isList := value.([]any)
	entries, isMap := value.(map[string]any)
	switch {
	case collection == nil:
		return kind == "dynamic" || kind == fmt.Sprintf("%T", value)
	case collection[0] == "map" && isMap:
		items = slices.Collect(maps.Values(entries))
	case collection[0] != "list" || !isList:
		return false
	}
	return !slices.ContainsFunc(items, func(item any) bool { return !hasType(item, collection[1]) })
}

type bicepType struct {
	Kind                                 string `json:"$type"`
	Name, Value, Pattern, Discriminator  string
	Body, ItemType, AdditionalProperties bicepRef
	Properties, BaseProperties           map[string]bicepProperty
	Elements                             any
	MinValue, MaxValue                   *float64
	Functions                            map[string]any
}

type bicepProperty struct {
	Type  bicepRef
	Flags int
}

type bicepRef map[string]any

type bicepTypes []bicepType

func (b bicepTypes) at(ref bicepRef) bicepType {
	i, _ := strconv.Atoi(ref["$ref"].(string)[2:])
	return b[i]
}

func bicepResource(t *testing.T, kind string) (bicepTypes, bicepType) {
	namespace, _, _ := strings.Cut(kind, "/")
	_, version, _ := strings.Cut(kind, "@")
	types := decode[bicepTypes](t, readData(t, "bicep-types", strings.ToLower(namespace), version, "types.json"))
	i := slices.IndexFunc(types, func(e bicepType) bool { return e.Kind == "ResourceType" && e.Name == kind })
	if i < 0 {
		t.Fatalf("Microsoft has no %s", kind)
	}
	return types, types[i]
}

// faults is stricter than the provider: it takes no unlisted value of an open enum.
func (b bicepTypes) faults(at string, value any, e bicepType) (faults []string) {
	text, isText := value.(string)
	number, isNumber := value.(float64)
	items, isList := value.([]any)
	entries, isMap := value.(map[string]any)
	if value == nil {
		return nil // The provider takes null for any property.
	}
	var ok bool
	switch e.Kind {
	case "AnyType":
		ok = true
	case "BooleanType":
		_, ok = value.(bool)
	case "IntegerType":
		ok = isNumber && (e.MinValue == nil || number >= *e.MinValue) && (e.MaxValue == nil || number <= *e.MaxValue)
	case "StringType":
		ok = isText && (strings.HasPrefix(text, "<") || regexp.MustCompile(e.Pattern).MatchString(text))
	case "StringLiteralType":
		ok = value == e.Value
	case "UnionType":
		ok = isText && slices.ContainsFunc(e.Elements.([]any), func(ref any) bool { return b.at(ref.(map[string]any)).Value == text })
	case "ArrayType":
		ok = isList
		for _, item := range items {
			faults = append(faults, b.faults(at+"[]", item, b.at(e.ItemType))...)
		}
	case "DiscriminatedObjectType":
		if ref, known := e.Elements.(map[string]any)[fmt.Sprint(entries[e.Discriminator])]; known {
			variant := b.at(ref.(map[string]any))
			variant.Properties = maps.Clone(variant.Properties)
			maps.Copy(variant.Properties, e.BaseProperties)
			return b.faults(at, value, variant)
		}
	case "ObjectType":
		ok = isMap
		for name, p := range e.Properties {
			if p.Flags&3 == 1 && entries[name] == nil {
				faults = append(faults, at+" lacks "+name)
			}
		}
		for name, inner := range entries {
			p, known := e.Properties[name]
			switch {
			case known && p.Flags&2 == 0:
				faults = append(faults, b.faults(at+"."+name, inner, b.at(p.Type))...)
			case !known && len(e.Properties) == 0 && e.AdditionalProperties != nil:
				faults = append(faults, b.faults(at+"."+name, inner, b.at(e.AdditionalProperties))...)
			default:
				faults = append(faults, at+" cannot have "+name)
			}
		}
	}
	if !ok {
		faults = append(faults, fmt.Sprintf("%s is %v, which is no %s", at, value, e.Kind))
	}
	return faults
}

func (b bicepTypes) has(e bicepType, path []string) bool {
	if len(path) == 0 {
		return true
	}
	for _, next := range []bicepRef{e.Properties[path[0]].Type, e.AdditionalProperties, e.ItemType} {
		if next != nil {
			return b.has(b.at(next), path[1:])
		}
	}
	return false
}

func mergeJSON(a, b any) any {
	x, isMap := a.(map[string]any)
	y, alsoMap := b.(map[string]any)
	if b == nil {
		return a
	}
	if !isMap || !alsoMap {
		return b
	}
	out := maps.Clone(x)
	for key, value := range y {
		out[key] = mergeJSON(x[key], value)
	}
	return out
}

// bodyPaths returns each path into a resource's body that its other arguments name.
func bodyPaths(r resource, arguments map[string]any) [][]string {
	inExpression := regexp.MustCompile(`^(?:not_null\(|type\()?([\w.-]+)`)
	var paths [][]string
	for _, key := range []string{"replace_triggers_refs", "response_export_values", "ignore_body_changes", "ignore_other_items_in_list"} {
		listed, _ := arguments[key].([]any)
		for _, item := range listed {
			path := inExpression.FindStringSubmatch(item.(string))[1]
			if !strings.HasPrefix(path, "body_") { // A digest is meant to lead nowhere.
				paths = append(paths, strings.Split(path, "."))
			}
		}
	}
	for _, traversal := range r.ignored {
		path := names(traversal)
		if path[0] == "body" {
			path = path[1:]
		}
		paths = append(paths, path)
	}
	return paths
}

// judge checks every argument, body and path of a module.
func judge(t *testing.T, m module) {
	provider := decode[map[string]struct{ Block providerBlock }](t, readData(t, "azapi-arguments.json"))
	for address, r := range m.resources {
		kind, _, _ := strings.Cut(address, ".")
		if kind == recordKind {
			continue // It is Terraform's own.
		}
		arguments := m.evaluate(t, address)
		provider[kind].Block.check(t, address, arguments)
		types, resource := bicepResource(t, arguments["type"].(string))
		if kind == actionKind {
			offered := func(e bicepType) bool { return e.Kind == "ResourceFunctionType" && e.Name == arguments["action"] }
			if resource.Functions[arguments["action"].(string)] == nil && !slices.ContainsFunc(types, offered) {
				t.Errorf("%s: there is no action %s", address, arguments["action"])
			}
			continue
		}

		sent := map[string]any{}
		for _, key := range []string{"name", "location", "tags"} {
			if arguments[key] != nil {
				sent[key] = arguments[key]
			}
		}
		for _, fault := range types.faults(address, mergeJSON(mergeJSON(sent, arguments["body"]), arguments["sensitive_body"]), types.at(resource.Body)) {
			t.Error(fault)
		}

		for _, path := range bodyPaths(r, arguments) {
			if !types.has(types.at(resource.Body), path) {
				t.Errorf("%s has no %v", address, path)
			}
		}
	}

	m.references(func(argument string, path []string) {
		if path[0] == "var" || path[0] == "data" || argument == "depends_on" || argument == "to" {
			return
		}
		exported, _ := m.evaluate(t, path[0]+"."+path[1])["response_export_values"].([]any)
		_, isBlock := provider[path[0]].Block.BlockTypes[path[2]]
		if _, ok := provider[path[0]].Block.Attributes[path[2]]; !ok && !isBlock {
			t.Errorf("%v is no attribute", path)
		}
		if path[2] == "output" && !slices.Contains(exported, any(strings.Join(path[3:], "."))) {
			t.Errorf("%v is not exported", path)
		}
	})
}

func TestOutputFitsTheProviderAndMicrosoftsTypes(t *testing.T) {
	for _, version := range arm.Versions() {
		judge(t, readModule(t, Module(azuretest.MustCompile(t, "apiVersion: "+version+"\n"+azuretest.Everything))))
	}
	for _, text := range []string{"", azuretest.Whole, `
name: !var name
resourceGroup: null
resourceGroupId: !var group
kubeconfig: admin
identity: {type: SystemAssigned, delegatedResources: {a: {location: westeurope}}}
ignoreChanges: [identity]
monitoring: {workspaceId: !var workspace, logCategories: [kube-audit-admin]}
`} {
		judge(t, readModule(t, Module(azuretest.MustCompile(t, text))))
	}
}

func TestTheJudgeCanFail(t *testing.T) {
	types, resource := bicepResource(t, arm.ClusterType+"@2025-07-01")
	got := types.faults("", decode[any](t, []byte(`{"name": "a.b", "sku": {"tier": "free"}, "properties": {"fqdn": "", "enableRBAC": 1}}`)), types.at(resource.Body))
	slices.Sort(got)
	want := []string{" lacks location", ".name is a.b, which is no StringType", ".properties cannot have fqdn",
		".properties.enableRBAC is 1, which is no BooleanType", ".sku.tier is free, which is no UnionType"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAVersionFromItsTypes(t *testing.T) {
	types := "types: " + strconv.Quote(testenv.Data(t, "azure", "bicep-types", "microsoft.containerservice", "2026-05-01", "types.json")) + "\n"
	pinned := "apiVersion: 2026-05-01\n" + types
	judge(t, readModule(t, Module(azuretest.MustCompile(t, pinned+azuretest.Everything))))

	m := readModule(t, Module(azuretest.MustCompile(t, pinned+`morePools: [{name: apps, osSKU: Ubuntu2404, artifactStreamingProfile: {enabled: true}}]`)))
	judge(t, m)
	for _, address := range []string{clusterAddress, resourceKind + ".pool_apps"} {
		if got := m.evaluate(t, address); !strings.HasSuffix(got["type"].(string), "@2026-05-01") || got["schema_validation_enabled"] != false {
			t.Errorf("%s is %v", address, got)
		}
	}
	// Azure can run the system pods itself.
	judge(t, readModule(t, Module(azuretest.MustCompile(t, pinned+`properties: {hostedSystemProfile: {enabled: true}, agentPoolProfiles: [{name: apps}]}`))))

	for text, want := range map[string]string{
		types: "base:1:13: error[aks/api-version]: the API version is 2025-07-01, but the types are those of 2026-05-01",
		pinned + "properties: {hostedSystemProfil: {}}":      "case:3:14: error[schema/unknown-field]: properties has no field hostedSystemProfil",
		pinned + "morePools: [{name: a, osSKU: Ubunut2404}]": `case:3:30: error[schema/enum]: osSKU cannot be "Ubunut2404"`,
		pinned + "morePools: [{name: a, count: 1.5}]":        "case:3:30: error[schema/type]: count takes an integer, not the number 1.5",
	} {
		if _, found := azuretest.Compile(t, text); found.String() != want {
			t.Errorf("got %s, want %s", found, want)
		}
	}
}
