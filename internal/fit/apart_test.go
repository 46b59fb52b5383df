package fit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/testing/fleettest"
)

// TestWhatGoesTogether covers the input that is not one release of a Cluster.
func TestWhatGoesTogether(t *testing.T) {
	documents := func(texts ...string) string { return strings.Join(texts, "\n---\n") }
	quota := object("v1", "ResourceQuota", "name: q", "spec: {hard: {cpu: 1}}")
	nodePort := func(name string) string {
		return object("v1", "Service", "name: "+name, "spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}")
	}
	flux := object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "name: app, namespace: flux-system",
		"spec: {interval: 1m, prune: true, path: ./app, sourceRef: {kind: GitRepository, name: flux-system}}")
	argo := object("argoproj.io/v1alpha1", "Application", "name: app, namespace: argocd",
		"spec: {project: default, destination: {name: in-cluster, namespace: default}, source: {repoURL: 'https://example.com/r', path: app}}")
	unvendored := fleettest.Declare("Cluster", "c", "eks: {nodeGroups: [{name: a}]}, releases: [{chart: app}, {chart: b, repository: 'https://example.com', version: 1.0.0}]")
	hook := documents(object("v1", "ConfigMap", "name: a", ""), podWith("annotations: {helm.sh/hook: pre-install}", "volumes: [{name: a, configMap: {name: a}}]"))
	blankImage := object("v1", "Pod", "name: a", `spec: {containers: [{name: a, image: !format "${repository}:1"}]}`)
	chart := fleettest.Declare("Chart", "app", "version: 1.0.0")
	chartWithValue := fleettest.Declare("Chart", "app", "version: 1.0.0, values: {repository: ''}")
	for _, c := range []struct {
		name  string
		files fleettest.Files
		want  string
	}{
		{"a quota in the same folder", fleettest.Files{"a/q.yaml": quota, "a/p.yaml": pod("")}, "error admission/quota"},
		{"a quota in another folder", fleettest.Files{"a/q.yaml": quota, "b/p.yaml": pod("")}, ""},
		{"a node port in two files", fleettest.Files{"a.yaml": nodePort("a"), "b.yaml": nodePort("b")}, ""},
		{"the same, in a kustomization", fleettest.Files{"a.yaml": nodePort("a"), "b.yaml": nodePort("b"), "kustomization.yaml": "resources: [a.yaml, b.yaml]"}, "error fit/taken"},
		{"an entry has nodes and classes of its own", fleettest.Files{"cluster/a.yaml": flux, "app/a.yaml": documents(
			podWith("namespace: default", "nodeSelector: {a: b}, runtimeClassName: a"),
			strings.Replace(claim("accessModes: [ReadWriteOnce], storageClassName: local-path"), "name: data", "name: data, namespace: default", 1),
			storageClass("provisioner: ebs.csi.aws.com"))}, ""},
		{"an entry's namespace", fleettest.Files{"cluster/a.yaml": flux, "app/a.yaml": podWith("namespace: shop", "")}, "warning fit/missing-object"},
		{"a hook under Argo CD", fleettest.Files{"cluster/a.yaml": argo, "app/a.yaml": hook}, "error fit/order"},
		{"a hook among plain manifests", fleettest.Files{"a.yaml": hook}, "warning fit/order"},
		{"absence beside an unchecked chart", fleettest.Files{"c.yaml": unvendored, "app/chart.yaml": chart,
			"app/a.yaml": documents(quota, pod("priorityClassName: high"), object("v1", "ConfigMap", "name: a, namespace: other", ""))}, ""},
		{"a default that an install may set", fleettest.Files{"app/chart.yaml": chartWithValue, "app/a.yaml": blankImage}, "warning pod/image"},
		{"a default that the release sets", fleettest.Files{"app/chart.yaml": chartWithValue, "app/a.yaml": blankImage,
			"c.yaml": fleettest.Declare("Cluster", "c", "eks: {nodeGroups: [{name: a}]}, releases: [{chart: app, values: {repository: a}}]")}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var found []string
			all := c.files.Compile(t, compile.Options{RepoURLs: []string{"https://example.com/r"}}).Diagnostics(false)
			for _, d := range all {
				found = append(found, fmt.Sprint(d.Severity, " ", d.Code))
			}
			if got := strings.Join(found, "; "); got != c.want {
				t.Errorf("want %q, got:\n%s", c.want, all)
			}
		})
	}
}
