package helm

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmloader "helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/render/helm/unused"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxWeight bounds what a run must parse and copy, in bytes of plain text. Some files weigh more than their size.
const (
	maxWeight    = 24 << 20
	actionWeight = 64
	yamlWeight   = 6
	chartWeight  = 16 << 10
)

// loader loads one chart with its subcharts. It takes them one by one, where
// Helm's loader would take all at once, to know whose each file is.
type loader struct {
	*Chart
	ctx   context.Context
	files load.Tree
	// size, count and weight are what has been read so far.
	size          int64
	count, weight int
	depth         int
	// open holds the real paths of the folders that are being loaded.
	open []string
}

func (cs *Charts) newLoader(ctx context.Context, files load.Tree, path string) *loader {
	name := strings.TrimSuffix(filepath.Base(path), ".tgz")
	return &loader{Chart: &Chart{Name: name, Path: path, session: &session{charts: cs}, log: report.New()}, ctx: ctx, files: files}
}

func (l *loader) finish(root *part) *Chart {
	c := l.Chart
	c.root = root
	c.mentioned = sync.OnceValue(c.mentionedAPIs)
	if root != nil {
		c.Name = root.chart.Name()
		// Its rules have been applied. In a copy they might also match a dependency that was added.
		c.Files = slices.DeleteFunc(slices.Clone(root.files), func(f output.File) bool { return f.Path == ignore.HelmIgnore })
		c.usage = sync.OnceValue(func() *unused.Usage { return unused.Read(root.chart) })
		c.defaults = sync.OnceValue(root.editableDefaults)
	}
	return c
}

func (l *loader) fail(c code.Code, at place, format string, args ...any) {
	l.faults = append(l.faults, fault{code: c, at: at, message: fmt.Sprintf(format, args...)})
}

// part loads a chart from its files, or returns nil after a fault.
func (l *loader) part(p *part) *part {
	l.depth++
	defer func() { l.depth-- }()
	if l.depth > maxDepth {
		l.fail(code.Limit, p.startOf("Chart.yaml"), "charts are nested more than the limit of %d deep", maxDepth)
		return nil
	}
	own, subcharts := splitSubcharts(p.files)
	if !l.loadOwn(p, own) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		if !l.attach(p, l.subchart(p, name, subcharts[name])) {
			return nil
		}
	}
	if !l.addDependencies(p) || !l.withinWeight(p, p.weight) {
		return nil
	}
	return p
}

// splitSubcharts returns a chart's own files, and those of each entry of charts/.
func splitSubcharts(files []output.File) (own []*archive.BufferedFile, subcharts map[string][]output.File) {
	subcharts = map[string][]output.File{}
	for _, f := range files {
		inCharts, isSubchart := strings.CutPrefix(f.Path, "charts/")
		name, rest, _ := strings.Cut(inCharts, "/")
		switch {
		case !isSubchart || path.Ext(f.Path) == ".prov":
			own = append(own, &archive.BufferedFile{Name: f.Path, Data: f.Data})
		case !strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "."):
			subcharts[name] = append(subcharts[name], output.File{Path: rest, Data: f.Data})
		}
	}
	return own, subcharts
}

func (l *loader) subchart(parent *part, name string, files []output.File) *part {
	dir := parent.pathOf("charts/" + name)
	if path.Ext(name) == ".tgz" {
		return l.archive(dir, files[0].Data)
	}
	if files[0].Path == "" {
		l.fail(code.HelmChart, parent.startOf("charts/"+name), "Helm takes each file in charts/ for a chart; move this one, or list it in .helmignore")
		return nil
	}
	return l.part(&part{dir: dir, editable: parent.editable, files: files})
}

// attach reports whether there is a subchart to attach.
func (l *loader) attach(parent, sub *part) bool {
	if sub == nil {
		return false
	}
	parent.subparts = append(parent.subparts, sub)
	parent.chart.AddDependency(sub.chart)
	parent.weight += sub.weight * len(parent.keysOf(sub))
	return true
}

func (l *loader) withinWeight(p *part, weight int) bool {
	if weight > maxWeight {
		l.fail(code.Limit, p.startOf("Chart.yaml"), "with its subcharts and their aliases, the chart is past the limit of %d MiB of templates and values", maxWeight>>20)
	}
	return weight <= maxWeight
}

func weightOf(f *archive.BufferedFile) int {
	switch {
	case strings.HasPrefix(f.Name, "templates/"):
		return len(f.Data) + actionWeight*bytes.Count(f.Data, []byte("{{"))
	case slices.Contains([]string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", "values.yaml"}, f.Name):
		return yamlWeight * len(f.Data)
	case f.Name == "values.schema.json":
		return len(f.Data)
	}
	return 0
}

// loadOwn loads all but the subcharts, and reports whether Helm can.
func (l *loader) loadOwn(p *part, files []*archive.BufferedFile) bool {
	p.weight = chartWeight
	for _, f := range files {
		p.weight += weightOf(f)
		if p.editable && (weightOf(f) > 0 || strings.HasPrefix(f.Name, "crds/")) {
			_, _ = l.files.File(p.pathOf(f.Name)) // Only so that diagnostics can show its lines.
		}
	}
	l.weight += p.weight
	if !l.withinWeight(p, l.weight) {
		return false
	}
	p.metadata = sync.OnceValue(func() *tree.Node { return p.readYAML("Chart.yaml", report.New()) })
	p.schema = sync.OnceValue(func() *schema { return compileSchema(p.chart.Schema) })

	var err error
	p.chart, err = helmloader.LoadFiles(files)
	if err != nil {
		l.fail(code.HelmChart, p.placeOfLoadError(err), "Helm cannot load the chart: %v", err)
		return false
	}
	for _, template := range p.chart.Templates {
		// The engine passes over the other templates of a library.
		if p.chart.Metadata.Type != "library" || strings.HasPrefix(path.Base(template.Name), "_") {
			l.addTemplate(p, template)
		}
	}
	return true
}

func (l *loader) addTemplate(p *part, template *common.File) {
	source := &sandbox.Source{Name: p.pathOf(template.Name), Text: string(template.Data), Editable: p.editable}
	text, err := l.program.Add(source)
	if err != nil {
		l.fail(code.HelmTemplate, startOfLine(source, err.Line), "the template cannot be parsed: %s", err.Message)
	}
	p.sources = append(p.sources, source)
	p.rewritten = append(p.rewritten, &common.File{Name: template.Name, Data: []byte(text)})
}

// placeOfLoadError finds the line for an error of Helm's loader, which names only a file or a field.
func (p *part) placeOfLoadError(err error) place {
	if match := regexp.MustCompile(`^cannot load (\S+):`).FindStringSubmatch(err.Error()); match != nil {
		at := p.startOf(match[1])
		log := report.New()
		p.readYAML(match[1], log)
		if found := log.Diagnostics(report.Options{}); log.Failed() {
			at.Line = int32(found[len(found)-1].Line)
			at.Column = int32(found[len(found)-1].Column)
		}
		return at
	}
	field := regexp.MustCompile(`chart\.metadata\.(\w+)|(dependenc)`).FindStringSubmatch(err.Error())
	if field == nil || p.metadata() == nil {
		return p.startOf("Chart.yaml")
	}
	if field[2] != "" {
		return place{p.metadata().At("dependencies"), p.editable}
	}
	return place{p.metadata().At(field[1]), p.editable}
}
