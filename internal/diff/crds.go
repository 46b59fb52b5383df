package diff

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
)

// This file is about a chart's crds/, which Helm reads only at the first install.

func crdsHint(i *item) string {
	if i.owner.by != nil {
		return "set upgrade.crds: CreateReplace in the HelmRelease"
	}
	return "apply the chart's crds/ with kubectl apply --server-side before you deploy"
}

func (c *comparison) checkStaleCRDs() {
	var changed, added, removed []pair[item]
	for _, p := range c.stale {
		switch {
		case p.new == nil:
			removed = append(removed, p)
		case p.new.owner.release.Spec.Manifests.Set():
			// It may as well come from a template.
		case p.old == nil:
			added = append(added, p)
		case len(c.changesOfSchema(p)) > 0:
			changed = append(changed, p)
		}
	}
	eachRelease(changed, func(all []pair[item], names string) {
		s := &step{pair: all[0]}
		c.reportAt(diag.Warning, code.ChangeNotApplied, s, c.changesOfSchema(all[0])[0], "Helm does not upgrade what is in crds/, so the change to %s does not reach %s", names, c.place()).
			Hint("%s", crdsHint(all[0].new))
	})
	eachRelease(added, func(all []pair[item], names string) {
		c.log.Warn(code.ChangeNotApplied, c.causeOfArrival(all[0].new), "Helm reads crds/ only at the first install, so it does not create %s%s", names, c.where()).
			Hint("%s", crdsHint(all[0].new))
	})
	eachRelease(removed, func(all []pair[item], names string) {
		if !all[0].old.owner.release.Spec.Manifests.Set() {
			c.warnOfRemoval(code.ChangeLeftBehind, all[0].old, "Helm never deletes what was in crds/, so it leaves %s%s", names, c.where()).
				Hint("delete it with kubectl once none of its objects is needed")
		}
	})
	c.checkAgainstStale(slices.Concat(changed, added))
}

// place names the target in a message.
func (c *comparison) place() string {
	if c.after.isCluster() {
		return report.ThisCluster
	}
	return "a cluster that has the chart"
}

// changesOfSchema returns the differences of a CRD that have an effect.
func (c *comparison) changesOfSchema(p pair[item]) []compare.Difference {
	return slices.DeleteFunc(compare.Under(c.differencesOf(p), "spec"), func(d compare.Difference) bool {
		return d.Path.Last() == "description" && cmp.Or(d.New, d.Old).IsScalar()
	})
}

// eachRelease visits the CRDs of each release, with their names as a message lists them.
func eachRelease(crds []pair[item], visit func(all []pair[item], names string)) {
	var order []*owner
	byOwner := map[*owner][]pair[item]{}
	for _, p := range crds {
		o := p.either().owner
		if byOwner[o] == nil {
			order = append(order, o)
		}
		byOwner[o] = append(byOwner[o], p)
	}
	for _, o := range order {
		var names []string
		for _, p := range byOwner[o] {
			names = append(names, p.either().Name)
		}
		visit(byOwner[o], display.Some(names, 4))
	}
}

// checkAgainstStale checks the custom resources that are sent against the CRDs that the cluster keeps.
func (c *comparison) checkAgainstStale(stale []pair[item]) {
	if len(stale) == 0 {
		return
	}
	byKind := map[groupKind]pair[item]{}
	for _, p := range stale {
		byKind[definedBy(p.new.Object)] = p
	}
	sent := slices.Clone(c.arrivals)
	for _, s := range c.kept {
		if s.action != "" {
			sent = append(sent, s.new)
		}
	}
	for _, i := range sent {
		p, isStale := byKind[i.key.groupKind]
		switch {
		case !isStale || isSilenced(code.ChangeRefused, i):
		case p.old == nil:
			c.reportMissingKind(i, p.new)
		default:
			c.checkAgainstOld(i, p)
		}
	}
}

func (c *comparison) reportMissingKind(i, definition *item) {
	// If the base had such objects, or a part that is not known, the cluster may have the CRD by other means.
	mayExist := slices.ContainsFunc(c.before.items, func(old *item) bool { return old.key.groupKind == i.key.groupKind })
	if mayExist {
		return
	}
	severity := diag.Error
	if slices.ContainsFunc(c.before.owners, func(o *owner) bool { return o.incomplete }) || c.provides(definition) {
		severity = diag.Warning
	}
	c.log.Add(severity, code.ChangeRefused, c.causeOfArrival(i), "%s cannot be created%s: its CRD %s is new in crds/, which an upgrade does not read", i, c.where(), definition.Name).
		Hint("%s", crdsHint(definition))
}

// provides reports whether the cluster says that it has an object by other means.
func (c *comparison) provides(i *item) bool {
	return c.after.cluster != nil && slices.Contains(c.after.cluster.Spec.Provides.Objects, i.Kind+"/"+i.Name)
}

func (c *comparison) checkAgainstOld(i *item, definition pair[item]) {
	faults := c.faultsUnder(i, definition.old.Object)
	if len(faults) == 0 || len(c.faultsUnder(i, definition.new.Object)) > 0 {
		return
	}
	// One that the base's CRD refused already was never sent to that CRD.
	if old := c.oldByKey()[i.key]; old != nil && len(c.faultsUnder(old, definition.old.Object)) > 0 {
		return
	}
	refused := slices.IndexFunc(faults, func(d diag.Diagnostic) bool { return code.Code(d.Code) != code.UnknownField })
	fault := faults[max(refused, 0)]
	at := c.new.Fleet.Trace(c.ctx, report.Pos{File: fault.File, Line: int32(fault.Line), Column: int32(fault.Column), EndLine: int32(fault.EndLine), EndColumn: int32(fault.EndColumn)}).Pos
	var finding *report.Finding
	if refused >= 0 {
		finding = c.log.Error(code.ChangeRefused, at, "%s is refused%s by the old CRD %s, which Helm does not upgrade", i, c.where(), definition.old.Name)
	} else {
		finding = c.log.Warn(code.ChangeHelmVersion, at, "%s has a field that only the new crds/ knows: Helm 4 fails%s, and Helm 3 drops the field", i, c.where())
	}
	finding.Note(at, "%s", fault.Message).Note(c.oldLine(definition.old.namePos()), "the cluster keeps this CRD").Hint("%s", crdsHint(definition.new))
}

// faultsUnder returns the errors of a custom resource under a CRD.
func (c *comparison) faultsUnder(i *item, definition *kube.Object) diag.List {
	log := report.New()
	c.definitions.Check([]*kube.Object{i.Object}, []*kube.Object{definition}, c.after.kubernetes, log)
	return slices.DeleteFunc(log.Diagnostics(report.Options{}), func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
}

// liveDefinition returns the CRD that the cluster has when an object is sent, or nil.
func (c *comparison) liveDefinition(o *kube.Object) *kube.Object {
	definition := c.definitionOf(o)
	if definition == nil {
		return nil
	}
	if old := c.oldByKey()[c.keyOf(definition)]; old != nil && old.role == inCRDsFolder {
		return old.Object
	}
	return definition
}

// brokenTransitions returns the rules with oldSelf that refuse the update of a custom resource.
func (c *comparison) brokenTransitions(s *step) []crd.Transition {
	definition := c.liveDefinition(s.new.Object)
	if definition == nil || definition.Incomplete {
		return nil
	}
	return c.definitions.BrokenTransitions(s.old.Object, s.new.Object, definition)
}
