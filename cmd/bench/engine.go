package main

import (
	"context"
	"database/sql"
)

const (
	sqliteName   = "sqlite"
	postgresName = "postgres"
)

var engineNames = []string{sqliteName, postgresName}

// engine is a kind of database. It generates a shop of a given size once, and
// hands out copies of it.
type engine interface {
	// prepare generates the shop unless it is there already, and describes the engine.
	prepare(ctx context.Context, s *shop) (about string, err error)
	// clone makes a copy of the shop, and returns its file or URL.
	clone(ctx context.Context, name string) (source string, err error)
	// blank returns the flags with which `cellarer db create` makes an empty database.
	blank(ctx context.Context, name string) ([]string, error)
	open(source string) (*sql.DB, error)
	// clean removes what clone and blank made.
	clean(ctx context.Context) error
}

// queryValue asks a database for one value, past any server.
func queryValue[T any](ctx context.Context, e engine, source, query string) (T, error) {
	var value T
	db, err := e.open(source)
	if err != nil {
		return value, err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, query).Scan(&value)
	return value, err
}
