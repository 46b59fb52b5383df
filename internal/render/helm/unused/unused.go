// Package unused finds the values that a native Helm chart cannot be reading.
//
// It follows the templates without rendering them: through both branches of each
// condition, with each expression standing for everything that it could be. A map
// that goes where it cannot be followed counts as used whole, so doubt means silence.
package unused

import (
	"maps"
	"slices"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
)

// Past any of these limits, the chart counts as reading all its values.
const (
	// maxSteps bounds time and memory. A step is about one node of a template.
	maxSteps = 5_000_000
	// maxPlaces bounds the paths that the chart knows of.
	maxPlaces = 200_000
	// maxDepth bounds the nesting of blocks, calls, data and subcharts.
	maxDepth = 500
	// maxParsed bounds the bytes of all distinct templates.
	maxParsed = 12 << 20
	// maxActions bounds one text before it is parsed, since the parser recurses on each nested block.
	maxActions = 20_000
)

// Usage is what a chart could read. It is safe for concurrent use.
type Usage struct {
	read  *analysis
	chart *chartv2.Chart
}

// Read analyses a chart as Helm's loader gives it, before its dependencies are processed. It leaves the chart unchanged.
func Read(chart *chartv2.Chart) *Usage {
	a := &analysis{
		places:    newPlaces(),
		subcharts: map[place]map[string]string{},
		templates: map[string][]*parse.Tree{},
		parsed:    map[string]*parse.Tree{},
		calls:     map[call]value{},
		active:    map[string]int{},
		offered:   map[string]bool{},
		seenFiles: map[*common.File]bool{},
	}
	a.addChart(chart, chart.Name(), chart.Name(), top)
	for _, m := range a.manifests {
		a.execute(m.tree, value{m.context}, unknown())
	}
	a.followTexts()
	return &Usage{read: a, chart: chart}
}

// analysis is the state of one pass over a chart.
type analysis struct {
	places
	// subcharts holds the names of each chart's subcharts, by their key in its values: the alias, if there is one.
	subcharts map[place]map[string]string
	manifests []manifest
	// incomplete says that a dependency is missing, which may define any template.
	incomplete bool

	// templates holds every definition of each name: which one wins depends on the subcharts that are enabled.
	templates map[string][]*parse.Tree
	parsed    map[string]*parse.Tree
	// calls holds the output of the calls so far, and active counts those under way by name.
	calls  map[call]value
	active map[string]int

	// texts may go to tpl, in any of the scopes. offered is the same texts as a set.
	texts     []string
	offered   map[string]bool
	scopes    []scope
	seenFiles map[*common.File]bool

	steps, depth, parsedBytes int
}

// fork returns an analysis that goes on from this one, and leaves it unchanged.
func (a *analysis) fork() *analysis {
	return &analysis{
		places:     a.clone(),
		subcharts:  a.subcharts,
		incomplete: a.incomplete,
		templates:  maps.Clone(a.templates),
		parsed:     maps.Clone(a.parsed),
		calls:      map[call]value{},
		active:     map[string]int{},
		texts:      slices.Clone(a.texts),
		offered:    maps.Clone(a.offered),
		seenFiles:  maps.Clone(a.seenFiles),
		scopes:     slices.Clone(a.scopes),
	}
}

// spend counts work, and reports whether it may go on.
func (a *analysis) spend(steps int) bool {
	a.steps += steps
	return !a.gaveUp()
}

func (a *analysis) giveUp() { a.steps += maxSteps + 1 }

func (a *analysis) gaveUp() bool { return a.steps > maxSteps || len(a.at) > maxPlaces }

// enter begins a nested step, and reports whether it may go on. If so, leave must follow.
func (a *analysis) enter() bool {
	if a.depth >= maxDepth {
		a.giveUp()
	}
	if !a.spend(1) {
		return false
	}
	a.depth++
	return true
}

func (a *analysis) leave() { a.depth-- }
