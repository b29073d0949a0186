package modelling_test

import (
	"encoding/json"
	"testing"

	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// These are what an agent tries when it has read the tool list and not the manual.
func TestAWrongGuessIsAnsweredWithItsCure(t *testing.T) {
	t.Parallel()
	o := newCRM(t, storetest.SQLite)
	for _, caller := range []string{"$user", "$user.name"} {
		o.refuses(`{"create": [{"kind": "property", "set": {"entity_type": "deal", "name": "seller", "type": "text", "default": "`+caller+`"}}]}`,
			abi.CodeInvalid, "cannot be the caller", "entity.seller ??= user.name")
	}
	written := o.Call("write_model", `{"create": [{"kind": "property", "set": {"entity_type": "company", "name": "seller", "type": "text"}},
		{"kind": "script", "set": {"entity_type": "company", "event": "before_save", "source": "entity.seller ??= user.name"}}]}`)
	o.Call("write_entities", `{"changes": [{"op": "create", "type": "company", "values": {"name": "Yew"}}]}`)
	has(t, o.Call("search_entities", `{"type": "company"}`), `"seller":"Administrator"`)

	o.refuses(`{"create": [{"kind": "rights_group", "set": {"name": "own", "to": ["jane"],
		"grants": [{"type": "company", "can": ["read"], "where": "seller = $user"}]}}]}`, abi.CodeInvalid, "write $user.name")

	var change abi.ModelWritten
	o.host.Check(json.Unmarshal([]byte(written), &change))
	has(t, o.Fail("undo_change", `{"change_id": "`+change.ChangeID+`"}`).Error(), "a change of the model cannot be undone", "!capabilities")

	has(t, o.Fail("get_model", `{"used_by": "deal.zzzzzzz"}`).Error(), "no element", "!did you mean `deal`")
	has(t, o.Fail("get_model", `{"used_by": "deal.amont"}`).Error(), "did you mean `deal.amount`")
}
