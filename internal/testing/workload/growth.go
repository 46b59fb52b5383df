package workload

import (
	"strconv"
	"strings"
)

// This file has inputs that grow in one dimension each. In their templates, # stands for a number.

// Files is the text of each file, by its path.
type Files = map[string]string

func numbered(template string, i int) string {
	return strings.ReplaceAll(template, "#", strconv.Itoa(i))
}

func repeated(n int, template string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(numbered(template, i))
	}
	return b.String()
}

// with adds n copies of some files.
func with(files Files, n int, templates Files) Files {
	for i := range n {
		for path, text := range templates {
			files[numbered(path, i)] = numbered(text, i)
		}
	}
	return files
}

func declared(kind, name string) string {
	return "apiVersion: slipway/v1\nkind: " + kind + "\nmetadata: {name: " + name + "}\nspec:\n"
}

func ownChart(name string) string { return declared("Chart", name) + "  version: 1.0.0\n" }

func onEKS(releases string) string {
	return declared("Cluster", "c") + "  eks: {nodeGroups: [{name: general}]}\n  releases:\n" + releases
}

func native(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

// deployment has further fields of its pod.
func deployment(pod string) string {
	return `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app#}
spec:
  selector: {matchLabels: {app: a#}}
  template:
    metadata: {labels: {app: a#}}
    spec: {containers: [{name: main, image: "app:1", resources: {requests: {cpu: 100m}}}], ` + pod + `}
`
}

const service = "---\n{apiVersion: v1, kind: Service, metadata: {name: app#}, spec: {selector: {app: a#}, ports: [{port: 80}]}}\n"

// Racks is metal nodes that each have a label of their own, and a fifth as many workloads that select racks.
func Racks(n int) Files {
	var nodes strings.Builder
	for i := range n {
		nodes.WriteString(numbered("      - {name: n#, role: worker, address: host-#, labels: {serial: s#, rack: r"+strconv.Itoa(i/5)+"}}\n", i))
	}
	return Files{
		"cluster.yaml":   declared("Cluster", "c") + "  releases: [{chart: app}]\n  metal:\n    nodes:\n      - {name: boss, role: controller, address: boss}\n" + nodes.String(),
		"app/chart.yaml": ownChart("app"),
		"app/all.yaml":   repeated(n/5, deployment("nodeSelector: {rack: r#}")),
	}
}

// Typos is a release that misspells each value of its chart.
func Typos(n int) Files {
	return Files{
		"cluster.yaml":   onEKS("    - chart: app\n      values:\n" + repeated(n, "        settnigNumber#: 2\n")),
		"app/chart.yaml": ownChart("app") + "  values:\n" + repeated(n, "    settingNumber#: 1\n"),
	}
}

// Misreadings is a chart that misspells each of its values, and releases that misspell their charts and each other.
func Misreadings(n int) Files {
	return with(Files{
		"cluster.yaml":   onEKS(repeated(n, "    - {name: release#, chart: chrat#, dependsOn: [relaese#]}\n")),
		"app/chart.yaml": ownChart("app") + "  values:\n" + repeated(n, "    settingNumber#: 1\n"),
		"app/all.yaml":   "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n" + repeated(n, "  k#: !value settnigNumber#\n"),
	}, n, Files{"chart#/chart.yaml": ownChart("chart#")})
}

// NativeTypos is Typos for a native chart.
func NativeTypos(n int) Files {
	return Files{
		"cluster.yaml":           onEKS("    - chart: ./app\n      values:\n" + repeated(n, "        settnigNumber#: 2\n")),
		"app/Chart.yaml":         native("app"),
		"app/values.yaml":        repeated(n, "settingNumber#: 1\n"),
		"app/templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n" + repeated(n, "  k#: '{{ .Values.settingNumber# }}'\n"),
	}
}

// Umbrella is a released chart with subcharts, each of which gets a value.
func Umbrella(n int) Files {
	return with(Files{
		"cluster.yaml":   onEKS("    - chart: all\n      values:\n        global: {zone: a}\n" + repeated(n, "        sub#: {size: 2}\n")),
		"all/chart.yaml": ownChart("all") + "  dependencies:\n" + repeated(n, "    - {name: sub#, condition: sub#.enabled}\n"),
	}, n, Files{
		"sub#/chart.yaml": ownChart("sub#") + "  values: {enabled: true, size: 1}\n",
		"sub#/all.yaml":   deployment("terminationGracePeriodSeconds: !value size, hostname: !value global.zone") + service,
	})
}

// NativeUmbrella is Umbrella for native charts.
func NativeUmbrella(n int) Files {
	return with(Files{
		"cluster.yaml":   onEKS("    - chart: ./all\n      values:\n" + repeated(n, "        sub#: {size: 2}\n")),
		"all/Chart.yaml": native("all") + "dependencies:\n" + repeated(n, "  - {name: sub#, version: 1.0.0}\n"),
	}, n, Files{
		"all/charts/sub#/Chart.yaml":         native("sub#"),
		"all/charts/sub#/values.yaml":        "size: 1\n",
		"all/charts/sub#/templates/all.yaml": deployment("terminationGracePeriodSeconds: {{ .Values.size }} ") + service,
	})
}

// Chain is releases that each depend on the one before.
func Chain(n int) Files {
	releases := "    - {name: r0, chart: app}\n"
	for i := 1; i < n; i++ {
		releases += numbered("    - {name: r#, chart: app, namespace: n#, createNamespace: true, dependsOn: [r"+strconv.Itoa(i-1)+"]}\n", i)
	}
	return Files{"cluster.yaml": onEKS(releases), "app/chart.yaml": ownChart("app"), "app/all.yaml": repeated(1, deployment("")+service)}
}

// Plain is files of plain manifests.
func Plain(n int) Files { return with(Files{}, n, Files{"app#.yaml": deployment("") + service}) }

// Dangling is workloads that each misspell the name of their ConfigMap.
func Dangling(n int) Files {
	const config = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings-#}}\n"
	return with(Files{"cluster.yaml": onEKS("    - {chart: app}\n"), "app/chart.yaml": ownChart("app")}, n,
		Files{"app/app#.yaml": deployment("volumes: [{name: v, configMap: {name: settnigs-#}}]") + config})
}

// Overlays is kustomize roots over one base.
func Overlays(n int) Files {
	return with(Files{"base/kustomization.yaml": "resources: [all.yaml]\n", "base/all.yaml": repeated(5, deployment("")+service)}, n,
		Files{"overlay#/kustomization.yaml": "resources: [../base]\nnamespace: n#\nimages: [{name: app, newTag: v#}]\n"})
}

// Flux is an entry with Kustomizations that each apply a folder.
func Flux(n int) Files {
	return with(Files{}, n, Files{"apps/app#/all.yaml": deployment("") + service, "cluster/app#.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app#, namespace: flux-system}
spec: {interval: 1h, prune: true, path: ./apps/app#, targetNamespace: default, sourceRef: {kind: GitRepository, name: flux-system}}
`})
}

// ArgoCD is an entry with Applications that each apply a folder. It is a Git repository, so that they can name it.
func ArgoCD(n int) Files {
	repository := Files{".git/HEAD": "ref: refs/heads/main\n", ".git/objects/none": "", ".git/refs/none": "", ".git/config": "[remote \"origin\"]\nurl = https://git.example.com/fleet\n"}
	return with(repository, n, Files{"apps/app#/all.yaml": deployment("") + service, "cluster/app#.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app#, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/fleet", path: apps/app#}
  destination: {name: in-cluster, namespace: default}
`})
}

// Changed returns an input under old/, and under new/ the same with a text replaced.
func Changed(input func(n int) Files, old, with string) func(n int) Files {
	return func(n int) Files {
		files := Files{}
		for path, text := range input(n) {
			files["old/"+path] = text
			files["new/"+path] = strings.ReplaceAll(text, old, with)
		}
		return files
	}
}
