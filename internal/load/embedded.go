package load

import (
	"context"
	"regexp"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file reads the YAML that a string holds, such as an inline patch or a ConfigMap's values.

// Placement takes a position within a string to the user's source.
type Placement func(tree.Pos) tree.Pos

// literalHeader matches the end of a line that opens a literal block.
var literalHeader = regexp.MustCompile(`\|[-+\d]*\s*(#.*)?$`)

// Within returns the placement of the string at a position. In a literal block each part is at its own line, and otherwise at the string.
func (l *Loader) Within(at tree.Pos) Placement {
	indent, isBlock := l.blockIndent(at)
	if !isBlock {
		return AllAt(at)
	}
	return func(p tree.Pos) tree.Pos {
		moved := tree.Pos{File: at.File, Line: at.Line + p.Line, Column: indent + p.Column}
		if p.EndLine > 0 {
			moved.EndLine = at.Line + p.EndLine
			moved.EndColumn = indent + p.EndColumn
		}
		return moved
	}
}

// AllAt returns the placement that puts every part at one position.
func AllAt(at tree.Pos) Placement { return func(tree.Pos) tree.Pos { return at } }

// AsFile returns the placement of a string that is all of a file.
func AsFile(name string) Placement {
	return func(p tree.Pos) tree.Pos {
		p.File = name
		return p
	}
}

func (l *Loader) blockIndent(at tree.Pos) (indent int32, isBlock bool) {
	f := l.named(at.File)
	if f == nil || at.Line < 1 || at.EndLine == at.Line {
		return 0, false
	}
	f.splitOnce.Do(func() { f.split = strings.Split(f.Text, "\n") })
	if int(at.Line) >= len(f.split) || !literalHeader.MatchString(f.split[at.Line-1]) {
		return 0, false
	}
	for _, line := range f.split[at.Line:] {
		if strings.TrimSpace(line) != "" {
			return int32(len(line) - len(strings.TrimLeft(line, " "))), true
		}
	}
	return 0, false
}

// Embedded parses a string as kubectl would. The faults of its documents are among those of the whole.
func Embedded(ctx context.Context, text string, place Placement) Content {
	content := Content{Faults: report.New()}
	faults := report.New()
	for _, doc := range parse.Kubectl(ctx, "embedded", text, faults) {
		faults.Absorb(doc.Faults)
		content.Documents = append(content.Documents, parse.Document{Root: place.Move(doc.Root)})
	}
	for _, d := range faults.Diagnostics(report.Options{}) {
		inText := tree.Pos{Line: int32(d.Line), Column: int32(d.Column)}
		content.Faults.Add(d.Severity, code.Code(d.Code), place(inText), "%s", d.Message).Hint("%s", d.Hint)
	}
	return content
}

// Move returns a copy of a tree with each position changed, but for those within a settled part.
func (place Placement) Move(n *tree.Node) *tree.Node {
	if n.Settled {
		return n
	}
	out := n.Copy()
	out.Pos = place(n.Pos)
	for i, child := range out.Items {
		out.Items[i] = place.Move(child)
	}
	for i, f := range out.Fields {
		out.Fields[i].Pos = place(f.Pos)
		out.Fields[i].Value = place.Move(f.Value)
	}
	return out
}
