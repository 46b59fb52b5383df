package fit

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxTypoSearches bounds the absent names that are compared with their neighbours.
const maxTypoSearches = 1000

// reportTypo is for objects with no cluster, or a cluster with unchecked parts, where any object may come from elsewhere. It warns only of a name that is one edit from another.
func (r *references) reportTypo(from member, key objectKey, at tree.Pos) {
	made := r.makers().made
	if r.listed(key) || made[key] || made[objectKey{key.kind, "", key.name}] || r.typoSearches >= maxTypoSearches {
		return
	}
	r.typoSearches++
	neighbours := r.neighbours()[objectKey{kind: key.kind, namespace: key.namespace}]
	if i := slices.IndexFunc(neighbours, func(name string) bool { return isTypoFor(key.name, name) }); i >= 0 {
		r.log.Warn(code.MissingObject, at, "%s refers to %s %s, which is not among the objects", from, key.kind, key.name).
			Hint("did you mean %s?", neighbours[i])
	}
}

// namesByNamespace returns the sorted names of the objects, and of those that are surely made, under keys with no name.
func (x *index) namesByNamespace() map[objectKey][]string {
	names := map[objectKey][]string{}
	add := func(key objectKey) {
		group := objectKey{kind: key.kind, namespace: key.namespace}
		names[group] = append(names[group], key.name)
	}
	for key := range x.byName {
		add(key)
	}
	for key := range x.makers().made {
		add(key)
	}
	for _, group := range names {
		slices.Sort(group)
	}
	return names
}

// isTypoFor reports whether two names are one edit apart. Names that differ in a digit or a one-letter part, as db-a and db-b do, are a series.
func isTypoFor(typed, name string) bool {
	if max(len(typed), len(name))-min(len(typed), len(name)) > 1 || suggest.Distance(typed, name) != 1 {
		return false
	}
	stem := func(text string) []string {
		parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("0123456789-.", r) })
		return slices.DeleteFunc(parts, func(part string) bool { return len(part) == 1 })
	}
	return !slices.Equal(stem(typed), stem(name))
}
