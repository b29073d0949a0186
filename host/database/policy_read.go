package database

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// readPolicy reads the policy and the kinds of share into a snapshot. Most often
// only a share has changed, and the snapshot then keeps the policy that it has.
func (d *Database) readPolicy(ctx context.Context, s *Snapshot) error {
	text, shares, err := d.storedRights(ctx)
	if s.shares = shares; err != nil || s.Policy != nil && text == s.policyText {
		return err
	}
	s.Policy, s.policyText = &rights.Policy{}, text
	return json.Unmarshal([]byte(text), s.Policy)
}

// storedRights asks a writable source through its own connections, which are kept open.
func (d *Database) storedRights(ctx context.Context) (policy string, shares []rights.ShareKind, err error) {
	policy = "{}"
	if !d.record.Writable {
		db, stored := d.policyHome()
		if err = db.NewSelect().Model(stored).Column("policy").WherePK().Scan(ctx, &policy); errors.Is(err, sql.ErrNoRows) {
			err = nil
		}
		return policy, nil, err
	}
	err = d.source.Query(ctx, store.Statement{SQL: "SELECT policy FROM " + PolicyTable + " WHERE owner = ''", Row: func(row []value.Value) error {
		policy = row[0].Text
		return nil
	}}, store.Statement{SQL: shareKinds(d.source.Dialect()), Row: func(row []value.Value) error {
		shares = append(shares, rights.ShareKind{Type: row[0].Text, Who: row[1].Text, Level: rights.Level(row[2].Int)})
		return nil
	}})
	return policy, shares, err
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
