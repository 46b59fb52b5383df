package diff

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
)

// side is a revision with what has been worked out of it. It is safe for concurrent use.
type side struct {
	Revision
	// dir is the path that was loaded, and otherDir that of the other side. Both are empty where files have the same names.
	dir, otherDir string
	targets       []*target
	// crds returns every definition at hand.
	crds func() map[groupKind]*kube.Object
	// applierNames returns the kind and name of each applier.
	applierNames func() map[string]bool
	// findingPlaces returns those of the findings of check.
	findingPlaces func() map[diag.Pos]bool
	// lines has the lines of each file without their indentation, and lineSets the same as sets.
	lines    memo.Map[string, []string]
	lineSets memo.Map[string, map[string]bool]
}

func newSide(revision Revision) *side {
	s := &side{Revision: revision, targets: targetsOf(revision.Fleet)}
	s.applierNames = sync.OnceValue(s.findApplierNames)
	s.findingPlaces = sync.OnceValue(func() map[diag.Pos]bool {
		places := map[diag.Pos]bool{}
		for _, d := range s.Findings {
			places[d.Pos] = true
		}
		return places
	})
	s.crds = sync.OnceValue(func() map[groupKind]*kube.Object {
		all := slices.Clone(s.Fleet.GivenCRDs())
		for _, t := range s.targets {
			all = append(all, t.definitions()...)
		}
		return byDefinedKind(all)
	})
	return s
}

// seenFrom lets two sides that lie in different folders name each other's files.
func (s *side) seenFrom(other *side) {
	own := s.Fleet.Loader().Paths
	others := other.Fleet.Loader().Paths
	if len(own) != 1 || len(others) != 1 || own[0] == others[0] {
		return
	}
	s.dir = filepath.Clean(own[0])
	s.otherDir = filepath.Clean(others[0])
	other.dir = s.otherDir
	other.otherDir = s.dir
}

// counterpart returns the name that a file or folder has on the other side.
func (s *side) counterpart(name string) string {
	if s.dir == "" {
		return name
	}
	within, err := filepath.Rel(s.dir, name)
	if err != nil {
		return name
	}
	return filepath.Join(s.otherDir, within)
}

// translate returns a message with the paths of the other side.
func (s *side) translate(message string) string {
	if s.dir == "" {
		return message
	}
	words := strings.Split(message, " ")
	for i, word := range words {
		if word == s.dir || strings.HasPrefix(word, s.dir+string(filepath.Separator)) {
			words[i] = s.counterpart(word)
		}
	}
	return strings.Join(words, " ")
}

// has reports whether a file or folder is there.
func (s *side) has(name string) bool {
	_, err := s.Fleet.Loader().Home().Stat(name)
	return err == nil
}

// text returns a file's content, or "". The templates of a native chart are not among the loader's files until a finding needs them.
func (s *side) text(name string) string {
	if text := s.Fleet.Loader().Text(name); text != "" {
		return text
	}
	data, _ := s.Fleet.Loader().Home().ReadFile(name, parse.MaxFileSize) // A file that is not there has no lines.
	return string(data)
}

func (s *side) linesOf(name string) []string {
	return s.lines.Get(name, func() []string {
		var lines []string
		for line := range strings.Lines(s.text(name)) {
			lines = append(lines, strings.TrimSpace(line))
		}
		return lines
	})
}

// line returns a line of a file, or "".
func (s *side) line(name string, number int) string {
	if lines := s.linesOf(name); 1 <= number && number <= len(lines) {
		return lines[number-1]
	}
	return ""
}

// sharesLine reports whether the other side's file has the line of a position too.
func (s *side) sharesLine(at report.Pos, other *side) bool {
	name := s.counterpart(at.File)
	lines := other.lineSets.Get(name, func() map[string]bool {
		set := map[string]bool{}
		for _, line := range other.linesOf(name) {
			set[line] = true
		}
		return set
	})
	return lines[s.line(at.File, int(at.Line))]
}

// hasNewlyUnreadableFile reports whether a file could not be read that the other side does not have just so.
// An object that this side lacks may then be in that file.
func (s *side) hasNewlyUnreadableFile(other *side) bool {
	return slices.ContainsFunc(s.Fleet.Diagnostics(true), func(d diag.Diagnostic) bool {
		rule, _ := code.Lookup(code.Code(d.Code))
		unread := d.Severity == diag.Error && (rule.Code.Family() == "yaml" || rule.Blocks)
		return unread && s.text(d.File) != other.text(s.counterpart(d.File))
	})
}
