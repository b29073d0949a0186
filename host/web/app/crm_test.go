package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

const crmModel = `{"create": [
	{"kind": "app", "id": "$crm", "set": {"name": "crm", "label": "CRM"}},
	{"kind": "entity_type", "id": "$company", "set": {"name": "company", "app": "$crm"}},
	{"kind": "property", "set": {"entity_type": "$company", "name": "name", "type": "text", "required": true}},
	{"kind": "entity_type", "id": "$contact", "set": {"name": "contact", "app": "$crm"}},
	{"kind": "property", "set": {"entity_type": "$contact", "name": "name", "type": "text", "required": true}},
	{"kind": "property", "set": {"entity_type": "$contact", "name": "company", "type": "reference", "references": "$company"}},
	{"kind": "entity_type", "id": "$deal", "set": {"name": "deal", "app": "$crm"}},
	{"kind": "property", "set": {"entity_type": "$deal", "name": "name", "type": "text", "required": true}},
	{"kind": "property", "set": {"entity_type": "$deal", "name": "company", "type": "reference", "references": "$company"}},
	{"kind": "property", "set": {"entity_type": "$deal", "name": "stage", "type": "choice", "choices": ["lead", "offer", "won"], "default": "lead"}},
	{"kind": "property", "set": {"entity_type": "$deal", "name": "amount", "type": "decimal", "scale": 2}},
	{"kind": "property", "set": {"entity_type": "$deal", "name": "owner", "type": "text", "required": true}},
	{"kind": "script", "set": {"entity_type": "$deal", "event": "before_open", "source": "entity.owner ??= user.name"}},
	{"kind": "script", "set": {"entity_type": "$deal", "event": "before_save", "source": "if (entity.amount < 0) throw new Error('amount is negative')"}},
	{"kind": "view_page", "id": "$page", "set": {"name": "pipeline", "app": "$crm"}},
	{"kind": "control", "set": {"view_page": "$page", "type": "chart", "chart": "bar", "label": "Amount by stage",
		"entity_type": "$deal", "group_by": ["stage"], "measures": ["sum(amount) as total"]}},
	{"kind": "control", "set": {"view_page": "$page", "type": "board", "label": "Deals", "entity_type": "$deal", "property": "stage", "props": ["company", "amount"], "sort": ["amount desc"]}},
	{"kind": "user_group", "id": "$sales", "set": {"name": "sales", "members": ["jane", "bob"]}},
	{"kind": "rights_group", "set": {"name": "selling", "to": ["$sales"], "grants": [
		{"type": "$company", "can": ["read", "create", "update"]}, {"type": "$contact", "can": ["read", "create", "update"]},
		{"type": "$deal", "can": ["read", "create", "update"], "where": "owner = $user.name"}]}}]}`

// crmSample is 10 companies, 10 contacts and 30 deals of 100 each. Jane and bob have five deals in each stage.
func crmSample() string {
	var changes []string
	for i := range 10 {
		changes = append(changes,
			fmt.Sprintf(`{"op": "create", "type": "company", "id": "$%d", "values": {"name": "%s Ltd"}}`, i, strings.Fields("Alder Birch Cedar Elm Fir Hazel Larch Maple Oak Yew")[i]),
			fmt.Sprintf(`{"op": "create", "type": "contact", "values": {"name": "Contact %d", "company": "$%[1]d"}}`, i))
	}
	for i := range 30 {
		changes = append(changes, fmt.Sprintf(`{"op": "create", "type": "deal", "values": {"name": "Deal %d", "company": "$%d", "stage": %q, "amount": 100, "owner": %q}}`,
			i, i%10, []string{"lead", "offer", "won"}[i%3], []string{"jane", "bob"}[i%2]))
	}
	return `{"changes": [` + strings.Join(changes, ",") + `]}`
}

func wantChart(b *webtest.Browser, values string) {
	b.Until(`[...document.querySelectorAll(".chart tbody :is(th, td)")].map((cell) => parseFloat(cell.textContent.replace(",", "")) || cell.textContent).join(" ") === "` + values + `"`)
}

func TestAnAgentBuildsACRMAndPeopleWorkInIt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := attached(t, engine.New(t), true)
		const password = "a long enough password"
		w.Check(w.Identity.AddMember(t.Context(), identity.Operator, identity.Member{Database: "shop", Name: "jane"}, new(password)))
		w.agent.Call("write_model", crmModel)
		w.agent.Call("write_entities", crmSample())

		jane := webtest.Open(t, w.Host)
		jane.Go("/shop")
		jane.Fill("#user", "jane")
		jane.Fill("#password", password)
		jane.Follow("#sign-in")
		jane.Follow(".tile[href$='/deal']")
		jane.Follow("main a[href*='/deal/new']")
		jane.Fill("#field-name", "Forty benches")
		jane.Click("#field-company")
		pick(jane, "larch", "Larch Ltd")
		jane.Fill("#field-amount", "-4,200")
		jane.Click("#save")
		wantText(t, jane, "#field-amount-error", "Amount is negative.")
		jane.Fill("#field-amount", "4,200")
		jane.Follow("#save")
		deal := jane.Path()
		w.holds("deal", 31, `{"name": "Forty benches", "company": 7, "stage": "lead", "amount": 4200, "owner": "jane"}`)

		jane.Follow(".sidebar a[href$='/pipeline']")
		wantChart(jane, "lead 4700 offer 500 won 500")
		jane.Click("[data-card]:has([href='" + deal + "']) summary")
		jane.Press(kb.Tab + kb.Enter)
		wantChart(jane, "lead 500 offer 4700 won 500")
		jane.Check("crm-pipeline")

		bob := w.browse("bob")
		bob.Go("/shop/pages/pipeline")
		wantChart(bob, "lead 500 offer 500 won 500")
		for _, path := range []string{"/shop/pages/pipeline", "/shop/types/deal", "/shop/types/company/7", "/shop/search?q=forty"} {
			w.visit("bob").Get(path).Want(ok).Lacks("Forty benches")
		}
		w.visit("bob").Get(deal).Want(http.StatusNotFound)

		var history struct {
			Changes []struct {
				Actor, Via, Op string
				Before, After  struct{ Stage string }
			}
		}
		w.Check(json.Unmarshal([]byte(w.agent.Call("get_history", `{"type": "deal", "id": 31}`)), &history))
		if got, want := fmt.Sprint(history.Changes), "[{jane web: form deal create {} {lead}} {jane web: app update {lead} {offer}}]"; got != want {
			t.Errorf("the agent finds %s, want %s", got, want)
		}
	})
}
