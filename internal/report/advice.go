package report

import (
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
)

type advice struct {
	at   diag.Pos
	code code.Code
	hint string
}

// Advise replaces the hint of any finding of a code at a value, for a stage that knows why the usual fix would not work there.
func (l *Log) Advise(at Pos, c code.Code, hint string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.advice = append(l.advice, advice{at.Public(), c, hint})
}

// ApplyAdvice gives the findings the hints of Advise. Logging must have paused.
func (l *Log) ApplyAdvice() {
	hints := map[advice]string{}
	for _, a := range l.advice {
		hints[advice{at: a.at, code: a.code}] = a.hint
	}
	for _, f := range l.findings {
		f.Hint("%s", hints[advice{at: f.at.Public(), code: f.code}])
	}
}

// Softened returns a copy of a finished log in which every error is a warning.
func (l *Log) Softened() *Log {
	soft := New()
	soft.Absorb(l)
	for _, f := range soft.findings {
		f.severity = diag.Warning
	}
	soft.errors.Store(0)
	return soft
}
