package entities_test

import (
	"fmt"
	"strings"
	"testing"

	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func TestExpressionsAtTheEdges(t *testing.T) {
	const data = `CREATE TABLE t (id integer PRIMARY KEY, rate numeric, weight double precision, single real, big bigint,
			starts text, ends text, code uuid, doc json, last date, "select" integer);
		INSERT INTO t VALUES (1, 18.5, 0.30000000000000004, 123456.7, 9007199254740993, '5.1.2021', '2021/1/31 23:00',
			'0a1b2c3d-0000-4000-8000-00000000abcd', '{"a\"b": {"n": 1.5, "t": true, "e": "\ud83d\ude00 3e12345"}, "z": null}', '9999-12-31', 4);
		INSERT INTO t (id, rate, starts) VALUES (2, -18.4, 'soon')`
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		source := openExpressionSource(t, engine, data)
		for expression, want := range map[string]string{
			"rate - 18.4": "0.1", "rate % 18.4": "0.1", "weight - 0.3": "0", "text(round(-0.001, 2))": `"0"`,
			"text(weight)": `"0.30000000000000004"`, "weight = 0.30000000000000004": "true", "coalesce(weight, 0) = weight": "true", "single": "123456.7",
			"big + 1": `"9007199254740994"`, "big % 10": "3", "big = 9007199254740992": "false", "select + 1": "5",
			"'2021-01-31' between starts and ends": "true", "starts in ('2021-01-05', 'soon')": "true", "datetime(ends)": `"2021-01-31T23:00:00"`,
			"datetime(id * 86400)": `"1970-01-02T00:00:00"`, "interval '1 day' + date(starts)": `"2021-01-06"`, "today() + 0.5": `"2021-03-01T12:00:00"`,
			"last + 0": `"9999-12-31"`, "last + 1": "null", "date('9999-12-31') + 1": "null", "last + interval '1 month'": "null", "datetime(last) + 0.5": `"9999-12-31T12:00:00"`,
			"datetime(last) = '9999-12-31'": "true", "today() + big": "null", "month(last) >= '2021'": "true", "id in ()": "false",
			"code = '0A1B2C3D-0000-4000-8000-00000000abcd'": "true",
			`doc."a""b".n * 2`: "3", `doc."a""b".t`: `"true"`, `doc."a""b".e`: `"😀 3e12345"`, "doc.z": "null", "doc.z.missing": "null",
		} {
			source.expectExpression("t", expression, want, false)
		}
		source.expectExpression("t", "sum(rate)", "0.1", true)
		if result, err := source.read(abi.Search{Type: "t", Sort: []string{"-starts"}}); err != nil || result.Entities[0]["starts"] != "soon" {
			t.Errorf("sorted by -starts: %v, %v", result.Entities, err)
		}
		literalKey := abi.Aggregate{Type: "t", GroupBy: []string{"2 as two"}, Measures: []string{"round(sum(rate) / 3, 2) as v"}}
		if result, err := source.read(literalKey); err != nil || fmt.Sprint(result.Rows) != "[map[two:2 v:0.03]]" {
			t.Errorf("a literal must stay one beside a key that is the same: %v, %v", result.Rows, err)
		}
		measures := []string{"max(weight)" + strings.Repeat(" * 2", 20) + " as a", "a * a * a * a as b", "b * b * b as c"}
		if _, err := source.read(abi.Aggregate{Type: "t", Measures: measures}); !strings.Contains(fmt.Sprint(err), "more than 200 times") {
			t.Errorf("names must not hide multiplications from their limit: %v", err)
		}
	})
}

func TestExpressionsOnValuesNotOfTheirType(t *testing.T) {
	source := openExpressionSource(t, storetest.SQLite, `CREATE TABLE t (id integer PRIMARY KEY, n integer, half integer, due date, stamp datetime);
		INSERT INTO t VALUES (1, 'n/a', 1.5, '2021-01-31 23:30:00-05:00', 'never'), (2, 4, 0, NULL, NULL)`)
	for expression, want := range map[string]string{
		"n": `"n/a"`, "n is null": "false", "n > 0": "null", "number(n)": "null", "n is not null and number(n) is null": "true", "n like 'N/%'": "true",
		"date(due)": `"2021-01-31"`, "due + half = '2021-02-01'": "true", "stamp": `"never"`, "datetime(stamp)": "null", "year(stamp)": "null",
	} {
		source.expectExpression("t", expression, want, false)
	}
	source.expectExpression("t", "avg(n)", "4", true)
}

func TestNumbersAsTimes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		source := openExpressionSource(t, engine, `CREATE TABLE t (id integer PRIMARY KEY, compact integer, julian numeric, seconds bigint, millis bigint, micros bigint);
			INSERT INTO t VALUES (1, 20210131, 2459245.5, 1612051200, 1612051200000, 1612051200000000)`)
		for _, number := range []string{"compact", "julian", "seconds", "millis", "micros", "millis / 1000"} {
			source.expectExpression("t", "datetime("+number+")", `"2021-01-31T00:00:00"`, false)
		}
	})
}
