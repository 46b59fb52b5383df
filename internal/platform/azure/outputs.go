package azure

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Output is a string that Terraform can supply to a release.
type Output struct {
	// Name is as !output takes it: workloadIdentities.web.clientId.
	Name string
	Of   Reference
	Fact Fact
}

// Fact is what an Output tells of its resource.
type Fact string

// The facts.
const (
	FactID                Fact = "id"
	FactName              Fact = "name"
	FactLocation          Fact = "location"
	FactSubscriptionID    Fact = "subscriptionId"
	FactResourceGroup     Fact = "resourceGroup"
	FactNodeResourceGroup Fact = "nodeResourceGroup"
	FactFQDN              Fact = "fqdn"
	FactPrivateFQDN       Fact = "privateFqdn"
	FactIssuerURL         Fact = "oidcIssuerUrl"
	FactKubeletObjectID   Fact = "kubeletObjectId"
	FactClientID          Fact = "clientId"
	FactPrincipalID       Fact = "principalId"
	FactTenantID          Fact = "tenantId"
	FactCustomerID        Fact = "customerId"
)

// outputs returns those that the cluster has, or may have.
func (c *Cluster) outputs() []Output {
	var all []Output
	add := func(prefix string, of Reference, facts ...Fact) {
		for _, fact := range facts {
			all = append(all, Output{Name: prefix + string(fact), Of: of, Fact: fact})
		}
	}
	cluster := Reference{Kind: KindCluster}
	add("", cluster, FactID, FactName, FactLocation, FactSubscriptionID, FactResourceGroup, FactNodeResourceGroup, FactFQDN)
	if !off(get(c.properties, "apiServerAccessProfile", "enablePrivateCluster")) {
		add("", cluster, FactPrivateFQDN)
	}
	if !c.issuerIsOff() {
		add("", cluster, FactIssuerURL)
	}
	if !c.servicePrincipalOnly() {
		add("", cluster, FactKubeletObjectID)
	}
	for _, w := range c.identities {
		add("workloadIdentities."+w.Name+".", Reference{Kind: KindWorkloadIdentity, Name: w.Name}, FactClientID, FactPrincipalID, FactTenantID, FactID)
	}
	if c.vnet != nil {
		add("network.", Reference{Kind: KindNetwork}, FactID, FactName)
		for _, s := range c.vnet.Subnets {
			add("network.subnets."+s.Name+".", Reference{Kind: KindSubnet, Name: s.Name}, FactID)
		}
	}
	if c.workspace != nil {
		add("monitoring.workspace.", Reference{Kind: KindWorkspace}, FactID, FactCustomerID)
	}
	if c.actionGroup != nil {
		add("monitoring.actionGroup.", Reference{Kind: KindActionGroup}, FactID)
	}
	return all
}

// CheckOutput reports an !output that names nothing of the cluster's, and then returns false.
func (c *Cluster) CheckOutput(tag *tree.Node, log *report.Log) bool {
	var names, siblings []string
	parent := tag.Text[:strings.LastIndexByte(tag.Text, '.')+1]
	for _, o := range c.offered {
		names = append(names, o.Name)
		if o.Name == parent+string(o.Fact) {
			siblings = append(siblings, o.Name)
		}
	}
	if slices.Contains(names, tag.Text) {
		return true
	}
	// What it names may be in a part that was refused.
	if field, _, _ := strings.Cut(tag.Text, "."); get(c.spec, field).Any(refused) {
		return false
	}
	f := log.Error(code.UnknownName, tag.Pos, "the Terraform of %s has no output %s", report.ThisCluster, tag.Text)
	switch {
	case tag.Text == string(FactIssuerURL):
		f.Hint("set oidcIssuerProfile: {enabled: true}")
	case tag.Text == string(FactPrivateFQDN):
		f.Hint("only a private cluster has one")
	case len(siblings) > 0:
		f.Hint("there are %s", display.And(siblings)).Hint("%s", suggest.Hint(tag.Text, siblings))
	default:
		f.Hint("declare what it names under aks").Hint("%s", suggest.Hint(tag.Text, names))
	}
	return false
}
