package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file reads data: files that documents name, and that are not read as documents themselves.
// Its errors complete a sentence that names the file.

// Beside returns a path that was written in a file, from that file's folder.
// In a Go program, or with no position, it is from the working directory.
func Beside(at tree.Pos, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) || at.InGo() {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(at.File), path)
}

// ReadData returns a file of at most limit bytes, whose path was written at from.
func (l *Loader) ReadData(from tree.Pos, path string, limit int) ([]byte, error) {
	return readData(l.volumeOf(from), Beside(from, path), limit)
}

// RealPath returns what File.Real would be for a path that was written at from, or "" where nothing is there.
func (l *Loader) RealPath(from tree.Pos, path string) string {
	return realPath(l.volumeOf(from), Beside(from, path))
}

// Folder is the folder in which a file was found.
type Folder struct {
	volume volume
	name   string
}

// Folder returns the folder of the entry's path. That of a stream has nothing in it.
func (e Entry) Folder() Folder { return Folder{e.volume, e.folder} }

// Name returns the folder as the user would type it. That of a stream is empty.
func (f Folder) Name() string { return f.name }

// RealPath returns what File.Real would be for a slash-separated path from the folder, or "" where nothing is there.
func (f Folder) RealPath(path string) string {
	if f.name == "" {
		return ""
	}
	return realPath(f.volume, filepath.Join(f.name, filepath.FromSlash(path)))
}

// ReadFile returns a file of a chart's folder. Neither the path nor a link may lead out of the folder.
func (f Folder) ReadFile(path string) ([]byte, error) {
	if f.name == "" {
		return nil, errors.New("the chart has no folder")
	}
	target := f.RealPath(path)
	if !filepath.IsLocal(filepath.FromSlash(path)) || target != "" && !within(f.RealPath("."), target) {
		return nil, errors.New("it is outside the chart's folder")
	}
	return readData(f.volume, filepath.Join(f.name, filepath.FromSlash(path)), parse.MaxFileSize)
}

// FirstWithin returns the first of the files that lies below a folder of the disk, or nil.
func FirstWithin(dir string, files []*File) *File {
	folder := realPath(disk{}, dir)
	for _, f := range files {
		if folder != "" && filepath.IsAbs(f.Real) && within(folder, f.Real) {
			return f
		}
	}
	return nil
}

func realPath(v volume, name string) string {
	resolved, err := v.resolve(name)
	if err != nil {
		return ""
	}
	return resolved
}

func readData(v volume, name string, limit int) ([]byte, error) {
	info, err := v.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("there is no such file")
	case err != nil:
		return nil, cause(err)
	case !info.Mode().IsRegular():
		// Opening a pipe would wait for ever.
		return nil, errors.New("it is not a file")
	}
	data, err := readAtMost(v, name, limit)
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return data, cause(err)
}

// readAtMost returns a file's content, or the first limit+1 bytes of a larger one.
func readAtMost(v volume, name string, limit int) ([]byte, error) {
	file, err := v.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		data.Grow(int(min(info.Size(), int64(limit))) + bytes.MinRead)
	}
	_, err = data.ReadFrom(io.LimitReader(file, int64(limit)+1))
	return data.Bytes(), err
}
