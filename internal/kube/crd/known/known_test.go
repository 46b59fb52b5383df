package known_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

func TestCheck(t *testing.T) {
	const (
		flux  = "kustomize.toolkit.fluxcd.io/v1"
		sound = "interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: a}"
	)
	for _, test := range []struct{ apiVersion, kind, spec, want string }{
		{flux, "Kustomization", sound, ""},
		{flux, "Kustomization", sound + ", pth: a", "error[schema/unknown-field] spec has no field pth"},
		{flux, "Kustomization", sound + ", substitute: {}", "error[schema/unknown-field] spec has no field substitute"},
		{flux, "Kustomization", sound + ", telepathy: true", "warning[schema/unknown-field] there is no field telepathy here, unless a newer controller adds it"},
		{flux, "Kustomization", "interval: 10m, sourceRef: {kind: GitRepository, name: a}", "error[schema/required] spec needs the field prune"},
		{flux + "beta2", "Kustomization", sound + ", validation: client", ""},
		{flux + "0", "Kustomization", sound, "warning[schema/unknown-kind] Kustomization has no version v10, unless a newer controller adds it"},
		{flux, "Kustomisation", sound, "error[schema/unknown-kind] kustomize.toolkit.fluxcd.io has no kind Kustomisation"},
		{flux, "HelmRelease", sound, "error[schema/unknown-kind] kustomize.toolkit.fluxcd.io has no kind HelmRelease"},
		{"argoproj.io/v1alpha1", "Rollout", "any: thing", ""},
	} {
		log := report.New()
		known.Check(parse.Documents("a.yaml", fleettest.Object(test.apiVersion, test.kind, "a", "spec: {"+test.spec+"}"), log)[0].Root, log)
		if test.want != "" {
			test.want = "a.yaml:2 " + test.want
		}
		fleettest.Expect(t, test.kind+" with "+test.spec, fleettest.Findings(log), test.want)
	}
}

func TestTableHasWhatTheCRDsHave(t *testing.T) {
	files, err := filepath.Glob(testenv.Data(t, "gitops", "*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatal("there are no CRDs:", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		spec := parse.Documents(file, string(text), report.New())[0].Root.Get("spec")
		version := spec.Get("versions").Items[0]
		kind := spec.Get("names", "kind").Text
		object := tree.NewMap(tree.Pos{}).SetString("apiVersion", spec.Get("group").Text+"/"+version.Get("name").Text).SetString("kind", kind)
		compare(t, kind, known.Type(object), version.Get("schema", "openAPIV3Schema", "properties", "spec"))
	}
}

// compare reports where a type would refuse what a schema takes, or lacks what that demands.
func compare(t *testing.T, path string, ours *shape.Type, schema *tree.Node) {
	kinds := map[string][]shape.Kind{"object": {shape.Object, shape.Map}, "array": {shape.List}, "string": {shape.String}, "boolean": {shape.Bool}, "integer": {shape.Int}}
	if ours.Is(shape.Any) {
		return
	}
	if wanted := kinds[schema.Get("type").Str()]; wanted != nil && !slices.Contains(wanted, ours.Kind) {
		t.Errorf("%s is of the type %s", path, schema.Get("type").Str())
	}
	for _, choice := range schema.Get("enum").Elements() {
		if !slices.Contains(ours.Enum, choice.Text) {
			t.Errorf("%s takes %s", path, choice.Text)
		}
	}
	if ours.Is(shape.List) {
		compare(t, path+"[]", ours.Elem, schema.Get("items"))
	}
	if !ours.Is(shape.Object) {
		return
	}
	if len(ours.Fields) != len(schema.Get("properties").Entries()) {
		t.Errorf("%s has the fields %v, not %v", path, schema.Get("properties").Keys(), ours.FieldNames())
	}
	for _, property := range schema.Get("properties").Entries() {
		isListed := slices.ContainsFunc(schema.Get("required").Elements(), func(n *tree.Node) bool { return n.Text == property.Key })
		field := ours.Field(property.Key)
		if field == nil || field.Required != (isListed && property.Value.Get("default") == nil) {
			t.Errorf("%s.%s is missing, or differs in whether it is required", path, property.Key)
			continue
		}
		compare(t, path+"."+property.Key, field.Type, property.Value)
	}
}
