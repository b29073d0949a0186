package expr_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/value"
)

const shopSchema = `
	CREATE TABLE customer (id integer PRIMARY KEY, name text, country text, token uuid);
	CREATE TABLE invoice (id integer PRIMARY KEY, customer_id integer REFERENCES customer, total numeric(10,2), weight float,
		issued timestamp, due date, paid boolean, extra json, "unit price" numeric, credits integer REFERENCES invoice);
	CREATE TABLE transfer (id integer PRIMARY KEY, payer integer REFERENCES customer, payee integer REFERENCES customer);
	INSERT INTO customer VALUES (1, 'Ann', 'Norway', NULL);
	INSERT INTO invoice VALUES (1, 1, 9.99, 0.5, '2021-01-31 10:00:00', '2021-02-28', true, '{"a": 1}', 2.5, 1)`

// database is a source with its model, read with no rights applied.
type database struct {
	store.Source

	model  *model.Model
	params map[string]any
}

func open(tb testing.TB, engine storetest.Engine, scripts ...string) *database {
	tb.Helper()
	source, err := store.Open(tb.Context(), engine.New(tb, scripts...), false)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = source.Close() })
	m, err := model.Read(tb.Context(), source, nil, func(*model.Property) bool { return true })
	if err != nil {
		tb.Fatal(err)
	}
	return &database{source, m, map[string]any{"min": json.Number("5"), "list": []any{json.Number("1"), nil}, "object": map[string]any{}}}
}

func (d *database) from(typeName string) *expr.Row {
	user := func(key string) (string, bool) { return "ann", key == "name" }
	q := expr.NewQuery(d.model, expr.Context{Params: d.params, User: user, Now: time.Date(2021, 3, 1, 9, 30, 0, 0, time.UTC)})
	return q.From(expr.Everything{}, d.model.Type(typeName, nil))
}

// statement selects the ids of the entities that pass a filter.
func (d *database) statement(typeName, filter string) (store.Statement, error) {
	row := d.from(typeName)
	q := row.Query
	where := row.Filter(q.Parse(expr.Parse, "filter", filter))
	return q.Statement("SELECT " + row.ID().SQL() + " FROM " + row.Tables() + " WHERE " + where), q.Err()
}

// column runs a statement and returns its last column.
func (d *database) column(statement store.Statement) (cells []string, err error) {
	statement.Row = func(row []value.Value) error {
		cells = append(cells, row[len(row)-1].String())
		return nil
	}
	err = d.Query(context.Background(), statement)
	return cells, err
}

func (d *database) ids(typeName, filter string) ([]string, error) {
	statement, err := d.statement(typeName, filter)
	if err != nil {
		return nil, err
	}
	statement.SQL += " ORDER BY 1"
	return d.column(statement)
}
