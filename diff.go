package slipway

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/diff"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/base"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/plan"
)

// Diff returns what a deploy of after does to clusters that have before. Both may have errors, and are compared as far as they can be.
// It returns the plan with ErrInput where that has an error or, under after's Options, a warning or an unchecked part.
// Findings that before has too are only counted.
func Diff(ctx context.Context, before, after *Result) (plan.Plan, error) {
	if before == nil || after == nil {
		return plan.Plan{}, errors.New("a diff needs two results")
	}
	p, err := diff.Compare(ctx, before.revision(""), after.revision(""), after.opts.Cluster)
	return p, cmp.Or(err, verdictOn(p, after.opts))
}

func (r *Result) revision(label string) diff.Revision {
	return diff.Revision{Fleet: r.fleet, Findings: r.report.Diagnostics, Label: label}
}

func verdictOn(p plan.Plan, opts Options) error {
	if p.Diagnostics.Count(diag.Error) > 0 || opts.Strict && len(p.Diagnostics) > 0 || opts.FailUnchecked && len(p.Unchecked) > 0 {
		return ErrInput
	}
	return nil
}

// Base names an earlier revision of the files that a fleet has loaded. The zero value is Git's HEAD.
type Base struct {
	// Ref is a Git revision. The base is the commit where HEAD left it.
	Ref string
	// Dir is the earlier state of the one path that was loaded, in place of a Ref.
	Dir string
}

// DiffFrom compiles the fleet and its base, and returns what [Diff] does. The fleet must come from the disk alone.
func (f *Fleet) DiffFrom(ctx context.Context, from Base, opts Options) (plan.Plan, error) {
	earlier, err := f.loadBase(ctx, from, opts)
	if err != nil {
		return plan.Plan{}, err
	}
	defer func() { _ = earlier.Close() }()

	earlier.Files.ShareParsing(&f.files)
	// A base has no Git remotes of its own.
	opts.RepoURLs = slices.Concat(opts.RepoURLs, f.files.Remotes(ctx))
	var results [2]*Result
	var failures [2]error
	parallel.Each(2, func(i int) {
		results[i], failures[i] = compileRevision(ctx, []*load.Loader{earlier.Files, &f.files}[i], opts, purpose{snapshot: earlier.IsBeside}, i == 0)
	})
	if err := cmp.Or(failures[1], failures[0]); err != nil {
		return plan.Plan{}, err
	}
	p, err := diff.Compare(ctx, results[0].revision(earlier.Label), results[1].revision(""), opts.Cluster)
	p.Unchecked = append(p.Unchecked, earlier.Unchecked...)
	return p, cmp.Or(err, verdictOn(p, opts))
}

func (f *Fleet) loadBase(ctx context.Context, from Base, opts Options) (*base.Base, error) {
	switch {
	case len(f.fromGo) > 0:
		return nil, errors.New("what a Go program declares has no base on the disk: compile both revisions, and call Diff")
	case from.Dir != "" && from.Ref != "":
		return nil, errors.New("name the base with either --base or --base-dir")
	case from.Dir != "":
		return base.InDir(&f.files, from.Dir)
	}
	return base.InGit(ctx, &f.files, cmp.Or(from.Ref, "HEAD"), slices.Concat(opts.CRDs, opts.Values))
}

// compileRevision compiles one side. The cluster of the options, and a chart for their values, may be in the other alone.
func compileRevision(ctx context.Context, files *load.Loader, opts Options, p purpose, isBase bool) (*Result, error) {
	if isBase && len(files.NativeCharts) == 0 {
		opts.Values = nil
	}
	r, err := compileInput(ctx, compile.Input{Files: files}, opts, p)
	if r == nil && opts.Cluster != "" {
		opts.Cluster = ""
		r, err = compileInput(ctx, compile.Input{Files: files}, opts, p)
	}
	if r == nil {
		return nil, err
	}
	return r, nil
}
