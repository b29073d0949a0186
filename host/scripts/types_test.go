package scripts_test

import (
	"encoding/json"
	"strings"
	"testing"

	"cellarer/host/model"
	"cellarer/host/modelling"
	"cellarer/sdk/abi"
)

func (s *shop) addProperties(sets ...string) {
	s.tb.Helper()
	var write abi.WriteModel
	for _, set := range sets {
		write.Create = append(write.Create, abi.Item{Kind: "property", Set: json.RawMessage(`{"entity_type":"invoice",` + set + `}`)})
	}
	_, err := s.Modelling.Write(s.tb.Context(), modelling.Agent{Caller: s.caller(admin), Tool: "test"}, &write)
	s.check(err)
}

func TestPropertyTypesInScripts(t *testing.T) {
	eachShop(t, map[string]func(*testing.T, *shop){
		"each is read and written": func(t *testing.T, s *shop) {
			s.addProperties(`"name":"tags","type":"text","list":true`, `"name":"title","type":"text","multilingual":true`, `"name":"extra","type":"json"`,
				`"name":"paid","type":"boolean","default":false`, `"name":"due","type":"date","default":"2026-01-31"`, `"name":"at","type":"datetime"`,
				`"name":"number","type":"counter","format":"N-{000}"`, `"name":"scan","type":"file"`, `"name":"body","type":"richtext"`,
				`"name":"gross","type":"formula","formula":"total * 2 + (count(*) from line)"`, `"name":"buyer","type":"formula","formula":"customer.name"`)
			s.design(script("invoice", model.BeforeSave, `
				entity.note = [entity.paid, entity.due, entity.number, entity.gross, old?.gross, entity.buyer, entity.scan?.name].join()
				entity.tags.push("t" + entity.tags.length)
				entity.title = {...entity.title, cs: "Faktura"}
				if (entity.extra) entity.extra.seen = true
				if (entity.body) entity.body += "<p>end</p>"
				entity.at = new Date(Date.UTC(2026, 0, 2, 3, 4, 5))
				if (!old) entity.scan = {name: "made.txt", text: "by the script"}`), script("invoice", model.AfterSave, jot("entity.number")))
			image := "data:image/png;base64," + strings.Repeat("AAAA", 100)
			id := s.write("jane", create("invoice", `{"total":1.5,"customer":1,"title":"Invoice","extra":{"a":1},"body":"<img src=\"`+image+`\">"}`)).CreatedIDs[0]
			s.equal(id, 4)
			s.has("invoice", "note", "null|null|null|false,2026-01-31,,3,,Alba,")
			s.write("jane", update("invoice", 4, `{"paid":true}`), update("invoice", 1, `{"total":11}`))
			s.has("invoice", "note", "false,2026-01-31,N-001,24,22,Alba,|null|null|true,2026-01-31,N-004,3,3,Alba,made.txt")
			s.has("diary", "text", "N-004|N-004|N-001")
			got := s.call(admin, "get_entity", `{"type":"invoice","id":4}`)
			for _, want := range []string{`"tags":["t0","t1"]`, `"cs":"Faktura"`, `"en":"Invoice"`, `"seen":true`, `"at":"2026-01-02T03:04:05`, `removed (base64)]]\"><p>end</p><p>end</p>`} {
				if !strings.Contains(got, want) {
					t.Errorf("%s lacks %s", got, want)
				}
			}
		},
		"a counter has no gap where a script creates too": func(_ *testing.T, s *shop) {
			s.addProperties(`"name":"number","type":"counter"`)
			s.design(script("invoice", model.AfterSave, `if (entity.note) cellarer.call("write_entities", {changes: [{op: "create", type: "invoice", values: {}}]})`))
			s.write("jane", create("invoice", `{}`), create("invoice", `{"note":"twice"}`))
			s.write("jane", create("invoice", `{}`))
			s.has("invoice", "number", "1|2|3|4|5|6|7")
		},
		"a button takes a language out": func(_ *testing.T, s *shop) {
			s.addProperties(`"name":"title","type":"text","multilingual":true`)
			s.write(admin, update("invoice", 1, `{"title":{"en":"Invoice","cs":"Faktura"}}`))
			s.design(script("invoice", "", "entity.title.cs = null"))
			s.call("jane", "press_button", `{"type":"invoice","id":1,"script":"invoice_button"}`)
			s.has("invoice", "title", `{"en":"Invoice"}|null|null`)
		},
		"what a script only reads is not written": func(_ *testing.T, s *shop) {
			s.addProperties(`"name":"extra","type":"json"`)
			s.write(admin, update("invoice", 1, `{"extra":{"n":12345678901234567890}}`))
			s.design(script("invoice", model.BeforeSave, "entity.note = entity.extra.n; entity.total = entity.total"))
			s.write(admin, update("invoice", 1, `{"big":1}`))
			s.has("invoice", "extra", `{"n":12345678901234567890}|null|null`)
			s.has("invoice", "note", "12345678901234567890|null|null")
		},
	})
}
