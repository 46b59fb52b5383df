// Package manifest turns Kubernetes manifests that are in no chart into checked objects:
// the plain ones of the input, those that a release names, and the CRDs of --crds.
package manifest

import (
	"context"
	"slices"

	"github.com/slipway/slipway/internal/chart/awskind"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Set is objects that have each been checked on their own.
type Set struct {
	Objects []*kube.Object
	// Incomplete says that a document could not be read, so objects may be missing.
	Incomplete bool
}

// Read checks documents as objects. One that names no namespace is in the given one.
func Read(ctx context.Context, documents []*tree.Node, namespace string, log *report.Log) Set {
	objects := parallel.Map(documents, func(n *tree.Node) *kube.Object {
		if ctx.Err() != nil {
			return nil
		}
		return readObject(ctx, n, namespace, log)
	})
	objects = slices.DeleteFunc(objects, func(o *kube.Object) bool { return o == nil })
	return Set{Objects: objects, Incomplete: len(objects) < len(documents)}
}

// readObject returns nil once it has reported why the document is no object.
func readObject(ctx context.Context, n *tree.Node, namespace string, log *report.Log) *kube.Object {
	if n.Tag != "" {
		// With no chart around it, the checker refuses every tag.
		checker := shape.Checker{Log: log}
		checker.Check(n, nil, "")
		return nil
	}
	_, kind, ok := document.Identify(n, log)
	if !ok {
		return nil
	}
	if !document.IsSlipways(n) {
		return kube.Reread(ctx, n.WithKubeKeys(log), namespace, log)
	}
	if document.CheckKind(n, awskind.Names(), log) {
		log.Error(code.UnknownKind, n.At("kind"), "%s is an object of a chart, but no Chart is declared in this folder or above it", kind).
			Hint("declare a Chart beside it, or add the chart's whole folder to the paths given")
	}
	return nil
}
