package helm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// TemplateFlags are those of helm template.
type TemplateFlags struct {
	IncludeCRDs, SkipTests, NoHooks bool
	APIVersions                     []string
}

// Printed is what helm template prints, for a tool that goes on to change it. No object has been checked, since a patch may complete it.
type Printed struct {
	Documents []PrintedDocument
	// Unknown has the positions of the values that come from chance or the clock, with the name that each has as an unknown value.
	Unknown map[tree.Pos]string
	// Incomplete says that objects may be missing.
	Incomplete bool
	// Findings holds what was found, for the caller to absorb.
	Findings *report.Log
}

// PrintedDocument is a document of a template, or a file of crds/. A finding in its objects is taken back to its source.
type PrintedDocument struct {
	Text    string
	Objects []*tree.Node
	// InCRDs says that it is a file of crds/.
	InCRDs bool
}

// Template checks a release's values, and renders the chart as helm template does. Releases with the same input share the result.
func (c *Chart) Template(ctx context.Context, release Release, flags TemplateFlags) *Printed {
	r := c.newRenderer(release, slices.Concat(c.capabilities(release), flags.APIVersions))
	return c.printings.Get(digest(r.id, flags), func() *Printed {
		printed := *kept(ctx, r, flags, func(ctx context.Context) *Printed { return r.print(ctx, flags) })
		if release.Floating {
			printed.Findings = printed.Findings.Softened()
		}
		return &printed
	})
}

// Objects returns those of all documents, in which what comes from chance or an external value is unknown.
func (p *Printed) Objects() []*tree.Node {
	var objects []*tree.Node
	for _, d := range p.Documents {
		for _, n := range d.Objects {
			objects = append(objects, WithUnknowns(n, p.Unknown))
		}
	}
	return objects
}

// Split returns the documents for which first holds, and the others.
func (p *Printed) Split(first func(PrintedDocument) bool) (*Printed, *Printed) {
	taken := &Printed{Unknown: p.Unknown, Incomplete: p.Incomplete}
	rest := &Printed{Unknown: p.Unknown, Incomplete: p.Incomplete}
	for _, d := range p.Documents {
		if first(d) {
			taken.Documents = append(taken.Documents, d)
		} else {
			rest.Documents = append(rest.Documents, d)
		}
	}
	return taken, rest
}

// WithUnknowns returns a tree with an unknown value at each of the positions, which Printed.Unknown has.
func WithUnknowns(n *tree.Node, unknown map[tree.Pos]string) *tree.Node {
	if len(unknown) == 0 {
		return n
	}
	written := n.Pos
	written.Via = nil
	if name, found := unknown[written]; found {
		return tree.NewUnknown(name, n.Pos)
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return WithUnknowns(child, unknown) })
}

// Mentions reports whether a template of the chart or of a subchart has one of the texts.
func (c *Chart) Mentions(texts ...string) bool {
	found := false
	if c.root != nil {
		c.root.each(func(p *part) {
			for _, source := range p.sources {
				found = found || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(source.Text, text) })
			}
		})
	}
	return found
}

func (r *renderer) print(ctx context.Context, flags TemplateFlags) *Printed {
	first, second := r.run(ctx)
	printed := &Printed{Unknown: map[tree.Pos]string{}, Incomplete: true, Findings: r.log}
	if first == nil || !r.withinLimits(first) {
		return printed
	}
	if flags.IncludeCRDs {
		printed.Documents = r.printCRDs(ctx, first)
	}
	for _, template := range slices.Sorted(maps.Keys(first.files)) {
		if !strings.HasSuffix(template, "NOTES.txt") {
			r.printTemplate(ctx, split(template, first.files[template]), split(template, second.files[template]), flags, printed)
		}
	}
	printed.Incomplete = r.out.Incomplete || len(second.files) != len(first.files)
	return printed
}

func (r *renderer) printCRDs(ctx context.Context, o *outcome) []PrintedDocument {
	var documents []PrintedDocument
	r.eachCRDFile(ctx, o, func(file *common.File, parsed *parsedCRDs) {
		if parsed.Incomplete {
			r.log.Absorb(parsed.findings)
			r.out.Incomplete = true
		}
		d := PrintedDocument{Text: string(file.Data), InCRDs: true}
		for _, crd := range parsed.Objects {
			d.Objects = append(d.Objects, crd.Node)
		}
		documents = append(documents, d)
	})
	return documents
}

// printTemplate adds the documents of one template. others are the same from the second run.
func (r *renderer) printTemplate(ctx context.Context, documents, others []document, flags TemplateFlags, to *Printed) {
	if len(documents) != len(others) {
		// Which objects there are depends on what is unknown.
		r.out.Incomplete = true
		return
	}
	for i, d := range documents {
		objects := r.readDocument(ctx, d, d)
		if len(objects) == 0 || flags.leaveOut(objects[0]) {
			continue
		}
		to.Documents = append(to.Documents, PrintedDocument{Text: d.text, Objects: objects})
		if others[i].text == d.text {
			continue
		}
		name := objects[0].Pos.File
		compared := withDifferencesUnknown(d.parse(ctx, name, report.New()), others[i].parse(ctx, name, report.New()), r.unknownName())
		compared.Walk(func(n *tree.Node) {
			if n.Is(tree.Unknown) {
				to.Unknown[n.Pos] = n.Text
			}
		})
	}
}

func (f TemplateFlags) leaveOut(object *tree.Node) bool {
	hook := object.Get("metadata", "annotations", "helm.sh/hook")
	isTest := func(event string) bool {
		return slices.Contains([]string{"test", "test-success"}, strings.TrimSpace(event))
	}
	return f.NoHooks && hook != nil || f.SkipTests && slices.ContainsFunc(strings.Split(strings.ToLower(hook.Str()), ","), isTest)
}

// File returns one of the chart's files, by its slash-separated path, and whether it is there.
func (c *Chart) File(path string) ([]byte, bool) {
	for _, f := range c.Files {
		if f.Path == path {
			return f.Data, true
		}
	}
	return nil, false
}

// CheckReleaseName reports a name that Helm refuses.
func CheckReleaseName(name string, at tree.Pos, log *report.Log) {
	if chartutil.ValidateReleaseName(name) != nil {
		log.Error(code.Invalid, at, "Helm does not take %q as the name of a release", name).
			Hint("use at most 53 lower-case letters, digits, dashes and dots")
	}
}

// VersionLabel returns a label of a rendered object that would be invalid if the chart's version had build metadata, or nil.
func (c *Chart) VersionLabel(object *tree.Node) *tree.Node {
	version := c.Version().Str()
	for _, f := range object.Get("metadata", "labels").Entries() {
		// The application's version is often the same text.
		isCharts := strings.Contains(strings.ToLower(f.Key), "chart") || version != c.root.metadata().Get("appVersion").Str()
		if version != "" && strings.HasSuffix(f.Value.Str(), version) && isCharts && c.Mentions(".Chart.Version") && !c.Mentions(`"+"`, "`+`") {
			return f.Value
		}
	}
	return nil
}
