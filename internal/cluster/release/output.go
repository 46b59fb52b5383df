package release

import (
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkOutputs returns a release's values with an unknown in place of each !output that the cluster cannot supply.
func (in Input) checkOutputs(n *tree.Node, log *report.Log) *tree.Node {
	if n == nil || n.Tag != shape.TagOutput {
		return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return in.checkOutputs(child, log) })
	}
	switch {
	case !n.IsScalar() || n.Text == "":
		log.Error(code.Tag, n.Pos, "!output takes the name of an output").Hint("write it like !output workloadIdentities.web.clientId")
	case in.Platform.Cloud == "":
		// The platform has an error.
	case in.Platform.AKS == nil:
		log.Error(code.Tag, n.Pos, "!output reads a cluster's Terraform, and %s has none: it is not on AKS", report.ThisCluster).
			Hint("write the value out, or mark it !external")
	case in.Platform.AKS.CheckOutput(n, log):
		return n
	}
	return tree.NewUnknown("", n.Pos)
}
