package assist

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart/awskind"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Offer is something that may stand at a place.
type Offer struct {
	// Text replaces the word. Label is the key or the value alone.
	Label, Text string
	IsKey       bool
	// Detail gives the type and the default. Doc is plain text.
	Detail, Doc string
}

// Complete returns what may stand at a place, and the part of the line that it replaces.
func (x *Index) Complete(ctx context.Context, p Place) ([]Offer, Span) {
	if r := x.referenceAt(p); r != nil {
		return keyOffers(r.above.fields(), ""), r.Span
	}
	c := cursorAt(ctx, p)
	if c == nil {
		return nil, Span{}
	}
	w := x.walk(c)
	if c.onKey && len(w.above.fields()) == 0 && c.asItem() {
		w = x.walk(c)
	}
	if !c.onKey {
		return valueOffers(x.choices(c, w)), c.Span
	}
	missing := slices.DeleteFunc(w.above.fields(), func(f *guide) bool { return c.end().from.Field(f.name) != nil })
	if c.isNewKey {
		return keyOffers(missing, ": "), c.Span
	}
	return keyOffers(missing, ""), c.Span
}

func keyOffers(fields []*guide, suffix string) []Offer {
	var offers []Offer
	for _, f := range fields {
		offers = append(offers, Offer{Label: f.name, Text: f.name + suffix, IsKey: true, Detail: f.summary(), Doc: f.doc})
	}
	return offers
}

func valueOffers(choices []string) []Offer {
	var offers []Offer
	for _, choice := range slices.Compact(slices.Sorted(slices.Values(choices))) {
		if choice != "" {
			offers = append(offers, Offer{Label: choice, Text: choice})
		}
	}
	return offers
}

func (x *Index) choices(c *cursor, w walk) []string {
	path := strings.Join(w.keys, ".")
	switch {
	case w.object != nil && (path == "apiVersion" || path == "kind"):
		return x.headerChoices(w.object, path)
	case w.own != nil && len(w.own.choices) > 0:
		return w.own.choices
	case w.own != nil && w.own.kind == shape.Bool:
		return []string{"true", "false"}
	case w.object == nil:
		return nil
	case document.IsDeclaration(w.object):
		return x.declaredNames(w.keys)
	}
	// The rules of Kubernetes know what a field takes, and say so of a value that is none of it.
	log := report.New()
	kube.Read(withoutTags(w.object), "default", log)
	return log.ChoicesAt(c.end().to.Pos)
}

// withoutTags makes unknown what a tag gives.
func withoutTags(n *tree.Node) *tree.Node {
	if n.Tag != "" {
		return tree.NewUnknown("", n.Pos)
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return withoutTags(child) })
}

// headerChoices returns the kinds of an object's apiVersion, or the reverse. If the other is not set, it returns all.
func (x *Index) headerChoices(object *tree.Node, key string) []string {
	var choices []string
	offer := func(apiVersion, kind string) {
		header := map[string]string{"apiVersion": apiVersion, "kind": kind}
		for other, value := range header {
			if given := object.Get(other).Str(); other != key && given != "" && given != value {
				return
			}
		}
		choices = append(choices, header[key])
	}
	for _, kind := range kinds.All() {
		offer(kind.APIVersion, kind.Name)
	}
	for _, kind := range slices.Concat(document.FleetKinds(), awskind.Names()) {
		offer(document.APIVersion, kind)
	}
	for _, crd := range x.definitions() {
		spec := crd.Node.Get("spec")
		for _, version := range spec.Get("versions").Elements() {
			offer(spec.Get("group").Str()+"/"+version.Get("name").Str(), spec.Get("names", "kind").Str())
		}
	}
	return choices
}

// declaredNames returns the charts, profiles or releases that a field of one of Slipway's documents may name.
func (x *Index) declaredNames(keys []string) []string {
	if x.fleet == nil {
		return nil
	}
	switch declaredKind(keys) {
	case document.KindChart:
		return slices.Collect(maps.Keys(x.charts))
	case document.KindClusterProfile:
		return slices.Collect(maps.Keys(x.fleet.Declared().ClusterProfiles))
	case document.KindNodeProfile:
		return slices.Collect(maps.Keys(x.fleet.Declared().NodeProfiles))
	case kindRelease:
		return slices.Collect(maps.Keys(x.released))
	}
	return nil
}
