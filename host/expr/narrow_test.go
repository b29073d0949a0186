package expr_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cellarer/host/store/storetest"
)

// Each type is declared in the ways that give it a different affinity.
var narrowedColumns = map[string]string{
	"stamp": "DATETIME", "stamp_text": "DATETIME TEXT", "day": "DATE", "day_blob": "DATE BLOB",
	"whole": "INTEGER", "fraction": "REAL", "price": "DECIMAL(10,2)", "rate": "NUMERIC", "token": "UUID", "token_text": "UUID TEXT",
}

func narrowedTable(rows string) string {
	script := "CREATE TABLE t (id INTEGER PRIMARY KEY"
	var names, indexes []string
	for name, declared := range narrowedColumns {
		script += ", " + name + " " + declared
		names, indexes = append(names, name), append(indexes, fmt.Sprintf("CREATE INDEX by_%[1]s ON t (%[1]s)", name))
	}
	return script + "); " + strings.ReplaceAll(rows, "COLUMNS", strings.Join(names, ", ")) + "; " + strings.Join(indexes, "; ")
}

var (
	edgeDays = []string{"0001-01-02", "1899-12-31", "1900-01-01", "1999-12-31", "2000-01-02", "2020-02-20", "2020-12-31", "2021-01-01", "2021-01-19",
		"2021-02-02", "2021-09-30", "2021-10-01", "2021-12-02", "2022-01-21", "2099-12-31", "2100-01-01", "9999-12-30"}
	edgeNumbers = []string{"0", "1", "-1", "5", "0.1", "2.675", "2.68", "2.67", "-0.005", "0.30000000000000004", "0.3", "1e15", "9007199254740993", "20210101"}
	edgeUUIDs   = []string{"0a1b2c3d-0000-4000-8000-00000000abcd", "12345678-1234-1234-1234-123456789012", "12345678-1234-1234-1234-123456789013"}
)

// dirtyCells returns SQL for every spelling of the values at the edges.
func dirtyCells() []string {
	cells := []string{"NULL", "''", "'n/a'", "x''", "x'31'", "9e999", "-9e999"}
	texts := slices.Clone(edgeNumbers)
	for _, day := range edgeDays {
		t, _ := time.Parse(time.DateOnly, day)
		cells = append(cells, fmt.Sprint(t.Unix()), fmt.Sprint(t.UnixMilli()), fmt.Sprint(float64(t.Unix())/86400+2440587.5), t.Format("20060102"))
		for _, layout := range []string{"2006-01-02", "2006-1-2", "2006-1-02", "2006/01/02", "2006.1.2", "2.1.2006", "02.01.2006", "2. 1. 2006", "2 Jan 2006", "2  January 2006",
			"2-Jan-2006", "Jan 2, 2006", "Mon, 2 Jan 2006", "2/1/2006", "1/2/2006", "01-02-2006"} {
			texts = append(texts, t.Format(layout), t.Format(layout)+" 23:59:59-15:00", t.Format(layout)+" 0:00+15")
		}
	}
	for _, id := range edgeUUIDs {
		bare := strings.ReplaceAll(id, "-", "")
		cells = append(cells, "x'"+bare+"'", "CAST('"+id+"' AS BLOB)")
		texts = append(texts, id, bare, strings.ToUpper(id), "{"+id+"}", "("+id+")", "urn:uuid:"+id, strings.Replace(id, "a", "A", 1))
	}
	for _, text := range texts {
		cells = append(cells, "'"+text+"'", "' "+text+" '", "'\u00a0"+text+"\t'")
	}
	return cells
}

func drawComparison(t *rapid.T) string {
	column := rapid.SampledFrom([]string{"stamp", "day", "stamp_text", "price", "whole", "token", "day_blob", "rate", "fraction", "token_text"}).Draw(t, "column")
	literal := func() string {
		switch {
		case strings.HasPrefix(column, "token"):
			return "'" + rapid.SampledFrom(edgeUUIDs).Draw(t, "uuid") + "'"
		case strings.HasPrefix(narrowedColumns[column], "DATE"):
			return "'" + rapid.SampledFrom(edgeDays).Draw(t, "day") + rapid.SampledFrom([]string{"", " 00:00", " 14:59:59", " 09:00+01"}).Draw(t, "clock") + "'"
		}
		return rapid.SampledFrom(edgeNumbers).Draw(t, "number")
	}
	form := rapid.SampledFrom([]string{"C = A", "C between A and B", "C < A", "C >= A", "C in (A, B)", "C <= A", "C > A", "A > C"}).Draw(t, "form")
	a, b := literal(), literal()
	if strings.HasPrefix(narrowedColumns[column], "DATE") {
		switch rapid.SampledFrom([]string{"itself", "year", "month", "date"}).Draw(t, "part") {
		case "year":
			column, a, b = "year("+column+")", a[1:5], b[1:5]
		case "month":
			column, a, b = "month("+column+")", a[:8]+"'", b[:8]+"'"
		case "date":
			column = "date(" + column + ")"
		}
	}
	return strings.NewReplacer("C", column, "A", a, "B", b).Replace(form)
}

func TestNarrowingChangesNoAnswer(t *testing.T) {
	db := open(t, storetest.SQLite, narrowedTable("INSERT INTO t (COLUMNS) SELECT column1"+strings.Repeat(", column1", len(narrowedColumns)-1)+
		" FROM (VALUES ("+strings.Join(dirtyCells(), "), (")+"))"))
	rapid.Check(t, func(t *rapid.T) {
		filter := drawComparison(t)
		got, err := db.ids("t", filter)
		want, wholeErr := db.ids("t", "not not ("+filter+")") // nothing is narrowed under `not`
		if err != nil || wholeErr != nil || !slices.Equal(got, want) {
			t.Fatalf("%s gave %d rows (%v), and %d without narrowing (%v)", filter, len(got), err, len(want), wholeErr)
		}
	})
}

func TestNarrowingUsesTheIndex(t *testing.T) {
	const tidy = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
		INSERT INTO t (stamp, day, whole, fraction, price, token)
		SELECT datetime(1.5e9 + i * 40000, 'unixepoch'), date(1.5e9 + i * 40000, 'unixepoch'), i, i / 7.0, i / 100.0, printf('%08x-0000-4000-8000-00000000abcd', i) FROM n`
	for name, statistics := range map[string]string{
		"no statistics":  "SELECT 1",
		"analysed":       "ANALYZE",
		"a million rows": "ANALYZE; DROP TABLE IF EXISTS sqlite_stat4; UPDATE sqlite_stat1 SET stat = '1000000 ' || iif(idx = 'by_day', 400, 1)",
	} {
		db := open(t, storetest.SQLite, narrowedTable(tidy), statistics)
		for _, filter := range []string{
			"stamp = '2021-01-01'", "stamp between '2021-01-01' and '2021-01-31'", "stamp >= '2023-09-01'", "stamp >= '2021-01-01' and stamp < '2021-02-01'",
			"day = today()", "day in ('2021-01-01', '2021-01-05')", "whole = 5", "whole in (1, 2)", "whole between 5 and 9", "fraction = 1",
			"price = 9.99", "price between 1 and 2", "token = '" + edgeUUIDs[0] + "'", "id = 7",
			"year(stamp) = 2021", "month(day) between '2021-01' and '2021-02'", "date(stamp) = '2021-01-01'", "date(day) = today()",
		} {
			statement, err := db.statement("t", filter)
			if err != nil {
				t.Fatal(err)
			}
			statement.SQL = "EXPLAIN QUERY PLAN " + statement.SQL
			steps, err := db.column(statement)
			if plan := strings.Join(steps, "; "); err != nil || strings.Contains(plan, "SCAN") || !strings.Contains(plan, "SEARCH") {
				t.Errorf("%s: %s has the plan %s, %v", name, filter, plan, err)
			}
		}
	}
}
