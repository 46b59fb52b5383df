package load

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/excerpt"
	"github.com/slipway/slipway/internal/syntax/parse"
)

// File is a file that has been read. It is parsed when first asked for, because
// the way to read it depends on whether a chart's folder holds it.
type File struct {
	// Name is the path that diagnostics show, and Real the one without links; a stream has none.
	Name, Real string
	// Text is as much as is legible.
	Text string

	volume volume
	stamp  stamp
	// faults says why the file has no text to parse, or is nil.
	faults *report.Log

	// twin, unless it is nil, has the same name and text in another revision, and keeps the readings of both.
	twin                    *File
	own, standalone, values memo
	// failed says that a reading of it met an error.
	failed    atomic.Bool
	lines     *excerpt.Text
	linesOnce sync.Once
	split     []string
	splitOnce sync.Once
}

// Content is what a file holds.
type Content struct {
	Documents []parse.Document
	// Faults holds what stopped the parser. The caller reports it, unless the file turns out to be data.
	Faults *report.Log
}

// Incomplete reports whether some of the file could not be read.
func (c Content) Incomplete() bool { return c.Faults.Failed() }

func (f *File) read() error {
	if f.faults != nil {
		return nil
	}
	f.takeStamp()
	data, err := readAtMost(f.volume, f.Name, parse.MaxFileSize)
	if err != nil {
		return err
	}
	f.decode(data)
	return nil
}

func (f *File) decode(data []byte) {
	faults := report.New()
	text, ok := parse.Decode(f.Name, data, faults)
	f.Text = text
	if !ok {
		f.faults = faults
	}
}

// MentionsHeader reports whether the file may hold an object: whether it has the word apiVersion or kind.
func (f *File) MentionsHeader() bool {
	return strings.Contains(f.Text, "apiVersion") || strings.Contains(f.Text, "kind")
}

func (f *File) keeper() *File { return cmp.Or(f.twin, f) }

// ShareParsing lets each file that another revision has just so be parsed once for both. It must come before either is compiled.
func (l *Loader) ShareParsing(other *Loader) {
	for name, f := range l.byName {
		twin := other.byName[name]
		if twin != nil && twin.Text == f.Text && twin.faults == nil && f.faults == nil {
			f.twin = twin
		}
	}
}

// Own returns the file as Slipway reads its own documents and charts.
func (f *File) Own(ctx context.Context) Content {
	return f.keeper().own.get(ctx, func() Content { return f.parse(ctx, parse.Own) })
}

// Standalone returns a file that belongs to no chart: its Kubernetes objects
// as kubectl reads them, and any other document as Own does.
func (f *File) Standalone(ctx context.Context) Content {
	return f.keeper().standalone.get(ctx, func() Content { return f.parseStandalone(ctx) })
}

// Values returns the file as Helm reads a values file, which is as kubectl reads YAML.
func (f *File) Values(ctx context.Context) Content {
	return f.keeper().values.get(ctx, func() Content { return f.parse(ctx, parse.Kubectl) })
}

// Unapplied returns a file that describes objects, but that kubectl is never given, such as the output
// of helm template. It is Standalone, unless only kubectl's reader refuses the file.
func (f *File) Unapplied(ctx context.Context) Content {
	content := f.Standalone(ctx)
	if content.Incomplete() && !f.Own(ctx).Incomplete() {
		return f.Own(ctx)
	}
	return content
}

func (f *File) parseStandalone(ctx context.Context) Content {
	if !f.MentionsHeader() {
		return f.Own(ctx)
	}
	if document.MentionsOurs(f.Text) {
		if mayHoldManifests(f.Own(ctx)) {
			return f.parse(ctx, parseMixed)
		}
		return f.Own(ctx)
	}
	content := f.parse(ctx, parse.Kubectl)
	// What kubectl would refuse is no fault in some other tool's file.
	if !content.Faults.Empty() && !mayHoldManifests(f.Own(ctx)) {
		return f.Own(ctx)
	}
	return content
}

func mayHoldManifests(c Content) bool {
	return c.Incomplete() || slices.ContainsFunc(c.Documents, func(doc parse.Document) bool {
		return document.IsObject(doc.Root) && !document.IsOurs(doc.Root)
	})
}

func parseMixed(ctx context.Context, file, text string, log *report.Log) []parse.Document {
	return parse.Mixed(ctx, file, text, document.MentionsOurs, log)
}

type reading func(ctx context.Context, file, text string, log *report.Log) []parse.Document

func (f *File) parse(ctx context.Context, read reading) Content {
	content := Content{Faults: f.faults}
	if f.faults == nil {
		content.Faults = report.New()
		content.Documents = read(ctx, f.Name, f.Text, content.Faults)
	}
	if content.Incomplete() && ctx.Err() == nil {
		f.keeper().failed.Store(true)
	}
	return content
}

func (f *File) line(number int) (shown string, masked []string) {
	f.linesOnce.Do(func() { f.lines = excerpt.New(f.Text) })
	return f.lines.Line(number, f.keeper().failed.Load())
}

// memo keeps a file's content for later compiles, unless its reading was cancelled.
type memo struct {
	mu      sync.Mutex
	content *Content
}

func (m *memo) get(ctx context.Context, read func() Content) Content {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.content != nil {
		return *m.content
	}
	content := read()
	if ctx.Err() == nil {
		m.content = &content
	}
	return content
}
