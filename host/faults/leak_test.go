package faults

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"cellarer/sdk/abi"
)

// patience is how long a test waits for what takes milliseconds.
const patience = time.Minute

// eventually tries until holds returns nil.
func eventually(t *testing.T, holds func() error) {
	t.Helper()
	giveUp := time.After(patience)
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := holds()
		if err == nil {
			return
		}
		select {
		case <-giveUp:
			t.Fatal(err)
		case <-time.After(pause):
		}
	}
}

// private matches what no caller may be told: a password, an address, a path, the source's name, or SQL.
var private = regexp.MustCompile(password + `|127\.0\.0\.1|\w/\w|\.sqlite|test_\w+|_cellarer_|\b(SELECT|INSERT|UPDATE|DELETE|PRAGMA|COMMIT)\b`)

// wantClear checks that a caller is told that the source is at fault, in these words, and nothing private.
func wantClear(t *testing.T, err error, words string) {
	t.Helper()
	told, ok := errors.AsType[*abi.Error](err)
	switch {
	case !ok || told.Code != abi.CodeUnavailable && told.Code != abi.CodeTimeout:
		t.Errorf("want unavailable or timeout, got %#v", err)
	case !regexp.MustCompile(words).MatchString(told.Error()):
		t.Errorf("want %q in: %v", words, told)
	case private.MatchString(told.Error()):
		t.Errorf("%q is private: %v", private.FindString(told.Error()), told)
	}
}

// goroutineIn returns the stack of a goroutine that runs code of that name, as an error.
func goroutineIn(code *regexp.Regexp) error {
	stacks := make([]byte, 1<<20)
	stacks = bytes.ReplaceAll(stacks[:runtime.Stack(stacks, true)], []byte("cellarer/host/store/storetest"), nil)
	if found := code.FindIndex(stacks); found != nil {
		return fmt.Errorf("a goroutine is left in %s", stacks[found[0]:min(found[0]+1500, len(stacks))])
	}
	return nil
}

var (
	// callCode runs only during a call, which includes all the time that it holds an instance of a module.
	callCode  = regexp.MustCompile(`cellarer/host/(entities\.|scripts\.|modelling\.|sandbox\.\(\*(call|Module)\)\.[A-Z]|server\.\(\*Server\)\.run)`)
	indexCode = regexp.MustCompile(`cellarer/host/textindex\.`)
	hostCode  = regexp.MustCompile(`cellarer/host(\.|/[^f])|jackc/|database/sql\.`)
)

// settle waits until no call is running, and the source has no transaction or lock of the server's.
func (s *shop) settle() {
	s.t.Helper()
	eventually(s.t, func() error { return goroutineIn(callCode) })
	s.awaitTransactions()
}

func (s *shop) awaitTransactions() {
	s.t.Helper()
	eventually(s.t, func() error {
		if s.proxy == nil {
			if outcome := s.column("PRAGMA wal_checkpoint(TRUNCATE)"); outcome[0] != "0 0 0" {
				return fmt.Errorf("a transaction keeps the log from being emptied: %s", outcome)
			}
		} else if open := s.column(`SELECT state, query FROM pg_stat_activity WHERE datname = current_database()
			AND backend_type = 'client backend' AND pid <> pg_backend_pid() AND state <> 'idle'`); open != nil {
			return fmt.Errorf("transactions are open: %s", open)
		}
		return nil
	})
}

// wantNothingLeft checks, once all that is opened after it has been closed, that no goroutine, connection or file is left.
func wantNothingLeft(t *testing.T) {
	folder := filepath.Dir(t.TempDir())
	t.Cleanup(func() {
		if t.Failed() {
			return
		}
		eventually(t, func() error { return goroutineIn(hostCode) })
		descriptors, _ := filepath.Glob("/proc/self/fd/*") // only Linux has them
		for _, descriptor := range descriptors {
			if file, _ := os.Readlink(descriptor); strings.HasPrefix(file, folder) {
				t.Errorf("%s is left open", file)
			}
		}
	})
}
