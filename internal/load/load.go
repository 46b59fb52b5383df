// Package load is the only reader of input. It finds files on the disk or in any fs.FS,
// keeps within the root and the limits, and reads and parses each file once.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Entry is a place where a file was found. Links can put one file in several.
type Entry struct {
	// Path is absolute, with links as they were followed. A stream has a folder of its own.
	Path string
	// Named says that it was given by itself, and not found in a folder.
	Named bool
	*File

	// folder is that of Path, as the user would type it. It is empty for a stream.
	folder string
}

// Chart is a native Helm chart that was found among the input.
type Chart struct {
	// Path is its folder or archive, as the user would type it.
	Path string
	Tree func() Tree
}

// Loader holds the input of a run. The zero value is empty and ready.
// Once nothing more is added, it is safe for concurrent use.
type Loader struct {
	// Paths are those that were added, and Entries the files that they hold.
	Paths   []string
	Entries []Entry

	// NativeCharts are the folders and archives of the Helm charts that they hold.
	NativeCharts []Chart

	disk disk
	// diskPaths are the Paths on the disk, and roots is theirs once a Tree has needed it.
	diskPaths []string
	roots     *roots
	// home is the volume of the paths that were added last. earlier is that of a commit, which then stands for the disk.
	home, earlier volume

	mu     sync.Mutex
	byReal map[string]*File
	byName map[string]*File
}

// SetRoot keeps all reading from the disk within a folder, links included.
func (l *Loader) SetRoot(dir string) error {
	if len(l.Paths) > 0 {
		return errors.New("the root must be set before anything is loaded")
	}
	root, err := disk{}.resolve(dir)
	if err != nil {
		return fmt.Errorf("cannot use %s as the root: %w", dir, cause(err))
	}
	if info, err := fs.Stat(disk{}, root); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot use %s as the root: it is not a folder", dir)
	}
	l.disk = disk{root: root}
	return nil
}

// Add reads files and folders from the disk.
func (l *Loader) Add(paths ...string) error {
	l.diskPaths = append(l.diskPaths, paths...)
	l.roots = nil
	return l.add(context.Background(), l.disk, paths)
}

// AddFS is Add for paths in a file system. Nothing that its files name can lie outside it.
func (l *Loader) AddFS(fsys fs.FS, paths ...string) error {
	return l.add(context.Background(), &mounted{fsys}, paths)
}

func (l *Loader) add(ctx context.Context, v volume, paths []string) error {
	l.Paths = append(l.Paths, paths...)
	l.home = v
	found, err := walk(ctx, v, Recursive, paths)
	if err != nil {
		return err
	}
	for _, path := range found.charts {
		l.NativeCharts = append(l.NativeCharts, Chart{Path: path, Tree: func() Tree { return l.treeOf(v) }})
	}
	entries, err := l.read(ctx, v, found.files)
	l.Entries = append(l.Entries, entries...)
	return err
}

// AddStream reads a stream, such as standard input.
func (l *Loader) AddStream(name string, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, parse.MaxFileSize+1))
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	f := &File{Name: name, volume: l.disk}
	f.decode(data)
	l.remember(f)
	folder := fmt.Sprint("stream-", len(l.Entries))
	l.Paths = append(l.Paths, name)
	l.Entries = append(l.Entries, Entry{Path: filepath.Join(folder, "input.yaml"), Named: true, File: f})
	return nil
}

// Depth says whether the folders within a folder are read.
type Depth bool

// The depths.
const (
	Flat      Depth = false
	Recursive Depth = true
)

// Open reads a file or folder whose path was written at from, without adding it to Entries.
func (l *Loader) Open(ctx context.Context, from tree.Pos, path string, depth Depth) ([]Entry, error) {
	v := l.volumeOf(from)
	found, err := walk(ctx, v, depth, []string{Beside(from, path)})
	if err != nil {
		return nil, err
	}
	return l.read(ctx, v, found.files)
}

// OpenFile reads one file that the user named, from the working directory, without adding it to Entries.
func (l *Loader) OpenFile(ctx context.Context, path string) (*File, error) {
	entries, err := l.Open(ctx, tree.Pos{}, path, Flat)
	if err != nil {
		return nil, err
	}
	if len(entries) != 1 || !entries[0].Named {
		return nil, fmt.Errorf("cannot read %s: it is not a file", path)
	}
	return entries[0].File, nil
}

// volumeOf returns the volume on which the paths that are written at a position lie.
func (l *Loader) volumeOf(at tree.Pos) volume {
	if f := l.named(at.File); f != nil {
		return f.volume
	}
	if l.earlier != nil {
		return l.earlier
	}
	return l.disk
}

func (l *Loader) named(name string) *File {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byName[name]
}

func (l *Loader) remember(f *File) {
	if l.byName == nil {
		l.byName = map[string]*File{}
		l.byReal = map[string]*File{}
	}
	l.byName[f.Name] = f
	l.byReal[f.Real] = f
}

func (l *Loader) read(ctx context.Context, v volume, places []place) ([]Entry, error) {
	// A file is known by the path that reaches it directly, where there is one.
	slices.SortStableFunc(places, func(a, b place) int { return a.links - b.links })

	l.mu.Lock()
	defer l.mu.Unlock()
	fresh, err := l.readFresh(ctx, v, places)
	if err != nil {
		return nil, err
	}
	for _, f := range fresh {
		if l.byReal[f.Real] == nil {
			l.remember(f)
		}
	}
	entries := make([]Entry, len(places))
	for i, at := range places {
		entries[i] = Entry{Path: at.abs, Named: at.named, File: l.byReal[at.real], folder: filepath.Dir(at.name)}
	}
	return entries, nil
}

// readFresh reads the files that have not been read from this volume yet.
func (l *Loader) readFresh(ctx context.Context, v volume, places []place) ([]*File, error) {
	var fresh []*File
	seen := map[string]bool{}
	for _, at := range places {
		known := l.byReal[at.real]
		if !seen[at.real] && (known == nil || known.volume != v) {
			fresh = append(fresh, &File{Name: at.name, Real: at.real, volume: v, faults: at.unread})
		}
		seen[at.real] = true
	}
	failures := parallel.Map(fresh, func(f *File) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return f.read()
	})
	if err := cmp.Or(ctx.Err(), errors.Join(failures...)); err != nil {
		return nil, err
	}
	// Positions know a file by its name alone, so one name cannot stand for two texts.
	for _, f := range fresh {
		if other := l.byName[f.Name]; other != nil && other.Real != "" && other.volume != v && other.Text != f.Text {
			return nil, fmt.Errorf("%s is loaded already, from another file system and with other content", f.Name)
		}
	}
	return fresh, nil
}

// Line returns a line of a file for a diagnostic's excerpt, or "", and the words that were masked in it.
func (l *Loader) Line(name string, number int) (shown string, masked []string) {
	f := l.named(name)
	if f == nil {
		return "", nil
	}
	return f.line(number)
}
