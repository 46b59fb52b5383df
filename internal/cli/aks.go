package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/aks"
	"github.com/slipway/slipway/internal/report/display"
)

func newAKS() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "aks",
		Short: "List Azure's API versions, and see what a move between them changes",
		Example: `  slipway aks versions
  slipway aks migrate fleet --cluster prod --to 2025-07-01`,
		// Without these, a misspelt subcommand would print the help and succeed.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newAKSVersions(), newAKSMigrate())
	return cmd
}

func newAKSVersions() *cobra.Command {
	return &cobra.Command{
		Use:   "versions",
		Short: "List the built-in API versions, oldest first",
		Long: `List the built-in API versions of AKS, oldest first. The last is the default.
For any other, set types in the cluster to the path of Microsoft's types.json.`,
		Example: "  slipway aks versions",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(aks.Versions(), "\n"))
			return err
		},
	}
}

func newAKSMigrate() *cobra.Command {
	var flags checkFlags
	var output formatFlag
	var cluster, to string
	cmd := &cobra.Command{
		Use:   "migrate [PATH...] --cluster NAME --to VERSION",
		Short: "Show what moving a cluster to another API version breaks, removes and adds",
		Long: `Show what moving a cluster to another API version breaks, removes and adds: first for the
properties that the cluster sets, at their lines. It edits nothing, and what the move breaks
does not change the exit status.`,
		Example: `  slipway aks migrate fleet --cluster prod --to 2025-07-01

  # A version that is not built in, from Azure/bicep-types-az.
  slipway aks migrate fleet --cluster prod --to types/2026-05-01.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			fleet, err := load(cmd, paths)
			if err != nil {
				return err
			}
			migration, diagnostics, err := fleet.MigrateAKS(cluster, to, flags.options())
			if errors.Is(err, slipway.ErrInput) {
				printDiagnostics(cmd, diagnostics)
			}
			if err != nil {
				return err
			}
			return writeMigration(cmd.OutOrStdout(), cluster, migration, output.format)
		},
	}
	flags.addTo(cmd)
	output.addTo(cmd, formatText, formatJSON)
	addClusterFlag(cmd, &cluster, "the `NAME` of the AKS cluster")
	requireCluster(cmd)
	cmd.Flags().StringVar(&to, "to", "", "a built-in API `VERSION`, or the path of another version's types.json")
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	complete(cmd, "to", func(*cobra.Command, []string) []string { return aks.Versions() })
	return cmd
}

func writeMigration(w io.Writer, cluster string, m aks.Migration, as format) error {
	if as == formatJSON {
		return display.WriteJSON(w, m)
	}
	var text strings.Builder
	printMigration(&text, palette(w), cluster, m)
	_, err := io.WriteString(w, text.String())
	return err
}

func printMigration(w io.Writer, paint display.Palette, cluster string, m aks.Migration) {
	fmt.Fprintln(w, paint.In(display.Bold, display.Escape(fmt.Sprintf("Cluster %s, from API version %s to %s", cluster, m.From, m.To))))
	rest := slices.Clone(m.Changes)
	// section prints the changes that belong under a title and that no earlier section took.
	section := func(title string, tone display.Tone, belongs func(aks.Change) bool) {
		heading := "\n" + paint.In(tone, title) + "\n"
		for _, change := range rest {
			if !belongs(change) {
				continue
			}
			fmt.Fprintf(w, "%s  %s\n", heading, display.Escape(change.String()))
			heading = ""
			for _, at := range change.Uses {
				fmt.Fprintln(w, "    "+paint.In(display.Dim, "--> "+display.Escape(at.String())))
			}
		}
		rest = slices.DeleteFunc(rest, belongs)
	}
	section("Breaks this cluster:", display.Red, func(c aks.Change) bool { return c.Breaks })
	section("Changes to properties that it sets:", display.Yellow, func(c aks.Change) bool { return len(c.Uses) > 0 })
	section("Removed or restricted, and not used by it:", display.Bold, func(c aks.Change) bool { return c.Kind != aks.Added && c.Kind != aks.ValueAdded })
	section("New:", display.Bold, func(aks.Change) bool { return true })

	verdict := "Nothing breaks. To move, set apiVersion: " + m.To
	if m.Breaks() {
		verdict = "To move, fix what breaks and set apiVersion: " + m.To
	}
	switch {
	case m.From == m.To:
		verdict = "The cluster is on this version already"
	case !slices.Contains(aks.Versions(), m.To):
		verdict += ", with types"
	}
	fmt.Fprintf(w, "\n%s.\n", display.Escape(verdict))
}
