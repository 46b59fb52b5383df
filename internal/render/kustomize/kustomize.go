// Package kustomize builds kustomizations with kustomize's own code, and gives each field of the
// result the position of the base, patch or generator line that set it.
//
// A kustomization is read into steps, one for each entry, and every path in it is resolved through a
// load.Tree. kustomize is shown only those steps and files, so it never meets an address or a plugin.
// It keeps no positions, so the steps are also traced over the positioned trees. The trace supplies
// positions and an estimate of size; the objects and the verdict are always kustomize's.
package kustomize

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Set is the kustomizations that have been read, each once. Find and Open serve one goroutine, and come before all else.
type Set struct {
	loader  *load.Loader
	charts  *helm.Charts
	folders map[place]*Kustomization
	files   map[place]*source
	// built has the kustomizations that give the settings of plugins.
	built map[*Kustomization]*Built
	// generatorFiles has the file of each entry of a generator's files.
	generatorFiles map[diag.Pos]*source
	mu             sync.Mutex
}

// place identifies a file or folder.
type place struct {
	tree load.Tree
	real string
}

// NewSet returns an empty set, whose helmCharts come from charts.
func NewSet(loader *load.Loader, charts *helm.Charts) *Set {
	return &Set{
		loader: loader, charts: charts,
		folders: map[place]*Kustomization{}, files: map[place]*source{},
		built: map[*Kustomization]*Built{}, generatorFiles: map[diag.Pos]*source{},
	}
}

// Find reads the kustomizations among files, and all that they use. It returns the former, in order of folder.
func (s *Set) Find(ctx context.Context, entries []load.Entry) []*Kustomization {
	var found []*Kustomization
	for _, e := range entries {
		dir := e.Folder().Name()
		if dir == "" || !isFileName(filepath.Base(e.Path)) || isAnotherKind(e.Standalone(ctx)) {
			continue
		}
		if k := s.Open(ctx, s.loader.Tree(tree.Pos{File: e.Name}), dir); k != nil {
			found = append(found, k)
		}
	}
	slices.SortFunc(found, func(a, b *Kustomization) int { return strings.Compare(a.Dir, b.Dir) })
	return slices.Compact(found)
}

// Open reads the kustomization of a folder, and all that it uses. It returns nil where the folder has none.
func (s *Set) Open(ctx context.Context, files load.Tree, dir string) *Kustomization {
	key := place{files, files.RealPath(dir)}
	if k := s.folders[key]; k != nil {
		return k
	}
	names := fileNames(files, dir)
	if len(names) == 0 {
		return nil
	}
	k := newKustomization(files, dir)
	s.folders[key] = k
	r := reader{ctx: ctx, set: s, Kustomization: k}
	r.read(names)
	return k
}

// Roots returns those of the kustomizations that neither another of them nor one of used takes.
// A Component is never one. Of several that take each other, the first is.
func Roots(among, used []*Kustomization) []*Kustomization {
	taken := map[*Kustomization]bool{}
	for _, k := range among {
		for _, base := range k.bases {
			taken[base] = true
		}
	}
	reached := reachedFrom(used)
	var roots []*Kustomization
	add := func(k *Kustomization) {
		if !reached[k] && !k.IsComponent() {
			roots = append(roots, k)
			k.reach(reached)
		}
	}
	for _, k := range among {
		if !taken[k] {
			add(k)
		}
	}
	for _, k := range among {
		if k.inCycle {
			add(k)
		}
	}
	return roots
}

// Idle returns those of the kustomizations that none of the roots takes: Components, and what only they take.
func Idle(among, roots []*Kustomization) []*Kustomization {
	reached := reachedFrom(roots)
	return slices.DeleteFunc(slices.Clone(among), func(k *Kustomization) bool { return reached[k] })
}

// Files returns the files that the kustomizations use, directly or through others, and their own. It is by real path.
func Files(from ...*Kustomization) map[string]bool {
	files := map[string]bool{}
	for k := range reachedFrom(from) {
		for _, path := range k.uses {
			files[path] = true
		}
	}
	return files
}

// Charts returns the real paths of the local charts that the kustomizations render, directly or through others.
func Charts(from ...*Kustomization) map[string]bool {
	charts := map[string]bool{}
	for k := range reachedFrom(from) {
		for _, path := range k.localCharts {
			charts[path] = true
		}
	}
	return charts
}

func reachedFrom(from []*Kustomization) map[*Kustomization]bool {
	reached := map[*Kustomization]bool{}
	for _, k := range from {
		k.reach(reached)
	}
	return reached
}

func (k *Kustomization) reach(reached map[*Kustomization]bool) {
	if reached[k] {
		return
	}
	reached[k] = true
	for _, base := range k.bases {
		base.reach(reached)
	}
}

func isFileName(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// isAnotherKind reports whether a file only has a kustomization's name, as one with Flux's Kustomization may.
func isAnotherKind(content load.Content) bool {
	if len(content.Documents) == 0 {
		return false
	}
	first := content.Documents[0].Root
	kind := first.Get("kind").Str()
	switch {
	case document.IsOurs(first):
		return true
	case strings.HasPrefix(first.Get("apiVersion").Str(), "kustomize.config.k8s.io"):
		return false
	}
	return first.Get("spec") != nil || first.Get("metadata") != nil && kind != "" && kind != "Kustomization" && kind != "Component"
}
