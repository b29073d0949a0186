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
	names *simplelru.LRU[string, string]
	count int
	// stale are prepared on the server, and wait to be dropped there.
	stale []string
}

func statementsOf(conn *pgconn.PgConn) *postgresStatements {
	const key = "cellarer"
	p, ok := conn.CustomData()[key].(*postgresStatements)
	if !ok {
		p = &postgresStatements{}
		p.names, _ = simplelru.NewLRU(preparedStatements, func(_, name string) { p.stale = append(p.stale, name) })
		conn.CustomData()[key] = p
	}
	return p
}

func (p *postgresStatements) prepare(ctx context.Context, conn *pgconn.PgConn, sql string) (string, error) {
	if name, ok := p.names.Get(sql); ok {
		return name, nil
	}
	p.count++
	name := "cellarer_" + strconv.Itoa(p.count)
	if _, err := conn.Prepare(ctx, name, sql, nil); err != nil {
		return "", err
	}
	p.names.Add(sql, name)
	return name, nil
}

func (p *postgresStatements) dropStale(ctx context.Context, conn *pgconn.PgConn) error {
	for ; len(p.stale) > 0; p.stale = p.stale[1:] {
		if err := conn.Deallocate(ctx, p.stale[0]); err != nil {
			return err
		}
	}
	return nil
}

func sendBatch(ctx context.Context, conn *pgconn.PgConn, statements []Statement) error {
	prepared := statementsOf(conn)
	if err := prepared.dropStale(ctx, conn); err != nil {
		return postgresFailure(ctx, err)
	}
	var batch pgconn.Batch
	for _, s := range statements {
		name, err := prepared.prepare(ctx, conn, s.SQL)
		if err != nil {
			return postgresFailure(ctx, err)
		}
		batch.ExecPrepared(name, spellArguments(s.Args), nil, nil)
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

// failure forgets all statements if one has turned out not to fit the schema any more.
func (p *postgresStatements) failure(ctx context.Context, err error) error {
	err = postgresFailure(ctx, err)
	if fault, ok := errors.AsType[*Fault](err); ok && fault.Cause == CauseSchema {
		p.names.Purge()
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
		default:
			spelled[i] = append([]byte{}, arg.String()...)
		}
	}
	return spelled
}
