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
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// revision is one side of a comparison.
type revision struct {
	azure.Resources
	spec *tree.Node
	// body is the cluster without its pools, and without what is only a default.
	body *tree.Node
}

func newRevision(c *azure.Cluster) revision {
	r := revision{Resources: c.Resources(), spec: c.Spec()}
	r.body = clusterBody(r)
	return r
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
		c.compareOthers(nil, terraform.Others(after))
		return c.Verdict
	}
	c.old = newRevision(before)
	c.differences = notIgnored(compare.Trees(c.old.body, c.new.body), c.new.Ignored)
	if c.checkReplacement() {
		c.Add(plan.Replace, verdict.KindCluster, name, c.differences)
	} else {
		c.Add(plan.Update, verdict.KindCluster, name, c.differences)
		c.checkVersion()
		c.checkNetwork()
		c.checkSwitches()
		c.checkReimages()
		c.comparePools()
	}
	c.compareOthers(terraform.Others(before), terraform.Others(after))
	return c.Verdict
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

// checkReplacement reports the edits of what a cluster cannot change, and whether Terraform replaces it.
func (c *comparison) checkReplacement() bool {
	for _, d := range c.differences {
		effect := editOf(d).OnCluster()
		if movesCluster(d) {
			effect = terraform.Replaces
		}
		switch {
		case effect == terraform.Replaces && c.new.Protect:
			c.Refuse(d, "a change of %s replaces %s, and protect stops that plan", d.Path.Last(), report.ThisCluster).Safely(newCluster)
			return true
		case effect == terraform.Replaces:
			c.Warn(code.ChangeDataLoss, d, "a change of %s replaces %s: it is deleted with all that runs in it, and its disks", d.Path.Last(), report.ThisCluster).Safely(newCluster)
			return true
		case effect == terraform.MayBeRefused && d.Old == nil:
			c.Warn(code.ChangePlatform, d, "%s of %s is fixed, so Azure refuses this unless it is the value that it chose", d.Path.Last(), report.ThisCluster).
				Safely("see the value with az aks show")
		case effect == terraform.MayBeRefused:
			c.Refuse(d, "%s of %s cannot be changed", d.Path.Last(), report.ThisCluster).Safely(newCluster)
		}
	}
	return false
}

// movesCluster reports whether a difference gives the cluster another ID or region.
func movesCluster(d compare.Difference) bool {
	known := d.Old.IsScalar() && d.New.IsScalar()
	return known && (d.Path.Is("name") || d.Path.Is("location") || d.Path.Is("resourceGroup"))
}
