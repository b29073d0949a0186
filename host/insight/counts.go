package insight

import (
	"context"
	"errors"
	"time"

	"cellarer/host/database"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// viewPatience is how long all views together may take. One can be any query, and must not cost the tables their answer.
const viewPatience = 5 * time.Second

// Count is the number of a type's entities.
type Count struct {
	Type string `json:"type"`
	// Count is null for a view that failed or took too long.
	Count *int64 `json:"count"`
}

func count(ctx context.Context, snapshot *database.Snapshot, types []*model.EntityType) ([]Count, error) {
	counts, tables := make([]Count, len(types)), snapshot.Guard()
	var views []store.Statement
	for i, t := range types {
		counts[i].Type = t.Name
		statement := store.Statement{SQL: "SELECT count(*) FROM " + t.Table, Row: func(row []value.Value) error {
			counts[i].Count = new(row[0].Int)
			return nil
		}}
		if t.View {
			views = append(views, statement)
		} else {
			tables = append(tables, statement)
		}
	}
	if err := snapshot.Source.Query(ctx, tables...); err != nil {
		return nil, err
	}
	patience, cancel := context.WithTimeout(ctx, viewPatience)
	defer cancel()
	for _, view := range views {
		if err := snapshot.Source.Query(patience, view); err != nil && patience.Err() == nil && !errors.As(err, new(*store.Fault)) {
			return nil, err
		}
	}
	return counts, ctx.Err()
}
