package adopt_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/testing/testenv"
)

type object = map[string]any

func decode(t *testing.T, data []byte) object {
	t.Helper()
	var o object
	if err := json.Unmarshal(data, &o); err != nil {
		t.Fatal(err)
	}
	return o
}

// readExample returns one of Microsoft's requests, with real values for its placeholders.
func readExample(t *testing.T, path string) object {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	placeholders := strings.NewReplacer("location1", "westeurope", `"kubernetesVersion": ""`, `"kubernetesVersion": "1.33"`, `"name": "Basic"`, `"name": "Base"`)
	return decode(t, []byte(placeholders.Replace(string(data))))
}

// asAnswer adds what a response has beside the request.
func asAnswer(cluster object) object {
	maps.Copy(cluster, object{"id": clusterID, "name": "demo", "type": "Microsoft.ContainerService/ManagedClusters", "eTag": "1", "systemData": object{"createdBy": "a"}})
	properties := cluster["properties"].(object)
	maps.Copy(properties, object{
		"provisioningState": "Succeeded", "powerState": object{"code": "Running"}, "currentKubernetesVersion": "1.33.5", "maxAgentPools": 100,
		"fqdn": "demo.example.invalid", "azurePortalFQDN": "portal.example.invalid", "resourceUID": "1", "nodeResourceGroup": "MC_rg_demo_westeurope",
	})
	for _, pool := range properties["agentPoolProfiles"].([]any) {
		maps.Copy(pool.(object), object{"provisioningState": "Succeeded", "powerState": object{"code": "Running"}, "currentOrchestratorVersion": "1.33.5", "nodeImageVersion": "1", "eTag": "1"})
	}
	identity, _ := cluster["identity"].(object)
	identities, _ := identity["userAssignedIdentities"].(object)
	for id := range identities {
		identities[id] = object{"clientId": "1", "principalId": "2"}
	}
	return cluster
}

// flatten adds each scalar below a value as "path=value".
func flatten(path string, value any, into map[string]bool) {
	switch v := value.(type) {
	case object:
		for key, child := range v {
			flatten(strings.TrimPrefix(path+"."+key, "."), child, into)
		}
	case []any:
		for i, item := range v {
			flatten(fmt.Sprintf("%s[%d]", path, i), item, into)
		}
	default:
		into[fmt.Sprintf("%s=%v", path, v)] = true
	}
}

// valuesOf returns what a request says. Its identities are a list, as the provider takes them.
func valuesOf(cluster object) map[string]bool {
	identity, _ := cluster["identity"].(object)
	identities, _ := identity["userAssignedIdentities"].(object)
	for id := range identities {
		identity["identity_ids"] = []any{strings.Replace(id, "/resourcegroups/", "/resourceGroups/", 1)}
	}
	values := map[string]bool{}
	flatten("", cluster, values)
	return values
}

// sentBy returns the request that a module's cluster resource makes. Each example has one pool, which that lists.
func sentBy(t *testing.T, module []byte) object {
	resource := decode(t, module)["resource"].(object)["azapi_resource"].(object)["cluster"].(object)
	sent := resource["body"].(object)
	for _, key := range []string{"location", "tags", "identity"} {
		if resource[key] != nil {
			sent[key] = resource[key]
		}
	}
	return sent
}

func TestMicrosoftsExamplesComeBack(t *testing.T) {
	const pool = "properties.agentPoolProfiles[0]."
	// These are defaults by the API's descriptions, or secrets.
	leftOut := []string{
		"sku.name=Base", "sku.tier=Free", pool + "osType=Linux", pool + "type=VirtualMachineScaleSets", pool + "enableNodePublicIP=false",
		"properties.networkProfile.loadBalancerSku=standard", "properties.networkProfile.outboundType=loadBalancer",
		"properties.autoScalerProfile.max-node-provision-time=15m", "properties.upgradeSettings.overrideSettings.forceUpgrade=false",
		"properties.servicePrincipalProfile.secret=secret", "properties.windowsProfile.adminPassword=replacePassword1234$",
	}
	// RBAC is on by default, and one example has no System pool.
	added := []string{"properties.enableRBAC=true", pool + "mode=System"}

	paths, _ := filepath.Glob(testenv.Data(t, "azure", "examples-derived", "2025-07-01", "ManagedClusters*.json"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			answer, err := json.Marshal(asAnswer(readExample(t, path)))
			if err != nil {
				t.Fatal(err)
			}
			document, found := importText(t, string(answer))
			if document == "" {
				t.Fatal(found)
			}
			cluster, found := compile(t, document)
			if found.Count(diag.Error) > 0 {
				t.Fatal(found)
			}
			want := valuesOf(readExample(t, path))
			got := valuesOf(sentBy(t, terraform.Module(cluster)))
			for value := range want {
				if !got[value] && !slices.Contains(leftOut, value) {
					t.Errorf("%s is lost", value)
				}
			}
			for value := range got {
				if !want[value] && !slices.Contains(added, value) {
					t.Errorf("%s is added", value)
				}
			}
		})
	}
}
