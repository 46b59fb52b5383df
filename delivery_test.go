package slipway_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/testing/testenv"
)

// deliveredFleet has a release with a value from Terraform and an external one.
func deliveredFleet(t *testing.T, delivery slipway.Delivery, secret string) *slipway.Fleet {
	fleet := &slipway.Fleet{}
	dir := testenv.WriteFiles(t, map[string]string{"azure.yaml": `apiVersion: slipway/v1
kind: ClusterProfile
metadata: {name: azure}
spec:
  aks:
    location: westeurope
    resourceGroup: shop
    properties:
      dnsPrefix: shop
      oidcIssuerProfile: {enabled: true}
      securityProfile: {workloadIdentity: {enabled: true}}
      agentPoolProfiles: [{name: system, mode: System, vmSize: Standard_D4s_v5, count: 3}]
    workloadIdentities: [{name: web, serviceAccount: shop/web}]
`})
	if err := fleet.Load(dir); err != nil {
		t.Fatal(err)
	}
	values := map[string]any{"clientId": slipway.Output("workloadIdentities.web.clientId"), "password": slipway.External{}, "replicas": 2}
	web := slipway.Release{Chart: "web", Repository: "https://charts.example.com", Version: "1.0.0", Values: values, ValuesSecret: secret}
	fleet.AddCluster("prod", slipway.Cluster{Profiles: []string{"azure"}, Delivery: delivery, Releases: []slipway.Release{web}})
	return fleet
}

func TestSuppliedValuesTravelInASecret(t *testing.T) {
	flux := slipway.Delivery{Flux: &slipway.FluxDelivery{RepoURL: "https://git.example.com/fleet", Path: "dist", Namespace: "deploy"}}
	result, err := deliveredFleet(t, flux, "web").Compile(t.Context(), slipway.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, result.Report().Diagnostics)
	}
	built, err := result.Build(t.TempDir())
	if got := fmt.Sprint(built.Secrets); err != nil || got != "[{prod default web deploy/web [outputs.json values.yaml]}]" {
		t.Errorf("the Secrets are %s, with the error %v", got, err)
	}
	files, _ := result.Files()
	i := slices.IndexFunc(files, func(f slipway.File) bool { return f.Path == "clusters/prod/flux/releases/default.web.yaml" })
	const want = `  valuesFrom:
    - kind: Secret
      name: web
      valuesKey: outputs.json
    - kind: Secret
      name: web
      valuesKey: values.yaml
  values:
    replicas: 2
`
	if !strings.HasSuffix(string(files[i].Data), want) {
		t.Errorf("the HelmRelease is:\n%s", files[i].Data)
	}
}

func TestArgoCDTakesNoSuppliedValue(t *testing.T) {
	argo := slipway.Delivery{ArgoCD: &slipway.ArgoCDDelivery{RepoURL: "https://git.example.com/fleet", Path: "dist"}}
	report, err := deliveredFleet(t, argo, "").Check(slipway.Options{})
	if err == nil || !strings.Contains(report.Diagnostics.String(), "error[argocd/delivery]: release web has a value that is supplied at install time") {
		t.Errorf("%v\n%s", err, report.Diagnostics)
	}
}
