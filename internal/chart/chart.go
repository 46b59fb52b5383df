// Package chart compiles the source of a chart, and evaluates it for a release.
// Package helmchart writes a compiled chart as Helm's files.
package chart

import (
	"context"
	"strings"
	"unicode"

	"github.com/slipway/slipway/internal/chart/expr"
	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// MaxFileSize is Helm's limit for one file of a chart, in bytes.
const MaxFileSize = 5 << 20

// Source is a Chart document and the files that belong to it.
type Source struct {
	Name string
	Pos  tree.Pos
	Spec *tree.Node
	// ReadFile returns a file of the chart's folder, for !file. It is nil where the chart has no folder.
	ReadFile func(path string) ([]byte, error)
	Files    []File
	// Incomplete says that a file of the chart could not be read.
	Incomplete bool
}

// File is a source file of a chart.
type File struct {
	// Path is from the chart's folder, with slashes.
	Path      string
	Documents []*tree.Node
}

// Chart is a compiled chart. It never changes, so it is safe for concurrent use.
type Chart struct {
	Name   string
	Pos    tree.Pos
	Values *values.Table
	Lets   []*expr.Let
	// Notes is what Helm prints after an install, or nil.
	Notes     expr.Node
	Templates []*Template
	// Defaults is what the chart gives with no values set, as a release of its own name.
	Defaults *Rendering

	spec Spec
	// specNode is the tree that spec was decoded from.
	specNode  *tree.Node
	documents []*compiledDocument
	subcharts []subchart
	// nested counts the charts inside this one, at any depth.
	nested     int
	incomplete bool
	// baseline is the evaluation with the defaults. A release reuses the parts that its values do not reach.
	baseline evaluation
}

// Template is the compiled documents of one source file.
type Template struct {
	// Path is the source file's.
	Path      string
	Documents []*expr.Document
	// Written are the trees that it was compiled from.
	Written []*tree.Node
	// CRDs are the definitions that have no tags. Helm installs them from crds/.
	CRDs []*tree.Node
}

// Finder returns a chart of the fleet, or nil once it has reported why there is none.
type Finder func(name shape.At[string]) *Chart

// Compile checks a chart and evaluates its defaults. find gives the charts that it depends on.
// Once ctx is done it skips the remaining documents, and the result is only good to discard.
func Compile(ctx context.Context, src Source, find Finder, log *report.Log) *Chart {
	c := &Chart{Name: src.Name, Pos: src.Pos, incomplete: src.Incomplete}
	c.spec, c.specNode = readSpec(src.Spec, log)
	dependencies := c.linkDependencies(find, log)
	c.Values = values.Declare(c.Name, c.spec.Values, dependencies, log)

	templateLog := log.Part()
	c.compileTemplates(ctx, src, templateLog)
	c.Values.Solve(c.incomplete || templateLog.Failed(), log)
	c.checkConditions(log)

	c.renderDefaults(ctx, log)
	return c
}

func (c *Chart) renderDefaults(ctx context.Context, log *report.Log) {
	release := Release{
		Name:      tree.NewString(asReleaseName(c.Name), tree.Pos{}),
		Namespace: tree.NewString("default", tree.Pos{}),
	}
	log = log.Hinting("a chart must work with its defaults; if every release is to set this value, declare it !required")
	r := &renderer{release: release, log: log}
	c.baseline = r.render(ctx, c, scope{name: c.Name})
	c.Defaults = &r.out
}

// asReleaseName turns a chart's name, such as My_App, into one that Helm takes for a release.
func asReleaseName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '.' {
			return '-'
		}
		return unicode.ToLower(r)
	}, name)
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// isAlias reports whether Helm takes s as the alias of a dependency.
func isAlias(s string) bool { return s != "" && strings.Trim(s, letters+"0123456789_-") == "" }

// isName reports whether s is a letter, then letters, digits, _ and -.
func isName(s string) bool { return isAlias(s) && strings.Contains(letters, s[:1]) }

// Versions returns the chart's version and its appVersion, which may be empty.
func (c *Chart) Versions() []string { return []string{c.spec.Version.Value, c.spec.AppVersion.Value} }
