package azure_test

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const withIdentity = `workloadIdentities: [{name: web, serviceAccount: shop/web}]
properties: {kubernetesVersion: 1.34, securityProfile: {workloadIdentity: {enabled: true}}}`

func messages(log *report.Log) string {
	var lines []string
	for _, d := range log.Diagnostics(report.Options{}) {
		lines = append(lines, d.String()+"; "+d.Hint)
	}
	return strings.Join(lines, "\n")
}

func TestCheckAccounts(t *testing.T) {
	account := func(name, clientID string) string {
		return "{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + name + ", annotations: {azure.workload.identity/client-id: " + clientID + " }}}"
	}
	const output = "!output workloadIdentities.web.clientId"
	const hint = "; set its annotation azure.workload.identity/client-id to " + output + ", through the release's values"
	for name, c := range map[string]struct {
		objects []string
		with    azure.Workloads
		want    string
	}{
		"a whole chain":   {objects: []string{account("web", output)}},
		"provided":        {with: azure.Workloads{Provided: []string{"ServiceAccount/shop/web"}}},
		"perhaps unseen":  {with: azure.Workloads{Incomplete: true}},
		"an external one": {objects: []string{account("web", "!external")}},
		"no account": {objects: []string{"{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: store}}"},
			want: "case:1:50: warning[aks/service-account]: identity web trusts ServiceAccount shop/web, which no release of cluster demo has; did you mean store/web?"},
		"another account": {objects: []string{account("site", output)},
			want: "case:1:50: error[aks/service-account]: identity web trusts only shop/web, and its client ID is on ServiceAccount shop/site; " +
				"set serviceAccount: shop/site, or give that account an identity of its own"},
		"another output": {objects: []string{account("web", "!output workloadIdentities.web.principalId")},
			want: "object:1:111: error[aks/service-account]: ServiceAccount shop/web takes workloadIdentities.web.principalId as its client ID; use !output workloadIdentities.NAME.clientId"},
		"no client ID": {objects: []string{"{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}"},
			want: "case:1:50: warning[aks/service-account]: ServiceAccount shop/web does not carry the client ID of identity web" + hint},
		"a retyped client ID": {objects: []string{account("web", "abc")},
			want: "object:1:111: warning[aks/service-account]: the client ID of ServiceAccount shop/web is written out, and Azure chooses that of identity web" + hint},
	} {
		log := report.New()
		var installed azure.Installed
		for _, text := range c.objects {
			// The tags become what they are in a rendered object.
			installed.Objects = append(installed.Objects, kube.Read(values.Unchecked(azuretest.Parse(t, "object", text), log), "shop", log))
		}
		c.with.Releases = []azure.Installed{installed}
		azuretest.MustCompile(t, withIdentity).CheckAccounts(c.with, log.For("demo"))
		if got := messages(log); got != c.want {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestCheckOutput(t *testing.T) {
	const prefix = "values:1:1: error[schema/unknown-name]: the Terraform of cluster demo has no output "
	for _, c := range []struct{ block, output, hint string }{
		{withIdentity, "workloadIdentities.web.clientId", ""},
		{withIdentity, "oidcIssuerUrl", ""},
		{azuretest.Whole, "network.subnets.nodes.id", ""},
		{azuretest.Whole, "monitoring.workspace.customerId", ""},
		{withIdentity, "workloadIdentities.web.clientID", "did you mean workloadIdentities.web.clientId?"},
		{withIdentity, "workloadIdentities.wbe.clientId", "did you mean workloadIdentities.web.clientId?"},
		{"", "network.id", "declare what it names under aks"},
		{"properties: {kubernetesVersion: 1.33}", "oidcIssuerUrl", "set oidcIssuerProfile: {enabled: true}"},
		{"", "privateFqdn", "only a private cluster has one"},
	} {
		want := ""
		if c.hint != "" {
			want = prefix + c.output + "; " + c.hint
		}
		log := report.New()
		exists := azuretest.MustCompile(t, c.block).CheckOutput(tree.NewString(c.output, tree.Pos{File: "values", Line: 1, Column: 1}), log.For("demo"))
		if got := messages(log); got != want || exists != (want == "") {
			t.Errorf("%s: got %v and %s", c.output, exists, got)
		}
	}
}
