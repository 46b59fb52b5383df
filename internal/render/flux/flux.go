// Package flux follows Flux's Kustomizations and HelmReleases to the objects that they apply.
//
// It is modelled on kustomize-controller, helm-controller, source-controller and source-watcher.
// A test holds its building and substitution to Flux's own library.
package flux

import (
	"cmp"
	"context"
	"path"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// bootstrapName is that of the source and the Kustomization that Flux's installers make.
const bootstrapName = "flux-system"

const dataRemedy = "keep the values that are no secret in a plain ConfigMap"

// follower follows one applier.
type follower struct {
	ctx context.Context
	*apply.Context
	*apply.Applier
}

// Follow fills in the output of one of Flux's appliers.
func Follow(ctx context.Context, c *apply.Context, a *apply.Applier) {
	f := &follower{ctx, c, a}
	if !a.Spec.Is(tree.Map) {
		a.Incomplete = true
		return
	}
	if remote := a.Spec.Get("kubeConfig"); remote.IsSet() {
		name := cmp.Or(remote.Get("secretRef", "name").Str(), remote.Get("configMapRef", "name").Str(), "remote")
		a.Destination = apply.Shown(path.Join(a.Namespace, name))
	}
	for _, dependency := range a.Spec.Get("dependsOn").Elements() {
		if ref, ok := referenceOf(dependency, string(a.Kind), a.Namespace); ok {
			f.find(ref)
		}
	}
	f.checkAccount()
	f.findAccess("Secret", a.Spec.Get("decryption", "secretRef", "name"))
	switch a.Kind {
	case apply.Kustomization:
		f.followKustomization()
	case apply.HelmRelease:
		f.followRelease()
	default:
		f.followInstance()
	}
}

// checkAccount checks the ServiceAccount that the controller applies as.
func (f *follower) checkAccount() {
	name := f.Spec.Get("serviceAccountName")
	switch {
	case name.Str() == "" || !apply.IsKnown(name):
	case len(validation.IsDNS1123Subdomain(name.Text)) > 0:
		f.Log.Error(code.FluxInvalid, name.Pos, "no ServiceAccount can have the name %q", name.Text)
	case f.Destination == f.Home:
		f.findAccess("ServiceAccount", name)
	}
}

// findAccess looks for a ServiceAccount or a key in the applier's namespace. The name may be absent.
func (f *follower) findAccess(kind string, name *tree.Node) {
	if name.Str() == "" || !apply.IsKnown(name) {
		return
	}
	ref := apply.Reference{Kind: kind, Namespace: f.Namespace, Name: name.Text, At: name.Pos, NamespaceAt: name.Pos, IsData: true}
	if f.Cluster.Find(f.Home, ref) == nil {
		f.MissingAccess = append(f.MissingAccess, ref)
	}
}

// referenceOf reads a reference, which by default is to the given namespace. It is not ok where a part is unknown.
func referenceOf(n *tree.Node, kind, namespace string) (ref apply.Reference, ok bool) {
	ref = apply.Reference{Kind: kind, Name: n.Get("name").Str(), At: n.At("name")}
	ref.Namespace = cmp.Or(n.Get("namespace").Str(), namespace)
	ref.NamespaceAt = cmp.Or(n.Get("namespace"), n.Get("name")).At()
	ref.KindAt = cmp.Or(n.Get("kind"), n.Get("name")).At()
	return ref, kind != "" && ref.Name != "" && !apply.HasMark(ref.Name) && !n.Get("namespace").Is(tree.Unknown)
}

// find returns an object of the applier's own cluster, or notes that it is missing and returns nil.
func (f *follower) find(ref apply.Reference) *tree.Node {
	n := f.Cluster.Find(f.Home, ref)
	if n == nil {
		f.Missing = append(f.Missing, ref)
	}
	return n
}

// data returns the ConfigMap or Secret of a reference. For one that is not at hand, its data is unknown. what says what it holds.
func (f *follower) data(from *tree.Node, what string) *tree.Node {
	unknown := tree.NewMap(from.Pos).Set("data", tree.NewUnknown("", from.Pos))
	ref, ok := referenceOf(from, from.Get("kind").Str(), f.Namespace)
	if !ok {
		return unknown
	}
	ref.IsData = true
	if n := f.Cluster.Find(f.Home, ref); n != nil {
		return n
	}
	if !from.Get("optional").True() {
		f.Missing = append(f.Missing, ref)
	}
	f.Log.Unchecked(ref.At, "the "+what+" of "+ref.Kind+" "+ref.Name, "no file gives it", dataRemedy)
	return unknown
}

// withCommonMetadata sets the labels and annotations of commonMetadata, on the object alone.
func (f *follower) withCommonMetadata(n *tree.Node) *tree.Node {
	for _, key := range []string{"labels", "annotations"} {
		own := n.Get("metadata", key)
		if common := f.Spec.Get("commonMetadata", key); len(common.Entries()) > 0 && !own.Is(tree.Unknown) {
			n = apply.WithMetadata(n, key, values.Overlay(own, common))
		}
	}
	return n
}

// followInstance gives the source and the Kustomization that the Flux Operator makes of spec.sync.
func (f *follower) followInstance() {
	sync := f.Spec.Get("sync")
	f.Prunes = true
	f.Cascades = true
	if !sync.Is(tree.Map) {
		return
	}
	name := cmp.Or(sync.Get("name").Str(), f.Namespace, bootstrapName)
	object := func(apiVersion, kind string, spec *tree.Node) *tree.Node {
		metadata := tree.NewMap(sync.Pos).SetString("name", name).SetString("namespace", cmp.Or(f.Namespace, bootstrapName))
		spec.SetString("interval", "10m")
		return tree.NewMap(sync.Pos).SetString("apiVersion", apiVersion).SetString("kind", kind).Set("metadata", metadata).Set("spec", spec)
	}
	kind := cmp.Or(sync.Get("kind").Str(), "GitRepository")
	source := tree.NewMap(sync.Pos).Set("url", sync.Get("url"))
	switch kind {
	case "GitRepository":
		source.Set("ref", tree.NewMap(sync.At("ref")).Set("name", sync.Get("ref")))
	case "OCIRepository":
		source.Set("ref", tree.NewMap(sync.At("ref")).Set("tag", sync.Get("ref")))
	default:
		f.Skip(sync.Pos, "its source is a "+kind, apply.OtherRepositoryRemedy)
		return
	}
	spec := tree.NewMap(sync.Pos).Set("path", sync.Get("path")).Set("prune", tree.NewBool(true, sync.Pos))
	spec.Set("sourceRef", tree.NewMap(sync.Pos).SetString("kind", kind).SetString("name", name))
	made := []*tree.Node{object("source.toolkit.fluxcd.io/v1", kind, source), object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", spec)}
	f.Documents = f.patchedByInstance(made)
}

// patchedByInstance applies those of a FluxInstance's patches that are aimed at its source or its Kustomization, such as one that adds decryption.
func (f *follower) patchedByInstance(made []*tree.Node) []*tree.Node {
	settings := tree.NewMap(f.Pos())
	for _, patch := range f.Spec.Get("kustomize", "patches").Elements() {
		if patch.Get("target").IsSet() && !patch.HasUnknown() {
			settings = apply.Append(settings, "patches", patch)
		}
	}
	if len(settings.Fields) == 0 {
		return made
	}
	printed := &helm.Printed{}
	for _, n := range made {
		printed.Documents = append(printed.Documents, helm.PrintedDocument{Text: string(n.YAML()), Objects: []*tree.Node{n}})
	}
	return f.Build(f.ctx, f.Kustomizations.Over(f.ctx, f.Repository.Tree, printed, []*tree.Node{settings}), f.Applier)
}
