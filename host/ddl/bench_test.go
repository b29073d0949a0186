package ddl_test

import (
	"fmt"
	"strings"
	"testing"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

// wide is a call that makes 500 types with 10,000 properties.
func wide() string {
	var items []string
	for i := range 500 {
		name := fmt.Sprint("sales_record_", i)
		items = append(items, item("entity_type", name, ""), item("property", name+".parent", fmt.Sprintf(`"type": "reference", "references": "sales_record_%d"`, i/2)))
		for j := range 18 {
			items = append(items, item("property", fmt.Sprint(name, ".field_", i%50, "_", j), fmt.Sprintf(`"type": %q`, []string{"text", "integer", "date"}[j%3])))
		}
	}
	return create(items...)
}

func BenchmarkAWideModel(b *testing.B) {
	for _, engine := range []storetest.Engine{storetest.SQLite, storetest.Postgres} {
		b.Run(engine.Name, func(b *testing.B) {
			s, made := attach(b, engine), 0
			s.model(wide())
			b.Run("add a property", func(b *testing.B) {
				for b.Loop() {
					made++
					s.model(add(fmt.Sprint("sales_record_", made%500, ".new", made), `"type": "text"`))
					s.holds("sales_record_1.id", "[]") // the next call reads the model again
				}
			})
			b.Run("read the model", func(b *testing.B) {
				source, err := store.Open(b.Context(), s.location, false)
				s.host.Check(err)
				defer source.Close()
				for b.Loop() {
					_, err := model.Read(b.Context(), source, nil, func(*model.Property) bool { return false })
					s.host.Check(err)
				}
			})
		})
	}
}

func BenchmarkConverting100000Values(b *testing.B) {
	for _, engine := range []storetest.Engine{storetest.SQLite, storetest.Postgres} {
		b.Run(engine.Name, func(b *testing.B) {
			s := attach(b, engine, `CREATE TABLE n (id INTEGER PRIMARY KEY, v TEXT, note TEXT);
				WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 100000) INSERT INTO n SELECT i, i || '', '`+strings.Repeat("word ", 10)+`' FROM c`)
			for turn := 0; b.Loop(); turn++ {
				s.model(change("n.v", []string{`"type": "integer"`, `"type": "text"`}[turn%2]))
			}
		})
	}
}
