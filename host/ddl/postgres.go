package ddl

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"cellarer/host/database"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// postgres uses ALTER TABLE for everything.
type postgres struct{ *Editor }

// ofColumn takes the table as $1 and the column's name as $2.
const ofColumn = "(SELECT attnum FROM pg_attribute WHERE attrelid = $1::text::regclass AND attname = $2)"

func columnArgs(p *model.Property) []value.Value {
	return []value.Value{value.Text(p.Owner.Table), value.Text(p.Name)}
}

// fence has the policy's table rewritten. A rewritten table, as one with a retyped
// column is, looks empty to a reader that began before the commit. Every reader's
// guard looks at the policy first, now finds that empty, and so has it read again.
func (g postgres) fence(ctx context.Context) error {
	if g.fenced {
		return nil
	}
	g.fenced = true
	return g.run(ctx, "ALTER TABLE "+database.PolicyTable+" ALTER COLUMN version TYPE bigint USING version + 0")
}

// lock also makes it an error if row security hides a row, which would be lost uncounted.
func (g postgres) lock(ctx context.Context, t *model.EntityType) error {
	// A table with deferred checks still to run cannot be altered.
	return g.run(ctx, "LOCK TABLE "+t.Table+" IN EXCLUSIVE MODE", "SET LOCAL row_security = off", "SET CONSTRAINTS ALL IMMEDIATE")
}

func (postgres) native(_ context.Context, _ *model.EntityType, wanted string) (string, error) {
	return wanted, nil
}

func (g postgres) addColumn(ctx context.Context, t *model.EntityType, column *model.Property) error {
	return g.exec(ctx, "ALTER TABLE "+t.Table+" ADD COLUMN "+column.Declaration())
}

// asText returns SQL for a column's value as [valuesTable] holds it.
func asText(p *model.Property) string {
	if p.Native == "money" {
		return p.Column + `::numeric::text COLLATE "C"`
	}
	return p.Column + `::text COLLATE "C"`
}

func (g postgres) alterColumn(ctx context.Context, a *alteration) error {
	p, w := a.old, a.wanted
	table := "ALTER TABLE " + p.Owner.Table
	column := table + " ALTER COLUMN " + p.Column
	var before, after []string
	if a.redefaulted && p.DeclaredDefault != "" {
		before = append(before, column+" DROP DEFAULT")
	}
	if a.redefaulted && w.HasDefault {
		after = append(after, column+" SET DEFAULT "+w.DeclaredDefault)
	}
	if p.Required && !w.Required {
		before = append(before, column+nullability(w))
	} else if w.Required && !p.Required {
		after = append(after, column+nullability(w))
	}
	if a.relinked || a.rewired {
		keys, err := rows(ctx, g.tx, "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint"+
			" WHERE conrelid = $1::text::regclass AND contype = 'f' AND conparentid = 0 AND conkey = ARRAY["+ofColumn+"]", columnArgs(p)...)
		if err != nil {
			return err
		}
		for _, key := range keys {
			name := " CONSTRAINT " + store.Quote(key[0].Text)
			if before = append(before, table+" DROP"+name); a.rewired {
				after = append(after, table+" ADD"+name+" "+join(withReaction(tokenize(key[1].Text), w.Reference.OnDelete)))
			}
		}
	}
	if a.relinked && w.Reference != nil {
		after = append(after, table+" ADD FOREIGN KEY ("+p.Column+") "+w.Reference.Declaration())
	}
	if err := g.exec(ctx, before...); err != nil {
		return err
	}
	if err := g.rewriteValues(ctx, a); err != nil {
		return err
	}
	return g.exec(ctx, after...)
}

// converting is a function because USING takes no subquery.
const converting = "pg_temp." + model.StatePrefix + "converted"

func (g postgres) rewriteValues(ctx context.Context, a *alteration) error {
	p, w := a.old, a.wanted
	next := p.Column
	var create, drop []string
	switch {
	case a.converted:
		create = []string{"CREATE FUNCTION " + converting + "(text) RETURNS text LANGUAGE sql STABLE STRICT AS 'SELECT new FROM pg_temp." + valuesTable + " WHERE old = $1'"}
		drop = []string{"DROP FUNCTION " + converting}
		next = converting + "(" + asText(p) + ")::" + w.Native
	case a.retyped && (p.Type != w.Type || p.Foreign || p.Type.Kind != model.Text):
		next = "(" + asText(p) + ")::" + w.Native
	case !a.retyped && !a.filled:
		return nil
	}
	if a.filled {
		next = "coalesce(" + next + ", (" + w.DeclaredDefault + ")::" + w.Native + ")"
	}
	return g.between(ctx, create, func() error {
		if a.retyped {
			return g.retype(ctx, p, w, next)
		}
		return g.withoutTriggers(ctx, p.Owner, func() error {
			return g.exec(ctx, "UPDATE "+p.Owner.Table+" SET "+p.Column+" = "+next+" WHERE "+asText(p)+" IS DISTINCT FROM ("+next+`)::text COLLATE "C"`)
		})
	}, drop)
}

// retype keeps a text's collation, which a new type would reset.
func (g postgres) retype(ctx context.Context, p, wanted *model.Property, using string) error {
	native := wanted.Native
	if wanted.Type.Kind == model.Text {
		collations, err := texts(ctx, g.tx, "SELECT ' COLLATE ' || attcollation::regcollation FROM pg_attribute JOIN pg_type t ON t.oid = atttypid"+
			" WHERE attrelid = $1::text::regclass AND attname = $2 AND attcollation <> t.typcollation", columnArgs(p)...)
		if native += strings.Join(collations, ""); err != nil {
			return err
		}
	}
	return g.withoutDependents(ctx, p, func() error {
		return g.exec(ctx, "ALTER TABLE "+p.Owner.Table+" ALTER COLUMN "+p.Column+" TYPE "+native+" USING "+using)
	})
}

// dropColumn looks for the users that PostgreSQL would drop in silence, or does not know of.
func (g postgres) dropColumn(ctx context.Context, p *model.Property) error {
	inBody := value.Text(`\m(new|old)\s*\.\s*"?` + regexp.QuoteMeta(p.Name) + `("|\M)`)
	users, err := texts(ctx, g.tx, `SELECT 'the constraint ' || conname FROM pg_constraint
			WHERE conrelid = $1::text::regclass AND contype IN ('c', 'x') AND cardinality(conkey) > 1 AND `+ofColumn+` = ANY (conkey)
		UNION SELECT 'the trigger ' || tgname FROM pg_trigger JOIN pg_proc f ON f.oid = tgfoid WHERE tgrelid = $1::text::regclass AND NOT tgisinternal
			AND (prosrc ~* $3 OR position('\x00'::bytea || convert_to($2::text, 'UTF8') || '\x00'::bytea IN '\x00'::bytea || tgargs) > 0) ORDER BY 1`, append(columnArgs(p), inBody)...)
	if err != nil {
		return err
	}
	if len(users) > 0 {
		return usedInSource(idOf(p), users)
	}
	return g.exec(ctx, "ALTER TABLE "+p.Owner.Table+" DROP COLUMN "+p.Column)
}

func (g postgres) dropIndex(ctx context.Context, t *model.EntityType, index *model.Index) error {
	if index.Constraint {
		return g.exec(ctx, "ALTER TABLE "+t.Table+" DROP CONSTRAINT "+store.Quote(index.Name))
	}
	schema := tokenize(t.Table)[0].text
	return g.exec(ctx, "DROP INDEX "+schema+"."+store.Quote(index.Name))
}

// dropTypes drops all of a kind by one statement, which lets them depend on one another.
func (g postgres) dropTypes(ctx context.Context, types []*model.EntityType) error {
	for _, views := range []bool{true, false} {
		some := slices.DeleteFunc(slices.Clone(types), func(t *model.EntityType) bool { return t.View != views })
		if len(some) == 0 {
			continue
		}
		sql := dropStatement(some[0])
		for _, t := range some[1:] {
			sql += ", " + t.Table
		}
		if err := g.exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

// triggerState is SQL for the words of ALTER TABLE that give a trigger the state it has.
const triggerState = `CASE tgenabled WHEN 'O' THEN 'ENABLE' WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'DISABLE' END`

func (g postgres) withoutTriggers(ctx context.Context, t *model.EntityType, work func() error) error {
	triggers, err := rows(ctx, g.tx, "SELECT tgname, "+triggerState+" FROM pg_trigger WHERE tgrelid = $1::text::regclass AND NOT tgisinternal", value.Text(t.Table))
	if err != nil {
		return err
	}
	var off []string
	on := []string{"SET CONSTRAINTS ALL IMMEDIATE"}
	for _, trigger := range triggers {
		table, name := "ALTER TABLE "+t.Table+" ", " TRIGGER "+store.Quote(trigger[0].Text)
		off, on = append(off, table+"DISABLE"+name), append(on, table+trigger[1].Text+name)
	}
	return g.between(ctx, off, work, on)
}
