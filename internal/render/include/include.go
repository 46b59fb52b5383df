// Package include gives the objects that reach a cluster by other means than its releases:
// the files, folders, kustomize roots and entries of its includes. They are checked, and never written.
package include

import (
	"context"
	"errors"
	"slices"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Sources is what clusters include. Many may include the same, so each file and root is checked once.
// Once nothing more is opened, it is safe for concurrent use.
type Sources struct {
	Loader         *load.Loader
	Kustomizations *kustomize.Set
	Follower       *entry.Follower
	// InChart reports whether a file is part of one of Slipway's charts, and so no manifest.
	InChart func(*load.File) bool

	// byPath is by the path from the working directory.
	byPath map[string]*target

	read     memo.Map[part, *entry.Part]
	checked  memo.Map[part, *Checked]
	followed memo.Map[string, *entry.Followed]
	// definitions has each CRD that has been checked. Those are large, and roots share them.
	definitions memo.Map[*tree.Node, *Checked]
}

// target is what is at one path.
type target struct {
	files []*load.File
	roots []*kustomize.Kustomization
	// unlisted are the patches that none of the roots uses.
	unlisted []load.Entry
	// unread says why there is nothing, and ignored that Git ignores what is missing.
	unread  error
	ignored bool
}

// part is a file, or a root as it is built for a version.
type part struct {
	file *load.File
	root *kustomize.Kustomization
	opts kustomize.Options
}

// Checked is objects that have each been checked on their own.
type Checked struct {
	manifest.Set
	Silences []report.Silence
	// Log has their findings, for the caller to absorb.
	Log *report.Log
}

// Open finds the files and roots at the paths, which are as clusters spell them. It builds nothing yet.
func (s *Sources) Open(ctx context.Context, paths []shape.At[string]) {
	if s.byPath == nil {
		s.byPath = map[string]*target{}
	}
	for _, path := range paths {
		name := load.Beside(path.Pos, path.Value)
		if s.byPath[name] == nil {
			s.byPath[name] = s.open(ctx, path, name)
		}
	}
}

func (s *Sources) open(ctx context.Context, path shape.At[string], name string) *target {
	files := s.Loader.Tree(path.Pos)
	info, err := files.Stat(name)
	if err != nil {
		return &target{unread: err, ignored: !load.IsOutside(err) && files.Ignored(name)}
	}
	if info.IsDir() {
		if k := s.Kustomizations.Open(ctx, files, name); k != nil {
			return rootTarget(k)
		}
	}
	entries, err := s.Loader.Open(ctx, path.Pos, path.Value, load.Recursive)
	if err != nil {
		return &target{unread: err}
	}
	for _, e := range entries {
		if _, err := files.Stat(e.Name); load.IsOutside(err) {
			return &target{unread: errors.New("a link in it leads outside the root")}
		}
	}
	found := s.Kustomizations.Find(ctx, entries)
	if !info.IsDir() && len(found) > 0 {
		return rootTarget(found[0])
	}
	t := &target{roots: kustomize.Roots(found, nil), unlisted: kustomize.Unlisted(ctx, found, entries)}
	used := kustomize.Files(found...)
	isGitOps := slices.ContainsFunc(entries, func(e load.Entry) bool { return apply.MentionsGroup(e.Text) })
	for _, e := range t.unlisted {
		used[e.Real] = true
	}
	for _, e := range entries {
		if !used[e.Real] && !s.InChart(e.File) && (e.Named || e.MentionsHeader() && (!isGitOps || entry.IsManifest(ctx, e))) {
			t.files = append(t.files, e.File)
		}
	}
	if len(t.files) == 0 && len(t.roots) == 0 {
		t.unread = errors.New("it holds no manifest and no kustomization")
	}
	return t
}

func rootTarget(k *kustomize.Kustomization) *target {
	if k.IsComponent() {
		return &target{unread: errors.New("it is a Component, which only a kustomization can take")}
	}
	return &target{roots: []*kustomize.Kustomization{k}}
}

// Roots returns all that were opened, in no order.
func (s *Sources) Roots() []*kustomize.Kustomization {
	var roots []*kustomize.Kustomization
	for _, t := range s.byPath {
		roots = append(roots, t.roots...)
	}
	return roots
}

// Files returns the real paths of all files that were opened, and of all that the roots use.
func (s *Sources) Files() map[string]bool {
	files := kustomize.Files(s.Roots()...)
	for _, t := range s.byPath {
		for _, f := range t.files {
			files[f.Real] = true
		}
	}
	return files
}

// Included is what a cluster's includes come to.
type Included struct {
	manifest.Set
	Silences []report.Silence
	// Applied has the same objects by what applies them, or is nil where Flux and Argo CD have no part.
	// Elsewhere are the other clusters that those apply to, which have not been absorbed.
	Applied   *entry.Cluster
	Elsewhere []*entry.Cluster
}

// Objects returns those at the paths of a named cluster, which have been opened. What two paths share is there once.
func (s *Sources) Objects(ctx context.Context, name string, paths []shape.At[string], kubernetes version.Target, log *report.Log) Included {
	var all Included
	for _, path := range paths {
		t := s.byPath[load.Beside(path.Pos, path.Value)]
		all.Incomplete = all.Incomplete || t.unread != nil
		if t.ignored {
			log.Unchecked(path.Pos, path.Value, "it is not there, and Git ignores it", "create the files that Git ignores")
		} else if t.unread != nil {
			log.Error(code.Invalid, path.Pos, "cannot include %s: %v", path.Value, t.unread).Hint("a path starts from the folder of the file that has it")
		}
		for _, patch := range t.unlisted {
			kustomize.LogUnlisted(patch, log)
		}
	}
	if followed := s.Follow(ctx, paths, kubernetes); followed != nil {
		all.Applied, all.Elsewhere = pick(followed.Check(ctx, name), name)
		log.Absorb(all.Applied.Log)
		all.Objects = all.Applied.Objects()
		all.Incomplete = all.Incomplete || all.Applied.Incomplete
		all.Silences = all.Applied.Silences
		return all
	}
	for _, checked := range parallel.Map(s.partsAt(paths, kubernetes), func(p part) *Checked { return s.check(ctx, p) }) {
		log.Absorb(checked.Log)
		all.Objects = append(all.Objects, checked.Objects...)
		all.Incomplete = all.Incomplete || checked.Incomplete
		all.Silences = append(all.Silences, checked.Silences...)
	}
	return all
}

func (s *Sources) partsAt(paths []shape.At[string], kubernetes version.Target) []part {
	var parts []part
	seen := map[part]bool{}
	add := func(p part) {
		if !seen[p] {
			seen[p] = true
			parts = append(parts, p)
		}
	}
	for _, path := range paths {
		t := s.byPath[load.Beside(path.Pos, path.Value)]
		for _, f := range t.files {
			add(part{file: f})
		}
		for _, root := range t.roots {
			add(part{root: root, opts: root.Relevant(kustomize.Options{Kubernetes: kubernetes})})
		}
	}
	return parts
}

func (s *Sources) documents(ctx context.Context, p part) *entry.Part {
	return s.read.Get(p, func() *entry.Part {
		if p.root != nil {
			return entry.OfRoot(ctx, p.root, p.opts)
		}
		return entry.OfFile(ctx, p.file)
	})
}

func (s *Sources) check(ctx context.Context, p part) *Checked {
	return s.checked.Get(p, func() *Checked { return s.checkPart(ctx, s.documents(ctx, p), p.root) })
}

// Root builds a root, and checks each of its objects.
func (s *Sources) Root(ctx context.Context, root *kustomize.Kustomization, opts kustomize.Options) *Checked {
	return s.checkPart(ctx, entry.OfRoot(ctx, root, opts), root)
}

// checkPart checks the objects of a file, or of a root.
func (s *Sources) checkPart(ctx context.Context, p *entry.Part, root *kustomize.Kustomization) *Checked {
	checked := &Checked{Silences: p.Silences, Log: report.New()}
	checked.Log.Absorb(p.Log)
	log := checked.Log
	if root != nil {
		log = root.Noting(log)
	}
	checked.Incomplete = p.Incomplete
	for _, set := range parallel.Map(p.Documents, func(n *tree.Node) manifest.Set { return s.checkObject(ctx, n, log) }) {
		checked.Objects = append(checked.Objects, set.Objects...)
		checked.Incomplete = checked.Incomplete || set.Incomplete
	}
	return checked
}

func (s *Sources) checkObject(ctx context.Context, n *tree.Node, log *report.Log) manifest.Set {
	read := func(log *report.Log) manifest.Set {
		return manifest.Read(ctx, entry.Settled([]*tree.Node{n}, log), "default", log)
	}
	if n.Get("kind").Str() != "CustomResourceDefinition" {
		return read(log)
	}
	checked := s.definitions.Get(n, func() *Checked {
		own := report.New()
		return &Checked{Set: read(own), Log: own}
	})
	log.Absorb(checked.Log)
	return checked.Set
}
