package argocd

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// git returns the parameters of each folder or file that a git generator matches.
func (s *set) git(generator *tree.Node) []*tree.Node {
	files, why, remedy := s.repository(generator.Get("repoURL"), generator.Get("revision"))
	if files == nil {
		s.Skip(generator.At("repoURL"), why, remedy)
		return nil
	}
	patterns := generator.Get("directories")
	wantsFolders := len(patterns.Elements()) > 0
	if !wantsFolders {
		patterns = generator.Get("files")
	}
	if unknown := apply.FirstUnknown(patterns); unknown != nil {
		s.Text(unknown)
		return nil
	}
	var all []*tree.Node
	for _, found := range s.search(*files, patterns.Elements(), wantsFolders) {
		if wantsFolders {
			all = append(all, s.withValues(s.pathParameters(generator, found.name, "", found.at), generator))
			continue
		}
		for _, content := range s.parametersIn(*files, found.name) {
			location := s.pathParameters(generator, path.Dir(found.name), path.Base(found.name), found.at)
			location.Pos = content.Pos
			all = append(all, s.withValues(values.Overlay(s.inMode(content), location), generator))
		}
	}
	return all
}

// match is a path, with the place of the pattern that takes it.
type match struct {
	name string
	at   tree.Pos
}

func (s *set) search(files apply.Files, patterns []*tree.Node, wantsFolders bool) []match {
	var found []match
	used := map[*tree.Node]bool{}
	for _, entry := range s.Repository.All() {
		if entry.IsFolder != wantsFolders || wantsFolders && strings.Contains("/"+entry.Path, "/.") {
			continue
		}
		taking := slices.DeleteFunc(slices.Clone(patterns), func(pattern *tree.Node) bool {
			return !matchesPath(pattern.Get("path").Str(), entry.Path, wantsFolders)
		})
		for _, pattern := range taking {
			used[pattern] = true
		}
		if len(taking) > 0 && !slices.ContainsFunc(taking, func(pattern *tree.Node) bool { return pattern.Get("exclude").True() }) {
			at := taking[0].At("path")
			found = append(found, match{entry.Path, tree.Pos{File: at.File, Line: at.Line, Column: at.Column}})
		}
	}
	for _, pattern := range patterns {
		if !used[pattern] && !pattern.Get("exclude").True() {
			s.warnOfTypo(files, pattern.Get("path"))
		}
	}
	return found
}

// matchesPath matches a folder part by part. For a file, * crosses a slash, as in git ls-files.
func matchesPath(pattern, name string, isFolder bool) bool {
	if isFolder {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	pattern = strings.TrimPrefix(pattern, "./")
	return matches(pattern, name) || strings.Contains(pattern, "**") && load.MatchGlob(pattern, name)
}

// warnOfTypo warns of a pattern that matches nothing, where a folder of it is close to one that exists. Any other may be for later.
func (s *set) warnOfTypo(files apply.Files, pattern *tree.Node) {
	fixed := pattern.Str()
	if wildcard := strings.IndexAny(fixed, "*?["); wildcard >= 0 {
		fixed = path.Dir(fixed[:wildcard] + "x")
	}
	if meant := files.Suggest(apply.Clean(fixed)); meant != "" && pattern.Pos.Via == nil {
		s.Log.Warn(code.ArgoPath, pattern.Pos, "%s matches nothing, so it gives no Application", pattern.Text).
			Hint("did you mean %s?", meant+strings.TrimPrefix(pattern.Text, fixed))
	}
}

// pathParameters describes a folder, and with a name a file in it.
func (s *set) pathParameters(generator *tree.Node, dir, file string, at tree.Pos) *tree.Node {
	described := tree.NewMap(at).SetString("basename", path.Base(dir)).SetString("basenameNormalized", normalize(path.Base(dir)))
	if file != "" {
		described.SetString("filename", file).SetString("filenameNormalized", normalize(file))
	}
	segments := tree.NewList(at)
	for segment := range strings.SplitSeq(dir, "/") {
		segments.Items = append(segments.Items, tree.NewString(segment, at))
	}
	parameters := tree.NewMap(at).Set("path", described)
	if s.inGo {
		described.SetString("path", dir).Set("segments", segments)
	} else {
		parameters = flattened(parameters).SetString("path", dir)
		for i, segment := range segments.Items {
			parameters.Set(fmt.Sprintf("path[%d]", i), segment)
		}
	}
	if prefix := generator.Get("pathParamPrefix").Str(); prefix != "" {
		return s.inMode(tree.NewMap(at).Set(prefix, parameters))
	}
	return parameters
}

// parametersIn returns a file's map, or each map of its list.
func (s *set) parametersIn(files apply.Files, name string) []*tree.Node {
	file, err := files.Tree.File(files.Name(name))
	if err != nil {
		return nil
	}
	s.LeftOut = append(s.LeftOut, file.Real)
	content := file.Values(s.ctx)
	s.Log.Absorb(content.Faults)
	if content.Incomplete() {
		s.Incomplete = true
		return nil
	}
	if len(content.Documents) == 0 {
		return []*tree.Node{tree.NewMap(report.FileStart(file.Name))}
	}
	root := content.Documents[0].Root
	if root.Is(tree.Map) {
		return []*tree.Node{root}
	}
	return slices.DeleteFunc(slices.Clone(root.Elements()), func(n *tree.Node) bool { return !n.Is(tree.Map) })
}
