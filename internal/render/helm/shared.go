package helm

import (
	"context"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file lets the releases of a chart share the documents that they render alike. Most are, and a chart's CRDs take megabytes.

// parsedText finds the tree of a rendered document by its text, and the file name that it is parsed under.
type parsedText struct{ name, text string }

// parseOnce is d.parse, but copies a large document from its first parse.
func (r *renderer) parseOnce(ctx context.Context, d document, name string, log *report.Log) *tree.Node {
	const large = 2 << 10
	if len(d.text) < large {
		return d.parse(ctx, name, log)
	}
	// Only a settled schema keeps this name. It has no fault, so no finding needs its line.
	whole := report.Origin{Pos: r.Chart.Pos(), ThirdParty: !r.root.editable}
	key := parsedText{r.name("true "+r.Path+" schemas", func(context.Context, tree.Pos) report.Origin { return whole }), d.text}
	parsed := r.parsed.Get(key, func() *tree.Node {
		return memo.Kept(ctx, key, func() *tree.Node {
			faults := report.New()
			root := d.parse(ctx, key.name, faults)
			if !faults.Empty() {
				return nil
			}
			settleSchemas(root)
			return root
		})
	})
	if parsed == nil {
		return d.parse(ctx, name, log)
	}
	return load.AsFile(name).Move(parsed)
}

// settleSchemas marks the schemas of a new tree, if it is a CRD with no finding.
func settleSchemas(root *tree.Node) {
	if root.Get("kind").Str() != "CustomResourceDefinition" || withoutTags(root) != root {
		return
	}
	log := report.New()
	kube.Read(root, "", log)
	if !log.Empty() {
		return
	}
	for _, version := range root.Get("spec", "versions").Elements() {
		if schema := version.Get("schema", "openAPIV3Schema"); schema != nil && schema.WithKubeKeys(log) == schema {
			schema.Settled = true
		}
	}
}
