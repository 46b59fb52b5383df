package helm

import (
	"context"
	"slices"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// renderer renders one release. It lives on to locate the findings in its objects.
type renderer struct {
	*Chart
	Release
	operation operation
	// id is the same for releases with the same input at the same place.
	id string
	// apis are those beyond Kubernetes' own.
	apis []string
	// given is the release's values with stand-ins for the external ones, and is never nil.
	given *tree.Node
	// effective is given over the defaults that the user can edit.
	effective func() *tree.Node
	// refusedKey says that a schema has reported a key that it does not know, which is then not also reported as unused.
	refusedKey bool
	out        *Rendering
	log        *report.Log
	// texts has the locator of each text that it has parsed, by the text's id.
	texts map[string]report.Locator
}

func (r *renderer) render(ctx context.Context) *Rendering {
	first, second := r.run(ctx)
	if first == nil {
		return r.out
	}
	r.addCRDs(ctx, first)
	r.addObjects(ctx, first, second)
	chart.ConcealSecrets(r.Values, r.out.Objects, r.log)
	return r.out
}

// run checks the values and runs the engine. It returns nil once it has logged why there is no output.
func (r *renderer) run(ctx context.Context) (first, second *outcome) {
	r.log = report.New()
	r.out = &Rendering{Incomplete: true, Findings: r.log}
	r.log.Absorb(r.Chart.log)
	r.ReportFaults(r.Release.Pos, r.log)
	hasWrongValue := r.Values.Any(func(n *tree.Node) bool { return n.Is(tree.Unknown) && !values.IsExternal(n) })
	if r.root == nil || len(r.faults) > 0 || hasWrongValue || ctx.Err() != nil {
		return nil, nil
	}
	r.given = values.Overlay(tree.NewMap(r.Release.Pos), r.standIns(false))
	r.effective = sync.OnceValue(func() *tree.Node { return values.Overlay(r.defaults(), r.given) })
	fitsSchemas := r.checkSchemas()
	if len(r.Values.Entries()) > 0 && !r.refusedKey {
		r.usage().Check(r.Values, r.log)
	}
	if !fitsSchemas {
		return nil, nil
	}

	first = r.execute(ctx, r.given, sandbox.Options{})
	if first.err != nil {
		first = r.retryWithCRDs(ctx, first)
	}
	if first.err != nil {
		r.reportFailure(ctx, first)
		return nil, nil
	}
	// What differs in a second run, with other chance and other stand-ins, is unknown.
	second = first
	if first.run.UsedChance || r.Values.HasUnknown() {
		second = r.execute(ctx, r.standIns(true), sandbox.Options{OtherChance: true})
	}
	r.out.Incomplete = r.LacksDependencies || r.Open || lacksStandIn(r.Values, r.given)
	return first, second
}

// retryWithCRDs runs a chart again as if the cluster had every CRD that the chart names. If it then
// renders, it warns and returns that outcome: the cluster may have the CRDs by other means.
func (r *renderer) retryWithCRDs(ctx context.Context, failed *outcome) *outcome {
	missing := slices.DeleteFunc(slices.Clone(r.mentioned()), func(api string) bool { return !isCustom(api) || slices.Contains(r.apis, api) })
	if len(missing) == 0 || !isRefusal(failed.err) {
		return failed
	}
	atHand := r.apis
	r.apis = slices.Concat(atHand, missing)
	retried := r.execute(ctx, r.given, sandbox.Options{})
	if retried.err != nil {
		r.apis = atHand
		return failed
	}
	r.add(diag.Warning, code.HelmRender, innermost(failed.run.Stack()), "chart %s needs a CRD that is not at hand: %s", r.Chart.Name, describe(failed.err)).
		Hint("release the CRD, or name its file with --crds")
	return retried
}

// add logs a finding at a place in the chart or, if that is a third party's, at the release.
func (r *renderer) add(severity diag.Severity, c code.Code, at place, format string, args ...any) *report.Finding {
	if at.editable {
		return r.log.Add(severity, c, at.Pos, format, args...)
	}
	finding := r.log.Add(severity, c, r.Release.Pos, format, args...)
	if at.File != "" {
		finding.Note(at.Pos, "in chart %s, this is here", r.Chart.Name)
	}
	return finding
}

// refusesDefaults reports whether a refusal only says that the chart needs values, and if so logs it as unchecked.
func (r *renderer) refusesDefaults(why string) bool {
	if !r.Trial || len(r.Values.Entries()) > 0 {
		return false
	}
	if !r.HasOtherValues {
		r.log.Unchecked(r.Release.Pos, "chart "+r.Chart.Name, "it refuses its defaults: "+why, "give it values with --values FILE")
	}
	return true
}
