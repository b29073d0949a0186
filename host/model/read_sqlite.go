package model

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/store"
	"cellarer/host/value"
)

const (
	sqliteFingerprint = `SELECT cl_hash(group_concat(sql, ';')) FROM sqlite_schema`
	sqliteTables      = `SELECT name, type, wr, strict, name IN (SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%CONFLICT%')
		FROM pragma_table_list WHERE schema = 'main' AND type <> 'shadow' AND substr(name, 1, 7) <> 'sqlite_' AND instr(name, ?1) <> 1`
	sqliteColumns = `SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?1) WHERE hidden <> 1 ORDER BY cid`
	sqliteIndexes = `SELECT l.name, i.name, l."unique", l.origin, l.partial
		FROM pragma_index_list(?1) l, pragma_index_info(l.name) i ORDER BY l.seq DESC, i.seqno`
	sqliteTextIndexes = `SELECT tbl_name, substr(name, 1, length(name) - length('_INSERT')), sql FROM sqlite_schema WHERE type = 'trigger' AND name GLOB ?1`
	sqliteForeignKeys = `SELECT id, "table", "from", "to", on_delete, on_update FROM pragma_foreign_key_list(?1) ORDER BY id, seq`
)

func (m *Model) readSQLite(ctx context.Context, source store.Reader) error {
	tables, err := collect(ctx, source, sqliteTables, StatePrefix)
	if err != nil {
		return err
	}
	for _, table := range tables {
		name, kind := table[0].Text, table[1].Text
		t := &EntityType{Name: name, Table: store.Quote(name), View: kind != "table", RowID: kind == "table" && table[2].Int == 0, Lenient: table[4].Int == 1}
		err := t.readSQLiteColumns(ctx, source, table[3].Int == 1)
		if _, broken := errors.AsType[*store.Fault](err); broken {
			continue // a view over a dropped table, or a table of an extension that is not loaded
		} else if err != nil {
			return err
		}
		m.addType(t)
	}
	triggers, err := collect(ctx, source, sqliteTextIndexes, TextIndexPrefix+"*")
	if err != nil {
		return err
	}
	for _, trigger := range triggers {
		if t := m.Type(trigger[0].Text, nil); t != nil {
			t.addTextIndexPart(trigger[1].Text, trigger[2].Text)
		}
	}
	for _, t := range m.Types {
		if err := cmp.Or(m.readSQLiteReferences(ctx, source, t), t.inferDateOrders(ctx, source)); err != nil {
			return err
		}
	}
	return nil
}

func collect(ctx context.Context, source store.Reader, sql, argument string) (rows [][]value.Value, err error) {
	err = source.Query(ctx, store.Statement{SQL: sql, Args: []value.Value{value.Text(argument)}, Row: func(row []value.Value) error {
		rows = append(rows, slices.Clone(row))
		return nil
	}})
	return rows, err
}

// runs cuts rows into the runs that share their first cell.
func runs(rows [][]value.Value) (all [][][]value.Value) {
	for i, row := range rows {
		if i == 0 || row[0] != rows[i-1][0] {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], row)
	}
	return all
}

func (t *EntityType) readSQLiteColumns(ctx context.Context, source store.Reader, strict bool) error {
	columns, err := collect(ctx, source, sqliteColumns, t.Name)
	if err != nil {
		return err
	}
	keyOrder := map[*Property]int64{}
	for _, column := range columns {
		p := &Property{Name: column[0].Text, Native: column[1].Text, Required: column[2].Int == 1, HasDefault: !column[3].IsNull(),
			Default: "(" + cmp.Or(column[3].Text, "NULL") + ")", DeclaredDefault: column[3].Text, Computed: column[5].Int > 1}
		p.readDeclaredType()
		p.Tight = strict && p.Type.Kind != Any
		t.addProperty(p)
		if keyOrder[p] = column[4].Int; keyOrder[p] > 0 {
			t.primary = append(t.primary, p)
		}
	}
	slices.SortFunc(t.primary, func(a, b *Property) int { return int(keyOrder[a] - keyOrder[b]) })
	indexes, err := collect(ctx, source, sqliteIndexes, t.Name)
	keyIsRowID := t.RowID && len(t.primary) == 1
	for _, index := range runs(indexes) {
		first, origin := index[0], index[0][3].Text
		t.addIndex(&Index{Name: first[0].Text, Properties: t.propertiesIn(index, 1), Unique: first[2].Int == 1,
			Primary: origin == "pk", Constraint: origin != "c", Partial: first[4].Int == 1})
		keyIsRowID = keyIsRowID && origin != "pk"
	}
	if keyIsRowID {
		key := t.primary[0]
		key.Tight, key.Required, key.HasDefault = true, true, true
		t.addIndex(&Index{Properties: t.primary, Unique: true, Primary: true, Constraint: true})
	}
	t.RowID = t.RowID && t.Property(RowID, nil) == nil
	return err
}

func (t *EntityType) propertiesIn(rows [][]value.Value, cell int) []*Property {
	properties := make([]*Property, len(rows))
	for i, row := range rows {
		properties[i] = t.Property(row[cell].Text, nil)
	}
	return properties
}

func (m *Model) readSQLiteReferences(ctx context.Context, source store.Reader, t *EntityType) error {
	reactions := map[string]Reaction{"CASCADE": Cascade, "SET NULL": SetNull, "SET DEFAULT": SetDefault}
	rows, err := collect(ctx, source, sqliteForeignKeys, t.Name)
	for _, key := range runs(rows) {
		first := key[0]
		to := m.Type(first[1].Text, nil)
		if to == nil {
			continue
		}
		targets := to.primary
		if !first[3].IsNull() {
			targets = to.propertiesIn(key, 3)
		}
		t.addReference(&Reference{From: t, To: to, Properties: t.propertiesIn(key, 2), Targets: targets,
			OnDelete: reactions[first[4].Text], OnUpdate: reactions[first[5].Text]})
	}
	return err
}

// declaredKinds are tried in order against a declared type, which in SQLite is
// free text. Foreign marks those whose affinity stores text that looks like a
// number as a number.
var declaredKinds = []struct {
	pattern *regexp.Regexp
	kind    Kind
	foreign bool
}{
	{regexp.MustCompile(`^BOOL|^BIT$|^TINYINT\(1\)$`), Boolean, false},
	{regexp.MustCompile(`DATETIME|TIMESTAMP`), DateTime, false},
	{regexp.MustCompile(`^DATE\b`), Date, false},
	{regexp.MustCompile(`UUID|GUID|UNIQUEIDENTIFIER`), UUID, false},
	{regexp.MustCompile(`JSON`), JSON, false},
	{regexp.MustCompile(`INTERVAL|POINT|^TIME\b|STRING|ENUM`), Text, true},
	{regexp.MustCompile(`INT|SERIAL`), Integer, false},
	{regexp.MustCompile(`CHAR|CLOB|TEXT`), Text, false},
	{regexp.MustCompile(`BLOB|BINARY|BYTEA|IMAGE`), Binary, false},
	{regexp.MustCompile(`REAL|FLOA|DOUBLE`), Float, false},
	{regexp.MustCompile(`^DEC|NUM|MONEY|CURRENCY`), Decimal, false},
}

func (p *Property) readDeclaredType() {
	for kind, native := range nativeTypes { // Cellarer's own spare the patterns
		if p.Native == native[store.SQLite] && kind != Decimal {
			p.Type.Kind = kind
			return
		}
	}
	declared := strings.ToUpper(p.Native)
	for _, known := range declaredKinds {
		if known.pattern.MatchString(declared) {
			p.Type.Kind, p.Foreign = known.kind, known.foreign
			break
		}
	}
	p.readSize()
}

var declaredSize = regexp.MustCompile(`\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)`)

// readSize reads the numbers of VARCHAR(40) and NUMERIC(10,2).
func (p *Property) readSize() {
	if p.Type.Kind == Decimal {
		p.Type.Scale = value.FreeScale
	}
	size := declaredSize.FindStringSubmatch(p.Native)
	if size == nil || p.Type.Kind != Decimal && !strings.Contains(strings.ToUpper(p.Native), "CHAR") {
		return
	}
	p.Length, _ = strconv.Atoi(size[1])
	if size[2] != "" {
		p.Type.Scale, _ = strconv.Atoi(size[2])
	}
}
