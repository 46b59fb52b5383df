package known

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/syntax/shape"
)

//go:embed kinds.txt
var kindsText string

// kind is one of the table's.
type kind struct {
	group, name string
	// versions begin with the newest.
	versions []string
	// spec is that of the newest version, and betaSpec also has the fields that were removed since.
	spec, betaSpec *shape.Type
}

var table = sync.OnceValue(func() []kind {
	kinds := readTable(false)
	for i, beta := range readTable(true) {
		kinds[i].betaSpec = beta.spec
	}
	return kinds
})

// tableReader reads kinds.txt, which a test holds to the real CRDs.
type tableReader struct {
	words []string
	named map[string]*shape.Type
	beta  bool
}

func readTable(beta bool) []kind {
	text := regexp.MustCompile(`(?m)^#.*`).ReplaceAllString(kindsText, "")
	pattern := func(expression string) *shape.Type {
		return &shape.Type{Kind: shape.String, Pattern: regexp.MustCompile(expression)}
	}
	r := tableReader{words: regexp.MustCompile(`[\w./,|-]+|\S`).FindAllString(text, -1), beta: beta}
	r.named = map[string]*shape.Type{
		"any":      {},
		"string":   {Kind: shape.String},
		"bool":     {Kind: shape.Bool},
		"int":      {Kind: shape.Int},
		"map":      {Kind: shape.Map},
		"strings":  {Kind: shape.Map, Elem: &shape.Type{Kind: shape.String}},
		"duration": pattern(`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`),
		"gitURL":   pattern(`^(http|https|ssh)://`),
		"helmURL":  pattern(`^(http|https|oci)://`),
		"ociURL":   pattern(`^oci://`),
	}
	var kinds []kind
	for len(r.words) > 0 {
		name := r.next()
		r.take("=")
		// A type may name itself.
		t := &shape.Type{}
		r.named[name] = t
		*t = *r.readType()
		if parts := strings.Split(name, "/"); len(parts) == 3 {
			kinds = append(kinds, kind{group: parts[0], versions: strings.Split(parts[1], ","), name: parts[2], spec: t})
		}
	}
	return kinds
}

func (r *tableReader) next() string {
	word := r.words[0]
	r.words = r.words[1:]
	return word
}

func (r *tableReader) take(word string) bool {
	found := len(r.words) > 0 && r.words[0] == word
	if found {
		r.next()
	}
	return found
}

func (r *tableReader) readType() *shape.Type {
	switch word := r.next(); {
	case word == "{":
		return r.readObject()
	case word == "[":
		list := &shape.Type{Kind: shape.List, Elem: r.readType()}
		r.take("]")
		return list
	case strings.Contains(word, "|"):
		// A newer controller may take further values.
		choices := slices.DeleteFunc(strings.Split(word, "|"), func(choice string) bool { return choice == "" })
		return &shape.Type{Kind: shape.String, Enum: choices, OpenEnum: true}
	default:
		return r.named[word]
	}
}

func (r *tableReader) readObject() *shape.Type {
	t := &shape.Type{Kind: shape.Object}
	for !r.take("}") {
		f := shape.Field{Name: r.next(), Type: r.named["string"]}
		f.Required = r.take("!")
		removed := r.take("~")
		if r.take(":") {
			f.Type = r.readType()
		}
		if r.beta || !removed {
			t.Fields = append(t.Fields, f)
		}
	}
	return t
}
