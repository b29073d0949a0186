package modelling_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cellarer/host/modelling"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func (o *office) export(app string) []abi.Item {
	o.t.Helper()
	items, err := o.host.Modelling.Export(o.t.Context(), o.agent(), app)
	o.host.Check(err)
	return items
}

func (o *office) takeIn(items []abi.Item) int {
	o.t.Helper()
	written, err := o.host.Modelling.Import(o.t.Context(), o.agent(), &abi.WriteModel{Create: items})
	o.host.Check(err)
	return written.Written
}

func sameItems(t *testing.T, want, got []abi.Item) {
	t.Helper()
	lines := func(items []abi.Item) []string { return strings.Split(encode(t, items), `{"kind"`) }
	if diff := cmp.Diff(lines(want), lines(got)); diff != "" {
		t.Error(diff)
	}
}

func TestAnAppMovesBetweenEnginesAndIsUpgraded(t *testing.T) {
	t.Parallel()
	test, live := newCRM(t, storetest.SQLite), newOffice(t, storetest.Postgres, `CREATE TABLE invoice (id INTEGER PRIMARY KEY)`)
	test.create(`{"kind":"entity_type","set":{"name":"scratch"}}`)
	live.create(`{"kind":"rights_group","set":{"name":"selling","to":["jane"],"grants":[{"type":"invoice","can":["read"]}]}}`)
	live.takeIn(test.export("crm"))
	sameItems(t, test.export("crm"), live.export("crm"))
	has(t, live.Call("get_model", `{"view":"groups"}`), `"to":["jane","group:sales"]`, `"type":"invoice"`, `"members":[]`)
	has(t, live.Call("get_model", ""), "!scratch")
	if written := live.takeIn(test.export("crm")); written != 0 {
		t.Errorf("importing again wrote %d items", written)
	}

	test.Call("write_model", example(t, "Change an element"))
	test.Call("write_model", `{"update":[{"kind":"app","id":"crm","set":{"label":{"cs":null}}}]}`)
	if written := live.takeIn(test.export("crm")); written != 3 {
		t.Errorf("the upgrade wrote %d items", written)
	}
	sameItems(t, test.export("crm"), live.export("crm"))
}

func TestAnInventoryCanBeWrittenBack(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o, empty := newCRM(t, engine), newOffice(t, engine)
		inventory := o.Call("get_model", `{"app":"crm"}`)
		items := decode[modelling.Inventory](t, inventory).Items
		has(t, o.Call("write_model", encode(t, abi.WriteModel{Update: items, DryRun: true})), "!ddl")
		empty.Call("write_model", encode(t, abi.WriteModel{Create: items}))
		has(t, empty.Call("get_model", `{"app":"crm"}`), strings.ReplaceAll(inventory, o.host.URL, empty.host.URL))
	})
}
