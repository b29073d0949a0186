package database_test

import (
	"strings"
	"testing"

	"cellarer/host/database"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
)

func TestNameFor(t *testing.T) {
	for location, want := range map[string]string{
		"data/chinook.sqlite":           "chinook",
		"My Účetnictví 2021.db":         "my-ucetnictvi-2021",
		"sales_eu.sqlite3":              "sales_eu",
		"postgres://me@host/shop?x=a/b": "shop",
		"postgres://host":               "postgres",
		"token.sqlite":                  "token-data",
		"日本.sqlite":                     "data",
	} {
		if got := database.NameFor(location); got != want {
			t.Errorf("NameFor(%q) = %q, want %q", location, got, want)
		}
	}
}

func TestAttachRefusesAndChangesNothing(t *testing.T) {
	h, location := hosttest.New(t), storetest.SQLite.New(t)
	h.Attach("shop", location, false)
	for _, attempt := range []struct{ name, location, want string }{
		{"Shop", location, "is taken"},
		{"shop", storetest.SQLite.New(t), "is taken"},
		{"healthz", location, "cannot name a database"},
		{"../up", location, "cannot name a database"},
		{"other", "mysql://host/db", "cannot attach a mysql://"},
		{"other", location + ".missing", "does not exist"},
	} {
		if err := h.Databases.Attach(t.Context(), identity.Operator, attempt.name, attempt.location, false); err == nil || !strings.Contains(err.Error(), attempt.want) {
			t.Errorf("attaching %s as %s: got %v, want %q", attempt.location, attempt.name, err, attempt.want)
		}
	}
	if count, err := h.Catalog.DB.NewSelect().Table("databases").Count(t.Context()); count != 1 || err != nil {
		t.Errorf("there are %d databases: %v", count, err)
	}
}

func TestGrantsFollowADatabaseThatBecomesWritable(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		h, location := hosttest.New(t), engine.New(t, "CREATE TABLE note (id integer PRIMARY KEY); INSERT INTO note VALUES (1), (2), (3)")
		h.Attach("db", location, false)
		h.AddMember(identity.Member{Database: "db", Name: "jane"})
		jane := h.Client("db", "jane")
		sees := func(count string) {
			t.Helper()
			if result := jane.Call("search_entities", `{"type":"note"}`); !strings.Contains(result, `"count":`+count) {
				t.Errorf("jane sees %s, want %s", result, count)
			}
		}
		h.Grant("db", rights.Grant{Type: "note", To: "jane", Can: rights.Read, Where: `id = 1 and '\u0000' != ''`})
		sees("1")
		h.Attach("db", location, true)
		sees("1")
		h.Grant("db", rights.Grant{Type: "note", To: "jane", Can: rights.Read, Where: "id = 2"})
		h.Attach("db", location, false)
		sees("2")

		h.Check(h.Databases.Detach(t.Context(), identity.Operator, "db"))
		h.Attach("db", location, false)
		h.AddMember(identity.Member{Database: "db", Name: "jane"})
		if err := h.Client("db", "jane").Fail("search_entities", `{"type":"note"}`); err.Code != "not_found" {
			t.Errorf("a new database of the same name answers %v", err)
		}
	})
}

func TestCreateMakesAPostgresDatabase(t *testing.T) {
	h, existing := hosttest.New(t), storetest.Postgres.New(t)
	location := existing + "_made"
	h.Check(h.Databases.Create(t.Context(), identity.Operator, "crm", location))
	defer storetest.Exec(t, existing, "DROP DATABASE "+location[strings.LastIndex(location, "/")+1:]+" WITH (FORCE)")
	if result := h.Client("crm", identity.Administrator).Call("list_entity_types", `{}`); !strings.Contains(result, `"types":[]`) {
		t.Errorf("a new database has %s", result)
	}
}
