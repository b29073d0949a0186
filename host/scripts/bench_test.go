package scripts_test

import (
	"slices"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/model"
	"cellarer/host/store/storetest"
)

// BenchmarkWrite creates lines, one and a thousand to a call.
func BenchmarkWrite(b *testing.B) {
	h := hosttest.New(b)
	for _, engine := range []storetest.Engine{storetest.SQLite, storetest.Postgres} {
		for _, c := range []struct {
			name   string
			script *model.Script
		}{
			{"none", script("diary", model.BeforeSave, "throw 'of another type'")},
			{"rule", script("line", model.BeforeSave, "if (entity.quantity < 0) throw new Error('quantity is negative')")},
			{"compute", script("line", model.BeforeSave, "entity.amount = entity.price * entity.quantity")},
			{"write", script("line", model.AfterSave, jot("'line ' + entity.id"))},
		} {
			b.Run(engine.Name+"/"+c.name, func(b *testing.B) {
				s := newShop(b, h, engine, engine.Name+c.name)
				s.design(c.script)
				for name, lines := range map[string]int{"one": 1, "thousand": 1000} {
					args := changes(slices.Repeat([]string{create("line", `{"invoice":1,"price":1.15,"quantity":3}`)}, lines)...)
					s.call("jane", "write_entities", args)
					b.Run(name, func(b *testing.B) {
						for b.Loop() {
							s.call("jane", "write_entities", args)
						}
						b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*lines), "µs/entity")
					})
				}
			})
		}
	}
}
