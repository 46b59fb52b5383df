package slipway

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/compile"
)

// Report is the outcome of a check.
type Report struct {
	Diagnostics diag.List
	// Files, Charts, Clusters and Objects count what was read. A chart's objects are those of its defaults.
	Files, Charts, Clusters, Objects int
	// Skipped counts the documents that are neither Slipway's nor Kubernetes'.
	Skipped int
	// Unchecked lists what could not be followed.
	Unchecked []diag.Unchecked
}

// Result is a compiled fleet. Its methods answer without compiling again, and are safe for concurrent use.
// Where one takes the name of a cluster, the name may be empty if there is only one.
type Result struct {
	fleet  *compile.Fleet
	report Report
	opts   Options
}

// Compile checks the fleet. With ErrInput it still returns the Result, which holds the diagnostics
// and all that could be worked out. With any other error, such as that of ctx, there is none.
func (f *Fleet) Compile(ctx context.Context, opts Options) (*Result, error) {
	return f.compile(ctx, opts, purpose{})
}

// purpose is what a method needs of a compile.
type purpose struct {
	// oneCluster says that it is about one cluster, and platformsOnly that it needs no chart.
	oneCluster, platformsOnly bool
	// orRoot says that a kustomize root may stand in for the cluster.
	orRoot bool
	// acting says that the result is written or applied, so some errors cannot be silenced.
	acting bool
	// snapshot says that the one path may be a copy of a whole repository.
	snapshot bool
}

func (f *Fleet) compile(ctx context.Context, opts Options, need purpose) (*Result, error) {
	return compileInput(ctx, compile.Input{Files: &f.files, FromGo: f.fromGo}, opts, need)
}

func compileInput(ctx context.Context, in compile.Input, opts Options, need purpose) (*Result, error) {
	how, err := opts.internal()
	if err != nil {
		return nil, err
	}
	how.OneCluster = need.oneCluster
	how.OrRoot = need.orRoot
	how.Acting = need.acting
	how.Snapshot = need.snapshot
	how.PlatformsOnly = need.platformsOnly
	compiled, err := compile.Compile(ctx, in, how)
	if err != nil {
		return nil, err
	}
	s := compiled.Summary()
	r := &Result{fleet: compiled, opts: opts}
	r.report = Report{compiled.Diagnostics(need.acting), s.Files, s.Charts, s.Clusters, s.Objects, s.Skipped, compiled.Unchecked()}
	if r.failed() {
		return r, ErrInput
	}
	return r, nil
}

// compileFor is compile for the methods that take a cluster's name, which may be empty, and no context.
func (f *Fleet) compileFor(cluster string, opts Options, need purpose) (*Result, error) {
	opts.Cluster = cmp.Or(cluster, opts.Cluster)
	return f.compile(context.Background(), opts, need)
}

// Check reports every mistake in the fleet.
func (f *Fleet) Check(opts Options) (Report, error) { return f.CheckCluster("", opts) }

// CheckCluster is Check for the charts and one cluster. It also checks plain
// manifests as if they were deployed there.
func (f *Fleet) CheckCluster(cluster string, opts Options) (Report, error) {
	r, err := f.compileFor(cluster, opts, purpose{})
	return r.Report(), err
}

// ClusterNames returns the names of the fleet's clusters in order, whatever mistakes it has.
func (f *Fleet) ClusterNames() []string {
	r, _ := f.compileFor("", Options{}, purpose{platformsOnly: true})
	if r == nil {
		return nil
	}
	return r.ClusterNames()
}

// Report returns the diagnostics, and counts what was read. That of a nil Result is empty.
func (r *Result) Report() Report {
	if r == nil {
		return Report{}
	}
	return r.report
}

// ClusterNames returns the names of the clusters that were compiled, in order.
func (r *Result) ClusterNames() []string {
	var names []string
	for _, c := range r.fleet.Clusters {
		names = append(names, c.Name)
	}
	return names
}

func (r *Result) failed() bool {
	found := r.report.Diagnostics
	return found.Count(diag.Error) > 0 || r.opts.Strict && len(found) > 0 || r.opts.FailUnchecked && len(r.report.Unchecked) > 0
}

// usable returns ErrInput unless the result is fit to be written or applied.
func (r *Result) usable() error {
	if r.failed() {
		return ErrInput
	}
	for _, d := range r.fleet.Diagnostics(true) {
		if d.Severity == diag.Error {
			return fmt.Errorf("%w: this one is silenced, but leaves part of the input unread: %s", ErrInput, d)
		}
	}
	return nil
}

// cluster returns the cluster of a name, or the only one.
func (r *Result) cluster(name string) (*cluster.Cluster, error) {
	names := r.ClusterNames()
	if name == "" && len(names) > 1 {
		return nil, compile.Ambiguous(names)
	}
	if name == "" && len(names) == 1 {
		return r.fleet.Clusters[0], nil
	}
	i := slices.Index(names, name)
	if i >= 0 {
		return r.fleet.Clusters[i], nil
	}
	if selected := r.fleet.Selected(); selected != "" && name != "" && name != selected {
		return nil, fmt.Errorf("the fleet was compiled for cluster %s alone, not for %s", selected, name)
	}
	return nil, compile.NoCluster(name, names)
}

// usableCluster is cluster for a result that is to be written or applied.
func (r *Result) usableCluster(name string) (*cluster.Cluster, error) {
	if err := r.usable(); err != nil {
		return nil, err
	}
	return r.cluster(name)
}
