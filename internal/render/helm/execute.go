package helm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// prepared is a chart with a release's values merged in, and without the subcharts that those turn off.
type prepared struct {
	chart *chartv2.Chart
	// parts has the part of each chart within it, by the chart's first file.
	parts map[*common.File]*part
	// context is what the templates get as their dot.
	context common.Values
}

func (p prepared) partOf(c *chartv2.Chart) *part { return p.parts[c.Raw[0]] }

func (p prepared) values() map[string]any {
	values, _ := p.context["Values"].(common.Values)
	return values
}

// outcome is one run of the engine.
type outcome struct {
	prepared
	run *sandbox.Run
	// files has the text of each template, by the engine's name for it.
	files map[string]string
	err   error
	// tooLarge says that the output is past the limits, and was dropped.
	tooLarge bool
}

// prepare does what helm install does before it renders, but for the schema, which would open connections.
func (r *renderer) prepare(values *tree.Node) (prepared, error) {
	p := prepared{parts: map[*common.File]*part{}}
	p.chart = r.root.instance(p.parts)
	if r.SkipDefaults {
		p.chart.Values = map[string]any{}
	}
	given := map[string]any{}
	if values.Is(tree.Map) {
		// Through JSON, so that numbers have the type that Helm reads from a file.
		if err := json.Unmarshal(values.JSON(), &given); err != nil {
			return p, err
		}
	}
	if err := chartutil.ProcessDependencies(p.chart, given); err != nil {
		return p, err
	}
	var err error
	p.context, err = commonutil.ToRenderValuesWithSchemaValidation(p.chart, given, r.releaseOptions(), helmCapabilities(r.Kubernetes, r.apis), true)
	return p, err
}

// execute runs the engine, unless a release has done so with the same input. The values hold no unknown.
func (r *renderer) execute(ctx context.Context, values *tree.Node, opts sandbox.Options) *outcome {
	key := runKey{r.Chart, digest(r.inputs(values), opts)}
	run := func() *outcome {
		r.charts.running <- struct{}{}
		defer func() { <-r.charts.running }()

		o := &outcome{run: r.program.Start(ctx, opts)}
		o.prepared, o.err = r.prepare(values)
		if o.err == nil {
			o.files, o.err = engine.Engine{CustomTemplateFuncs: o.run.Funcs()}.RenderWithContext(ctx, o.chart, o.context)
		}
		if isTooLarge(o.files) {
			o.files = nil
			o.tooLarge = true
		}
		o.context = nil // The templates may have changed it, and it is large.
		return o
	}
	return r.outcomes.Get(key.input, func() *outcome { return memo.Kept(ctx, key, run) })
}

// inputs returns all that a run depends on.
func (r *renderer) inputs(values *tree.Node) string {
	return fmt.Sprintln(r.Release.Name, r.Namespace, r.operation, r.Kubernetes.Minor, r.Kubernetes.Patch, r.apis, r.SkipDefaults, printValues(values, nil))
}

func printValues(values *tree.Node, remark func(*tree.Node) string) string {
	if values == nil {
		return ""
	}
	return string(values.YAMLWith(tree.Style{Remark: remark}))
}

func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

// standIns returns the release's values with something in place of each external one. The two sets that other picks differ in every one.
func (r *renderer) standIns(other bool) *tree.Node {
	if !r.Values.HasUnknown() {
		return r.Values
	}
	defaults, _ := r.prepare(nil) // Without them, each stand-in is text.
	return withStandIns(r.Values, defaults.values(), other)
}

// withStandIns gives each stand-in the type of its default. One for a list or a map is left out, since nothing is known of its shape.
func withStandIns(n *tree.Node, defaults any, other bool) *tree.Node {
	if !n.Is(tree.Unknown) {
		inner, _ := defaults.(map[string]any)
		return n.Rewrite(func(key string, child *tree.Node) *tree.Node { return withStandIns(child, inner[key], other) })
	}
	step := 1
	if other {
		step = 2
	}
	switch value := defaults.(type) {
	case bool:
		return tree.NewBool(other, n.Pos)
	case float64:
		return tree.NewFloat(value+float64(step), n.Pos)
	case []any, map[string]any:
		return nil
	}
	return tree.NewString(strings.Repeat(string(rune('w'+step)), 16), n.Pos)
}

// lacksStandIn reports whether an external value was left out.
func lacksStandIn(values, given *tree.Node) bool {
	if values.Is(tree.Unknown) {
		return given == nil
	}
	return slices.ContainsFunc(values.Entries(), func(f tree.Field) bool { return lacksStandIn(f.Value, given.Get(f.Key)) })
}
