package apply

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The remedies that both tools share.
const (
	OtherRepositoryRemedy = "check other repositories on their own, or name this one with --repo-url"
	PinnedRemedy          = "check the revision that a source is pinned to, on its own"
	UnknownRemedy         = "set variables and parameters in a plain file"
)

// Repository is the Git repository that holds an entry.
type Repository struct {
	Files
	// addresses are its own, without what differs between the ways to reach it.
	addresses func() []string
	// declared has its objects of Flux's and Argo CD's kinds, as they stand in the files.
	declared func() declarations
	// All returns all its files and folders, in order.
	All func() []Listed
}

// Listed is a file or a folder of a repository.
type Listed struct {
	Path     string
	IsFolder bool
}

type repositoryKey struct {
	files load.Tree
	top   string
}

// Repository returns the one that holds a folder, whose files include the one at a position.
func (t *Tools) Repository(ctx context.Context, from tree.Pos, dir string) *Repository {
	files := t.Loader.Tree(from)
	top, hasGit := files.Top(dir)
	return t.repositories.Get(repositoryKey{files, files.RealPath(top)}, func() *Repository {
		r := &Repository{Files: Files{Tree: files, Top: top, TopIsAssumed: !hasGit}}
		if copied := (Files{Tree: files, Top: t.Snapshot}); t.Snapshot != "" && copied.fitsBetter(ctx, r.Files) {
			r.Files = copied
		}
		r.addresses = sync.OnceValue(func() []string {
			var addresses []string
			for _, address := range slices.Concat(t.URLs, files.Remotes(ctx, top)) {
				addresses = append(addresses, Normalize(address))
			}
			return addresses
		})
		r.declared = sync.OnceValue(func() declarations { return declaredIn(ctx, r.Files) })
		r.All = sync.OnceValue(func() []Listed {
			var all []Listed
			r.Walk(".", func(name string, entry fs.DirEntry) bool {
				all = append(all, Listed{name, entry.IsDir()})
				return true
			})
			return all
		})
		return r
	})
}

// fitsBetter reports whether as many of the paths that its appliers name start at its own top as at another.
func (f Files) fitsBetter(ctx context.Context, other Files) bool {
	lead := 0
	for _, d := range declaredIn(ctx, f).appliers {
		d.Node.Walk(func(n *tree.Node) {
			start, _, _ := strings.Cut(Clean(n.Get("path").Str()), "/")
			if f.Has(start) {
				lead++
			}
			if other.Has(start) {
				lead--
			}
		})
	}
	return lead >= 0
}

// Is reports whether an address is the repository's.
func (r *Repository) Is(address string) bool {
	return slices.Contains(r.addresses(), Normalize(address))
}

// Declared returns the objects of a kind and a name that any of the repository's files has, whether or not anything applies them.
func (r *Repository) Declared(kind, name string) []*tree.Node {
	return r.declared().byName[[2]string{kind, name}]
}

// HasVariableName reports whether any of its files has an object of a kind with a ${VARIABLE} in its name.
func (r *Repository) HasVariableName(kind string) bool { return r.declared().variableNames[kind] }

// Appliers returns those that any of its files has.
func (r *Repository) Appliers() []Declaration { return r.declared().appliers }

// PathOf returns the path from the top of a folder, which is named as the user would type it.
func (r *Repository) PathOf(dir string) string {
	within, err := filepath.Rel(r.Tree.RealPath(r.Top), r.Tree.RealPath(dir))
	if err != nil || !filepath.IsLocal(within) {
		return "."
	}
	return filepath.ToSlash(within)
}

// Declaration is an object as it stands in a file, with the file's real path.
type Declaration struct {
	Node *tree.Node
	File string
}

type declarations struct {
	// byName is by kind and name.
	byName   map[[2]string][]*tree.Node
	appliers []Declaration
	// variableNames is by kind.
	variableNames map[string]bool
}

func declaredIn(ctx context.Context, files Files) declarations {
	all := declarations{byName: map[[2]string][]*tree.Node{}, variableNames: map[string]bool{}}
	files.Walk(".", func(name string, entry fs.DirEntry) bool {
		if ext := path.Ext(name); entry.IsDir() || ext != ".yaml" && ext != ".yml" {
			return !strings.HasPrefix(entry.Name(), ".")
		}
		file, err := files.Tree.File(files.Name(name))
		if err != nil || !MentionsGroup(file.Text) {
			return true
		}
		for _, doc := range file.Standalone(ctx).Documents {
			if id := [2]string{doc.Root.Get("kind").Str(), doc.Root.Get("metadata", "name").Str()}; known.Has(doc.Root) {
				all.byName[id] = append(all.byName[id], doc.Root)
				all.variableNames[id[0]] = all.variableNames[id[0]] || strings.Contains(id[1], "${")
			}
			if KindOf(doc.Root) != "" {
				all.appliers = append(all.appliers, Declaration{doc.Root, file.Real})
			}
		}
		return true
	})
	return all
}

// MentionsGroup reports whether a text may hold an applier.
func MentionsGroup(text string) bool {
	return slices.ContainsFunc(Groups(), func(group string) bool { return strings.Contains(text, group) })
}

// shortAddress matches Git's user@host:path.
var shortAddress = regexp.MustCompile(`^(?:[^/@]+@)?([^/:]+):/?([^/].*)$`)

// Normalize returns the host and path of a repository, whatever the scheme, user, port and .git.
func Normalize(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		address = parsed.Hostname() + parsed.Path
	} else if match := shortAddress.FindStringSubmatch(address); match != nil {
		address = match[1] + "/" + match[2]
	} else {
		address = strings.TrimPrefix(address, "git@") // Argo CD takes git@host/path too.
	}
	address = strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
	// These hosts serve SSH under another name.
	if rest, isAzure := strings.CutPrefix(address, "ssh.dev.azure.com/v3/"); isAzure {
		return "dev.azure.com/" + rest
	}
	address = strings.Replace(address, "/_git/", "/", 1)
	return strings.TrimPrefix(strings.TrimPrefix(address, "ssh."), "altssh.")
}

var credentials = regexp.MustCompile(`(://)[^/]*@`)

// WithoutCredentials returns an address that is fit to be shown and locked.
func WithoutCredentials(address string) string { return credentials.ReplaceAllString(address, "$1") }

// Files is the content of a source. Its paths are slash-separated, from its root.
type Files struct {
	Tree load.Tree
	// Top is the root's name in Tree. TopIsAssumed says that no .git shows it to be the repository's.
	Top          string
	TopIsAssumed bool
	// Branch is set where the source follows one that is likely not checked out, and may have other files.
	Branch string
}

// OnBranch returns the files for a source that follows a branch.
func (f Files) OnBranch(branch string) Files {
	branch = strings.TrimPrefix(branch, "refs/heads/")
	if !slices.Contains([]string{"", "HEAD", "main", "master", "trunk"}, branch) && !f.isAt("HEAD", "heads/"+branch) && !f.isAt("refs/remotes/origin/HEAD", "remotes/origin/"+branch) {
		f.Branch = branch
	}
	return f
}

// isAt reports whether one of Git's symbolic references names another reference.
func (f Files) isAt(symbolic, reference string) bool {
	const longest = 4096
	text, _ := f.Tree.ReadFile(f.Name(".git/"+symbolic), longest) // A linked worktree has none.
	return strings.TrimSpace(string(text)) == "ref: refs/"+reference
}

// Name returns the name in Tree of a path.
func (f Files) Name(within string) string { return filepath.Join(f.Top, filepath.FromSlash(within)) }

// Clean returns a path from the root, which it cannot leave.
func Clean(within string) string { return path.Join(".", path.Join("/", within)) }

// Upward returns a folder and each above it.
func Upward(dir string) []string {
	folders := []string{dir}
	for dir != "." && dir != "/" {
		dir = path.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// Has reports whether there is a file or folder at a path.
func (f Files) Has(within string) bool {
	_, err := f.Tree.Stat(f.Name(within))
	return err == nil
}

// Walk visits all that is below a folder, in order of name. It enters each folder for which visit returns true, but no link and no .git.
func (f Files) Walk(dir string, visit func(within string, entry fs.DirEntry) bool) {
	entries, _ := f.Tree.ReadDir(f.Name(dir)) // What cannot be listed gives nothing.
	for _, entry := range entries {
		within := path.Join(dir, entry.Name())
		if entry.Name() != ".git" && visit(within, entry) && entry.IsDir() {
			f.Walk(within, visit)
		}
	}
}

// Want is a path that an applier cannot do without.
type Want struct {
	// Path is from the root, and At is where it was written.
	Path string
	At   tree.Pos
	// Folder says that it must be one.
	Folder bool
	// Hint says where such a path starts.
	Hint string
}

// Require reports whether a path is there. Otherwise it logs why not, and the applier is incomplete.
func (f Files) Require(want Want, a *Applier) bool {
	rule := code.FluxPath
	if a.Kind.IsArgo() {
		rule = code.ArgoPath
	}
	name := f.Name(want.Path)
	info, err := f.Tree.Stat(name)
	switch {
	case err == nil && (info.IsDir() || !want.Folder):
		return true
	case err == nil:
		a.Log.Error(rule, want.At, "%s is a file, but %s needs a folder", want.Path, a)
	case load.IsOutside(err):
		a.Log.Error(rule, want.At, "%s is outside the root, so it was not read", want.Path)
	case !errors.Is(err, fs.ErrNotExist):
		a.Log.Error(rule, want.At, "cannot read %s: %v", want.Path, err)
	default:
		f.reportAbsent(want, rule, a)
	}
	a.Incomplete = true
	return false
}

// firstAbsent returns the longest part of a path that is there, and the name below it that is not.
func (f Files) firstAbsent(within string) (above, absent string) {
	for above = within; above != "." && above != ".." && !f.Has(above); above = path.Dir(above) {
		absent = path.Base(above)
	}
	return above, absent
}

// Suggest returns a path with its first missing name corrected, or "" where none is missing or none is close.
func (f Files) Suggest(within string) string {
	above, absent := f.firstAbsent(within)
	entries, _ := f.Tree.ReadDir(f.Name(above))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	meant := suggest.Closest(absent, names)
	if absent == "" || meant == "" {
		return ""
	}
	return path.Join(above, meant) + strings.TrimPrefix(within, path.Join(above, absent))
}

func (f Files) reportAbsent(want Want, rule code.Code, a *Applier) {
	above, absent := f.firstAbsent(want.Path)
	entries, err := f.Tree.ReadDir(f.Name(above))
	meant := f.Suggest(want.Path)
	switch {
	case err == nil && len(entries) == 0 && f.Has(".gitmodules"):
		a.Skip(want.At, above+" is empty, as a submodule is until it is checked out", "run git submodule update --init")
		return
	case f.Branch != "" && meant == "":
		a.Skip(want.At, "there is no "+want.Path+" here, and its source follows the branch "+f.Branch, "check the branch that a source follows, on its own")
		return
	case f.TopIsAssumed && above == "." && meant == "":
		a.Skip(want.At, "there is no "+want.Path+" here, and the root may not be the repository's", "name the top of the repository with --root")
		return
	}
	severity := diag.Error
	if f.Branch != "" {
		severity = diag.Warning
	}
	what := "file"
	if want.Folder {
		what = "folder"
	}
	finding := a.Log.Add(severity, rule, a.authorOf(absent, want.At), "%s names the %s %s, which its source does not have", a, what, want.Path).SameAs(want.Path)
	finding.Hint("%s", want.Hint)
	if meant != "" {
		finding.Hint("did you mean %s?", meant)
	}
	if f.Branch != "" {
		finding.Note(tree.Pos{}, "it follows the branch %s, which may have other files", f.Branch)
	}
}

// authorOf returns the place of the parameter that gave a generated Application a part of a path, or else the path's own.
func (a *Applier) authorOf(part string, at tree.Pos) tree.Pos {
	if a.Parent == nil {
		return at
	}
	author := at
	a.Parent.Parameters[a.Name].Any(func(n *tree.Node) bool {
		gives := n.Str() == part || strings.TrimSuffix(part, path.Ext(part)) == n.Str()
		if gives && n.Pos.EndLine > 0 && n.Pos.Public() != at.Public() {
			author = n.Pos
			author.Via = &at
		}
		return author != at
	})
	return author
}
