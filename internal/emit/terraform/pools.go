package terraform

import (
	"slices"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

func poolAddress(p azure.Pool) string { return "pool_" + p.Name }

func (w *writer) addPools() {
	// An update resource reads its pool before it waits for the lock. If the other
	// pools did not wait for those, it would send an old count of nodes.
	var after []string
	for _, p := range w.Pools {
		if p.Initial {
			after = w.addInitialPool(p)
		}
	}
	after = append(after, w.afterCluster()...)
	for _, p := range w.Pools {
		if !p.Initial {
			w.addOtherPool(p, after)
		}
	}
}

// poolArguments returns the arguments that every resource of a pool begins with.
func (w *writer) poolArguments(p azure.Pool) *tree.Node {
	return object().
		SetString("type", arm.ClusterType+"/agentPools@"+w.Schema.Version).
		SetString("name", p.Name).
		Set("parent_id", clusterID()).
		Set("locks", list(clusterID()))
}

// poolProperties returns a copy of a pool's properties for an update. AKS keeps labels
// and taints that a request leaves out, so a pool that has none says so.
func poolProperties(p azure.Pool) *tree.Node {
	properties := p.Properties.Plain.Copy()
	size, given := properties.Get("osDiskSizeGB").Int()
	if given && size == 0 {
		// 0 asks Azure to choose, and reads back as the size that it chose.
		properties = properties.Without("osDiskSizeGB")
	}
	if isUnset(p, properties, "nodeLabels") {
		properties.Set("nodeLabels", object())
	}
	if isUnset(p, properties, "nodeTaints") {
		properties.Set("nodeTaints", list())
	}
	if isUnset(p, properties, "enableAutoScaling", "minCount", "maxCount") {
		properties.Set("enableAutoScaling", boolean(false))
	}
	return properties
}

// isUnset reports whether each of the keys is neither written nor under ignoreChanges.
func isUnset(p azure.Pool, properties *tree.Node, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return properties.Get(key) != nil || touches(p.Ignored, key) })
}

func ignoredInPool(p azure.Pool) []string {
	var references []string
	for _, path := range p.Ignored {
		references = append(references, "body."+reference(path))
	}
	return references
}

// learnt returns the properties whose value the state gets from Azure, where they are left out.
func learnt() []string { return []string{"maxPods", "osDiskSizeGB", "osDiskType"} }

// addOtherPool writes a pool that is a resource of its own.
func (w *writer) addOtherPool(p azure.Pool, after []string) {
	properties := poolProperties(p)
	ignored := ignoredInPool(p)
	for _, key := range learnt() {
		if isUnset(p, properties, key) {
			// A refresh fills the null in with Azure's choice. If a value is
			// written later, the triggers can then tell whether it is another.
			properties.Set(key, null())
			ignored = append(ignored, "body.properties."+key)
		}
	}
	plain := body(properties)
	replaces := w.addTriggers(poolAddress(p), properties, poolImmutables(), p.Ignored)
	w.markSecrets(p.Properties)
	w.add(resourceKind, poolAddress(p), w.poolArguments(p).
		Set("body", plain).
		Set("sensitive_body", body(p.Properties.Secret)).
		Set("schema_validation_enabled", w.schemaValidation()).
		Set("ignore_casing", boolean(true)).
		Set("ignore_body_changes", texts(readAgain(plain, p.Ignored)...)).
		Set("replace_triggers_refs", replaces.refs).
		Set("replace_triggers_external_values", replaces.external).
		Set("response_export_values", list(w.digest(plain, p.Ignored))).
		Set("depends_on", texts(after...)).
		Set("timeouts", timeouts()).
		Set("lifecycle", lifecycle{ignored: ignored, replacedBy: replaces.records}.block()))
}

// addInitialPool writes the pool that the cluster creates, and returns its addresses.
// An update resource reads the pool, merges its body into that, and sends the result.
func (w *writer) addInitialPool(p azure.Pool) []string {
	properties := poolProperties(p)
	fixedCount := !properties.Get("enableAutoScaling").True() && !touches(p.Ignored, "enableAutoScaling")
	if fixedCount && isUnset(p, properties, "minCount", "maxCount") {
		// Otherwise the merge would keep the bounds of an autoscaler that was turned off.
		properties.Set("minCount", null()).Set("maxCount", null())
	}
	plain := body(properties)
	for _, path := range ignoredScalars(plain, p.Ignored) {
		plain = without(plain, path) // The merge keeps Azure's current value.
	}
	w.markSecrets(p.Properties)
	w.add(updateKind, poolAddress(p), w.poolArguments(p).
		Set("body", plain).
		Set("sensitive_body", body(p.Properties.Secret)).
		Set("ignore_casing", boolean(true)).
		Set("timeouts", timeouts()).
		Set("lifecycle", lifecycle{ignored: ignoredInPool(p)}.block()))
	return w.addPrune(p, updateKind+"."+poolAddress(p))
}

// addPrune adds a second update of the initial pool, because a merge never removes a key
// from a map. Its body sets each of the pool's maps to null, and its sensitive_body, which
// is merged next, gives them their whole new values. It returns the pool's addresses.
func (w *writer) addPrune(p azure.Pool, first string) []string {
	nulls := object()
	values := object()
	for _, f := range poolProperties(p).Fields {
		hasSecret := p.Properties.Secret.Get(f.Key) != nil
		if f.Value.Is(tree.Map) && !hasSecret && !touches(p.Ignored, f.Key) {
			nulls.Set(f.Key, null())
			values.Set(f.Key, f.Value)
		}
	}
	if len(nulls.Fields) == 0 {
		return []string{first}
	}
	name := "prune_" + p.Name
	w.add(updateKind, name, w.poolArguments(p).
		Set("body", body(nulls)).
		Set("sensitive_body", body(values)).
		// A refresh fills the nulls in. Replacing this resource puts them back, and deletes nothing in Azure.
		Set("replace_triggers_external_values", sorted(values)).
		Set("depends_on", texts(first)).
		Set("timeouts", timeouts()).
		Set("lifecycle", lifecycle{ignored: []string{"body"}}.block()))
	return []string{first, updateKind + "." + name}
}
