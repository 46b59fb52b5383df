package assist

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Index is what a compile has shown of a workspace. The zero value knows nothing. It is safe for concurrent use.
type Index struct {
	fleet *compile.Fleet
	crds  func() []*kube.Object
	// charts are Slipway's, by name. released has the chart of each release, by the release's name.
	charts   map[string]catalog.Declaration
	released map[string]string
	// foreign are the other charts: by the folder of a native one, and by the name of a third party's.
	foreign map[string]*helm.Declared
	// users has the charts that each file gives values to.
	users map[string][]user
	// declared spares the next index from reading the same charts again.
	declared map[*helm.Chart]*helm.Declared
}

type user struct {
	line  int
	chart *helm.Declared
}

// Next returns the index of a later compile. A half-typed file hides what it declares,
// so if that compile has errors, what it lacks is taken from this index.
func (x *Index) Next(fleet *compile.Fleet, hasErrors bool) *Index {
	next := &Index{
		fleet: fleet, charts: map[string]catalog.Declaration{}, released: map[string]string{},
		foreign: map[string]*helm.Declared{}, users: map[string][]user{}, declared: map[*helm.Chart]*helm.Declared{},
	}
	next.crds = sync.OnceValue(func() []*kube.Object { return helm.CRDs(fleet.AllObjects()) })
	for _, chart := range fleet.DeclaredCharts() {
		next.charts[chart.Name] = chart.Declaration
	}
	for _, use := range fleet.HelmUses() {
		next.addUse(use, x)
	}
	for _, cluster := range fleet.Clusters {
		for _, r := range cluster.Releases {
			next.released[r.Name] = chartKey(r.Spec.Chart.Pos.File, r.Spec.Chart.Value)
			if r.Helm != nil && r.Spec.Repository.Set() {
				next.foreign[r.Spec.Chart.Value] = next.declared[r.Helm]
			}
		}
	}
	if hasErrors {
		fillFrom(next.charts, x.charts)
		fillFrom(next.released, x.released)
		fillFrom(next.foreign, x.foreign)
		fillFrom(next.users, x.users)
	}
	return next
}

func fillFrom[V any](to, from map[string]V) {
	for key, value := range from {
		if _, has := to[key]; !has {
			to[key] = value
		}
	}
}

func (x *Index) addUse(use helm.Use, earlier *Index) {
	chart := cmp.Or(x.declared[use.Chart], earlier.declared[use.Chart])
	if chart == nil {
		chart = use.Chart.Declared()
	}
	if chart == nil {
		return
	}
	x.declared[use.Chart] = chart
	x.foreign[filepath.Clean(use.Chart.Path)] = chart
	files := map[string]tree.Pos{use.Pos.File: use.Pos}
	use.Values.Walk(func(n *tree.Node) { files[n.Pos.File] = n.Pos })
	for _, at := range files {
		x.users[at.File] = append(x.users[at.File], user{int(at.Line), chart})
	}
}

// chartKey returns what the index knows a release's chart by.
func chartKey(file, chart string) string {
	if release.IsPath(chart) {
		return filepath.Join(filepath.Dir(file), filepath.FromSlash(chart))
	}
	return chart
}

// valuesOf describes the values of an entry of a cluster's releases.
func (x *Index) valuesOf(file string, entry *tree.Node) *guide {
	key := cmp.Or(chartKey(file, entry.Get("chart").Str()), x.released[entry.Get("name").Str()])
	if entry.Get("repository").IsSet() {
		return helmValues(x.foreign[key])
	}
	return cmp.Or(x.ownValues(key, 0), helmValues(x.foreign[key]))
}

// valuesIn describes the values that a document gives to a chart. The lines may have moved since the compile, so the nearest counts.
func (x *Index) valuesIn(c *cursor) *guide {
	users := x.users[c.File]
	if len(users) == 0 {
		return nil
	}
	distance := func(u user) int { return max(c.first-u.line, u.line-c.last, 0) }
	return helmValues(slices.MinFunc(users, func(a, b user) int { return distance(a) - distance(b) }).chart)
}

// chartAround returns the name of the chart of Slipway's whose folder holds a file, or "".
func (x *Index) chartAround(file string) string {
	byFolder := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(x.charts)) {
		byFolder[filepath.Dir(x.charts[name].Pos.File)] = name
	}
	return nearest(byFolder, file)
}

func (x *Index) nativeAround(file string) *helm.Declared { return nearest(x.foreign, file) }

// nearest returns the entry of the nearest folder above a file that has one.
func nearest[V any](byFolder map[string]V, file string) V {
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		if value, found := byFolder[dir]; found || dir == filepath.Dir(dir) {
			return value
		}
	}
}

// schemaOf returns that of a custom resource's CRD, or nil.
func (x *Index) schemaOf(apiVersion, kind string) *tree.Node {
	group, version, _ := strings.Cut(apiVersion, "/")
	for _, crd := range x.definitions() {
		spec := crd.Node.Get("spec")
		for _, v := range spec.Get("versions").Elements() {
			if spec.Get("group").Str() == group && spec.Get("names", "kind").Str() == kind && v.Get("name").Str() == version {
				return v.Get("schema", "openAPIV3Schema")
			}
		}
	}
	return nil
}

func (x *Index) definitions() []*kube.Object {
	if x.crds == nil {
		return nil
	}
	return x.crds()
}
