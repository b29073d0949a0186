package store

import (
	"context"
	"encoding/hex"
	"errors"
	"strconv"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"cellarer/host/value"
)

// postgresStatements are the prepared statements of one connection.
type postgresStatements struct {
	kept  *simplelru.LRU[string, *pgconn.StatementDescription]
	count int
	// schema is the source's count of schema changes when they were prepared.
	schema int64
	// stale are prepared on the server, and wait to be dropped there.
	stale []string
}

func statementsOf(conn *pgconn.PgConn, schema int64) *postgresStatements {
	const key = "cellarer"
	p, ok := conn.CustomData()[key].(*postgresStatements)
	if !ok {
		p = &postgresStatements{}
		p.kept, _ = simplelru.NewLRU(preparedStatements, func(_ string, s *pgconn.StatementDescription) { p.stale = append(p.stale, s.Name) })
		conn.CustomData()[key] = p
	}
	if p.schema != schema {
		p.schema = schema
		p.kept.Purge()
	}
	return p
}

func (p *postgresStatements) prepare(ctx context.Context, conn *pgconn.PgConn, sql string) (*pgconn.StatementDescription, error) {
	if described, ok := p.kept.Get(sql); ok {
		return described, nil
	}
	p.count++
	described, err := conn.Prepare(ctx, "cellarer_"+strconv.Itoa(p.count), sql, nil)
	if err == nil {
		p.kept.Add(sql, described)
	}
	return described, err
}

func (p *postgresStatements) dropStale(ctx context.Context, conn *pgconn.PgConn) error {
	for ; len(p.stale) > 0; p.stale = p.stale[1:] {
		if err := conn.Deallocate(ctx, p.stale[0]); err != nil {
			return err
		}
	}
	return nil
}

func (s *postgresSource) sendBatch(ctx context.Context, conn *pgconn.PgConn, statements []Statement) error {
	prepared := statementsOf(conn, s.schema.Load())
	if err := prepared.dropStale(ctx, conn); err != nil {
		return postgresFailure(ctx, err)
	}
	var batch pgconn.Batch
	for _, statement := range statements {
		if isPooled(conn) { // a prepared statement would stay behind in a session that others use
			batch.ExecParams(statement.SQL, spellArguments(statement.Args), nil, nil, nil)
			continue
		}
		described, err := prepared.prepare(ctx, conn, statement.SQL)
		if err != nil {
			return postgresFailure(ctx, err)
		}
		batch.ExecStatement(described, spellArguments(statement.Args), nil, nil)
	}
	results := conn.ExecBatch(ctx, &batch)
	defer func() { _ = results.Close() }() // what it would report has been returned
	for i := range statements {
		var refused, failed error
		if results.NextResult() {
			reader := results.ResultReader()
			refused = readRows(reader, statements[i].Row)
			_, failed = reader.Close()
		} else {
			failed = results.Close()
		}
		if refused == nil && failed != nil {
			refused = prepared.failure(ctx, failed)
		}
		if err := statements[i].finish(refused); err != nil {
			return err
		}
	}
	if err := results.Close(); err != nil {
		return prepared.failure(ctx, err)
	}
	return nil
}

// failure forgets all statements if one may not fit the schema any more.
func (p *postgresStatements) failure(ctx context.Context, err error) error {
	err = postgresFailure(ctx, err)
	if fault, ok := errors.AsType[*Fault](err); ok && (fault.Cause == CauseSchema || fault.Cause == CauseValue) {
		p.kept.Purge()
	}
	return err
}

func readRows(reader *pgconn.ResultReader, each func([]value.Value) error) error {
	var row []value.Value
	for each != nil && reader.NextRow() {
		row = row[:0]
		for i, cell := range reader.Values() {
			row = append(row, readCell(reader.FieldDescriptions()[i].DataTypeOID, cell))
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return nil
}

// readCell gives a cell the class that SQLite would. Decimals stay text, and so exact.
func readCell(typeOID uint32, cell []byte) value.Value {
	if cell == nil {
		return value.Value{}
	}
	switch typeOID {
	case pgtype.BoolOID:
		return value.Bool(cell[0] == 't')
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		if n, err := strconv.ParseInt(string(cell), 10, 64); err == nil {
			return value.Integer(n)
		}
	case pgtype.Float4OID, pgtype.Float8OID:
		if x, err := strconv.ParseFloat(string(cell), 64); err == nil {
			return value.Real(x)
		}
	case pgtype.ByteaOID:
		if bytes, err := hex.AppendDecode(nil, cell[len(`\x`):]); err == nil {
			return value.Blob(string(bytes))
		}
	}
	return value.Text(string(cell))
}

func spellArguments(args []value.Value) [][]byte {
	spelled := make([][]byte, len(args))
	for i, arg := range args {
		switch arg.Class {
		case value.ClassNull:
		case value.ClassBlob:
			spelled[i] = hex.AppendEncode([]byte(`\x`), []byte(arg.Text))
		case value.ClassReal: // it keeps the sign of a zero
			spelled[i] = strconv.AppendFloat(nil, arg.Real, 'f', -1, 64)
		default:
			spelled[i] = append([]byte{}, arg.String()...)
		}
	}
	return spelled
}
