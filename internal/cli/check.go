package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/display"
)

func newCheck() *cobra.Command {
	var flags checkFlags
	var output formatFlag
	var cluster string
	var valuesFiles []string
	var verbose, failUnchecked bool
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report the mistakes in a repository or a fleet",
		Long: `Check reports the mistakes in plain manifests, Helm charts, kustomize overlays, a repository for
Flux or Argo CD, or a fleet. It opens no connection.

A folder where Flux or Argo CD begins, such as clusters/prod, is checked as one cluster, and
--cluster takes its path.`,
		Example: `  slipway check .
  slipway check fleet --strict --format github
  slipway check charts/web --values prod.yaml

  # Check any tool's output against one of your clusters.
  cat app.yaml | slipway check - fleet --cluster prod`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			fleet, err := load(cmd, paths)
			if err != nil {
				return err
			}
			opts := flags.options()
			opts.Values = valuesFiles
			opts.FailUnchecked = failUnchecked
			report, err := fleet.CheckCluster(cluster, opts)
			if err != nil && !errors.Is(err, slipway.ErrInput) {
				return err
			}
			failed := writeFindings(cmd, report, output.format)
			fmt.Fprintln(cmd.ErrOrStderr(), summary(report))
			printUnchecked(cmd.ErrOrStderr(), report.Unchecked, verbose)
			return cmp.Or(failed, err)
		},
	}
	flags.addTo(cmd)
	output.addTo(cmd, formatText, formatJSON, formatSARIF, formatGitHub)
	addClusterFlag(cmd, &cluster, "check only the cluster of this `NAME` or the entry at this path, and plain manifests as if deployed there")
	cmd.Flags().StringArrayVar(&valuesFiles, "values", nil, "also check each Helm chart that no release uses with this values `FILE`; if repeated, with each in turn")
	cmd.Flags().BoolVar(&verbose, "verbose", false, "list each part that could not be checked")
	cmd.Flags().BoolVar(&failUnchecked, "fail-unchecked", false, "fail if a part could not be checked")
	return cmd
}

func writeFindings(cmd *cobra.Command, report slipway.Report, as format) error {
	list := report.Diagnostics
	switch w := cmd.OutOrStdout(); as {
	case formatJSON:
		return list.WriteJSONWith(w, report.Unchecked)
	case formatSARIF:
		return list.WriteSARIF(w)
	case formatGitHub:
		return list.WriteGitHub(w)
	default:
		return list.WriteText(w, diag.TextOptions{Color: bool(palette(w))})
	}
}

func summary(r slipway.Report) string {
	var read []string
	for _, c := range []struct {
		n    int
		noun string
	}{{r.Clusters, "cluster"}, {r.Charts, "chart"}, {r.Objects, "object"}} {
		if c.n > 0 {
			read = append(read, display.Count(c.n, c.noun))
		}
	}
	text := "Checked "
	if len(read) > 0 {
		text += display.And(read) + " in "
	}
	text += display.Count(r.Files, "file")
	if r.Skipped > 0 {
		text += ", and skipped " + display.Count(r.Skipped, "other document")
	}
	return text + ": " + tally(r.Diagnostics) + "."
}

// printUnchecked counts the parts by their remedy or, if verbose, lists them.
func printUnchecked(w io.Writer, parts []diag.Unchecked, verbose bool) {
	if verbose {
		for _, part := range parts {
			fmt.Fprintln(w, part)
		}
		return
	}
	counts := map[string]int{}
	for _, part := range parts {
		counts[part.Remedy]++
	}
	for _, remedy := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(w, "%s not checked: %s.\n", display.Count(counts[remedy], "part"), remedy)
	}
	if len(parts) > 0 {
		fmt.Fprintln(w, "--verbose lists what was not checked.")
	}
}
