package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A pooler such as PgBouncer lends a session of the server for one transaction,
// and then to someone else. Nothing may be expected in such a session, or left in
// it. So a direct connection is given its settings once, and one through a pooler
// in each transaction, in the round trip of its first statements.

// startupSettings are those that PgBouncer keeps for each client. It refuses any other.
var startupSettings = map[string]string{
	"application_name": "cellarer", "client_encoding": "UTF8", "TimeZone": "UTC", "DateStyle": "ISO", "standard_conforming_strings": "on",
}

// In these, %[1]t says whether they end with the transaction.
const (
	// Values are read as text, so their spelling must not depend on the server's settings.
	commonSettings = `SELECT set_config('IntervalStyle', 'iso_8601', %[1]t), set_config('bytea_output', 'hex', %[1]t),
		set_config('extra_float_digits', '1', %[1]t), set_config('jit', 'off', %[1]t)`
	// The cost that PostgreSQL comes with is a spinning disk's. It makes the planner sort a
	// bitmap scan where an index has the order. An operator's own choice is left alone.
	readerSettings = commonSettings + `,
		CASE current_setting('random_page_cost') WHEN '4' THEN set_config('random_page_cost', '1.1', %[1]t) END`
)

// sessionWait is how long a new connection waits for a pooler to have a session free.
const sessionWait = 30 * time.Second

// sessionKind is what a pool's connections are for.
type sessionKind struct {
	// direct is run once on a direct connection, and pooled at the start of each transaction on any other.
	direct string
	pooled Statement
}

var (
	readerSessions = sessionKind{
		direct: fmt.Sprintf(readerSettings, false) + "; SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
		pooled: Statement{SQL: fmt.Sprintf(readerSettings, true)},
	}
	writerSessions = sessionKind{direct: fmt.Sprintf(commonSettings, false), pooled: Statement{SQL: fmt.Sprintf(commonSettings, true)}}
)

// IsPooled reports whether a connection leads to a pooler. One makes up the
// process id that it greets a client with, as it has no session for it yet.
func IsPooled(ctx context.Context, conn *pgconn.PgConn) (bool, error) {
	result := conn.ExecParams(ctx, "SELECT WHERE pg_backend_pid() = $1::int8", [][]byte{strconv.AppendUint(nil, uint64(conn.PID()), 10)}, nil, nil, nil).Read()
	return result.CommandTag.RowsAffected() == 0, result.Err
}

const pooledKey = "cellarer pooled"

func isPooled(conn *pgconn.PgConn) bool { return conn.CustomData()[pooledKey] == true }

// settle makes a new connection ready for use.
func (k *sessionKind) settle(ctx context.Context, conn *pgconn.PgConn) error {
	ctx, cancel := context.WithTimeout(ctx, sessionWait)
	defer cancel()
	pooled, err := IsPooled(ctx, conn)
	if conn.CustomData()[pooledKey] = pooled; err != nil || pooled {
		return err
	}
	return conn.Exec(ctx, k.direct).Close()
}

// begin returns the statements that start a transaction.
func (k *sessionKind) begin(conn *pgconn.PgConn, modes string) []Statement {
	statements := []Statement{{SQL: "BEGIN ISOLATION LEVEL " + modes}}
	if isPooled(conn) {
		statements = append(statements, k.pooled)
	}
	return statements
}
