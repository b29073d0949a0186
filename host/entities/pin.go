package entities

import (
	"context"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/store"
)

// pin makes the operations that are called inside another work on its snapshot.
// The outer one is repeated if that has grown stale. A pin travels in the
// context, since the way in between may lead through the sandbox.
type pin struct {
	record   *store.Database
	snapshot *database.Snapshot
	// writer is the one whose script is running. The operations join its transaction.
	writer *writer
}

type pinKey struct{}

func pinOf(ctx context.Context) *pin {
	held, _ := ctx.Value(pinKey{}).(*pin)
	return held
}

func (s *session) pinned(ctx context.Context) context.Context {
	if pinOf(ctx) != nil {
		return ctx
	}
	return context.WithValue(ctx, pinKey{}, &pin{record: s.record, snapshot: s.snapshot})
}

// WithSchema calls work with the model as the agent sees it. The operations
// that work calls, at least one of which must read, find that same model. It
// may be called more than once.
func WithSchema[Result any](ctx context.Context, s *Service, agent Agent, work func(context.Context, expr.Schema) (Result, error)) (Result, error) {
	return run(ctx, s, agent, func(s *session) (Result, error) { return work(s.pinned(ctx), s.Schema) })
}

// CurrentSchema returns the model as it is now, and as the agent sees it.
func (s *Service) CurrentSchema(ctx context.Context, agent Agent) (expr.Schema, error) {
	session, err := s.current(ctx, agent)
	if err != nil {
		return expr.Schema{}, err
	}
	return session.Schema, nil
}
