package argocd

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Sync options and annotations are plain strings, and Argo CD ignores one that it does not know.
// A newer version may know more, so only typos are reported.

const annotationPrefix = "argocd.argoproj.io/"

// syncOptions returns the values of each option. A value that only restates the default is listed too.
func syncOptions() map[string][]string {
	options := map[string][]string{
		"Prune":                  {"true", "false", "confirm"},
		"Delete":                 {"true", "false", "confirm"},
		"PrunePropagationPolicy": {"foreground", "background", "orphan"},
	}
	for _, name := range strings.Fields(`ApplyOutOfSyncOnly ClientSideApplyMigration CreateNamespace FailOnSharedResource Force
		PruneLast Replace RespectIgnoreDifferences ServerSideApply SkipDryRunOnMissingResource Validate`) {
		options[name] = []string{"true", "false"}
	}
	return options
}

func (f *follower) checkSyncOptions() {
	for _, option := range f.Spec.Get("syncPolicy", "syncOptions").Elements() {
		if apply.IsKnown(option) {
			f.checkSyncOption(option.Str(), option.Pos)
		}
	}
}

func (f *follower) checkSyncOption(option string, at tree.Pos) {
	options := syncOptions()
	name, value, _ := strings.Cut(option, "=")
	if options[name] == nil {
		name = suggest.Closest(name, slices.Sorted(maps.Keys(options)))
	}
	values := options[name]
	if values == nil || slices.Contains(values, value) && option == name+"="+value {
		return
	}
	if meant := suggest.Closest(value, values); meant != "" {
		value = meant
	}
	finding := f.Log.Warn(code.ArgoInvalid, at, "Argo CD ignores the sync option %q", option)
	if slices.Contains(values, value) {
		finding.Hint("did you mean %s=%s?", name, value)
	} else {
		finding.Hint("%s takes %s", name, display.Or(values))
	}
}

// checkFinalizers warns of a typo for Argo CD's own.
func (f *follower) checkFinalizers() {
	known := []string{Finalizer, Finalizer + "/background", Finalizer + "/foreground"}
	for _, n := range f.Node.Get("metadata", "finalizers").Elements() {
		if meant := suggest.Closest(n.Str(), known); meant != "" && !slices.Contains(known, n.Str()) {
			f.Log.Warn(code.ArgoInvalid, n.Pos, "Argo CD does not know the finalizer %s, so deleting the Application hangs", n.Text).Hint("did you mean %s?", meant)
		}
	}
}

// checkAnnotations checks those by which an object tells Argo CD how to sync it.
func (f *follower) checkAnnotations(n *tree.Node) {
	for _, field := range n.Get("metadata", "annotations").Entries() {
		name, isArgo := strings.CutPrefix(field.Key, annotationPrefix)
		value := field.Value
		if !isArgo || !value.Is(tree.String) || value.Text == "" || !apply.IsKnown(value) || strings.ContainsAny(value.Text, "$<") {
			continue
		}
		switch name {
		case "sync-options":
			for _, option := range listIn(value) {
				f.checkSyncOption(option, value.Pos)
			}
		case "sync-wave":
			if _, err := strconv.Atoi(value.Text); err != nil {
				f.Log.Warn(code.ArgoInvalid, value.Pos, "Argo CD ignores the sync wave %q", value.Text).Hint(`write a whole number, as in "-1"`)
			}
		case "hook":
			f.checkWords("hook", value, []string{"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"})
		case "hook-delete-policy":
			f.checkWords("delete policy", value, []string{"HookSucceeded", "HookFailed", "BeforeHookCreation"})
		default:
			if meant := suggest.Closest(name, []string{"sync-options", "sync-wave", "hook", "hook-delete-policy"}); meant != "" {
				f.Log.Warn(code.ArgoInvalid, field.Pos, "Argo CD ignores the annotation %s", field.Key).Hint("did you mean %s?", annotationPrefix+meant)
			}
		}
	}
}

func (f *follower) checkWords(what string, list *tree.Node, known []string) {
	for _, word := range listIn(list) {
		if meant := suggest.Closest(word, known); meant != "" && !slices.Contains(known, word) {
			f.Log.Warn(code.ArgoInvalid, list.Pos, "Argo CD knows no %s %s", what, word).Hint("did you mean %s?", meant)
		}
	}
}

// listIn returns the items of an annotation, which commas separate.
func listIn(annotation *tree.Node) []string {
	var items []string
	for item := range strings.SplitSeq(annotation.Text, ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}
