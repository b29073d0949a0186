package entities

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// This file joins what a script reads and writes to the transaction that has set it off.

// AsAdmin returns a caller with an admin's rights, for a script that asks for them.
func AsAdmin(caller *identity.Caller) *identity.Caller {
	admin := *caller
	admin.Admin = true
	return &admin
}

func (s *session) asAdmin() *session {
	return s.service.session(Agent{Caller: AsAdmin(s.Caller), Tool: s.Tool, Reach: rights.FullReach}, s.record, s.snapshot)
}

// seesAll reports whether nothing is hidden from the agent.
func (a Agent) seesAll() bool { return a.Caller.Admin && slices.Contains(a.Reach.Read, abi.AllTypes) }

// inScript reports whether an operation has been called by a script in a transaction.
func inScript(ctx context.Context) bool {
	held := pinOf(ctx)
	return held != nil && held.writer != nil
}

var errOwnWay = invalid("leave them out", "a script's write is part of the one that set it off, and takes no dry_run, atomic, history or idempotency_key")

// nested returns a writer that works in the same transaction, under the rights of another session.
func (w *writer) nested(s *session, opts options) *writer {
	opts.noHistory, opts.discarded = w.noHistory, w.dryRun || w.discarded || w.checking
	opts.tracing, opts.several = w.tracing, false
	return &writer{session: s, options: opts, transaction: w.transaction, outer: w, result: &abi.Written{IDs: map[string]any{}}}
}

// join runs a script's write. There is no taking back half of one, so if it fails, so does the transaction.
func (w *writer) join(ctx context.Context, s *session, opts options, work func(*writer) error) (*abi.Written, error) {
	if err := w.catchUp(ctx); err != nil {
		return nil, err
	}
	if w.checking && !w.savedPoint {
		w.savedPoint, w.queue = true, append(w.queue, store.Statement{SQL: "SAVEPOINT checking"})
	}
	inner := w.nested(s, opts)
	// Scripts write alike for one entity after another.
	compiled := w.compiledFor[s.Caller.Admin]
	inner.plans, inner.lookups = compiled.plans, compiled.lookups
	err := inner.perform(ctx, work)
	put(&w.compiledFor, s.Caller.Admin, statements{inner.plans, inner.lookups})
	return inner.result, w.breakWith(err)
}

// readJoined runs a script's read, which sees all that has been written so far.
func (w *writer) readJoined(ctx context.Context, statements []store.Statement) error {
	if err := w.catchUp(ctx); err != nil {
		return err
	}
	return w.breakWith(w.flush(ctx, statements...))
}

// catchUp runs what was queued before the script began. A failure there is not the script's.
func (w *writer) catchUp(ctx context.Context) error {
	if w.broken == nil {
		if w.broken = w.flush(ctx); w.broken != nil {
			w.overriding = w.broken
		}
	}
	return w.broken
}

func (w *writer) breakWith(err error) error {
	if err == nil {
		return nil
	}
	w.broken, w.queue = cmp.Or(w.broken, err), nil
	// These make the whole write begin again.
	if fault, ok := errors.AsType[*store.Fault](err); ok && (fault.Cause == store.CauseContention || fault.Cause == store.CauseSchema) {
		w.overriding = cmp.Or(w.overriding, err)
	}
	return err
}

// disturb tells the writers whose scripts are running that rows which they hold may have changed.
func (w *writer) disturb(t *model.EntityType) {
	for outer := w.outer; outer != nil; outer = outer.outer {
		put(&outer.disturbed, t, true)
	}
}

// reader returns a writer that is in no transaction, and can only read.
func (s *session) reader() *writer {
	return &writer{session: s, transaction: &transaction{tx: &readingTx{session: s}}}
}

// readingTx is a [store.Tx] that sends each query to the source by itself.
type readingTx struct {
	session *session
	later   []store.Statement
}

func (r *readingTx) Dialect() store.Dialect              { return r.session.Model.Dialect }
func (r *readingTx) Later(statements ...store.Statement) { r.later = append(r.later, statements...) }
func (r *readingTx) Verify(ctx context.Context) error    { return r.Query(ctx) }

func (r *readingTx) Query(ctx context.Context, statements ...store.Statement) error {
	statements, r.later = append(r.later, statements...), nil
	return r.session.read(ctx, statements...)
}
