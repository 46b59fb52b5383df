package compare

import (
	"strconv"
	"strings"
)

// Step is a key of a map, or names an item of a list by its merge key or its index.
type Step struct {
	Key  string
	Item bool
}

// Path leads from the top of a tree to a value.
type Path []Step

// Keys returns the path through maps.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

// HasPrefix reports whether the path begins with the keys. A * stands for any step.
func (p Path) HasPrefix(keys ...string) bool {
	if len(p) < len(keys) {
		return false
	}
	for i, key := range keys {
		if key != "*" && p[i].Key != key {
			return false
		}
	}
	return true
}

// Is reports whether the path is just the keys. A * stands for any step.
func (p Path) Is(keys ...string) bool { return len(p) == len(keys) && p.HasPrefix(keys...) }

// Last returns the last key, or "".
func (p Path) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1].Key
}

// String returns the path as in containers[web].image or labels["example.org/team"].
func (p Path) String() string {
	var b strings.Builder
	for _, step := range p {
		switch {
		case step.Item:
			b.WriteString("[" + step.Key + "]")
		case step.Key == "" || strings.ContainsAny(step.Key, `.[]"/ `):
			b.WriteString("[" + strconv.Quote(step.Key) + "]")
		default:
			b.WriteString("." + step.Key)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}
