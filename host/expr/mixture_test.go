package expr_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cellarer/host/expr"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

var (
	mixedLeaves = []string{"id", "total", "weight", "issued", "due", "paid", "extra.a", "customer_id.name", "customer_id.token", `"unit price"`,
		"null", "true", "0", "2", "1.5", "'2'", "'a'", "''", "'2021-01-31'", "'2021-01-31 10:00'", "'yes'", "today()", "now()", ":min"}
	mixedForms = []string{"(X + X)", "(X - X)", "(X * X)", "(X / 4)", "(X % X)", "(X || X)", "(X = X)", "(X != X)", "(X < X)", "(X like X)", "(X is null)",
		"(X between X and X)", "(X in (X, X))", "(X not in :list)", "(not X)", "(X and X)", "(- X)", "coalesce(X, X)", "case when X then X else X end",
		"case X when X then X end", "text(X)", "number(X)", "length(X)", "upper(X)", "trim(X)", "substr(X, 2)", "contains(X, X)", "round(X, 1)", "abs(X)",
		"date(text(X))", "datetime(text(X))", "year(text(X))", "(due + X + interval '1 month')", "(max(X) from invoice)", "(sum(X) from invoice)", "(count(distinct X) from invoice)"}
)

func drawMixture(t *rapid.T, depth int) string {
	pick := func(choices []string) string { return choices[rapid.IntRange(0, 1<<16).Draw(t, "choice")%len(choices)] }
	if depth == 0 {
		return pick(mixedLeaves)
	}
	parts := strings.Split(pick(mixedForms), "X")
	for i := range len(parts) - 1 {
		parts[i] += drawMixture(t, depth-rapid.IntRange(1, depth).Draw(t, "descent"))
	}
	return strings.Join(parts, "")
}

// spelled returns an expression's value on the invoice as text, or why it is refused.
func (d *database) spelled(source string) (string, error) {
	row := d.from("invoice")
	q := row.Query
	sql := q.Spelled(row.Value(q.Parse(expr.Parse, "props", source)))
	if refusal, ok := errors.AsType[*abi.Error](q.Err()); ok {
		return "refused: " + refusal.Hint, nil
	}
	cells, err := d.column(q.Statement("SELECT coalesce(" + sql + ", 'null') FROM " + row.Tables()))
	return fmt.Sprint(cells), err
}

func TestEnginesAgreeOnAnyMixtureOfTypes(t *testing.T) {
	sqlite, postgres := open(t, storetest.SQLite, shopSchema), open(t, storetest.Postgres, shopSchema)
	rapid.Check(t, func(t *rapid.T) {
		source := drawMixture(t, 3)
		a, errA := sqlite.spelled(source)
		b, errB := postgres.spelled(source)
		if errA != nil || errB != nil || a != b {
			t.Fatalf("%s\nSQLite: %s %v\nPostgreSQL: %s %v", source, a, errA, b, errB)
		}
	})
}
