// Package terraform writes a checked AKS cluster as a Terraform module for the
// azapi provider. It reports nothing: package azure has done the checking.
package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Addresses end up in users' state, and so never change.
const (
	resourceKind = "azapi_resource"
	updateKind   = "azapi_update_resource"
	actionKind   = "azapi_resource_action"
	recordKind   = "terraform_data"

	clusterAddress = resourceKind + ".cluster"
)

// writer collects the blocks of one module.
type writer struct {
	azure.Resources
	// blocks holds the resources by kind.
	blocks map[string][]tree.Field
	// variables holds the names of the variables in use, and secrets those that hold a secret.
	variables, secrets map[string]bool
	// data holds the data sources, which are all azapi's, by kind.
	data *tree.Node
	// unrendered holds the arguments of each azapi_resource, by name, as they were given.
	// assignments holds the scope, role and principal of those that are role assignments.
	unrendered, assignments map[string]*tree.Node
}

// newWriter returns a writer that holds the blocks of a cluster.
func newWriter(cluster *azure.Cluster) *writer {
	w := &writer{
		Resources: cluster.Resources(),
		blocks:    map[string][]tree.Field{},
		variables: map[string]bool{},
		secrets:   map[string]bool{},
		data:      object(),

		unrendered:  map[string]*tree.Node{},
		assignments: map[string]*tree.Node{},
	}
	w.addGroup()
	w.addNetwork()
	w.addClusterIdentity()
	w.addCluster()
	w.addPools()
	w.addAccess()
	w.addGrants()
	w.addWorkloadIdentities()
	w.addMaintenance()
	w.addWorkspace()
	w.addActionGroup()
	w.addAlerts()
	w.addDiagnostics()
	w.addCredentials()
	return w
}

// Module returns main.tf.json. The cluster must have no error that blocks a build.
func Module(cluster *azure.Cluster, releases ...Release) []byte {
	w := newWriter(cluster)
	imports := w.importBlocks()
	// There is no provider block, so that the file also serves as a child module.
	return object().
		Set("terraform", requirements()).
		Set("variable", w.variableBlocks()).
		Set("data", unlessEmpty(w.data)).
		Set("resource", w.resourceBlocks()).
		Set("import", imports).
		Set("removed", w.removedBlocks()).
		Set("output", w.outputBlocks(releases)).
		JSON()
}

func requirements() *tree.Node {
	// 2.12 brought ignore_body_changes.
	azapi := object().SetString("source", "Azure/azapi").SetString("version", "~> 2.12")
	return object().
		SetString("required_version", ">= 1.11").
		Set("required_providers", object().Set("azapi", azapi))
}

// add adds a resource, and declares the variables that it uses.
func (w *writer) add(kind, name string, arguments *tree.Node) {
	w.blocks[kind] = append(w.blocks[kind], tree.Field{Key: name, Value: w.render(arguments)})
	if kind == resourceKind {
		w.unrendered[name] = arguments
	}
}

// addData adds the one data source of a kind, and returns its address.
func (w *writer) addData(kind, name string, arguments *tree.Node) string {
	w.data.Set(kind, object().Set(name, w.render(arguments)))
	return "data." + kind + "." + name
}

func (w *writer) markSecrets(body azure.Body) {
	for _, name := range body.SecretVariables {
		w.secrets[name] = true
	}
}

func (w *writer) variableBlocks() *tree.Node {
	if len(w.variables) == 0 {
		return nil
	}
	out := object()
	for _, name := range slices.Sorted(maps.Keys(w.variables)) {
		v := object().SetString("type", "string")
		if w.secrets[name] {
			v.Set("sensitive", boolean(true)).Set("ephemeral", boolean(true))
		}
		out.Fields = append(out.Fields, tree.Field{Key: name, Value: v})
	}
	return out
}

func (w *writer) resourceBlocks() *tree.Node {
	out := object()
	for _, kind := range []string{resourceKind, updateKind, actionKind, recordKind} {
		fields := w.blocks[kind]
		if len(fields) > 0 {
			slices.SortFunc(fields, func(a, b tree.Field) int { return strings.Compare(a.Key, b.Key) })
			out.Set(kind, &tree.Node{Kind: tree.Map, Fields: fields})
		}
	}
	return out
}

// removedBlocks makes Terraform forget two resources that it would otherwise delete
// when their address goes away: a pool that becomes the initial one, and a group
// that is now given by its ID. If the state has neither, the blocks do nothing.
func (w *writer) removedBlocks() *tree.Node {
	var blocks []*tree.Node
	forget := func(name string) {
		blocks = append(blocks, object().
			SetString("from", resourceKind+"."+name).
			Set("lifecycle", object().Set("destroy", boolean(false))))
	}
	for _, p := range w.Pools {
		if p.Initial {
			forget(poolAddress(p))
		}
	}
	if w.GroupName == nil {
		forget("resource_group")
	}
	if len(blocks) == 0 {
		return nil
	}
	return list(blocks...)
}

func (w *writer) outputBlocks(releases []Release) *tree.Node {
	out := object()
	add := func(name, expression string) { out.Set(name, object().SetString("value", "${"+expression+"}")) }
	for _, name := range []string{"id", "name", "location", "tags"} {
		add(name, clusterAddress+"."+name)
	}
	const read = clusterAddress + ".output.properties."
	add("fqdn", "try("+read+"fqdn, null)")
	add("private_fqdn", "try("+read+"privateFQDN, null)")
	add("current_kubernetes_version", read+"currentKubernetesVersion")
	add("node_resource_group", read+"nodeResourceGroup")
	add("oidc_issuer_url", "try("+read+"oidcIssuerProfile.issuerURL, null)")
	add("kubelet_object_id", "try("+read+"identityProfile.kubeletidentity.objectId, null)")
	if w.Kubeconfig != "" {
		add("kubeconfig", "base64decode("+actionKind+".credentials.sensitive_output.kubeconfigs[0].value)")
		out.Get("kubeconfig").Set("sensitive", boolean(true))
	}
	if w.Network != nil {
		add("network_id", networkAddress+".id")
	}
	for _, r := range releases {
		out.Set(OutputName(r.Namespace, r.Name), object().Set("value", w.render(w.outputValues(r.Outputs))))
	}
	return out
}
