package ddl_test

import (
	"strings"
	"testing"

	"cellarer/host/store/storetest"
)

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
