package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report/code"
)

// Another tool, such as Helm, gives text that no user wrote. That text is parsed and checked under
// a made-up file name. Finding the user's line can be costly, so it is done last, and only for findings.

// generatedPrefix begins the name of generated text. No path has a NUL. It sorts
// after every path, so a rule that reports only the first of several places picks the user's own.
const generatedPrefix = "\U0010FFFF\x00generated "

// Locator returns where a position in generated text comes from. It may be called from several goroutines.
type Locator func(ctx context.Context, at Pos) Origin

// Origin is the source of a place in generated text.
type Origin struct {
	// Pos is the line that the user can change. Its Via may say where a template used that value.
	Pos Pos
	// Note, if not empty, is added to the finding, at NotePos.
	Note    string
	NotePos Pos
	// Hint, if not empty, replaces the finding's.
	Hint string
	// ThirdParty says that the user did not cause what is there, so only an error is worth reporting.
	ThirdParty bool
	// Doubtful says that a real install may give something else there, so an error is only a warning.
	Doubtful bool
	// Floating says that the cluster may get another version of the text. An error is then a warning, also in a third party's.
	Floating bool
	// Key is set where a template wrote the key there, and a value gave what is under it. It is the key's origin.
	Key *Origin
	// Ignore lists the codes that the generated text itself silences there.
	Ignore []code.Code
	// OnUpgrade is set where Helm's engine gave the object. It costs a render.
	OnUpgrade func(context.Context) Upgrade
}

// Upgrade is what helm upgrade makes of an object that helm install renders.
type Upgrade uint8

// The answers.
const (
	RendersAlike Upgrade = iota
	// MayDiffer says that the chart looks up objects of that kind, and may keep what it finds.
	MayDiffer
	// Absent says that an upgrade has no object of that name, as where the name holds the revision.
	Absent
)

// Generated is the generated texts of a compile. The zero value is ready, and it is safe for concurrent use.
type Generated struct {
	locators sync.Map
}

// Name returns the file name under which to parse a generated text. id is unique to the text, and the same in every run.
func (g *Generated) Name(id string, locate Locator) string {
	// The suffix keeps an id from looking like a Go file.
	name := fmt.Sprintf("%s%s.yaml", generatedPrefix, id)
	g.locators.Store(name, locate)
	return name
}

// Origin returns the source of any position. One in the user's own text is its own.
func (g *Generated) Origin(ctx context.Context, at Pos) Origin {
	if !strings.HasPrefix(at.File, generatedPrefix) {
		return Origin{Pos: at}
	}
	locate, _ := g.locators.Load(at.File)
	origin := locate.(Locator)(ctx, at)
	// One tool may work on another's output.
	if strings.HasPrefix(origin.Pos.File, generatedPrefix) {
		return g.Origin(ctx, origin.Pos)
	}
	return origin
}

// Locate moves the findings and unchecked parts in generated text to their sources. Logging must have paused.
func (l *Log) Locate(ctx context.Context, g *Generated) {
	for i, part := range l.unchecked {
		l.unchecked[i].at = g.Origin(ctx, part.at).Pos
	}
	var generated []*Finding
	for _, f := range l.findings {
		if f.isGenerated() {
			generated = append(generated, f)
		}
	}
	if len(generated) == 0 {
		return
	}
	secrets := l.Secrets()
	parallel.Each(len(generated), func(i int) {
		if ctx.Err() == nil {
			l.locate(ctx, generated[i], g, secrets)
		}
	})
	for _, f := range generated {
		if f.thirdParty && f.code == code.KubeNoCRD {
			l.Unchecked(f.at, "a custom resource of the chart", f.message, "name CRDs with --crds")
		}
	}
	l.findings = slices.DeleteFunc(l.findings, func(f *Finding) bool { return f.thirdParty && f.severity != diag.Error })
}

func (f *Finding) isGenerated() bool {
	inGenerated := func(n note) bool { return strings.HasPrefix(n.at.File, generatedPrefix) }
	return strings.HasPrefix(f.at.File, generatedPrefix) || slices.ContainsFunc(f.notes, inGenerated)
}

func (l *Log) locate(ctx context.Context, f *Finding, g *Generated, secrets Secrets) {
	// move takes along the secrets that a message about the place may quote.
	move := func(at Pos) Origin {
		origin := g.Origin(ctx, at)
		if origin.Key != nil && (f.code == code.UnknownField || f.code == code.DuplicateKey) {
			origin = *origin.Key
		}
		for _, text := range secrets.about(at) {
			l.Conceal(origin.Pos, text)
		}
		return origin
	}
	origin := move(f.at)
	f.at = origin.Pos
	f.hint = cmp.Or(origin.Hint, f.hint)
	f.thirdParty = origin.ThirdParty
	f.silenced = f.silenced || slices.Contains(origin.Ignore, f.code)
	if origin.Doubtful {
		f.severity = diag.Warning
	}
	if origin.Floating && f.severity == diag.Error {
		f.severity = diag.Warning
		f.thirdParty = false
	}
	if f.code == code.UnknownField && !f.blamesValue() {
		// An action that writes the wrong map gives many unknown fields at one place.
		f.sameAs = "unknown fields"
	}
	if origin.ThirdParty {
		// All of a third-party chart's findings are at one line, and only their messages tell them apart.
		f.sameAs = ""
	}
	notes := slices.Clone(f.notes) // An absorbed finding shares them with its original.
	for i, n := range notes {
		moved := move(n.at)
		notes[i].at = moved.Pos
		if moved.ThirdParty && moved.NotePos.File != "" {
			notes[i].at = moved.NotePos
		}
	}
	if origin.Note != "" {
		notes = append(notes, note{origin.NotePos, origin.Note})
	}
	f.notes = notes
}
