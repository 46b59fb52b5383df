package load

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Unsaved is the texts of an editor, which stand in for files of the disk. A text needs no file, but its folder must exist.
// The zero value has none, and it is safe for concurrent use.
type Unsaved struct {
	mu sync.Mutex
	// texts is by real path.
	texts map[string]string
}

// Set replaces all the texts. They are by absolute path.
func (u *Unsaved) Set(texts map[string]string) {
	resolved := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		resolved[resolveUnsaved(name)] = texts[name]
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.texts = resolved
}

// resolveUnsaved returns the real path of a file that need not exist.
func resolveUnsaved(name string) string {
	if resolved := realPath(disk{}, name); resolved != "" {
		return resolved
	}
	return filepath.Join(realPath(disk{}, filepath.Dir(name)), filepath.Base(name))
}

func (u *Unsaved) all() map[string]string {
	if u == nil {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.texts
}

// file returns the text that stands in for a file, or nil.
func (u *Unsaved) file(name string) *unsavedFile {
	texts := u.all()
	if len(texts) == 0 {
		return nil
	}
	// Following a path's links is slow. Few files need it: those that are a link, or have the name of a text.
	base := filepath.Base(name)
	mayBe := false
	for path := range texts {
		mayBe = mayBe || filepath.Base(path) == base
	}
	if !mayBe && !isLink(name) {
		return nil
	}
	text, found := texts[resolveUnsaved(name)]
	if !found {
		return nil
	}
	return &unsavedFile{Reader: strings.NewReader(text), name: base}
}

func isLink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// addTo returns a folder's entries with the texts that have no file yet.
func (u *Unsaved) addTo(entries []fs.DirEntry, dir string) []fs.DirEntry {
	texts := u.all()
	if len(texts) == 0 {
		return entries
	}
	folder := realPath(disk{}, dir)
	for path, text := range texts {
		if name := filepath.Base(path); filepath.Dir(path) == folder && holds(entries, name) == nil {
			entries = append(entries, fs.FileInfoToDirEntry(&unsavedFile{Reader: strings.NewReader(text), name: name}))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// unsavedFile is a text as an open file, and as its description.
type unsavedFile struct {
	*strings.Reader
	name string
}

func (f *unsavedFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f *unsavedFile) Close() error               { return nil }
func (f *unsavedFile) Name() string               { return f.name }
func (f *unsavedFile) Mode() fs.FileMode          { return 0o644 }
func (f *unsavedFile) ModTime() time.Time         { return time.Now() }
func (f *unsavedFile) IsDir() bool                { return false }
func (f *unsavedFile) Sys() any                   { return nil }
