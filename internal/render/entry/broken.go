package entry

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/slipway/slipway/internal/syntax/tree"
)

// A root or a chart with an error gives no objects, so nothing shows that it is an entry.
// It must still be one, or its error would pass for that of a file which is switched off.

// sharedValues matches the name of a values file that is meant to go with another.
var sharedValues = regexp.MustCompile(`common|default|global|override|secret|shared|example|sample|test|ci\.`)

// isBrokenEntry reports whether a candidate that gives no applier would be an entry without its errors.
func (f *Follower) isBrokenEntry(ctx context.Context, c *candidate, parts []*Part, isSpare bool) bool {
	if c.isPlain || !slices.ContainsFunc(parts, func(p *Part) bool { return p.Log.Failed() }) {
		return false
	}
	if c.isChart {
		return c.hasApplierTemplate && !sharedValues.MatchString(filepath.Base(c.valuesFile))
	}
	repository := f.Repository(ctx, c.from, c.dir)
	standIn := &Part{pos: c.from, files: maps.Clone(c.files)}
	for _, d := range repository.Appliers() {
		// A file beside the root may be the one that it misspells.
		if c.files[d.File] || isIn(d.Node, c.dir) {
			standIn.Documents = append(standIn.Documents, d.Node)
			standIn.files[d.File] = true
		}
	}
	return len(standIn.Documents) > 0 && !f.layoutOf(repository, c.dir, []*Part{standIn}).isFragment(isSpare)
}

func isIn(n *tree.Node, dir string) bool { return filepath.Dir(n.Pos.File) == filepath.Clean(dir) }

// IsCutShort reports whether an error hides objects that may apply further files.
func (all *Followed) IsCutShort() bool {
	for _, a := range all.Appliers {
		if a.Log.Failed() && all.mayApplyMore(a) {
			return true
		}
	}
	return slices.ContainsFunc(all.parts, func(p *Part) bool { return p.isBroken })
}
