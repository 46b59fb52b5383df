package argocd

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// source is one source of an Application.
type source struct {
	*follower
	node *tree.Node
	// all are the Application's sources, whose refs a values file may name.
	all []*tree.Node
	// files and dir are where its path leads. A third-party chart has neither.
	files *apply.Files
	dir   string
}

// render returns the documents of one source.
func (f *follower) render(n *tree.Node, all []*tree.Node) []*tree.Node {
	s := &source{follower: f, node: n, all: all}
	if n.Get("ref").IsSet() && !n.Get("path").IsSet() && !n.Get("chart").IsSet() && !strings.HasPrefix(n.Get("repoURL").Str(), "oci://") {
		return nil
	}
	address, hasAddress := f.Text(n.Get("repoURL"))
	switch {
	case !hasAddress || !n.Is(tree.Map):
		f.Incomplete = true
		return nil
	case n.Get("chart").Str() != "" || n.Get("chart").Is(tree.Unknown) || strings.HasPrefix(address, "oci://"):
		return s.thirdPartyChart(address)
	case !s.locate():
		return nil
	}
	s.applyOverrides()
	switch s.tool() {
	case "helm":
		return s.nativeChart()
	case "kustomize":
		return s.kustomization()
	case "directory":
		return s.directory()
	case "plugin":
		f.Skip(s.node.At("plugin"), "a plugin renders it, and a check runs none", "check the output of plugins")
	}
	f.Incomplete = true
	return nil
}

// pinned matches a revision that is a commit, a tag or a range of tags, as far as its text shows.
var pinned = regexp.MustCompile(`^([0-9a-f]{7,40}$|refs/tags/|v?\d+\.[\dx*]|[\^~<>=*])|[-/@]v?\d+\.\d+\.\d+`)

// repository returns the files of a source or a generator, or else why they are not at hand and the remedy.
func (f *follower) repository(address, revision *tree.Node) (files *apply.Files, why, remedy string) {
	switch {
	case !apply.IsKnown(address) || !apply.IsKnown(revision):
		return nil, "its repository or revision cannot be read", apply.UnknownRemedy
	case !f.Repository.Is(address.Str()):
		return nil, "its source is another repository, " + apply.WithoutCredentials(address.Str()), apply.OtherRepositoryRemedy
	case pinned.MatchString(revision.Str()):
		return nil, "its source is pinned to a tag or a commit", apply.PinnedRemedy
	}
	return new(f.Repository.OnBranch(revision.Str())), "", ""
}

// locate finds the source's folder, or logs why it is not at hand.
func (s *source) locate() bool {
	written, ok := s.Text(s.node.Get("path"))
	if !ok {
		return false
	}
	at := s.node.At("path")
	if written == "" && len(s.all) == 1 {
		s.Incomplete = true
		s.Log.Error(code.ArgoInvalid, at, "the source needs a path or a chart").Hint("for the top of the repository, write path: .")
		return false
	}
	files, why, remedy := s.repository(s.node.Get("repoURL"), s.node.Get("targetRevision"))
	if files == nil {
		s.Repository.CheckSpelling(s.node.Get("repoURL"), s.Applier)
		s.Skip(s.node.At("repoURL"), why, remedy)
		return false
	}
	s.files = files
	s.dir = path.Clean(written)
	if path.IsAbs(written) || s.dir == ".." || strings.HasPrefix(s.dir, "../") {
		s.Incomplete = true
		s.Log.Error(code.ArgoPath, at, "Argo CD takes no path that begins with / or leaves the repository").Hint("write %s", apply.Clean(written))
		return false
	}
	if written == "" || s.Delivered[s.dir] || !files.Require(apply.Want{Path: s.dir, At: at, Folder: true, Hint: "the path starts at the top of the repository"}, s.Applier) {
		return false
	}
	s.Folders = append(s.Folders, s.dir)
	return true
}

// applyOverrides lays the folder's .argocd-source files over the source.
func (s *source) applyOverrides() {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.Name + ".yaml"} {
		want := apply.Want{Path: path.Join(s.dir, name), At: s.node.At("path")}
		if !s.files.Has(want.Path) {
			continue
		}
		override := apply.ValuesFile(s.ctx, *s.files, want, s.Applier)
		if override.Is(tree.Map) {
			merged := values.Merge(s.node, override.Without("chart", "path", "repoURL", "targetRevision"))
			s.node = known.Spec(s.Node.Copy().Set("spec", tree.NewMap(merged.Pos).Set("source", merged))).Get("source")
		}
	}
}

// tool returns the field of the tool that renders the source, or "" after an error.
func (s *source) tool() string {
	var named []string
	for _, tool := range []string{"helm", "kustomize", "directory", "plugin"} {
		settings := s.node.Get(tool)
		if settings.Is(tree.Unknown) {
			return ""
		}
		if tool == "plugin" && settings.IsSet() || !isZero(settings) {
			named = append(named, tool)
		}
	}
	switch {
	case len(named) > 1:
		s.Log.Error(code.ArgoInvalid, s.node.Field(named[1]).Pos, "the source has settings for %s, but Argo CD takes only one", display.And(named))
		return ""
	case len(named) == 1:
		return named[0]
	case kustomize.FileIn(s.files.Tree, s.files.Name(s.dir)) != "":
		return "kustomize"
	case s.files.Has(path.Join(s.dir, "Chart.yaml")):
		return "helm"
	}
	return "directory"
}

// isZero reports whether settings say nothing. Argo CD then drops them.
func isZero(settings *tree.Node) bool {
	return !settings.Any(func(n *tree.Node) bool {
		return n.True() || n.Is(tree.Unknown) || n.IsScalar() && !n.Is(tree.Bool) && n.Text != ""
	})
}

// expand fills in the variables of Argo CD's build environment. Any other is empty.
func (s *source) expand(text string) string {
	return os.Expand(text, func(name string) string {
		variables := map[string]string{
			"$":                                 "$",
			"ARGOCD_APP_NAME":                   s.Name,
			"ARGOCD_APP_NAMESPACE":              s.Default,
			"ARGOCD_APP_PROJECT_NAME":           s.Spec.Get("project").Str(),
			"ARGOCD_APP_SOURCE_REPO_URL":        s.node.Get("repoURL").Str(),
			"ARGOCD_APP_SOURCE_PATH":            s.node.Get("path").Str(),
			"ARGOCD_APP_SOURCE_TARGET_REVISION": s.node.Get("targetRevision").Str(),
		}
		if strings.HasPrefix(name, "ARGOCD_APP_REVISION") || slices.Contains([]string{"KUBE_VERSION", "KUBE_API_VERSIONS"}, name) {
			return apply.Mark(name)
		}
		return variables[name]
	})
}
