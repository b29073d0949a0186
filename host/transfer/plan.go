package transfer

import (
	"context"
	"iter"
	"slices"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/transfer/sheet"
	"cellarer/sdk/abi"
)

// plan is a file that is known to be readable in exactly one way.
type plan struct {
	*table
	key []string
	// assigned is the column of a key that the database gives out where a cell is empty, or -1.
	assigned int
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
	assigned := slices.IndexFunc(t.columns, func(c *column) bool {
		return c.isNewKey() || existing != nil && len(existing.Key) == 1 && existing.Key[0].Name == c.property
	})
	return &plan{t, key, assigned}, err
}

// values is the second reading. Rows that wait for the database to give them a
// key come last, in a third: earlier, one could be given the key of a later row,
// which would then overwrite it.
func (p *plan) values(ctx context.Context) iter.Seq2[entities.Row, error] {
	return func(yield func(entities.Row, error) bool) {
		keys := newRepeats(p.properties(), p.key)
		for _, waiting := range p.turns() {
			for row, err := range p.rows(ctx, "writing") {
				var values []any
				if err == nil {
					values, err = p.convert(row)
				}
				if err != nil {
					yield(entities.Row{}, err)
					return
				}
				if values == nil || p.assigned >= 0 && (values[p.assigned] == nil) != waiting {
					continue
				}
				keys.add(row.Number, values)
				if !yield(entities.Row{Number: row.Number, Values: values}, nil) {
					return
				}
			}
		}
		if err := keys.check(); err != nil {
			yield(entities.Row{}, err)
		}
	}
}

// turns says, for each reading that writes, whether it takes the rows that wait for a key.
func (p *plan) turns() []bool {
	if p.assigned >= 0 {
		if c := p.columns[p.assigned]; c.filled-c.missing < p.size {
			return []bool{false, true}
		}
	}
	return []bool{false}
}

// convert returns nil for a row without any value.
func (p *plan) convert(row sheet.Row) (values []any, err error) {
	values = make([]any, len(p.columns))
	for i, c := range p.columns {
		if values[i], err = c.convert(sighting{row.Number, row.Cell(c.index)}); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(values, func(value any) bool { return value != nil }) {
		return nil, nil
	}
	return values, nil
}
