package azure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxAlertName leaves room for the cluster's name within Azure's 260 characters.
const maxAlertName = 260 - maxClusterName - 1

// AlertType is the resource type of an alert, with its API version.
type AlertType string

// The types of alert.
const (
	MetricAlert      AlertType = "Microsoft.Insights/metricAlerts@2018-03-01"
	ActivityLogAlert AlertType = "Microsoft.Insights/activityLogAlerts@2020-10-01"
)

// Alert is an alert on the cluster.
type Alert struct {
	Type AlertType
	// Name is the user's name for it, or one such as node-cpu if it is a Default alert.
	Name    string
	Default bool
	// Properties has every default filled in except scopes, which needs the cluster's ID.
	Properties *tree.Node
}

func (c *compiler) readMonitoring() {
	m := c.spec.Get("monitoring")
	if !m.Is(tree.Map) {
		return
	}
	group := m.Get("actionGroupId")
	workspace := m.Get("workspaceId")
	categories := m.Get("logCategories")
	c.checkResourceID(group, "an action group", "Microsoft.Insights/actionGroups")
	c.checkResourceID(workspace, "a Log Analytics workspace", "Microsoft.OperationalInsights/workspaces")
	if categories != nil && workspace == nil {
		c.log.Error(code.Required, categories.Pos, "logCategories needs a workspaceId to send the logs to").Hint("set workspaceId or workspace, or remove it")
	}

	for _, alert := range thresholdAlerts() {
		c.addThresholdAlert(alert, m.Get(alert.field))
	}
	if !disabled(m.Get("deletion", "enabled")) {
		c.alerts = append(c.alerts, deletionAlert())
	}
	c.addOwnAlerts(m.Get("metricAlerts"), MetricAlert, c.readMetricAlert)
	c.addOwnAlerts(m.Get("activityLogAlerts"), ActivityLogAlert, c.readActivityAlert)

	if group == nil && slices.ContainsFunc(c.alerts, func(a Alert) bool { return a.Properties.Get("actions") == nil }) {
		c.log.Warn(code.AKSSilentAlerts, m.Pos, "there is no actionGroupId, so the alerts tell no one").
			Hint("set it, or turn each alert off with enabled: false")
	}
	for i := range c.alerts {
		c.alerts[i].fillDefaults(group)
	}
}

func (a *Alert) fillDefaults(actionGroup *tree.Node) {
	actions := list()
	if actionGroup != nil {
		actions = list(object().Set("actionGroupId", actionGroup))
	}
	properties := object().Set("enabled", boolean(true))
	if a.Type == MetricAlert {
		properties.
			Set("autoMitigate", boolean(true)).
			SetString("evaluationFrequency", "PT5M").
			SetString("windowSize", "PT15M").
			Set("actions", actions)
	} else {
		properties.Set("actions", object().Set("actionGroups", actions))
	}
	for _, own := range a.Properties.Entries() {
		properties.Put(own)
	}
	a.Properties = properties
}

// thresholdAlert is a default alert that fires when a metric's average is too high.
type thresholdAlert struct {
	// field is its key under monitoring.
	field               string
	name, metric        string
	threshold, severity int64
	// dimensions narrows the metric, or is nil.
	dimensions *tree.Node
}

func thresholdAlerts() []thresholdAlert {
	failed := object().SetString("name", "phase").SetString("operator", "Include").Set("values", list(text("Failed")))
	return []thresholdAlert{
		{field: "nodeCpu", name: "node-cpu", metric: "node_cpu_usage_percentage", threshold: 80, severity: 2},
		{field: "nodeMemory", name: "node-memory", metric: "node_memory_working_set_percentage", threshold: 80, severity: 2},
		{field: "failedPods", name: "failed-pods", metric: "kube_pod_status_phase", threshold: 0, severity: 1, dimensions: list(failed)},
	}
}

func (c *compiler) addThresholdAlert(alert thresholdAlert, settings *tree.Node) {
	if disabled(settings.Get("enabled")) {
		return
	}
	threshold := cmp.Or(settings.Get("threshold"), integer(alert.threshold))
	limit, _ := threshold.Float()
	if limit < 0 || limit >= 100 && strings.HasSuffix(alert.metric, "_percentage") {
		c.log.Warn(code.AKSAlert, threshold.Pos, "with a threshold of %s, the alert on %s fires always or hardly ever", threshold.Text, alert.metric).
			Hint("a percentage is below 100, and no threshold below 0; enabled: false turns the alert off")
	}
	criterion := object().
		SetString("criterionType", arm.StaticThreshold).
		SetString("name", "threshold").
		SetString("metricName", alert.metric).
		SetString("metricNamespace", arm.ClusterType).
		SetString("operator", "GreaterThan").
		Set("threshold", threshold).
		SetString("timeAggregation", "Average").
		Set("dimensions", alert.dimensions)
	properties := object().
		Set("severity", cmp.Or(settings.Get("severity"), integer(alert.severity))).
		Set("criteria", object().SetString("odata.type", arm.SingleResource).Set("allOf", list(criterion)))
	c.alerts = append(c.alerts, Alert{Type: MetricAlert, Name: alert.name, Default: true, Properties: properties})
}

func deletionAlert() Alert {
	conditions := list(
		object().SetString("field", "category").SetString("equals", "Administrative"),
		object().SetString("field", "operationName").SetString("equals", arm.ClusterType+"/delete"))
	properties := object().Set("condition", object().Set("allOf", conditions))
	return Alert{Type: ActivityLogAlert, Name: "deletion", Default: true, Properties: properties}
}

// addOwnAlerts adds the user's alerts of one type. read checks an alert's properties.
func (c *compiler) addOwnAlerts(alerts *tree.Node, kind AlertType, read func(properties *tree.Node) *tree.Node) {
	first := map[string]tree.Pos{}
	for _, item := range alerts.Elements() {
		name := item.Get("name")
		properties := read(get(item, "properties"))
		if !name.Is(tree.String) {
			continue
		}
		if at, repeated := first[strings.ToLower(name.Text)]; repeated {
			c.log.Error(code.Duplicate, name.Pos, "there are two alerts named %s", name.Text).Note(at, "the first is here").
				Hint("rename one: Azure ignores letter case")
			continue
		}
		first[strings.ToLower(name.Text)] = name.Pos
		if !isAlertName(name.Text) {
			c.log.Error(code.AKSAlert, name.Pos, "Azure refuses the alert name %q", name.Text).
				Hint(alertNameRule, maxAlertName)
		}
		c.alerts = append(c.alerts, Alert{Type: kind, Name: name.Text, Properties: properties})
	}
}

const alertNameRule = `use at most %d characters, none of * # & + : < > ? @ %% { } \ / |, and no space or period at the end`

func isAlertName(name string) bool {
	if name == "" || utf8.RuneCountInString(name) > maxAlertName || strings.TrimRight(name, " .") != name {
		return false
	}
	return !strings.ContainsAny(name, `*#&+:<>?@%{}\/|`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// variant checks a map whose fields depend on one key, as a criterion's depend
// on its criterionType. If that key is missing, it is set to byDefault.
func (c *compiler) variant(n *tree.Node, key, byDefault, name string) *tree.Node {
	if !n.Is(tree.Map) {
		return n
	}
	if n.Get(key) == nil {
		n = n.Copy().SetString(key, byDefault)
	}
	t := arm.AlertTypes().Variants[n.Get(key).Str()]
	if t == nil {
		return n
	}
	checker := shape.Checker{Log: c.log, AnyCase: true, Missing: func([]string, string) string {
		return fmt.Sprintf("it is not for the %s %s", key, n.Get(key).Text)
	}}
	return checker.Check(n, t, name)
}

func (c *compiler) readMetricAlert(properties *tree.Node) *tree.Node {
	if !properties.Is(tree.Map) {
		return properties
	}
	frequency := c.readInterval(properties, "evaluationFrequency", "PT5M", "PT1M", "PT5M", "PT15M", "PT30M", "PT1H")
	window := c.readInterval(properties, "windowSize", "PT15M", "PT1M", "PT5M", "PT15M", "PT30M", "PT1H", "PT6H", "PT12H", "P1D")
	if window >= 0 && window < frequency {
		c.log.Warn(code.AKSAlert, properties.At("evaluationFrequency"), "the alert runs less often than its windowSize, PT15M by default, and would miss what happens between").
			Hint("make windowSize at least as long as evaluationFrequency")
	}

	criteria := c.variant(properties.Get("criteria"), "odata.type", arm.SingleResource, "criteria")
	if all := criteria.Get("allOf"); all != nil {
		criteria = replace(criteria, "allOf", all.Rewrite(func(_ string, item *tree.Node) *tree.Node {
			return c.variant(item, "criterionType", arm.StaticThreshold, "a criterion")
		}))
	}
	return properties.Copy().Set("criteria", criteria)
}

// readInterval returns the index of an interval among the usual ones, shortest first, or -1.
func (c *compiler) readInterval(properties *tree.Node, key, fallback string, usual ...string) int {
	n := properties.Get(key)
	if n == nil {
		return slices.Index(usual, fallback)
	}
	place := slices.Index(usual, n.Str())
	if place < 0 && n.Is(tree.String) {
		c.log.Warn(code.AKSAlert, n.Pos, "Azure may refuse the %s %q", key, n.Text).Hint("it takes the ISO 8601 durations %s", display.And(usual))
	}
	return place
}

func (c *compiler) readActivityAlert(properties *tree.Node) *tree.Node {
	conditions := get(properties, "condition", "allOf")
	if conditions != nil && !conditions.Any(mayTestCategory) {
		c.log.Error(code.AKSAlert, conditions.Pos, "an activity log alert needs a condition on its category").
			Hint("add one such as {field: category, equals: Administrative}")
	}
	return properties
}

func mayTestCategory(condition *tree.Node) bool {
	field := get(condition, "field")
	return unknown(field) || strings.EqualFold(field.Str(), "category")
}
