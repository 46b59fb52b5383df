package helm

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has what an editor asks of the charts.

// Use is a chart with a release that it was rendered for.
type Use struct {
	Chart *Chart
	// Pos is the release's, and Values are those that it was given.
	Pos    tree.Pos
	Values *tree.Node
}

func (cs *Charts) record(c *Chart, release Release) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.uses = append(cs.uses, Use{Chart: c, Pos: release.Pos, Values: release.Values})
}

// Uses returns every use so far, in order of position. One may be there twice.
func (cs *Charts) Uses() []Use {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return slices.SortedFunc(slices.Values(cs.uses), func(a, b Use) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Chart.Path, b.Chart.Path))
	})
}

// Declared is what a chart says of its values.
type Declared struct {
	// Text is its values.yaml. Path is where the user can edit that, or is empty.
	Text, Path string
	// Schema is its values.schema.json.
	Schema string
	// Subcharts are by the key of their values.
	Subcharts map[string]*Declared
}

// Declared returns nil for a chart that could not be loaded.
func (c *Chart) Declared() *Declared {
	if c.root == nil {
		return nil
	}
	return c.root.declared()
}

func (p *part) declared() *Declared {
	d := &Declared{Schema: string(p.chart.Schema), Subcharts: map[string]*Declared{}}
	d.Text, _ = parse.Decode("", p.file("values.yaml"), report.New())
	if p.editable {
		d.Path = p.pathOf("values.yaml")
	}
	for _, sub := range p.subparts {
		declared := sub.declared()
		for _, key := range p.keysOf(sub) {
			d.Subcharts[key] = declared
		}
	}
	return d
}
