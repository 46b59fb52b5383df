package azure

import (
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// refuse reports a setting that Azure refuses. For an adopted cluster that is
// a warning: the cluster runs, so Azure took the setting once, and may still.
func (c *compiler) refuse(rule code.Code, at tree.Pos, format string, args ...any) *report.Finding {
	severity := diag.Error
	if c.adopted() {
		severity = diag.Warning
	}
	return c.log.Add(severity, rule, at, format, args...)
}

// clash is refuse for a setting that cannot go with another.
func (c *compiler) clash(rule code.Code, setting, other *tree.Node, format string, args ...any) *report.Finding {
	return c.refuse(rule, setting.Pos, format, args...).Note(other.At(), "it clashes with this")
}

// given reports whether a string has a value, if only an unknown one. Azure reads "" as left out.
func given(n *tree.Node) bool { return unknown(n) || n.Str() != "" }

// nodeTotals returns the cluster's nodes at its smallest, at its largest, and then in an upgrade. Pools of unknown size count as none.
func (c *Cluster) nodeTotals() (least, most, upgrading int64) {
	for _, p := range c.pools {
		if p.size != nil {
			least += p.size.least
			most += p.size.most
			upgrading += p.size.most + p.surge()
		}
	}
	return least, most, upgrading
}
