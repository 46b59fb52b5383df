package terraform

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file makes an update send the right things: every edit, and no stale value.

// digest returns an item for response_export_values that changes whenever the
// body does, ignored paths aside. It exports nothing.
//
// The provider skips an update if Azure already has all that the new body holds.
// It would never send a removal, and its state would keep the old body. But it
// always updates a resource whose response_export_values change.
func (w *writer) digest(body *tree.Node, ignored []azure.Path) *tree.Node {
	for _, path := range ignored {
		body = without(body, path)
	}
	body = sorted(cmp.Or(body, object()))
	sum := sha256.Sum256(w.render(body).JSON())
	digest := fmt.Sprintf("body_%x", sum[:8])

	// Terraform adds the values of the variables, or a change of letter case in one would be skipped.
	var variables []string
	body.Walk(func(n *tree.Node) {
		if azure.IsVariable(n) {
			variables = append(variables, w.variable(n))
		}
	})
	if len(variables) > 0 {
		digest += "_${md5(jsonencode([" + strings.Join(variables, ", ") + "]))}"
	}
	return template(digest)
}

// without returns n less the value at a path. It returns nil for the empty path.
func without(n *tree.Node, path azure.Path) *tree.Node {
	if n == nil || len(path) == 0 {
		return nil
	}
	index := -1
	return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		index++
		if n.Is(tree.List) {
			key = strconv.Itoa(index)
		}
		if key != path[0].Key {
			return child
		}
		return without(child, path[1:])
	})
}

// touches reports whether any of the paths leads to a property, to a part of it, or to all properties.
func touches(paths []azure.Path, property string) bool {
	return slices.ContainsFunc(paths, func(p azure.Path) bool { return p.Touches("properties", property) })
}

// ignoredScalars returns the ignored paths that name one value of the body, such as a pool's count.
func ignoredScalars(body *tree.Node, ignored []azure.Path) []azure.Path {
	var scalars []azure.Path
	for _, path := range ignored {
		value := body
		for _, segment := range path {
			if segment.Kind != azure.Attribute {
				value = nil
			}
			value = value.Get(segment.Key)
		}
		if value.IsScalar() || value.Is(tree.Unknown) {
			scalars = append(scalars, path)
		}
	}
	return scalars
}

// readAgain returns paths for ignore_body_changes. With ignore_changes alone an
// update sends what Azure had at plan time. With this, the provider reads it
// again just before the update.
func readAgain(body *tree.Node, ignored []azure.Path) []string {
	var paths []string
	for _, path := range ignoredScalars(body, ignored) {
		paths = append(paths, reference(path))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}
