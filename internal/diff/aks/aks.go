// Package aks says what an apply of the Terraform that Slipway writes does to an AKS cluster.
// NAME.md in a comment is articles/aks/NAME.md of MicrosoftDocs/azure-aks-docs.
package aks

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/defaults"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// revision is one side of a comparison.
type revision struct {
	azure.Resources
	spec   *tree.Node
	others []terraform.Resource
	// replaced is empty for the earlier side.
	replaced terraform.Replaced
	// group is the resource group, spelt so that it differs from the other side's just where that replaces what is in it.
	group *tree.Node
	// body is the cluster without its pools. The defaults that the rules read are filled in.
	body *tree.Node
	// defaults holds all that are known, for the cluster and its pools.
	defaults defaults.Table
}

func newRevision(c *azure.Cluster) revision {
	return revision{Resources: c.Resources(), spec: c.Spec(), others: terraform.Others(c), replaced: terraform.Replaced{}}
}

// setting returns a value of the cluster, by its path with dots. One that is left out has its default, if that is known.
func (r revision) setting(path string) *tree.Node { return r.body.Get(strings.Split(path, ".")...) }

// says reports whether a setting is known to be one of the words.
func (r revision) says(path string, words ...string) bool {
	text := r.setting(path).Str()
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, text) })
}

func (r revision) anyPool(test func(properties *tree.Node) bool) bool {
	return slices.ContainsFunc(r.Pools, func(p azure.Pool) bool { return test(p.Properties.Plain) })
}

type comparison struct {
	verdict.Verdict
	name     string
	old, new revision
	// differences are those of the cluster itself.
	differences []compare.Difference
}

// Compare compares two revisions of the Cluster of a name. Both must be Readable, but before is nil for a new one.
func Compare(name string, before, after *azure.Cluster) verdict.Verdict {
	c := &comparison{name: name, new: newRevision(after)}
	if before == nil {
		c.compareOthers()
		return c.Verdict
	}
	c.old = newRevision(before)
	// Whatever is replaced replaces in turn what is made in it.
	for settled := false; !settled; {
		count := len(c.new.replaced)
		c.compareBodies()
		c.findReplaced()
		settled = len(c.new.replaced) == count
	}
	if c.checkReplacement() {
		c.Add(plan.Replace, verdict.KindCluster, name, c.differences)
		c.replacePools()
	} else {
		c.Add(plan.Update, verdict.KindCluster, name, c.differences)
		c.checkVersion()
		c.checkNetwork()
		c.checkSwitches()
		c.checkReimages()
		c.comparePools()
		if c.checkNetworkStays() {
			c.checkSubnets()
		}
		c.checkAround()
	}
	c.compareOthers()
	return c.Verdict
}

// compareBodies finds the differences of the cluster itself.
func (c *comparison) compareBodies() {
	c.spellGroups()
	c.old.readBody()
	c.new.readBody()
	c.differences = notIgnored(compare.Trees(c.old.body, c.new.body), c.new.Ignored)
	c.differences = slices.DeleteFunc(c.differences, func(d compare.Difference) bool {
		return onlySpellsDefault(d, "", c.old.defaults, c.new.defaults) || editOf(d).OnCluster() == terraform.Nothing
	})
}

// onlySpellsDefault reports whether a default is written out, is no longer, or follows from another change.
// The tables are those of the two sides, and have the path of a property after the prefix.
func onlySpellsDefault(d compare.Difference, prefix string, before, after defaults.Table) bool {
	edit := editOf(d)
	switch {
	case edit.Old == nil && edit.New == nil:
		return true
	case edit.Old == nil:
		return before.Has(prefix+edit.Path, edit.New)
	case edit.New == nil:
		return before.Has(prefix+edit.Path, edit.Old) && after.Has(prefix+edit.Path, edit.Old)
	}
	return false
}

// notIgnored drops the differences that ignoreChanges covers.
func notIgnored(differences []compare.Difference, ignored []azure.Path) []compare.Difference {
	return slices.DeleteFunc(differences, func(d compare.Difference) bool {
		var keys []string
		for _, step := range d.Path {
			keys = append(keys, step.Key)
		}
		return slices.ContainsFunc(ignored, func(p azure.Path) bool { return p.Covers(keys...) })
	})
}

// changed returns the first difference at or below a path with dots, whose new value is written.
// One that is left out is not sent, and Azure keeps the old value.
func (c *comparison) changed(path string) (compare.Difference, bool) {
	return firstWritten(c.differences, path)
}

func firstWritten(differences []compare.Difference, path string) (compare.Difference, bool) {
	for _, d := range compare.Under(differences, strings.Split(path, ".")...) {
		if isWritten(d.New) {
			return d, true
		}
	}
	return compare.Difference{}, false
}

func isWritten(n *tree.Node) bool { return n != nil && !n.Defaulted && !n.Is(tree.Unknown) }

// editOf returns a difference under properties as package terraform takes it.
func editOf(d compare.Difference) terraform.Edit {
	edit := terraform.Edit{Path: strings.TrimPrefix(d.Path.String(), "properties."), Old: d.Old, New: d.New}
	if d.Old != nil && d.Old.Defaulted {
		edit.Old = nil
	}
	if d.New != nil && d.New.Defaulted {
		edit.New = nil
	}
	return edit
}

// effectOnCluster returns what Terraform makes of a difference of the cluster.
func effectOnCluster(d compare.Difference) terraform.Effect {
	known := d.Old.IsScalar() && d.New.IsScalar()
	if known && (d.Path.Is("name") || d.Path.Is("location") || d.Path.Is("resourceGroup")) {
		return terraform.Replaces
	}
	return editOf(d).OnCluster()
}

func replacesCluster(d compare.Difference) bool { return effectOnCluster(d) == terraform.Replaces }

// checkReplacement reports the edits of what a cluster cannot change, and whether Terraform replaces it.
func (c *comparison) checkReplacement() bool {
	if i := slices.IndexFunc(c.differences, replacesCluster); i >= 0 {
		c.reportReplacement(c.differences[i])
		return true
	}
	for _, d := range c.differences {
		switch effect := effectOnCluster(d); {
		case effect == terraform.MayBeRefused && d.Old == nil:
			c.Warn(code.ChangePlatform, d, "%s of %s is fixed, so Azure refuses this unless it is the value that it chose", d.Path.Last(), report.ThisCluster).
				Safely("see the value with az aks show")
		case effect == terraform.MayBeRefused:
			c.Refuse(d, "%s of %s cannot be changed", d.Path.Last(), report.ThisCluster).Safely(newCluster)
		}
	}
	return false
}

func (c *comparison) reportReplacement(d compare.Difference) {
	cause := "a change of " + d.Path.Last()
	safely := newCluster
	sameGroup := d.Path.Is("resourceGroup") && c.old.groupName() == c.new.groupName()
	switch {
	case sameGroup && c.new.replaced[terraform.GroupAddress]:
		cause = "the resource group moves to another location, which"
		d.NewPos = c.new.Location.Pos
		d.OldPos = c.old.Location.Pos
	case sameGroup && c.createsOldGroup():
		cause = "resourceGroup asks for a new group, which"
		safely = "keep resourceGroupId, or set adopt: true for one apply, so that Terraform imports the group"
	case strings.EqualFold(d.Old.Str(), d.New.Str()) && d.Old.Str() != "":
		cause += " in letter case alone"
		safely = "keep the old spelling: Azure ignores letter case, and Terraform does not"
	}
	if c.new.Protect {
		c.Refuse(d, "%s replaces %s, and protect stops that plan", cause, report.ThisCluster).Safely("%s", safely)
		return
	}
	c.Warn(code.ChangeDataLoss, d, "%s replaces %s: it is deleted with all that runs in it, and its disks", cause, report.ThisCluster).Safely("%s", safely)
}
