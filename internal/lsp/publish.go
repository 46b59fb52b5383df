package lsp

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/assist"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
)

const rulesPage = "https://github.com/slipway/slipway/blob/main/docs/rules.md"

// shownFile is the findings of one file, as the editor has them.
type shownFile struct {
	// document is zero where the file is not open, but for its URI.
	document
	diagnostics []diagnostic
	// fixes has an entry for each of diagnostics, which is nil for most.
	fixes []*fix
}

type fix struct {
	title string
	edit  textEdit
}

// texts gives the lines of files: the editor's, or else those on the disk.
type texts struct {
	open  map[string]document
	files *load.Loader
	lines map[string]lines
}

func newTexts(open map[string]document, files *load.Loader) *texts {
	return &texts{open: open, files: files, lines: map[string]lines{}}
}

// of returns nil for what is no file, such as a folder or a template within an archive.
func (t *texts) of(path string) lines {
	if known, read := t.lines[path]; read {
		return known
	}
	if doc, isOpen := t.open[path]; isOpen {
		t.lines[path] = linesOf(doc.text)
	} else if info, err := t.files.Home().Stat(path); err == nil && !info.IsDir() && filepath.IsAbs(path) {
		data, _ := t.files.Home().ReadFile(path, parse.MaxFileSize) // The finding of one that cannot be read is at its start.
		text, _ := parse.Decode(path, data, report.New())
		t.lines[path] = linesOf(text)
	} else {
		t.lines[path] = nil
	}
	return t.lines[path]
}

func (t *texts) uri(path string) string { return cmp.Or(t.open[path].uri, uriOf(path)) }

// rangeOf returns the range from a position to its end, in a file that has lines.
func (t *texts) rangeOf(e encoding, at diag.Pos, endLine, endColumn int) span {
	start := e.position(t.of(at.File), at.Line, at.Column)
	if endLine == 0 {
		return span{start, start}
	}
	return span{start, e.position(t.of(at.File), endLine, endColumn)}
}

// publisher sends the findings of one workspace.
type publisher struct {
	conn     *jsonrpc2.Conn
	encoding encoding
	root     string
	// complaint is the last reason that a check could not run, or is empty.
	complaint string
}

// convert returns an entry for each file that has a finding, or that is open.
func (p *publisher) convert(findings diag.List, t *texts) map[string]shownFile {
	shown := map[string]shownFile{}
	for path, doc := range t.open {
		if holds(p.root, path) {
			shown[path] = shownFile{document: doc}
		}
	}
	for _, d := range findings {
		if t.of(d.File) == nil {
			continue
		}
		file := shown[d.File]
		file.document = t.open[d.File]
		file.uri = t.uri(d.File)
		file.diagnostics = append(file.diagnostics, p.diagnostic(d, t))
		file.fixes = append(file.fixes, p.fix(d, t.of(d.File)))
		shown[d.File] = file
	}
	return shown
}

func (p *publisher) diagnostic(d diag.Diagnostic, t *texts) diagnostic {
	out := diagnostic{
		Range: t.rangeOf(p.encoding, d.Pos, d.EndLine, d.EndColumn), Severity: severityWarning, Source: "slipway", Message: d.Message,
		Code: string(d.Code), CodeDescription: link{rulesPage + "#" + code.Code(d.Code).Family()},
	}
	if d.Severity == diag.Error {
		out.Severity = severityError
	}
	for _, note := range d.Notes {
		if t.of(note.File) == nil {
			out.Message += "\nnote: " + note.Message + " (" + note.String() + ")"
			continue
		}
		at := location{t.uri(note.File), t.rangeOf(p.encoding, note.Pos, note.EndLine, note.EndColumn)}
		out.Related = append(out.Related, relatedNote{at, p.relative(note.Message)})
	}
	if d.Hint != "" {
		out.Message += "\nhint: " + d.Hint
	}
	out.Message = p.relative(out.Message)
	return out
}

// relative makes the paths in a message start from the workspace, as those of slipway check do.
func (p *publisher) relative(message string) string {
	if p.root == filepath.Dir(p.root) {
		return message
	}
	return strings.ReplaceAll(message, p.root+string(filepath.Separator), "")
}

func (p *publisher) fix(d diag.Diagnostic, l lines) *fix {
	index, start := l.locate(d.Line, d.Column)
	last, end := l.locate(d.EndLine, d.EndColumn)
	if last != index || end < start {
		return nil
	}
	found := assist.FixFor(d, l[index], assist.Span{Start: start, End: end})
	if found == nil {
		return nil
	}
	return &fix{found.Title, textEdit{p.encoding.within(l, index, found.Span), found.Text}}
}

// publish sends each file whose findings or text have changed. The one that was edited last comes last.
func (p *publisher) publish(ctx context.Context, before, after map[string]shownFile) {
	changed := map[string]shownFile{}
	for path, old := range before {
		if _, stays := after[path]; !stays && len(old.diagnostics) > 0 {
			changed[path] = shownFile{document: document{uri: old.uri}}
		}
	}
	for path, file := range after {
		if old := before[path]; old.edit != file.edit || !reflect.DeepEqual(old.diagnostics, file.diagnostics) {
			changed[path] = file
		}
	}
	byEdit := func(a, b shownFile) int { return cmp.Or(a.edit-b.edit, cmp.Compare(a.uri, b.uri)) }
	for _, file := range slices.SortedFunc(maps.Values(changed), byEdit) {
		params := publishParams{URI: file.uri, Diagnostics: append([]diagnostic{}, file.diagnostics...)}
		if file.edit > 0 {
			params.Version = &file.version
		}
		_ = p.conn.Notify(ctx, "textDocument/publishDiagnostics", params) // It fails only once the client has gone.
	}
}

// complain tells the user once why a check could not run. err is nil after one that did.
func (p *publisher) complain(ctx context.Context, err error) {
	complaint := ""
	if err != nil {
		complaint = "Slipway cannot check " + p.root + ": " + err.Error()
	}
	if complaint != "" && complaint != p.complaint {
		_ = p.conn.Notify(ctx, "window/showMessage", messageParams{severityError, complaint})
	}
	p.complaint = complaint
}
