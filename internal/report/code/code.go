// Package code is the table of rules: the source of `slipway explain`, of the
// rule reference in docs/ and of SARIF's descriptions. Each family has a file.
package code

//go:generate go run ./generate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/suggest"
)

// Code names a rule, as family/name. A released code keeps its meaning for good.
type Code string

// Family returns the part before the slash.
func (c Code) Family() string {
	family, _, _ := strings.Cut(string(c), "/")
	return family
}

// Ignorable reports whether the code may be silenced. A fault in a file's text may not: nothing after it was read.
func (c Code) Ignorable() bool { return c.Family() != "yaml" }

// Rule describes a code.
type Rule struct {
	Code Code
	// Summary is one line, without a full stop.
	Summary string
	// Why says what would go wrong, and Fix what to do, in whole sentences.
	Why, Fix string
	// Blocks marks a rule whose errors leave part of the input unread. They can
	// be silenced in a check, but never where something is written or applied.
	Blocks bool
}

// All returns every rule, family by family.
func All() []Rule {
	return slices.Concat(yamlRules(), schemaRules(), valueRules(), helmRules(), vendorRules(), kubeRules(), awsRules(), aksRules(), nodesRules(), fitRules(), runRules(), kustomizeRules(), fluxRules(), argoRules(), changeRules())
}

// Lookup returns the rule of a code.
func Lookup(c Code) (Rule, bool) {
	for _, r := range All() {
		if r.Code == c {
			return r, true
		}
	}
	return Rule{}, false
}

// Find is Lookup for a code that a user typed. Its error suggests the one that was meant.
func Find(c Code) (Rule, error) {
	rule, ok := Lookup(c)
	if !ok {
		hint := cmp.Or(suggest.Hint(string(c), Names()), "slipway explain lists them")
		return Rule{}, fmt.Errorf("there is no code %s; %s", c, hint)
	}
	return rule, nil
}

// CheckIgnorable says why a code that a user typed cannot be silenced, or returns nil.
func CheckIgnorable(c Code) error {
	if _, err := Find(c); err != nil {
		return err
	}
	if !c.Ignorable() {
		return fmt.Errorf("%s cannot be silenced", c)
	}
	return nil
}

// Names returns every code, for suggestions and completion.
func Names() []string {
	var names []string
	for _, r := range All() {
		names = append(names, string(r.Code))
	}
	return names
}
