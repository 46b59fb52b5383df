package unused

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	chartvalues "github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// A chart that is built on a library, as app-template is, merges all its values and cannot be followed.
// A top-level key is still a typo if it is one edit from a default's, and no template has the word.

// shortestTypo keeps short keys out, since many of those are one edit apart.
const shortestTypo = 6

// checkSpelling checks the top-level keys of a chart's values, and those of its subcharts'. name is their path.
func checkSpelling(chart *chartv2.Chart, values *tree.Node, name string, log *report.Log) {
	subcharts := map[string]*chartv2.Chart{}
	defaults := slices.Collect(maps.Keys(chart.Values))
	for _, d := range dependencies(chart) {
		if d.chart == nil {
			return
		}
		subcharts[d.key] = d.chart
		if d.chart.Metadata.Type == "library" {
			defaults = slices.AppendSeq(defaults, maps.Keys(d.chart.Values))
		}
	}
	slices.Sort(defaults)
	for _, f := range values.Entries() {
		if sub := subcharts[f.Key]; sub != nil {
			checkSpelling(sub, f.Value, chartvalues.Join(name, f.Key), log)
			continue
		}
		if len(f.Key) < shortestTypo || len(f.Key) > maxString || !f.Value.IsSet() || slices.Contains(defaults, f.Key) {
			continue
		}
		meant := suggest.Closest(f.Key, defaults)
		if meant == "" || suggest.Distance(strings.ToLower(f.Key), strings.ToLower(meant)) > 1 || values.Get(meant) != nil {
			continue
		}
		isInTemplate := func(n *tree.Node) bool { return strings.Contains(n.Text, "."+f.Key) }
		if mentions(chart, f.Key) || values.Any(isInTemplate) {
			continue
		}
		hint := "did you mean " + chartvalues.Join(name, meant) + "?"
		maskSecret(f, hint, log)
		log.Warn(code.Unused, f.Pos, "the chart does not read the value %s", chartvalues.Join(name, f.Key)).SameAs(f.Key).Hint("%s", hint)
	}
}

// mentions reports whether a template or the schema of a chart, or of one below it, has a word.
func mentions(chart *chartv2.Chart, word string) bool {
	has := func(f *common.File) bool { return hasWord(f.Data, word) }
	below := func(sub *chartv2.Chart) bool { return mentions(sub, word) }
	return hasWord(chart.Schema, word) || slices.ContainsFunc(chart.Templates, has) || slices.ContainsFunc(chart.Dependencies(), below)
}

// hasWord reports whether a text has a word that no letter follows.
func hasWord(text []byte, word string) bool {
	for {
		_, rest, found := bytes.Cut(text, []byte(word))
		if !found {
			return false
		}
		if next, _ := utf8.DecodeRune(rest); !unicode.IsLetter(next) {
			return true
		}
		text = rest
	}
}
