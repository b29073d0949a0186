package vault_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/uptrace/bun"

	"cellarer/host/outbound"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/vault"
)

// node is one process's view of a shared catalog.
type node struct {
	*vault.Vault

	t       *testing.T
	catalog *store.Catalog
}

func newNode(t *testing.T, catalog *store.Catalog, key vault.Key) node {
	t.Helper()
	v, err := vault.Open(t.Context(), catalog, key)
	if err != nil {
		t.Fatal(err)
	}
	return node{v, t, catalog}
}

func (n node) put(plugin, database, value string) error {
	return n.catalog.Change(n.t.Context(), func(ctx context.Context, tx bun.Tx) error {
		return n.Put(ctx, tx, plugin, database, outbound.Secret{Name: "key", Value: value, Hosts: outbound.Hosts{"api.example.com"}})
	})
}

// values returns a plugin's secrets, or the error's text.
func (n node) values(plugin, database string) string {
	version, err := n.catalog.Version(n.t.Context())
	if err != nil {
		return err.Error()
	}
	secrets, err := n.Secrets(n.t.Context(), version, plugin, database)
	if err != nil {
		return err.Error()
	}
	var values []string
	for _, secret := range secrets {
		values = append(values, secret.Value)
	}
	return strings.Join(values, ",")
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestSecretsAreSealedAndKeptApart(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		catalog, home := engine.Catalog(t), t.TempDir()
		_, err := catalog.DB.NewInsert().Model(&store.Database{Name: "shop"}).Exec(t.Context())
		n := newNode(t, catalog, vault.Key{Home: home})
		check(t, err, n.put("billing", "", "replaced"), n.put("billing", "", "for-all"), n.put("billing", "shop", "for-shop"))
		for _, c := range [][3]string{{"billing", "shop", "for-shop,for-all"}, {"billing", "crm", "for-all"}, {"other", "shop", ""}} {
			if got := n.values(c[0], c[1]); got != c[2] {
				t.Errorf("%s in %s has %q; want %q", c[0], c[1], got, c[2])
			}
		}
		entries, err := n.List(t.Context())
		if err != nil || len(entries) != 2 || bytes.Contains(entries[0].Sealed, []byte("for-")) {
			t.Errorf("the catalog holds %v, %v", entries, err)
		}
		if info, err := os.Stat(filepath.Join(home, vault.KeyFile)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the key's file: %v, %v", info, err)
		}
	})
}

func TestASecretCannotBeRedirectedInTheCatalog(t *testing.T) {
	n := newNode(t, storetest.SQLite.Catalog(t), vault.Key{Home: t.TempDir()})
	check(t, n.put("billing", "", "for-all"), n.catalog.Change(t.Context(), func(ctx context.Context, tx bun.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE plugin_secrets SET hosts = '["example.org"]'`)
		return err
	}))
	if got := n.values("billing", "shop"); !strings.Contains(got, "cannot be read") {
		t.Errorf("got %q", got)
	}
}

func TestNodesMustShareTheKey(t *testing.T) {
	catalog, shared := storetest.SQLite.Catalog(t), vault.Key{Text: strings.Repeat("k", 32)}
	check(t, newNode(t, catalog, shared).put("billing", "", "for-all"))
	if got := newNode(t, catalog, shared).values("billing", "shop"); got != "for-all" {
		t.Errorf("with the same key: %q", got)
	}
	for key, want := range map[vault.Key]string{{Home: t.TempDir()}: "cannot be read", {Text: strings.Repeat("x", 32)}: "cannot be read", {Text: "x"}: "too short"} {
		other := newNode(t, catalog, key)
		if got, err := other.values("billing", "shop"), other.put("mail", "", "second"); !strings.Contains(got, want) || err == nil {
			t.Errorf("with %v: read %q, wrote with %v; want %s", key, got, err, want)
		}
	}
}
