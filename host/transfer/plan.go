package transfer

import (
	"context"
	"iter"
	"slices"

	"cellarer/host/model"
	"cellarer/host/transfer/sheet"
	"cellarer/sdk/abi"
)

// plan is a file that is known to be readable in exactly one way.
type plan struct {
	*table
	key []string
}

// newPlan reads a file once, for an existing type or, with nil, a new one.
func newPlan(ctx context.Context, file *sheet.File, options *Options, existing *model.EntityType) (*plan, error) {
	t, err := newTable(file, options)
	if err != nil {
		return nil, err
	}
	for _, c := range t.columns {
		c.isNew = existing == nil
	}
	if existing != nil {
		if err := t.match(existing); err != nil {
			return nil, err
		}
	}
	if err := t.survey(ctx); err != nil {
		return nil, err
	}
	if len(t.columns) == 0 {
		return nil, abi.Errorf(abi.CodeInvalid, "no column is left to import").WithHint("leave out fewer with --map")
	}
	if existing != nil {
		if err := t.checkMatched(existing); err != nil {
			return nil, err
		}
	}
	if err := t.checkDistinct(); err != nil {
		return nil, err
	}
	if err := t.settle(); err != nil {
		return nil, err
	}
	key, err := t.key(existing)
	return &plan{t, key}, err
}

type Row struct {
	Number int
	Values []any
}

// values is the second reading. It leaves out rows without any value.
func (p *plan) values(ctx context.Context) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		keys := newRepeats(p.properties(), p.key)
		for row, err := range p.rows(ctx, "writing") {
			values := make([]any, len(p.columns))
			for i := 0; i < len(values) && err == nil; i++ {
				values[i], err = p.columns[i].convert(sighting{row.Number, row.Cell(p.columns[i].index)})
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			if !slices.ContainsFunc(values, func(value any) bool { return value != nil }) {
				continue
			}
			keys.add(row.Number, values)
			if !yield(Row{Number: row.Number, Values: values}, nil) {
				return
			}
		}
		if err := keys.check(); err != nil {
			yield(Row{}, err)
		}
	}
}
