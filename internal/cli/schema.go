package cli

import (
	"github.com/spf13/cobra"

	"github.com/slipway/slipway/internal/emit/schema"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of Slipway's kinds, for editors",
		Long: `Schema prints a JSON Schema of Slipway's kinds. Other documents pass it.

For VS Code, or any editor with the YAML language server, save it and add these settings:

  "yaml.schemas": {".slipway/schema.json": "fleet/**/*.yaml"},
  "yaml.customTags": [
    "!value scalar", "!format scalar", "!file scalar", "!checksum scalar",
    "!required scalar", "!optional scalar", "!var scalar", "!external scalar", "!output scalar",
    "!if mapping", "!each mapping", "!merge mapping"
  ]`,
		Example: `  mkdir -p .slipway && slipway schema > .slipway/schema.json`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(schema.JSON())
			return err
		},
	}
}
