// Package suggest finds the word that a misspelt one was meant to be.
package suggest

import "strings"

// Closest returns the candidate that word most likely stands for, or "" where
// none is near. Ties go to the earlier candidate.
func Closest(word string, candidates []string) string {
	folded := fold(word)
	best := ""
	// About one slip in three letters is allowed, and at most three.
	allowed := min(3, max(1, (len(folded)+1)/3))
	for _, c := range candidates {
		other := fold(c)
		shorter := min(len(other), len(folded))
		longer := max(len(other), len(folded))
		if c == word || longer-shorter > allowed {
			continue
		}
		if d := Distance(folded, other); d <= allowed && d < longer {
			best = c
			allowed = d - 1
		}
	}
	return best
}

// Hint returns "did you mean X?", or "" where no candidate is near.
func Hint(word string, candidates []string) string {
	if c := Closest(word, candidates); c != "" {
		return "did you mean " + c + "?"
	}
	return ""
}

// Meant returns the word of a hint that begins as Hint's do, or "". A hint that offers several has none.
func Meant(hint string) string {
	rest, isGuess := strings.CutPrefix(hint, "did you mean ")
	word, _, _ := strings.Cut(rest, "?")
	if !isGuess || strings.Contains(word, " ") {
		return ""
	}
	return word
}

// fold removes what tells spellings of one name apart: key_path is keyPath.
func fold(s string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(s, "_", ""), "-", ""))
}

// Distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func Distance(a, b string) int {
	// The last three rows of the table of distances between prefixes.
	before := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		before, previous, row = previous, row, before
		row[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			row[j] = min(previous[j]+1, row[j-1]+1, previous[j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], before[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
