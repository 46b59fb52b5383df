package terraform

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// module is a main.tf.json as HCL reads it.
type module struct {
	variables, outputs map[string]hcl.Attributes
	// resources are by address.
	resources map[string]resource
	// data holds the addresses of the data sources. others has their arguments, and those of the imports.
	data   map[string]bool
	others []hcl.Attributes
}

type resource struct {
	// arguments has nested blocks too, which JSON spells alike.
	arguments          hcl.Attributes
	ignored, dependsOn []hcl.Traversal
	replacedBy         []hcl.Traversal
}

func noFault(t testing.TB, diags hcl.Diagnostics) {
	t.Helper()
	if diags.HasErrors() {
		t.Fatal(diags)
	}
}

func traversals(t testing.TB, a *hcl.Attribute) []hcl.Traversal {
	t.Helper()
	if a == nil {
		return nil
	}
	items, diags := hcl.ExprList(a.Expr)
	noFault(t, diags)
	var out []hcl.Traversal
	for _, item := range items {
		traversal, diags := hcl.AbsTraversalForExpr(item)
		noFault(t, diags)
		out = append(out, traversal)
	}
	return out
}

// names returns the steps of a traversal, with "[]" for an index.
func names(traversal hcl.Traversal) []string {
	out := []string{traversal.RootName()}
	for _, step := range traversal[1:] {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			out = append(out, attr.Name)
		} else if key := step.(hcl.TraverseIndex).Key; key.Type() == cty.String {
			out = append(out, key.AsString())
		} else {
			out = append(out, "[]")
		}
	}
	return out
}

// readModule parses a module, and fails unless every reference in it leads
// somewhere, every variable is used, and secrets are used only in sensitive_body.
func readModule(t testing.TB, data []byte) module {
	t.Helper()
	file, diags := hcljson.Parse(data, "main.tf.json")
	noFault(t, diags)
	content, diags := file.Body.Content(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "terraform"}, {Type: "removed"}, {Type: "import"},
		{Type: "data", LabelNames: []string{"type", "name"}},
		{Type: "variable", LabelNames: []string{"name"}}, {Type: "output", LabelNames: []string{"name"}}, {Type: "resource", LabelNames: []string{"type", "name"}}}})
	noFault(t, diags)

	m := module{map[string]hcl.Attributes{}, map[string]hcl.Attributes{}, map[string]resource{}, map[string]bool{}, nil}
	for _, block := range content.Blocks {
		name := strings.Join(block.Labels, ".")
		if _, repeated := m.resources[name]; repeated || len(block.Labels) > 0 && !hclsyntax.ValidIdentifier(block.Labels[len(block.Labels)-1]) {
			t.Errorf("the %s %q is repeated, or no name", block.Type, name)
		}
		arguments, diags := block.Body.JustAttributes()
		noFault(t, diags)
		switch block.Type {
		case "variable":
			m.variables[name] = arguments
		case "output":
			m.outputs[name] = arguments
		case "import":
			m.others = append(m.others, arguments)
		case "data":
			m.others = append(m.others, arguments)
			m.data[name] = true
		case "resource":
			r := resource{arguments: arguments, dependsOn: traversals(t, arguments["depends_on"])}
			meta, _, diags := block.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "lifecycle"}}})
			noFault(t, diags)
			for _, lifecycle := range meta.Blocks {
				settings, _ := lifecycle.Body.JustAttributes()
				r.ignored = traversals(t, settings["ignore_changes"])
				r.replacedBy = traversals(t, settings["replace_triggered_by"])
			}
			delete(arguments, "lifecycle")
			delete(arguments, "depends_on")
			m.resources[name] = r
		}
	}

	unused := maps.Clone(m.variables)
	m.references(func(argument string, path []string) {
		variable, declared := m.variables[path[1]]
		_, exists := m.resources[path[0]+"."+path[1]]
		exists = exists || path[0] == "data" && m.data[path[1]+"."+path[2]]
		switch {
		case path[0] != "var" && !exists, path[0] == "var" && !declared:
			t.Errorf("%s refers to %v, which is not declared", argument, path)
		case path[0] == "var":
			delete(unused, path[1])
			if variable["ephemeral"] != nil && argument != "sensitive_body" {
				t.Errorf("the secret %s is used in %s", path[1], argument)
			}
		}
	})
	if len(unused) > 0 {
		t.Errorf("unused variables: %v", slices.Collect(maps.Keys(unused)))
	}
	return m
}

func (m module) references(visit func(argument string, path []string)) {
	all := append(slices.Collect(maps.Values(m.outputs)), m.others...)
	for _, r := range m.resources {
		all = append(all, r.arguments)
		for _, traversal := range slices.Concat(r.dependsOn, r.replacedBy) {
			visit("depends_on", names(traversal))
		}
	}
	for _, arguments := range all {
		for name, a := range arguments {
			for _, traversal := range a.Expr.Variables() {
				visit(name, names(traversal))
			}
		}
	}
}

const (
	testGroupID   = "/subscriptions/sub/resourceGroups/rg"
	testClusterID = testGroupID + "/providers/Microsoft.ContainerService/managedClusters/demo"
)

// evaluate returns a resource's arguments as the provider gets them. A variable's value is <NAME>.
func (m module) evaluate(t testing.TB, address string) map[string]any {
	t.Helper()
	variables := map[string]cty.Value{}
	for name := range m.variables {
		variables[name] = cty.StringVal("<" + name + ">")
	}
	resources := map[string]cty.Value{}
	for address := range m.resources {
		_, name, _ := strings.Cut(address, ".")
		resources[name] = answer(testGroupID + "/" + name)
	}
	resources["cluster"] = answer(testClusterID)
	resources["resource_group"] = answer(testGroupID)
	data := cty.ObjectVal(map[string]cty.Value{resourceKind: cty.ObjectVal(map[string]cty.Value{clusterIdentityName: answer(testGroupID + "/existing")})})
	context := &hcl.EvalContext{
		Variables: map[string]cty.Value{"var": cty.ObjectVal(variables), "data": data, resourceKind: cty.ObjectVal(resources)},
		Functions: map[string]function.Function{
			"lower":      stdlib.LowerFunc,
			"split":      stdlib.SplitFunc,
			"substr":     stdlib.SubstrFunc,
			"jsonencode": stdlib.JSONEncodeFunc,
			// HCL lacks these. The test with OpenTofu runs the real ones.
			"uuidv5":  lastArgument(),
			"replace": lastArgument(),
			"md5":     lastArgument(),
		},
	}
	values := map[string]cty.Value{}
	for name, a := range m.resources[address].arguments {
		value, diags := a.Expr.Value(context)
		noFault(t, diags)
		values[name] = value
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(values)}.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return decode[map[string]any](t, encoded)
}

// answer returns what the module may read of a resource.
func answer(id string) cty.Value {
	holding := func(key string, value cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{key: value}) }
	principal := cty.StringVal("<principal of " + id + ">")
	return cty.ObjectVal(map[string]cty.Value{
		"id":       cty.StringVal(id),
		"identity": cty.TupleVal([]cty.Value{holding("principal_id", principal)}),
		"output": holding("properties", cty.ObjectVal(map[string]cty.Value{
			"principalId":       principal,
			"oidcIssuerProfile": holding("issuerURL", cty.StringVal("<issuer>")),
			"identityProfile":   holding("kubeletidentity", holding("objectId", cty.StringVal("<kubelet>"))),
		})),
	})
}

// lastArgument stands in for a function of strings.
func lastArgument() function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.String},
		Type:     function.StaticReturnType(cty.String),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return args[len(args)-1], nil },
	})
}

func decode[T any](t testing.TB, data []byte) T {
	t.Helper()
	var out T
	if err := json.Unmarshal(data, &out); err != nil {
		t.Fatal(err)
	}
	return out
}
