package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/uuid"

	"cellarer/host/gate"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/internal/testenv"
	"cellarer/sdk/abi"
)

// BenchmarkWriteFloor adds orders on Cellarer's own driver, with no server: by the peers'
// SQL, by that with the least SQL that writes the same history, and through the gate.
func BenchmarkWriteFloor(b *testing.B) {
	s, random := newShop(*pageOrders), rand.New(rand.NewPCG(3, 3))
	for _, name := range engineNames {
		b.Run(name, func(b *testing.B) {
			o := &options{cache: b.TempDir()}
			if name == postgresName {
				o.postgres = testenv.Postgres(b)
			}
			location, h := cloneShop(b, newEngine(name, o, b.TempDir()), s), hosttest.New(b)
			h.Attach("shop", location, true)
			source, err := store.Open(b.Context(), location, true)
			h.Check(err)
			defer source.Close()
			call := &gate.Call{Caller: &identity.Caller{Database: "shop", User: "ann", Admin: true, Scopes: identity.ScopeRead | identity.ScopeWrite},
				Tool: "write_entities", Capabilities: abi.Capabilities{abi.DataRead: {abi.AllTypes}, abi.DataWrite: {abi.AllTypes}}}
			call.Caller.CatalogVersion, err = h.Catalog.Version(b.Context())
			h.Check(err)
			for _, w := range []workload{s.addOrder(), s.addOrders()} {
				for _, way := range []string{"rows", "history", "gate"} {
					b.Run(w.name+"/"+way, func(b *testing.B) {
						for b.Loop() {
							if d := w.draw(random); way == "gate" {
								_, err = h.Gate.Do(b.Context(), call, call.Tool, []byte(w.arguments(d)))
							} else {
								err = source.Write(b.Context(), func(tx store.Tx) error { tx.Later(floorStatements(name, &w, d, way == "history")...); return nil })
							}
							h.Check(err)
						}
					})
				}
			}
		})
	}
}

func floorStatements(engineName string, w *workload, d draw, withHistory bool) []store.Statement {
	insert := store.Statement{SQL: strings.TrimSuffix(w.sql[engineName], " RETURNING id")}
	for _, param := range w.params(d) {
		insert.Args = append(insert.Args, value.Text(fmt.Sprint(param)))
	}
	if !withHistory {
		return []store.Statement{insert}
	}
	const steps = `INSERT INTO _cellarer_history (change, step, subject, op, type, entity, locator, after) SELECT %s, id, 'entity', 'create', 'orders', '' || id, '{"id":' || id || '}', %s`
	id := []value.Value{value.Text(uuid.Must(uuid.NewV7()).String())}
	change := store.Statement{SQL: "INSERT INTO _cellarer_changes (id, at, actor, client, tool, partial) VALUES ($1, 1, 'ann', '', 'write_entities', 0)", Args: id}
	if engineName == postgresName {
		insert.Args = append(insert.Args, id...)
		insert.SQL = "WITH o AS (" + insert.SQL + " RETURNING *) " + fmt.Sprintf(steps, fmt.Sprint("$", len(insert.Args)), "row_to_json(o) FROM o")
		return []store.Statement{insert, change}
	}
	image := "json_object('id', id"
	for _, column := range orderColumns {
		image += ", '" + column + "', " + column
	}
	image += fmt.Sprint(") FROM orders WHERE id > (SELECT max(id) FROM orders) - ", w.adds)
	return []store.Statement{insert, {SQL: fmt.Sprintf(steps, "$1", image), Args: id}, change}
}
