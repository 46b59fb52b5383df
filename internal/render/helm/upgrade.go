package helm

import (
	"context"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"

	loaddocument "github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// operation is what a chart is rendered for.
type operation uint8

const (
	install operation = iota
	upgrade
	// reinstall has an upgrade's revision alone. It is for a chart that refuses an upgrade in which lookup finds nothing.
	reinstall
)

func (r *renderer) releaseOptions() common.ReleaseOptions {
	options := common.ReleaseOptions{Name: r.Release.Name, Namespace: r.Namespace, Revision: 1, IsInstall: r.operation != upgrade, IsUpgrade: r.operation == upgrade}
	if r.operation != install {
		options.Revision = 2
	}
	return options
}

// onUpgrade renders the chart as an upgrade does, and says what becomes of the document's object.
func (l *locator) onUpgrade(ctx context.Context) report.Upgrade {
	later := *l.renderer
	later.operation = upgrade
	o := later.execute(ctx, l.given, sandbox.Options{})
	if o.err != nil {
		later.operation = reinstall
		o = later.execute(ctx, l.given, sandbox.Options{})
	}
	kind := l.root.Get("kind").Str()
	if o.err != nil || slices.Contains(o.run.LookedUpKinds, kind) {
		return report.MayDiffer
	}
	objects := loaddocument.Expand(l.root)
	for _, d := range split(l.template, o.files[l.template]) {
		root := d.parse(ctx, l.template, report.New())
		if root != nil && slices.EqualFunc(loaddocument.Expand(root), objects, sameObject) {
			return report.RendersAlike
		}
	}
	return report.Absent
}

func sameObject(a, b *tree.Node) bool {
	return a.Get("kind").Str() == b.Get("kind").Str() && a.Get("metadata", "name").Str() == b.Get("metadata", "name").Str()
}

// Version returns the version in Chart.yaml, or nil.
func (c *Chart) Version() *tree.Node {
	if c.root == nil {
		return nil
	}
	return c.root.metadata().Get("version")
}

// EditableDefaults returns the default values that are in the user's own files. It may be nil.
func (c *Chart) EditableDefaults() *tree.Node {
	if c.root == nil || len(c.faults) > 0 {
		return nil
	}
	return c.defaults()
}
