package values

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// These begin the name of an unknown value that is supplied at install time: by hand, or by Terraform.
const (
	externalPrefix = "external: "
	outputPrefix   = "output: "
)

// IsExternal reports whether a value is supplied at install time. An !output is.
func IsExternal(n *tree.Node) bool {
	return n.Is(tree.Unknown) && strings.HasPrefix(n.Text, externalPrefix) || isOutput(n)
}

func isOutput(n *tree.Node) bool {
	return n.Is(tree.Unknown) && strings.HasPrefix(n.Text, outputPrefix)
}

// OutputOf returns the name of the output that a value stands for, or "".
func OutputOf(n *tree.Node) string {
	if !isOutput(n) {
		return ""
	}
	return strings.TrimPrefix(n.Text, outputPrefix)
}

// output returns the unknown value for an !output, which is always a string.
func (c *coercer) output(n *tree.Node, p place) *tree.Node {
	if wanted := p.types(); wanted&String == 0 {
		c.log.Error(code.ValueType, n.Pos, "%s takes %s, and an !output is a string", p.path, wanted)
		return tree.NewUnknown("", n.Pos)
	}
	return tree.NewUnknown(outputPrefix+n.Text, n.Pos)
}

// SplitOutputs returns checked overrides without their !output values, and those alone in the same shape, or nil.
func SplitOutputs(overrides *tree.Node) (rest, outputs *tree.Node) {
	if !overrides.Any(isOutput) {
		return overrides, nil
	}
	if isOutput(overrides) {
		return nil, overrides
	}
	outputs = tree.NewMap(overrides.Pos)
	rest = overrides.Rewrite(func(key string, child *tree.Node) *tree.Node {
		kept, taken := SplitOutputs(child)
		outputs.Set(key, taken)
		if taken != nil && len(kept.Entries()) == 0 {
			return nil
		}
		return kept
	})
	return rest, outputs
}

// NewExternal returns a value of a name that is supplied at install time.
func NewExternal(name string, at tree.Pos) *tree.Node {
	return tree.NewUnknown(externalPrefix+name, at)
}

// SplitExternal returns checked overrides without their external values, and the paths of those.
func SplitExternal(overrides *tree.Node) (written *tree.Node, paths []string) {
	return splitExternal(overrides, "")
}

func splitExternal(n *tree.Node, path string) (written *tree.Node, paths []string) {
	written = n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		if IsExternal(child) {
			paths = append(paths, Join(path, key))
			return nil
		}
		if !child.Is(tree.Map) {
			return child
		}
		rest, below := splitExternal(child, Join(path, key))
		paths = append(paths, below...)
		if len(below) > 0 && len(rest.Fields) == 0 {
			return nil
		}
		return rest
	})
	return written, paths
}

// Unenforced returns the keys, by path, of the external values that Helm would install without:
// all but those that the chart requires. chart is nil for a third-party chart.
func Unenforced(overrides *tree.Node, chart *Table) map[string][]string {
	found := map[string][]string{}
	var visit func(n *tree.Node, p place, keys []string)
	visit = func(n *tree.Node, p place, keys []string) {
		if IsExternal(n) && !p.isRequired() {
			found[p.path] = slices.Clone(keys)
		}
		for _, f := range n.Entries() {
			if f.Value.Any(IsExternal) {
				visit(f.Value, p.key(f.Key), append(keys, f.Key))
			}
		}
	}
	var top place
	if chart != nil {
		top = chart.top()
	}
	visit(overrides, top, nil)
	return found
}

// isRequired reports whether the schema refuses a release that leaves the value out.
// A parent chart may give a default to a value that its subchart requires.
func (p place) isRequired() bool {
	return p.any(func(s *Slot) bool { return s.origin == required }) && !p.any(func(s *Slot) bool { return s.origin == defaulted })
}
