package entities

import (
	"time"

	"cellarer/host/expr"
	"cellarer/sdk/abi"
)

// CheckSearch returns what search_entities would say against its arguments, without reading anything.
func CheckSearch(schema expr.Schema, args *abi.Search) error {
	return check(schema, args.Type, args.Params, args.Limit, func(row *expr.Row) {
		matching(row, args.Query, args.Filter)
		sorted(row, project(row, args.Props), args.Sort)
	})
}

// CheckAggregate is [CheckSearch] for aggregate_entities.
func CheckAggregate(schema expr.Schema, args *abi.Aggregate) error {
	return check(schema, args.Type, args.Params, args.Limit, func(row *expr.Row) {
		matching(row, args.Query, args.Filter)
		groupRows(row, args)
	})
}

func check(schema expr.Schema, typeName string, params map[string]any, limit *int, compile func(*expr.Row)) error {
	if _, err := limitOf(limit, defaultLimit, 0); err != nil {
		return err
	}
	t, missing := schema.Type(typeName)
	if missing != nil {
		return missing
	}
	q := expr.NewQuery(schema.Model, expr.Context{Params: params, Now: time.Unix(0, 0)})
	compile(q.From(schema.Sight, t))
	return q.Err()
}
