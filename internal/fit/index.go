package fit

import (
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// member is an object with its release. The rules read its Defaulted tree.
type member struct {
	*kube.Object
	release *Release
}

func (m member) String() string { return m.Kind + " " + m.Name }

func (m member) group() string { return kinds.Group(m.APIVersion) }

// is reports whether the object is the built-in kind, and not a custom one of that name.
func (m member) is(kind string) bool { return m.Kind == kind && m.Typed != nil }

func (m member) spec() *tree.Node { return m.Defaulted.Get("spec") }

func (m member) annotations() *tree.Node { return m.Defaulted.Get("metadata", "annotations") }

func (m member) namePos() tree.Pos { return m.Defaulted.At("metadata", "name") }

func (m member) key() objectKey { return objectKey{m.Kind, m.Namespace, m.Name} }

type objectKey struct{ kind, namespace, name string }

// index is a cluster with its objects by name.
type index struct {
	Cluster
	log    *report.Log
	all    []member
	byName map[objectKey][]member
	// unnamed holds each kind that has an object with an unknown name or namespace.
	unnamed map[string]bool
	objects []*kube.Object
	// byKind holds the objects that were read without an error, and whose namespace is known.
	byKind map[string][]member
	// providedObjects holds the entries of provides.objects, and their kinds.
	providedObjects map[string]bool
	// alone says that there is no cluster, and loose that two files may be for two clusters.
	alone, loose bool
	// byDefaults says that the objects are what one of Slipway's charts gives with no values.
	byDefaults bool
	// mayLack says that the cluster gets objects which are not known, so that absence proves nothing.
	mayLack bool
	// searches counts the findings that have looked for a suggestion.
	searches int

	pods      *pods.Set
	storage   *storage
	workloads func() []workload
	labelled  func() podIndex
	makers    func() *makers
}

func newIndex(c *Cluster, log *report.Log) *index {
	count := 0
	for _, r := range c.Releases {
		count += len(r.Objects)
	}
	x := &index{
		Cluster: *c,
		log:     log,
		all:     make([]member, 0, count),
		byName:  make(map[objectKey][]member, count),
		unnamed: map[string]bool{},
		objects: make([]*kube.Object, 0, count),
		byKind:  map[string][]member{},
	}
	for _, r := range c.Releases {
		for _, o := range r.Objects {
			x.add(member{o, r})
		}
		x.mayLack = x.mayLack || r.Unchecked || r.Incomplete
	}
	x.mayLack = x.mayLack || x.Incomplete
	x.providedObjects = map[string]bool{}
	for _, entry := range c.Provides.Objects {
		kind, _, _ := strings.Cut(entry, "/")
		x.providedObjects[entry] = true
		x.providedObjects[kind] = true
	}
	x.pods = pods.New(x.objects, c.Platform.Kubernetes)
	x.storage = x.newStorage()
	x.workloads = sync.OnceValue(x.findWorkloads)
	x.labelled = sync.OnceValue(x.indexPods)
	x.makers = sync.OnceValue(x.findMakers)
	return x
}

func (x *index) add(m member) {
	x.all = append(x.all, m)
	x.objects = append(x.objects, m.Object)
	if !m.Incomplete && !m.NamespaceUnknown {
		x.byKind[m.Kind] = append(x.byKind[m.Kind], m)
	}
	// An object with a typo in its kind may be the very one that another refers to.
	if m.Incomplete && m.Typed == nil {
		x.Incomplete = true
	}
	if m.Name == "" || m.NamespaceUnknown {
		x.unnamed[m.Kind] = true
		return
	}
	x.byName[m.key()] = append(x.byName[m.key()], m)
}

// clusterWide returns the objects of a kind that has no namespace, by name.
func (x *index) clusterWide(kind, name string) []member {
	return x.byName[objectKey{kind: kind, name: name}]
}

// each returns the sound objects of a built-in kind.
func (x *index) each(kind string) []member { return x.eachOf("", kind) }

// eachOf returns the sound objects of a custom kind. An empty group stands for Kubernetes' own.
func (x *index) eachOf(group, kind string) []member {
	isOther := func(m member) bool { return !m.isOf(group) }
	if !slices.ContainsFunc(x.byKind[kind], isOther) {
		return x.byKind[kind]
	}
	return slices.DeleteFunc(slices.Clone(x.byKind[kind]), isOther)
}

func (m member) isOf(group string) bool {
	if group == "" {
		return m.Typed != nil
	}
	return m.group() == group
}

// find returns the object of a built-in kind and a name, if there is exactly one and it can be read.
func (x *index) find(kind, namespace, name string) (member, bool) {
	return x.findOf("", objectKey{kind, namespace, name})
}

// findOf is find for a custom kind.
func (x *index) findOf(group string, key objectKey) (member, bool) {
	found := x.byName[key]
	if len(found) != 1 || found[0].Incomplete || !found[0].isOf(group) {
		return member{}, false
	}
	return found[0], true
}

// lacks reports whether all of the cluster is known, and nothing in it is or makes an object.
func (x *index) lacks(key objectKey, user member) bool {
	return !x.mayLack && len(x.byName[key]) == 0 && !x.provided(key.kind, key.namespace, key.name) && !x.makers().mayMake(key, user)
}

// mayHaveOther reports whether provides, or a part that could not be followed, may hold an object of a kind.
func (x *index) mayHaveOther(kind string) bool {
	if x.alone {
		return x.Releases[0].Incomplete
	}
	return x.mayLack || x.providesKind(kind)
}

// together reports whether two objects surely go to one cluster.
func (x *index) together(a, b member) bool { return !x.loose || a.Node.Pos.File == b.Node.Pos.File }

// placed reports whether an object's namespace is known. Without a cluster, default stands for wherever it is applied.
func (x *index) placed(m member) bool { return !x.alone || m.Namespace != "default" }

// errorUnless returns the severity of something that cannot work, unless it is in doubt.
func errorUnless(inDoubt bool) diag.Severity {
	if inDoubt {
		return diag.Warning
	}
	return diag.Error
}

// maxSearches bounds the findings that get a suggestion, since each one reads every object.
const maxSearches = 50

// maySearch reports whether one more finding may search all objects for a suggestion.
func (x *index) maySearch() bool {
	x.searches++
	return x.searches <= maxSearches
}

// provided reports whether the cluster has the object by other means, or may have.
func (x *index) provided(kind, namespace, name string) bool {
	return x.Incomplete || x.unnamed[kind] || x.listed(objectKey{kind, namespace, name})
}

// reportMissingClass reports a class that an object needs. A chart that is not vendored may install it, so
// beside one it is only a warning. For Slipway's own charts it stays an error, and provides is the remedy.
func (x *index) reportMissingClass(m member, severity diag.Severity, c code.Code, at tree.Pos, format string, args ...any) *report.Finding {
	i := slices.IndexFunc(x.Releases, func(r *Release) bool { return r.Unchecked })
	if i < 0 || !m.release.Foreign {
		return x.log.Add(severity, c, at, format, args...)
	}
	unchecked := x.Releases[i]
	return x.log.Warn(c, at, format, args...).Note(unchecked.Pos, "release %s is not vendored, and may install it", unchecked.Name)
}

// providesKind reports whether provides.objects lists any object of a kind.
func (x *index) providesKind(kind string) bool {
	return x.providedObjects[kind]
}

// workload is an object that makes pods, with their template.
type workload struct {
	member
	template *tree.Node
}

func (w workload) podSpec() *tree.Node { return w.template.Get("spec") }

func (w workload) podLabels() *tree.Node { return w.template.Get("metadata", "labels") }

func (w workload) podLabelsUnknown() bool {
	return w.template.Get("metadata").Is(tree.Unknown) || w.podLabels().HasUnknown()
}

// containers returns the init containers of the pods, and then the others.
func (w workload) containers() []*tree.Node {
	containers := w.podSpec().Get("containers").Elements()
	initial := w.podSpec().Get("initContainers").Elements()
	if len(initial) == 0 {
		return containers
	}
	return slices.Concat(initial, containers)
}

func (x *index) findWorkloads() []workload {
	var found []workload
	for _, m := range x.all {
		if _, template := m.Pod(); template != nil {
			found = append(found, workload{m, template})
		}
	}
	return found
}

// hintOr puts "did you mean X?" before a hint, if one of the candidates is close to the word.
func hintOr(word string, candidates []string, hint string) string {
	if meant := suggest.Hint(word, candidates); meant != "" {
		return meant + " Or " + hint
	}
	return hint
}
