// Package known has the fields of Flux's and Argo CD's own kinds, so that those are checked where no CRD is at hand.
package known

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// IsFluxGroup reports whether Flux's installation brings the CRDs of a group.
func IsFluxGroup(group string) bool {
	return strings.HasSuffix(group, ".fluxcd.io") || group == "fluxcd.controlplane.io"
}

func find(n *tree.Node) (found *kind, version string) {
	group, version, _ := strings.Cut(n.Get("apiVersion").Str(), "/")
	if !IsFluxGroup(group) && group != "argoproj.io" {
		return nil, ""
	}
	kinds := table()
	for i := range kinds {
		if kinds[i].group == group && kinds[i].name == n.Get("kind").Str() {
			return &kinds[i], version
		}
	}
	return nil, ""
}

// Has reports whether an object is of one of the kinds.
func Has(n *tree.Node) bool {
	k, _ := find(n)
	return k != nil
}

// Type returns that of an object's spec, or nil.
func Type(n *tree.Node) *shape.Type {
	k, version := find(n)
	switch {
	case k == nil:
		return nil
	case strings.Contains(version, "beta"):
		return k.betaSpec
	}
	return k.spec
}

// Spec returns an object's spec made safe to read: what is wrong in it is unknown. It reports nothing.
func Spec(n *tree.Node) *tree.Node { return checkSpec(n, report.New()) }

// Check checks an object that has no CRD, and reports whether it is of one of the kinds or is a typo for one.
func Check(n *tree.Node, log *report.Log) bool {
	k, version := find(n)
	if k == nil {
		return reportTypo(n, log)
	}
	if !slices.Contains(k.versions, version) {
		log.Warn(code.UnknownKind, n.At("apiVersion"), "%s has no version %s, unless a newer controller adds it", k.name, version).
			Hint("did you mean %s/%s?", k.group, k.versions[0])
	}
	top := &shape.Type{Kind: shape.Object}
	for _, name := range []string{"apiVersion", "kind", "metadata", "status", "operation"} {
		top.Fields = append(top.Fields, shape.Field{Name: name})
	}
	top.Fields = append(top.Fields, shape.Field{Name: "spec", Type: Type(n)})
	checker := shape.Checker{Log: log, Kube: true}
	checker.Check(n.Without("spec", "metadata"), top, k.name)
	spec := checkSpec(n, log)
	if k.name == "HelmRelease" && spec.Is(tree.Map) && spec.Get("chart").IsSet() == spec.Get("chartRef").IsSet() {
		log.Error(code.KubeConflict, spec.At("chartRef"), "a HelmRelease takes exactly one of chart and chartRef").PassedOn()
	}
	return true
}

func checkSpec(n *tree.Node, log *report.Log) *tree.Node {
	t := Type(n)
	checker := shape.Checker{Log: log, Kube: true}
	return checker.Check(withoutNewerFields(n.Get("spec"), t, t, log), t, "spec")
}

// withoutNewerFields warns of each field that is neither a typo nor out of place, and leaves it out.
func withoutNewerFields(n *tree.Node, t, whole *shape.Type, log *report.Log) *tree.Node {
	if t.Is(shape.Any) {
		return n
	}
	return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		isUnknown := t.Is(shape.Object) && n.Is(tree.Map) && t.Field(key) == nil
		if !isUnknown {
			return withoutNewerFields(child, t.Child(key), whole, log)
		}
		if suggest.Closest(key, t.FieldNames()) != "" || hasField(whole, key, map[*shape.Type]bool{}) {
			return child
		}
		log.Warn(code.UnknownField, n.Field(key).Pos, "there is no field %s here, unless a newer controller adds it", key).
			Hint("the fields are %s", display.Some(t.FieldNames(), 14))
		return nil
	})
}

// hasField reports whether a type has a field of the name at any depth.
func hasField(t *shape.Type, name string, seen map[*shape.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	within := func(f shape.Field) bool { return f.Name == name || hasField(f.Type, name, seen) }
	return slices.ContainsFunc(t.Fields, within) || hasField(t.Elem, name, seen)
}

// reportTypo reports a kind that is close to one of its group's, or that is in another of Flux's groups.
func reportTypo(n *tree.Node, log *report.Log) bool {
	group, _, _ := strings.Cut(n.Get("apiVersion").Str(), "/")
	name := n.Get("kind").Str()
	if !strings.Contains(group, "flux") && !strings.Contains(group, "argo") {
		return false
	}
	for _, k := range table() {
		isFlux := strings.HasSuffix(group, ".toolkit.fluxcd.io") && IsFluxGroup(k.group)
		switch {
		case k.group == group && suggest.Distance(strings.ToLower(name), strings.ToLower(k.name)) <= 2:
			log.Error(code.UnknownKind, n.At("kind"), "%s has no kind %s", group, name).Hint("did you mean %s?", k.name).PassedOn()
			return true
		case k.name == name && (isFlux || suggest.Distance(group, k.group) <= 2):
			log.Error(code.UnknownKind, n.At("apiVersion"), "%s has no kind %s", group, name).Hint("did you mean %s/%s?", k.group, k.versions[0]).PassedOn()
			return true
		}
	}
	return false
}
