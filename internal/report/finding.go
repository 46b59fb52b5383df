package report

import (
	"cmp"
	"fmt"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
)

// ThisCluster stands in a message for "cluster NAME". One mistake that touches
// several clusters is then reported once, as "clusters a and b".
const ThisCluster = "\x00cluster\x00"

// Finding is a diagnostic in the making. Only the goroutine that logged it may add to it.
type Finding struct {
	severity diag.Severity
	code     code.Code
	at       Pos
	message  string
	hint     string
	notes    []note
	// choices are the values that the field takes, where it takes few.
	choices []string
	// cluster is the one that was being compiled, or empty.
	cluster  string
	passedOn bool
	sameAs   string
	// aside says that it is in something that no Cluster uses, and thirdParty that the user did not cause it.
	aside, thirdParty bool
	// silenced says that it counts as ignored, whatever the silences are.
	silenced bool
}

type note struct {
	at      Pos
	message string
}

// Hint says how to fix the mistake. Empty text leaves the hint as it is.
func (f *Finding) Hint(format string, args ...any) *Finding {
	if text := fmt.Sprintf(format, args...); text != "" {
		f.hint = text
	}
	return f
}

// Note points at the other end of a relationship. The zero Pos stands for the finding's own.
func (f *Finding) Note(at Pos, format string, args ...any) *Finding {
	if at.File == "" {
		at = f.at
	}
	f.notes = append(f.notes, note{at, fmt.Sprintf(format, args...)})
	return f
}

// PassedOn records that the faulty text still reaches the output as written,
// so that silencing the finding loses nothing.
func (f *Finding) PassedOn() *Finding {
	f.passedOn = true
	return f
}

// SameAs names the mistake, for a message that varies by release. Findings with
// the same place, code and name are reported once.
func (f *Finding) SameAs(name string) *Finding {
	f.sameAs = name
	return f
}

func (f *Finding) mistake() string { return cmp.Or(f.sameAs, f.message) }

// blamesValue reports whether the finding is at a value, rather than at the template that used it.
func (f *Finding) blamesValue() bool { return f.at.Via != nil }

// use returns where the blamed value is used, or the zero position.
func (f *Finding) use() diag.Pos {
	if !f.blamesValue() {
		return diag.Pos{}
	}
	return f.at.Via.Public()
}

// OnlyWhenActing marks an error that is no mistake in the input, but keeps output from being written. Its code must be one that Blocks.
func (f *Finding) OnlyWhenActing() *Finding {
	f.silenced = true
	return f
}

// Among records the values that the field takes, for an editor to offer.
func (f *Finding) Among(choices []string) *Finding {
	f.choices = choices
	return f
}

// ChoicesAt returns what Among recorded at a position, or nil. Logging must have paused.
func (l *Log) ChoicesAt(at Pos) []string {
	for _, f := range l.findings {
		if f.at == at && f.choices != nil {
			return f.choices
		}
	}
	return nil
}
