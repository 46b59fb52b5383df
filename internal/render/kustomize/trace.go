package kustomize

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// object is one object as the trace has it so far.
type object struct {
	node *tree.Node
	// names and namespaces are all that it has had, from the first.
	names, namespaces []string
	// setters are the entries that set a field wherever kustomize's tables say, such as a label or an image. Later ones win.
	setters *setter
	// incomplete says that a step which is not at hand may change it, and dataIncomplete that only its data is in doubt.
	incomplete, dataIncomplete bool
	// keepsNamespace marks the object of a chart, whose own namespace kustomize leaves alone.
	keepsNamespace bool
}

func (o *object) kind() string      { return o.node.Get("kind").Str() }
func (o *object) name() string      { return o.node.Get("metadata", "name").Str() }
func (o *object) namespace() string { return namespaceOf(o.node) }

func namespaceOf(n *tree.Node) string { return cmp.Or(n.Get("metadata", "namespace").Str(), "default") }

// update gives the object a new tree, and remembers its name.
func (o *object) update(n *tree.Node) {
	o.node = n
	if !slices.Contains(o.names, o.name()) {
		o.names = append(o.names, o.name())
	}
	if !slices.Contains(o.namespaces, o.namespace()) {
		o.namespaces = append(o.namespaces, o.namespace())
	}
}

// visit is what the trace learnt of a step.
type visit struct {
	read    []*content
	touched []*object
	// incomplete says that objects may have been missing when it ran, and skipped that it needs one of those.
	incomplete, skipped bool
	// suspicion is the first fault that the trace saw. It is reported only if kustomize fails at this step.
	suspicion *report.Log
	// outer is the visit of the entry that took its kustomization, or nil.
	outer *visit
}

// tracer follows the steps of one root.
type tracer struct {
	ctx  context.Context
	root *Kustomization
	opts Options
	log  *report.Log

	// objects are those of the kustomization being traced, and incomplete says that it may have others.
	objects    []*object
	incomplete bool
	// namespace is that of the nearest kustomization with one, which charts are rendered for.
	namespace string
	step      *step

	// steps are those that kustomize is to run, in order.
	steps     []*step
	visits    map[*step]*visit
	variables []variable
	secrets   []string
	ownSchema bool

	// printed has what each chart gave each time, by the path that kustomize will ask for. unknown is the places in it that come from chance.
	printed map[string][][]byte
	unknown map[tree.Pos]string
	// unmerged are the objects of the generators that found nothing to merge into or to replace.
	unmerged []*tree.Node

	// hollows has what kustomize is shown of some files, and schemas what that lacks; see hollow.go.
	hollows map[*source][]byte
	schemas map[string]*tree.Node

	size, count, entered, untraced int
	refused                        bool
}

// trace follows a root. It logs an error only for a limit, or for a file that cannot be read.
func trace(ctx context.Context, root *Kustomization, opts Options, log *report.Log) *tracer {
	t := &tracer{ctx: ctx, root: root, opts: opts, log: log, visits: map[*step]*visit{}}
	t.printed = map[string][][]byte{}
	t.unknown = map[tree.Pos]string{}
	t.enter(root)
	t.resolveVariables()
	for s, v := range t.visits {
		for _, o := range v.touched {
			o.incomplete = o.incomplete || v.skipped || s.add == nil
		}
	}
	t.steps = slices.DeleteFunc(t.steps, func(s *step) bool { return s.add == nil || t.visits[s].skipped })
	return t
}

func (t *tracer) enter(k *Kustomization) {
	t.entered++
	if t.entered > maxVisits {
		t.refuse(t.root.Pos, errTooManyVisits)
	}
	taking := t.visits[t.step]
	outer := t.namespace
	defer func() { t.namespace = outer }()
	t.namespace = cmp.Or(k.namespace, outer)
	for _, s := range k.steps {
		if t.refused || t.ctx.Err() != nil {
			return
		}
		t.step = s
		if t.visits[s] == nil {
			t.visits[s] = &visit{outer: taking}
			t.steps = append(t.steps, s)
		}
		t.visits[s].incomplete = t.incomplete
		t.charge(1 + len(t.objects)/10)
		switch {
		case s.base != nil && s.base.IsComponent():
			t.enter(s.base)
		case s.base != nil:
			t.enterBase(s)
		case s.trace != nil:
			s.trace(t)
		}
	}
}

// enterBase traces a base, which sees none of the objects so far.
func (t *tracer) enterBase(s *step) {
	outer := t.objects
	outerIncomplete := t.incomplete
	t.objects = nil
	t.incomplete = false
	t.enter(s.base)
	t.step = s
	inner := t.objects
	t.objects = outer
	for _, o := range inner {
		t.suspectDuplicate(o.node, s.at)
	}
	t.objects = append(t.objects, inner...)
	t.incomplete = t.incomplete || outerIncomplete
}

// refuse ends the trace, and with it the build.
func (t *tracer) refuse(at tree.Pos, err error) {
	if t.refused {
		return
	}
	t.refused = true
	if limit, ok := errors.AsType[limitError](err); ok {
		reportLimit(t.log, at, limit)
	} else {
		t.log.Error(code.KustomizePath, at, "cannot read this file: %v", err)
	}
}

// charge counts towards maxSize, and reports whether the trace may go on.
func (t *tracer) charge(size int) bool {
	t.size += size
	if t.size > maxSize {
		t.refuse(t.step.at, errTooLarge)
	}
	return !t.refused
}

// chargeUntraced counts a copy that the trace cannot follow, though kustomize may.
func (t *tracer) chargeUntraced() {
	t.untraced++
	if t.untraced > maxUntraced {
		t.refuse(t.step.at, errTooManyCopies)
	}
}

// readText returns a source, or nil once the trace has ended.
func (t *tracer) readText(s *source) *content {
	c, err := s.content(t.ctx)
	if err != nil {
		t.refuse(t.step.at, err)
		return nil
	}
	if !t.charge(c.size) {
		return nil
	}
	return c
}

// read is readText for YAML.
func (t *tracer) read(s *source) *content {
	c := t.readText(s)
	if c != nil {
		t.record(c)
	}
	return c
}

// record notes that the step has read some YAML, and conceals its secrets.
func (t *tracer) record(c *content) {
	v := t.visits[t.step]
	v.read = append(v.read, c)
	for _, n := range c.roots() {
		if n.Get("kind").Str() == "Secret" {
			kube.ConcealSecrets(n, t.log)
			t.conceal(n.Get("data"))
			t.conceal(n.Get("stringData"))
		}
	}
}

// conceal keeps values out of diagnostics, kustomize's own included.
func (t *tracer) conceal(n *tree.Node) {
	n.Conceal(t.log)
	n.Walk(func(m *tree.Node) { t.secrets = append(t.secrets, m.Str()) })
}

func (t *tracer) touch(o *object) {
	v := t.visits[t.step]
	v.touched = append(v.touched, o)
}

// suspect notes why kustomize may fail at this step.
func (t *tracer) suspect(at tree.Pos, format string, args ...any) *report.Finding {
	suspicion := report.New()
	if v := t.visits[t.step]; v.suspicion == nil {
		v.suspicion = suspicion
	}
	return suspicion.Error(code.KustomizeBuild, at, format, args...)
}

// lacks is suspect for something that the step needs. If that may be in an unchecked part, the step is skipped.
func (t *tracer) lacks(at tree.Pos, format string, args ...any) *report.Finding {
	if t.incomplete {
		t.visits[t.step].skipped = true
	}
	return t.suspect(at, format, args...)
}

func (t *tracer) add(n *tree.Node) *object {
	t.count++
	if t.count > maxObjects {
		t.refuse(t.step.at, errTooManyObjects)
	}
	o := &object{}
	o.update(n)
	t.objects = append(t.objects, o)
	return o
}

func (t *tracer) addResources(documents []*tree.Node) {
	for _, n := range documents {
		if t.refused {
			return
		}
		t.suspectMalformed(n)
		t.suspectDuplicate(n, n.At("metadata", "name"))
		t.add(n)
	}
}

// suspectMalformed looks for what kustomize demands of every resource and strategic merge patch.
func (t *tracer) suspectMalformed(n *tree.Node) {
	switch {
	case !n.Is(tree.Map):
		t.suspect(n.Pos, "expected an object, not %s", n.Kind)
	case len(n.Fields) == 0:
	case n.Get("kind").Str() == "":
		t.suspectMissing(n, "kind", "the object has no kind")
	case n.Get("metadata") == nil:
		t.suspectMissing(n, "metadata", "the object has no metadata.name")
	case n.Get("metadata", "name").Str() == "":
		t.suspectMissing(n.Get("metadata"), "name", "the object has no metadata.name, which kustomize needs")
	}
	n.Walk(func(m *tree.Node) {
		if i := slices.IndexFunc(m.Items, func(one *tree.Node) bool { return !one.IsSet() }); i >= 0 {
			t.suspect(m.Items[i].Pos, "kustomize refuses an empty item in a list").Hint("remove the dash")
		}
	})
}

func (t *tracer) suspectMissing(n *tree.Node, key, message string) {
	if typed := suggest.Closest(key, n.Keys()); typed != "" && typed != key {
		t.suspect(n.Field(typed).Pos, "%s", message).Hint("%s should be %s", typed, key)
		return
	}
	t.suspect(n.At(key), "%s", message)
}

func (t *tracer) suspectDuplicate(n *tree.Node, at tree.Pos) {
	name := n.Get("metadata", "name").Str()
	for _, o := range t.objects {
		if o.name() == name && o.isOfType(n) && o.namespace() == namespaceOf(n) {
			t.suspect(at, "the kustomization has %s %s twice", o.kind(), name).
				Note(o.node.At("metadata", "name"), "the first is here").Hint("keep one, and change it with a patch")
			return
		}
	}
}
