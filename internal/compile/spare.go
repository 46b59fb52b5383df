package compile

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
)

// spare tells what a repository that Flux or Argo CD deploys has besides: what is switched off, templates and fixtures.
// No deploy fails for those. Whatever else nothing applies may be applied by hand, and keeps its findings.
type spare struct {
	files *load.Loader
	// used has the real paths of all that is deployed.
	used map[string]bool
	// applied has those of the folders in which whatever is not used is switched off.
	applied map[string]bool
	// near has those that hold anything which is deployed, and charts those of the charts that are only tried with their defaults.
	near, charts map[string]bool
	// sources has the names of the files with the version of a chart that is deployed.
	sources map[string]bool
	// entries are by path.
	entries map[string]*entry.Entry
	// input has the files of the input by name.
	input map[string]load.Entry
	// isCutShort says that an error hides part of what is deployed.
	isCutShort bool
}

// findSpare returns nil where nothing is known to be deployed. included are what Clusters come to.
func (s *source) findSpare(included []*entry.Followed, opts Options) *spare {
	live := slices.Clone(included)
	p := &spare{
		files:   s.files,
		used:    s.overlays.includes.Files(),
		applied: map[string]bool{},
		near:    map[string]bool{},
		charts:  map[string]bool{},
		sources: map[string]bool{},
		entries: map[string]*entry.Entry{},
		input:   map[string]load.Entry{},
	}
	for _, e := range s.entries {
		p.entries[e.Path] = e
		if !e.IsFragment() {
			live = append(live, e.Followed)
		}
	}
	if len(live) == 0 {
		return nil
	}
	p.isCutShort = slices.ContainsFunc(live, (*entry.Followed).IsCutShort)
	mayHide := slices.ContainsFunc(live, (*entry.Followed).MayApplyMore)
	for _, followed := range live {
		maps.Copy(p.used, followed.Files())
		for _, folder := range followed.Folders(!mayHide) {
			p.applied[folder] = true
		}
		for _, a := range followed.Appliers {
			p.sources[a.Version.At().File] = true
		}
		for _, folder := range followed.Folders(true) {
			p.near[folder] = true
		}
	}
	for _, chart := range s.files.NativeCharts {
		p.charts[chart.Tree().RealPath(chart.Path)] = len(opts.Values) == 0
	}
	for _, e := range s.overlays.entries {
		p.input[e.Name] = e
	}
	return p
}

const (
	switchedOff = "nothing applies it"
	spareRemedy = "name a file that nothing applies, to check it"
	guessRemedy = "add the Application that installs a chart of Applications"
)

// dropGuessedWarnings drops those of the entries whose values are a guess. It comes before they are located, which costs renders.
func (p *spare) dropGuessedWarnings(opts Options, log *report.Log) {
	if p == nil || opts.Acting {
		return
	}
	log.Review(func(f report.Reviewed) report.Ruling {
		if e := p.entryOf(f.Cluster); e != nil && e.IsGuess && f.Severity == diag.Warning {
			return report.Ruling{Why: "no Application installs the chart this way, so its warnings are left out", Remedy: guessRemedy, File: e.Path}
		}
		return report.Ruling{}
	})
}

// review gives the findings in spare files their due. A command that acts has none of those.
func (p *spare) review(opts Options, log *report.Log) {
	if p == nil || opts.Acting {
		return
	}
	newer := map[string]report.Pos{}
	log.Review(func(f report.Reviewed) report.Ruling {
		e := p.entryOf(f.Cluster)
		if ruling := p.rule(f, e); ruling != (report.Ruling{}) || e == nil {
			return ruling
		}
		// The entry's version is only assumed. One finding is enough to say so.
		if f.Code == code.KubeNewer && f.Severity == diag.Warning && opts.Kubernetes.Assumed {
			if first, again := newer[e.Path]; again && first.Public() != f.At.Public() {
				return report.Ruling{Why: "it needs a later version of Kubernetes than the assumed one", Remedy: "name the version of Kubernetes with --kube-version"}
			}
			newer[e.Path] = f.At
		}
		return report.Ruling{}
	})
}

func (p *spare) entryOf(cluster string) *entry.Entry {
	path, _, _ := strings.Cut(cluster, " to ")
	if e := p.entries[cluster]; e != nil {
		return e
	}
	return p.entries[path]
}

// needsContext has the codes of what a patch or a neighbour may have put right while a file was in use.
var needsContext = []code.Code{code.FluxPath, code.ArgoPath, code.KustomizePath, code.KustomizeInvalid, code.KubeRequired, code.Required}

// needsValues has the codes of what a chart's defaults may cause, where the tool always gives it values.
var needsValues = []code.Code{code.HelmRender, code.KubeRequired, code.KubeName, code.IRSA, code.Image}

// rule judges a finding of an entry, or of no cluster where e is nil.
func (p *spare) rule(f report.Reviewed, e *entry.Entry) report.Ruling {
	file := p.input[f.At.File]
	real := p.files.Home().RealPath(f.At.File)
	if file.File != nil {
		real = file.Real
	}
	isDoubtful := f.Severity == diag.Warning || slices.Contains(needsContext, f.Code)
	switch {
	case e != nil && e.IsGuess:
		return report.Ruling{Why: "no Application installs the chart as in " + e.Path}
	case e != nil && !e.IsFragment(), e == nil && (f.Cluster != "" || p.used[real]):
		return report.Ruling{}
	case real == "" || file.Named || file.File != nil && document.MentionsOurs(file.Text):
		return report.Ruling{}
	case p.isTemplate(f):
		return report.Ruling{Why: "it looks like a template or a sample, and " + switchedOff, Remedy: spareRemedy}
	case e == nil && isWithin(p.charts, real) && slices.Contains(needsValues, f.Code):
		return report.Ruling{Why: "the chart needs values, and nothing at hand installs it", Remedy: "give it values with --values FILE"}
	case e == nil && f.Code == code.KubeRequired && isWithin(p.near, real):
		return report.Ruling{Why: "a patch may complete it, and " + switchedOff, Remedy: spareRemedy}
	case p.isCutShort && isDoubtful && (e != nil || isWithin(p.near, real)):
		return report.Ruling{Why: "an error hides whether and how it is applied", Remedy: "fix the errors"}
	case e != nil && !e.IsUnlisted() && !isWithin(p.applied, e.RealPath()), e == nil && !isWithin(p.applied, real):
		return report.Ruling{}
	case isDoubtful:
		return report.Ruling{Why: switchedOff, Remedy: spareRemedy}
	}
	return report.Ruling{Why: switchedOff}
}

// isIdle reports whether a place is in a file that is switched off or is a sample, and that no applier takes its chart from.
func (p *spare) isIdle(at report.Pos) bool {
	if p == nil || p.input[at.File].File == nil || p.sources[at.File] {
		return false
	}
	return p.rule(report.Reviewed{Severity: diag.Warning, At: at}, nil).Remedy != ""
}

func isWithin(folders map[string]bool, path string) bool {
	for ; !folders[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

var (
	// samplePath matches the folders and files that people keep templates and test data in. A chart's templates/ is none.
	samplePath = regexp.MustCompile(`(?i)(^|/)(tests?|testdata|fixtures?|examples?|samples?|docs?|boilerplate|skeleton|scaffolds?|archived?)/|[-_./](template|tmpl|example|sample)([-_.][^/]*)?(/|$)`)
	// blank matches what stands for a value that someone fills in: {name}, {{ name }}, <name>, __NAME__, %NAME% or $NAME.
	blank = regexp.MustCompile(`\{\{|\{\w+\}|<[\w .-]+>|__\w+__|%\w+%|\$\(?[A-Z_]{2}`)
	// capitals matches such a word where only lower case can stand.
	capitals = regexp.MustCompile(`:.*\b[A-Z][A-Z_]{3,}\b`)
)

func (p *spare) isTemplate(f report.Reviewed) bool {
	line, _ := p.files.Line(f.At.File, int(f.At.Line))
	inChart := strings.Contains(filepath.ToSlash(f.At.File), "/templates/") && p.input[f.At.File].File == nil
	if !inChart && blank.MatchString(line) || f.Code == code.KubeName && capitals.MatchString(line) {
		return true
	}
	// What the user named is meant, whatever it is called.
	for _, given := range p.files.Paths {
		if below, err := filepath.Rel(given, f.At.File); err == nil && filepath.IsLocal(below) {
			return samplePath.MatchString(filepath.ToSlash(below))
		}
	}
	return false
}
