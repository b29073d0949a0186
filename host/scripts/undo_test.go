package scripts_test

import (
	"testing"

	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

func TestAScriptThatTidiesAValueGivesNoRightToUndoIt(t *testing.T) {
	eachShop(t, map[string]func(*testing.T, *shop){
		"the property has become read-only": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, `entity.note = entity.note?.trim() ?? null; entity.stamp = "by " + user.name`))
			undo := `{"change_id":"` + s.write("jane", update("invoice", 1, `{"note":" paid "}`)).ChangeID + `"}`
			s.call("jane", "undo_change", with(undo, `"dry_run":true`))

			s.Grant(s.name, rights.Grant{Type: "invoice", To: "jane", Can: rights.AllActions, ReadOnly: []string{"stamp", "note"}})
			s.fail("jane", "write_entities", changes(update("invoice", 1, `{"note":null}`)), abi.CodeForbidden, "note")
			s.fail("jane", "undo_change", undo, abi.CodeForbidden, "note")
			s.has("invoice", "note", "paid|null|null")
		},
	})
}
