package gitfs

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"path"
	"time"
)

// entry is a file, link or folder. It is its own fs.FileInfo.
type entry struct {
	name, object string
	mode         fs.FileMode
	size         int64
	children     []fs.DirEntry
	from         *store
	// fault says why a submodule cannot be read.
	fault error
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode | 0o444 }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

func modeOf(gitMode string) fs.FileMode {
	switch gitMode {
	case "120000":
		return fs.ModeSymlink
	case "160000":
		return fs.ModeDir
	}
	return 0
}

// add enters a path, and the folders above it.
func (f *FS) add(name string, e *entry) {
	e.name = path.Base(name)
	f.entries[name] = e
	above := path.Dir(name)
	if f.entries[above] == nil {
		f.add(above, &entry{mode: fs.ModeDir})
	}
	f.entries[above].children = append(f.entries[above].children, fs.FileInfoToDirEntry(e))
}

func (f *FS) find(name string) (*entry, error) {
	if e := f.entries[name]; e != nil {
		return e, nil
	}
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: cmp.Or(f.faultAbove(name), fs.ErrNotExist)}
}

func (f *FS) faultAbove(name string) error {
	for ; name != "."; name = path.Dir(name) {
		if e := f.entries[name]; e != nil {
			return e.fault
		}
	}
	return nil
}

// Open opens a path that has no link in it. The loader follows links itself, to keep them inside.
func (f *FS) Open(name string) (fs.File, error) {
	e, err := f.find(name)
	if err != nil {
		return nil, err
	}
	if e.fault != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: e.fault}
	}
	return &file{entry: e, of: f, unlisted: e.children}, nil
}

// Lstat describes a file, link or folder.
func (f *FS) Lstat(name string) (fs.FileInfo, error) {
	e, err := f.find(name)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// ReadLink returns where a link leads.
func (f *FS) ReadLink(name string) (string, error) {
	target, err := fs.ReadFile(f, name)
	return string(target), err
}

// file is an open entry. Git is asked for its content only when that is read.
type file struct {
	*entry
	of       *FS
	unread   *bytes.Reader
	unlisted []fs.DirEntry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.entry, nil }

func (f *file) Close() error { return nil }

func (f *file) Read(into []byte) (int, error) {
	if f.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.name, Err: fs.ErrInvalid}
	}
	if f.unread == nil {
		data, err := f.of.content(f.entry)
		if err != nil {
			return 0, &fs.PathError{Op: "read", Path: f.name, Err: err}
		}
		f.unread = bytes.NewReader(data)
	}
	return f.unread.Read(into)
}

func (f *file) ReadDir(limit int) ([]fs.DirEntry, error) {
	count := len(f.unlisted)
	if limit > 0 && count == 0 {
		return nil, io.EOF
	}
	if limit > 0 {
		count = min(count, limit)
	}
	// The caller may sort the list.
	listed := append([]fs.DirEntry{}, f.unlisted[:count]...)
	f.unlisted = f.unlisted[count:]
	return listed, nil
}
