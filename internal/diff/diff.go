// Package diff compares two compiled revisions, and says what a deploy of the later does to clusters that have the earlier.
//
// Each revision is split into targets: clusters, entries, roots, lone charts and the plain manifests. A target's
// objects have owners, such as releases, and the owner decides what becomes of an object that changes or goes.
package diff

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// Revision is one side of a comparison.
type Revision struct {
	Fleet *compile.Fleet
	// Findings are those of its check.
	Findings diag.List
	// Label goes before the names of its files, as "HEAD:" does. An empty one is "base:" where the sides name their files alike.
	Label string
}

// run is what the comparisons of all targets share. It is safe for concurrent use.
type run struct {
	ctx      context.Context
	old, new *side
	log      *report.Log
	mask     func() *masker
	// differences is by the trees of two objects, which clusters share.
	differences memo.Map[[2]*tree.Node, []compare.Difference]
	definitions crd.Definitions
	// unreadable says of each side whether its plain manifests may lack some.
	unreadable memo.Map[*side, bool]
}

// Compare returns the plan. If only is not empty, it is for the target of that name alone.
func Compare(ctx context.Context, before, after Revision, only string) (plan.Plan, error) {
	r := &run{ctx: ctx, old: newSide(before), new: newSide(after), log: report.New()}
	r.old.seenFrom(r.new)
	if r.old.Label == "" && r.old.dir == "" {
		r.old.Label = "base:"
	}
	r.mask = sync.OnceValue(func() *masker { return newMasker(r.old, r.new) })

	findingsOf := only
	if after.Fleet.SelectedEntry() {
		// Only that entry has been checked, and its destinations have names of their own.
		only = after.Fleet.Entries()[0].Path
		findingsOf = ""
	}
	pairs, err := r.pairTargets(only)
	if err != nil {
		return plan.Plan{}, err
	}
	var p plan.Plan
	explained := map[diag.Pos]bool{}
	for _, c := range parallel.Map(pairs, r.compareTarget) {
		p.Changes = append(p.Changes, c.changes...)
		for _, at := range c.explained {
			explained[at] = true
		}
	}
	if err := ctx.Err(); err != nil {
		return plan.Plan{}, err
	}

	fresh, old := r.newFindings(findingsOf)
	fresh = slices.DeleteFunc(fresh, func(d diag.Diagnostic) bool { return repeats(d, explained) })
	p.OldFindings = len(old)
	r.countHidden(old)
	p.Diagnostics = slices.Concat(fresh, after.Fleet.PresentSilenced(r.log))
	slices.SortStableFunc(p.Diagnostics, func(a, b diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	for i, d := range p.Diagnostics {
		p.Diagnostics[i] = r.mask().diagnostic(d)
	}
	p.Unchecked = r.unchecked()
	return p, nil
}

// unchecked returns the parts that either revision could not follow, and those that could not be compared.
func (r *run) unchecked() []diag.Unchecked {
	parts := r.new.Fleet.Unchecked()
	listed := map[string]bool{}
	for _, part := range parts {
		listed[part.What] = true
	}
	for _, part := range r.old.Fleet.Unchecked() {
		if !listed[r.old.translate(part.What)] {
			part.File = r.old.Label + part.File
			part.Remedy = r.remedyInBase(part.Remedy)
			parts = append(parts, part)
		}
	}
	return append(parts, r.log.UncheckedParts()...)
}

// remedyInBase rewords a remedy of check. A base in Git has no folder in which to run vendor.
func (r *run) remedyInBase(remedy string) string {
	if remedy == lock.VendorRemedy && r.old.dir == "" {
		return lock.VendorRemedy + " --base with the same revision"
	}
	return "in the base, " + remedy
}
