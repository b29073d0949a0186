package entities

import (
	"cmp"
	"context"
	"errors"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

const (
	// MaxTouched bounds the entities that one call changes, cascades included. An import has no bound.
	MaxTouched = 100_000
	// longestQueue is how many statements are sent together.
	longestQueue = 1024
)

// errDryRun rolls back a write that was only tried.
var errDryRun = errors.New("dry run")

// writer is one transaction that changes entities. It queues statements for as
// long as nothing depends on their rows, which saves PostgreSQL's round trips.
type writer struct {
	*session
	options

	tx      store.Tx
	queue   []store.Statement
	journal journal
	result  *abi.Written
	// item is the part of the call that is being worked on.
	item item
	// plans are the statements compiled so far, since items tend to be alike.
	plans     map[planKey]*plan
	acceptors map[*model.Property]acceptor
	// temporary maps temporary ids to the entities made for them.
	temporary map[string]*found
	// restored are the entities that an undo has brought back.
	restored map[rowName]bool
	// numbered are the types in which keys were given, or were counted on from the highest.
	numbered, locked map[*model.EntityType]bool
}

// options are what differs between the tools that write.
type options struct {
	dryRun, noHistory bool
	// bulk lifts [MaxTouched], and says that the work cannot be repeated.
	bulk bool
	// idempotencyKey, if it is set, makes a repetition of request do nothing.
	idempotencyKey string
	request        any
	// failure ends the call once its work is committed: it was not atomic, and got only so far.
	failure *abi.Error
}

// checkWritable says why no entity of a type can be written.
func checkWritable(t *model.EntityType) error {
	switch {
	case t.View:
		return invalid("write to the types that it is made from", "%s is a view, and cannot be written", t.Name)
	case len(t.Key) == 0 && !t.RowID:
		return invalid("give its table a primary key", "%s has no key that could name its entities, so it cannot be written", t.Name)
	}
	return nil
}

// write runs work in a transaction, with history.
func (s *Service) write(ctx context.Context, agent Agent, opts options, work func(*writer) error) (*abi.Written, error) {
	return run(ctx, s, agent, func(s *session) (*abi.Written, error) {
		switch {
		case !s.record.TakesWrites():
			return nil, abi.Errorf(abi.CodeForbidden, "the database `%s` is read-only", s.record.Name).
				WithHint("its operator can attach it with --writable, and set read_only=false")
		case opts.noHistory && !s.Caller.Admin:
			return nil, abi.Errorf(abi.CodeForbidden, "only an admin may write without history")
		}
		transact := s.snapshot.Source.Write
		if opts.bulk {
			transact = s.snapshot.Source.WriteOnce
		}
		var w *writer
		err := transact(ctx, func(tx store.Tx) error {
			w = &writer{session: s, options: opts, tx: tx, queue: s.snapshot.Guard(), result: &abi.Written{IDs: map[string]any{}, DryRun: opts.dryRun}}
			return w.run(ctx, work)
		})
		if err != nil && !errors.Is(err, errDryRun) {
			return nil, s.refusal(nil, err)
		}
		if w.failure != nil {
			return nil, committed{w.failure}
		}
		return w.result, nil
	})
}

// committed is a failure after which the call must not be tried again.
type committed struct{ failure *abi.Error }

func (c committed) Error() string { return c.failure.Error() }

func (w *writer) run(ctx context.Context, work func(*writer) error) error {
	if repeated, err := w.claimReceipt(ctx); repeated || err != nil {
		return err
	}
	if err := work(w); err != nil {
		// What was queued came first, so a failure there is the one to report.
		if earlier := w.flush(ctx); earlier != nil {
			return earlier
		}
		return w.item.locate(err)
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	if w.dryRun {
		return cmp.Or(w.tx.Verify(ctx), errDryRun)
	}
	w.closeJournal()
	w.advanceSequences()
	if w.failure != nil {
		w.failure.IDs, w.failure.ChangeID = w.result.IDs, w.result.ChangeID
	}
	w.keepReceipt()
	w.tx.Later(w.queue...)
	return nil
}

// flush runs the queue, and then more. What their rows queue in turn stays queued.
func (w *writer) flush(ctx context.Context, more ...store.Statement) error {
	statements := append(w.queue, more...)
	if w.queue = nil; len(statements) == 0 {
		return nil
	}
	err := w.tx.Query(ctx, statements...)
	if err != nil {
		w.queue = nil
	}
	return err
}

// pace keeps the queue short.
func (w *writer) pace(ctx context.Context) error {
	if len(w.queue) < longestQueue {
		return nil
	}
	return w.flush(ctx)
}

// sight is the caller's view, but for state tables, which no grant names.
func (w *writer) sight(t *model.EntityType) expr.Sight {
	if subjectOf(t) != subjectEntity {
		return expr.Everything{}
	}
	return w.view
}

func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}
