package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cellarer/host/audit"
	"cellarer/host/backup"
	"cellarer/host/entities"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/host/transfer"
	"cellarer/internal/testenv"
	"cellarer/sdk/abi"
)

func TestOnAFullDisk(t *testing.T) {
	if !testenv.InChild(t) {
		return
	}
	shared := openShop(t, storetest.SQLite)
	run := func(name string, test func(*testing.T, *shop)) {
		t.Run(name, func(t *testing.T) {
			s := *shared
			s.t = t
			test(t, &s)
		})
	}
	run("reads go on, and the audit log catches up", testReadsAndAudit)
	run("a change of the catalog fails whole", testCatalog)
	run("a backup and an export leave the earlier file", testOutputs)
	for _, kind := range writes {
		run(kind.name+" leaves all or none", func(t *testing.T, s *shop) {
			tr := s.begin(kind.prepare)
			// The log begins empty, and each step ends it at another place in a page.
			for room, kept := uint64(0), false; !kept; room += 11_000 {
				var err error
				s.awaitTransactions()
				testenv.OnFullDisk(t, room, func() { err = s.overMCP(t.Context(), tr.next) })
				if kept = tr.judge(err, fmt.Sprint(room, " bytes")); err != nil || room == 0 {
					wantClear(t, err, "disk .* is full|the model is written, but the catalog failed")
				}
			}
			s.settle()
		})
	}
}

func testReadsAndAudit(t *testing.T, s *shop) {
	const calls = 5
	testenv.OnFullDisk(t, 0, func() {
		for range calls {
			s.clerk.Call("get_entity", `{"type": "job", "id": 1}`)
		}
		if _, err := s.Audit.Events(t.Context(), audit.Query{}); err == nil { // which first stores what is pending
			t.Error("the audit log was written")
		}
	})
	events, err := s.Audit.Events(t.Context(), audit.Query{User: "clerk", Kind: audit.KindCall})
	check(t, err)
	var recorded int64
	for _, event := range events {
		if event.Action == "get_entity" {
			recorded += event.Count
		}
	}
	if recorded != calls {
		t.Errorf("the audit log has %d of %d calls", recorded, calls)
	}
}

func testCatalog(t *testing.T, s *shop) {
	testenv.OnFullDisk(t, 0, func() {
		if _, err := s.Identity.CreateToken(t.Context(), identity.Operator, "shop", "clerk", identity.ScopeRead); err == nil || !strings.Contains(err.Error(), "disk") {
			t.Errorf("making a token: %v", err)
		}
	})
	if !s.Admits("shop", s.clerkToken) {
		t.Error("the old token has ended, with no new one")
	}
	if s.Token("shop", "clerk", identity.ScopeRead); s.Admits("shop", s.clerkToken) {
		t.Error("the catalog takes no change")
	}
}

func testOutputs(t *testing.T, s *shop) {
	export := func(path string) error {
		return s.Transfer(t.Context(), "shop", "ada", "export", func(agent entities.Agent) error {
			_, err := transfer.ExportFile(t.Context(), s.Entities, agent, path, transfer.ExportOptions{Search: abi.Search{Type: "job"}})
			return err
		})
	}
	for name, save := range map[string]func(string) error{"jobs.csv": export, "jobs.xlsx": export, "home.zip": func(path string) error {
		_, err := backup.Create(t.Context(), s.Host.Host, path, backup.Options{})
		return err
	}} {
		folder := t.TempDir()
		path := filepath.Join(folder, name)
		check(t, save(path))
		earlier, err := os.Stat(path)
		check(t, err)
		before := namesIn(t, s.Home) + namesIn(t, folder)
		for room, err := uint64(0), error(syscall.EFBIG); err != nil; room = 4*room + 10 {
			testenv.OnFullDisk(t, room, func() { err = save(path) })
			if err != nil && strings.HasPrefix(err.Error(), "the backup is written") {
				err = nil
			}
			now, missing := os.Stat(path)
			check(t, missing)
			switch kept := os.SameFile(earlier, now) && now.Size() == earlier.Size(); {
			case err == nil && (kept || room == 0), err != nil && !kept, room > 1<<30:
				t.Fatalf("%s with %d bytes of room: %v, and the earlier file is kept: %t", name, room, err, kept)
			case err != nil && !strings.Contains(err.Error(), "disk") && !strings.Contains(err.Error(), syscall.EFBIG.Error()):
				t.Errorf("%s with %d bytes of room: %v", name, room, err)
			}
			if after := namesIn(t, s.Home) + namesIn(t, folder); after != before {
				t.Fatalf("%s with %d bytes of room: the files were %s and are %s", name, room, before, after)
			}
		}
	}
}

func namesIn(t *testing.T, folder string) string {
	entries, err := os.ReadDir(folder)
	check(t, err)
	return fmt.Sprint(entries)
}
