package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// owner is what applies a group of objects: a release, an applier, both for a HelmRelease, or else a tool that the files do not name.
type owner struct {
	release *release.Release
	by      *apply.Applier
	pos     report.Pos
	objects []*kube.Object
	// incomplete says that it may have further objects.
	incomplete bool
	// unnamed are its objects whose name or kind is not known.
	unnamed []*kube.Object
	// isPlain marks the plain manifests.
	isPlain bool
	// inputs returns the files that it reads. It is nil where its objects, its own values or its errors tell all that changes.
	inputs func() map[string]*load.File
	// isSpare marks the plain manifests of a repository that Flux or Argo CD deploys, and that neither applies.
	isSpare bool
	// isDelivered marks a Cluster's release that Flux or Argo CD installs. They uninstall it once it leaves the list.
	isDelivered bool
	// These say where a release does more than helm upgrade: it takes over objects that exist, creates those of crds/, or updates them too.
	adopts, createsCRDs, updatesCRDs bool
	// other is the same owner in the other revision, or nil.
	other *owner
}

func releaseAsOwner(r *release.Release) *owner {
	return &owner{release: r, pos: r.Pos, objects: r.Objects, incomplete: r.Incomplete || isUnrendered(r) && !r.Spec.Manifests.Set()}
}

// isUnrendered reports whether Slipway has not worked out a release's objects from its values.
func isUnrendered(r *release.Release) bool { return r.Chart == nil && r.Helm == nil }

func (o *owner) isHelm() bool { return o.release != nil }

// id is the same for an owner in both revisions.
func (o *owner) id() string {
	switch {
	case o.by != nil:
		return o.by.ID()
	case o.isHelm():
		return o.release.ID()
	case o.isPlain:
		return "plain"
	}
	return ""
}

func (o *owner) releaseName() string {
	if !o.isHelm() {
		return ""
	}
	return o.release.Name
}

// follows reports whether a release is installed after another, by way of dependsOn.
func (o *owner) follows(other *owner) bool {
	seen := map[*release.Release]bool{}
	var reaches func(r *release.Release) bool
	reaches = func(r *release.Release) bool {
		again := seen[r]
		seen[r] = true
		return r == other.release || !again && slices.ContainsFunc(r.Needs, reaches)
	}
	return o.isHelm() && other.isHelm() && slices.ContainsFunc(o.release.Needs, reaches)
}

// role says how Helm treats an object.
type role uint8

const (
	// managed is an object that its owner updates and deletes.
	managed role = iota
	hook
	// inCRDsFolder is a CRD that Helm creates at the first install, and then never touches.
	inCRDsFolder
)

// objectKey is an object's identity in a cluster. Another version of its API group is the same object.
type objectKey struct {
	groupKind
	namespace, name string
}

// item is an object with its owner.
type item struct {
	*kube.Object
	key   objectKey
	owner *owner
	role  role
	// mayBeElsewhere says that it is a plain manifest, which may not have been applied to this cluster.
	mayBeElsewhere bool
	// inUpdatedCRDs marks a CRD of a crds/ that is updated, and still never deleted.
	inUpdatedCRDs bool
	// surelyDeleted is set once an applier is known to delete it.
	surelyDeleted bool
}

func (i *item) String() string { return i.Kind + " " + i.Name }

func (i *item) namePos() report.Pos { return i.Defaulted.At("metadata", "name") }

func (i *item) annotations() *tree.Node { return i.Defaulted.Get("metadata", "annotations") }

// listed returns the words of an annotation that has them between commas.
func (i *item) listed(annotation string) []string {
	text := strings.ToLower(i.annotations().Get(annotation).Str())
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// is reports whether the object is of one of these built-in kinds.
func (i *item) is(kinds ...string) bool { return i.Typed != nil && slices.Contains(kinds, i.Kind) }

const (
	hookAnnotation   = "helm.sh/hook"
	policyAnnotation = "helm.sh/hook-delete-policy"
	keepAnnotation   = "helm.sh/resource-policy"
	argoOptions      = "argocd.argoproj.io/sync-options"
)

func (o *owner) roleOf(object *kube.Object) role {
	switch {
	case !o.isHelm():
		return managed
	case object.Defaulted.Get("metadata", "annotations", hookAnnotation).IsSet():
		return hook
	// The output of helm template does not say which CRDs are in crds/. Those are the ones that Helm leaves alone.
	case isCRD(object) && !slices.Contains(o.release.TemplatedCRDs, object):
		return inCRDsFolder
	}
	return managed
}

// runsAt reports whether a hook runs at one of the events.
func (i *item) runsAt(events ...string) bool {
	return slices.ContainsFunc(i.listed(hookAnnotation), func(event string) bool { return slices.Contains(events, event) })
}

func (i *item) runsOnUpgrade() bool { return i.runsAt("pre-upgrade", "post-upgrade") }

// isDeployed reports whether an install or an upgrade makes the object. A test, for one, is not.
func (i *item) isDeployed() bool {
	return i.role != hook || i.runsOnUpgrade() || i.runsAt("pre-install", "post-install")
}

// stays reports whether the object is in the cluster after a deploy that went well.
func (i *item) stays() bool {
	expires := i.is("Job") && spec(i.Object).Get("ttlSecondsAfterFinished").IsSet()
	return i.role != hook || !expires && !slices.Contains(i.listed(policyAnnotation), "hook-succeeded")
}

// isRecreated reports whether its owner deletes the object, and makes it anew, where it cannot be updated.
func (i *item) isRecreated() bool {
	if i.role == hook {
		policies := i.listed(policyAnnotation)
		return len(policies) == 0 || slices.Contains(policies, "before-hook-creation")
	}
	if i.owner.by != nil && !i.owner.isHelm() {
		return i.isRecreatedByApplier()
	}
	forced := slices.Contains(i.listed("kustomize.toolkit.fluxcd.io/force"), "enabled") || slices.Contains(i.listed(argoOptions), "force=true")
	return !i.owner.isHelm() && (forced || len(i.listed("argocd.argoproj.io/hook"))+len(i.listed(hookAnnotation)) > 0)
}

// isKept reports whether the user has marked the object to stay when it leaves the files.
func (i *item) isKept() bool {
	if i.owner.isHelm() {
		return slices.Contains(i.listed(keepAnnotation), "keep")
	}
	return slices.Contains(i.listed("kustomize.toolkit.fluxcd.io/prune"), "disabled") || slices.Contains(i.listed(argoOptions), "prune=false")
}

// isMarkedFor reports whether the object has what Helm asks of one that a release may take over.
func (i *item) isMarkedFor(taker *owner) bool {
	return i.Defaulted.Get("metadata", "labels", "app.kubernetes.io/managed-by").Str() == "Helm" &&
		i.annotations().Get("meta.helm.sh/release-name").Str() == taker.release.Name &&
		i.annotations().Get("meta.helm.sh/release-namespace").Str() == taker.release.Namespace
}

// itemsOf returns the objects of a target that a deploy makes, and that have a name.
func (r *run) itemsOf(t *target) []*item {
	if t.items != nil {
		return slices.Clone(t.items)
	}
	items := []*item{}
	for _, o := range t.owners {
		for _, object := range o.objects {
			i := &item{Object: object, key: r.keyOf(object), owner: o, role: o.roleOf(object)}
			if i.role == inCRDsFolder && o.updatesCRDs {
				i.role = managed
				i.inUpdatedCRDs = true
			}
			named := object.Name != "" && !object.NamespaceUnknown
			if named && i.isDeployed() {
				items = append(items, i)
			}
			// An object whose name or kind cannot be read may be any that the other revision has.
			unread := object.Incomplete && object.Typed == nil && !object.Custom
			if i.role != hook && (unread || !named && !object.Defaulted.Get("metadata", "generateName").IsSet()) {
				o.unnamed = append(o.unnamed, object)
			}
		}
	}
	t.items = items
	return slices.Clone(items)
}

// mayHave reports whether an owner may have an object that is not among its items.
func (o *owner) mayHave(i *item) bool {
	lacksOthers := o.incomplete && (o.by == nil || o.other == nil || !o.other.incomplete || !lacksAlike(o.other.by, o.by))
	return lacksOthers || slices.ContainsFunc(o.unnamed, func(other *kube.Object) bool { return other.Kind == i.Kind || other.Name == i.Name })
}

func (r *run) keyOf(o *kube.Object) objectKey {
	key := objectKey{groupKindOf(o), o.Namespace, o.Name}
	if !o.Custom {
		return key
	}
	crd := cmp.Or(r.new.crds()[key.groupKind], r.old.crds()[key.groupKind])
	byName := crd == nil && strings.HasPrefix(o.Kind, "Cluster") && o.Kind != "Cluster" && !o.Defaulted.Get("metadata", "namespace").IsSet()
	if byName || crd != nil && spec(crd).Get("scope").Str() == "Cluster" {
		key.namespace = ""
	}
	return key
}
