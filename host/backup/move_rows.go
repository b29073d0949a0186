package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cellarer/host/database"
	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// movedAtOnce is how many rows go in a round trip, unless they pass [batchSize] before.
const movedAtOnce = 500

// stateTables are in an order in which each comes after those that it refers to.
var stateTables = []string{
	database.PolicyTable, model.StatePrefix + "design", model.StatePrefix + "design_changes", model.CountersTable, rights.SharesTable,
	database.ContentsTable, database.AttachmentsTable, database.ChangesTable, database.HistoryTable, database.ReceiptsTable,
}

// mover fills empty tables in PostgreSQL from their namesakes in SQLite.
type mover struct{ from, to store.Tx }

func (m mover) run(ctx context.Context, from, to *model.Model) (moved int64, _ error) {
	// Types may refer to one another in a circle, so the foreign keys are made again, and checked, at the end.
	var drop, add []store.Statement
	err := m.to.Query(ctx, store.Statement{
		SQL: "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'",
		Row: func(row []value.Value) error {
			drop = append(drop, store.Statement{SQL: "ALTER TABLE " + row[0].Text + " DROP CONSTRAINT " + row[1].Text})
			add = append(add, store.Statement{SQL: "ALTER TABLE " + row[0].Text + " ADD CONSTRAINT " + row[1].Text + " " + row[2].Text})
			return nil
		},
	})
	if err != nil {
		return 0, err
	}
	m.to.Later(drop...)
	for _, table := range stateTables {
		if err := m.state(ctx, table); err != nil {
			return 0, fmt.Errorf("%s: %w", table, err)
		}
	}
	// SQLite orders changes by their serial numbers, and PostgreSQL by positions.
	m.to.Later(store.Statement{SQL: "UPDATE " + database.ChangesTable + " SET position = serial"}, continueNumbers(database.ChangesTable, "serial", 0))
	for _, t := range from.Types {
		n, err := m.entities(ctx, t, to.Type(t.Name, nil))
		if moved += n; err != nil {
			return 0, fmt.Errorf("%s: %w", t.Name, err)
		}
	}
	return moved, m.to.Query(ctx, append(add, store.Statement{SQL: "ANALYZE"})...)
}

// continueNumbers has a column that numbers itself go on after its highest value, and after last.
func continueNumbers(table, column string, last int64) store.Statement {
	return store.Statement{
		SQL:  "SELECT setval(pg_get_serial_sequence($1, $2), greatest(max(" + store.Quote(column) + "), $3, 0) + 1, false) FROM " + table,
		Args: []value.Value{value.Text(table), value.Text(column), value.Integer(last)},
	}
}

func (m mover) state(ctx context.Context, table string) error {
	var columns, slots []string
	err := m.from.Query(ctx, store.Statement{SQL: "SELECT name FROM pragma_table_info(?1)", Args: []value.Value{value.Text(table)}, Row: func(row []value.Value) error {
		columns, slots = append(columns, store.Quote(row[0].Text)), append(slots, fmt.Sprint("$", len(slots)+1))
		return nil
	}})
	if err != nil {
		return err
	}
	list := strings.Join(columns, ", ")
	m.to.Later(store.Statement{SQL: "DELETE FROM " + table})
	_, err = m.pour(ctx, "SELECT "+list+" FROM "+table, table, "("+list+") OVERRIDING SYSTEM VALUE VALUES ("+strings.Join(slots, ", ")+")", nil)
	return err
}

// cast returns SQL that turns an argument, as SQLite holds it, into a property's type.
func cast(position int, p *model.Property) string {
	if p.Type.List {
		return fmt.Sprintf("CASE WHEN $%d::jsonb IS NOT NULL THEN ARRAY(SELECT jsonb_array_elements_text($%[1]d::jsonb))::%s END", position, p.Native)
	}
	return fmt.Sprintf("$%d::%s", position, p.Native)
}

func (m mover) entities(ctx context.Context, from, to *model.EntityType) (int64, error) {
	var (
		twins []*model.Property
		slots []string
	)
	for i, p := range from.Properties {
		twin := to.Property(p.Name, nil)
		if twin == nil {
			return 0, fmt.Errorf("the copy lacks `%s`", p.Name)
		}
		twins, slots = append(twins, twin), append(slots, cast(i+1, twin))
		if err := m.history(ctx, twin); err != nil {
			return 0, fmt.Errorf("the history of `%s`: %w", p.Name, err)
		}
	}
	insert := fmt.Sprintf("(%s) VALUES (%s) RETURNING %[1]s", model.ColumnList(twins), strings.Join(slots, ", "))
	n, err := m.pour(ctx, "SELECT "+model.ColumnList(from.Properties)+" FROM "+from.Table, to.Table, insert, func(had, has []value.Value) error {
		for i, p := range from.Properties {
			if had[i] == has[i] || p.Type.Kind == model.JSON || twins[i].Type.Kind == model.JSON {
				continue
			}
			if was, is := (expr.Format{Type: p.Type}).Append(nil, had[i]), (expr.Format{Type: twins[i].Type}).Append(nil, has[i]); !bytes.Equal(was, is) {
				return fmt.Errorf("PostgreSQL would hold `%s` as %.80s, not %.80s", p.Name, is, was)
			}
		}
		return nil
	})
	if err != nil || len(to.Key) != 1 || to.Key[0].Type.Kind != model.Integer {
		return n, err
	}
	// The id of a deleted entity is still in the history, and must not be given again.
	var last int64
	err = m.from.Query(ctx, store.Statement{SQL: "SELECT seq FROM sqlite_sequence WHERE name = ?1", Args: []value.Value{value.Text(from.Name)},
		Row: func(row []value.Value) error { last = row[0].Int; return nil }})
	if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause == store.CauseSchema {
		err = nil // no table has AUTOINCREMENT
	}
	m.to.Later(continueNumbers(to.Table, to.Key[0].Name, last))
	return n, err
}

// history respells a property's recorded values as PostgreSQL does, since an undo compares them with the row.
func (m mover) history(ctx context.Context, p *model.Property) error {
	if !p.Type.List && (p.Type.Kind == model.Text || p.Type.Kind == model.Integer) {
		return nil
	}
	return entities.ConvertHistory(ctx, m.to, p, func(recorded []entities.Recorded) error {
		readings := make([]store.Statement, len(recorded))
		for i := range recorded {
			readings[i] = store.Statement{SQL: "SELECT " + cast(1, p), Args: []value.Value{recorded[i].Value},
				Row: func(row []value.Value) error { recorded[i].Value = row[0]; return nil }}
		}
		return m.to.Query(ctx, readings...)
	})
}

// pour inserts each row of a query, has compare look at what the insert returns, and counts the table.
func (m mover) pour(ctx context.Context, query, table, insert string, compare func(had, has []value.Value) error) (read int64, _ error) {
	var (
		batch []store.Statement
		size  int
	)
	insert = "INSERT INTO " + table + " " + insert
	err := m.from.Query(ctx, store.Statement{SQL: query, Row: func(row []value.Value) error {
		had := slices.Clone(row)
		batch = append(batch, store.Statement{SQL: insert, Args: had, Row: func(has []value.Value) error { return compare(had, has) }})
		for _, cell := range had {
			size += len(cell.Text)
		}
		if read++; len(batch) < movedAtOnce && size < batchSize {
			return nil
		}
		err := m.to.Query(ctx, batch...)
		batch, size = nil, 0
		return err
	}})
	if err != nil {
		return 0, err
	}
	err = m.to.Query(ctx, append(batch, store.Statement{SQL: "SELECT count(*) FROM " + table, Row: func(row []value.Value) error {
		if row[0].Int != read {
			return fmt.Errorf("it has %d rows, but its copy %d", read, row[0].Int)
		}
		return nil
	}})...)
	return read, err
}
