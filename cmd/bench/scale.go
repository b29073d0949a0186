package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"
)

// mostResident is the memory that a node may take for a thousand databases.
const mostResident = 1e9

// crowdOptions are the flags of a run of many clients on many databases.
type crowdOptions struct {
	options

	databases, clients int
	// rest is how long the server is left alone before its last reading.
	rest time.Duration
	// changes says that the catalog changes all the while, which empties the server's caches.
	changes bool
	// judge reports on a run, and fails if the server has missed its goal.
	judge func(report, *crowdRun) error
}

// crowdRun is what a run has found.
type crowdRun struct {
	tally
	server *process
	// before and after are read with no client connected.
	before, after vitals
	during        []vitals
}

func newScaleCommand() *cobra.Command {
	o := &crowdOptions{databases: 1000, clients: 1000, judge: judgeScale}
	o.duration = time.Minute
	return o.command("scale", "Serve a thousand databases to a thousand clients, in under 1 GB and with no failed call")
}

func newSoakCommand() *cobra.Command {
	o := &crowdOptions{databases: 100, clients: 64, changes: true, judge: judgeSoak}
	o.duration = 10 * time.Minute
	return o.command("soak", "Serve a mixed load for ten minutes, with flat memory, goroutines and open files")
}

func (o *crowdOptions) command(name, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.engines, o.rounds = []string{sqliteName}, 1; o.postgres != "" {
				o.engines = []string{postgresName}
			}
			if o.databases < 1 || o.clients < 1 || o.duration < time.Second {
				return errors.New("a run needs at least one database, one client and one second")
			}
			if err := o.complete(); err != nil {
				return err
			}
			return o.run(cmd.Context(), report{cmd.OutOrStdout()}, cmd.ErrOrStderr())
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&o.databases, "databases", o.databases, "databases, each a copy of the shop")
	flags.IntVar(&o.clients, "clients", o.clients, "concurrent clients, each of which calls again as soon as it is answered")
	flags.IntVar(&o.orders, "orders", 2*smallestShop, "size of the shop")
	flags.DurationVar(&o.duration, "duration", o.duration, "length of the load")
	flags.DurationVar(&o.rest, "rest", 45*time.Second, "time without load before the last reading")
	flags.StringVar(&o.postgres, "postgres", "", "keep the databases on the PostgreSQL server at this `URL`, and not in SQLite")
	o.addProgramFlags(flags)
	return cmd
}

func (o *crowdOptions) run(ctx context.Context, out report, progress io.Writer) (err error) {
	scratch, err := os.MkdirTemp(o.cache, "run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if o.binary == "" {
		fmt.Fprintln(progress, "building cellarer")
		if o.binary, err = buildCellarer(ctx, scratch); err != nil {
			return err
		}
	}
	f := newFleet(o, scratch)
	defer func() { err = errors.Join(err, f.close(context.WithoutCancel(ctx))) }()
	fmt.Fprintf(progress, "attaching %d databases\n", o.databases)
	if err := f.start(ctx); err != nil {
		return err
	}
	fmt.Fprintf(progress, "calling for %s\n", o.duration)
	run, err := f.measure(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out.out, "%s databases of %s orders (%s); %s clients for %s; %d cores, %s/%s.\n", figure(float64(o.databases)),
		figure(float64(o.orders)), f.about, figure(float64(o.clients)), o.duration, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	out.tally(&run.tally)
	return errors.Join(o.judge(out, run), run.failure, f.checkWrites(ctx))
}

func judgeScale(out report, run *crowdRun) error {
	out.vitals([]string{"Before", "Highest under load", "After the rest"}, run.before, highest(run.during), run.after)
	peak := run.server.peak.Load()
	fmt.Fprintf(out.out, "\nPeak memory: %s resident, %s without mapped files.\n", megabytes(peak), megabytes(run.server.peakOwn.Load()))
	if peak >= mostResident {
		return fmt.Errorf("the server took %s, and must stay under %s", megabytes(peak), megabytes(mostResident))
	}
	return nil
}

// judgeSoak leaves out the first fifth of a run, in which caches and pools fill.
func judgeSoak(out report, run *crowdRun) (err error) {
	titles, columns, n := []string{"Before"}, []vitals{run.before}, len(run.during)
	const parts = 5
	if n < parts {
		return fmt.Errorf("%d readings show no trend; run for longer", n)
	}
	for part := range parts {
		titles = append(titles, fmt.Sprintf("Part %d of %d", part+1, parts))
		columns = append(columns, typical(run.during[part*n/parts:(part+1)*n/parts]))
	}
	out.vitals(append(titles, "After the rest"), append(columns, run.after)...)
	out.header("Trend after the first part", "A minute", "In all")
	for sign, about := range signs {
		if !about.flat {
			continue
		}
		perMinute, share := trend(run.during[n/parts:], sign)
		out.row(about.title, fmt.Sprintf("%+.2f%s", perMinute, about.unit), fmt.Sprintf("%+.1f%%", 100*share))
		if share > mostGrowth {
			err = errors.Join(err, fmt.Errorf("%s: %.0f%% more by the end, where %.0f%% counts as flat", about.title, 100*share, 100*mostGrowth))
		}
	}
	return err
}
