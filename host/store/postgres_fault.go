package store

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// postgresCauses maps SQLSTATE codes, and classes of them, to causes.
var postgresCauses = map[string]Cause{
	"0A000": CauseSchema, // a prepared statement's result has changed its type
	"42":    CauseSchema,
	"42501": CauseDenied,
	"25006": CauseDenied,
	"22":    CauseValue,
	"23":    CauseCheck,
	"23001": CauseReference,
	"23502": CauseNotNull,
	"23503": CauseReference,
	"23505": CauseUnique,
	"P0":    CauseTrigger,
	"40001": CauseContention,
	"40P01": CauseContention,
}

// postgresOutages has what a caller is told of the codes and classes that are
// no fault of the statement.
var postgresOutages = map[string]struct {
	message, cure string
	damage        bool
}{
	"53":    {"the PostgreSQL server has run out of memory or of another resource", "try again, or ask for less at a time", false},
	"53100": {"the disk of the PostgreSQL server is full", diskCure, false},
	"57014": {"the PostgreSQL server cancelled the statement", "ask for less at a time; it may have a statement_timeout", false},
	"58":    {"the disk of the PostgreSQL server has failed", "the operator finds the cause in its log", false},
	"XX001": {"the PostgreSQL database is damaged", damageCure, true},
	"XX002": {"an index in the PostgreSQL database is damaged", "the operator builds it again with REINDEX", true},
}

// postgresRefusals says why a connection was refused, without the names that the server's own words have.
var postgresRefusals = map[string]string{
	"28":    ": it does not accept this role or password from this machine",
	"3D000": ": the database does not exist",
	"53300": ": it has too many",
	"57P03": ": it is starting or stopping",
}

func byCode[V any](table map[string]V, code string) (V, bool) {
	v, ok := table[code]
	if !ok {
		v, ok = table[code[:min(2, len(code))]]
	}
	return v, ok
}

const lockNotAvailable = "55P03"

// silence is a failure after which it is not known how far the server has got.
type silence struct{ error }

func (s silence) Unwrap() error { return s.error }

// commitFailure explains the failure of the statements that end in a COMMIT.
func commitFailure(err error) error {
	if _, silent := errors.AsType[silence](err); silent {
		return &Outage{told: ErrUnsure, reason: "the commit got no answer"}
	}
	return err
}

func postgresFailure(ctx context.Context, err error) error {
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case !connecting && (!answered || refusal.SeverityUnlocalized == "FATAL" || refusal.SeverityUnlocalized == "PANIC"):
		if ctx.Err() == nil {
			return silence{outage("the connection to the PostgreSQL server was lost", "try again", rootCause(err).Error())}
		}
		if pgconn.SafeToRetry(err) { // nothing was sent
			return ctx.Err()
		}
		return silence{ctx.Err()}
	case ctx.Err() != nil:
		return ctx.Err()
	case connecting && answered:
		why, _ := byCode(postgresRefusals, refusal.Code)
		return outage("the PostgreSQL server refused the connection"+why, "", refusal.Message)
	case connecting:
		return outage("the PostgreSQL server cannot be reached", "check that it is running, and the host, port and sslmode in its URL", rootCause(err).Error())
	case refusal.Code == lockNotAvailable:
		return unavailable("a table is locked by another transaction").WithHint("try again when that has ended; pg_stat_activity shows the open ones")
	}
	if known, ok := byCode(postgresOutages, refusal.Code); ok {
		failure := outage(known.message, known.cure, refusal.Message)
		failure.Damage = known.damage
		return failure
	}
	cause, _ := byCode(postgresCauses, refusal.Code)
	return &Fault{Cause: cause, Message: refusal.Message, Detail: refusal.Detail, Table: refusal.TableName, Constraint: refusal.ConstraintName, Columns: brokenColumns(refusal)}
}

// rootCause picks the network's own error out of pgx's list of its attempts, which takes several lines.
func rootCause(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network
	}
	return cmp.Or(errors.Unwrap(err), err)
}

// brokenColumns reads details such as `Key (a, "b c")=(1, 2) already exists.`
func brokenColumns(refusal *pgconn.PgError) []string {
	if refusal.ColumnName != "" {
		return []string{refusal.ColumnName}
	}
	before, _, found := strings.Cut(refusal.Detail, ")=(")
	_, list, _ := strings.Cut(before, "(")
	if !found {
		return nil
	}
	columns := strings.Split(list, ", ")
	for i, column := range columns {
		columns[i] = strings.Trim(column, `"`)
	}
	return columns
}
