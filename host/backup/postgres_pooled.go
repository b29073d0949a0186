package backup

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"cellarer/host/store"
)

// inOneSession calls use with a location at which one program, which only reads, can rely on its session.
//
// pg_dump changes settings before it begins its transaction. A pooler would leave them in
// a session that others use, and could run the dump in one that lacks them. So the
// transaction is begun here, and the program is given that connection through a private socket.
func inOneSession(ctx context.Context, location string, use func(location string) error) error {
	config, err := postgresConfig(location)
	if err != nil {
		return err
	}
	conn, err := pgconn.ConnectConfig(ctx, &config.ConnConfig.Config)
	if err != nil {
		return err
	}
	pooled, err := store.IsPooled(ctx, conn)
	if err == nil && pooled {
		// The program's own BEGIN would get a warning.
		err = errors.Join(conn.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL client_min_messages = error").Close(), conn.SyncConn(ctx))
	}
	if err != nil || !pooled {
		_ = conn.Close(ctx) // nothing is pending on it
		if err != nil {
			return err
		}
		return use(location)
	}
	session, err := conn.Hijack()
	if err != nil {
		return err
	}
	defer session.Conn.Close() // a pooler discards a session that is left in a transaction
	return offer(ctx, session, use)
}

// offer serves a session to the first who connects to the location that use is given.
func offer(ctx context.Context, session *pgconn.HijackedConn, use func(location string) error) error {
	folder, err := os.MkdirTemp("", "cellarer") // only its owner can enter it
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	const port = "5432"
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(folder, ".s.PGSQL."+port))
	if err != nil {
		return err
	}
	defer listener.Close()
	go func() {
		if program, err := listener.Accept(); err == nil {
			relay(program, session)
		}
	}()
	options := url.Values{"host": {folder}, "port": {port}, "user": {session.Config.User}, "sslmode": {"disable"}}
	return use((&url.URL{Scheme: "postgres", Path: "/" + session.Config.Database, RawQuery: options.Encode()}).String())
}

// relay greets a program as the server did, and then passes on all that either says.
// If anything fails, the program reports a lost connection.
func relay(program net.Conn, session *pgconn.HijackedConn) {
	defer program.Close()
	greeter := pgproto3.NewBackend(program, program)
	if _, err := greeter.ReceiveStartupMessage(); err != nil {
		return
	}
	greeter.Send(&pgproto3.AuthenticationOk{})
	for name, value := range session.ParameterStatuses {
		greeter.Send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	if greeter.Send(&pgproto3.ReadyForQuery{TxStatus: session.TxStatus}); greeter.Flush() != nil {
		return
	}
	go func() { _, _ = io.Copy(session.Conn, program) }()
	_, _ = io.Copy(program, session.Conn)
}
