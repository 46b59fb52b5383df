package entry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/validate"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/argocd"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Cluster is what an entry brings to one cluster. Each object has been checked on its own.
type Cluster struct {
	// Name is the entry's path, with " to DESTINATION" for another cluster than the entry's own.
	Name, Path, Destination string
	// Pos is the start of the entry's first file with an applier.
	Pos tree.Pos
	// Appliers are those of all the entry's clusters. OwnIncomplete says that the entry's own files may have further ones.
	Appliers      []*apply.Applier
	OwnIncomplete bool
	// Groups have each object once.
	Groups []*Group
	// Incomplete says that objects may be missing, for another reason than a chart that is not vendored.
	Incomplete bool
	// IsPiece says that it is no one cluster: it is a piece that something else may apply, or stands for clusters that are not known.
	IsPiece  bool
	Silences []report.Silence
	// Log has the findings, for the caller to absorb.
	Log *report.Log

	repository *apply.Repository
	// ownFiles are the real paths of those that give the objects which are applied by hand.
	ownFiles []string
}

// Inputs returns the files that an applier reads, by their paths in the repository. For nil, those are the entry's own.
func (c *Cluster) Inputs(a *apply.Applier) map[string]*load.File {
	if a == nil {
		return c.repository.Tree.Inputs(c.repository.Top, c.ownFiles, nil)
	}
	return c.repository.Tree.Inputs(c.repository.Top, a.Files, a.Charts)
}

// Group is the objects of one applier. By is nil for the entry's own, which someone applies by hand.
type Group struct {
	By      *apply.Applier
	Objects []*kube.Object
	// Incomplete says that it may have others.
	Incomplete bool
}

// Objects returns those of all groups.
func (c *Cluster) Objects() []*kube.Object {
	var objects []*kube.Object
	for _, g := range c.Groups {
		objects = append(objects, g.Objects...)
	}
	return objects
}

// LacksObjects reports whether objects may be missing, for any reason.
func (c *Cluster) LacksObjects() bool {
	return c.Incomplete || slices.ContainsFunc(c.Groups, func(g *Group) bool { return g.Incomplete })
}

// Check checks each object, and sorts them by cluster. The entry's own is first.
func (all *Followed) Check(ctx context.Context, name string) []*Cluster {
	home := &Cluster{Name: name, Log: report.New()}
	clusters := map[string]*Cluster{"": home}
	incomplete := all.context.Fragment
	for _, a := range all.Appliers {
		c := clusters[a.Destination]
		if c == nil {
			c = &Cluster{Name: name + " to " + a.Destination, Destination: a.Destination, Log: report.New()}
			clusters[a.Destination] = c
		}
		g := all.groupOf(ctx, a, c)
		c.Groups = append(c.Groups, g)
		// What is missing may be an applier, with objects for any cluster.
		incomplete = incomplete || g.Incomplete && !a.LacksChart
	}
	own := &Group{}
	for _, part := range all.own() {
		home.Log.Absorb(part.Log)
		if !part.Log.Failed() {
			home.ownFiles = slices.AppendSeq(home.ownFiles, maps.Keys(part.files))
		}
		home.Silences = append(home.Silences, part.Silences...)
		documents := Settled(part.Documents, home.Log)
		for i, n := range documents {
			if all.context.Fragment {
				documents[i] = withDefaultsUnknown(n)
			}
		}
		set := all.follower.read(ctx, documents, objectKey{namespace: "default"}, home.Log)
		own.Objects = append(own.Objects, set.Objects...)
		own.Incomplete = own.Incomplete || part.Incomplete || set.Incomplete
	}
	home.Groups = append(home.Groups, own)

	var sorted []*Cluster
	for _, destination := range slices.Sorted(maps.Keys(clusters)) {
		c := clusters[destination]
		c.Path = name
		c.Pos = all.parts[slices.IndexFunc(all.parts, (*Part).isStart)].pos
		c.Appliers = all.Appliers
		c.OwnIncomplete = own.Incomplete
		c.repository = all.context.Repository
		c.Incomplete = incomplete || own.Incomplete
		c.IsPiece = all.context.Fragment || strings.HasPrefix(destination, argocd.UnknownClusters)
		c.dropRepeats()
		sorted = append(sorted, c)
	}
	// The entry's own were last only so that an applier's copy wins.
	home.Groups = slices.Insert(home.Groups[:len(home.Groups)-1], 0, own)
	return sorted
}

func (all *Followed) groupOf(ctx context.Context, a *apply.Applier, c *Cluster) *Group {
	c.Log.Absorb(a.Log)
	c.Silences = append(c.Silences, a.Silences...)
	var documents []*tree.Node
	for _, n := range a.Documents {
		// A plugin of the installation may claim any source, and fill in variables.
		if a.Kind.IsArgo() {
			manifest.ExcusePlaceholders(n, c.Log)
		}
		documents = append(documents, apply.Unmarked(n))
	}
	how := objectKey{namespace: cmp.Or(apply.Shown(a.Default), "default"), isGenerated: a.Kind == apply.ApplicationSet}
	how.isPatched = a.Spec.Get("templatePatch").IsSet()
	set := all.follower.read(ctx, documents, how, c.Log)
	return &Group{By: a, Objects: set.Objects, Incomplete: a.Incomplete || set.Incomplete}
}

// objectKey is all that the check of one document depends on.
type objectKey struct {
	node      *tree.Node
	namespace string
	// isGenerated marks an Application of an ApplicationSet, and isPatched one that has fields from elsewhere than its template.
	isGenerated, isPatched bool
}

type checkedObject struct {
	manifest.Set
	log *report.Log
}

// read checks documents. Clusters share much, so each is checked once.
func (f *Follower) read(ctx context.Context, documents []*tree.Node, how objectKey, log *report.Log) manifest.Set {
	var all manifest.Set
	for _, one := range parallel.Map(documents, func(n *tree.Node) checkedObject {
		key := how
		key.node = n
		return f.checked.Get(key, func() checkedObject { return checkObject(ctx, key) })
	}) {
		log.Absorb(one.log)
		all.Objects = append(all.Objects, one.Objects...)
		all.Incomplete = all.Incomplete || one.Incomplete
	}
	return all
}

func checkObject(ctx context.Context, key objectKey) checkedObject {
	log := report.New()
	set := manifest.Read(ctx, []*tree.Node{key.node}, key.namespace, log)
	if !key.isGenerated || len(set.Objects) == 0 {
		return checkedObject{set, log}
	}
	// Its fields have been checked as those of the template, once for all Applications.
	o := set.Objects[0]
	o.Custom = false
	if !o.Incomplete {
		validate.CustomName(o.Root(log))
	}
	if key.isPatched {
		known.Check(o.Node, log)
	}
	return checkedObject{set, log}
}

// dropRepeats keeps the first of each object, and warns where two appliers want it to differ.
func (c *Cluster) dropRepeats() {
	type identity struct{ group, kind, namespace, name string }
	type claim struct {
		*kube.Object
		by *Group
	}
	first := map[identity]claim{}
	for _, g := range c.Groups {
		g.Objects = slices.DeleteFunc(g.Objects, func(o *kube.Object) bool {
			id := identity{kinds.Group(o.APIVersion), o.Kind, o.Namespace, o.Name}
			earlier, again := first[id]
			if o.Name == "" || o.Node.Get("metadata", "namespace").Is(tree.Unknown) || again && g.By == nil && earlier.by == g && !c.IsPiece {
				return false
			}
			if !again {
				first[id] = claim{o, g}
				return false
			}
			if g.By != nil && g != earlier.by && isContested(earlier.Object, o) {
				c.Log.Warn(code.TwoOwners, o.Node.At("metadata", "name"), "%s and %s both apply %s %s, each in its own form", earlier.by.By, g.By, o.Kind, o.Name).SameAs(o.Kind+" "+o.Name).
					Note(earlier.Node.At("metadata", "name"), "the other is here").Hint("keep it in one of them, or they undo each other's changes")
			}
			return true
		})
	}
}

// isContested reports whether two forms of an object set one field to different values.
func isContested(a, b *kube.Object) bool {
	annotations := b.Node.Get("metadata", "annotations")
	isHook := annotations.Get("helm.sh/hook") != nil || annotations.Get("argocd.argoproj.io/hook") != nil
	if isHook || b.Kind == "CustomResourceDefinition" || b.Kind == "Namespace" {
		return false
	}
	return !apply.Equal(a.Node.Without("metadata"), b.Node.Without("metadata"))
}
