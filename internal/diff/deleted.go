package diff

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
)

// checkDeleted reports what is lost with the deleted objects, and what still needs them.
func (c *comparison) checkDeleted() {
	if len(c.deleted) == 0 {
		return
	}
	users := c.usersByKey()
	for _, old := range c.deleted {
		switch uses := users[old.key]; {
		case len(uses) > 0 && !c.isMade(old.key):
			c.reportInUse(old, uses)
		case lostWith(old) != "":
			c.warnOfRemoval(code.ChangeDataLoss, old, "%s: %s", c.isDeleted(old), lostWith(old)).Hint("%s", keepHint(old))
		case old.is("StatefulSet") && hasClaimTemplates(old):
			c.warnOfRemoval(code.ChangeLeftBehind, old, "%s: its claims stay, and one of another name starts with empty volumes", c.isDeleted(old)).
				Hint("keep its name to keep its data in use, or delete the claims with kubectl")
		}
	}
}

// lostWith returns what is lost when an object is deleted, or "".
func lostWith(i *item) string {
	s := spec(i.Object)
	switch {
	case i.is("PersistentVolumeClaim"):
		return "its volume and data go too, unless the reclaim policy is Retain"
	case i.is("PersistentVolume") && s.Get("persistentVolumeReclaimPolicy").Str() == "Delete":
		return "its data goes too, by its reclaim policy"
	case i.is("Namespace"):
		return "all that is in it goes too"
	case i.is("CustomResourceDefinition"):
		return "all objects of its kind go too"
	case i.is("StatefulSet") && hasClaimTemplates(i) && s.Get("persistentVolumeClaimRetentionPolicy", "whenDeleted").Str() == "Delete":
		return "its claims go too, by its retention policy"
	}
	return ""
}

// isDeleted begins a message. Whether a tool that the files do not describe deletes is not known.
func (c *comparison) isDeleted(old *item) string {
	if old.isSurelyDeleted() {
		return old.String() + " is deleted" + c.where()
	}
	return old.String() + " is deleted" + c.where() + ", if what applies it prunes"
}

func (i *item) isSurelyDeleted() bool {
	return i.surelyDeleted || i.owner.isHelm() && i.owner.by == nil && (i.owner.other != nil || !i.owner.isDelivered)
}

func keepHint(old *item) string {
	if by := old.owner.by; by != nil && keepHints[by.Kind] != "" {
		return keepHints[by.Kind]
	}
	if old.owner.isHelm() {
		return "to keep it, first deploy it with the annotation " + keepAnnotation + ": keep"
	}
	return "to keep it, first turn pruning off for it, in the tool that applies it"
}

// usersByKey returns the references that the later revision needs.
func (c *comparison) usersByKey() map[objectKey][]use {
	crdKeys := map[groupKind]objectKey{}
	for _, old := range c.deleted {
		if isCRD(old.Object) {
			crdKeys[definedBy(old.Object)] = old.key
		}
	}
	users := map[objectKey][]use{}
	for _, i := range c.after.items {
		uses := usesOf(i)
		if i.key.namespace != "" {
			namespace := objectKey{groupKind: groupKind{kind: "Namespace"}, name: i.key.namespace}
			uses = append(uses, use{user: i, key: namespace, at: i.Defaulted.At("metadata", "namespace")})
		}
		if key, deleted := crdKeys[i.key.groupKind]; deleted {
			uses = append(uses, use{user: i, key: key, at: i.Node.At("kind")})
		}
		for _, u := range uses {
			if !u.optional {
				users[u.key] = append(users[u.key], u)
			}
		}
	}
	return users
}

// isMade reports whether an object is a Secret that a controller writes.
func (c *comparison) isMade(key objectKey) bool {
	if c.madeSecrets == nil {
		c.madeSecrets = map[objectKey]bool{}
		for _, i := range c.after.items {
			s := spec(i.Object)
			if i.Custom {
				// Certificate, ExternalSecret, SealedSecret and their like name the Secret, or share its name.
				name := cmp.Or(s.Get("secretName").Str(), s.Get("target", "name").Str(), s.Get("destination", "name").Str(), i.Name)
				c.madeSecrets[objectKey{groupKind{kind: "Secret"}, i.Namespace, name}] = true
			}
		}
	}
	return c.madeSecrets[key]
}

func (c *comparison) reportInUse(old *item, uses []use) {
	severity := diag.Warning
	if c.surelyBreaks(old, uses) {
		severity = diag.Error
	}
	uses = c.nearestTo(old, uses)
	names := userNames(uses)
	// Each reference costs a search of its template, and a finding of check is at one of the first.
	for _, u := range uses[:min(len(uses), 20)] {
		c.explained = append(c.explained, c.new.Fleet.Trace(c.ctx, u.at).Pos.Public())
	}
	verb := "uses"
	if len(names) > 1 {
		verb = "use"
	}
	first := c.new.Fleet.Trace(c.ctx, uses[0].at).Pos
	finding := c.reportRemoval(severity, code.ChangeInUse, old, first, "%s, but %s still %s it", c.isDeleted(old), display.Some(names, 4), verb).
		Note(first, "%s uses it here", uses[0].user).
		Hint("%s; or remove what uses it", keepHint(old))
	if lost := lostWith(old); lost != "" {
		finding.Note(first, "when it is deleted, %s", lost)
	}
}

// nearestTo returns the users in the folder of a plain manifest, if it has any. Other folders may have copies for other clusters.
func (c *comparison) nearestTo(old *item, uses []use) []use {
	folder := filepath.Dir(c.old.counterpart(old.Node.Pos.File))
	near := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return filepath.Dir(u.user.Node.Pos.File) != folder })
	if !old.owner.isPlain || len(near) == 0 {
		return uses
	}
	return near
}

// surelyBreaks reports whether an object is surely deleted, that nothing unseen takes its place, and that a user fails at once or at its next start.
func (c *comparison) surelyBreaks(old *item, uses []use) bool {
	unseen := slices.ContainsFunc(c.after.owners, c.mayGiveMore)
	// A class is needed only by a StatefulSet's further claims, and a binding without its role merely grants nothing.
	harmless := old.is("StorageClass", "Role", "ClusterRole")
	makesPods := func(u use) bool {
		replicas, known := spec(u.user.Object).Get("replicas").Int()
		return !known || replicas > 0
	}
	return old.isSurelyDeleted() && !unseen && !harmless && slices.ContainsFunc(uses, makesPods)
}

// mayGiveMore reports whether an owner may have objects that are not seen, and that it did not have in the base.
func (c *comparison) mayGiveMore(o *owner) bool {
	if !o.incomplete || o.other == nil || c.touched[o] || o.by == nil {
		return o.incomplete && (o.other == nil || c.touched[o])
	}
	return !apply.Equal(o.by.Node, o.other.by.Node) || o.by.Version.Str() != o.other.by.Version.Str() || !apply.Equal(o.by.Values, o.other.by.Values)
}
