package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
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
	// pooled says that the latest connection led to a pooler.
	pooled atomic.Bool
}

func openPostgres(ctx context.Context, location string, writable bool) (Source, error) {
	config, err := postgresConfig(location)
	if err != nil {
		return nil, err
	}
	s := &postgresSource{}
	if s.readers, err = s.newPool(ctx, config, &readerSessions); err != nil {
		return nil, err
	}
	err = s.Query(ctx, Statement{SQL: "SELECT 1"})
	if err == nil && writable {
		s.writers, err = s.newPool(ctx, config, &writerSessions)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if writable {
		s.bun = bun.NewDB(stdlib.OpenDBFromPool(s.writers), pgdialect.New())
	}
	return s, nil
}

func (s *postgresSource) newPool(ctx context.Context, config *pgxpool.Config, kind *sessionKind) (*pgxpool.Pool, error) {
	config = config.Copy()
	config.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) error {
		if s.pooled.Load() { // bun's queries then name no statement, and still get their values in binary
			conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		}
		return nil
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		err := kind.settle(ctx, conn.PgConn())
		if err == nil {
			s.pooled.Store(isPooled(conn.PgConn()))
		}
		return err
	}
	return pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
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
	config.ShouldPing = func(ctx context.Context, use pgxpool.ShouldPingParams) bool {
		return use.IdleDuration > time.Second || ctx.Value(unhurried{}) != nil
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = lockWait
	}
	maps.Copy(conn.RuntimeParams, startupSettings)
	// A query that outlasts its context by more than a moment costs its connection, and pgx has the server
	// cancel it. pgx's handler that keeps the connection hangs up on its own cancel request, of which PgBouncer 1.18 dies.
	conn.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.DeadlineContextWatcherHandler{Conn: conn.Conn(), DeadlineDelay: 100 * time.Millisecond}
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
	lent, err := s.readers.Acquire(ctx)
	if err != nil {
		return postgresFailure(ctx, err)
	}
	defer lent.Release()
	conn := lent.Conn().PgConn()
	if isPooled(conn) {
		defer rollBack(ctx, conn)
		statements = slices.Concat(readerSessions.begin(conn, "REPEATABLE READ, READ ONLY"), statements, []Statement{{SQL: "COMMIT"}})
	}
	return s.sendBatch(ctx, conn, statements)
}

// rollBack ends a transaction that is still open. Where it cannot, the pool closes the connection, which does.
func rollBack(ctx context.Context, conn *pgconn.PgConn) {
	if conn.TxStatus() != 'I' && ctx.Err() == nil {
		_ = conn.Exec(ctx, "ROLLBACK").Close()
	}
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
	defer conn.Release()
	tx := &postgresTx{source: s, conn: conn.Conn().PgConn()}
	tx.Later(writerSessions.begin(tx.conn, "READ COMMITTED")...)
	if err = write(tx); err == nil {
		err = commitFailure(tx.Query(ctx, Statement{SQL: "COMMIT"}))
	}
	rollBack(ctx, tx.conn)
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
