package fit

import (
	"slices"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// owned reports whether Helm records the object as its release's own. It does not
// for a hook, nor for a CRD in a chart's crds/ folder, which it skips if it exists.
func (m member) owned() bool {
	if m.annotations().Get("helm.sh/hook") != nil {
		return false
	}
	return m.Kind != "CustomResourceDefinition" || slices.Contains(m.release.OwnedCRDs, m.Object)
}

// checkOwners reports the objects that are declared twice.
func (x *index) checkOwners() {
	for _, m := range x.all {
		same := x.byName[m.key()]
		if len(same) < 2 || !m.owned() {
			continue
		}
		first := slices.IndexFunc(same, func(other member) bool { return other.group() == m.group() && other.owned() })
		if first >= 0 && same[first] != m {
			x.reportDuplicate(same[first], m)
		}
	}
}

// checkRepeatsInFiles reports an object that one file of plain manifests has twice.
func (x *index) checkRepeatsInFiles() {
	type inFile struct {
		objectKey
		group, file string
	}
	firsts := map[inFile]member{}
	for _, m := range x.all {
		if len(x.byName[m.key()]) < 2 || m.Hook().IsSet() {
			continue
		}
		id := inFile{m.key(), m.group(), m.Node.Pos.File}
		if first, repeated := firsts[id]; repeated {
			x.log.Warn(code.TwoOwners, m.namePos(), "the file has %s twice, and the second replaces the first", m).
				Note(first.namePos(), "the first is here").Hint("rename or remove one")
		} else {
			firsts[id] = m
		}
	}
}

func (x *index) reportDuplicate(first, second member) {
	// CheckAlone gives a chart's objects as a release with no name.
	inOneChart := first.release == second.release && (second.release.Name != "" || x.alone)
	inPlainManifests := first.release.Name == "" || second.release.Name == ""
	switch {
	case inOneChart && second.release.Foreign:
		x.log.Warn(code.TwoOwners, second.namePos(), "the chart has %s twice: Helm 3 refuses to install it, and Helm 4 keeps only one", second).
			Note(first.namePos(), "the first is here")
	case inOneChart:
		x.log.Error(code.TwoOwners, second.namePos(), "the chart has %s twice", second).Note(first.namePos(), "the first is here")
	case inPlainManifests:
		x.log.Warn(code.TwoOwners, second.namePos(), "%s is declared twice for %s", second, report.ThisCluster).
			Note(first.namePos(), "the first is here")
	default:
		x.log.Error(code.TwoOwners, second.namePos(), "releases %s and %s of %s both own %s", first.release.Name, second.release.Name, report.ThisCluster, second).
			Note(first.release.Pos, "release %s is here", first.release.Name).
			Note(second.release.Pos, "release %s is here", second.release.Name).
			Hint("put release.name in its name, or keep it in one release")
	}
}

// checkOrder warns if an object uses something that another release installs,
// and its own release does not depend on that one. The owners are the objects that it uses.
func (x *index) checkOrder(user member, what string, at tree.Pos, owners []member) {
	if len(owners) == 0 || user.release.Name == "" {
		return
	}
	for _, o := range owners {
		if o.release == user.release || o.release.Name == "" || user.release.After[o.release] {
			return
		}
	}
	owner := owners[0].release.Name
	x.log.Warn(code.MissingDependency, user.release.Pos, "release %s uses %s of release %s, but does not depend on it", user.release.Name, what, owner).
		SameAs(owner).Note(at, "it is used here").Hint("add dependsOn: [%s]", owner)
}

// checkDefinitions checks that each custom resource is installed after its CRD.
func (x *index) checkDefinitions() {
	type groupKind struct{ group, kind string }
	crds := map[groupKind][]member{}
	for _, m := range x.all {
		if m.is("CustomResourceDefinition") {
			defined := groupKind{m.spec().Get("group").Str(), m.spec().Get("names", "kind").Str()}
			crds[defined] = append(crds[defined], m)
		}
	}
	for _, m := range x.all {
		if m.Typed == nil {
			x.checkOrder(m, "the CRD "+m.Kind, m.Defaulted.At("kind"), crds[groupKind{m.group(), m.Kind}])
		}
	}
}
