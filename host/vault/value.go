package vault

import (
	"context"
	"database/sql"
	"errors"

	"github.com/uptrace/bun"
)

// sealedValue is a secret of the server's own that it can get again, such as a certificate.
type sealedValue struct {
	bun.BaseModel `bun:"table:sealed_values"`

	Name   string `bun:",pk"`
	Sealed []byte `bun:",notnull"`
}

func (s *sealedValue) binding() []byte { return []byte("value " + s.Name) }

// Value returns what was kept under a name: nil if nothing was, or if this node's key does not open it.
func (v *Vault) Value(ctx context.Context, name string) (value []byte, _ error) {
	row := &sealedValue{Name: name}
	err := v.catalog.DB.NewSelect().Model(row).WherePK().Scan(ctx)
	if err == nil {
		value, err = v.open(ciphertext{row.Sealed, row.binding()})
	}
	if errors.Is(err, sql.ErrNoRows) || errors.Is(err, errWrongKey) {
		return nil, nil
	}
	return value, err
}

// Keep stores a value for all nodes.
func (v *Vault) Keep(ctx context.Context, name string, value []byte) error {
	return v.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		aead, err := v.sealer(ctx, tx)
		if err != nil {
			return err
		}
		row := &sealedValue{Name: name}
		row.Sealed = aead.Seal(nil, nil, value, row.binding())
		_, err = tx.NewInsert().Model(row).On("CONFLICT (name) DO UPDATE").Set("sealed = EXCLUDED.sealed").Exec(ctx)
		return err
	})
}

// Drop removes what was kept under a name.
func (v *Vault) Drop(ctx context.Context, name string) error {
	_, err := v.catalog.DB.NewDelete().Model(&sealedValue{Name: name}).WherePK().Exec(ctx)
	return err
}
