package modelling_test

import (
	"encoding/json"
	"errors"
	"testing"

	"cellarer/host/gate"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// FuzzWriteModel demands that whatever is sent is either taken or refused in words for the caller.
func FuzzWriteModel(f *testing.F) {
	for _, heading := range []string{"Change an element", "Delete an element", "Give a team rights"} {
		f.Add(example(f, heading))
	}
	f.Add(`{"atomic":false,"create":[{"kind":"control","id":"$t","set":{"form":"company","type":"tab"}},{"kind":"control","set":{"parent":"$t","type":"grid","entity_type":"deal"}},
		{"kind":"control","set":{"view_page":"pipeline","type":"filter","property":"deal.stage"}},{"kind":"category","set":{"app":"crm","label":{"cs":"Prodej"}}}]}`)
	f.Add(`{"create":[{"kind":"entity_type","id":"$n","set":{"name":"note"}},{"kind":"property","id":"note.text","set":{"type":"text"}},
		{"kind":"index","id":"$i","set":{"entity_type":"$n","properties":["text"]}}],"delete":[{"kind":"index","id":"$i"},{"kind":"entity_type","id":"contact"}]}`)
	o := newOffice(f, storetest.SQLite)
	agent := o.agent()
	_, err := o.host.Modelling.Write(f.Context(), agent, decode[*abi.WriteModel](f, example(f, "Build an app in one call")))
	o.host.Check(err)
	f.Fuzz(func(t *testing.T, args string) {
		var call abi.WriteModel
		if gate.Decode(json.RawMessage(args), &call) != nil {
			return
		}
		call.DryRun = true
		_, err := o.host.Modelling.Write(t.Context(), agent, &call)
		if known, ok := errors.AsType[*abi.Error](err); err != nil && (!ok || known.Code == abi.CodeUnavailable) {
			t.Errorf("%s: %v", args, err)
		}
	})
}
