package lsp

import (
	"context"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/assist"
)

// patience bounds the wait for the first check. After it, completion and hover answer without it.
const patience = 5 * time.Second

// question is a request about an open document, with the texts as they were when it came.
type question struct {
	documentParams
	encoding encoding
	path     string
	open     map[string]document
	// workspace is nil for a file outside the editor's folders.
	workspace *workspace
}

func (q question) place() assist.Place {
	all := linesOf(q.open[q.path].text)
	line := min(max(q.Position.Line, 0), len(all)-1)
	return assist.Place{File: q.path, Lines: all, Line: line, Offset: q.encoding.offset(all[line], q.Position.Character)}
}

// index waits only for the first check, so that an answer does not lag behind the typing.
func (q question) index(ctx context.Context) *assist.Index {
	index, shown := q.workspace.latest()
	if q.workspace != nil && shown == nil {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		q.workspace.await(ctx)
		index, _ = q.workspace.latest()
	}
	return index
}

func (q question) complete(ctx context.Context) any {
	p := q.place()
	offers, replaced := q.index(ctx).Complete(ctx, p)
	items := []completionItem{}
	for _, offer := range offers {
		item := completionItem{Label: offer.Label, Kind: itemValue, Detail: offer.Detail, Documentation: offer.Doc}
		item.TextEdit = textEdit{q.encoding.within(p.Lines, p.Line, replaced), offer.Text}
		if offer.IsKey {
			item.Kind = itemProperty
		}
		items = append(items, item)
	}
	return items
}

func (q question) explain(ctx context.Context) any {
	p := q.place()
	meaning := q.index(ctx).Explain(ctx, p)
	if meaning == nil {
		return nil
	}
	out := hover{Range: q.encoding.within(p.Lines, p.Line, meaning.Span)}
	// A chart's comments are a stranger's text, so none of it is given as Markdown.
	out.Contents.Kind = "plaintext"
	out.Contents.Value = strings.TrimSpace(meaning.Summary + "\n\n" + meaning.Doc)
	return out
}

func (q question) define(ctx context.Context) any {
	locations := []location{}
	if q.workspace == nil {
		return locations
	}
	q.workspace.await(ctx)
	q.workspace.compiling.Lock()
	defer q.workspace.compiling.Unlock()
	index, _ := q.workspace.latest()
	t := newTexts(q.open, q.workspace.session.Loader())
	for _, at := range index.Define(ctx, q.place()) {
		if t.of(at.File) != nil {
			locations = append(locations, location{t.uri(at.File), t.rangeOf(q.encoding, at.Public(), int(at.EndLine), int(at.EndColumn))})
		}
	}
	return locations
}

func (q question) fixes(ctx context.Context) any {
	actions := []codeAction{}
	if q.workspace == nil {
		return actions
	}
	q.workspace.await(ctx)
	_, shown := q.workspace.latest()
	file := shown[q.path]
	// An edit is for the text that was checked.
	if file.text != q.open[q.path].text {
		return actions
	}
	for i, d := range file.diagnostics {
		f := file.fixes[i]
		if f == nil || d.Range.End.Line < q.Range.Start.Line || d.Range.Start.Line > q.Range.End.Line {
			continue
		}
		action := codeAction{Title: f.title, Kind: "quickfix", IsPreferred: true, Diagnostics: []diagnostic{d}}
		action.Edit.Changes = map[string][]textEdit{file.uri: {f.edit}}
		actions = append(actions, action)
	}
	return actions
}
