-- Empties a database. pg_restore --clean would leave whatever was made after the backup.
-- The schema public and its extensions stay: a dump does not make that schema, and they may be another role's.
DO $$
DECLARE
	doomed text;
BEGIN
	-- Each of Cellarer's transactions reads this table first, so they queue here and none deadlocks with this one.
	IF to_regclass('_cellarer_policy') IS NOT NULL THEN
		LOCK TABLE _cellarer_policy;
	END IF;
	LOOP
		SELECT object INTO doomed FROM (
			SELECT 1 AS turn, format('EVENT TRIGGER %I', evtname) AS object FROM pg_event_trigger t
				WHERE NOT EXISTS (SELECT FROM pg_depend WHERE classid = t.tableoid AND objid = t.oid AND deptype = 'e')
			UNION ALL
			SELECT 2, format('PUBLICATION %I', pubname) FROM pg_publication
			UNION ALL
			SELECT 3, format('SCHEMA %I', nspname) FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$|public$)'
			UNION ALL
			SELECT CASE WHEN o.type = 'table' THEN 4 ELSE 5 END, replace(o.type, 'statistics object', 'statistics') || ' ' || o.identity
				FROM pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
				WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = to_regnamespace('public') AND d.deptype = 'n'
					AND d.classid <> 'pg_extension'::regclass
					AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = d.classid AND objid = d.objid AND objsubid = 0 AND deptype IN ('e', 'i'))
		) objects ORDER BY turn LIMIT 1;
		EXIT WHEN NOT FOUND;
		EXECUTE 'DROP ' || doomed || ' CASCADE';
	END LOOP;
	PERFORM lo_unlink(oid) FROM pg_largeobject_metadata;
END $$;
