package store

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

// writeAttempts is how often a write is tried that loses to a concurrent one.
const writeAttempts = 8

// postgresSource has a pool for reading, whose sessions cannot write, and one
// for writing.
type postgresSource struct {
	readers *pgxpool.Pool
	writers *pgxpool.Pool
	bun     *bun.DB
	schema  atomic.Int64
}

func openPostgres(ctx context.Context, location string, writable bool) (Source, error) {
	config, err := postgresConfig(location)
	if err != nil {
		return nil, err
	}
	s := &postgresSource{}
	reading := config.Copy()
	reading.ConnConfig.RuntimeParams["default_transaction_read_only"] = "on"
	reading.ConnConfig.RuntimeParams["default_transaction_isolation"] = "repeatable read"
	if s.readers, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), reading); err != nil {
		return nil, err
	}
	err = s.Query(ctx, Statement{SQL: "SELECT 1"})
	if err == nil && writable {
		s.writers, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if writable {
		s.bun = bun.NewDB(stdlib.OpenDBFromPool(s.writers), pgdialect.New())
	}
	return s, nil
}

// CreatePostgres makes the database that a URL names, unless it exists.
func CreatePostgres(ctx context.Context, location string) error {
	config, err := postgresConfig(location)
	if err != nil {
		return err
	}
	const noSuchDatabase = "3D000"
	name := config.ConnConfig.Database
	conn, err := pgconn.ConnectConfig(ctx, &config.ConnConfig.Config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == noSuchDatabase {
		config.ConnConfig.Database = "postgres"
		if conn, err = pgconn.ConnectConfig(ctx, &config.ConnConfig.Config); err == nil {
			err = conn.Exec(ctx, "CREATE DATABASE "+Quote(name)).Close()
		}
	}
	if conn != nil {
		_ = conn.Close(ctx) // nothing is pending on it
	}
	if err != nil {
		return postgresFailure(ctx, err)
	}
	return nil
}

func postgresConfig(location string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(location)
	if err != nil {
		// The parser's message repeats the URL, password and all.
		return nil, unavailable("the PostgreSQL URL is malformed").WithHint("write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	config.MaxConns = max(config.MaxConns, int32(connections()))
	config.MaxConnIdleTime = idleLife
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = lockWait
	}
	// Values are read as text, so their spelling must not depend on the server's settings.
	maps.Copy(conn.RuntimeParams, map[string]string{
		"application_name": "cellarer", "client_encoding": "UTF8", "TimeZone": "UTC", "DateStyle": "ISO",
		"IntervalStyle": "iso_8601", "bytea_output": "hex", "extra_float_digits": "1", "standard_conforming_strings": "on",
		"jit": "off",
	})
	// Closing the socket alone would leave the server working on the query.
	conn.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: time.Second}
	}
	return config, nil
}

func (s *postgresSource) Dialect() Dialect      { return Postgres }
func (s *postgresSource) Bun() *bun.DB          { return s.bun }
func (s *postgresSource) Epoch() (int64, error) { return 0, nil }

// SchemaChanged drops the prepared statements, which would keep their arguments' old types.
func (s *postgresSource) SchemaChanged() { s.schema.Add(1) }

// Query sends the statements in one round trip, which makes them one transaction.
func (s *postgresSource) Query(ctx context.Context, statements ...Statement) error {
	conn, err := s.readers.Acquire(ctx)
	if err != nil {
		return postgresFailure(ctx, err)
	}
	defer conn.Release()
	return s.sendBatch(ctx, conn.Conn().PgConn(), statements)
}

func (s *postgresSource) Write(ctx context.Context, write func(Tx) error) error {
	for attempt := 1; ; attempt++ {
		err := s.WriteOnce(ctx, write)
		if fault, ok := errors.AsType[*Fault](err); !ok || fault.Cause != CauseContention || attempt == writeAttempts {
			return err
		}
	}
}

func (s *postgresSource) Alter(ctx context.Context, write func(Tx) error) error {
	defer s.SchemaChanged()
	return s.Write(ctx, func(tx Tx) error {
		tx.Later(Statement{SQL: "SET LOCAL lock_timeout = " + strconv.FormatInt(lockWait.Milliseconds(), 10)})
		return write(tx)
	})
}

func (s *postgresSource) WriteOnce(ctx context.Context, write func(Tx) error) error {
	if s.writers == nil {
		return errReadOnly
	}
	conn, err := s.writers.Acquire(ctx)
	if err != nil {
		return postgresFailure(ctx, err)
	}
	defer conn.Release() // it closes a connection that is still in a transaction
	tx := &postgresTx{source: s, conn: conn.Conn().PgConn(), queued: []Statement{{SQL: "BEGIN ISOLATION LEVEL READ COMMITTED"}}}
	if err = write(tx); err == nil {
		err = tx.Query(ctx, Statement{SQL: "COMMIT"})
	}
	if err != nil && tx.conn.TxStatus() != 'I' && ctx.Err() == nil {
		_ = tx.conn.Exec(ctx, "ROLLBACK").Close() // if this fails too, closing the connection rolls back
	}
	return err
}

func (s *postgresSource) Close() (err error) {
	if s.bun != nil {
		err = s.bun.Close()
	}
	if s.writers != nil {
		s.writers.Close()
	}
	s.readers.Close()
	return err
}

type postgresTx struct {
	source *postgresSource
	conn   *pgconn.PgConn
	queued []Statement
}

func (*postgresTx) Dialect() Dialect { return Postgres }

func (tx *postgresTx) Later(statements ...Statement) { tx.queued = append(tx.queued, statements...) }

func (tx *postgresTx) Query(ctx context.Context, statements ...Statement) error {
	statements, tx.queued = append(tx.queued, statements...), nil
	return tx.source.sendBatch(ctx, tx.conn, statements)
}

func (tx *postgresTx) Verify(ctx context.Context) error {
	return tx.Query(ctx, Statement{SQL: "SET CONSTRAINTS ALL IMMEDIATE"})
}
