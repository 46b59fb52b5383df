package fit_test

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/compile"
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
