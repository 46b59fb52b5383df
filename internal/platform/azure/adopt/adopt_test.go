package adopt_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/adopt"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/report"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

const clusterID = "/subscriptions/s/resourcegroups/rg/providers/Microsoft.ContainerService/managedClusters/demo"

func importText(t *testing.T, answer string) (string, diag.List) {
	t.Helper()
	var files load.Loader
	if err := files.AddStream("answer.json", strings.NewReader(answer)); err != nil {
		t.Fatal(err)
	}
	log := report.New()
	document := adopt.File(t.Context(), files.Entries[0].File, "", arm.Newest(), log)
	return string(document), log.Diagnostics(report.Options{})
}

func compile(t *testing.T, document string) (*azure.Cluster, diag.List) {
	t.Helper()
	root := azuretest.Parse(t, "cluster.yaml", document)
	log := report.New()
	cluster := azure.Compile(azure.Input{Name: root.Get("metadata", "name").Str(), Spec: root.Get("spec", "aks")}, log)
	return cluster, log.Diagnostics(report.Options{})
}

// The answer is made up, in the shape and spelling of az aks show.
func TestTheOutputOfAz(t *testing.T) {
	answer, err := os.ReadFile("testdata/az-aks-show.json")
	if err != nil {
		t.Fatal(err)
	}
	got, found := importText(t, string(answer))
	if len(found) > 0 {
		t.Errorf("got %s", found)
	}
	const path = "testdata/az-aks-show.yaml"
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); got != string(want) {
		t.Errorf("got\n%s", got)
	}
	if _, found := compile(t, got); len(found) > 0 {
		t.Errorf("the Cluster has findings: %s", found)
	}
}

func TestWhatIsNoCluster(t *testing.T) {
	for answer, want := range map[string]string{
		``:                              "answer.json:1:1: error[aks/import]: the file holds 0 documents, not one cluster",
		"{}\n---\n{}":                   "answer.json:1:1: error[aks/import]: the file holds 2 documents, not one cluster",
		`[{"id": "` + clusterID + `"}]`: "answer.json:1:1: error[aks/import]: the file holds a list, not one cluster",
		`{"value": []}`:                 "answer.json:1:1: error[aks/import]: the file has no id of an AKS cluster",
		`{"id": "` + clusterID + `/agentPools/a"}`:                               "answer.json:1:8: error[aks/import]: the file has no id of an AKS cluster",
		`{"id": "` + clusterID + `", "location": "westeurope", "properties": 1}`: "answer.json:1:1: error[aks/import]: the cluster lacks its location or its properties",
	} {
		if got, found := importText(t, answer); got != "" || found.String() != want {
			t.Errorf("%s: got %q and %s", answer, got, found)
		}
	}
}

func TestWhatTheClusterSays(t *testing.T) {
	const system = `{"name": "a", "mode": "System"}`
	for _, c := range []struct{ properties, has, lacks, warning string }{
		{properties: `"agentPoolProfiles": [` + system + `, {"name": "b", "mode": "System"}]`, has: "initialPool: a\n"},
		{properties: `"agentPoolProfiles": [{"name": "a"}]`, has: "mode: System\n", warning: "no pool has the mode System, so pool a is given it"},
		{properties: `"nodeResourceGroup": "mc_RG_demo_westeurope"`, lacks: "nodeResourceGroup"},
		{properties: `"nodeResourceGroup": "nodes"`, has: "nodeResourceGroup: nodes\n"},
		{properties: `"kubernetesVersion": "1.33", "oidcIssuerProfile": {"enabled": false}`, lacks: "oidcIssuerProfile"},
		{properties: `"kubernetesVersion": "1.34", "oidcIssuerProfile": {"enabled": false}`, has: "enabled: false\n"},
		{properties: `"networkProfile": {"serviceCidr": "10.0.0.0/16", "dnsServiceIP": "10.0.0.53"}`, has: "serviceCidr: 10.0.0.0/16\n"},
		{properties: `"networkProfile": {"networkPlugin": "none", "podCidr": "10.244.0.0/16"}`, has: "podCidr: 10.244.0.0/16\n"},
		{properties: `"storageProfile": {"diskCsiDriver": {"enabled": true, "version": "v1"}}`, lacks: "storageProfile"},
		{
			properties: `"networkProfile": {"podLinkLocalAccess": "None"}`, lacks: "networkProfile",
			warning: "API version 2025-07-01 does not have properties.networkProfile.podLinkLocalAccess, so it is left out",
		},
		{properties: `"enableRBAC": false`, has: "enableRBAC: false\n"},
		{
			properties: `"httpProxyConfig": {"httpProxy": "http://me:Example-Only@proxy.example.com"}`, has: "httpProxy: !var http_proxy\n", lacks: "Example-Only",
			warning: "httpProxyConfig.httpProxy holds a secret, so it becomes !var http_proxy",
		},
		{
			properties: `"windowsProfile": {"adminUsername": "ops", "adminPassword": "Example-Only"}`, has: "adminPassword: !var windows_password\n", lacks: "Example-Only",
			warning: "windowsProfile.adminPassword holds a secret, so it becomes !var windows_password",
		},
	} {
		got, found := importText(t, `{"id": "`+clusterID+`", "location": "westeurope", "properties": {"dnsPrefix": "demo", `+c.properties+`}}`)
		var warnings []string
		for _, d := range found {
			warnings = append(warnings, d.Message)
		}
		if !strings.Contains(got, c.has) || c.lacks != "" && strings.Contains(got, c.lacks) || strings.Join(warnings, "; ") != c.warning {
			t.Errorf("%s: got %q and\n%s", c.properties, warnings, got)
		}
	}
}
