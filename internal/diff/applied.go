package diff

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// This file is about how Flux and Argo CD update an object, and about a change whose objects are not at hand.

// appliesOnServer reports whether the object is sent by server-side apply.
func (i *item) appliesOnServer() bool {
	if i.owner.isBy(apply.Application) {
		return syncOption(i.Defaulted, i.owner.by, "ServerSideApply") == "true"
	}
	return i.owner.isBy(apply.Kustomization)
}

// isSentWhole reports whether Argo CD replaces the live object, so that nothing of that stays in it.
func (i *item) isSentWhole() bool {
	return i.owner.isBy(apply.Application) && syncOption(i.Defaulted, i.owner.by, "Replace") == "true"
}

// isRecreatedByApplier is isRecreated for an object of a Kustomization or an Application.
func (i *item) isRecreatedByApplier() bool {
	if i.owner.isBy(apply.Application) {
		return isArgoHook(i.Defaulted) || syncOption(i.Defaulted, i.owner.by, "Force") == "true"
	}
	return i.owner.by.Recreates || hasFluxMark(i.Defaulted, "force", "enabled")
}

// isNeverUpdated reports whether the user has told Flux to leave the live object as it is.
func (i *item) isNeverUpdated() bool {
	return i.owner.isBy(apply.Kustomization) && (isIgnoredByFlux(i.Defaulted) || hasFluxMark(i.Defaulted, "ssa", "IfNotPresent"))
}

// mayIgnoreFields reports whether its applier has rules that keep some of the live object's fields.
func (i *item) mayIgnoreFields() bool {
	if i.owner.isBy(apply.Application) {
		covers := func(rule *tree.Node) bool { return slices.Contains([]string{i.Kind, "*"}, rule.Get("kind").Str()) }
		return syncOption(nil, i.owner.by, "RespectIgnoreDifferences") == "true" && slices.ContainsFunc(i.owner.by.Spec.Get("ignoreDifferences").Elements(), covers)
	}
	covers := func(rule *tree.Node) bool {
		return slices.Contains([]string{i.Kind, ""}, rule.Get("target", "kind").Str())
	}
	return i.owner.isBy(apply.Kustomization) && slices.ContainsFunc(i.owner.by.Spec.Get("ignore").Elements(), covers)
}

// reportUnapplied warns of a change that Flux is told not to apply.
func (c *comparison) reportUnapplied(s *step) {
	if i := slices.IndexFunc(s.differences, func(d compare.Difference) bool { return !d.Path.HasPrefix("metadata") }); i >= 0 {
		c.reportAt(diag.Warning, code.ChangeNotApplied, s, s.differences[i], "%s is marked so that Flux does not update it, and stays as it is%s", s.new, c.where()).
			Hint("make the change with kubectl too, or remove the mark")
	}
}

// valuePaths are where an applier has the values of its chart.
var valuePaths = [][]string{{"spec", "values"}, {"spec", "source", "helm"}, {"spec", "sources"}}

// hideUnrenderedValues leaves only the paths of the values for a chart that is not rendered, since only a chart says which are secret.
func (c *comparison) hideUnrenderedValues(s *step, fields []plan.Field) {
	kind := apply.KindOf(s.new.Node)
	if kind != apply.HelmRelease && kind != apply.Application || !c.isUnrenderedIn(c.before, s.old) && !c.isUnrenderedIn(c.after, s.new) {
		return
	}
	isValues := func(step compare.Step) bool {
		return slices.Contains([]string{"values", "valuesObject", "parameters"}, step.Key)
	}
	holdsValues := func(n *tree.Node) bool {
		return n.Any(func(m *tree.Node) bool {
			return m.Get("values") != nil || m.Get("valuesObject") != nil || m.Get("parameters") != nil
		})
	}
	for i, d := range s.differences {
		isWithin := slices.ContainsFunc(valuePaths, func(keys []string) bool { return d.Path.HasPrefix(keys...) })
		if isWithin && !isPlainSetting(d) && (slices.ContainsFunc(d.Path, isValues) || holdsValues(d.Old) || holdsValues(d.New)) {
			fields[i] = plan.Field{Path: fields[i].Path, Sensitive: true}
		}
	}
}

// plainSettings are keys that hold no secret in any chart.
var plainSettings = []string{"tag", "version", "replicas", "replicaCount", "cpu", "memory", "size", "storageClass", "enabled"}

func isPlainSetting(d compare.Difference) bool {
	isScalar := len(d.Old.Entries())+len(d.Old.Elements())+len(d.New.Entries())+len(d.New.Elements()) == 0
	return isScalar && slices.Contains(plainSettings, d.Path.Last())
}

func (c *comparison) isUnrenderedIn(t *target, applier *item) bool {
	if t.entry == nil {
		return false
	}
	a := t.appliers[applierKey{t.entry.Destination, applier.Kind + " " + strings.TrimPrefix(applier.Namespace+"/"+applier.Name, "/")}]
	if a == nil {
		a = t.appliers[applierKey{t.entry.Destination, applier.Kind + " " + applier.Name}]
	}
	return a != nil && a.Chart == nil && a.Incomplete
}

// listUnseen lists the files that change for an owner whose objects are not all at hand, such as the values of a chart that is not vendored.
func (c *comparison) listUnseen() {
	for _, o := range c.after.owners {
		if o.inputs == nil || o.other == nil || o.other.inputs == nil || !o.incomplete || !o.other.incomplete {
			continue
		}
		before := o.other.inputs()
		after := o.inputs()
		change := plan.Change{Action: plan.Update, Kind: verdict.KindRelease, Name: filepath.Base(c.after.path())}
		if o.by != nil {
			change.Name = apply.Shown(o.by.Name)
			change.Namespace = o.by.Namespace
		}
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if old := before[name]; old != nil && old.Text != after[name].Text {
				change.Fields = append(change.Fields, c.unseenFields(name, old, after[name], o)...)
			}
		}
		if len(change.Fields) > 0 {
			c.add(change)
		}
	}
}

// unseenFields returns the paths that change in one of an owner's files, unless its objects show that.
func (c *comparison) unseenFields(name string, before, after *load.File, o *owner) []plan.Field {
	isKustomization := strings.HasPrefix(strings.ToLower(path.Base(name)), "kustomization")
	if !isKustomization && (givesPartOf(after, o) || givesPartOf(before, o.other)) {
		return nil
	}
	if !isKustomization && !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
		return []plan.Field{{Path: name, Sensitive: true}}
	}
	content := func(f *load.File) *tree.Node {
		documents := tree.NewList(tree.Pos{})
		for _, doc := range f.Values(c.ctx).Documents {
			documents.Items = append(documents.Items, doc.Root)
		}
		switch {
		case len(documents.Items) != 1:
			return documents
		case isKustomization:
			return unseenPart(documents.Items[0], c.touched[o])
		}
		return documents.Items[0]
	}
	var fields []plan.Field
	for _, d := range compare.Trees(content(before), content(after)) {
		fields = append(fields, plan.Field{Path: c.mask().prose(strings.TrimSuffix(name+": "+d.Path.String(), ": ")), Sensitive: true})
	}
	return fields
}

func givesPartOf(f *load.File, o *owner) bool {
	for _, object := range o.objects {
		if object.Node.Any(func(n *tree.Node) bool { return n.Pos.File == f.Name }) {
			return true
		}
	}
	return false
}

// unseenPart returns what a kustomization has of charts and remote bases. Where no object shows a change, it keeps the entries that may change those.
func unseenPart(kustomization *tree.Node, isShown bool) *tree.Node {
	return kustomization.Rewrite(func(key string, child *tree.Node) *tree.Node {
		if slices.Contains([]string{"resources", "bases", "components"}, key) {
			return child.Rewrite(func(_ string, entry *tree.Node) *tree.Node {
				if first, _, _ := strings.Cut(entry.Str(), "/"); strings.Contains(entry.Str(), ":") || first == "github.com" {
					return entry
				}
				return nil
			})
		}
		if isShown && key != "helmCharts" {
			return nil
		}
		return child
	})
}

// inputsOfUmbrella is owner.inputs for a chart that nothing releases. It is nil unless the chart lacks some of its dependencies.
func inputsOfUmbrella(f *compile.Fleet, chart *helm.Chart) func() map[string]*load.File {
	if !chart.LacksDependencies {
		return nil
	}
	files := f.Loader().Home()
	return func() map[string]*load.File {
		return files.Inputs(chart.Path, nil, []string{files.RealPath(chart.Path)})
	}
}
