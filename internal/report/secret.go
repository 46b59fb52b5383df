package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slipway/slipway/diag"
)

// Mask is printed in place of a secret.
const Mask = "********"

const (
	// minFragment is the length from which a secret is masked even inside a longer word.
	minFragment = 6
	// minWord is the length from which it is masked where it stands as a word. A shorter
	// one, such as "a" or "1", is masked only in quotes, since any sentence may hold it.
	minWord = 4
)

type secret struct {
	at   Pos
	text string
}

// Conceal marks the value at a position as a secret. Its text is masked in the findings
// that are about that position, and nowhere else. With no text, only excerpts are masked.
func (l *Log) Conceal(at Pos, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secrets = append(l.secrets, secret{at, text})
}

// AbsorbSecrets copies what a finished log has concealed, and none of its findings.
func (l *Log) AbsorbSecrets(other *Log) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secrets = append(l.secrets, other.secrets...)
}

// Secrets is the concealed values of a log, by the lines that hold them.
type Secrets struct {
	byLine map[sourceLine][]secret
}

type sourceLine struct {
	file   string
	number int32
}

// Secrets returns what has been concealed. Logging must have ended.
func (l *Log) Secrets() Secrets {
	s := Secrets{byLine: map[sourceLine][]secret{}}
	seen := map[secret]bool{}
	for _, one := range l.secrets {
		one.at.Via = nil
		if seen[one] {
			continue
		}
		seen[one] = true
		for number := one.at.Line; number <= max(one.at.Line, one.at.EndLine); number++ {
			line := sourceLine{one.at.File, number}
			s.byLine[line] = append(s.byLine[line], one)
		}
	}
	return s
}

// Has reports whether the scalar at a position is concealed. The text tells
// apart the values of a Go program, which share the position of their call.
func (s Secrets) Has(at Pos, text string) bool {
	return slices.ContainsFunc(s.byLine[sourceLine{at.File, at.Line}], func(one secret) bool {
		if at.InGo() {
			return one.text == text
		}
		return one.at.Public() == at.Public()
	})
}

// Texts returns the text of each concealed value, in no order.
func (s Secrets) Texts() []string {
	var texts []string
	for line, secrets := range s.byLine {
		for _, one := range secrets {
			if one.at.Line == line.number && one.text != "" {
				texts = append(texts, one.text)
			}
		}
	}
	return texts
}

// about returns the secrets that a message about a position may quote: those
// on its first line that do not end before it. A finding at a key may quote the key's value.
func (s Secrets) about(at Pos) []string {
	var texts []string
	for _, one := range s.byLine[sourceLine{at.File, at.Line}] {
		endsBefore := one.at.EndLine == at.Line && one.at.EndColumn <= at.Column
		if !endsBefore && one.text != "" {
			texts = append(texts, one.text)
		}
	}
	return texts
}

// mask masks the diagnostic that was made of a finding. guessed are further
// words that look like secrets on its line, which may not have been parsed.
func (s Secrets) mask(d *diag.Diagnostic, f *Finding, guessed []string) {
	texts := s.about(f.at)
	if f.blamesValue() {
		texts = append(texts, s.about(*f.at.Via)...)
	}
	for _, n := range f.notes {
		texts = append(texts, s.about(n.at)...)
	}
	// The longest go first, so that a secret which begins with another is masked whole.
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	hide := func(message string) string {
		for _, text := range texts {
			message = maskText(message, text)
		}
		for _, word := range guessed {
			message = maskWord(message, word)
		}
		return message
	}
	d.Message = hide(d.Message)
	d.Hint = hide(d.Hint)
	for i := range d.Notes {
		d.Notes[i].Message = hide(d.Notes[i].Message)
	}
	d.Excerpt = s.maskExcerpt(d.Excerpt, f.at)
}

// maskExcerpt masks a line of source from its first secret on.
func (s Secrets) maskExcerpt(excerpt string, at Pos) string {
	onLine := s.byLine[sourceLine{at.File, at.Line}]
	if excerpt == "" || len(onLine) == 0 {
		return excerpt
	}
	line := []rune(excerpt)
	shown := len(line)
	for _, one := range onLine {
		start := int(one.at.Column) - 1
		if one.at.Line < at.Line {
			start = len(excerpt) - len(strings.TrimLeft(excerpt, " "))
		}
		shown = min(shown, max(start, 0))
	}
	return string(line[:shown]) + Mask
}

// maskText masks a secret however a message spells it: in quotes, bare, or one of its lines.
func maskText(message, text string) string {
	message = strings.ReplaceAll(message, strconv.Quote(text), strconv.Quote(Mask))
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if len(line) < minFragment {
			message = maskWord(message, line)
			continue
		}
		quoted := strconv.Quote(line)
		message = strings.ReplaceAll(message, quoted[1:len(quoted)-1], Mask)
		message = strings.ReplaceAll(message, line, Mask)
	}
	return message
}

// maskWord masks a word wherever it stands alone.
func maskWord(message, word string) string {
	if len(word) < minWord {
		return message
	}
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	parts := strings.Split(message, word)
	var out strings.Builder
	out.WriteString(parts[0])
	for _, after := range parts[1:] {
		previous, _ := utf8.DecodeLastRuneInString(out.String())
		next, _ := utf8.DecodeRuneInString(after)
		if inWord(previous) || inWord(next) {
			out.WriteString(word)
		} else {
			out.WriteString(Mask)
		}
		out.WriteString(after)
	}
	return out.String()
}
