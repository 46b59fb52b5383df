// Package cli is the slipway command. Each command has a file, in which it
// parses its flags, calls the library and prints.
package cli

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/report/display"
)

// exitStatus is an error that has been reported already, and ends the program with that status.
type exitStatus int

// The exit statuses other than 0.
const (
	exitFailed  exitStatus = 1
	exitUsage   exitStatus = 2
	exitChanges exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line of this process, and returns its exit status.
func Main() int {
	// Helm's libraries log remarks there, which may quote values.
	log.SetOutput(io.Discard)
	root := newRoot()
	var status exitStatus
	switch err := root.Execute(); {
	case err == nil:
	case errors.As(err, &status):
	case errors.Is(err, slipway.ErrInput), errors.Is(err, slipway.ErrStale):
		status = exitFailed
	default:
		status = exitUsage
		lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(err.Error(), "\n\t", "\n  ")), "\n")
		for i, line := range lines {
			lines[i] = display.Escape(line)
		}
		fmt.Fprintln(root.ErrOrStderr(), "slipway:", strings.Join(lines, "\n"))
	}
	return int(status)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "slipway",
		Short: "Find the mistakes that would make a Kubernetes deploy fail",
		Long: `Slipway finds, offline, the mistakes that would make a Kubernetes deploy fail. It checks plain
manifests, Helm charts, kustomize overlays and repositories for Flux or Argo CD, and shows what
a change to them will do.

It also compiles a fleet: one description of clusters, nodes and charts, from which it writes
Helm charts, Terraform JSON and k0sctl.yaml.

A PATH is a file, a folder, or - for standard input. Without one, it is the current folder.

Exit status: 0 fine; 1 the input has errors, a node or download failed, or --verify found a difference;
2 wrong usage, or could not run; 3 --exit-code found changes.`,
		Example: `  slipway check .
  slipway diff --base origin/main

  slipway init fleet
  slipway build fleet --out dist`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("slipway {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newInit(),
		newCheck(),
		newDiff(),
		newLSP(),
		newBuild(),
		newVendor(),

		newRender(),
		newShow(),
		newFit(),
		newNodes(),

		newImport(),
		newAKS(),
		newExplain(),
		newSchema(),
		newVersion(),
	)
	return root
}

// isTerminal reports whether a stream of the command is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// palette turns colours on for a terminal, unless the user has asked for none.
func palette(w io.Writer) display.Palette {
	return display.Palette(os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(w))
}
