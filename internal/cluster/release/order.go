package release

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// sorter walks the dependencies depth first.
type sorter struct {
	log   *report.Log
	names *suggest.Words
	// byName has each release under its name, and under namespace/name.
	byName map[string][]*Release
	// path is the releases that are being visited, each a dependency of the one before.
	path    []*Release
	done    map[*Release]bool
	ordered []*Release
}

// order fills in Needs, and returns the releases with each after those that it depends on, and otherwise as they were written.
func order(releases []*Release, log *report.Log) []*Release {
	s := sorter{log: log, byName: map[string][]*Release{}, done: map[*Release]bool{}}
	var names []string
	s.names = suggest.Among(func() []string { return names })
	for _, r := range releases {
		names = append(names, r.Name)
		s.byName[r.Name] = append(s.byName[r.Name], r)
		s.byName[r.ID()] = append(s.byName[r.ID()], r)
	}
	for _, r := range releases {
		s.visit(r)
	}
	return s.ordered
}

func (s *sorter) visit(r *Release) {
	if s.done[r] || r.Spec.State() == Disabled {
		return
	}
	s.path = append(s.path, r)
	for _, name := range r.Spec.DependsOn {
		for _, other := range s.find(r, name) {
			if start := slices.Index(s.path, other); start >= 0 {
				reportCycle(s.path[start:], name.Pos, s.log)
				continue
			}
			s.visit(other)
			if !slices.Contains(r.Needs, other) {
				r.Needs = append(r.Needs, other)
			}
		}
	}
	s.path = s.path[:len(s.path)-1]
	s.done[r] = true
	s.ordered = append(s.ordered, r)
}

// find returns the releases of a name that r comes after: those that, like it, are installed or uninstalled.
func (s *sorter) find(r *Release, name shape.At[string]) []*Release {
	found := s.byName[name.Value]
	// A release whose name could not be read may be the one that is meant.
	someUnnamed := s.byName[""] != nil
	if found == nil && name.Known && !someUnnamed {
		s.log.Error(code.UnknownName, name.Pos, "there is no release %s in %s", name.Value, report.ThisCluster).
			Hint("%s", s.names.Hint(name.Value))
	}
	alike := inState(found, r.Spec.State())
	if len(found) > 0 && len(alike) == 0 && r.Spec.State() == Installed {
		reportAbsent(found[0], name, s.log)
	}
	return alike
}

func reportAbsent(absent *Release, name shape.At[string], log *report.Log) {
	field := "installed"
	at := absent.Spec.Installed.Pos
	if absent.Spec.State() == Disabled {
		field = "enabled"
		at = absent.Spec.Enabled.Pos
	}
	log.Error(code.UnknownName, name.Pos, "release %s has %s: false in %s, so nothing can depend on it", name.Value, field, report.ThisCluster).
		Note(at, "it is set here").Hint("remove it from dependsOn, or leave this release out too")
}

func reportCycle(cycle []*Release, at tree.Pos, log *report.Log) {
	var names []string
	for _, r := range cycle {
		names = append(names, r.Name)
	}
	log.Error(code.Cycle, at, "releases depend on each other in a cycle: %s -> %s", strings.Join(names, " -> "), names[0]).
		Hint("remove one of these from dependsOn")
}
