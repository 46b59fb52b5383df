package azure_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
)

func describePool(p pool.Pool) string {
	var lines []string
	for _, e := range p.Labels {
		if e.Unknown {
			e.Value = "?"
		}
		if !strings.Contains(e.Key, "beta.") {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s=%s %s", e.Key, e.Value, e.Why)))
		}
	}
	for _, t := range p.Taints {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("taint %s %s", t, t.Why)))
	}
	for _, r := range p.Requirements {
		lines = append(lines, fmt.Sprint(r.Key, " ", r.Operator, " ", r.Values))
	}
	return strings.Join(lines, "\n")
}

func TestPools(t *testing.T) {
	pools := azuretest.MustCompile(t, azuretest.Everything).Platform.Pools
	for i, want := range []string{`example.org/workload=batch
example.org/team=?
kubernetes.azure.com/scalesetpriority=spot as a Spot pool
kubernetes.azure.com/agentpool=batch as an AKS pool
agentpool=batch as an AKS pool
kubernetes.azure.com/mode=user as an AKS pool
kubernetes.io/os=linux as an AKS pool
topology.kubernetes.io/region=westeurope as an AKS pool
node.kubernetes.io/instance-type=Standard_D16s_v5 as an AKS pool
kubernetes.azure.com/priority=spot as an AKS pool
kubernetes.io/arch=amd64 as an AKS pool
taint dedicated=batch:NoSchedule
taint kubernetes.azure.com/scalesetpriority=spot:NoSchedule as a Spot pool`, `kubernetes.azure.com/agentpool=system as an AKS pool
agentpool=system as an AKS pool
kubernetes.azure.com/mode=system as an AKS pool
kubernetes.io/os=linux as an AKS pool
topology.kubernetes.io/region=westeurope as an AKS pool
node.kubernetes.io/instance-type=Standard_D4s_v5 as an AKS pool
kubernetes.azure.com/priority=regular as an AKS pool
kubernetes.io/arch=amd64 as an AKS pool
kubernetes.azure.com/scalesetpriority DoesNotExist []
topology.kubernetes.io/zone In [westeurope-1 westeurope-2 westeurope-3]`} {
		if got := describePool(pools[i]); got != want {
			t.Errorf("got\n%s", got)
		}
	}
	if !pools[0].Incomplete || pools[1].Incomplete {
		t.Error("only the pool with a variable among its taints is incomplete")
	}
	if got := describePool(pools[2]); !strings.Contains(got, "kubernetes.io/os=windows") || !strings.Contains(got, "instance-type=?") {
		t.Errorf("got\n%s", got)
	}
}

// A cluster that cannot be read must not also have no room for any workload.
func TestAFaultyClusterMayRunAnything(t *testing.T) {
	for _, text := range []string{"properties: 1", "properties: {agentPoolProfiles: {name: a}}", "properties: {agentPoolProfiles: [a]}",
		"morePools: [{name: a, nodeTaints: [a]}]", "morePools: [{name: a, nodeLabls: {a: b}}]", "morePools: [{name: a, profile: missing}]"} {
		c, _ := azuretest.Compile(t, text)
		if !slices.ContainsFunc(c.Platform.Pools, func(p pool.Pool) bool { return p.Incomplete }) {
			t.Errorf("%s: no pool is incomplete", text)
		}
	}
}

func TestWhatAClusterComesWith(t *testing.T) {
	const disk = "default* managed managed-premium managed-csi managed-csi-premium managed-csi-premium-v2 "
	const file = "azurefile azurefile-premium azurefile-csi azurefile-csi-premium "
	for text, want := range map[string]string{
		"": disk + file + "[] system",
		"properties: {storageProfile: {diskCSIDriver: {enabled: false}, blobCSIDriver: {enabled: true}}}": file + "azureblob-nfs-premium azureblob-fuse-premium [] system",
		"properties: {ingressProfile: {webAppRouting: {enabled: true}}}":                                  disk + file + "[webapprouting.kubernetes.azure.com] system",
		"properties: {addonProfiles: {IngressApplicationGateway: {enabled: true}}}":                       disk + file + "[azure-application-gateway] system",
		"properties: {addonProfiles: {aciConnectorLinux: {enabled: true}}}":                               disk + file + "[] system virtual-node-aci-linux",
		"properties: {nodeProvisioningProfile: {mode: Auto}}":                                             disk + file + "[] system default",
		"properties: {nodeProvisioningProfile: {mode: Auto, defaultNodePools: None}}":                     disk + file + "[] system",
	} {
		platform := azuretest.MustCompile(t, text).Platform
		got := ""
		for _, class := range platform.StorageClasses {
			if class.Default {
				class.Name += "*"
			}
			got += class.Name + " "
		}
		got += fmt.Sprint(platform.IngressClasses)
		for _, p := range platform.Pools {
			got += " " + p.Name
		}
		if got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestKubernetesVersion(t *testing.T) {
	flag := version.Target{Minor: 31}
	for _, c := range []struct {
		block     string
		fallback  version.Target
		want      version.Minor
		named     bool
		premiumV2 bool
	}{
		{block: "properties: {kubernetesVersion: 1.30}", fallback: flag, want: 30, named: true},
		{block: "properties: {kubernetesVersion: 1.35.2}", fallback: flag, want: 35, named: true, premiumV2: true},
		{block: "properties: {kubernetesVersion: 1.30}\nignoreChanges: [kubernetesVersion]", want: 30, named: true, premiumV2: true},
		{block: "properties: {kubernetesVersion: !var kubernetes}", fallback: flag, want: 31},
		{block: "", fallback: flag, want: 31},
		{block: "", fallback: version.Assumed(), want: version.Default, premiumV2: true},
	} {
		in := azure.Input{Name: "demo", Spec: azuretest.Block(t, c.block), Kubernetes: c.fallback}
		platform := azure.Compile(in, report.New()).Platform
		got := platform.Kubernetes
		if got.Minor != c.want || (got.Pos.File != "") != c.named {
			t.Errorf("%q: the version is %+v", c.block, got)
		}
		has := slices.ContainsFunc(platform.StorageClasses, func(s pool.StorageClass) bool { return s.Name == "managed-csi-premium-v2" })
		if has != c.premiumV2 {
			t.Errorf("%q: the classes are %v", c.block, platform.StorageClasses)
		}
	}
}
