package vault

import (
	"context"
	"crypto/cipher"
	"slices"

	"github.com/uptrace/bun"

	"cellarer/host/store"
)

// ciphertext is a sealed value, with the text that was authenticated along with it.
type ciphertext struct{ sealed, binding []byte }

func (c ciphertext) open(aead cipher.AEAD) ([]byte, error) {
	value, err := aead.Open(nil, nil, c.sealed, c.binding)
	if err != nil {
		return nil, errWrongKey
	}
	return value, nil
}

func (v *Vault) open(c ciphertext) ([]byte, error) {
	aead, err := v.key.cipher()
	if err != nil {
		return nil, err
	}
	return c.open(aead)
}

// sealer returns the cipher for a new secret, and makes the key with the first.
// It refuses a key that opens none of those stored, as other nodes could not
// read what it sealed.
func (v *Vault) sealer(ctx context.Context, tx bun.Tx) (cipher.AEAD, error) {
	stored, err := storedSecrets(ctx, tx)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return v.key.ensure()
	}
	aead, err := v.key.cipher()
	if err == nil && !slices.ContainsFunc(stored, func(c ciphertext) bool { _, err := c.open(aead); return err == nil }) {
		return nil, errWrongKey
	}
	return aead, err
}

// storedSecrets returns what only an operator could replace.
func storedSecrets(ctx context.Context, db bun.IDB) (stored []ciphertext, _ error) {
	var entries []Entry
	if err := db.NewSelect().Model(&entries).Scan(ctx); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		stored = append(stored, entry.ciphertext())
	}
	databases, err := store.Databases(ctx, db)
	for _, record := range databases {
		if isSealed(record.Location) {
			stored = append(stored, storedLocation(record.Location))
		}
	}
	return stored, err
}

// Check opens every secret of plugins and sources, and returns how many there are.
func (v *Vault) Check(ctx context.Context) (int, error) {
	stored, err := storedSecrets(ctx, v.catalog.DB)
	if err != nil || len(stored) == 0 && !v.key.exists() {
		return 0, err
	}
	aead, err := v.key.cipher()
	for i := 0; err == nil && i < len(stored); i++ {
		_, err = stored[i].open(aead)
	}
	return len(stored), err
}
