package kube

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/syntax/tree"
)

// The annotations that make an object a hook.
const (
	HelmHook = "helm.sh/hook"
	ArgoHook = "argocd.argoproj.io/hook"
)

// Hook returns the annotation that makes the object a hook of Helm or else of Argo CD, or nil.
func (o *Object) Hook() *tree.Node {
	annotations := o.Defaulted.Get("metadata", "annotations")
	return cmp.Or(annotations.Get(HelmHook), annotations.Get(ArgoHook))
}

// Listed returns the items of an annotation that is a list with commas, in lower case.
func (o *Object) Listed(annotation string) []string {
	text := strings.ToLower(o.Defaulted.Get("metadata", "annotations", annotation).Str())
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// IsTest reports whether only helm test makes the object, so that no deploy fails for it.
func (o *Object) IsTest() bool {
	events := o.Listed(HelmHook)
	return len(events) > 0 && !slices.ContainsFunc(events, func(event string) bool { return !strings.HasPrefix(event, "test") })
}
