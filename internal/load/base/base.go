// Package base loads the revision that a change is compared with.
package base

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/gitfs"
	"github.com/slipway/slipway/internal/syntax/parse"
)

// Base is an earlier revision of what a loader holds. The caller closes it.
type Base struct {
	Files *load.Loader
	// Label goes before the names of its files.
	Label string
	// Unchecked lists what it lacks.
	Unchecked []diag.Unchecked
	// IsBeside says that it is a folder of today's own Git repository, so that each of the two may stand for a whole one.
	IsBeside bool
	io.Closer
}

// InDir loads a folder or file that is the earlier state of the one path of today. It is its own root.
func InDir(today *load.Loader, dir string) (*Base, error) {
	if len(today.Paths) != 1 {
		return nil, errors.New("--base-dir is the earlier state of one PATH, so it needs just one")
	}
	b := &Base{Files: &load.Loader{}, Closer: io.NopCloser(nil)}
	if root := today.Root(); root != "" {
		// A base outside the root has been named by the user, and keeps to itself.
		if load.FromTop(root, dir) == "" {
			root = dir
		}
		if err := b.Files.SetRoot(root); err != nil {
			return nil, err
		}
	}
	if err := b.Files.Add(dir); err != nil {
		return nil, err
	}
	own, errOwn := b.Files.Top()
	other, errOther := today.Top()
	b.IsBeside = errOwn == nil && errOther == nil && own == other
	return b, nil
}

// InGit loads the paths of today as they were where HEAD left a revision. named are further files that options name.
func InGit(ctx context.Context, today *load.Loader, revision string, named []string) (*Base, error) {
	top, err := today.Top()
	if err != nil {
		return nil, fmt.Errorf("%w; name a folder with --base-dir", err)
	}
	commit, err := gitfs.Fork(ctx, top, revision)
	if err != nil {
		return nil, err
	}
	files, err := gitfs.Open(ctx, top, commit)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, e := range today.Entries {
		texts = append(texts, e.Text)
	}
	files.Offer(texts)
	b := &Base{Files: &load.Loader{}, Label: commit[:8] + ":", Closer: files}
	if err := b.load(ctx, today, source{top, commit, files}, named); err != nil {
		return nil, errors.Join(fmt.Errorf("in the base, %s: %w", commit[:8], err), files.Close())
	}
	return b, nil
}

// source is a folder in a commit.
type source struct {
	top, commit string
	files       *gitfs.FS
}

func (b *Base) load(ctx context.Context, today *load.Loader, from source, named []string) error {
	unkept, err := from.files.Unkept(ctx, from.top)
	if err != nil {
		return err
	}
	shared := slices.DeleteFunc(unkept, func(name string) bool { return from.isOutdatedDependency(today, name) })
	var paths []string
	for _, name := range today.Paths {
		former, err := from.formerName(ctx, name)
		if err != nil {
			return err
		}
		paths = append(paths, former)
	}
	for _, name := range from.files.Unread {
		if _, err := today.Home().Stat(filepath.Join(from.top, name)); errors.Is(err, fs.ErrNotExist) {
			b.Unchecked = append(b.Unchecked, diag.Unchecked{
				What: "submodule " + name, Why: "only the base has it", Remedy: "check the base out, and name it with --base-dir", File: b.Label + ".gitmodules", Line: 1,
			})
		}
	}
	return b.Files.AddCommit(load.Commit{Top: from.top, Files: from.files, Shared: shared, Named: named}, paths...)
}

// formerName returns the name that a path had in the commit.
func (s source) formerName(ctx context.Context, name string) (string, error) {
	way := load.FromTop(s.top, name)
	if _, err := fs.Lstat(s.files, way); err == nil || way == "" {
		return name, nil
	}
	former, err := gitfs.FormerName(ctx, s.top, s.commit, way)
	if former == "" {
		return name, err
	}
	detour, err := filepath.Rel(way, former)
	return filepath.Join(name, detour), err
}

// isOutdatedDependency reports whether an ignored path is what helm dependency build left for other dependencies than the commit's chart has.
func (s source) isOutdatedDependency(today *load.Loader, name string) bool {
	if path.Base(name) != "charts" {
		name = path.Dir(name)
	}
	if path.Base(name) != "charts" {
		return false
	}
	differs := func(file string, part func([]byte) []byte) bool {
		file = path.Join(path.Dir(name), file)
		before, errOld := fs.ReadFile(s.files, file)
		after, errNew := today.Home().ReadFile(filepath.Join(s.top, filepath.FromSlash(file)), parse.MaxFileSize)
		return errOld == nil && errNew == nil && !bytes.Equal(part(before), part(after))
	}
	return differs("Chart.yaml", dependencies) || differs("Chart.lock", dependencies)
}

// dependencies returns those of a Chart.yaml or Chart.lock in one spelling.
func dependencies(data []byte) []byte {
	var chart struct {
		Dependencies []struct{ Name, Version, Repository string }
	}
	if err := yaml.Unmarshal(data, &chart); err != nil {
		return data
	}
	return fmt.Append(nil, chart.Dependencies)
}
