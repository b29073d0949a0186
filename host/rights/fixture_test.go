package rights_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"cellarer/host/database"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const officeScript = `
CREATE TABLE folder (id integer PRIMARY KEY, name text, parent integer REFERENCES folder (id));
CREATE TABLE memo (id integer PRIMARY KEY, title text, author text, budget integer, folder integer REFERENCES folder (id));
CREATE TABLE payroll (id integer PRIMARY KEY, name text, budget integer, api_key text, token text);
INSERT INTO folder VALUES (1, 'company', NULL), (2, 'plans', 1), (3, 'private', NULL);
INSERT INTO memo VALUES (1, 'roadmap', 'ann', 100, 2), (2, 'merger', 'bob', 900, 2), (3, 'diary', 'bob', 5, 3);
INSERT INTO payroll VALUES (1, 'ann', 4000, 'sk-123', 'voucher')`

// office is a small database whose members, ann (of the group sales), bob and the admin boss, call over MCP.
type office struct {
	*hosttest.Host

	t              *testing.T
	location       string
	ann, bob, boss member
}

// inOffice runs a scenario on each engine.
func inOffice(t *testing.T, scenario func(*testing.T, *office)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		t.Helper()
		t.Parallel()
		o := &office{Host: hosttest.New(t), t: t, location: engine.New(t, officeScript)}
		o.Attach("db", o.location, true)
		o.ann = o.join(identity.Member{Name: "ann", Groups: []string{"sales"}})
		o.bob, o.boss = o.join(identity.Member{Name: "bob"}), o.join(identity.Member{Name: "boss", Admin: true})
		scenario(t, o)
	})
}

func (o *office) join(m identity.Member) member {
	m.Database = "db"
	o.AddMember(m)
	return member{o.Client("db", m.Name), o.t}
}

func (o *office) grant(g rights.Grant) {
	o.t.Helper()
	o.Grant("db", g)
}

func (o *office) editor() *database.Editor {
	o.t.Helper()
	editor, err := o.Databases.Editor(o.t.Context(), o.Identity, identity.Operator, "db")
	o.Check(err)
	return editor
}

// alter changes the source as another program would, and has the host look at it.
func (o *office) alter(script string) {
	o.t.Helper()
	storetest.Exec(o.t, o.location, script)
	o.editor()
}

type member struct {
	*hosttest.Client

	t *testing.T
}

// gets makes a call, whose result must hold each text, but none of those that begin with `!`.
func (m member) gets(tool, args string, texts ...string) string {
	m.t.Helper()
	result := m.Call(tool, args)
	holds(m.t, result, texts...)
	return result
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == unwanted {
			t.Errorf("wanted %s in %s", part, text)
		}
	}
}

// fails makes a call that must fail with a code, and with texts as for gets.
func (m member) fails(code abi.Code, tool, args string, texts ...string) {
	m.t.Helper()
	holds(m.t, encode(m.Fail(tool, args)), append(texts, `"code":"`+string(code)+`"`)...)
}

// sees demands the ids of all the entities of a type that the member may read.
func (m member) sees(typeName string, want ...int) {
	m.t.Helper()
	var got []int
	for _, entity := range decode[struct{ Entities []struct{ ID int } }](m.t, m.Call("search_entities", `{"type":"`+typeName+`"}`)).Entities {
		got = append(got, entity.ID)
	}
	if !slices.Equal(got, want) {
		m.t.Errorf("the ids of %s are %v, not %v", typeName, got, want)
	}
}

// write makes one change, and returns its id.
func (m member) write(change string) string {
	m.t.Helper()
	return decode[abi.Written](m.t, m.Call("write_entities", one(change))).ChangeID
}

func one(change string) string { return `{"changes":[` + change + `]}` }

func (m member) share(typeName, id, with, level string) {
	m.t.Helper()
	m.Call("share_entity", encode(abi.Share{Type: typeName, ID: id, With: with, Level: level}))
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}
