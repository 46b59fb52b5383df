package argocd

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// skipMark makes Argo CD skip a file that has it.
const skipMark = "+argocd:skip-file-rendering"

// directory returns the objects of a folder of plain manifests.
func (s *source) directory() []*tree.Node {
	settings := s.node.Get("directory")
	if settings.HasUnknown() || settings.Any(func(n *tree.Node) bool { return !apply.IsKnown(n) }) {
		s.Text(apply.FirstUnknown(settings))
		return nil
	}
	include := settings.Get("include").Str()
	exclude := settings.Get("exclude").Str()
	if s.readsKustomization(include, exclude) {
		s.Incomplete = true
		s.Log.Error(code.ArgoInvalid, s.node.Field("directory").Pos, "with directory, Argo CD reads the kustomization in %s as a manifest", s.dir).
			SameAs("directory").Hint("remove directory from the source, or leave the file out with directory.exclude")
		return nil
	}
	var documents []*tree.Node
	s.files.Walk(s.dir, func(name string, entry fs.DirEntry) bool {
		below := strings.TrimPrefix(name, s.dir+"/")
		hasExtension := slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
		switch {
		case entry.IsDir():
			return settings.Get("recurse").True()
		case !hasExtension && !settings.Get("disableExtensionFilter").True():
		case exclude != "" && matches(exclude, below) || include != "" && !matches(include, below):
			// It is left out on purpose, so it is no manifest of anyone's.
			s.LeftOut = append(s.LeftOut, s.files.Tree.RealPath(s.files.Name(name)))
		case path.Ext(name) == ".jsonnet":
			s.Skip(s.node.At("path"), "Slipway does not evaluate Jsonnet", "check the output of jsonnet")
		default:
			documents = append(documents, s.manifestsIn(name)...)
		}
		return false
	})
	return documents
}

// readsKustomization reports whether the folder's own kustomization is among the files, and has a kind that makes it an object.
func (s *source) readsKustomization(include, exclude string) bool {
	name := kustomize.FileIn(s.files.Tree, s.files.Name(s.dir))
	base := filepath.Base(name)
	if name == "" || path.Ext(base) == "" || exclude != "" && matches(exclude, base) || include != "" && !matches(include, base) {
		return false
	}
	file, err := s.files.Tree.File(name)
	if err != nil || strings.Contains(file.Text, skipMark) || s.node.Field("directory") == nil {
		return false
	}
	return slices.ContainsFunc(file.Standalone(s.ctx).Documents, hasHeader)
}

// matches matches a glob in which * crosses a slash. One that is malformed matches nothing.
func matches(pattern, text string) (matched bool) {
	const longest = 1000
	defer func() { _ = recover() }() // The library panics on some malformed patterns.
	compiled, err := glob.Compile(pattern[:min(len(pattern), longest)])
	return err == nil && compiled.Match(text)
}

func (s *source) manifestsIn(name string) []*tree.Node {
	file, err := s.files.Tree.File(s.files.Name(name))
	if load.IsOutside(err) {
		s.Incomplete = true
		s.Log.Error(code.ArgoPath, s.node.At("path"), "%s is a link that leads outside the root", name)
	}
	if err != nil {
		return nil // Argo CD passes over a link to nowhere, too.
	}
	s.Files = append(s.Files, file.Real)
	if strings.Contains(file.Text, skipMark) {
		return nil
	}
	content := file.Standalone(s.ctx)
	hasAll := strings.Contains(file.Text, "apiVersion:") && strings.Contains(file.Text, "kind:") && strings.Contains(file.Text, "metadata:")
	startsWithObject := len(content.Documents) > 0 && hasHeader(content.Documents[0])
	if !hasAll && !startsWithObject {
		if path.Ext(name) == ".json" && !strings.Contains(file.Text, "schemaVersion") {
			s.reportForeign(report.FileStart(file.Name))
		}
		return nil
	}
	log := s.Log.Part()
	log.Absorb(content.Faults)
	var documents []*tree.Node
	for _, doc := range content.Documents {
		// Of two equal keys Argo CD takes the last.
		log.AbsorbLeniently(doc.Faults, code.DuplicateKey)
		s.Silences = append(s.Silences, document.Silences(doc.Root, doc.Span, log)...)
		switch {
		case doc.Garbled || document.IsOurs(doc.Root):
		case document.IsOtherTool(doc.Root) && doc.Root.Get("kind").Str() == "Kustomization":
			s.reportForeign(doc.Root.At("kind"))
		default:
			documents = append(documents, document.Expand(doc.Root)...)
		}
	}
	s.Incomplete = s.Incomplete || log.Failed()
	return documents
}

func hasHeader(doc parse.Document) bool {
	return doc.Root.Get("kind").Str() != "" && doc.Root.Get("apiVersion").Str() != ""
}

func (s *source) reportForeign(at tree.Pos) {
	s.Log.Error(code.ArgoInvalid, at, "this is no object of a cluster, but Argo CD takes it for one").
		Note(s.node.At("directory"), "%s reads the folder as plain manifests", s.Applier).
		Hint("leave the file out with directory.exclude or, for a kustomization, remove directory from the source")
}
