package signing

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

var keyName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9@._-]{0,63}$`)

// Policy says whose plugins the server runs.
type Policy struct {
	// Required limits it to plugins that one of Keys has signed.
	Required bool
	// Keys holds the name of each trusted key.
	Keys map[Key]string
}

// Admits reports whether a plugin with that signer, or with none, may run.
func (p Policy) Admits(signer Key) bool { return !p.Required || p.Keys[signer] != "" }

// Check is Admits with the reason.
func (p Policy) Check(signer Key) error {
	switch {
	case p.Admits(signer):
		return nil
	case signer == "":
		return abi.Errorf(abi.CodeForbidden, "the plugin is not signed, and this server requires a signature").
			WithHint("sign it with `cellarer plugin sign` and a trusted key")
	}
	return abi.Errorf(abi.CodeForbidden, "the plugin is signed by a key that this server does not trust").
		WithHint("if you know its owner, run `cellarer plugin trust add NAME %s`", signer)
}

type keyRow struct {
	bun.BaseModel `bun:"table:signing_keys"`

	Name string `bun:",pk"`
	Key  Key    `bun:",notnull,unique"`
}

type policyRow struct {
	bun.BaseModel `bun:"table:signing_policy"`

	Required bool `bun:",notnull"`
}

// Trust keeps the policy in a catalog.
type Trust struct {
	catalog *store.Catalog
	now     func() time.Time
}

// OpenTrust prepares the tables that [ReadPolicy] reads.
func OpenTrust(ctx context.Context, catalog *store.Catalog, now func() time.Time) (*Trust, error) {
	return &Trust{catalog, now}, catalog.Migrate(ctx, "signing", func(ctx context.Context, tx bun.Tx) error {
		if err := store.CreateTables((*keyRow)(nil), (*policyRow)(nil))(ctx, tx); err != nil {
			return err
		}
		_, err := tx.NewInsert().Model(&policyRow{}).Exec(ctx)
		return err
	})
}

// ReadPolicy reads the policy from the catalog or a transaction in it.
func ReadPolicy(ctx context.Context, db bun.IDB) (Policy, error) {
	var (
		row  policyRow
		keys []keyRow
	)
	for _, model := range []any{&row, &keys} {
		if err := db.NewSelect().Model(model).Scan(ctx); err != nil {
			return Policy{}, fmt.Errorf("reading the trusted keys: %w", err)
		}
	}
	policy := Policy{Required: row.Required, Keys: make(map[Key]string, len(keys))}
	for _, key := range keys {
		policy.Keys[key.Key] = key.Name
	}
	return policy, nil
}

// Policy returns the policy as it is now.
func (t *Trust) Policy(ctx context.Context) (Policy, error) { return ReadPolicy(ctx, t.catalog.DB) }

// Add trusts a key under a name.
func (t *Trust) Add(ctx context.Context, by audit.Actor, name string, key Key) error {
	if !keyName.MatchString(name) {
		return abi.Errorf(abi.CodeInvalid, "a key's name is 1 to 64 letters, digits and `@._-`, such as platform-team")
	}
	taken := abi.Errorf(abi.CodeConflict, "the name `%s` or the key is trusted already", name).WithHint("see `cellarer plugin trust list`")
	return t.change(ctx, by, "plugin trust add", name+" "+string(key), taken, "INSERT INTO signing_keys (name, key) VALUES (?, ?) ON CONFLICT DO NOTHING", name, key)
}

// Remove stops trusting a key. Where signatures are required, the plugins that
// it signed stop being served.
func (t *Trust) Remove(ctx context.Context, by audit.Actor, name string) error {
	missing := abi.Errorf(abi.CodeNotFound, "no trusted key `%s`", name).WithHint("see `cellarer plugin trust list`")
	return t.change(ctx, by, "plugin trust remove", name, missing, "DELETE FROM signing_keys WHERE name = ?", name)
}

// Require sets whether only plugins that a trusted key has signed are installed and served.
func (t *Trust) Require(ctx context.Context, by audit.Actor, required bool) error {
	return t.change(ctx, by, "plugin trust require", strconv.FormatBool(required), nil, "UPDATE signing_policy SET required = ?", required)
}

// change runs a statement, and fails with untouched if it changes no row.
func (t *Trust) change(ctx context.Context, by audit.Actor, action, detail string, untouched error, statement string, args ...any) error {
	return t.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		result, err := tx.ExecContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		if rows, err := result.RowsAffected(); err != nil || rows == 0 {
			return cmp.Or(err, untouched)
		}
		return audit.Write(ctx, tx, audit.Change(t.now(), by, "", action, detail))
	})
}
