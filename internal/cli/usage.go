package cli

import (
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/report/display"
)

// printSurvey prints a line for each workload, with the pools that may take it.
func printSurvey(w io.Writer, paint display.Palette, survey slipway.Survey) {
	fmt.Fprintln(w, paint.In(display.Bold, "Cluster "+display.Escape(survey.Cluster)))
	rows := [][]display.Cell{headings("WORKLOAD", "MAY RUN ON")}
	for _, load := range survey.Workloads {
		pools := display.Cell{Text: fmt.Sprintf("%d of %d: %s", load.Pools, survey.Pools, display.Escape(strings.Join(load.First, ", "))), Tone: display.Green}
		switch {
		case load.Pools < 0:
			pools = display.Cell{Text: "not known", Tone: display.Yellow}
		case load.Pools == 0:
			pools = display.Cell{Text: "no pool", Tone: display.Red}
		case load.Pools > len(load.First):
			pools.Text += ", ..."
		}
		rows = append(rows, []display.Cell{{Text: display.Escape(load.Kind + " " + load.Namespace + "/" + load.Name)}, pools})
	}
	fmt.Fprintln(w, paint.Table("  ", rows))
}

func headings(titles ...string) []display.Cell {
	cells := make([]display.Cell, len(titles))
	for i, title := range titles {
		cells[i] = display.Cell{Text: title, Tone: display.Dim}
	}
	return cells
}

// printUsage prints how full each pool is, at its smallest and at its largest.
func printUsage(w io.Writer, paint display.Palette, pools []slipway.PoolUsage) {
	if len(pools) == 0 {
		return
	}
	rows := [][]display.Cell{headings("POOL", "NODES", "RESOURCE", "PER NODE", "DAEMONSETS", "REQUESTED", "AT SMALLEST", "AT LARGEST")}
	for _, p := range pools {
		title := display.Escape(p.Pool)
		if len(p.Sizes) > 0 {
			title += " (" + display.Escape(strings.Join(p.Sizes, ", ")) + ")"
		}
		lead := []display.Cell{{Text: title, Tone: display.Bold}, {Text: nodeRange(p)}}
		for _, r := range p.Resources {
			amount := func(n int64) display.Cell {
				return display.Cell{Text: fit.FormatAmount(corev1.ResourceName(r.Name), n)}
			}
			name := display.Cell{Text: display.Escape(r.Name)}
			rows = append(rows, append(lead, name, amount(r.Allocatable), amount(r.DaemonSets), amount(r.Requested), fullness(r, p.MinNodes), fullness(r, p.MaxNodes)))
			lead = make([]display.Cell, 2)
		}
	}
	fmt.Fprintln(w, paint.Table("  ", rows))
}

func nodeRange(p slipway.PoolUsage) string {
	switch {
	case p.MaxNodes < 0:
		return fmt.Sprint(p.MinNodes, " or more")
	case p.MinNodes == p.MaxNodes:
		return fmt.Sprint(p.MinNodes)
	}
	return fmt.Sprint(p.MinNodes, " to ", p.MaxNodes)
}

// fullness returns the share of so many nodes that is asked for.
func fullness(r slipway.ResourceUsage, nodes int64) display.Cell {
	if nodes <= 0 {
		return display.Cell{Text: "-"}
	}
	share := (float64(r.DaemonSets) + float64(r.Requested)/float64(nodes)) / float64(r.Allocatable)
	cell := display.Cell{Text: fmt.Sprintf("%.0f%%", 100*share)}
	if share > 1 {
		cell.Tone = display.Yellow
	}
	return cell
}
