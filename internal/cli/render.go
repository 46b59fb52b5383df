package cli

import (
	"cmp"

	"github.com/spf13/cobra"
)

func newRender() *cobra.Command {
	var flags checkFlags
	var cluster, release string
	var valuesFiles []string
	cmd := &cobra.Command{
		Use:   "render [PATH...] [--cluster NAME]",
		Short: "Print the objects that would be applied",
		Long: `Render prints the objects of a fleet's cluster, a folder where Flux or Argo CD begins,
a kustomize overlay or a Helm chart.`,
		Example: `  slipway render fleet --cluster dev
  slipway render fleet --cluster dev --release web
  slipway render clusters/prod
  slipway render overlays/prod
  slipway render charts/web --values prod.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			fleet, err := load(cmd, paths)
			if err != nil {
				return err
			}
			opts := flags.options()
			opts.Values = valuesFiles
			objects, diagnostics, err := fleet.Render(cluster, release, opts)
			printDiagnostics(cmd, diagnostics)
			_, failed := cmd.OutOrStdout().Write(objects)
			return cmp.Or(err, failed)
		},
	}
	flags.addTo(cmd)
	addClusterFlag(cmd, &cluster, soleCluster)
	cmd.Flags().StringVar(&release, "release", "", "print only the release of this `NAME`, or namespace/name")
	cmd.Flags().StringArrayVar(&valuesFiles, "values", nil, "a values `FILE` for a Helm chart; may be repeated, and later ones win")
	return cmd
}
