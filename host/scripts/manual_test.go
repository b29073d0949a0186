package scripts_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cellarer/docs"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

// examples returns the page's blocks of a language.
func examples(t *testing.T, language string) (blocks []string) {
	page, err := docs.Manual.ReadFile("scripts.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(page, -1) {
		blocks = append(blocks, string(block[1]))
	}
	return blocks
}

// scriptItems makes items of examples that begin like "// after_save and after_delete of line".
func scriptItems(t *testing.T) string {
	var write abi.WriteModel
	for _, source := range examples(t, "js") {
		heading, _, _ := strings.Cut(strings.TrimPrefix(source, "// "), "\n")
		events, entityType, _ := strings.Cut(heading, " of ")
		for event := range strings.SplitSeq(events, " and ") {
			set := map[string]string{"entity_type": entityType, "event": event, "source": source}
			if event == "button" {
				set["name"], set["event"] = "send", ""
			}
			encoded, _ := json.Marshal(set)
			write.Create = append(write.Create, abi.Item{Kind: "script", Set: encoded})
		}
	}
	encoded, _ := json.Marshal(write)
	return string(encoded)
}

func TestTheManual(t *testing.T) {
	t.Parallel()
	h := hosttest.New(t)
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := &shop{Host: h, tb: t, name: engine.Name}
		h.Attach(s.name, engine.New(t), true)
		h.Configure(s.name, "usage_log=true")
		h.AddMember(identity.Member{Database: s.name, Name: "jane"})
		client := h.Client(s.name, admin)
		client.Call("write_model", examples(t, "json")[0])
		client.Call("write_model", scriptItems(t))
		h.Grant(s.name, rights.Grant{Type: "order", To: "jane", Can: rights.AllActions, Where: "code != 'SECRET'", ReadOnly: []string{"total"}})
		h.Grant(s.name, rights.Grant{Type: "line", To: "jane", Can: rights.AllActions})
		jane := h.Client(s.name, "jane")

		client.Call("write_entities", changes(create("order", `{"code":"SECRET"}`), create("order", `{"code":"A"}`)))
		jane.Call("write_entities", changes(create("line", `{"order":2,"price":0.1,"quantity":3}`), create("line", `{"order":2,"price":5}`), create("line", `{"order":2,"price":7}`)))
		jane.Call("delete_entities", `{"type":"line","ids":[3]}`)
		s.has("order", "total", "null|5.3")
		s.equal(jane.Fail("write_entities", changes(create("line", `{"price":-1}`))).Reason, "the price is negative")
		s.equal(jane.Fail("write_entities", changes(create("order", `{"code":"SECRET"}`))).Reason, "this code is taken")
		var shown struct{ Error abi.Error }
		s.check(json.Unmarshal([]byte(examples(t, "json")[1]), &shown))
		s.equal(*jane.Fail("write_entities", changes(create("order", `{"code":"a"}`))), shown.Error)

		s.equal(s.call("jane", "open_form", `{"type":"order"}`), `{"values":{"code":"JANE"},"hidden":["total"]}`)
		s.call("jane", "press_button", `{"type":"order","id":2,"script":"send"}`)
		s.has("order", "status", "draft|sent|draft")
		s.equal(s.call("jane", "open_form", `{"type":"order","id":2}`), `{"hidden":["total"],"locked":["code","status"],"messages":["This order has been sent."]}`)
		s.equal(jane.Fail("delete_entities", `{"type":"order","ids":[2]}`).Reason, "a sent order cannot be deleted")
		s.equal(jane.Fail("write_entities", changes(update("line", 1, `{"price":9}`))).Reason, "a sent order cannot be changed")
		client.Call("delete_entities", `{"type":"order","ids":[2],"scripts":false}`)

		totals, err := h.Usage.Totals(t.Context(), s.name, 1)
		s.check(err)
		runs := map[string]int64{}
		for _, total := range totals {
			runs[fmt.Sprint(total.Kind, " ", total.Name)] = total.Runs
		}
		s.equal([]int64{runs[string(usage.Script)+" send"], runs[string(usage.Script)+" order_before_open"], runs[string(usage.Tool)+" delete_entities"]}, []int64{1, 2, 3})
	})

	for _, question := range []string{"How is a save script written here?", "how do I write a save script"} {
		var found struct {
			Hits []struct{ Path, Section string }
		}
		h.Check(json.Unmarshal([]byte(h.Client("sqlite", admin).Call("search_docs", fmt.Sprintf(`{"query":%q}`, question))), &found))
		if first := found.Hits[0]; first.Path != "scripts.md" || !strings.Contains(first.Section, "How a save script is written") {
			t.Errorf("%q finds %v", question, found.Hits)
		}
	}
}
