package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// trial is a run on one engine.
type trial struct {
	*options
	shop       *shop
	engineName string
	engine     engine
	scratch    string
	cellarer   cellarer
	report     report
	progress   io.Writer
}

func run(ctx context.Context, o *options, out, progress io.Writer) error {
	scratch, err := os.MkdirTemp(o.cache, "run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if o.binary == "" && slices.Contains(o.servers, cellarerName) {
		fmt.Fprintln(progress, "building cellarer")
		if o.binary, err = buildCellarer(ctx, scratch); err != nil {
			return err
		}
	}
	s := newShop(o.orders)
	fmt.Fprintf(out, "%s orders; %d cores, %s/%s; the median of up to %d rounds of %s.\n",
		figure(float64(o.orders)), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, o.rounds, o.duration)
	for _, name := range o.engines {
		t := &trial{
			options: o, shop: s, engineName: name, scratch: scratch, report: report{out}, progress: progress,
			engine:   newEngine(name, o, scratch),
			cellarer: cellarer{o.binary, filepath.Join(scratch, "home-"+name)},
		}
		if err := errors.Join(t.run(ctx), t.engine.clean(context.WithoutCancel(ctx))); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func newEngine(name string, o *options, scratch string) engine {
	if name == sqliteName {
		return &sqliteEngine{cache: o.cache, scratch: scratch}
	}
	return &postgresEngine{server: o.postgres}
}

func (t *trial) say(step string) { fmt.Fprintf(t.progress, "%s: %s\n", t.engineName, step) }

func (t *trial) wants(workload string) bool { return slices.Contains(t.workloads, workload) }

func (t *trial) run(ctx context.Context) error {
	t.say("preparing the shop")
	about, err := t.engine.prepare(ctx, t.shop)
	if err != nil {
		return err
	}
	t.report.heading(about)
	if err := t.measureServers(ctx); err != nil {
		return err
	}
	if t.wants("import") && slices.Contains(t.servers, cellarerName) {
		return t.measureImports(ctx)
	}
	return nil
}

func (t *trial) measureServers(ctx context.Context) error {
	var servers []*server
	for _, name := range serverNames {
		if !slices.Contains(t.servers, name) {
			continue
		}
		s := &server{name: name, orders: t.orders}
		defer s.stop()
		if err := t.setUp(ctx, s); err != nil {
			return err
		}
		servers = append(servers, s)
	}
	chosen := func(writes bool) []workload {
		return slices.DeleteFunc(t.shop.workloads(), func(w workload) bool { return !t.wants(w.name) || (w.adds > 0) != writes })
	}
	ours := slices.Contains(t.servers, cellarerName)
	// The writes come last, as they change the others' answers.
	for _, step := range []struct {
		wanted  bool
		measure func() error
	}{
		{true, func() error { return t.measure(ctx, servers, chosen(false)) }},
		{t.wants(floorName), func() error { return t.measureFloor(ctx, servers) }},
		{ours && t.wants("4t"), func() error { return t.measureTextIndex(ctx, servers) }},
		{ours && t.wants("rights"), func() error { return t.measureRights(ctx, servers[0]) }},
		{ours && t.wants("advice"), func() error { return t.measureAdvice(ctx, servers[0]) }},
		{true, func() error { return t.measure(ctx, servers, chosen(true)) }},
	} {
		if !step.wanted {
			continue
		}
		if err := step.measure(); err != nil {
			return err
		}
	}
	for _, s := range servers {
		if err := s.checkWrites(ctx, t.engine); err != nil {
			return err
		}
	}
	t.report.footprints(servers)
	return nil
}

func (t *trial) setUp(ctx context.Context, s *server) (err error) {
	t.say("starting " + s.name)
	if s.source, err = t.engine.clone(ctx, s.name); err != nil {
		return err
	}
	var port string
	if s.endpoint.address, port, err = freeAddress(ctx); err != nil {
		return err
	}
	configure := map[string]func(context.Context, *server, string) error{
		cellarerName: t.setUpCellarer, toolboxName: t.setUpToolbox, dbhubName: t.setUpDBHub,
	}[s.name]
	if err := configure(ctx, s, port); err != nil {
		return err
	}
	first := t.shop.oneOrder()
	return s.boot(ctx, &first, t.options)
}

func (t *trial) measureRights(ctx context.Context, admin *server) error {
	member, err := t.cellarer.member(ctx, admin)
	if err != nil {
		return err
	}
	named := *admin
	named.name = "admin"
	return t.measure(ctx, []*server{member, &named}, t.shop.memberWorkloads())
}

// measure reports on each workload as soon as it is done.
func (t *trial) measure(ctx context.Context, servers []*server, workloads []workload) error {
	if len(workloads) > 0 {
		t.report.contestHeader(servers)
	}
	for i := range workloads {
		contests, err := compete(ctx, t.options, servers, &workloads[i])
		if err != nil {
			return err
		}
		for _, c := range contests {
			t.report.contest(c)
		}
	}
	return nil
}
