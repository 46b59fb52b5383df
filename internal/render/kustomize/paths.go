package kustomize

import (
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file resolves the paths of a kustomization. kustomize is given none that did not pass through here.

// repositoryStart matches all that kustomize may take for a Git repository, and more.
var repositoryStart = regexp.MustCompile(`(?i)^(git::|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[/:])`)

// credentials matches what an address may hold before its host.
var credentials = regexp.MustCompile(`(://)[^/]*@`)

// isDownload reports whether kustomize would get a path over HTTP.
func isDownload(path string) bool {
	address, err := url.Parse(path)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

// asLocal spells a path so that kustomize cannot take it for a repository.
func asLocal(path string) string {
	if repositoryStart.MatchString(path) {
		return "./" + path
	}
	return path
}

// join returns a path from a folder, as kustomize does.
func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// stat describes what is at a path, or logs why nothing is at hand and returns nil.
func (r *reader) stat(path string, at tree.Pos) fs.FileInfo {
	name := join(r.Dir, path)
	info, err := r.tree.Stat(name)
	isRemote := err != nil && repositoryStart.MatchString(path) && !isPlainName(path)
	switch {
	case isDownload(path) || isRemote:
		r.logRemote(path, at)
	case err == nil:
		return info
	case load.IsOutside(err) && r.tree.RootIsAssumed():
		r.log.Unchecked(at, path, "it is outside the folder that was given", "give a wider --root")
	case load.IsOutside(err):
		r.log.Error(code.KustomizePath, at, "%s is outside the root, so it was not read", path).Hint("move it inside the root, or give a wider --root")
	case !errors.Is(err, fs.ErrNotExist):
		r.log.Error(code.KustomizePath, at, "cannot read %s: %v", path, err)
	case r.tree.Ignored(name):
		r.log.Unchecked(at, path, "it is not there, and Git ignores it", "create the files that Git ignores")
	default:
		r.log.Error(code.KustomizePath, at, "there is no file or folder %s", path).Hint("%s", r.suggestPath(path))
	}
	return nil
}

// isPlainName reports whether a path such as web@prod.yaml is too short to name a repository.
func isPlainName(path string) bool { return !strings.ContainsAny(path, "/:") }

func (r *reader) logRemote(address string, at tree.Pos) {
	shown := credentials.ReplaceAllString(address, "$1")
	// A query may hold a token, but a ref says which version is meant.
	shown, query, _ := strings.Cut(shown, "?")
	if values, _ := url.ParseQuery(query); values.Has("ref") {
		shown += "?ref=" + values.Get("ref")
	}
	r.log.Unchecked(at, "remote "+shown, "it is not in this repository, and a check opens no connection", "copy remote bases in with kustomize localize")
}

// suggestPath looks for a typo in the first part of a path that is missing.
func (r *reader) suggestPath(path string) string {
	rest := ""
	for path = filepath.Clean(path); path != filepath.Dir(path); path = filepath.Dir(path) {
		entries, err := r.tree.ReadDir(join(r.Dir, filepath.Dir(path)))
		if err != nil {
			rest = filepath.Join(filepath.Base(path), rest)
			continue
		}
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if meant := suggest.Closest(filepath.Base(path), names); meant != "" {
			return "did you mean " + filepath.ToSlash(filepath.Join(filepath.Dir(path), meant, rest)) + "?"
		}
		break
	}
	return "a path starts from the kustomization's folder"
}

// file returns the file at a path, or logs why it is not at hand and returns nil.
func (r *reader) file(path string, at tree.Pos) *source {
	info := r.stat(path, at)
	switch {
	case info == nil:
		return nil
	case info.IsDir():
		r.log.Error(code.KustomizePath, at, "%q is a folder, but a file is needed here", path)
		return nil
	}
	name := join(r.Dir, path)
	file := r.set.source(r.tree, name)
	r.files[join(r.real, path)] = file
	r.otherUses[file]++
	path = r.tree.RealPath(name)
	r.uses = append(r.uses, path)
	r.namedAt[path] = at
	return file
}

// isFolder reports whether a path is a folder at hand.
func (r *reader) isFolder(path string) bool {
	info, err := r.tree.Stat(join(r.Dir, path))
	return err == nil && info.IsDir() && !isDownload(path)
}

// folder returns the kustomization at a path, or logs why it is not at hand and returns nil.
func (r *reader) folder(path string, at tree.Pos) *Kustomization {
	info := r.stat(path, at)
	if info == nil {
		return nil
	}
	if !info.IsDir() {
		r.log.Error(code.KustomizePath, at, "%s is a file, but a folder is needed here", path)
		return nil
	}
	name := join(r.Dir, path)
	base := r.set.Open(r.ctx, r.tree, name)
	switch {
	case base == nil && r.tree.Ignored(filepath.Join(name, "kustomization.yaml")):
		r.log.Unchecked(at, path, "its kustomization is not there, and Git ignores it", "create the files that Git ignores")
		return nil
	case base == nil:
		r.log.Error(code.KustomizePath, at, "the folder %s has no kustomization.yaml", path).Hint("add one, or list the folder's files")
		return nil
	}
	r.bases = append(r.bases, base)
	if base.reading {
		base.inCycle = true
		r.log.Error(code.KustomizeInvalid, at, "the kustomization takes itself, through %q", path).Hint("remove this entry")
		return nil
	}
	r.folders[join(r.real, path)] = base
	r.namedAt[base.uses[0]] = at
	return base
}
