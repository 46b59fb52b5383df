package terraform

import (
	"fmt"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const groupVersion = "2025-04-01"

func (w *writer) addGroup() {
	if w.GroupName == nil {
		return
	}
	ignored := w.ignoredTags()
	if w.Adopt {
		// A group may lie in another region than its cluster, and a change of region would replace it.
		ignored = append(ignored, "location")
	}
	w.add(resourceKind, "resource_group", object().
		SetString("type", "Microsoft.Resources/resourceGroups@"+groupVersion).
		Set("name", w.GroupName).
		Set("location", w.Location).
		Set("tags", w.tags()).
		Set("lifecycle", lifecycle{ignored: ignored, protect: w.Protect}.block()))
}

func (w *writer) addCluster() {
	plain := w.clusterBody()
	replaces := w.addTriggers("cluster", plain.Get("properties"), clusterImmutables(), w.Ignored)
	// The cluster lists its initial pool only to be created. Afterwards each pool has
	// resources of its own, and an update of the cluster must send all as they are.
	pools := azure.Path{{Key: "properties"}, {Key: "agentPoolProfiles"}}
	ignored := append([]azure.Path{pools}, w.Ignored...)
	fresh := append([]string{reference(pools)}, readAgain(plain, w.Ignored)...)
	exports := texts(clusterExports()...)
	exports.Items = append(exports.Items, w.digest(plain, ignored))

	w.markSecrets(w.Body)
	w.add(resourceKind, "cluster", object().
		SetString("type", arm.ClusterType+"@"+w.Schema.Version).
		Set("name", w.Name).
		Set("parent_id", w.groupID()).
		Set("location", w.Location).
		Set("tags", w.tags()).
		Set("identity", w.identity()).
		Set("body", sorted(plain)).
		Set("sensitive_body", sorted(w.Body.Secret)).
		Set("schema_validation_enabled", w.schemaValidation()).
		Set("ignore_casing", boolean(true)).
		Set("ignore_body_changes", texts(fresh...)).
		Set("replace_triggers_refs", replaces.refs).
		Set("replace_triggers_external_values", replaces.external).
		Set("response_export_values", exports).
		Set("depends_on", texts(w.beforeCluster()...)).
		Set("timeouts", timeouts()).
		Set("lifecycle", lifecycle{ignored: w.clusterReferences(ignored), replacedBy: replaces.records, protect: w.Protect}.block()))
}

// clusterBody adds tags to the body if the author wrote an empty map. AKS keeps tags
// that a request leaves out, and the provider leaves out an empty tags argument.
func (w *writer) clusterBody() *tree.Node {
	if w.Tags == nil || len(w.Tags.Entries()) > 0 || len(w.ignoredTags()) > 0 {
		return w.Body.Plain
	}
	return w.Body.Plain.Copy().Set("tags", object())
}

// clusterExports returns the parts of Azure's answer that the outputs read.
func clusterExports() []string {
	return []string{
		"properties.fqdn",
		"properties.privateFQDN",
		"properties.currentKubernetesVersion",
		"properties.nodeResourceGroup",
		"properties.oidcIssuerProfile.issuerURL",
		"properties.identityProfile.kubeletidentity.objectId",
	}
}

func (w *writer) identity() *tree.Node {
	if w.Identity == nil {
		return nil
	}
	block := object().Set("type", w.Identity.Type)
	if len(w.Identity.IDs) > 0 {
		block.Set("identity_ids", list(w.Identity.IDs...))
	}
	return block
}

// clusterReferences spells paths of the cluster as ignore_changes takes them.
func (w *writer) clusterReferences(paths []azure.Path) []string {
	var references []string
	for _, path := range paths {
		if w.isArgument(path[0].Key) {
			references = append(references, reference(path))
		} else {
			references = append(references, "body."+reference(path))
		}
	}
	return references
}

// isArgument reports whether a field of the cluster is an argument of its own, outside body.
func (w *writer) isArgument(field string) bool {
	if field == "identity" {
		return w.Body.Plain.Get("identity") == nil
	}
	return field == "tags" || field == "location"
}

func (w *writer) addCredentials() {
	if w.Kubeconfig == "" {
		return
	}
	w.add(actionKind, "credentials", object().
		SetString("type", arm.ClusterType+"@"+w.Schema.Version).
		Set("resource_id", clusterID()).
		SetString("action", w.Kubeconfig).
		SetString("method", "POST").
		Set("sensitive_response_export_values", texts("kubeconfigs")))
}

func (w *writer) addAccess() {
	for _, a := range w.Access {
		role := w.lowerCase(a.Role)
		// The name must be a GUID that no other assignment in the tenant has.
		name := fmt.Sprintf(`${uuidv5("url", "${%s.id}/%s/%s")}`, clusterAddress, role, w.lowerCase(a.Principal))
		// Azure answers with the subscription in this ID, so any other form would show as a change.
		definition := fmt.Sprintf(`/subscriptions/${split("/", %s.id)[2]}/providers/Microsoft.Authorization/roleDefinitions/%s`, clusterAddress, role)
		properties := object().
			Set("principalId", a.Principal).
			Set("principalType", a.PrincipalType).
			Set("roleDefinitionId", template(definition))
		w.assignments["access_"+a.Key] = assignment(clusterID(), a.Role, a.Principal)
		w.add(resourceKind, "access_"+a.Key, object().
			SetString("type", arm.AssignmentType).
			Set("name", template(name)).
			Set("parent_id", clusterID()).
			Set("body", body(properties)).
			Set("ignore_casing", boolean(true)))
	}
}

func (w *writer) addMaintenance() {
	for _, m := range w.Maintenance {
		w.add(resourceKind, "maintenance_"+addressOf(m.Name), object().
			SetString("type", arm.MaintenanceType).
			SetString("name", m.Name).
			Set("parent_id", clusterID()).
			Set("locks", list(clusterID())).
			Set("body", body(m.Properties)).
			Set("ignore_casing", boolean(true)).
			Set("response_export_values", list(w.digest(m.Properties, nil))))
	}
}
