package compare

import (
	"maps"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// slot is the place of a value in a Go type. With no type, the data is open.
type slot struct {
	goType   reflect.Type
	mergeKey string
	// isItem marks an item of a list, and isEntry a value of a Go map. There a zero counts.
	isItem, isEntry bool
}

func (s slot) isPointer() bool { return s.goType != nil && s.goType.Kind() == reflect.Pointer }

// target returns the type without its pointer, or nil.
func (s slot) target() reflect.Type {
	if s.isPointer() {
		return s.goType.Elem()
	}
	return s.goType
}

func (s slot) isQuantity() bool { return s.target() == reflect.TypeFor[resource.Quantity]() }

// isNothing reports whether a value decodes as its absence does.
func (s slot) isNothing(n *tree.Node) bool {
	if n == nil || n.Is(tree.Null) && !s.isItem && (!s.isEntry || s.goType.Kind() != reflect.String) {
		return true
	}
	if s.goType == nil || s.isItem || s.isEntry || s.isPointer() || !n.IsScalar() {
		return false
	}
	switch text := n.Canonical(); {
	case s.goType.Kind() == reflect.Bool:
		return text == "false"
	case s.goType.Kind() == reflect.String:
		return text == ""
	case s.goType == reflect.TypeFor[intstr.IntOrString]():
		return n.Is(tree.Int) && text == "0"
	default:
		return text == "0"
	}
}

func (s slot) item() slot {
	if t := s.target(); t != nil && t.Kind() == reflect.Slice {
		return slot{goType: t.Elem(), isItem: true}
	}
	return slot{isItem: true}
}

func (s slot) child(key string) slot {
	switch t := s.target(); {
	case t == nil:
	case t.Kind() == reflect.Map:
		return slot{goType: t.Elem(), isEntry: true}
	case t.Kind() == reflect.Struct:
		return membersOf(t)[key]
	}
	return slot{}
}

// What reflection finds never changes, so it is worked out once for a process.
var layouts memo.Map[reflect.Type, map[string]slot]

// membersOf returns the fields of a struct by their JSON names.
func membersOf(t reflect.Type) map[string]slot {
	return layouts.Get(t, func() map[string]slot {
		members := map[string]slot{}
		for f := range t.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct {
				maps.Copy(members, membersOf(f.Type))
			} else if name != "" {
				members[name] = slot{goType: f.Type, mergeKey: f.Tag.Get("patchMergeKey")}
			}
		}
		return members
	})
}
