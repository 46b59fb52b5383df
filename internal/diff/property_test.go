package diff_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/difftest"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

// TestRewritingChangesNothing writes the same objects twice: in other files, with keys in another order, and with other defaults spelt out.
func TestRewritingChangesNothing(t *testing.T) {
	objects := samples(t)
	for seed := range uint64(12) {
		dice := rand.New(rand.NewPCG(seed, 0))
		before := rewritten(dice, objects)
		after := rewritten(dice, objects)
		if seed%2 == 1 {
			before = asRelease(before)
			after = asRelease(after)
		}
		if p := difftest.Plan(t, before, after); len(p.Changes) > 0 {
			t.Errorf("seed %d: %+v", seed, p.Changes)
		}
		// The same plan sees a real change.
		after["app/templates/more.yaml"] = fleettest.Object("v1", "ConfigMap", "more", "")
		if p := difftest.Plan(t, before, after); len(p.Changes) != 1 || len(p.Unchecked) > 0 {
			t.Errorf("seed %d, with a new object: %+v %v\n%s", seed, p.Changes, p.Unchecked, fleettest.Brief(p.Diagnostics))
		}
	}
}

// samples returns a named object of nearly every kind, with its defaults.
func samples(t *testing.T) []*tree.Node {
	paths, err := filepath.Glob("../kube/testdata/valid/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no samples:", err)
	}
	var objects []*tree.Node
	seen := map[string]bool{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range kubetest.ParseFile(t, path, string(text)) {
			o := kube.Read(n, "default", report.New())
			if o.Name != "" && !o.Custom && !seen[o.Kind+o.Name] {
				seen[o.Kind+o.Name] = true
				objects = append(objects, o.Defaulted)
			}
		}
	}
	return objects
}

func rewritten(dice *rand.Rand, objects []*tree.Node) fleettest.Files {
	files := fleettest.Files{}
	for _, i := range dice.Perm(len(objects)) {
		files[fmt.Sprintf("app/templates/%d.yaml", dice.IntN(9))] += "---\n" + string(respelt(dice, objects[i]).YAML())
	}
	return files
}

// respelt shuffles the keys, and drops half of the defaults. A default that is a map goes whole or stays whole.
func respelt(dice *rand.Rand, n *tree.Node) *tree.Node {
	out := n.Rewrite(func(_ string, child *tree.Node) *tree.Node {
		switch {
		case !child.Defaulted:
			return respelt(dice, child)
		case n.Is(tree.Map) && dice.IntN(2) == 0:
			return nil
		}
		return child
	}).Copy()
	dice.Shuffle(len(out.Fields), func(i, j int) { out.Fields[i], out.Fields[j] = out.Fields[j], out.Fields[i] })
	return out
}

func asRelease(files fleettest.Files) fleettest.Files {
	files["app/Chart.yaml"] = "{apiVersion: v2, name: app, version: 1.0.0}"
	files["cluster.yaml"] = fleettest.Declare("Cluster", "c", "eks: {}, releases: [{chart: ./app}]")
	return files
}
