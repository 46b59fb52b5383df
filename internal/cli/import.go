package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/aks"
)

func newImport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "import",
		Short:   "Write a Cluster for one that runs already",
		Example: "  slipway import aks prod.json > prod.yaml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newImportAKS())
	return cmd
}

func newImportAKS() *cobra.Command {
	var opts slipway.ImportOptions
	cmd := &cobra.Command{
		Use:   "aks FILE",
		Short: "Print a Cluster that adopts a running AKS cluster",
		Long: `Read an AKS cluster as Azure's API or az aks show returns it, and print a Cluster with
adopt: true, without read-only fields, defaults and secrets. FILE may be - for standard input.
It opens no connection.`,
		Example: `  az aks show --resource-group rg-prod --name prod --output json > prod.json
  slipway import aks prod.json > prod.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" {
				opts.Reader = cmd.InOrStdin()
				args[0] = "<stdin>"
			}
			document, diagnostics, err := slipway.ImportAKS(cmd.Context(), args[0], opts)
			printDiagnostics(cmd, diagnostics)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), string(document))
			return err
		},
	}
	cmd.Flags().StringVar(&opts.Name, "name", "", "the Cluster's `NAME` (default: its name in Azure)")
	cmd.Flags().StringVar(&opts.APIVersion, "api-version", "", "the built-in API `VERSION` to write it for (default: the newest)")
	complete(cmd, "api-version", func(*cobra.Command, []string) []string { return aks.Versions() })
	return cmd
}
