package vault

import (
	"context"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"

	"cellarer/host/store"
)

// sealMark parts a stored location into what may be shown, and the whole URL
// encrypted. As the second is an option, [store.Redact] drops it.
const sealMark = "?sealed="

func isSealed(location string) bool {
	return store.IsPostgres(location) && strings.Contains(location, sealMark)
}

// InClear reports whether a location shows a password to whoever reads it.
func InClear(location string) bool {
	if !store.IsPostgres(location) || isSealed(location) {
		return false
	}
	address, err := url.Parse(location)
	if err != nil {
		return true
	}
	_, has := address.User.Password()
	return has || strings.Contains(address.RawQuery, "password")
}

// locationBinding keeps what is shown of a source from differing from what is connected to.
func locationBinding(shown string) []byte { return []byte("source " + shown) }

func sealLocation(aead cipher.AEAD, location string) string {
	shown := store.Redact(location)
	return shown + sealMark + base64.RawURLEncoding.EncodeToString(aead.Seal(nil, nil, []byte(location), locationBinding(shown)))
}

func storedLocation(stored string) ciphertext {
	shown, text, _ := strings.Cut(stored, sealMark)
	sealed, _ := base64.RawURLEncoding.DecodeString(text) // what is damaged does not open
	return ciphertext{sealed, locationBinding(shown)}
}

// OpenLocation returns the location to connect to, given that of a [store.Database].
func (v *Vault) OpenLocation(stored string) (string, error) {
	if !isSealed(stored) {
		return stored, nil
	}
	location, err := v.open(storedLocation(stored))
	return string(location), err
}

// SealLocation returns what to store as the location of a database, within a
// change of the catalog. It refuses a key other than that of the stored secrets,
// except to replace a password that this key cannot read: that is the way back
// from a lost key.
func (v *Vault) SealLocation(ctx context.Context, tx bun.Tx, database, location string) (string, error) {
	if !InClear(location) {
		return location, nil
	}
	aead, err := v.sealer(ctx, tx)
	if errors.Is(err, errWrongKey) {
		if record, missing := store.FindDatabase(ctx, tx, database); missing == nil && isSealed(record.Location) {
			aead, err = v.key.ensure()
		}
	}
	if err != nil {
		return "", err
	}
	return sealLocation(aead, location), nil
}

func inClear(ctx context.Context, db bun.IDB) (records []*store.Database, _ error) {
	err := db.NewSelect().Model(&records).Column("name", "location").
		Where("location LIKE 'postgres%' AND location NOT LIKE ?", "%"+sealMark+"%").Scan(ctx)
	return slices.DeleteFunc(records, func(record *store.Database) bool { return !InClear(record.Location) }), err
}

// sealEarlierLocations encrypts the passwords that earlier releases stored in
// clear. In a catalog that nodes share it waits to be given a key: with one of
// its own making, it would cut the other nodes off from their sources.
func (v *Vault) sealEarlierLocations(ctx context.Context) error {
	shared := v.catalog.DB.Dialect().Name() == dialect.PG
	if records, err := inClear(ctx, v.catalog.DB); err != nil || len(records) == 0 || shared && !v.key.exists() {
		return err
	}
	err := v.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		aead, err := v.sealer(ctx, tx)
		if err != nil {
			return err
		}
		records, err := inClear(ctx, tx)
		if err != nil {
			return err
		}
		for _, record := range records {
			record.Location = sealLocation(aead, record.Location)
			if _, err := tx.NewUpdate().Model(record).Column("location").WherePK().Exec(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, errWrongKey) {
		return nil // the sources still open, and a node with the right key will do it
	}
	if err == nil && !shared {
		// The old rows would stay in the file's free space, and in its log.
		_, err = v.catalog.DB.ExecContext(ctx, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	}
	return err
}
