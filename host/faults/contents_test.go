package faults

import (
	"database/sql"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cellarer/host/store"
)

// column returns a query's rows, read past the server, each as one text.
func (s *shop) column(query string) []string {
	s.t.Helper()
	return s.rowsOf(s.direct, query)
}

func (s *shop) rowsOf(db *sql.DB, query string) (texts []string) {
	s.t.Helper()
	rows, err := db.QueryContext(s.t.Context(), query)
	check(s.t, err)
	defer rows.Close()
	names, err := rows.Columns()
	check(s.t, err)
	for rows.Next() {
		cells, into := make([]any, len(names)), make([]any, len(names))
		for i := range cells {
			into[i] = &cells[i]
		}
		check(s.t, rows.Scan(into...))
		texts = append(texts, strings.TrimSuffix(fmt.Sprintln(cells...), "\n"))
	}
	check(s.t, rows.Err())
	return texts
}

// contents are the rows of every table of a source, its state included, and its schema.
type contents map[string][]string

func (s *shop) contents() contents {
	s.t.Helper()
	all := contents{}
	if s.proxy == nil {
		s.direct.SetMaxIdleConns(1)
		defer s.direct.SetMaxIdleConns(0)
		all["schema"] = s.column("SELECT name, sql FROM sqlite_schema")
		for _, table := range s.column("SELECT name FROM sqlite_schema WHERE type = 'table'") {
			all[table] = s.column("SELECT * FROM " + store.Quote(table))
		}
		return all
	}
	whole := s.column(`SELECT string_agg(format('SELECT %L, whole::text FROM %I whole UNION ALL ', relname, relname), '' ORDER BY relname)
		FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'`)[0]
	for _, row := range s.column(whole + `SELECT 'schema', (relname, attname, atttypid)::text FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		WHERE relnamespace = 'public'::regnamespace AND attnum > 0 AND NOT attisdropped`) {
		table, cells, _ := strings.Cut(row, " ")
		all[table] = append(all[table], cells)
	}
	return all
}

var digits = regexp.MustCompile(`\d+`)

// since counts the rows that each table has gained and lost. It is empty if nothing has changed.
func (after contents) since(before contents) string {
	tables := maps.Clone(after)
	maps.Copy(tables, before)
	var changes []string
	for table := range tables {
		if gained, lost := missing(after[table], before[table]), missing(before[table], after[table]); gained+lost > 0 {
			changes = append(changes, fmt.Sprintf("%s +%d -%d", digits.ReplaceAllString(table, ""), gained, lost))
		}
	}
	slices.Sort(changes)
	return strings.Join(changes, ", ")
}

func missing(rows, among []string) (count int) {
	for _, row := range rows {
		if !slices.Contains(among, row) {
			count++
		}
	}
	return count
}
