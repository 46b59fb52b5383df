package helmchart_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/emit/helmchart"
	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/testing/charttest"
)

const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`

func TestLayout(t *testing.T) {
	object := charttest.ConfigMap("a", "")
	for _, c := range []struct {
		name   string
		source charttest.Chart
		// want leaves out Chart.yaml and the two values files, which every chart has.
		want string
	}{
		{"no objects", charttest.Chart{}, "templates/_helpers.tpl"},
		{"notes and a let", charttest.Chart{Spec: "notes: hello, let: {a: b}", Objects: object},
			"templates/objects.yaml templates/NOTES.txt templates/_helpers.tpl"},
		{"names that Helm would skip", charttest.Chart{Sources: map[string]string{".a/_b c.json": object, "_.yml": object}},
			"templates/a/b-c.yaml templates/objects.yaml"},
		{"names that clash", charttest.Chart{Sources: map[string]string{"Web.yaml": object, "templates/web.yaml": object}},
			"templates/Web.yaml templates/web-2.yaml"},
		{"a CRD", charttest.Chart{Sources: map[string]string{"api/widget.yaml": crd + "\n" + object}},
			"templates/api/widget.yaml crds/widget.yaml"},
		{"a subchart under two names", charttest.Chart{
			Spec:    "dependencies: [{name: db}, {name: db, alias: other}]",
			Objects: object,
			Fleet:   []charttest.Chart{{Name: "db", Objects: object}},
		}, "templates/objects.yaml charts/db/Chart.yaml charts/db/values.yaml charts/db/values.schema.json charts/db/templates/objects.yaml"},
	} {
		log := report.New()
		var paths []string
		for _, f := range helmchart.Files(t.Context(), c.source.Compile(t, log)) {
			paths = append(paths, f.Path)
		}
		charttest.Expect(t, c.name, strings.Join(paths, " ")+charttest.Findings(log), "Chart.yaml values.yaml values.schema.json "+c.want)
	}
}

func TestChartYAML(t *testing.T) {
	source := charttest.Chart{
		Spec:  "appVersion: 1.10, values: {a: 1}, standardLabels: true, dependencies: [{name: db}]",
		Fleet: []charttest.Chart{{Name: "db", Spec: "version: 2.0.0"}},
	}
	got := string(helmchart.Files(t.Context(), source.Compile(t, report.New()))[0].Data)
	charttest.Expect(t, "Chart.yaml", got, "apiVersion: v2\nname: app\nversion: 1.0.0\nappVersion: \"1.10\"\ndependencies:\n  - name: db\n    version: 2.0.0\n")
}

func TestCheckSize(t *testing.T) {
	noise := make([]byte, 400<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	repeated := func(size int) []byte { return bytes.Repeat([]byte("a"), size) }
	for _, c := range []struct {
		name  string
		files [][]byte
		want  string
	}{
		{"small", [][]byte{noise[:100<<10]}, ""},
		{"large but repetitive", [][]byte{repeated(2 << 20), nil, repeated(2 << 20)}, ""},
		{"a file too large", [][]byte{repeated(6 << 20)}, "Helm refuses a file over 5 MiB"},
		{"a release too large", [][]byte{noise[:1000], noise[1000:]}, "Helm stores it in a Secret of at most 1024 KiB"},
	} {
		var files []output.File
		for _, data := range c.files {
			files = append(files, output.File{Path: "templates/a.yaml", Data: data})
		}
		log := report.New()
		helmchart.CheckSize(charttest.Chart{}.Compile(t, log), files, log)
		_, got, _ := strings.Cut(charttest.Findings(log), ", and ")
		charttest.Expect(t, c.name, got, c.want)
	}
}
