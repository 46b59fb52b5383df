package document

import (
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

var (
	// templateAction matches Go's, Jinja's, Terraform's and ytt's actions.
	templateAction = regexp.MustCompile(`\{\{|\{%|%\{|#@|<%`)
	// sureAction matches those that cannot be an alert's text or the like: one that begins a line, or stands for an object's name or image.
	sureAction    = regexp.MustCompile(`(?m)^(\{\{|\{%)|^ *(- )?(name|namespace|image|replicas): [^\s"']*\{\{`)
	topAPIVersion = regexp.MustCompile(`(?m)^\W{0,4}apiVersion\W? *:`)
	topKind       = regexp.MustCompile(`(?m)^\W{0,4}kind\W? *:`)
)

// IsForeign reports whether a file that nothing applies only looks like a manifest: it is a template, or some other tool's data.
// It is for a repository that Flux or Argo CD deploys, where such files abound.
func IsForeign(text string, documents []parse.Document, faults *report.Log) bool {
	if MentionsOurs(text) || slices.ContainsFunc(documents, func(doc parse.Document) bool { return IsOurs(doc.Root) }) {
		return false
	}
	unreadable := faults.Failed() || slices.ContainsFunc(documents, parse.Document.Unreadable)
	if unreadable {
		return templateAction.MatchString(text) || !topAPIVersion.MatchString(text) || !topKind.MatchString(text)
	}
	return !slices.ContainsFunc(documents, func(doc parse.Document) bool { return isWholeObject(doc.Root) })
}

// isWholeObject reports whether a document has most of what every object has, and a name that is no template.
func isWholeObject(n *tree.Node) bool {
	hasHeader := n.Get("apiVersion") != nil && n.Get("kind") != nil
	hasBody := n.Get("metadata") != nil || n.Get("items") != nil
	isTemplate := templateAction.MatchString(n.Get("metadata", "name").Str() + n.Get("metadata", "namespace").Str())
	return IsObject(n) && !isTemplate && (hasBody || hasHeader && n.Get("spec") != nil)
}

// IsTemplate reports whether a file is surely a template for some other tool: an action makes it invalid YAML, or stands in an object's name.
func IsTemplate(text string, documents []parse.Document, faults *report.Log) bool {
	if faults.Failed() || slices.ContainsFunc(documents, parse.Document.Unreadable) {
		return !MentionsOurs(text) && sureAction.MatchString(text)
	}
	return slices.ContainsFunc(documents, func(doc parse.Document) bool {
		return !IsOurs(doc.Root) && strings.Contains(doc.Root.Get("metadata", "name").Str(), "{{")
	})
}
