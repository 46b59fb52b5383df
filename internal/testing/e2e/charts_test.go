package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/testing/testenv"
)

func example(name string) string { return filepath.Join(testenv.Root(), "examples", name) }

func chartDoc(name, spec string) string {
	return "apiVersion: slipway/v1\nkind: Chart\nmetadata: {name: " + name + "}\nspec: {version: 1.0.0, " + spec + "}\n"
}

func clusterDoc(release string) string {
	return "apiVersion: slipway/v1\nkind: Cluster\nmetadata: {name: c}\nspec:\n  eks: {nodeGroups: [{name: g}]}\n" +
		"  provides: {ingressClasses: [alb, nginx]}\n  releases: [" + release + "]\n"
}

// agreesWithHelm releases a chart with the values, and returns what both Slipway and each Helm render.
func agreesWithHelm(t *testing.T, source, chart, values string) string {
	t.Helper()
	cluster := clusterDoc("{chart: " + chart + ", name: r, namespace: ns, values: " + values + "}")
	fleet := load(t, source, testenv.WriteFiles(t, map[string]string{"c.yaml": cluster}))
	dist := build(t, fleet)
	ours := render(t, fleet, "c", "")
	valuesFile := filepath.Join(dist, "clusters/c/values/ns/r.yaml")
	for _, helm := range helms {
		theirs := run(t, helm, "template", "r", filepath.Join(dist, "charts", chart), "-n", "ns", "--include-crds", "-f", valuesFile)
		same(t, theirs, ours)
	}
	return ours
}

func TestScaffoldMovesOver(t *testing.T) {
	t.Parallel()
	theirs := filepath.Join(t.TempDir(), "app")
	ours := filepath.Join(build(t, load(t, example("scaffold"))), "charts/app")
	run(t, "helm", "create", theirs)
	for name, values := range map[string]string{
		"defaults":                    "{}",
		"ingress":                     `{ingress: {enabled: true, className: nginx, annotations: {a: "yes"}, tls: [{secretName: s, hosts: [a.example]}], hosts: [{host: a.example, paths: [{path: /a, pathType: Prefix}, {path: /b, pathType: Exact}]}]}}`,
		"autoscaling":                 "{autoscaling: {enabled: true, minReplicas: 2, targetMemoryUtilizationPercentage: 70}}",
		"name":                        "{nameOverride: other, serviceAccount: {create: false}}",
		"fullname":                    "{fullnameOverride: " + strings.Repeat("long-", 12) + "ab-cd, service: {type: NodePort, port: 8080}}",
		"named-after-the-app":         "{image: {tag: '1.10'}, podLabels: {team: a}, podAnnotations: {b: c}, resources: {limits: {cpu: 1}}, livenessProbe: {httpGet: null, exec: {command: [ls]}}}",
		strings.Repeat("a", 50) + "b": "{nameOverride: pushed-past-the-limit}",
	} {
		file := filepath.Join(testenv.WriteFiles(t, map[string]string{"values.yaml": values}), "values.yaml")
		t.Run(name, func(t *testing.T) {
			same(t, run(t, "helm", "template", name, theirs, "-f", file), run(t, "helm", "template", name, ours, "-f", file))
		})
	}
	agreesWithHelm(t, example("scaffold"), "app", "{ingress: {enabled: true, className: nginx}, autoscaling: {enabled: true}}")
	for _, helm := range helms {
		run(t, helm, "lint", "--strict", ours)
	}
}

func TestTraps(t *testing.T) {
	t.Parallel()
	source := testenv.WriteFiles(t, map[string]string{"chart.yaml": `apiVersion: slipway/v1
kind: Chart
metadata: {name: traps}
spec:
  version: 1.0.0+build.5
  values: {bytes: 1048576, replicas: 3, debug: true, zero: !optional integer, off: !optional boolean, a: {b: {c: !optional string}}, whole: {b: {c: x}}, word: "yes", tls: !optional map}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: !format "${release.name | trunc 10}-traps"
  finalizers: [!if {when: tls, then: !each {in: tls.hosts, do: !if {when: tls.kind contains 'a', then: !value item.name}}}]
  labels: {version: !value chart.version, chart: !format "${chart.name}-${chart.version}"}
data:
  bytes: !format "--max=${bytes} 100%"
  many: !if {when: replicas > 1 and replicas != 2.5, then: many, else: one}
  kept: !format "${zero | default 5} ${off | default 'on'} ${replicas} ${debug}"
  nested: !value a.b.c
  deleted: !value whole.b.c
  all: !format "${whole | json}"
  braces: '"{{ $labels.pod }}" {{"'
  word: !value word
  "on": "1_000"
  mode: "0755"
  empty: <no value>
  file: |
    a: {{ b }}

    c
`})
	want := func(data string) string {
		return `{apiVersion: v1, kind: ConfigMap, metadata: {name: r-traps, labels: {version: 1.0.0_build.5, chart: traps-1.0.0_build.5}},
  data: {bytes: --max=1048576 100%, braces: '"{{ $labels.pod }}" {{"', "on": "1_000", mode: "0755", empty: <no value>, file: "a: {{ b }}\n\nc\n", ` + data + "}}"
	}
	same(t, want(`many: many, kept: 5 on 3 true, deleted: x, all: '{"b":{"c":"x"}}', word: "yes"`), agreesWithHelm(t, source, "traps", "{}"))
	changed := want(`many: one, kept: 0 false 0 false, all: "{}", word: "0755"`)
	same(t, changed, agreesWithHelm(t, source, "traps", "{replicas: 0, debug: false, zero: 0, off: no, whole: {b: null}, word: 0755}"))

	chart := filepath.Join(build(t, load(t, source)), "charts/traps")
	for _, helm := range helms {
		same(t, changed, run(t, helm, "template", "r", chart, "--set", "bytes=1048576,replicas=0,debug=false,zero=0,off=false,whole.b=null", "--set-string", "word=0755"))
		for _, wrong := range []string{"replicas=many", "replicas=null", "replcias=1", "a.b.d=1", "bytes=9007199254740993", "word=<no value>"} {
			out, err := testenv.Command(t, "", helm, "template", "r", chart, "--set", wrong).CombinedOutput()
			if err == nil || !strings.Contains(string(out), "schema") {
				t.Errorf("%s --set %s should be refused by the schema, but: %s", helm, wrong, out)
			}
		}
	}
}

func TestUmbrella(t *testing.T) {
	t.Parallel()
	configMap := func(data string) string {
		return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: !value chart.name}\ndata: " + data + "\n"
	}
	source := testenv.WriteFiles(t, map[string]string{
		"leaf/chart.yaml": chartDoc("leaf", "standardLabels: true, values: {tag: a, size: 1, token: !required string, extra: {x: y1}}") +
			configMap("!merge {from: extra, fixed: {tag: !value tag, size: !value size, token: !value token, zone: !value global.zone}}"),
		"top/chart.yaml": chartDoc("top", `dependencies: [{name: leaf, version: ^1}, {name: leaf, alias: second, condition: second.enabled}, {name: leaf, alias: third, tags: [extras]}],
  values: {global: {zone: north}, tags: {extras: false}, leaf: {tag: 1.10, token: t}, second: {enabled: false, token: u}, third: {token: v}}`) +
			configMap("{tag: !value leaf.tag, size: !value leaf.size}"),
	})
	defaults := objects(t, agreesWithHelm(t, source, "top", "{}"))
	if len(defaults) != 2 || !strings.Contains(toJSON(defaults["ConfigMap/<nil>/leaf"]), `"tag": "1.10"`) {
		t.Errorf("the defaults give %s", toJSON(defaults))
	}
	all := objects(t, agreesWithHelm(t, source, "top", "{global: {zone: south}, tags: {extras: true}, leaf: {size: 10000000, extra: {x: null, z: 0755}}, second: {enabled: true, tag: 2.0}}"))
	if len(all) != 4 || !strings.Contains(toJSON(all["ConfigMap/<nil>/second"]), `"zone": "south"`) {
		t.Errorf("the overrides give %s", toJSON(all))
	}

	// The top chart's tags win over those of a chart between, and an umbrella needs no objects.
	for name, spec := range map[string]string{"middle": "dependencies: [{name: leaf, tags: [deep]}], values: {tags: {deep: true}, leaf: {token: t}}",
		"outer": "dependencies: [{name: middle}, {name: leaf, alias: 2nd}], values: {2nd: {token: t}}"} {
		if err := os.CopyFS(filepath.Join(source, name), fstest.MapFS{"chart.yaml": {Data: []byte(chartDoc(name, spec))}}); err != nil {
			t.Fatal(err)
		}
	}
	if got := objects(t, agreesWithHelm(t, source, "outer", "{tags: {deep: false}}")); len(got) != 1 {
		t.Errorf("with the tag off there are %s", toJSON(got))
	}

	// A chart that Slipway did not write can take it as a subchart too.
	parent := testenv.WriteFiles(t, map[string]string{
		"Chart.yaml":  "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: leaf, version: 1.0.0, condition: leaf.enabled}]}",
		"values.yaml": "{global: {zone: east}, leaf: {enabled: true, token: t}}",
	})
	dist := build(t, load(t, source))
	if err := os.CopyFS(filepath.Join(parent, "charts/leaf"), os.DirFS(filepath.Join(dist, "charts/leaf"))); err != nil {
		t.Fatal(err)
	}
	for _, helm := range helms {
		if out := run(t, helm, "template", "r", parent); !strings.Contains(out, `zone: "east"`) {
			t.Errorf("%s renders %s", helm, out)
		}
		run(t, helm, "lint", "--strict", filepath.Join(dist, "charts/top"), filepath.Join(dist, "charts/outer"))
	}
}

func TestAWSKindsWithEveryFieldDynamic(t *testing.T) {
	t.Parallel()
	source := testenv.WriteFiles(t, map[string]string{"chart.yaml": chartDoc("aws", `values: {type: !optional string, auto: false, tags: {b: 1}, team: !optional string,
  redirect: false, cert: !optional string, tls: [], notes: {}, rules: [], efs: {fileSystemId: fs-01234567}, role: "arn:aws-cn:iam::123456789012:role/a/b", seconds: 900}`) + `---
apiVersion: slipway/v1
kind: EBSStorageClass
metadata: {name: ebs}
spec: {volumeType: !value type, autoMode: !value auto, default: !value auto, iopsPerGB: 50, tags: !merge {from: tags, fixed: {team: !value team, app: web}}}
---
{apiVersion: slipway/v1, kind: EFSStorageClass, metadata: {name: efs}, spec: !value efs}
---
apiVersion: slipway/v1
kind: IRSAServiceAccount
metadata: {name: irsa, annotations: {eks.amazonaws.com/role-arn: loses, eks.amazonaws.com/audience: stays}}
spec: {roleArn: !value role, tokenExpiration: !value seconds, regionalSTS: !if {when: auto, then: yes}}
--- !if
when: rules
then:
  apiVersion: slipway/v1
  kind: ALBIngress
  metadata: {name: alb, annotations: !value notes}
  spec: {rules: !value rules, tls: !value tls, sslRedirect: !value redirect, certificateArn: !value cert, group: shared}
`})
	const rules = "rules: [{host: a.example, paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}]}]"
	for values, wants := range map[string][]string{
		"{}": {"provisioner: ebs.csi.aws.com", "type: gp3", "tagSpecification_1: app=web", "tagSpecification_3: b=1", `directoryPerms: "700"`,
			"role-arn: arn:aws-cn:iam::123456789012:role/a/b", "audience: stays", `token-expiration: "900"`},
		"{type: io2, auto: true, team: a, tags: {team: loses, c: d}, efs: {directoryPerms: 0750, uid: 0}}": {"provisioner: ebs.csi.eks.amazonaws.com", `is-default-class: "true"`,
			"tagSpecification_2: team=a", "tagSpecification_4: c=d", `directoryPerms: "0750"`, `uid: "0"`, `sts-regional-endpoints: "true"`},
		"{" + rules + ", notes: {alb.ingress.kubernetes.io/target-type: instance, alb.ingress.kubernetes.io/group.name: loses}}": {"target-type: instance", "group.name: shared", "      http:\n        paths:"},
		"{" + rules + ", tls: [{hosts: [a.example]}]}": {`listen-ports: '[{"HTTPS":443}]'`, "target-type: ip"},
		"{" + rules + ", redirect: true}":              {`listen-ports: '[{"HTTP":80},{"HTTPS":443}]'`, `ssl-redirect: "443"`},
	} {
		rendered := agreesWithHelm(t, source, "aws", values)
		for _, want := range wants {
			if !strings.Contains(rendered, want) {
				t.Errorf("with %s, there is no %s in:\n%s", values, want, rendered)
			}
		}
	}
}

func TestOtherProjectsManifestsComeBackUnchanged(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"online-boutique.yaml", "kube-prometheus"} {
		files := map[string]string{"slipway.yaml": chartDoc("real", "")}
		all := ""
		err := filepath.WalkDir(testenv.Data(t, "manifests", name), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && filepath.Ext(path) == ".yaml" {
				var data []byte
				data, err = os.ReadFile(path)
				files[entry.Name()] = string(data)
				all += "\n---\n" + string(data)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		dist := build(t, load(t, testenv.WriteFiles(t, files)))
		same(t, all, run(t, "helm", "template", "real", filepath.Join(dist, "charts/real"), "--include-crds"))
	}
}

func TestExampleFleetIsCleanAndRendersAsHelmDoes(t *testing.T) {
	t.Parallel()
	fleet := load(t, example("fleet"))
	if report, err := fleet.Check(slipway.Options{Strict: true}); err != nil {
		t.Fatal(report.Diagnostics)
	}
	dist := build(t, fleet)
	for _, cluster := range fleet.ClusterNames() {
		flags := []string{filepath.Join(dist, "charts/shop"), "-n", "shop", "-f", filepath.Join(dist, "clusters", cluster, "values/shop/shop.yaml"), "--set", "databasePassword=x"}
		// These hold a value from outside, which only Helm is given.
		withExternal := []string{"Secret/<nil>/database", "Deployment/<nil>/web"}
		if cluster == "prod" {
			flags = append(flags, "--set", "azureClientId=x")
			withExternal = append(withExternal, "ServiceAccount/<nil>/web")
		}
		theirs := objects(t, run(t, "helm", append([]string{"template", "shop"}, flags...)...))
		ours := objects(t, render(t, fleet, cluster, "shop"))
		for _, key := range withExternal {
			if !strings.Contains(toJSON(ours[key]), `\u003c`) || theirs[key] == nil {
				t.Errorf("%s of %s has no placeholder", key, cluster)
			}
			theirs[key] = ours[key]
		}
		if diff := difference(theirs, ours); diff != "" {
			t.Error(cluster, diff)
		}
		run(t, "helm", append([]string{"lint", "--strict"}, flags...)...)
	}
	for _, name := range []string{"dev", "staging"} {
		if data, err := os.ReadFile(example("fleet/clusters/" + name + ".yaml")); err != nil || strings.Count(string(data), "\n") >= 15 {
			t.Errorf("%s should take under 15 lines: %v", name, err)
		}
	}
}
