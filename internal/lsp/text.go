package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/slipway/slipway/internal/assist"
)

// encoding is the unit in which a client counts the columns of a line.
type encoding string

const (
	inBytes      encoding = "utf-8"
	inUTF16      encoding = "utf-16"
	inCharacters encoding = "utf-32"
)

func (e encoding) width(r rune) int {
	switch e {
	case inBytes:
		return utf8.RuneLen(r)
	case inUTF16:
		return utf16.RuneLen(r)
	}
	return 1
}

// offset returns the byte of a line at a column. A column past its end is its end.
func (e encoding) offset(line string, column int) int {
	for i, r := range line {
		if column <= 0 {
			return i
		}
		column -= e.width(r)
	}
	return len(line)
}

// column returns the column of a byte of a line.
func (e encoding) column(line string, offset int) int {
	column := 0
	for _, r := range line[:offset] {
		column += e.width(r)
	}
	return column
}

// cutLine cuts after the first line, which may end in \n, \r\n or \r.
func cutLine(text string) (line, rest string, found bool) {
	end := strings.IndexAny(text, "\r\n")
	if end < 0 {
		return text, "", false
	}
	if strings.HasPrefix(text[end:], "\r\n") {
		return text[:end], text[end+2:], true
	}
	return text[:end], text[end+1:], true
}

// lines is a text's lines, without their endings. There is at least one.
type lines []string

func linesOf(text string) lines {
	var all lines
	for more := true; more; {
		var line string
		line, text, more = cutLine(text)
		all = append(all, line)
	}
	return all
}

// offsetIn returns the byte of a text at a position. One past its end is its end.
func (e encoding) offsetIn(text string, at position) int {
	rest := text
	for n := 0; n < at.Line && rest != ""; n++ {
		_, rest, _ = cutLine(rest)
	}
	line, _, _ := cutLine(rest)
	return len(text) - len(rest) + e.offset(line, at.Character)
}

// apply returns a text after a change.
func (e encoding) apply(text string, change contentChange) string {
	if change.Range == nil {
		return change.Text
	}
	start := e.offsetIn(text, change.Range.Start)
	end := max(start, e.offsetIn(text, change.Range.End))
	return text[:start] + change.Text + text[end:]
}

// byteOrderMark may begin an editor's text. Slipway's columns do not count it.
const byteOrderMark = "\ufeff"

// locate returns the line and the byte of one of Slipway's positions, which count characters from 1.
func (l lines) locate(line, column int) (index, offset int) {
	if line > len(l) {
		return len(l) - 1, len(l[len(l)-1])
	}
	index = max(line-1, 0)
	if index == 0 && strings.HasPrefix(l[0], byteOrderMark) {
		column++
	}
	return index, inCharacters.offset(l[index], column-1)
}

func (e encoding) position(l lines, line, column int) position {
	index, offset := l.locate(line, column)
	return position{Line: index, Character: e.column(l[index], offset)}
}

// within returns the range of a part of one line.
func (e encoding) within(l lines, index int, part assist.Span) span {
	return span{position{index, e.column(l[index], part.Start)}, position{index, e.column(l[index], part.End)}}
}

// pathOf returns the path of a file's URI, or "" for any other.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" {
		return ""
	}
	path := filepath.FromSlash(parsed.Path)
	// On Windows the path of file:///c:/a begins with the drive.
	if drive := filepath.VolumeName(path[1:]); drive != "" {
		path = strings.ToUpper(drive) + path[1+len(drive):]
	}
	return filepath.Clean(path)
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
