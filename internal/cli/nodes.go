package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/nodes"
	"github.com/slipway/slipway/nodesync"
)

func newNodes() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "nodes",
		Short: "Keep the labels, taints and annotations of a metal cluster's Nodes in step",
		Long: `Keep the labels, taints and annotations of a metal cluster's Nodes in step with its inventory.

Slipway changes and removes only what it wrote itself, which it records in the annotation
slipway/ledger of each Node. It never creates or deletes a Node.`,
		Example: `  slipway nodes list fleet --cluster edge
  slipway nodes plan fleet --cluster edge
  slipway nodes apply fleet --cluster edge`,
		// Left to itself, cobra answers a misspelt subcommand with help and success.
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("nodes has no command %q; it has list, plan and apply", args[0])
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(newNodesList(), newNodesPlan(), newNodesApply())
	return cmd
}

// inventoryFlags are those of every nodes command.
type inventoryFlags struct {
	check   checkFlags
	output  formatFlag
	cluster string
}

func (f *inventoryFlags) addTo(cmd *cobra.Command) {
	addRootFlag(cmd)
	f.check.addKubeVersion(cmd)
	addClusterFlag(cmd, &f.cluster, soleCluster)
	f.output.addTo(cmd, formatText, formatJSON)
	cmd.Flags().StringSliceVar(&f.check.ignore, "ignore", nil, "silence a warning's `CODE`; may be repeated")
	complete(cmd, "ignore", func(*cobra.Command, []string) []string { return code.Names() })
}

func (f *inventoryFlags) inventory(cmd *cobra.Command, paths []string) (nodes.Inventory, error) {
	fleet, err := load(cmd, paths)
	if err != nil {
		return nodes.Inventory{}, err
	}
	inventory, diagnostics, err := fleet.Inventory(f.cluster, f.check.options())
	printDiagnostics(cmd, diagnostics)
	return inventory, err
}

// syncFlags are those of the commands that talk to a cluster.
type syncFlags struct {
	inventoryFlags
	config  nodesync.Config
	options nodes.Options
}

func (f *syncFlags) addTo(cmd *cobra.Command) {
	f.inventoryFlags.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.config.Kubeconfig, "kubeconfig", "", "the kubeconfig's `FILE` (default: as kubectl finds it)")
	flags.StringVar(&f.config.Context, "context", "", "the kubeconfig context's `NAME` (default: the Cluster's context, else the current one)")
	flags.DurationVar(&f.config.Timeout, "request-timeout", 30*time.Second, "give up on a request after this `DURATION`")
	flags.BoolVar(&f.options.Adopt, "adopt", false, "take over the inventory's labels, taints and annotations that another tool set, and overwrite those that differ")
	flags.BoolVar(&f.options.Prune, "prune", false, "remove what Slipway wrote to Nodes that have left the inventory")
}

func (f *syncFlags) plan(ctx context.Context, inventory nodes.Inventory) (*nodesync.Plan, error) {
	if f.config.Timeout <= 0 {
		return nil, errors.New("--request-timeout takes a duration above zero, such as 30s")
	}
	config := f.config
	config.Context = cmp.Or(config.Context, inventory.Context)
	client, err := nodesync.Open(config)
	if err != nil {
		return nil, err
	}
	plan, err := client.Plan(ctx, inventory, f.options)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted; nothing was written")
	}
	return plan, err
}

func newNodesList() *cobra.Command {
	var flags inventoryFlags
	cmd := &cobra.Command{
		Use:   "list [PATH...] [--cluster NAME]",
		Short: "Print a cluster's nodes, with profiles and prefix applied; offline",
		Example: `  slipway nodes list fleet --cluster edge
  slipway nodes list fleet --cluster edge --format json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			inventory, err := flags.inventory(cmd, paths)
			if err != nil {
				return err
			}
			if flags.output.format == formatJSON {
				return display.WriteJSON(cmd.OutOrStdout(), inventory)
			}
			return writeInventory(cmd.OutOrStdout(), inventory)
		},
	}
	flags.addTo(cmd)
	return cmd
}

func newNodesPlan() *cobra.Command {
	var flags syncFlags
	var exitCode bool
	cmd := &cobra.Command{
		Use:   "plan [PATH...] [--cluster NAME]",
		Short: "Show what apply would change on the live Nodes; writes nothing",
		Long: `Show what apply would change on the live Nodes. It writes nothing.

  + add    ~ change    - remove    = adopt    . forget    ! conflict, or a Node that cannot be synced

A conflict, a refused Node or a missing one gives exit status 1.`,
		Example: `  slipway nodes plan fleet --cluster edge
  slipway nodes plan fleet --cluster edge --exit-code --format json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			inventory, err := flags.inventory(cmd, paths)
			if err != nil {
				return err
			}
			plan, err := flags.plan(cmd.Context(), inventory)
			if err != nil {
				return err
			}
			if flags.output.format == formatJSON {
				err = display.WriteJSON(cmd.OutOrStdout(), planJSON(inventory.Cluster, plan, nil))
			} else {
				err = writePlan(cmd.OutOrStdout(), inventory.Cluster, plan)
			}
			switch {
			case err == nil && plan.Blocked():
				return exitFailed
			case err == nil && exitCode && plan.Writes():
				return exitChanges
			}
			return err
		},
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with status 3 where there are changes")
	return cmd
}

func newNodesApply() *cobra.Command {
	var flags syncFlags
	var yes bool
	cmd := &cobra.Command{
		Use:   "apply [PATH...] --cluster NAME",
		Short: "Show the plan, ask, and change the live Nodes",
		Long: `Show the plan, ask, and change the live Nodes. Without a terminal it needs --yes.

It carries on past a Node that fails, and ends with what was done and what was not. It is safe to
stop and to run again: each Node is either done or untouched.`,
		Example: `  slipway nodes apply fleet --cluster edge
  slipway nodes apply fleet --cluster edge --yes --prune`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			inventory, err := flags.inventory(cmd, paths)
			if err != nil {
				return err
			}
			if !yes && (!isTerminal(cmd.InOrStdin()) || slices.Contains(paths, "-")) {
				return errors.New("there is no terminal to ask on; read slipway nodes plan, then pass --yes")
			}
			return applyNodes(cmd, &flags, inventory, yes)
		},
	}
	flags.addTo(cmd)
	requireCluster(cmd)
	cmd.Flag("cluster").Usage = "the cluster's `NAME`"
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func applyNodes(cmd *cobra.Command, flags *syncFlags, inventory nodes.Inventory, yes bool) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the program at once.
	plan, err := flags.plan(ctx, inventory)
	if err != nil {
		return err
	}
	stdout := cmd.OutOrStdout()
	stderr := cmd.ErrOrStderr()
	asJSON := flags.output.format == formatJSON
	ask := !yes && plan.Writes()
	if !asJSON {
		err = writePlan(stdout, inventory.Cluster, plan)
	}
	// Nobody should agree to a plan that went into a file or a pipe.
	if ask && (asJSON || !isTerminal(stdout)) {
		err = cmp.Or(err, writePlan(stderr, inventory.Cluster, plan))
	}
	if err != nil {
		return err
	}
	if ask && !confirm(ctx, cmd.InOrStdin(), stderr, plan) {
		fmt.Fprintln(stderr, "Nothing was written.")
		return exitFailed
	}

	progress, erase := progressLine(stderr)
	results := plan.Apply(ctx, progress)
	erase()
	if asJSON {
		err = display.WriteJSON(stdout, planJSON(inventory.Cluster, plan, results))
	} else {
		err = writeResults(stdout, plan, results)
	}
	if slices.ContainsFunc(results, func(r nodesync.Result) bool { return !r.OK() }) {
		return exitFailed
	}
	return err
}

func confirm(ctx context.Context, in io.Reader, out io.Writer, plan *nodesync.Plan) bool {
	fmt.Fprintf(out, "\nApply this to %s? [y/N] ", display.Escape(cmp.Or(plan.Context, plan.Server)))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n') // No answer is a no.
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		fmt.Fprintln(out)
		return false
	}
}

// progressLine returns functions that draw and erase a count on a terminal, and do nothing elsewhere.
func progressLine(w io.Writer) (draw func(done, total int), erase func()) {
	if !isTerminal(w) {
		return nil, func() {}
	}
	var last time.Time
	width := 0
	draw = func(done, total int) {
		if done == total || time.Since(last) > 100*time.Millisecond {
			last = time.Now()
			width, _ = fmt.Fprintf(w, "\rWriting: %d of %s", done, display.Count(total, "node"))
		}
	}
	return draw, func() { fmt.Fprintf(w, "\r%*s\r", width+len("^C"), "") }
}
