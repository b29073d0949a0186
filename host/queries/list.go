package queries

import (
	"context"
	"encoding/json"

	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

func (s *Service) list(ctx context.Context, agent entities.Agent, args *abi.RunQuery) (json.RawMessage, error) {
	switch {
	case len(args.Params)+len(args.Sort) > 0 || args.Filter != "" || args.Cursor != "":
		return nil, abi.Errorf(abi.CodeInvalid, "the query's `name` is missing").WithHint("to list the queries, give no params, filter, sort or cursor")
	case args.Skip < 0 || args.Limit != nil && *args.Limit < 0:
		return nil, abi.Errorf(abi.CodeInvalid, "limit and skip cannot be negative")
	}
	schema, err := s.entities.CurrentSchema(ctx, agent)
	if err != nil {
		return nil, err
	}
	var all []abi.SavedQuery
	words := value.Words(args.Query)
	for _, q := range runnable(schema) {
		if said := describe(q); value.HasWords(said.Name+" "+said.Label+" "+said.Description+" "+said.EntityType, words) {
			all = append(all, said)
		}
	}
	page, nextSkip := entities.PageOf(all, args.Skip)
	list := abi.Queries{Queries: page, Truncated: nextSkip > 0, NextSkip: nextSkip}
	if limit := args.Limit; limit != nil && *limit < len(page) {
		list = abi.Queries{Queries: page[:*limit], Truncated: true, NextSkip: args.Skip + *limit}
	}
	return exactjson.Encode(list), nil
}

func describe(q *model.Query) abi.SavedQuery {
	text := func(l model.Label) string { return l.In(model.DefaultLanguage, "") }
	described := abi.SavedQuery{
		Name: q.Name, Label: text(q.Label), Description: text(q.Description), EntityType: q.EntityType, Returns: "entities", Params: []abi.QueryParameter{},
	}
	if q.Aggregates() {
		described.Returns = "rows"
	}
	for _, p := range q.Params {
		described.Params = append(described.Params, abi.QueryParameter{Name: p.Name, Type: p.Type, Label: text(p.Label), Required: p.Required, Default: p.Default})
	}
	return described
}
