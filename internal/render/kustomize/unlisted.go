package kustomize

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
)

// Unlisted returns the files that look like patches which no kustomization lists, as one that is switched off does.
// Each lies beside a kustomization and lacks a required field, or has the word "patch" in its path from one and any error.
// A file that the user named is meant to be checked as it is.
func Unlisted(ctx context.Context, among []*Kustomization, entries []load.Entry) []load.Entry {
	if len(among) == 0 {
		return nil
	}
	used := Files(among...)
	folders := map[string]bool{}
	for _, k := range among {
		folders[k.real] = true
	}
	var patches []load.Entry
	for _, e := range entries {
		if !e.Named && !used[e.Real] && looksLikePatch(ctx, e, folders) {
			patches = append(patches, e)
		}
	}
	return patches
}

// patchWord matches in crd_patch.yaml and patches/a.yaml, but not in dispatcher.yaml.
var patchWord = regexp.MustCompile(`(^|[^a-z])patch|Patch`)

// looksLikePatch judges a file by its path from the nearest of the kustomizations' folders.
func looksLikePatch(ctx context.Context, file load.Entry, folders map[string]bool) bool {
	dir := filepath.Dir(file.Real)
	for !folders[dir] {
		if dir == filepath.Dir(dir) {
			return false
		}
		dir = filepath.Dir(dir)
	}
	if patchWord.MatchString(file.Real[len(dir):]) {
		return checkAlone(file.Standalone(ctx)).Count(diag.Error) > 0
	}
	lacksField := func(d diag.Diagnostic) bool {
		return d.Code == diag.Code(code.KubeRequired) || d.Code == diag.Code(code.Required)
	}
	return dir == filepath.Dir(file.Real) && slices.ContainsFunc(checkAlone(file.Standalone(ctx)), lacksField)
}

// checkAlone returns the findings that a file would have as a manifest.
func checkAlone(content load.Content) diag.List {
	trial := report.New()
	var objects []*kube.Object
	for _, doc := range content.Documents {
		if document.IsObject(doc.Root) && !document.IsOurs(doc.Root) && !doc.Unreadable() {
			objects = append(objects, kube.Read(doc.Root, "default", trial))
			known.Check(doc.Root, trial)
		}
	}
	kube.CheckServed(slices.DeleteFunc(objects, func(o *kube.Object) bool { return o == nil }), version.Assumed(), trial)
	return trial.Diagnostics(report.Options{})
}

// LogUnlisted counts a file that Unlisted returned as unchecked.
func LogUnlisted(file load.Entry, log *report.Log) {
	log.Unchecked(report.FileStart(file.Name), file.Name, "it looks like a patch, but no kustomization lists it", "list or remove unused patches")
}
