package scripts_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/transfer"
	"cellarer/sdk/abi"
)

const notNegative = "// a rule\nif (entity.total < 0) cellarer.refuse('total is negative', 'total')"

func TestSaveScripts(t *testing.T) {
	eachShop(t, map[string]func(*testing.T, *shop){
		"a refusal holds on every way of saving": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, notNegative))
			for _, change := range []string{
				create("invoice", `{"total":-1}`),
				update("invoice", 1, `{"total":-1}`),
				`{"op":"update","type":"invoice","filter":"true","expect":3,"set":{"total":"25 - total"}}`,
				`{"op":"upsert","type":"invoice","values":{"id":1,"total":-1}}`,
				`{"op":"upsert","type":"invoice","key":["note"],"values":{"note":"new","total":-1}}`,
			} {
				for _, user := range []string{admin, "jane"} {
					err := s.fail(user, "write_entities", changes(update("invoice", 2, `{"note":"x"}`), change), abi.CodeScript, "")
					s.equal(err, abi.Error{
						Code: abi.CodeScript, Message: "changes[1]: total is negative (script `invoice_before_save`, line 2)",
						Property: "total", Script: "invoice_before_save", Line: 2, Reason: "total is negative",
					})
				}
			}
			s.has("invoice", "total || coalesce(note, '')", "10|20|30")
			skipping := with(changes(update("invoice", 1, `{"total":-1}`)), `"scripts":false`)
			s.fail("jane", "write_entities", skipping, abi.CodeForbidden, "only an admin")
			s.call(admin, "write_entities", skipping)
			s.has("invoice", "total", "-1|20|30")
		},
		"an import runs them": func(t *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, notNegative+"\nentity.stamp = 'seen'"), script("invoice", model.AfterSave, jot("'total ' + entity.total")))
			load := func(text string, options transfer.Options) error {
				file := filepath.Join(t.TempDir(), "invoice.csv")
				s.check(os.WriteFile(file, []byte(text), 0o600))
				return s.Transfer(t.Context(), s.name, admin, "import", func(agent entities.Agent) error {
					_, err := transfer.Import(t.Context(), s.Entities, agent, file, options)
					return err
				})
			}
			if err := load("total,note\n5,a\n-5,b\n", transfer.Options{}); err == nil || !strings.Contains(err.Error(), "row 3: total is negative") {
				t.Fatalf("got %v", err)
			}
			s.check(load("id,total\n1,5\n,6\n", transfer.Options{Key: []string{"id"}}))
			s.check(load("total,note\n-7,a\n", transfer.Options{NoScripts: true}))
			s.has("invoice", "total || coalesce(stamp, '')", "5seen|20|30|6seen|-7")
			s.has("diary", "text", "total 5|total 6")
		},
		"what a script sees": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, jot("[JSON.stringify([entity, old]), user.name, user.admin, user.groups, user.attributes.region, form.name].join().replaceAll('\"', '')")),
				script("invoice", model.AfterSave, jot("`after ${entity._id} ${entity.id} ${entity.note} ${old?.note}`")))
			s.write("jane", create("invoice", `{"note":"a"}`), update("invoice", 4, `{"note":"b"}`))
			const rest = "customer:null,total:0,status:draft,note:"
			s.has("diary", "text", "[{_id:null,id:null,"+rest+"a,stamp:null,big:null},null],jane,false,sales,north,|after 4 4 a undefined|"+
				"[{_id:4,id:4,"+rest+"b,stamp:null,big:null},{_id:4,id:4,"+rest+"a,stamp:null,big:null}],jane,false,sales,north,|after 4 4 b a")
		},
		"scripts change the entity in their order": func(_ *testing.T, s *shop) {
			first, second := script("customer", model.BeforeSave, "entity.name ??= 'x'; delete entity.rep"), script("customer", model.BeforeSave, "entity.name += 'y'")
			first.Position, second.Position, second.Name = 1, 2, "a"
			s.design(first, second)
			s.write(admin, create("customer", `{"rep":"z"}`), update("customer", 1, `{"credit":1}`))
			s.has("customer", "name || coalesce(rep, '-')", "Albay-|Brunomark|xy-")
		},
		"numbers stay exact": func(_ *testing.T, s *shop) {
			s.design(script("line", model.BeforeSave, "entity.amount = entity.price * entity.quantity * 1.005; entity.quantity = 1.15 * 100"),
				script("invoice", model.BeforeSave, `if (entity.note === "next") entity.big = BigInt(entity.big) + 1n
					if (entity.note === "rounded") entity.big = Number(entity.big)
					if (entity.note === "nan") entity.total = 0 / 0`),
				script("line", model.AfterSave, `cellarer.call("write_entities", {changes: [{op: "update", type: "invoice", id: 3, values: {total: 0.1 * 3}}]})`))
			s.write(admin, update("line", 3, `{"price":1}`), update("invoice", 1, `{"big":"9007199254740993"}`), update("invoice", 2, `{"big":9223372036854775806,"note":"next"}`))
			s.has("line", "amount || ' ' || quantity", "4 1|6 2|1.01 115")
			s.has("invoice", "big", "9007199254740993|9223372036854775807|null")
			s.has("invoice", "total", "10|20|0.3")
			s.fail(admin, "write_entities", changes(update("invoice", 2, `{"note":"rounded"}`)), abi.CodeScript, "too large for a JavaScript number")
			s.fail(admin, "write_entities", changes(update("invoice", 2, `{"note":"nan"}`)), abi.CodeScript, "`total` is NaN")
		},
		"a script's writes are part of the change": func(_ *testing.T, s *shop) {
			s.design(script("line", model.AfterSave, retotal), script("line", model.AfterDelete, retotal))
			written := s.write("jane", create("line", `{"invoice":1,"amount":5}`), `{"op":"delete","type":"line","id":3}`)
			s.equal([]any{written.Created, written.Updated, written.Deleted, written.CreatedIDs}, "[1 0 1 [4]]")
			s.has("invoice", "total", "15|0|30")
			var history struct {
				Changes []struct{ Op, Type, Actor string }
			}
			s.check(json.Unmarshal([]byte(s.call(admin, "get_history", `{"change_id":"`+written.ChangeID+`"}`)), &history))
			s.equal(history.Changes, "[{create line jane} {update invoice jane} {delete line jane} {update invoice jane}]")
			s.call("jane", "undo_change", `{"change_id":"`+written.ChangeID+`"}`)
			s.has("invoice", "total", "10|20|30")
			s.has("line", "amount", "4|6|20")
		},
		"a script's reads see the transaction": func(_ *testing.T, s *shop) {
			s.design(script("line", model.BeforeSave, `
				const {rows} = cellarer.call("aggregate_entities", {type: "line", group_by: ["invoice"], measures: ["count(*) as n"], filter: "invoice = 3"})
				const {count} = cellarer.call("search_entities", {type: "invoice", query: "fresh"})
				entity.quantity = 100 * count + 10 * (rows[0]?.n ?? 0) + cellarer.call("get_entity", {type: "invoice", id: 3}).entity.total`))
			s.write(admin, update("invoice", 3, `{"total":1,"note":"fresh"}`), create("line", `{"invoice":3}`), create("line", `{"invoice":3}`))
			s.has("line", "quantity", "1|2|1|101|111")
		},
		"a dry run, a repetition and a write that is not atomic": func(t *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, notNegative+"\nentity.stamp = 's' + "+strings.TrimSuffix(jot("entity.note"), ";")+".created_ids.length"))
			preview := s.call("jane", "write_entities", with(changes(update("invoice", 1, `{"note":"dry"}`)), `"dry_run":true`))
			if !strings.Contains(preview, `"after":{"note":"dry","stamp":"s1"}}]`) || strings.Contains(preview, "diary") {
				t.Errorf("the preview is %s", preview)
			}
			for range 2 {
				s.call("jane", "write_entities", with(changes(create("invoice", `{"note":"once"}`)), `"idempotency_key":"k"`))
			}
			partly := changes(create("invoice", `{"note":"kept"}`), create("invoice", `{"note":"bad","total":-1}`), create("invoice", `{"note":"after"}`))
			s.equal(*s.fail("jane", "write_entities", with(partly, `"atomic":false`), abi.CodeScript, "changes[1]").Written, 1)
			s.has("diary", "text", "once|kept")
		},
		"an earlier change's failure is its own": func(_ *testing.T, s *shop) {
			s.design(script("line", model.BeforeSave, `try { cellarer.call("search_entities", {type: "line"}) } catch {}`))
			s.fail(admin, "write_entities", changes(create("invoice", `{"id":1}`), create("line", `{"invoice":1}`)), abi.CodeConflict, "changes[0]: `id` must be unique")
			s.fail(admin, "write_entities", changes(create("invoice", `{"customer":9}`), create("line", `{"invoice":1}`)), abi.CodeInvalid, "changes[0]: `customer` refers to no customer")
		},
		"a script writes its own entity, and those that the call has chosen": func(_ *testing.T, s *shop) {
			s.design(script("invoice", model.BeforeSave, "entity.big = (old?.big ?? 0) + 1"),
				script("invoice", model.AfterSave, `if (!old) cellarer.call("write_entities", {changes: [{op: "update", type: "invoice", id: entity._id, values: {note: "no. " + entity.id}}]})
				if (entity.id === 1) cellarer.call("write_entities", {changes: [{op: "update", type: "invoice", filter: "id <= 2", values: {total: 99}}]})`))
			s.write(admin, create("invoice", `{}`))
			s.fail(admin, "write_entities", changes(`{"op":"update","type":"invoice","filter":"id <= 2","expect":2,"set":{"total":"total + 1"}}`), abi.CodeConflict, "a script changed `total` of invoice 2")
			written := s.write(admin, `{"op":"update","type":"invoice","filter":"id <= 2","expect":2,"values":{"note":"n"}}`)
			const all = "total || ' ' || coalesce(big, 0) || ' ' || coalesce(note, '')"
			s.has("invoice", all, "99 2 n|99 2 n|30 0 |0 2 no. 4")
			s.call(admin, "undo_change", `{"change_id":"`+written.ChangeID+`"}`)
			s.has("invoice", all, "10 0 |20 0 |30 0 |0 2 no. 4")
		},
		"many entities": func(_ *testing.T, s *shop) {
			s.design(script("line", model.BeforeSave, "entity.amount = entity.quantity * 2"), script("line", model.AfterSave, "if (entity.amount !== entity.quantity * 2) throw 'lost'"))
			list := make([]string, 450)
			for i := range list {
				list[i] = create("line", `{"invoice":3,"quantity":`+json.Number(rune('1'+i%9)).String()+`}`)
			}
			s.write("jane", list...)
			s.has("invoice", "(sum(amount) from line)", "10|20|4500")
		},
	})
}
