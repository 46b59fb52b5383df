package kustomize

import (
	"context"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/provider"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// source is a file that a kustomization names, or text that it holds. It is read when first needed.
type source struct {
	// read returns the bytes, which is all that a generator's file needs.
	read  func() ([]byte, error)
	parse func(ctx context.Context, data []byte) (*content, error)

	once   sync.Once
	parsed *content
	err    error

	hollowing sync.Once
	hollow    hollow
}

// content is a source as YAML.
type content struct {
	load.Content
	// name is the file's, as diagnostics show it.
	name, text string
	data       []byte
	// size is what it takes once aliases are expanded; see maxSize.
	size int
}

func (s *source) content(ctx context.Context) (*content, error) {
	s.once.Do(func() {
		var data []byte
		data, s.err = s.read()
		if s.err == nil {
			s.parsed, s.err = s.parse(ctx, data)
		}
	})
	return s.parsed, s.err
}

// source returns the file of a name.
func (s *Set) source(files load.Tree, name string) *source {
	key := place{files, files.RealPath(name)}
	if known := s.files[key]; known != nil {
		return known
	}
	s.files[key] = &source{
		read: sync.OnceValues(func() ([]byte, error) { return files.ReadFile(name, parse.MaxFileSize) }),
		parse: func(ctx context.Context, data []byte) (*content, error) {
			file, err := files.File(name)
			if err != nil {
				return nil, err
			}
			return &content{Content: file.Standalone(ctx), name: file.Name, text: file.Text, data: data, size: sizeOfYAML(data)}, nil
		},
	}
	return s.files[key]
}

// inline returns the YAML that a string holds. In a literal block its nodes are at their own lines, and otherwise at the string.
func (r *reader) inline(text string, at tree.Pos) *source {
	place := r.set.loader.Within(at)
	return &source{
		read: func() ([]byte, error) { return []byte(text), nil },
		parse: func(ctx context.Context, data []byte) (*content, error) {
			return &content{Content: load.Embedded(ctx, text, place), name: at.File, text: text, data: data, size: sizeOfYAML(data)}, nil
		},
	}
}

// roots returns the documents, with the items of a List kind in its place. A nil content has none.
func (c *content) roots() []*tree.Node {
	if c == nil {
		return nil
	}
	var roots []*tree.Node
	for _, doc := range c.Documents {
		roots = append(roots, document.Expand(doc.Root)...)
	}
	return roots
}

// reportSyntax logs the faults in the text, if one is an error. It is for text that kustomize has refused.
func (c *content) reportSyntax(log *report.Log) bool {
	faults := report.New()
	faults.Absorb(c.Faults)
	for _, doc := range c.Documents {
		faults.Absorb(doc.Faults)
	}
	if faults.Failed() {
		log.Absorb(faults)
	}
	return faults.Failed()
}

// holdsObjects reports whether kustomize takes a string as objects, and not as a path.
func holdsObjects(text string) bool {
	if sizeOfYAML([]byte(text)) > maxSize {
		return true // It is refused as such.
	}
	_, err := guarded(func() (int, error) {
		objects, err := provider.NewDepProvider().GetResourceFactory().SliceFromBytes([]byte(text))
		return len(objects), err
	})
	return err == nil || strings.Contains(strings.TrimSpace(text), "\n")
}
