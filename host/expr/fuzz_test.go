package expr_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"cellarer/host/expr"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// FuzzFilter holds that any text is either refused as the caller's mistake, on
// both engines alike, or gives SQL that runs.
func FuzzFilter(f *testing.F) {
	for _, mistake := range mistakes {
		f.Add(strings.Replace(mistake.filter, "‸", "", 1))
	}
	for _, filter := range []string{
		"total between 1 and :min or id not in :list", `round("unit price" / weight % 2, 1) >= -.5e1`, "extra.a.b || credits.due like $user.name",
		"(avg(total) + count(distinct paid) from invoice via credits where invoice.id > 0) > 1", "case paid when true then due else issued end - interval 1 year < now()",
		"coalesce(customer_id.token, null) is not null and contains(lower(_id), trim(month(date '2021-01-01' + id)))", "min(x) as `y` desc nulls first",
	} {
		f.Add(filter)
	}
	databases := []*database{open(f, storetest.SQLite, shopSchema)}
	if os.Getenv("CELLARER_TEST_POSTGRES") != "" {
		databases = append(databases, open(f, storetest.Postgres, shopSchema))
	}
	f.Fuzz(func(t *testing.T, filter string) {
		if e, err := expr.ParseSort("sort", filter); (e == nil) == (err == nil) {
			t.Errorf("as a sort item it gave %v and %v", e, err)
		}
		var codes []abi.Code
		for _, db := range databases {
			_, err := db.ids("invoice", filter)
			refusal, refused := errors.AsType[*abi.Error](err)
			switch {
			case err == nil:
				codes = append(codes, "")
			case !refused || refusal.Code != abi.CodeInvalid && refusal.Code != abi.CodeLimit:
				t.Fatal(err)
			case refusal.Code == abi.CodeInvalid:
				codes = append(codes, refusal.Code)
			}
		}
		if len(codes) == 2 && codes[0] != codes[1] {
			t.Errorf("SQLite answered %q and PostgreSQL %q", codes[0], codes[1])
		}
	})
}
