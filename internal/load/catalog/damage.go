package catalog

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file finds the documents that were meant to describe the fleet, but whose header is damaged.
// Skipping one would look like less input: a build would remove a cluster's files, and a sync would strip a Node.

// meantKind returns the kind that a document with a typo in its apiVersion or kind was meant to declare, or "".
func meantKind(n *tree.Node, kinds Kinds) string {
	kind := n.Get("kind").Str()
	isFleetKind := slices.Contains(document.FleetKinds(), kind)
	switch {
	case n.Tag != "":
		return ""
	case !document.IsSlipways(n):
		// With a group, it is another project's kind of the same name.
		isOmnis := n.Get("name") != nil && n.Get("apiVersion") == nil && n.Get("spec") == nil // A template of Talos's Omni.
		if isFleetKind && !isOmnis && !strings.ContainsAny(n.Get("apiVersion").Str(), "./") {
			return kind
		}
	case kind == "":
		underTypo := n.Get(suggest.Closest("kind", n.Keys())).Str()
		if slices.Contains(document.FleetKinds(), underTypo) {
			return underTypo
		}
		if n.Get("spec", "version") != nil {
			return document.KindChart
		}
	case !isFleetKind && !slices.Contains(kinds.Objects, kind):
		return suggest.Closest(kind, document.FleetKinds())
	}
	return ""
}

// isDamaged reports whether a document of a file was meant to describe the fleet, but has no sound header.
func (f *file) isDamaged(n *tree.Node, kinds Kinds) bool {
	switch {
	case document.IsDeclaration(n) || document.IsKustodians(n):
		return false
	case meantKind(n, kinds) != "":
		return true
	case f.chart != nil || n.Tag != "":
		return false // It is reported as an object.
	case document.IsSlipways(n):
		return !slices.Contains(kinds.Objects, n.Get("kind").Str())
	case n.Get("apiVersion").IsSet() && n.Get("kind").IsSet():
		return false
	}
	hasBody := n.Get("metadata") != nil && n.Get("spec") != nil
	return holdsOurAPIVersion(n) || hasBody && (hasPlatform(n) || document.MentionsOurs(f.Text))
}

// holdsOurAPIVersion reports whether our apiVersion stands under a misspelt key, or in a list in place of a document.
func holdsOurAPIVersion(n *tree.Node) bool {
	for _, f := range n.Entries() {
		isOurs := f.Value.Str() == document.APIVersion || f.Value.Str() == document.KustodianAPIVersion
		if isOurs && suggest.Closest(f.Key, []string{"apiVersion"}) != "" {
			return true
		}
	}
	return slices.ContainsFunc(n.Elements(), document.IsOurs)
}

func hasPlatform(n *tree.Node) bool {
	return n.Get("spec", "aks") != nil || n.Get("spec", "eks") != nil || n.Get("spec", "metal") != nil
}

// reportDamaged reports a document for which isDamaged holds.
func reportDamaged(n *tree.Node, kinds Kinds, log *report.Log) {
	meant := meantKind(n, kinds)
	switch {
	case n.Is(tree.List):
		log.Error(code.UnknownKind, n.Pos, "expected a document with apiVersion and kind, not a list of them").
			Hint("remove the dashes, and put --- on a line of its own between two documents")
	case meant != "" && !document.IsSlipways(n):
		log.Error(code.UnknownKind, n.At("apiVersion"), "a %s needs apiVersion: %s", meant, document.APIVersion)
	case n.Get("apiVersion") == nil && n.Get("kind") == nil && !holdsOurAPIVersion(n):
		log.Error(code.UnknownKind, n.Pos, "the document has no apiVersion and no kind").Hint("add both, or remove the document")
	default:
		if _, _, ok := document.Identify(n, log); ok {
			document.CheckKind(n, kinds.Objects, log)
		}
	}
}
