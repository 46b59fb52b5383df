package load

import (
	"context"
	"hash/maphash"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/syntax/parse"
)

// This file is for a loader that outlives one compile, as an editor's does.

// stamp changes when what lies at a path does. That of a missing path is zero.
type stamp struct {
	mode           fs.FileMode
	size, modified int64
	// content is a hash of a folder's names, or of a file that is too young for its time to tell.
	content uint64
}

// settled is the age from which a further write surely changes a file's time. FAT keeps times to two seconds.
const settled = 3 * time.Second

var stampSeed = sync.OnceValue(maphash.MakeSeed)

func stampOf(v volume, name string) stamp {
	info, err := v.Stat(name)
	switch {
	case err != nil:
		return stamp{}
	case info.IsDir():
		entries, _ := fs.ReadDir(v, name) // One that cannot be read has no names.
		var names []byte
		for _, entry := range entries {
			names = append(names, entry.Name()+"/"...)
		}
		return stamp{mode: info.Mode(), content: maphash.Bytes(stampSeed(), names)}
	case info.Mode().IsRegular() && time.Since(info.ModTime()) < settled:
		data, _ := readAtMost(v, name, parse.MaxFileSize) // Nor has such a file any content.
		return stamp{mode: info.Mode(), content: maphash.Bytes(stampSeed(), data)}
	}
	return stamp{mode: info.Mode(), size: info.Size(), modified: info.ModTime().UnixNano()}
}

// Watch is the paths that a Tree was asked about. It is safe for concurrent use.
type Watch struct {
	volume volume
	mu     sync.Mutex
	stamps map[string]stamp
}

// Watched returns the same files, and a record of what is asked of them.
func (t Tree) Watched() (Tree, *Watch) {
	t.watch = &Watch{volume: t.volume, stamps: map[string]stamp{}}
	return t, t.watch
}

// note comes before the reading, so that a write between the two counts as a change.
func (w *Watch) note(name string) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, noted := w.stamps[name]; !noted {
		w.stamps[name] = stampOf(w.volume, name)
	}
}

// Changed reports whether any answer may now be another.
func (w *Watch) Changed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for name, noted := range w.stamps {
		if stampOf(w.volume, name) != noted {
			return true
		}
	}
	return false
}

// Editing returns a loader for paths of the disk, over which an editor's texts lie. It reads nothing until Reload.
func Editing(unsaved *Unsaved, paths ...string) *Loader {
	return &Loader{disk: disk{unsaved: unsaved}, diskPaths: paths}
}

// Reload looks at the paths again. A file with the same text stays the same File, and so keeps its trees.
// Nothing may use the loader meanwhile.
func (l *Loader) Reload(ctx context.Context) error {
	files := slices.Collect(maps.Values(l.byName))
	for i, isCurrent := range parallel.Map(files, (*File).isCurrent) {
		if f := files[i]; !isCurrent {
			delete(l.byName, f.Name)
			delete(l.byReal, f.Real)
		}
	}
	l.Paths = nil
	l.Entries = nil
	l.NativeCharts = nil
	return l.add(ctx, l.disk, l.diskPaths)
}

func (f *File) isCurrent() bool {
	if f.faults != nil {
		return false
	}
	now := stampOf(f.volume, f.Name)
	if now == f.stamp {
		return true
	}
	again := &File{Name: f.Name, volume: f.volume}
	err := again.read()
	f.stamp = again.stamp
	return err == nil && again.faults == nil && again.Text == f.Text && realPath(f.volume, f.Name) == f.Real
}

// takeStamp comes before the reading, as Watch.note does. Only an editor's files need one.
func (f *File) takeStamp() {
	if d, onDisk := f.volume.(disk); onDisk && d.unsaved != nil {
		f.stamp = stampOf(d, f.Name)
	}
}
