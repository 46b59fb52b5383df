// Package document reads the header of a document: what it is, and whose.
package document

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Identify returns a document's apiVersion and kind, or reports why it has none.
func Identify(n *tree.Node, log *report.Log) (apiVersion, kind string, ok bool) {
	if n.Is(tree.Unknown) {
		return "", "", false
	}
	if !n.Is(tree.Map) {
		log.Error(code.UnknownKind, n.Pos, "expected an object with apiVersion and kind, not %s", n.Describe()).
			Hint("a chart reads a data file with !file; other files do not belong in its folder")
		return "", "", false
	}
	for _, key := range []string{"apiVersion", "kind"} {
		switch value := n.Get(key); {
		case value.Is(tree.Unknown):
		case !value.IsSet() || value.Is(tree.String) && value.Text == "":
			reportMissing(n, key, log)
		case value.Tag != "":
			log.Error(code.Tag, value.Pos, "%s cannot be dynamic", key).Hint("choose between whole objects with !if")
		case !value.Is(tree.String):
			log.Error(code.UnknownKind, value.Pos, "%s takes a string, not %s", key, value.Describe())
		default:
			continue
		}
		return "", "", false
	}
	return n.Get("apiVersion").Text, n.Get("kind").Text, true
}

func reportMissing(n *tree.Node, key string, log *report.Log) {
	if typed := suggest.Closest(key, n.Keys()); typed != "" {
		log.Error(code.UnknownKind, n.Field(typed).Pos, "the document has no %s", key).Hint("%s should be %s", typed, key)
		return
	}
	finding := log.Error(code.UnknownKind, n.At(key), "the document has no %s", key)
	if n.Get("apiVersion") == nil && n.Get("kind") == nil {
		finding.Hint("every document in a chart's folder is an object; a data file there must be named by a !file")
	}
}

// Expand returns the items of a List kind, and any other document alone.
func Expand(n *tree.Node) []*tree.Node {
	kind, isList := strings.CutSuffix(n.Get("kind").Str(), "List")
	if !isList {
		return []*tree.Node{n}
	}
	items := n.Get("items")
	// A kind such as AccessList is no list of objects, unless it has items. A bare List may be empty.
	hasItems := items.Is(tree.List) || kind == "" && !items.IsSet()
	if !hasItems || n.Tag != "" || n.Get("apiVersion") == nil {
		return []*tree.Node{n}
	}
	var out []*tree.Node
	for _, item := range items.Elements() {
		// The API server leaves apiVersion and kind off the items of a list of one kind.
		if kind != "" && item.Is(tree.Map) && item.Tag == "" && item.Get("kind") == nil && item.Get("apiVersion") == nil {
			typed := tree.NewMap(item.Pos).Set("apiVersion", n.Get("apiVersion")).SetString("kind", kind)
			typed.Fields = append(typed.Fields, item.Fields...)
			item = typed
		}
		out = append(out, Expand(item)...)
	}
	return out
}

// IsObject reports whether a document has an apiVersion or a kind, and is not another tool's settings.
func IsObject(n *tree.Node) bool {
	return (n.Get("apiVersion") != nil || n.Get("kind") != nil) && !IsOtherTool(n)
}

// IsOtherTool reports whether a document is another tool's settings, which only look like an object.
func IsOtherTool(n *tree.Node) bool {
	apiVersion := n.Get("apiVersion").Str()
	kind := n.Get("kind").Str()
	group, _, _ := strings.Cut(apiVersion, "/")
	switch {
	case IsOurs(n):
		return false
	case n.Get("apiVersion").Is(tree.Int) && kind == "": // Grafana's provisioning files.
		return true
	case apiVersion == "": // Kustomize needs no apiVersion, and Drone has none.
		return kind == "Kustomization" && n.Get("spec") == nil || kind == "pipeline" || kind == "signature"
	case kind == "": // Helm's Chart.yaml and index.yaml.
		return n.Get("name") != nil && n.Get("version") != nil || n.Get("entries") != nil
	case apiVersion == "v1alpha1": // Talos. Kubernetes' core group has no such version.
		return n.Get("metadata") == nil
	case apiVersion == "v1":
		return kind == "Config" && n.Get("metadata") == nil
	}
	return strings.HasSuffix(group, ".config.k8s.io") || slices.Contains([]string{"skaffold", "kind.x-k8s.io", "k3d.io", "ctlptl.dev",
		"eksctl.io", "k0sctl.k0sproject.io", "kubeadm.k8s.io", "audit.k8s.io", "backstage.io", "kpt.dev", "kuttl.dev", "kops.k8s.io"}, group)
}
