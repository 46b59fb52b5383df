// Package argocd follows Argo CD's Applications to the objects that they apply, and ApplicationSets to their Applications.
//
// It is modelled on Argo CD's repo-server and ApplicationSet controller.
package argocd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The name and the address of the cluster that Argo CD runs in.
const (
	InClusterName   = "in-cluster"
	InClusterServer = "https://kubernetes.default.svc"
)

// UnknownClusters begins the destination of an Application whose cluster is not known.
const UnknownClusters = "the clusters of "

// Finalizer makes deleting an Application delete its objects.
const Finalizer = "resources-finalizer.argocd.argoproj.io"

// follower follows one applier.
type follower struct {
	ctx context.Context
	*apply.Context
	*apply.Applier
}

// Follow fills in the output of an Application or an ApplicationSet.
func Follow(ctx context.Context, c *apply.Context, a *apply.Applier) {
	f := &follower{ctx, c, a}
	switch {
	case !a.Spec.Is(tree.Map):
		a.Incomplete = true
	case a.Kind == apply.ApplicationSet:
		f.followSet()
	default:
		f.followApplication()
	}
}

func (f *follower) followApplication() {
	policy := f.Spec.Get("syncPolicy")
	automated := policy.Get("automated")
	f.Prunes = automated.Get("prune").True() && (!automated.Get("enabled").IsSet() || automated.Get("enabled").True())
	f.Cascades = slices.ContainsFunc(f.Node.Get("metadata", "finalizers").Elements(), func(n *tree.Node) bool { return strings.HasPrefix(n.Str(), Finalizer) })
	f.CreatesNamespace = f.hasOption("CreateNamespace=true")
	f.checkSyncOptions()
	f.checkFinalizers()
	f.readDestination()
	sources := f.sources()
	f.checkProject(sources)
	var documents []*tree.Node
	for _, source := range sources {
		documents = append(documents, f.render(source, sources)...)
	}
	f.Documents = f.synced(documents)
}

func (f *follower) hasOption(option string) bool {
	return slices.ContainsFunc(f.Spec.Get("syncPolicy", "syncOptions").Elements(), func(n *tree.Node) bool { return n.Str() == option })
}

func (f *follower) readDestination() {
	destination := f.Spec.Get("destination")
	f.Default = destination.Get("namespace").Str()
	if destination.Is(tree.Unknown) || destination.Get("namespace").Is(tree.Unknown) {
		f.Default = apply.Mark("namespace")
	}
	name := destination.Get("name").Str()
	server := strings.TrimRight(destination.Get("server").Str(), "/")
	switch {
	case destination.HasUnknown():
	case name != "" && server != "":
		f.Log.Error(code.ArgoInvalid, destination.At("name"), "a destination takes a server or a name, but not both")
	case name == "" && server == "":
		f.Log.Error(code.ArgoInvalid, destination.Pos, "the destination needs a server or a name").Hint("for Argo CD's own cluster, write name: %s", InClusterName)
	}
	for _, cluster := range f.clusters() {
		if cluster.name == name || cluster.server == server {
			name = cluster.name
			server = cluster.server
		}
	}
	f.checkSpelling(destination)
	switch target := cmp.Or(name, server); {
	case target == "" || name == InClusterName || server == InClusterServer:
	case apply.HasMark(target):
		// Two such Applications may or may not meet in one cluster.
		f.Destination = UnknownClusters + f.origin().Name
		f.Incomplete = true
	default:
		f.Destination = apply.WithoutCredentials(target)
	}
}

// checkSpelling warns of a destination that is a typo for Argo CD's own cluster, or for one whose Secret is in the files.
func (f *follower) checkSpelling(destination *tree.Node) {
	known := map[string][]string{"name": {InClusterName}, "server": {InClusterServer}}
	for _, cluster := range f.clusters() {
		known["name"] = append(known["name"], cluster.name)
		known["server"] = append(known["server"], cluster.server)
	}
	for _, key := range []string{"name", "server"} {
		typed := strings.TrimRight(destination.Get(key).Str(), "/")
		i := slices.IndexFunc(known[key], func(other string) bool { return apply.IsTypo(typed, other) })
		if i >= 0 && !slices.Contains(known[key], typed) {
			f.Log.Warn(code.ArgoInvalid, destination.At(key), "no file gives the cluster %s", apply.WithoutCredentials(typed)).
				Hint("did you mean %s?", apply.WithoutCredentials(known[key][i]))
		}
	}
}

// origin returns the ApplicationSet that generates the Application, or else the Application.
func (f *follower) origin() *apply.Applier {
	if f.Parent != nil && f.Parent.Kind == apply.ApplicationSet {
		return f.Parent
	}
	return f.Applier
}

// lacksClusters reports whether the Application stands for clusters that are not known, which its ApplicationSet has counted as unchecked.
func (f *follower) lacksClusters() bool {
	return strings.HasPrefix(f.Destination, UnknownClusters) && f.origin() != f.Applier && f.origin().Incomplete
}

func (f *follower) sources() []*tree.Node {
	several := f.Spec.Get("sources")
	switch one := cmp.Or(f.Spec.Get("sourceHydrator", "drySource"), f.Spec.Get("source")); {
	case several.Is(tree.Unknown) || f.Spec.Get("sourceHydrator").Is(tree.Unknown):
		f.Incomplete = true
	case len(several.Elements()) > 0:
		return several.Items
	case one.IsSet():
		return []*tree.Node{one}
	default:
		f.Incomplete = true
		f.Log.Error(code.ArgoInvalid, f.Spec.Pos, "%s has no source", f.Applier).Hint("give it source or sources")
	}
	return nil
}

// synced returns the documents that a sync applies, each with its namespace. Of two for one object the last wins.
func (f *follower) synced(documents []*tree.Node) []*tree.Node {
	type identity struct{ group, kind, namespace, name string }
	place := map[identity]int{}
	var kept []*tree.Node
	for _, n := range documents {
		f.checkAnnotations(n)
		if isSkipped(n) {
			continue
		}
		if apply.NeedsDecryption(n) {
			f.Log.Warn(code.ArgoInvalid, n.Field("sops").Pos, "%s %s is encrypted, and Argo CD decrypts nothing without a plugin", n.Get("kind").Str(), n.Get("metadata", "name").Str()).
				Note(f.Pos(), "%s applies it", f.Applier).Hint("name the plugin in the source, or list the file in a generator such as KSOPS")
		}
		n = f.withNamespace(apply.Decrypted(n))
		metadata := n.Get("metadata")
		id := identity{kinds.Group(n.Get("apiVersion").Str()), n.Get("kind").Str(), metadata.Get("namespace").Str(), metadata.Get("name").Str()}
		if i, again := place[id]; again && id.name != "" {
			kept[i] = n
			continue
		}
		place[id] = len(kept)
		kept = append(kept, n)
	}
	return kept
}

// isSkipped reports whether Argo CD never applies an object: it is marked so, or is a hook of Helm's that Argo CD has no phase for.
func isSkipped(n *tree.Node) bool {
	annotations := n.Get("metadata", "annotations")
	if hook := annotations.Get("argocd.argoproj.io/hook"); hook != nil {
		return hook.Str() == "Skip"
	}
	hook := annotations.Get("helm.sh/hook").Str()
	hasPhase := func(event string) bool { return strings.Contains(hook, event) }
	return hook != "" && !slices.ContainsFunc([]string{"install", "upgrade", "delete"}, hasPhase)
}

func (f *follower) withNamespace(n *tree.Node) *tree.Node {
	if !apply.NeedsNamespace(n) {
		return n
	}
	at := f.Spec.At("destination", "namespace")
	if f.Default != "" {
		return apply.WithMetadata(n, "namespace", tree.NewString(f.Default, at))
	}
	f.Log.Alike().Error(code.ArgoNamespace, at, "%s %s has no namespace, and the destination names none", n.Get("kind").Str(), n.Get("metadata", "name").Str()).
		Note(n.At("metadata", "name"), "it is here").Hint("set destination.namespace")
	return n
}
