package terraform

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has the arguments that several resources share.

func clusterID() *tree.Node { return template("${" + clusterAddress + ".id}") }

func (w *writer) groupID() *tree.Node {
	if w.GroupID != nil {
		return w.GroupID
	}
	return interpolate(GroupAddress + ".id")
}

// inGroup returns the arguments that a resource in the cluster's group begins with.
func (w *writer) inGroup(kind string, name, location *tree.Node) *tree.Node {
	return object().
		SetString("type", kind).
		Set("name", name).
		Set("parent_id", w.groupID()).
		Set("location", location).
		Set("tags", w.tags())
}

// body returns a body that has only properties, or nil if there are none.
func body(properties *tree.Node) *tree.Node {
	if properties == nil {
		return nil
	}
	return object().Set("properties", sorted(properties))
}

func (w *writer) tags() *tree.Node {
	if len(w.Tags.Entries()) == 0 {
		return nil
	}
	return sorted(w.Tags)
}

// ignoredTags returns the ignored paths that apply to every resource with the cluster's tags.
func (w *writer) ignoredTags() []string {
	var references []string
	for _, path := range w.Ignored {
		if path.Touches("tags") {
			references = append(references, reference(path))
		}
	}
	return references
}

// schemaValidation turns the provider's check off for an API version that it may not know yet.
func (w *writer) schemaValidation() *tree.Node {
	if slices.Contains(arm.Versions(), w.Schema.Version) {
		return nil
	}
	return boolean(false)
}

// timeouts gives an upgrade, which replaces nodes one by one, more than the provider's 30 minutes.
func timeouts() *tree.Node {
	return object().SetString("create", "2h").SetString("update", "6h").SetString("delete", "2h")
}

// reference spells a path as ignore_changes takes it: tags["cost.centre"].
func reference(path azure.Path) string {
	var out strings.Builder
	for _, segment := range path {
		switch segment.Kind {
		case azure.Attribute:
			out.WriteString("." + segment.Key)
		case azure.MapKey:
			out.WriteString("[" + quote(segment.Key) + "]")
		case azure.ListIndex:
			out.WriteString("[" + segment.Key + "]")
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

// lifecycle is a resource's lifecycle block.
type lifecycle struct {
	// ignored holds references, and replacedBy addresses.
	ignored, replacedBy []string
	protect             bool
}

// block returns nil if the block would be empty.
func (l lifecycle) block() *tree.Node {
	out := object()
	if len(l.ignored) > 0 {
		references := list()
		for _, path := range slices.Compact(slices.Sorted(slices.Values(l.ignored))) {
			references.Items = append(references.Items, template(path))
		}
		out.Set("ignore_changes", references)
	}
	out.Set("replace_triggered_by", texts(l.replacedBy...))
	if l.protect {
		out.Set("prevent_destroy", boolean(true))
	}
	if len(out.Fields) == 0 {
		return nil
	}
	return out
}
