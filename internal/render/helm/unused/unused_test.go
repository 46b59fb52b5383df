package unused_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/slipway/slipway/internal/render/helm/unused"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

type files map[string]string

func chartYAML(name, more string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" + more
}

func load(t *testing.T, texts files) *chartv2.Chart {
	t.Helper()
	all := files{"Chart.yaml": chartYAML("web", "")}
	maps.Copy(all, texts)
	var buffered []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(all)) {
		buffered = append(buffered, &archive.BufferedFile{Name: name, Data: []byte(all[name])})
	}
	chart, err := loader.LoadFiles(buffered)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

func read(values string) *tree.Node {
	return parse.Documents("values.yaml", values, report.New())[0].Root
}

// findings returns a line for each, with its position, message and hint.
func findings(u *unused.Usage, values *tree.Node) string {
	log := report.New()
	u.Check(values, log)
	var lines []string
	for _, d := range log.Diagnostics(report.Options{}) {
		line := fmt.Sprintf("%d:%d %s", d.Line, d.Column, d.Message)
		if d.Hint != "" {
			line += " (" + d.Hint + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, chart files, cases map[string]string) {
	t.Helper()
	u := unused.Read(load(t, chart))
	for values, want := range cases {
		if got := findings(u, read(values)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", values, got, want)
		}
	}
}

func TestMessages(t *testing.T) {
	expect(t, files{
		"values.yaml": "replicaCount: 1\nimage: {tag: a}\ntags: {a: true}\nlabels: {}\nspare: {}\nhosts: [{name: a}]\nserver: {tls: {port: 1}}\nagent: {tls: {port: 1}}",
		"templates/a.yaml": `{{ toYaml .Values.labels }}{{ range .Values.hosts }}{{ .path }}{{ end }}
			{{ with .Values.probe }}{{ .delay }}{{ end }}{{ .Values.true }}`,
	}, map[string]string{
		"replicaCount: 2\nlabels: {any: {thing: 1}}\nspare: {a: 1}": "",

		"replicaCont: 2":               "1:1 the chart does not read the value replicaCont (did you mean replicaCount?)",
		"image:\n  Tag: b":             "2:3 the chart does not read the value image.Tag (did you mean image.tag?)",
		"imgae: {tag: b, other: c}":    "1:1 the chart does not read the value imgae (did you mean image?)",
		"hosts: [{name: a}, {pth: b}]": "1:21 the chart does not read the value hosts[1].pth (did you mean hosts[1].path?)",
		"unheard: 1":                   "1:1 the chart does not read the value unheard",
		"tag: b":                       "1:1 the chart does not read the value tag (did you mean image.tag?)",
		"tag: {a: true}":               "1:1 the chart does not read the value tag (did you mean tags?)",
		"image: {replicaCount: 2}":     "1:9 the chart does not read the value image.replicaCount (did you mean replicaCount?)",
		"tls: {port: 2}":               "1:1 the chart does not read the value tls (did you mean agent.tls or server.tls?)",
		"tls: {secret: a}":             "1:1 the chart does not read the value tls",
		"image.tag: b":                 `1:1 the chart does not read the value ["image.tag"] (nest the keys: in a values file, a dot is part of the key)`,
		"unheard: null":                "",
		"on: 1":                        "",

		// Any key makes the with run.
		"probe: {enabled: true}":           "",
		"probe: {dleay: 1}":                "1:9 the chart does not read the value probe.dleay (did you mean probe.delay?)",
		"probe: {enabled: true, delay: 1}": "1:9 the chart does not read the value probe.enabled",

		"x-tag: &t b\nimage: {tag: *t}":                "",
		"x-all: {image: &i {tag: b}}\nimage: {<<: *i}": "",
		"x-tag: &t b":                                     "1:1 the chart does not read the value x-tag",
		"labels: &l {a: b}\nlables: *l":                   "2:1 the chart does not read the value lables (did you mean labels?)",
		"server: {tls: &t {prot: 1}}\nagent: {tls: *t}":   "1:19 the chart does not read the value agent.tls.prot (did you mean agent.tls.port?)",
		"image: &i {tag: b}\nserver: {<<: *i, tls: null}": "",
	})
}

func TestSubcharts(t *testing.T) {
	expect(t, files{
		"Chart.yaml": chartYAML("web", `dependencies:
- {name: postgres, version: 1.x, alias: db, condition: "db.enabled, useDB", tags: [storage], import-values: [shared, {child: auth, parent: login}]}`),
		"templates/a.yaml":                              `{{ .Values.global.domain }}{{ include "postgres.port" .Subcharts.db }}`,
		"charts/postgres/Chart.yaml":                    chartYAML("postgres", ""),
		"charts/postgres/values.yaml":                   "auth: {user: a}\nexports: {shared: {zone: a}}",
		"charts/postgres/templates/_a.tpl":              `{{ define "postgres.port" }}{{ .Values.port }}{{ end }}`,
		"charts/postgres/charts/agent/Chart.yaml":       chartYAML("agent", ""),
		"charts/postgres/charts/agent/templates/a.yaml": `{{ .Values.global.registry }}{{ .Values.level }}`,
	}, map[string]string{
		"db: {enabled: true, port: 1, auth: {user: b}, agent: {level: 1}}": "",
		"useDB: true\ntags: {storage: true}\nzone: b\nlogin: {user: b}":    "",
		"global: {domain: a, registry: b}\ndb: {global: {registry: c}}":    "",

		"db: {global: {domain: a}}": "1:15 the chart does not read the value db.global.domain (did you mean global.domain?)",
		"global: {regitsry: a}":     "1:10 the chart does not read the value global.regitsry (did you mean global.registry?)",
		"tags: {storag: true}":      "1:8 the chart does not read the value tags.storag (did you mean tags.storage?)",
		"postgres: {port: 1}":       "1:1 the chart does not read the value postgres (the subchart postgres has an alias; did you mean db?)",
		"auth: {user: b}":           "1:1 the chart does not read the value auth (did you mean db.auth?)",
		"level: 1":                  "1:1 the chart does not read the value level (did you mean db.agent.level?)",
	})
}

func TestAMissingDependencyCouldReadWhatItIsGiven(t *testing.T) {
	chart := files{
		"Chart.yaml":       chartYAML("web", "dependencies: [{name: lib, version: 1.x}]"),
		"templates/a.yaml": `{{ include "lib.image" .Values.image }}{{ .Values.image.tag }}{{ .Values.global.domain }}`,
	}
	expect(t, chart, map[string]string{
		"lib: {a: 1}\nglobal: {b: 1}\nimage: {c: 1}": "",
		"other: 1": "1:1 the chart does not read the value other",
	})
	chart["templates/b.yaml"] = `{{ include "lib.all" . }}`
	expect(t, chart, map[string]string{"other: 1": ""})
}

func TestSchema(t *testing.T) {
	expect(t, files{"values.schema.json": `{
		"additionalProperties": true,
		"allOf": [{"required": ["name"]}],
		"$defs": {"port": {"properties": {"number": {}}}, "node": {"properties": {"next": {"$ref": "#/$defs/node"}}}},
		"properties": {
			"ports": {"additionalProperties": {"$ref": "#/$defs/port"}},
			"list": {"items": {"$ref": "#/$defs/port"}},
			"node": {"$ref": "#/$defs/node"},
			"remote": {"properties": {"a": {}}, "$ref": "other.json"}}}`,
	}, map[string]string{
		"name: a\nports: {http: {number: 1}}\nnode: {next: {next: {a: 1}}}\nremote: {b: 1}": "",

		"naem: a":                   "1:1 the chart does not read the value naem (did you mean name?)",
		"ports: {http: {numbr: 1}}": "1:16 the chart does not read the value ports.http.numbr (did you mean ports.http.number?)",
		"list: [{numbr: 1}]":        "1:9 the chart does not read the value list[0].numbr (did you mean list[0].number?)",
	})
}

func TestTextsCountOnlyWhereTplRuns(t *testing.T) {
	const values = "text: '{{ .Values.extra }}'\nextra: 1"
	const warning = "2:1 the chart does not read the value extra"
	expect(t, files{"templates/a.yaml": "{{ .Values.text }}"}, map[string]string{values: warning})
	expect(t, files{"templates/a.yaml": "{{ tpl .Values.text . }}", "README.md": "{{ .Values.extra }}"}, map[string]string{
		values:                      "",
		"text: '{{ . }}'\nextra: 1": warning,
		"text: '{{ template \"slack.title\" . }}'\nextra: 1":      warning,
		"text: ['{{ if .Values.extra }}', '{{ end }}']\nextra: 1": "",
	})
}

func TestOneReleaseDoesNotChangeAnother(t *testing.T) {
	u := unused.Read(load(t, files{"templates/a.yaml": `{{ tpl .Values.text (dict "Values" .Values) }}`}))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			values := fmt.Sprintf("text: '{{ $_ := set . \"a\" 1 }}{{ .Values.key%d }}'\nkey%d: 1\nkey%d: 1", i, i, i+1)
			want := fmt.Sprintf("3:1 the chart does not read the value key%d (did you mean key%d?)", i+1, i)
			if got := findings(u, read(values)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
	group.Wait()
}

func TestExternalAndAbsentValues(t *testing.T) {
	u := unused.Read(load(t, files{"values.yaml": "auth: {token: a}"}))
	at := report.FileStart("values.yaml")
	values := tree.NewMap(at).Set("auth", tree.NewUnknown("", at)).Set("atuh", tree.NewUnknown("", at))
	if got := findings(u, values); got != "1:1 the chart does not read the value atuh (did you mean auth?)" {
		t.Error(got)
	}
	if got := findings(u, nil); got != "" {
		t.Error(got)
	}
}

func TestAPasswordUnderAWrongKeyIsMasked(t *testing.T) {
	u := unused.Read(load(t, files{"values.yaml": "password: a\nauth: {password: a}\nreplicas: 1"}))
	for values, masked := range map[string]bool{"pasword: hunter2": true, "atuh: {password: hunter2}": true, "replcas: hunter2": false} {
		log := report.New()
		u.Check(read(values), log)
		found := log.Diagnostics(report.Options{Line: func(string, int) (string, []string) { return values, nil }})
		if len(found) != 1 || strings.Contains(found[0].Excerpt, "hunter2") == masked {
			t.Errorf("%s: %#v", values, found)
		}
	}
}

func TestHostileChartsEnd(t *testing.T) {
	// Each level calls the next twice, with the same argument or with two new ones.
	doubling := func(left, right string) string {
		text := `{{ include "t0" (dict "a" .Values.a) }}`
		for i := range 60 {
			text += fmt.Sprintf(`{{ define "t%d" }}{{ include "t%d" %s }}{{ include "t%[2]d" %[4]s }}{{ end }}`, i, i+1, left, right)
		}
		return text
	}
	var definitions []string
	for i := range 60 {
		definitions = append(definitions, fmt.Sprintf(`"d%d": {"properties": {"a": {"$ref": "#/$defs/d%d"}, "b": {"$ref": "#/$defs/d%[2]d"}}}`, i, i+1))
	}
	template := func(text string) files { return files{"templates/a.yaml": text} }
	const warning = "1:1 the chart does not read the value other"
	for name, c := range map[string]struct {
		chart files
		want  string
	}{
		"recursion":         {template(`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`), warning},
		"growing argument":  {template(`{{ define "a" }}{{ include "a" (list . .) }}{{ end }}{{ include "a" .Values.a }}`), warning},
		"same calls":        {template(doubling(".", ".")), warning},
		"map within itself": {template(`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $_ := merge $d $d }}{{ include "x" $d }}{{ toYaml $d }}`), warning},
		"tpl of itself":     {template(`{{ $t := "{{ tpl .t . }}" }}{{ tpl $t (dict "t" $t) }}`), ""},
		"long chain":        {template(`{{ .Values` + strings.Repeat(".a", 300_000) + ` }}`), ""},
		"distinct calls":    {template(doubling(`(dict "l" .)`, `(dict "r" .)`)), ""},
		"doubling data":     {template(`{{ $d := list 1 }}` + strings.Repeat(`{{ $d = list $d $d }}`, 100) + `{{ include "x" $d }}`), ""},
		"nested loops":      {template(strings.Repeat(`{{ range list 1 2 }}`, 100) + strings.Repeat(`{{ end }}`, 100)), ""},
		"nested blocks":     {template(strings.Repeat(`{{ if 1 }}`, 100_000) + strings.Repeat(`{{ end }}`, 100_000)), ""},
		"bad syntax":        {template(`{{ if }}`), ""},
		"schema":            {files{"values.schema.json": `{"$ref": "#/$defs/d0", "$defs": {` + strings.Join(definitions, ",") + `}}`}, ""},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c.chart, map[string]string{"other: 1": c.want}) })
	}
}

func TestATypoIsFoundWhereAllValuesAreRead(t *testing.T) {
	app := func(folder string) files {
		return files{
			folder + "Chart.yaml":                chartYAML("app", ""),
			folder + "templates/all.yaml":        "{{ toYaml .Values }} {{ .Values.services }}",
			folder + "charts/common/Chart.yaml":  chartYAML("common", "type: library\n"),
			folder + "charts/common/values.yaml": "{persistence: {}, service: {}, route: {}}",
		}
	}
	expect(t, app(""), map[string]string{
		"perssitence: {a: 1}":                       "1:1 the chart does not read the value perssitence (did you mean persistence?)",
		"{perssitence: {a: 1}, persistence: {}}":    "",
		"{perssitence: 1, a: '{{ .perssitence }}'}": "",
		"services: {a: 1}":                          "",
		"rout: {a: 1}":                              "",
		"anything: {a: 1}":                          "",
	})
	expect(t, app("charts/app/"), map[string]string{
		"app: {persistenc: {a: 1}}": "1:7 the chart does not read the value app.persistenc (did you mean app.persistence?)",
	})
}
