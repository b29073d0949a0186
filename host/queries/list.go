package queries

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// listRoom leaves room in a result for what follows its list.
const listRoom = entities.MaxResult - 200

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
	all := slices.DeleteFunc(runnable(schema), func(q *model.Query) bool { return !hasWords(describe(q), args.Query) })
	list, size := abi.Queries{Queries: []abi.SavedQuery{}}, 0
	for i, q := range all[min(args.Skip, len(all)):] {
		described := describe(q)
		encoded, err := json.Marshal(described)
		if err != nil {
			return nil, err
		}
		size += len(encoded) + 1
		if full := size > listRoom && i > 0; full || args.Limit != nil && i == *args.Limit {
			list.Truncated, list.NextSkip = true, args.Skip+i
			break
		}
		list.Queries = append(list.Queries, described)
	}
	return json.Marshal(list)
}

// hasWords reports whether each of the words begins one in what is said of a query.
func hasWords(q abi.SavedQuery, words string) bool {
	have := value.Words(q.Name + " " + q.Label + " " + q.Description + " " + q.EntityType)
	return !slices.ContainsFunc(value.Words(words), func(wanted string) bool {
		return !slices.ContainsFunc(have, func(word string) bool { return strings.HasPrefix(word, wanted) })
	})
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
