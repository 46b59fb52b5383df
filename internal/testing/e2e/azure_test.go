package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/testing/standin"
	"github.com/slipway/slipway/internal/testing/testenv"
)

// The steps are those of docs/deploying.md, with a test API server in place of the cluster that az would give.
func TestTheExampleGoesFromBuildToARelease(t *testing.T) {
	standin.Provider(t)
	t.Parallel()
	prod := filepath.Join(build(t, load(t, example("fleet"))), "clusters/prod")
	module := filepath.Join(prod, "terraform")
	const shared = standin.Subscription + "/resourceGroups/shared/providers/"
	azure := standin.Start(t)
	testenv.Output(t, azure.Tofu(t, module, "validate"))
	azure.Settle(t, module,
		"-var", "action_group_id="+shared+"Microsoft.Insights/actionGroups/ops",
		"-var", "registry_id="+shared+"Microsoft.ContainerRegistry/registries/main",
		"-var", "storage_account_id="+shared+"Microsoft.Storage/storageAccounts/pictures")

	cluster := testenv.StartCluster(t)
	secrets := filepath.Join(testenv.WriteFiles(t, map[string]string{"secrets.yaml": "databasePassword: example"}), "secrets.yaml")
	// Without --skip-deps, helmfile would add the repositories of the other releases.
	sync := []string{"-f", filepath.Join(prod, "helmfile.yaml"), "-l", "name=shop", "sync", "--skip-deps", "--values", secrets}
	out, err := testenv.Command(t, cluster.Kubeconfig, "helmfile", sync...).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "release shop/shop needs azureClientId from Terraform") {
		t.Errorf("without its output, the release gives %v:\n%s", err, out)
	}
	saved := testenv.Output(t, azure.Tofu(t, module, "output", "-json", "values_shop_shop"))
	if err := os.WriteFile(filepath.Join(prod, "outputs/shop/shop.json"), []byte(saved), 0o644); err != nil {
		t.Fatal(err)
	}
	testenv.Output(t, testenv.Command(t, cluster.Kubeconfig, "helmfile", sync...))

	const identity = standin.Subscription + "/resourceGroups/rg-prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/prod-workload-web"
	got := cluster.Kubectl(t, "", "get", "serviceaccount/web", "-n", "shop", "-o", `jsonpath={.metadata.annotations.azure\.workload\.identity/client-id}`)
	if want := standin.At(azure.Get(identity), "properties", "clientId"); got != want {
		t.Errorf("the account has the client ID %q, not %q", got, want)
	}
	if subject := standin.At(azure.Get(identity+"/federatedIdentityCredentials/kubernetes"), "properties", "subject"); subject != "system:serviceaccount:shop:web" {
		t.Errorf("the identity trusts %v", subject)
	}
}

func TestAMissingOutputStopsHelmfile(t *testing.T) {
	t.Parallel()
	dist := build(t, load(t, testenv.WriteFiles(t, map[string]string{
		"app/chart.yaml": chartDoc("app", "values: {azure: {group: none}}") +
			"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {group: !value azure.group }}",
		"cluster.yaml": `apiVersion: slipway/v1
kind: Cluster
metadata: {name: c}
spec:
  aks: {apiVersion: 2025-07-01, location: westeurope, resourceGroup: rg, sku: {name: Automatic}, identity: {type: SystemAssigned}}
  releases: [{chart: app, values: {azure: {group: !output nodeResourceGroup }}}]
`})))
	template := func() (string, error) {
		out, err := testenv.Command(t, "", "helmfile", "-f", filepath.Join(dist, "clusters/c/helmfile.yaml"), "template").CombinedOutput()
		return string(out), err
	}
	save := func(text string) {
		if err := os.WriteFile(filepath.Join(dist, "clusters/c/outputs/default/app.json"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const stops = "release default/app needs azure.group from Terraform: after the apply, run this in terraform/: tofu output -json values_default_app > ../outputs/default/app.json"
	expectStop := func(file string) {
		if out, err := template(); err == nil || !strings.Contains(out, stops) {
			t.Errorf("with %s, helmfile gives %v:\n%s", file, err, out)
		}
	}
	expectStop("no file")
	save("")
	expectStop("an empty file")
	save(`{"azure": {"other": "a"}}`)
	expectStop("an old file")
	save(`{"azure": {"group": "MC_rg_c"}}`)
	if out, err := template(); err != nil || !strings.Contains(out, `group: "MC_rg_c"`) {
		t.Errorf("helmfile gives %v:\n%s", err, out)
	}
}

// runningCluster has a value for much of what could replace a cluster or a pool.
const runningCluster = `{"location": "westeurope", "tags": {"env": "prod"}, "sku": {"name": "Base", "tier": "Standard"}, "identity": {"type": "SystemAssigned"},
"properties": {
  "dnsPrefix": "Prod-DNS", "kubernetesVersion": "1.33", "nodeResourceGroup": "Prod-Nodes", "enableRBAC": true,
  "autoUpgradeProfile": {"upgradeChannel": "patch"}, "oidcIssuerProfile": {"enabled": true}, "windowsProfile": {"adminUsername": "ops"},
  "networkProfile": {"networkPlugin": "azure", "serviceCidr": "10.8.0.0/16", "dnsServiceIP": "10.8.0.10"},
  "agentPoolProfiles": [
    {"name": "system", "mode": "System", "vmSize": "Standard_D4s_v5", "count": 4, "enableAutoScaling": true, "minCount": 2, "maxCount": 5, "vnetSubnetID": "SUBNETS/Nodes",
      "nodeLabels": {"team": "ops"}, "nodeTaints": ["CriticalAddonsOnly=true:NoSchedule"]},
    {"name": "second", "mode": "System", "vmSize": "standard_d4s_v5", "count": 2, "vnetSubnetID": "SUBNETS/Nodes"},
    {"name": "apps", "vmSize": "Standard_D8ds_v5", "count": 9, "enableAutoScaling": true, "minCount": 1, "maxCount": 20, "maxPods": 50, "osDiskType": "Ephemeral",
      "osDiskSizeGB": 300, "vnetSubnetID": "SUBNETS/Nodes", "podSubnetID": "SUBNETS/Pods", "enableEncryptionAtHost": true, "availabilityZones": ["1", "2"],
      "kubeletConfig": {"cpuManagerPolicy": "static", "failSwapOn": false}, "linuxOSConfig": {"sysctls": {"vmMaxMapCount": 262144}}},
    {"name": "spot", "vmSize": "Standard_D4s_v5", "count": 0, "scaleSetPriority": "Spot", "scaleSetEvictionPolicy": "Delete", "spotMaxPrice": 0.25, "vnetSubnetID": "SUBNETS/Nodes",
      "nodeLabels": {"kubernetes.azure.com/scalesetpriority": "spot"}, "nodeTaints": ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"]},
    {"name": "win", "vmSize": "Standard_D4s_v5", "count": 1, "osType": "Windows", "osSKU": "Windows2022", "vnetSubnetID": "SUBNETS/Nodes"}
  ]}}`

func TestAdoptingAClusterReplacesNothing(t *testing.T) {
	standin.Provider(t)
	t.Parallel()
	const group = standin.Subscription + "/resourceGroups/RG-Prod"
	const id = group + "/providers/Microsoft.ContainerService/managedClusters/Prod_1"
	for name, edit := range map[string]*strings.Replacer{
		"as imported":    strings.NewReplacer(),
		"with its group": strings.NewReplacer("resourceGroupId: "+group, "resourceGroup: RG-Prod"),
	} {
		t.Run(name, func(t *testing.T) {
			azure := standin.Start(t)
			azure.Put(t, group, `{"location": "westeurope"}`)
			azure.Put(t, id, strings.ReplaceAll(runningCluster, "SUBNETS", group+"/providers/Microsoft.Network/virtualNetworks/net/subnets"))
			adoptAndCompare(t, azure, id, edit)
		})
	}
}

func adoptAndCompare(t *testing.T, azure *standin.Azure, id string, edit *strings.Replacer) {
	before := azure.Get(id)
	answer, err := json.Marshal(before)
	if err != nil {
		t.Fatal(err)
	}
	imported, found, err := slipway.ImportAKS(t.Context(), "answer.json", slipway.ImportOptions{Name: "prod", Reader: strings.NewReader(string(answer))})
	if err != nil {
		t.Fatal(err, found)
	}
	dist := t.TempDir()
	settle := func(document string) []standin.Step {
		if result, err := load(t, testenv.WriteFiles(t, map[string]string{"prod.yaml": document})).Build(dist, slipway.Options{}); err != nil {
			t.Fatal(err, result.Diagnostics)
		}
		return azure.Settle(t, filepath.Join(dist, "clusters/prod/terraform"))
	}
	document := edit.Replace(string(imported))
	for _, step := range settle(document) {
		creates := step.Action == "create" && strings.HasPrefix(step.Address, "azapi_resource.")
		if creates || step.Action == "replace" || step.Action == "delete" {
			t.Errorf("the first plan would %s %s", step.Action, step.Address)
		}
	}
	for _, r := range azure.Requests() {
		if r.Method != http.MethodPut || r.Refusal != "" {
			t.Errorf("the apply sends %v", r)
		}
	}
	if after := azure.Get(id); !reflect.DeepEqual(after, before) {
		t.Errorf("the cluster was\n%s\nand is\n%s", toJSON(before), toJSON(after))
	}
	if steps := settle(strings.Replace(document, "adopt: true", "", 1)); len(steps) > 0 {
		t.Errorf("removing adopt plans %v", steps)
	}
}
