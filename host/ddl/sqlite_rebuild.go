package ddl

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// copyTable holds a table's rows while it is made anew. SQLite's manual renames a
// new table into the old one's place instead, but a renaming fails on any broken
// view in the file, and on a check that names its own table.
const copyTable = model.StatePrefix + "copy"

// object is an index or a trigger.
type object struct{ kind, name, sql string }

// copied is a column, and SQL for its value in a row of [copyTable].
type copied struct{ name, value string }

// rebuild drops a table and makes it again under the same name, so that views and
// references to it hold. Its fields are edited between its beginning and its finish.
type rebuild struct {
	sqlite

	t          *model.EntityType
	text       *tableText
	columns    []copied
	belongings []object
	// sources are the columns of the old table, in the order of [copyTable]'s.
	sources []string
}

func (s sqlite) belongings(ctx context.Context, t *model.EntityType) (all []object, err error) {
	found, err := rows(ctx, s.tx, "SELECT type, name, sql FROM sqlite_schema WHERE tbl_name = ?1 COLLATE NOCASE AND sql IS NOT NULL ORDER BY type <> 'table', rowid", value.Text(t.Name))
	for _, row := range found {
		all = append(all, object{row[0].Text, row[1].Text, row[2].Text})
	}
	return all, err
}

// beginRebuild reads the table from the source, as the model may lack what this transaction has added.
func (s sqlite) beginRebuild(ctx context.Context, t *model.EntityType) (*rebuild, error) {
	belongings, err := s.belongings(ctx, t)
	if err != nil {
		return nil, err
	}
	if len(belongings) == 0 {
		return nil, errNoColumns
	}
	r := &rebuild{sqlite: s, t: t, belongings: belongings[1:]}
	if r.text, err = parseTable(belongings[0].sql); err != nil {
		return nil, err
	}
	stored, err := texts(ctx, s.tx, "SELECT name FROM pragma_table_xinfo(?1) WHERE hidden = 0 ORDER BY cid", value.Text(t.Name))
	for _, name := range stored {
		r.sources = append(r.sources, store.Quote(name))
	}
	keyIsRowID := slices.ContainsFunc(t.Indexes, func(index *model.Index) bool { return index.Name == "" })
	if !keyIsRowID && !slices.ContainsFunc(tokenize(r.text.tail), func(t token) bool { return t.is("WITHOUT") }) {
		aliases := slices.DeleteFunc([]string{model.RowID, "rowid", "oid"}, func(alias string) bool { return r.text.column(alias) != nil })
		r.sources = append(r.sources, aliases[:min(len(aliases), 1)]...)
	}
	for i, source := range r.sources {
		r.columns = append(r.columns, copied{source, "c" + strconv.Itoa(i)})
	}
	return r, err
}

func (r *rebuild) finish(ctx context.Context) error {
	records, err := r.records(ctx)
	if err != nil {
		return err
	}
	var copies, names, values []string
	for i := range r.sources {
		copies = append(copies, "c"+strconv.Itoa(i)) // with no type, so that no value is changed
	}
	for _, c := range r.columns {
		names, values = append(names, c.name), append(values, c.value)
	}
	statements := []string{
		fmt.Sprintf("CREATE TABLE %s (%s)", copyTable, strings.Join(copies, ", ")),
		fmt.Sprintf("INSERT INTO %s SELECT %s FROM %s", copyTable, strings.Join(r.sources, ", "), r.t.Table),
		"DROP TABLE " + r.t.Table,
		r.text.String(),
		// OR ABORT overrules an ON CONFLICT clause that would skip or replace a row.
		fmt.Sprintf("INSERT OR ABORT INTO %s (%s) SELECT %s FROM %s", r.t.Table, strings.Join(names, ", "), strings.Join(values, ", "), copyTable),
		"DROP TABLE " + copyTable,
	}
	for _, o := range r.belongings {
		statements = append(statements, o.sql)
	}
	return r.exec(ctx, append(statements, records...)...)
}

// records returns the statements that bring back what SQLite's own tables say of
// the table: the highest key that it has given out, and the planner's statistics.
func (r *rebuild) records(ctx context.Context) (statements []string, err error) {
	present, err := texts(ctx, r.tx, "SELECT name FROM sqlite_schema WHERE name IN ('sqlite_sequence', 'sqlite_stat1')")
	name := quoteText(r.t.Name)
	if err == nil && slices.Contains(present, "sqlite_sequence") {
		var highest []string
		highest, err = texts(ctx, r.tx, "SELECT quote(seq) FROM sqlite_sequence WHERE name = ?1", value.Text(r.t.Name))
		for _, seq := range highest {
			statements = append(statements, "DELETE FROM sqlite_sequence WHERE name = "+name, "INSERT INTO sqlite_sequence (name, seq) VALUES ("+name+", "+seq+")")
		}
	}
	if err == nil && slices.Contains(present, "sqlite_stat1") {
		var analyzed []string
		if analyzed, err = texts(ctx, r.tx, "SELECT tbl FROM sqlite_stat1 WHERE tbl = ?1", value.Text(r.t.Name)); len(analyzed) > 0 {
			statements = append(statements, "ANALYZE main."+r.t.Table)
		}
	}
	return statements, err
}
