package terraform

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

func (w *writer) addAlerts() {
	for _, a := range w.Alerts {
		properties := a.Properties
		if properties.Get("scopes") == nil {
			properties = properties.Copy().Set("scopes", list(clusterID()))
		}
		w.add(resourceKind, alertAddress(a), object().
			SetString("type", string(a.Type)).
			Set("name", w.alertName(a)).
			Set("parent_id", w.groupID()).
			SetString("location", "global").
			Set("tags", w.tags()).
			Set("body", body(properties)).
			Set("ignore_casing", boolean(true)).
			Set("response_export_values", list(w.digest(properties, nil))).
			Set("lifecycle", lifecycle{ignored: w.ignoredTags()}.block()))
	}
}

// alertName returns prod-node-cpu for a default alert, and prod.disk for the user's. A
// cluster's name has no period, so the user's alert cannot clash with another cluster's.
func (w *writer) alertName(a azure.Alert) *tree.Node {
	if a.Default {
		return w.nameWith("-" + a.Name)
	}
	return w.nameWith("." + a.Name)
}

// nameWith returns the cluster's name in Azure with a suffix.
func (w *writer) nameWith(suffix string) *tree.Node {
	if azure.IsVariable(w.Name) {
		return template("${" + w.variable(w.Name) + "}" + escape(suffix))
	}
	return text(w.Name.Str() + suffix)
}

// name returns the name of a resource around the cluster.
func (w *writer) name(n azure.Name) *tree.Node {
	if n.Given != nil {
		return n.Given
	}
	return w.nameWith(n.Suffix)
}

func (w *writer) addWorkspace() {
	if w.NewWorkspace == nil {
		return
	}
	properties := w.NewWorkspace.Properties.Copy()
	if properties.Get("sku") == nil {
		properties.Set("sku", object().SetString("name", "PerGB2018"))
	}
	exports := list(text("properties.customerId"), w.digest(properties, nil))
	w.add(resourceKind, workspaceName, w.inGroup(arm.WorkspaceType, w.name(w.NewWorkspace.Name), w.Location).
		Set("body", body(properties)).
		Set("ignore_casing", boolean(true)).
		Set("response_export_values", exports).
		Set("lifecycle", lifecycle{ignored: w.ignoredTags(), protect: w.Protect}.block()))
}

// maxShortName is the length of the name that an action group signs its messages with.
const maxShortName = 12

func (w *writer) addActionGroup() {
	if w.NewActionGroup == nil {
		return
	}
	shortName := text(w.Name.Text[:min(len(w.Name.Text), maxShortName)])
	if azure.IsVariable(w.Name) {
		shortName = interpolate(fmt.Sprintf("substr(%s, 0, %d)", w.variable(w.Name), maxShortName))
	}
	properties := object().Set("enabled", boolean(true)).Set("groupShortName", shortName)
	for _, own := range w.NewActionGroup.Properties.Entries() {
		properties.Put(own)
	}
	w.add(resourceKind, actionGroupName, w.inGroup(arm.ActionGroupType, w.name(w.NewActionGroup.Name), text("global")).
		Set("body", body(properties)).
		Set("ignore_casing", boolean(true)).
		Set("response_export_values", list(w.digest(properties, nil))).
		Set("lifecycle", lifecycle{ignored: w.ignoredTags()}.block()))
}

func alertAddress(a azure.Alert) string {
	switch {
	case a.Default:
		return "alert_" + strings.ReplaceAll(a.Name, "-", "_")
	case a.Type == azure.MetricAlert:
		return "metric_alert_" + addressOf(a.Name)
	}
	return "activity_alert_" + addressOf(a.Name)
}

// addressOf returns a name, in lower case, as part of a Terraform address. If
// characters had to be replaced it adds a hash, so that "a b" and "a_b" stay apart.
func addressOf(name string) string {
	name = strings.ToLower(name)
	safe := strings.Map(func(r rune) rune {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789_-", r) {
			return r
		}
		return '_'
	}, name)
	if safe == name {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", safe, sum[:6])
}

func (w *writer) addDiagnostics() {
	if w.Workspace == nil {
		return
	}
	properties := object().
		Set("workspaceId", w.Workspace).
		Set("logs", w.logs()).
		Set("metrics", list(enabled("category", text("AllMetrics"))))
	w.add(resourceKind, "diagnostics", object().
		SetString("type", "Microsoft.Insights/diagnosticSettings@2021-05-01-preview").
		Set("name", w.nameWith("-diagnostics")).
		Set("parent_id", clusterID()).
		Set("body", body(properties)).
		Set("ignore_casing", boolean(true)).
		// Azure reads back every log, with those that were not asked for disabled.
		Set("list_unique_id_property", object().SetString("properties.logs", "category, categoryGroup")).
		Set("ignore_other_items_in_list", texts("properties.logs")).
		Set("response_export_values", list(w.digest(properties, nil))))
}

func (w *writer) logs() *tree.Node {
	all := enabled("categoryGroup", text("allLogs"))
	if w.LogCategories == nil {
		return list(all)
	}
	if len(w.LogCategories.Elements()) == 0 {
		// The provider would compare an empty list with all that Azure reads back.
		return list(all.Set("enabled", boolean(false)))
	}
	logs := list()
	listed := map[string]bool{}
	for _, category := range w.LogCategories.Elements() {
		key := w.render(category).Text
		if !listed[key] {
			listed[key] = true
			logs.Items = append(logs.Items, enabled("category", category))
		}
	}
	return logs
}

// enabled returns an item of a diagnostic setting's logs or metrics.
func enabled(key string, value *tree.Node) *tree.Node {
	return object().Set(key, value).Set("enabled", boolean(true))
}
