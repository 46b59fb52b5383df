package helm

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/secretlike"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// reportFailure reports a run that the engine gave up.
func (r *renderer) reportFailure(ctx context.Context, failed *outcome) {
	at := innermost(failed.run.Stack())
	message := describe(failed.err)
	switch {
	case ctx.Err() != nil:
	case failed.run.Exceeded != "":
		r.add(diag.Error, code.Limit, at, "chart %s was stopped at the limit of %s", r.Chart.Name, failed.run.Exceeded).
			Hint("look for a loop or an include that does not end")
	case strings.HasPrefix(failed.err.Error(), "parse error"):
		r.reportUnknownFunction(failed.err)
	case r.LacksDependencies:
		r.log.Unchecked(r.Release.Pos, "chart "+r.Chart.Name, "it does not render without its dependencies", lock.VendorRemedy)
	case r.Open:
		r.log.Unchecked(r.Release.Pos, "chart "+r.Chart.Name, "it does not render without the values that cannot be read", "keep the values that are no secret in a plain file")
	case (isRefusal(failed.err) || r.HasOtherValues) && r.refusesDefaults(message):
	default:
		r.reportExecution(ctx, failed)
	}
}

// reportUnknownFunction reports the one fault of syntax that only the engine can find.
func (r *renderer) reportUnknownFunction(err error) {
	var at place
	if match := regexp.MustCompile(`function "(\w+)" not defined`).FindStringSubmatch(err.Error()); match != nil {
		r.root.each(func(p *part) {
			for _, source := range p.sources {
				if call := source.FirstCall(match[1]); call.Offset > 0 && !at.editable {
					at = placeOf(call)
				}
			}
		})
	}
	r.add(diag.Error, code.HelmTemplate, at, "the template cannot be parsed: %s", describe(err))
}

func (r *renderer) reportExecution(ctx context.Context, failed *outcome) {
	stack := failed.run.Stack()
	at := innermost(stack)
	message := describe(failed.err)
	shown := r.withoutSecrets(message)
	severity := diag.Error
	if r.mayRenderAtInstall(ctx, failed) {
		severity = diag.Warning
		r.log.Unchecked(r.Release.Pos, "chart "+r.Chart.Name, "it needs what only an install has", "give its rendered output as manifests")
	}

	persists := func(o *outcome) bool { return o.err != nil && describe(o.err) == message }
	mentioned := message + actionsOf(stack)
	cause := r.cause(ctx, mentioned, persists)
	// A value that merely turns a faulty template on is not to blame, if the user can fix the template.
	if cause != nil && at.editable && !isRefusal(failed.err) && !r.looksWrong(cause, mentioned) {
		cause = nil
	}
	if cause != nil {
		pos := cause.node.Pos
		if at.File != "" {
			pos.Via = &at.Pos
		}
		if secretlike.Key(cause.path.lastKey()) && !isRefusal(failed.err) {
			shown = "the reason is left out, since it may quote a secret"
		}
		r.log.Add(severity, code.HelmRender, pos, "chart %s fails with this value: %s", r.Chart.Name, shown)
		return
	}
	finding := r.add(severity, code.HelmRender, at, "chart %s fails: %s", r.Chart.Name, shown)
	if len(stack) > 0 && placeOf(stack[0]) != at {
		finding.Note(placeOf(stack[0]).Pos, "it is included from here")
	}
	if r.Trial && len(r.Values.Entries()) == 0 {
		finding.Hint("this is with the chart's defaults; if it needs values, give them with --values FILE")
	}
	if at.editable && !r.Trial {
		finding.Note(r.Release.Pos, "release %s is here", r.Release.Name)
	}
}

// withoutSecrets masks the release's secrets in a chart's message, which may quote any value.
func (r *renderer) withoutSecrets(message string) string {
	const minSecret = 4 // A shorter one would match other words.
	for _, value := range nodesOf(r.given) {
		text := value.node.Text
		if len(text) >= minSecret && value.node.Is(tree.String) && (secretlike.Key(value.path.lastKey()) || secretlike.Text(text)) {
			message = strings.ReplaceAll(message, text, report.Mask)
		}
	}
	return message
}

// mayRenderAtInstall reports whether a failure may be for want of what lookup finds, or of an external value.
func (r *renderer) mayRenderAtInstall(ctx context.Context, failed *outcome) bool {
	if failed.run.LookedUp() {
		return true
	}
	if !r.Values.HasUnknown() {
		return false
	}
	// A call of fail may be a chart's own check of what a stand-in looks like.
	stack := failed.run.Stack()
	if isRefusal(failed.err) && !strings.Contains(actionsOf(stack), "required") {
		return true
	}
	written, _ := values.SplitExternal(r.Values)
	return slices.ContainsFunc([]*tree.Node{r.standIns(true), written}, func(other *tree.Node) bool {
		o := r.execute(ctx, other, sandbox.Options{})
		return o.err == nil || describe(o.err) != describe(failed.err)
	})
}

// looksWrong reports whether a value is of another kind than its default, or is named by the action that failed.
func (r *renderer) looksWrong(value *leaf, mentioned string) bool {
	isCollection := func(n *tree.Node) bool { return n.Is(tree.Map) || n.Is(tree.List) }
	given := r.given
	usual := r.defaults()
	for _, s := range value.path {
		given = s.in(given)
		usual = s.in(usual)
		if usual.IsSet() && usual.Kind != given.Kind && (isCollection(usual) || isCollection(given)) {
			return true
		}
	}
	return !value.node.Is(tree.Bool) && hasWord(mentioned, value.path.lastKey())
}

// innermost returns the innermost place that the user can edit or, without one, the innermost.
func innermost(stack []sandbox.Place) place {
	var found place
	for _, at := range stack {
		if at.Source != nil && (at.Source.Editable || !found.editable) {
			found = placeOf(at)
		}
	}
	return found
}

// actionsOf returns the rest of the line at each place.
func actionsOf(stack []sandbox.Place) string {
	var text strings.Builder
	for _, at := range stack {
		if at.Source != nil {
			line, _, _ := strings.Cut(at.Source.Text[min(at.Offset, len(at.Source.Text)):], "\n")
			text.WriteString("\n" + line)
		}
	}
	return text.String()
}

// isRefusal reports whether an error of the engine's comes from required or fail.
func isRefusal(err error) bool { return strings.HasPrefix(err.Error(), "execution error at (") }

// describe returns an error of the engine's on one line, without its places, which are those of the rewritten templates.
func describe(err error) string {
	text := err.Error()
	if match := regexp.MustCompile(`(?s)^(?:execution|parse) error at \(.*?:\d+\): (.*)`).FindStringSubmatch(text); match != nil {
		text = match[1]
	} else if match := regexp.MustCompile(`(?s).*executing "[^"]*" at <(.*?)>:\s+(.*)`).FindStringSubmatch(text); match != nil {
		text = match[1] + ": " + match[2]
	}
	// A failed tpl quotes all of its text, as it was rewritten.
	text = regexp.MustCompile(`(cannot parse template|error during tpl function execution for) "(\\.|[^"\\])*": |gotpl:\d+: `).ReplaceAllString(text, "")
	text = regexp.MustCompile(`error calling \w+: |template: | associated with template "gotpl"`).ReplaceAllString(sandbox.Plain(text), "")
	return strings.Join(strings.Fields(text), " ")
}
