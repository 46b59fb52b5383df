package azure_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

const findingMark = "#> "

func printFindings(found diag.List) string {
	var out strings.Builder
	for _, d := range found {
		fmt.Fprintf(&out, "%s%s\n", findingMark, d)
		for _, note := range d.Notes {
			fmt.Fprintf(&out, "%s  note: %s: %s\n", findingMark, note.Pos, note.Message)
		}
		if d.Hint != "" {
			fmt.Fprintf(&out, "%s  hint: %s\n", findingMark, d.Hint)
		}
	}
	return out.String()
}

// Each case in testdata is an aks block, followed by exactly what is found in it.
func TestRules(t *testing.T) {
	seen := map[code.Code]bool{code.AKSShared: true, code.AKSAccount: true, code.AKSImport: true} // One block cannot show these.
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, file := range archive.Files {
			input, _, _ := strings.Cut(string(file.Data), findingMark)
			_, found := azuretest.Compile(t, input)
			got := input + printFindings(found)
			if got != string(file.Data) && !*update {
				t.Errorf("%s, %s: got\n%s", path, file.Name, got)
			}
			archive.Files[i].Data = []byte(got)
			for _, d := range found {
				seen[code.Code(d.Code)] = true
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, rule := range code.All() {
		if rule.Code.Family() == "aks" && !seen[rule.Code] {
			t.Errorf("no case finds %s", rule.Code)
		}
	}
}

func TestLimits(t *testing.T) {
	many := func(n int, format string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(items, ", ")
	}
	for _, c := range []struct {
		limit int
		block func(n int) string
		want  string
	}{
		{50, func(n int) string { return "tags: {" + many(n, "k%d: v") + "}" }, "error[aks/tags]: there are 51 tags, and Azure allows 50"},
		{512, func(n int) string { return "tags: {" + strings.Repeat("é", n) + ": v}" }, "error[aks/tags]: the tag's key has 513 characters"},
		{256, func(n int) string { return "tags: {k: " + strings.Repeat("é", n) + "}" }, "error[aks/tags]: the value of the tag k has 257 characters"},
		{54, func(n int) string { return "properties: {dnsPrefix: " + strings.Repeat("a", n) + "}" }, "error[aks/name]: Azure refuses the dnsPrefix"},
		{80, func(n int) string { return "properties: {nodeResourceGroup: " + strings.Repeat("a", n) + "}" }, "error[aks/name]: Azure refuses the nodeResourceGroup"},
		{80, func(n int) string { return "resourceGroup: " + strings.Repeat("a", n-len("MC__demo_westeurope")) }, "which has 81 characters, and Azure allows 80"},
		{99, func(n int) string { return "morePools: [" + many(n, "{name: p%d}") + "]" }, "warning[aks/node-count]: there are 101 pools"},
		{200, func(n int) string {
			return "properties: {apiServerAccessProfile: {authorizedIPRanges: [" + many(n, "203.0.113.%d/32") + "]}}"
		}, "error[aks/api-server-access]: there are 201 authorizedIPRanges"},
		{2000, func(n int) string {
			return "properties: {apiServerAccessProfile: {enableVnetIntegration: true, authorizedIPRanges: [" + many(n, `"2001:db8::%d"`) + "]}}"
		}, "there are 2001 authorizedIPRanges, and Azure allows 2000"},
	} {
		if _, found := azuretest.Compile(t, c.block(c.limit)); len(found) > 0 {
			t.Errorf("at the limit of %q: %s", c.want, found)
		}
		if _, found := azuretest.Compile(t, c.block(c.limit+1)); len(found) != 1 || !strings.Contains(found.String(), c.want) {
			t.Errorf("got %s, want %s", found, c.want)
		}
	}
}

// Microsoft's examples show the schema, and a few are clusters that its own service refuses.
func TestMicrosoftsExamples(t *testing.T) {
	const oneCPU = "Standard_DS1_v2 has one vCPU, and a System pool needs at least two"
	refused := map[string]string{
		"ManagedClustersCreate_DedicatedHostGroup":        "the cluster has no pool of mode System, and AKS needs one",
		"ManagedClustersCreate_UserAssignedNATGateway":    "the outboundType userAssignedNATGateway needs a subnet of your own, and pool nodepool1 names none",
		"ManagedClustersCreate_DualStackNetworking":       oneCPU,
		"ManagedClustersCreate_Update":                    oneCPU,
		"ManagedClustersCreate_UpdateWindowsGmsa":         oneCPU,
		"ManagedClustersCreate_UpdateWithAHUB":            oneCPU,
		"ManagedClustersCreate_UpdateWithEnableAzureRBAC": oneCPU,
	}
	// An example of a pool says nothing of its cluster, so this is one that suits them all.
	const aroundPools = `{identity: {type: UserAssigned, userAssignedIdentityIds: [!var id]}, properties: {networkProfile: {outboundType: managedNATGateway}}, morePools: [%s]}`
	paths, _ := filepath.Glob(testenv.Data(t, "azure", "examples-derived", "2025-07-01", "*.json"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		example := azuretest.Parse(t, "example", string(data))
		var block string
		if strings.HasPrefix(name, "AgentPools") {
			block = fmt.Sprintf(aroundPools, example.Get("properties").SetString("name", "p").JSON())
		} else {
			block = string(example.Set("identity", cmp.Or(example.Get("identity"), &tree.Node{Kind: tree.Null})).JSON())
		}
		_, found := azuretest.Compile(t, block)
		var errors []string
		for _, d := range found {
			if d.Severity == diag.Error {
				errors = append(errors, d.Message)
			}
		}
		if got := strings.Join(errors, "; "); got != refused[name] {
			t.Errorf("%s: got %q, want %q", name, got, refused[name])
		}
	}
}

func TestCheckFleet(t *testing.T) {
	const existing = "resourceGroup: null\nresourceGroupId: /subscriptions/s/resourceGroups/shared\n"
	var clusters []*azure.Cluster
	for i, text := range []string{"resourceGroup: one", "resourceGroup: two", "resourceGroup: ONE",
		existing + "name: x", existing + "name: y", existing + "name: x", "resourceGroup: !var g", "resourceGroup: !var g"} {
		in := azure.Input{Name: fmt.Sprint("c", i), Spec: azuretest.Block(t, text)}
		clusters = append(clusters, azure.Compile(in, report.New()))
	}
	log := report.New()
	azure.CheckFleet(clusters, log)
	want := "case:1:16: warning[aks/shared-resource]: the resource group ONE is created by cluster c0, and also by cluster c2\n" +
		"case:3:7: warning[aks/shared-resource]: the Azure cluster x is created by cluster c3, and also by cluster c5"
	if got := log.Diagnostics(report.Options{}).String(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestTwoClustersCreateOneResource(t *testing.T) {
	const shared = `resourceGroup: null
resourceGroupId: /subscriptions/s/resourceGroups/shared
monitoring: {workspace: {name: logs}, actionGroup: {}}
access: [{name: audit, scope: /subscriptions/s, role: Reader, principalId: 11111111-0000-0000-0000-000000000000}]`
	var clusters []*azure.Cluster
	for _, name := range []string{"a", "b"} {
		clusters = append(clusters, azure.Compile(azure.Input{Name: name, Spec: azuretest.Block(t, shared)}, report.New()))
	}
	log := report.New()
	azure.CheckFleet(clusters, log)
	want := "case:3:32: warning[aks/shared-resource]: the workspace logs is created by cluster a, and also by cluster b\n" +
		"case:4:31: warning[aks/shared-resource]: the role assignment audit is created by cluster a, and also by cluster b"
	if got := log.Diagnostics(report.Options{}).String(); got != want {
		t.Errorf("got\n%s", got)
	}
}
