package chart

import (
	"context"

	"github.com/slipway/slipway/internal/chart/awskind"
	"github.com/slipway/slipway/internal/chart/expr"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// prepared is an object that has had the checks which need nothing of its chart.
type prepared struct {
	// node is ready to compile, or nil where its kind is not known.
	node *tree.Node
	// failed says that it has an error, which evaluating it would only report again.
	failed bool
}

// preparedKey finds a prepared object in a later compile. A file that is not edited keeps its trees.
type preparedKey struct{ written *tree.Node }

// prepareAll prepares the untagged documents of a chart in parallel.
// Compiling them cannot run in parallel, since it records the uses of values in order.
func prepareAll(ctx context.Context, files []File, log *report.Log) map[*tree.Node]prepared {
	var objects []*tree.Node
	for _, file := range files {
		for _, root := range file.Documents {
			for _, n := range document.Expand(root) {
				if n.Tag == "" {
					objects = append(objects, n)
				}
			}
		}
	}
	results := parallel.Map(objects, func(n *tree.Node) prepared {
		if ctx.Err() != nil {
			return prepared{failed: true}
		}
		key := func() preparedKey { return preparedKey{n} }
		return report.KeptIfQuiet(ctx, log, key, func(log *report.Log) prepared { return prepare(n, false, log) })
	})
	all := make(map[*tree.Node]prepared, len(objects))
	for i, ready := range results {
		all[objects[i]] = ready
	}
	return all
}

func isSecret(n *tree.Node) bool {
	return n.Get("kind").Str() == "Secret" && n.Get("apiVersion").Str() == "v1"
}

// prepare checks an object's kind and the shape of its branches. conditional says that a release may not reach it.
func prepare(n *tree.Node, conditional bool, log *report.Log) prepared {
	apiVersion, kind, ok := document.Identify(n, log)
	if !ok || document.IsSlipways(n) && !document.CheckKind(n, awskind.Names(), log) {
		return prepared{failed: true}
	}
	if document.IsSlipways(n) {
		if !n.Get("spec").IsSet() {
			n = n.Copy().Set("spec", tree.NewMap(n.Pos))
		}
		own := log.Part()
		t := awskind.Shape(kind)
		n = checkBranches(expr.WithoutForgottenTags(n, t, own), t, kind, false, own)
		return prepared{node: n, failed: own.Failed()}
	}
	t := kube.Shape(apiVersion, kind)
	if isSecret(n) {
		kube.ConcealSecrets(n, log)
	}
	n = expr.WithoutForgottenTags(document.WithoutServerFields(n).WithKubeKeys(log), t, log)
	// An object without branches is checked whole once it is evaluated.
	hasBranches := conditional || n.Any(func(m *tree.Node) bool { return m.Tag == shape.TagIf || m.Tag == shape.TagEach })
	if hasBranches && kube.CheckKind(n, log) {
		checkBranches(n, t, kind, true, log)
	}
	return prepared{node: n}
}

// checkBranches checks every branch of the tags against the type, and returns the checked tree, tags included.
// The paths and conditions inside the tags are left to the compiler.
func checkBranches(n *tree.Node, t *shape.Type, name string, asKubectl bool, log *report.Log) *tree.Node {
	checker := &shape.Checker{Log: log, Kube: asKubectl}
	if asKubectl {
		checker.Missing = kube.ExplainField
	}
	checker.Tagged = func(n *tree.Node, t *shape.Type) *tree.Node {
		return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
			switch {
			case n.Tag == shape.TagIf && (key == "then" || key == "else"), n.Tag == shape.TagEach && key == "do" && checker.AtItem():
				return checker.Check(child, t, "")
			case n.Tag == shape.TagMerge && key == "fixed" && child.Is(tree.Map):
				// The merged maps may bring the required fields.
				outer := checker.Incomplete
				defer func() { checker.Incomplete = outer }()
				checker.Incomplete = true
				return checker.Check(child, t, "")
			}
			return child
		})
	}
	return checker.Check(n, t, name)
}
