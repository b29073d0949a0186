package storetest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"cellarer/internal/testenv"
)

// PgBouncer is the address of one that pools the transactions of the tests'
// PostgreSQL server, with its default settings otherwise.
type PgBouncer string

// StartPgBouncer starts one on loopback, which ends with the test.
func StartPgBouncer(t testing.TB) PgBouncer {
	t.Helper()
	server, err := pgconn.ParseConfig(testenv.Postgres(t))
	check(t, err)
	target := fmt.Sprintf("host=%s port=%d user=%s", server.Host, server.Port, server.User)
	if server.Password != "" {
		target += " password='" + strings.ReplaceAll(server.Password, "'", "''") + "'"
	}
	var said string
	for range 5 { // another program may take the port in between
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		check(t, err)
		check(t, listener.Close())
		address := listener.Addr().String()
		_, port, _ := net.SplitHostPort(address)
		var up bool
		if said, up = runPgBouncer(t, "[databases]\n* = "+target+"\n[pgbouncer]\npool_mode = transaction\n"+
			"auth_type = any\nunix_socket_dir =\nlisten_addr = 127.0.0.1\nlisten_port = "+port+"\n"); up {
			return PgBouncer(address)
		}
	}
	t.Fatalf("PgBouncer did not start:\n%s", said)
	return ""
}

func runPgBouncer(t testing.TB, settings string) (said string, up bool) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pgbouncer.ini")
	check(t, os.WriteFile(path, []byte(settings), 0o600))
	args := []string{path}
	if os.Geteuid() == 0 { // it refuses to run as root
		args = []string{"--user=nobody", path}
	}
	program := exec.Command(testenv.Program(t, "pgbouncer"), args...)
	log, err := program.StderrPipe()
	check(t, err)
	check(t, program.Start())
	t.Cleanup(func() {
		_ = program.Process.Kill() // it may have ended by itself
		_ = program.Wait()
	})
	for lines := bufio.NewScanner(log); lines.Scan(); said += lines.Text() + "\n" {
		if strings.Contains(lines.Text(), "process up") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return said, true
		}
	}
	return said, false
}

// To returns a location that reaches the same database through PgBouncer.
func (b PgBouncer) To(t testing.TB, location string) string {
	t.Helper()
	address, err := url.Parse(location)
	check(t, err)
	address.Host, address.RawQuery = string(b), "sslmode=disable"
	return address.String()
}

// WantUntouched fails the test if the session that PgBouncer lends next, which is the one
// used last, has been left with anything that its next user would not expect.
func WantUntouched(t testing.TB, pooled string) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), pooled)
	check(t, err)
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), `SELECT name FROM pg_settings WHERE source = 'session'
			AND name NOT IN ('application_name', 'client_encoding', 'TimeZone', 'DateStyle', 'standard_conforming_strings')
		UNION ALL SELECT statement FROM pg_prepared_statements
		UNION ALL SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema()
		UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`).ReadAll()
	check(t, err)
	if left := results[0].Rows; len(left) > 0 {
		t.Errorf("a pooled session was left with %q", left)
	}
}
