package diff

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

func (c *comparison) compareReleases() {
	for _, o := range c.after.owners {
		switch {
		case !o.isHelm() || o.by != nil || o.release.Name == "":
		case o.other != nil:
			c.upgrade(o)
		case c.before == nil || !c.before.mayLackOwners:
			c.add(releaseChange(plan.Create, o.release))
		}
	}
	if c.before == nil || c.after.mayLackOwners {
		return
	}
	for _, old := range c.before.owners {
		switch {
		case !old.isHelm() || old.by != nil || old.other != nil || old.release.Name == "":
		case c.isAbandoned(old):
			c.add(releaseChange(plan.Orphan, old.release))
			c.reportAbandoned(old.release)
		default:
			c.add(releaseChange(plan.Delete, old.release))
			c.reportUnseenUninstall(old)
		}
	}
}

func releaseChange(action plan.Action, r *release.Release) plan.Change {
	return plan.Change{Action: action, Kind: verdict.KindRelease, Name: r.Name, Namespace: r.Namespace}
}

// upgrade lists what changes of a release itself. Its values show in its objects, unless those are not worked out.
func (c *comparison) upgrade(later *owner) {
	before := later.other.release
	after := later.release
	change := releaseChange(plan.Update, after)
	change.Fields = c.fields(compare.Trees(sourceOf(before), sourceOf(after)), nil)
	if isUnrendered(before) || isUnrendered(after) || before.Incomplete || after.Incomplete {
		for _, d := range compare.Trees(before.Overrides, after.Overrides) {
			path := slices.Concat(compare.Keys("values"), d.Path)
			change.Fields = append(change.Fields, plan.Field{Path: path.String(), Sensitive: true})
		}
		after.Overrides.Mask(c.log)
	}
	if len(change.Fields) > 0 {
		c.touched[later] = true
		c.add(change)
	}
}

// sourceOf returns which chart a release has. What could not be read is unknown.
func sourceOf(r *release.Release) *tree.Node {
	unknown := tree.NewUnknown("", r.Pos)
	source := tree.NewMap(r.Pos).Set("chart", unknown).Set("version", unknown)
	switch {
	case r.Spec.Repository.Set():
		source.SetString("chart", r.Spec.Chart.Value).SetString("repository", r.Spec.Repository.Value).SetString("version", r.Version)
	case r.Chart != nil:
		source.SetString("chart", r.Chart.Name).Set("version", r.Chart.Metadata().Get("version"))
	case r.Helm != nil:
		source.SetString("chart", r.Helm.Name).Set("version", r.Helm.Version())
	}
	return source
}

// defaultsOf returns the default values of a release's chart that are in the user's files. It may be nil.
func defaultsOf(r *release.Release) *tree.Node {
	switch {
	case r.Chart != nil:
		return r.Chart.Values.Defaults()
	case r.Helm != nil:
		return r.Helm.EditableDefaults()
	}
	return nil
}

// uninstalled returns the entry with installed: false that removes a release of the base, or nil.
func (c *comparison) uninstalled(old *owner) *release.Release {
	if !old.isHelm() || old.other != nil || c.after.cluster == nil {
		return nil
	}
	i := slices.IndexFunc(c.after.cluster.Uninstalled, func(r *release.Release) bool { return r.ID() == old.id() })
	if i < 0 {
		return nil
	}
	return c.after.cluster.Uninstalled[i]
}

// isAbandoned reports whether a release of the base stays installed, though helmfile no longer lists it.
func (c *comparison) isAbandoned(old *owner) bool {
	return old.isHelm() && old.by == nil && !old.isDelivered && old.other == nil && c.uninstalled(old) == nil
}

func (c *comparison) reportAbandoned(old *release.Release) {
	c.log.Warn(code.ChangeLeftBehind, c.causeOfAbandoning(old), "release %s stays installed in %s, though it is no longer listed", old.ID(), report.ThisCluster).
		Note(c.oldLine(old.Pos), "it was here").
		Hint("to remove it, keep an entry with its name and namespace, and installed: false")
}

// causeOfAbandoning returns the line that turns a release off or renames it, or else the cluster's list of releases.
func (c *comparison) causeOfAbandoning(old *release.Release) report.Pos {
	for _, entry := range c.after.cluster.Spec.Releases {
		s := entry.Value
		sameName := cmp.Or(s.Name.Value, s.Chart.Value) == cmp.Or(old.Spec.Name.Value, old.Spec.Chart.Value)
		if s.State() == release.Disabled && sameName {
			return s.Enabled.Pos
		}
	}
	for _, o := range c.after.owners {
		if o.isHelm() && o.by == nil && o.other == nil && o.release.Spec.Chart.Value == old.Spec.Chart.Value {
			return causeOfRenaming(old, o.release)
		}
	}
	return c.after.cluster.Written.At("releases")
}

// causeOfRenaming returns the line that makes a release another than one of the base.
func causeOfRenaming(before, after *release.Release) report.Pos {
	if before.Name != after.Name {
		return cmp.Or(after.Spec.Name.Pos, after.Pos)
	}
	return cmp.Or(after.Spec.Namespace.Pos, after.Pos)
}

// reportUnseenUninstall counts what an uninstall deletes as unchecked, where the objects are not known.
func (c *comparison) reportUnseenUninstall(old *owner) {
	if old.incomplete {
		at := c.after.cluster.Written.At("releases")
		if entry := c.uninstalled(old); entry != nil {
			at = entry.Pos
		}
		c.log.Unchecked(at, "the list of objects that go with release "+old.release.Name, "its chart is not rendered in the base", fixRemedy)
	}
}
