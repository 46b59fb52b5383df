package load

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Tree is the files that another tool's input, such as a Helm chart or a kustomization, may read.
// It always has a root, and no path or link leads out of it. Its names are paths as a user types them.
// It is safe for concurrent use.
type Tree struct {
	loader *Loader
	// volume keeps to the root. origin is the same files, as the loader has them.
	volume, origin volume
	// watch is nil for most.
	watch *Watch
}

// Tree returns the files around a position. On the disk its root is the loader's, or else
// the Git top level of each path that was added, or else that path's folder.
func (l *Loader) Tree(from tree.Pos) Tree { return l.treeOf(l.volumeOf(from)) }

func (l *Loader) treeOf(origin volume) Tree {
	if d, onDisk := origin.(disk); !onDisk || d.root != "" {
		return Tree{loader: l, volume: origin, origin: origin}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.roots == nil {
		l.roots = rootsOf(l.diskPaths)
		l.roots.disk = l.disk
	}
	return Tree{loader: l, volume: l.roots, origin: origin}
}

// Stat describes a file or folder. It follows links.
func (t Tree) Stat(name string) (fs.FileInfo, error) {
	t.watch.note(name)
	info, err := t.volume.Stat(name)
	return info, cause(err)
}

// ReadDir lists a folder, in order of name.
func (t Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	t.watch.note(name)
	entries, err := fs.ReadDir(t.volume, name)
	return entries, cause(err)
}

// ReadFile returns a file of at most limit bytes. Its error completes a sentence that names the file.
func (t Tree) ReadFile(name string, limit int) ([]byte, error) {
	t.watch.note(name)
	return readData(t.volume, name, limit)
}

// RealPath returns what File.Real would be for a name, or "" where nothing is there.
func (t Tree) RealPath(name string) string {
	t.watch.note(name)
	return realPath(t.volume, name)
}

// File returns a file as text, so that it can be parsed, and so that diagnostics can show its lines.
// Its Name is another where the loader has it already, by another path.
func (t Tree) File(name string) (*File, error) {
	t, name = t.Original(name)
	f := &File{Name: name, Real: t.RealPath(name), volume: t.origin}
	f.takeStamp()
	data, err := t.ReadFile(name, parse.MaxFileSize)
	if err != nil {
		return nil, err
	}
	t.loader.mu.Lock()
	defer t.loader.mu.Unlock()
	if known := t.loader.byReal[f.Real]; known != nil && known.volume == t.origin {
		return known, nil
	}
	f.decode(data)
	t.loader.remember(f)
	return f, nil
}

// Up returns a folder and each above it, up to the root, which is last.
func (t Tree) Up(dir string) []string {
	var folders []string
	for last := ""; ; dir = filepath.Join(dir, "..") {
		resolved := t.RealPath(dir)
		if _, err := t.Stat(dir); err != nil || resolved == last {
			return folders
		}
		folders = append(folders, dir)
		last = resolved
	}
}

// RootIsAssumed reports whether the root is only the folder that was given, for lack of a set one and of a Git top level.
func (t Tree) RootIsAssumed() bool {
	r, unset := t.volume.(*roots)
	return unset && slices.ContainsFunc(r.folders, func(root disk) bool {
		_, err := root.Stat(filepath.Join(root.root, ".git"))
		return err != nil
	})
}

// IsOutside reports whether an error of a Tree is for a path that leaves the root.
func IsOutside(err error) bool { return errors.Is(err, errOutside) }

// roots is the disk, within any of several folders.
type roots struct {
	disk
	folders []disk
}

// rootsOf returns the roots of the paths that were added. A Go program that added none has the working directory.
func rootsOf(paths []string) *roots {
	r := &roots{}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		if root := (disk{root: RootOf(path)}); root.root != "" && !slices.Contains(r.folders, root) {
			r.folders = append(r.folders, root)
		}
	}
	return r
}

// RootOf returns the real path of the Git top level around a path of the disk, or else of its folder.
func RootOf(path string) string {
	dir := realPath(disk{}, path)
	info, err := disk{}.Stat(dir)
	if err != nil {
		return realPath(disk{}, ".")
	}
	if !info.IsDir() {
		dir = folderOfFile(dir)
	}
	for above := dir; ; above = filepath.Dir(above) {
		if _, err := (disk{}).Stat(filepath.Join(above, ".git")); err == nil {
			return above
		}
		if above == filepath.Dir(above) {
			return dir
		}
	}
}

// folderOfFile returns what stands for "the folder given" where a file was given:
// the working directory if that holds it, so that clusters/prod.yaml can name ../charts.
func folderOfFile(file string) string {
	if working := realPath(disk{}, "."); within(working, file) {
		return working
	}
	return filepath.Dir(file)
}

func (r *roots) confine(name string) error {
	for _, root := range r.folders {
		if root.confine(name) == nil {
			return nil
		}
	}
	return &fs.PathError{Op: "open", Path: name, Err: errOutside}
}

func (r *roots) Open(name string) (fs.File, error) {
	if err := r.confine(name); err != nil {
		return nil, err
	}
	return r.disk.Open(name)
}

func (r *roots) Stat(name string) (fs.FileInfo, error) {
	if err := r.confine(name); err != nil {
		return nil, err
	}
	return r.disk.Stat(name)
}

func (r *roots) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := r.confine(name); err != nil {
		return nil, err
	}
	return r.disk.ReadDir(name)
}
