package fit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkBinding checks the role and the ServiceAccounts of a RoleBinding or a ClusterRoleBinding.
func (x *index) checkBinding(binding member) {
	// Kubernetes and the platforms bring many roles, in kube-system and of the cluster. Theirs mostly have a colon.
	role := binding.roleKey()
	isBuiltIn := strings.Contains(role.name, ":") || role.namespace == "kube-system" || slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, role.name)
	if !isBuiltIn {
		x.checkBound(binding, role, binding.Defaulted.Get("roleRef", "name"))
	}
	for _, subject := range binding.Defaulted.Get("subjects").Elements() {
		key := objectKey{"ServiceAccount", cmp.Or(subject.Get("namespace").Str(), binding.Namespace), subject.Get("name").Str()}
		if subject.Get("kind").Str() == key.kind && !subject.HasUnknown() && !inEveryNamespace(key) && key.namespace != "kube-system" {
			x.checkBound(binding, key, subject.Get("name"))
		}
	}
}

// checkBound warns of an absent role or subject, if the binding's release has one that no binding names, or one of that name elsewhere.
func (x *index) checkBound(binding member, key objectKey, name *tree.Node) {
	if key.name == "" || len(x.byName[key]) > 0 || x.listed(key) || x.unnamed[key.kind] || binding.release.Incomplete {
		return
	}
	meant, found := x.likelyMeant(binding, key)
	// An account of a namespace that the files do not fill is another's, such as Prometheus's.
	isOwn := key.kind != "ServiceAccount" || len(x.labelled().byNamespace[key.namespace]) > 0
	// Charts also bind what the user may make, and what they have turned off.
	isOwn = isOwn && !binding.isFromHelm()
	switch {
	case !x.alone && (found || isOwn) && x.lacks(key, binding):
		finding := x.reportMissing(binding, key, name.Pos)
		if found && meant.Name != key.name {
			finding.Note(meant.namePos(), "no binding names %s", meant)
		}
	case x.alone && found:
		x.log.Warn(code.MissingObject, name.Pos, "%s refers to %s %s, which is not among the objects", binding, key.kind, path.Join(key.namespace, key.name)).
			Note(meant.namePos(), "no binding names %s %s", meant.Kind, path.Join(meant.Namespace, meant.Name)).Hint("correct the reference")
	}
}

// likelyMeant returns an object of the binding's release that no binding names, and whose name is like the absent one.
func (x *index) likelyMeant(binding member, key objectKey) (member, bool) {
	if !x.maySearch() {
		return member{}, false
	}
	candidates := x.each("ServiceAccount")
	isBound := func(m member) bool { return len(x.makers().bindings[m.key()]) > 0 }
	if key.kind != "ServiceAccount" {
		candidates = slices.Concat(x.each("Role"), x.each("ClusterRole"))
		isBound = func(m member) bool { return x.makers().roles[m.key()] }
	}
	for _, m := range candidates {
		isMoved := m.Name == key.name && (x.placed(m) || m.Kind != key.kind)
		isRenamed := m.Kind == key.kind && m.Namespace == key.namespace && (strings.HasSuffix(m.Name, "-"+key.name) || suggest.Closest(key.name, []string{m.Name}) != "")
		if m.release == binding.release && x.together(m, binding) && (isMoved || isRenamed) && !isBound(m) {
			return m, true
		}
	}
	return member{}, false
}
