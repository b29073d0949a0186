package rights_test

import (
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/gate"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// stage is a host with one database, into which world after world is loaded.
type stage struct {
	*world

	t       *testing.T
	host    *hosttest.Host
	db      *sql.DB
	dialect store.Dialect
	version int64
	// ids are the random ids and cursors of the answers so far, in the order of their first appearance.
	ids []string
}

func newStage(t *testing.T, engine storetest.Engine) *stage {
	t.Helper()
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	h, location := hosttest.Start(t, host.Options{Now: func() time.Time { return noon }}, server.HTTPOptions{}), engine.New(t)
	h.Attach("db", location, true)
	h.AddMember(identity.Member{Database: "db", Name: "ann", Groups: []string{"sales"}})
	h.AddMember(identity.Member{Database: "db", Name: "bob", Groups: []string{"audit"}})
	version, err := h.Catalog.Version(t.Context())
	h.Check(err)
	s := &stage{world: &world{}, t: t, host: h, db: storetest.Connect(t, location), dialect: engine.Dialect, version: version}
	t.Cleanup(func() { h.Check(s.db.Close()) })
	return s
}

func (s *stage) load(w *world) {
	script := "BEGIN;"
	for _, t := range slices.Backward(s.tables) {
		script += "DROP TABLE " + t.name + ";"
	}
	for _, state := range []string{"shares", "attachments", "contents", "history", "changes", "receipts", "design", "counters"} {
		script += "DELETE FROM _cellarer_" + state + ";"
	}
	_, err := s.db.ExecContext(s.t.Context(), script+w.script(s.dialect)+"COMMIT")
	s.host.Check(err)
	s.world, s.ids = w, nil
	_, err = s.host.Databases.Editor(s.t.Context(), s.host.Identity, identity.Operator, "db") // which reads the schema anew
	s.host.Check(err)
}

// script is SQL that makes the world.
func (w *world) script(dialect store.Dialect) string {
	var script strings.Builder
	policy := rights.Policy{Assignments: w.assignments}
	for _, t := range w.tables {
		script.WriteString(w.tableScript(dialect, t) + w.designScript(t))
		if t.parent != "" {
			policy.Parents = append(policy.Parents, rights.PropertyName{Type: t.name, Property: t.parent})
		}
	}
	for _, s := range w.shares {
		number := s.id
		if w.table(s.table).textKey {
			number = null
		}
		fmt.Fprintf(&script, "INSERT INTO _cellarer_shares (type, entity, who, number, level) VALUES ('%s', '%s', '%s', %s, %d);\n", s.table, strings.Trim(s.id, `"`), s.who, number, s.level)
	}
	for _, f := range w.files {
		script.WriteString(attachmentScript(f))
	}
	for _, g := range w.grants {
		policy.Grants = append(policy.Grants, g.Grant)
	}
	return script.String() + "UPDATE _cellarer_policy SET version = version + 1, design = design + 1, policy = " + literal(encode(policy)) + ";\n"
}

func attachmentScript(f file) string {
	return fmt.Sprintf("INSERT INTO _cellarer_contents (id, content) VALUES ('%[1]s', 'hi');\n"+
		"INSERT INTO _cellarer_attachments (id, type, entity, name, mime_type, size, at, actor) VALUES ('%[1]s', '%s', '%s', '%s', 'text/plain', 2, 0, 'bob');\n",
		f.id, f.table, strings.Trim(f.entity, `"`), f.name)
}

// stored returns the columns that are no formulas.
func (t *table) stored() []column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c column) bool { return c.formula != "" })
}

func (w *world) tableScript(dialect store.Dialect, t *table) string {
	keyType := map[bool]string{false: "integer", true: "text"}
	definitions := []string{"id " + keyType[t.textKey] + " NOT NULL PRIMARY KEY"}
	for _, c := range t.stored() {
		kind := plainColumns[c.name].sql
		if c.target != "" {
			kind = keyType[w.table(c.target).textKey] + " REFERENCES " + c.target + " (id) ON DELETE " + c.onDelete
		} else if w.design(t, c) != nil {
			kind = w.native(dialect, t, c)
		}
		definitions = append(definitions, c.name+" "+kind)
	}
	script, lead := "CREATE TABLE "+t.name+" ("+strings.Join(definitions, ", ")+")", ";\nINSERT INTO "+t.name+" VALUES\n  ("
	for _, r := range t.rows {
		script += lead + literal(r["id"])
		for _, c := range t.stored() {
			v := r.get(c.name)
			if c.isList() && dialect == store.Postgres {
				v = strings.NewReplacer("[", "{", "]", "}").Replace(v)
			}
			script += ", " + literal(v)
		}
		script, lead = script+")", ",\n  ("
	}
	return script + ";\n"
}

func literal(v string) string {
	if text, err := strconv.Unquote(v); err == nil {
		v = text
	} else if v[0] != '{' && v[0] != '[' {
		return v
	}
	return "'" + strings.ReplaceAll(v, "'", "''") + "'"
}

func encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (r row) json() string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(r)) {
		members = append(members, strconv.Quote(name)+":"+r[name])
	}
	return "{" + strings.Join(members, ",") + "}"
}

// reload reads back, past Cellarer, what a write has made of the world.
func (s *stage) reload() {
	w := s.clone()
	for _, t := range w.tables {
		before := s.table(t.name)
		t.rows = s.readRows(t)
		t.gone = slices.DeleteFunc(slices.Concat(t.gone, before.rows), func(r row) bool {
			return t.find(r["id"]) != nil || before.find(r["id"]) != nil && s.closedToAnyone(before, r)
		})
	}
	id := func(table, entity string) string { return w.table(table).spell(entity) }
	w.shares, w.files = nil, nil
	s.query("_cellarer_shares", []string{"type", "entity", "who", "level"}, func(v []sql.NullString) {
		w.shares = append(w.shares, share{v[0].String, id(v[0].String, v[1].String), v[2].String, rights.Level(v[3].String[0] - '0')})
	})
	s.query("_cellarer_attachments", []string{"name", "type", "entity", "id"}, func(v []sql.NullString) {
		if w.table(v[1].String) != nil { // else it is a file property's
			w.files = append(w.files, file{v[3].String, v[1].String, id(v[1].String, v[2].String), v[0].String})
		}
	})
	s.world = w
}

func (t *table) spell(id string) string {
	if t.textKey {
		return strconv.Quote(id)
	}
	return id
}

func (s *stage) readRows(t *table) (rows []row) {
	names := []string{"id"}
	for _, c := range t.stored() {
		names = append(names, c.name)
	}
	s.query(t.name, names, func(cells []sql.NullString) {
		r := row{"id": t.spell(cells[0].String)}
		for i, c := range t.stored() {
			if cell := cells[i+1]; cell.Valid {
				r[c.name] = s.spellStored(c, cell.String)
			}
		}
		rows = append(rows, r)
	})
	return rows
}

func (w *world) spellStored(c column, text string) string {
	switch kind := plainColumns[c.name].sql; {
	case c.target != "":
		return w.table(c.target).spell(text)
	case c.isList() || kind == "object":
		return w.spellDesigned(c, text)
	case kind == "text" || kind == "date":
		return strconv.Quote(text)
	case kind == "boolean":
		return strconv.FormatBool(text == "1" || text == "true")
	case c.name == "price" && strings.Contains(text, "."):
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	case c.name == "amount":
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && max(n, -n) > 1<<53 {
			return strconv.Quote(text)
		}
	}
	return text
}

func (s *stage) query(table string, columns []string, each func([]sql.NullString)) {
	rows, err := s.db.QueryContext(s.t.Context(), "SELECT CAST("+strings.Join(columns, " AS text), CAST(")+" AS text) FROM "+table+" ORDER BY 1, "+strconv.Itoa(len(columns)))
	s.host.Check(err)
	defer rows.Close()
	cells, into := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range cells {
		into[i] = &cells[i]
	}
	for rows.Next() {
		s.host.Check(rows.Scan(into...))
		each(cells)
	}
	s.host.Check(rows.Err())
}

// answer is a result or an error, with random ids replaced by their numbers.
type answer struct {
	code abi.Code
	text string
}

var (
	randomID     = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}`)
	feedCursor   = regexp.MustCompile(`"next_cursor":"(eyJ[^"]*)"`)
	numberedID   = regexp.MustCompile(`<id \d+>`)
	openedCursor = regexp.MustCompile(`<cursor (.*?) cursor>`)
)

// do makes a call. What its arguments took from earlier answers gets this stage's own random ids.
func (s *stage) do(p *person, c call) answer {
	args := numberedID.ReplaceAllStringFunc(c.args, func(id string) string {
		n, _ := strconv.Atoi(id[len("<id ") : len(id)-1])
		return s.ids[n]
	})
	args = openedCursor.ReplaceAllStringFunc(args, func(cursor string) string {
		return base64.RawURLEncoding.EncodeToString([]byte(openedCursor.FindStringSubmatch(cursor)[1]))
	})
	a := s.raw(p, call{c.tool, args})
	if found := versionInAnswer.FindStringSubmatch(a.text); found != nil {
		if r := s.table(typeInCall.FindStringSubmatch(c.args)[1]).find(found[1]); strings.Contains(r["scan"], "random") { // it hashes the id of an uploaded file
			a.text = strings.Replace(a.text, found[2], "", 1)
		}
	}
	if strings.Contains(a.text, `id":"`) || c.tool == "get_history" || a.code != "" { // which spares most answers the search
		a.text = s.number(a.text)
	}
	return a
}

func (s *stage) raw(p *person, c call) answer {
	caller := p.Caller
	caller.Database, caller.CatalogVersion = "db", s.version
	request := &gate.Call{Caller: &caller, Tool: c.tool, Capabilities: abi.Capabilities{abi.DataRead: p.reach, abi.DataWrite: p.reach}}
	result, err := s.host.Gate.Do(s.t.Context(), request, c.tool, []byte(c.args))
	if known, ok := errors.AsType[*abi.Error](err); ok {
		return answer{known.Code, encode(known)}
	}
	if err != nil {
		s.t.Errorf("%s %s: an internal error: %v", c.tool, c.args, err)
		return answer{code: abi.CodeUnavailable}
	}
	return answer{text: string(result)}
}

// number opens the history's cursors, so that all they hold but the change's id is compared too.
func (s *stage) number(text string) string {
	text = feedCursor.ReplaceAllStringFunc(text, func(member string) string {
		opened, err := base64.RawURLEncoding.DecodeString(feedCursor.FindStringSubmatch(member)[1])
		s.host.Check(err)
		return `"next_cursor":"<cursor ` + string(opened) + ` cursor>"`
	})
	return randomID.ReplaceAllStringFunc(text, func(id string) string {
		if !slices.Contains(s.ids, id) {
			s.ids = append(s.ids, id)
		}
		return "<id " + strconv.Itoa(slices.Index(s.ids, id)) + ">"
	})
}
