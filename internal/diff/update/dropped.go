package update

import (
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// withoutDropped leaves out what never reaches the server's comparison, such as the fields whose features are off.
func (in Input) withoutDropped() Input {
	before := asStored(in.Old, in.Kubernetes)
	after := asStored(in.New, in.Kubernetes)
	if before != in.Old || after != in.New {
		in.Old = before
		in.New = after
		in.Differences = compare.Objects(before, after, nil)
	}
	in.Differences = slices.DeleteFunc(slices.Clone(in.Differences), KeepsServiceAccount)
	return in
}

// KeepsServiceAccount reports whether a difference drops serviceAccountName. The server has copied it to
// the older field serviceAccount, which no patch touches, and copies it back.
func KeepsServiceAccount(d compare.Difference) bool {
	return d.New == nil && d.Path.Last() == "serviceAccountName" && len(d.Path) > 1 && d.Path[len(d.Path)-2].Key == "spec"
}

func asStored(o *kube.Object, minor version.Minor) *kube.Object {
	log := report.New()
	kube.CheckServed([]*kube.Object{o}, version.Target{Minor: minor}, log)
	if log.Empty() {
		return o
	}
	stored := *o
	stored.Defaulted = without(o.Defaulted, log.Diagnostics(report.Options{}))
	return &stored
}

// without returns a tree without the values that have a finding.
func without(n *tree.Node, findings diag.List) *tree.Node {
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node {
		if slices.ContainsFunc(findings, func(d diag.Diagnostic) bool { return d.Pos == child.Pos.Public() }) {
			return nil
		}
		return without(child, findings)
	})
}
