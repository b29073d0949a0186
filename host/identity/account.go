package identity

import (
	"context"
	"database/sql"
	"errors"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// Account is a person on the server.
type Account struct {
	Name string
	// HasPassword is false for one who signs in only by a link or through the provider.
	HasPassword bool
}

func (r *accountRow) account() *Account {
	return &Account{Name: r.Name, HasPassword: r.PasswordHash != ""}
}

// Account returns nil if there is none of that name.
func (d *Directory) Account(ctx context.Context, name string) (*Account, error) {
	row, err := findAccount(ctx, d.catalog.DB, name)
	if row == nil {
		return nil, err
	}
	return row.account(), nil
}

// findAccount returns nil if there is none of that name.
func findAccount(ctx context.Context, db bun.IDB, name string) (*accountRow, error) {
	if checkName("user", name) != nil {
		return nil, nil //nolint:nilerr // no account has a name that is not allowed
	}
	return findOne[accountRow](ctx, selectAccounts(db).Where(`"key" = ?`, accountKey(name)))
}

// selectAccounts leaves out the accounts whose last database has been detached.
func selectAccounts(db bun.IDB) *bun.SelectQuery {
	return db.NewSelect().Model((*accountRow)(nil)).
		Where(`"key" = ? OR EXISTS (SELECT 1 FROM members WHERE account = "key")`, accountKey(Administrator))
}

// findOne returns nil if the query finds no row.
func findOne[Row any](ctx context.Context, query *bun.SelectQuery) (*Row, error) {
	row := new(Row)
	switch err := query.Scan(ctx, row); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return row, nil
}

// Memberships lists an account's places by database. Administrator has one in each.
func (d *Directory) Memberships(ctx context.Context, user string) ([]Member, error) {
	var names []string
	query := d.catalog.DB.NewSelect().Model((*store.Database)(nil)).Column("name").Order("name")
	if key := accountKey(user); key != accountKey(Administrator) {
		query.Where(`name IN (SELECT "database" FROM members WHERE account = ?)`, key)
	}
	if err := query.Scan(ctx, &names); err != nil {
		return nil, err
	}
	members := []Member{}
	for _, name := range names {
		r, _, err := d.roster(ctx, name)
		if err != nil {
			return nil, err
		}
		if member := r.find(user); member != nil {
			members = append(members, *member)
		}
	}
	return members, nil
}

// OfferedScopes are those that would be of use to a member: read and write only
// if the database's MCP allow-list has them. One who is no member has none.
func (d *Directory) OfferedScopes(ctx context.Context, database, user string) (Scopes, error) {
	r, version, err := d.roster(ctx, database)
	switch member := r.find(user); {
	case err != nil || member == nil:
		return 0, err
	case r.allowsMCP(member.caller(0, version)):
		return ScopeRead | ScopeWrite | ScopeAPI, nil
	}
	return ScopeAPI, nil
}

// MayManageAccount refuses an admin of database who wants to touch the password,
// links, token or connected apps of an account that also belongs elsewhere. The
// methods that touch them make the same check.
func (d *Directory) MayManageAccount(ctx context.Context, by audit.Actor, database, user string) error {
	return guardAccount(ctx, d.catalog.DB, by, database, user)
}

func guardAccount(ctx context.Context, db bun.IDB, by audit.Actor, database, user string) error {
	if by.User == Administrator || accountKey(by.User) == accountKey(user) {
		return nil
	}
	shared, err := belongsElsewhere(ctx, db, database, accountKey(user))
	if shared {
		return abi.Errorf(abi.CodeForbidden, "`%s` also belongs to another database, so their password and tokens are not this one's to change", user).
			WithHint("they can do it themselves, or %s can", Administrator)
	}
	return err
}

func belongsElsewhere(ctx context.Context, db bun.IDB, database, account string) (bool, error) {
	if account == accountKey(Administrator) {
		return true, nil
	}
	return db.NewSelect().Model((*memberRow)(nil)).Where(`account = ? AND "database" <> ?`, account, database).Exists(ctx)
}
