// Package apply holds what following Flux and following Argo CD have in common: the objects that
// apply others, the repository that they read, the cluster that they look things up in, and values that cannot be known.
package apply

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Kind is the kind of an object that applies others.
type Kind string

// The kinds. A FluxInstance is the Flux Operator's, and stands for a source and a Kustomization.
const (
	Kustomization  Kind = "Kustomization"
	HelmRelease    Kind = "HelmRelease"
	FluxInstance   Kind = "FluxInstance"
	Application    Kind = "Application"
	ApplicationSet Kind = "ApplicationSet"
)

// KindOf returns an object's kind if it applies others, and else "".
func KindOf(n *tree.Node) Kind {
	group, _, _ := strings.Cut(n.Get("apiVersion").Str(), "/")
	switch kind := Kind(n.Get("kind").Str()); {
	case kind == Kustomization && group == "kustomize.toolkit.fluxcd.io",
		kind == HelmRelease && group == "helm.toolkit.fluxcd.io",
		kind == FluxInstance && group == "fluxcd.controlplane.io",
		(kind == Application || kind == ApplicationSet) && group == "argoproj.io":
		return kind
	}
	return ""
}

// IsArgo reports whether the kind is Argo CD's.
func (k Kind) IsArgo() bool { return k == Application || k == ApplicationSet }

// Groups returns texts of which a file with such an object has one.
func Groups() []string {
	return []string{"toolkit.fluxcd.io/", "fluxcd.controlplane.io/", "argoproj.io/v1alpha1"}
}

// Applier is an object that applies others, with what it comes to.
type Applier struct {
	Kind Kind
	// Namespace is empty where something that is not at hand must give it one.
	Namespace, Name string
	// Node is the whole object. Spec is safe to read: what is wrong in it is unknown.
	Node, Spec *tree.Node
	// Parent applies this one. It is nil for one of the entry's own.
	Parent *Applier
	// Home is the cluster that it is in, and Destination the one that it applies to. The entry's own is "".
	Home, Destination string

	Output
}

// Output is what following an applier gives.
type Output struct {
	// Documents are what it applies. One with no namespace is in Default.
	Documents []*tree.Node
	Default   string
	// Incomplete says that objects may be missing, and LacksChart that the reason is a chart that is not vendored.
	Incomplete, LacksChart bool

	// Prunes says that it deletes an object that leaves its source, and Cascades that deleting it deletes its objects.
	Prunes, Cascades bool
	// Recreates says that it deletes and creates an object whose change the server refuses.
	Recreates bool
	// CreatesNamespace says that it creates Default.
	CreatesNamespace bool
	// Release names the Helm release of a HelmRelease, and FromCRDs has the names of the definitions in its chart's crds/.
	Release  string
	FromCRDs map[string]bool
	// Chart is the last that it rendered, or nil. Values are what that got, and Version is where a third party's version is written.
	Chart           *helm.Chart
	Values, Version *tree.Node
	// Parameters are those of each Application of an ApplicationSet, by its name.
	Parameters map[string]*tree.Node

	// Folders are those of the repository that it applies. Files and Charts are the real paths of all that it reads.
	Folders       []string
	Files, Charts []string
	// LeftOut are the real paths of files that it excludes, or reads as data.
	LeftOut []string
	// Missing are the objects that following it needs, and that were not found. MissingAccess are those that only the controller needs.
	Missing, MissingAccess []Reference
	Silences               []report.Silence
	Log                    *report.Log
}

// New returns the applier of a document for which KindOf is not empty. The parent may be nil.
func New(n *tree.Node, parent *Applier) *Applier {
	a := &Applier{Kind: KindOf(n), Node: n, Parent: parent, Name: n.Get("metadata", "name").Str()}
	a.Namespace = n.Get("metadata", "namespace").Str()
	if parent != nil {
		a.Namespace = cmp.Or(a.Namespace, parent.Default)
		a.Home = parent.Destination
	}
	a.Destination = a.Home
	a.Spec = known.Spec(withUnknownScalars(n, known.Type(n)))
	a.Log = report.New()
	return a
}

// String names it as a message does.
func (a *Applier) String() string { return string(a.Kind) + " " + Shown(a.Name) }

// ID names it with its namespace, as in "HelmRelease shop/web".
func (a *Applier) ID() string {
	return string(a.Kind) + " " + Shown(strings.TrimPrefix(a.Namespace+"/"+a.Name, "/"))
}

// Pos is where a finding about the whole object goes.
func (a *Applier) Pos() tree.Pos { return a.Node.At("metadata", "name") }

// Skip counts the applier as not checked.
func (a *Applier) Skip(at tree.Pos, why, remedy string) {
	a.Incomplete = true
	a.Log.Unchecked(at, a.String(), why, remedy)
}

// Text returns a field that the applier cannot be followed without, which may be absent. If it is not known, the applier is incomplete.
func (a *Applier) Text(n *tree.Node) (text string, ok bool) {
	switch {
	case IsKnown(n):
		return n.Str(), true
	case n.Is(tree.Unknown) && n.Text == "":
		a.Incomplete = true // It is wrong, and is reported as such.
	default:
		a.Skip(n.Pos, "this field has a value that cannot be read", UnknownRemedy)
	}
	return "", false
}

// Reference names an object that an applier needs.
type Reference struct {
	Kind, Namespace, Name string
	// At is where the name is written. NamespaceAt and KindAt are the same, unless those are written too.
	At, NamespaceAt, KindAt tree.Pos
	// IsData marks a ConfigMap or a Secret, which is often made by other means.
	IsData bool
}

// Tools are shared by all that is followed in one compile. They are safe for concurrent use.
type Tools struct {
	Loader         *load.Loader
	Kustomizations *kustomize.Set
	Charts         *helm.Charts
	// URLs are further addresses of the repository, besides its Git remotes.
	URLs []string
	// Delivered has the folders, by their paths in the repository, that a build writes for the clusters of the input, and Deliveries
	// the labels of the objects in them. Those releases are checked as the clusters declare them, and not as the last build left them.
	Delivered, Deliveries map[string]bool
	// Snapshot is a folder that may be a copy of the whole repository within another, or is empty.
	Snapshot string

	repositories memo.Map[repositoryKey, *Repository]
	copies       memo.Map[derivedKey, load.Tree]
	derived      memo.Map[derivedKey, *kustomize.Kustomization]
}

// Context is what an applier is followed in.
type Context struct {
	*Tools
	Repository *Repository
	Kubernetes version.Target
	Cluster    *Index
	// Fragment says that something which is not at hand may apply and patch the entry, so a variable that is not set is unknown.
	Fragment bool
}

type derivedKey struct {
	files    load.Tree
	dir, key string
}

// Derive returns a folder's kustomization as a tool changes it. Callers with the same settings, at the same lines, share one.
func (t *Tools) Derive(ctx context.Context, files load.Tree, dir string, settings *tree.Node, edit kustomize.Edit) *kustomize.Kustomization {
	key := derivedKey{files, dir, fingerprint(settings)}
	return t.derived.Get(key, func() *kustomize.Kustomization { return t.Kustomizations.Derive(ctx, files, dir, edit) })
}

// Over returns a part of a chart's output as kustomizations change it in turn. Callers with the same whole and stages share one.
func (c *Context) Over(ctx context.Context, whole, part *helm.Printed, stages []*tree.Node) *kustomize.Kustomization {
	key := derivedKey{c.Repository.Tree, fmt.Sprintf("%p", whole), fingerprint(tree.NewList(tree.Pos{}, stages...))}
	return c.derived.Get(key, func() *kustomize.Kustomization { return c.Kustomizations.Over(ctx, c.Repository.Tree, part, stages) })
}

// Copies returns a tree of copies of a repository's files. Callers with the same files share one, and so its builds.
func (t *Tools) Copies(from *Repository, files map[string]string) load.Tree {
	return t.copies.Get(derivedKey{files: from.Tree, key: fmt.Sprint(files)}, func() load.Tree { return from.Tree.Copies(files) })
}

func fingerprint(n *tree.Node) string {
	return string(n.YAMLWith(tree.Style{Remark: func(m *tree.Node) string { return fmt.Sprint(m.Pos.Public()) }}))
}

// Build builds a kustomization, and returns its documents. What else it gives goes to the applier.
func (c *Context) Build(ctx context.Context, k *kustomize.Kustomization, a *Applier) []*tree.Node {
	built := k.Build(ctx, kustomize.Options{Kubernetes: c.Kubernetes})
	a.Log.Absorb(built.Log)
	a.Silences = append(a.Silences, built.Silences...)
	a.Incomplete = a.Incomplete || built.Incomplete
	a.Uses(k)
	return slices.DeleteFunc(slices.Clone(built.Documents), document.IsOurs)
}

// Uses notes the files and charts of a kustomization.
func (a *Applier) Uses(k *kustomize.Kustomization) {
	a.Files = slices.AppendSeq(a.Files, maps.Keys(kustomize.Files(k)))
	a.Charts = slices.AppendSeq(a.Charts, maps.Keys(kustomize.Charts(k)))
}

// NeedsNamespace reports whether an object is known to be of a namespaced kind, and names none.
func NeedsNamespace(n *tree.Node) bool {
	namespace := n.Get("metadata", "namespace")
	if namespace.Str() != "" || namespace.Is(tree.Unknown) || !n.Get("metadata").Is(tree.Map) {
		return false
	}
	kind := kinds.Lookup(n.Get("apiVersion").Str(), n.Get("kind").Str())
	return kind != nil && kind.Namespaced || known.Has(n)
}

// WithMetadata returns an object with another value for a field of its metadata.
func WithMetadata(n *tree.Node, key string, value *tree.Node) *tree.Node {
	if !n.Get("metadata").Is(tree.Map) {
		return n
	}
	out := n.Copy()
	out.Field("metadata").Value = n.Get("metadata").Copy().Set(key, value)
	return out
}

// Append returns a map in which the list under a key has further items.
func Append(n *tree.Node, key string, items ...*tree.Node) *tree.Node {
	if len(items) == 0 {
		return n
	}
	return n.Copy().Set(key, tree.NewList(items[0].Pos, slices.Concat(n.Get(key).Elements(), items)...))
}
