package chart

import (
	"context"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart/awskind"
	"github.com/slipway/slipway/internal/chart/expr"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// compiledDocument is a compiled document, with what a checksum needs to find it.
type compiledDocument struct {
	expr.Document
	written   *tree.Node
	objects   []objectName
	checksums []*expr.Checksum
	// several says that it may yield more than one object.
	several bool
	// isCRD says that Helm installs it from crds/, as it stands.
	isCRD bool
}

// objectName is how a checksum may name an object.
type objectName struct {
	// kinds has the kind as written and, for an AWS kind, also the kind that it becomes.
	kinds []string
	// name is as written, with any tag.
	name *tree.Node
}

// builder compiles the templates of one chart.
type builder struct {
	chart    *Chart
	read     func(path string) ([]byte, error)
	compiler *expr.Compiler
	log      *report.Log
	// standard is the let of the standard labels, or nil.
	standard *expr.Let
	// current is the document that is being compiled.
	current  *compiledDocument
	prepared map[*tree.Node]prepared
}

// compileTemplates compiles the lets, the notes and the documents, which records how each value is used.
func (c *Chart) compileTemplates(ctx context.Context, src Source, log *report.Log) {
	b := &builder{chart: c, read: src.ReadFile, log: log}
	b.compiler = &expr.Compiler{Values: c.Values, Log: log, ReadFile: b.readFile, LetsIncomplete: c.spec.Let.Is(tree.Unknown)}
	b.prepared = prepareAll(ctx, src.Files, log)
	b.lets(c.spec.Let)
	c.Notes = b.notes(c.spec.Notes)
	for _, file := range src.Files {
		b.file(ctx, file)
	}
	b.linkChecksums()
	c.Lets = b.compiler.Lets
}

func (b *builder) lets(n *tree.Node) {
	for _, f := range n.Entries() {
		if !isName(f.Key) {
			b.log.Error(code.Invalid, f.Pos, "an entry of let is named with a letter, then letters, digits, _ and -")
		}
		b.compiler.Define(f.Key, f.Value)
	}
	if b.chart.spec.StandardLabels {
		b.standard = b.defineStandardLabels()
	}
}

func (b *builder) notes(n *tree.Node) expr.Node {
	if !n.IsSet() {
		return nil
	}
	t := shape.Of[string]()
	notes := b.compiler.Compile(checkBranches(n, t, "notes", false, b.log), expr.Target{Type: t, Key: "notes"})
	for _, sum := range b.compiler.Checksums {
		b.log.Error(code.Tag, sum.Pos, "!checksum can stand only in an object")
	}
	return notes
}

func (b *builder) file(ctx context.Context, file File) {
	t := &Template{Path: file.Path, Written: file.Documents}
	for _, root := range file.Documents {
		for _, n := range document.Expand(root) {
			if ctx.Err() != nil {
				return
			}
			doc := &compiledDocument{written: n, isCRD: isCRD(n) && !n.HasTag()}
			b.current = doc
			b.compiler.Checksums = nil
			doc.Root = b.document(n, false)
			doc.checksums = b.compiler.Checksums
			b.chart.documents = append(b.chart.documents, doc)
			if literal, ok := doc.Root.(*expr.Literal); ok && doc.isCRD {
				t.CRDs = append(t.CRDs, literal.Value)
			} else {
				t.Documents = append(t.Documents, &doc.Document)
			}
		}
	}
	b.chart.Templates = append(b.chart.Templates, t)
}

func isCRD(n *tree.Node) bool {
	return n.Get("kind").Str() == "CustomResourceDefinition" && strings.HasPrefix(n.Get("apiVersion").Str(), "apiextensions.k8s.io/")
}

// document compiles what stands where objects are wanted. conditional says that a release may not reach it.
func (b *builder) document(n *tree.Node, conditional bool) expr.Node {
	inner := func(n *tree.Node) expr.Node { return b.document(n, true) }
	items := document.Expand(n)
	switch {
	case n.Tag == shape.TagIf:
		return b.compiler.If(n, inner)
	case n.Tag == shape.TagEach:
		b.current.several = true
		return b.compiler.Each(n, inner)
	case slices.Contains([]string{shape.TagValue, shape.TagFormat, shape.TagMerge, shape.TagFile, shape.TagChecksum}, n.Tag):
		b.log.Error(code.Tag, n.Pos, "a whole document takes only !if and !each, so that its kind is known")
		return expr.Unknown(n.Pos)
	case n.Tag != "":
		return b.compiler.Compile(n, expr.Target{})
	case n.Is(tree.List) && conditional:
		items = n.Items
	case len(items) == 1 && items[0] == n:
		return b.object(n, conditional)
	}
	out := &expr.Documents{}
	for _, item := range items {
		out.Items = append(out.Items, inner(item))
	}
	b.current.several = b.current.several || len(items) > 1
	return out
}

func (b *builder) object(n *tree.Node, conditional bool) expr.Node {
	ready, ok := b.prepared[n]
	if !ok || conditional {
		ready = prepare(n, conditional, b.log)
	}
	apiVersion := n.Get("apiVersion").Str()
	kind := n.Get("kind").Str()
	name := objectName{kinds: []string{kind}, name: n.Get("metadata", "name")}
	isAWS := document.IsSlipways(n)
	if isAWS {
		_, becomes := awskind.Becomes(kind)
		name.kinds = append(name.kinds, becomes)
	}
	b.current.objects = append(b.current.objects, name)

	var out expr.Node
	switch {
	case ready.node == nil:
	case isAWS:
		out = awskind.Lower(b.compiler, ready.node)
	default:
		t := expr.Target{Type: kube.Shape(apiVersion, kind), Key: kind}
		out = b.compiler.Object(ready.node, func(key string) expr.Target {
			child := t.Child(key)
			child.Secret = isSecret(n) && (key == "data" || key == "stringData")
			return child
		})
	}
	if ready.failed {
		return expr.Unknown(n.Pos)
	}
	if b.standard != nil && !b.current.isCRD {
		return b.withStandardLabels(out)
	}
	return out
}
