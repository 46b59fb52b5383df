package diff

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
)

// checkRetargeted warns of a reference that led to an object in the base, and now leads to none.
// Where a cluster is not known in full, check takes an absent object to come from elsewhere: only the base shows that it did not.
func (c *comparison) checkRetargeted() {
	if c.after.cluster != nil {
		return // Its provides says what comes from elsewhere.
	}
	for _, s := range c.kept {
		if len(s.differences) == 0 {
			continue
		}
		before := append(usesOf(s.old), fluxSourceOf(s.old)...)
		after := append(usesOf(s.new), fluxSourceOf(s.new)...)
		dropped := slices.DeleteFunc(usesNotIn(before, after), func(u use) bool { return c.oldByKey()[u.key] == nil })
		formers := map[groupKind]objectKey{}
		for _, u := range dropped {
			formers[u.key.groupKind] = u.key
		}
		for _, u := range usesNotIn(after, before) {
			former, replaces := formers[u.key.groupKind]
			if replaces && !u.optional && c.newByKey()[u.key] == nil && !c.isMade(u.key) {
				c.reportRetargeted(u, former)
			}
		}
	}
}

// fluxSourceOf returns the reference of a Kustomization or HelmRelease to its source, if it has one.
func fluxSourceOf(i *item) []use {
	s := spec(i.Object)
	ref := cmp.Or(s.Get("sourceRef"), s.Get("chartRef"), s.Get("chart", "spec", "sourceRef"))
	name := ref.Get("name")
	if !known.IsFluxGroup(i.key.group) || name.Str() == "" || ref.HasUnknown() {
		return nil
	}
	kind := groupKind{"source.toolkit.fluxcd.io", ref.Get("kind").Str()}
	return []use{{user: i, key: objectKey{kind, cmp.Or(ref.Get("namespace").Str(), i.Namespace), name.Text}, at: name.Pos}}
}

// usesNotIn returns the references to objects that the others do not name.
func usesNotIn(uses, others []use) []use {
	named := map[objectKey]bool{}
	for _, u := range others {
		named[u.key] = true
	}
	return slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return named[u.key] })
}

func (c *comparison) reportRetargeted(u use, former objectKey) {
	at := c.new.Fleet.Trace(c.ctx, u.at).Pos
	if c.new.findingPlaces()[at.Public()] || isSilenced(code.MissingObject, u.user) {
		return
	}
	hint := "add it; if it comes from elsewhere, silence " + string(code.MissingObject)
	if meant := suggest.Hint(u.key.name, []string{former.name}); meant != "" && c.newByKey()[former] != nil {
		hint = meant + " Or " + hint
	}
	c.log.Warn(code.MissingObject, at, "%s now refers to %s %s in place of %s, and the files do not have it", u.user, u.key.kind, u.key.name, former.name).Hint("%s", hint)
}
