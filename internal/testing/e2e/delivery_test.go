package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/testing/repotest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

const fleetURL = "https://git.example.com/team/fleet"

// deliveredFleet has each kind of chart, and text that Flux, Argo CD or a template would change.
func deliveredFleet(tool, repository string) map[string]string {
	return map[string]string{
		".git/HEAD": "ref: refs/heads/main\n",
		"web/chart.yaml": `apiVersion: slipway/v1
kind: Chart
metadata: {name: web}
spec: {version: 1.0.0, values: {text: plain, count: 1}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: !value release.name}
data: {text: !value text, count: !format "${count}"}
`,
		"native/Chart.yaml":       "{apiVersion: v2, name: native, version: 1.0.0}",
		"native/values.yaml":      "labels: {kept: a, dropped: b}\nlarge: 1\n",
		"native/logo.png":         "not left out",
		"native/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }} }\ndata: {all: {{ toJson .Values | quote }}, logo: {{ .Files.Get \"logo.png\" }} }",
		"prod.yaml": fmt.Sprintf(`apiVersion: slipway/v1
kind: Cluster
metadata: {name: prod}
spec:
  eks: {nodeGroups: [{name: web}]}
  delivery:
    %s: {repoURL: %q, revision: main, path: deploy/dist}
  releases:
    - {chart: cache, repository: %q, version: 1.0.0, namespace: data, createNamespace: true, wait: true, timeout: 90s}
    - chart: web
      namespace: shop
      createNamespace: true
      dependsOn: [cache]
      rollbackOnFailure: true
      values:
        text: "${HOME} $$ ${a[@]} $ARGOCD_APP_NAME {{ .name }} +argocd:skip-file-rendering \n on: 010 "
        count: 10000000
    - {chart: web, name: a-release-with-a-name-of-fifty-three-characters-at-al, namespace: a-namespace-with-a-long-name, createNamespace: true}
    - {chart: ./native, values: {labels: {dropped: null, word: "on", number: "010"}, large: 9007199254740991}}
    - {chart: web, name: old, installed: false}
`, tool, fleetURL, repository),
	}
}

// deliver builds the fleet into its own repository, and returns the fleet and the tool's folder.
func deliver(t *testing.T, tool string) (*slipway.Fleet, string) {
	repotest.Home(t)
	repository := repotest.Repository(t, nil)
	repository.Publish(t, "cache", "cached", "1.0.0")
	root := testenv.WriteFiles(t, deliveredFleet(tool, repository.URL))
	if result, err := load(t, root).Vendor(t.Context(), slipway.VendorOptions{}); err != nil {
		t.Fatalf("%v\n%s", err, result.Diagnostics)
	}
	fleet := load(t, root)
	if result, err := fleet.Build(filepath.Join(root, "deploy", "dist"), slipway.Options{}); err != nil {
		t.Fatalf("%v\n%s", err, result.Diagnostics)
	}
	return fleet, filepath.Join(root, "deploy", "dist", "clusters", "prod", tool)
}

// installed returns what the releases give, by name. Argo CD writes out each object's namespace.
func installed(t *testing.T, rendered string) map[string]object {
	found := map[string]object{}
	for document := range strings.SplitSeq(rendered, "---\n") {
		if strings.HasPrefix(document, "# Applied by: hand") {
			continue
		}
		for _, o := range objects(t, document) {
			metadata := o["metadata"].(object)
			delete(metadata, "namespace")
			found[fmt.Sprint(o["kind"], "/", metadata["name"])] = o
		}
	}
	return found
}

func TestDeliveryComesToWhatRenderPrints(t *testing.T) {
	for _, tool := range []string{"flux", "argocd"} {
		t.Run(tool, func(t *testing.T) {
			fleet, folder := deliver(t, tool)
			followed, diagnostics, err := load(t, folder).Render("", "", slipway.Options{RepoURLs: []string{fleetURL}, Strict: true, FailUnchecked: true})
			if err != nil {
				t.Fatalf("%v\n%s", err, diagnostics)
			}
			want := installed(t, render(t, fleet, "prod", ""))
			if len(want) != 4 {
				t.Fatalf("render gives %d objects", len(want))
			}
			if diff := difference(want, installed(t, string(followed))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestServerTakesTheDelivery(t *testing.T) {
	definitions, err := filepath.Glob(testenv.Data(t, "gitops", "*.yaml"))
	if err != nil || len(definitions) == 0 {
		t.Fatal("there are no CRDs:", err)
	}
	cluster := testenv.StartCluster(t)
	for _, file := range definitions {
		cluster.Kubectl(t, "", "apply", "--server-side", "-f", file)
	}
	cluster.Kubectl(t, "", "wait", "--for=condition=Established", "crd", "--all", "--timeout=120s")
	for tool, test := range map[string]struct{ namespace, flag, kind string }{
		"flux":   {"flux-system", "-k", "helmreleases"},
		"argocd": {"argocd", "-f", "applications"},
	} {
		_, folder := deliver(t, tool)
		cluster.Kubectl(t, "", "create", "namespace", test.namespace)
		cluster.Kubectl(t, "", "apply", "--validate=strict", test.flag, folder)
		stored := objects(t, cluster.Kubectl(t, "", "get", test.kind, "--all-namespaces", "-o", "yaml"))
		if len(stored) != 4 {
			t.Errorf("the server has %d %s", len(stored), test.kind)
		}
	}
}

func TestAnotherDeliveryRemovesTheOld(t *testing.T) {
	_, folder := deliver(t, "flux")
	dist := filepath.Join(folder, "..", "..", "..")
	path := filepath.Join(dist, "..", "..", "prod.yaml")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), "flux:", "argocd:", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	if result, err := load(t, filepath.Dir(path)).Build(dist, slipway.Options{}); err != nil {
		t.Fatalf("%v\n%s", err, result.Diagnostics)
	}
	if _, err := os.Stat(folder); !os.IsNotExist(err) {
		t.Errorf("the folder for Flux is still there: %v", err)
	}
}
