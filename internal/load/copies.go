package load

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Copies returns a tree in which files of this one lie at other paths, as in an artifact that Flux assembles.
// files has the name of each original by its new, slash-separated path. A file keeps its own name in diagnostics.
func (t Tree) Copies(files map[string]string) Tree {
	c := &copies{originals: t, files: files, folders: map[string]map[string]bool{".": {}}}
	for name := range files {
		for ; name != "."; name = path.Dir(name) {
			dir := path.Dir(name)
			if c.folders[dir] == nil {
				c.folders[dir] = map[string]bool{}
			}
			c.folders[dir][path.Base(name)] = true
		}
	}
	return Tree{loader: t.loader, volume: c, origin: t.origin}
}

// Original returns where a file really lies, which differs only in a tree of copies.
func (t Tree) Original(name string) (Tree, string) {
	if c, isCopy := t.volume.(*copies); isCopy {
		if original, found := c.files[slashed(name)]; found {
			return c.originals, original
		}
	}
	return t, name
}

// copies is the volume of Tree.Copies.
type copies struct {
	originals Tree
	files     map[string]string
	// folders has the names within each.
	folders map[string]map[string]bool
}

func slashed(name string) string { return path.Clean(filepath.ToSlash(name)) }

func (c *copies) missing(name string) error {
	if !fs.ValidPath(slashed(name)) {
		return &fs.PathError{Op: "open", Path: name, Err: errOutside}
	}
	return &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (c *copies) Open(name string) (fs.File, error) {
	if original, found := c.files[slashed(name)]; found {
		return c.originals.volume.Open(original)
	}
	return nil, c.missing(name)
}

func (c *copies) Stat(name string) (fs.FileInfo, error) {
	name = slashed(name)
	if _, found := c.files[name]; found {
		return copyInfo{name: path.Base(name)}, nil
	}
	if c.folders[name] != nil {
		return copyInfo{name: path.Base(name), mode: fs.ModeDir}, nil
	}
	return nil, c.missing(name)
}

func (c *copies) ReadDir(name string) ([]fs.DirEntry, error) {
	within := c.folders[slashed(name)]
	if within == nil {
		return nil, c.missing(name)
	}
	var entries []fs.DirEntry
	for _, child := range slices.Sorted(maps.Keys(within)) {
		info, _ := c.Stat(path.Join(slashed(name), child)) // It is listed, so it is there.
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	return entries, nil
}

func (c *copies) absolute(name string) (string, error) {
	return filepath.Join(fmt.Sprintf("copies-%p", c), name), nil
}

// resolve gives a file the real path of its original, and a folder one of its own.
func (c *copies) resolve(name string) (string, error) {
	if original, found := c.files[slashed(name)]; found {
		return c.originals.volume.resolve(original)
	}
	if c.folders[slashed(name)] == nil || strings.HasPrefix(slashed(name), "../") {
		return "", c.missing(name)
	}
	return c.absolute(name)
}

// copyInfo describes a copy, or a folder of copies.
type copyInfo struct {
	name string
	mode fs.FileMode
}

func (i copyInfo) Name() string      { return i.name }
func (i copyInfo) Mode() fs.FileMode { return i.mode }
func (i copyInfo) IsDir() bool       { return i.mode.IsDir() }
func (copyInfo) Size() int64         { return 0 }
func (copyInfo) ModTime() time.Time  { return time.Time{} }
func (copyInfo) Sys() any            { return nil }
