package kube_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd"
	"github.com/slipway/slipway/internal/kube/podsecurity"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

// load returns the objects in the files that match a pattern, with Lists expanded.
func load(t testing.TB, pattern string) []*tree.Node {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	var nodes []*tree.Node
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range kubetest.ParseFile(t, file, string(text)) {
			if items := n.Get("items"); items != nil {
				nodes = append(nodes, items.Items...)
			} else {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

// judge gives the whole verdict on objects, with some CRDs at hand.
type judge struct {
	crds        []*kube.Object
	definitions crd.Definitions
	target      version.Target
}

func newJudge(t testing.TB, crds ...*tree.Node) *judge {
	t.Helper()
	j := &judge{target: version.Assumed()}
	log := report.New()
	for _, n := range crds {
		j.crds = append(j.crds, kube.Read(n, "default", log))
	}
	if !log.Empty() {
		t.Fatal(log.Diagnostics(report.Options{}))
	}
	return j
}

func (j *judge) verdict(nodes ...*tree.Node) diag.List {
	log := report.New()
	var objects []*kube.Object
	for _, n := range nodes {
		objects = append(objects, kube.Read(n, "default", log))
	}
	j.definitions.Check(objects, j.crds, j.target.Minor, log)
	j.definitions.ReportMissing(log)
	kube.CheckServed(objects, j.target, log)
	podsecurity.Check(objects, j.target, log)
	return log.Diagnostics(report.Options{})
}

// replace returns root with another node in place of old, or without it where with is nil.
func replace(root, old, with *tree.Node) *tree.Node {
	if root == old {
		return with
	}
	return root.Rewrite(func(_ string, child *tree.Node) *tree.Node { return replace(child, old, with) })
}
