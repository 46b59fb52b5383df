package chart

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/slipway/slipway/internal/chart/expr"
	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxReleaseExpansion bounds what all the documents of a chart expand to together.
const maxReleaseExpansion = 4 * expr.MaxExpansion

// Release is one installation of a chart.
type Release struct {
	// Name and Namespace are strings. One without a position is a default, and no finding points at it.
	Name, Namespace *tree.Node
	// Values are as the user wrote them, or nil.
	Values *tree.Node
	Pos    tree.Pos
}

// Rendering is what a chart gives for one release.
type Rendering struct {
	// Objects have each been checked on their own.
	Objects []*kube.Object
	// Overrides are the release's values with the chart's types, or nil.
	Overrides *tree.Node
	// Incomplete says that objects may be missing, because of an error or an unknown value.
	Incomplete bool
	// TemplatedCRDs are those among Objects that are not in crds/, and so belong to the release.
	TemplatedCRDs []*kube.Object
	// SameAsDefaults says that Objects are the very ones of the chart's Defaults,
	// so that checking the release also checks those.
	SameAsDefaults bool
}

// Render checks a release's values, and evaluates and checks its objects.
// Once ctx is done it skips the remaining documents, and the result is only good to discard.
func (c *Chart) Render(ctx context.Context, release Release, log *report.Log) *Rendering {
	if ctx.Err() != nil {
		return &Rendering{Incomplete: true}
	}
	overrides := c.Values.Overrides(release.Values, log)
	r := &renderer{release: release, log: log}
	r.render(ctx, c, scope{name: c.Name, overrides: overrides})
	for _, m := range r.missing {
		log.Error(code.Unset, release.Pos, "release %s does not set the required value %s", release.Name.Text, m.Path).
			Note(m.Pos, "it is declared here").
			Hint("set it under values, or mark it !external if it is supplied at install time")
	}
	r.out.Overrides = overrides
	r.out.SameAsDefaults = slices.EqualFunc(r.out.Objects, c.Defaults.Objects, func(a, b *kube.Object) bool { return a.Node == b.Node })
	return &r.out
}

// renderer gathers the objects of one release, from its chart and the subcharts.
type renderer struct {
	release Release
	log     *report.Log
	out     Rendering
	missing []values.Missing
}

// scope is what a chart gets from the release, or a subchart from its parent.
type scope struct {
	// name is the chart's own, or the alias that its parent gives it.
	name      string
	overrides *tree.Node
	// tags are those of the charts above, which win over the chart's own.
	tags *tree.Node
}

// evaluation is one chart's share of a rendering.
type evaluation struct {
	env       *expr.Env
	documents []evaluated
}

// evaluated is what one document gave. result is nil if the document was skipped.
type evaluated struct {
	result  *expr.Result
	objects []*kube.Object
}

// render adds the objects of a chart's subcharts, and then its own.
func (r *renderer) render(ctx context.Context, c *Chart, s scope) evaluation {
	merged, missing := c.Values.Apply(s.overrides)
	r.missing = append(r.missing, missing...)
	if c.incomplete {
		r.out.Incomplete = true
	}
	if len(c.subcharts) > 0 {
		merged = merged.Copy()
	}
	for _, sub := range c.subcharts {
		if sub.chart != nil {
			r.renderSubchart(ctx, c, sub, s, merged)
		}
	}

	env := r.newEnv(c, s, merged)
	env.Eval(c.Notes, nil)
	documents := c.evaluateAll(ctx, env, r.release)
	for i, doc := range documents {
		r.add(doc, c.documents[i].isCRD)
	}
	return evaluation{env: env, documents: documents}
}

// renderSubchart also puts the values of a subchart that is on into the parent's, as Helm shows them to the parent.
func (r *renderer) renderSubchart(ctx context.Context, parent *Chart, sub subchart, s scope, parentValues *tree.Node) {
	key := sub.key()
	inner := scope{
		name:      key,
		overrides: parent.handDown(key, s.overrides, parentValues),
		tags:      values.Overlay(parentValues.Get("tags"), s.tags),
	}
	subValues, _ := sub.chart.Values.Apply(inner.overrides)
	enabled := sub.enabled(parentValues, subValues, inner.tags)
	if !enabled.True() && !enabled.Is(tree.Unknown) {
		return
	}
	if parentValues.Is(tree.Map) {
		parentValues.Set(key, subValues)
	}
	if enabled.Is(tree.Unknown) {
		r.out.Incomplete = true
		return
	}
	first := len(r.missing)
	r.render(ctx, sub.chart, inner)
	for i := first; i < len(r.missing); i++ {
		r.missing[i].Path = values.Join("", key) + "." + r.missing[i].Path
	}
}

// handDown returns the overrides of a subchart: what the parent and the release set under its key, and the globals.
func (c *Chart) handDown(key string, overrides, parentValues *tree.Node) *tree.Node {
	given := values.Overlay(c.Values.Defaults().Get(key), overrides.Get(key))
	if !given.IsSet() {
		given = tree.NewMap(c.Pos)
	}
	if !given.Is(tree.Map) {
		return given
	}
	globals := values.Merge(tree.NewMap(c.Pos), given.Get(values.Global))
	globals = values.Merge(globals, parentValues.Get(values.Global))
	return given.Copy().Set(values.Global, globals)
}

func (r *renderer) newEnv(c *Chart, s scope, merged *tree.Node) *expr.Env {
	env := &expr.Env{Values: merged, Log: r.log, Given: map[*tree.Node]bool{}}
	env.Builtins = map[expr.Builtin]*tree.Node{
		expr.ReleaseName:      r.release.Name,
		expr.ReleaseNamespace: r.release.Namespace,
		expr.ReleaseService:   tree.NewString("Helm", tree.Pos{}),
		expr.ChartName:        tree.NewString(s.name, tree.Pos{}),
		expr.ChartVersion:     c.specText("version"),
		expr.ChartAppVersion:  c.specText("appVersion"),
	}
	for _, given := range []*tree.Node{r.release.Name, r.release.Namespace, s.overrides} {
		given.Walk(func(n *tree.Node) { env.Given[n] = n.Pos.File != "" })
	}
	env.Bind(c.Lets, c.baseline.env)
	return env
}

// specText returns a field of the spec, or the empty string.
func (c *Chart) specText(field string) *tree.Node {
	if value := c.specNode.Get(field); value.IsSet() {
		return value
	}
	return tree.NewString("", tree.Pos{})
}

func (r *renderer) add(doc evaluated, inCRDsFolder bool) {
	if doc.result == nil || doc.result.Incomplete {
		r.out.Incomplete = true
	}
	for _, o := range doc.objects {
		r.out.Objects = append(r.out.Objects, o)
		if o.Kind == "CustomResourceDefinition" && !inCRDsFolder {
			r.out.TemplatedCRDs = append(r.out.TemplatedCRDs, o)
		}
	}
}

// evaluateAll evaluates the chart's own documents in parallel.
func (c *Chart) evaluateAll(ctx context.Context, env *expr.Env, release Release) []evaluated {
	documents := make([]evaluated, len(c.documents))
	var cost atomic.Int64
	parallel.Each(len(documents), func(i int) {
		if ctx.Err() != nil || cost.Load() > maxReleaseExpansion {
			return
		}
		documents[i] = c.evaluate(ctx, env, i, release)
		cost.Add(int64(documents[i].result.Cost))
	})
	if cost.Load() > maxReleaseExpansion {
		env.Log.Error(code.Limit, c.Pos, "the loops and values of chart %s expand to more than %d values", c.Name, maxReleaseExpansion)
	}
	return documents
}

// evaluate evaluates one document. Objects that come out as in the baseline are not checked again.
func (c *Chart) evaluate(ctx context.Context, env *expr.Env, index int, release Release) evaluated {
	namespace := release.Namespace.Text
	var baseline evaluated
	if c.baseline.env != nil {
		baseline = c.baseline.documents[index]
	}
	doc := evaluated{result: env.Eval(c.documents[index].Root, baseline.result)}
	if doc.result == baseline.result {
		for _, o := range baseline.objects {
			doc.objects = append(doc.objects, inNamespace(o, namespace))
		}
		return doc
	}
	for i, n := range doc.result.Values {
		at := kube.Place{Written: c.documents[index].written, Release: release.Pos, Index: i, Namespace: namespace}
		doc.objects = append(doc.objects, kube.RereadAt(ctx, n, at, env.Log))
		CheckInstallable(n, env.Log)
	}
	return doc
}

// inNamespace returns an object of the baseline as it stands in a release's namespace.
func inNamespace(o *kube.Object, namespace string) *kube.Object {
	if o.Namespace == "" || o.Namespace == namespace || o.Node.Get("metadata", "namespace").Str() != "" {
		return o
	}
	moved := *o
	moved.Namespace = namespace
	return &moved
}
