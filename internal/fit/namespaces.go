package fit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// listed reports whether provides names an object.
func (x *index) listed(key objectKey) bool {
	switch {
	case key.kind == "Namespace" && slices.Contains(x.Provides.Namespaces, key.name):
		return true
	case key.kind == "PriorityClass" && slices.Contains(x.Provides.PriorityClasses, key.name):
		return true
	}
	return x.providedObjects[key.kind+"/"+key.name] || x.providedObjects[key.kind+"/"+key.namespace+"/"+key.name]
}

// hasNamespace reports whether a cluster has a namespace before any release.
func (x *index) hasNamespace(name string) bool {
	builtIn := []string{"default", "kube-system", "kube-public", "kube-node-lease"}
	switch x.Platform.Cloud {
	case pool.AKS:
		builtIn = append(builtIn, "app-routing-system", "gatekeeper-system", "aks-istio-system", "aks-istio-ingress", "aks-istio-egress", "flux-system")
	case pool.Metal:
		builtIn = append(builtIn, "k0s-autopilot")
	}
	return slices.Contains(builtIn, name) || slices.Contains(x.Platform.Namespaces, name) || x.listed(objectKey{kind: "Namespace", name: name})
}

// checkNamespaces checks that something makes each namespace that a release or an object goes to.
func (x *index) checkNamespaces() {
	creators := map[string][]member{}
	for _, r := range x.Releases {
		if r.CreatesNamespace {
			creators[r.Namespace] = append(creators[r.Namespace], member{release: r})
		}
		// What is applied by hand, such as Flux or Argo CD itself, shows that its namespace is there.
		for _, o := range r.Objects {
			if r.Installer == AnyTool && (x.Platform.Cloud == "" || isApplier(member{o, r})) && len(creators[o.Namespace]) == 0 {
				creators[o.Namespace] = append(creators[o.Namespace], member{release: r})
			}
		}
	}
	reported := map[string]bool{}
	check := func(r *Release, name string, user string, at tree.Pos) {
		if name == "" || reported[name] || x.hasNamespace(name) || r.CreatesNamespace && name == r.Namespace {
			return
		}
		if makers := slices.Concat(creators[name], x.clusterWide("Namespace", name)); len(makers) > 0 {
			x.checkOrder(member{release: r}, "the namespace "+name, at, makers)
		} else if x.lacks(objectKey{kind: "Namespace", name: name}, member{release: r}) {
			reported[name] = true
			x.reportNoNamespace(r, name, user, at)
		}
	}
	for _, r := range x.Releases {
		if r.Name != "" && r.Installer == Helm && !x.checkOwnNamespace(r, creators[r.Namespace]) {
			check(r, r.Namespace, "release "+r.Name, r.NamespacePos)
		}
		seen := map[string]bool{r.Namespace: r.Name != ""}
		for _, o := range r.Objects {
			// A custom kind may have no namespace, whatever its objects say.
			if m := (member{o, r}); !seen[o.Namespace] && o.Typed != nil && !m.NamespaceUnknown {
				seen[o.Namespace] = true
				check(r, o.Namespace, m.String(), cmp.Or(o.Defaulted.Get("metadata", "namespace").At(), r.NamespacePos, m.namePos()))
			}
		}
	}
}

func (x *index) reportNoNamespace(r *Release, name, user string, at tree.Pos) {
	hint := "add a Namespace, or list it under provides.namespaces"
	switch {
	case r.Name != "" && name == r.Namespace:
		hint = "set createNamespace: true on the release, or list it under provides.namespaces"
	case r.Installer == ArgoCD:
		hint = "add a Namespace, or the sync option CreateNamespace=true"
	case r.Name == "" && r.Installer == Helm:
		hint = "add a Namespace, or set install.createNamespace"
	case x.Platform.Cloud == "":
		hint = "add a Namespace"
	}
	var names []string
	if x.maySearch() {
		for _, m := range x.each("Namespace") {
			names = append(names, m.Name)
		}
	}
	x.log.Warn(code.MissingObject, at, "%s goes to the namespace %s, which nothing in %s makes", user, name, report.ThisCluster).Hint("%s", hintOr(name, names, hint))
}

// checkOwnNamespace reports a chart that holds the Namespace of its own release, and returns whether it does.
func (x *index) checkOwnNamespace(r *Release, creators []member) bool {
	declared := x.clusterWide("Namespace", r.Namespace)
	i := slices.IndexFunc(declared, func(m member) bool { return m.release == r })
	if i < 0 {
		return false
	}
	own := declared[i]
	const hint = "take the Namespace out of the chart, and set createNamespace: true on the release"
	switch {
	case x.hasNamespace(r.Namespace) || own.Hook().IsSet() && len(creators) > 0:
	case len(creators) > 0:
		x.log.Warn(code.Order, own.namePos(), "release %s has the Namespace %s, which createNamespace makes first, and Helm 3 then refuses to make again", r.Name, r.Namespace).
			Note(creators[0].release.Pos, "release %s makes it", creators[0].release.Name).Hint("take the Namespace out of the chart")
	default:
		x.log.Add(errorUnless(len(declared) > 1 || x.Incomplete), code.Order, r.NamespacePos, "release %s cannot be installed: Helm stores it in the namespace %s before it applies the chart, which is what makes that namespace", r.Name, r.Namespace).
			Note(own.namePos(), "the chart makes it here").Hint("%s; if Helm already owns it, list it under provides.namespaces", hint)
	}
	return true
}

// checkPodClasses checks the PriorityClass and the RuntimeClass that a pod names. The API server refuses a pod if either is missing.
func (x *index) checkPodClasses(w workload) {
	builtIn := []string{"system-cluster-critical", "system-node-critical"}
	switch name := w.podSpec().Get("priorityClassName"); {
	case name.Str() == "" || slices.Contains(builtIn, name.Text):
	case strings.HasPrefix(name.Text, "system-"):
		x.log.Add(errorUnless(w.makesNoPods()), code.MissingObject, name.Pos, "%s has the priority class %s, which cannot exist: Kubernetes keeps system- for its own two", w, name.Text).
			Hint("use %s or %s", builtIn[0], builtIn[1]).Hint("%s", suggest.Hint(name.Text, builtIn))
	case x.lacks(objectKey{kind: "PriorityClass", name: name.Text}, w.member):
		finding := x.reportMissing(w.member, objectKey{kind: "PriorityClass", name: name.Text}, name.Pos)
		if x.Platform.Cloud != "" && len(x.each("PriorityClass")) == 0 {
			finding.Hint("the API server refuses its pods without it; if it comes from elsewhere, list it under provides.priorityClasses")
		}
	default:
		x.checkOrder(w.member, "the priority class "+name.Text, name.Pos, x.clusterWide("PriorityClass", name.Text))
	}
	// AKS, and whatever installs the nodes of an entry, bring runtime classes of their own.
	if x.Platform.Cloud == pool.EKS || x.Platform.Cloud == pool.Metal {
		x.warnIfAbsent(w.member, "RuntimeClass", "", w.podSpec().Get("runtimeClassName"))
	}
}
