package load

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/slipway/slipway/internal/load/gitfs"
)

// Top returns the top of the repository that holds a folder: the nearest with a .git, or else the root.
func (t Tree) Top(dir string) (top string, hasGit bool) {
	top = dir
	for _, top = range t.Up(dir) {
		if _, err := t.Stat(filepath.Join(top, ".git")); err == nil {
			return top, true
		}
	}
	return top, false
}

// Remotes returns the addresses of the Git remotes of the repository around a folder. Only the disk has any.
func (t Tree) Remotes(ctx context.Context, dir string) []string {
	if _, onDisk := t.origin.(disk); !onDisk {
		return nil
	}
	return gitfs.Remotes(ctx, dir)
}

// Remotes returns those of every path that was added from the disk.
func (l *Loader) Remotes(ctx context.Context) []string {
	var addresses []string
	if len(l.diskPaths) > 0 {
		for _, root := range rootsOf(l.diskPaths).folders {
			addresses = append(addresses, gitfs.Remotes(ctx, root.root)...)
		}
	}
	return addresses
}

// Has reports whether a position's file is one that was read, and not another tool's output.
func (l *Loader) Has(name string) bool { return l.named(name) != nil }

// Inputs returns files, and the metadata and defaults of charts, by their slash-separated paths from a folder. Both lists have real paths.
func (t Tree) Inputs(dir string, files, charts []string) map[string]*File {
	paths := slices.Clone(files)
	for _, chart := range charts {
		paths = append(paths, filepath.Join(chart, "Chart.yaml"), filepath.Join(chart, "values.yaml"))
	}
	inputs := map[string]*File{}
	start := t.RealPath(dir)
	for _, path := range paths {
		way, err := filepath.Rel(start, path)
		if err != nil {
			continue
		}
		if file, err := t.File(filepath.Join(dir, way)); err == nil {
			inputs[filepath.ToSlash(way)] = file
		}
	}
	return inputs
}
