package nodes

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// LabelKey returns prefix/key, or the key itself where it has a slash or the prefix is empty.
func LabelKey(prefix, key string) string { return pool.PrefixKey(prefix, key) }

// LabelValue returns the text of a label's value. A number is written without
// an exponent. Pass a version such as 1.10 as a string: as a number it is 1.1.
func LabelValue[T ~string | ~bool | ~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~float32 | ~float64](value T) string {
	if v := reflect.ValueOf(value); v.CanFloat() {
		return strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
	}
	return fmt.Sprint(value)
}

// Resolver gives nodes what their cluster and their profiles hold for them,
// exactly as a fleet does. The zero value changes nothing.
type Resolver struct {
	// Profiles are by name.
	Profiles map[string]Profile
	// LabelPrefix goes before label keys that have no slash. Where one map has
	// a key both with and without it, the one with it wins.
	LabelPrefix string
	// SSH holds the settings that a node does not have itself.
	SSH SSH
}

// MissingProfile is a profile that does not exist, with all the nodes that name it.
type MissingProfile struct {
	Profile string
	Nodes   []string
}

// Error names the profile and its nodes.
func (m MissingProfile) Error() string {
	return fmt.Sprintf("there is no profile %s, which is named by %s", m.Profile, display.And(m.Nodes))
}

// Resolve returns a node with its own entries over its profile's: labels and
// annotations by key, taints by key and effect. Its Profile is then empty.
//
// Where the profile does not exist, the error is a [MissingProfile], and the
// node keeps that name and its own entries.
func (r Resolver) Resolve(n Node) (Node, error) {
	resolved, missing := r.ResolveAll([]Node{n})
	if len(missing) > 0 {
		return resolved[0], missing[0]
	}
	return resolved[0], nil
}

// ResolveAll resolves every node, and returns each missing profile once, in the order of first use.
func (r Resolver) ResolveAll(list []Node) ([]Node, []MissingProfile) {
	resolver := pool.Resolver{Profiles: pool.Profiles{}, Prefix: r.LabelPrefix, Log: report.New()}
	resolved := make([]Node, len(list))
	for i, n := range list {
		name := n.Profile
		if p, ok := r.Profiles[name]; ok {
			if _, converted := resolver.Profiles[name]; !converted {
				resolver.Profiles[name] = traits(p)
			}
			n.Profile = ""
		}
		own := pool.Pool{Name: n.Name, Traits: traits(n.own())}
		p := resolver.Resolve(own, tree.NewString(name, tree.Pos{}))
		n.Labels = pool.Texts(p.Labels)
		n.Annotations = pool.Texts(p.Annotations)
		n.Allocatable = pool.Texts(p.Allocatable)
		n.Taints = nil
		for _, t := range p.Taints {
			n.Taints = append(n.Taints, Taint{Key: t.Key, Value: t.Value, Effect: Effect(t.Effect)})
		}
		n.SSH = n.SSH.Over(r.SSH)
		n.InstallFlags = slices.Clone(n.InstallFlags)
		resolved[i] = n
	}
	var missing []MissingProfile
	for _, m := range resolver.Missing() {
		missing = append(missing, MissingProfile{Profile: m.Profile, Nodes: m.Pools})
	}
	return resolved, missing
}

// own returns the entries of a node that a profile can have too.
func (n Node) own() Profile {
	return Profile{Labels: n.Labels, Taints: n.Taints, Annotations: n.Annotations, Allocatable: n.Allocatable}
}

func traits(p Profile) pool.Traits {
	t := pool.Traits{Labels: entries(p.Labels), Annotations: entries(p.Annotations), Allocatable: entries(p.Allocatable)}
	for _, taint := range p.Taints {
		t.Taints = append(t.Taints, taint.internal())
	}
	return t
}

func entries(texts map[string]string) []pool.Entry {
	out := make([]pool.Entry, 0, len(texts))
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		out = append(out, pool.Entry{Key: key, Value: texts[key]})
	}
	return out
}

func (t Taint) internal() pool.Taint {
	return pool.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)}
}
