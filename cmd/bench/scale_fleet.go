package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"cellarer/host"
	"cellarer/host/identity"
)

// fleet is one server with many databases.
type fleet struct {
	*crowdOptions

	shop     *shop
	engine   engine
	about    string
	cellarer cellarer
	// operator is a second process on the server's home, as the command line would be.
	operator *host.Host
	server   server
	metrics  string
	tenants  []*tenant
}

// tenant is one database.
type tenant struct {
	name, source string
	endpoint     endpoint
	// added counts the orders whose writing was acknowledged.
	added atomic.Int64
}

func newFleet(o *crowdOptions, scratch string) *fleet {
	return &fleet{
		crowdOptions: o, shop: newShop(o.orders), engine: newEngine(o.engines[0], &o.options, scratch),
		cellarer: cellarer{o.binary, filepath.Join(scratch, "home")}, server: server{name: cellarerName},
	}
}

func (f *fleet) start(ctx context.Context) (err error) {
	if f.about, err = f.engine.prepare(ctx, f.shop); err != nil {
		return err
	}
	// Three runs of the command line for each database would take minutes.
	if f.operator, err = host.Open(ctx, host.Options{Home: f.cellarer.home}); err != nil {
		return err
	}
	address := &f.server.endpoint.address
	for _, free := range []*string{address, &f.metrics} {
		if *free, _, err = freeAddress(ctx); err != nil {
			return err
		}
	}
	if err := f.populate(ctx); err != nil {
		return err
	}
	f.server.command = f.cellarer.command("serve", "--listen", *address, "--metrics-listen", f.metrics, "--rate-limit", "0")
	if f.cpuProfile != "" {
		f.server.command = append(f.server.command, "--cpu-profile", fmt.Sprintf("%s-%s.pprof", f.cpuProfile, f.engines[0]))
	}
	return f.server.start(ctx)
}

// populate attaches several databases at once, as each waits for the disk a dozen times.
func (f *fleet) populate(ctx context.Context) (err error) {
	var attaching errgroup.Group
	attaching.SetLimit(4)
	for i := 0; i < f.databases && err == nil; i++ {
		t := &tenant{name: fmt.Sprint("shop", i)}
		if t.source, err = f.engine.clone(ctx, t.name); err == nil {
			f.tenants = append(f.tenants, t)
			attaching.Go(func() error { return f.attach(ctx, t) })
		}
	}
	return errors.Join(err, attaching.Wait())
}

func (f *fleet) attach(ctx context.Context, t *tenant) error {
	if err := f.operator.Databases.Attach(ctx, identity.Operator, t.name, t.source, true); err != nil {
		return err
	}
	if err := f.operator.Identity.AddMember(ctx, identity.Operator, identity.Member{Database: t.name, Name: t.name + "-admin", Admin: true}, nil); err != nil {
		return err
	}
	token, err := f.operator.Identity.CreateToken(ctx, identity.Operator, t.name, t.name+"-admin", identity.ScopeRead|identity.ScopeWrite)
	t.endpoint = endpoint{f.server.endpoint.address, "/" + t.name, token.Secret}
	return err
}

// measure reads the server's vitals before, during and after the load.
func (f *fleet) measure(ctx context.Context) (run *crowdRun, err error) {
	run = &crowdRun{server: f.server.process}
	if run.before, err = f.readVitals(ctx); err != nil {
		return nil, err
	}
	group, loading := errgroup.WithContext(ctx)
	loading, loaded := context.WithCancel(loading)
	group.Go(func() error {
		defer loaded()
		run.tally = f.load(loading)
		return nil
	})
	group.Go(func() (err error) {
		run.during, err = f.watch(ctx, loading.Done())
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	select {
	case <-time.After(f.rest):
	case <-ctx.Done():
	}
	run.after, err = f.readVitals(ctx)
	return run, err
}

func (f *fleet) watch(ctx context.Context, done <-chan struct{}) (readings []vitals, _ error) {
	const wanted = 100
	for ticks := time.Tick(max(f.duration/wanted, 200*time.Millisecond)); ; {
		select {
		case <-done:
			return readings, nil
		case <-ticks:
		}
		reading, err := f.readVitals(ctx)
		if err == nil && f.changes {
			_, err = f.operator.Identity.CreateToken(ctx, identity.Operator, f.tenants[0].name, identity.Administrator, identity.ScopeRead)
		}
		if err != nil {
			return nil, err
		}
		readings = append(readings, reading)
	}
}

func (f *fleet) checkWrites(ctx context.Context) error {
	for _, t := range f.tenants {
		if err := (&server{name: t.name, source: t.source, orders: f.orders + int(t.added.Load())}).checkWrites(ctx, f.engine); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) close(ctx context.Context) (err error) {
	if f.server.stop(); f.operator != nil {
		err = f.operator.Close()
	}
	return errors.Join(err, f.engine.clean(ctx))
}
