package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"

	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
)

// The state tables of a writable source, beside [rights.SharesTable]. Times in
// them are microseconds since 1970.
const (
	// PolicyTable holds the policy. Its version rises with the policy and the
	// shares, and its column `design` with the design.
	PolicyTable = model.StatePrefix + "policy"
	// ChangesTable has a row for each call that wrote with history.
	ChangesTable = model.StatePrefix + "changes"
	// HistoryTable has a row for each entity, share and attachment that a change touched.
	HistoryTable     = model.StatePrefix + "history"
	AttachmentsTable = model.StatePrefix + "attachments"
	// ContentsTable has the bytes of attachments, also of deleted ones that an undo may bring back.
	ContentsTable = model.StatePrefix + "contents"
	// ReceiptsTable keeps the results of calls that had an idempotency key.
	ReceiptsTable = model.StatePrefix + "receipts"
)

// storedPolicy lies in a writable source, where Owner is empty. The policies of
// read-only sources lie in the catalog, under their databases' names.
type storedPolicy struct {
	bun.BaseModel `bun:"table:_cellarer_policy"`

	Owner   string     `bun:",pk"`
	Version int64      `bun:",notnull"`
	Policy  policyText `bun:"type:text,notnull"`
}

// policyText is stored as JSON. Bun's own encoding alters text that spells \u0000.
type policyText struct{ rights.Policy }

func (p policyText) Value() (driver.Value, error) {
	text, err := json.Marshal(p)
	return string(text), err
}

var (
	policySteps = []store.Step{store.CreateTables((*storedPolicy)(nil)), createDesign}
	stateSteps  = []store.Step{createState, createCounters}
)

// Formats returns the latest format of each part of a writable source's state.
func Formats() map[string]int {
	return map[string]int{"policy": len(policySteps), "state": len(stateSteps)}
}

func migrateState(ctx context.Context, db *bun.DB) error {
	if err := store.Migrate(ctx, db, "policy", policySteps...); err != nil {
		return err
	}
	return store.Migrate(ctx, db, "state", stateSteps...)
}

func createCounters(ctx context.Context, tx bun.Tx) error {
	_, err := tx.ExecContext(ctx, "CREATE TABLE "+model.CountersTable+" (property TEXT NOT NULL PRIMARY KEY, last BIGINT NOT NULL)")
	return err
}

// createState is plain SQL because these tables are written on the hot path,
// where their exact layout and indexes matter.
func createState(ctx context.Context, tx bun.Tx) error {
	words := strings.NewReplacer("BYTEWISE", "", "SERIAL", "INTEGER", "BYTES", "BLOB", "CLUSTERED", "WITHOUT ROWID", "UNPLACED", "WHERE position IS NOT NULL")
	if tx.Dialect().Name() == dialect.PG {
		words = strings.NewReplacer("BYTEWISE", `COLLATE "C"`, "SERIAL", "BIGINT GENERATED ALWAYS AS IDENTITY", "BYTES", "BYTEA", "CLUSTERED", "", "UNPLACED", "")
	}
	if _, err := tx.NewInsert().Model(&storedPolicy{}).On("CONFLICT DO NOTHING").Exec(ctx); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, words.Replace(`
		CREATE TABLE _cellarer_shares (type TEXT NOT NULL, entity TEXT NOT NULL, who TEXT NOT NULL, number BIGINT, level INTEGER NOT NULL,
			PRIMARY KEY (type, entity, who)) CLUSTERED;
		CREATE INDEX _cellarer_shares_who ON _cellarer_shares (type, who, level, number);
		CREATE TABLE _cellarer_contents (id TEXT NOT NULL PRIMARY KEY, content BYTES NOT NULL);
		CREATE TABLE _cellarer_attachments (id TEXT NOT NULL PRIMARY KEY REFERENCES _cellarer_contents (id), type TEXT NOT NULL, entity TEXT NOT NULL, name TEXT NOT NULL,
			mime_type TEXT NOT NULL, size BIGINT NOT NULL, at BIGINT NOT NULL, actor TEXT NOT NULL);
		CREATE UNIQUE INDEX _cellarer_attachments_entity ON _cellarer_attachments (type, entity, name);
		CREATE TABLE _cellarer_changes (serial SERIAL PRIMARY KEY, id TEXT BYTEWISE NOT NULL, position BIGINT, at BIGINT NOT NULL,
			actor TEXT NOT NULL, client TEXT NOT NULL, tool TEXT NOT NULL, undoes TEXT BYTEWISE, partial INTEGER NOT NULL);
		CREATE UNIQUE INDEX _cellarer_changes_id ON _cellarer_changes (id);
		CREATE INDEX _cellarer_changes_undoes ON _cellarer_changes (undoes) WHERE undoes IS NOT NULL;
		CREATE INDEX _cellarer_changes_position ON _cellarer_changes (position, serial) UNPLACED;
		CREATE TABLE _cellarer_history (change TEXT BYTEWISE NOT NULL, step INTEGER NOT NULL, subject TEXT NOT NULL, op TEXT BYTEWISE NOT NULL,
			type TEXT BYTEWISE NOT NULL, entity TEXT BYTEWISE NOT NULL, locator TEXT NOT NULL, before TEXT, after TEXT, automatic TEXT, PRIMARY KEY (change, step));
		CREATE INDEX _cellarer_history_entity ON _cellarer_history (type, entity, op);
		CREATE INDEX _cellarer_history_automatic ON _cellarer_history (type, entity) WHERE automatic IS NOT NULL;
		CREATE TABLE _cellarer_receipts (actor TEXT NOT NULL, key TEXT NOT NULL, at BIGINT NOT NULL, request TEXT NOT NULL, result TEXT,
			PRIMARY KEY (actor, key));
		CREATE INDEX _cellarer_receipts_at ON _cellarer_receipts (actor, at)`))
	return err
}

// policyHome returns where the database's policy is kept, and its row there.
func (d *Database) policyHome() (*bun.DB, *storedPolicy) {
	if d.record.Writable {
		return d.source.Bun(), &storedPolicy{}
	}
	return d.set.catalog.DB, &storedPolicy{Owner: d.record.Name}
}

// stateVersions returns the versions of the policy and of the design.
func (d *Database) stateVersions(ctx context.Context) (policy, design int64, err error) {
	db, stored := d.policyHome()
	if err = db.NewSelect().Model(stored).Column("version", "design").WherePK().Scan(ctx, &policy, &design); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return policy, design, err
}

// editPolicy changes the policy in a transaction. The database must be connected.
func (d *Database) editPolicy(ctx context.Context, edit func(*rights.Policy) error) error {
	db, stored := d.policyHome()
	change := func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewInsert().Model(stored).On("CONFLICT DO NOTHING").Exec(ctx); err != nil {
			return err
		}
		if _, err := tx.NewUpdate().Model(stored).Set("version = version + 1").WherePK().Returning("version, policy").Exec(ctx); err != nil {
			return err
		}
		if err := edit(&stored.Policy.Policy); err != nil {
			return err
		}
		_, err := tx.NewUpdate().Model(stored).Column("policy").WherePK().Exec(ctx)
		return err
	}
	if d.record.Writable {
		return db.RunInTx(ctx, nil, change)
	}
	return d.set.catalog.Change(ctx, change)
}
