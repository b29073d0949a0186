package ddl_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// site is a database, an admin's client of it, and another program's way in.
type site struct {
	*hosttest.Client

	t        testing.TB
	host     *hosttest.Host
	engine   storetest.Engine
	location string
}

func attach(t testing.TB, engine storetest.Engine, scripts ...string) *site {
	t.Helper()
	s := &site{t: t, engine: engine, location: engine.New(t, scripts...), host: hosttest.New(t)}
	s.host.Attach("db", s.location, true)
	s.Client = s.host.Client("db", "Administrator")
	return s
}

// each runs a test on both engines, in a database made by SQL that both take.
func each(t *testing.T, script string, test func(s *site)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) { test(attach(t, engine, script)) })
}

func item(kind, id, set string) string {
	if set == "" {
		return fmt.Sprintf(`{"kind": %q, "id": %q}`, kind, id)
	}
	return fmt.Sprintf(`{"kind": %q, "id": %q, "set": {%s}}`, kind, id, set)
}

func create(items ...string) string { return `"create": [` + strings.Join(items, ",") + `]` }
func add(id, set string) string     { return create(item("property", id, set)) }
func change(id, set string) string  { return `"update": [` + item("property", id, set) + `]` }
func drop(kind, id string) string   { return `"delete": [` + item(kind, id, "") + `]` }

const (
	losing = `"allow_data_loss": true`
	dry    = `"dry_run": true`
)

func (s *site) model(args ...string) (written abi.ModelWritten) {
	s.t.Helper()
	s.host.Check(json.Unmarshal([]byte(s.Call("write_model", "{"+strings.Join(args, ",")+"}")), &written))
	return written
}

// refuses wants write_model to fail with some words.
func (s *site) refuses(words string, args ...string) {
	s.t.Helper()
	s.fails(words, "write_model", "{"+strings.Join(args, ",")+"}")
}

func (s *site) fails(words, tool, args string) {
	s.t.Helper()
	if err := s.Fail(tool, args); !strings.Contains(err.Message+" "+err.Hint, words) {
		s.t.Errorf("%s %s:\n got %v\nwant %s", tool, args, err, words)
	}
}

// write makes changes to entities, and returns the change's id.
func (s *site) write(changes string) string {
	s.t.Helper()
	var written abi.Written
	s.host.Check(json.Unmarshal([]byte(s.Call("write_entities", `{"changes": [`+changes+`]}`)), &written))
	return written.ChangeID
}

// holds wants a property's values, in the order of the key, to be a JSON array's.
func (s *site) holds(id, want string) {
	s.t.Helper()
	typeName, name, _ := strings.Cut(id, ".")
	var found struct{ Entities []map[string]json.RawMessage }
	s.host.Check(json.Unmarshal([]byte(s.Call("search_entities", fmt.Sprintf(`{"type": %q, "props": [%q]}`, typeName, name))), &found))
	values := make([]string, len(found.Entities))
	for i, entity := range found.Entities {
		values[i] = string(entity[name])
	}
	if got := "[" + strings.Join(values, ",") + "]"; got != want {
		s.t.Errorf("%s holds %s, want %s", id, got, want)
	}
}

func (s *site) exec(scripts ...string) {
	s.t.Helper()
	storetest.Exec(s.t, s.location, scripts...)
}

// sql wants another program to read some rows, given as a|b;c|d, or an error with those words.
func (s *site) sql(query, want string) {
	s.t.Helper()
	got, err := s.query(query)
	if err == nil && got != want || err != nil && (want == "" || !strings.Contains(strings.ToLower(err.Error()), want)) {
		s.t.Errorf("%s:\n got %s %v\nwant %s", query, got, err, want)
	}
}

func (s *site) query(query string) (string, error) {
	db := storetest.Connect(s.t, s.location)
	defer db.Close()
	rows, err := db.QueryContext(s.t.Context(), query)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	var lines []string
	for err == nil && rows.Next() {
		cells, pointers := make([]any, len(columns)), make([]any, len(columns))
		for i := range cells {
			pointers[i] = &cells[i]
		}
		err = rows.Scan(pointers...)
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf(strings.Repeat("%v|", len(cells)), cells...), "|"))
	}
	if err == nil {
		err = rows.Err()
	}
	return strings.Join(lines, ";"), err
}
