package ddl

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// sqlite uses ALTER TABLE for the little that it can do, and else rebuilds the table.
type sqlite struct{ *Editor }

// There is one writer, and a reader sees schema and data of one time.
func (sqlite) lock(context.Context, *model.EntityType) error { return nil }
func (sqlite) fence(context.Context) error                   { return nil }

func (s sqlite) native(ctx context.Context, t *model.EntityType, wanted string) (string, error) {
	if slices.Contains([]string{"INTEGER", "REAL", "TEXT", "BLOB"}, wanted) {
		return wanted, nil
	}
	strict, err := rows(ctx, s.tx, "SELECT 1 FROM pragma_table_list(?1) WHERE strict", value.Text(t.Name))
	if len(strict) > 0 { // which allows only those four and this
		return "ANY", err
	}
	return wanted, err
}

// tryFirst runs a statement that saves a rebuild, and reports whether SQLite took it.
func (s sqlite) tryFirst(ctx context.Context, sql string) (bool, error) {
	err := s.run(ctx, sql)
	if _, refused := errors.AsType[*store.Fault](err); refused {
		return false, nil
	}
	s.Statements = append(s.Statements, sql)
	return true, err
}

func (s sqlite) addColumn(ctx context.Context, t *model.EntityType, column *model.Property) error {
	return s.breakingNothing(ctx, t.Name, func() error {
		// A table with rows takes no default that comes from the clock.
		if done, err := s.tryFirst(ctx, "ALTER TABLE "+t.Table+" ADD COLUMN "+column.Declaration()); done {
			return err
		}
		r, err := s.beginRebuild(ctx, t)
		if err != nil {
			return err
		}
		r.text.add(column.Declaration())
		return r.finish(ctx)
	})
}

func (s sqlite) alterColumn(ctx context.Context, a *alteration) error {
	p, w := a.old, a.wanted
	if !a.retyped && !a.redefaulted && !a.relinked && !a.rewired && !a.converted && !a.filled {
		if done, err := s.tryFirst(ctx, "ALTER TABLE "+p.Owner.Table+" ALTER COLUMN "+p.Column+nullability(w)); done {
			return err
		}
	}
	r, err := s.beginRebuild(ctx, p.Owner)
	if err != nil {
		return err
	}
	if r.text.column(p.Name) == nil {
		return errNoColumns
	}
	r.text.alter(a)
	at := slices.IndexFunc(r.columns, func(c copied) bool { return c.name == p.Column })
	if a.converted {
		r.columns[at].value = "(SELECT new FROM " + valuesTable + " WHERE old = " + r.columns[at].value + ")"
	}
	if a.filled {
		r.columns[at].value = "coalesce(" + r.columns[at].value + ", " + w.DeclaredDefault + ")"
	}
	return r.finish(ctx)
}

func nullability(p *model.Property) string {
	if p.Required {
		return " SET NOT NULL"
	}
	return " DROP NOT NULL"
}

func (s sqlite) dropColumn(ctx context.Context, p *model.Property) error {
	r, err := s.beginRebuild(ctx, p.Owner)
	if err != nil {
		return err
	}
	users, err := s.usersOf(ctx, p)
	if err != nil {
		return err
	}
	if users = append(users, r.text.drop(p.Name)...); len(users) > 0 {
		return usedInSource(idOf(p), users)
	}
	return s.breakingNothing(ctx, idOf(p), func() error {
		for _, o := range r.belongings {
			if o.kind == "index" && indexMentions(o.sql, p.Name) {
				if err := s.exec(ctx, "DROP INDEX "+store.Quote(o.name)); err != nil {
					return err
				}
			}
		}
		// SQLite takes a name in double quotes that it does not know for a text, so it would keep such a check.
		if !r.text.lostConstraint {
			if done, err := s.tryFirst(ctx, "ALTER TABLE "+p.Owner.Table+" DROP COLUMN "+p.Column); done {
				return err
			}
		}
		r.belongings = slices.DeleteFunc(r.belongings, func(o object) bool { return o.kind == "index" && indexMentions(o.sql, p.Name) })
		r.columns = slices.DeleteFunc(r.columns, func(c copied) bool { return c.name == p.Column })
		return r.finish(ctx)
	})
}

func (s sqlite) dropIndex(ctx context.Context, t *model.EntityType, index *model.Index) error {
	if !index.Constraint {
		return s.exec(ctx, "DROP INDEX "+store.Quote(index.Name))
	}
	r, err := s.beginRebuild(ctx, t)
	if err != nil {
		return err
	}
	r.text.unconstrain(model.Names(index.Properties), uniqueClause)
	return r.finish(ctx)
}

func (s sqlite) dropTypes(ctx context.Context, types []*model.EntityType) error {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name
	}
	return s.breakingNothing(ctx, strings.Join(names, " or "), func() error {
		for _, t := range types {
			if err := s.exec(ctx, dropStatement(t)); err != nil {
				return blame(t.Name, err)
			}
		}
		return nil
	})
}

func dropStatement(t *model.EntityType) string {
	if t.View {
		return "DROP VIEW " + t.Table
	}
	return "DROP TABLE " + t.Table
}

func (s sqlite) withoutTriggers(ctx context.Context, t *model.EntityType, work func() error) error {
	belongings, err := s.belongings(ctx, t)
	if err != nil {
		return err
	}
	var drops, creates []string
	for _, o := range belongings {
		if o.kind == "trigger" && !strings.HasPrefix(o.name, model.StatePrefix) {
			drops, creates = append(drops, "DROP TRIGGER "+store.Quote(o.name)), append(creates, o.sql)
		}
	}
	return s.between(ctx, drops, work, creates)
}
