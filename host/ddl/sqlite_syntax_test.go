package ddl

import (
	"strings"
	"testing"
)

var tableTexts = map[string]string{
	"CREATE TABLE t (a, b unsigned big int(3, 4) NULL)":                                         "a; b NULL",
	"CREATE TABLE t (a DEFAULT NULL NOT NULL, b DEFAULT -1 CONSTRAINT \"unique\" UNIQUE)":       "a DEFAULT NOT; b DEFAULT UNIQUE",
	"CREATE TABLE t (a REFERENCES u ON DELETE SET NULL NOT DEFERRABLE NOT NULL)":                "a REFERENCES NOT",
	"CREATE TABLE t (a REFERENCES u (x) ON UPDATE SET DEFAULT NULL DEFAULT (1, ')'))":           "a REFERENCES NULL DEFAULT",
	"CREATE TABLE t (generated INT GENERATED ALWAYS AS (1) STORED, `che``ck` AS (2))":           "generated AS; che`ck AS",
	"CREATE TABLE \"(\" /* ( */ (a -- ,\n, [b,], PRIMARY KEY (a) FOREIGN KEY (a) REFERENCES u)": "a; b,;  PRIMARY FOREIGN",
}

func TestATablesTextIsCutIntoClauses(t *testing.T) {
	for sql, want := range tableTexts {
		table, err := parseTable(sql)
		if err != nil {
			t.Fatal(err)
		}
		var parts []string
		for _, p := range table.parts {
			words := p.name.name()
			for _, c := range p.clauses {
				words += " " + c.kind
			}
			parts = append(parts, words)
		}
		if got := strings.Join(parts, "; "); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func FuzzATablesTextIsKept(f *testing.F) {
	for sql := range tableTexts {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		table, err := parseTable(sql)
		if err != nil {
			return
		}
		if table.String() != sql {
			t.Errorf("%q became %q", sql, table)
		}
		table.drop("a")
		withReaction(tokenize(sql), 0)
	})
}
