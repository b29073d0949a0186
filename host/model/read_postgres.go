package model

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/store"
	"cellarer/host/value"
)

// postgresRelations are those that the connection may read. A partitioned
// table stands for its partitions, and extensions' own tables are left out.
const postgresRelations = `WITH relations AS (
	SELECT c.oid, c.xmin, c.relname, c.relkind, n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
		AND NOT starts_with(c.relname, '` + StatePrefix + `')
		AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
		AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')) `

const postgresFingerprint = postgresRelations + `SELECT md5(concat(
	(SELECT string_agg(concat(oid, xmin, nspname), ',' ORDER BY oid) FROM relations),
	(SELECT concat(count(*), ':', sum(a.xmin::text::int8)) FROM pg_attribute a JOIN relations r ON r.oid = a.attrelid),
	(SELECT concat(count(*), ':', sum(xmin::text::int8)) FROM pg_constraint WHERE oid > 16383),
	(SELECT concat(count(*), ':', sum(xmin::text::int8)) FROM pg_index WHERE indexrelid > 16383),
	(SELECT concat(count(*), ':', sum(xmin::text::int8)) FROM pg_description WHERE objoid > 16383),
	(SELECT concat(count(*), ':', sum(xmin::text::int8)) FROM pg_enum)))`

const (
	postgresTables = postgresRelations + `SELECT oid::int8, nspname, relname, relkind NOT IN ('r', 'p'),
		nspname = coalesce(current_schema(), 'public'), obj_description(oid, 'pg_class') FROM relations`
	// A domain is read as its base type, and an array as a list of its elements.
	// pg_get_expr is told no table, or it would wait for a lock on it.
	postgresColumns = postgresRelations + `SELECT a.attrelid::int8, a.attnum, a.attname,
			format_type(b.oid, CASE WHEN t.typtype = 'd' THEN t.typtypmod ELSE a.atttypmod END),
			e.typname, b.typcategory = 'A', a.attnotnull OR t.typnotnull, a.atthasdef OR a.attidentity <> '', a.attgenerated <> '',
			CASE WHEN e.typtype = 'e' THEN (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = e.oid) END, d.description,
			CASE WHEN a.attgenerated = '' THEN pg_get_expr(f.adbin, 0) END
		FROM relations r JOIN pg_attribute a ON a.attrelid = r.oid JOIN pg_type t ON t.oid = a.atttypid
			JOIN pg_type b ON b.oid = CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.oid END
			JOIN pg_type e ON e.oid = CASE WHEN b.typcategory = 'A' AND b.typelem <> 0 THEN b.typelem ELSE b.oid END
			LEFT JOIN pg_attrdef f ON f.adrelid = a.attrelid AND f.adnum = a.attnum
			LEFT JOIN pg_description d ON d.classoid = 'pg_class'::regclass AND d.objoid = a.attrelid AND d.objsubid = a.attnum
		WHERE a.attnum > 0 AND NOT a.attisdropped AND has_column_privilege(a.attrelid, a.attnum, 'SELECT') ORDER BY 1, 2`
	postgresIndexes = `SELECT indrelid::int8, array_to_string((indkey::int2[])[0:indnkeyatts - 1], ' '), indisunique, indisprimary,
			c.relname, indexrelid IN (SELECT conindid FROM pg_constraint WHERE contype <> 'f'), indpred IS NOT NULL, m.amname <> 'btree',
			CASE WHEN m.amname = 'gin' THEN obj_description(indexrelid, 'pg_class') END
		FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = c.relam WHERE indisvalid AND indexrelid > 16383 ORDER BY indexrelid`
	postgresForeignKeys = `SELECT conrelid::int8, array_to_string(conkey, ' '), confrelid::int8, array_to_string(confkey, ' '), confdeltype, confupdtype
		FROM pg_constraint WHERE contype = 'f' ORDER BY oid`
	// The first of these maps case as Go does, whatever the database's own locale.
	postgresCollation = `SELECT collname, getdatabaseencoding() = 'UTF8'
		FROM unnest(ARRAY['pg_c_utf8', 'C.utf8', 'C.UTF-8', 'und-x-icu', 'default']) WITH ORDINALITY w(name, rank)
		JOIN pg_collation ON collname = name AND collencoding IN (-1, pg_char_to_encoding(getdatabaseencoding())) ORDER BY rank LIMIT 1`
)

var postgresKinds = map[string]Kind{
	"bool": Boolean, "int2": Integer, "int4": Integer, "int8": Integer, "numeric": Decimal, "money": Decimal,
	"float4": Float, "float8": Float, "text": Text, "varchar": Text, "date": Date, "timestamp": DateTime, "timestamptz": DateTime,
	"uuid": UUID, "json": JSON, "jsonb": JSON, "bytea": Binary,
}

// postgresReader knows types by their oid, and properties by that and their number.
type postgresReader struct {
	model      *Model
	types      map[int64]*EntityType
	properties map[[2]int64]*Property
}

func (m *Model) readPostgres(ctx context.Context, source store.Reader) error {
	r := postgresReader{m, map[int64]*EntityType{}, map[[2]int64]*Property{}}
	return source.Query(ctx,
		store.Statement{SQL: postgresTables, Row: r.table},
		store.Statement{SQL: postgresColumns, Row: r.column},
		store.Statement{SQL: postgresIndexes, Row: r.index},
		store.Statement{SQL: postgresForeignKeys, Row: r.foreignKey},
		store.Statement{SQL: postgresCollation, Row: func(row []value.Value) error {
			m.Collation, m.UTF8 = store.Quote(row[0].Text), row[1].Int == 1
			return nil
		}})
}

func (r postgresReader) table(row []value.Value) error {
	schema, table := row[1].Text, row[2].Text
	name, otherName := schema+"."+table, table
	if row[4].Int == 1 {
		name, otherName = otherName, name
	}
	t := &EntityType{Name: name, Table: store.Quote(schema) + "." + store.Quote(table), View: row[3].Int == 1, Description: row[5].Text}
	r.types[row[0].Int] = t
	r.model.addType(t, otherName)
	return nil
}

func (r postgresReader) column(row []value.Value) error {
	base := row[4].Text
	kind, known := postgresKinds[base]
	if !known {
		kind = Text
	}
	p := &Property{
		Name: row[2].Text, Native: row[3].Text, Type: Type{Kind: kind, List: row[5].Int == 1}, Description: row[10].Text,
		Required: row[6].Int == 1, HasDefault: row[7].Int == 1, Default: "DEFAULT", DeclaredDefault: row[11].Text, Computed: row[8].Int == 1,
		Foreign: !known || base == "money" || base == "float4", Zoned: base == "timestamptz",
	}
	p.readSize()
	if p.Length > 0 && p.Type.Scale == value.FreeScale {
		p.Type.Scale = 0
	}
	r.types[row[0].Int].addProperty(p)
	r.properties[[2]int64{row[0].Int, row[1].Int}] = p
	if row[9].IsNull() {
		return nil
	}
	return json.Unmarshal([]byte(row[9].Text), &p.Choices)
}

func (r postgresReader) numbered(table int64, numbers string) (properties []*Property) {
	for text := range strings.FieldsSeq(numbers) {
		number, _ := strconv.ParseInt(text, 10, 64)
		properties = append(properties, r.properties[[2]int64{table, number}])
	}
	return properties
}

func (r postgresReader) index(row []value.Value) error {
	switch t := r.types[row[0].Int]; {
	case t == nil:
	case strings.HasPrefix(row[4].Text, TextIndexPrefix):
		t.addTextIndexPart(row[4].Text, row[8].Text)
	default:
		properties := r.numbered(row[0].Int, row[1].Text)
		t.addIndex(&Index{Name: row[4].Text, Properties: properties, Unique: row[2].Int == 1, Primary: row[3].Int == 1,
			Constraint: row[5].Int == 1, Partial: row[6].Int == 1, Special: row[7].Int == 1})
		if row[3].Int == 1 && !slices.Contains(properties, nil) {
			t.primary = properties
		}
	}
	return nil
}

func (r postgresReader) foreignKey(row []value.Value) error {
	reactions := map[string]Reaction{"c": Cascade, "n": SetNull, "d": SetDefault}
	if t := r.types[row[0].Int]; t != nil {
		t.addReference(&Reference{From: t, To: r.types[row[2].Int], Properties: r.numbered(row[0].Int, row[1].Text), Targets: r.numbered(row[2].Int, row[3].Text),
			OnDelete: reactions[row[4].Text], OnUpdate: reactions[row[5].Text]})
	}
	return nil
}
