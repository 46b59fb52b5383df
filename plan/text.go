package plan

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/display"
)

// What is shown of one change. JSON has all of it.
const (
	maxFields = 30
	maxLines  = 12
	maxWidth  = 160
)

// WriteText prints the summary, the findings, and then the changes. Clusters that change alike are shown once.
func (p Plan) WriteText(w io.Writer, opts diag.TextOptions) error {
	paint := display.Palette(opts.Color)
	var b strings.Builder
	b.WriteString(paint.In(display.Bold, p.Summary()) + "\n\n")
	if err := p.findings().WriteText(&b, opts); err != nil {
		return err
	}
	for _, s := range p.sections() {
		b.WriteString(paint.In(display.Bold, s.title()) + "\n")
		for _, c := range s.changes {
			b.WriteString(c.text(paint))
		}
		b.WriteString("\n")
	}
	_, err := io.WriteString(w, strings.TrimSuffix(b.String(), "\n"))
	return err
}

// mark returns the sign of an action, which a diff block in Markdown colours, and its tone.
func (a Action) mark() (string, display.Tone) {
	switch a {
	case Create:
		return "+", display.Green
	case Delete:
		return "-", display.Red
	case Update:
		return "~", display.Blue
	}
	return "!", display.Yellow
}

// text returns the lines of a change.
func (c Change) text(paint display.Palette) string {
	line := c.Kind + " " + strings.TrimPrefix(c.Namespace+"/"+c.Name, "/")
	if c.Release != "" {
		line += " (release " + c.Release + ")"
	}
	if c.Restarts {
		line += ", which restarts"
	}
	sign, tone := c.Action.mark()
	var b strings.Builder
	b.WriteString(paint.In(tone, sign+" "+c.Action.verb()) + " " + display.Escape(line) + "\n")
	for _, f := range c.Fields[:min(len(c.Fields), maxFields)] {
		for _, line := range f.lines() {
			b.WriteString("    " + display.Escape(line) + "\n")
		}
	}
	if len(c.Fields) > maxFields {
		fmt.Fprintf(&b, "    and %s\n", display.Count(len(c.Fields)-maxFields, "more field"))
	}
	return b.String()
}

func (f Field) lines() []string {
	if f.Sensitive {
		return []string{f.Path + ": (sensitive)"}
	}
	oldText, _ := f.Old.(string)
	newText, _ := f.New.(string)
	if strings.Contains(oldText+newText, "\n") {
		return append([]string{f.Path + ":"}, changedLines(oldText, newText)...)
	}
	before := shown(f.Old)
	after := shown(f.New)
	// Of long values, show where they part.
	skip := 0
	if max(len(before), len(after)) > maxWidth {
		skip = max(0, commonPrefix([]byte(before), []byte(after))-maxWidth/4)
	}
	return []string{f.Path + ": " + clip(before, skip) + " -> " + clip(after, skip)}
}

func shown(value any) string {
	if value == nil {
		return "(none)"
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(b.String())
}

func clip(text string, skip int) string {
	if skip > 0 {
		text = "..." + text[skip:]
	}
	if len(text) > maxWidth {
		text = text[:maxWidth] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

func commonPrefix[T comparable](a, b []T) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// changedLines returns the lines that only one of two texts has. If lines have only moved, it returns all from the first that did.
func changedLines(before, after string) []string {
	oldLines := slices.Collect(strings.Lines(before))
	newLines := slices.Collect(strings.Lines(after))
	same := commonPrefix(oldLines, newLines)
	removed := without(oldLines[same:], newLines[same:])
	added := without(newLines[same:], oldLines[same:])
	if len(removed)+len(added) == 0 {
		removed = oldLines[same:]
		added = newLines[same:]
	}
	return append(marked("-", removed), marked("+", added)...)
}

func without(lines, others []string) []string {
	counts := map[string]int{}
	for _, line := range others {
		counts[line]++
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		counts[line]--
		return counts[line] >= 0
	})
}

func marked(sign string, lines []string) []string {
	var out []string
	for _, line := range lines[:min(len(lines), maxLines)] {
		out = append(out, "  "+sign+" "+clip(strings.TrimSuffix(line, "\n"), 0))
	}
	if len(lines) > maxLines {
		out = append(out, "  "+sign+" and "+display.Count(len(lines)-maxLines, "more line"))
	}
	return out
}
