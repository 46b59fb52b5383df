package pool

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const (
	// MaxAnnotationBytes is the most that the keys and values of one object's annotations may add up to.
	MaxAnnotationBytes = 256 << 10
	// LedgerKey is the annotation in which a sync records what it wrote to a Node.
	LedgerKey = "slipway/ledger"

	maxName  = 63
	nameRule = "at most 63 letters, digits, -, _ and ., with a letter or digit at each end"
)

// trait is the sort of thing that a key belongs to.
type trait string

const (
	label      trait = "label"
	taint      trait = "taint"
	annotation trait = "annotation"
)

// CheckTraits reports the keys, values and repeats that the API server would refuse on a Node.
func CheckTraits(t Traits, log *report.Log) {
	checkLabels(t.Labels, log)
	checkTaints(t.Taints, log)
	checkAnnotations(t.Annotations, log)
	checkAllocatable(t.Allocatable, log)
}

func checkLabels(labels []Entry, log *report.Log) {
	for _, e := range labels {
		validKey := checkKey(label, e.Key, e.Pos, log)
		if validKey && !e.Unknown {
			checkValue(label, e.Key, e.Value, e.Pos, log)
			checkNull(label, e, log)
		}
	}
}

func checkTaints(taints []Taint, log *report.Log) {
	first := map[string]tree.Pos{}
	for _, t := range taints {
		if !checkKey(taint, t.Key, t.Pos, log) {
			continue
		}
		checkValue(taint, t.Key, t.Value, t.Pos, log)
		if at, repeated := first[t.id()]; repeated {
			log.Error(code.RepeatedTaint, t.Pos, "the taint %s is listed twice with the effect %s", t.Key, t.Effect).
				Note(at, "it is first listed here").Hint("remove one: a Node holds one taint for each key and effect")
			continue
		}
		first[t.id()] = t.Pos
	}
}

func checkAnnotations(annotations []Entry, log *report.Log) {
	for _, e := range annotations {
		if e.Key == LedgerKey {
			log.Error(code.ReservedKey, e.Pos, "the annotation %s is where Slipway records what it wrote", e.Key).Hint("remove it")
			continue
		}
		if checkKey(annotation, e.Key, e.Pos, log) {
			checkNull(annotation, e, log)
		}
	}
	if size, largest := AnnotationBytes(annotations); size > MaxAnnotationBytes {
		log.Error(code.AnnotationSize, largest.Pos, "the annotations take %d bytes, and a Node holds %d", size, MaxAnnotationBytes).
			Hint("shorten %s, the largest, or keep its text in a ConfigMap", largest.Key)
	}
}

// AnnotationBytes returns the size of annotations as the API server counts it, and the largest of them.
func AnnotationBytes(annotations []Entry) (size int, largest Entry) {
	for i, e := range annotations {
		size += len(e.Key) + len(e.Value)
		if i == 0 || len(e.Value) > len(largest.Value) {
			largest = e
		}
	}
	return size, largest
}

func checkNull(noun trait, e Entry, log *report.Log) {
	if e.Null {
		log.Warn(code.NodeValue, e.Pos, "the %s %s has no value, and is taken as empty", noun, e.Key).
			Hint(`write "" for an empty value, or remove the entry`)
	}
}

// checkKey reports whether a key is valid, and logs why not.
func checkKey(noun trait, key string, at tree.Pos, log *report.Log) bool {
	checked := key
	if noun == annotation {
		checked = strings.ToLower(key) // The server allows capitals in an annotation's domain.
	}
	fault := keyFault(checked)
	if fault == "" {
		return true
	}
	log.Error(code.NodeKey, at, "the %s key %q %s", noun, key, fault).Hint("%s", keyHint(noun, key))
	return false
}

// keyHint says how to mend a key. The commonest mistake is to write it as kubectl takes it: key=value:Effect.
func keyHint(noun trait, key string) string {
	if noun == taint && strings.ContainsAny(key, "=:") {
		rest, effect, _ := strings.Cut(key, ":")
		name, value, _ := strings.Cut(rest, "=")
		return fmt.Sprintf("write the key, value and effect as separate fields: {key: %s, value: %q, effect: %s}", name, value, cmp.Or(effect, "..."))
	}
	if name, value, found := strings.Cut(key, "="); found {
		return fmt.Sprintf("write the key and its value as %s: %q", name, value)
	}
	if strings.Contains(key, ":") {
		return "put a space after the colon"
	}
	return "a key is " + nameRule + ", after an optional lower-case domain and a slash"
}

func checkValue(noun trait, key, value string, at tree.Pos, log *report.Log) {
	if fault := ValueFault(value); fault != "" {
		log.Error(code.NodeValue, at, "the value %q of the %s %s %s", value, noun, key, fault).
			Hint("a value is empty, or %s; an annotation takes any text", nameRule)
	}
}

// keyFault says what is wrong with a key, as the end of a sentence, or returns "".
func keyFault(key string) string {
	domain, name, qualified := strings.Cut(key, "/")
	switch {
	case key == "":
		return "is empty"
	case !qualified:
		return ValueFault(key)
	case strings.Contains(name, "/"):
		return "has more than one slash"
	case name == "":
		return "has no name after its slash"
	case len(content.IsDNS1123Subdomain(domain)) > 0:
		return "does not have a lower-case domain name before its slash"
	}
	if fault := ValueFault(name); fault != "" {
		return "has a name after its slash that " + fault
	}
	return ""
}

// ValueFault says what is wrong with a label's value, as the end of a sentence, or returns "".
func ValueFault(value string) string {
	for i, r := range value {
		switch {
		case r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z', r >= '0' && r <= '9':
		case r != '-' && r != '_' && r != '.':
			return fmt.Sprintf("cannot hold %q", r)
		case i == 0:
			return fmt.Sprintf("cannot begin with %q", r)
		case i == len(value)-1:
			return fmt.Sprintf("cannot end with %q", r)
		}
	}
	if len(value) > maxName {
		return fmt.Sprintf("is %d characters long, and %d is the most", len(value), maxName)
	}
	return ""
}
