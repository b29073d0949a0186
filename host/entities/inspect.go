package entities

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// found is a row as a writer sees it: whole, with what the caller may do to it.
type found struct {
	t     *model.EntityType
	image image
	// entity is the id as text.
	entity string
	// allowed says that the guard which it was inspected with admits it.
	allowed bool
	// sight says which properties the caller sees here; see [sightColumn].
	sight string
	// extra are the cells that were asked for besides.
	extra []value.Value
}

func (f *found) id() any { return idOf(f.t, f.entity) }

func (f *found) locator() image { return f.image.only(locatorOf(f.t)) }

// idOf returns the `_id` of the entity whose id has this text.
func idOf(t *model.EntityType, entity string) any {
	numbered := len(t.Key) == 1 && t.Key[0].Type.Kind.IsNumber() || len(t.Key) == 0 && t.RowID
	if text := (expr.Format{Type: model.Type{Kind: model.Integer}}).Append(nil, value.Text(entity)); numbered && text[0] != '"' {
		return json.Number(text)
	}
	return entity
}

// inspection returns the columns that [readFound] reads.
func (w *writer) inspection(row *expr.Row, allowed string, extra ...string) string {
	var columns []string
	for _, p := range storedProperties(row.Type) {
		columns = append(columns, row.Alias+"."+p.Column)
	}
	sight := "''"
	if w.dryRun {
		sight = sightColumn(row)
	}
	return strings.Join(append(append(columns, row.IDText(), allowed, sight), extra...), ", ")
}

func readFound(t *model.EntityType, cells []value.Value) *found {
	properties := storedProperties(t)
	f := &found{t: t, image: make(image, len(properties))}
	for i, p := range properties {
		f.image[i] = field{p, cells[i]}
	}
	cells = cells[len(properties):]
	f.entity, f.allowed, f.sight, f.extra = cells[0].Text, cells[1].Int == 1, cells[2].Text, slices.Clone(cells[3:])
	return f
}

// selection returns the SQL that locks the rows which meet where for an action, for [collect].
func (w *writer) selection(row *expr.Row, action rights.Actions, where, allowed string, limit int, extra ...string) string {
	q, order := row.Query, row.Query.Order()
	columns := w.inspection(row, allowed, extra...)
	order.ThenStable(row)
	// Only a deletion keeps others from making references to the row.
	lock := " FOR NO KEY UPDATE OF "
	if action == rights.Delete {
		lock = " FOR UPDATE OF "
	}
	return "SELECT " + columns + fromWhere(row, where) + order.Clause() + limitClause(q, limit, 0) + q.Pick("", lock+row.Alias)
}

// MaxHeld bounds the bytes of the rows that one change reads before it writes them.
const MaxHeld = 256 << 20

var errTooLarge = abi.Errorf(abi.CodeLimit, "the entities to change hold more than %d MB", MaxHeld>>20).WithHint("split the call into several")

// collect makes a selection add its rows to into.
func collect(selection store.Statement, t *model.EntityType, into *[]*found) store.Statement {
	held := 0
	selection.Row = func(cells []value.Value) error {
		f := readFound(t, cells)
		if held += f.image.size(); held > MaxHeld {
			return errTooLarge
		}
		*into = append(*into, f)
		return nil
	}
	return selection
}

// find runs a selection of the rows that the caller may read.
func (w *writer) find(ctx context.Context, row *expr.Row, action rights.Actions, where string, guard expr.Guard, limit int, extra ...string) (all []*found, err error) {
	statement, err := w.finding(row, action, where, guard, limit, extra...)
	if err == nil {
		err = w.flush(ctx, collect(statement, row.Type, &all))
	}
	return all, err
}

// finding returns the statement of [writer.find], for [collect].
func (w *writer) finding(row *expr.Row, action rights.Actions, where string, guard expr.Guard, limit int, extra ...string) (store.Statement, error) {
	statement := row.Query.Statement(w.selection(row, action, expr.All(where, row.Readable()), row.Meets(guard), limit, extra...))
	return statement, row.Query.Err()
}

// holds returns the condition that a table's row has these values in these
// properties, whatever the caller may see. bound gives SQL for each value.
func holds(alias string, properties []*model.Property, bound func(i int) string) string {
	conditions := make([]string, len(properties))
	for i, p := range properties {
		conditions[i] = "(" + alias + "." + p.Column + " = " + bound(i) + ")"
	}
	return expr.All(conditions...)
}

// located returns the condition that finds one row by its locator.
func located(t *model.EntityType, alias string, bound func(i int) string) string {
	if len(t.Locator) > 0 {
		conditions := make([]string, len(t.Locator))
		for i, p := range t.Locator {
			equals := " = "
			if t.RowID && !p.Required { // SQLite lets such a key be null
				equals = " IS "
			}
			conditions[i] = "(" + alias + "." + p.Column + equals + bound(i) + ")"
		}
		return expr.All(conditions...)
	}
	// Only PostgreSQL has such tables, and only cascades reach them. Of equal rows, any one will do.
	conditions := make([]string, len(t.Properties))
	for i, p := range t.Properties {
		conditions[i] = "k." + p.Column + "::text IS NOT DISTINCT FROM " + bound(i) + "::" + p.Native + "::text"
	}
	return "(" + alias + ".tableoid, " + alias + ".ctid) = (SELECT k.tableoid, k.ctid FROM " + t.Table + " k WHERE " + expr.All(conditions...) + " LIMIT 1)"
}

func binding(q *expr.Query, im image) func(int) string {
	return func(i int) string { return q.Bind(im[i].value) }
}
