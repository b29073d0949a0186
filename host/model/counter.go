package model

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"cellarer/host/store"
	"cellarer/host/value"
)

// CountersTable has, by the id of each counter, the last number that it gave out.
const CountersTable = StatePrefix + "counters"

var counterFormat = regexp.MustCompile(`^([^{}\x00]{0,40})\{(0{1,18})\}([^{}\x00]{0,40})$`)

// formatParts returns what stands before and after a counter's number, and its least digits.
func (d *PropertyDesign) formatParts() (before string, digits int, after string) {
	if parts := counterFormat.FindStringSubmatch(d.Format); parts != nil {
		return parts[1], len(parts[2]), parts[3]
	}
	return "", 1, ""
}

// Counted returns what a counter stores for a number.
func (d *PropertyDesign) Counted(n int64) value.Value {
	if d.Format == "" {
		return value.Integer(n)
	}
	before, digits, after := d.formatParts()
	return value.Text(fmt.Sprintf("%s%0*d%s", before, digits, n, after))
}

// Count returns the number in a counter's value, or 0 if that is not in its format.
func (d *PropertyDesign) Count(v value.Value) int64 {
	before, _, after := d.formatParts()
	n, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(v.String(), before), after), 10, 64)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// MoveCounter returns the statement that raises a counter to at least floor and
// then by step, and gives where it stands. Other writers of the counter wait for the transaction.
func (d *PropertyDesign) MoveCounter(dialect store.Dialect, floor, step int64, last *int64) store.Statement {
	sql := "INSERT INTO " + CountersTable + " AS c (property, last) VALUES ($1, CAST($2 AS BIGINT) + CAST($3 AS BIGINT))" +
		" ON CONFLICT (property) DO UPDATE SET last = CASE WHEN c.last > $2 THEN c.last ELSE $2 END + $3 RETURNING last"
	if dialect == store.SQLite {
		sql = strings.ReplaceAll(sql, "$", "?")
	}
	return store.Statement{SQL: sql, Args: []value.Value{value.Text(d.ID()), value.Integer(floor), value.Integer(step)},
		Row: func(cells []value.Value) error { *last = cells[0].Int; return nil }}
}

// StartCounter sets a counter past the numbers that its column holds, and
// numbers the entities that have none. table and the columns of its locator are as SQL spells them.
func (d *PropertyDesign) StartCounter(ctx context.Context, tx store.Querier, dialect store.Dialect, table string, locator []string) error {
	column := store.Quote(d.Name)
	var highest, blank, last int64
	err := tx.Query(ctx, store.Statement{SQL: "SELECT " + column + " FROM " + table, Row: func(cells []value.Value) error {
		if highest = max(highest, d.Count(cells[0])); cells[0].IsNull() {
			blank++
		}
		return nil
	}})
	if err == nil {
		err = tx.Query(ctx, d.MoveCounter(dialect, highest, blank, &last))
	}
	if err != nil || blank == 0 {
		return err
	}
	number, args := "cl_number", []value.Value(nil)
	if before, digits, after := d.formatParts(); d.Format != "" {
		number = fmt.Sprintf([...]string{"?1 || printf('%%0%dd', cl_number) || ?2", "$1::text || lpad(cl_number::text, greatest(%d, length(cl_number::text)), '0') || $2::text"}[dialect], digits)
		args = []value.Value{value.Text(before), value.Text(after)}
	}
	var keys, matches []string
	for i, part := range locator {
		keys, matches = append(keys, fmt.Sprintf("%s AS cl_key%d", part, i)), append(matches, fmt.Sprintf("cl_row.%s = cl_key%d", part, i))
	}
	return tx.Query(ctx, store.Statement{Args: args, SQL: fmt.Sprintf(
		"UPDATE %[1]s AS cl_row SET %[2]s = %[3]s FROM (SELECT %[4]s, %[5]d + row_number() OVER (ORDER BY %[6]s) AS cl_number FROM %[1]s WHERE %[2]s IS NULL) cl_numbers WHERE %[7]s",
		table, column, number, strings.Join(keys, ", "), last-blank, strings.Join(locator, ", "), strings.Join(matches, " AND "))})
}
