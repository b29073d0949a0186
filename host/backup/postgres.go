package backup

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// lockWait is how long a backup or a restore waits for another's lock, in both engines.
const lockWait = 30 * time.Second

//go:embed postgres_empty.sql
var emptyPostgres string

func postgresConfig(location string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(location)
	if err != nil {
		// The parser's message repeats the URL, password and all.
		return nil, abi.Errorf(abi.CodeInvalid, "the PostgreSQL URL is malformed").WithHint("write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = lockWait
	}
	return config, nil
}

func withPostgres(location string, use func(*sql.DB) error) error {
	config, err := postgresConfig(location)
	if err != nil {
		return err
	}
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec // it leaves no statement in a pooled session
	db := stdlib.OpenDB(*config.ConnConfig)
	return errors.Join(use(db), db.Close())
}

// dumpPostgres writes one state of a database, and returns the formats of its state tables.
func dumpPostgres(ctx context.Context, location string, out io.Writer) (found formats, _ error) {
	err := inOneSession(ctx, location, func(location string) error {
		dump, err := connectedProgram(ctx, location, "pg_dump", "--format=custom", "--compress=0", "--no-subscriptions", fmt.Sprint("--lock-wait-timeout=", lockWait.Milliseconds()))
		if err != nil {
			return err
		}
		dump.Stdout = out
		return dump.run()
	})
	if err != nil {
		return nil, err
	}
	err = withPostgres(location, func(db *sql.DB) (err error) {
		found, err = readFormats(ctx, db)
		return err
	})
	return found, err
}

// examineDump makes sure that the programs of a restore are there, and can read a dump.
func examineDump(ctx context.Context, path string) error {
	if _, err := newProgram(ctx, "psql"); err != nil {
		return err
	}
	list, err := newProgram(ctx, "pg_restore", "--list", path)
	if err != nil {
		return err
	}
	return list.run()
}

// examinePostgres reports whether a database has tables, and a catalog among them. It need not exist.
func examinePostgres(ctx context.Context, location string) (hasData, hasCatalog bool, _ error) {
	err := withPostgres(location, func(db *sql.DB) error {
		return db.QueryRowContext(ctx, `SELECT count(*) > 0, count(*) FILTER (WHERE relname = 'catalog_version') > 0 AND bool_or(relname = '_cellarer_formats')
			FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE nspname !~ '^(pg_|information_schema$)'
				AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')`).
			Scan(&hasData, &hasCatalog)
	})
	const noSuchDatabase = "3D000"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == noSuchDatabase {
		err = nil
	}
	return hasData, hasCatalog, err
}

// restorePostgres empties a database and fills it from a dump, in one transaction. Owners and
// privileges come back only if roles is set: elsewhere those roles may not exist.
func restorePostgres(ctx context.Context, from, location string, roles bool) error {
	options := []string{"--file=-", "--no-tablespaces", "--no-owner", "--no-privileges", from}
	if roles {
		options = []string{"--file=-", from}
	}
	script, err := newProgram(ctx, "pg_restore", options...)
	if err != nil {
		return err
	}
	psql, err := connectedProgram(ctx, location, "psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")
	if err != nil {
		return err
	}
	if err := store.CreatePostgres(ctx, location); err != nil {
		return err
	}
	in, err := psql.StdinPipe()
	if err != nil {
		return err
	}
	if err := psql.Start(); err != nil {
		return err
	}
	// psql's own --single-transaction would commit a script that broke off.
	script.Stdout = in
	_, err = fmt.Fprintf(in, "BEGIN; SET client_min_messages = error; SET lock_timeout = %d;\n%s\n", lockWait.Milliseconds(), emptyPostgres)
	if err == nil {
		err = script.run()
	}
	if err == nil {
		// The script's settings must not stay in a pooled session. Once it is committed, missing statistics are no failure.
		_, err = io.WriteString(in, "\nRESET ALL;\nCOMMIT;\n\\set ON_ERROR_STOP off\nANALYZE;\n")
	}
	_ = in.Close() // psql's own outcome says more
	if failure := psql.explain(psql.Wait()); failure != nil {
		return failure
	}
	return err
}

// postgresPlace is a URL's server and database.
func postgresPlace(location string) string {
	address, err := url.Parse(location)
	if err != nil {
		return location
	}
	options := address.Query()
	return fmt.Sprintf("%s:%s/%s", cmp.Or(options.Get("host"), strings.Replace(address.Hostname(), "localhost", "127.0.0.1", 1)),
		cmp.Or(options.Get("port"), address.Port(), "5432"), cmp.Or(options.Get("dbname"), strings.TrimPrefix(address.Path, "/"), address.User.Username()))
}
