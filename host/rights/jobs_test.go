package rights_test

import (
	"regexp"
	"strings"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// chinook serves the sample, read-only, to Jane, who may read her own customers
// and their invoices but no e-mail address. spell gives its names as the engine has them.
func chinook(t *testing.T, engine storetest.Engine) (jane, admin member, spell func(string) string) {
	t.Helper()
	spell = func(text string) string { return text }
	if engine.Dialect == store.Postgres {
		spell = func(text string) string {
			return strings.ToLower(regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(text, "${1}_$2"))
		}
	}
	h := hosttest.New(t)
	h.Attach("chinook", engine.Chinook(t), false)
	h.AddMember(identity.Member{Database: "chinook", Name: "jane", Attrs: map[string]string{"employee": "3"}})
	h.Grant("chinook", rights.Grant{Type: "Customer", To: "jane", Can: rights.Read, Where: spell("SupportRepId = $user.employee"), Hide: []string{"Email"}})
	h.Grant("chinook", rights.Grant{Type: "Invoice", To: "jane", Can: rights.Read, Where: spell("CustomerId.SupportRepId = $user.employee")})
	return member{h.Client("chinook", "jane"), t}, member{h.Client("chinook", identity.Administrator), t}, spell
}

func TestJaneReadsHerOwnCustomers(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		t.Parallel()
		jane, admin, spell := chinook(t, engine)
		jane.gets("search_entities", `{"type":"Customer","limit":100}`, `"count":21`, "!@", "!mail")
		jane.gets("aggregate_entities", `{"type":"Invoice","measures":["count(*) as n","sum(Total) as total"]}`, `{"n":146,"total":833.04}`)
		jane.gets("aggregate_entities", spell(`{"type":"Invoice","group_by":["month(InvoiceDate) as month"],"measures":["count(*) as n","sum(Total) as total"]}`),
			`{"month":"2021-01","n":1,"total":0.99}`)
		jane.fails(abi.CodeNotFound, "get_entity", `{"type":"Customer","id":5}`)
		admin.gets("search_entities", `{"query":"luisg"}`, `"count":1`)
		jane.gets("search_entities", `{"query":"luisg"}`, `"count":0`)
		for _, probe := range []call{
			{"search_entities", `{"type":"Customer","filter":"Email like 'l%'"}`},
			{"search_entities", `{"type":"Customer","sort":["Email"]}`},
			{"search_entities", `{"type":"Invoice","props":["CustomerId.Email"]}`},
			{"search_entities", `{"type":"Invoice","filter":"number(CustomerId.Email) > 0"}`},
			{"aggregate_entities", `{"type":"Customer","group_by":["Email"]}`},
			{"aggregate_entities", `{"type":"Invoice","measures":["max(CustomerId.Email)"]}`},
			{"get_entity", `{"type":"Customer","id":1,"props":["Email"]}`},
		} {
			hidden := encode(jane.Fail(probe.tool, spell(probe.args)))
			missing := encode(jane.Fail(probe.tool, spell(strings.ReplaceAll(probe.args, "Email", "Qwxyz"))))
			if strings.ReplaceAll(hidden, spell("Email"), spell("Qwxyz")) != missing {
				t.Errorf("%s is not answered as what does not exist:\n%s\n%s", probe.args, hidden, missing)
			}
		}
	})
}

func TestAnAdminAsksWhyJaneCannotSeeAnInvoice(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		t.Parallel()
		jane, admin, spell := chinook(t, engine)
		admin.gets("explain_access", `{"type":"Invoice","id":404,"user":"jane"}`, `"can":[]`, `"admits":false`,
			spell(`"values":{"CustomerId.SupportRepId":5,"$user.employee":"3"}`),
			spell("the grant to jane has the rule `CustomerId.SupportRepId = $user.employee`, which is not true"))
		admin.gets("explain_access", `{"type":"Invoice","id":6,"user":"jane"}`, `"can":["read"]`, `"admits":true`)
		admin.gets("explain_access", `{"type":"Track","id":1,"user":"jane"}`, `"can":[]`, "no grant on")
		jane.fails(abi.CodeNotFound, "explain_access", `{"type":"Invoice","id":404}`)
	})
}
