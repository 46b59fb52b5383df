package lock

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// VendorRemedy is that of a chart which is not at hand.
const VendorRemedy = "run slipway vendor"

// Archive is a vendored chart. Version is the one that was got, and Data has the Digest. Nobody may change Data.
type Archive struct {
	Path, Version, Digest string
	Data                  []byte
}

// Want is a chart that the input asks for.
type Want struct {
	Ref
	// Lock is the path, in Files, of the nearest lock or of a new one. It is empty for a place outside the root.
	Lock  string
	Files load.Tree
	Pos   tree.Pos
}

// Finder finds the vendored charts of one compile. It is safe for concurrent use.
type Finder struct {
	nearest  memo.Map[place, string]
	locks    memo.Map[place, lockFile]
	archives memo.Map[place, stored]

	mu     sync.Mutex
	wanted map[Want]bool
}

type place struct {
	files load.Tree
	path  string
}

type lockFile struct {
	entries Entries
	faults  *report.Log
}

// stored is what lies where an archive should.
type stored struct {
	missing bool
	err     error
	data    []byte
	digest  string
}

// NewFinder returns a Finder that has read nothing.
func NewFinder() *Finder { return &Finder{wanted: map[Want]bool{}} }

// Find returns the archive of a chart that a file in dir asks for at a position.
// It returns nil after it has logged the chart as unchecked, or an error.
func (f *Finder) Find(files load.Tree, dir string, ref Ref, at tree.Pos, log *report.Log) *Archive {
	path, lock := f.want(files, dir, ref, at)
	entry, locked := lock.entries[ref.clean()]
	what := "chart " + ref.String()
	switch {
	case !ref.CanBeVendored():
		log.Unchecked(at, what, "only a plugin of Helm can download it", "give the release manifests")
		return nil
	case lock.faults.Failed():
		log.Absorb(lock.faults)
		log.Unchecked(at, what, path+" cannot be read", "repair the lock")
		return nil
	case lock.entries == nil:
		log.Unchecked(at, what, "it is not vendored", VendorRemedy)
		return nil
	case !locked:
		log.Warn(code.NotVendored, at, "%s is not in %s, so it is not checked", what, path).Hint(VendorRemedy)
		log.Unchecked(at, what, "it is not vendored", VendorRemedy)
		return nil
	}

	name := ArchivePath(path, entry.Digest)
	found := f.archives.Get(place{files, name}, func() stored { return readArchive(files, name) })
	switch {
	case found.missing:
		log.Unchecked(at, what, "it is locked, but its archive is not on this machine", VendorRemedy)
		return nil
	case found.err != nil:
		log.Error(code.LockDigest, entry.Pos, "cannot read %s, the archive of %s: %v", name, what, found.err).
			Hint("delete it, and run slipway vendor")
	case found.digest != entry.Digest:
		log.Error(code.LockDigest, entry.Pos, "the archive of %s is not the one that was locked: %s has changed", what, name).
			Hint("run slipway vendor to download it again; if Git LFS stores it, run git lfs pull")
	default:
		return &Archive{Path: name, Version: entry.Version, Digest: entry.Digest, Data: found.data}
	}
	log.Unchecked(at, what, "its archive is damaged", VendorRemedy)
	return nil
}

// Version returns the version that a chart is locked to, or "". It needs no archive, so that
// a build gives the same output with and without them. The chart counts as wanted, and a damaged lock is logged.
func (f *Finder) Version(files load.Tree, dir string, ref Ref, at tree.Pos, log *report.Log) string {
	_, lock := f.want(files, dir, ref, at)
	log.Absorb(lock.faults)
	return lock.entries[ref.clean()].Version
}

// Pin is Version for a chart that is not rendered, and so is never given to Find. It warns where a lock lacks the chart.
func (f *Finder) Pin(files load.Tree, dir string, ref Ref, at tree.Pos, log *report.Log) string {
	path, lock := f.want(files, dir, ref, at)
	if _, locked := lock.entries[ref.clean()]; !locked && lock.entries != nil && ref.CanBeVendored() {
		log.Warn(code.NotVendored, at, "chart %s is not in %s, so its version is not locked", ref, path).Hint(VendorRemedy)
	}
	return f.Version(files, dir, ref, at, log)
}

// want records that a chart is asked for, and returns its lock.
func (f *Finder) want(files load.Tree, dir string, ref Ref, at tree.Pos) (string, lockFile) {
	path := f.nearest.Get(place{files, dir}, func() string { return Nearest(files, dir) })
	at.Via = nil
	f.mu.Lock()
	f.wanted[Want{Ref: ref.clean(), Lock: path, Files: files, Pos: at}] = true
	f.mu.Unlock()
	if path == "" {
		return "", lockFile{}
	}
	return path, f.locks.Get(place{files, path}, func() lockFile {
		faults := report.New()
		return lockFile{entries: Read(files, path, faults), faults: faults}
	})
}

// Wanted returns every chart that was asked for, once for each position, in order.
func (f *Finder) Wanted() []Want {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.SortedFunc(maps.Keys(f.wanted), func(a, b Want) int {
		return cmp.Or(
			cmp.Compare(a.Lock, b.Lock),
			a.Compare(b.Ref),
			cmp.Compare(a.Pos.File, b.Pos.File),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
		)
	})
}

func readArchive(files load.Tree, name string) stored {
	if !exists(files, name) {
		return stored{missing: true}
	}
	data, err := files.ReadFile(name, MaxArchiveSize)
	if err != nil {
		return stored{err: err}
	}
	return stored{data: data, digest: Digest(data)}
}
