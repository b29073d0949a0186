package vault_test

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/vault"
)

var someKey, otherKey = strings.Repeat("k", 32), strings.Repeat("x", 32)

// sourceWithPassword adds a password where the test server asks for none.
func sourceWithPassword(t *testing.T) (location, password string) {
	t.Helper()
	address, err := url.Parse(storetest.Postgres.New(t, "CREATE TABLE note (id integer PRIMARY KEY)"))
	check(t, err)
	password, has := address.User.Password()
	if !has {
		password = "quince-jelly"
		address.User = url.UserPassword(address.User.Username(), password)
	}
	return address.String(), password
}

func stored(t *testing.T, h *hosttest.Host, database string) string {
	t.Helper()
	record, err := store.FindDatabase(t.Context(), h.Catalog.DB, database)
	check(t, err)
	return record.Location
}

func opens(h *hosttest.Host, t *testing.T, database string) error {
	_, err := h.Databases.Editor(t.Context(), h.Identity, identity.Operator, database)
	return err
}

func wantNoTrace(t *testing.T, home, password string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(home, "catalog.sqlite*"))
	if err != nil || len(files) == 0 {
		t.Fatalf("the catalog's files: %v, %v", files, err)
	}
	for _, file := range files {
		if content, err := os.ReadFile(file); err != nil || bytes.Contains(content, []byte(":"+password+"@")) {
			t.Errorf("%s holds the password (%v)", file, err)
		}
	}
}

func TestInClear(t *testing.T) {
	for location, want := range map[string]bool{
		"postgres://me:pw@host/db": true, "postgresql://host/db?password=pw": true, "postgres://host/db?sslpassword=pw": true,
		"postgres://me:p%zz@host/db": true, "postgres://me@host/db?sslmode=require": false, "/data/password.sqlite": false,
	} {
		if got := vault.InClear(location); got != want {
			t.Errorf("InClear(%q) = %t", location, got)
		}
	}
}

func TestASourcesPasswordIsStoredEncrypted(t *testing.T) {
	location, password := sourceWithPassword(t)
	h := hosttest.New(t)
	h.Attach("shop", location, false)
	h.Attach("shop", location, true)
	check(t, opens(h, t, "shop"))
	wantNoTrace(t, h.Home, password)
	if shown := store.Redact(stored(t, h, "shop")); shown != store.Redact(location) {
		t.Errorf("it is shown as %s", shown)
	}
	if adopted, err := h.Adopt(t.Context(), []string{location}); err != nil || adopted[0].Name != "shop" {
		t.Errorf("serving it again gives %v, %v", adopted, err)
	}
	if _, err := h.Vault.OpenLocation(strings.Replace(stored(t, h, "shop"), "@", "@other.", 1)); err == nil {
		t.Error("it opens under another host's name")
	}
}

func TestPasswordsStoredInClearAreConverted(t *testing.T) {
	location, password := sourceWithPassword(t)
	for _, catalog := range []string{"", storetest.Postgres.New(t)} {
		opts := host.Options{Home: t.TempDir(), CatalogURL: catalog}
		earlier, err := host.Open(t.Context(), opts)
		check(t, err)
		_, err = earlier.Catalog.DB.NewInsert().Model(&[]store.Database{{Name: "shop", Location: location}, {Name: "crm", Location: location}}).Exec(t.Context())
		check(t, err)
		_, err = earlier.Catalog.DB.ExecContext(t.Context(), "DROP TABLE sealed_values; UPDATE _cellarer_formats SET version = 1 WHERE part = 'vault'")
		check(t, err, earlier.Close())

		h := hosttest.Start(t, opts, server.HTTPOptions{})
		if catalog == "" {
			wantNoTrace(t, opts.Home, password)
		} else {
			if check(t, opens(h, t, "shop")); stored(t, h, "shop") != location {
				t.Error("a shared catalog was sealed with a key that no other node has")
			}
			opts.SecretKey = someKey
			h = hosttest.Start(t, opts, server.HTTPOptions{})
		}
		for _, database := range []string{"shop", "crm"} {
			if check(t, opens(h, t, database)); strings.Contains(stored(t, h, database), ":"+password+"@") {
				t.Errorf("%s is still in clear", database)
			}
		}
	}
}

func TestAttachingAgainMendsALostKey(t *testing.T) {
	location, _ := sourceWithPassword(t)
	first := hosttest.Start(t, host.Options{SecretKey: someKey}, server.HTTPOptions{})
	first.Attach("shop", location, false)
	first.Attach("crm", location, false)

	h := hosttest.Start(t, host.Options{Home: first.Home, SecretKey: otherKey}, server.HTTPOptions{})
	for _, err := range []error{opens(h, t, "shop"), h.Databases.Attach(t.Context(), identity.Operator, "new", location, false)} {
		if err == nil || !strings.Contains(err.Error(), "cannot be read with this node's key") {
			t.Errorf("with another key: %v", err)
		}
	}
	h.Attach("shop", location, false)
	if _, err := h.Vault.Check(t.Context()); err == nil {
		t.Error("the check overlooks crm")
	}
	h.Attach("crm", location, false)
	count, err := h.Vault.Check(t.Context())
	if check(t, err, opens(h, t, "shop"), opens(h, t, "crm")); count != 2 {
		t.Errorf("%d secrets", count)
	}
}
