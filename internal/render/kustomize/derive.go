package kustomize

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file makes the kustomizations that Flux and Argo CD build, which are in no file as such.

// Edit is what a tool does to a folder's kustomization before it builds that.
type Edit struct {
	// At stands for the kustomization where the folder has none.
	At tree.Pos
	// Change returns the new document, whose nodes are at the lines that ask for them. Where there is no file it is given an empty map.
	Change func(*tree.Node) *tree.Node
	// Lenient reads the file as Flux does, which drops unknown fields, takes a number for a string, and takes an empty file.
	Lenient bool
}

// FileIn returns the name of a folder's kustomization file, or "".
func FileIn(files load.Tree, dir string) string {
	if names := fileNames(files, dir); len(names) > 0 {
		return filepath.Join(dir, names[0])
	}
	return ""
}

func fileNames(files load.Tree, dir string) []string {
	var names []string
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := files.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			names = append(names, name)
		}
	}
	return names
}

// Derive returns the kustomization of a folder as a tool changes it. It is safe for concurrent use.
func (s *Set) Derive(ctx context.Context, files load.Tree, dir string, edit Edit) *Kustomization {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := reader{ctx: ctx, set: s, Kustomization: newKustomization(files, dir), edit: &edit}
	if names := fileNames(files, dir); len(names) > 0 {
		r.read(names)
	} else {
		r.readMadeUp(edit.Change(tree.NewMap(edit.At)))
	}
	return r.Kustomization
}

// Shared is Open for use beside Derive. It is safe for concurrent use.
func (s *Set) Shared(ctx context.Context, files load.Tree, dir string) *Kustomization {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Open(ctx, files, dir)
}

// Over returns a chart's output as each of some kustomizations changes it in turn, as post-renderers do.
// They name no file, and there is at least one. It is safe for concurrent use.
func (s *Set) Over(ctx context.Context, files load.Tree, printed *helm.Printed, stages []*tree.Node) *Kustomization {
	s.mu.Lock()
	defer s.mu.Unlock()
	const rendered = "rendered.yaml"
	c := contentOf(printed)
	var last *Kustomization
	for i, n := range stages {
		r := reader{ctx: ctx, set: s, Kustomization: newKustomization(files, "."), edit: &Edit{}}
		r.real = filepath.Join(string(filepath.Separator), fmt.Sprint("stage-", i))
		input := &step{at: n.Pos, isSource: true, base: last}
		path := rendered
		if last == nil {
			r.files[join(r.real, path)] = &source{read: func() ([]byte, error) { return c.data, nil }}
			input.trace = func(t *tracer) { t.addPrinted(printed, c) }
		} else {
			path = filepath.Join("..", filepath.Base(last.real))
			r.folders[last.real] = last
			r.bases = append(r.bases, last)
		}
		input.add = func(k *types.Kustomization) { k.Resources = append(k.Resources, path) }
		r.addStep(input)
		r.readMadeUp(n)
		last = r.Kustomization
	}
	return last
}

// Failed reports whether reading it, or what it takes, found an error.
func (k *Kustomization) Failed() bool {
	for one := range reachedFrom([]*Kustomization{k}) {
		if one.log.Failed() {
			return true
		}
	}
	return false
}

// readMadeUp reads a document that is in no file.
func (r *reader) readMadeUp(n *tree.Node) {
	r.fileName = konfig.DefaultKustomizationFileName()
	r.Pos = n.Pos
	r.readEdited(n)
}

// readEdited reads the steps of a document that a tool has changed.
func (r *reader) readEdited(n *tree.Node) {
	spec := &types.Kustomization{}
	if err := yaml.Unmarshal(n.JSON(), spec); err != nil {
		r.reportUndecoded(&content{}, n, err)
		return
	}
	r.readSteps(spec, n)
}

// decodeLeniently reports whether Flux can read a kustomization file, and warns of the fields that it drops.
func (r *reader) decodeLeniently(c *content, n *tree.Node) bool {
	if c.size > maxSize {
		reportLimit(r.log, r.Pos, errTooLarge)
		return false
	}
	spec := &types.Kustomization{}
	if err := yaml.Unmarshal(c.data, spec); err != nil {
		r.reportUndecoded(c, n, err)
		return false
	}
	if yaml.UnmarshalStrict(c.data, &types.Kustomization{}) != nil {
		checking := report.New()
		checker := shape.Checker{Log: checking, Incomplete: true}
		kustomizationShape := shape.Of[types.Kustomization]()
		checker.Check(withKeysAsTyped(n, kustomizationShape), kustomizationShape, "Kustomization")
		r.log.Absorb(checking.Softened())
	}
	return r.checkHeader(spec, n)
}

// Mentions reports whether any file that the kustomization uses, directly or through others, has one of the texts.
func (k *Kustomization) Mentions(texts ...string) bool {
	for one := range reachedFrom([]*Kustomization{k}) {
		for _, file := range one.files {
			data, _ := file.read()
			if content := string(data); slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(content, text) }) {
				return true
			}
		}
	}
	return false
}

// ChartEntries returns the places of the helmCharts that it renders, directly or through others.
func (k *Kustomization) ChartEntries() []tree.Pos {
	var places []tree.Pos
	for one := range reachedFrom([]*Kustomization{k}) {
		places = append(places, one.chartEntries...)
	}
	return places
}

// Uses returns the entries that name a file, directly or through others, by the file's real path.
func (k *Kustomization) Uses() map[string][]tree.Pos {
	places := map[string][]tree.Pos{}
	for one := range reachedFrom([]*Kustomization{k}) {
		for path, at := range one.namedAt {
			places[path] = append(places[path], at)
		}
	}
	return places
}

// File returns the real path of its own file.
func (k *Kustomization) File() string { return k.uses[0] }

// GeneratedFrom returns the name of the file that a generator read for the value at a position, or "". It is safe for concurrent use.
func (s *Set) GeneratedFrom(ctx context.Context, at tree.Pos) string {
	s.mu.Lock()
	file := s.generatorFiles[at.Public()]
	s.mu.Unlock()
	if file == nil {
		return ""
	}
	c, err := file.content(ctx)
	if err != nil {
		return ""
	}
	return c.name
}

// Inputs returns the files that it uses, by their paths from its folder. Of a chart's folder it has the metadata and the defaults.
func (k *Kustomization) Inputs() map[string]*load.File {
	return k.tree.Inputs(k.Dir, slices.Collect(maps.Keys(Files(k))), slices.Collect(maps.Keys(Charts(k))))
}
