package load

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// errOutside refuses a path that leaves the root, or a file system that was given in place of the disk.
var errOutside = errors.New("it is outside the root")

// volume is a file system whose names are paths as a user types them: they may be
// absolute, or begin with "..". It adds the two forms in which paths are compared.
type volume interface {
	fs.StatFS
	// absolute returns a path's full form, without following links.
	absolute(name string) (string, error)
	// resolve returns its full form with every link followed.
	resolve(name string) (string, error)
}

// disk is the machine's file system. With a root, which is resolved, it refuses all that lies outside.
type disk struct {
	root string
	// unsaved is nil but for an editor.
	unsaved *Unsaved
}

func (d disk) Open(name string) (fs.File, error) {
	if err := d.confine(name); err != nil {
		return nil, err
	}
	if text := d.unsaved.file(name); text != nil {
		return text, nil
	}
	return os.Open(name)
}

func (d disk) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := d.confine(name); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(name)
	return d.unsaved.addTo(entries, name), err
}

func (d disk) Stat(name string) (fs.FileInfo, error) {
	if err := d.confine(name); err != nil {
		return nil, err
	}
	if text := d.unsaved.file(name); text != nil {
		return text, nil
	}
	return os.Stat(name)
}

func (disk) absolute(name string) (string, error) { return filepath.Abs(name) }

func (d disk) resolve(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil && d.unsaved.file(name) != nil {
		return resolveUnsaved(name), nil
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	// The working directory may have been reached by a link, and ".." starts from where that leads.
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	dir, err = filepath.EvalSymlinks(dir)
	return filepath.Join(dir, resolved), err
}

// confine refuses a path outside the root. One that does not exist is judged
// by its nearest folder that does, so that the answer does not show what exists outside.
func (d disk) confine(name string) error {
	if d.root == "" {
		return nil
	}
	for existing := name; ; existing = filepath.Dir(existing) {
		resolved, err := d.resolve(existing)
		if err == nil && within(d.root, resolved) {
			return nil
		}
		if err == nil || existing == filepath.Dir(existing) {
			return &fs.PathError{Op: "open", Path: name, Err: errOutside}
		}
		// A link such as /dev/stdin can be opened, though it leads to no path.
		if _, err := os.Stat(existing); err == nil {
			return &fs.PathError{Op: "open", Path: name, Err: errOutside}
		}
	}
}

// within reports whether a path is a folder or lies below it. Both are in full form.
func within(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}

// mountPoint begins the full form of a mounted path, which no path of the disk then equals.
const mountPoint = "fs"

// maxHops bounds the links on the way to one file, as Linux does.
const maxHops = 40

// mounted is an fs.FS that a program gave. Its links may not lead out of it.
type mounted struct {
	fsys fs.FS
}

func (m *mounted) Open(name string) (fs.File, error) {
	target, err := m.follow(name)
	if err != nil {
		return nil, err
	}
	return m.fsys.Open(target)
}

func (m *mounted) Stat(name string) (fs.FileInfo, error) {
	target, err := m.follow(name)
	if err != nil {
		return nil, err
	}
	return fs.Stat(m.fsys, target)
}

func (m *mounted) absolute(name string) (string, error) { return filepath.Join(mountPoint, name), nil }

func (m *mounted) resolve(name string) (string, error) {
	target, err := m.follow(name)
	return filepath.Join(mountPoint, target), err
}

// follow returns a path without links, as fs.FS spells it.
func (m *mounted) follow(name string) (string, error) {
	fail := func(err error) (string, error) { return "", &fs.PathError{Op: "open", Path: name, Err: err} }
	done := "."
	rest := filepath.ToSlash(name)
	for hops := 0; rest != ""; {
		first, after, _ := strings.Cut(rest, "/")
		next := path.Join(done, first)
		if path.IsAbs(rest) || !fs.ValidPath(next) {
			return fail(errOutside)
		}
		info, err := fs.Lstat(m.fsys, next)
		if err != nil {
			return fail(cause(err))
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			done = next
			rest = strings.TrimLeft(after, "/")
			continue
		}
		target, err := fs.ReadLink(m.fsys, next)
		if err != nil {
			return fail(cause(err))
		}
		hops++
		if hops > maxHops {
			return fail(syscall.ELOOP)
		}
		rest = filepath.ToSlash(target) + "/" + after
	}
	return done, nil
}

// cause returns an error without the operation and path that the file system put before it.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
