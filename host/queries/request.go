package queries

import (
	"cmp"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// Request returns the operation that runs a selection, and its arguments: an
// [*abi.Search] or an [*abi.Aggregate]. more narrows, sorts and pages it.
func Request(s *model.Selection, more *abi.RunQuery) (operation string, args any, err error) {
	if strings.TrimSpace(more.Filter) != "" {
		if _, err := expr.Parse("filter", more.Filter); err != nil {
			return "", nil, err
		}
	}
	filter, sort, limit := expr.Both(more.Filter, s.Filter), s.Sort, cmp.Or(more.Limit, s.Limit)
	if len(more.Sort) > 0 {
		sort = more.Sort
	}
	switch {
	case !s.Aggregates():
		return "search_entities", &abi.Search{
			Type: s.EntityType, Query: more.Query, Filter: filter, Params: more.Params, Props: s.Props,
			Sort: sort, Limit: limit, Skip: more.Skip, Cursor: more.Cursor, Count: more.Count,
		}, nil
	case more.Cursor != "":
		return "", nil, abi.Errorf(abi.CodeInvalid, "a query that gives groups takes no cursor").WithHint("read on with skip")
	}
	return "aggregate_entities", &abi.Aggregate{
		Type: s.EntityType, Query: more.Query, Filter: filter, Params: more.Params,
		GroupBy: s.GroupBy, Measures: s.Measures, Having: s.Having, Sort: sort, Limit: limit, Skip: more.Skip,
	}, nil
}
