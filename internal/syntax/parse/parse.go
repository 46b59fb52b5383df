// Package parse turns the text of YAML and JSON files into trees.
//
// YAML libraries disagree at the edges, so there are two readings. Slipway's own documents
// and charts are read by Own. Plain manifests are read by Kubectl, which gives the data
// that kubectl would send.
package parse

import (
	"context"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The limits on one file.
const (
	MaxFileSize = 32 << 20
	// maxEntries bounds the lines, commas, brackets and nested dashes, and with them the nodes, before any is made.
	maxEntries = 2_000_000
	// maxAliased bounds the nodes that aliases repeat; every bytesPerNode of text count as one more.
	maxAliased   = 500_000
	bytesPerNode = 64
)

// Document is one document of a file.
type Document struct {
	Root *tree.Node
	Span report.Span
	// Faults holds what is wrong with its text, or is nil. The caller reports
	// them once it knows that the document is Slipway's to read.
	Faults *report.Log
	// Garbled says that a fault may hide the document's apiVersion and kind.
	Garbled bool
}

// Unreadable reports whether the tree may differ from what the author meant, for a fault in the text.
func (d Document) Unreadable() bool { return d.Garbled || d.Faults.Failed() }

// Own reads the documents of a text that came from Decode. Empty ones are left out.
// After a syntax error, or once ctx is done, it returns those before.
func Own(ctx context.Context, file, text string, log *report.Log) []Document {
	if !withinLimits(file, text, log) {
		return nil
	}
	p := newParser(ctx, file, text, log)
	if !p.readAllAsJSON() {
		p.readOwn(chunk{text: text, line: 1})
	}
	return p.documents
}

// Documents is Own for a short text, which needs no context.
func Documents(file, text string, log *report.Log) []Document {
	return Own(context.Background(), file, text, log)
}

func withinLimits(file, text string, log *report.Log) bool {
	if len(text) < maxEntries {
		return true
	}
	entries := 2 * strings.Count(text, "- -")
	for _, mark := range []string{"\n", ",", "[", "{"} {
		entries += strings.Count(text, mark)
	}
	if entries > maxEntries {
		log.Error(code.Limit, report.FileStart(file), "the file has %d lines, commas and brackets; the limit is %d", entries, maxEntries).
			Hint("split it into several files")
	}
	return entries <= maxEntries
}

// chunk is some whole lines of a file, and the number of the first.
type chunk struct {
	text string
	line int
}

// parser gathers the documents of one file.
type parser struct {
	ctx context.Context
	// log takes the faults that end the reading of the file.
	log       *report.Log
	documents []Document
	builder
}

func newParser(ctx context.Context, file, text string, log *report.Log) *parser {
	return &parser{ctx: ctx, log: log, builder: builder{file: file, cursor: newCursor(text)}}
}

// readOwn reads the documents of a chunk, and reports whether reading can go on.
func (p *parser) readOwn(c chunk) bool {
	p.linesAbove = c.line - 1
	p.asKubectl = false
	loader, err := yaml.NewLoader(p.reader(asVersion11(c.text)))
	for err == nil && !p.overLimit {
		var doc yaml.Node
		err = loader.Load(&doc)
		if err == nil && len(doc.Content) > 0 {
			p.add(p.node(doc.Content[0], 0), doc.Line+p.linesAbove)
		}
	}
	if errors.Is(err, io.EOF) {
		return true
	}
	if err != nil {
		p.reportSyntax(describeOwnError(err, c))
	}
	return false
}

// add ends a document, which began at the line.
func (p *parser) add(root *tree.Node, line int) {
	if root.IsSet() {
		span := report.Span{File: p.file, First: line, Last: max(line, int(p.cursor.line))}
		p.documents = append(p.documents, Document{Root: root, Span: span, Faults: p.faults, Garbled: p.garbled})
	}
	p.faults = nil
	p.garbled = false
	p.anchors = nil
}

// asVersion11 lets a file declare YAML 1.2, which the parser refuses though the syntax is the same.
func asVersion11(text string) string {
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		return "%YAML 1.1" + rest
	}
	return text
}

func (p *parser) reader(text string) io.Reader {
	return cancelReader{p.ctx, strings.NewReader(text)}
}

// cancelReader fails once its context is done, which stops a YAML library within a document.
type cancelReader struct {
	ctx context.Context
	io.Reader
}

func (r cancelReader) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(buffer)
}
