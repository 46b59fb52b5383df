package helm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/testing/fleettest"
)

const withPort = service + "spec:\n  ports:\n    - port: {{ .Values.port }}\n"

func TestAFindingIsAtTheLineToChange(t *testing.T) {
	const secure = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers: [{name: web, image: 'web:1'}]\n"
	expectAll(t, []example{
		{"a release's value", web(withPort, files{"web/values.yaml": "port: 80", "fleet.yaml": fleet("./web", "port: 80800")}),
			"fleet.yaml:8 error[kube/invalid-value] Service web: port must be 1 to 65535, not 80800"},
		{"a default", web(withPort, files{"web/values.yaml": "other: 80800\nport: 80800"}),
			"web/values.yaml:2 error[kube/invalid-value] Service web: port must be 1 to 65535, not 80800"},
		{"a computed value", web(service+"spec:\n  ports:\n    - port: {{ mul .Values.base 1000 }}\n      name: {{ .Values.name }}", files{"fleet.yaml": fleet("./web", "name: a", "base: 80")}),
			"fleet.yaml:9 error[kube/invalid-value] Service web: port must be 1 to 65535, not 80000"},
		{"a key in a map that is used whole", web(secure+"  securityContext: {{- toYaml .Values.security | nindent 4 }}", files{"web/values.yaml": "security:\n  fsGroup: 1\n  runAsUsr: 1"}),
			"web/values.yaml:3 error[schema/unknown-field] securityContext has no field runAsUsr"},
		{"the template's key above such a map", web(secure+"  secrityContext:\n    {{- toYaml .Values.security | nindent 4 }}", files{"web/values.yaml": "security:\n  fsGroup: 1"}),
			"web/templates/t.yaml:6 error[schema/unknown-field] spec has no field secrityContext"},
		{"a template's own text, after a loop", web(service+"spec:\n  ports:\n{{- range until 3 }}\n    - {name: p{{ . }}, port: 8{{ . }}}\n{{- end }}\n  type: ClusterIp", nil),
			"web/templates/t.yaml:9 error[schema/enum] Service web: type cannot be \"ClusterIp\""},
		{"an action that writes the wrong map", web(secure+"  affinity: {{- toYaml .Release | nindent 4 }}", nil),
			"web/templates/t.yaml:6 error[schema/unknown-field] affinity has no field IsInstall"},
		{"a helper", web(service+"spec:\n  {{- include \"ports\" . | nindent 2 }}", files{"web/templates/_h.tpl": "{{ define \"ports\" }}\nports:\n  - port: 80\n    protocol: TPC\n{{ end }}"}),
			"web/templates/_h.tpl:4 error[schema/enum] Service web: protocol cannot be \"TPC\""},
		{"output that is not YAML", web(config+"data:\n  a: b\n   c: d\n", nil),
			"web/templates/t.yaml:6 error[yaml/syntax] invalid YAML: mapping values are not allowed in this context"},
		{"a value that breaks the YAML", web(config+"data:\n  a: {{ .Values.text }}\n", files{"fleet.yaml": fleet("./web", "text: 'a: b'")}),
			"fleet.yaml:8 error[yaml/syntax] invalid YAML: mapping values are not allowed in this context"},
		{"a global in a subchart", files{
			"web/Chart.yaml": metadata("web", ""), "fleet.yaml": fleet("./web", "global: {port: 0}"),
			"web/charts/sub/Chart.yaml": metadata("sub", ""), "web/charts/sub/templates/t.yaml": service + "spec: {ports: [{port: {{ .Values.global.port }} }]}"},
			"fleet.yaml:8 error[kube/invalid-value] Service web: port must be 1 to 65535, not 0"},
		{"a misspelt value", web(withPort, files{"web/values.yaml": "port: 80", "fleet.yaml": fleet("./web", "prot: 81")}),
			"fleet.yaml:8 warning[value/unused] the chart does not read the value prot"},
	})
}

func TestAChartThatDoesNotRender(t *testing.T) {
	const required = config + "data:\n  a: {{ required \"set the host\" .Values.host }}"
	const schema = `{"required": ["host"], "properties": {"host": {"type": "string"}}}`
	expectAll(t, []example{
		{"syntax", web(config+"{{ if .Values.a }}\n{{ .Values.b }", nil),
			"web/templates/t.yaml:5 error[helm/template] the template cannot be parsed: unexpected \"}\" in operand"},
		{"the environment", web(config+"data: {a: {{ env \"HOME\" }} }", nil),
			"web/templates/t.yaml:4 error[helm/template] the template cannot be parsed: function \"env\" not defined"},
		{"below a value that is not set", web(config+"data:\n  a: {{ .Values.image.tag }}", nil),
			"web/templates/t.yaml:5 error[helm/render] chart web fails: .Values.image.tag: nil pointer evaluating interface {}.tag"},
		{"text in place of a map", web(config+"data:\n  a: {{ .Values.image.tag }}", files{"web/values.yaml": "image: {tag: a}", "fleet.yaml": fleet("./web", "image: web")}),
			"fleet.yaml:8 error[helm/render] chart web fails with this value: .Values.image.tag: can't evaluate field tag in type interface {}"},
		{"required, in a release", web(required, files{"fleet.yaml": fleet("./web")}),
			"web/templates/t.yaml:5 error[helm/render] chart web fails: set the host"},
		{"required, where nothing releases it", web(required, nil),
			"web/Chart.yaml:1: chart web is not checked: it refuses its defaults: set the host; give it values with --values FILE"},
		{"required, and external", web(required, files{"fleet.yaml": fleet("./web", "host: !external ''")}), ""},
		{"a schema, in a release", web(config, files{"web/values.schema.json": schema, "fleet.yaml": fleet("./web", "host: 1")}),
			"fleet.yaml:8 error[helm/schema] the schema of chart web refuses host: got number, want string"},
		{"a schema, where nothing releases it", web(config, files{"web/values.schema.json": schema}),
			"web/Chart.yaml:1: chart web is not checked: it refuses its defaults: the values: missing property 'host'; give it values with --values FILE"},
		{"a schema, and an external value", web(config, files{"web/values.schema.json": schema, "fleet.yaml": fleet("./web", "host: !external ''")}), ""},
		{"a schema that knows every key", web(withPort, files{"web/values.yaml": "port: 80", "fleet.yaml": fleet("./web", "prot: 1"),
			"web/values.schema.json": `{"additionalProperties": false, "properties": {"port": {}}}`}),
			"fleet.yaml:8 error[helm/schema] the schema of chart web refuses the values: additional properties 'prot' not allowed"},
		{"a bad version", web(config, files{"web/Chart.yaml": "apiVersion: v2\nname: web\nversion: one"}),
			"web/Chart.yaml:3 error[helm/chart] Helm cannot load the chart: validation: chart.metadata.version \"one\" is invalid"},
		{"a library", web("", files{"web/Chart.yaml": metadata("web", "type: library"), "fleet.yaml": fleet("./web")}),
			"fleet.yaml:7 error[helm/chart] web is a library chart, which Helm does not install"},
		{"no such folder", files{"fleet.yaml": fleet("./web")},
			"fleet.yaml:7 error[helm/chart] cannot read web: file does not exist"},
		{"a dependency that is not vendored", web("{{ include \"common.name\" . }}", files{
			"web/Chart.yaml": metadata("web", "dependencies: [{name: common, version: 1.0.0, repository: 'https://charts.example.com'}]")}),
			"web/Chart.yaml:1: chart web is not checked: it does not render without its dependencies; run slipway vendor\n" +
				"web/Chart.yaml:4: chart common 1.0.0 is not checked: it is not vendored; run slipway vendor"},
	})
}

func TestDependencies(t *testing.T) {
	const remote = "dependencies: [{name: db, version: %s, repository: 'https://charts.example.com'}]"
	expectAll(t, []example{
		{"the version of Chart.lock", web(config, files{"web/Chart.yaml": metadata("web", fmt.Sprintf(remote, "^1.0.0")), "web/Chart.lock": fmt.Sprintf(remote, "1.2.0")}),
			"web/Chart.yaml:4: chart db 1.2.0 is not checked: it is not vendored; run slipway vendor"},
		{"a stale Chart.lock", web(config, files{"web/Chart.yaml": metadata("web", fmt.Sprintf(remote, "^2.0.0")), "web/Chart.lock": fmt.Sprintf(remote, "1.2.0")}),
			"web/Chart.yaml:4: chart db ^2.0.0 is not checked: it is not vendored; run slipway vendor"},
		{"another version", web(config, files{"web/Chart.yaml": metadata("web", "dependencies: [{name: db, version: 2.0.0, repository: 'file://../db'}]"), "db/Chart.yaml": metadata("db", "")}),
			"web/Chart.yaml:4 error[helm/chart] the chart in db has version 1.0.0, not 2.0.0, so helm dependency build refuses it"},
		{"another version in charts/", web(config, files{"web/Chart.yaml": metadata("web", fmt.Sprintf(remote, "2.0.0")), "web/charts/db/Chart.yaml": metadata("db", "")}),
			"web/Chart.yaml:4 warning[helm/chart] the dependency db has version 1.0.0, not 2.0.0"},
		{"a value that a missing one may give", web(service+"spec:\n  ports:\n    - port: {{ (.Values.db).port }}\n", files{"web/Chart.yaml": metadata("web", fmt.Sprintf(remote, "1.0.0"))}),
			"web/templates/t.yaml:6 warning[kube/required] Service web: an item of ports needs port\n" +
				"web/Chart.yaml:4: chart db 1.0.0 is not checked: it is not vendored; run slipway vendor"},
		{"a default of a missing one", web("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.db.name | quote }}\n", files{"web/Chart.yaml": metadata("web", fmt.Sprintf(remote, "1.0.0")), "web/values.yaml": "db: {port: 1}"}),
			"web/Chart.yaml:4: chart db 1.0.0 is not checked: it is not vendored; run slipway vendor"},
		{"a stray file", web(config, files{"web/charts/README.md": "Text."}),
			"web/charts/README.md:1 error[helm/chart] Helm takes each file in charts/ for a chart; move this one, or list it in .helmignore"},
	})
}

func TestAMessageQuotesNoSecret(t *testing.T) {
	expectAll(t, []example{
		{"through tpl", web("{{ tpl .Values.password . }}", files{"fleet.yaml": fleet("./web", "password: '{{hunter2}}'")}),
			"fleet.yaml:8 error[helm/render] chart web fails with this value: the reason is left out, since it may quote a secret"},
		{"through fail", web(`{{ fail (print "no use for " .Values.password) }}`, files{"fleet.yaml": fleet("./web", "password: hunter2")}),
			"fleet.yaml:8 error[helm/render] chart web fails with this value: no use for ********"},
		{"nor the rewritten template", web("{{ tpl .Values.text . }}", files{"fleet.yaml": fleet("./web", "text: '{{ nope }}'")}),
			"fleet.yaml:8 error[helm/render] chart web fails with this value: tpl .Values.text .: function \"nope\" not defined"},
	})
}

func TestShowMasksWhatLandsInASecret(t *testing.T) {
	compiled := web("{apiVersion: v1, kind: Secret, metadata: {name: {{ .Values.name }} }, data: {a: {{ b64enc .Values.conn }}, b: {{ b64enc .Values.line }} }}", files{
		"fleet.yaml": fleettest.Declare("Cluster", "c", `eks: {}, params: {one: first, two: hunter2, three: hunter3}, releases: [{chart: ./web, values: {
name: shown, conn: hunt4, line: !format "${cluster.params.one} ${cluster.params.two}"}},
{chart: a, repository: 'oci://example.com', version: 1.0.0, values: {url: !format "db://a:${cluster.params.three}@host"}}]`),
	}).Compile(t, compile.Options{})
	shown := string(compiled.Clusters[0].Show(compiled.Secrets()))
	if strings.Contains(shown, "hunt") || !strings.Contains(shown, "name: shown") {
		t.Error(shown)
	}
}

func TestWhatOnlyAnInstallKnowsIsNoError(t *testing.T) {
	expectAll(t, []example{
		{"chance", web(service+"spec: {ports: [{port: {{ randInt 0 70000 }} }]}", nil), ""},
		{"an external value", web(withPort, files{"web/values.yaml": "port: 0", "fleet.yaml": fleet("./web", "port: !external ''")}), ""},
		{"lookup", web(config+"data: {a: {{ (lookup \"v1\" \"Secret\" \"a\" \"b\").data.key }} }", nil),
			"web/templates/t.yaml:4 warning[helm/render] chart web fails: \"b\": nil pointer evaluating interface {}.key\n" +
				"web/Chart.yaml:1: chart web is not checked: it needs what only an install has; give its rendered output as manifests"},
		{"a CRD that it asks for", web("{{ if not (.Capabilities.APIVersions.Has \"example.org/v1\") }}{{ fail \"install the operator\" }}{{ end }}", files{"fleet.yaml": fleet("./web")}),
			"web/templates/t.yaml:1 warning[helm/render] chart web needs a CRD that is not at hand: install the operator"},
		{"the same object twice", web(config+"---\n"+config, nil),
			"web/templates/t.yaml:7 warning[fit/two-owners] the chart has ConfigMap web twice: Helm 3 refuses to install it, and Helm 4 keeps only one"},
	})
}

func TestAThirdPartysChartIsReportedAtTheRelease(t *testing.T) {
	// The repeated key is a warning that the user can do nothing about.
	const template = withPort + "  type: {{ .Values.type }}\n---\n" + config + "data: {a: b, a: c}"
	released := func(defaults string, values ...string) files {
		chart := web(template, files{"web/values.yaml": defaults})
		return files{"web.tgz": pack(t, chart), "fleet.yaml": fleet("./web.tgz", values...)}
	}
	expectAll(t, []example{
		{"sound", released("{port: 80, type: ClusterIP}"), ""},
		{"the user's value", released("{port: 80, type: ClusterIP}", "port: 81", "type: Balancer"),
			"fleet.yaml:9 error[schema/enum] Service web: type cannot be \"Balancer\""},
		{"its crds/", files{"fleet.yaml": fleet("./web.tgz"), "web.tgz": pack(t, web(config, files{"web/crds/a.yaml": "a: [b"}))},
			"fleet.yaml:7 error[yaml/syntax] invalid YAML: did not find expected ',' or ']'"},
		{"a custom resource with no CRD", files{"fleet.yaml": fleet("./web.tgz"), "web.tgz": pack(t, web("{apiVersion: example.org/v1, kind: Probe, metadata: {name: a}}", nil))},
			"fleet.yaml:7: a custom resource of the chart is not checked: no CRD for Probe of example.org is at hand, so only its metadata is checked; name CRDs with --crds"},
		{"its own default", released("{port: 80800, type: ClusterIP}", "type: NodePort"),
			"fleet.yaml:7 error[kube/invalid-value] Service web: port must be 1 to 65535, not 80800"},
	})
}

func TestCapabilitiesHaveTheCRDsOfOtherReleases(t *testing.T) {
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: probes.example.org},
spec: {group: example.org, scope: Namespaced, names: {kind: Probe, plural: probes},
versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
	for releases, want := range map[string]int{
		"{chart: ./web}": 0,
		"{chart: ./web, dependsOn: [operator]}, {chart: ./operator}": 1,
	} {
		compiled := web("{{ if .Capabilities.APIVersions.Has \"example.org/v1/Probe\" }}\n"+config+"{{ end }}", files{
			"operator/Chart.yaml":      metadata("operator", ""),
			"operator/crds/probe.yaml": crd,
			"fleet.yaml":               fleettest.Declare("Cluster", "c", "eks: {}, releases: ["+releases+"]"),
		}).Compile(t, compile.Options{})
		all := compiled.Clusters[0].Releases
		if got := len(all[len(all)-1].Objects); got != want {
			t.Errorf("%s gives %d objects, not %d", releases, got, want)
		}
	}
}

func TestReleasesWithTheSameInputShareARendering(t *testing.T) {
	compiled := web(config, files{"fleet.yaml": fleettest.Declare("ClusterProfile", "p", "eks: {}, releases: [{chart: ./web}]") +
		fleettest.Declare("Cluster", "a", "profiles: [p]") + fleettest.Declare("Cluster", "b", "profiles: [p]")}).Compile(t, compile.Options{})
	if compiled.Clusters[0].Releases[0].Objects[0] != compiled.Clusters[1].Releases[0].Objects[0] {
		t.Error("each cluster has an object of its own")
	}
}
