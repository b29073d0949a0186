package database

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"cellarer/host/rights"
	"cellarer/host/store"
)

// readPolicy reads the policy and the kinds of share into a snapshot. Most often
// only a share has changed, and the snapshot then keeps the policy that it has.
func (d *Database) readPolicy(ctx context.Context, s *Snapshot) error {
	db, stored := d.policyHome()
	text := "{}"
	if err := db.NewSelect().Model(stored).Column("policy").WherePK().Scan(ctx, &text); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if s.Policy == nil || text != s.policyText {
		s.Policy, s.policyText = &rights.Policy{}, text
		if err := json.Unmarshal([]byte(text), s.Policy); err != nil {
			return err
		}
	}
	if s.shares = nil; !d.record.Writable {
		return nil
	}
	return db.NewRaw(shareKinds(d.source.Dialect())).Scan(ctx, &s.shares)
}

// shareKinds is SELECT DISTINCT type, who, level, in their order. It leaps through
// the index from each kind to the next, where DISTINCT would read every share.
func shareKinds(dialect store.Dialect) string {
	// SQLite seeks by all three columns only if the texts have no affinity, and has no LATERAL.
	next := `JOIN %[1]s s ON (s.type, s.entity, s.who) =
		(SELECT type, entity, who FROM %[1]s WHERE (type, who, level) >= (+k.type, +k.who, k.level + 1) ORDER BY type, who, level LIMIT 1)`
	if dialect == store.Postgres {
		next = `, LATERAL (SELECT type, who, level FROM %[1]s WHERE (type, who, level) > (k.type, k.who, k.level) ORDER BY type, who, level LIMIT 1) s`
	}
	return fmt.Sprintf(`WITH RECURSIVE k(type, who, level) AS (
		SELECT * FROM (SELECT type, who, level FROM %[1]s ORDER BY type, who, level LIMIT 1) s
		UNION ALL SELECT s.type, s.who, s.level FROM k `+next+`) SELECT type, who, level FROM k`, rights.SharesTable)
}
