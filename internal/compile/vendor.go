package compile

import (
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
)

// pinDependencies gives the third-party dependencies of the fleet's charts their locked versions.
func (s *source) pinDependencies(charts []*chart.Chart, log *report.Log) {
	for _, c := range charts {
		c.PinDependencies(func(d chart.Dependency) string {
			at := d.Name.Pos
			ref := lock.Ref{Repository: d.Repository.Value, Chart: d.Name.Value, Version: d.Version.Value}
			log.Unchecked(at, "chart "+ref.String(), "a Chart's dependency from a repository is not rendered", "make the dependency a release")
			return s.locks.Pin(s.files.Tree(at), load.Beside(at, "."), ref, at, log)
		})
	}
}

// Wanted returns the third-party charts that the input asks for.
func (f *Fleet) Wanted() []lock.Want {
	wanted := f.source.locks.Wanted()
	for i := range wanted {
		wanted[i].Pos = f.Origin(wanted[i].Pos)
	}
	// A chart that is switched off may be long gone from its repository.
	return slices.DeleteFunc(wanted, func(w lock.Want) bool { return f.source.spare.isIdle(w.Pos) })
}

// MayWantMore reports whether a chart that is not yet at hand may give an Application or a HelmRelease, which names another.
func (f *Fleet) MayWantMore() bool {
	lacking := map[string]bool{}
	for _, part := range f.Unchecked() {
		lacking[part.What] = part.Remedy == lock.VendorRemedy
	}
	return f.source.isGitOps && slices.ContainsFunc(f.Wanted(), func(w lock.Want) bool { return lacking["chart "+w.String()] })
}

// WantedIncomplete reports whether a mistake may have hidden a chart from Wanted.
func (f *Fleet) WantedIncomplete() bool {
	// The first list has what no Cluster uses, and the second the silenced errors that leave input unread.
	return slices.ContainsFunc(slices.Concat(f.Diagnostics(false), f.Diagnostics(true)), mayHideChart)
}

func mayHideChart(d diag.Diagnostic) bool {
	c := code.Code(d.Code)
	switch {
	case c == code.NoInput, c == code.UnknownKind, c == code.KubeNoCRD && d.Severity == diag.Error:
		return true
	case d.Severity != diag.Error, slices.Contains([]code.Code{code.LockDigest, code.NotVendored, code.HelmRender, code.HelmSchema}, c):
		return false
	}
	// These families judge what has been read in full.
	return !slices.Contains([]string{"kube", "fit", "aws", "aks", "nodes"}, c.Family())
}

// Present returns the findings of a later step, with excerpts from the fleet's files and without its secrets.
func (f *Fleet) Present(log *report.Log) diag.List {
	log.AbsorbSecrets(f.log)
	return log.Diagnostics(report.Options{Line: f.source.files.Line})
}
