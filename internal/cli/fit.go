package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/report/display"
)

func newFit() *cobra.Command {
	var flags checkFlags
	var output formatFlag
	var cluster string
	cmd := &cobra.Command{
		Use:   "fit [PATH...]",
		Short: "Show which workloads can run on which node pools, why not, and how full each pool is",
		Example: `  slipway fit fleet
  slipway fit fleet --cluster dev --format json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			fleet, err := load(cmd, paths)
			if err != nil {
				return err
			}
			options := flags.options()
			options.Cluster = cluster
			result, err := fleet.Compile(cmd.Context(), options)
			if result == nil {
				return err
			}
			if len(result.ClusterNames()) == 0 && err == nil {
				return errors.New("the input declares no Cluster, so there are no pools to fit")
			}
			failed := writeFit(cmd.OutOrStdout(), result, output.format)
			printDiagnostics(cmd, result.Report().Diagnostics)
			return cmp.Or(failed, err)
		},
	}
	flags.addTo(cmd)
	output.addTo(cmd, formatText, formatJSON)
	addClusterFlag(cmd, &cluster, "show only the cluster of this `NAME`, with plain manifests as if deployed there")
	return cmd
}

// A cluster with more pools and more cells than these gets a list in place of a grid.
const (
	maxGridPools = 100
	maxGridCells = 10_000
)

func writeFit(w io.Writer, result *slipway.Result, as format) error {
	if as == formatJSON {
		return display.WriteJSON(w, map[string][]slipway.Grid{"clusters": result.Fit()})
	}
	var text strings.Builder
	surveys := result.Survey()
	isLarge := func(s slipway.Survey) bool { return s.Pools > maxGridPools && s.Pools*len(s.Workloads) > maxGridCells }
	if slices.ContainsFunc(surveys, isLarge) {
		for _, survey := range surveys {
			printSurvey(&text, palette(w), survey)
			printUsage(&text, palette(w), survey.Usage)
		}
	} else {
		for _, grid := range result.Fit() {
			printGrid(&text, palette(w), grid)
			printUsage(&text, palette(w), grid.Usage)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// maxColumns is the most pools that get a column each. Beyond it, pools that answer alike share one.
const maxColumns = 8

// column is pools that are shown together, by the index of the first.
type column struct {
	first int
	names []string
}

func (c column) title() string {
	if len(c.names) == 1 {
		return display.Escape(c.names[0])
	}
	return fmt.Sprintf("%s+%d", display.Escape(c.names[0]), len(c.names)-1)
}

func columnsOf(grid slipway.Grid) []column {
	var columns []column
	byAnswers := map[string]int{}
	for i, name := range grid.Pools {
		var answers strings.Builder
		for _, w := range grid.Workloads {
			fmt.Fprintln(&answers, w.Placements[i])
		}
		if at, ok := byAnswers[answers.String()]; ok && len(grid.Pools) > maxColumns {
			columns[at].names = append(columns[at].names, name)
			continue
		}
		byAnswers[answers.String()] = len(columns)
		columns = append(columns, column{i, []string{name}})
	}
	return columns
}

// printGrid prints a row for each workload. A miss has the number of its reason, and the reasons follow.
func printGrid(w io.Writer, paint display.Palette, grid slipway.Grid) {
	fmt.Fprintln(w, paint.In(display.Bold, "Cluster "+display.Escape(grid.Cluster)))
	if len(grid.Workloads) == 0 {
		fmt.Fprint(w, "  no workloads\n\n")
		return
	}
	tones := map[slipway.Verdict]display.Tone{slipway.Fits: display.Green, slipway.MayFit: display.Yellow, slipway.DoesNotFit: display.Red}
	columns := columnsOf(grid)
	rows := [][]display.Cell{{{Text: "WORKLOAD", Tone: display.Dim}}}
	for _, c := range columns {
		rows[0] = append(rows[0], display.Cell{Text: c.title(), Tone: display.Bold})
	}
	var reasons []string
	pools := map[string][]string{}
	for _, load := range grid.Workloads {
		row := []display.Cell{{Text: display.Escape(load.Kind + " " + load.Namespace + "/" + load.Name)}}
		for _, c := range columns {
			p := load.Placements[c.first]
			cell := display.Cell{Text: string(p.Verdict), Tone: tones[p.Verdict]}
			if p.Reason != "" {
				if pools[p.Reason] == nil {
					reasons = append(reasons, p.Reason)
				}
				if !slices.Contains(pools[p.Reason], c.title()) {
					pools[p.Reason] = append(pools[p.Reason], c.title())
				}
				cell.Text += fmt.Sprintf(" [%d]", slices.Index(reasons, p.Reason)+1)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	fmt.Fprintln(w, paint.Table("  ", rows))
	for i, reason := range reasons {
		subject := pools[reason][0]
		if others := pools[reason][1:]; len(others) > 0 {
			subject += ", like " + display.Some(others, 4) + ","
		}
		fmt.Fprintf(w, "  %s %s %s\n", paint.In(display.Dim, fmt.Sprintf("[%d]", i+1)), subject, display.Escape(reason))
	}
	if len(reasons) > 0 {
		fmt.Fprintln(w)
	}
}
