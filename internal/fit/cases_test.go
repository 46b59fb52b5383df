package fit_test

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

// TestCases runs the files in testdata, whose form kubetest.Case gives. The objects are a chart that one cluster releases.
// @groups, @nodes or @pools gives the cluster EKS node groups, metal nodes or AKS pools. @block, @release and @cluster add
// fields to its platform, its release and its spec. @plain leaves the objects as plain manifests.
func TestCases(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases", err)
	}
	for _, file := range files {
		kubetest.RunCases(t, file, *update, func(t *testing.T, c kubetest.Case) string {
			files := fleettest.Files{"app/objects.yaml": strings.Join(c.Documents, "\n---\n")}
			if _, plain := c.Settings["plain"]; !plain {
				files["app/chart.yaml"] = fleettest.Declare("Chart", "app", "version: 1.2.3")
				spec := fmt.Sprintf("%s, releases: [{chart: app, %s}], %s", platformOf(c.Settings), c.Settings["release"], c.Settings["cluster"])
				files["cluster.yaml"] = fleettest.Declare("Cluster", "prod", spec)
			}
			checkUnknowns(t, c)
			var found strings.Builder
			for _, d := range files.Compile(t, compile.Options{}).Diagnostics(false) {
				if d.Code != "kube/no-crd" {
					fmt.Fprintf(&found, "%s[%s] %s\n", d.Severity, d.Code, d.Message)
				}
			}
			return found.String()
		})
	}
}

func platformOf(settings map[string]string) string {
	block := settings["block"]
	if pools, ok := settings["pools"]; ok {
		return "aks: {apiVersion: 2025-07-01, location: westeurope, resourceGroup: rg, identity: {type: SystemAssigned}, properties: {dnsPrefix: a, " +
			"agentPoolProfiles: [{name: system, mode: System, count: 3, vmSize: Standard_D4s_v5, nodeTaints: [CriticalAddonsOnly=true:NoSchedule]}, " + pools + "], " + block + "}}"
	}
	nodes, ok := settings["nodes"]
	if !ok {
		return "eks: {nodeGroups: [" + cmp.Or(settings["groups"], "{name: general}") + "], " + block + "}"
	}
	list := "{name: c, role: controller, address: 192.0.2.100}"
	for i, fields := range strings.Split(nodes, ";") {
		list += fmt.Sprintf(", {name: w%d, role: worker, address: 192.0.2.%[1]d, %s}", i+1, fields)
	}
	return "metal: {nodes: [" + list + "], " + block + "}"
}

// checkUnknowns makes each value of a case unknown in turn. That may hide an error, and must never bring one of another code.
func checkUnknowns(t *testing.T, c kubetest.Case) {
	documents := kubetest.Parse(t, strings.Join(c.Documents, "\n---\n"))
	cluster := onEKS("nodeGroups: [{name: a, instanceTypes: [m6i.xlarge], maxSize: 3}]").cluster(t)
	objects := make([]*kube.Object, len(documents))
	for i, document := range documents {
		objects[i] = kube.Read(document, "default", report.New())
	}
	errorsOf := func(objects []*kube.Object) map[string]string {
		log := report.New()
		cluster.Releases = []*fit.Release{{Name: "app", Namespace: "default", Installer: fit.Helm, Objects: objects}}
		fit.Check(cluster, log)
		messages := map[string]string{}
		for _, d := range log.Diagnostics(report.Options{}) {
			if d.Severity == diag.Error {
				messages[string(d.Code)] = d.Message
			}
		}
		return messages
	}
	known := errorsOf(objects)
	for i, document := range documents {
		document.Without("apiVersion", "kind").Walk(func(hidden *tree.Node) {
			changed := slices.Clone(objects)
			changed[i] = kube.Read(withUnknown(document, hidden), "default", report.New())
			for code, message := range errorsOf(changed) {
				if known[code] == "" {
					t.Errorf("with the value at %d:%d unknown: %s", hidden.Pos.Line, hidden.Pos.Column, message)
				}
			}
		})
	}
}

func withUnknown(n, hidden *tree.Node) *tree.Node {
	if n == hidden {
		return tree.NewUnknown("x", n.Pos)
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return withUnknown(child, hidden) })
}
