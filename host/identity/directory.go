package identity

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// Operator is whoever uses the command line. They can read and write the
// catalog's files, so they act as Administrator.
var Operator = audit.Actor{User: Administrator, Client: "command line"}

// Directory holds the accounts, memberships and tokens of a catalog.
//
// The methods that change it take who makes the change, for the audit log.
// They do not ask whether that person may, but for [Directory.MayManageAccount].
type Directory struct {
	catalog *store.Catalog
	now     func() time.Time
	rosters store.Cached[rosters]

	throttles *throttles
}

// Open prepares the directory's tables. The audit log's must exist before any change.
func Open(ctx context.Context, catalog *store.Catalog, now func() time.Time) (*Directory, error) {
	if err := catalog.Migrate(ctx, "identity", createTables, createSignInTables, createThrottles, createTies); err != nil {
		return nil, err
	}
	return &Directory{catalog: catalog, now: now, throttles: &throttles{db: catalog.DB}}, nil
}

// Caller returns a member, or Administrator, as the catalog stands now, with
// the scopes read and write. It admits nobody: see [Admission].
func (d *Directory) Caller(ctx context.Context, database, user string) (*Caller, error) {
	r, version, err := d.knownRoster(ctx, database)
	if err != nil {
		return nil, err
	}
	member, err := r.member(user)
	if err != nil {
		return nil, err
	}
	return member.caller(ScopeRead|ScopeWrite, version), nil
}

// Members lists a database's members by name. Their groups and attributes are
// shared and must not be changed.
func (d *Directory) Members(ctx context.Context, database string) ([]Member, error) {
	r, _, err := d.knownRoster(ctx, database)
	if err != nil {
		return nil, err
	}
	return slices.Clone(r.members), nil
}

// Groups lists the groups that have a member in a database.
func (d *Directory) Groups(ctx context.Context, database string) ([]string, error) {
	r, _, err := d.knownRoster(ctx, database)
	if err != nil {
		return nil, err
	}
	groups := map[string]string{}
	for _, member := range slices.Backward(r.members) {
		for _, group := range member.AllGroups() {
			groups[accountKey(group)] = group
		}
	}
	return slices.Sorted(maps.Values(groups)), nil
}

// Principal checks who a grant or a share is for, and returns the spelling to
// store: a member's own, and lower case for the rest. A group need not have
// members yet.
func (d *Directory) Principal(ctx context.Context, database, who string) (string, error) {
	r, _, err := d.knownRoster(ctx, database)
	if err != nil {
		return "", err
	}
	return r.principal(who)
}

func (r *roster) principal(who string) (string, error) {
	if group, ok := cutGroup(who); ok {
		return GroupPrefix + strings.ToLower(group), checkName("group", group)
	}
	if key := accountKey(who); key == Public || key == SignedIn {
		return key, nil
	}
	member, err := r.member(who)
	if err == nil {
		return member.Name, nil
	}
	if slices.ContainsFunc(r.members, func(m Member) bool { return containsFold(m.AllGroups(), who) }) || strings.EqualFold(who, Admins) {
		return "", noMember(r.database.Name, who, nil).WithHint("the group is written `%s%s`", GroupPrefix, who)
	}
	return "", err
}

func noMember(database, user string, members []Member) *abi.Error {
	names := []string{Administrator}
	for _, member := range members {
		names = append(names, member.Name)
	}
	missing := abi.Errorf(abi.CodeNotFound, "`%s` is not a member of `%s`", user, database).WithHint("`cellarer user add` makes one")
	return suggest.For(missing, user, names)
}

// change runs apply on a database that exists, and logs what apply says it did,
// all in one transaction.
func (d *Directory) change(ctx context.Context, by audit.Actor, database, action string, apply func(bun.Tx, *store.Database) (detail string, err error)) error {
	return d.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		record, err := store.FindDatabase(ctx, tx, database)
		if err != nil {
			return err
		}
		detail, err := apply(tx, record)
		if err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(d.now(), by, database, action, detail))
	})
}
