package scripts_test

import (
	"sync"
	"testing"
	"time"

	"cellarer/host/model"
	"cellarer/host/scripts"
	"cellarer/sdk/abi"
)

func TestFaultsAndLimits(t *testing.T) {
	touch := changes(update("invoice", 1, `{"note":"a"}`))
	eachShop(t, map[string]func(*testing.T, *shop){
		"faults": func(_ *testing.T, s *shop) {
			const badWrite = `cellarer.call("write_entities", {changes: [{op: "create", type: "diary", values: {}}, {op: "create", type: "line", values: {invoice: 9}}]})`
			cases := []struct{ source, want string }{
				{"\n\nnothing.here", "line 3): ReferenceError: nothing is not defined"},
				{"entity = {}", "TypeError"},
				{"entity.id = 5", "is part of the key"},
				{"entity.Note = 5; entity.colour = 1", "no property `colour`"},
				{"old.total = 1", "`total` cannot be changed here"},
				{"globalThis.kept = 1", "not extensible"},
				{"const f = () => f(); f()", "too much recursion"},
				{"form.hide('note')", "form.hide is for scripts of before_open, after_open"},
				{"cellarer.call('http_request', {})", "a script has no operation `http_request`"},
				{"cellarer.call('next', {})", "a script has no operation `next`"},
				{"cellarer.call('delete_entities', {type: 'line', ids: [1], dry_run: true})", "takes no dry_run"},
				{badWrite, "line 1): write_entities: changes[1]: `invoice` refers to no invoice"},
				{"try {" + badWrite + "} catch {}", "refers to no invoice"},
				{"try {" + badWrite + "} catch (e) { throw new Error('mine: ' + e.code) }", "mine: "},
				{"try { cellarer.call('get_entity', {type: 'line', id: 9}) } catch (e) { " + jot("e.code") + " throw {message: e.code, property: 'note'} }", "not_found (script"},
				{"class Mine extends Error {}; throw new Mine('of my own')", "of my own (script"},
				{"throw null", "this is not allowed"},
				{"if (", "SyntaxError: line 1"},
			}
			for _, c := range cases {
				s.design(script("invoice", model.BeforeSave, c.source))
				s.fail(admin, "write_entities", touch, abi.CodeScript, c.want)
			}
			s.has("diary", "id", "")
			s.has("invoice", "note", "null|null|null")
		},
		"a circle ends": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.AfterSave, jot("'a'")), script("diary", model.BeforeSave, jot("'again'")))
			err := s.fail("jane", "write_entities", touch, abi.CodeLimit, "")
			s.equal(err.Message, "changes[0]: the script `diary_before_save` was set off by 8 others in a row")
		},
		"time and memory end": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, "const all = []; for (;;) all.push(new ArrayBuffer(1 << 27))"), script("line", model.BeforeSave, "for (;;) try { for (;;); } catch {}"))
			s.Scripts.TimeLimit = time.Minute
			s.fail("jane", "write_entities", touch, abi.CodeLimit, "a script ran out of memory (script `invoice_before_save`)")
			s.Scripts.TimeLimit = 50 * time.Millisecond
			s.fail("jane", "write_entities", changes(create("line", `{"invoice":1}`)), abi.CodeTimeout, "a script ran for longer than 50ms (script `line_before_save`)")
			s.Scripts.TimeLimit = scripts.DefaultTimeLimit
			s.write("jane", update("customer", 1, `{"name":"the writer is free"}`))
		},
		"more writers than the sandbox has slots": func(t *testing.T, s *shop) {
			s.design(script("line", model.AfterSave, `cellarer.call("write_entities", {changes: [{op: "update", type: "invoice", id: 3, set: {total: "total + 1"}}]})`),
				script("invoice", model.BeforeSave, "entity.big = (old.big ?? 0) + 1"), script("invoice", model.BeforeOpen, `cellarer.call("search_entities", {type: "line"})`))
			s.Scripts.TimeLimit = time.Minute
			defer func() { s.Scripts.TimeLimit = scripts.DefaultTimeLimit }()
			var all sync.WaitGroup
			for range 70 {
				for operation, args := range map[string]string{"write_entities": changes(create("line", `{"invoice":2}`)), "open_form": `{"type":"invoice","id":3}`} {
					all.Go(func() {
						if _, err := s.try("jane", operation, args); err != nil {
							t.Error(err)
						}
					})
				}
			}
			all.Wait()
			s.has("invoice", "total || ' ' || coalesce(big, 0)", "10 0|20 0|100 70")
		},
	})
}
