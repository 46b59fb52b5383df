package apply

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// A variable that cannot be read may stand within a patch, a values file or a key, which other tools must still parse.
// So it travels as a mark in the text, and only what holds a mark at the end becomes an unknown value.

const (
	markPrefix = "slipway-unknown-"
	// encryptedName begins the name in the mark of an encrypted value.
	encryptedName = "encrypted_"
)

var (
	markPattern    = regexp.MustCompile(markPrefix + `([0-9a-f]*)z`)
	encryptedValue = regexp.MustCompile(`ENC\[AES256_GCM,[^\]]*\]`)
	// variablePattern matches a variable of Flux or envsubst, and the escape that keeps one.
	variablePattern = regexp.MustCompile(`\$\$|\$\{([A-Za-z_]\w*)[^}]*\}`)
)

// Mark returns the text that stands for an unknown value of a name. It is plain in YAML, and lower case.
func Mark(name string) string { return fmt.Sprintf("%s%xz", markPrefix, name) }

// HasMark reports whether a text holds an unknown part.
func HasMark(text string) bool { return strings.Contains(text, markPrefix) }

// IsKnown reports whether a node is neither unknown nor a string with an unknown part. An absent one is known.
func IsKnown(n *tree.Node) bool { return !n.Is(tree.Unknown) && !HasMark(n.Str()) }

// FirstUnknown returns the first node of a tree that is not known, or nil.
func FirstUnknown(n *tree.Node) *tree.Node {
	var found *tree.Node
	n.Any(func(m *tree.Node) bool {
		if !IsKnown(m) {
			found = m
		}
		return found != nil
	})
	return found
}

// IsUnusual reports whether a text has a character that most names may not, which makes it the likely cause of a fault in a longer one.
func IsUnusual(text string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-./") != ""
}

// Shown returns a text with each mark as ${NAME}.
func Shown(text string) string {
	return markPattern.ReplaceAllStringFunc(text, func(mark string) string {
		name, _ := hex.DecodeString(markPattern.FindStringSubmatch(mark)[1])
		return "${" + string(name) + "}"
	})
}

// Unmarked returns a tree in which each string with a mark, and each map with one in a key, is unknown.
func Unmarked(n *tree.Node) *tree.Node {
	if HasMark(n.Str()) {
		return values.NewExternal(Shown(n.Text), n.Pos)
	}
	for _, f := range n.Entries() {
		if HasMark(f.Key) {
			return values.NewExternal(Shown(f.Key), n.Pos)
		}
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return Unmarked(child) })
}

// withUnknownScalars makes unknown each marked string that stands where more than any text is wanted, so that it is not taken for wrong.
func withUnknownScalars(n *tree.Node, t *shape.Type) *tree.Node {
	var visit func(n *tree.Node, t *shape.Type) *tree.Node
	visit = func(n *tree.Node, t *shape.Type) *tree.Node {
		switch {
		case t.Is(shape.Any):
			return n
		case HasMark(n.Str()) && (!t.Is(shape.String) || t.Pattern != nil || t.Enum != nil):
			return Unmarked(n)
		}
		return n.Rewrite(func(key string, child *tree.Node) *tree.Node { return visit(child, t.Child(key)) })
	}
	if n.Get("spec") == nil {
		return n
	}
	return n.Copy().Set("spec", visit(n.Get("spec"), t))
}

// WithVariablesMarked returns an object in which each ${NAME} is unknown, for one that something not at hand may substitute.
func WithVariablesMarked(n *tree.Node) *tree.Node {
	if n.Is(tree.String) && strings.Contains(n.Text, "${") {
		marked := n.Copy()
		marked.Text = variablePattern.ReplaceAllStringFunc(n.Text, func(found string) string {
			name := variablePattern.FindStringSubmatch(found)[1]
			if name == "" {
				return found
			}
			return Mark(name)
		})
		return marked
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return WithVariablesMarked(child) })
}

// IsEncrypted reports whether SOPS has encrypted an object.
func IsEncrypted(n *tree.Node) bool { return n.Get("sops", "mac") != nil }

// Decrypted returns an object as it is once SOPS has run: without its sops key, and with each encrypted value unknown.
// That covers the encrypted files within a generated ConfigMap or Secret.
func Decrypted(n *tree.Node) *tree.Node {
	if IsEncrypted(n) && n.Get("kind").Str() == "SopsSecret" {
		return withEncryptedMarked(n) // Its operator decrypts it in the cluster.
	}
	if IsEncrypted(n) {
		return withEncryptedMarked(n.Without("sops"))
	}
	kind := n.Get("kind").Str()
	if kind != "Secret" && kind != "ConfigMap" || !n.Get("data").Is(tree.Map) {
		return n
	}
	data := n.Get("data").Rewrite(func(key string, value *tree.Node) *tree.Node {
		text := value.Str()
		if kind == "Secret" {
			decoded, _ := base64.StdEncoding.DecodeString(text)
			text = string(decoded)
		}
		switch {
		case strings.HasPrefix(key, "sops_") && n.Get("data", "sops_mac") != nil:
			return nil // An encrypted env file has these.
		case encryptedValue.MatchString(text):
			return tree.NewString(encryptedMark(text), value.Pos)
		}
		return value
	})
	if data == n.Get("data") {
		return n
	}
	out := n.Copy()
	out.Field("data").Value = data
	return out
}

func withEncryptedMarked(n *tree.Node) *tree.Node {
	if encryptedValue.MatchString(n.Str()) {
		return tree.NewString(encryptedMark(n.Text), n.Pos)
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return withEncryptedMarked(child) })
}

// encryptedMark differs where the ciphertext does, so that a diff can tell that the value was changed.
func encryptedMark(ciphertext string) string {
	return Mark(fmt.Sprintf("%s%.4x", encryptedName, sha256.Sum256([]byte(ciphertext))))
}

// IsAllUnknown reports whether a text is nothing but one mark.
func IsAllUnknown(text string) bool {
	return HasMark(text) && markPattern.FindString(text) == strings.TrimSpace(text)
}

// IsCiphertext reports whether a text is nothing but the mark of an encrypted value.
func IsCiphertext(text string) bool {
	return IsAllUnknown(text) && strings.HasPrefix(Shown(text), "${"+encryptedName)
}

// NeedsDecryption reports whether an object is encrypted, and is of a kind that has no field for SOPS, as an operator's may.
func NeedsDecryption(n *tree.Node) bool {
	isBuiltIn := kinds.Lookup(n.Get("apiVersion").Str(), n.Get("kind").Str()) != nil
	return IsEncrypted(n) && (isBuiltIn || known.Has(n))
}
