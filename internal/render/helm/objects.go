package helm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart"
	loaddocument "github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The limits on what a chart renders to. They are those of a file, and far above the 1 MiB that Helm can store compressed.
const (
	maxOutput  = parse.MaxFileSize
	maxEntries = 1_000_000
)

// document is one document of a rendered template.
type document struct {
	// template is the engine's name for the file. index counts the documents before, and offset the bytes.
	template      string
	index, offset int
	text          string
}

// split cuts a rendered template into documents, as Helm does.
func split(template, text string) []document {
	var documents []document
	start := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	for from := start; from < len(text); {
		end := separatorIn(text, from, from == start)
		if body := strings.TrimLeftFunc(text[from:end], unicode.IsSpace); body != "" {
			documents = append(documents, document{template: template, index: len(documents), offset: end - len(body), text: body})
		}
		from = min(end+len(separator), len(text))
	}
	return documents
}

const separator = "---"

// separatorIn returns where the next line that begins with the separator does, or the end of the text. atLineStart says that from is such a place.
func separatorIn(text string, from int, atLineStart bool) int {
	if atLineStart && strings.HasPrefix(text[from:], separator) {
		return from
	}
	if i := strings.Index(text[from:], "\n"+separator); i >= 0 {
		return from + i + 1
	}
	return len(text)
}

// parse returns the document under a file name, or nil if it is empty or has a fault.
func (d document) parse(ctx context.Context, name string, log *report.Log) *tree.Node {
	log = log.Part()
	// Helm adds the newline when it joins the documents again. A block scalar at the end may keep it.
	text, ok := parse.Decode(name, []byte(d.text+"\n"), log)
	if !ok {
		return nil
	}
	var root *tree.Node
	for _, doc := range parse.Kubectl(ctx, name, text, log) {
		// Of two equal keys Helm takes the last.
		log.AbsorbLeniently(doc.Faults, code.DuplicateKey)
		root = doc.Root
	}
	if log.Failed() {
		return nil
	}
	return root
}

func (r *renderer) addObjects(ctx context.Context, first, second *outcome) {
	if !r.withinLimits(first) {
		return
	}
	var roots []*tree.Node
	for _, template := range slices.Sorted(maps.Keys(first.files)) {
		if strings.HasSuffix(template, "NOTES.txt") {
			continue
		}
		documents := split(template, first.files[template])
		others := split(template, second.files[template])
		if len(documents) != len(others) {
			// Which objects there are depends on what is unknown.
			r.out.Incomplete = true
			continue
		}
		for i, d := range documents {
			roots = append(roots, r.readDocument(ctx, d, others[i])...)
		}
	}
	// A subchart may be on only with the other stand-ins.
	r.out.Incomplete = r.out.Incomplete || len(second.files) != len(first.files)

	set := manifest.Read(ctx, roots, r.Namespace, r.log)
	r.out.Incomplete = r.out.Incomplete || set.Incomplete
	r.out.Objects = append(r.out.Objects, set.Objects...)
	for _, o := range set.Objects {
		if o.Kind == "CustomResourceDefinition" {
			r.out.TemplatedCRDs = append(r.out.TemplatedCRDs, o)
		}
	}
}

func isTooLarge(files map[string]string) bool {
	size := 0
	entries := 0
	for _, text := range files {
		size += len(text)
		for _, mark := range []string{"\n", ",", "[", "{", "- "} {
			entries += strings.Count(text, mark)
		}
	}
	return size > maxOutput || entries > maxEntries
}

func (r *renderer) withinLimits(o *outcome) bool {
	if !o.tooLarge {
		return true
	}
	r.add(diag.Error, code.Limit, r.root.startOf("Chart.yaml"), "chart %s renders to more than the limit of %d MiB, or of %d lines, commas and brackets",
		r.Chart.Name, maxOutput>>20, maxEntries)
	r.out.Incomplete = true
	return false
}

// readDocument returns the objects of a document. other is the same one from the second run.
func (r *renderer) readDocument(ctx context.Context, d, other document) []*tree.Node {
	l := &locator{renderer: r, document: d}
	// Of several places, a rule may report only the first by name. The user's own come first.
	name := r.name(fmt.Sprintf("%t %s %04d %s", !r.root.editable, d.template, d.index, r.id), l.locate)
	parsing := r.log.Part()
	l.root = r.parseOnce(ctx, d, name, parsing)
	if l.root == nil {
		r.out.Incomplete = r.out.Incomplete || parsing.Failed()
		return nil
	}
	root := withoutTags(l.root)
	if other.text != d.text {
		root = withDifferencesUnknown(root, other.parse(ctx, name, report.New()), r.unknownName())
	}
	return slices.DeleteFunc(loaddocument.Expand(root), func(n *tree.Node) bool { return !chart.CheckInstallable(n, r.log) })
}

func (r *renderer) unknownName() string {
	if r.Values.HasUnknown() {
		return "external or random"
	}
	return "random"
}

// withoutTags drops the tags that Helm passes over, such as the ! of an unquoted !name.
func withoutTags(n *tree.Node) *tree.Node {
	if n.Settled {
		return n
	}
	n = n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return withoutTags(child) })
	if n.Tag == "" {
		return n
	}
	n = n.Copy()
	n.Tag = ""
	if n.Kind != tree.List && n.Kind != tree.Map {
		n.Kind = tree.String
	}
	return n
}

// withDifferencesUnknown returns a tree with an unknown value wherever another differs from it.
func withDifferencesUnknown(n, other *tree.Node, name string) *tree.Node {
	if other == nil || n.Kind != other.Kind || n.Text != other.Text || len(n.Items) != len(other.Items) || !slices.Equal(n.Keys(), other.Keys()) {
		return tree.NewUnknown(name, n.Pos)
	}
	out := n.Copy()
	for i, item := range n.Items {
		out.Items[i] = withDifferencesUnknown(item, other.Items[i], name)
	}
	for i, f := range n.Fields {
		out.Fields[i].Value = withDifferencesUnknown(f.Value, other.Fields[i].Value, name)
	}
	return out
}
