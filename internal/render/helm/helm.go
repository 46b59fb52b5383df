// Package helm renders native Helm charts with Helm's own engine, and takes each finding in
// their objects back to the value or the template line that caused it.
package helm

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart"
	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/render/helm/unused"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxRunning bounds the templates that run at once, and with it the memory that runaway ones can take.
const maxRunning = 8

// Charts loads each chart of a compile once. It is safe for concurrent use.
type Charts struct {
	// Locks finds the vendored ones.
	Locks *lock.Finder

	valuesFiles memo.Map[location, valuesFile]
	names       memo.Map[location, string]
	generated   *report.Generated
	loaded      memo.Map[location, *Chart]
	running     chan struct{}

	mu   sync.Mutex
	uses []Use
}

type location struct {
	files load.Tree
	path  string
}

// NewCharts returns Charts that find vendored charts through locks, and name rendered texts in generated.
func NewCharts(locks *lock.Finder, generated *report.Generated) *Charts {
	return &Charts{Locks: locks, generated: generated, running: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxRunning))}
}

// Chart is a loaded chart with its subcharts. It is safe for concurrent use.
type Chart struct {
	// Name is that of Chart.yaml or, if that cannot be read, of its folder.
	Name string
	// Path is its folder or archive.
	Path string
	// Files are what a copy of it needs, with the dependencies that were found elsewhere under charts/.
	Files []output.File
	// LacksDependencies says that some are neither in charts/ nor vendored.
	LacksDependencies bool

	*session
	// root is nil if the chart could not be loaded.
	root    *part
	program sandbox.Program
	// faults keep the chart from rendering. log has what was found about its dependencies.
	faults []fault
	log    *report.Log

	mentioned func() []string
	defaults  func() *tree.Node
	usage     func() *unused.Usage
}

// fault is a mistake in a chart's own files.
type fault struct {
	code    code.Code
	at      place
	message string
}

// place is a position in a chart. In a third party's, File is a name to show, and no path.
type place struct {
	tree.Pos
	editable bool
}

// Native returns the chart in a folder or an archive. Its error says why there is none.
func (cs *Charts) Native(ctx context.Context, files load.Tree, path string) (*Chart, error) {
	info, err := files.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	if _, err := files.Stat(filepath.Join(path, "Chart.yaml")); err != nil && info.IsDir() {
		return nil, fmt.Errorf("%s has no Chart.yaml", path)
	}
	return cs.load(ctx, location{files, path}, func(l *loader) *part {
		if info.IsDir() {
			return l.folder(path)
		}
		return l.archiveAt(path)
	}), nil
}

// Name returns the name of a native chart, or "" where that cannot be read. Of a folder it reads only Chart.yaml.
func (cs *Charts) Name(ctx context.Context, files load.Tree, path string) string {
	return cs.names.Get(location{files, path}, func() string {
		if data, err := files.ReadFile(filepath.Join(path, "Chart.yaml"), parse.MaxFileSize); err == nil {
			p := part{files: []output.File{{Path: "Chart.yaml", Data: data}}}
			if name := p.readYAML("Chart.yaml", report.New()).Get("name").Str(); name != "" {
				return name
			}
		}
		if c, err := cs.Native(ctx, files, path); err == nil && c.root != nil {
			return c.Name
		}
		return ""
	})
}

// Vendored returns a third-party chart that a file in dir asks for, or nil once it has logged why it is not at hand.
func (cs *Charts) Vendored(ctx context.Context, files load.Tree, dir string, ref lock.Ref, at tree.Pos, log *report.Log) *Chart {
	archive := cs.Locks.Find(files, dir, ref, at, log)
	if archive == nil {
		return nil
	}
	return cs.load(ctx, location{files, archive.Path}, func(l *loader) *part { return l.archive(ref.Chart, archive.Data) })
}

// Release is one installation of a chart.
type Release struct {
	Name, Namespace string
	// Values are plain data, in which an unknown value is one that is supplied at install time. They may be nil.
	Values *tree.Node
	// Pos is where the findings go that are in a third party's files, and that no value caused.
	Pos        tree.Pos
	Kubernetes version.Target
	// CRDs are those that the cluster has by other means than this release.
	CRDs []*kube.Object
	// Trial says that nothing installs the chart so. If the chart refuses to go without values, it is then unchecked, not wrong.
	Trial bool
	// HasOtherValues says that the chart is also tried with a values file, so it need not render with its defaults.
	HasOtherValues bool
	Terms
}

// Terms are how Flux or Argo CD makes a release, where that differs from helm install.
type Terms struct {
	// Open says that it gets further values, which cannot be read. Only what its own values cause is then reported.
	Open bool
	// Floating says that the tool may pick another version of the chart, so errors are warnings.
	Floating bool
	// SkipSchema leaves values.schema.json out, and SkipDefaults the chart's own values.yaml.
	SkipSchema, SkipDefaults bool
}

// Rendering is what a chart gives for one release. Releases with the same input share one.
type Rendering struct {
	// Objects have each been checked on their own. Those of crds/ come first.
	Objects []*kube.Object
	// TemplatedCRDs are those among Objects that are not in crds/, and so belong to the release.
	TemplatedCRDs []*kube.Object
	// Incomplete says that objects may be missing.
	Incomplete bool
	// Findings holds what was found, for the caller to absorb.
	Findings *report.Log
}

// Render checks a release's values, and renders and checks its objects.
func (c *Chart) Render(ctx context.Context, release Release) *Rendering {
	r := c.newRenderer(release, c.capabilities(release))
	return c.renderings.Get(r.id, func() *Rendering { return kept(ctx, r, TemplateFlags{}, r.render) })
}

func (c *Chart) newRenderer(release Release, apis []string) *renderer {
	c.charts.record(c, release)
	r := &renderer{Chart: c, Release: release, apis: apis, texts: map[string]report.Locator{}}
	where := func(n *tree.Node) string { return fmt.Sprint(n.Pos.Public()) }
	r.id = digest(c.Path, r.inputs(release.Values), release.Pos.Public(), release.Trial, release.HasOtherValues, release.Terms, printValues(release.Values, where))
	return r
}

// CheckKubeVersion reports a release, at the given place, of a chart whose kubeVersion excludes the target.
func (c *Chart) CheckKubeVersion(target version.Target, release tree.Pos, log *report.Log) {
	if c.root != nil {
		wanted := shape.At[string]{Value: c.root.chart.Metadata.KubeVersion, Pos: c.root.metadata().At("kubeVersion")}
		chart.CheckKubeRange(c.Name, wanted, target, release, log)
	}
}

// CheckDependencies keeps output from being written while the chart lacks some. A check only counts them as unchecked.
func (c *Chart) CheckDependencies(at tree.Pos, log *report.Log) {
	if c.LacksDependencies {
		log.Error(code.NotVendored, at, "chart %s lacks some of its dependencies, so Helm cannot install it", c.Name).
			Hint("run slipway vendor, or helm dependency build").OnlyWhenActing()
	}
}

// Pos returns where a native chart begins: in its Chart.yaml, or at its archive.
func (c *Chart) Pos() tree.Pos {
	if strings.HasSuffix(c.Path, ".tgz") {
		return report.FileStart(c.Path)
	}
	return report.FileStart(filepath.Join(c.Path, "Chart.yaml"))
}

// ReportFaults logs what keeps the chart from rendering. A fault in a third party's files goes to the given place.
func (c *Chart) ReportFaults(release tree.Pos, log *report.Log) {
	r := renderer{Chart: c, Release: Release{Pos: release}, log: log}
	for _, f := range c.faults {
		r.add(diag.Error, f.code, f.at, "%s", f.message)
	}
}

// Incomplete reports whether some of the chart could not be read.
func (c *Chart) Incomplete() bool { return c.root == nil || len(c.faults) > 0 || c.LacksDependencies }

// IsLibrary reports whether the chart only lends templates to others.
func (c *Chart) IsLibrary() bool {
	return c.root != nil && strings.EqualFold(c.root.chart.Metadata.Type, "library")
}
