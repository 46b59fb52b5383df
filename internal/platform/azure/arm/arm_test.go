package arm

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/testing/testenv"
)

func typesFile(t *testing.T, provider, version string) string {
	return testenv.Data(t, "azure", "bicep-types", provider, version, "types.json")
}

// facts maps a path to what is known of it, such as "int min=0 max=2048 read-only".
type facts map[string]string

func describe(kind string, low, high *int64, pattern string, enum []string, open bool) string {
	if low != nil {
		kind += fmt.Sprint(" min=", *low)
	}
	if high != nil {
		kind += fmt.Sprint(" max=", *high)
	}
	if pattern != "" {
		kind += " pattern=" + pattern
	}
	if len(enum) > 0 {
		kind += fmt.Sprint(" ", slices.Sorted(slices.Values(enum)), " open=", open)
	}
	return kind
}

func marks(required, readOnly, secret bool) string {
	var out string
	if required {
		out += " required"
	}
	if readOnly {
		out += " read-only"
	}
	if secret {
		out += " secret"
	}
	return out
}

// ours lists the facts below a type. Nothing below a read-only field can be written, so it stops there.
func (f facts) ours(path string, t *shape.Type, mark string) facts {
	kind := map[shape.Kind]string{shape.Any: "any", shape.String: "string", shape.Int: "int", shape.Number: "number",
		shape.Bool: "bool", shape.List: "list", shape.Map: "object", shape.Object: "object"}[t.Kind]
	pattern := ""
	if t.Pattern != nil {
		pattern = t.Pattern.String()
	}
	f[path] = describe(kind, t.Min, t.Max, pattern, t.Enum, t.OpenEnum) + mark
	if strings.Contains(mark, "read-only") {
		return f
	}
	if t.Elem != nil {
		f.ours(path+"[]", t.Elem, "")
	}
	for _, field := range t.Fields {
		f.ours(path+"."+field.Name, field.Type, marks(field.Required, field.ReadOnly, field.Secret))
	}
	return f
}

// published is a types.json, read without the package's own reader.
type published []map[string]any

func readPublished(t *testing.T, path string) published {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var p published
	if err := json.Unmarshal(data, &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p published) at(ref any) map[string]any {
	i, _ := strconv.Atoi(ref.(map[string]any)["$ref"].(string)[2:])
	return p[i]
}

func (p published) named(t *testing.T, kind, name string) map[string]any {
	i := slices.IndexFunc(p, func(e map[string]any) bool { return e["$type"] == kind && e["name"] == name })
	if i < 0 {
		t.Fatalf("no %s %s", kind, name)
	}
	return p[i]
}

func (f facts) theirs(p published, path string, e map[string]any, mark string) facts {
	bound := func(keys ...string) *int64 {
		for _, key := range keys {
			if n, ok := e[key].(float64); ok {
				return new(int64(n))
			}
		}
		return nil
	}
	var enum []string
	var open bool
	if members, ok := e["elements"].([]any); ok {
		for _, member := range members {
			if value, ok := p.at(member)["value"].(string); ok {
				enum = append(enum, value)
			} else {
				open = true
			}
		}
	}
	kind := map[any]string{"AnyType": "any", "StringType": "string", "UnionType": "string", "StringLiteralType": "string",
		"IntegerType": "int", "BooleanType": "bool", "ArrayType": "list", "ObjectType": "object", "DiscriminatedObjectType": "object"}[e["$type"]]
	pattern, _ := e["pattern"].(string)
	f[path] = describe(kind, bound("minValue", "minLength"), bound("maxValue", "maxLength"), pattern, enum, open) + mark
	if strings.Contains(mark, "read-only") {
		return f
	}
	for _, key := range []string{"itemType", "additionalProperties"} {
		if e[key] != nil {
			f.theirs(p, path+"[]", p.at(e[key]), "")
		}
	}
	properties, _ := e["properties"].(map[string]any)
	for name, property := range properties {
		fields := property.(map[string]any)
		flags := int(fields["flags"].(float64))
		inner := p.at(fields["type"])
		f.theirs(p, path+"."+name, inner, marks(flags&1 != 0, flags&2 != 0, inner["sensitive"] == true))
	}
	return f
}

// expectDifferences fails unless exactly the explained paths differ.
func expectDifferences(t *testing.T, ours, theirs facts, explained map[string][2]string) {
	t.Helper()
	all := maps.Clone(ours)
	maps.Copy(all, theirs)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		got := [2]string{ours[path], theirs[path]}
		want, listed := explained[path]
		if listed && got != want || !listed && got[0] != got[1] {
			t.Errorf("%s:\n  ours:   %s\n  theirs: %s", path, got[0], got[1])
		}
	}
	for path := range explained {
		if _, ok := all[path]; !ok {
			t.Errorf("%s is explained, and exists on neither side", path)
		}
	}
}

func TestTablesAgreeWithMicrosoftsTypes(t *testing.T) {
	for _, version := range Versions() {
		t.Run(version, func(t *testing.T) {
			p := readPublished(t, typesFile(t, "microsoft.containerservice", version))
			theirs := facts{}.theirs(p, "", p.at(p.named(t, "ResourceType", ClusterType+"@"+version)["body"]), "")
			explained := map[string][2]string{
				// Bicep puts the resource's address in its body. Terraform has arguments for both.
				".apiVersion": {"", "string read-only"},
				".name":       {"string read-only", "string min=1 max=63 pattern=^[a-zA-Z0-9]$|^[a-zA-Z0-9][-_a-zA-Z0-9]{0,61}[a-zA-Z0-9]$ required"},
				// Bicep has no type for fractions.
				".properties.agentPoolProfiles[].spotMaxPrice": {"number", "int"},
				// Microsoft marks these from 2025-10-01 on.
				".properties.aadProfile.serverAppSecret":     {"string secret", "string"},
				".properties.servicePrincipalProfile.secret": {"string secret", "string"},
				".properties.windowsProfile.adminPassword":   {"string secret", "string"},
			}
			if version >= "2025-01-01" {
				// Bicep has no type for bytes, which travel as base64.
				explained[".properties.securityProfile.customCATrustCertificates[]"] = [2]string{"string", "any"}
			}
			if len(theirs) < 300 {
				t.Fatalf("only %d properties were read", len(theirs))
			}
			expectDifferences(t, facts{}.ours("", Builtin(version).Body, ""), theirs, explained)
		})
	}
}

// Pools are checked as items of agentPoolProfiles, and sent as resources of their own.
func TestAPoolResourceTakesWhatAProfileDoes(t *testing.T) {
	for _, version := range append(Versions(), "2025-10-01", "2026-05-01") {
		p := readPublished(t, typesFile(t, "microsoft.containerservice", version))
		profile := facts{}.theirs(p, "", p.named(t, "ObjectType", "ManagedClusterAgentPoolProfile"), "")
		delete(profile, ".name")
		expectDifferences(t, profile, facts{}.theirs(p, "", p.named(t, "ObjectType", "ManagedClusterAgentPoolProfileProperties"), ""), nil)
	}
}

func TestAlertTypesAgreeWithMicrosoftsTypes(t *testing.T) {
	p := readPublished(t, typesFile(t, "microsoft.insights", "2020-10-01"))
	expectDifferences(t, facts{}.ours("", AlertTypes().ActivityLog, ""), facts{}.theirs(p, "", p.named(t, "ObjectType", "AlertRuleProperties"), ""),
		map[string][2]string{".actions": {"object", "object required"}, ".scopes": {"list", "list required"}}) // Slipway fills these in.

	p = readPublished(t, typesFile(t, "microsoft.insights", "2018-03-01"))
	ours := facts{}.ours("", AlertTypes().Metric, "")
	// The criteria have variants, and the tests of package azure send each through Microsoft's types.
	maps.DeleteFunc(ours, func(path, _ string) bool { return strings.HasPrefix(path, ".criteria.") })
	expectDifferences(t, ours, facts{}.theirs(p, "", p.named(t, "ObjectType", "MetricAlertProperties"), ""), map[string][2]string{
		".enabled":             {"bool", "bool required"},
		".evaluationFrequency": {"string", "string required"},
		".scopes":              {"list", "list required"},
		".windowSize":          {"string", "string required"},
		".severity":            {"int min=0 max=4 required", "int required"}, // The bounds are in its description.
	})
}

func TestRelatedTypesAgreeWithMicrosoftsTypes(t *testing.T) {
	related := RelatedTypes()
	compare := func(ours *shape.Type, provider, version, name string, explained map[string][2]string) {
		t.Helper()
		p := readPublished(t, typesFile(t, provider, version))
		theirs := facts{}.theirs(p, "", p.named(t, "ObjectType", name), "")
		// The tables hold only what can be written.
		for path, fact := range maps.Clone(theirs) {
			if strings.Contains(fact, "read-only") {
				maps.DeleteFunc(theirs, func(below, _ string) bool {
					return below == path || strings.HasPrefix(below, path+".") || strings.HasPrefix(below, path+"[")
				})
			}
		}
		expectDifferences(t, facts{}.ours("", ours, ""), theirs, explained)
	}
	compare(related.Maintenance, "microsoft.containerservice", "2025-07-01", "MaintenanceConfigurationProperties", nil)
	compare(related.Workspace, "microsoft.operationalinsights", "2025-02-01", "WorkspaceProperties", map[string][2]string{
		".failover":                      {"", "object"},    // All its fields are read-only.
		".features[]":                    {"", "any"},       // Only the named features are taken, so that a typo shows.
		".workspaceCapping.dailyQuotaGb": {"number", "int"}, // Bicep has no type for fractions.
	})
	compare(related.ActionGroup, "microsoft.insights", "2023-01-01", "ActionGroup", map[string][2]string{
		// Slipway fills these in.
		".enabled":        {"bool", "bool required"},
		".groupShortName": {"string max=12", "string max=12 required"},
	})
}

func TestTheReaderAndTheTablesAgree(t *testing.T) {
	for _, version := range Versions() {
		data, err := os.ReadFile(typesFile(t, "microsoft.containerservice", version))
		if err != nil {
			t.Fatal(err)
		}
		read, err := ReadTypes(data)
		if err != nil || read.Version != version {
			t.Fatalf("%s: %v, %v", version, read, err)
		}
		if changes := Diff(Builtin(version), read); len(changes) > 0 {
			t.Errorf("%s: %v", version, changes)
		}
		if !Lookup(read.Body, "properties", "windowsProfile").Field("adminPassword").Secret {
			t.Errorf("%s: the password is not marked", version)
		}
	}
}

func TestDiff(t *testing.T) {
	var got []string
	for _, c := range Diff(Builtin("2024-10-01"), Builtin("2025-01-01")) {
		got = append(got, strings.TrimSpace(fmt.Sprint(c.Kind, " ", strings.Join(c.Path, "."), " ", c.Value)))
	}
	want := []string{
		"added properties.agentPoolProfiles.[].gpuProfile",
		"added properties.bootstrapProfile",
		"read-only properties.networkProfile.loadBalancerProfile.effectiveOutboundIPs",
		"read-only properties.networkProfile.natGatewayProfile.effectiveOutboundIPs",
		"value-added properties.networkProfile.outboundType none",
		"added properties.securityProfile.customCATrustCertificates",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestReadTypesRefuses(t *testing.T) {
	const resource = `{"$type": "ResourceType", "name": "` + ClusterType + `@2030-01-01", "body": {"$ref": "#/1"}}`
	deep := "[" + resource
	for i := 2; i < 500; i++ {
		deep += fmt.Sprintf(`, {"$type": "ArrayType", "itemType": {"$ref": "#/%d"}}`, i)
	}
	for text, want := range map[string]string{
		``:                   "it is not a list of Bicep types",
		`{"a": 1}`:           "it is not a list of Bicep types",
		`[]`:                 "it does not describe " + ClusterType,
		"[" + resource + "]": "it refers to a type that it does not hold",
		"[" + resource + `, {"$type": "ArrayType", "itemType": {"$ref": "#/1"}}]`: "its cluster has no properties.agentPoolProfiles",
		"[" + resource + `, {"$type": "ObjectType", "properties": {"a": {}}}]`:    "it refers to a type that it does not hold",
		"[" + resource + `, {"$type": "UnionType", "elements": 1}]`:               "it has a malformed union",
		deep + `, {"$type": "AnyType"}]`:                                          "nested more than 100 levels",
	} {
		_, err := ReadTypes([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}
