package bench

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/testing/testenv"
)

type schema = map[string]any

// localSchemas writes a real API server's OpenAPI as kubeconform reads it: a strict JSON Schema for each kind, with no references.
func localSchemas(b *testing.B) string {
	var api struct{ Definitions map[string]schema }
	b.Run("server", func(b *testing.B) {
		must(b, json.Unmarshal([]byte(testenv.StartCluster(b).Kubectl(b, "", "get", "--raw", "/openapi/v2")), &api))
	})
	files := map[string]string{}
	for name, definition := range api.Definitions {
		kinds, _ := definition["x-kubernetes-group-version-kind"].([]any)
		// The schema of a CRD holds itself, so kubeconform's own collection lacks it too.
		if len(kinds) != 1 || strings.Contains(name, "apiextensions") {
			continue
		}
		kind := kinds[0].(schema)
		group, _, _ := strings.Cut(kind["group"].(string), ".")
		text, err := json.Marshal(standalone(definition, api.Definitions))
		must(b, err)
		file := strings.Join(strings.Fields(kind["kind"].(string)+" "+group+" "+kind["version"].(string)), "-")
		files[strings.ToLower(file)+".json"] = string(text)
	}
	return testenv.WriteFiles(b, files)
}

func standalone(s schema, definitions map[string]schema) schema {
	reference, _ := s["$ref"].(string)
	if strings.HasSuffix(reference, ".IntOrString") || strings.HasSuffix(reference, ".Quantity") {
		return schema{"type": []string{"string", "number", "null"}}
	}
	if reference != "" {
		return standalone(definitions[strings.TrimPrefix(reference, "#/definitions/")], definitions)
	}
	out := schema{}
	for key, value := range s {
		switch key {
		case "type":
			out[key] = []any{value, "null"}
		case "items", "additionalProperties":
			out[key] = standalone(value.(schema), definitions)
		case "properties":
			properties := schema{}
			for name, property := range value.(schema) {
				properties[name] = standalone(property.(schema), definitions)
			}
			out[key] = properties
			out["additionalProperties"] = false
		default:
			out[key] = value
		}
	}
	return out
}
