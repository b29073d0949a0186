package store

import (
	"context"
	"errors"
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

const lockNotAvailable = "55P03"

func postgresFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case connecting && answered:
		return unavailable("the PostgreSQL server refused the connection: %s", refusal.Message)
	case connecting:
		return unavailable("the PostgreSQL server cannot be reached").WithHint("check that it is running, and the host, port and sslmode in its URL")
	case !answered || refusal.SeverityUnlocalized == "FATAL":
		return unavailable("the connection to the PostgreSQL server was lost").WithHint("try again")
	case refusal.Code == lockNotAvailable:
		return unavailable("a table is locked by another transaction").WithHint("try again when that has ended; pg_stat_activity shows the open ones")
	}
	cause, ok := postgresCauses[refusal.Code]
	if !ok {
		cause = postgresCauses[refusal.Code[:2]]
	}
	return &Fault{Cause: cause, Message: refusal.Message, Detail: refusal.Detail, Table: refusal.TableName, Constraint: refusal.ConstraintName, Columns: brokenColumns(refusal)}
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
