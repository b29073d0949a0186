package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"

	"cellarer/sdk/abi"
)

// Cause is why a source refused a statement, in the same terms for both engines.
type Cause uint8

// The causes that callers tell apart.
const (
	CauseOther Cause = iota
	// CauseSchema: a table or column is not, or no longer, as the statement assumes.
	CauseSchema
	// CauseValue: a value does not fit its type.
	CauseValue
	CauseNotNull
	CauseUnique
	CauseReference
	CauseCheck
	// CauseTrigger: a trigger of the source raised an error.
	CauseTrigger
	// CauseDenied: the source's own permissions forbid the statement.
	CauseDenied
	// CauseContention: another transaction was in the way.
	CauseContention
)

// Fault is a source's refusal of a statement. Its text is the engine's own and
// may hold data, so it is not for every caller's eyes.
type Fault struct {
	Cause   Cause
	Message string
	// Detail is what PostgreSQL adds to its message.
	Detail string
	// Table, Constraint and Columns name what was broken, as far as the engine says.
	Table      string
	Constraint string
	Columns    []string
}

func (f *Fault) Error() string { return f.Message }

// Outage is a failure of the source itself, which its operator must mend. It
// unwraps to what any caller may be told. Its own text adds the engine's words,
// which may name files, hosts and roles.
type Outage struct {
	told   *abi.Error
	reason string
	// Damage says that stored data, or an index of it, cannot be read.
	Damage bool
}

func (o *Outage) Error() string { return o.told.Error() + " (" + o.reason + ")" }
func (o *Outage) Unwrap() error { return o.told }

func outage(message, cure, reason string) *Outage {
	return &Outage{told: &abi.Error{Code: abi.CodeUnavailable, Message: message, Hint: cure}, reason: reason}
}

// AsOutage finds the outage behind the error of a statement, also of one that
// has gone through bun. It returns nil for any other error.
func AsOutage(ctx context.Context, err error) *Outage {
	known, _ := errors.AsType[*Outage](err)
	if err == nil || errors.As(err, new(*abi.Error)) {
		return known
	}
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok {
		err = sqliteFailure(int32(refusal.Code()), refusal.Error())
	} else if errors.As(err, new(*pgconn.PgError)) || errors.As(err, new(*pgconn.ConnectError)) || errors.As(err, new(*net.OpError)) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = postgresFailure(ctx, err)
	}
	known, _ = errors.AsType[*Outage](err)
	return known
}

// ErrUnsure is the failure of a write whose commit was sent and not confirmed.
// Every other failure of a write has left nothing.
var ErrUnsure = unavailable("the source did not confirm the write, which may have been kept").WithHint(UnsureCure)

// UnsureCure is the hint for a write that may have been kept.
const UnsureCure = "repeat the call if it has an idempotency_key; if not, look at get_history first"

const (
	diskCure   = "try again when the operator has made room"
	damageCure = "restore it from a backup"
)

func unavailable(format string, args ...any) *abi.Error {
	return abi.Errorf(abi.CodeUnavailable, format, args...)
}
