package aks_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/slipway/slipway/aks"
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

func block(c *aks.Cluster, log *report.Log) *tree.Node { return (*azure.Builder)(c).Tree(log) }

func module(t *testing.T, spec *tree.Node, log *report.Log) string {
	t.Helper()
	c := azure.Compile(azure.Input{Name: "prod", Spec: spec}, log)
	if log.Failed() {
		t.Fatal(log.Diagnostics(report.Options{}))
	}
	return string(terraform.Module(c))
}

func small() *aks.Cluster {
	return aks.New(aks.Spec{APIVersion: "2025-07-01", Location: "westeurope", ResourceGroup: "rg", Identity: aks.Identity{Type: aks.SystemAssigned},
		Properties: aks.Properties{DNSPrefix: "prod", AgentPoolProfiles: []aks.Pool{{Name: "system", Mode: aks.System, Count: new(3)}}}})
}

func TestGoAndYAMLGiveTheSameBytes(t *testing.T) {
	tags := map[string]string{"env": "prod", "draft": "yes"}
	c := aks.New(aks.Spec{
		APIVersion:      "2025-07-01",
		Location:        "westeurope",
		ResourceGroupID: aks.Var("group"),
		Protect:         new(false),
		Tags:            tags,
		SKU:             aks.SKU{Name: "Base", Tier: aks.Standard},
		Identity:        aks.Identity{Type: aks.UserAssigned, UserAssignedIdentityIDs: []string{aks.Var("identity")}},
		Kubeconfig:      aks.AdminKubeconfig,
		Subnets:         []aks.Subnet{{ID: aks.Var("subnet"), CIDR: "10.1.0.0/22"}},
		Properties: aks.Properties{
			DNSPrefix:         "prod",
			KubernetesVersion: "1.30",
			EnableRBAC:        new(false),
			AgentPoolProfiles: []aks.Pool{{Name: "system", Mode: aks.System, Count: new(3), VnetSubnetID: aks.Var("subnet"), AvailabilityZones: []string{"1", "2"}}},
			AutoScalerProfile: aks.AutoScalerProfile{ScanInterval: "20s", BalanceSimilarNodeGroups: new(true), OKTotalUnreadyCount: new(0),
				ScaleDownUtilizationThreshold: new(0.5), IgnoreDaemonsetsUtilization: new(false)},
			StorageProfile: aks.StorageProfile{FileCSIDriver: &aks.Feature{Enabled: false}},
			WindowsProfile: aks.WindowsProfile{AdminUsername: "ops", AdminPassword: aks.Var("password")},
		},
	})
	tags["late"] = "The cluster has its own copy."
	c.AddPool(aks.Pool{Name: "batch", ScaleSetPriority: aks.Spot, SpotMaxPrice: 0.25, EnableAutoScaling: new(true), MinCount: new(0), MaxCount: new(9)}).
		SetTag("cost.centre", "${42}").RemoveTag("draft").RemoveTag("absent").
		Set("properties.autoUpgradeProfile.upgradeChannel", "stable").
		Set("properties.agentPoolProfiles[batch].kubeletConfig", map[string]any{"podMaxPids": 4096}).
		Set(`properties.agentPoolProfiles[1].nodeLabels["example.org/team"]`, aks.Var("team")).
		Set("properties.agentPoolProfiles[system].availabilityZones", nil).
		IgnoreChanges("kubernetesVersion", "tags").
		Grant(aks.Var("ops"), "Reader").
		Monitor(aks.Monitoring{ActionGroupID: aks.Var("pager"), WorkspaceID: aks.Var("logs"),
			NodeCPU: aks.Threshold{Threshold: new(90.0), Severity: new(0)}, Deletion: &aks.Feature{Enabled: false},
			ActivityLogAlerts: []aks.Alert{{Name: "health", Properties: map[string]any{
				"condition": map[string]any{"allOf": []map[string]string{{"field": "category", "equals": "ResourceHealth"}}}}}}})

	const yaml = `
apiVersion: 2025-07-01
location: westeurope
resourceGroupId: !var group
protect: false
tags: {env: prod, cost.centre: "${42}"}
sku: {tier: Standard, name: Base}
identity: {type: UserAssigned, userAssignedIdentityIds: [!var identity]}
kubeconfig: admin
subnets: [{id: !var subnet, cidr: 10.1.0.0/22}]
ignoreChanges: [kubernetesVersion, tags]
access: [{principalId: !var ops, role: Reader}]
properties:
  kubernetesVersion: 1.30
  dnsPrefix: prod
  enableRBAC: false
  agentPoolProfiles:
    - {name: system, mode: System, count: 3, vnetSubnetID: !var subnet}
    - name: batch
      scaleSetPriority: Spot
      spotMaxPrice: 0.250
      enableAutoScaling: true
      minCount: 0
      maxCount: 9
      kubeletConfig: {podMaxPids: 4096}
      nodeLabels: {example.org/team: !var team}
  autoScalerProfile: {scanInterval: 20s, balanceSimilarNodeGroups: true, okTotalUnreadyCount: 0, scaleDownUtilizationThreshold: 0.5, ignoreDaemonsetsUtilization: false}
  autoUpgradeProfile: {upgradeChannel: stable}
  storageProfile: {fileCSIDriver: {enabled: false}}
  windowsProfile: {adminUsername: ops, adminPassword: !var password}
monitoring:
  actionGroupId: !var pager
  workspaceId: !var logs
  nodeCpu: {threshold: 90, severity: 0}
  deletion: {enabled: false}
  activityLogAlerts: [{name: health, properties: {condition: {allOf: [{field: category, equals: ResourceHealth}]}}}]
`
	log := report.New()
	got := module(t, block(c, log), log)
	want := module(t, azuretest.Parse(t, "prod.yaml", yaml), log)
	if got != want {
		t.Errorf("Go gives\n%s\nYAML gives\n%s", got, want)
	}
}

// fill sets everything in a value, so that every field is encoded.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(aks.Var("x"))
	case reflect.Int:
		v.SetInt(4)
	case reflect.Float64:
		v.SetFloat(0.5)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		if item := reflect.New(v.Type().Elem()).Elem(); item.Kind() != reflect.Interface {
			fill(item)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(reflect.ValueOf("key"), item)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}

func TestEveryFieldIsInTheSchema(t *testing.T) {
	var spec aks.Spec
	fill(reflect.ValueOf(&spec).Elem())
	log := report.New()
	checker := shape.Checker{Log: log, Incomplete: true, Tagged: func(n *tree.Node, t *shape.Type) *tree.Node {
		if !t.Is(shape.String) {
			return nil
		}
		return tree.NewUnknown("x", n.Pos)
	}}
	filled := block(aks.New(spec), log)
	checker.Check(filled, azure.Shape(), "aks")
	if found := log.Diagnostics(report.Options{}); len(found) > 0 {
		t.Error(found)
	}
	// ARM's properties are too many to type, but Slipway's own settings all are.
	for _, path := range [][]string{{}, {"monitoring"}, {"monitoring", "nodeCpu"}} {
		for _, name := range arm.Lookup(azure.Shape(), path...).FieldNames() {
			if filled.Get(append(path, name)...) == nil {
				t.Errorf("%v has no field for %s", path, name)
			}
		}
	}
}

func TestAPartSaysOnlyWhatWasSet(t *testing.T) {
	for want, c := range map[string]*aks.Cluster{
		"{}\n":                      aks.New(aks.Spec{}),
		"tags:\n  old: null\n":      new(aks.Cluster).RemoveTag("old"),
		"monitoring: {}\n":          aks.New(aks.Spec{}).Monitor(aks.Monitoring{}),
		"location: !var location\n": aks.New(aks.Spec{Location: aks.Var("location")}),
		"properties:\n  agentPoolProfiles:\n    - name: apps\n      minCount: 0\n": aks.New(aks.Spec{}).AddPool(aks.Pool{Name: "apps", MinCount: new(0)}),
	} {
		if got := string(block(c, report.New()).YAML()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatReachesTheModule(t *testing.T) {
	const ranges = "properties.apiServerAccessProfile.authorizedIPRanges"
	const label = "properties.agentPoolProfiles[system].nodeLabels.team"
	var noRanges []string
	for _, c := range []struct {
		name    string
		cluster *aks.Cluster
		text    string
		want    bool
	}{
		{"an empty list opens the API server", small().Set(ranges, []string{}), `"authorizedIPRanges": []`, true},
		{"a nil slice does not", small().Set(ranges, noRanges), "authorizedIPRanges", false},
		{"nil does not", small().Set(ranges, []string{"203.0.113.0/24"}).Set(ranges, nil), "authorizedIPRanges", false},
		{"an empty label stays", small().Set(label, ""), `"team": ""`, true},
		{"nil removes a label", small().Set(label, "web").Set(label, nil), `"team"`, false},
	} {
		log := report.New()
		got := module(t, block(c.cluster, log), log)
		if strings.Contains(got, c.text) != c.want {
			t.Errorf("%s: got\n%s", c.name, got)
		}
	}
}

func TestALaterCallLeavesAnEarlierTreeAlone(t *testing.T) {
	c := small()
	before := block(c, report.New())
	want := string(before.YAML())
	c.SetTag("a", "b").AddPool(aks.Pool{Name: "apps"}).Set("properties.agentPoolProfiles[system].count", 5)
	if got := string(before.YAML()); got != want {
		t.Errorf("it became\n%s", got)
	}
}

func TestFindingsPointAtTheCall(t *testing.T) {
	for want, c := range map[string]*aks.Cluster{
		`aks/pool-name: Azure refuses the pool name "Apps"`:                       small().AddPool(aks.Pool{Name: "Apps"}),
		"schema/unknown-field: properties has no field autoUpgradeProfil":         small().Set("properties.autoUpgradeProfil.upgradeChannel", "stable"),
		`schema/type: count takes an integer, not the string "many"`:              small().Set("properties.agentPoolProfiles[system].count", "many"),
		"schema/unknown-name: the list has no item web":                           small().Set("properties.agentPoolProfiles[web].count", 1),
		`schema/invalid: "sku..tier" is not a path`:                               small().Set("sku..tier", "Free"),
		"schema/type: the path leads through a string, which has no field region": small().Set("location.region", "x"),
		"aks/variable: a variable is joined to other text":                        small().SetTag("joined", "rg-"+aks.Var("env")),
		"aks/variable: a variable is joined to other text, or was changed":        small().SetTag("upper", strings.ToUpper(aks.Var("env"))),
		"aks/variable: a variable cannot be the key of a map":                     small().SetTag(aks.Var("key"), "x"),
		`aks/access: principalId "nobody" is not a GUID`:                          small().Grant("nobody", "Reader"),
		"aks/ignore-changes: cannot ignore changes to fqdn":                       small().IgnoreChanges("fqdn"),
		"schema/range: severity takes 0 to 4, not 9":                              small().Monitor(aks.Monitoring{ActionGroupID: aks.Var("a"), NodeCPU: aks.Threshold{Severity: new(9)}}),
	} {
		log := report.New()
		azure.Compile(azure.Input{Name: "prod", Spec: block(c, log)}, log)
		found := log.Diagnostics(report.Options{})
		if len(found) != 1 || found[0].Severity != diag.Error || !strings.HasPrefix(fmt.Sprint(found[0].Code, ": ", found[0].Message), want) {
			t.Errorf("got %s, want %s", found, want)
			continue
		}
		source, err := os.ReadFile("aks_test.go")
		if err != nil {
			t.Fatal(err)
		}
		if line := strings.Split(string(source), "\n")[found[0].Line-1]; !strings.HasSuffix(found[0].File, "aks_test.go") || !strings.Contains(line, want) {
			t.Errorf("%s points at %s", want, found[0].Pos)
		}
	}
}

func TestCompareRefusesAnUnknownVersion(t *testing.T) {
	if _, err := aks.Compare("2020-01-01", "2025-07-01"); err == nil || !strings.Contains(err.Error(), `"2020-01-01" is not built in: use 2024-10-01`) {
		t.Error(err)
	}
}

func TestAWholeClusterInGo(t *testing.T) {
	on := &aks.Feature{Enabled: true}
	c := aks.New(aks.Spec{
		APIVersion:    "2025-07-01",
		Location:      "westeurope",
		ResourceGroup: "rg-demo",
		Tags:          map[string]string{"env": "prod"},
		Network: &aks.Network{CIDR: "10.40.0.0/16", Subnets: []aks.NetworkSubnet{
			{Name: "nodes", CIDR: "10.40.0.0/22", Properties: map[string]any{"serviceEndpoints": []any{map[string]any{"service": "Microsoft.Storage"}}}},
			{Name: "pods", CIDR: "10.40.16.0/20"},
			{Name: "api", CIDR: "10.40.4.0/28"},
		}},
		Properties: aks.Properties{
			DNSPrefix:              "demo",
			KubernetesVersion:      "1.34",
			NetworkProfile:         aks.NetworkProfile{NetworkPlugin: "azure"},
			APIServerAccessProfile: aks.APIServerAccessProfile{EnableVnetIntegration: new(true), Subnet: "api"},
			OIDCIssuerProfile:      on,
			SecurityProfile:        aks.SecurityProfile{WorkloadIdentity: on, Defender: aks.Defender{SecurityMonitoring: on}},
		},
		Registries: []aks.Registry{{Name: "main", ID: "/subscriptions/other/resourceGroups/shared/providers/Microsoft.ContainerRegistry/registries/main"}},
		Access:     []aks.Access{{Name: "auditors", Scope: "/providers/Microsoft.Management/managementGroups/all", PrincipalID: aks.Var("auditors"), Role: "Reader"}},
		Maintenance: []aks.Maintenance{{Name: aks.ClusterMaintenance, Properties: aks.MaintenanceProperties{MaintenanceWindow: aks.MaintenanceWindow{
			Schedule:  aks.Schedule{Weekly: aks.WeeklySchedule{IntervalWeeks: 1, DayOfWeek: "Sunday"}},
			StartTime: "01:00", UTCOffset: "+01:00", DurationHours: 4,
		}}}},
	})
	c.AddPool(aks.Pool{Name: "system", Mode: aks.System, Count: new(3), VMSize: "Standard_D4s_v5", Subnet: "nodes", PodSubnet: "pods"})
	c.AddPool(aks.Pool{Name: "apps", Mode: aks.User, Count: new(2), VMSize: "Standard_D4s_v5", Subnet: "nodes", PodSubnet: "pods"})
	c.AddWorkloadIdentity(aks.WorkloadIdentity{Name: "web", ServiceAccount: "shop/web",
		Access: []aks.IdentityAccess{{Name: "secrets", Scope: aks.Var("vault_id"), Role: "Key Vault Secrets User"}}})
	c.Monitor(aks.Monitoring{
		Workspace:   &aks.Workspace{Properties: map[string]any{"retentionInDays": 60}},
		ActionGroup: &aks.ActionGroup{Properties: map[string]any{"emailReceivers": []any{map[string]any{"name": "ops", "emailAddress": "ops@example.com"}}}},
	})
	log := report.New()
	if got, want := module(t, block(c, log), log), module(t, azuretest.Block(t, azuretest.Whole), log); got != want {
		t.Errorf("Go gives\n%s\nand YAML\n%s", got, want)
	}
}
