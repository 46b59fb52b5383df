package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// merger lays specs over each other.
type merger struct {
	// chartName returns the name of the native chart at a path, or "".
	chartName func(path shape.At[string]) string
	log       *report.Log
}

// overlay lays one spec over another: maps merge, some lists merge by name, other
// lists replace, and null deletes. path is the keys above, as in /metal/nodes.
func (m merger) overlay(base, over *tree.Node, path string) *tree.Node {
	switch {
	case over.Tag != "":
		return over
	case over.Is(tree.List) && mergesByName(path):
		return m.overlayNamed(base, over, path)
	case over.Is(tree.Map):
		return m.overlayMap(base, over, path)
	}
	return over
}

func mergesByName(path string) bool {
	return slices.Contains([]string{"/releases", "/metal/nodes", "/eks/nodeGroups", "/eks/fargateProfiles", "/aks/properties/agentPoolProfiles",
		"/aks/network/subnets", "/aks/registries", "/aks/workloadIdentities", "/aks/workloadIdentities/access", "/aks/maintenance"}, path)
}

func (m merger) overlayMap(base, over *tree.Node, path string) *tree.Node {
	out := tree.NewMap(over.Pos)
	if base.Is(tree.Map) && base.Tag == "" {
		out.Fields = slices.Clone(base.Fields)
	}
	if base != nil && base.Tag == shape.TagValue {
		m.log.Warn(code.Ambiguous, over.Pos, "this map replaces the whole of a profile's !value, and is not merged with it").
			Note(base.Pos, "the profile's is here").Hint("set the keys under params, which do merge")
	}
	index := map[string]int{}
	for i, f := range out.Fields {
		index[f.Key] = i
	}
	for _, f := range over.Fields {
		i, inBase := index[f.Key]
		switch {
		case f.Value.IsSet() && inBase:
			f.Value = m.overlay(out.Fields[i].Value, f.Value, path+"/"+f.Key)
			out.Fields[i] = f
		case f.Value.IsSet():
			f.Value = m.overlay(nil, f.Value, path+"/"+f.Key)
			out.Fields = append(out.Fields, f)
		case inBase && out.Fields[i].Value.IsSet():
			out.Fields[i].Value = nil // Deleted below, so that the index holds until then.
		case !inBase && keepsNull(path):
			out.Fields = append(out.Fields, f)
		}
	}
	out.Fields = slices.DeleteFunc(out.Fields, func(f tree.Field) bool { return f.Value == nil })
	return out
}

// keepsNull reports whether a null stays although it deletes nothing of a profile's. Among
// a release's values it deletes the chart's default, and as a label it is a value left blank.
func keepsNull(path string) bool {
	return strings.HasPrefix(path, "/releases/values") || strings.HasSuffix(path, "/labels") ||
		strings.HasSuffix(path, "/nodeLabels") || strings.HasSuffix(path, "/annotations")
}

// overlayNamed lays each item over the base's item of the same name, or else adds it.
func (m merger) overlayNamed(base, over *tree.Node, path string) *tree.Node {
	out := tree.NewList(over.Pos, slices.Clone(base.Elements())...)
	// unmatched holds, by name, the indexes of the base's items that nothing has been laid over yet.
	unmatched := map[string][]int{}
	for i, item := range out.Items {
		name := m.nameOf(item)
		unmatched[name] = append(unmatched[name], i)
	}
	for _, item := range over.Items {
		name := m.nameOf(item)
		candidates := unmatched[name]
		if name == "" || len(candidates) == 0 {
			out.Items = append(out.Items, m.overlay(nil, item, path))
			continue
		}
		// Releases may share a name across namespaces. Without a match on that, the first is taken.
		sameNamespace := func(i int) bool { return out.Items[i].Get("namespace").Str() == item.Get("namespace").Str() }
		pick := max(0, slices.IndexFunc(candidates, sameNamespace))
		i := candidates[pick]
		out.Items[i] = m.overlay(out.Items[i], item, path)
		unmatched[name] = slices.Delete(candidates, pick, pick+1)
	}
	return out
}

func (m merger) nameOf(item *tree.Node) string {
	name := item.Get("name").Str()
	chart := item.Get("chart")
	if name == "" && release.IsPath(chart.Str()) {
		return m.chartName(shape.At[string]{Value: chart.Text, Pos: chart.Pos, Known: true})
	}
	return cmp.Or(name, chart.Str())
}
