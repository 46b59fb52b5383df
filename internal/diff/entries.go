package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file makes targets and owners of what Flux and Argo CD apply.

func entryAsTarget(c *entry.Cluster, kubernetes version.Minor) *target {
	t := &target{kind: entryTarget, name: c.Name, pos: c.Pos, kubernetes: kubernetes}
	t.addApplied(c)
	return t
}

// addApplied adds an owner for each applier, and one for the objects that are applied by hand.
func (t *target) addApplied(c *entry.Cluster) {
	t.entry = c
	t.appliers = map[applierKey]*apply.Applier{}
	for _, a := range c.Appliers {
		t.appliers[keyOfApplier(a)] = a
	}
	for _, g := range c.Groups {
		o := &owner{by: g.By, pos: c.Pos, objects: g.Objects, incomplete: g.Incomplete}
		if g.By != nil {
			o.pos = g.By.Pos()
		}
		if g.By == nil || !g.By.Log.Failed() {
			o.inputs = func() map[string]*load.File { return c.Inputs(g.By) }
		}
		if o.isBy(apply.HelmRelease) {
			o.installAsFluxDoes()
		}
		t.owners = append(t.owners, o)
	}
}

// applierKey is the same for an applier in both revisions.
type applierKey struct{ home, id string }

func keyOfApplier(a *apply.Applier) applierKey { return applierKey{a.Home, a.ID()} }

func (o *owner) isBy(kind apply.Kind) bool { return o.by != nil && o.by.Kind == kind }

// installAsFluxDoes makes the owner the Helm release of its HelmRelease.
func (o *owner) installAsFluxDoes() {
	a := o.by
	o.release = &release.Release{Name: apply.Shown(a.Release), Namespace: apply.Shown(a.Default), Pos: o.pos, Helm: a.Chart}
	o.release.Overrides = a.Values
	o.release.Version = a.Version.Str()
	o.release.Spec.Version.Pos = a.Version.At()
	for _, object := range o.objects {
		if isCRD(object) && !a.FromCRDs[object.Name] {
			o.release.TemplatedCRDs = append(o.release.TemplatedCRDs, object)
		}
	}
	policy := a.Spec.Get("upgrade", "crds").Str()
	o.updatesCRDs = policy == "CreateReplace"
	o.createsCRDs = policy == "Create"
	o.adopts = !a.Spec.Get("upgrade", "disableTakeOwnership").True() || !a.Spec.Get("install", "disableTakeOwnership").True()
}

// reinstallCause returns the field for which Flux uninstalls the release of a HelmRelease and installs another, or nil.
func reinstallCause(before, after *apply.Applier) *tree.Node {
	storage := func(a *apply.Applier) string { return cmp.Or(a.Spec.Get("storageNamespace").Str(), a.Namespace) }
	written := func(keys ...string) *tree.Node {
		for _, key := range keys {
			if n := after.Spec.Get(key); n.IsSet() && n.Str() != before.Spec.Get(key).Str() {
				return n
			}
		}
		return after.Node.Get("metadata", "name")
	}
	isUnread := func(a *apply.Applier) bool {
		return a.Release == "" || apply.HasMark(a.Release+a.Default+storage(a)) ||
			slices.ContainsFunc([]string{"releaseName", "targetNamespace", "storageNamespace"}, func(key string) bool { return a.Spec.Get(key).Is(tree.Unknown) })
	}
	switch {
	case after.Kind != apply.HelmRelease || isUnread(before) || isUnread(after):
		return nil
	case before.Release != after.Release || before.Default != after.Default || storage(before) != storage(after):
		return written("releaseName", "targetNamespace", "storageNamespace")
	case before.Chart == nil || after.Chart == nil || before.Chart.Name == after.Chart.Name:
		return nil
	case after.Spec.Get("upgrade", "chartNameChangeStrategy").Str() == "InPlaceUpdate":
		return nil
	}
	return cmp.Or(after.Spec.Get("chart", "spec", "chart"), after.Spec.Get("chartRef", "name"))
}

// path returns that of the entry, root or chart, without a destination.
func (t *target) path() string {
	if t.kind == entryTarget {
		return t.entry.Path
	}
	return t.name
}

// nameOnOtherSide returns the name that a target with a path has in the other revision.
func (t *target) nameOnOtherSide(own *side) string {
	return own.counterpart(t.path()) + strings.TrimPrefix(t.name, t.path())
}

// addEmptiedDestinations gives a destination that its entry no longer names a later revision with nothing in it, since its objects may be deleted.
func (r *run) addEmptiedDestinations() {
	later := map[string]*target{}
	for _, t := range r.new.targets {
		if t.entry != nil {
			later[t.name] = t
		}
	}
	for _, old := range r.old.targets {
		if old.kind != entryTarget {
			continue
		}
		home := later[r.old.counterpart(old.path())]
		if name := old.nameOnOtherSide(r.old); home != nil && later[name] == nil {
			emptied := &target{kind: entryTarget, name: name, pos: home.pos, kubernetes: home.kubernetes, entry: home.entry, appliers: home.appliers}
			r.new.targets = append(r.new.targets, emptied)
		}
	}
}

// isAppliedIn reports whether the other revision has an entry's own appliers too, as part of something else.
func (t *target) isAppliedIn(other *side) bool {
	return slices.ContainsFunc(t.entry.Appliers, func(own *apply.Applier) bool {
		return own.Parent == nil && other.applierNames()[own.String()]
	})
}

func (s *side) findApplierNames() map[string]bool {
	names := map[string]bool{}
	for _, t := range s.targets {
		for _, a := range t.appliers {
			names[a.String()] = true
		}
	}
	return names
}

// findAppliedFiles returns the names of the files that give an object of an applier.
func (s *side) findAppliedFiles() map[string]bool {
	files := map[string]bool{}
	for _, t := range s.targets {
		for _, o := range t.owners {
			for _, object := range o.objects {
				if o.by != nil {
					files[object.Node.At("kind").File] = true
				}
			}
		}
	}
	return files
}

// withoutSwitched drops the plain manifests that an applier takes in the other revision. They are created or deleted there.
func withoutSwitched(plain []*item, own, other *side) []*item {
	applied := other.findAppliedFiles()
	return slices.DeleteFunc(plain, func(i *item) bool { return applied[own.counterpart(i.Node.Pos.File)] })
}

// mayHide reports whether an applier of the other revision, which may be nil, may be in a part of this one that could not be followed.
func (t *target) mayHide(a *apply.Applier) bool {
	if a == nil || t.appliers[keyOfApplier(a)] != nil {
		return false
	}
	for above := a.Parent; above != nil; above = above.Parent {
		if same := t.appliers[keyOfApplier(above)]; same != nil {
			return same.Incomplete && !lacksAlike(above, same)
		}
	}
	return t.entry != nil && t.entry.OwnIncomplete || t.entry == nil && t.cluster != nil && t.cluster.IncludedIncomplete
}
