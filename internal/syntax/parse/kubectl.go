package parse

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"go.yaml.in/yaml/v4"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file follows YAMLOrJSONDecoder in k8s.io/apimachinery/pkg/util/yaml. kubectl
// parses with yaml v2, which keeps no positions; v3 has the same grammar, and does.

const separator = "---"

// Kubectl is Own, but reads the text as kubectl does.
func Kubectl(ctx context.Context, file, text string, log *report.Log) []Document {
	if !withinLimits(file, text, log) {
		return nil
	}
	p := newParser(ctx, file, text, log)
	values, rest := leadingJSON(text)
	p.readJSON(values)
	if strings.TrimSpace(rest) == "" || p.overLimit {
		return p.documents
	}
	if values > 1 {
		at := offsetPos(file, text, len(text)-len(strings.TrimLeft(rest, " \t\n")))
		log.Error(code.Syntax, at, "after two JSON objects kubectl reads only JSON, and this is not valid JSON").
			Hint("check its brackets and commas; put YAML in a file of its own")
		return p.documents
	}
	for _, c := range split(chunk{text: rest, line: int(p.cursor.line)}) {
		if !p.checkSeparator(c) || !p.readAsKubectl(c) {
			break
		}
	}
	return p.documents
}

// Mixed reads a text in which Slipway's documents stand among plain manifests: by
// Own where isOwn holds for a document's text, and the others as kubectl would read each alone.
func Mixed(ctx context.Context, file, text string, isOwn func(text string) bool, log *report.Log) []Document {
	if !withinLimits(file, text, log) {
		return nil
	}
	p := newParser(ctx, file, text, log)
	if p.readAllAsJSON() {
		return p.documents
	}
	for _, c := range split(chunk{text: text, line: 1}) {
		read := p.readAsKubectl
		if isOwn(c.text) {
			read = p.readOwn
		}
		if !strings.HasPrefix(c.text, "%YAML") && !read(c) {
			break
		}
	}
	return p.documents
}

// split cuts a text before each line that begins with the separator.
func split(whole chunk) []chunk {
	var chunks []chunk
	for whole.text != "" {
		length := strings.Index(whole.text, "\n"+separator) + 1
		if length == 0 {
			length = len(whole.text)
		}
		first := chunk{text: whole.text[:length], line: whole.line}
		chunks = append(chunks, first)
		whole = chunk{text: whole.text[length:], line: whole.line + strings.Count(first.text, "\n")}
	}
	return chunks
}

// checkSeparator reports whether kubectl takes the line that begins a chunk.
func (p *parser) checkSeparator(c chunk) bool {
	line, _, _ := strings.Cut(c.text, "\n")
	after, isSeparator := strings.CutPrefix(line, separator)
	after = strings.TrimSpace(after)
	if !isSeparator || after == "" || after[0] == '#' {
		return true
	}
	p.log.Error(code.Syntax, tree.Pos{File: p.file, Line: int32(c.line), Column: 1}, "kubectl refuses a line that begins with --- and has more on it").
		Hint("put --- on a line of its own; within text, indent it")
	return false
}

// readAsKubectl reads the one document of a chunk, and reports whether reading can go on.
func (p *parser) readAsKubectl(c chunk) bool {
	// kubectl ends the last line, so a block scalar there keeps a newline.
	if !strings.HasSuffix(c.text, "\n") {
		c.text += "\n"
	}
	if strings.HasPrefix(c.text, separator+"#") {
		_, c.text, _ = strings.Cut(c.text, "\n")
		c.line++
	}
	p.linesAbove = c.line - 1
	p.asKubectl = true

	decoder := yamlv3.NewDecoder(p.reader(c.text))
	var doc yamlv3.Node
	err := decoder.Decode(&doc)
	if errors.Is(err, io.EOF) {
		return true
	}
	if err != nil {
		p.reportSyntax(describeKubectlError(err, c))
		return false
	}
	root := p.node(convert(doc.Content[0], map[*yamlv3.Node]*yaml.Node{}), 0)
	if !errors.Is(decoder.Decode(&yamlv3.Node{}), io.EOF) {
		p.reportIgnored()
	}
	p.add(root, doc.Line+p.linesAbove)
	return !p.overLimit
}

// reportIgnored reports the text that follows the document just read, within its chunk.
func (p *parser) reportIgnored() {
	ahead := p.cursor
	ahead.skipBlanks()
	p.log.Warn(code.Syntax, tree.Pos{File: p.file, Line: ahead.line, Column: ahead.column}, "the document ends before this, and kubectl ignores the rest of it").
		Hint("check the indentation, or begin the next document with ---")
}

// convert returns a node of v3 as one of v4, whose kinds and styles have the same values.
func convert(n *yamlv3.Node, anchored map[*yamlv3.Node]*yaml.Node) *yaml.Node {
	out := &yaml.Node{
		Kind:    yaml.Kind(n.Kind),
		Style:   yaml.Style(n.Style),
		Tag:     n.Tag,
		Value:   n.Value,
		Anchor:  n.Anchor,
		Alias:   anchored[n.Alias],
		Content: make([]*yaml.Node, len(n.Content)),
		Line:    n.Line,
		Column:  n.Column,
	}
	if n.Anchor != "" {
		anchored[n] = out
	}
	for i, child := range n.Content {
		out.Content[i] = convert(child, anchored)
	}
	return out
}

// describeKubectlError places an error of v3, which names only a line at or above
// the fault. v4 finds most faults too, and gives their columns.
func describeKubectlError(err error, c chunk) syntaxError {
	found := syntaxError{message: strings.TrimPrefix(err.Error(), "yaml: "), line: c.line, column: 1}
	if place, message, ok := strings.Cut(found.message, ": "); ok && strings.HasPrefix(place, "line ") {
		line, _ := strconv.Atoi(strings.TrimPrefix(place, "line "))
		found.line = c.line - 1 + line
		found.message = message
	}
	if directive := strings.Index("\n"+c.text, "\n%"); directive >= 0 {
		return syntaxError{message: directiveMessage, line: c.line + strings.Count(c.text[:directive], "\n"), column: 1}
	}

	var doc yaml.Node
	loader, err := yaml.NewLoader(strings.NewReader(c.text))
	if err == nil {
		err = loader.Load(&doc)
	}
	if err != nil {
		if exact := describeOwnError(err, c); exact.line >= found.line {
			return exact
		}
	} else if n := refusedScalar(&doc, false); n != nil {
		return syntaxError{message: unquotedMessage, line: c.line - 1 + n.Line, column: n.Column}
	}
	return found
}

// refusedScalar returns the first unquoted scalar in brackets that kubectl takes for syntax, such as :8080.
func refusedScalar(n *yaml.Node, inFlow bool) *yaml.Node {
	isPlain := n.Kind == yaml.ScalarNode && n.Style&quotedStyles == 0
	if isPlain && inFlow && (strings.HasPrefix(n.Value, ":") || strings.Contains(n.Value, "?")) {
		return n
	}
	for _, child := range n.Content {
		if found := refusedScalar(child, inFlow || n.Style&yaml.FlowStyle != 0); found != nil {
			return found
		}
	}
	return nil
}
