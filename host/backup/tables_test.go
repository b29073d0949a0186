package backup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/internal/testenv"
)

func TestEveryTableOfTheCatalogHasARole(t *testing.T) {
	h, err := host.Open(t.Context(), host.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	var have, listed []string
	if err := h.Catalog.DB.NewRaw("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY 1").Scan(t.Context(), &have); err != nil {
		t.Fatal(err)
	}
	for _, table := range tables {
		listed = append(listed, table.name)
	}
	if slices.Sort(listed); !slices.Equal(have, listed) {
		t.Errorf("tables.go lacks %v, and the catalog %v", without(have, listed), without(listed, have))
	}
}

func TestNoPasswordIsOnACommandLine(t *testing.T) {
	testenv.Program(t, "pg_dump")
	for _, location := range []string{"postgres://app:hush%21@127.0.0.1/shop?sslmode=disable", "postgres://app@127.0.0.1/shop?password=hush!&sslmode=disable"} {
		p, err := connectedProgram(t.Context(), location, "pg_dump")
		if err != nil {
			t.Fatal(err)
		}
		if line := strings.Join(p.Args, " "); line != "pg_dump --no-password --dbname=postgres://app@127.0.0.1/shop?sslmode=disable" || !slices.Contains(p.Env, "PGPASSWORD=hush!") {
			t.Errorf("%s gives %s", location, line)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(`{"format": 1, "catalog": {"name": "cellarer-backup.json", "size": 9}, "databases": [{"name": "crm", "data": {"name": "../x"}}]}`)
	f.Add(`{"format": 2, "databases": 7}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		path := filepath.Join(t.TempDir(), "a")
		w, err := createArchive(path, time.Time{})
		if err != nil {
			t.Fatal(err)
		}
		defer w.discard()
		out, _ := w.create(manifestName)
		_, _ = out.Write([]byte(manifest))
		_ = w.zip.Close()
		a, err := openArchive(w.file.Name())
		if err != nil {
			return
		}
		defer a.Close()
		if a.Format != Format {
			t.Errorf("format %d was accepted", a.Format)
		}
		r := &restore{archive: a, RestoreOptions: RestoreOptions{Database: "crm"}}
		if r.choose(t.Context()) == nil && len(r.jobs) != 1 {
			t.Errorf("%d jobs for one database", len(r.jobs))
		}
		if a.extract(a.Catalog, path) == nil {
			content, _ := os.ReadFile(path)
			t.Errorf("an archive with no catalog gave %q", content)
		}
	})
}
