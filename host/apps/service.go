package apps

import (
	"cmp"
	"context"
	"slices"
	"time"

	"cellarer/host/database"
	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// Service offers the operations on the apps of all databases.
type Service struct {
	databases *database.Set
	now       func() time.Time
}

// New returns a service over a set of databases.
func New(databases *database.Set, now func() time.Time) *Service { return &Service{databases, now} }

// Request is the arguments of the operations that describe one thing.
type Request struct {
	Name     string `json:"name,omitempty"`
	Language string `json:"language,omitempty"`
}

// sight is one caller's look at one snapshot.
type sight struct {
	expr.Schema

	design *model.Design
	caller *identity.Caller
	record *store.Database
	view   *rights.View
	// seesAll says that the caller is an admin, and that no capability narrows their rights.
	seesAll  bool
	language string
	now      time.Time
	// statements run together with the check that the snapshot still holds.
	statements []store.Statement
}

// look calls work, again if the snapshot turns out to be old.
func look[Result any](ctx context.Context, s *Service, agent entities.Agent, language string, work func(*sight) (Result, error)) (result Result, err error) {
	db, record, err := s.databases.Of(ctx, agent.Caller)
	if err != nil {
		return result, err
	}
	// What is described is the person's rights, though the operation itself only reads.
	reach := rights.Reach{Read: agent.Reach.Read, Write: agent.Reach.Read}
	err = db.Use(ctx, agent.Caller, func(snapshot *database.Snapshot) error {
		view := snapshot.Rights.View(agent.Caller, reach)
		seen := &sight{
			Schema: expr.Schema{Model: snapshot.Model, Sight: view}, design: snapshot.Model.Design,
			caller: agent.Caller, record: record, view: view, language: language, now: s.now(),
			seesAll: agent.Caller.Admin && slices.Contains(reach.Read, abi.AllTypes),
		}
		if result, err = work(seen); err != nil {
			return err
		}
		return snapshot.Source.Query(ctx, append(snapshot.Guard(), seen.statements...)...)
	})
	return result, err
}

func (s *sight) from(t *model.EntityType, params map[string]any) *expr.Row {
	return expr.NewQuery(s.Model, expr.Context{Params: params, User: s.view.Attribute, Now: s.now, Whole: true}).From(s.view, t)
}

// seen returns the entity type of that name, or nil if there is none for the caller.
func (s *sight) seen(name string) *model.EntityType { return s.Model.Type(name, s.view.Sees) }

func (s *sight) label(e *model.Element) string { return e.Label.In(s.language, model.Humanize(e.Name)) }

// inOrder returns elements by their position. Equals stay in the order in which they were made.
func inOrder[T any](elements []T, position func(T) int) []T {
	return slices.SortedStableFunc(slices.Values(elements), func(a, b T) int { return cmp.Compare(position(a), position(b)) })
}

// first returns the first element that passes, or nil.
func first[T any](elements []*T, passes func(*T) bool) *T {
	if at := slices.IndexFunc(elements, passes); at >= 0 {
		return elements[at]
	}
	return nil
}
