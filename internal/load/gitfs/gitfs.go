// Package gitfs reads a folder as it was in a commit. It asks the git program for the objects, and checks nothing out.
package gitfs

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// command prepares git. A partial clone would otherwise fetch what it lacks, and so open a connection.
func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	return cmd
}

func output(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := command(ctx, dir, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		return "", fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(failed.Stderr))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// saidNo reports whether git ran, and found nothing.
func saidNo(err error) bool {
	failed, ok := errors.AsType[*exec.ExitError](err)
	return ok && failed.ExitCode() == 1
}

// Commit returns the ID of the commit that a revision, such as origin/main, names in the repository around dir.
func Commit(ctx context.Context, dir, revision string) (string, error) {
	id, err := output(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if saidNo(err) || strings.HasPrefix(id, "^") {
		return "", fmt.Errorf("the Git repository has no commit %s; in a shallow clone, fetch it first", revision)
	}
	return id, err
}

// MergeBase returns the ID of the commit where HEAD left that of an ID, or "" if the repository has none.
func MergeBase(ctx context.Context, dir, commit string) (string, error) {
	id, err := output(ctx, dir, "merge-base", "HEAD", commit)
	if saidNo(err) {
		return "", nil
	}
	return id, err
}

// FS is a folder in a commit. It has links as links. It is safe for concurrent use.
type FS struct {
	// Unread are the submodules that are not checked out, and so are empty folders.
	Unread []string

	entries map[string]*entry
	stores  []*store
	// offered has the content of blobs by their IDs.
	offered map[string]string
}

// store is a git program that gives the objects of one repository.
type store struct {
	mu       sync.Mutex
	git      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

// Open returns dir as it was in the commit of an ID. The caller closes it.
func Open(ctx context.Context, dir, commit string) (*FS, error) {
	f := &FS{entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
	if err := f.mount(ctx, dir, "", commit); err != nil {
		return nil, err
	}
	return f, nil
}

// mount adds what dir has in a commit, with a prefix before each path.
func (f *FS) mount(ctx context.Context, dir, prefix, commit string) error {
	listing, err := output(ctx, dir, "ls-tree", "-r", "-l", "-z", commit)
	if err != nil {
		return err
	}
	objects, err := startStore(ctx, dir)
	if err != nil {
		return err
	}
	f.stores = append(f.stores, objects)
	for line := range strings.SplitSeq(listing, "\x00") {
		facts, name, _ := strings.Cut(line, "\t")
		// The fields are mode, type, ID and size.
		fields := strings.Fields(facts)
		if len(fields) != 4 || !fs.ValidPath(name) {
			continue
		}
		size, _ := strconv.ParseInt(fields[3], 10, 64)
		f.add(prefix+name, &entry{mode: modeOf(fields[0]), object: fields[2], size: size, from: objects})
		if fields[1] == "commit" {
			f.mountSubmodule(ctx, filepath.Join(dir, filepath.FromSlash(name)), prefix+name, fields[2])
		}
	}
	return nil
}

func startStore(ctx context.Context, dir string) (*store, error) {
	s := &store{git: command(ctx, dir, "cat-file", "--batch")}
	var err error
	s.requests, err = s.git.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := s.git.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.answers = bufio.NewReader(answers)
	return s, s.git.Start()
}

// Offer gives texts that are at hand, most of which the commit has too. Git is then not asked for those. It must come before any reading.
func (f *FS) Offer(texts []string) {
	f.offered = map[string]string{}
	for _, text := range texts {
		// In a repository that uses SHA-256, none matches.
		id := sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text))
		f.offered[hex.EncodeToString(id[:])] = text
	}
}

func (f *FS) content(e *entry) ([]byte, error) {
	if text, found := f.offered[e.object]; found {
		return []byte(text), nil
	}
	return e.from.content(e)
}

// Close ends the git programs.
func (f *FS) Close() error {
	var err error
	for _, s := range f.stores {
		err = errors.Join(err, s.requests.Close(), s.git.Wait())
	}
	return err
}

// maxHeld is more than any reader takes, so a larger file still looks too large.
const maxHeld = 128 << 20

func (s *store) content(e *entry) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := fmt.Fprintln(s.requests, e.object); err != nil {
		return nil, err
	}
	header, err := s.answers.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	var size int64
	if _, err := fmt.Sscanf(header, e.object+" blob %d", &size); err != nil {
		return nil, errors.New("the partial clone lacks its content; clone without --filter, or check the base out and name it with --base-dir")
	}
	data := make([]byte, min(size, maxHeld))
	if _, err := io.ReadFull(s.answers, data); err != nil {
		return nil, err
	}
	// A line break follows the content.
	_, err = io.CopyN(io.Discard, s.answers, size-int64(len(data))+1)
	return data, err
}
