package assist

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/suggest"
)

// Fix is an edit within one line that mends a finding.
type Fix struct {
	Title, Text string
	Span
}

// FixFor returns the edit that a finding's hint asks for, or nil where that is not exact. marked is the part of the line that it is at.
func FixFor(d diag.Diagnostic, line string, marked Span) *Fix {
	text := line[marked.Start:marked.End]
	if meant := suggest.Meant(d.Hint); meant != "" {
		return respell(text, meant, marked.Start)
	}
	isQuoted := len(text) > 2 && strings.Contains(`"'`, text[:1]) && text[0] == text[len(text)-1]
	isWord := text != "" && strings.TrimFunc(text, isInWord) == ""
	switch {
	case d.Hint == "remove the quotes" && isQuoted:
		return &Fix{Title: "Remove the quotes", Text: text[1 : len(text)-1], Span: marked}
	case d.Hint == "put it in quotes" && isWord:
		return &Fix{Title: "Put it in quotes", Text: strconv.Quote(text), Span: marked}
	}
	return nil
}

// respell replaces the one word of a text that is a slip for another. Of a path such as image.tag, the text may have only the last keys.
func respell(text, meant string, offset int) *Fix {
	words := regexp.MustCompile(`!?[\pL\d_./+-]+`).FindAllStringIndex(text, -1)
	for rest := strings.Trim(meant, `"`); rest != ""; _, rest, _ = strings.Cut(rest, ".") {
		var slips []*Fix
		for _, at := range words {
			// The text may also go on below the key that is misspelt.
			word := text[at[0]:at[1]]
			if keys := strings.SplitAfter(word, "."); len(keys) > strings.Count(rest, ".")+1 && !strings.Contains(word, "/") {
				word = strings.TrimSuffix(strings.Join(keys[:strings.Count(rest, ".")+1], ""), ".")
			}
			if suggest.Closest(word, []string{rest}) != "" && strings.Count(word, ".") == strings.Count(rest, ".") {
				slips = append(slips, &Fix{Title: "Change to " + rest, Text: rest, Span: Span{offset + at[0], offset + at[0] + len(word)}})
			}
		}
		if len(slips) == 1 {
			return slips[0]
		}
	}
	// A hint for a whole value may be far from it, as apps/v1 is from v1.
	if len(words) == 1 && strings.Contains(meant, "/") {
		return &Fix{Title: "Change to " + meant, Text: meant, Span: Span{offset + words[0][0], offset + words[0][1]}}
	}
	return nil
}
