// Package excerpt gives the line of source that a diagnostic shows. It masks what
// looks like a secret from the text alone, because a file that cannot be parsed
// has no tree in which secrets could be marked.
package excerpt

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/report"
)

const (
	// maxLine is the longest line that is shown.
	maxLine = 10_000
	// maxLookBack is how far above a line its parent keys are sought.
	maxLookBack = 200
	// noSecret is the offset of a secret in a line that has none.
	noSecret = -1
)

type patternSet struct {
	// secretKey matches "password: " and the like, or a URL's password. A group marks where the secret starts.
	secretKey  *regexp.Regexp
	secretKind *regexp.Regexp
	dataKey    *regexp.Regexp
	valuesKey  *regexp.Regexp
	anyKey     *regexp.Regexp
	// secretBlock matches "password: |".
	secretBlock *regexp.Regexp
	// names matches what names things rather than holds them: keys, tags with their paths, and placeholders.
	names *regexp.Regexp
}

var patterns = sync.OnceValue(func() patternSet {
	const (
		secretWord  = `(?:password|passwd|secret|token|api_?key|private_?key|access_?key)`
		space       = `[\s\x{a0}]*`
		urlPassword = `://[^\s/:]*:([^\s/@])[^\s/@]*@`
	)
	return patternSet{
		secretKey:   regexp.MustCompile(`(?i)` + secretWord + `["']?` + space + `[:=]` + space + `([^\s{\x{a0}])|` + urlPassword),
		secretBlock: regexp.MustCompile(`(?i)` + secretWord + `["']?:\s*[|>]`),
		secretKind:  regexp.MustCompile(`kind["']?:` + space + `["'“]?[Ss]ecret\b`),
		dataKey:     regexp.MustCompile(`(?i)\b(?:string)?data["']?:\s*`),
		valuesKey:   regexp.MustCompile(`\bvalues["']?:\s*`),
		anyKey:      regexp.MustCompile(`^\s*["']?[\w.-]+["']?:\s`),
		names:       regexp.MustCompile(`[\w.-]+["']?: |!(value|var|output|file|checksum|required|optional) +\S+|!(format|external|if|each|merge)\b|\$\{[^}]*\}`),
	}
})

// Text is a file in lines.
type Text struct {
	lines []string
	// inSecret marks the lines of each document that mentions the kind Secret.
	inSecret []bool
}

// New splits a file into lines.
func New(content string) *Text {
	t := &Text{lines: strings.Split(content, "\n")}
	start := 0
	for end := 1; end <= len(t.lines); end++ {
		if end < len(t.lines) && !strings.HasPrefix(t.lines[end], "---") {
			continue
		}
		isSecret := slices.ContainsFunc(t.lines[start:end], namesSecretKind)
		t.inSecret = append(t.inSecret, slices.Repeat([]bool{isSecret}, end-start)...)
		start = end
	}
	return t
}

func namesSecretKind(line string) bool {
	return strings.Contains(line, "ecret") && patterns().secretKind.MatchString(line)
}

// Line returns a line, or "", and the words that were masked in it. In a file that
// is incomplete, any of a chart's or release's values is masked: its uses are not known.
func (t *Text) Line(number int, incomplete bool) (shown string, masked []string) {
	if number < 1 || number > len(t.lines) || len(t.lines[number-1]) > maxLine {
		return "", nil
	}
	line := t.lines[number-1]
	start := t.secretStart(number-1, incomplete)
	if start == noSecret || start >= len(line) {
		return line, nil
	}
	for _, word := range strings.Fields(patterns().names.ReplaceAllString(line[start:], " ")) {
		masked = append(masked, strings.Trim(word, `"',{}[]`))
	}
	return line[:start] + report.Mask, masked
}

// secretStart returns the offset in a line from which it may hold a secret.
func (t *Text) secretStart(index int, incomplete bool) int {
	start := noSecret
	switch {
	case t.inSecret[index]:
		start = valueUnder(t.lines[:index+1], patterns().dataKey)
	case incomplete:
		start = valueUnder(t.lines[:index+1], patterns().valuesKey)
	}
	if start != noSecret {
		return start
	}
	line := t.lines[index]
	if incomplete && depthBelow(t.lines[:index+1], patterns().secretBlock) > 0 {
		return indentOf(line)
	}
	match := patterns().secretKey.FindStringSubmatchIndex(line)
	if match == nil || strings.Contains(line, "ServiceAccountToken") {
		return noSecret
	}
	start = max(match[2], match[4]) // Only one of the two groups has matched.
	if onlyNames(line[start:]) {
		return noSecret
	}
	return start
}

// valueUnder returns the offset of the last line's value, if that line is at or below the parent key.
func valueUnder(lines []string, parent *regexp.Regexp) int {
	line := lines[len(lines)-1]
	if match := parent.FindStringIndex(line); match != nil {
		rest := line[match[1]:]
		if rest == "" || rest[0] == '{' {
			return match[1]
		}
	}
	depth := depthBelow(lines, parent)
	key := patterns().anyKey.FindString(line)
	switch {
	case depth == 0:
		return noSecret
	case key == "":
		return indentOf(line)
	case onlyNames(line[len(key):]):
		return noSecret
	case depth > 1 && parent == patterns().dataKey:
		// A Secret's data is flat, so this is a line of a file within it, and its key may be secret too.
		return indentOf(line)
	}
	return len(key)
}

// onlyNames reports whether the rest of a line has only tags and paths, as "!value db.password" has.
func onlyNames(rest string) bool {
	return strings.Contains(rest, "!") && strings.Trim(patterns().names.ReplaceAllString(rest, ""), " ,{}[]") == ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t\u00a0")) }

// depthBelow returns how many levels the last line stands below a key, by indentation, or 0.
func depthBelow(lines []string, key *regexp.Regexp) int {
	last := lines[len(lines)-1]
	indent := indentOf(last)
	if strings.HasPrefix(last, "\t") || !patterns().anyKey.MatchString(last+" ") {
		// Its indentation cannot be trusted, so take it for a child of the line above.
		indent = maxLine
	}
	depth := 1
	for i, line := range slices.Backward(lines[:len(lines)-1]) {
		text := strings.TrimSpace(line)
		switch {
		case indent == 0:
			return 0
		case len(lines)-i > maxLookBack:
			return depth + 1
		case text == "" || text[0] == '#' || indentOf(line) >= indent:
			continue
		case key.MatchString(line):
			return depth
		}
		indent = indentOf(line)
		depth++
	}
	return 0
}
