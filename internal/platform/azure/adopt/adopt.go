// Package adopt turns a running AKS cluster, as Azure describes it, into a Cluster that takes it over.
package adopt

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// clusterID matches a cluster's ID. Azure spells resourceGroups in either case.
var clusterID = regexp.MustCompile(`(?i)^/subscriptions/([^/]+)/resourceGroups/([^/]+)/providers/Microsoft\.ContainerService/managedClusters/([^/]+)$`)

const howToGet = "save one cluster with: az aks show --resource-group GROUP --name NAME --output json"

// File returns the Cluster, as YAML, for a file with an answer of Azure's API or of az aks show. It returns
// nil after an error. The name is the Cluster's; if it is empty, the cluster's own is used.
func File(ctx context.Context, file *load.File, name string, schema *arm.Schema, log *report.Log) []byte {
	content := file.Own(ctx)
	log.Absorb(content.Faults)
	for _, doc := range content.Documents {
		log.Absorb(doc.Faults)
	}
	switch {
	case log.Failed():
		return nil
	case len(content.Documents) != 1 || content.Documents[0].Root == nil:
		log.Error(code.AKSImport, report.FileStart(file.Name), "the file holds %d documents, not one cluster", len(content.Documents)).Hint(howToGet)
		return nil
	}
	document := cluster(content.Documents[0].Root, name, schema, log)
	if document == nil {
		return nil
	}
	return append([]byte("# After the first apply, remove adopt.\n"), document.YAML()...)
}

func cluster(answer *tree.Node, name string, schema *arm.Schema, log *report.Log) *tree.Node {
	id := clusterID.FindStringSubmatch(answer.Get("id").Str())
	switch {
	case !answer.Is(tree.Map):
		log.Error(code.AKSImport, answer.Pos, "the file holds %s, not one cluster", answer.Kind).Hint(howToGet)
		return nil
	case id == nil:
		log.Error(code.AKSImport, answer.At("id"), "the file has no id of an AKS cluster").Hint(howToGet)
		return nil
	}
	subscription, group, nameInAzure := id[1], id[2], id[3]

	body := reader{version: schema.Version, log: log}.read(nested(answer), schema.Body, "")
	if !body.Get("location").Is(tree.String) || !body.Get("properties").Is(tree.Map) {
		log.Error(code.AKSImport, answer.Pos, "the cluster lacks its location or its properties").Hint(howToGet)
		return nil
	}
	body = shorten(body, schema.Body, "MC_"+group+"_"+nameInAzure+"_"+body.Get("location").Text)
	properties := withSecretVariables(cmp.Or(body.Get("properties"), tree.NewMap(answer.Pos)), log)
	properties, initial := withSystemPool(properties, log)

	name = cmp.Or(name, nameInAzure)
	block := tree.NewMap(answer.Pos).Set("adopt", tree.NewBool(true, answer.Pos)).SetString("apiVersion", schema.Version)
	if name != nameInAzure {
		block.SetString("name", nameInAzure)
	}
	// The provider spells it so in the state, and any other spelling would replace the cluster.
	block.SetString("resourceGroupId", "/subscriptions/"+subscription+"/resourceGroups/"+group)
	for _, key := range []string{"location", "extendedLocation", "kind", "sku", "tags"} {
		block.Set(key, body.Get(key))
	}
	block.Set("identity", identity(answer.Get("identity"), body.Get("identity"))).
		Set("initialPool", initial).
		Set("ignoreChanges", movedByAzure(properties)).
		Set("properties", inReadingOrder(properties))

	return tree.NewMap(answer.Pos).
		SetString("apiVersion", "slipway/v1").
		SetString("kind", "Cluster").
		Set("metadata", tree.NewMap(answer.Pos).SetString("name", name)).
		Set("spec", tree.NewMap(answer.Pos).Set("aks", block))
}

// identity lists the user-assigned identities. All that the answer says of each is read-only.
func identity(answered, writable *tree.Node) *tree.Node {
	if writable == nil || writable.Get("delegatedResources") != nil {
		return writable
	}
	out := writable.Without("userAssignedIdentities")
	ids := tree.NewList(writable.Pos)
	for _, f := range answered.Get("userAssignedIdentities").Entries() {
		// The provider reads an ID back with this spelling, and would plan an update for ever.
		ids.Items = append(ids.Items, tree.NewString(strings.Replace(f.Key, "/resourcegroups/", "/resourceGroups/", 1), f.Pos))
	}
	if len(ids.Items) > 0 {
		out.Set("userAssignedIdentityIds", ids)
	}
	return out
}

// withSystemPool returns the properties with a System pool, and the name for initialPool if there are several.
func withSystemPool(properties *tree.Node, log *report.Log) (_, initial *tree.Node) {
	pools := properties.Get("agentPoolProfiles")
	var system []*tree.Node
	for _, p := range pools.Elements() {
		if strings.EqualFold(p.Get("mode").Str(), "System") {
			system = append(system, p)
		}
	}
	if len(system) > 1 {
		return properties, system[0].Get("name")
	}
	i := slices.IndexFunc(pools.Elements(), func(p *tree.Node) bool { return p.Is(tree.Map) && p.Get("mode") == nil })
	if len(system) == 1 || i < 0 {
		return properties, nil
	}
	pools = pools.Copy()
	pools.Items[i] = pools.Items[i].Copy().SetString("mode", "System")
	log.Warn(code.AKSImport, pools.Items[i].Pos, "no pool has the mode System, so pool %s is given it", pools.Items[i].Get("name").Str()).
		Hint("a cluster needs one; choose another if that is wrong")
	return properties.Copy().Set("agentPoolProfiles", pools), nil
}

// movedByAzure returns the entries of ignoreChanges for a cluster that Azure upgrades, or nil.
func movedByAzure(properties *tree.Node) *tree.Node {
	channel := properties.Get("autoUpgradeProfile", "upgradeChannel")
	if !slices.Contains([]string{"patch", "stable", "rapid"}, strings.ToLower(channel.Str())) {
		return nil
	}
	return tree.NewList(channel.Pos, tree.NewString("kubernetesVersion", channel.Pos), tree.NewString("agentPoolProfiles.orchestratorVersion", channel.Pos))
}

// inReadingOrder puts what says most about a cluster, and about each pool, first.
func inReadingOrder(properties *tree.Node) *tree.Node {
	pools := properties.Get("agentPoolProfiles").Rewrite(func(_ string, p *tree.Node) *tree.Node {
		return withFirst(p, "name", "mode", "vmSize", "count", "enableAutoScaling", "minCount", "maxCount")
	})
	return withFirst(properties.Copy().Set("agentPoolProfiles", pools), "dnsPrefix", "fqdnSubdomain", "kubernetesVersion", "agentPoolProfiles", "networkProfile")
}

// withFirst returns a map with these keys first, and the rest in the order of the alphabet.
func withFirst(n *tree.Node, keys ...string) *tree.Node {
	rank := func(f tree.Field) int {
		if i := slices.Index(keys, f.Key); i >= 0 {
			return i
		}
		return len(keys)
	}
	n = n.Copy()
	slices.SortFunc(n.Fields, func(a, b tree.Field) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Key, b.Key)) })
	return n
}
