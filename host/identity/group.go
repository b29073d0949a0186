package identity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/host/suggest"
)

// Group is a user group with all its members.
type Group struct {
	Name    string
	Members []string
	// Deleted also takes it off the MCP allow-list, which a namesake would inherit.
	Deleted bool
}

// SetGroups gives groups exactly these members, and leaves their other groups as they are.
func (d *Directory) SetGroups(ctx context.Context, by audit.Actor, database string, groups []Group) error {
	return d.catalog.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error { return d.SetGroupsIn(ctx, tx, by, database, groups) })
}

// SetGroupsIn is SetGroups in a transaction of the catalog that has written nothing yet.
func (d *Directory) SetGroupsIn(ctx context.Context, tx bun.Tx, by audit.Actor, database string, groups []Group) error {
	if err := store.RaiseVersion(ctx, tx); err != nil {
		return err
	}
	record, err := store.FindDatabase(ctx, tx, database)
	if err != nil {
		return err
	}
	if err := regroup(ctx, tx, database, groups); err != nil {
		return err
	}
	details := make([]string, len(groups))
	for i, group := range groups {
		if details[i] = group.Name + "=" + strings.Join(group.Members, ","); group.Deleted {
			if err := disallow(ctx, tx, record, GroupPrefix+group.Name); err != nil {
				return err
			}
		}
	}
	return audit.Write(ctx, tx, audit.Change(d.now(), by, database, "group set", strings.Join(details, " ")))
}

func regroup(ctx context.Context, tx bun.Tx, database string, groups []Group) error {
	var rows []memberRow
	if err := selectNamed(tx, &rows, database).Scan(ctx); err != nil {
		return err
	}
	for _, row := range rows {
		joined := slices.Clone(row.Groups)
		for _, group := range groups {
			joined = slices.DeleteFunc(joined, func(name string) bool { return strings.EqualFold(name, group.Name) })
			if containsFold(group.Members, row.Name) {
				joined = append(joined, group.Name)
			}
		}
		if slices.Equal(joined, row.Groups) {
			continue
		}
		if err := row.apply(MemberChange{Groups: &joined}); err != nil {
			return err
		}
		if _, err := tx.NewUpdate().Model(&row).WherePK().Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// EmptyGroup is a user group that is named, but has no member. It may be
// misspelt. It is not refused, since its members may be yet to come.
type EmptyGroup struct {
	Name string
	// Meant is a group with members whose name is close, if there is one.
	Meant string
}

func (g EmptyGroup) String() string {
	if g.Meant == "" {
		return fmt.Sprintf("nobody is in the group `%s` yet; check its spelling", g.Name)
	}
	return fmt.Sprintf("nobody is in the group `%s` yet; did you mean `%s`?", g.Name, g.Meant)
}

// EmptyGroups returns those among some principals, each once.
func (d *Directory) EmptyGroups(ctx context.Context, database string, principals ...string) (empty []EmptyGroup, _ error) {
	groups, err := d.Groups(ctx, database)
	if err != nil {
		return nil, err
	}
	seen := append([]string{Admins}, groups...)
	for _, principal := range principals {
		if name, ok := cutGroup(principal); ok && !containsFold(seen, name) {
			meant, _ := suggest.Closest(name, groups)
			empty, seen = append(empty, EmptyGroup{name, meant}), append(seen, name)
		}
	}
	return empty, nil
}
