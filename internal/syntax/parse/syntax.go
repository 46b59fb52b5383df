package parse

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The faults that only kubectl's reading has.
const (
	directiveMessage = "kubectl does not take a directive such as %YAML"
	unquotedMessage  = "inside brackets, kubectl refuses unquoted text that begins with : or holds ?"
)

// syntaxError is a YAML library's complaint, with lines counted from the top of the file.
type syntaxError struct {
	message      string
	line, column int
	// context names what was being read, which began at contextLine. It may be empty.
	context                    string
	contextLine, contextColumn int
}

func describeOwnError(err error, c chunk) syntaxError {
	var fault *yaml.LoadError
	if !errors.As(err, &fault) {
		return syntaxError{message: err.Error(), line: c.line, column: 1}
	}
	found := syntaxError{message: fault.Message, line: fault.Mark.Line, column: fault.Mark.Column}
	if found.line == 0 {
		at := offsetPos("", c.text, fault.Mark.Index)
		found.line = int(at.Line)
		found.column = int(at.Column)
	}
	found.line += c.line - 1
	if fault.ContextMark.Line > 0 {
		found.context = fault.ContextMsg
		found.contextLine = fault.ContextMark.Line + c.line - 1
		found.contextColumn = fault.ContextMark.Column
	}
	return found
}

// reportSyntax names the cause of a syntax error where the lines around it show one.
func (p *parser) reportSyntax(fault syntaxError) {
	file := p.file
	log := p.log
	lines := strings.Split(strings.TrimSuffix(p.cursor.text, "\n"), "\n")
	at := tree.Pos{File: file, Line: int32(min(fault.line, len(lines))), Column: int32(fault.column)}
	if strings.Contains(fault.message, "depth") {
		log.Error(code.Limit, at, "the document is nested more than %d levels deep", tree.MaxDepth)
		return
	}
	if i := slices.IndexFunc(lines, isConflictMarker); i >= 0 {
		number := int32(i + 1)
		marker := tree.Pos{File: file, Line: number, Column: 1, EndLine: number, EndColumn: 1 + int32(len("<<<<<<<"))}
		log.Error(code.Syntax, marker, "the file has a merge-conflict marker").
			Hint("resolve the conflict, and remove the <<<<<<<, ======= and >>>>>>> lines")
		return
	}
	// A fault often shows only on the line after its cause.
	for _, number := range []int{int(at.Line), int(at.Line) - 1, fault.contextLine} {
		if number < 1 || number > len(lines) {
			continue
		}
		if reportCause(tree.Pos{File: file, Line: int32(number)}, lines[number-1], p.asKubectl, log) {
			return
		}
	}
	if strings.HasPrefix(fault.message, "unknown anchor") {
		// The name is left out: it may be a password that begins with *.
		log.Error(code.Syntax, at, "this alias names no anchor above it in the document").Hint("text that begins with * needs quotes")
		return
	}
	finding := log.Error(code.Syntax, at, "invalid YAML: %s", fault.message).Hint("%s", syntaxHint(fault.message))
	if fault.contextLine > 0 && fault.contextLine != int(at.Line) {
		start := tree.Pos{File: file, Line: int32(fault.contextLine), Column: int32(fault.contextColumn)}
		finding.Note(start, "%s that begins here", fault.context)
	}
}

func isConflictMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, ">>>>>>> ")
}

func syntaxHint(message string) string {
	switch {
	case message == directiveMessage:
		return "remove the line"
	case message == unquotedMessage:
		return "put it in quotes"
	case strings.Contains(message, "mapping values are not allowed"):
		return "check the indentation here, and the colon on the line above; text that holds \": \" needs quotes"
	case strings.Contains(message, "expected key"), strings.Contains(message, "expected '-'"):
		return "check that this line is indented like its neighbours"
	case strings.Contains(message, "expected ':'"):
		return "a key needs a colon and a space after it"
	case strings.Contains(message, "expected ',' or"):
		return "close the bracket; inside brackets, text that holds { } [ ] or a comma needs quotes"
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "alphabetic or numeric"):
		return "put text that begins with @, `, %, * or & in quotes"
	case strings.Contains(message, "end of stream"), strings.Contains(message, "document indicator"):
		return "close the quote"
	}
	return ""
}

// reportCause reports a common slip on a line, and whether there is one.
func reportCause(at tree.Pos, line string, asKubectl bool, log *report.Log) bool {
	point := func(offset int) tree.Pos {
		at.Column = int32(utf8.RuneCountInString(line[:offset]) + 1)
		return at
	}
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t-"))]
	unquoted, _, _ := strings.Cut(line, " #")
	if i := strings.IndexAny(unquoted, `"'`); i >= 0 {
		unquoted = unquoted[:i]
	}
	switch {
	case strings.HasPrefix(line[len(indent):], "#"):
		return false
	case strings.Contains(indent, "\t"):
		log.Error(code.Syntax, point(strings.IndexByte(line, '\t')), "the line is indented with a tab, which YAML does not allow").
			Hint("indent with spaces")
	case strings.ContainsAny(unquoted, oddSpaces):
		reportOddSpace(log.Error, point(strings.IndexAny(line, oddSpaces)))
	case strings.Contains(unquoted, "{{"):
		start := strings.Index(line, "{{")
		reportHelmSyntax(log, point(start), line[start+2:], asKubectl)
	case strings.ContainsAny(unquoted, curlyQuotes):
		reportCurlyQuote(log.Error, point(strings.IndexAny(line, curlyQuotes)))
	default:
		return false
	}
	return true
}
