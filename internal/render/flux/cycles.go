package flux

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// CheckCycles reports the appliers of an entry that wait for each other.
func CheckCycles(appliers []*apply.Applier) {
	type identity struct {
		kind                  apply.Kind
		home, namespace, name string
	}
	byName := map[identity]*apply.Applier{}
	for _, a := range appliers {
		byName[identity{a.Kind, a.Home, a.Namespace, a.Name}] = a
	}
	done := map[*apply.Applier]bool{}
	var waiting []*apply.Applier
	var through []tree.Pos
	var visit func(a *apply.Applier)
	visit = func(a *apply.Applier) {
		if i := slices.Index(waiting, a); i >= 0 {
			reportCycle(waiting[i:], through[i:])
			return
		}
		if a == nil || done[a] {
			return
		}
		done[a] = true
		for _, dependency := range a.Spec.Get("dependsOn").Elements() {
			if ref, ok := referenceOf(dependency, string(a.Kind), a.Namespace); ok {
				waiting = append(waiting, a)
				through = append(through, ref.At)
				visit(byName[identity{a.Kind, a.Home, ref.Namespace, ref.Name}])
				waiting = waiting[:len(waiting)-1]
				through = through[:len(through)-1]
			}
		}
	}
	for _, a := range appliers {
		visit(a)
	}
}

// reportCycle reports appliers of which each depends on the next, at the given places, and the last on the first.
func reportCycle(cycle []*apply.Applier, through []tree.Pos) {
	first := cycle[0]
	if len(cycle) == 1 {
		first.Log.Error(code.FluxCycle, through[0], "%s depends on itself, so it is never applied", first).Hint("remove this entry")
		return
	}
	var names []string
	for _, a := range cycle {
		names = append(names, a.Name)
	}
	finding := first.Log.Error(code.FluxCycle, through[0], "these %ss wait for each other, so none is applied: %s -> %s", first.Kind, strings.Join(names, " -> "), first.Name)
	finding.Hint("remove one entry of dependsOn")
	for i, a := range cycle[1:] {
		finding.Note(through[i+1], "%s waits here", a)
	}
}
