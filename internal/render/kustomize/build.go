package kustomize

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Options is what a root is built for.
type Options struct {
	// Kubernetes is the version that a chart sees, unless its entry names one.
	Kubernetes version.Target
}

// Relevant returns the options less those that cannot change this root, so that callers can share a build.
func (k *Kustomization) Relevant(opts Options) Options {
	if len(k.ChartEntries()) > 0 {
		return opts
	}
	return Options{}
}

// Built is what a root comes to.
type Built struct {
	// Documents are in the order of kustomize build.
	Documents []*tree.Node
	// Incomplete says that objects may be missing. Those that an unchecked part may change are left out.
	Incomplete bool
	Silences   []report.Silence
	// Log has the findings, secrets and unchecked parts, for the caller to absorb.
	Log *report.Log
}

// The orders of a build's objects.
const (
	asCommand = krusty.ReorderOptionUnspecified
	asListed  = krusty.ReorderOptionNone
)

// Build builds the kustomization as a root. It is safe for concurrent use, and callers share the result.
func (k *Kustomization) Build(ctx context.Context, opts Options) *Built {
	return k.builds.Get(k.Relevant(opts), func() *Built { return k.build(ctx, opts, asCommand) })
}

// builder builds one root.
type builder struct {
	root  *Kustomization
	order krusty.ReorderOption
	trace *tracer
	log   *report.Log
}

func (k *Kustomization) build(ctx context.Context, opts Options, order krusty.ReorderOption) *Built {
	built := &Built{Incomplete: true, Log: report.New()}
	for one := range reachedFrom([]*Kustomization{k}) {
		built.Log.Absorb(one.log)
		built.Silences = append(built.Silences, one.silences...)
	}
	if built.Log.Failed() {
		return built
	}
	b := builder{root: k, order: order, trace: trace(ctx, k, opts, built.Log), log: built.Log}
	if built.Log.Failed() {
		return built
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, errTooSlow)
	defer cancel()
	objects, err := b.runAll(ctx)
	if err != nil {
		b.explain(ctx, err)
		return built
	}
	var documents []*tree.Node
	for _, object := range objects {
		documents = append(documents, b.parse(ctx, object)...)
	}
	built.Documents = b.trace.place(documents, k.Pos)
	built.Incomplete = b.trace.incomplete || len(built.Documents) < len(objects)
	for _, n := range built.Documents {
		built.Silences = append(built.Silences, silencesOf(n, built.Log)...)
	}
	return built
}

// runAll runs every step: without the schemas of CRDs where that gives the same, and else with them.
func (b *builder) runAll(ctx context.Context) ([][]byte, error) {
	t := b.trace
	t.hollowOutResources()
	objects, err := b.run(ctx, t.steps)
	isSpoilt := func(object []byte) bool { return !t.keepsWords(object) }
	if len(t.hollows) == 0 || ctx.Err() != nil || err == nil && !slices.ContainsFunc(objects, isSpoilt) {
		return objects, err
	}
	t.hollows = nil
	t.schemas = nil
	return b.run(ctx, t.steps)
}

// parse reads one object of kustomize's output. That is sound JSON, which only a limit refuses.
func (b *builder) parse(ctx context.Context, object []byte) []*tree.Node {
	faults := report.New()
	documents := parse.Kubectl(ctx, b.root.Pos.File, string(object), faults)
	if len(documents) == 1 && !documents[0].Unreadable() {
		return []*tree.Node{documents[0].Root}
	}
	reportLimit(b.log, b.root.Pos, "gives an object that is nested too deeply, or is past the limit of its size")
	return nil
}

// runKey finds a run of kustomize in a later compile.
type runKey struct {
	root  string
	order krusty.ReorderOption
	shown [sha256.Size]byte
}

// run has kustomize apply the steps, and returns each object as JSON. Once ctx is done, kustomize is left to end alone.
func (b *builder) run(ctx context.Context, steps []*step) ([][]byte, error) {
	type outcome struct {
		objects [][]byte
		err     error
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	done := make(chan outcome, 1)
	go func() {
		build := func() outcome {
			objects, err := withSchema(b.trace.ownSchema, func() ([][]byte, error) { return b.kustomize(steps) })
			return outcome{objects, err}
		}
		if memo.From(ctx) == nil {
			done <- build()
			return
		}
		done <- memo.Kept(ctx, runKey{b.root.real, b.order, newView(b.root, steps, b.trace.printed).digest()}, build)
	}()
	select {
	case result := <-done:
		return result.objects, result.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (b *builder) kustomize(steps []*step) ([][]byte, error) {
	files := newView(b.root, steps, b.trace.printed)
	files.hollows = b.trace.hollows
	defer func() { files.unmute() }()
	options := &krusty.Options{Reorder: b.order, LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	result, err := krusty.MakeKustomizer(options).Run(files, b.root.real)
	if err != nil {
		return nil, err
	}
	return asJSON(result.Resources())
}

func asJSON(resources []*resource.Resource) ([][]byte, error) {
	var objects [][]byte
	for _, r := range resources {
		object, err := r.MarshalJSON()
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// explain reports kustomize's error at its cause: the first step with which the build fails in the same way.
func (b *builder) explain(ctx context.Context, failure error) {
	if limit, ok := errors.AsType[limitError](failure); ok {
		reportLimit(b.log, b.root.Pos, limit)
		return
	}
	steps := b.trace.steps
	failsAlike := func(last int) bool {
		_, err := b.run(ctx, steps[:last+1])
		return err != nil && cause(err) == cause(failure)
	}
	// The trace has mostly seen the fault, and two runs then confirm it.
	i := slices.IndexFunc(steps, func(s *step) bool { return b.trace.visits[s].suspicion != nil })
	if i < 0 || !failsAlike(i) || failsAlike(i-1) {
		i = sort.Search(len(steps)-1, failsAlike)
	}
	if len(steps) == 0 || ctx.Err() != nil {
		b.log.Error(code.KustomizeBuild, b.root.Pos, "kustomize cannot build this: %s", b.trace.mask(cause(failure)))
		return
	}
	b.trace.blame(steps[i], failure)
}

// silencesOf returns what an object's ignore annotation asks for, on each line that the object is made of.
func silencesOf(n *tree.Node, log *report.Log) []report.Silence {
	var silences []report.Silence
	for _, asked := range document.Silences(n, report.Span{}, log) {
		seen := map[report.Span]bool{}
		add := func(at tree.Pos) {
			line := report.Span{File: at.File, First: int(at.Line), Last: int(at.Line)}
			if !seen[line] {
				seen[line] = true
				silences = append(silences, report.Silence{Span: line, Codes: asked.Codes})
			}
		}
		n.Walk(func(m *tree.Node) {
			add(m.Pos)
			for _, f := range m.Fields {
				add(f.Pos)
			}
		})
	}
	return silences
}
