package helm

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// part is one chart among a chart and its subcharts.
type part struct {
	// dir is its folder or, for a third party's, a name to show in its place.
	dir      string
	editable bool
	// files are all that it holds, subcharts included, by slash-separated path.
	files []output.File

	// chart is as Helm loads it. rewritten takes the place of its templates in a run.
	chart     *chartv2.Chart
	rewritten []*common.File
	sources   []*sandbox.Source
	subparts  []*part
	// weight is the bytes that a run parses and copies for it: an alias repeats a subchart.
	weight int

	metadata func() *tree.Node
	schema   func() *schema
}

func (p *part) pathOf(file string) string { return filepath.Join(p.dir, filepath.FromSlash(file)) }

func (p *part) startOf(file string) place { return place{report.FileStart(p.pathOf(file)), p.editable} }

func (p *part) file(path string) []byte {
	if i := slices.IndexFunc(p.files, func(f output.File) bool { return f.Path == path }); i >= 0 {
		return p.files[i].Data
	}
	return nil
}

// readYAML returns a file's documents laid over each other, with their positions, or nil.
func (p *part) readYAML(file string, log *report.Log) *tree.Node {
	text, ok := parse.Decode(p.pathOf(file), p.file(file), log)
	if !ok {
		return nil
	}
	var merged *tree.Node
	for _, doc := range parse.Kubectl(context.Background(), p.pathOf(file), text, log) {
		merged = values.Overlay(merged, doc.Root.WithKubeKeys(report.New()))
	}
	return merged
}

// instance returns a copy of the chart that one run may change.
func (p *part) instance(parts map[*common.File]*part) *chartv2.Chart {
	c := *p.chart
	c.Templates = p.rewritten
	c.Metadata = new(*p.chart.Metadata)
	c.Metadata.Dependencies = slices.Clone(c.Metadata.Dependencies)
	for i, d := range c.Metadata.Dependencies {
		c.Metadata.Dependencies[i] = new(*d)
	}
	c.SetDependencies()
	for _, sub := range p.subparts {
		c.AddDependency(sub.instance(parts))
	}
	// Helm copies a chart for each alias, and the copies still share this file.
	parts[c.Raw[0]] = p
	return &c
}

// keysOf returns the keys under which the values of a subchart stand.
func (p *part) keysOf(sub *part) []string {
	var keys []string
	for _, d := range p.chart.Metadata.Dependencies {
		if d.Name == sub.chart.Name() {
			keys = append(keys, cmp.Or(d.Alias, d.Name))
		}
	}
	if keys == nil {
		return []string{sub.chart.Name()}
	}
	return keys
}

// editableDefaults returns the default values that the user can edit, with those of subcharts under their keys.
func (p *part) editableDefaults() *tree.Node {
	defaults := tree.NewMap(tree.Pos{})
	if !p.editable {
		return defaults
	}
	for _, sub := range p.subparts {
		inner := sub.editableDefaults()
		for _, key := range p.keysOf(sub) {
			defaults.Set(key, inner)
		}
	}
	return values.Overlay(defaults, p.readYAML("values.yaml", report.New()))
}

// each visits the part and all below it.
func (p *part) each(visit func(*part)) {
	visit(p)
	for _, sub := range p.subparts {
		sub.each(visit)
	}
}

// placeOf returns an offset in a template as a position, which reaches to the end of its action or word.
func placeOf(at sandbox.Place) place {
	text := at.Source.Text
	offset := min(at.Offset, len(text))
	before := text[:offset]
	line, _, _ := strings.Cut(text[offset:], "\n")
	length := strings.IndexAny(line, " :,]}")
	if strings.LastIndex(before, "{{") > strings.LastIndex(before, "}}") {
		length = strings.Index(line, "}}")
	}
	if length >= 0 {
		line = line[:length]
	}
	pos := tree.Pos{File: at.Source.Name}
	pos.Line = int32(1 + strings.Count(before, "\n"))
	pos.Column = int32(1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]))
	pos.EndLine = pos.Line
	pos.EndColumn = pos.Column + int32(max(1, utf8.RuneCountInString(strings.TrimRight(line, " -\r"))))
	return place{pos, at.Source.Editable}
}

// startOfLine returns the place of the first word on a line of a template.
func startOfLine(source *sandbox.Source, number int) place {
	offset := 0
	for line := range strings.Lines(source.Text) {
		number--
		if number == 0 {
			return placeOf(sandbox.Place{Source: source, Offset: offset + len(line) - len(strings.TrimLeft(line, " \t"))})
		}
		offset += len(line)
	}
	return placeOf(sandbox.Place{Source: source, Offset: len(strings.TrimRight(source.Text, "\n"))})
}
