package transfer_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cellarer/host/entities"
	"cellarer/host/hosttest"
	"cellarer/host/store/storetest"
	"cellarer/host/transfer"
	"cellarer/host/transfer/sheet"
	"cellarer/sdk/abi"
)

func (s *shop) tryExport(path string, options transfer.ExportOptions) error {
	return s.Transfer(s.t.Context(), "shop", s.user, "export", func(agent entities.Agent) error {
		_, err := transfer.ExportFile(s.t.Context(), s.Entities, agent, path, options)
		return err
	})
}

func (s *shop) exported(typeName, extension string, options transfer.ExportOptions) string {
	s.t.Helper()
	path := filepath.Join(s.folder, "export"+extension)
	options.Search.Type = typeName
	s.Check(s.tryExport(path, options))
	content, err := os.ReadFile(path)
	s.Check(err)
	return string(content)
}

var formats = map[string]sheet.TextStyle{
	"plain.csv": {}, "tabs.TSV": {}, "book.xlsx": {}, "czech.csv": {Delimiter: ';', DecimalComma: true, ByteOrderMark: true},
}

// anyValues draws an entity with a value of every type, or null.
func anyValues(t *rapid.T) map[string]any {
	moment := func(label string) time.Time {
		return time.UnixMicro(rapid.Int64Range(-5e15, 5e15).Draw(t, label)).UTC()
	}
	values := map[string]any{
		"words": strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
			" ", "\n", "\r\n", "\t", `"`, "'", ",", ";", "=1+1", "-", "007", "1.234", "N/A", "Total", "---", "ž", "true", "01/02/2024",
		}), 0, 3).Draw(t, "words"), ""),
		"whole":  fmt.Sprint(rapid.Int64().Draw(t, "whole")),
		"amount": fmt.Sprintf("%.3f", float64(rapid.IntRange(-2_000_000, 2_000_000).Draw(t, "amount"))/1000),
		"ratio":  rapid.Float64Range(-1e30, 1e30).Draw(t, "ratio"),
		"truth":  rapid.Bool().Draw(t, "truth"),
		"day":    moment("day").Format(time.DateOnly),
		"moment": moment("moment").Truncate(rapid.SampledFrom([]time.Duration{time.Microsecond, time.Millisecond, time.Hour}).Draw(t, "unit")).Format("2006-01-02T15:04:05.999999"),
		"doc":    json.RawMessage(rapid.SampledFrom([]string{`{"a":[1,"x"]}`, `12`, `"12"`, `true`, `"=x"`}).Draw(t, "doc")),
		"bytes":  base64.StdEncoding.EncodeToString(rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "bytes")),
	}
	for _, name := range rapid.SliceOf(rapid.SampledFrom([]string{"words", "whole", "amount", "ratio", "truth", "day", "moment", "doc", "bytes"})).Draw(t, "nulls") {
		values[name] = nil
	}
	return values
}

// dump reads a table past the host.
func (s *shop) dump(table string) string {
	db := storetest.Connect(s.t, s.source)
	defer db.Close()
	rows, err := db.QueryContext(s.t.Context(), "SELECT * FROM "+table+" ORDER BY 1")
	s.Check(err)
	defer rows.Close()
	columns, err := rows.Columns()
	s.Check(err)
	var text strings.Builder
	for rows.Next() {
		cells, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range cells {
			into[i] = &cells[i]
		}
		s.Check(rows.Scan(into...))
		fmt.Fprintf(&text, "%#v\n", cells)
	}
	s.Check(rows.Err())
	return text.String()
}

func TestAnExportImportsAsTheSameEntities(t *testing.T) {
	const columns = `(id INTEGER PRIMARY KEY, words TEXT, whole BIGINT, amount DECIMAL(12, 3), ratio DOUBLE PRECISION, truth BOOLEAN,
		day DATE, moment TIMESTAMP, doc JSONB, bytes BYTEA);`
	eachShop(t, "CREATE TABLE original "+columns+"CREATE TABLE twin "+columns, func(t *testing.T, s *shop) {
		rapid.Check(t, func(t *rapid.T) {
			storetest.Exec(s.t, s.source, "DELETE FROM original; DELETE FROM twin")
			var write abi.Write
			for _, values := range rapid.SliceOfN(rapid.Custom(anyValues), 1, 4).Draw(t, "entities") {
				write.Changes = append(write.Changes, abi.Change{Op: abi.OpCreate, Type: "original", Values: values})
			}
			args, err := json.Marshal(write)
			s.Check(err)
			s.admin.Call("write_entities", string(args))
			name := rapid.SampledFrom(slices.Sorted(maps.Keys(formats))).Draw(t, "file")
			path := filepath.Join(s.folder, name)
			s.Check(s.tryExport(path, transfer.ExportOptions{Search: abi.Search{Type: "original"}, Style: formats[name]}))
			if _, err := s.tryImport(path, transfer.Options{Type: "twin"}); err != nil {
				t.Fatal(err)
			}
			if got, want := s.dump("twin"), s.dump("original"); got != want {
				t.Fatalf("got\n%swant\n%s", got, want)
			}
		})
	})
}

func TestChinookSurvivesAnExportToNewTypes(t *testing.T) {
	t.Parallel()
	s := &shop{Host: hosttest.New(t), t: t, source: storetest.SQLite.Chinook(t), folder: t.TempDir()}
	s.Attach("shop", s.source, true)
	for typeName, count := range map[string]int{"Customer": 59, "Employee": 8, "Invoice": 412, "Track": 3503} {
		want := s.exported(typeName, ".csv", transfer.ExportOptions{})
		header, _, _ := strings.Cut(want, "\n")
		for name, style := range formats {
			path := filepath.Join(s.folder, name)
			s.Check(s.tryExport(path, transfer.ExportOptions{Search: abi.Search{Type: typeName}, Style: style}))
			s.imports(path, transfer.Options{Type: typeName + name}, count, 0)
			if got := s.exported(typeName+name, ".csv", transfer.ExportOptions{Search: abi.Search{Props: strings.Split(header, ",")}}); got != want {
				t.Errorf("%s differs after %s:\n%.400s\nwant\n%.400s", typeName, name, got, want)
			}
		}
	}
}

func TestExport(t *testing.T) {
	const schema = `CREATE TABLE person (id INTEGER PRIMARY KEY, "=name" TEXT, boss INTEGER REFERENCES person, password TEXT);
		INSERT INTO person VALUES (1, '=HYPERLINK("x")', NULL, 'secret'), (2, 'Zoë', 1, 'secret'), (3, '', 1, NULL)`
	eachShop(t, schema, func(t *testing.T, s *shop) {
		for want, search := range map[string]abi.Search{
			"id,'=name,boss\n1,\"'=HYPERLINK(\"\"x\"\")\",\n2,Zoë,1\n3,\"\",1\n": {},
			"minus,chief,password\n-3,1,***\n-2,1,***\n":                         {Filter: "boss = 1", Props: []string{"-id as minus", "boss.id as chief", "password"}, Sort: []string{"minus"}},
			"id,'=name,boss\n": {Filter: "id > 3"},
		} {
			if got := s.exported("person", ".csv", transfer.ExportOptions{Search: search}); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		kept := s.file("kept.csv", "as it was")
		for path, want := range map[string]string{kept: "no property `nme`", kept + ".pdf": "no format has the extension", filepath.Join(kept, "x.csv"): "cannot write"} {
			if err := s.tryExport(path, transfer.ExportOptions{Search: abi.Search{Type: "person", Filter: "nme = 1"}}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		content, err := os.ReadFile(kept)
		if files, _ := os.ReadDir(s.folder); err != nil || string(content) != "as it was" || len(files) != 2 {
			t.Errorf("failed exports left %q and %v: %v", content, files, err)
		}
	})
}

func TestTextInAColumnOfNumbersIsNoFormula(t *testing.T) {
	t.Parallel()
	source := storetest.SQLite.New(t, `CREATE TABLE odd (n INTEGER, d DATE); INSERT INTO odd VALUES ('-1+1', '=NOW()'), (-1, '2024-01-02')`)
	s := &shop{Host: hosttest.New(t), t: t, folder: t.TempDir()}
	s.Attach("shop", source, false)
	if got := s.exported("odd", ".csv", transfer.ExportOptions{}); got != "n,d\n'-1+1,'=NOW()\n-1,2024-01-02\n" {
		t.Errorf("got %q", got)
	}
}
