// Package storetest makes real SQLite and PostgreSQL databases for tests.
package storetest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host/store"
	"cellarer/internal/testenv"
)

// Engine makes databases of one dialect, which vanish with the test.
type Engine struct {
	Name    string
	Dialect store.Dialect
}

// The two engines.
var (
	SQLite   = Engine{"sqlite", store.SQLite}
	Postgres = Engine{"postgres", store.Postgres}
)

// Each runs a test once on each engine.
func Each(t *testing.T, test func(t *testing.T, engine Engine)) {
	t.Helper()
	for _, engine := range []Engine{SQLite, Postgres} {
		t.Run(engine.Name, func(t *testing.T) { test(t, engine) })
	}
}

// New makes a database, runs the scripts in it, and returns its location.
func (e Engine) New(t testing.TB, scripts ...string) string {
	t.Helper()
	location := filepath.Join(t.TempDir(), "test.sqlite")
	if e.Dialect == store.Postgres {
		location = newPostgres(t)
	} else {
		check(t, store.CreateFile(location))
	}
	Exec(t, location, scripts...)
	return location
}

func newPostgres(t testing.TB) string {
	t.Helper()
	server, name := testenv.Postgres(t), "test_"+strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name, "ALTER DATABASE "+name+" SET synchronous_commit = off")
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address, err := url.Parse(server)
	check(t, err)
	address.Path = "/" + name
	return address.String()
}

// Chinook returns the location of a copy of the Chinook sample. Its names are
// PascalCase in SQLite and snake_case in PostgreSQL.
func (e Engine) Chinook(t testing.TB) string {
	t.Helper()
	if e.Dialect == store.Postgres {
		script, err := os.ReadFile(testenv.Data(t, "chinook/chinook.postgres.sql"))
		check(t, err)
		_, tables, _ := strings.Cut(string(script), `\c chinook;`)
		return e.New(t, tables)
	}
	content, err := os.ReadFile(testenv.Data(t, "chinook/chinook.sqlite"))
	check(t, err)
	location := filepath.Join(t.TempDir(), "chinook.sqlite")
	check(t, os.WriteFile(location, content, 0o600))
	return location
}

// Catalog opens a new catalog.
func (e Engine) Catalog(t testing.TB) *store.Catalog {
	t.Helper()
	postgresURL := ""
	if e.Dialect == store.Postgres {
		postgresURL = e.New(t)
	}
	catalog, err := store.OpenCatalog(t.Context(), t.TempDir(), postgresURL)
	check(t, err)
	t.Cleanup(func() { check(t, catalog.Close()) })
	return catalog
}

// Connect opens a location as another program would. The caller closes it.
func Connect(t testing.TB, location string) *sql.DB {
	t.Helper()
	driver, address := "pgx", location
	if !store.IsPostgres(location) {
		driver, address = "sqlite", "file:"+url.PathEscape(location)+"?_pragma=busy_timeout(10000)&_pragma=synchronous(off)"
	}
	db, err := sql.Open(driver, address)
	check(t, err)
	return db
}

// Exec runs scripts at a location as another program would.
func Exec(t testing.TB, location string, scripts ...string) {
	t.Helper()
	db := Connect(t, location)
	defer func() { check(t, db.Close()) }()
	for _, script := range scripts {
		_, err := db.ExecContext(context.WithoutCancel(t.Context()), script)
		check(t, err)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
