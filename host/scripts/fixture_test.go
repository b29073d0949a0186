package scripts_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"cellarer/host/database"
	"cellarer/host/gate"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const tables = `
CREATE TABLE customer (id SERIAL_KEY, name TEXT NOT NULL, rep TEXT, credit NUMERIC(10,2), password TEXT);
CREATE TABLE invoice (id SERIAL_KEY, customer INTEGER REFERENCES customer (id) ON DELETE SET NULL, total NUMERIC(10,2) NOT NULL DEFAULT 0,
	status TEXT NOT NULL DEFAULT 'draft', note TEXT, stamp TEXT, big BIGINT);
CREATE TABLE line (id SERIAL_KEY, invoice INTEGER NOT NULL REFERENCES invoice (id) ON DELETE CASCADE, price NUMERIC(10,2), quantity INTEGER, amount NUMERIC(10,2));
CREATE INDEX line_invoice ON line (invoice);
CREATE TABLE diary (id SERIAL_KEY, text TEXT);
INSERT INTO customer (name, rep, credit, password) VALUES ('Alba', 'jane', 100, 'hunter2'), ('Bruno', 'mark', 7777, NULL);
INSERT INTO invoice (customer, total) VALUES (1, 10), (1, 20), (2, 30);
INSERT INTO line (invoice, price, quantity, amount) VALUES (1, 4, 1, 4), (1, 3, 2, 6), (2, 20, 1, 20);`

const admin = identity.Administrator

// shop is a database in which jane sees her own customers without their credit, may not set an invoice's stamp, and does not see the diary.
type shop struct {
	*hosttest.Host
	tb   testing.TB
	name string
	// form and reach are those of the calls that follow.
	form  string
	reach []string
}

// eachShop runs cases on one host, since loading the interpreter takes longer than any of them.
func eachShop(t *testing.T, cases map[string]func(*testing.T, *shop)) {
	t.Helper()
	t.Parallel()
	h, count := hosttest.New(t), 0
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		for name, test := range cases {
			t.Run(name, func(t *testing.T) {
				count++
				test(t, newShop(t, h, engine, fmt.Sprint("shop", count)))
			})
		}
	})
}

func newShop(tb testing.TB, h *hosttest.Host, engine storetest.Engine, name string) *shop {
	key := [...]string{store.SQLite: "INTEGER PRIMARY KEY", store.Postgres: "serial PRIMARY KEY"}[engine.Dialect]
	h.Attach(name, engine.New(tb, strings.ReplaceAll(tables, "SERIAL_KEY", key)), true)
	h.AddMember(identity.Member{Database: name, Name: "jane", Groups: []string{"sales"}, Attrs: map[string]string{"region": "north"}})
	h.Grant(name, rights.Grant{Type: "customer", To: "jane", Can: rights.AllActions, Where: "rep = $user.name", Hide: []string{"credit"}})
	h.Grant(name, rights.Grant{Type: "invoice", To: "jane", Can: rights.AllActions, ReadOnly: []string{"stamp"}})
	h.Grant(name, rights.Grant{Type: "line", To: "jane", Can: rights.AllActions})
	return &shop{Host: h, tb: tb, name: name}
}

func (s *shop) check(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

func (s *shop) caller(user string) *identity.Caller {
	s.tb.Helper()
	member, err := s.Identity.Caller(s.tb.Context(), s.name, user)
	s.check(err)
	caller := *member
	caller.Scopes = identity.ScopeRead | identity.ScopeWrite
	return &caller
}

// design stores parts unchecked, so that faulty ones can be tried.
func (s *shop) design(parts ...model.Part) {
	s.tb.Helper()
	db, _, err := s.Databases.Of(s.tb.Context(), s.caller(admin))
	s.check(err)
	s.check(db.Remodel(s.tb.Context(), func(r *database.Remodelling) error {
		for _, part := range parts {
			r.Design.Put(part)
		}
		return nil
	}))
	_, err = db.Now(s.tb.Context()) // a write that is tried again would skip a number of PostgreSQL's sequences
	s.check(err)
}

// script is named after its type and event, and so replaces an earlier one.
func script(entityType string, event model.Event, source string) *model.Script {
	return &model.Script{Element: model.Element{Name: entityType + "_" + cmp.Or(string(event), "button")}, EntityType: entityType, Event: event, Source: source}
}

func (s *shop) try(user, operation, args string) (string, error) {
	reach := s.reach
	if reach == nil {
		reach = []string{abi.AllTypes}
	}
	call := &gate.Call{Caller: s.caller(user), Tool: operation, Form: s.form, Capabilities: abi.Capabilities{abi.DataRead: reach, abi.DataWrite: reach}}
	result, err := s.Gate.Do(s.tb.Context(), call, operation, []byte(args))
	return string(result), err
}

func (s *shop) call(user, operation, args string) string {
	s.tb.Helper()
	result, err := s.try(user, operation, args)
	if err != nil {
		s.tb.Fatalf("%s %s: %v", operation, args, err)
	}
	return result
}

// fail wants a failure of a code whose message or hint has the text.
func (s *shop) fail(user, operation, args string, code abi.Code, text string) abi.Error {
	s.tb.Helper()
	result, err := s.try(user, operation, args)
	known, ok := errors.AsType[*abi.Error](err)
	if !ok || known.Code != code || !strings.Contains(known.Error(), text) {
		s.tb.Fatalf("%s %s gave %s %#v, want %s with %q", operation, args, result, cmp.Or(error(known), err), code, text)
	}
	return *known
}

func changes(list ...string) string { return `{"changes":[` + strings.Join(list, ",") + `]}` }

func create(entityType, values string) string {
	return `{"op":"create","type":"` + entityType + `","values":` + values + `}`
}

func update(entityType string, id int, values string) string {
	return fmt.Sprintf(`{"op":"update","type":%q,"id":%d,"values":%s}`, entityType, id, values)
}

// with adds arguments.
func with(args, more string) string { return args[:len(args)-1] + "," + more + "}" }

func (s *shop) write(user string, list ...string) (written abi.Written) {
	s.tb.Helper()
	s.check(json.Unmarshal([]byte(s.call(user, "write_entities", changes(list...))), &written))
	return written
}

// has compares an expression's values over all entities of a type, in the order of their ids.
func (s *shop) has(entityType, expression, want string) {
	s.tb.Helper()
	var found struct{ Entities []struct{ V json.RawMessage } }
	s.check(json.Unmarshal([]byte(s.call(admin, "search_entities", fmt.Sprintf(`{"type":%q,"props":[%q],"limit":1000}`, entityType, expression+" as v"))), &found))
	var values []string
	for _, e := range found.Entities {
		values = append(values, strings.Trim(string(e.V), `"`))
	}
	if got := strings.Join(values, "|"); got != want {
		s.tb.Errorf("%s of %s is %s, want %s", expression, entityType, got, want)
	}
}

func (s *shop) equal(got, want any) {
	s.tb.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.tb.Errorf("got %v, want %v", got, want)
	}
}

// jot is JavaScript that adds a text to the diary.
func jot(text string) string {
	return `cellarer.callAsAdmin("write_entities", {changes: [{op: "create", type: "diary", values: {text: ` + text + `}}]});`
}

// retotal keeps an invoice's total at the sum of its lines.
const retotal = `cellarer.call("write_entities", {changes: [{op: "update", type: "invoice", id: entity.invoice, set: {total: "coalesce((sum(amount) from line), 0)"}}]})`
