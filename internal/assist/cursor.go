// Package assist answers an editor's questions about a place in a YAML file: what may stand there, what it means,
// and where it is declared. It knows nothing of the protocol, which is package lsp's.
package assist

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Place is a position in a text that may be half typed.
type Place struct {
	File string
	// Lines have no line endings. Line counts from 0, and Offset is in bytes.
	Lines        []string
	Line, Offset int
}

// Span is a part of the line of a Place, in bytes.
type Span struct{ Start, End int }

func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./+", r)
}

// word returns the key or plain value around the place.
func (p Place) word() Span {
	line := p.Lines[p.Line]
	start := len(strings.TrimRightFunc(line[:p.Offset], isInWord))
	end := len(line) - len(strings.TrimLeftFunc(line[p.Offset:], isInWord))
	return Span{start, end}
}

// marker takes the place of the word, so that the real parser can say where that stands.
const marker = "slipwayCursor"

// cursor is a place in a parsed document.
type cursor struct {
	Place
	Span
	// text is the word, which the tree lacks.
	text string
	// path leads from the document's root to the word.
	path []step
	// onKey says that the word is the key of the last step, and not its value. isNewKey says that it has no colon yet.
	onKey, isNewKey bool
	// first and last are the lines of the document, from 1.
	first, last int
}

// step goes from a map to the value of a key, or from a list to an item.
type step struct {
	from *tree.Node
	key  string
	to   *tree.Node
}

func (c *cursor) end() step { return c.path[len(c.path)-1] }

// cursorAt returns nil where no repair of the line makes its document parse.
func cursorAt(ctx context.Context, p Place) *cursor {
	c := &cursor{Place: p, Span: p.word()}
	line := p.Lines[p.Line]
	c.text = line[c.Start:c.End]
	before := line[:c.Start]
	after := line[c.End:]
	if isComment(before) {
		return nil
	}
	c.first, c.last = p.document()
	above := strings.Repeat("\n", c.first-1) + join(p.Lines[c.first-1:p.Line])
	below := join(p.Lines[p.Line+1 : c.last])

	marked := before + marker
	c.isNewKey = mayBeginKey(before) && !strings.HasPrefix(after, ":")
	if c.isNewKey {
		marked += ": "
	}
	closed := marked + closers(before) + "\n"
	for _, text := range []string{marked + after + "\n" + below, closed + below, closed} {
		if c.find(ctx, above+text) {
			return c
		}
	}
	return nil
}

func isComment(before string) bool {
	return strings.HasPrefix(strings.TrimSpace(before), "#") || strings.Contains(before, " # ")
}

func join(lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(line)
		b.WriteByte('\n')
	}
	return b.String()
}

// document returns the first and the last line of the place's document, from 1.
func (p Place) document() (first, last int) {
	first = p.Line
	for first > 0 && !strings.HasPrefix(p.Lines[first], "---") {
		first--
	}
	last = p.Line + 1
	for last < len(p.Lines) && !strings.HasPrefix(p.Lines[last], "---") {
		last++
	}
	return first + 1, last
}

// mayBeginKey reports whether a key can follow the start of a line.
func mayBeginKey(before string) bool {
	before = strings.TrimRight(before, " ")
	if open := closers(before); open != "" {
		return open[0] == '}' && (strings.HasSuffix(before, "{") || strings.HasSuffix(before, ","))
	}
	return strings.Trim(before, " -") == ""
}

// closers returns what closes the brackets and the quote that are open at the end of a text.
func closers(text string) string {
	var open []rune
	for _, r := range text {
		inQuotes := len(open) > 0 && (open[len(open)-1] == '"' || open[len(open)-1] == '\'')
		switch i := strings.IndexRune(`[{"'`, r); {
		case len(open) > 0 && r == open[len(open)-1]:
			open = open[:len(open)-1]
		case i >= 0 && !inQuotes:
			open = append(open, rune(`]}"'`[i]))
		}
	}
	slices.Reverse(open)
	return string(open)
}

// find parses a document, and reports whether the marker is a whole key or value of it.
func (c *cursor) find(ctx context.Context, text string) bool {
	if strings.Contains(text, "{{") {
		// Without its actions, most of a Helm template is YAML.
		text = regexp.MustCompile(`\{\{.*?\}\}`).ReplaceAllString(text, "")
	}
	for _, doc := range parse.Own(ctx, c.File, text, report.New()) {
		if c.search(doc.Root) {
			return true
		}
	}
	return false
}

func (c *cursor) search(n *tree.Node) bool {
	var steps []step
	for _, item := range n.Elements() {
		steps = append(steps, step{from: n, to: item})
	}
	for _, f := range n.Entries() {
		steps = append(steps, step{from: n, key: f.Key, to: f.Value})
	}
	for _, s := range steps {
		c.path = append(c.path, s)
		c.onKey = s.key == marker
		if c.onKey || s.to.Text == marker || c.search(s.to) {
			return true
		}
		c.path = c.path[:len(c.path)-1]
	}
	return false
}

// asItem takes a new key that is alone in an item of a list for a plain item, and reports whether it is such a key.
func (c *cursor) asItem() bool {
	if !c.isNewKey || !c.onKey || len(c.path) < 2 || len(c.end().from.Fields) > 1 || !c.path[len(c.path)-2].from.Is(tree.List) {
		return false
	}
	c.path = c.path[:len(c.path)-1]
	c.onKey = false
	return true
}
