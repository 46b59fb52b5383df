package load

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Commit is a folder of the disk as it was in a commit.
type Commit struct {
	// Top is the folder, as Loader.Top gives it, and Files is what the commit has there.
	Top   string
	Files fs.FS
	// Shared are the slash-separated paths from Top, of files and folders, that Git does not keep. Both revisions read them from the disk.
	Shared []string
	// Named are files and folders that the user named beside the input. Those that the commit lacks are read from the disk.
	Named []string
}

// Top returns the one folder that holds all that was added from the disk: the root, or else the Git top level.
func (l *Loader) Top() (string, error) {
	if len(l.diskPaths) != len(l.Paths) {
		return "", errors.New("only files and folders of the disk have revisions")
	}
	if l.disk.root != "" {
		return l.disk.root, nil
	}
	folders := rootsOf(l.diskPaths).folders
	if len(folders) != 1 {
		return "", errors.New("the paths are not in one Git repository")
	}
	return folders[0].root, nil
}

// Root returns the root that was set, or "".
func (l *Loader) Root() string { return l.disk.root }

// FromTop returns the slash-separated path of a file or folder from a top, or "" if it lies outside.
func FromTop(top, name string) string {
	way, err := (&revision{top: top, working: realPath(disk{}, ".")}).fromTop(name)
	if err != nil {
		return ""
	}
	return way
}

// AddCommit is Add for paths as they were in a commit, under the names that they have on the disk. It passes over those that the commit lacks.
func (l *Loader) AddCommit(c Commit, paths ...string) error {
	v := &revision{commit: &mounted{c.Files}, top: c.Top, working: realPath(disk{}, "."), shared: map[string]bool{".git": true}, sharedIn: map[string][]string{}}
	for _, name := range c.Shared {
		v.shared[name] = true
		v.sharedIn[path.Dir(name)] = append(v.sharedIn[path.Dir(name)], path.Base(name))
	}
	for _, name := range c.Named {
		if _, err := v.Stat(name); err != nil {
			v.named = append(v.named, filepath.Clean(name))
		}
	}
	l.earlier = v
	missing := func(name string) bool {
		_, err := v.Stat(name)
		return errors.Is(err, fs.ErrNotExist)
	}
	return l.add(context.Background(), v, slices.DeleteFunc(slices.Clone(paths), missing))
}

// Home returns the files around the paths that were added last.
func (l *Loader) Home() Tree {
	if l.home == nil {
		return l.treeOf(l.disk)
	}
	return l.treeOf(l.home)
}

// Text returns a file that has been read, or "".
func (l *Loader) Text(name string) string {
	if f := l.named(name); f != nil {
		return f.Text
	}
	return ""
}

// revision is the volume of a Commit.
type revision struct {
	commit *mounted
	// top and working are real paths of the disk.
	top, working string
	shared       map[string]bool
	// sharedIn lists the names of the shared paths in each folder.
	sharedIn map[string][]string
	named    []string
}

func (r *revision) fromTop(name string) (string, error) {
	full := name
	if !filepath.IsAbs(name) {
		full = filepath.Join(r.working, name)
	}
	// The path may reach the repository by a link.
	for rest := ""; !within(r.top, full) && full != filepath.Dir(full); full = filepath.Dir(full) {
		if resolved := realPath(disk{}, full); resolved != "" {
			full = filepath.Join(resolved, rest)
			break
		}
		rest = filepath.Join(filepath.Base(full), rest)
	}
	if !within(r.top, full) {
		return "", &fs.PathError{Op: "open", Path: name, Err: errOutside}
	}
	way, err := filepath.Rel(r.top, full)
	return filepath.ToSlash(way), err
}

// find returns the volume that has a name, and its name there.
func (r *revision) find(name string) (volume, string, error) {
	if slices.ContainsFunc(r.named, func(named string) bool { return within(named, name) }) {
		return disk{}, name, nil
	}
	way, err := r.fromTop(name)
	if err != nil {
		return nil, "", err
	}
	today := disk{root: r.top}
	onDisk := filepath.Join(r.top, filepath.FromSlash(way))
	// A vendored archive is named by its digest, so the disk's is right for any revision. A commit may hold only Git LFS's pointer.
	if strings.HasSuffix("/"+path.Dir(way), "/.slipway/charts") {
		if _, err := today.Stat(onDisk); err == nil {
			return today, onDisk, nil
		}
	}
	for above := way; above != "."; above = path.Dir(above) {
		if r.shared[above] {
			return today, onDisk, nil
		}
	}
	return r.commit, way, nil
}

func (r *revision) Open(name string) (fs.File, error) {
	v, there, err := r.find(name)
	if err != nil {
		return nil, err
	}
	return v.Open(there)
}

func (r *revision) Stat(name string) (fs.FileInfo, error) {
	v, there, err := r.find(name)
	if err != nil {
		return nil, err
	}
	return v.Stat(there)
}

// ReadDir lists a folder of the commit with its shared paths.
func (r *revision) ReadDir(name string) ([]fs.DirEntry, error) {
	v, there, err := r.find(name)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(v, there)
	if err != nil || v != volume(r.commit) {
		return entries, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return r.shared[path.Join(there, e.Name())] })
	for _, base := range r.sharedIn[there] {
		if info, err := r.Stat(filepath.Join(name, base)); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (r *revision) absolute(name string) (string, error) { return filepath.Abs(name) }

// resolve gives the paths of the disk, so that a commit's files and shared ones can be compared.
func (r *revision) resolve(name string) (string, error) {
	v, there, err := r.find(name)
	if err != nil {
		return "", err
	}
	if v != volume(r.commit) {
		return v.resolve(there)
	}
	target, err := r.commit.follow(there)
	return filepath.Join(r.top, filepath.FromSlash(target)), err
}
