package backup_test

import (
	"os"
	"path/filepath"
	"testing"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/collections"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
)

func wantPages(t *testing.T, h *hosttest.Host, database, text string) {
	t.Helper()
	caller, err := h.Identity.Caller(t.Context(), database, identity.Administrator)
	must(t, err)
	all, err := h.Collections.For(t.Context(), caller)
	must(t, err)
	for _, name := range []string{"common", "own"} {
		shelf, err := all.Only(name)
		must(t, err)
		_, err = shelf.Sync(t.Context(), func(string, int, int) {})
		must(t, err)
		page, err := shelf.Read(t.Context(), &collections.ReadRequest{Path: "a.md"})
		must(t, err)
		wantIn(t, page.Text, text)
	}
}

func TestDocumentsComeBackWithoutTheirFolder(t *testing.T) {
	h, folder := start(t, host.Options{}), t.TempDir()
	page := filepath.Join(folder, "a.md")
	h.Create("works")
	must(t, os.WriteFile(page, []byte("quokka"), 0o600))
	for name, database := range map[string]string{"common": "", "own": "works"} {
		_, err := h.Collections.Add(t.Context(), identity.Operator, collections.Collection{Name: name, Database: database, Folder: folder, Audience: collections.Members})
		must(t, err)
	}
	home, one := create(t, h, ""), create(t, h, "works")
	moved := storetest.Postgres.New(t)
	_, err := backup.MoveCatalog(t.Context(), h.Host, moved)
	must(t, err)
	must(t, os.Remove(page))

	wantPages(t, start(t, host.Options{CatalogURL: moved}), "works", "quokka")
	restored := startOn(t, storetest.Postgres, host.Options{})
	restore(t, restored, home, backup.RestoreOptions{})
	restore(t, restored, one, backup.RestoreOptions{Database: "copy"})
	restore(t, restored, one, backup.RestoreOptions{Database: "works", Replace: true})
	wantPages(t, restored, "works", "quokka")
	wantPages(t, restored, "copy", "quokka")

	// Once the folder has pages, the new home follows it.
	must(t, os.WriteFile(page, []byte("wombat"), 0o600))
	wantPages(t, restored, "works", "wombat")
}
