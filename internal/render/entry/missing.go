package entry

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// absence is an object that an applier needs, with those that it may have meant.
type absence struct {
	*Followed
	by  *apply.Applier
	ref apply.Reference
	// elsewhere has its name in another namespace, and similar a name close to it. Either may be nil.
	elsewhere, similar *apply.Found
}

// reportMissing warns of the objects that appliers need and that are not there, unless something unchecked is likely to give them.
func (all *Followed) reportMissing(l *layout) {
	hidesSome := func(a *apply.Applier) bool {
		return a.Kind == apply.Kustomization && a.Incomplete && len(a.Missing) == 0
	}
	mayBeHidden := slices.ContainsFunc(all.Appliers, hidesSome) || slices.ContainsFunc(all.own(), func(p *Part) bool { return p.Incomplete })
	isWhole := l.isWhole()
	for _, a := range all.Appliers {
		for _, ref := range slices.Concat(a.Missing, a.MissingAccess) {
			missing := all.absenceOf(a, ref)
			if ref.IsData {
				missing.reportData()
			} else {
				missing.report(isWhole, mayBeHidden)
			}
		}
	}
}

func (all *Followed) absenceOf(a *apply.Applier, ref apply.Reference) absence {
	missing := absence{Followed: all, by: a, ref: ref}
	found := all.context.Cluster.All(a.Home, ref.Kind)
	var names []string
	for i, one := range found {
		if one.Name == ref.Name {
			missing.elsewhere = &found[i]
		} else if one.Node != a.Node {
			names = append(names, one.Name)
		}
	}
	if meant := suggest.Closest(ref.Name, names); meant != "" {
		missing.similar = &found[slices.IndexFunc(found, func(one apply.Found) bool { return one.Name == meant })]
	}
	return missing
}

// report warns of a source or a dependency.
func (m absence) report(isWhole, mayBeHidden bool) {
	inFiles := len(m.context.Repository.Declared(m.ref.Kind, m.ref.Name))
	switch {
	case m.context.Fragment && (m.elsewhere != nil || m.similar == nil && m.context.Repository.HasVariableName(m.ref.Kind)):
		// What applies the fragment may set a namespace, or fill in the name of a shared source.
	case m.elsewhere != nil && (!mayBeHidden || inFiles < 2):
		m.warnOfNamespace().Hint("write namespace: %s; a reference with none means the object's own", apply.Shown(m.elsewhere.Namespace))
	case m.ref.Name == "flux-system":
		// An installer makes it.
	case inFiles == 0 && (!mayBeHidden || m.similar != nil):
		m.warn(m.ref.At, "which no file has")
	case inFiles > 0 && isWhole && !mayBeHidden:
		m.warn(m.ref.At, "which nothing applies to "+report.ThisCluster).Note(m.context.Repository.Declared(m.ref.Kind, m.ref.Name)[0].At("metadata", "name"), "it is declared here")
	}
}

// reportData warns of a ConfigMap, a Secret or a project only where the files suggest a mistake, since those are often made by other means.
func (m absence) reportData() {
	const hashLength = 10
	for _, maker := range []string{"ExternalSecret", "SealedSecret"} {
		makes := func(one apply.Found) bool {
			return one.Name == m.ref.Name || one.Node.Get("spec", "target", "name").Str() == m.ref.Name
		}
		if slices.ContainsFunc(m.context.Cluster.All(m.by.Home, maker), makes) {
			return
		}
	}
	for _, one := range m.context.Cluster.All(m.by.Home, m.ref.Kind) {
		if hash, found := strings.CutPrefix(one.Name, m.ref.Name+"-"); found && len(hash) == hashLength && isHash(hash) && one.Namespace == m.ref.Namespace {
			m.warn(m.ref.At, "but kustomize adds a hash to the name that it generates").Note(one.Node.At("metadata", "name"), "it is generated here").
				Hint("set disableNameSuffixHash: true, or tell kustomize of this field with a nameReference configuration")
			return
		}
	}
	// A Secret is often kept out of Git beside a ConfigMap of its name, but seldom the reverse.
	asSecret := m.ref
	asSecret.Kind = "Secret"
	switch secret := m.context.Cluster.Find(m.by.Home, asSecret); {
	case m.ref.Kind == "ConfigMap" && secret != nil && !m.isRead(asSecret):
		m.warn(m.ref.KindAt, "which no file has").Note(secret.At("metadata", "name"), "there is a Secret of that name").Hint("did you mean Secret?")
	case m.similar != nil && suggest.Distance(m.similar.Name, m.ref.Name) <= 2 && len(m.context.Repository.Declared(m.ref.Kind, m.ref.Name)) == 0:
		m.warn(m.ref.At, "which no file has")
	case m.ref.Kind == "AppProject" && m.hasOwnProjects():
		m.warn(m.ref.At, "which no file has")
	case m.elsewhere != nil && m.ref.Kind == "ConfigMap" && !m.elsewhere.Node.Get("metadata", "annotations").IsSet() && !m.context.Fragment:
		// With an annotation, a controller may copy it.
		m.warnOfNamespace().Hint("Flux reads it only from the object's own namespace")
	}
}

// isRead reports whether the applier also names an object, as where a ConfigMap and a Secret of one name give its values.
func (m absence) isRead(ref apply.Reference) bool {
	return m.by.Spec.Any(func(n *tree.Node) bool { return n.Get("kind").Str() == ref.Kind && n.Get("name").Str() == ref.Name })
}

// hasOwnProjects reports whether the entry declares projects, and the repository's other files lack the missing one too.
func (m absence) hasOwnProjects() bool {
	isOwn := func(one apply.Found) bool { return one.Name != "default" }
	isAbsent := len(m.context.Repository.Declared(m.ref.Kind, m.ref.Name)) == 0
	return isAbsent && !m.context.Fragment && slices.ContainsFunc(m.context.Cluster.All(m.by.Home, m.ref.Kind), isOwn)
}

// isHash reports whether a text has only the characters of kustomize's hashes.
func isHash(text string) bool { return strings.Trim(text, "2456789bcdfghkmt") == "" }

func (m absence) warn(at tree.Pos, why string) *report.Finding {
	rule := code.FluxMissing
	if m.by.Kind.IsArgo() {
		rule = code.ArgoProject
	}
	finding := m.by.Log.Warn(rule, at, "%s refers to %s %s, %s", m.by, m.ref.Kind, m.ref.Name, why).SameAs(m.ref.Name)
	if m.similar != nil && m.elsewhere == nil {
		finding.Hint("did you mean %s?", m.similar.Name)
	}
	return finding
}

func (m absence) warnOfNamespace() *report.Finding {
	return m.warn(m.ref.NamespaceAt, "which is not in the namespace "+m.ref.Namespace).
		Note(m.elsewhere.Node.At("metadata", "name"), "there is one in the namespace %s", apply.Shown(m.elsewhere.Namespace))
}
