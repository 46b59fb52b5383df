package plan

import (
	"fmt"
	"io"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/display"
)

// GitHub takes a comment of 65,536 characters. These are the bytes that each part may take of it, with all before it.
const (
	findingsLimit  = 30_000
	changesLimit   = 55_000
	uncheckedLimit = 59_000
	// maxOpen is how many changes are shown without a click.
	maxOpen = 20
)

// WriteMarkdown prints the plan as a comment for a pull request, of fewer than 60,000 characters.
// All text of the input stands in code blocks. What does not fit is counted.
func (p Plan) WriteMarkdown(w io.Writer) error {
	var b strings.Builder
	b.WriteString("**" + p.Summary() + "**\n")

	var findings []string
	for _, d := range p.findings() {
		var text strings.Builder
		if err := (diag.List{d}).WriteText(&text, diag.TextOptions{}); err != nil {
			return err
		}
		findings = append(findings, text.String())
	}
	b.WriteString(block("text", findings, "finding", findingsLimit-b.Len()))

	var changes []string
	for _, s := range p.sections() {
		heading := "\n" + s.title() + "\n"
		for _, c := range s.changes {
			changes = append(changes, heading+c.text(false))
			heading = ""
		}
	}
	b.WriteString(details("Changes", len(changes) <= maxOpen, block("diff", changes, "change", changesLimit-b.Len())))

	var unchecked []string
	for _, part := range p.Unchecked {
		unchecked = append(unchecked, part.String()+"\n")
	}
	title := display.Count(len(unchecked), "part") + " not checked"
	b.WriteString(details(title, false, block("text", unchecked, "part", uncheckedLimit-b.Len())))
	_, err := io.WriteString(w, b.String())
	return err
}

// block returns a code block of the items that fit into the room, and a count of the rest.
func block(language string, items []string, noun string, room int) string {
	var text strings.Builder
	fence := "```"
	left := 0
	for _, item := range items {
		// No line of the text may close the block.
		needed := max(fence, strings.Repeat("`", longestRun(item)+1))
		if text.Len()+len(item)+2*len(needed) > room {
			left++
			continue
		}
		text.WriteString(item)
		fence = needed
	}
	out := ""
	if text.Len() > 0 {
		out = fmt.Sprintf("\n%s%s\n%s\n%s\n", fence, language, strings.Trim(text.String(), "\n"), fence)
	}
	if left > 0 {
		out += "\n" + display.Count(left, "more "+noun) + " did not fit. `slipway diff` prints all.\n"
	}
	return out
}

// longestRun returns the most backticks in a row.
func longestRun(text string) int {
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

func details(title string, open bool, body string) string {
	if body == "" {
		return ""
	}
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	return "\n" + tag + "<summary>" + title + "</summary>\n" + body + "\n</details>\n"
}
