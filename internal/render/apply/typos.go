package apply

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// IsTypo reports whether a name has one letter more or less than another, or two swapped.
// A replaced letter or a digit is no typo: fleet-a, fleet-b and fleet2 may all exist.
func IsTypo(typed, name string) bool {
	if max(len(typed), len(name))-min(len(typed), len(name)) > 1 || suggest.Distance(typed, name) != 1 {
		return false
	}
	if withoutDigits(typed) == withoutDigits(name) {
		return false
	}
	return len(typed) != len(name) || slices.Equal(slices.Sorted(slices.Values([]byte(typed))), slices.Sorted(slices.Values([]byte(name))))
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r >= '0' && r <= '9' }), "")
}

// CheckSpelling warns of a source's address that is a typo for the repository's own.
func (r *Repository) CheckSpelling(address *tree.Node, a *Applier) {
	typed := Normalize(address.Str())
	i := slices.IndexFunc(r.addresses(), func(own string) bool { return IsTypo(typed, own) })
	if i < 0 || r.Is(address.Str()) {
		return
	}
	rule := code.FluxMissing
	if a.Kind.IsArgo() {
		rule = code.ArgoInvalid
	}
	a.Log.Warn(rule, address.Pos, "%s is one letter from this repository's address", WithoutCredentials(address.Text)).
		Hint("this repository is %s", r.addresses()[i])
}
