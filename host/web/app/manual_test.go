package app_test

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"cellarer/host/gate"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// workshop is what the examples of the manual's page on forms build, with anna as its mechanic.
func workshop(t *testing.T, engine storetest.Engine) *world {
	t.Helper()
	w := attached(t, engine.New(t), true)
	manual, err := os.ReadFile("../../../docs/forms.md")
	w.Check(err)
	for _, example := range regexp.MustCompile("(?s)```(json|js)\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		if example[1] == "js" {
			w.Install("shop", "quotes.js", []byte(example[2]))
		} else {
			w.agent.Call("write_model", example[2])
		}
	}
	w.grant("*", "anna", rights.AllActions)
	w.agent.Call("write_entities", `{"changes": [{"op": "create", "type": "customer", "id": 1, "values": {"name": "Petra Malá"}}]}`)
	return w
}

func TestTheManualsFormsWorkAsItSays(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := workshop(t, engine)
		anna := w.visit("anna")
		anna.Get("/shop").Want(ok, "Workshop", "Drop-off").Lacks("Job sheet")
		anna.Get("/shop/types/repair/new").Want(ok, "Job sheet", "Save first")
		open(t, anna, "/shop/forms/drop_off?set.customer=1").with("f.subject", "Bent wheel").send(ok, "Saved.", "What is broken?")
		w.holds("repair", 1, `{"customer": 1, "status": "open", "mechanic": "anna"}`)

		const repair = "/shop/types/repair/1"
		open(t, anna, "/shop/types/part/new?set.repair=1&next="+repair).with("f.name", "Spoke", "f.cost", "2.5").send(ok, "Saved.", "Order", "Spoke", "everything")
		open(t, anna, repair).with("button", "quote").send(ok, "The parts cost 2.5.")
		open(t, anna, repair).with("button", "finish", "f.subject", "Wheel").send(ok, "Your changes are saved, but the action failed. Enter the price first.")
		early := open(t, anna, repair)
		open(t, anna, repair).with("f.price", "-1").send(refused).blames("price", "Charge nothing, at the least.").
			with("f.price", "30", "button", "finish").send(ok, "Ready to be picked up.", "This repair is finished.").
			with("f.price", "1", "f.status", "open", "button", "finish").send(ok, "This button cannot be used now.")
		early.with("f.mechanic", "bob").send(ok, "Saved.")
		early.with("f.subject", "Rim", "f.findings", "<p>Too late</p>").send(http.StatusConflict, "you can no longer change “Findings”")
		w.holds("repair", 1, `{"subject": "Wheel", "status": "done", "price": 30, "findings": null, "mechanic": "bob"}`)
	})
}

func TestTheScriptsOfAllSixEventsRun(t *testing.T) {
	w := workshop(t, storetest.SQLite)
	script := func(event, source string) string {
		return `{"kind": "script", "set": {"entity_type": "customer", "event": "` + event + `", "source": "` + source + `"}}`
	}
	logs := func(event string) string {
		return script(event, `cellarer.call('write_entities', {changes: [{op: 'create', type: 'part', values: {name: 'ran `+event+`'}}]})`)
	}
	w.agent.Call("write_model", `{"create": [`+strings.Join([]string{
		script("before_open", "if (entity.name === 'Closed') throw new Error('Ask the owner')"), script("after_open", "form.message('Hello, ' + user.name)"),
		logs("before_save"), logs("after_save"), logs("before_delete"), logs("after_delete"),
	}, ",")+`]}`)
	anna := w.visit("anna")
	open(t, anna, "/shop/types/customer/1").with("f.name", "Petra").send(ok, "Hello, anna").with("action", "delete").send(ok, "has been deleted")
	anna.Get("/shop/search?q=ran").Want(ok, "Part 4", "ran before_save", "ran after_save", "ran before_delete", "ran after_delete")

	open(t, anna, "/shop/types/customer/new").with("f.name", "Closed").send(http.StatusForbidden, "Ask the owner")
}

func TestFormsAreCountedAndCanGoUnrecorded(t *testing.T) {
	w := workshop(t, storetest.SQLite)
	w.Configure("shop", "usage_log=true")
	w.agent.Call("write_model", `{"update": [{"kind": "form", "id": "drop_off", "set": {"history": false}}]}`)
	anna := w.visit("anna")
	anna.Post("/shop/forms/drop_off", url.Values{"f.subject": {"Flat tyre"}}).Want(ok, "Saved.", "No change has been recorded yet.")
	if usage := w.agent.Call("get_insight", `{"view": "usage"}`); !regexp.MustCompile(`"name":"drop_off"[^}]*"runs":2\b`).MatchString(usage) {
		t.Errorf("the usage is %s", usage)
	}
}

func TestAFormAsksTheGateNoMoreOftenForMoreRows(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	var asked atomic.Int64
	inner := *w.Gate
	var counted []gate.Operation
	for _, name := range strings.Fields("get_navigation get_app_type get_form inspect_entity open_form get_entity search_entities aggregate_entities get_history write_entities") {
		needs := abi.DataRead
		if name == "write_entities" {
			needs = abi.DataWrite
		}
		counted = append(counted, gate.Operation{Name: name, Needs: needs, Run: func(ctx context.Context, call *gate.Call, args []byte) ([]byte, error) {
			asked.Add(1)
			return inner.Do(ctx, call, name, args)
		}})
	}
	*w.Gate = *gate.New(counted...)
	ada := w.visit("ada")
	count := func() int64 {
		asked.Store(0)
		ada.Get("/shop/types/maker/1").Want(ok, "Stool")
		ada.Get(stool).Want(ok)
		ada.Get(stool + "/history").Want(ok)
		return asked.Load()
	}
	w.update("product", 1, `{"dealers": [1]}`)
	few, dealers := count(), []int{}
	for i := range 15 {
		w.agent.Call("write_entities", `{"changes": [{"op": "create", "type": "maker", "id": "$m", "values": {"name": "Dealer"}},
			{"op": "create", "type": "product", "values": {"name": "`+strings.Repeat("i", i+1)+`", "maker": 1, "dealers": ["$m"]}}]}`)
		dealers = append(dealers, i+3)
		w.update("product", 1, map[string]any{"dealers": dealers})
	}
	if many := count(); many != few {
		t.Errorf("the gate was asked %d times for few rows, and %d for many", few, many)
	}
}
