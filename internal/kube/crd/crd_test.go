package crd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

// widgets returns a CRD whose spec has the schema. It serves v1, and no longer v1beta1.
func widgets(schema string) string {
	return `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1beta1, served: false, schema: {openAPIV3Schema: {type: object}}}
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {` + schema + `}}}}}`
}

func widget(spec string) string {
	return "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: " + spec + "}"
}

func check(t *testing.T, definition, object string) *report.Log {
	log := report.New()
	var d crd.Definitions
	d.Check(kubetest.Valid(t, object), kubetest.Valid(t, definition), version.Default, log)
	d.ReportMissing(log)
	return log
}

func TestSchemas(t *testing.T) {
	const (
		sized  = "type: object, required: [size], properties: {size: {type: integer, minimum: 1}, color: {type: string, enum: [red, blue]}}"
		dotted = "type: object, additionalProperties: {type: string, pattern: '^a'}"
		choice = "type: object, properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {required: [b]}]"
		set    = "type: array, x-kubernetes-list-type: set, items: {type: string}"
		ruled  = "type: object, properties: {min: {type: integer}, max: {type: integer, default: 3}}, " +
			"x-kubernetes-validations: [{rule: self.min <= self.max, message: min is above max}]"
	)
	for _, c := range []struct{ name, schema, spec, want string }{
		{"valid", sized, "{size: 1, color: red}", ""},
		{"missing", sized, "{}", "error[kube/required] Widget w: spec needs size"},
		{"misspelt, and so not missing too", sized, "{sise: 1}", "error[schema/unknown-field] spec has no field sise"},
		{"the wrong type", sized, "{size: big}", `error[schema/type] size takes an integer, not the string "big"`},
		{"out of bounds", sized, "{size: 0}", "error[kube/invalid-value] Widget w: size must be greater than or equal to 1"},
		{"not in the enum", sized, "{size: 1, color: green}", `error[schema/enum] Widget w: color cannot be "green"`},
		{"unknown values", sized, "{size: UNKNOWN, color: UNKNOWN}", ""},
		{"a key with dots", dotted, "{x.y: b, x: a}", `error[kube/invalid-value] Widget w: x.y "b" does not have the form that its CRD asks for`},
		{"two branches", choice, "{a: x, b: x}", "error[kube/conflict] Widget w: spec does not fit the alternatives that its CRD allows"},
		{"a branch that may be empty", choice, "{a: x, b: UNKNOWN}", ""},
		{"repeated in a set", set, "[a, a]", "error[kube/duplicate] Widget w: an item of spec repeats an earlier one"},
		{"a rule that reads a default", ruled, "{min: 4}", "error[kube/crd-rule] Widget w: spec breaks a rule of its CRD: min is above max"},
		{"a rule that reads an unknown", ruled, "{min: 4, max: UNKNOWN}", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			kubetest.Expect(t, check(t, widgets(c.schema), widget(c.spec)), c.want)
		})
	}
}

func TestServersHoldNumbersToTheirFormatFrom136(t *testing.T) {
	definition := kubetest.Valid(t, widgets("type: object, properties: {size: {type: integer, format: int32}, turn: {type: integer, format: int32, maximum: 4294967295}}"))
	const refused = `error[kube/invalid-value] Widget w: %s is refused: Invalid value: "": %s value must be of type integer with format int32 in spec.%[1]s`
	var d crd.Definitions
	for spec, want := range map[string]string{
		"{size: 3000000000}": fmt.Sprintf(refused, "size", "Checked"),
		"{turn: 2}":          fmt.Sprintf(refused, "turn", "Maximum boundary"),
	} {
		for server, want := range map[version.Minor]string{35: "", 36: want} {
			log := report.New()
			d.Check(kubetest.Valid(t, widget(spec)), definition, server, log)
			kubetest.Expect(t, log, want)
		}
	}
}

func TestKindsAndVersions(t *testing.T) {
	for _, c := range []struct{ apiVersion, kind, want string }{
		{"example.com/v1", "Widget", ""},
		{"example.com/v1beta1", "Widget", "error[kube/removed-api] Widget w: its CRD does not serve the version v1beta1"},
		{"example.com/v2", "Widget", "error[schema/unknown-kind] Widget w: its CRD does not serve the version v2"},
		{"example.com/v1", "widget", "error[schema/unknown-kind] example.com has no kind widget"},
		{"example.com/v1", "Gidget", "warning[kube/no-crd] no CRD for Gidget of example.com is at hand, so only its metadata is checked"},
	} {
		t.Run(c.apiVersion+" "+c.kind, func(t *testing.T) {
			object := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: w}}", c.apiVersion, c.kind)
			kubetest.Expect(t, check(t, widgets("type: object"), object), c.want)
		})
	}
}

func TestAMissingCRDIsReportedAtItsFirstUseInAnyOrder(t *testing.T) {
	files := []string{"c.yaml", "a.yaml", "b.yaml", "d.yaml"}
	var d crd.Definitions
	log := report.New()
	parallel.Each(len(files), func(i int) {
		cluster := log.For(files[i])
		object := kube.Read(kubetest.ParseFile(t, files[i], widget("{}"))[0], "default", cluster)
		d.Check([]*kube.Object{object}, nil, version.Default, cluster)
	})
	d.ReportMissing(log)
	if found := log.Diagnostics(report.Options{}); len(found) != 1 || found[0].File != "a.yaml" {
		t.Errorf("want one finding in a.yaml, got %s", found)
	}
}

func TestLongLists(t *testing.T) {
	const length = 5000
	definition := widgets("type: array, items: {type: integer}")
	allWrong := widget("[\n" + strings.Repeat(" x,\n", length) + " ]")
	if found := check(t, definition, allWrong).Diagnostics(report.Options{}); len(found) != 100 {
		t.Errorf("where every item is wrong, there are %d findings", len(found))
	}
	lastWrong := widget("[\n" + strings.Repeat(" 1,\n", length-1) + " x]")
	if found := check(t, definition, lastWrong).Diagnostics(report.Options{}); len(found) != 1 || found[0].Line != length+1 {
		t.Errorf("where the last item is wrong:\n%s", found)
	}
}
