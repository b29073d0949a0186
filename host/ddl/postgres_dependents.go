package ddl

import (
	"context"
	"slices"

	"cellarer/host/model"
	"cellarer/host/value"
)

// PostgreSQL will not retype a column that a view or a trigger's condition uses.
// They are dropped and made again, with all that had been said of them.

// dependentViews lists the relations whose rules use a column, or use those in turn, in an order in which they can be made.
const dependentViews = `WITH RECURSIVE found (view, depth) AS (
		SELECT r.ev_class, 1 FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_rewrite'::regclass
			WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = $1::text::regclass AND d.refobjsubid = ` + ofColumn + `
		UNION SELECT r.ev_class, depth + 1 FROM found JOIN pg_depend d ON d.refobjid = view AND d.refclassid = 'pg_class'::regclass
			JOIN pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_rewrite'::regclass WHERE r.ev_class <> view AND depth < 100)
	SELECT view::regclass::text AS name, c.relkind = 'v', view::int8 AS number FROM found JOIN pg_class c ON c.oid = view GROUP BY view, c.relkind ORDER BY max(depth), view`

const grantee = `CASE x.grantee WHEN 0 THEN 'PUBLIC' ELSE x.grantee::regrole::text END`

// remakeView gives the statements that make the view $1. The first is its CREATE VIEW.
const remakeView = `WITH v AS (SELECT *, oid::regclass AS name FROM pg_class WHERE oid = $1::int8::oid) SELECT sql FROM (
	SELECT 1 AS rank, format('CREATE VIEW %s%s AS %s', name, ' WITH (' || array_to_string(reloptions, ', ') || ')', rtrim(pg_get_viewdef(oid), ';')) AS sql FROM v
	UNION ALL SELECT 2, format('ALTER VIEW %s OWNER TO %s', name, relowner::regrole) FROM v
	UNION ALL SELECT 3, format('GRANT %s ON %s TO %s%s', x.privilege_type, name, ` + grantee + `, CASE WHEN x.is_grantable THEN ' WITH GRANT OPTION' END)
		FROM v, aclexplode(relacl) x WHERE x.grantee <> relowner
	UNION ALL SELECT 3, format('GRANT %s (%I) ON %s TO %s%s', x.privilege_type, attname, name, ` + grantee + `, CASE WHEN x.is_grantable THEN ' WITH GRANT OPTION' END)
		FROM v JOIN pg_attribute ON attrelid = v.oid, aclexplode(attacl) x
	UNION ALL SELECT 3, format('COMMENT ON %s IS %L', coalesce('COLUMN ' || name || '.' || quote_ident(attname), 'VIEW ' || name), description)
		FROM v JOIN pg_description ON objoid = v.oid AND classoid = 'pg_class'::regclass LEFT JOIN pg_attribute ON attrelid = v.oid AND attnum = objsubid
	UNION ALL SELECT 3, format('ALTER VIEW %s ALTER COLUMN %I SET DEFAULT %s', name, attname, pg_get_expr(adbin, adrelid))
		FROM v JOIN pg_attrdef ON adrelid = v.oid JOIN pg_attribute ON attrelid = v.oid AND attnum = adnum
	UNION ALL SELECT 3, pg_get_triggerdef(t.oid) FROM v JOIN pg_trigger t ON tgrelid = v.oid
	UNION ALL SELECT 3, rtrim(pg_get_ruledef(r.oid), ';') FROM v JOIN pg_rewrite r ON ev_class = v.oid AND rulename <> '_RETURN') parts ORDER BY rank, sql`

// unaskedRights takes from the new view $1 what default privileges have given.
const unaskedRights = `SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', oid::regclass, ` + grantee + `)
	FROM pg_class, aclexplode(relacl) x WHERE oid = $1::text::regclass AND x.grantee <> relowner`

const dependentTriggers = `SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass), pg_get_triggerdef(t.oid),
		format('ALTER TABLE %s %s TRIGGER %I', tgrelid::regclass, ` + triggerState + `, tgname)
	FROM pg_trigger t WHERE tgrelid = $1::text::regclass AND NOT tgisinternal AND EXISTS (SELECT FROM pg_depend
		WHERE classid = 'pg_trigger'::regclass AND objid = t.oid AND refobjid = tgrelid AND refobjsubid = ` + ofColumn + `) ORDER BY tgname`

func (g postgres) withoutDependents(ctx context.Context, p *model.Property, work func() error) error {
	views, err := rows(ctx, g.tx, dependentViews, columnArgs(p)...)
	if err != nil {
		return err
	}
	var drops, triggers []string
	remakes := make([][]string, len(views))
	for i, view := range views {
		if view[1].Int == 0 {
			return usedInSource(idOf(p), []string{"the materialized view or the rules of " + view[0].Text})
		}
		if remakes[i], err = texts(ctx, g.tx, remakeView, view[2]); err != nil {
			return err
		}
		drops = slices.Insert(drops, 0, "DROP VIEW "+view[0].Text)
	}
	found, err := rows(ctx, g.tx, dependentTriggers, columnArgs(p)...)
	if err != nil {
		return err
	}
	for _, trigger := range found {
		drops, triggers = append(drops, trigger[0].Text), append(triggers, trigger[1].Text, trigger[2].Text)
	}
	if err := g.exec(ctx, drops...); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	for i, view := range views {
		if err := g.remake(ctx, view[0].Text, remakes[i]); err != nil {
			return refusedFor(p, "the view "+view[0].Text, err)
		}
	}
	return refusedFor(p, "a trigger", g.exec(ctx, triggers...))
}

func (g postgres) remake(ctx context.Context, view string, statements []string) error {
	if err := g.exec(ctx, statements[0]); err != nil {
		return err
	}
	revokes, err := texts(ctx, g.tx, unaskedRights, value.Text(view))
	if err != nil {
		return err
	}
	return g.exec(ctx, append(revokes, statements[1:]...)...)
}
