package identity

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// Member is an account's place in one database.
type Member struct {
	Database string            `json:"database"`
	Name     string            `json:"name"`
	Admin    bool              `json:"admin"`
	Groups   []string          `json:"groups"`
	Attrs    map[string]string `json:"attrs"`
	// ProviderGroups come from the OpenID Connect provider at each sign-in. They
	// count like Groups, and cannot be changed here.
	ProviderGroups []string `json:"provider_groups,omitempty"`
}

// AllGroups returns the member's own groups and the provider's.
func (m *Member) AllGroups() []string {
	groups := slices.Clip(m.Groups)
	for _, group := range m.ProviderGroups {
		if !containsFold(m.Groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}

func (m *Member) caller(scopes Scopes, version int64) *Caller {
	return &Caller{Database: m.Database, User: m.Name, Admin: m.Admin, Groups: m.AllGroups(), Attrs: m.Attrs, Scopes: scopes, CatalogVersion: version}
}

func (r *memberRow) member() Member {
	return Member{Database: r.Database, Name: r.Name, Admin: r.Admin, Groups: r.Groups, Attrs: r.Attrs}
}

// MemberChange says what to change of a member. What is nil stays as it is.
type MemberChange struct {
	Admin *bool
	// Groups replace the member's groups.
	Groups *[]string
	// Attrs are set one by one. An empty value removes the attribute.
	Attrs map[string]string
	// Password is the account's, in every database.
	Password *string
}

// AddMember makes an account if its name is new, and makes it a member. A nil
// password leaves the account's as it is.
func (d *Directory) AddMember(ctx context.Context, by audit.Actor, m Member, password *string) error {
	if err := checkUserName(m.Name); err != nil {
		return err
	}
	row := &memberRow{Database: m.Database, Account: accountKey(m.Name), Name: m.Name, Attrs: map[string]string{}}
	change := MemberChange{Admin: &m.Admin, Groups: &m.Groups, Attrs: m.Attrs, Password: password}
	if err := row.apply(change); err != nil {
		return err
	}
	hash, err := d.hashUnlessKept(ctx, by, row.Account, password)
	if err != nil {
		return err
	}
	return d.change(ctx, by, m.Database, "user add", func(tx bun.Tx, _ *store.Database) (string, error) {
		if err := dropIfUnused(ctx, tx, row.Account); err != nil {
			return "", err
		}
		if _, err := tx.NewInsert().Model(&accountRow{Key: row.Account, Name: m.Name}).On("CONFLICT DO NOTHING").Exec(ctx); err != nil {
			return "", err
		}
		switch taken, err := tx.NewSelect().Model(row).WherePK().Exists(ctx); {
		case err != nil:
			return "", err
		case taken:
			return "", abi.Errorf(abi.CodeConflict, "`%s` is already a member of `%s`", m.Name, m.Database).WithHint("`cellarer user set` changes a member")
		}
		if _, err := tx.NewInsert().Model(row).Exec(ctx); err != nil {
			return "", err
		}
		return row.describe(change), row.setPassword(ctx, tx, by, hash)
	})
}

// ChangeMember changes a member. Of Administrator it changes only the password.
func (d *Directory) ChangeMember(ctx context.Context, by audit.Actor, database, user string, change MemberChange) error {
	hash, err := d.hashUnlessKept(ctx, by, accountKey(user), change.Password)
	if err != nil {
		return err
	}
	return d.change(ctx, by, database, "user set", func(tx bun.Tx, _ *store.Database) (string, error) {
		row, err := findMember(ctx, tx, database, user)
		if err != nil {
			return "", err
		}
		if row.Name == Administrator && (change.Admin != nil || change.Groups != nil || len(change.Attrs) > 0) {
			return "", errAdministrator
		}
		if err := row.apply(change); err != nil {
			return "", err
		}
		if _, err := tx.NewUpdate().Model(row).WherePK().Exec(ctx); err != nil {
			return "", err
		}
		return row.describe(change), row.setPassword(ctx, tx, by, hash)
	})
}

// setPassword does nothing if hash is empty.
func (r *memberRow) setPassword(ctx context.Context, tx bun.Tx, by audit.Actor, hash string) error {
	if hash == "" {
		return nil
	}
	if err := guardAccount(ctx, tx, by, r.Database, r.Name); err != nil {
		return err
	}
	return setPassword(ctx, tx, r.Account, hash)
}

// RemoveMember ends a membership with its token, connected apps, seat and place on
// the MCP allow-list, and the account, with its sessions, with its last membership.
func (d *Directory) RemoveMember(ctx context.Context, by audit.Actor, database, user string) error {
	return d.change(ctx, by, database, "user remove", func(tx bun.Tx, record *store.Database) (string, error) {
		row, err := findMember(ctx, tx, database, user)
		if err != nil {
			return "", err
		}
		if row.Name == Administrator {
			return "", errAdministrator
		}
		for _, model := range []any{(*tokenRow)(nil), (*connectionRow)(nil), (*memberRow)(nil)} {
			if _, err := tx.NewDelete().Model(model).Where(`"database" = ? AND account = ?`, database, row.Account).Exec(ctx); err != nil {
				return "", err
			}
		}
		if err := disallow(ctx, tx, record, row.Name); err != nil {
			return "", err
		}
		return row.Name, dropIfUnused(ctx, tx, row.Account)
	})
}

// dropIfUnused deletes an account that belongs nowhere, so that the next person
// of that name does not inherit its password.
func dropIfUnused(ctx context.Context, tx bun.Tx, account string) error {
	_, err := tx.NewDelete().Model(&accountRow{Key: account}).WherePK().
		Where("NOT EXISTS (SELECT 1 FROM members WHERE account = ?)", account).Exec(ctx)
	return err
}

// findMember makes up a row for Administrator, who has none.
func findMember(ctx context.Context, tx bun.Tx, database, user string) (*memberRow, error) {
	key := accountKey(user)
	if key == accountKey(Administrator) {
		return &memberRow{Database: database, Account: key, Name: Administrator, Admin: true}, nil
	}
	if checkName("user", user) == nil {
		var found memberRow
		if err := selectNamed(tx, &found, database).Where("?TableAlias.account = ?", key).Scan(ctx); !errors.Is(err, sql.ErrNoRows) {
			return &found, err
		}
	}
	var rows []memberRow
	if err := selectNamed(tx, &rows, database).Scan(ctx); err != nil {
		return nil, err
	}
	members := make([]Member, len(rows))
	for i, row := range rows {
		members[i] = row.member()
	}
	return nil, noMember(database, user, members)
}

func (r *memberRow) apply(change MemberChange) error {
	if change.Admin != nil {
		r.Admin = *change.Admin
	}
	if change.Groups != nil {
		r.Groups = []string{}
		for _, group := range *change.Groups {
			if err := CheckGroupName(group); err != nil {
				return err
			}
			if !containsFold(r.Groups, group) {
				r.Groups = append(r.Groups, group)
			}
		}
		slices.Sort(r.Groups)
	}
	for key, value := range change.Attrs {
		key = strings.ToLower(key)
		if err := checkAttr(key, value); err != nil {
			return err
		}
		if r.Attrs[key] = value; value == "" {
			delete(r.Attrs, key)
		}
	}
	return nil
}

// describe leaves out the attributes' values, which are data.
func (r *memberRow) describe(change MemberChange) string {
	parts := []string{r.Name}
	if change.Admin != nil {
		parts = append(parts, fmt.Sprintf("admin=%t", r.Admin))
	}
	if change.Groups != nil {
		parts = append(parts, "groups="+strings.Join(r.Groups, ","))
	}
	if len(change.Attrs) > 0 {
		parts = append(parts, "attrs="+strings.Join(slices.Sorted(maps.Keys(change.Attrs)), ","))
	}
	if change.Password != nil {
		parts = append(parts, "password")
	}
	return strings.Join(parts, " ")
}
