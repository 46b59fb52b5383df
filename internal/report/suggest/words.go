package suggest

import (
	"slices"
	"sync"
)

// maxScanned is the most candidates that Words compares one by one.
const maxScanned = 100

// Words is candidates for many lookups, whose cost does not grow with their number.
// Among more than maxScanned it finds only a word that is one slip away. It is safe for concurrent use.
type Words struct {
	candidates      func() []string
	listed, indexed sync.Once
	all             []string
	// near has the index of each candidate, by its variants.
	near map[string][]int
}

// Among returns Words that ask for their candidates when first needed.
func Among(candidates func() []string) *Words { return &Words{candidates: candidates} }

func (w *Words) index() {
	w.near = map[string][]int{}
	for i, candidate := range w.All() {
		for _, variant := range variants(candidate) {
			w.near[variant] = append(w.near[variant], i)
		}
	}
}

// maxVaried is the length past which a word gets no variants, since they would take its length squared.
const maxVaried = 256

// variants returns a word, and the word without each of its letters. Two words that are one slip apart share one.
func variants(word string) []string {
	folded := fold(word)
	all := []string{folded}
	for i := 0; i < len(folded) && len(folded) <= maxVaried; i++ {
		all = append(all, folded[:i]+folded[i+1:])
	}
	return slices.Compact(all)
}

// All returns the candidates. The caller may not change them.
func (w *Words) All() []string {
	w.listed.Do(func() { w.all = w.candidates() })
	return w.all
}

// Closest is the function Closest.
func (w *Words) Closest(word string) string { return Closest(word, w.candidatesFor(word)) }

// Hint is the function Hint.
func (w *Words) Hint(word string) string { return Hint(word, w.candidatesFor(word)) }

func (w *Words) candidatesFor(word string) []string {
	if len(w.All()) <= maxScanned {
		return w.all
	}
	w.indexed.Do(w.index)
	var indexes []int
	for _, variant := range variants(word) {
		indexes = append(indexes, w.near[variant]...)
	}
	slices.Sort(indexes)
	var found []string
	for _, i := range slices.Compact(indexes) {
		found = append(found, w.all[i])
	}
	return found
}
