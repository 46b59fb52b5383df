package include_test

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/include"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/testing/fleettest"
)

func configMap(name string) string { return fleettest.Object("v1", "ConfigMap", name, "") }

// open returns sources that have opened the paths, as clusters/prod.yaml would spell them.
func open(t *testing.T, names ...string) (*include.Sources, []shape.At[string]) {
	loader := fleettest.Files{
		".gitignore":                   "made/\n",
		"clusters/prod.yaml":           fleettest.Declare("Cluster", "prod", "") + configMap("beside"),
		"plain/a.yaml":                 configMap("a"),
		"plain/deep/b.yaml":            configMap("b"),
		"plain/settings.yaml":          "colour: red",
		"plain/chart/c.yaml":           configMap("in-a-chart"),
		"apps/base/kustomization.yaml": "resources: [web.yaml]",
		"apps/base/web.yaml":           configMap("web"),
		"apps/prod/kustomization.yaml": "{resources: [../base], namePrefix: prod-, namespace: shop}",
		"apps/prod/off_patch.yaml":     fleettest.Object("apps/v1", "Deployment", "web", "spec: {replicas: 2}"),
		"apps/loose.yaml":              configMap("loose"),
		"part/kustomization.yaml":      "{kind: Component, resources: []}",
		"remote/kustomization.yaml":    "resources: [../apps/base, https://example.invalid/a.yaml]",
		"broken/a.yaml":                configMap("a") + "---\nkind: [",
		"empty/notes.txt":              "",
	}.Load(t)
	sources := &include.Sources{
		Loader:         loader,
		Kustomizations: kustomize.NewSet(loader, nil),
		InChart:        func(f *load.File) bool { return strings.Contains(f.Name, "chart") },
	}
	var paths []shape.At[string]
	for _, name := range names {
		paths = append(paths, shape.At[string]{Value: name, Pos: report.FileStart("clusters/prod.yaml"), Known: true})
	}
	sources.Open(t.Context(), paths)
	return sources, paths
}

func TestObjects(t *testing.T) {
	for _, test := range []struct {
		paths, objects, finding, unchecked string
		incomplete                         bool
	}{
		{paths: "../plain/a.yaml", objects: "default/a"},
		{paths: "../plain", objects: "default/a default/b"},
		{paths: "../plain ../plain/a.yaml", objects: "default/a default/b"},
		{paths: "prod.yaml", objects: "default/beside"},
		{paths: "../apps/prod", objects: "shop/prod-web"},
		{paths: "../apps/prod/kustomization.yaml ../apps/prod", objects: "shop/prod-web"},
		{paths: "../apps/base ../apps/prod", objects: "default/web shop/prod-web"},
		{paths: "../apps", objects: "default/loose shop/prod-web", unchecked: "apps/prod/off_patch.yaml"},
		{paths: "../remote", objects: "default/web", unchecked: "remote https://example.invalid/a.yaml", incomplete: true},
		{paths: "../made/a.yaml", unchecked: "../made/a.yaml", incomplete: true},
		{paths: "../broken", objects: "default/a", finding: "error[yaml/syntax]", incomplete: true},
		{paths: "../part", finding: "cannot include ../part: it is a Component, which only a kustomization can take", incomplete: true},
		{paths: "../empty", finding: "cannot include ../empty: it holds no manifest and no kustomization", incomplete: true},
		{paths: "../nowhere", finding: "cannot include ../nowhere: ", incomplete: true},
		{paths: "../../outside", finding: "outside", incomplete: true},
	} {
		t.Run(test.paths, func(t *testing.T) {
			sources, paths := open(t, strings.Fields(test.paths)...)
			log := report.New()
			set := sources.Objects(t.Context(), "prod", paths, version.Assumed(), log)
			var objects, unchecked []string
			for _, o := range set.Objects {
				objects = append(objects, o.Namespace+"/"+o.Name)
			}
			for _, part := range log.UncheckedParts() {
				unchecked = append(unchecked, part.What)
			}
			fleettest.Expect(t, "objects", strings.Join(objects, " "), test.objects)
			fleettest.Expect(t, "unchecked", strings.Join(unchecked, " "), test.unchecked)
			if found := fleettest.Findings(log); !strings.Contains(found, test.finding) || test.finding == "" && found != "" {
				t.Errorf("found %q, want %q", found, test.finding)
			}
			if set.Incomplete != test.incomplete {
				t.Errorf("Incomplete is %t", set.Incomplete)
			}
		})
	}
}

func TestClustersShareABuild(t *testing.T) {
	sources, paths := open(t, "../apps/prod")
	first := sources.Objects(t.Context(), "prod", paths, version.Target{Minor: version.Oldest}, report.New())
	second := sources.Objects(t.Context(), "prod", paths, version.Target{Minor: version.Newest}, report.New())
	if first.Objects[0] != second.Objects[0] {
		t.Error("a root with no chart was built again for another version")
	}
}
