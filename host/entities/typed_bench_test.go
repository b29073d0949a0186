package entities_test

import (
	"strings"
	"testing"

	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

// BenchmarkPropertyTypes works on 1,000 jobs, each with five hours.
func BenchmarkPropertyTypes(b *testing.B) {
	changes := func(n int, change string) string {
		return `{"changes":[` + strings.Repeat(change+",", n-1) + change + `]}`
	}
	for name, engine := range map[string]storetest.Engine{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		b.Run(name, func(b *testing.B) {
			d := newDesk(b, engine)
			d.play(studioModel, deskStep{args: studioData})
			d.must("ann", "write_entities", changes(1000, `{"op":"create","type":"job","values":{"name":"Chair","client":1,"tags":[1,2]}}`))
			d.rows("INSERT INTO hour (job, length) SELECT j.id, 1.5 FROM job j, (SELECT id FROM job LIMIT 5) five")
			if engine.Dialect == store.Postgres {
				d.rows("ANALYZE")
			}
			for _, call := range [][3]string{
				{"get with formulas", "get_entity", `{"type":"job","id":1}`},
				{"page with formulas", "search_entities", `{"type":"job","count":false}`},
				{"sort by a formula", "search_entities", `{"type":"job","sort":["price desc"],"props":["price"]}`},
				{"filter by a list", "search_entities", `{"type":"job","filter":"contains(tags, 2)","limit":0}`},
				{"1000 creates with a counter", "write_entities", changes(1000, `{"op":"create","type":"hour","values":{"length":1}}`)},
			} {
				b.Run(call[0], func(b *testing.B) {
					for b.Loop() {
						d.must("ann", call[1], call[2])
					}
				})
			}
		})
	}
}
