package identity

import (
	"context"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
)

// Group is a user group with all its members.
type Group struct {
	Name    string
	Members []string
}

// CheckGroupName says why a name cannot be a user group's.
func CheckGroupName(name string) error { return checkGroupName(name) }

// SetGroups gives groups exactly these members, and leaves their other groups as they are.
func (d *Directory) SetGroups(ctx context.Context, by audit.Actor, database string, groups []Group) error {
	return d.change(ctx, by, database, "group set", func(tx bun.Tx, _ *store.Database) (string, error) {
		var rows []memberRow
		if err := selectNamed(tx, &rows, database).Scan(ctx); err != nil {
			return "", err
		}
		for _, row := range rows {
			joined := slices.Clone(row.Groups)
			for _, group := range groups {
				if joined = slices.DeleteFunc(joined, func(name string) bool { return strings.EqualFold(name, group.Name) }); containsFold(group.Members, row.Name) {
					joined = append(joined, group.Name)
				}
			}
			if slices.Equal(joined, row.Groups) {
				continue
			}
			if err := row.apply(MemberChange{Groups: &joined}); err != nil {
				return "", err
			}
			if _, err := tx.NewUpdate().Model(&row).WherePK().Exec(ctx); err != nil {
				return "", err
			}
		}
		details := make([]string, len(groups))
		for i, group := range groups {
			details[i] = group.Name + "=" + strings.Join(group.Members, ",")
		}
		return strings.Join(details, " "), nil
	})
}
