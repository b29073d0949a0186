package entities

import (
	"cmp"
	"context"
	"errors"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

const (
	// MaxTouched bounds the entities that one call changes, cascades included. An import and an undo have no bound.
	MaxTouched = 100_000
	// longestQueue is how many statements are sent together, and how many edits.
	longestQueue = 20 * together
)

// errDryRun rolls back a write that was only tried.
var errDryRun = errors.New("dry run")

// writer is one call that changes entities. It queues statements for as long
// as nothing depends on their rows, which saves PostgreSQL's round trips.
type writer struct {
	*session
	*transaction
	options
	statements
	typed

	// outer is the writer whose script has made this call, if any.
	outer  *writer
	result *abi.Written
	// item is the part of the call that is being worked on.
	item item
	// named are the properties that the last item's values were for.
	named []namedProperty
	// temporary maps temporary ids to the entities made for them.
	temporary map[string]*found
	// referred is the reason to give if the source refuses a deletion for a reference.
	referred *abi.Error
	// suspects test again the references that had no target when they were written.
	suspects []store.Statement
	// disturbed are the types that scripts have written since the item's entities were chosen.
	disturbed map[*model.EntityType]bool
}

// statements are those compiled so far under one view, since items tend to be alike.
type statements struct {
	plans   map[planKey]*plan
	lookups map[lookupKey]expr.Template
}

// transaction is what a call shares with the calls that its scripts make.
type transaction struct {
	awaited

	tx    store.Tx
	queue []store.Statement
	// guards is how many statements of the snapshot's guard the queue begins with, until it is flushed.
	guards  int
	flushed bool
	// queued counts the edits in the queue.
	queued    int
	streak    streak
	journal   journal
	acceptors map[*model.Property]acceptor
	uploads   uploads
	// numbered are the keys that were given values which their sequences have not passed.
	numbered map[*model.Property]bool
	// turns are the types on which [writer.takeTurn] has been called.
	turns map[*model.EntityType]bool
	// untraced says that the source has refused a reference or a row without saying which.
	untraced bool

	stage stage
	// compiledFor keeps the statements of scripts' calls, by whether they are an admin's.
	compiledFor map[bool]statements
	// broken is the failure of a script's call, which a script cannot mend by
	// catching it. overriding is one that is not the script's to answer for.
	broken, overriding error
	// checking says that scripts are only asked whether they refuse, and
	// savedPoint that what they have written meanwhile is still to be taken back.
	checking, savedPoint bool
}

// options are what differs between the tools that write.
type options struct {
	dryRun, noHistory, noScripts bool
	// discarded says that a script's call, which is told nothing of it, is going to be rolled back.
	discarded bool
	// mayIdle leaves no change in the history if nothing was changed.
	mayIdle bool
	// bulk says that the work is a file's. It is too long to be repeated for another writer's sake.
	bulk bool
	// several says that the work has more than one item.
	several bool
	// undoes is the change that is taken back. Neither that nor bulk work is held to [MaxTouched].
	undoes string
	// tracing writes row by row and tests every reference, to name the one that fails.
	tracing bool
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
		case opts.noScripts && !s.Caller.Admin:
			return nil, abi.Errorf(abi.CodeForbidden, "only an admin may write without scripts")
		case s.joined != nil:
			return s.joined.join(ctx, s, opts, work)
		}
		opts.noHistory = opts.noHistory || !s.keepsHistory()
		w, err := s.transact(ctx, opts, work)
		if w.untraced {
			opts.tracing = true
			w, err = s.transact(ctx, opts, work)
		}
		if err != nil {
			return nil, err
		}
		if w.failure != nil {
			return nil, committed{w.failure}
		}
		return w.result, nil
	})
}

func (s *session) transact(ctx context.Context, opts options, work func(*writer) error) (*writer, error) {
	transact := s.snapshot.Source.Write
	if opts.bulk {
		transact = s.snapshot.Source.WriteOnce
	}
	w := &writer{session: s, transaction: &transaction{}}
	err := transact(ctx, func(tx store.Tx) error {
		shared := &transaction{tx: tx, queue: s.snapshot.Guard()}
		shared.guards = len(shared.queue)
		defer shared.stage.close()
		*w = writer{session: s, transaction: shared, options: opts, result: &abi.Written{IDs: map[string]any{}, DryRun: opts.dryRun}}
		if opts.bulk && s.Model.Dialect == store.Postgres {
			// A plan that is made while a table is small is kept while it grows.
			w.queue = append(w.queue, store.Statement{SQL: "SET LOCAL enable_seqscan = off"})
		}
		return w.run(ctx, work)
	})
	if err == nil || errors.Is(err, errDryRun) {
		return w, nil
	}
	return w, w.lateRefusal(err)
}

// committed is a failure after which the call must not be tried again.
type committed struct{ failure *abi.Error }

func (c committed) Error() string { return c.failure.Error() }

func (w *writer) run(ctx context.Context, work func(*writer) error) error {
	if repeated, err := w.claimReceipt(ctx); repeated || err != nil {
		return err
	}
	if err := w.perform(ctx, work); err != nil {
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

// perform does a call's work, and runs all that it has queued.
func (w *writer) perform(ctx context.Context, work func(*writer) error) error {
	err := work(w)
	// What has waited or was queued came first, so a failure there is the one to report.
	if err = cmp.Or(w.settle(ctx), w.item.locate(err)); err == nil && w.outer == nil {
		err = w.sendWithCommit()
	}
	if err = cmp.Or(w.flush(ctx), err); err != nil {
		return err
	}
	if err := w.settleTyped(ctx); err != nil || len(w.suspects) == 0 {
		return err
	}
	return w.flush(ctx, w.suspects...)
}

// flush runs the queue, and then more. What their rows queue in turn stays queued.
func (w *writer) flush(ctx context.Context, more ...store.Statement) error {
	statements := append(w.queue, more...)
	if w.queue, w.queued, w.streak = nil, 0, (streak{}); len(statements) == 0 {
		return nil
	}
	err := w.tx.Query(ctx, statements...)
	if w.flushed = true; err != nil {
		w.queue, w.waiting = nil, nil
	}
	return err
}

// pace keeps the queue short.
func (w *writer) pace(ctx context.Context) error {
	if max(len(w.queue), w.queued) < longestQueue {
		return nil
	}
	return w.flush(ctx)
}

// takeTurn makes writers that look before they create wait for one another. On SQLite all do.
func (w *writer) takeTurn(t *model.EntityType) {
	if w.Model.Dialect == store.Postgres && !w.turns[t] {
		put(&w.turns, t, true)
		w.queue = append(w.queue, store.Statement{SQL: "SELECT pg_advisory_xact_lock($1::regclass::oid::int8)", Args: []value.Value{value.Text(t.Table)}})
	}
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
