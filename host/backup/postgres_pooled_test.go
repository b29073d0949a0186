package backup_test

import (
	"os"
	"path/filepath"
	"testing"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/entities"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/host/transfer"
	"cellarer/internal/testenv"
)

func TestAllWorksThroughPgBouncer(t *testing.T) {
	testenv.Program(t, "pg_dump")
	catalog, source := storetest.Postgres.New(t), storetest.Postgres.New(t)
	bouncer := storetest.StartPgBouncer(t)
	catalog, source = bouncer.To(t, catalog), bouncer.To(t, source)
	untouched := func() {
		t.Helper()
		storetest.WantUntouched(t, catalog)
		storetest.WantUntouched(t, source)
	}
	h := start(t, host.Options{CatalogURL: catalog})
	h.Attach("works", source, true)
	janes := furnish(t, h)
	admin := h.Client("works", identity.Administrator)

	file := filepath.Join(t.TempDir(), "planks.csv")
	h.Check(os.WriteFile(file, []byte("wood,width\noak,20\nelm,30\n"), 0o600))
	h.Check(h.Transfer(t.Context(), "works", identity.Administrator, "import", func(agent entities.Agent) error {
		_, err := transfer.Import(t.Context(), h.Entities, agent, file, transfer.Options{Type: "plank"})
		return err
	}))
	admin.Call("write_model", `{"update": [{"kind": "property", "id": "plank.width", "set": {"type": "text"}}]}`)
	wantIn(t, admin.Call("search_entities", `{"type": "plank", "filter": "wood = 'elm'"}`), `"width":"30"`)
	untouched()

	create(t, h, "works")
	path := create(t, h, "works") // it would meet the statements that an earlier one had left prepared
	untouched()
	admin.Call("write_entities", `{"changes": [{"op": "create", "type": "tag", "values": {"name": "elm"}}]}`)
	restore(t, start(t, host.Options{Home: h.Home, CatalogURL: catalog}), path, backup.RestoreOptions{Database: "works", Replace: true})
	untouched()
	checkSample(t, h, "works", janes)
}
