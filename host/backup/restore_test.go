package backup_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/internal/testenv"
	"cellarer/sdk/abi"
)

const sampleKey = "a sample key that is long enough to be one"

func each(t *testing.T, test func(*testing.T, storetest.Engine)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		if engine == storetest.Postgres {
			testenv.Program(t, "pg_dump")
		}
		test(t, engine)
	})
}

func record(t *testing.T, h *hosttest.Host, name string) *store.Database {
	t.Helper()
	d, err := store.FindDatabase(t.Context(), h.Catalog.DB, name)
	h.Check(err)
	return d
}

func ask(t *testing.T, location, query string) (answer string) {
	t.Helper()
	db := storetest.Connect(t, location)
	defer db.Close()
	if err := db.QueryRowContext(t.Context(), query).Scan(&answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestADatabaseComesBackUnderARunningServer(t *testing.T) {
	each(t, func(t *testing.T, engine storetest.Engine) {
		h := startOn(t, engine, host.Options{})
		h.Attach("works", engine.New(t), true)
		revoked := furnish(t, h)
		session, err := h.Identity.StartSession(t.Context(), "Jane", identity.Visitor{})
		h.Check(err)
		path := create(t, h, "works")

		h.Check(h.Identity.EndSession(t.Context(), session.Secret))
		current := h.Token("works", "Jane", identity.ScopeRead)
		h.AddMember(identity.Member{Database: "works", Name: "late", Admin: true})
		lateToken := h.Token("works", "late", identity.ScopeRead|identity.ScopeWrite)
		late := h.Connect("works", lateToken)
		late.Call("write_model", `{"create": [{"kind": "entity_type", "set": {"name": "later"}}]}`)
		late.Call("write_entities", `{"changes": [{"op": "create", "type": "tag", "values": {"name": "elm"}}]}`)
		late.Call("remember", `{"note": "changed"}`)
		h.Grant("works", rights.Grant{Type: "*", To: "Jane", Can: rights.Read})
		h.Configure("works", "seats=9")
		wantIn(t, h.Connect("works", current).Call("search_entities", `{"type": "tag"}`), `"count":3`)

		command := start(t, host.Options{Home: h.Home, CatalogURL: h.CatalogURL})
		refuse(t, command, path, backup.RestoreOptions{Database: "works"}, "exists", "--replace")
		restore(t, command, path, backup.RestoreOptions{Database: "works", Replace: true, DryRun: true})
		wantIn(t, late.Call("search_entities", `{"type": "tag"}`), `"count":3`)
		restored := restore(t, command, path, backup.RestoreOptions{Database: "works", Replace: true})

		checkSample(t, h, "works", current)
		if err := h.Client("works", identity.Administrator).Fail("get_entity_type", `{"name": "later"}`); err.Code != abi.CodeNotFound {
			t.Errorf("what came after the backup: %v", err)
		}
		if removed := restored.Databases[0].Removed; !slices.Equal(removed, []string{"late"}) {
			t.Errorf("removed: %v", removed)
		}
		h.AddMember(identity.Member{Database: "works", Name: "late", Admin: true})
		if account, _ := h.Identity.SignedIn(t.Context(), session.Secret); account != nil || h.Admits("works", revoked) || h.Admits("works", lateToken) {
			t.Error("a session or a token is alive that should not be")
		}
		if !signsIn(t, h) {
			t.Error("Jane has lost her password")
		}

		h.Check(h.RemoveMember(t.Context(), "works", "late"))
		place := engine.New(t)
		restore(t, command, path, backup.RestoreOptions{Database: "copy", To: map[string]string{"copy": place}})
		checkSample(t, h, "copy", h.Token("copy", "Jane", identity.ScopeRead))
		refuse(t, command, path, backup.RestoreOptions{Database: "third", Replace: true, To: map[string]string{"third": place}}, "the source of `copy`")
	})
}

func TestAHomeComesBackWithItsCatalogInTheOtherEngine(t *testing.T) {
	each(t, func(t *testing.T, engine storetest.Engine) {
		h := startOn(t, engine, host.Options{SecretKey: sampleKey})
		h.Attach("works", engine.New(t), true)
		token := furnish(t, h)
		h.Attach("shelf", engine.New(t, "CREATE TABLE book (id integer PRIMARY KEY, title text); INSERT INTO book VALUES (1, 'Emma')"), false)
		h.Client("shelf", identity.Administrator).Call("rename", `{"kind": "entity_type", "id": "book", "label": "Volume"}`)
		h.Grant("shelf", rights.Grant{Type: "book", To: identity.Public, Can: rights.Read})
		h.Configure("shelf", "anonymous=true")
		h.Install("", "all.js", []byte(`cellarer.plugin({name: "all", version: "1.0.0"}); cellarer.tool({name: "hello", description: "Greets.", read_only: true}, () => "hi")`))
		path := create(t, h, "")

		other, opts := storetest.Postgres, backup.RestoreOptions{}
		if engine == other {
			other, opts.To = storetest.SQLite, map[string]string{"works": engine.New(t)}
			refuse(t, start(t, host.Options{}), path, backup.RestoreOptions{}, "was in PostgreSQL", "--to works=URL")
		}
		keyless := start(t, host.Options{})
		refuse(t, keyless, path, opts, "key", "--no-secrets")
		fresh := startOn(t, other, host.Options{SecretKey: sampleKey})
		restore(t, fresh, path, opts)
		if fresh.Admits("works", token) || signsIn(t, fresh) {
			t.Error("credentials came back unasked")
		}
		refuse(t, fresh, path, opts, "in use", "--replace")
		opts.Replace, opts.Credentials = true, true
		restore(t, fresh, path, opts)
		checkSample(t, fresh, "works", token)
		if !signsIn(t, fresh) {
			t.Error("the password did not come back")
		}
		wantIn(t, fresh.Client("shelf", "").Call("list_entity_types", ""), "Volume")
		wantIn(t, fresh.Client("shelf", identity.Administrator).Call("hello", ""), "hi")
		if err := h.Client("works", identity.Administrator).Fail("get_entity", `{"type": "job", "id": 3}`); err.Code != abi.CodeNotFound {
			t.Errorf("what came after the backup: %v", err)
		}
	})
}

func TestABackupIsOneStateOfADatabaseThatIsBeingWritten(t *testing.T) {
	each(t, func(t *testing.T, engine storetest.Engine) {
		h := start(t, host.Options{})
		source := engine.New(t, `CREATE TABLE debit (n integer); CREATE TABLE credit (n integer); CREATE TABLE filler (t text);
			WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 20000) INSERT INTO filler SELECT '`+strings.Repeat("x", 1000)+`' FROM c`)
		h.Attach("books", source, true)
		db := storetest.Connect(t, source)
		defer db.Close()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		began, ended := make(chan struct{}), make(chan error, 1)
		go func() {
			var err error
			for n := 0; n < 100_000 && ctx.Err() == nil && err == nil; n++ {
				if _, err = db.ExecContext(t.Context(), "BEGIN; INSERT INTO debit VALUES (1); INSERT INTO credit VALUES (1); COMMIT"); n == 0 {
					close(began)
				}
			}
			ended <- err
		}()
		<-began
		path := create(t, h, "books")
		stop()
		h.Check(<-ended)
		place := engine.New(t)
		restore(t, h, path, backup.RestoreOptions{Database: "copy", To: map[string]string{"copy": place}})
		if debits, credits := ask(t, place, "SELECT count(*) FROM debit"), ask(t, place, "SELECT count(*) FROM credit"); debits != credits || debits == "0" {
			t.Errorf("%s debits and %s credits", debits, credits)
		}
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the file: %v, %v", info, err)
		}
	})
}

func TestASQLiteFileIsRestoredWhateverBecameOfIt(t *testing.T) {
	for name, spoil := range map[string]func(string) error{
		"as it is":    func(string) error { return nil },
		"deleted":     os.Remove,
		"emptied":     func(path string) error { return os.Truncate(path, 0) },
		"cut":         func(path string) error { return os.Truncate(path, 5000) },
		"overwritten": func(path string) error { return os.WriteFile(path, []byte(strings.Repeat("junk", 5000)), 0o600) },
		"with other pages": func(path string) error {
			storetest.Exec(t, path, "PRAGMA journal_mode = DELETE; PRAGMA page_size = 8192; VACUUM; PRAGMA journal_mode = WAL")
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t, host.Options{})
			source := storetest.SQLite.New(t, "CREATE TABLE keyless (word text); INSERT INTO keyless VALUES ('a'), ('b'), ('c'); DELETE FROM keyless WHERE word < 'c'")
			h.Attach("words", source, true)
			path := create(t, h, "words")
			h.Check(spoil(source))
			restore(t, h, path, backup.RestoreOptions{Database: "words", Replace: true})
			wantIn(t, h.Client("words", identity.Administrator).Call("get_entity", `{"type": "keyless", "id": 3}`), `"word":"c"`)
		})
	}
}

func TestRestoreWritesNowhereThatItShouldNot(t *testing.T) {
	h := start(t, host.Options{})
	h.Create("crm")
	readOnly, loose := storetest.SQLite.New(t, "CREATE TABLE t (n)"), storetest.SQLite.New(t, "CREATE TABLE t (n)")
	h.Attach("shelf", readOnly, false)
	path := create(t, h, "crm")
	to := func(place string, replace bool) backup.RestoreOptions {
		return backup.RestoreOptions{Database: "new", Replace: replace, To: map[string]string{"new": place}}
	}
	refuse(t, h, path, backup.RestoreOptions{Database: "shelf", Replace: true}, "read-only")
	refuse(t, h, path, backup.RestoreOptions{Database: "CRM", Replace: true}, "taken by `crm`")
	refuse(t, h, path, backup.RestoreOptions{Database: "../up"}, "cannot name a database")
	refuse(t, h, path, backup.RestoreOptions{Replace: true}, "cellarer db restore crm")
	refuse(t, h, path, to(loose, false), "holds data")
	refuse(t, h, path, to(readOnly, true), "the source of `shelf`")
	refuse(t, h, path, to(path, true), "the backup itself")
	refuse(t, h, path, to(filepath.Join(h.Home, "catalog.sqlite"), true), "catalog")
	_, err := backup.Create(t.Context(), h.Host, loose, backup.Options{})
	wantError(t, err, "is not a backup")
	if left, _ := filepath.Glob(filepath.Join(h.Home, "staging-*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAFailedBackupLeavesTheEarlierOne(t *testing.T) {
	h := start(t, host.Options{})
	source := storetest.SQLite.New(t, "CREATE TABLE t (n)")
	h.Attach("crm", source, true)
	path := create(t, h, "")
	content, err := os.ReadFile(source)
	h.Check(err)
	clear(content[4096:8192])
	h.Check(os.WriteFile(source, content, 0o600))
	_, err = backup.Create(t.Context(), h.Host, path, backup.Options{})
	wantError(t, err, "cannot back up `crm`")
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("beside the backup: %v", files)
	}
	restore(t, h, path, backup.RestoreOptions{Replace: true})
	if got := ask(t, source, "PRAGMA integrity_check"); got != "ok" {
		t.Error(got)
	}
}

func TestPostgresIsRestoredWhollyOrNotAtAll(t *testing.T) {
	testenv.Program(t, "pg_dump")
	const objects = `CREATE TYPE mood%[1]d AS ENUM ('good'); CREATE TYPE pair%[1]d AS (a int, b int); CREATE TYPE span%[1]d AS RANGE (subtype = float8);
		CREATE DOMAIN size%[1]d AS int CHECK (VALUE > 0); CREATE TABLE t%[1]d (id serial PRIMARY KEY, m mood%[1]d, s size%[1]d); INSERT INTO t%[1]d DEFAULT VALUES;
		CREATE TABLE parted%[1]d (n int) PARTITION BY RANGE (n); CREATE TABLE part%[1]d PARTITION OF parted%[1]d DEFAULT;
		CREATE VIEW v%[1]d AS TABLE t%[1]d; CREATE FUNCTION f%[1]d(mood%[1]d) RETURNS int RETURN 1; CREATE SEQUENCE s%[1]d;
		CREATE SCHEMA "other %[1]d"; CREATE TABLE "other %[1]d".t (n int); SELECT lo_create(0); GRANT SELECT ON t%[1]d TO pg_monitor`
	const census = `SELECT concat_ws(' ', (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_type), (SELECT count(*) FROM pg_proc),
		(SELECT count(*) FROM pg_largeobject_metadata), (SELECT count(*) FROM t1), has_table_privilege('pg_monitor', 't1', 'SELECT'))`
	h := start(t, host.Options{})
	source := storetest.Postgres.New(t, fmt.Sprintf(objects, 1))
	address, err := url.Parse(source)
	h.Check(err)
	if _, has := address.User.Password(); !has {
		address.User = url.UserPassword(address.User.Username(), "p@ss word")
	}
	options := address.Query()
	options.Set("pool_max_conns", "20")
	address.RawQuery = options.Encode()
	h.Attach("shop", address.String(), true)
	before, path := ask(t, source, census), create(t, h, "shop")
	storetest.Exec(t, source, fmt.Sprintf(objects, 2), "INSERT INTO t1 DEFAULT VALUES")
	changed, replace := ask(t, source, census), backup.RestoreOptions{Database: "shop", Replace: true}

	// The checksum is of the cut dump, so only pg_restore can tell, when it is well under way.
	cut := rewrite(t, path, func(_ *backup.Manifest, files map[string][]byte) {
		dump := files["databases/shop.pgdump"]
		files["databases/shop.pgdump"] = dump[:len(dump)-40]
	})
	refuse(t, h, cut, replace, "failed")
	if got := ask(t, source, census); got != changed {
		t.Errorf("a failed restore left %s of %s", got, changed)
	}
	restore(t, h, path, replace)
	if got := ask(t, source, census); got != before {
		t.Errorf("restored %s, want %s", got, before)
	}
	if location := record(t, h, "shop").Location; strings.Contains(location, "word") {
		t.Errorf("the password is stored in clear: %s", location)
	}

	t.Setenv("PATH", t.TempDir())
	refuse(t, h, path, replace, "not on PATH", "postgresql-client")
	_, err = backup.Create(t.Context(), h.Host, path, backup.Options{})
	wantError(t, err, "pg_dump is not on PATH")
}
