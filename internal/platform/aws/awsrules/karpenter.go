package awsrules

import (
	"slices"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/platform/aws/eks"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkNodePool applies the checks that Karpenter makes beyond its CRD (pkg/apis/v1/nodeclaim_validation.go).
func checkNodePool(o *kube.Object, log *report.Log) {
	spec := o.Node.Get("spec", "template", "spec")
	for _, requirement := range spec.Get("requirements").Elements() {
		if requirement.Get("key").Str() == eks.KarpenterCapacityLabel && requirement.Get("operator").Str() == "In" && !requirement.HasUnknown() {
			checkCapacityTypes(o, requirement.Get("values"), log)
		}
	}
	first := map[[2]string]tree.Pos{}
	for _, taint := range slices.Concat(spec.Get("taints").Elements(), spec.Get("startupTaints").Elements()) {
		id := [2]string{taint.Get("key").Str(), taint.Get("effect").Str()}
		if at, repeated := first[id]; repeated && id[0] != "" && id[1] != "" {
			log.Error(code.Karpenter, taint.Pos, "NodePool %s has the taint %s:%s twice among its taints and startupTaints", o.Name, id[0], id[1]).
				Note(at, "the first is here").Hint("remove one")
		}
		first[id] = taint.Pos
	}
}

func checkCapacityTypes(o *kube.Object, values *tree.Node, log *report.Log) {
	known := eks.KarpenterCapacityTypes()
	isKnown := func(value *tree.Node) bool { return slices.Contains(known, value.Str()) }
	// Karpenter passes over a wrong value beside a right one.
	add := log.Error
	if slices.ContainsFunc(values.Elements(), isKnown) {
		add = log.Warn
	}
	for _, value := range values.Elements() {
		if !isKnown(value) {
			add(code.Karpenter, value.Pos, "NodePool %s asks for the capacity type %q, and Karpenter has %s", o.Name, value.Str(), display.And(known)).
				Hint("%s", suggest.Hint(value.Str(), known))
			return
		}
	}
}
