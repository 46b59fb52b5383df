package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/diag"
	kubeversion "github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
)

// This file holds what the commands that read a fleet have in common.

// addRootFlag adds --root, which load reads.
func addRootFlag(cmd *cobra.Command) {
	cmd.Flags().String("root", "", "read nothing outside `DIR`, not even through a link")
	cobra.CheckErr(cmd.MarkFlagDirname("root"))
}

func addRepoURLFlag(cmd *cobra.Command, urls *[]string) {
	cmd.Flags().StringArrayVar(urls, "repo-url", nil, "a `URL` by which Flux or Argo CD knows this repository, besides its Git remotes; may be repeated")
}

// load reads the fleet that a command's arguments name.
func load(cmd *cobra.Command, paths []string) (*slipway.Fleet, error) {
	fleet := &slipway.Fleet{}
	if root := cmd.Flag("root"); root.Changed {
		if err := fleet.SetRoot(root.Value.String()); err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if slices.Contains(paths, "-") {
		if err := fleet.LoadReader("<stdin>", cmd.InOrStdin()); err != nil {
			return nil, err
		}
	}
	return fleet, fleet.Load(withoutStdin(paths)...)
}

func withoutStdin(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })
}

// checkFlags are the flags that adjust a check.
type checkFlags struct {
	crds, ignore, repoURLs []string
	strict                 bool
	kubeVersion            string
}

func (f *checkFlags) addTo(cmd *cobra.Command) {
	addRootFlag(cmd)
	f.addRules(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings too")
}

// addRules adds the flags that decide what is found.
func (f *checkFlags) addRules(cmd *cobra.Command) {
	f.addKubeVersion(cmd)
	addRepoURLFlag(cmd, &f.repoURLs)
	cmd.Flags().StringArrayVar(&f.crds, "crds", nil, "a file or folder of further CRDs at `PATH`; may be repeated")
	cmd.Flags().StringSliceVar(&f.ignore, "ignore", nil, "silence a `CODE` everywhere; may be repeated or comma-separated")
	complete(cmd, "ignore", func(*cobra.Command, []string) []string { return code.Names() })
}

func (f *checkFlags) addKubeVersion(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.kubeVersion, "kube-version", "", "the Kubernetes `VERSION` to assume where the files give none (default "+kubeversion.Default.String()+")")
}

func (f *checkFlags) options() slipway.Options {
	opts := slipway.Options{CRDs: f.crds, Strict: f.strict, KubeVersion: f.kubeVersion, RepoURLs: f.repoURLs}
	for _, name := range f.ignore {
		opts.Ignore = append(opts.Ignore, diag.Code(name))
	}
	return opts
}

// soleCluster is the usage of --cluster for a command that is about one cluster, and changes nothing.
const soleCluster = "the cluster's `NAME`; may be left out if there is only one"

// addClusterFlag adds --cluster, which the shell completes from the fleet that the command line names.
func addClusterFlag(cmd *cobra.Command, name *string, usage string) {
	cmd.Flags().StringVar(name, "cluster", "", usage)
	complete(cmd, "cluster", func(cmd *cobra.Command, paths []string) []string {
		fleet, err := load(cmd, withoutStdin(paths))
		if err != nil {
			return nil
		}
		return slices.DeleteFunc(fleet.ClusterNames(), func(name string) bool { return name == "" || display.Escape(name) != name })
	})
}

// requireCluster makes --cluster required. An empty name, as from an unset shell variable, is refused too.
func requireCluster(cmd *cobra.Command) {
	cobra.CheckErr(cmd.MarkFlagRequired("cluster"))
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if flag := cmd.Flag("cluster"); flag.Changed && flag.Value.String() == "" {
			return errors.New("no cluster is named")
		}
		return nil
	}
}

func complete(cmd *cobra.Command, flag string, choices func(*cobra.Command, []string) []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return choices(cmd, args), cobra.ShellCompDirectiveNoFileComp
	}))
}

// format is how a command prints its result.
type format string

const (
	formatText   format = "text"
	formatJSON   format = "json"
	formatSARIF  format = "sarif"
	formatGitHub format = "github"
)

// formatFlag is --format, which takes one of a command's formats.
type formatFlag struct {
	format
	allowed []string
}

func (f *formatFlag) addTo(cmd *cobra.Command, formats ...format) {
	f.format = formats[0]
	for _, name := range formats {
		f.allowed = append(f.allowed, string(name))
	}
	cmd.Flags().Var(f, "format", "print as "+display.Or(f.allowed))
	complete(cmd, "format", func(*cobra.Command, []string) []string { return f.allowed })
}

func (f *formatFlag) String() string { return string(f.format) }

func (f *formatFlag) Type() string { return "FORMAT" }

func (f *formatFlag) Set(name string) error {
	if !slices.Contains(f.allowed, name) {
		return fmt.Errorf("it takes %s", display.Or(f.allowed))
	}
	f.format = format(name)
	return nil
}

// printDiagnostics prints findings to standard error, for a command whose result is something else.
func printDiagnostics(cmd *cobra.Command, list diag.List) {
	w := cmd.ErrOrStderr()
	if len(list) > 0 {
		_ = list.WriteText(w, diag.TextOptions{Color: bool(palette(w))}) // There is nowhere else to say that it failed.
		fmt.Fprintln(w, tally(list)+".")
	}
}

// tally returns "2 errors and 1 warning".
func tally(list diag.List) string {
	var counts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		if n := list.Count(severity); n > 0 {
			counts = append(counts, display.Count(n, string(severity)))
		}
	}
	if len(counts) == 0 {
		return "no problems"
	}
	return strings.Join(counts, " and ")
}
