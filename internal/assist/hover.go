package assist

import (
	"context"
	"strings"

	"github.com/slipway/slipway/internal/report/display"
)

// Meaning says what a field or a value of a chart is. It is plain text.
type Meaning struct {
	// Summary is one line, with the name, the type and the default.
	Summary, Doc string
	Span
}

// Explain returns the meaning of the word at a place, or nil.
func (x *Index) Explain(ctx context.Context, p Place) *Meaning {
	if r := x.referenceAt(p); r != nil {
		return r.target(p).meaning(r.Span)
	}
	c := cursorAt(ctx, p)
	if c == nil || c.text == "" {
		return nil
	}
	return x.walk(c).own.meaning(c.Span)
}

func (g *guide) meaning(span Span) *Meaning {
	if g == nil || g.name == "" {
		return nil
	}
	doc := g.doc
	if len(g.choices) > 0 {
		doc += "\n\nIt takes " + display.Or(g.choices) + "."
	}
	return &Meaning{Summary: g.name + ": " + g.summary(), Doc: strings.TrimSpace(doc), Span: span}
}

func (g *guide) summary() string {
	text := g.kind.String()
	if g.required {
		text += ", required"
	}
	if g.byDefault != "" && !strings.Contains(g.byDefault, "\n") {
		text += ", by default " + g.byDefault
	}
	return text
}
