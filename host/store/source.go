package store

import (
	"context"
	"net/url"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/value"
)

// Dialect is the kind of SQL that a source speaks.
type Dialect uint8

// The two dialects.
const (
	SQLite Dialect = iota
	Postgres
)

// Statement is SQL with its arguments, which it names $1, $2 and so on in
// PostgreSQL and ?1, ?2 in SQLite. It is prepared once for each connection.
type Statement struct {
	SQL  string
	Args []value.Value
	// Row receives each row. The slice is reused; the values may be kept.
	Row func(row []value.Value) error
	// Then is called when the statement has run, with its error or nil, and
	// returns the error to go on with. It must not run statements.
	Then func(err error) error
	// Needless may say, once the statements before have run, that this one's
	// rows are no longer wanted. Only SQLite asks: PostgreSQL has been sent all
	// the statements by then.
	Needless func() bool
	// Grouping, on SQLite, is worked out first; SQL then reads its groups.
	Grouping *Grouping
	// Brief has SQLite give a read up with [ErrLong] after about a millisecond's work.
	Brief bool
}

func (s *Statement) finish(err error) error {
	if s.Then == nil {
		return err
	}
	return s.Then(err)
}

// Querier runs statements in order, and stops at the first error. They all see
// one state of the data.
type Querier interface {
	Query(ctx context.Context, statements ...Statement) error
}

// Reader is a source, or a transaction in one.
type Reader interface {
	Querier
	Dialect() Dialect
}

// Tx is a transaction that writes.
type Tx interface {
	Reader
	// Later queues statements to run before the next query or the commit. It
	// saves a round trip where nothing waits for their rows.
	Later(statements ...Statement)
	// Verify checks now the constraints that would wait for the commit.
	Verify(ctx context.Context) error
}

// Source is the SQLite file or PostgreSQL database behind a database. Its own
// Query cannot write.
type Source interface {
	Reader
	// Write commits all that write does, durably, or none of it. If another
	// transaction gets in its way, write is rolled back and called again.
	Write(ctx context.Context, write func(Tx) error) error
	// WriteOnce is Write for a function that cannot be repeated.
	WriteOnce(ctx context.Context, write func(Tx) error) error
	// Alter is Write for changes of the schema. SQLite then neither checks nor
	// follows foreign keys, so that a table can be dropped and made anew.
	// PostgreSQL gives up on a lock after a few seconds, since all who come
	// later for that table wait behind it.
	Alter(ctx context.Context, write func(Tx) error) error
	// Epoch looks at a SQLite file, and rises if it may have been replaced by
	// another. Later queries then read the new one.
	Epoch() (int64, error)
	// SchemaChanged tells the source that its tables are no longer as they were.
	SchemaChanged()
	// Bun reaches the same database, for migrations and state. It is nil
	// unless the source is writable.
	Bun() *bun.DB
	Close() error
}

// Open connects to a location: a PostgreSQL URL, or else a SQLite file's path.
func Open(ctx context.Context, location string, writable bool) (Source, error) {
	if IsPostgres(location) {
		return openPostgres(ctx, location, writable)
	}
	return openSQLite(ctx, location, writable)
}

// IsPostgres reports whether a location is a PostgreSQL URL.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Redact returns a location without its password or options.
func Redact(location string) string {
	if !IsPostgres(location) {
		return location
	}
	address, err := url.Parse(location)
	if err != nil {
		return "postgres://…"
	}
	address.RawQuery = ""
	return address.Redacted()
}

// Quote writes a name so that both dialects read it as a name.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
