//go:build unix

package main

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"cellarer/host/store/storetest"
	"cellarer/internal/testenv"
)

// ownPostgres is a server that a test may stop. It listens only on a socket in
// its folder, as a port could be taken by another while it is down.
type ownPostgres struct {
	t      *testing.T
	folder string
	// owner is set for root, as whom PostgreSQL does not run.
	owner *syscall.Credential
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func startPostgres(t *testing.T) *ownPostgres {
	// A test's own folder is closed to other users, and too long a path for a socket.
	p := &ownPostgres{t: t, folder: must(os.MkdirTemp("/tmp", "cellarer-nodes"))(t)}
	t.Cleanup(func() { _ = os.RemoveAll(p.folder) })
	if os.Getuid() == 0 {
		nobody := must(user.Lookup("nobody"))(t)
		uid, gid := must(strconv.Atoi(nobody.Uid))(t), must(strconv.Atoi(nobody.Gid))(t)
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(p.folder, uid, gid); err != nil {
			t.Fatal(err)
		}
	}
	p.run("initdb", "--username", "postgres", "--auth", "trust", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	p.start()
	t.Cleanup(p.crash)
	return p
}

func (p *ownPostgres) run(program string, args ...string) {
	p.t.Helper()
	cmd := exec.CommandContext(context.WithoutCancel(p.t.Context()), testenv.Program(p.t, program), append(args, "--pgdata", p.folder)...)
	cmd.Dir, cmd.SysProcAttr = p.folder, &syscall.SysProcAttr{Credential: p.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
}

// start does without fsync: what a process has written outlasts it, as the system keeps running.
func (p *ownPostgres) start() {
	p.t.Helper()
	p.run("pg_ctl", "start", "--wait", "--timeout", "300", "--log", filepath.Join(p.folder, "log"),
		"--options", "-p 5432 -k "+p.folder+" -c listen_addresses= -c fsync=off")
}

// crash stops it without a checkpoint, so that the next start must recover.
func (p *ownPostgres) crash() {
	p.t.Helper()
	p.run("pg_ctl", "stop", "--wait", "--timeout", "300", "--mode", "immediate")
}

func (p *ownPostgres) url(database string) string {
	return "postgres://postgres@/" + database + "?port=5432&host=" + url.QueryEscape(p.folder)
}

func (p *ownPostgres) create(database string, scripts ...string) string {
	storetest.Exec(p.t, p.url("postgres"), "CREATE DATABASE "+database)
	storetest.Exec(p.t, p.url(database), scripts...)
	return p.url(database)
}
