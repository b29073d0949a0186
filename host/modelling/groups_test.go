package modelling_test

import (
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func TestAPlaceOnTheAllowListDoesNotPassToANamesake(t *testing.T) {
	t.Parallel()
	o := newOffice(t, storetest.SQLite)
	const buyers = `{"kind":"user_group","set":{"name":"Buyers","members":["jane"]}}`
	admitted := func(user string) bool { return o.host.Admits(db, o.host.Token(db, user, identity.ScopeRead)) }
	o.create(buyers)
	o.host.AddMember(identity.Member{Database: db, Name: "bob"})
	o.host.Configure(db, "mcp_allow=group:buyers,bob")
	if !admitted("jane") || !admitted("bob") {
		t.Fatal("those on the list are refused")
	}

	o.Call("write_model", `{"delete":[{"kind":"user_group","id":"Buyers"}]}`)
	o.create(buyers)
	if admitted("jane") || !admitted("bob") {
		t.Error("after the group's deletion, the list is not bob alone")
	}

	o.host.Check(o.host.RemoveMember(t.Context(), db, "bob"))
	o.host.AddMember(identity.Member{Database: db, Name: "Bob"})
	if admitted("Bob") || admitted("jane") {
		t.Error("after its last member's removal, the list admits somebody")
	}
}

func TestAUserGroupIsNotWrittenWithoutItsMembers(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		for _, writable := range []bool{true, false} {
			o := attach(t, hosttest.New(t), engine.New(t, "CREATE TABLE part (id integer PRIMARY KEY)"), writable)
			inCatalog := func(statement string) {
				_, err := o.host.Catalog.DB.ExecContext(t.Context(), statement)
				o.host.Check(err)
			}
			const call = `{"create":[{"kind":"app","set":{"name":"buying"}},{"kind":"user_group","set":{"name":"buyers","members":["jane"]}}]}`
			inCatalog("CREATE TRIGGER failing BEFORE UPDATE ON members BEGIN SELECT RAISE(ABORT, 'the disk is full'); END")
			_ = o.Fail("write_model", call)
			has(t, o.Call("get_model", `{}`)+o.Call("get_model", `{"view":"groups"}`), "!buying", "!buyers")

			inCatalog("DROP TRIGGER failing")
			o.Call("write_model", call)
			has(t, o.Call("get_model", `{"view":"groups"}`), `"members":["jane"]`)
		}
	})
}

func TestAMisspeltGroupIsPointedOut(t *testing.T) {
	t.Parallel()
	o := newOffice(t, storetest.SQLite)
	o.create(`{"kind":"user_group","set":{"name":"buyers","members":["jane"]}}`)
	written := o.create(`{"kind":"rights_group","set":{"name":"buying","to":["group:buyres","group:Buyers","group:admins","group:later","group:$new"]}}`,
		`{"kind":"user_group","set":{"name":"later"}}`, `{"kind":"user_group","id":"$new","set":{"name":"fresh"}}`)
	if affected := decode[abi.ModelWritten](t, written).Affected; len(affected) != 1 || affected[0].What != "nobody is in the group `buyres` yet; did you mean `buyers`?" {
		t.Error(written)
	}
}
