package crd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	kubefield "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Transition is a rule with oldSelf that an update breaks.
type Transition struct {
	// Path is as the server writes it, and is empty for the whole object.
	Path    string
	Message string
}

// VersionFor returns the entry of a CRD's versions that an object names, or nil.
func VersionFor(o, crd *kube.Object) *tree.Node {
	_, name, _ := strings.Cut(o.APIVersion, "/")
	for _, version := range crd.Defaulted.Get("spec", "versions").Elements() {
		if version.Get("name").Str() == name {
			return version
		}
	}
	return nil
}

// BrokenTransitions returns the rules that refuse an update, but for those that refuse
// the new object by itself, and those that may have read an unknown value.
func (d *Definitions) BrokenTransitions(before, after, crd *kube.Object) []Transition {
	version := VersionFor(after, crd)
	if version == nil || before.APIVersion != after.APIVersion {
		return nil
	}
	def := d.definition(compiledKey{version: version})
	if def.structural == nil || def.rules == nil {
		return nil
	}
	stored := def.stored(before)
	sent := def.stored(after)
	onUpdate, _ := def.rules.Validate(context.Background(), nil, def.structural, sent, stored, celconfig.RuntimeCELCostBudget)
	alone, _ := def.rules.Validate(context.Background(), nil, def.structural, sent, nil, celconfig.RuntimeCELCostBudget)
	earlier := verdict{root: before.Root(report.New()), schema: def.structural}
	later := verdict{root: after.Root(report.New()), schema: def.structural}
	var broken []Transition
	for _, fault := range ordered(onUpdate) {
		same := func(other *kubefield.Error) bool { return other.Field == fault.Field && other.Detail == fault.Detail }
		if slices.ContainsFunc(alone, same) || later.locate(fault.Field).ruleMayReadUnknown() || earlier.locate(fault.Field).ruleMayReadUnknown() {
			continue
		}
		broken = append(broken, Transition{Path: strings.TrimPrefix(fault.Field, noPath), Message: cmp.Or(fault.Detail, fault.ErrorBody())})
	}
	return broken
}

// stored returns an object as the rules see it.
func (d *definition) stored(o *kube.Object) map[string]any {
	content, _ := o.Defaulted.Without("metadata").Value().(map[string]any)
	content["metadata"] = map[string]any{"name": o.Name}
	pruning.Prune(content, d.structural, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(content, d.structural)
	defaulting.Default(content, d.structural)
	if d.version.Get("subresources", "status").IsSet() {
		delete(content, "status")
	}
	return content
}
