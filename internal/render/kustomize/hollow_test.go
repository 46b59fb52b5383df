package kustomize_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/testenv"
)

// largeCRD is large enough for its schema to be kept from kustomize. Its enum has words that YAML's versions read differently.
func largeCRD() string {
	var text strings.Builder
	text.WriteString(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: jobs.example.com}
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          mode: {type: string, enum: [yes, "on", 010, 1e3]}
`)
	for i := range 400 {
		fmt.Fprintf(&text, "          field%d: {type: string, description: %s}\n", i, strings.Repeat("a", 80))
	}
	return text.String() + "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: beside}\ndata: {port: '80', kind: none}\n"
}

func TestLargeSchemas(t *testing.T) {
	const schema = "/spec/versions/0/schema/openAPIV3Schema"
	patch := func(operation string) string {
		return "patches: [{target: {kind: CustomResourceDefinition}, patch: '[" + operation + "]'}]"
	}
	roots := map[string]string{
		"left-alone":   "namespace: shop\nlabels: [{pairs: {team: a}}]",
		"patched":      patch(`{"op": "add", "path": "` + schema + `/properties/extra", "value": {"type": "boolean"}}`),
		"replaced":     patch(`{"op": "replace", "path": "` + schema + `", "value": {"type": "object"}}`),
		"copied":       patch(`{"op": "copy", "from": "` + schema + `", "path": "/spec/copy"}`),
		"read":         "replacements: [{source: {kind: CustomResourceDefinition, fieldPath: spec.versions.0.schema.openAPIV3Schema.type}, targets: [{select: {kind: ConfigMap}, fieldPaths: [data.kind]}]}]",
		"also-as-data": "secretGenerator: [{name: copy, files: [../base/crd.yaml]}]",
	}
	files := map[string]string{"base/crd.yaml": largeCRD(), "base/kustomization.yaml": "resources: [crd.yaml]"}
	for name, entries := range roots {
		files[name+"/kustomization.yaml"] = "resources: [../base]\n" + entries
	}
	repository := testenv.WriteFiles(t, files)
	for name := range roots {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(repository, name)
			want, err := realBuild(t, dir)
			if err != nil {
				t.Fatal(err)
			}
			expectSameObjects(t, build(t, repository, dir).Documents, want)
		})
	}
}

func TestRootsShareALargeSchema(t *testing.T) {
	fleet := check(t, map[string]string{
		"base/crd.yaml":           largeCRD(),
		"base/kustomization.yaml": "resources: [crd.yaml]",
		"a/kustomization.yaml":    "{resources: [../base], labels: [{pairs: {team: a}}]}",
		"b/kustomization.yaml":    "{resources: [../base], labels: [{pairs: {team: b}}]}",
	}, ".")
	var schemas []*tree.Node
	for _, root := range fleet.Roots() {
		schemas = append(schemas, root.Objects[0].Node.Get("spec", "versions").Items[0].Get("schema", "openAPIV3Schema"))
	}
	if len(schemas) != 2 || schemas[0] != schemas[1] {
		t.Fatal("each root has a schema of its own")
	}
	if at := schemas[0].At("properties", "field0"); at.File != "base/crd.yaml" || at.Line != 12 {
		t.Errorf("field0 is at %s:%d", at.File, at.Line)
	}
}
