package flux

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const policyPrefix = "kustomize.toolkit.fluxcd.io/"

// policies returns the values of each annotation or label that tells kustomize-controller how to treat an object.
func policies() map[string][]string {
	return map[string][]string{
		"force":      {"enabled", "disabled"},
		"prune":      {"disabled", "enabled"},
		"reconcile":  {"disabled", "enabled"},
		"ssa":        {"Override", "Merge", "IfNotPresent", "Ignore"},
		"substitute": {"disabled", "enabled"},
	}
}

// checkPolicies warns of one that Flux ignores. With prune: "false", for example, the object is still deleted.
func (f *follower) checkPolicies(n *tree.Node) {
	for _, field := range slices.Concat(n.Get("metadata", "annotations").Entries(), n.Get("metadata", "labels").Entries()) {
		name, isPolicy := strings.CutPrefix(field.Key, policyPrefix)
		value := field.Value
		if !isPolicy || value.Str() == "" || !apply.IsKnown(value) {
			continue
		}
		known := policies()
		values := known[name]
		// Only substitute is compared with its case.
		matches := func(text string) bool {
			return text == value.Text || name != "substitute" && strings.EqualFold(text, value.Text)
		}
		if values == nil {
			if meant := suggest.Closest(name, slices.Sorted(maps.Keys(known))); meant != "" {
				f.Log.Warn(code.FluxInvalid, field.Pos, "Flux ignores %s", field.Key).Hint("did you mean %s?", policyPrefix+meant)
			}
		} else if !slices.ContainsFunc(values, matches) {
			f.Log.Warn(code.FluxInvalid, value.Pos, "Flux ignores the %s policy %q", name, value.Text).
				Hint("it takes %s", display.Or(values)).Hint("%s", suggest.Hint(value.Text, values))
		}
	}
}
