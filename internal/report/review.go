package report

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
)

// Reviewed is a finding, as a stage that knows more of its file sees it.
type Reviewed struct {
	Severity diag.Severity
	Code     code.Code
	At       Pos
	// Cluster is the one that it arose in, or empty.
	Cluster string
}

// Ruling is what becomes of a finding. The zero value keeps it as it is.
type Ruling struct {
	// Why makes an error a warning, and is its note.
	Why string
	// Remedy drops the finding, and counts its file as unchecked for that reason.
	Remedy string
	// File is counted in place of the finding's own, unless it is empty.
	File string
}

// Review applies a ruling to each finding, in source order. Logging must have paused.
func (l *Log) Review(rule func(Reviewed) Ruling) {
	slices.SortFunc(l.findings, compare)
	l.findings = slices.DeleteFunc(l.findings, func(f *Finding) bool {
		if f.silenced {
			return false
		}
		ruling := rule(Reviewed{f.severity, f.code, f.at, f.cluster})
		if ruling.Remedy != "" {
			file := cmp.Or(ruling.File, f.at.File)
			l.unchecked = append(l.unchecked, uncheckedPart{FileStart(file), file, ruling.Why, ruling.Remedy})
		} else if ruling.Why != "" && f.severity == diag.Error {
			f.severity = diag.Warning
			f.notes = append(slices.Clip(f.notes), note{f.at, ruling.Why + ", so this is only a warning"})
		}
		return ruling.Remedy != ""
	})
}
