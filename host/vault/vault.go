package vault

import (
	"cmp"
	"context"
	"crypto/cipher"
	"fmt"
	"slices"

	"github.com/uptrace/bun"

	"cellarer/host/outbound"
	"cellarer/host/store"
)

// Entry is what may be told of a secret.
type Entry struct {
	bun.BaseModel `bun:"table:plugin_secrets" json:"-"`

	Plugin string `bun:",notnull" json:"plugin"`
	// Database is empty for all databases.
	Database string         `bun:",nullzero"         json:"database"`
	Name     string         `bun:",notnull"          json:"name"`
	Hosts    outbound.Hosts `bun:"type:text,notnull" json:"hosts"`
	Sealed   []byte         `bun:",notnull"          json:"-"`
}

// Serves reports whether the plugin has the secret in the database.
func (e *Entry) Serves(plugin, database string) bool {
	return e.Plugin == plugin && (e.Database == "" || e.Database == database)
}

// binding is authenticated with the value, so that whoever can write to the
// catalog cannot hand a secret to another plugin or host.
func (e *Entry) binding() []byte {
	return fmt.Appendf(nil, "%q %q %q %q", e.Plugin, e.Database, e.Name, []string(e.Hosts))
}

func (e *Entry) ciphertext() ciphertext { return ciphertext{e.Sealed, e.binding()} }

// Vault is the secrets in a catalog. It is safe for concurrent use.
type Vault struct {
	catalog *store.Catalog
	key     Key
	cached  store.Cached[[]Entry]
}

// Open prepares the vault's tables. It needs the key only if it finds passwords in clear.
func Open(ctx context.Context, catalog *store.Catalog, key Key) (*Vault, error) {
	if err := catalog.Migrate(ctx, "vault", createEntries, store.CreateTables((*sealedValue)(nil))); err != nil {
		return nil, err
	}
	v := &Vault{catalog: catalog, key: key}
	if err := v.sealEarlierLocations(ctx); err != nil {
		return nil, fmt.Errorf("encrypting the passwords of sources: %w", err)
	}
	return v, nil
}

func createEntries(ctx context.Context, tx bun.Tx) error {
	_, err := tx.NewCreateTable().Model((*Entry)(nil)).ForeignKey("(database) REFERENCES databases (name) ON DELETE CASCADE").Exec(ctx)
	return err
}

// List returns every entry, in order.
func (v *Vault) List(ctx context.Context) ([]Entry, error) {
	entries := []Entry{}
	if err := v.catalog.DB.NewSelect().Model(&entries).Scan(ctx); err != nil {
		return nil, fmt.Errorf("reading the secrets: %w", err)
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Plugin, b.Plugin), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Database, b.Database))
	})
	return entries, nil
}

// Secrets returns a plugin's secrets in a database, as of a catalog version or
// later. The database's own come before those of the same name for all.
func (v *Vault) Secrets(ctx context.Context, version int64, plugin, database string) ([]outbound.Secret, error) {
	entries, err := v.cached.At(ctx, version, v.List)
	if err != nil {
		return nil, err
	}
	var (
		secrets []outbound.Secret
		aead    cipher.AEAD
	)
	for _, entry := range slices.Backward(entries) {
		if !entry.Serves(plugin, database) {
			continue
		}
		if aead == nil {
			if aead, err = v.key.cipher(); err != nil {
				return nil, err
			}
		}
		value, err := entry.ciphertext().open(aead)
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, outbound.Secret{Name: entry.Name, Value: string(value), Hosts: entry.Hosts})
	}
	return secrets, nil
}

// Put stores a secret within a change of the catalog. It refuses a key other
// than that of the stored secrets, which other nodes could not read with.
func (v *Vault) Put(ctx context.Context, tx bun.Tx, plugin, database string, secret outbound.Secret) error {
	if _, err := v.Delete(ctx, tx, plugin, database, secret.Name); err != nil {
		return err
	}
	aead, err := v.sealer(ctx, tx)
	if err != nil {
		return err
	}
	entry := &Entry{Plugin: plugin, Database: database, Name: secret.Name, Hosts: secret.Hosts}
	entry.Sealed = aead.Seal(nil, nil, []byte(secret.Value), entry.binding())
	_, err = tx.NewInsert().Model(entry).Exec(ctx)
	return err
}

// Delete removes a secret within a change of the catalog, and reports whether it was there.
func (v *Vault) Delete(ctx context.Context, tx bun.Tx, plugin, database, name string) (bool, error) {
	result, err := tx.NewDelete().Model((*Entry)(nil)).Where("plugin = ? AND COALESCE(database, '') = ? AND name = ?", plugin, database, name).Exec(ctx)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// Forget deletes the secrets that where picks by their plugin and database.
func Forget(ctx context.Context, tx bun.Tx, where func(bun.QueryBuilder) bun.QueryBuilder) error {
	_, err := tx.NewDelete().Model((*Entry)(nil)).ApplyQueryBuilder(where).Exec(ctx)
	return err
}
