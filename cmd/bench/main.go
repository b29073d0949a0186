package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// options are the flags of a run.
type options struct {
	engines     []string
	servers     []string
	workloads   []string
	connections []int
	orders      int
	importRows  []int
	duration    time.Duration
	rounds      int
	postgres    string
	cache       string
	binary      string
	cpuProfile  string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := newRootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use:          "bench",
		Short:        "Measure Cellarer beside MCP Toolbox and DBHub",
		Example:      "  bench --engines sqlite --servers cellarer --workloads 2 --connections 16 --cpu-profile cpu",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.complete(); err != nil {
				return err
			}
			return run(cmd.Context(), &o, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags := root.Flags()
	flags.StringSliceVar(&o.engines, "engines", engineNames, "databases to run on")
	flags.StringSliceVar(&o.servers, "servers", serverNames, "servers to measure")
	flags.StringSliceVar(&o.workloads, "workloads", workloadNames(), `what to measure; "" only prepares the data and the servers`)
	flags.IntSliceVar(&o.connections, "connections", []int{1, 16}, "numbers of concurrent connections")
	flags.IntVar(&o.orders, "orders", 1_000_000, "size of the shop")
	flags.IntSliceVar(&o.importRows, "import-rows", []int{100_000, 1_000_000}, "sizes of the imported files")
	flags.DurationVar(&o.duration, "duration", 600*time.Millisecond, "length of one server's turn")
	flags.IntVar(&o.rounds, "rounds", 3, "turns for each server and workload; the median counts")
	flags.StringVar(&o.postgres, "postgres", os.Getenv("CELLARER_TEST_POSTGRES"), "URL of a PostgreSQL server on which databases may be made")
	o.addProgramFlags(flags)
	root.AddCommand(newFloorCommand(), newKnowledgeCommand(), newScaleCommand(), newSoakCommand())
	return root
}

func (o *options) addProgramFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.cache, "cache", "", "folder for the data and the peers (default: in the user's cache folder)")
	flags.StringVar(&o.binary, "binary", "", "cellarer binary to measure (default: built from this module)")
	flags.StringVar(&o.cpuProfile, "cpu-profile", "", "write Cellarer's CPU profile to `PREFIX`-ENGINE.pprof")
}

// complete checks the flags and fills in those that depend on the machine.
func (o *options) complete() error {
	for _, choice := range [][2][]string{{o.engines, engineNames}, {o.servers, serverNames}, {o.workloads, workloadNames()}} {
		for _, name := range choice[0] {
			if !slices.Contains(choice[1], name) {
				return fmt.Errorf("%q is none of %s", name, strings.Join(choice[1], ", "))
			}
		}
	}
	if o.orders < smallestShop || o.rounds < 1 || slices.ContainsFunc(o.connections, func(n int) bool { return n < 1 }) {
		return fmt.Errorf("a run needs at least %d orders, one round and one connection", smallestShop)
	}
	if slices.Contains(o.engines, postgresName) && o.postgres == "" {
		return fmt.Errorf("name a PostgreSQL server with --postgres, or run with --engines %s", sqliteName)
	}
	var err error
	if o.cache == "" {
		if o.cache, err = os.UserCacheDir(); err != nil {
			return err
		}
		o.cache = filepath.Join(o.cache, "cellarer-bench")
	}
	if o.cache, err = filepath.Abs(o.cache); err != nil {
		return err
	}
	return os.MkdirAll(o.cache, 0o750)
}
