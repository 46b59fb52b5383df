package helm

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	loaddocument "github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// locator takes the positions in one rendered document back to their source. A traced run
// gives the template's line. Which value has a share in it is found by experiment, in blame.go.
type locator struct {
	*renderer
	document
	// root is nil if the document cannot be parsed.
	root *tree.Node
}

func (l *locator) locate(ctx context.Context, at tree.Pos) report.Origin {
	written := l.execute(ctx, l.given, sandbox.Options{Trace: true}).run.File(l.template)
	if written == nil {
		return report.Origin{Pos: l.Release.Pos}
	}
	start := l.offsetOf(at.Line, at.Column)
	end := start + 1
	if at.EndLine > 0 {
		end = l.offsetOf(at.EndLine, at.EndColumn)
	}
	author := written.Author(start, end)
	template := innermost(author.Places)

	if author.Blank && l.LacksDependencies && l.readsSubchartValue(author.Places) {
		// The defaults of the missing dependency are likely to fill it, so nothing is reported.
		return report.Origin{Pos: template.Pos, ThirdParty: true, Doubtful: true}
	}
	// At an install, lookup or the defaults of a missing dependency may fill a blank.
	mayBeFilled := author.Blank && (written.LookedUp || l.LacksDependencies)
	origin := report.Origin{Pos: template.Pos, Doubtful: l.isTest() || mayBeFilled, Floating: l.Floating, Ignore: l.ignored()}
	if l.root != nil {
		origin.OnUpgrade = l.onUpgrade
	}
	inTemplate := origin
	if !template.editable {
		inTemplate.Pos = l.Release.Pos
		inTemplate.ThirdParty = true
		inTemplate.Note = "chart " + l.Chart.Name + " gives it here"
		inTemplate.NotePos = template.Pos
	}
	if template.editable && l.root == nil {
		inTemplate.Note, inTemplate.NotePos = l.explainSyntax(written, at)
	}
	value, found := l.blame(ctx, at, author)
	if l.Open && !author.Literal && !l.given.Any(func(n *tree.Node) bool { return found && n.Pos == value }) {
		// The values that cannot be read may set this, so nothing is reported.
		return report.Origin{Pos: l.Release.Pos, ThirdParty: true, Doubtful: true}
	}
	if !found {
		return inTemplate
	}
	origin.Pos = value
	if template.File != "" {
		origin.Pos.Via = &template.Pos
	}
	if l.root == nil {
		origin.Hint = "the template puts this value into YAML as it stands; change the value, or have the template quote it"
	}
	if author.Literal {
		origin.Key = &inTemplate
	}
	return origin
}

// readsSubchartValue reports whether one of the actions reads below the key of a dependency.
func (l *locator) readsSubchartValue(stack []sandbox.Place) bool {
	actions := actionsOf(stack)
	return slices.ContainsFunc(l.Chart.root.chart.Metadata.Dependencies, func(d *chartv2.Dependency) bool {
		return d != nil && strings.Contains(actions, ".Values."+cmp.Or(d.Alias, d.Name)+".")
	})
}

// explainSyntax returns a note for output that is not YAML. The template's line may look sound, and an action above have the wrong indent.
func (l *locator) explainSyntax(written *sandbox.Output, at tree.Pos) (string, tree.Pos) {
	if at.Line > 1 {
		end := l.offsetOf(at.Line-1, math.MaxInt32)
		if above := written.Author(max(end-1, 0), end); !above.Literal && len(above.Places) > 0 && above.Places[0].Source != nil {
			return "this is in the template's output, where the line before comes from here", placeOf(above.Places[0]).Pos
		}
	}
	return "this is in the template's output, which helm template --debug prints", tree.Pos{}
}

// ignored returns the codes that the document's own annotation silences.
func (l *locator) ignored() []code.Code {
	if l.root == nil {
		return nil
	}
	var codes []code.Code
	for _, silence := range loaddocument.Silences(l.root, report.Span{}, report.New()) {
		codes = append(codes, silence.Codes...)
	}
	return codes
}

// isTest reports whether only helm test makes the object, so that no deploy fails for it.
func (l *locator) isTest() bool {
	hook := l.root.Get("metadata", "annotations", "helm.sh/hook").Str()
	return strings.HasPrefix(hook, "test") && !strings.Contains(hook, ",")
}

// offsetOf returns the offset in the rendered template of a position in the document.
func (d document) offsetOf(line, column int32) int {
	offset := d.offset
	for text := range strings.Lines(d.text) {
		line--
		if line == 0 {
			characters := []rune(strings.TrimRight(text, "\r\n"))
			return offset + len(string(characters[:min(max(int(column)-1, 0), len(characters))]))
		}
		offset += len(text)
	}
	return offset
}

// lineAt returns a line of the document without its indentation.
func (d document) lineAt(number int32) string {
	lines := slices.Collect(strings.Lines(d.text))
	if number < 1 || int(number) > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[number-1])
}
