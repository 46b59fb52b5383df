package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/update"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// checkUpdates applies the rules for an object that is changed in place.
func (c *comparison) checkUpdates() {
	storage := c.storage()
	for _, s := range c.kept {
		c.checkLastingHook(s)
		isSent := s.new.role == managed || s.new.role == hook && s.new.runsOnUpgrade()
		if s.action != plan.Update || !isSent {
			continue
		}
		if s.new.isNeverUpdated() {
			c.reportUnapplied(s)
			continue
		}
		s.restarts = restarts(s)
		c.checkRefusals(s, storage)
		if !s.refused && s.action == plan.Update {
			c.checkPatch(s)
			c.checkScale(s)
		}
	}
}

func (c *comparison) checkRefusals(s *step, storage update.Storage) {
	// An object with a new error is refused for that.
	if s.new.Incomplete && !s.old.Incomplete {
		return
	}
	refusals := update.Check(update.Input{Old: s.old.Object, New: s.new.Object, Differences: s.differences, Kubernetes: c.after.kubernetes, Storage: storage})
	if s.new.Custom && !s.new.Incomplete {
		for _, broken := range c.brokenTransitions(s) {
			refusals = append(refusals, refusalOf(broken, s.differences))
		}
	}
	// What a variable comes to may be the same.
	refusals = slices.DeleteFunc(refusals, func(r update.Refusal) bool {
		return r.Old.Is(tree.Unknown) && r.New.Is(tree.Unknown)
	})
	if len(refusals) == 0 {
		return
	}
	onUpgrade := c.onUpgrade(s.new)
	if onUpgrade == report.Absent || expiresAtOnce(s.old) || s.new.role == managed && s.new.isRecreated() {
		c.replace(s, "since it cannot be updated")
		return
	}
	for _, refusal := range refusals {
		c.reportRefusal(s, refusal, cmp.Or(refusal.Doubt, doubtAbout(s, onUpgrade)))
	}
}

// refusalOf puts a broken rule at the first difference that it covers.
func refusalOf(broken crd.Transition, differences []compare.Difference) update.Refusal {
	// The server names an item by its index, and a difference by its key.
	field, _, _ := strings.Cut(broken.Path, "[")
	within := compare.Under(differences, strings.Split(field, ".")...)
	named := slices.IndexFunc(within, func(d compare.Difference) bool { return strings.Contains(broken.Message, d.Path.Last()) })
	at := differences[0]
	if len(within) > 0 {
		at = within[max(named, 0)]
	}
	problem := cmp.Or(broken.Path, "it") + " breaks a rule of its CRD: " + broken.Message
	return update.Refusal{Difference: at, Problem: problem, Hint: "keep the old value, or give the object a new name so that it is made anew"}
}

// onUpgrade says what helm upgrade renders for an object.
func (c *comparison) onUpgrade(i *item) report.Upgrade {
	origin := c.new.Fleet.Trace(c.ctx, i.Node.At("kind"))
	if origin.OnUpgrade == nil || !i.owner.isHelm() {
		return report.RendersAlike
	}
	return origin.OnUpgrade(c.ctx)
}

// expiresAtOnce reports whether a Job is gone within a minute of its end, and so before any later deploy.
func expiresAtOnce(i *item) bool {
	seconds, set := spec(i.Object).Get("ttlSecondsAfterFinished").Int()
	return i.is("Job") && set && seconds <= 60
}

// doubtAbout returns what would let any update of an object pass, or "".
func doubtAbout(s *step, onUpgrade report.Upgrade) string {
	switch {
	case s.old.Incomplete:
		return "the base's object was never applied, for its own error"
	case s.old.mayBeElsewhere || s.old.owner.isSpare:
		return "the plain manifest was never applied there"
	case s.old.is("Job") && spec(s.old.Object).Get("ttlSecondsAfterFinished").IsSet():
		return "the old Job is gone by then, through its ttlSecondsAfterFinished"
	case s.new.mayIgnoreFields():
		return s.new.owner.by.String() + " ignores that field"
	case onUpgrade == report.MayDiffer:
		return "the chart keeps the old value, through lookup"
	}
	return ""
}

func (c *comparison) reportRefusal(s *step, refusal update.Refusal, doubt string) {
	severity := diag.Warning
	if doubt == "" {
		severity = diag.Error
		s.refused = true
	}
	finding := c.reportAt(severity, code.ChangeRefused, s, refusal.Difference, "%s cannot be updated%s: %s", s.new, c.where(), refusal.Problem).
		Hint("%s", refusal.Hint)
	if doubt != "" {
		finding.Note(tree.Pos{}, "it passes if %s", doubt)
	}
}

// storage returns what the files say of the cluster's classes.
func (c *comparison) storage() update.Storage {
	storage := update.Storage{Fixed: map[string]update.Certainty{}}
	if c.before == nil {
		return storage
	}
	if cluster := c.before.cluster; cluster != nil {
		for _, class := range cluster.Platform.StorageClasses {
			if class.Default {
				storage.Default = class.Name
			}
			// EKS's gp2 has no allowVolumeExpansion. The classes of AKS do.
			if class.Provisioner == "kubernetes.io/aws-ebs" {
				storage.Fixed[class.Name] = update.Likely
			}
		}
		storage.Default = cmp.Or(cluster.Spec.Provides.DefaultStorageClass, storage.Default)
	}
	for _, i := range c.before.items {
		if i.is("StorageClass") && i.annotations().Get("storageclass.kubernetes.io/is-default-class").Str() == "true" {
			storage.Default = i.Name
		}
	}
	for _, i := range c.after.items {
		if !i.is("StorageClass") {
			continue
		}
		delete(storage.Fixed, i.Name)
		if allows := i.Defaulted.Get("allowVolumeExpansion"); !allows.True() && !allows.Is(tree.Unknown) {
			storage.Fixed[i.Name] = update.Certain
		}
	}
	return storage
}
