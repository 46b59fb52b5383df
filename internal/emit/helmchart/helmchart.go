// Package helmchart lays out a compiled chart as the files of a Helm chart.
package helmchart

import (
	"cmp"
	"context"
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/chart/expr"
	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Files returns the chart as Helm reads it, with paths from the chart's folder.
// The chart must have compiled without errors.
func Files(ctx context.Context, c *chart.Chart) []output.File {
	schema := c.Values.Schema()
	files := []output.File{
		{Path: "Chart.yaml", Data: c.Metadata().YAML()},
		{Path: "values.yaml", Data: c.Values.YAML()},
		{Path: "values.schema.json", Data: schema},
	}
	files = append(files, templateFiles(ctx, c, sha256.Sum256(schema))...)
	for _, sub := range c.Subcharts() {
		files = append(files, output.Under("charts/"+sub.Name, Files(ctx, sub))...)
	}
	return files
}

// printed is what one source file becomes.
type printed struct {
	template []byte
	crds     []byte
	helpers  expr.Helpers
}

// printedKey finds a file that an earlier compile has printed with the same types of values. Only
// an editor's compile has a cache, and it prints to learn a chart's size, which the rest of the chart hardly changes.
type printedKey struct {
	first  *tree.Node
	chart  string
	schema [sha256.Size]byte
}

// templateFiles returns what goes in templates/ and crds/.
func templateFiles(ctx context.Context, c *chart.Chart, schema [sha256.Size]byte) []output.File {
	all := parallel.Map(c.Templates, func(t *chart.Template) printed {
		return memo.Kept(ctx, printedKey{cmp.Or(t.Written...), c.Name, schema}, func() printed {
			template, helpers := expr.Template(c.Name, t.Documents)
			return printed{template: template, crds: joinDocuments(t.CRDs), helpers: helpers}
		})
	})

	var files []output.File
	var used expr.Helpers
	names := fileNames{}
	for i, p := range all {
		source := c.Templates[i].Path
		used |= p.helpers
		if len(p.template) > 0 {
			files = append(files, output.File{Path: names.take("templates", source), Data: p.template})
		}
		if len(p.crds) > 0 {
			files = append(files, output.File{Path: names.take("crds", path.Base(source)), Data: p.crds})
		}
	}

	notes, usedByNotes := expr.Notes(c.Name, c.Notes)
	if len(notes) > 0 {
		files = append(files, output.File{Path: "templates/NOTES.txt", Data: notes})
		used |= usedByNotes
	}

	// helm lint wants a templates folder, even in an umbrella chart with no objects of its own.
	helpers := expr.HelpersFile(c.Name, c.Lets, used)
	if len(helpers) > 0 || !slices.ContainsFunc(files, isTemplate) {
		files = append(files, output.File{Path: "templates/_helpers.tpl", Data: helpers})
	}
	return files
}

func isTemplate(f output.File) bool { return strings.HasPrefix(f.Path, "templates/") }

func joinDocuments(documents []*tree.Node) []byte {
	var text []byte
	for i, document := range documents {
		if i > 0 {
			text = append(text, "---\n"...)
		}
		text = append(text, document.YAML()...)
	}
	return text
}
