package diff

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/secretlike"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

const (
	// minEqual is the length from which a text is not a secret's by chance, and minWithin that from which it is not within another by chance.
	minEqual  = 4
	minWithin = 6
)

// masker keeps the secrets of both revisions, and their hashes, out of a plan. It is safe for concurrent use.
type masker struct {
	places []report.Secrets
	texts  map[string]bool
	// inValues masks the secrets within a value, and inProse those that no sentence has by chance.
	inValues, inProse *strings.Replacer
	// hashedNames masks the hash at the end of a generated Secret's name.
	hashedNames *strings.Replacer
	hash        *regexp.Regexp
	hashKey     *regexp.Regexp
}

func newMasker(sides ...*side) *masker {
	m := &masker{
		texts:   map[string]bool{},
		hash:    regexp.MustCompile(`(?:^|[^@:0-9a-fA-F]|[^6]:)[0-9a-fA-F]{32}|\[aby]\$\d\d\$|\\$`),
		hashKey: regexp.MustCompile(`(?i)check-?sum|hash|digest|sha\d|md5|adler`),
	}
	// kustomize ends the name with ten characters of a hash, and charts with eight or more.
	suffix := regexp.MustCompile(`-([24-9bcdfghkmt]{10}|[0-9a-f]{8,})$`)
	public := map[string]bool{}
	var hashed []string
	for _, s := range sides {
		m.places = append(m.places, s.Fleet.Secrets())
		for _, text := range m.places[len(m.places)-1].Texts() {
			m.addText(text)
		}
		for _, o := range s.objects() {
			for _, word := range append(strings.Split(o.Name, "-"), o.Name, o.Namespace) {
				public[word] = true
			}
			if o.Kind != "Secret" {
				continue
			}
			compare.SecretData(o).Walk(func(n *tree.Node) { m.addText(n.Str()) })
			if suffix.MatchString(o.Name) {
				hashed = append(hashed, o.Name, suffix.ReplaceAllString(o.Name, "-"+report.Mask))
			}
		}
	}
	// A user name or a host that is also an object's name is in every message.
	maps.DeleteFunc(m.texts, func(text string, _ bool) bool { return public[text] })
	m.hashedNames = strings.NewReplacer(hashed...)
	m.inValues = m.replacer(func(text string) bool { return len(text) >= minWithin })
	m.inProse = m.replacer(func(text string) bool { return len(text) >= minWithin && !isWord(text) })
	return m
}

// objects returns each object of the revision once.
func (s *side) objects() []*kube.Object {
	var all []*kube.Object
	seen := map[*kube.Object]bool{}
	for _, t := range s.targets {
		for _, o := range t.owners {
			for _, object := range o.objects {
				if !seen[object] {
					seen[object] = true
					all = append(all, object)
				}
			}
		}
	}
	return all
}

func (m *masker) addText(text string) {
	text = strings.TrimSpace(text)
	if len(text) >= minEqual {
		m.texts[text] = true
		m.texts[base64.StdEncoding.EncodeToString([]byte(text))] = true
	}
}

// isWord reports whether a text is short, and all letters.
func isWord(text string) bool {
	return len(text) < 16 && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz") == ""
}

// replacer masks the texts that are chosen, the longest first.
func (m *masker) replacer(chosen func(string) bool) *strings.Replacer {
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(m.texts), longestFirst) {
		if chosen(text) {
			pairs = append(pairs, text, report.Mask)
		}
	}
	return strings.NewReplacer(pairs...)
}

func (m *masker) name(name string) string { return m.hashedNames.Replace(name) }

// field returns a difference as a plan shows it. of is the object that has it, or nil.
func (m *masker) field(d compare.Difference, of *kube.Object) plan.Field {
	f := plan.Field{Path: m.prose(d.Path.String())}
	isData := of != nil && of.Kind == "Secret" && (d.Path.HasPrefix("data") || d.Path.HasPrefix("stringData"))
	at := spotOf(d.Path, of == nil || of.Typed == nil)
	if isData || m.hides(d.Old, at) || m.hides(d.New, at) {
		f.Sensitive = true
		return f
	}
	f.Old = shownValue(d.Old)
	f.New = shownValue(d.New)
	return f
}

func shownValue(n *tree.Node) any {
	if n == nil {
		return nil
	}
	return spelt(n).Value()
}

// spelt returns a value that JSON can hold, with a word in place of each unknown, and without the defaults within it.
func spelt(n *tree.Node) *tree.Node {
	switch {
	case n.Is(tree.Unknown):
		return tree.NewString(cmp.Or(compare.Spelling(n), "<unknown>"), n.Pos)
	case !n.Finite():
		return tree.NewString(n.Text, n.Pos)
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node {
		if child.Defaulted && !n.Defaulted {
			return nil
		}
		return spelt(child)
	})
}

// spot is what the keys above a value say of it.
type spot struct {
	// key is the value's own, or the name of the variable that it is the value of.
	key string
	// open says that the keys are not Kubernetes' own. There a map such as credentials makes all below it secret.
	open, underSecret bool
}

func spotOf(path compare.Path, open bool) spot {
	at := spot{open: open}
	for _, step := range path {
		at = at.below(step.Key)
	}
	return at
}

func (s spot) below(key string) spot {
	s.underSecret = s.underSecret || s.open && secretlike.Key(s.key)
	if key != "value" {
		s.key = key
	}
	return s
}

func (s spot) namesSecret() bool {
	refers := slices.Contains([]string{"name", "key", "namespace", "kind", "secretName"}, s.key)
	return secretlike.Key(s.key) || values.NamesCredential(s.key) || s.underSecret && !refers
}

// hides reports whether a value, which may be nil, has anything that may be a secret.
func (m *masker) hides(n *tree.Node, at spot) bool {
	if n.IsScalar() {
		return m.hidesScalar(n, at)
	}
	if text := compare.Spelling(n); text != "" {
		return strings.Contains(text, "${encrypted_") || m.hidesScalar(tree.NewString(text, n.Pos), at)
	}
	if name := n.Get("name").Str(); name != "" && m.hides(n.Get("value"), at.below(name)) {
		return true
	}
	// An object may hold a Secret whole, as a template.
	if n.Get("kind").Str() == "Secret" && (n.Get("data") != nil || n.Get("stringData") != nil) {
		return true
	}
	for i, item := range n.Elements() {
		followsFlag := i > 0 && strings.HasPrefix(n.Items[i-1].Str(), "-") && secretlike.Key(n.Items[i-1].Text)
		if followsFlag || m.hides(item, at) {
			return true
		}
	}
	return slices.ContainsFunc(n.Entries(), func(f tree.Field) bool { return m.hides(f.Value, at.below(f.Key)) })
}

func (m *masker) hidesScalar(n *tree.Node, at spot) bool {
	if !values.MayBeSecret(n) || n.Defaulted {
		return false
	}
	if at.namesSecret() || slices.ContainsFunc(m.places, func(s report.Secrets) bool { return s.Has(n.Pos, n.Text) }) {
		return true
	}
	if at.key == "image" {
		return m.prose(n.Text) != n.Text
	}
	isHash := m.hashKey.MatchString(at.key) || m.hash.MatchString(n.Text) || m.name(n.Text) != n.Text
	return isHash || n.Is(tree.String) && (m.texts[strings.TrimSpace(n.Text)] || m.inValues.Replace(n.Text) != n.Text || secretlike.Text(n.Text))
}

func (m *masker) prose(text string) string { return m.name(m.inProse.Replace(text)) }

// diagnostic masks what the log could not: the secrets of the other revision, and hashes.
func (m *masker) diagnostic(d diag.Diagnostic) diag.Diagnostic {
	d.Message = m.prose(d.Message)
	d.Hint = m.prose(d.Hint)
	d.Notes = slices.Clone(d.Notes)
	for i := range d.Notes {
		d.Notes[i].Message = m.prose(d.Notes[i].Message)
	}
	d.Excerpt = m.prose(d.Excerpt)
	if m.hash.MatchString(d.Excerpt) {
		d.Excerpt = ""
	}
	return d
}
