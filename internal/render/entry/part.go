package entry

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Part is objects that someone applies by hand: a file, a kustomize root, or a chart with its defaults. None has been checked.
type Part struct {
	Documents []*tree.Node
	// Incomplete says that objects may be missing.
	Incomplete bool
	Silences   []report.Silence
	Log        *report.Log

	// pos is the start of its file, and real is that file's real path, or the chart's.
	pos  tree.Pos
	real string
	// files are the real paths of all that it is made from.
	files map[string]bool
	// isBroken says that an error hides its appliers.
	isBroken bool
}

// OfFile returns the objects of a file. It passes over the fleet's own declarations, which may stand among them.
func OfFile(ctx context.Context, f *load.File) *Part {
	p := &Part{Log: report.New(), pos: report.FileStart(f.Name), real: f.Real, files: map[string]bool{f.Real: true}}
	content := f.Standalone(ctx)
	p.Log.Absorb(content.Faults)
	for _, doc := range content.Documents {
		if !doc.Garbled && (!document.IsObject(doc.Root) || document.IsOurs(doc.Root)) {
			continue
		}
		p.Log.Absorb(doc.Faults)
		p.Silences = append(p.Silences, document.Silences(doc.Root, doc.Span, p.Log)...)
		if !doc.Unreadable() {
			p.Documents = append(p.Documents, document.Expand(doc.Root)...)
		}
	}
	p.Incomplete = p.Log.Failed()
	return p
}

// OfRoot builds a kustomize root. It passes over the fleet's own declarations too.
func OfRoot(ctx context.Context, root *kustomize.Kustomization, opts kustomize.Options) *Part {
	built := root.Build(ctx, opts)
	p := &Part{Incomplete: built.Incomplete, Silences: built.Silences, Log: built.Log, pos: root.Pos, real: root.File(), files: kustomize.Files(root)}
	p.Documents = slices.DeleteFunc(slices.Clone(built.Documents), document.IsOurs)
	return p
}

// HasAppliers reports whether it holds an object of Flux's or Argo CD's that applies others.
func (p *Part) HasAppliers() bool { return slices.ContainsFunc(p.Documents, isApplier) }

// isStart reports whether following begins at it, or would without its errors.
func (p *Part) isStart() bool { return p.isBroken || p.HasAppliers() }

func isApplier(n *tree.Node) bool { return apply.KindOf(n) != "" }

// Settled returns the documents as they can be checked: what is encrypted is unknown, and a ${VARIABLE} is excused in the log.
func Settled(documents []*tree.Node, log *report.Log) []*tree.Node {
	var settled []*tree.Node
	for _, n := range documents {
		if apply.IsEncrypted(n) {
			n = apply.Unmarked(apply.Decrypted(n))
		}
		manifest.ExcusePlaceholders(n, log)
		settled = append(settled, n)
	}
	return settled
}

func (p *Part) dir() string { return filepath.Dir(p.pos.File) }
