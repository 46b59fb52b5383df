package load

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/syntax/parse"
)

// Ignored reports whether the .gitignore files within the root exclude a path, which need not exist.
func (t Tree) Ignored(name string) bool {
	dir := filepath.Dir(name)
	below := []string{filepath.Base(name)}
	for t.RealPath(dir) == "" && dir != filepath.Dir(dir) {
		below = slices.Insert(below, 0, filepath.Base(dir))
		dir = filepath.Dir(dir)
	}
	folders := t.Up(dir)
	slices.Reverse(folders)
	var parts []string
	var rules []ignoreRule
	for depth, folder := range folders {
		if depth > 0 {
			parts = append(parts, filepath.Base(t.RealPath(folder)))
		}
		text, _ := t.ReadFile(filepath.Join(folder, ".gitignore"), parse.MaxFileSize)
		rules = append(rules, ignoreRules(string(text), depth)...)
	}
	parts = append(parts, below...)
	// Nothing within an excluded folder can be included again.
	for end := 1; end <= len(parts); end++ {
		if excludes(rules, parts[:end]) {
			return true
		}
	}
	return false
}

// Patterns are lines in the syntax of .gitignore, as Flux reads them. The zero value has none.
type Patterns []ignoreRule

// With returns the patterns followed by those of a text, which lies in a folder. Paths are slash-separated, from the top.
func (p Patterns) With(text, dir string) Patterns {
	rules := ignoreRules(text, 0)
	for i := range rules {
		if dir != "." {
			rules[i].pattern = slices.Concat(strings.Split(dir, "/"), rules[i].pattern)
		}
	}
	return slices.Concat(p, rules)
}

// Exclude reports whether the last pattern that matches a file, or a folder above it, leaves it out.
// Unlike in Git, a later pattern can bring back a file within an excluded folder.
func (p Patterns) Exclude(name string) bool {
	parts := strings.Split(name, "/")
	for _, rule := range slices.Backward(p) {
		for end := 1; end <= len(parts); end++ {
			if (end < len(parts) || !rule.onlyFolders) && matchParts(rule.pattern, parts[:end]) {
				return !rule.includes
			}
		}
	}
	return false
}

// MatchGlob matches a slash-separated path. * stays within a part, and ** stands for any number of parts.
func MatchGlob(pattern, name string) bool {
	return matchParts(strings.Split(pattern, "/"), strings.Split(name, "/"))
}

// ignoreRule is a line of a .gitignore file. A rule for folders alone holds for whatever has the name, since that may be missing.
type ignoreRule struct {
	// depth counts the folders from the root to the file.
	depth    int
	pattern  []string
	includes bool
	// onlyFolders says that the line ends in a slash.
	onlyFolders bool
}

func ignoreRules(text string, depth int) []ignoreRule {
	var rules []ignoreRule
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		line, includes := strings.CutPrefix(line, "!")
		line, onlyFolders := strings.CutSuffix(strings.ReplaceAll(line, "[!", "[^"), "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		if strings.HasSuffix(line, "/**") {
			line += "/*"
		}
		rules = append(rules, ignoreRule{depth, strings.Split(strings.TrimPrefix(line, "/"), "/"), includes, onlyFolders})
	}
	return rules
}

// excludes applies the last rule that matches.
func excludes(rules []ignoreRule, parts []string) bool {
	for _, rule := range slices.Backward(rules) {
		if rule.depth < len(parts) && matchParts(rule.pattern, parts[rule.depth:]) {
			return !rule.includes
		}
	}
	return false
}

// matchParts matches a path part by part. ** stands for any number of parts.
func matchParts(pattern, parts []string) bool {
	// reached[i] says that the pattern so far matches the first i parts.
	reached := make([]bool, len(parts)+1)
	reached[0] = true
	for _, glob := range pattern {
		next := make([]bool, len(reached))
		for i := range reached {
			if glob == "**" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 && reached[i-1] {
				next[i], _ = path.Match(glob, parts[i-1])
			}
		}
		reached = next
	}
	return reached[len(parts)]
}
