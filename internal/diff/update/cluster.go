package update

import (
	"slices"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// sealedData checks a ConfigMap or a Secret.
func (c *checker) sealedData() {
	if !c.before("immutable").True() {
		return
	}
	const hint = "give it a new name, such as one with a version, and point its users at that"
	// No patch removes a key that the server has copied from stringData.
	data := slices.DeleteFunc(c.at("data"), func(d compare.Difference) bool {
		return d.New == nil && c.before("stringData").Get(d.Path.Last()) != nil && c.before("data").Get(d.Path.Last()) == nil
	})
	c.refuse(slices.Concat(data, c.at("binaryData")), "it is immutable, so its data cannot be changed", hint)
	c.refuse(c.at("immutable"), "immutable cannot be turned off", hint)
}

func (c *checker) quota() {
	set := func(list *tree.Node) []string { return slices.Compact(slices.Sorted(slices.Values(texts(list)))) }
	if !slices.Equal(set(c.before("spec.scopes")), set(c.after("spec.scopes"))) {
		c.fix("spec.scopes", recreate)
	}
}

func (c *checker) storedVersion() {
	for _, d := range c.at("spec.versions") {
		if d.Path.Is("spec", "versions", "*") && d.New == nil && d.Old.Get("storage").True() {
			c.refuse([]compare.Difference{d}, "its objects are stored as "+d.Path.Last()+", so that version cannot be dropped",
				"keep the version with storage: false, rewrite the objects, and remove it from status.storedVersions first")
		}
	}
}

// serviceRanges lets a ServiceCIDR gain a second range, and nothing else.
func (c *checker) serviceRanges() {
	before := texts(c.before("spec.cidrs"))
	after := texts(c.after("spec.cidrs"))
	if len(after) < len(before) || !slices.Equal(before, after[:len(before)]) {
		c.fix("spec.cidrs", "add a ServiceCIDR under a new name")
	}
}

// fixedCountsUntil is the last version in which MutableCSINodeAllocatableCount is known to be off.
const fixedCountsUntil version.Minor = 34

// nodeDrivers lets a CSINode gain and lose drivers and, in later versions, change how many volumes they take.
func (c *checker) nodeDrivers() {
	within := slices.DeleteFunc(c.at("spec.drivers"), func(d compare.Difference) bool { return len(d.Path) <= 3 })
	if c.Kubernetes > fixedCountsUntil {
		within = except(within, "spec.drivers.*.allocatable")
	}
	c.refuse(within, "a driver's entry cannot be changed", recreate)
}

func (c *checker) event() {
	if c.New.APIVersion != "v1" {
		c.refuse(except(c.Differences, "apiVersion", "metadata", "series"), "only series can be changed", recreate)
	}
}
