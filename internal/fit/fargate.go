package fit

import (
	"slices"

	"github.com/slipway/slipway/internal/platform/aws/eks"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/syntax/tree"
)

func isFargate(p pool.Pool) bool { return len(p.PodSelectors) > 0 }

// matchFargate matches pods with a Fargate profile, which makes a node for each pod that it selects.
func matchFargate(d *demands, profile *pool.Pool) outcome {
	refuse := func(reason string) outcome { return outcome{verdict: No, reason: reason, at: profile.Pos} }
	chosen := d.podLabels().Get(eks.FargateProfileLabel).Str()
	switch {
	case d.Kind == "DaemonSet":
		return refuse("runs no DaemonSet")
	case d.template.Get("metadata", "annotations", eks.ComputeTypeKey).Str() == "ec2":
		return refuse("takes no pod with the annotation " + eks.ComputeTypeKey + ": ec2")
	case chosen != "" && chosen != profile.Name:
		return refuse("is not " + chosen + ", which the pod's label " + eks.FargateProfileLabel + " names")
	}
	best := No
	for _, selector := range profile.PodSelectors {
		best = max(best, selects(selector, d.workload))
	}
	switch {
	case best == No:
		return refuse("has no selector for the pod's namespace and labels")
	case best == Maybe:
		return outcome{verdict: Maybe, reason: dependsOnUnknown}
	case len(d.terms) != 1 || len(d.terms[0]) > 0:
		return outcome{verdict: Maybe, reason: "selects the pod, but the labels of its nodes are not known"}
	}
	return outcome{verdict: Yes}
}

func selects(selector pool.PodSelector, w workload) Verdict {
	verdict := Yes
	if w.NamespaceUnknown {
		verdict = Maybe
	} else if !wildcardMatch(selector.Namespace, w.Namespace) {
		return No
	}
	for _, wanted := range selector.Labels {
		matches := func(label tree.Field) bool {
			return !label.Value.Is(tree.Unknown) && wildcardMatch(wanted.Key, label.Key) && wildcardMatch(wanted.Value, label.Value.Str())
		}
		if slices.ContainsFunc(w.podLabels().Entries(), matches) {
			continue
		}
		if !w.podLabelsUnknown() && !addedByController(wanted.Key) {
			return No
		}
		verdict = Maybe
	}
	return verdict
}
