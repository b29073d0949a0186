package database

import (
	"context"
	"slices"

	"github.com/uptrace/bun"
)

// takeDesign brings over the design and its history from the other place that
// the same source can keep them in. The policy's row must be there. What is
// here already is replaced if it is an earlier state of that design; if it has a
// past of its own, it keeps the elements that the other lacks.
func (d *Database) takeDesign(ctx context.Context, from *Database) error {
	_, theirs, err := from.stateVersions(ctx)
	if err != nil {
		return err
	}
	_, ours, err := d.stateVersions(ctx)
	if err != nil {
		return err
	}
	parts, err := rowsOf[storedPart](ctx, from)
	if err != nil {
		return err
	}
	changes, err := rowsOf[storedRemodelling](ctx, from)
	if err != nil {
		return err
	}
	known, err := rowsOf[storedRemodelling](ctx, d)
	if err != nil {
		return err
	}
	db, home := d.policyHome()
	bodies := map[string]bool{}
	for i := range changes {
		changes[i].Owner, changes[i].Version, bodies[changes[i].Body] = home.Owner, changes[i].Version+ours, true
	}
	for i := range parts {
		parts[i].Owner, parts[i].Born = home.Owner, parts[i].Born+ours
	}
	return db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewUpdate().Model(home).Set("design = design + 1 + ?", theirs).WherePK().Exec(ctx); err != nil {
			return err
		}
		if !slices.ContainsFunc(known, func(change storedRemodelling) bool { return !bodies[change.Body] }) {
			if err := dropDesign(ctx, tx, home.Owner); err != nil {
				return err
			}
		}
		if err := insertRows(ctx, tx, parts, "CONFLICT (owner, kind, id) DO UPDATE SET body = excluded.body"); err != nil {
			return err
		}
		return insertRows(ctx, tx, changes, "CONFLICT DO NOTHING")
	})
}

func rowsOf[Row any](ctx context.Context, d *Database) (rows []Row, err error) {
	db, home := d.policyHome()
	err = db.NewSelect().Model(&rows).Where("owner = ?", home.Owner).Scan(ctx)
	return rows, err
}

func insertRows[Row any](ctx context.Context, tx bun.Tx, rows []Row, on string) error {
	for some := range slices.Chunk(rows, 200) {
		if _, err := tx.NewInsert().Model(&some).On(on).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
