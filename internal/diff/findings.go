package diff

import (
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
)

// newFindings returns the findings of check that the base does not have, and counts the others.
func (r *run) newFindings(only string) (fresh diag.List, old int) {
	findings := matcher[diag.Diagnostic]{olds: about(only, r.old.Findings), news: about(only, r.new.Findings)}
	type key struct {
		code                diag.Code
		severity            diag.Severity
		file, line, message string
	}
	// A finding is the same if it has moved, or if its line has stayed and its words have not.
	for _, blur := range []func(*key){func(*key) {}, func(k *key) { k.line = "" }, func(k *key) { k.message = "" }, func(k *key) { k.file, k.line = "", "" }} {
		matchBy(&findings, func(d *diag.Diagnostic, isOld bool) key {
			s := r.new
			k := key{code: d.Code, severity: d.Severity, file: d.File, message: d.Message}
			if isOld {
				s = r.old
				k.file = s.counterpart(d.File)
				k.message = s.translate(d.Message)
			}
			k.line = s.line(d.File, d.Line)
			blur(&k)
			return k
		})
	}
	for _, p := range findings.all() {
		switch {
		case p.new == nil:
		case p.old != nil && r.touchesNoMore(*p.new, *p.old):
			old++
		default:
			fresh = append(fresh, *p.new)
		}
	}
	return fresh, old
}

// about returns the findings that touch a cluster, or no cluster. With no name, it returns all.
func about(cluster string, findings diag.List) []*diag.Diagnostic {
	var found []*diag.Diagnostic
	for i, d := range findings {
		if cluster == "" || len(d.Clusters) == 0 || slices.Contains(d.Clusters, cluster) {
			found = append(found, &findings[i])
		}
	}
	return found
}

// touchesNoMore reports whether a finding reaches no cluster that it did not reach in the base.
func (r *run) touchesNoMore(after, before diag.Diagnostic) bool {
	reached := map[string]bool{}
	for _, name := range before.Clusters {
		reached[name] = true
		reached[r.old.translate(name)] = true
		reached[r.old.counterpart(name)] = true
	}
	return !slices.ContainsFunc(after.Clusters, func(name string) bool { return !reached[name] })
}

// repeats reports whether a finding of check says only that an object is missing, whose deletion has a finding of its own.
func repeats(d diag.Diagnostic, explained map[diag.Pos]bool) bool {
	return code.Code(d.Code) == code.MissingObject && explained[d.Pos]
}
