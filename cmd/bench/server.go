package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"
)

const (
	cellarerName = "cellarer"
	toolboxName  = "toolbox"
	dbhubName    = "dbhub"

	loopback     = "127.0.0.1"
	startTimeout = 2 * time.Minute
)

var serverNames = []string{cellarerName, toolboxName, dbhubName}

// dialect is how one server is asked, and how it answers.
type dialect interface {
	request(w *workload, d draw) (tool, arguments string)
	// rows reads one text content of a result.
	rows(text []byte) ([]row, error)
}

// server is one contestant, with its own copy of the shop.
type server struct {
	name     string
	dialect  dialect
	endpoint endpoint
	source   string
	command  []string
	// tuning holds the arguments of a peer's execute_sql to send after each start.
	tuning string

	process *process
	// orders is how many the shop must hold, by the writes that were acknowledged.
	orders    int
	warmStart time.Duration
	idle      int64
}

// freeAddress returns a loopback address that nothing listens on, and its port.
func freeAddress(ctx context.Context) (address, port string, err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return "", "", err
	}
	address = listener.Addr().String()
	_, port, err = net.SplitHostPort(address)
	return address, port, errors.Join(err, listener.Close())
}

// boot starts the server several times and leaves it running. The first start
// fills its caches; the others are timed to the first right answer.
func (s *server) boot(ctx context.Context, first *workload, o *options) error {
	var starts []time.Duration
	for range 1 + o.rounds {
		s.stop()
		began := time.Now()
		if err := s.start(ctx); err != nil {
			return err
		}
		if _, err := s.load(ctx, first, 1, 0); err != nil {
			return err
		}
		starts = append(starts, time.Since(began))
	}
	s.warmStart = median(starts[1:])
	time.Sleep(o.duration)
	s.idle = s.process.resident()
	// Node compiles hot code only after some thousands of calls.
	_, err := s.load(ctx, first, 4, 3*o.duration)
	return err
}

func (s *server) start(ctx context.Context) (err error) {
	if s.process, err = startProcess(ctx, s.command); err != nil {
		return err
	}
	c, err := s.await(ctx)
	if err != nil {
		return err
	}
	defer c.conn.Close()
	if s.tuning != "" {
		_, err = c.call("execute_sql", s.tuning)
	}
	return err
}

// await connects as soon as the server listens.
func (s *server) await(ctx context.Context) (*client, error) {
	deadline := time.After(startTimeout)
	for {
		c, err := dial(ctx, s.endpoint)
		if err == nil {
			return c, nil
		}
		select {
		case <-s.process.done:
			return nil, errors.Join(fmt.Errorf("%s ended before it listened", s.name), s.process.wait())
		case <-deadline:
			return nil, fmt.Errorf("%s did not listen within %s: %w", s.name, startTimeout, err)
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func (s *server) stop() {
	if s.process != nil {
		s.process.stop()
	}
}

// checkWrites compares the orders in the database with those acknowledged.
func (s *server) checkWrites(ctx context.Context, e engine) error {
	stored, err := queryValue[int](ctx, e, s.source, "SELECT count(*) FROM orders")
	if err == nil && stored != s.orders {
		return fmt.Errorf("%s acknowledged %d orders in all, but its database holds %d", s.name, s.orders, stored)
	}
	return err
}
