package azure

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// readVariable turns !var NAME into an unknown value of that name. It returns nil for any other tag.
func readVariable(n *tree.Node, t *shape.Type, checker *shape.Checker) *tree.Node {
	if n.Tag != shape.TagVar {
		return nil
	}
	reserved := []string{"count", "depends_on", "for_each", "lifecycle", "locals", "provider", "providers", "source", "version"}
	log := checker.Log
	switch {
	case !t.Is(shape.String) && !t.Is(shape.Any):
		log.Error(code.Type, n.Pos, "%s takes %s, and a !var stands for a string", checker.Subject(), t.Kind).Hint("write the value out")
	case !isIdentifier(n.Text):
		log.Error(code.AKSVariable, n.Pos, "!var takes the name of a Terraform variable").
			Hint("a name is a letter or _, then letters, digits, _ and -: !var subnet_id")
	case slices.Contains(reserved, n.Text):
		log.Error(code.AKSVariable, n.Pos, "Terraform reserves the variable name %s", n.Text).Hint("choose another, such as aks_%s", n.Text)
	default:
		return tree.NewUnknown(n.Text, n.Pos)
	}
	return tree.NewUnknown("", n.Pos)
}

// isIdentifier reports whether Terraform takes s as a bare name.
func isIdentifier(s string) bool {
	return s != "" && madeOf(s[:1], letters+"_") && madeOf(s, letters+digits+"_-")
}

// checkVariables reports a !var in a field that decides the shape of the Terraform.
func (c *compiler) checkVariables() {
	for _, path := range []string{
		"apiVersion", "types", "initialPool", "kubeconfig", "ignoreChanges.[]",
		"properties.agentPoolProfiles.[].name", "properties.agentPoolProfiles.[].profile",
		"monitoring.metricAlerts.[].name", "monitoring.activityLogAlerts.[].name",
		"network.subnets.[].name", "properties.agentPoolProfiles.[].subnet", "properties.agentPoolProfiles.[].podSubnet",
		"properties.apiServerAccessProfile.subnet", "access.[].name", "registries.[].name", "maintenance.[].name",
		"workloadIdentities.[].name", "workloadIdentities.[].serviceAccount", "workloadIdentities.[].access.[].name",
	} {
		for _, f := range find(c.spec, strings.Split(path, ".")) {
			if IsVariable(f.Value) {
				c.log.Error(code.AKSVariable, f.Value.Pos, "%s cannot be a !var: Slipway needs its value to write the Terraform", f.Key).
					Hint("write the value out")
			}
		}
	}
}
