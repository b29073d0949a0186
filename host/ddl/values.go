package ddl

import (
	"context"
	"fmt"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// Values are converted in Go, by the rules of writing, so that both engines give
// the same result. That is done for each distinct value, a page at a time.

// valuesTable has each value of a column that is being changed: its number n,
// old, how many entities have it, and new. PostgreSQL holds the values as text.
const valuesTable = model.StatePrefix + "values"

const (
	convertedAtOnce = 512
	mostExamples    = 3
)

// tally counts the entities whose values meet one fate, and keeps a few of those values.
type tally struct {
	entities int64
	examples []string
}

func (t *tally) add(v value.Value, entities int64) {
	if t.entities += entities; len(t.examples) < mostExamples && v.Class != value.ClassBlob {
		t.examples = append(t.examples, fmt.Sprintf("'%.40s'", strings.ToValidUTF8(v.String(), "?")))
	}
}

func (t *tally) suchAs() string {
	if len(t.examples) == 0 {
		return ""
	}
	return " such as " + strings.Join(t.examples, ", ")
}

// convertValues fills [valuesTable] and converts the history. It returns how many entities are left with no value.
func (e *Editor) convertValues(ctx context.Context, a *alteration) (emptied int64, err error) {
	if err := e.run(ctx, listValues(e.tx.Dialect(), a.old)...); err != nil {
		return 0, err
	}
	c := e.converter(ctx, a)
	var fates [unfit + 1]tally
	for last, more := int64(0), true; more; last += convertedAtOnce {
		old := "old"
		if e.tx.Dialect() == store.Postgres && a.old.Type == (model.Type{Kind: model.Binary}) {
			old = "old::bytea"
		}
		read := e.statement("SELECT n, "+old+", uses FROM "+valuesTable+" WHERE n > $1 AND n <= $2 ORDER BY n", value.Integer(last), value.Integer(last+convertedAtOnce))
		page, err := rows(ctx, e.tx, read.SQL, read.Args...)
		if err != nil {
			return 0, err
		}
		var writes []store.Statement
		for _, row := range page {
			converted, fate := c.convert(row[1])
			if fates[fate].add(row[1], row[2].Int); converted.IsNull() {
				emptied += row[2].Int
			}
			if converted != row[1] && (e.tx.Dialect() == store.SQLite || converted.IsNull() || converted.Class == value.ClassBlob || value.Text(converted.String()) != row[1]) {
				writes = append(writes, e.statement("UPDATE "+valuesTable+" SET new = $2 WHERE n = $1", row[0], converted))
			}
		}
		if more = len(page) == convertedAtOnce; c.err == nil && len(writes) > 0 {
			a.converted, c.err = true, e.tx.Query(ctx, writes...)
		}
		if c.err != nil {
			return 0, c.err
		}
	}
	if err := e.judge(a, fates); err != nil {
		return 0, err
	}
	return emptied, e.convertHistory(ctx, a)
}

func listValues(dialect store.Dialect, p *model.Property) []string {
	const from = "SELECT row_number() OVER () AS n, old, uses, old AS new FROM (SELECT %s AS old, count(*) AS uses FROM %s WHERE %s IS NOT NULL GROUP BY 1 ORDER BY 1) found"
	if dialect == store.SQLite {
		return []string{
			"CREATE TABLE " + valuesTable + " (n INTEGER PRIMARY KEY, old UNIQUE, uses, new)",
			"INSERT INTO " + valuesTable + " " + fmt.Sprintf(from, p.Column+" COLLATE BINARY", p.Owner.Table, p.Column),
		}
	}
	return []string{
		"CREATE TEMPORARY TABLE " + valuesTable + " AS " + fmt.Sprintf(from, asText(p), p.Owner.Table, p.Column),
		"CREATE UNIQUE INDEX ON " + valuesTable + " (n)",
		"CREATE INDEX ON " + valuesTable + " USING hash (old)", // a B-tree takes no long texts
		"ANALYZE " + valuesTable,
	}
}

// judge reports what a conversion does, and refuses what it may not.
func (e *Editor) judge(a *alteration, fates [unfit + 1]tally) error {
	id, to := idOf(a.old), a.wanted.Design
	all := fates[exact].entities + fates[approximate].entities + fates[unfit].entities
	if all > 0 && (a.from.Type == model.FileType || to.Type == model.FileType) {
		return conflict("add another property", "%s has a value in %s, and files cannot be converted to or from anything", id, plural(all))
	}
	if a.converted || fates[approximate].entities+fates[unfit].entities > 0 {
		if err := checkUnbound(a.old); err != nil {
			return err
		}
	}
	if a.retyped || a.converted {
		e.affect(id, fates[exact].entities, "their values are kept, as %s", to.Type)
	}
	if err := e.lose(id, fates[approximate].entities, "values%s are rounded or cut", fates[approximate].suchAs()); err != nil {
		return err
	}
	why := "do not fit the type " + string(to.Type)
	switch to.Type {
	case model.ChoiceType:
		why = "are not among the choices"
	case model.ReferenceType:
		why = "lead to no " + to.References
	default:
	}
	return e.lose(id, fates[unfit].entities, "values%s %s, and are removed", fates[unfit].suchAs(), why)
}

// convertHistory keeps the history readable, and the changes in it undoable where their values convert exactly.
func (e *Editor) convertHistory(ctx context.Context, a *alteration) error {
	c := e.converter(ctx, a)
	c.exists = func(value.Value) bool { return true } // it may have been deleted since
	staysText := a.old.Type == a.wanted.Type && !a.from.Multilingual && a.old.Type.Kind == model.Text
	return entities.ConvertHistory(ctx, e.tx, a.old, func(recorded []entities.Recorded) error {
		var readings []store.Statement
		for i := range recorded {
			r := &recorded[i]
			converted, fate := c.convert(r.Value)
			if r.Inexact = fate != exact; r.Inexact && staysText {
				continue
			}
			// An undo compares with the value as PostgreSQL spells it.
			if r.Value = converted; e.tx.Dialect() == store.Postgres && !converted.IsNull() {
				readings = append(readings, store.Statement{SQL: "SELECT $1::" + a.wanted.Native, Args: []value.Value{converted},
					Row: func(row []value.Value) error { r.Value = row[0]; return nil }})
			}
		}
		if len(readings) == 0 {
			return nil
		}
		return e.tx.Query(ctx, readings...)
	})
}

func (e *Editor) converter(ctx context.Context, a *alteration) *converter {
	c := newConverter(e.tx.Dialect(), a.old, a.wanted)
	var key *model.Property
	if r := a.wanted.Reference; r != nil {
		key = r.Targets[0]
	} else if a.wanted.Items != nil {
		key = a.wanted.Items.Key[0]
	} else {
		return c
	}
	given := [...]string{store.SQLite: "?1", store.Postgres: "$1::" + a.wanted.Design.Column(store.Postgres, key).Native}[e.tx.Dialect()]
	sql := "SELECT 1 FROM " + key.Owner.Table + " WHERE " + key.Column + " = " + strings.TrimSuffix(given, "[]")
	c.exists = func(id value.Value) bool {
		if c.err != nil {
			return false
		}
		var found [][]value.Value
		found, c.err = rows(ctx, e.tx, sql, id)
		return len(found) > 0
	}
	return c
}
