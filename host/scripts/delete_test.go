package scripts_test

import (
	"testing"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

func undo(written abi.Written) string { return `{"change_id":"` + written.ChangeID + `"}` }

func TestDeleteScriptsAndUndo(t *testing.T) {
	eachShop(t, map[string]func(*testing.T, *shop){
		"cascades run them": func(_ *testing.T, s *shop) {
			note := func(entityType string, event model.Event) *model.Script {
				return script(entityType, event, jot("'"+string(event)+" "+entityType+" ' + entity._id"))
			}
			s.design(note("invoice", model.BeforeDelete), note("invoice", model.AfterDelete), note("line", model.BeforeDelete), note("line", model.AfterDelete), note("invoice", model.AfterSave))
			s.call("jane", "delete_entities", `{"type":"invoice","ids":[2]}`)
			s.call("jane", "delete_entities", `{"type":"customer","filter":"name = 'Alba'","expect":1}`)
			s.has("diary", "text", "before_delete invoice 2|before_delete line 3|after_delete line 3|after_delete invoice 2|after_save invoice 1")
		},
		"a refusal in a cascade keeps all": func(_ *testing.T, s *shop) {
			s.design(script("line", model.BeforeDelete, "if (entity.quantity > 1) throw 'it has been sent'"), script("invoice", model.BeforeSave, "if (!entity.customer) throw 'it needs a customer'"))
			s.fail("jane", "delete_entities", `{"type":"invoice","ids":[2,1]}`, abi.CodeScript, "it has been sent (script `line_before_delete`, line 1)")
			s.fail("jane", "delete_entities", `{"type":"customer","ids":[1]}`, abi.CodeScript, "it needs a customer")
			s.fail("jane", "delete_entities", `{"type":"invoice","ids":[1],"scripts":false}`, abi.CodeForbidden, "only an admin")
			s.has("line", "id", "1|2|3")
			s.call(admin, "delete_entities", `{"type":"invoice","ids":[1],"scripts":false}`)
			s.has("line", "id", "3")
		},
		"scripts change and delete what is being deleted": func(_ *testing.T, s *shop) {
			s.design(script("line", model.AfterDelete, retotal+`
				if (entity.invoice === 2) cellarer.call("delete_entities", {type: "invoice", ids: [2]})
				if (entity.id === 1) cellarer.call("delete_entities", {type: "line", filter: "invoice = 1"})`))
			written := s.write(admin, `{"op":"delete","type":"invoice","filter":"id < 3","expect":2}`)
			s.has("invoice", "id", "3")
			s.call(admin, "undo_change", undo(written))
			s.has("invoice", "total", "10|20|30")
			s.has("line", "amount", "4|6|20")
		},
		"an undo is no way round a rule": func(_ *testing.T, s *shop) {
			s.design(script("line", model.BeforeDelete, `if (cellarer.call("get_entity", {type: "invoice", id: entity.invoice}).entity.status === "sent") throw "it has been sent"`),
				script("invoice", model.BeforeSave, `if (old.status === "sent") throw "it has been sent"`))
			noted, added := s.write("jane", update("invoice", 1, `{"note":"a"}`)), s.write("jane", create("line", `{"invoice":1}`))
			s.write(admin, update("invoice", 1, `{"status":"sent"}`))
			for _, written := range []abi.Written{noted, added} {
				s.fail("jane", "undo_change", undo(written), abi.CodeScript, "it has been sent")
				s.fail("jane", "undo_change", with(undo(written), `"scripts":false`), abi.CodeForbidden, "only an admin")
				s.call(admin, "undo_change", with(undo(written), `"scripts":false`))
			}
			s.has("invoice", "note", "null|null|null")
		},
		"an undo drops what its scripts do": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, "entity.stamp = 'total ' + entity.total;"+jot("'before'")), script("invoice", model.AfterSave, jot("'after'")))
			written := s.write(admin, update("invoice", 1, `{"total":11}`), update("invoice", 2, `{"total":21}`))
			s.has("diary", "text", "before|after|before|after")
			s.call(admin, "undo_change", undo(written))
			s.has("invoice", "total || coalesce(stamp, '')", "10|20|30")
			s.has("diary", "text", "")
		},
		"a member undoes what a script has set for them, unless it has been set since": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, "entity.stamp = entity.total + ' ' + entity.note"))
			first, second := s.write("jane", update("invoice", 1, `{"total":11}`)), s.write("jane", update("invoice", 1, `{"note":"a"}`))
			s.fail("jane", "undo_change", undo(first), abi.CodeConflict, "`stamp`")
			s.call("jane", "undo_change", undo(second))
			s.has("invoice", "stamp", "11 null|null|null")
			s.call("jane", "undo_change", undo(first))
			s.has("invoice", "stamp", "null|null|null")
		},
	})
}
