package kustomize

import (
	"context"
	"path/filepath"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Kustomization is a folder with a kustomization file. Once read it never changes.
type Kustomization struct {
	// Dir is the folder, as the user would type it. It passes through no link, so ".." means what it does to kustomize.
	Dir string
	// Pos is the start of its file.
	Pos tree.Pos

	tree           load.Tree
	real, fileName string
	// settings are the fields that hold for all steps.
	settings  types.Kustomization
	namespace string
	// steps are in the order in which kustomize applies them.
	steps []*step
	// log has what reading found. If it has an error, nothing that takes this kustomization is built.
	log      *report.Log
	silences []report.Silence

	// files and folders are what it names, by the path that kustomize will ask for.
	files   map[string]*source
	folders map[string]*Kustomization
	// otherUses counts, for each of its files, the entries that name it as anything but a resource.
	otherUses map[*source]int
	// bases are all the kustomizations that it takes, and uses the real paths of its files.
	bases []*Kustomization
	uses  []string
	// localCharts are the real paths of the folders that its helmCharts name.
	localCharts []string
	// chartEntries are the places of its helmCharts, and namedAt those of its files, by real path.
	chartEntries []tree.Pos
	namedAt      map[string]tree.Pos

	reading, inCycle bool
	builds           memo.Map[Options, *Built]
}

func newKustomization(files load.Tree, dir string) *Kustomization {
	resolved := files.RealPath(dir)
	direct, err := filepath.Rel(files.RealPath("."), resolved)
	if err != nil || filepath.IsAbs(dir) {
		direct = resolved
	}
	return &Kustomization{
		Dir: direct, tree: files, real: resolved, log: report.New(),
		files: map[string]*source{}, folders: map[string]*Kustomization{}, namedAt: map[string]tree.Pos{}, otherUses: map[*source]int{},
	}
}

// IsComponent reports whether it only changes the kustomization that takes it.
func (k *Kustomization) IsComponent() bool { return k.settings.Kind == types.ComponentKind }

// IsAt reports whether a path, as the user would type it, is its folder or its file.
func (k *Kustomization) IsAt(path string) bool {
	if filepath.Base(path) == k.fileName {
		path = filepath.Dir(path)
	}
	return k.tree.RealPath(path) == k.real
}

// Noting returns a view of a log in which each finding outside the kustomization's folder names it, since a base has many roots.
func (k *Kustomization) Noting(log *report.Log) *report.Log {
	return log.Noting(k.Pos, "it is built by this kustomization", func(at tree.Pos) bool { return filepath.Dir(at.File) != filepath.Dir(k.Pos.File) })
}

// reader reads one kustomization.
type reader struct {
	ctx context.Context
	set *Set
	*Kustomization
	// edit is nil where the file is built as it stands.
	edit *Edit
}

// read reads the kustomization file. names are the spellings of it that the folder has.
func (r *reader) read(names []string) {
	r.reading = true
	defer func() { r.reading = false }()
	r.fileName = names[0]
	r.Pos = report.FileStart(filepath.Join(r.Dir, r.fileName))
	for _, name := range names {
		r.uses = append(r.uses, r.tree.RealPath(filepath.Join(r.Dir, name)))
	}
	own := r.set.source(r.tree, r.Pos.File)
	content, err := own.content(r.ctx)
	if err != nil {
		r.log.Error(code.KustomizePath, r.Pos, "cannot read %s: %v", r.fileName, err)
		return
	}
	r.Pos.File = content.name
	if len(names) > 1 {
		r.log.Error(code.KustomizeInvalid, r.Pos, "the folder has %s, but kustomize takes only one", display.And(names)).Hint("keep one of them")
	}
	node := &tree.Node{Pos: r.Pos}
	if len(content.Documents) > 0 {
		node = content.Documents[0].Root
		r.silences = document.Silences(node, content.Documents[0].Span, r.log)
	}
	for _, generator := range field(node, "secretGenerator").Elements() {
		concealGenerator(generator, r.log)
	}
	if !r.readDocument(content, node) {
		r.settings.Kind = node.Get("kind").Str()
		concealUnread(content, r.log)
		r.guessUses(content.text)
	}
}

// readDocument reads the steps, and reports whether the file can be decoded.
func (r *reader) readDocument(content *content, node *tree.Node) bool {
	var spec *types.Kustomization
	var ok bool
	if r.edit != nil && r.edit.Lenient {
		ok = r.decodeLeniently(content, node)
	} else {
		spec, ok = r.decode(content, node)
	}
	switch {
	case !ok:
	case r.edit == nil:
		r.readSteps(spec, node)
	case node.Is(tree.Map):
		r.readEdited(r.edit.Change(withKeysAsTyped(node, shape.Of[types.Kustomization]())))
	default:
		r.readEdited(r.edit.Change(tree.NewMap(node.Pos)))
	}
	return ok
}

// decode returns the kustomization as kustomize reads it, or reports why kustomize refuses it.
func (r *reader) decode(content *content, node *tree.Node) (*types.Kustomization, bool) {
	if content.size > maxSize {
		reportLimit(r.log, r.Pos, errTooLarge)
		return nil, false
	}
	spec := &types.Kustomization{}
	if err := spec.Unmarshal(content.data); err != nil {
		r.reportUndecoded(content, node, err)
		return nil, false
	}
	if !r.checkHeader(spec, node) {
		return nil, false
	}
	if spec.CheckEmpty() != nil {
		r.log.Error(code.KustomizeInvalid, r.Pos, "the kustomization is empty, which kustomize refuses").Hint("list its resources, or write resources: []")
		return nil, false
	}
	return spec, true
}

// checkHeader reports whether kustomize takes the apiVersion and kind.
func (r *reader) checkHeader(spec *types.Kustomization, node *tree.Node) bool {
	fixed := types.Kustomization{TypeMeta: spec.TypeMeta}
	fixed.FixKustomization()
	problems := fixed.EnforceFields()
	if len(problems) == 0 {
		return true
	}
	at := field(node, "apiVersion")
	if strings.HasPrefix(problems[0], "kind") {
		at = field(node, "kind")
	}
	r.log.Error(code.KustomizeInvalid, at.Pos, "%s", problems[0])
	return false
}

func (r *reader) reportUndecoded(content *content, node *tree.Node, err error) {
	if content.reportSyntax(r.log) {
		return
	}
	checking := report.New()
	checker := shape.Checker{Log: checking, Kube: true, Incomplete: true}
	kustomizationShape := shape.Of[types.Kustomization]()
	checker.Check(withKeysAsTyped(node, kustomizationShape), kustomizationShape, "Kustomization")
	if checking.Failed() {
		r.log.Absorb(checking)
		return
	}
	cause := strings.TrimPrefix(firstLine(err.Error()), "invalid Kustomization: ")
	r.log.Error(code.KustomizeInvalid, r.Pos, "kustomize cannot read this file: %s", cause)
}

// withKeysAsTyped spells the fields as the type does, since kustomize takes them in any letter case.
func withKeysAsTyped(n *tree.Node, t *shape.Type) *tree.Node {
	if t == nil {
		return n
	}
	out := n.Copy()
	for i, one := range out.Items {
		out.Items[i] = withKeysAsTyped(one, t.Elem)
	}
	for i := range out.Fields {
		f := &out.Fields[i]
		for _, name := range t.FieldNames() {
			if strings.EqualFold(name, f.Key) {
				f.Key = name
			}
		}
		f.Value = withKeysAsTyped(f.Value, t.Child(f.Key))
	}
	return out
}

// guessUses takes each word that is a path as used, in a file that kustomize cannot read.
// One typo then does not make manifests of its patches, and roots of its bases.
func (r *reader) guessUses(text string) {
	isSeparator := func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`,:=[]{}"'`, c) }
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsFuncSeq(line, isSeparator) {
			if !seen[word] {
				seen[word] = true
				r.guessUse(filepath.Join(r.Dir, word))
			}
		}
	}
}

func (r *reader) guessUse(name string) {
	info, err := r.tree.Stat(name)
	switch {
	case err != nil:
	case !info.IsDir():
		r.uses = append(r.uses, r.tree.RealPath(name))
	default:
		if base := r.set.Open(r.ctx, r.tree, name); base != nil && !base.reading {
			r.bases = append(r.bases, base)
		}
	}
}

// field returns the value under the keys, in any letter case. Where there is none, it is a null at the nearest place.
func field(n *tree.Node, keys ...string) *tree.Node {
	for _, key := range keys {
		next := &tree.Node{Pos: n.Pos}
		for _, f := range n.Fields {
			if strings.EqualFold(f.Key, key) {
				next = f.Value
			}
		}
		n = next
	}
	return n
}

// item is field for a list.
func item(n *tree.Node, i int) *tree.Node {
	if i < len(n.Items) {
		return n.Items[i]
	}
	return &tree.Node{Pos: n.Pos}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
