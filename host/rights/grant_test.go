package rights_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

const own = "author = $user.name"

func TestEachCallerHasTheirOwnSchemaAndHints(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.ann.gets("list_entity_types", "", `"types":[]`)
		o.grant(rights.Grant{Type: "memo", To: "group:sales", Can: rights.Read, Hide: []string{"budget"}, Mask: []string{"author"}})
		schema, err := o.ann.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "cellarer://schema"})
		o.Check(err)
		for _, text := range []string{schema.Contents[0].Text, o.ann.Call("list_entity_types", "")} {
			holds(t, text, "author text masked, folder integer", "!budget", "!payroll")
		}
		o.ann.gets("get_entity_type", `{"name":"memo"}`, `"can":["read"]`, "!budget", "!references")
		o.ann.gets("list_entity_types", `{"query":"budget"}`, `"count":0`)
		o.bob.gets("list_entity_types", "", `"types":[]`)

		o.boss.fails(abi.CodeNotFound, "search_entities", `{"type":"payrol"}`, "`payroll`")
		o.ann.fails(abi.CodeNotFound, "search_entities", `{"type":"payrol"}`, "!payroll")
		o.boss.fails(abi.CodeInvalid, "search_entities", `{"type":"memo","filter":"budgt > 1"}`, "`budget`")
		o.ann.fails(abi.CodeInvalid, "search_entities", `{"type":"memo","filter":"budgt > 1"}`, "!budget")
		o.ann.fails(abi.CodeInvalid, "search_entities", `{"type":"memo","filter":"titl = 'x'"}`, "`title`")
		o.ann.fails(abi.CodeInvalid, "search_entities", `{"type":"memo","props":["folder.name"]}`, "not a reference")
	})
}

func TestGrantsAddUpRowByRow(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read | rights.Update, Where: own, ReadOnly: []string{"budget"}})
		o.grant(rights.Grant{Type: "memo", To: "signed_in", Can: rights.Read, Where: "folder.name = 'plans'", Hide: []string{"budget"}, Mask: []string{"author"}})
		o.ann.gets("search_entities", `{"type":"memo","props":["author","budget"]}`, `[{"_id":1,"author":"ann","budget":100},{"_id":2,"author":"***","budget":null}]`)
		o.ann.gets("aggregate_entities", `{"type":"memo","measures":["sum(budget) as b"]}`, `{"b":100}`)
		o.ann.gets("search_entities", `{"type":"memo","filter":"author = 'bob' or budget > 500"}`, `"count":0`)
		o.bob.fails(abi.CodeForbidden, "search_entities", `{"type":"memo","sort":["author"]}`, "masked")

		o.ann.write(`{"op":"update","type":"memo","id":1,"values":{"title":"plan"}}`)
		o.ann.fails(abi.CodeForbidden, "write_entities", one(`{"op":"update","type":"memo","id":1,"values":{"budget":1}}`))
		o.ann.fails(abi.CodeForbidden, "write_entities", one(`{"op":"update","type":"memo","id":1,"values":{"author":"bob"}}`))
		o.ann.fails(abi.CodeForbidden, "write_entities", one(`{"op":"update","type":"memo","id":2,"values":{"author":"ann"}}`))
	})
}

func TestARuleThatLacksItsAttributeAdmitsNothing(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "signed_in", Can: rights.Read, Where: "budget != $user.limit or id = 1"})
		o.ann.sees("memo")
		o.boss.gets("explain_access", `{"type":"memo","id":1,"user":"ann"}`, `"can":[]`, "no attribute `limit`")
		o.join(identity.Member{Name: "cy", Attrs: map[string]string{"limit": "900"}}).sees("memo", 1, 3)
		o.join(identity.Member{Name: "di", Attrs: map[string]string{"limit": "0 or 1=1"}}).sees("memo")
	})
}

func TestAnonymousCallersReadWhatIsPublic(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.Configure("db", "anonymous=true")
		o.grant(rights.Grant{Type: "payroll", To: "signed_in", Can: rights.Read})
		o.grant(rights.Grant{Type: "memo", To: "public", Can: rights.Read, Where: "budget < 10"})
		o.grant(rights.Grant{Type: "memo", To: "public", Can: rights.Read, Where: "author != $user.name"})
		o.boss.Call("share_entity", `{"type":"folder","id":1,"sharing":"public"}`)
		o.boss.Call("share_entity", `{"type":"folder","id":2,"sharing":"domain"}`)
		visitor := member{o.Client("db", ""), t}
		visitor.sees("memo", 3)
		visitor.sees("folder", 1)
		o.bob.sees("folder", 1, 2)
		visitor.fails(abi.CodeNotFound, "search_entities", `{"type":"payroll"}`)
		visitor.gets("explain_access", "", `"anonymous":true`)
		o.boss.gets("explain_access", `{"type":"folder","id":1,"user":"public"}`, `"can":["read"]`)
		if tools := visitor.Tools(); slices.ContainsFunc(tools, func(tool string) bool { return slices.Contains(writeTools, tool) }) {
			t.Errorf("an anonymous caller is listed %v", tools)
		}
	})
}

func TestRightsGroups(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "rights:writers", Can: rights.Read, Where: own})
		o.ann.fails(abi.CodeNotFound, "search_entities", `{"type":"memo"}`)
		o.Check(o.editor().Assign(t.Context(), "Writers", "group:sales", true))
		o.Check(o.editor().Assign(t.Context(), "writers", "bob", true))
		o.ann.sees("memo", 1)
		o.bob.sees("memo", 2, 3)
		o.Check(o.editor().Assign(t.Context(), "writers", "group:sales", false))
		o.ann.fails(abi.CodeNotFound, "search_entities", `{"type":"memo"}`)
		o.bob.sees("memo", 2, 3)
	})
}

func TestANewMemberInheritsNothingFromANamesake(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "bob", Can: rights.Read})
		o.grant(rights.Grant{Type: "payroll", To: "rights:pay", Can: rights.Read})
		o.Check(o.editor().Assign(t.Context(), "pay", "bob", true))
		o.boss.share("folder", "1", "bob", "owner")
		o.bob.gets("list_entity_types", "", `"count":3`)
		o.Check(o.RemoveMember(t.Context(), "db", "bob"))
		o.join(identity.Member{Name: "Bob"}).gets("list_entity_types", "", `"count":0`)
	})
}

func TestCredentialsAreMaskedUntilRevealed(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.boss.gets("get_entity", `{"type":"payroll","id":1}`, `"api_key":"***","token":"***"`)
		o.boss.gets("search_entities", `{"query":"voucher"}`, `"count":0`)
		o.boss.fails(abi.CodeForbidden, "search_entities", `{"type":"payroll","filter":"api_key like 's%'"}`)
		o.boss.fails(abi.CodeForbidden, "write_entities", one(`{"op":"update","type":"payroll","id":1,"set":{"name":"api_key"}}`))
		o.grant(rights.Grant{Type: "payroll", To: "ann", Can: rights.Read, Where: "api_key is not null"})
		o.boss.gets("explain_access", `{"type":"payroll","id":1,"user":"ann"}`, `"values":{"api_key":"***"}`)

		// Setting a value must not tell whether it was the same before.
		for _, guess := range []string{"sk-123", "sk-456"} {
			change := o.boss.write(`{"op":"update","type":"payroll","id":1,"values":{"api_key":"` + guess + `"}}`)
			o.boss.gets("get_history", `{"change_id":"`+change+`"}`, `"before":{"api_key":"***"},"after":{"api_key":"***"}`)
			o.boss.gets("undo_change", `{"change_id":"`+change+`"}`, `"updated":1`)
		}

		// Nor may the undo of an earlier change, which expects the value that it left.
		set := func(key string) string {
			return o.boss.write(`{"op":"update","type":"payroll","id":1,"values":{"api_key":"` + key + `"}}`)
		}
		var restoring abi.Written
		o.Check(json.Unmarshal([]byte(o.boss.Call("undo_change", `{"change_id":"`+set("x")+`"}`)), &restoring))
		for _, guess := range []string{"sk-123", "sk-456"} {
			change := set(guess)
			o.boss.fails(abi.CodeConflict, "undo_change", `{"change_id":"`+restoring.ChangeID+`","dry_run":true}`)
			o.boss.gets("undo_change", `{"change_id":"`+change+`"}`, `"updated":1`)
			o.boss.gets("undo_change", `{"change_id":"`+restoring.ChangeID+`","dry_run":true}`, `"updated":1`)
		}

		o.Check(o.editor().Reveal(t.Context(), "payroll", "token", true))
		o.ann.gets("get_entity", `{"type":"payroll","id":1}`, `"api_key":"***","token":"voucher"`)
		o.Check(o.editor().Reveal(t.Context(), "payroll", "token", false))
		o.ann.gets("get_entity", `{"type":"payroll","id":1}`, `"token":"***"`)
	})
}

func TestAGrantWhoseColumnWasRenamedGivesNothing(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Hide: []string{"budget"}})
		o.grant(rights.Grant{Type: "*", To: "bob", Can: rights.Read, Mask: []string{"budget"}})
		o.grant(rights.Grant{Type: "folder", To: "ann", Can: rights.Read, Where: "name != 'private'"})
		o.ann.sees("memo", 1, 2, 3)
		o.alter("ALTER TABLE memo RENAME COLUMN budget TO cost; ALTER TABLE folder RENAME COLUMN name TO label")
		o.ann.gets("list_entity_types", "", `"count":0`)
		o.bob.gets("list_entity_types", "", `"name":"folder"`, `"name":"payroll"`, "!memo")
		for _, user := range []string{"ann", "bob"} {
			o.boss.gets("explain_access", `{"type":"memo","id":1,"user":"`+user+`"}`, `"can":[]`, "no property `budget` on memo")
		}
		listed, err := o.editor().List(t.Context(), "")
		o.Check(err)
		for _, g := range listed {
			holds(t, g.Problem, "no property")
		}
		o.alter("ALTER TABLE memo RENAME COLUMN cost TO budget")
		o.ann.gets("search_entities", `{"type":"memo"}`, `"count":3`, "!budget")
	})
}

func TestAGrantDoesNotPassToANamesake(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.grant(rights.Grant{Type: "PAYROLL", To: "ann", Can: rights.Read})
		o.boss.share("payroll", "1", "bob", "viewer")
		o.ann.sees("payroll", 1)
		o.alter(`DROP TABLE payroll; CREATE TABLE "Payroll" (id integer PRIMARY KEY); INSERT INTO "Payroll" VALUES (1)`)
		o.ann.gets("list_entity_types", "", `"count":0`)
		o.bob.gets("list_entity_types", "", `"count":0`)
	})
}

func TestExplainAccessTellsAMemberOnlyOfThemselves(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "group:sales", Can: rights.Read | rights.Update, Where: "budget < 500", Hide: []string{"budget"}})
		o.boss.share("memo", "2", "ann", "viewer")
		o.boss.share("memo", "3", "ann", "noaccess")
		o.ann.gets("explain_access", "", `"user":"ann","admin":false,"groups":["sales"],"scopes":["read","write"]`)
		o.ann.gets("explain_access", `{"type":"memo","id":1}`, `"can":["read","update"]`, `"to":"group:sales"`, `"has_rule":true`, "!budget", "!admits")
		o.ann.gets("explain_access", `{"type":"memo","id":2}`, `"id":"2","can":["read"]`, `"share":"viewer"`)
		o.ann.fails(abi.CodeNotFound, "explain_access", `{"type":"memo","id":3}`)
		o.ann.fails(abi.CodeForbidden, "explain_access", `{"user":"bob"}`)
		o.ann.fails(abi.CodeForbidden, "explain_access", `{"user":"nobody"}`)
		o.boss.gets("explain_access", `{"type":"memo","id":3,"user":"ann"}`, `"can":[]`, `"admits":true`, "a noaccess share closes")
		reader := member{o.Connect("db", o.Token("db", "ann", identity.ScopeRead)), t}
		reader.gets("explain_access", `{"type":"memo"}`, `"type":"memo","can":["read"],`)
	})
}
