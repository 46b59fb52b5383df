// Package report collects findings from every stage, and turns them into
// diagnostics: merged, ordered, silenced where asked, and free of secrets.
package report

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
)

// Log collects findings. It is safe for concurrent use, and the order of
// logging has no effect on the result.
//
// For, Part, Alike, Aside, Hinting and Noting return views, which add to the same findings.
type Log struct {
	*store
	parent  *Log
	cluster string
	alike   bool
	aside   bool
	// valueHint is the hint of an error that blames a value, unless it is given another.
	valueHint string
	// context gives the note that each finding starts with, or is nil.
	context func(at Pos) (note, bool)
	errors  atomic.Int64
}

type store struct {
	mu        sync.Mutex
	findings  []*Finding
	secrets   []secret
	unchecked []uncheckedPart
	// excuses become unchecked parts where something is found at them.
	excuses []uncheckedPart
	advice  []advice
}

// New returns an empty log.
func New() *Log { return &Log{store: &store{}} }

// For returns a view whose findings belong to the named cluster.
func (l *Log) For(cluster string) *Log {
	return &Log{store: l.store, parent: l, cluster: cluster, aside: l.aside, valueHint: l.valueHint, context: l.context}
}

// Part returns a view with an error count of its own, to learn whether one step failed.
func (l *Log) Part() *Log { return l.For(l.cluster) }

// Alike returns a view for rules whose messages name an object, since one template may
// give it another name in each release. Findings with the same format string and place
// count as one mistake. A finding at an Incidental position moves to where the name is used.
func (l *Log) Alike() *Log {
	view := l.Part()
	view.alike = true
	return view
}

// Aside returns a view for what no Cluster uses, such as a native chart that merely lies in the
// repository. Its findings are left out where output is written or applied, and do not count for Failed above it.
func (l *Log) Aside() *Log {
	view := l.Part()
	view.aside = true
	view.parent = nil
	return view
}

// Hinting returns a view in which an error that blames a chart's value has this hint, unless it is given another.
func (l *Log) Hinting(hint string) *Log {
	view := l.Part()
	view.valueHint = hint
	return view
}

// Noting returns a view that adds a note to each finding at whose position needed holds.
func (l *Log) Noting(at Pos, message string, needed func(Pos) bool) *Log {
	view := l.Part()
	view.context = func(finding Pos) (note, bool) { return note{at, message}, needed(finding) }
	return view
}

// Failed reports whether an error was logged through this view, or a view of it. A nil log has none.
func (l *Log) Failed() bool { return l != nil && l.errors.Load() > 0 }

// Empty reports whether nothing at all was found.
func (l *Log) Empty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.findings) == 0
}

// Error logs something that cannot work.
func (l *Log) Error(c code.Code, at Pos, format string, args ...any) *Finding {
	return l.Add(diag.Error, c, at, format, args...)
}

// Warn logs something that may not work.
func (l *Log) Warn(c code.Code, at Pos, format string, args ...any) *Finding {
	return l.Add(diag.Warning, c, at, format, args...)
}

// Add logs a finding of either severity.
func (l *Log) Add(severity diag.Severity, c code.Code, at Pos, format string, args ...any) *Finding {
	if l.alike && at.Incidental && at.Via != nil {
		at = *at.Via
	}
	f := &Finding{severity: severity, code: c, at: at, message: fmt.Sprintf(format, args...), cluster: l.cluster}
	if f.blamesValue() && severity == diag.Error {
		f.hint = l.valueHint
	}
	if l.context != nil {
		if n, needed := l.context(at); needed {
			f.notes = []note{n}
		}
	}
	// One line of Go may hold many objects, each with a mistake of its own.
	if l.alike && !at.InGo() {
		f.sameAs = format
	}
	l.add(f)
	return f
}

func (l *Log) add(f *Finding) {
	f.aside = f.aside || l.aside
	if f.severity == diag.Error {
		for view := l; view != nil; view = view.parent {
			view.errors.Add(1)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.findings = append(l.findings, f)
}

// Absorb copies the findings, secrets and unchecked parts of a finished log, which may be nil.
func (l *Log) Absorb(other *Log) { l.AbsorbLeniently(other, "") }

// AbsorbLeniently is Absorb, but the errors of one code become warnings.
func (l *Log) AbsorbLeniently(other *Log, lenient code.Code) {
	if other == nil {
		return
	}
	for _, original := range other.findings {
		f := *original
		if f.code == lenient {
			f.severity = diag.Warning
		}
		if f.cluster == "" {
			f.cluster = l.cluster
		}
		l.add(&f)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secrets = append(l.secrets, other.secrets...)
	l.unchecked = append(l.unchecked, other.unchecked...)
	l.excuses = append(l.excuses, other.excuses...)
	l.advice = append(l.advice, other.advice...)
}
