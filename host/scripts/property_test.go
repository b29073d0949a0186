package scripts_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// Whatever is written, and however, the scripts' rules hold; a failure and a dry run change nothing; and undoing all brings back the start.
func TestScriptsKeepTheirRulesOnAnyWrites(t *testing.T) {
	const keepTotal = `cellarer.callAsAdmin("write_entities", {changes: [{op: "update", type: "invoice", filter: "id in (:ids)",
		params: {ids: [entity.invoice, old?.invoice ?? null]}, set: {total: "coalesce((sum(amount) from line), 0)"}}]})`
	eachShop(t, map[string]func(*testing.T, *shop){"seeded": func(t *testing.T, s *shop) {
		s.call(admin, "write_entities", changes(update("invoice", 3, `{"total":0}`)))
		s.design(script("line", model.BeforeSave, "if (entity.quantity > 8) throw 'too many'; entity.amount = entity.price * entity.quantity"),
			script("line", model.AfterSave, keepTotal), script("line", model.AfterDelete, keepTotal), script("invoice", model.BeforeSave, "entity.stamp = 'of ' + entity.total"))
		state := func() string {
			return s.call(admin, "search_entities", `{"type":"invoice","limit":1000}`) + s.call(admin, "search_entities", `{"type":"line","limit":1000}`)
		}
		random, start := rand.New(rand.NewPCG(7, 7)), state()
		var made []string
		for range 60 {
			list := make([]string, 1+random.IntN(3))
			for i := range list {
				list[i] = randomChange(random)
			}
			option := [...]string{`"atomic":true`, `"atomic":true`, `"atomic":false`, `"dry_run":true`}[random.IntN(4)]
			args, before := with(changes(list...), option), state()
			var written abi.Written
			if result, err := s.try("jane", "write_entities", args); err == nil {
				s.check(json.Unmarshal([]byte(result), &written))
			} else if known, ok := errors.AsType[*abi.Error](err); !ok || known.Code == abi.CodeScript && known.Reason == "" {
				t.Fatalf("%s: %v", args, err)
			} else {
				written.ChangeID = known.ChangeID
			}
			if written.ChangeID != "" {
				made = append(made, undo(written))
			} else if state() != before {
				t.Fatalf("%s has left something", args)
			}
			s.equal(s.call(admin, "search_entities", `{"type":"invoice","limit":0,"filter":"total != coalesce((sum(amount) from line), 0) or exists(line where quantity > 8 or amount != price * quantity)"}`),
				`{"entities":[],"count":0,"limit":0,"skip":0}`)
		}
		if len(made) < 15 {
			t.Errorf("only %d writes were kept", len(made))
		}
		for _, args := range slices.Backward(made) {
			s.call("jane", "undo_change", args)
		}
		s.equal(state(), start)
	}})
}

func randomChange(random *rand.Rand) string {
	invoice, line := 1+random.IntN(3), 1+random.IntN(8)
	values := fmt.Sprintf(`"invoice":%d,"price":%d.%02d,"quantity":%d`, invoice, random.IntN(50), random.IntN(100), random.IntN(10))
	return [...]string{
		fmt.Sprintf(`{"op":"upsert","type":"line","values":{"id":%d,%s}}`, line, values),
		fmt.Sprintf(`{"op":"upsert","type":"line","values":{"id":%d,%s}}`, line, values),
		fmt.Sprintf(`{"op":"upsert","type":"invoice","values":{"id":%d,"note":"%d"}}`, invoice, line),
		update("line", line, "{"+values+"}"),
		fmt.Sprintf(`{"op":"update","type":"line","filter":"invoice = %d","expect":2,"set":{"quantity":"quantity + 1"}}`, invoice),
		fmt.Sprintf(`{"op":"delete","type":"%s","id":%d}`, [...]string{"line", "line", "invoice"}[random.IntN(3)], invoice),
	}[random.IntN(6)]
}
