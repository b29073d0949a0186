package ddl

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// SQLite does not know what its views and triggers use until it compiles them.

const viewsAndTriggers = " FROM sqlite_schema WHERE type IN ('view', 'trigger') AND instr(name, '" + model.StatePrefix + "') <> 1"

// usersOf finds the views and triggers that name a column, by having SQLite rename it and taking that back.
// Compiling them without it would not do: a name in double quotes would become a text.
func (s sqlite) usersOf(ctx context.Context, p *model.Property) (users []string, err error) {
	if some, err := rows(ctx, s.tx, "SELECT 1"+viewsAndTriggers+" LIMIT 1"); err != nil || len(some) == 0 {
		return nil, err
	}
	const marker = model.StatePrefix + "dropped"
	// With a writable schema, the renaming passes over what is broken already.
	err = s.run(ctx, "SAVEPOINT renaming", "PRAGMA writable_schema = ON", "ALTER TABLE "+p.Owner.Table+" RENAME COLUMN "+p.Column+" TO "+marker)
	if err == nil {
		users, err = texts(ctx, s.tx, "SELECT 'the ' || type || ' ' || name"+viewsAndTriggers+" AND instr(sql, ?1) ORDER BY 1", value.Text(marker))
	}
	if err == nil {
		err = s.run(ctx, "PRAGMA writable_schema = OFF", "ROLLBACK TO renaming", "RELEASE renaming")
	}
	return users, err
}

// breakingNothing does work, and refuses it if a view or a trigger that compiled before no longer does.
func (s sqlite) breakingNothing(ctx context.Context, id string, work func() error) error {
	before, err := s.broken(ctx)
	if err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	after, err := s.broken(ctx)
	var users []string
	for _, user := range slices.Sorted(maps.Keys(after)) {
		if before[user] == "" {
			users = append(users, user+", which would fail ("+after[user]+")")
		}
	}
	if err == nil && len(users) > 0 {
		return usedInSource(id, users)
	}
	return err
}

// broken returns what is wrong with each view, and with the triggers of each table and event.
func (s sqlite) broken(ctx context.Context) (map[string]string, error) {
	found, err := rows(ctx, s.tx, "SELECT DISTINCT type, tbl_name"+viewsAndTriggers)
	if err != nil {
		return nil, err
	}
	faults := map[string]string{}
	for _, row := range found {
		name, table := row[1].Text, store.Quote(row[1].Text)
		probes := map[string]string{"the view " + name: "SELECT * FROM " + table}
		if row[0].Text == "trigger" {
			// A broken view has no columns to give, and its UPDATE then fails as it should.
			columns, _ := texts(ctx, s.tx, `SELECT printf('"%w" = NULL', name) FROM pragma_table_xinfo(?1) WHERE hidden = 0`, row[1])
			probes = map[string]string{
				"a trigger on inserting into " + name: "INSERT INTO " + table + " DEFAULT VALUES",
				"a trigger on updating " + name:       "UPDATE " + table + " SET " + strings.Join(columns, ", "),
				"a trigger on deleting from " + name:  "DELETE FROM " + table,
			}
		}
		for user, sql := range probes {
			// The comment makes it a new statement. One that is kept is not compiled again for EXPLAIN.
			err := s.run(ctx, "EXPLAIN "+sql+" -- "+rand.Text())
			if fault, ok := errors.AsType[*store.Fault](err); ok {
				faults[user] = fault.Message
			} else if err != nil {
				return nil, err
			}
		}
	}
	return faults, nil
}
