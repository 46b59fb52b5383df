package catalog

import (
	"math"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Collection is the objects of the input, and what else was met among its files.
type Collection struct {
	Charts []*Chart
	// Plain are the objects of no chart. PlainIncomplete says that a file of them could not be read.
	Plain           []*tree.Node
	PlainIncomplete bool
	Silences        []report.Silence
	// Sources are the files that the output is made from.
	Sources []*load.File
	// Files counts those that were read, and Skipped the documents that are neither Slipway's nor Kubernetes'.
	Files, Skipped int
	// Empty says that there is no document of Slipway's, and no object.
	Empty bool
}

// Chart is a Chart with its objects. Its Spans cover them too, and it is also Incomplete where a file could not be read.
type Chart struct {
	Declaration
	// Files are in order of path.
	Files []ChartFile
	// ReadFile returns a file of the chart's folder. It is nil for a chart from a Go program.
	ReadFile func(path string) ([]byte, error)

	// unjudged says that the Chart document is at fault, so its objects cannot be judged.
	unjudged bool
}

// ChartFile is a source file of a chart.
type ChartFile struct {
	// Path is from the chart's folder, with slashes.
	Path      string
	Documents []*tree.Node
}

// CollectOptions adjusts Collect.
type CollectOptions struct {
	// Data holds the real paths of further files that are data, such as the manifests of a release.
	Data []string
	// Built has the real paths of the files whose objects are checked as a root builds them, or as a cluster includes them.
	// Only their declarations are collected.
	Built map[string]bool
	// DeclarationsOnly leaves out all objects, and the faults of the files that cannot hide a cluster or a node profile.
	DeclarationsOnly bool
	// SkipForeign passes over the templates and other tools' data that a repository for Flux or Argo CD has.
	SkipForeign bool
}

type collector struct {
	Collection
	CollectOptions
	kinds  Kinds
	log    *report.Log
	charts map[*chartFolder]*Chart
	// isFleet says that the input declares a Cluster or a Chart.
	isFleet bool
}

// Collect gives each object to its chart or to the plain manifests, and reports the faults of the files' text.
func Collect(placed *Placed, declared *Declarations, opts CollectOptions, log *report.Log) *Collection {
	c := collector{CollectOptions: opts, kinds: placed.kinds, log: log, charts: map[*chartFolder]*Chart{}}
	c.isFleet = len(declared.Clusters) > 0 || len(declared.charts) > 0
	c.Empty = !declared.fromGo && len(placed.loader.NativeCharts) == 0
	if !opts.DeclarationsOnly {
		c.addCharts(declared.charts)
	}
	for _, f := range without(placed.files, opts.Data) {
		c.addFile(f)
	}
	for _, chart := range c.charts {
		slices.SortStableFunc(chart.Files, func(a, b ChartFile) int { return strings.Compare(a.Path, b.Path) })
	}
	if c.Empty && !log.Failed() {
		c.reportEmpty(placed.loader.Paths)
	}
	return &c.Collection
}

func (c *collector) addCharts(declared []declaredChart) {
	taken := names{}
	for _, d := range declared {
		if !taken.claim(d.Declaration, c.log) {
			continue
		}
		chart := &Chart{Declaration: d.Declaration, Files: d.files}
		chart.Spans = slices.Clone(d.Spans)
		c.Charts = append(c.Charts, chart)
		if d.folder == nil {
			c.addGoObjects(chart)
			continue
		}
		if d.Incomplete {
			chart.Spec = tree.NewUnknown("", d.Pos)
		}
		chart.ReadFile = d.folder.ReadFile
		chart.unjudged = d.Incomplete || d.folder.contested
		chart.Incomplete = chart.unjudged
		c.charts[d.folder] = chart
	}
}

func (c *collector) addGoObjects(chart *Chart) {
	for _, f := range chart.Files {
		for _, doc := range f.Documents {
			for _, span := range linesOf(doc) {
				chart.Spans = append(chart.Spans, span)
				c.Silences = append(c.Silences, document.Silences(doc, span, c.log)...)
			}
		}
	}
}

func (c *collector) addFile(f *file) {
	c.Files++
	if f.chart == nil && c.Built[f.Real] {
		c.Empty = false
		if !document.MentionsOurs(f.Text) {
			return
		}
		f = f.withOursAlone(c.kinds)
	}
	if c.SkipForeign && f.chart == nil && !f.Named && document.IsForeign(f.Text, f.Documents, f.Faults) && !f.holdsDamaged(c.kinds) {
		c.Skipped += max(len(f.Documents), 1)
		return
	}
	// In a fleet, such a file is likelier to be meant for one of Slipway's charts.
	if !c.isFleet && !f.Named && f.MentionsHeader() && document.IsTemplate(f.Text, f.Documents, f.Faults) {
		c.Empty = false
		c.log.Unchecked(report.FileStart(f.Name), f.Name, "it is a template for some other tool", "pipe its output to slipway check -")
		return
	}
	objects, declares := c.sortDocuments(f)
	if declares {
		c.Sources = append(c.Sources, f.File)
	}
	switch {
	case c.DeclarationsOnly && !f.mayHide(document.KindCluster) && !f.mayHide(document.KindNodeProfile):
		return
	case f.chart == nil && !f.Named && !f.MentionsHeader():
		// It is some other tool's file, such as a template or JSON with comments.
		c.log.AbsorbLeniently(f.Faults, code.Syntax)
		return
	}
	c.log.Absorb(f.Faults)
	if f.chart == nil {
		c.Plain = append(c.Plain, objects...)
		c.PlainIncomplete = c.PlainIncomplete || f.Incomplete()
	} else if chart := c.charts[f.chart]; chart != nil {
		c.addToChart(chart, f, objects, declares)
	}
}

func (f *file) holdsDamaged(kinds Kinds) bool {
	return slices.ContainsFunc(f.Documents, func(doc parse.Document) bool { return doc.Root.Get("spec") != nil && f.isDamaged(doc.Root, kinds) })
}

// withOursAlone returns the file without the documents that are neither Slipway's nor meant to be.
func (f *file) withOursAlone(kinds Kinds) *file {
	ours := *f
	ours.Documents = slices.DeleteFunc(slices.Clone(f.Documents), func(doc parse.Document) bool {
		isOurs := func(n *tree.Node) bool { return document.IsOurs(n) || f.isDamaged(n, kinds) }
		return !doc.Garbled && !slices.ContainsFunc(document.Expand(doc.Root), isOurs)
	})
	return &ours
}

func (c *collector) addToChart(chart *Chart, f *file, objects []*tree.Node, declares bool) {
	chart.Incomplete = chart.Incomplete || f.Incomplete()
	if !declares {
		chart.Spans = append(chart.Spans, report.Span{File: f.Name, First: 1, Last: math.MaxInt})
	} else {
		// The file may declare clusters too.
		for _, n := range objects {
			chart.Spans = append(chart.Spans, document.SpanOf(n))
		}
	}
	if len(objects) > 0 && !chart.unjudged {
		chart.Files = append(chart.Files, ChartFile{Path: f.pathInChart, Documents: objects})
		c.Sources = append(c.Sources, f.File)
	}
}

// sortDocuments returns the objects of a file, and whether it also declares something.
func (c *collector) sortDocuments(f *file) (objects []*tree.Node, declares bool) {
	for _, doc := range f.Documents {
		if f.skips(doc, c.kinds) {
			c.Skipped++
			continue
		}
		c.Empty = false
		c.Silences = append(c.Silences, document.Silences(doc.Root, doc.Span, c.log)...)
		hasDeclaration := false
		for _, n := range document.Expand(doc.Root) {
			switch {
			case document.IsDeclaration(n) || document.IsKustodians(n) || f.isDamaged(n, c.kinds):
				hasDeclaration = true
			case c.DeclarationsOnly:
			case doc.Unreadable():
				// A fault in the text would only be found again, in other words.
				objects = append(objects, tree.NewUnknown("", n.Pos))
			default:
				objects = append(objects, n)
			}
		}
		if hasDeclaration || !c.DeclarationsOnly {
			c.log.Absorb(doc.Faults)
		}
		declares = declares || hasDeclaration
	}
	return objects, declares
}

// skips reports whether a document is some other tool's.
func (f *file) skips(doc parse.Document, kinds Kinds) bool {
	root := doc.Root
	switch {
	case doc.Garbled || root.Tag == shape.TagIf || root.Tag == shape.TagEach:
		return false
	case document.IsOtherTool(root):
		return true
	case document.IsObject(root) || f.isDamaged(root, kinds):
		return false
	}
	// In a chart's folder, every other document is meant to be an object.
	return f.chart == nil || f.isKustomization()
}

func (c *collector) reportEmpty(paths []string) {
	at := report.FileStart(".")
	if len(paths) > 0 {
		at.File = paths[0]
	}
	finding := c.log.Error(code.NoInput, at, "found no Slipway document and no Kubernetes object").
		Hint("name the files or folders of a fleet, or start one with slipway init; Slipway's output is not read")
	if c.Skipped > 0 {
		finding.Note(tree.Pos{}, "%s had no apiVersion and kind, or belonged to another tool", display.Count(c.Skipped, "document"))
	}
}
