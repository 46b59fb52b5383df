package azure

import (
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file reads the workspace and the action group that the block asks to have created.

const (
	minWorkspaceName = 4
	maxWorkspaceName = 63
)

// Sink is a Log Analytics workspace or an action group to create.
type Sink struct {
	Name Name
	// Properties is a map, without the defaults.
	Properties *tree.Node
}

// readSinks reads both, and puts references to them where their IDs are wanted.
func (c *compiler) readSinks() {
	c.workspace = c.readSink("workspace", "workspaceId", KindWorkspace, "-logs")
	c.actionGroup = c.readSink("actionGroup", "actionGroupId", KindActionGroup, "-alerts")
	if c.workspace != nil {
		c.checkWorkspaceName()
		c.shareWorkspace()
	}
	if c.actionGroup != nil {
		c.checkActionGroup()
	}
}

func (c *compiler) readSink(key, armKey string, kind ResourceKind, suffix string) *Sink {
	declared := c.spec.Get("monitoring", key)
	if declared == nil {
		return nil
	}
	if id := c.spec.Get("monitoring", armKey); id != nil {
		c.log.Error(code.Invalid, id.Pos, "%s and %s are both set", key, armKey).Note(declared.Pos, "%s is set here", key).
			Hint("keep %s to create one, or %s to use one that exists; null removes a profile's", key, armKey)
	}
	c.spec = withValue(c.spec, Reference{Kind: kind}.id(declared.Pos), "monitoring", armKey)
	sink := &Sink{Name: Name{Given: declared.Get("name"), Suffix: suffix}, Properties: get(declared, "properties")}
	if sink.Properties == nil {
		sink.Properties = tree.NewMap(declared.Pos)
	}
	return sink
}

func (c *compiler) checkWorkspaceName() {
	const rule = "%d to %d letters, digits and hyphens, with a letter or digit at each end"
	given := c.workspace.Name.Given
	byDefault := c.name.Str() + c.workspace.Name.Suffix
	switch {
	case given.Is(tree.String) && (len(given.Text) < minWorkspaceName || !isName(given.Text, "-", maxWorkspaceName)):
		c.log.Error(code.AKSName, given.Pos, "Azure refuses the workspace name %q", given.Text).Hint("use "+rule, minWorkspaceName, maxWorkspaceName)
	case given == nil && isName(c.name.Str(), "-_", maxClusterName) && !isName(byDefault, "-", maxWorkspaceName):
		c.log.Error(code.AKSName, c.spec.At("monitoring", "workspace"), "the workspace would be named %s, which Azure refuses", byDefault).
			Hint("set its name to "+rule, minWorkspaceName, maxWorkspaceName)
	}
}

// shareWorkspace gives the workspace to Defender and to Container insights, where they are on and name none.
func (c *compiler) shareWorkspace() {
	id := c.spec.Get("monitoring", "workspaceId")
	defender := c.spec.Get("properties", "securityProfile", "defender")
	if defender.Get("securityMonitoring", "enabled").True() && defender.Get("logAnalyticsWorkspaceResourceId") == nil {
		c.spec = withValue(c.spec, id, "properties", "securityProfile", "defender", "logAnalyticsWorkspaceResourceId")
	}
	const key = "logAnalyticsWorkspaceResourceID"
	for _, f := range c.spec.Get("properties", "addonProfiles").Entries() {
		if strings.EqualFold(f.Key, "omsagent") && f.Value.Get("enabled").True() && getFold(f.Value.Get("config"), key) == nil {
			c.spec = withValue(c.spec, id, "properties", "addonProfiles", f.Key, "config", key)
		}
	}
}

// getFold is Node.Get for one key that Azure reads in any letter case.
func getFold(n *tree.Node, key string) *tree.Node {
	for _, f := range n.Entries() {
		if strings.EqualFold(f.Key, key) {
			return f.Value
		}
	}
	return nil
}

func (c *compiler) checkActionGroup() {
	if given := c.actionGroup.Name.Given; given.Is(tree.String) && !isAlertName(given.Text) {
		c.log.Error(code.AKSName, given.Pos, "Azure refuses the action group name %q", given.Text).Hint(alertNameRule, maxAlertName)
	}
	properties := c.actionGroup.Properties
	receivers := list()
	for _, f := range properties.Entries() {
		receivers.Items = append(receivers.Items, f.Value.Elements()...)
	}
	// The API's description of each receiver's name: "unique across all receivers within an action group".
	c.named(receivers, "receivers")
	if len(receivers.Items) == 0 && !properties.Any(refused) {
		c.log.Warn(code.AKSSilentAlerts, properties.Pos, "the action group has no receiver, so the alerts tell no one").
			Hint("give it properties such as {emailReceivers: [{name: ops, emailAddress: ops@example.com}]}")
	}
}
