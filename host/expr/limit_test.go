package expr_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"cellarer/host/expr"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// nest puts core in the place of the X in form, so many times over.
func nest(form, core string, times int) string {
	for range times {
		core = strings.Replace(form, "X", core, 1)
	}
	return core
}

// everyPath follows each series of so many references from an invoice.
func everyPath(hops int) string {
	paths := []string{"paid"}
	for range hops {
		var longer []string
		for _, path := range paths {
			longer = append(longer, "credits."+path, "replaces."+path)
		}
		paths = longer
	}
	return strings.Join(paths, " or ")
}

func TestPastALimitIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		db := open(t, engine, shopSchema, "ALTER TABLE invoice ADD replaces integer REFERENCES invoice")
		db.params["many"] = slices.Repeat([]any{json.Number("1")}, expr.MaxArguments+1)
		db.params["long"] = strings.Repeat("a", 1<<20)
		for _, limit := range []struct{ filter, cause string }{
			{strings.Repeat(" ", expr.MaxLength) + "paid", "longer than 200000 bytes"},
			{strings.Repeat("(", 100_000), "nested more than 64"},
			{strings.Repeat("not ", 10_000) + "paid", "nested more than 64"},
			{strings.Repeat("- ", 10_000) + "id", "nested more than 64"},
			{strings.Repeat("id + ", 65) + "id", "nested more than 64"},
			{"id in (" + strings.Repeat("1,", expr.MaxNodes) + "1)", "more than 12000 parts"},
			{nest("case X when 1 then 1 when 2 then 2 end", "id", 20), "more than 12000 parts"},
			{"id in :many", "more than 32000 values"},
			{strings.Repeat("credits.", expr.MaxHops+1) + "id", "more than 12 references"},
			{everyPath(6), "more than 48 references"},
			{strings.Repeat("id * 2 > 1 or ", 201) + "paid", "more than 200 times"},
			{nest("(X between true and true)", "paid", 30), "too large"},
			{strings.Repeat(nest("(X between true and true)", "paid", 14)+" or ", 200) + "paid", "too large"},
			{strings.Repeat("extra = :long or ", 1000) + "paid", "too large"},
			{"extra like '" + strings.Repeat("%a", 2001) + "'", "longer than 4000 characters"},
		} {
			_, err := db.statement("invoice", limit.filter)
			if got, ok := errors.AsType[*abi.Error](err); !ok || got.Code != abi.CodeLimit || !strings.Contains(got.Message, limit.cause) || len(got.Error()) > 1000 {
				t.Errorf("%.60s… gave %.300v, want %s", limit.filter, err, limit.cause)
			}
		}
	})
}

func TestAtALimitIsAnswered(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		db := open(t, engine, shopSchema)
		db.params["ids"] = slices.Repeat([]any{json.Number("1")}, expr.MaxArguments)
		db.params["days"] = slices.Repeat([]any{"2021-01-31"}, 10_000)
		for _, filter := range []string{
			"id in :ids", "issued in :days",
			strings.Repeat("id = 2 or ", 1000) + "paid",
			strings.Repeat("credits.", expr.MaxHops) + "id = 1",
			nest("(X + 0)", "issued", 60) + " = issued",
			nest("round(X / 1, 2)", "total", 30) + " = total",
			nest("exists(invoice where X)", "paid", 20),
		} {
			if ids, err := db.ids("invoice", filter); err != nil || len(ids) != 1 {
				t.Errorf("%.60s… gave %v, %.300v", filter, ids, err)
			}
		}
	})
}

func TestSQLGrowsNoFasterThanTheExpression(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		db := open(t, engine, shopSchema)
		for _, form := range []string{
			"(X + 1)", "(X + id)", "(X - interval '1 month')", "(due + (X - issued))", "datetime(text(X))", "date(year(X))", "(due + round(year(X) / 3))",
			"(due + year(X) / 3 % 2)", "coalesce(X, due)", "(due + number(lower(X)))", "case when X in ('2021-01-01', '2021-01-02') then due end", "case when X like 'a' then due end",
		} {
			var sizes [2]int
			for i := range sizes {
				statement, err := db.statement("invoice", nest(form, "issued", 6*(i+1))+" is null")
				if sizes[i] = len(statement.SQL); err != nil {
					t.Fatalf("%s: %v", form, err)
				}
			}
			if sizes[1] > sizes[0]*5/2 {
				t.Errorf("%s gives %d bytes of SQL at depth 6, and %d at depth 12", form, sizes[0], sizes[1])
			}
		}
	})
}
