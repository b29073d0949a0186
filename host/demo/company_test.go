package demo_test

import (
	"bytes"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"cellarer/host/demo"
)

var today = time.Date(2026, 3, 18, 15, 0, 0, 0, time.UTC)

func create(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "demo.sqlite")
	if err := demo.Create(t.Context(), path, today); err != nil {
		t.Fatal(err)
	}
	return path
}

func ask(t *testing.T, path, question string, args ...any) bool {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var yes bool
	if err := db.QueryRowContext(t.Context(), "SELECT "+question, args...).Scan(&yes); err != nil {
		t.Fatal(err)
	}
	return yes
}

func TestTheCompanyIsConsistent(t *testing.T) {
	path := create(t)
	for _, fact := range []string{
		`count(*) > 1000 AND count(DISTINCT status) = 4 FROM sales_order`,
		`count(*) = 0 FROM pragma_foreign_key_check`,
		`max(ordered_at) < '2026-03-18' AND max(shipped_on) < '2026-03-18' FROM sales_order`,
		`count(*) = 0 FROM sales_order o
			WHERE total IS NOT (SELECT round(sum(quantity * unit_price), 2) FROM order_line WHERE order_id = o.id)`,
		`count(*) = 1 FROM customer WHERE id NOT IN (SELECT customer_id FROM sales_order)`,
		`count(*) = 1 FROM product WHERE id NOT IN (SELECT product_id FROM order_line)`,
		`count(*) > 0 FROM unpaid_order`,
	} {
		if !ask(t, path, fact) {
			t.Errorf("not so: %s", fact)
		}
	}
}

func TestGrantsNameWhatExists(t *testing.T) {
	path := create(t)
	grantees := []string{"signed_in"}
	for _, user := range demo.Users() {
		for _, group := range user.Groups {
			grantees = append(grantees, "group:"+group)
		}
	}
	for _, grant := range demo.Grants() {
		if !slices.Contains(grantees, grant.To) {
			t.Errorf("nobody is %s", grant.To)
		}
		for _, property := range slices.Concat(grant.Hide, grant.Mask) {
			if !ask(t, path, `count(*) FROM pragma_table_info(?) WHERE name = ?`, grant.Type, property) {
				t.Errorf("no %s.%s", grant.Type, property)
			}
		}
	}
}

func TestTheSameDayGivesTheSameFile(t *testing.T) {
	first, err1 := os.ReadFile(create(t))
	second, err2 := os.ReadFile(create(t))
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(first, second) {
		t.Error("the files differ")
	}
}

func TestCreateLeavesAnExistingFileAlone(t *testing.T) {
	path := create(t)
	if err := demo.Create(t.Context(), path, today); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v, want an error that the file exists", err)
	}
	if !ask(t, path, `count(*) > 0 FROM sales_order`) {
		t.Error("the orders are gone")
	}
}
