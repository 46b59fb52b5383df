package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/lsp"
	"github.com/slipway/slipway/internal/report/code"
)

func newLSP() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Give an editor the findings as you type",
		Long: `Speaks the Language Server Protocol on standard input and output. It checks each folder that the
editor has open, with its unsaved text, and offers quick fixes, completion, hover and definitions.`,
		Example: `  slipway lsp
  slipway lsp --kube-version 1.33 --crds crds/`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := compile.Kubernetes(flags.kubeVersion)
			if err != nil {
				return err
			}
			opts := compile.Options{Kubernetes: target, CRDs: flags.crds, RepoURLs: flags.repoURLs}
			for _, name := range flags.ignore {
				opts.Ignore = append(opts.Ignore, code.Code(name))
			}
			err = lsp.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), opts)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return exitFailed
			}
			return err
		},
	}
	flags.addRules(cmd)
	cmd.Flags().Bool("stdio", true, "changes nothing; some editors pass it")
	return cmd
}
