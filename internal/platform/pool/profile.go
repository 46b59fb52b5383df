package pool

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// TaintSpec is a taint as users write it.
type TaintSpec struct {
	Key    string `json:"key" shape:"required" doc:"The taint's key, without its value."`
	Value  string `json:"value" doc:"The taint's value, which may be empty."`
	Effect string `json:"effect" shape:"required,enum=NoSchedule|PreferNoSchedule|NoExecute"`
}

// ProfileSpec is the spec of a NodeProfile.
type ProfileSpec struct {
	Description string            `json:"description" doc:"What these nodes are for."`
	Labels      map[string]string `json:"labels" doc:"Node labels. A key without a / gets the cluster's labelPrefix."`
	Taints      []TaintSpec       `json:"taints" doc:"Node taints."`
	Annotations map[string]string `json:"annotations" doc:"Node annotations. They reach metal nodes only."`
	Allocatable map[string]string `json:"allocatable" doc:"What each node has for pods, as in a Node's status: cpu, memory, pods and the like."`
}

// Profiles are a fleet's NodeProfiles, by name.
type Profiles map[string]Traits

// ReadProfile reads the spec of a NodeProfile. CheckTraits reports what is wrong with its entries.
func ReadProfile(spec *tree.Node, log *report.Log) Traits {
	checker := shape.Checker{Log: log.Part()}
	t := ReadTraits(checker.Check(spec, shape.Of[ProfileSpec](), "spec"))
	// A profile with a wrong entry is incomplete, so that no finding follows from that mistake.
	unreported := report.New()
	CheckTraits(t, unreported)
	t.Incomplete = t.Incomplete || checker.Log.Failed() || unreported.Failed()
	return t
}

// ReadTraits reads the labels, taints and annotations of a checked map.
func ReadTraits(n *tree.Node) Traits {
	labels := n.Get("labels")
	taints := n.Get("taints")
	t := Traits{
		Labels:      ReadEntries(labels),
		Annotations: ReadEntries(n.Get("annotations")),
		Allocatable: ReadEntries(n.Get("allocatable")),
		Incomplete:  n.Is(tree.Unknown) || labels.Is(tree.Unknown) || taints.HasUnknown(),
	}
	for _, item := range taints.Elements() {
		if item.HasUnknown() {
			continue
		}
		t.Taints = append(t.Taints, Taint{
			Key:    item.Get("key").Str(),
			Value:  item.Get("value").Str(),
			Effect: corev1.TaintEffect(item.Get("effect").Str()),
			Pos:    item.Pos,
		})
	}
	return t
}

// ReadEntries reads a checked map of strings.
func ReadEntries(n *tree.Node) []Entry {
	entries := slices.Grow([]Entry(nil), len(n.Entries()))
	for _, f := range n.Entries() {
		entries = append(entries, Entry{Key: f.Key, Value: f.Value.Str(), Unknown: f.Value.Is(tree.Unknown), Null: !f.Value.IsSet(), Pos: f.Pos})
	}
	return entries
}

// Over returns the base's traits with these on top: labels and annotations win
// by key, and taints by key and effect.
func (t Traits) Over(base Traits) Traits {
	return Traits{
		Labels:      overlay(base.Labels, t.Labels, Entry.id),
		Taints:      overlay(base.Taints, t.Taints, Taint.id),
		Annotations: overlay(base.Annotations, t.Annotations, Entry.id),
		Allocatable: overlay(base.Allocatable, t.Allocatable, Entry.id),
		Incomplete:  t.Incomplete || base.Incomplete,
	}
}

func (e Entry) id() string { return e.Key }

func (t Taint) id() string { return t.Key + ":" + string(t.Effect) }

// overlay returns a new list: the items of base that top does not replace, and then those of top.
func overlay[T any](base, top []T, id func(T) string) []T {
	if len(base) == 0 || len(top) == 0 {
		return slices.Concat(base, top)
	}
	repeated := make(map[string]bool, len(top))
	for _, item := range top {
		repeated[id(item)] = true
	}
	out := make([]T, 0, len(base)+len(top))
	for _, item := range base {
		if !repeated[id(item)] {
			out = append(out, item)
		}
	}
	return append(out, top...)
}

// Texts returns entries as a map, or nil where there are none.
func Texts(entries []Entry) map[string]string {
	if len(entries) == 0 {
		return nil
	}
	texts := make(map[string]string, len(entries))
	for _, e := range entries {
		texts[e.Key] = e.Value
	}
	return texts
}
