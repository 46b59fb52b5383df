package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/plan"
)

const formatMarkdown format = "markdown"

func newDiff() *cobra.Command {
	var flags checkFlags
	var output formatFlag
	var base slipway.Base
	var cluster string
	var valuesFiles []string
	var exitCode, verbose, failUnchecked bool
	cmd := &cobra.Command{
		Use:   "diff [PATH...]",
		Short: "Show what a change will do to each cluster, and what will fail",
		Long: `Compares the files with an earlier revision, offline. It lists what is created, updated, replaced,
deleted or left behind, and reports what Kubernetes, Helm or the platform will refuse. Of the
findings of check, it shows only those that the base does not have.`,
		Example: `  slipway diff
  slipway diff fleet --base origin/main --format markdown
  slipway diff new --base-dir old --cluster prod`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flag("base").Changed && base.Ref == "" || cmd.Flag("base-dir").Changed && base.Dir == "" {
				return errors.New("the base has an empty name")
			}
			fleet, err := load(cmd, paths)
			if err != nil {
				return err
			}
			opts := flags.options()
			opts.Cluster = cluster
			opts.Values = valuesFiles
			opts.FailUnchecked = failUnchecked
			p, err := fleet.DiffFrom(cmd.Context(), base, opts)
			if err != nil && !errors.Is(err, slipway.ErrInput) {
				return err
			}
			failed := writeDiff(cmd, p, output.format)
			printUnchecked(cmd.ErrOrStderr(), p.Unchecked, verbose)
			if err == nil && exitCode && len(p.Changes) > 0 {
				err = exitChanges
			}
			return cmp.Or(failed, err)
		},
	}
	flags.addTo(cmd)
	output.addTo(cmd, formatText, formatMarkdown, formatJSON, formatSARIF, formatGitHub)
	addClusterFlag(cmd, &cluster, "compare only the cluster of this `NAME`, and plain manifests as if deployed there")
	cmd.Flags().StringVar(&base.Ref, "base", "", "compare with the merge base of `REF` and HEAD (default HEAD)")
	cmd.Flags().StringVar(&base.Dir, "base-dir", "", "compare a single PATH with `DIR`, which holds its earlier state")
	cobra.CheckErr(cmd.MarkFlagDirname("base-dir"))
	cmd.Flags().StringArrayVar(&valuesFiles, "values", nil, "also compare each Helm chart that no release uses with this values `FILE`; if repeated, with each in turn")
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 3 if there is any change")
	cmd.Flags().BoolVar(&verbose, "verbose", false, "list each part that could not be checked")
	cmd.Flags().BoolVar(&failUnchecked, "fail-unchecked", false, "fail if a part could not be checked")
	return cmd
}

func writeDiff(cmd *cobra.Command, p plan.Plan, as format) error {
	w := cmd.OutOrStdout()
	if as == formatText {
		return p.WriteText(w, diag.TextOptions{Color: bool(palette(w))})
	}
	fmt.Fprintln(cmd.ErrOrStderr(), p.Summary())
	switch as {
	case formatMarkdown:
		return p.WriteMarkdown(w)
	case formatJSON:
		return p.WriteJSON(w)
	case formatSARIF:
		return p.Diagnostics.WriteSARIF(w)
	default:
		return p.Diagnostics.WriteGitHub(w)
	}
}
