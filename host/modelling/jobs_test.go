package modelling_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/modelling"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func TestACRMIsBuiltInTwoCalls(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newOffice(t, engine)
		jane := o.host.Client(db, "jane")
		has(t, o.Call("write_model", example(t, "Build an app in one call")), `"written":19`, `"$deal":"deal"`, o.host.URL+"/firm/pages/pipeline", "/firm/forms/deal")
		var changes []string
		for i := range 10 {
			changes = append(changes,
				fmt.Sprintf(`{"op":"create","type":"company","id":"$c%d","values":{"name":"Company %[1]d"}}`, i),
				fmt.Sprintf(`{"op":"create","type":"contact","values":{"name":"Contact %d","company":"$c%[1]d"}}`, i),
				fmt.Sprintf(`{"op":"create","type":"deal","values":{"name":"Lead %d","company":"$c%[1]d","amount":%[1]d.5}}`, i),
				fmt.Sprintf(`{"op":"create","type":"deal","values":{"name":"Offer %d","company":"$c%[1]d","stage":"offer","amount":100}}`, i),
				fmt.Sprintf(`{"op":"create","type":"deal","values":{"name":"Sale %d","company":"$c%[1]d","stage":"won","amount":1000}}`, i))
		}
		has(t, o.Call("write_entities", `{"changes":[`+strings.Join(changes, ",")+`]}`), `"created":50`, `"$c0":1,`)

		has(t, jane.Call("run_query", `{"name":"open_deals","limit":1}`), `"count":20`, `"customer":"Company 0"`)
		has(t, jane.Call("aggregate_entities", `{"type":"deal","group_by":["stage"],"measures":["sum(amount) as total"]}`), `{"stage":"lead","total":50}`)
		if err := jane.Fail("write_entities", `{"changes":[{"op":"create","type":"deal","values":{"name":"Bad","amount":-1}}]}`); err.Code != abi.CodeScript {
			t.Errorf("a negative amount gave %s: %v", err.Code, err)
		}
		if err := jane.Fail("delete_entities", `{"type":"deal","ids":["1"]}`); err.Code != abi.CodeForbidden {
			t.Errorf("deleting gave %s: %v", err.Code, err)
		}
		if tools := jane.Tools(); slices.Contains(tools, "get_model") || slices.Contains(tools, "write_model") || slices.Contains(tools, "rename") {
			t.Errorf("jane is listed %v", tools)
		}
		has(t, o.Call("get_model", ""), `{"name":"crm","label":{"cs":"Obchod","en":"CRM"}}`, `{"name":"deal","app":"crm","url":"`+o.host.URL+`/firm/forms/deal"}`, "!problems")
		has(t, o.Call("get_model", `{"view":"ddl","type":"deal"}`), "CREATE TABLE", "amount", "!email")
		has(t, o.Call("get_model", `{"view":"groups"}`), `"members":["jane"]`, `"to":["group:sales"]`, `{"type":"deal","can":["read","create","update"]}`)
	})
}

func TestMayThisPropertyBeDeleted(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newCRM(t, engine)
		o.Call("write_model", `{"create":[
			{"kind":"property","set":{"entity_type":"company","name":"revenue","type":"formula","formula":"(sum(amount) from deal)"}},
			{"kind":"property","set":{"entity_type":"contact","name":"amount","type":"integer"}},
			{"kind":"query","set":{"name":"large","entity_type":"company","filter":"revenue > 10"}},
			{"kind":"query","set":{"name":"namesake","entity_type":"contact","filter":"amount > 1 and name != 'deal.amount'"}},
			{"kind":"query","set":{"name":"all_deals","entity_type":"deal"}},
			{"kind":"index","set":{"entity_type":"deal","properties":["stage","amount"]}},
			{"kind":"control","set":{"form":"deal","type":"field","property":"amount"}},
			{"kind":"rights_group","set":{"name":"small","grants":[{"type":"company","can":["read"],"where":"exists(deal where amount < 5)"}]}}],
			"update":[{"kind":"entity_type","id":"deal","set":{"title":"name || ' ' || text(amount)"}}]}`)
		o.host.Grant(db, rights.Grant{Type: "deal", To: "signed_in", Can: rights.Read, Hide: []string{"AMOUNT"}})

		var got []string
		for _, user := range decode[modelling.Users](t, o.Call("get_model", example(t, "May this property be deleted?"))).UsedBy {
			got = append(got, strings.TrimSpace(fmt.Sprint(user.Kind, " ", user.ID, " ", user.Through)))
		}
		slices.Sort(got)
		if diff := cmp.Diff([]string{
			"control deal_amount", "control pipeline_chart", "control pipeline_table", "entity_type deal", "form deal control:deal_amount",
			"grant read on deal to signed_in, hiding AMOUNT", "index deal(stage,amount)", "property company.revenue", "query large property:company.revenue",
			"query open_deals", "rights_group small", "script deal_before_save", "view_page pipeline control:pipeline_chart",
		}, got); diff != "" {
			t.Error(diff)
		}
		has(t, o.Call("get_model", `{"used_by":"contact.email"}`), `"used_by":[]`)
		has(t, o.Call("get_model", `{"used_by":"sales"}`), `"id":"selling"`)
		has(t, o.Fail("get_model", `{"used_by":"deal.amont"}`).Hint, "deal.amount")

		for _, item := range o.export("") {
			if item.Kind != "property" && item.Kind != "query" && item.Kind != "script" || strings.HasSuffix(item.ID, ".id") {
				continue
			}
			users := decode[modelling.Users](t, o.Call("get_model", encode(t, abi.GetModel{UsedBy: item.Kind + ":" + item.ID}))).UsedBy
			if _, err := o.Try("write_model", encode(t, abi.WriteModel{Delete: []abi.Item{{Kind: item.Kind, ID: item.ID}}, DryRun: true})); (err == nil) != (len(users) == 0) {
				t.Errorf("%s is used by %v, and deleting it gave %v", item.ID, users, err)
			}
		}
		o.refuses(`{"delete":[{"kind":"property","id":"deal.amount"}],"allow_data_loss":true}`, abi.CodeConflict,
			"form `deal`", "view_page `pipeline`", "query `open_deals`", "script `deal_before_save`", "property `company.revenue` (formula)",
			"entity_type `deal` (title)", "index `deal(stage,amount)`", "rights_group `small`", "cellarer revoke", "!namesake", "!all_deals")
	})
}

func TestTheManualsChangesRun(t *testing.T) {
	t.Parallel()
	o := newCRM(t, storetest.SQLite)
	o.Call("write_model", example(t, "Change an element"))
	o.Call("rename", example(t, "Rename or translate an element"))
	has(t, o.Call("get_model", `{"type":"deal"}`), `"label":{"cs":"Částka","en":"Amount"}`, `"limit":50`, `"formula":"amount * 1.21"`, "!amount desc")
	o.Call("write_model", example(t, "Give a team rights"))
	has(t, o.Call("write_model", example(t, "Delete an element")), "control:pipeline_chart")
	has(t, o.Call("get_model", `{"app":"crm"}`), "!pipeline", "!open_deals")
}

func TestTheToolListIsSmallAndThePromptsFollowRights(t *testing.T) {
	t.Parallel()
	o := newOffice(t, storetest.SQLite)
	tools, err := o.Session.ListTools(t.Context(), nil)
	o.host.Check(err)
	if size := len(encode(t, tools.Tools)); size > 16_000 {
		t.Errorf("the tool list has %d bytes", size)
	}
	prompt, err := o.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "build_app", Arguments: map[string]string{"description": "a library"}})
	o.host.Check(err)
	has(t, encode(t, prompt), "write_model", "The application: a library")
	all, err := o.Session.ListPrompts(t.Context(), nil)
	o.host.Check(err)
	has(t, encode(t, all), `"explore"`, `"check_consistency"`, `"build_app"`, `"analyse_performance"`)
	janes, err := o.host.Client(db, "jane").Session.ListPrompts(t.Context(), nil)
	o.host.Check(err)
	has(t, encode(t, janes), `"explore"`, "!build_app", "!analyse_performance")
}
