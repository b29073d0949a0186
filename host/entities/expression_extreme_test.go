package entities_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// extremeCells are, for each column, the worst that PostgreSQL can hold in it.
var extremeCells = []struct {
	column string
	cells  []string
}{
	{"qty", []string{"9223372036854775807", "-9223372036854775808", "-1", "0", "364999", "-364999", "20210131"}},
	{"price", []string{"99999999.99", "'NaN'", "0", "-0.01"}},
	{"rate", []string{"'9e131071'", "'-9e131071'", "'1e-16383'", "'Infinity'", "'-Infinity'", "'NaN'", "9e299", "1e-300"}},
	{"weight", []string{"1.7976931348623157e308", "-1.7976931348623157e308", "5e-324", "'Infinity'", "'-Infinity'", "'NaN'", "'-0'"}},
	{"name", []string{"''", "'2021-02-30'", "'0000-01-01'", "'9999-12-31 23:59:59.9999999-15:59'", "'0001-01-01 0:00+15'", "'1e999999'", "'9e99'", "'NaN'", `'\'`, "'-'", "'.'", "'İß'", "'2021-01-01 24:00'"}},
	{"paid", []string{"true", "false"}},
	{"due", []string{"'infinity'", "'-infinity'", "'5874897-12-31'", "'4714-11-24 BC'", "'0001-01-01'", "'9999-12-31'"}},
	{"stamp", []string{"'infinity'", "'-infinity'", "'294276-12-31 23:59:59.999999'", "'4714-11-24 BC'", "'0001-01-01'", "'9999-12-31 23:59:59.999999'"}},
	{"doc", []string{`'{"a": "\u0000"}'`, `'{"a": "\ud800"}'`, `'{"a": 1e9999999}'`, `'[]'`, `'{"a": {"": "\ud83d\ude00"}}'`, `'"\\"'`}},
	{"small", []string{"-32768", "32767", "-1"}},
	{"single", []string{"3.4e38", "'NaN'", "'-Infinity'", "1e-45"}},
	{"label", []string{"'a'", "'1'", "'2021-01-01'"}},
	{"code", []string{"'a'", "'B'"}},
	{"tags", []string{"'{}'", "'{1,NULL}'", "'{{1,2},{3,4}}'"}},
	{"mood", []string{"'sad'", "'1'"}},
	{"cash", []string{"'92233720368547758.07'", "'-1'"}},
	{"bytes", []string{"''", `'\xff00'`}},
}

// extremeSource has the generator's columns, and more. On SQLite every column also holds what the others do.
func extremeSource(t *testing.T, engine storetest.Engine) *expressionSource {
	t.Helper()
	scripts := []string{plainSchema, "ALTER TABLE item ADD doc json; ALTER TABLE item ADD small smallint; ALTER TABLE item ADD single real"}
	var anywhere []string
	if engine == storetest.Postgres {
		scripts = append(scripts, `ALTER TABLE item ADD label text COLLATE "POSIX"; ALTER TABLE item ADD code text COLLATE "C"`,
			"CREATE TYPE mood AS ENUM ('sad', '1'); ALTER TABLE item ADD tags integer[], ADD mood mood, ADD cash money, ADD bytes bytea")
	} else {
		scripts = append(scripts, "ALTER TABLE item ADD label COLLATE NOCASE; ALTER TABLE item ADD code uuid",
			"ALTER TABLE item ADD tags string; ALTER TABLE item ADD mood enum; ALTER TABLE item ADD cash money; ALTER TABLE item ADD bytes blob")
		anywhere = []string{"9e999", "-9e999", "x''", "x'ff00cc'", "CAST(x'c328' AS text)", "'a' || char(0)", "-9223372036854775808", "0.5", "'{'"}
	}
	for row := range 40 {
		cells := []string{fmt.Sprint(row + 1), fmt.Sprint(row/3 + 1)}
		for i, column := range extremeCells {
			choices := slices.Concat(column.cells, []string{"NULL"}, anywhere)
			cells = append(cells, choices[(row+i*(row/len(choices)))%len(choices)])
		}
		scripts = append(scripts, "INSERT INTO item VALUES ("+strings.Join(cells, ", ")+")")
	}
	return openExpressionSource(t, engine, scripts...)
}

// extremeCalls use an expression in every place where one can stand.
func extremeCalls(source string) []any {
	return []any{
		abi.Search{Type: "item", Filter: "id > 0 or (" + source + ") is null", Props: []string{source + " as v"}, Sort: []string{"v"}, Count: new(false)},
		abi.Aggregate{Type: "item", GroupBy: []string{source + " as v"}, Measures: []string{"max(" + source + ") as most"}},
	}
}

func TestNoOperationFailsOnAnyValue(t *testing.T) {
	forms := []string{
		"A + B", "A - B", "A * B", "A / B", "A % B", "A = B", "A < B", "A in (B, '1')", "A like B", "coalesce(A, B)", "(A || B) = 'a'",
		"-A", "not A", "abs(A)", "round(A, 15)", "round(A, -15)", "number(A)", "text(A)", "date(A)", "datetime(A)", "length(A)", "upper(A)",
		"year(A)", "week(A)", "month(A)", "A > 1e37", "A = '9999-12-31'", "A + interval '1000 years'", "A - interval '1000 years'", "A - interval '1 second'",
		"(sum(A) from item)", "(avg(A) from item)", "(min(A) from item) * (max(A) from item)", "(count(distinct A) from item)", `A.a.""`,
		strings.Repeat("A * ", 60) + "A > 0",
	}
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		source := extremeSource(t, engine)
		for _, form := range forms {
			ran := 0
			for _, expression := range extremeInstances(form) {
				for _, call := range extremeCalls(expression) {
					_, err := source.read(call)
					if refusal, ok := errors.AsType[*abi.Error](err); ok && refusal.Code == abi.CodeInvalid && strings.Contains(refusal.Message, "at position") {
						break
					}
					if ran++; err != nil {
						t.Errorf("%T with %s: %v", call, expression, err)
					}
				}
			}
			if ran == 0 {
				t.Errorf("%s was refused for every column", form)
			}
		}
	})
}

func extremeInstances(form string) (expressions []string) {
	for _, a := range extremeCells {
		for _, b := range extremeCells {
			expressions = append(expressions, strings.NewReplacer("A", a.column, "B", b.column).Replace(form))
		}
	}
	return slices.Compact(expressions)
}

func TestNoGeneratedExpressionFailsOnAnyValue(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		source := extremeSource(t, engine)
		rapid.Check(t, func(t *rapid.T) {
			for _, call := range extremeCalls(plainGenerator{t: t, depth: 3}.any().source) {
				if _, err := source.read(call); err != nil {
					t.Fatalf("%+v: %v", call, err)
				}
			}
		})
	})
}

func TestCursorGivesEachEntityOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		source := extremeSource(t, engine)
		rapid.Check(t, func(t *rapid.T) {
			g := plainGenerator{t: t, depth: 1}
			column := func() string { return plainPick(g, extremeCells...).column }
			computed := func() string { return "coalesce(" + g.any().source + ", null)" }
			search := abi.Search{Type: "item", Props: []string{"id"}, Sort: []string{plainPick(g, column, computed)() + g.ending(), column() + g.ending()}}
			whole, err := source.readPages(search, 100)
			paged, pagedErr := source.readPages(search, rapid.IntRange(1, 9).Draw(t, "page"))
			if err != nil || pagedErr != nil || len(whole) != 40 || fmt.Sprint(paged) != fmt.Sprint(whole) {
				t.Fatalf("sorted by %q\npages gave %v, %v\none call %v, %v", search.Sort, paged, pagedErr, whole, err)
			}
		})
	})
}

func TestCursorGivesEachEntityOnceWithoutASoundKey(t *testing.T) {
	const rows = "(NULL, NULL, 1), (NULL, NULL, 2), ('a', NULL, 3), ('a', NULL, 4), ('a', 1, 5), (NULL, 1, 6)"
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		key := ""
		if engine == storetest.SQLite {
			key = ", PRIMARY KEY (a, b)"
		}
		source := openExpressionSource(t, engine, "CREATE TABLE loose (a text, b integer, n integer"+key+"); INSERT INTO loose VALUES "+rows+
			"; CREATE TABLE bare AS SELECT * FROM loose; CREATE VIEW seen AS SELECT * FROM loose")
		for _, name := range []string{"loose", "bare", "seen"} {
			for _, sort := range [][]string{nil, {"a desc"}, {"b nulls first"}} {
				entities, err := source.readPages(abi.Search{Type: name, Sort: sort}, 1)
				var numbers []string
				for _, entity := range entities {
					numbers = append(numbers, fmt.Sprint(entity["n"]))
				}
				if slices.Sort(numbers); err != nil || strings.Join(numbers, "") != "123456" {
					t.Errorf("%s sorted by %v gave %v, %v", name, sort, numbers, err)
				}
			}
		}
	})
}
