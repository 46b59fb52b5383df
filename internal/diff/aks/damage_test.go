package aks_test

import (
	"slices"
	"testing"

	"github.com/slipway/slipway/internal/diff/aks"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// damaged returns a copy of a tree for each of its values, with another in that one's place. Nil removes it.
func damaged(n, other *tree.Node) []*tree.Node {
	var copies []*tree.Node
	for _, target := range slices.Concat(n.Items, valuesOf(n)) {
		for _, replacement := range append(damaged(target, other), other) {
			copies = append(copies, n.Rewrite(func(_ string, child *tree.Node) *tree.Node {
				if child == target {
					return replacement
				}
				return child
			}))
		}
	}
	return copies
}

func valuesOf(n *tree.Node) []*tree.Node {
	var values []*tree.Node
	for _, f := range n.Fields {
		values = append(values, f.Value)
	}
	return values
}

// Either revision may have errors, and a build may silence those that do not block it. Neither may panic.
func TestADamagedBlock(t *testing.T) {
	whole := azuretest.Block(t, azuretest.Whole)
	sound := compile(t, azuretest.Whole)
	compared := 0
	for _, other := range append(azuretest.Parse(t, "other", `[!var v , "", a/b, 10.40.0.0/8, {}, []]`).Items, nil) {
		for _, spec := range damaged(whole, other) {
			log := report.New()
			cluster := azure.Compile(azure.Input{Name: "demo", Spec: spec}, log)
			if !azuretest.Blocked(log.Diagnostics(report.Options{})) {
				terraform.Module(cluster)
			}
			if cluster.Readable() {
				aks.Compare("demo", sound, cluster)
				aks.Compare("demo", cluster, sound)
				compared++
			}
		}
	}
	if compared == 0 {
		t.Error("no block could be read")
	}
}
