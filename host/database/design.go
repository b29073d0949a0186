package database

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/uptrace/bun"

	"cellarer/host/model"
	"cellarer/host/store"
)

// storedPart is one element of a design. It lies beside the policy, under the same owner.
type storedPart struct {
	bun.BaseModel `bun:"table:_cellarer_design"`

	Owner string         `bun:",pk"`
	Kind  model.PartKind `bun:",pk"`
	ID    string         `bun:",pk"`
	// Born is the version of the design that made it, and Step its place in that change.
	Born int64  `bun:",notnull"`
	Step int64  `bun:",notnull"`
	Body string `bun:"type:text,notnull"`
}

// storedRemodelling is one change of the model.
type storedRemodelling struct {
	bun.BaseModel `bun:"table:_cellarer_design_changes"`

	Owner   string `bun:",pk"`
	Version int64  `bun:",pk"`
	Body    string `bun:"type:text,notnull"`
}

func createDesign(ctx context.Context, tx bun.Tx) error {
	if _, err := tx.ExecContext(ctx, "ALTER TABLE "+PolicyTable+" ADD COLUMN design BIGINT NOT NULL DEFAULT 0"); err != nil {
		return err
	}
	return store.CreateTables((*storedPart)(nil), (*storedRemodelling)(nil))(ctx, tx)
}

func (d *Database) readDesign(ctx context.Context) (*model.Design, error) {
	db, home := d.policyHome()
	var rows []storedPart
	if err := db.NewSelect().Model(&rows).Column("kind", "body").Where("owner = ?", home.Owner).Order("born", "step").Scan(ctx); err != nil {
		return nil, err
	}
	design := &model.Design{}
	for _, row := range rows {
		part := model.NewPart(row.Kind)
		if err := json.Unmarshal([]byte(row.Body), part); err != nil {
			return nil, fmt.Errorf("reading a stored %s: %w", row.Kind, err)
		}
		design.Add(part)
	}
	return design, nil
}

// Remodellings gives the records of the changes of the model below a version,
// or of all for 0, newest first, until see returns false.
func (d *Database) Remodellings(ctx context.Context, below int64, see func(version int64, record json.RawMessage) bool) error {
	const atOnce = 20
	for db, home := d.policyHome(); ; {
		var rows []storedRemodelling
		err := db.NewSelect().Model(&rows).Where("owner = ?", home.Owner).Where("? = 0 OR version < ?", below, below).Order("version DESC").Limit(atOnce).Scan(ctx)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if below = row.Version; !see(row.Version, json.RawMessage(row.Body)) {
				return nil
			}
		}
		if len(rows) < atOnce {
			return nil
		}
	}
}

func dropDesign(ctx context.Context, tx bun.Tx, owner string) error {
	for _, table := range []any{(*storedPart)(nil), (*storedRemodelling)(nil)} {
		if _, err := tx.NewDelete().Model(table).Where("owner = ?", owner).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
