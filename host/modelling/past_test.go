package modelling_test

import (
	"testing"

	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// These tests change the model under history and shares that were made before.

func newStore(t *testing.T, engine storetest.Engine) *office {
	t.Helper()
	o := newOffice(t, engine)
	o.create(`{"kind":"entity_type","set":{"name":"part"}}`, `{"kind":"property","set":{"entity_type":"part","name":"name","type":"text"}}`)
	return o
}

// change writes one change of a part, and returns the arguments that undo it.
func (o *office) change(change string) string {
	o.t.Helper()
	return o.undoOf(o.Call("write_entities", `{"changes":[{"type":"part",`+change+`}]}`))
}

func (o *office) undoOf(written string) string {
	o.t.Helper()
	return encode(o.t, abi.Undo{ChangeID: decode[abi.Written](o.t, written).ChangeID})
}

func TestUndoingACreateSparesWhatALaterPropertyWasGiven(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newStore(t, engine)
		creation := o.change(`"op":"create","values":{"name":"Nut"}`)
		o.create(`{"kind":"property","set":{"entity_type":"part","name":"note","type":"text","default":"none"}}`)
		noting := o.change(`"op":"update","id":1,"values":{"note":"a day's work"}`)
		has(t, o.Fail("undo_change", creation).Error(), "`note` of part 1 has since been changed")

		o.Call("undo_change", noting)
		has(t, o.Call("undo_change", creation), `"deleted":1`)

		creation = o.change(`"op":"create","values":{"name":"Bolt"}`)
		o.create(`{"kind":"property","set":{"entity_type":"part","name":"stock","type":"integer"}}`)
		o.Call("write_entities", `{"changes":[{"type":"part","op":"update","id":2,"values":{"stock":7}}],"history":false}`)
		has(t, o.Fail("undo_change", creation).Error(), "`stock` of part 2 has since been changed")
	})
}

func TestAnEntityThatComesBackGetsALaterCountersNumber(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newStore(t, engine)
		o.change(`"op":"create","values":{"name":"Nut"}`)
		o.change(`"op":"create","values":{"name":"Bolt"}`)
		deletion := o.change(`"op":"delete","id":1`)
		o.create(`{"kind":"property","set":{"entity_type":"part","name":"number","type":"counter","format":"P-{0}"}}`)
		again := o.undoOf(o.Call("undo_change", deletion))
		o.change(`"op":"create","values":{"name":"Washer"}`)
		o.Call("undo_change", o.undoOf(o.Call("undo_change", again)))
		has(t, o.Call("search_entities", `{"type":"part","props":["name || ' ' || number as n"]}`), "Bolt P-1", "Nut P-2", "Washer P-3")
	})
}

func TestSharesDoNotPassToAUserGroupsNamesake(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newStore(t, engine)
		o.change(`"op":"create","values":{"name":"Nut"}`)
		o.create(`{"kind":"user_group","set":{"name":"Buyers"}}`)
		o.Call("share_entity", `{"type":"part","id":1,"with":"group:Buyers","level":"viewer"}`)
		has(t, o.Call("write_model", `{"delete":[{"kind":"user_group","id":"Buyers"}]}`), `"what":"are no longer shared with it","entities":1`)
		o.create(`{"kind":"user_group","set":{"name":"Buyers","members":["jane"]}}`)
		has(t, o.host.Client(db, "jane").Call("list_entity_types", `{}`), "!part")
		has(t, o.Call("share_entity", `{"type":"part","id":1}`), "!buyers", "!Buyers")
	})
}

func TestAShareDoesNotMakeATypesNamesakeKnown(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newStore(t, engine)
		o.change(`"op":"create","values":{"name":"Nut"}`)
		o.Call("share_entity", `{"type":"part","id":1,"with":"jane","level":"viewer"}`)
		o.Call("write_model", `{"delete":[{"kind":"entity_type","id":"part"}],"allow_data_loss":true}`)
		o.create(`{"kind":"entity_type","set":{"name":"part"}}`, `{"kind":"property","set":{"entity_type":"part","name":"secret_plan","type":"text"}}`)
		has(t, o.host.Client(db, "jane").Call("list_entity_types", `{}`), "!part")
	})
}
