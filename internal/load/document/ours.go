package document

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The apiVersions of the documents that describe a fleet.
const (
	APIVersion          = "slipway/v1"
	KustodianAPIVersion = "kustodian.io/v1"
)

// The kinds that describe a fleet. Slipway's other kinds are objects of a chart.
const (
	KindChart          = "Chart"
	KindCluster        = "Cluster"
	KindClusterProfile = "ClusterProfile"
	KindNodeProfile    = "NodeProfile"
)

// FleetKinds lists the kinds that describe a fleet.
func FleetKinds() []string {
	return []string{KindChart, KindCluster, KindClusterProfile, KindNodeProfile}
}

// IsSlipways reports whether a document's apiVersion is Slipway's, or was meant to be.
func IsSlipways(n *tree.Node) bool {
	group, _, _ := strings.Cut(n.Get("apiVersion").Str(), "/")
	return strings.HasPrefix(group, "slipway") || isNear(group, "slipway", 1)
}

// IsKustodians reports whether a document is one of a kustodian project, or was meant to be.
func IsKustodians(n *tree.Node) bool {
	group, _, _ := strings.Cut(n.Get("apiVersion").Str(), "/")
	if group == "kustodian" || isNear(group, "kustodian.io", 2) {
		return true
	}
	if strings.Contains(group, ".") || !slices.Contains([]string{"Node", "NodeList"}, n.Get("kind").Str()) {
		return false
	}
	// Kubernetes' own Node has neither field.
	return n.Get("spec", "address") != nil || n.Get("metadata", "cluster") != nil
}

// IsOurs reports whether a document is Slipway's or kustodian's.
func IsOurs(n *tree.Node) bool { return IsSlipways(n) || IsKustodians(n) }

// MentionsOurs reports whether a text has Slipway's or kustodian's apiVersion in it.
func MentionsOurs(text string) bool {
	return strings.Contains(text, APIVersion) || strings.Contains(text, KustodianAPIVersion)
}

// IsDeclaration reports whether a document is one of the kinds that describe a fleet.
func IsDeclaration(n *tree.Node) bool {
	return n.Tag == "" && slices.Contains(FleetKinds(), n.Get("kind").Str()) && IsSlipways(n)
}

// isNear reports whether a word is at most some slips from another, letter case aside.
func isNear(word, right string, slips int) bool {
	if len(word) < len(right)-slips || len(word) > len(right)+slips {
		return false
	}
	return suggest.Distance(strings.ToLower(word), right) <= slips
}

// CheckKind reports whether a document of Slipway's has the right apiVersion and one of the kinds.
func CheckKind(n *tree.Node, kinds []string, log *report.Log) bool {
	apiVersion := n.Get("apiVersion")
	kind := n.Get("kind")
	switch {
	case apiVersion.Text != APIVersion:
		log.Error(code.UnknownKind, apiVersion.Pos, "this version of Slipway reads %s, not %s", APIVersion, apiVersion.Text)
	case slices.Contains(kinds, kind.Text):
		return true
	case slices.Contains(FleetKinds(), kind.Text):
		log.Error(code.Tag, kind.Pos, "a %s cannot stand under !if or !each", kind.Text)
	default:
		all := slices.Concat(FleetKinds(), kinds)
		log.Error(code.UnknownKind, kind.Pos, "%s has no kind %s", APIVersion, kind.Text).
			Hint("its kinds are %s", display.And(all)).Hint("%s", suggest.Hint(kind.Text, all))
	}
	return false
}

// NewDocument returns a document of one of the kinds that describe a fleet, at its spec's position.
func NewDocument(kind, name string, spec *tree.Node) *tree.Node {
	return tree.NewMap(spec.Pos).SetString("apiVersion", APIVersion).SetString("kind", kind).
		Set("metadata", tree.NewMap(spec.Pos).SetString("name", name)).Set("spec", spec)
}
