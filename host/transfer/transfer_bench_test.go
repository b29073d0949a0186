package transfer_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"cellarer/host/entities"
	"cellarer/host/hosttest"
	"cellarer/host/store/storetest"
	"cellarer/host/transfer"
	"cellarer/sdk/abi"
)

// BenchmarkTransfer gives the time for each row of a file of orders.
func BenchmarkTransfer(b *testing.B) {
	const rows = 50_000
	text := []byte("number,customer,owner,status,day,quantity,total,note\n")
	for i := range rows {
		text = fmt.Appendf(text, "%d,%d,%d,paid,2026-%02d-%02d,%d,%d.%02d,six or seven words of note %[1]d\n", i, i*7919%50_000, i%50, 1+i%12, 1+i%28, 1+i%9, i%2000, i%100)
	}
	path := filepath.Join(b.TempDir(), "orders.csv")
	for _, engine := range []storetest.Engine{storetest.SQLite, storetest.Postgres} {
		b.Run(engine.Name, func(b *testing.B) {
			h, made := hosttest.New(b), 0
			h.Check(os.WriteFile(path, text, 0o600))
			h.Attach("shop", engine.New(b, "CREATE TABLE other (id integer PRIMARY KEY)"), true)
			each := func(name string, work func(entities.Agent) error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						h.Check(h.Transfer(b.Context(), "shop", "", name, work))
					}
					b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*rows), "µs/row")
				})
			}
			imports := func(agent entities.Agent) error {
				_, err := transfer.Import(b.Context(), h.Entities, agent, path, transfer.Options{Type: fmt.Sprint("orders", made), Key: []string{"number"}})
				return err
			}
			each("import", func(agent entities.Agent) error { made++; return imports(agent) })
			each("again", imports)
			for _, format := range []string{"csv", "xlsx"} {
				each(format, func(agent entities.Agent) error {
					_, err := transfer.Export(b.Context(), h.Entities, agent, io.Discard, "."+format, transfer.ExportOptions{Search: abi.Search{Type: fmt.Sprint("orders", made)}})
					return err
				})
			}
		})
	}
}
