package slipway

import (
	"context"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/vendoring"
	"github.com/slipway/slipway/internal/vendoring/remote"
)

// VendorOptions are the flags of slipway vendor.
type VendorOptions struct {
	// Update picks every version anew. Locked never writes a lock, and fails on a chart that it lacks.
	Update, Locked bool
	// Prune removes the archives that nothing uses.
	Prune bool
	// Base is a Git revision. The charts that the loaded paths ask for there are got too.
	Base string
	// AllowHosts, if not empty, are the only hosts to connect to, as charts.example.com, localhost:5000 or *.example.com.
	AllowHosts []string
	// RepoURLs are as in Options.
	RepoURLs []string
	// Progress, if not nil, is told how many charts are done, and one that is under way. Calls do not overlap.
	Progress func(done, total int, chart string)
}

// VendorResult says what Vendor did. After an error it has only Diagnostics.
type VendorResult struct {
	// Diagnostics are about vendoring alone. Check reports the fleet's other mistakes.
	Diagnostics diag.List
	// Charts are those that are now vendored, and Dropped those that left a lock.
	Charts, Dropped []VendoredChart
	// Written are the paths of the locks that changed, and Pruned those of the archives that were removed.
	Written, Pruned []string
	// Incomplete says that a mistake in the fleet may hide a chart, so nothing was dropped or pruned.
	Incomplete bool
}

// VendoredChart is an entry of slipway.lock.
type VendoredChart struct {
	// Version is as the fleet asks for it, and may be a range.
	Repository, Chart, Version string
	// Locked is the version that it is now locked to, and Previous the one before. Either may be empty.
	Locked, Previous string
	Downloaded       bool
}

// Vendor downloads the third-party charts that the fleet names, with Helm's credentials, and writes slipway.lock.
// It returns ErrInput where one cannot be got, and then changes nothing but for the charts that led to it. Other mistakes in the fleet do not stop it.
func (f *Fleet) Vendor(ctx context.Context, opts VendorOptions) (VendorResult, error) {
	hosts, err := remote.ParseHosts(opts.AllowHosts)
	if err != nil {
		return VendorResult{}, err
	}
	// A chart may give Applications or HelmReleases, which name further charts.
	const maxRounds = 5
	var all VendorResult
	for round := 1; ; round++ {
		result, mayWantMore, err := f.vendorOnce(ctx, opts, hosts)
		if err != nil {
			return result, err
		}
		all = result.after(all)
		gotSome := slices.ContainsFunc(result.Charts, func(c VendoredChart) bool { return c.Downloaded || c.Locked != c.Previous })
		if !mayWantMore || !gotSome && round > 1 || round == maxRounds {
			return all, nil
		}
	}
}

// after returns the result of a round with what the earlier ones did.
func (r VendorResult) after(earlier VendorResult) VendorResult {
	type identity struct{ repository, chart, version string }
	first := map[identity]VendoredChart{}
	for _, c := range earlier.Charts {
		first[identity{c.Repository, c.Chart, c.Version}] = c
	}
	for i, c := range r.Charts {
		if before, seen := first[identity{c.Repository, c.Chart, c.Version}]; seen {
			r.Charts[i].Previous = before.Previous
			r.Charts[i].Downloaded = c.Downloaded || before.Downloaded
		}
	}
	r.Written = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.Written, r.Written))))
	return r
}

// vendorOnce gets the charts that can be seen now. Where those may name others, it drops and prunes none.
func (f *Fleet) vendorOnce(ctx context.Context, opts VendorOptions, hosts remote.Hosts) (result VendorResult, mayWantMore bool, err error) {
	compiled, err := compile.Compile(ctx, compile.Input{Files: &f.files, FromGo: f.fromGo}, surveyOptions(opts.RepoURLs))
	if err != nil {
		return VendorResult{}, false, err
	}
	// An earlier revision has no remotes of its own.
	survey := func(ctx context.Context, files *load.Loader) (vendoring.Survey, error) {
		return surveyFiles(ctx, files, slices.Concat(opts.RepoURLs, f.files.Remotes(ctx)))
	}
	log := report.New()
	done, err := vendoring.Run(ctx, vendoring.Input{Files: &f.files, Survey: surveyOf(compiled), SurveyOf: survey}, vendoring.Options{
		Update:   opts.Update,
		Locked:   opts.Locked,
		Prune:    opts.Prune,
		Base:     opts.Base,
		Remote:   remote.Options{Hosts: hosts},
		Progress: opts.Progress,
	}, log)
	if err == nil && log.Failed() {
		err = ErrInput
	}
	result = VendorResult{Diagnostics: compiled.Present(log), Written: done.Written, Pruned: done.Pruned, Incomplete: done.Incomplete}
	result.Charts = vendoredCharts(done.Charts)
	result.Dropped = vendoredCharts(done.Dropped)
	return result, compiled.MayWantMore(), err
}

func surveyOptions(repoURLs []string) compile.Options {
	return compile.Options{Kubernetes: version.Assumed(), RepoURLs: repoURLs}
}

func surveyFiles(ctx context.Context, files *load.Loader, repoURLs []string) (vendoring.Survey, error) {
	compiled, err := compile.Compile(ctx, compile.Input{Files: files}, surveyOptions(repoURLs))
	if err != nil {
		return vendoring.Survey{}, err
	}
	return surveyOf(compiled), nil
}

func surveyOf(compiled *compile.Fleet) vendoring.Survey {
	return vendoring.Survey{Wanted: compiled.Wanted(), Incomplete: compiled.WantedIncomplete() || compiled.MayWantMore()}
}

func vendoredCharts(charts []vendoring.Chart) []VendoredChart {
	var public []VendoredChart
	for _, c := range charts {
		public = append(public, VendoredChart{c.Repository, c.Chart, c.Version, c.Locked, c.Previous, c.Downloaded})
	}
	return public
}
