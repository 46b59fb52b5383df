package kustomize

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The schemas of CRDs are most of the text in a repository, and kustomize would parse and print them again for each root.
// So it is shown a word in place of each, and the schema is put back afterwards. A step that reaches
// into a schema fails on that word, and the root is then built from the whole files.

const (
	// minHollowed is the size from which a file is worth it.
	minHollowed = 32 << 10
	schemaWord  = "slipway-schema-"
	schemaKey   = "openAPIV3Schema"
)

// hollow is a file with a word in place of each schema. It is empty where there is none.
type hollow struct {
	data []byte
	// schemas are by their words. Each is as kustomize prints it, with its positions.
	schemas map[string]*tree.Node
}

// hollowed returns a source without its schemas.
func (s *source) hollowed(ctx context.Context) hollow {
	s.hollowing.Do(func() {
		if c, err := s.content(ctx); err == nil && len(c.data) >= minHollowed && bytes.Contains(c.data, []byte(schemaKey)) {
			s.hollow, _ = guarded(func() (hollow, error) { return hollowOut(ctx, c) }) // The build reports what is wrong with the file.
		}
	})
	return s.hollow
}

func hollowOut(ctx context.Context, c *content) (hollow, error) {
	objects, err := kio.FromBytes(c.data)
	if err != nil {
		return hollow{}, err
	}
	written := map[string]*tree.Node{}
	for _, n := range c.roots() {
		written[n.Get("kind").Str()+"/"+n.Get("metadata", "name").Str()] = n
	}
	h := hollow{schemas: map[string]*tree.Node{}}
	for _, object := range objects {
		versions := written["CustomResourceDefinition/"+object.GetName()].Get("spec", "versions").Elements()
		for i, version := range versions {
			schema, err := object.Pipe(kyaml.Lookup("spec", "versions", fmt.Sprint(i), "schema", schemaKey))
			if err != nil || object.GetKind() != "CustomResourceDefinition" || !version.Get("schema", schemaKey).Is(tree.Map) || schema.IsNilOrEmpty() {
				continue
			}
			if err := h.take(ctx, c.name, schema, version.Get("schema", schemaKey)); err != nil {
				return hollow{}, err
			}
		}
	}
	text, err := kio.StringAll(objects)
	h.data = []byte(text)
	return h, err
}

// take puts a word in place of a schema. written is the same schema, with its positions.
func (h hollow) take(ctx context.Context, file string, schema *kyaml.RNode, written *tree.Node) error {
	printed, err := schema.MarshalJSON()
	if err != nil {
		return err
	}
	documents := parse.Kubectl(ctx, file, string(printed), report.New())
	// kustomize refuses an empty item in a list, and must see it to say so.
	hasEmptyItem := func(n *tree.Node) bool {
		return slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return !item.IsSet() })
	}
	if len(documents) != 1 || documents[0].Unreadable() || written.Any(hasEmptyItem) {
		return nil
	}
	word := fmt.Sprintf("%s%.8x", schemaWord, sha256.Sum256(fmt.Append(nil, written.Pos.Public())))
	h.schemas[word] = placer{object: &object{}}.place(documents[0].Root, written, written.Pos)
	schema.SetYNode(kyaml.NewStringRNode(word).YNode())
	return nil
}

// hollowOutResources picks the files that kustomize is shown without their schemas: those that are read only as resources.
func (t *tracer) hollowOutResources() {
	t.hollows = map[*source][]byte{}
	t.schemas = map[string]*tree.Node{}
	otherUses := map[*source]int{}
	for k := range reachedFrom([]*Kustomization{t.root}) {
		for file, count := range k.otherUses {
			otherUses[file] += count
		}
	}
	for file, count := range otherUses {
		if count > 0 {
			continue
		}
		h := file.hollowed(t.ctx)
		for word, schema := range h.schemas {
			t.hollows[file] = h.data
			t.schemas[word] = schema
		}
	}
}

// keepsWords reports whether kustomize has left each word in an object of its output as it was, and where it was.
func (t *tracer) keepsWords(object []byte) bool {
	parts := bytes.Split(object, []byte(schemaWord))
	for i, rest := range parts[1:] {
		digest, _, _ := bytes.Cut(rest, []byte(`"`))
		if t.schemas[schemaWord+string(digest)] == nil || !bytes.HasSuffix(parts[i], []byte(`"`+schemaKey+`":"`)) {
			return false
		}
	}
	return true
}

// withSchemas returns an object that the trace has not placed, with its schemas.
func (t *tracer) withSchemas(n *tree.Node) *tree.Node {
	if strings.HasPrefix(n.Str(), schemaWord) && t.schemas[n.Text] != nil {
		return t.schemas[n.Text]
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return t.withSchemas(child) })
}
