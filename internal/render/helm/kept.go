package helm

import (
	"context"
	"reflect"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file lets a compile with a memo.Cache take over the charts and renderings of earlier ones.

// session is the part of a Chart that lasts for one compile.
type session struct {
	charts     *Charts
	renderings memo.Map[string, *Rendering]
	printings  memo.Map[string, *Printed]
	outcomes   memo.Map[string, *outcome]
	parsed     memo.Map[parsedText, *tree.Node]
	crds       memo.Map[crdFile, *parsedCRDs]
}

type keptChart struct {
	chart *Chart
	watch *load.Watch
}

// load returns the chart at a location. read reads it, unless an earlier compile has and none of its files has changed.
func (cs *Charts) load(ctx context.Context, at location, read func(*loader) *part) *Chart {
	return cs.loaded.Get(at, func() *Chart {
		earlier, found := memo.Recall[keptChart](ctx, at)
		if found && !earlier.watch.Changed() {
			earlier.chart.session = &session{charts: cs}
			return earlier.chart
		}
		files := at.files
		var watch *load.Watch
		if memo.From(ctx) != nil {
			files, watch = files.Watched()
		}
		l := cs.newLoader(ctx, files, at.path)
		c := l.finish(read(l))
		memo.Keep(ctx, at, keptChart{c, watch})
		return c
	})
}

// runKey finds a run of the engine.
type runKey struct {
	chart *Chart
	input string
}

// renderingKey finds a rendering. Its findings hold positions, so those must be the same too.
type renderingKey struct {
	runKey
	result     reflect.Type
	values     tree.Fingerprint
	pos        tree.Pos
	kubernetes version.Target
}

type keptRendering[T any] struct {
	result T
	texts  map[string]report.Locator
}

// kept returns what render gives for the renderer's release, and names its texts in this compile.
func kept[T any](ctx context.Context, r *renderer, flags TemplateFlags, render func(context.Context) T) T {
	if memo.From(ctx) == nil {
		return render(ctx)
	}
	key := renderingKey{runKey{r.Chart, digest(r.id, flags)}, reflect.TypeFor[T](), r.Values.Fingerprint(), r.Release.Pos, r.Kubernetes}
	rendering := memo.Kept(ctx, key, func() keptRendering[T] { return keptRendering[T]{render(ctx), r.texts} })
	for id, locate := range rendering.texts {
		r.charts.generated.Name(id, locate)
	}
	return rendering.result
}

// name returns the file name under which to parse a rendered text.
func (r *renderer) name(id string, locate report.Locator) string {
	r.texts[id] = locate
	return r.charts.generated.Name(id, locate)
}
