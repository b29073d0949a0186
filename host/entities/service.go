package entities

import (
	"context"
	"errors"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// Service offers the operations on entities.
type Service struct {
	databases   *database.Set
	directory   *identity.Directory
	now         func() time.Time
	interpreter func(*identity.Caller, *model.Design) Interpreter
	getPlans    *lru.Cache[getShape, *getPlan]
	writePlans  *lru.Cache[writeShape, *plan]
	reads       readAids
}

// New returns a service over a set of databases.
func New(databases *database.Set, directory *identity.Directory, now func() time.Time) *Service {
	getPlans, _ := lru.New[getShape, *getPlan](keptPlans) // it fails only for a size below one
	writePlans, _ := lru.New[writeShape, *plan](keptWritePlans)
	return &Service{databases: databases, directory: directory, now: now, getPlans: getPlans, writePlans: writePlans}
}

// Agent is a tool at work for a caller.
type Agent struct {
	Caller *identity.Caller
	Tool   string
	Reach  rights.Reach
	// Form is the form that a person is working in, if any.
	Form string
}

// session is one attempt at one request, on one snapshot.
type session struct {
	expr.Schema
	Agent

	snapshot *database.Snapshot
	record   *store.Database
	view     *rights.View
	now      time.Time
	service  *Service
	// joined is the writer whose script has made the request, if any.
	joined *writer
}

func (s *Service) session(agent Agent, record *store.Database, snapshot *database.Snapshot) *session {
	view := snapshot.Rights.View(agent.Caller, agent.Reach)
	return &session{expr.Schema{Model: snapshot.Model, Sight: view}, agent, snapshot, record, view, s.now(), s, nil}
}

func (s *Service) sessionIn(held *pin, agent Agent) *session {
	inner := s.session(agent, held.record, held.snapshot)
	inner.joined = held.writer
	return inner
}

// run calls work, which must reach the source through [session.read] or run
// the snapshot's guard itself. It may be called more than once.
func run[Result any](ctx context.Context, s *Service, agent Agent, work func(*session) (Result, error)) (result Result, err error) {
	if held := pinOf(ctx); held != nil {
		result, err = work(s.sessionIn(held, agent))
		return result, explain(agent, err)
	}
	db, record, err := s.databases.Of(ctx, agent.Caller)
	if err != nil {
		return result, err
	}
	err = db.Use(ctx, agent.Caller, func(snapshot *database.Snapshot) error {
		result, err = work(s.session(agent, record, snapshot))
		return err
	})
	return result, explain(agent, err)
}

// current returns a session for work that only looks at the model.
func (s *Service) current(ctx context.Context, agent Agent) (*session, error) {
	if held := pinOf(ctx); held != nil {
		return s.sessionIn(held, agent), nil
	}
	db, record, err := s.databases.Of(ctx, agent.Caller)
	if err != nil {
		return nil, err
	}
	snapshot, err := db.Now(ctx)
	if err != nil {
		return nil, explain(agent, err)
	}
	return s.session(agent, record, snapshot), nil
}

// explain turns a deadline and a source's own refusal into errors for the caller.
func explain(agent Agent, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return abi.Errorf(abi.CodeTimeout, "the query took too long and was stopped").WithHint("narrow the filter, or use indexed properties")
	}
	// The engine's words may hold data, and names beyond the tool's reach.
	if fault, ok := errors.AsType[*store.Fault](err); ok && agent.seesAll() {
		return abi.Errorf(abi.CodeUnavailable, "the source refused the query: %s", fault.Message)
	}
	return err
}

func (s *session) query(params map[string]any) *expr.Query {
	return expr.NewQuery(s.Model, expr.Context{Params: params, User: s.view.Attribute, Now: s.now})
}

// from starts a statement on the type of that name.
func (s *session) from(typeName string, params map[string]any) (*expr.Row, error) {
	t, err := s.Type(typeName)
	if err != nil {
		return nil, err
	}
	return s.query(params).From(s.view, t), nil
}

// read runs statements in one transaction, if the snapshot still holds.
func (s *session) read(ctx context.Context, statements ...store.Statement) error {
	if s.joined != nil {
		return s.joined.readJoined(ctx, statements)
	}
	return s.snapshot.Source.Query(ctx, append(s.snapshot.Guard(), statements...)...)
}

// matching returns the condition for the readable entities that have the words and pass the filter.
func matching(row *expr.Row, words, filter string) string {
	conditions := []string{row.Readable()}
	if strings.TrimSpace(filter) != "" {
		conditions = append(conditions, row.Filter(row.Query.Parse(expr.Parse, "filter", filter)))
	}
	if strings.TrimSpace(words) != "" {
		conditions = append(conditions, row.Matches(words))
	}
	return expr.All(conditions...)
}

// fromWhere returns a statement's FROM and WHERE clauses, with a leading space.
func fromWhere(row *expr.Row, condition string) string {
	if condition == expr.True { // SQLite counts a whole table quickly only without a WHERE
		return " FROM " + row.Tables()
	}
	return " FROM " + row.Tables() + " WHERE " + condition
}

func invalid(cure, format string, args ...any) *abi.Error {
	err := abi.Errorf(abi.CodeInvalid, format, args...)
	err.Hint = cure
	return err
}
