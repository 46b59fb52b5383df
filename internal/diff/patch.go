package diff

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/update"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file is about updates that are sent as patches: what the server added to the live object stays in it.

func (c *comparison) checkPatch(s *step) {
	c.checkServiceAccount(s)
	switch {
	case s.new.isSentWhole():
	case s.new.is("StatefulSet"):
		c.checkStrategy(s, "updateStrategy", "OnDelete")
	case s.new.is("Deployment"):
		c.checkStrategy(s, "strategy", "Recreate")
	case s.new.is("Secret"):
		c.checkStringData(s)
	case s.new.is("Service") && update.StaysHeadless(s.old.Object, s.new.Object):
		if dropped := compare.Under(s.differences, "spec", "clusterIP"); len(dropped) > 0 {
			c.reportAt(diag.Warning, code.ChangeNotApplied, s, dropped[0], "%s stays headless%s: a clusterIP that is left out keeps its value", s.new, c.where()).
				Hint("add a Service under a new name, or delete this one before you deploy")
		}
	}
}

// checkServiceAccount reports a serviceAccountName that is dropped, and that the server then copies back.
func (c *comparison) checkServiceAccount(s *step) {
	i := slices.IndexFunc(s.differences, update.KeepsServiceAccount)
	if i < 0 || s.new.Custom || s.differences[i].Old.Str() == "default" {
		return
	}
	d := s.differences[i]
	c.reportAt(diag.Warning, code.ChangeNotApplied, s, d, "%s keeps its ServiceAccount%s: the server restores a serviceAccountName that is left out", s.new, c.where()).
		Hint("set serviceAccountName: default")
}

// checkStrategy reports a strategy that the defaulted rollingUpdate of the live object contradicts.
func (c *comparison) checkStrategy(s *step, field, strategy string) {
	changed := compare.Under(s.differences, "spec", field, "type")
	leftover := spec(s.old.Object).Get(field, "rollingUpdate")
	if len(changed) == 0 || changed[0].New.Str() != strategy || leftover == nil || !leftover.Defaulted {
		return
	}
	const hint = "deploy once with %s.rollingUpdate written out in full, so that the next change removes it; or make this change with kubectl patch first"
	// An explicit null takes the field away in a patch that is made on the client, as Helm 3's is.
	isRemoved := s.new.Node.Get("spec", field, "rollingUpdate").Is(tree.Null)
	switch {
	case s.new.appliesOnServer() && s.new.isRecreated():
		c.replace(s, "since it cannot be updated")
	case s.new.is("StatefulSet") && !isRemoved, s.new.appliesOnServer():
		s.refused = true
		c.reportAt(diag.Error, code.ChangeRefused, s, changed[0], "%s cannot be updated%s: it keeps the rollingUpdate that the server added, which %s does not allow", s.new, c.where(), strategy).
			Hint(hint, field)
	case s.new.owner.isHelm():
		c.reportAt(diag.Warning, code.ChangeHelmVersion, s, changed[0], "Helm 4 cannot give %s the strategy %s%s: it keeps the rollingUpdate that the server added. Helm 3 can", s.new, strategy, c.where()).
			Hint(hint, field)
	}
}

// checkStringData reports a key that leaves stringData. The server has copied it to data, which no patch then touches.
func (c *comparison) checkStringData(s *step) {
	for _, d := range compare.Under(s.differences, "data") {
		key := d.Path.Last()
		if d.New == nil && s.old.Defaulted.Get("stringData", key) != nil && s.old.Defaulted.Get("data", key) == nil {
			c.reportAt(diag.Warning, code.ChangeLeftBehind, s, d, "the key %s leaves the stringData of %s, and stays in the Secret%s", key, s.new, c.where()).
				Hint("remove it with kubectl, or move it to data in one change and drop it in the next")
			return
		}
	}
}

// checkLastingHook reports a hook that exists when it is to be created.
func (c *comparison) checkLastingHook(s *step) {
	lasts := s.new.role == hook && s.old.stays() && s.new.runsOnUpgrade() && !s.new.isRecreated()
	if !lasts || !c.touched[s.new.owner] || s.old.role != hook {
		return
	}
	policy := compare.Keys("metadata", "annotations", policyAnnotation)
	at := compare.Difference{NewPos: s.new.annotations().At(policyAnnotation), OldPos: s.old.namePos(), New: s.new.annotations().Get(policyAnnotation)}
	if changed := compare.Under(s.differences, "metadata", "annotations", policy.Last()); len(changed) > 0 {
		at = changed[0]
	} else if len(s.differences) > 0 {
		at = s.differences[0]
	}
	c.reportAt(diag.Warning, code.ChangeHelmVersion, s, at, "Helm 3 cannot run the hook %s again%s, since it still exists. Helm 4 updates it in place", s.new, c.where()).
		Hint("add before-hook-creation to its %s", policyAnnotation)
}

// checkScale reports what a change of replicas does beyond scaling.
func (c *comparison) checkScale(s *step) {
	if !s.new.is("Deployment", "StatefulSet") {
		return
	}
	changed := compare.Under(s.differences, "spec", "replicas")
	written := spec(s.new.Object).Get("replicas")
	// Flux forces its way past the conflict.
	if s.new.owner.isHelm() && !s.new.owner.adopts && written.IsScalar() && !written.Defaulted && c.wasAutoscaled(s.old) {
		at := cmp.Or(append(changed, s.differences...)[0].NewPos, written.Pos)
		c.reportAt(diag.Warning, code.ChangeHelmVersion, s, compare.Difference{NewPos: at, OldPos: s.old.namePos()},
			"%s sets replicas, which an autoscaler changes too: once it has, Helm 4 fails%s, and Helm 3 overwrites the count", s.new, c.where()).
			Hint("leave replicas out of a workload that an autoscaler scales")
	}
	if len(changed) == 0 {
		return
	}
	before, _ := changed[0].Old.Int()
	after, _ := changed[0].New.Int()
	switch {
	case after >= before:
	case s.new.is("StatefulSet") && hasClaimTemplates(s.new) && spec(s.new.Object).Get("persistentVolumeClaimRetentionPolicy", "whenScaled").Str() == "Delete":
		c.reportAt(diag.Warning, code.ChangeDataLoss, s, changed[0], "%s scales down%s, and its retention policy deletes the claims of the pods that go", s.new, c.where()).
			Hint("set persistentVolumeClaimRetentionPolicy.whenScaled: Retain to keep them")
	case written.Defaulted && !c.wasAutoscaled(s.old):
		c.reportAt(diag.Warning, code.ChangeEviction, s, changed[0], "%s falls from %d pods to 1%s: replicas that are left out go back to the default", s.new, before, c.where()).
			Hint("to hand it to an autoscaler, deploy that first, and drop replicas at a quiet time")
	}
}

// wasAutoscaled reports whether the base has an autoscaler for a workload.
func (c *comparison) wasAutoscaled(old *item) bool {
	if c.autoscaled == nil {
		c.autoscaled = map[objectKey]bool{}
		for _, i := range c.before.items {
			if i.is("HorizontalPodAutoscaler") {
				for _, u := range usesOf(i) {
					c.autoscaled[u.key] = true
				}
			}
		}
	}
	return c.autoscaled[old.key]
}

func hasClaimTemplates(i *item) bool {
	return slices.ContainsFunc(spec(i.Object).Get("volumeClaimTemplates").Elements(), (*tree.Node).IsSet)
}
