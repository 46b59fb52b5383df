package helm

import (
	"context"
	"slices"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

type valuesFile struct {
	values *tree.Node
	// err says why the file cannot be read. faults are those of its text.
	err    error
	faults *report.Log
}

// ValuesFile returns a file as helm --values reads it, or nil if it is empty. It is named at a position.
// Where it cannot be read, the result is an unknown value and the reason is logged.
func (cs *Charts) ValuesFile(ctx context.Context, files load.Tree, name string, at tree.Pos, log *report.Log) *tree.Node {
	file := cs.valuesFiles.Get(location{files, name}, func() valuesFile { return readValuesFile(ctx, files, name) })
	log.Absorb(file.faults)
	if file.err != nil {
		finding := log.Error(code.ValueFile, at, "cannot read %s: %v", name, file.err).Hint("the path starts from this file's folder")
		if load.IsOutside(file.err) {
			finding.Hint("name a wider --root")
		} else if files.RealPath(name) == "" && files.Ignored(name) {
			finding.OnlyWhenActing()
			log.Unchecked(at, name, "it is not there, and Git ignores it", "create the files that Git ignores")
		}
		return tree.NewUnknown("", at)
	}
	return file.values
}

func readValuesFile(ctx context.Context, files load.Tree, name string) valuesFile {
	text, err := files.File(name)
	if err != nil {
		return valuesFile{err: err}
	}
	faults := report.New()
	return valuesFile{values: Values(ctx, text, faults), faults: faults}
}

// Values is ValuesFile for a file that is at hand.
func Values(ctx context.Context, file *load.File, log *report.Log) *tree.Node {
	return ValuesOf(file.Values(ctx), report.FileStart(file.Name), log)
}

// ValuesOf is Values for any text, which starts at a position.
func ValuesOf(content load.Content, start tree.Pos, log *report.Log) *tree.Node {
	log = log.Part()
	log.AbsorbLeniently(content.Faults, code.DuplicateKey)
	var merged *tree.Node
	for _, doc := range content.Documents {
		// Of two equal keys Helm takes the last.
		log.AbsorbLeniently(doc.Faults, code.DuplicateKey)
		switch {
		case doc.Garbled || !doc.Root.IsSet():
		case !doc.Root.Is(tree.Map):
			log.Error(code.Type, doc.Root.Pos, "a values file holds a map, not %s", doc.Root.Describe())
		default:
			refuseOwnTags(doc.Root, log)
			merged = values.Overlay(merged, withoutTags(doc.Root).WithKubeKeys(log))
		}
	}
	if log.Failed() {
		return tree.NewUnknown("", start)
	}
	return merged
}

// refuseOwnTags reports the tags that mean something among a release's values. Here Helm would take their text for the value.
func refuseOwnTags(root *tree.Node, log *report.Log) {
	root.Walk(func(n *tree.Node) {
		if slices.Contains([]string{shape.TagExternal, shape.TagOutput, shape.TagValue, shape.TagFormat}, n.Tag) {
			log.Error(code.Tag, n.Pos, "the tag %s cannot stand in a values file, which is plain data", n.Tag).
				Hint("move it to the release's values")
		}
	})
}
