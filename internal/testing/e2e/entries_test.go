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

// TestVendorFollowsChartsThatNameCharts has a HelmRelease whose chart gives an Application, and one that is switched off.
func TestVendorFollowsChartsThatNameCharts(t *testing.T) {
	repotest.Home(t)
	repository := repotest.Repository(t, nil)
	apps := testenv.WriteFiles(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: apps, version: 1.0.0}",
		"templates/a.yaml": fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: cache},
spec: {project: default, destination: {name: in-cluster, namespace: default}, source: {repoURL: %q, chart: cache, targetRevision: 1.x}}}`, repository.URL),
	})
	repotest.Helm(t, "package", apps, "--destination", repository.Dir)
	repository.Publish(t, "cache", "from the inner chart", "1.2.0")
	release := func(chart string) string {
		return fmt.Sprintf(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %s, namespace: default},
spec: {interval: 1m, chart: {spec: {chart: %[1]s, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}}}`, chart)
	}
	root := testenv.WriteFiles(t, map[string]string{
		"clusters/prod/apps.yaml": `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: flux-system},
spec: {interval: 1m, prune: true, path: apps, sourceRef: {kind: GitRepository, name: flux-system}}}`,
		"apps/kustomization.yaml": "resources: [source.yaml, apps.yaml]",
		"apps/source.yaml":        fmt.Sprintf("{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: default}, spec: {url: %q}}", repository.URL),
		"apps/apps.yaml":          release("apps"),
		"apps/old/gone.yaml":      release("gone"),
	})
	// The second time is that of a fresh checkout, which has the lock alone.
	for _, opts := range []slipway.VendorOptions{{}, {Locked: true}} {
		if err := os.RemoveAll(filepath.Join(root, ".slipway")); err != nil {
			t.Fatal(err)
		}
		result, err := load(t, root).Vendor(t.Context(), opts)
		if err != nil || len(result.Charts) != 2 || !result.Charts[0].Downloaded || result.Incomplete {
			t.Fatalf("%v: %+v", err, result)
		}
		if text := render(t, load(t, root), "", ""); !strings.Contains(text, "from the inner chart") {
			t.Errorf("render prints:\n%s", text)
		}
	}
}
