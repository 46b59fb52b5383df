package diff

import (
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
)

// newFindings splits the findings of check into those that the base does not have, and the others.
func (r *run) newFindings(only string) (fresh, old diag.List) {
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
			old = append(old, *p.new)
		default:
			fresh = append(fresh, *p.new)
		}
	}
	return fresh, old
}

// countHidden counts as unchecked what lies behind the errors that both revisions have. Those are not shown, so the plan would pass for a whole one.
func (r *run) countHidden(old diag.List) {
	type key struct {
		file string
		code diag.Code
	}
	seen := map[key]bool{}
	for _, d := range old {
		if d.Severity != diag.Error || seen[key{d.File, d.Code}] {
			continue
		}
		seen[key{d.File, d.Code}] = true
		if r.mayHideChange(d) {
			at := report.Pos{File: d.File, Line: int32(d.Line)}
			r.log.Unchecked(at, "a change behind the error "+string(d.Code), "both revisions have it, and it leaves part of the input unread", "run slipway check, and fix it")
		}
	}
}

func (r *run) mayHideChange(d diag.Diagnostic) bool {
	rule, _ := code.Lookup(code.Code(d.Code))
	// What fails to render may draw on any file. Other errors hide only a part of their own.
	switch rule.Code.Family() {
	case "helm":
		return true
	case "kustomize", "flux", "argocd", "lock":
		return rule.Blocks
	}
	return rule.Blocks && r.new.text(d.File) != r.old.text(r.new.counterpart(d.File))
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
