package scripts_test

import (
	"encoding/json"
	"strings"
	"testing"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

func TestRightsInScripts(t *testing.T) {
	eachShop(t, map[string]func(*testing.T, *shop){
		"call has the caller's rights, and callAsAdmin all": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, `entity.note = [cellarer.callAsAdmin, cellarer.call].map(call =>
				call("search_entities", {type: "customer"}).count + " " + call("get_entity", {type: "customer", id: 1}).entity.credit).join()`))
			s.reach = []string{"invoice"} // a plugin's capabilities do not narrow a rule
			s.write("jane", update("invoice", 1, `{"total":1}`))
			s.reach = nil
			s.has("invoice", "note", "2 100,1 undefined|null|null")
			s.fail("jane", "get_entity", `{"type":"customer","id":2}`, abi.CodeNotFound, "")
		},
		"hiding a property does not switch a rule off": func(_ *testing.T, s *shop) {
			s.design(script("customer", model.BeforeSave, `if (entity.credit > 50) cellarer.refuse("ask the office: " + entity.password + old.password, "credit")`))
			s.equal(s.fail("jane", "write_entities", changes(update("customer", 1, `{"name":"A"}`)), abi.CodeScript, "ask the office: ****** (").Property, "")
			s.equal(s.fail(admin, "write_entities", changes(update("customer", 1, `{"password":"new"}`)), abi.CodeScript, "ask the office: ****** (").Property, "credit")
		},
		"a script sets what its caller may not": func(t *testing.T, s *shop) {
			s.design(script("customer", model.BeforeSave, "entity.credit = 4242; entity.rep ??= user.name"), script("invoice", model.BeforeSave, "entity.stamp = 'script'; entity.customer ??= 2"))
			if preview := s.call("jane", "write_entities", with(changes(create("customer", `{"name":"C"}`)), `"dry_run":true`)); strings.Contains(preview, "4242") {
				t.Errorf("the preview shows what is hidden: %s", preview)
			}
			s.write("jane", create("customer", `{"name":"C"}`), create("invoice", `{}`))
			s.has("customer", "credit || rep", "100jane|7777mark|4242jane")
			s.has("invoice", "customer || coalesce(stamp, '')", "1|1|2|2script")
			s.fail("jane", "write_entities", changes(create("invoice", `{"stamp":"script"}`)), abi.CodeForbidden, "you may not set `stamp`")
			s.fail("jane", "write_entities", changes(create("customer", `{"name":"D","rep":"mark"}`)), abi.CodeForbidden, "with these values")
		},
		"a script is not run for a hidden target": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, `throw "for " + cellarer.callAsAdmin("get_entity", {type: "customer", id: entity.customer}).entity.name`))
			refusal := func(id string, code abi.Code) string {
				err := s.fail("jane", "write_entities", changes(create("invoice", `{"customer":`+id+`}`)), code, "")
				return err.Error()
			}
			s.equal(refusal("2", abi.CodeInvalid), refusal("9", abi.CodeInvalid))
			s.equal(refusal("1", abi.CodeScript), "changes[0]: for Alba (script `invoice_before_save`, line 1)")
		},
		"a fault tells only an admin what it is": func(t *testing.T, s *shop) {
			const bruno = `const bruno = cellarer.callAsAdmin("get_entity", {type: "customer", id: 2}).entity;`
			for source, detail := range map[string]string{
				`null[bruno.name]`: "Bruno", `entity.total = bruno.name`: "Bruno", `entity[bruno.name] = 1`: "Bruno",
				`cellarer.callAsAdmin("get_entity", {type: "diary", id: bruno.credit})`:                                            "7777",
				`cellarer.call("search_entities", {type: bruno.name})`:                                                             "Bruno",
				`cellarer.callAsAdmin("write_entities", {changes: [{op: "create", type: "line", values: {invoice: bruno.name}}]})`: "Bruno",
			} {
				s.design(script("invoice", model.BeforeSave, bruno+source))
				args := changes(update("invoice", 1, `{"note":"a"}`))
				s.fail(admin, "write_entities", args, abi.CodeScript, detail)
				told, _ := json.Marshal(s.fail("jane", "write_entities", args, abi.CodeScript, "a script failed (script `invoice_before_save`"))
				s.reach = []string{"invoice"}
				toldTool := s.fail(admin, "write_entities", args, abi.CodeScript, "a script failed")
				if s.reach = nil; strings.Contains(string(told)+toldTool.Error(), detail) {
					t.Errorf("%s tells %s and %s", source, told, toldTool.Error())
				}
			}
		},
		"a missing right is named": func(_ *testing.T, s *shop) {
			s.design(script("line", model.AfterSave, `cellarer.call("write_entities", {changes: [{op: "update", type: "invoice", id: 1, values: {stamp: "x"}}]})`))
			s.fail("jane", "write_entities", changes(create("line", `{"invoice":1}`)), abi.CodeScript, "you may not set `stamp` on invoice; cellarer.call has your rights")
		},
	})
}
