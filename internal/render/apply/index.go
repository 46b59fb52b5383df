package apply

import (
	"cmp"
	"encoding/base64"
	"slices"
	"sync"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Index is the objects of an entry's clusters, for appliers to look up. An applier may need what a later one
// applies, so an entry is followed in passes, and each index falls back on that of the pass before.
// Between calls of Add it is safe for concurrent use.
type Index struct {
	earlier *Index
	objects map[shelf][]Found
	named   map[label][]Found
	// listed has what All gives, until Add changes that shelf.
	listed sync.Map
	// derived has what Once has worked out.
	derived memo.Map[any, any]
	// asked has each shelf that was looked at.
	asked sync.Map
}

// shelf is the objects of one kind in one cluster.
type shelf struct{ cluster, kind string }

// label is the objects of a shelf that have one name.
type label struct {
	shelf
	name string
}

// Found is an object of an index.
type Found struct {
	Node            *tree.Node
	Namespace, Name string
}

// NewIndex returns an empty index. The earlier one may be nil.
func NewIndex(earlier *Index) *Index {
	if earlier != nil {
		earlier.earlier = nil
	}
	return &Index{earlier: earlier, objects: map[shelf][]Found{}, named: map[label][]Found{}}
}

// Add adds the documents that reach a cluster. One with no namespace is in the given one.
func (x *Index) Add(cluster, namespace string, documents []*tree.Node) {
	for _, n := range documents {
		kind := n.Get("kind").Str()
		// Other projects have a Bucket or a HelmChart too.
		if !known.Has(n) && slices.Contains([]string{"Bucket", "HelmChart", "HelmRelease", "Kustomization", "GitRepository", "Application"}, kind) {
			continue
		}
		at := shelf{cluster, kind}
		found := Found{n, cmp.Or(n.Get("metadata", "namespace").Str(), namespace), n.Get("metadata", "name").Str()}
		x.put(at, found)
		if kind == "Secret" && n.Get("metadata", "labels", "argocd.argoproj.io/secret-type").Str() == "cluster" {
			x.put(shelf{cluster, ClusterSecret}, found)
		}
	}
}

// ClusterSecret stands, as a kind, for the Secrets that make a cluster known to Argo CD.
const ClusterSecret = "Secret of a cluster"

func (x *Index) put(at shelf, found Found) {
	x.objects[at] = append(x.objects[at], found)
	x.named[label{at, found.Name}] = append(x.named[label{at, found.Name}], found)
	x.listed.Delete(at)
}

// All returns a cluster's objects of a kind, which callers share. Of two with one name, the later has replaced the earlier.
func (x *Index) All(cluster, kind string) []Found {
	at := shelf{cluster, kind}
	x.asked.Store(at, true)
	if listed, known := x.listed.Load(at); known {
		return listed.([]Found)
	}
	all := x.objects[at]
	if x.earlier != nil {
		all = slices.Concat(x.earlier.objects[at], all)
	}
	type identity struct{ namespace, name string }
	var unique []Found
	place := map[identity]int{}
	for _, one := range all {
		id := identity{one.Namespace, one.Name}
		if i, again := place[id]; again {
			unique[i] = one
			continue
		}
		place[id] = len(unique)
		unique = append(unique, one)
	}
	x.listed.Store(at, unique)
	return unique
}

// Find returns an object, or nil. An empty or unknown namespace, on either side, may be any.
func (x *Index) Find(cluster string, ref Reference) *tree.Node {
	at := shelf{cluster, ref.Kind}
	x.asked.Store(at, true)
	var loose *tree.Node
	for index := x; index != nil; index = index.earlier {
		for _, one := range slices.Backward(index.named[label{at, ref.Name}]) {
			switch {
			case one.Namespace == ref.Namespace:
				return one.Node
			case one.Namespace == "" || ref.Namespace == "" || HasMark(one.Namespace+ref.Namespace):
				loose = cmp.Or(loose, one.Node)
			}
		}
	}
	return loose
}

// Once returns what compute gives for a key, which is a pointer. That is worked out once in a pass.
func Once[T any](x *Index, key any, compute func() T) T {
	return x.derived.Get(key, func() any { return compute() }).(T)
}

// CRDs returns a cluster's definitions, as far as a chart's capabilities need them.
func (x *Index) CRDs(cluster string) []*kube.Object {
	var crds []*kube.Object
	for _, one := range x.All(cluster, "CustomResourceDefinition") {
		crds = append(crds, &kube.Object{Node: one.Node})
	}
	return crds
}

// Settled reports whether all that was looked up is as it was in the pass before, so that another would give the same.
func (x *Index) Settled() bool {
	settled := true
	x.asked.Range(func(key, _ any) bool {
		at := key.(shelf)
		var before []Found
		if x.earlier != nil {
			before = x.earlier.objects[at]
		}
		settled = slices.EqualFunc(before, x.objects[at], func(a, b Found) bool {
			isSame := a.Node == b.Node || at.kind == "CustomResourceDefinition" || Equal(a.Node, b.Node)
			return a.Name == b.Name && a.Namespace == b.Namespace && isSame
		})
		return settled
	})
	return settled
}

// Equal reports whether two trees say the same, in any order of keys.
func Equal(a, b *tree.Node) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	if a.Kind != b.Kind || a.Canonical() != b.Canonical() || len(a.Fields) != len(b.Fields) || !slices.EqualFunc(a.Items, b.Items, Equal) {
		return false
	}
	for i, f := range a.Fields {
		other := b.Fields[i].Value
		if b.Fields[i].Key != f.Key {
			other = b.Get(f.Key)
		}
		if !Equal(f.Value, other) {
			return false
		}
	}
	return true
}

// Data returns the entries of a ConfigMap or a Secret as plain text, and whether all keys are known.
// The text of a value that cannot be read is a mark.
func Data(n *tree.Node) (entries *tree.Node, complete bool) {
	entries = tree.NewMap(n.At("metadata", "name"))
	complete = true
	for _, field := range []string{"data", "stringData"} {
		complete = complete && IsKnown(n.Get(field))
		for _, f := range n.Get(field).Entries() {
			text := f.Value.Str()
			if field == "data" && n.Get("kind").Str() == "Secret" && !HasMark(text) {
				decoded, _ := base64.StdEncoding.DecodeString(text) // A fault is reported with the Secret.
				text = string(decoded)
			}
			if f.Value.Is(tree.Unknown) {
				text = Mark(f.Key)
			}
			f.Value = tree.NewString(text, f.Value.Pos)
			entries.Put(f)
		}
	}
	return entries, complete
}
