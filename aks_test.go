package slipway_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/aks"
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/nodes"
)

func TestMigrateAKS(t *testing.T) {
	const source = `apiVersion: slipway/v1
kind: Cluster
metadata: {name: prod}
spec:
  releases: [{chart: elsewhere}]
  aks:
    apiVersion: 2025-01-01
    location: westeurope
    resourceGroup: rg-prod
    properties:
      dnsPrefix: prod
      enablePodSecurityPolicy: false
      agentPoolProfiles: [{name: system, mode: System}]
`
	migrate := func(source string) (aks.Migration, diag.List, error) {
		var fleet slipway.Fleet
		if err := fleet.LoadReader("prod.yaml", strings.NewReader(source)); err != nil {
			t.Fatal(err)
		}
		return fleet.MigrateAKS("prod", "2025-07-01", slipway.Options{})
	}

	// The chart that is not at hand does not stand in the way.
	m, found, err := migrate(source)
	if err != nil {
		t.Fatal(err, found)
	}
	want := aks.Change{Kind: aks.Removed, Path: "properties.enablePodSecurityPolicy", Breaks: true, Uses: []diag.Pos{{File: "prod.yaml", Line: 12, Column: 7}}}
	if !m.Breaks() || m.From != "2025-01-01" || !reflect.DeepEqual(m.Changes[0], want) {
		t.Errorf("got %+v", m)
	}
	m, _, err = migrate(strings.Replace(source, "enablePodSecurityPolicy", "enableRBAC", 1))
	if err != nil || m.Breaks() {
		t.Errorf("without the property: %+v, %v", m, err)
	}
	_, found, err = migrate(strings.Replace(source, "2025-01-01", "2025-01-02", 1))
	if !errors.Is(err, slipway.ErrInput) ||
		!strings.Contains(found.String(), "prod.yaml:7:17: error[aks/api-version]") {
		t.Errorf("from an unknown version: %v\n%s", err, found)
	}
}

func TestAKSProfilesInGoAndYAML(t *testing.T) {
	var inGo, inYAML slipway.Fleet
	inGo.AddNodeProfile("web", nodes.Profile{Labels: map[string]string{"example.org/tier": "web"}})
	inGo.AddClusterProfile("azure", slipway.Cluster{AKS: aks.New(aks.Spec{APIVersion: "2025-07-01", Location: "westeurope", Identity: aks.Identity{Type: aks.SystemAssigned}}).
		SetTag("draft", "yes").SetTag("team", "platform").
		AddPool(aks.Pool{Name: "system", Mode: aks.System, Count: new(3)}).
		AddPool(aks.Pool{Name: "apps", Profile: "web", EnableAutoScaling: new(true), MinCount: new(2), MaxCount: new(9)})})
	inGo.AddCluster("dev", slipway.Cluster{Profiles: []string{"azure"},
		AKS: aks.New(aks.Spec{ResourceGroup: aks.Var("group"), Properties: aks.Properties{DNSPrefix: "dev"}}).
			RemoveTag("draft").AddPool(aks.Pool{Name: "apps", MinCount: new(0)})})

	if err := inYAML.LoadReader("dev.yaml", strings.NewReader(`apiVersion: slipway/v1
kind: Cluster
metadata: {name: dev}
spec:
  aks:
    apiVersion: 2025-07-01
    location: westeurope
    resourceGroup: !var group
    identity: {type: SystemAssigned}
    tags: {team: platform}
    properties:
      dnsPrefix: dev
      agentPoolProfiles:
        - {name: system, mode: System, count: 3}
        - {name: apps, enableAutoScaling: true, minCount: 0, maxCount: 9, nodeLabels: {example.org/tier: web}}
`)); err != nil {
		t.Fatal(err)
	}

	terraform := func(fleet *slipway.Fleet) string {
		dir := t.TempDir()
		if result, err := fleet.Build(dir, slipway.Options{Strict: true}); err != nil {
			t.Fatal(err, result.Diagnostics)
		}
		data, err := os.ReadFile(filepath.Join(dir, "clusters", "dev", "terraform", "main.tf.json"))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	got := terraform(&inGo)
	want := terraform(&inYAML)
	if got != want {
		t.Errorf("Go gives\n%s\nYAML gives\n%s", got, want)
	}
}

func TestAnOutputInGo(t *testing.T) {
	build := func(output slipway.Output) (slipway.BuildResult, error) {
		var fleet slipway.Fleet
		fleet.AddCluster("prod", slipway.Cluster{
			AKS: aks.New(aks.Spec{
				APIVersion: "2025-07-01", Location: "westeurope", ResourceGroup: "rg", SKU: aks.SKU{Name: "Automatic"}, Identity: aks.Identity{Type: aks.SystemAssigned},
			}).AddWorkloadIdentity(aks.WorkloadIdentity{Name: "dns", ServiceAccount: "default/dns"}),
			Releases: []slipway.Release{{Chart: "dns", Repository: "https://charts.example.com", Version: "1.0.0", Values: map[string]any{"clientId": output}}},
		})
		return fleet.Build(t.TempDir(), slipway.Options{})
	}
	result, err := build("workloadIdentities.dns.clientId")
	want := []slipway.SavedOutput{{Cluster: "prod", Namespace: "default", Release: "dns", Name: "values_default_dns", File: "clusters/prod/outputs/default/dns.json"}}
	if err != nil || !reflect.DeepEqual(result.Outputs, want) {
		t.Errorf("got %v, %v and %s", result.Outputs, err, result.Diagnostics)
	}
	result, err = build("workloadIdentities.web.clientId")
	const missing = "the Terraform of cluster prod has no output workloadIdentities.web.clientId"
	if !errors.Is(err, slipway.ErrInput) || len(result.Diagnostics) != 1 || result.Diagnostics[0].Message != missing {
		t.Errorf("got %v and %s", err, result.Diagnostics)
	}
}
