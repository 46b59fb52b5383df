package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/report/display"
)

func newVendor() *cobra.Command {
	var opts slipway.VendorOptions
	cmd := &cobra.Command{
		Use:   "vendor [PATH...]",
		Short: "Download the third-party charts that the files name, and lock their versions",
		Long: `Vendor downloads charts from Helm repositories and OCI registries, with Helm's credentials.
It writes slipway.lock, and keeps the archives in .slipway/charts beside it. Commit the
lock, and commit or cache the archives. If a download fails, nothing is changed,
except that a chart which names further charts is kept once it has arrived.`,
		Example: `  slipway vendor
  slipway vendor --update --prune

  # In CI: get what the lock lists, and only from these hosts.
  slipway vendor --locked --allow-host charts.example.com`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			// An unset shell variable must not lift a limit.
			if cmd.Flag("allow-host").Changed && len(opts.AllowHosts) == 0 {
				return errors.New("--allow-host names no host")
			}
			if cmd.Flag("base").Changed && opts.Base == "" {
				return errors.New("--base names no revision")
			}
			fleet, err := load(cmd, paths)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if w := cmd.ErrOrStderr(); isTerminal(w) && os.Getenv("TERM") != "dumb" {
				opts.Progress = func(done, total int, chart string) { printProgress(w, done, total, chart) }
			}
			result, err := fleet.Vendor(ctx, opts)
			printDiagnostics(cmd, result.Diagnostics)
			switch {
			case err == nil:
				printVendored(cmd, result)
			case errors.Is(err, slipway.ErrInput):
				fmt.Fprintln(cmd.ErrOrStderr(), "Nothing was changed.")
			case ctx.Err() != nil:
				return errors.New("interrupted; nothing was changed")
			}
			return err
		},
	}
	addRootFlag(cmd)
	addRepoURLFlag(cmd, &opts.RepoURLs)
	cmd.Flags().BoolVar(&opts.Update, "update", false, "pick the newest version of each range again")
	cmd.Flags().BoolVar(&opts.Locked, "locked", false, "never write the lock, and fail if it lacks a chart")
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "remove the archives that nothing uses")
	cmd.Flags().StringVar(&opts.Base, "base", "", "also get the charts of the Git revision `REF`")
	cmd.Flags().StringSliceVar(&opts.AllowHosts, "allow-host", nil, "connect only to this `HOST`; may be repeated or comma-separated")
	return cmd
}

// printProgress rewrites one line of a terminal, and leaves it empty at the end.
func printProgress(w io.Writer, done, total int, chart string) {
	const clearLine = "\r\x1b[K"
	if done == total {
		fmt.Fprint(w, clearLine)
		return
	}
	// A line that wraps could not be cleared.
	fmt.Fprintf(w, "%sVendoring %d/%d %.40s", clearLine, done, total, display.Escape(chart))
}

func printVendored(cmd *cobra.Command, r slipway.VendorResult) {
	say := func(format string, args ...any) {
		fmt.Fprintln(cmd.OutOrStdout(), display.Escape(fmt.Sprintf(format, args...)))
	}
	for _, c := range r.Charts {
		switch {
		case c.Previous == "":
			say("Locked %s %s from %s", c.Chart, c.Locked, c.Repository)
		case c.Previous != c.Locked:
			say("Updated %s from %s to %s", c.Chart, c.Previous, c.Locked)
		case c.Downloaded:
			say("Downloaded %s %s", c.Chart, c.Locked)
		}
	}
	for _, c := range r.Dropped {
		say("Dropped %s %s, which nothing asks for", c.Chart, c.Previous)
	}
	for _, path := range r.Written {
		say("Wrote %s", path)
	}
	kept := slices.DeleteFunc(slices.Clone(r.Charts), func(c slipway.VendoredChart) bool { return c.Downloaded })
	say("Vendored %s: %d downloaded, %s pruned.", display.Count(len(r.Charts), "chart"), len(r.Charts)-len(kept), display.Count(len(r.Pruned), "archive"))
	if r.Incomplete {
		fmt.Fprintln(cmd.ErrOrStderr(), "The input has mistakes that may hide a chart, so nothing was dropped or pruned: run slipway check.")
	}
}
