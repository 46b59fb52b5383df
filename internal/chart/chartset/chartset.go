// Package chartset compiles the charts of a fleet, each after its subcharts, and finds them by name.
package chartset

import (
	"context"
	"maps"
	"slices"

	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
)

// Set is the compiled charts of a fleet. It is safe for concurrent use.
type Set struct {
	// Charts are in order of name.
	Charts []*chart.Chart

	names     []string
	spellings *suggest.Words
	byName    map[string]*entry
	// incomplete says that a Chart may be in a document that could not be read.
	incomplete bool
}

type entry struct {
	source chart.Source
	chart  *chart.Chart
	// compiling is true while the chart's subcharts are being compiled.
	compiling bool
}

// Compile checks each chart with its defaults. If the sources are incomplete, a name that matches none is not reported.
func Compile(ctx context.Context, sources []*catalog.Chart, incomplete bool, log *report.Log) *Set {
	s := &Set{byName: map[string]*entry{}, incomplete: incomplete}
	for _, source := range sources {
		s.byName[source.Name] = &entry{source: sourceOf(source)}
	}
	s.names = slices.Sorted(maps.Keys(s.byName))
	s.spellings = suggest.Among(func() []string { return s.names })

	// A chart without dependencies needs no other, so those compile side by side.
	parallel.Each(len(s.names), func(i int) {
		if e := s.byName[s.names[i]]; !e.source.Spec.Get("dependencies").IsSet() {
			s.compile(ctx, e, log)
		}
	})
	for _, name := range s.names {
		s.Charts = append(s.Charts, s.compile(ctx, s.byName[name], log))
	}
	return s
}

func sourceOf(c *catalog.Chart) chart.Source {
	source := chart.Source{Name: c.Name, Pos: c.Pos, Spec: c.Spec, ReadFile: c.ReadFile, Incomplete: c.Incomplete}
	for _, f := range c.Files {
		source.Files = append(source.Files, chart.File(f))
	}
	return source
}

func (s *Set) compile(ctx context.Context, e *entry, log *report.Log) *chart.Chart {
	if e.chart != nil {
		return e.chart
	}
	subchart := func(name shape.At[string]) *chart.Chart {
		found := s.find(name, log)
		if found == nil {
			return nil
		}
		if found.compiling {
			log.Error(code.Cycle, name.Pos, "chart %s would contain itself", name.Value)
			return nil
		}
		return s.compile(ctx, found, log)
	}
	e.compiling = true
	e.chart = chart.Compile(ctx, e.source, subchart, log)
	e.compiling = false
	return e.chart
}

// Has reports whether there is a chart of a name.
func (s *Set) Has(name string) bool { return s.byName[name] != nil }

// Find returns the chart that a release names, or nil once it has reported why there is none.
func (s *Set) Find(name shape.At[string], log *report.Log) *chart.Chart {
	if found := s.find(name, log); found != nil {
		return found.chart
	}
	return nil
}

func (s *Set) find(name shape.At[string], log *report.Log) *entry {
	found := s.byName[name.Value]
	if found == nil && !s.incomplete {
		log.Error(code.UnknownName, name.Pos, "there is no Chart %s", name.Value).
			Hint("add its folder to the paths given; a third-party chart needs repository and version").
			Hint("%s", s.spellings.Hint(name.Value))
	}
	return found
}

// WithSubcharts returns the charts of these names and all that are built inside them, each once.
func (s *Set) WithSubcharts(names []string) []*chart.Chart {
	var charts []*chart.Chart
	seen := map[*chart.Chart]bool{}
	var add func(*chart.Chart)
	add = func(c *chart.Chart) {
		if seen[c] {
			return
		}
		seen[c] = true
		charts = append(charts, c)
		for _, sub := range c.Subcharts() {
			add(sub)
		}
	}
	for _, name := range names {
		if found := s.byName[name]; found != nil {
			add(found.chart)
		}
	}
	return charts
}
