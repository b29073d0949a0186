package queries

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

// Service offers run_query.
type Service struct {
	entities *entities.Service
	usage    *usage.Log
}

// New returns a service that reads through data, and counts its runs in log.
func New(data *entities.Service, log *usage.Log) *Service { return &Service{data, log} }

// Run is run_query.
func (s *Service) Run(ctx context.Context, agent entities.Agent, args *abi.RunQuery) (json.RawMessage, error) {
	if args.Name == "" {
		return s.list(ctx, agent, args)
	}
	var q *model.Query
	start := time.Now()
	result, err := entities.WithSchema(ctx, s.entities, agent, func(ctx context.Context, schema expr.Schema) (_ json.RawMessage, err error) {
		if q, err = find(schema, args.Name); err != nil {
			return nil, err
		}
		return s.run(ctx, agent, q, *args)
	})
	if q != nil {
		s.usage.Note(ctx, agent.Caller, usage.Query, q.Name, start)
	}
	return result, err
}

func (s *Service) run(ctx context.Context, agent entities.Agent, q *model.Query, args abi.RunQuery) (_ json.RawMessage, err error) {
	if args.Filter == "" { // which may have parameters of its own
		if err := checkDeclared(q, args.Params); err != nil {
			return nil, err
		}
	}
	if args.Params, err = Bind(q.Params, args.Params); err != nil {
		return nil, err
	}
	_, request, err := Request(&q.Selection, &args)
	switch request := request.(type) {
	case *abi.Search:
		return s.entities.Search(ctx, agent, request)
	case *abi.Aggregate:
		return s.entities.Aggregate(ctx, agent, request)
	}
	return nil, err
}

func checkDeclared(q *model.Query, given map[string]any) error {
	names := make([]string, len(q.Params))
	for i, p := range q.Params {
		names[i] = p.Name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			unknown := abi.Errorf(abi.CodeInvalid, "the query `%s` has no parameter `%.80s`", q.Name, name)
			return suggest.For(unknown.WithHint("it takes [%s]", strings.Join(names, ", ")), name, names)
		}
	}
	return nil
}

// find answers a query that needs what the caller cannot see as one that does not exist.
func find(schema expr.Schema, name string) (*model.Query, error) {
	for _, q := range schema.Model.Design.Queries {
		if strings.EqualFold(q.Name, name) && Fits(schema, &q.Selection, q.Params) == nil {
			return q, nil
		}
	}
	var names []string
	for _, q := range runnable(schema) {
		names = append(names, q.Name)
	}
	missing := abi.Errorf(abi.CodeNotFound, "no query `%.200s`", name).WithHint("run_query without a name lists those that you can run")
	return nil, suggest.For(missing, name, names)
}

// runnable returns the queries that fit a schema, in the order of their names.
func runnable(schema expr.Schema) []*model.Query {
	all := slices.DeleteFunc(slices.Clone(schema.Model.Design.Queries), func(q *model.Query) bool { return Fits(schema, &q.Selection, q.Params) != nil })
	slices.SortFunc(all, func(a, b *model.Query) int { return strings.Compare(a.Name, b.Name) })
	return all
}
