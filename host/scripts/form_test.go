package scripts_test

import (
	"strings"
	"testing"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

func TestFormScripts(t *testing.T) {
	eachShop(t, map[string]func(*testing.T, *shop){
		"opening": func(_ *testing.T, s *shop) {
			other := script("customer", model.AfterOpen, "form.message('only in ' + form.name)")
			other.Name, other.Form = "other", "short"
			s.design(other, script("customer", model.BeforeOpen, "if (!old) { entity.rep = user.name; entity.credit = 5 } else if (entity.name === 'Bruno') throw 'not Bruno'"),
				script("customer", model.AfterOpen, "form.hide('credit', 'a_section'); if (entity.credit > 50) form.lock(['name']); form.message(`${entity.name} of ${entity.rep}`)"))
			s.equal(s.call("jane", "open_form", `{"type":"customer","values":{"name":"C"}}`), `{"values":{"rep":"jane"},"hidden":["a_section"],"messages":["C of jane"]}`)
			s.equal(s.call(admin, "open_form", `{"type":"customer"}`), `{"values":{"credit":5,"rep":"Administrator"},"hidden":["credit","a_section"],"messages":["null of Administrator"]}`)
			s.form = "short"
			s.equal(s.call("jane", "open_form", `{"type":"customer","id":1}`), `{"hidden":["a_section"],"locked":["name"],"messages":["Alba of jane","only in short"]}`)
			s.fail(admin, "open_form", `{"type":"customer","id":2}`, abi.CodeScript, "not Bruno")
			s.fail("jane", "open_form", `{"type":"customer","id":2}`, abi.CodeNotFound, "no customer")
			s.fail("jane", "open_form", `{"type":"diary"}`, abi.CodeNotFound, "no entity type")
			s.equal(s.call("jane", "open_form", `{"type":"line","id":1}`), `{}`)
		},
		"opening writes nothing, and looks at no hidden target": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.AfterOpen, jot("'opened'")))
			s.fail(admin, "open_form", `{"type":"invoice","id":1}`, abi.CodeScript, "cannot write while a form opens")
			s.fail("jane", "open_form", `{"type":"invoice","values":{"customer":2}}`, abi.CodeInvalid, "refers to no customer")
		},
		"a button": func(t *testing.T, s *shop) {
			const press = `{"type":"invoice","id":1,"script":"invoice_button"}`
			s.design(script("invoice", model.BeforeSave, "if (old?.status === 'sent') throw 'it has been sent'"), script("invoice", "", `entity.status = "sent"
				const {ids} = cellarer.call("write_entities", {changes: [{op: "create", type: "invoice", id: "$copy", values: {total: entity.total}}]})
				form.message("sent"); form.open("invoice", ids.$copy)`))
			if pressed := s.call("jane", "press_button", press); !strings.HasPrefix(pressed, `{"change_id":"`) || !strings.HasSuffix(pressed, `"messages":["sent"],"open":{"type":"invoice","id":4}}`) {
				t.Errorf("got %s", pressed)
			}
			s.design(script("invoice", "", "entity.note = 'again';"+jot("'pressed'")))
			s.fail("jane", "press_button", press, abi.CodeScript, "it has been sent")
			s.has("invoice", "total || status", "10sent|20draft|30draft|10draft")
			s.has("diary", "text", "")

			s.design(script("invoice", "", "entity.stamp = 'x'"), script("customer", "", "form.message(entity.name)"))
			s.fail("jane", "press_button", press, abi.CodeForbidden, "you may not set `stamp`")
			s.fail("jane", "press_button", `{"type":"invoice","id":1,"script":"invoice_before_save"}`, abi.CodeNotFound, "no script")
			s.fail("jane", "press_button", `{"type":"customer","id":2,"script":"customer_button"}`, abi.CodeNotFound, "no customer")
			for _, setting := range []string{"read_only=false", "read_only=true"} {
				s.Configure(s.name, setting)
				s.equal(s.call("jane", "press_button", `{"type":"customer","id":1,"script":"customer_button"}`), `{"messages":["Alba"]}`)
			}
		},
		"a form without history": func(t *testing.T, s *shop) {
			s.design(&model.Form{Element: model.Element{Name: "quick"}, EntityType: "line", History: new(false)}, &model.Form{Element: model.Element{Name: "full"}, EntityType: "line"},
				script("line", model.AfterSave, retotal))
			s.fail("jane", "write_entities", with(changes(update("line", 1, `{"amount":1}`)), `"form":"quick"`), abi.CodeInvalid, "unknown argument `form`")
			s.form = "quick"
			s.equal(s.write("jane", update("line", 1, `{"amount":1}`)).ChangeID, "")
			s.call("jane", "delete_entities", `{"type":"line","ids":[3]}`)
			s.has("invoice", "total", "7|20|30")
			if history := s.call(admin, "get_history", `{}`); !strings.HasPrefix(history, `{"changes":[]`) {
				t.Errorf("the history is %s", history)
			}
			// Unrecorded, a guess at a masked value could be tested by undoing an earlier change.
			if s.write("jane", update("customer", 1, `{"password":"guess"}`)).ChangeID == "" {
				t.Error("a value that its writer cannot see went unrecorded")
			}
			if s.form = "full"; s.write("jane", update("line", 1, `{"amount":2}`)).ChangeID == "" {
				t.Error("a form with history left none")
			}
		},
		"a person takes an image out of a text": func(_ *testing.T, s *shop) {
			s.write(admin, update("invoice", 1, `{"note":"a <img src=\"data:image/png;base64,`+strings.Repeat("AAAA", 100)+`\">"}`))
			s.fail("jane", "write_entities", changes(update("invoice", 1, `{"note":"a"}`)), abi.CodeInvalid, "placeholder")
			s.form = "any"
			s.write("jane", update("invoice", 1, `{"note":"a"}`))
			s.has("invoice", "note", "a|null|null")
		},
	})
}
