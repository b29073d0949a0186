package textindex

import (
	"fmt"
	"strconv"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// FTS5's own tokenizers cut and fold words otherwise than a search does, so they
// would miss some. The index therefore holds words as cl_words gives them. Other
// programs lack that function, so the triggers only mark an entity's entry as
// stale. A stale entry is a candidate for every search, until it is caught up.

// firstFill is how many entities are indexed in the transaction that makes the
// index. It fits in a call's time; the rest are caught up later.
const firstFill = 1_500_000

// sqliteEvents are those that have a trigger, with the rows whose entries they make stale.
var sqliteEvents = []struct {
	name string
	rows []string
}{{"INSERT", []string{"NEW"}}, {"UPDATE", []string{"OLD", "NEW"}}, {"DELETE", []string{"OLD"}}}

// entries is the table that numbers a type's keys. A rowid would not do: VACUUM may change it.
func entries(t *model.EntityType) string { return Name(t) + "_entries" }

// keyOf lists the key's columns in a row of the type, and entryKey in one of its entries.
func keyOf(t *model.EntityType, row string) string {
	return list(t.Key, func(_ int, p *model.Property) string { return row + "." + p.Column })
}

func entryKey(t *model.EntityType, qualifier string) string {
	return list(t.Key, func(i int, _ *model.Property) string { return qualifier + "k" + strconv.Itoa(i) })
}

func list(properties []*model.Property, spell func(int, *model.Property) string) string {
	items := make([]string, len(properties))
	for i, p := range properties {
		items[i] = spell(i, p)
	}
	return strings.Join(items, ", ")
}

func createWords(t *model.EntityType) string {
	return "CREATE VIRTUAL TABLE " + Name(t) + " USING fts5(words, tokenize = ascii, detail = none, content = '', contentless_delete = 1)"
}

// stillFits is false if the index has been made anew for other properties, which a model does not know.
const stillFits = "EXISTS (SELECT 1 FROM sqlite_schema WHERE name = ?1 AND instr(sql, ?2))"

func fitArguments(m *model.Model, t *model.EntityType) []value.Value {
	return []value.Value{value.Text(Name(t) + "_INSERT"), value.Text(Signature(m, t))}
}

func createSQLite(m *model.Model, t *model.EntityType) []string {
	name, entries, key := Name(t), entries(t), entryKey(t, "")
	statements := []string{
		createWords(t),
		fmt.Sprintf("CREATE TABLE %s (id INTEGER PRIMARY KEY, stale INTEGER, %s)", entries, key),
	}
	row, words := sqliteWords(m, t)
	first := fmt.Sprintf("row_number() OVER () > %d", firstFill)
	statements = append(statements,
		fmt.Sprintf("INSERT INTO %s (stale, %s) SELECT nullif(%s, 0), %s FROM %s", entries, key, first, keyOf(t, row.Alias), row.Tables()),
		fmt.Sprintf("CREATE UNIQUE INDEX %s_key ON %s (%s)", name, entries, key),
		fmt.Sprintf("CREATE INDEX %s_stale ON %s (stale) WHERE stale = 1", name, entries),
		fill(row, words, "e.stale IS NULL"))
	for _, event := range sqliteEvents {
		var body strings.Builder
		for _, changed := range event.rows {
			fmt.Fprintf(&body, "INSERT INTO %s (stale, %s) VALUES (1, %s) ON CONFLICT (%[2]s) DO UPDATE SET stale = 1; ", entries, key, keyOf(t, changed))
		}
		statements = append(statements, fmt.Sprintf("CREATE TRIGGER %s_%s AFTER %[2]s ON %s %s BEGIN /* %s */ %sEND",
			name, event.name, t.Table, whenChanged(t, event.name), Signature(m, t), &body))
	}
	return statements
}

// whenChanged spares an update that leaves the key and the texts alone. UPDATE OF would miss generated columns.
func whenChanged(t *model.EntityType, event string) string {
	if event != "UPDATE" {
		return ""
	}
	var changes []string
	for _, properties := range [][]*model.Property{t.Key, Properties(t)} {
		for _, p := range properties {
			changes = append(changes, fmt.Sprintf("(OLD.%s IS NOT NEW.%[1]s COLLATE BINARY)", p.Column))
		}
	}
	return "WHEN " + expr.Any(changes...)
}

func dropSQLite(t *model.EntityType) (statements []string) {
	for _, event := range sqliteEvents {
		statements = append(statements, "DROP TRIGGER IF EXISTS "+Name(t)+"_"+event.name)
	}
	return append(statements, "DROP TABLE IF EXISTS "+Name(t), "DROP TABLE IF EXISTS "+entries(t))
}

// sqliteWords returns SQL for the words of the row that it gives.
func sqliteWords(m *model.Model, t *model.EntityType) (*expr.Row, string) {
	row, texts := texts(m, t)
	return row, "cl_words(" + joined(texts) + ")"
}

// fill indexes the entities whose entries, as e, meet a condition.
func fill(row *expr.Row, words, condition string) string {
	t := row.Type
	return fmt.Sprintf("INSERT INTO %s (rowid, words) SELECT e.id, %s FROM %s e CROSS JOIN %s ON (%s) = (%s) WHERE %s",
		Name(t), words, entries(t), row.Tables(), keyOf(t, row.Alias), entryKey(t, "e."), condition)
}

// catchUp returns the statements that bring the stale entries up to date, as far as the
// one numbered last, and remove those whose entity is gone.
func catchUp(m *model.Model, t *model.EntityType, last int64) []store.Statement {
	row, words := sqliteWords(m, t)
	some := fmt.Sprintf("stale = 1 AND id <= %d", last)
	gone := fmt.Sprintf("NOT EXISTS (SELECT 1 FROM %s WHERE (%s) = (%s))", row.Tables(), keyOf(t, row.Alias), entryKey(t, entries(t)+"."))
	return []store.Statement{
		{SQL: "DELETE FROM " + Name(t) + " WHERE rowid IN (SELECT id FROM " + entries(t) + " WHERE " + some + ")"},
		{SQL: "DELETE FROM " + entries(t) + " WHERE " + some + " AND " + gone},
		{SQL: fill(row, words, "e.id IN (SELECT id FROM "+entries(t)+" WHERE "+some+")")},
		{SQL: "UPDATE " + entries(t) + " SET stale = NULL WHERE " + some},
	}
}

// sqliteCandidates returns SQL that lists the entries which may have the words.
func sqliteCandidates(q *expr.Query, t *model.EntityType, words []string) string {
	match := q.Text(`"` + strings.Join(words, `"* "`) + `"*`)
	return fmt.Sprintf("SELECT id FROM %s WHERE stale = 1 UNION ALL SELECT rowid FROM %s WHERE %[2]s MATCH %s", entries(t), Name(t), match)
}

func sqliteCondition(row *expr.Row, candidates string) string {
	t := row.Type
	ways := []string{fmt.Sprintf("((%s) IN (SELECT %s FROM %s WHERE id IN (%s)))", keyOf(t, row.Alias), entryKey(t, ""), entries(t), candidates)}
	for _, p := range t.Key {
		if !p.Required { // SQLite lets such a key be null, and no entry can name that
			ways = append(ways, "("+row.Alias+"."+p.Column+" IS NULL)")
		}
	}
	return expr.Any(ways...)
}
