package shape

import (
	"slices"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Slipway's YAML tags.
const (
	TagValue    = "!value"
	TagFormat   = "!format"
	TagIf       = "!if"
	TagEach     = "!each"
	TagMerge    = "!merge"
	TagFile     = "!file"
	TagChecksum = "!checksum"
	TagRequired = "!required"
	TagOptional = "!optional"
	TagVar      = "!var"
	TagExternal = "!external"
	TagOutput   = "!output"
)

func (c *Checker) tagged(n *tree.Node, t *Type) *tree.Node {
	if c.Tagged != nil {
		if out := c.Tagged(n, t); out != nil {
			return out
		}
	}
	tags := []string{TagValue, TagFormat, TagIf, TagEach, TagMerge, TagFile, TagChecksum, TagRequired, TagOptional, TagVar, TagExternal, TagOutput}
	if !slices.Contains(tags, n.Tag) {
		c.Log.Error(code.Tag, n.Pos, "unknown tag %s", n.Tag).
			Hint("text that begins with ! needs quotes").Hint("%s", suggest.Hint(n.Tag, tags))
		return tree.NewUnknown("", n.Pos)
	}
	home := "in the objects of a chart: those in or below the folder of a Chart"
	switch n.Tag {
	case TagRequired, TagOptional:
		home = "in the values of a Chart, outside any list"
	case TagVar:
		home = "in place of a string under a Cluster's aks"
	case TagValue, TagFormat:
		home += "; or in the values of a release"
	case TagExternal, TagOutput:
		home = "in the values of a release, outside any list"
	}
	c.Log.Error(code.Tag, n.Pos, "the tag %s cannot stand here", n.Tag).Hint("it belongs %s", home)
	return tree.NewUnknown("", n.Pos)
}

// KeepOpenTags is a Checker's Tagged for a document whose open parts, those of
// no fixed type, are checked by a later stage: it leaves their tags as they are.
func KeepOpenTags(n *tree.Node, t *Type) *tree.Node {
	if t.Is(Any) {
		return n
	}
	return nil
}
