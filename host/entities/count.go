package entities

import (
	"context"

	"cellarer/host/value"
)

// Count is the arguments of count_entities.
type Count struct {
	Type string `json:"type"`
	Most int    `json:"most"`
}

// Counted is the result of count_entities.
type Counted struct {
	Count int `json:"count"`
}

// Count is count_entities, which stops counting at a number. Skipping that
// many in a search would tell the same, but must find them in their order.
func (s *Service) Count(ctx context.Context, agent Agent, args *Count) (*Counted, error) {
	if args.Most < 1 {
		return nil, invalid("search_entities counts them all", "`most` must be 1 or more")
	}
	return run(ctx, s, agent, func(s *session) (*Counted, error) {
		row, err := s.from(args.Type, nil)
		if err != nil {
			return nil, err
		}
		q, counted := row.Query, &Counted{}
		statement := q.Statement("SELECT count(*) FROM (SELECT 1" + fromWhere(row, row.Readable()) + limitClause(q, args.Most, 0) + ") counted")
		statement.Row = func(cells []value.Value) error {
			counted.Count = int(cells[0].Int)
			return nil
		}
		if err := q.Err(); err != nil {
			return nil, err
		}
		return counted, s.read(ctx, statement)
	})
}
