package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/report/display"
)

func newBuild() *cobra.Command {
	var flags checkFlags
	var dir string
	var verify bool
	cmd := &cobra.Command{
		Use:   "build [PATH...]",
		Short: "Check a fleet, then write its charts, Terraform, k0sctl.yaml and helmfiles",
		Long: `Build checks a fleet and writes it to a folder. With any error it writes nothing.
It passes over the Helm charts and kustomize overlays that no cluster uses; check covers those.

It replaces and removes only files that a build wrote, so Terraform's state and your own
files are safe there. One folder mirrors one whole fleet: what leaves the fleet is removed.`,
		Example: `  slipway build fleet --out dist

  # In CI: fail if the committed output is not current.
  slipway build fleet --out dist --verify`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			fleet, err := load(cmd, paths)
			if err != nil {
				return err
			}
			run := fleet.Build
			if verify {
				run = fleet.Verify
			}
			result, err := run(dir, flags.options())
			printDiagnostics(cmd, result.Diagnostics)
			switch out := cmd.OutOrStdout(); {
			case errors.Is(err, slipway.ErrInput) && !verify:
				fmt.Fprintln(cmd.ErrOrStderr(), "Nothing was written.")
			case errors.Is(err, slipway.ErrStale):
				listFiles(out, "differs", dir, result.Written)
				listFiles(out, "is left over", dir, result.Removed)
				listFiles(out, "is left over, and has been edited: remove it yourself", dir, result.Kept)
				fmt.Fprintf(out, "%s is not current: run slipway build.\n", display.Escape(dir))
			case err == nil && verify:
				fmt.Fprintf(out, "%s is current: %s.\n", display.Escape(dir), display.Count(result.Unchanged, "file"))
			case err == nil:
				printBuild(out, dir, result)
			}
			return err
		},
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&dir, "out", "dist", "write to `DIR`")
	cmd.Flags().BoolVar(&verify, "verify", false, "write nothing, and fail if the folder differs from what would be written")
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
	return cmd
}

func listFiles(w io.Writer, what, dir string, paths []string) {
	for _, path := range paths {
		fmt.Fprintln(w, display.Escape(filepath.Join(dir, path)), what)
	}
}

func printBuild(w io.Writer, dir string, r slipway.BuildResult) {
	listFiles(w, "was removed", dir, r.Removed)
	listFiles(w, "is no longer part of the fleet, but has been edited: remove it yourself", dir, r.Kept)
	for _, n := range r.Needs {
		fmt.Fprintf(w, "Release %s/%s of cluster %s needs at install time: %s\n", n.Namespace, n.Release, n.Cluster, display.Escape(display.And(n.Values)))
	}
	for _, o := range r.Outputs {
		fmt.Fprintf(w, "Release %s/%s of cluster %s needs from Terraform: the output %s, saved as %s\n", o.Namespace, o.Release, o.Cluster, o.Name, display.Escape(filepath.Join(dir, o.File)))
	}
	for _, s := range r.Secrets {
		fmt.Fprintf(w, "Release %s/%s of cluster %s needs for Flux: Secret %s, with %s\n", s.Namespace, s.Release, s.Cluster, s.Secret, display.And(s.Keys))
	}
	fmt.Fprintf(w, "Built %s and %s in %s: %s written, %d unchanged, %d removed.\n", display.Count(r.Clusters, "cluster"),
		display.Count(r.Charts, "chart"), display.Escape(dir), display.Count(len(r.Written), "file"), r.Unchanged, len(r.Removed))
}
