package backup_test

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/database"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
)

var newFixture = flag.String("new-fixture", "", "add testdata/`NAME`.zip, a home in this release's formats")

const newer = "install a newer Cellarer"

func parts(t *testing.T, location string) []string {
	t.Helper()
	return strings.Fields(ask(t, location, "SELECT string_agg(part, ' ') FROM _cellarer_formats"))
}

func shift(t *testing.T, location, part string, by int) {
	t.Helper()
	storetest.Exec(t, location, fmt.Sprintf("UPDATE _cellarer_formats SET version = version + %d WHERE part = '%s'", by, part))
}

func TestEveryNewerFormatIsRefused(t *testing.T) {
	each(t, func(t *testing.T, engine storetest.Engine) {
		h := startOn(t, engine, host.Options{})
		source, catalog := engine.New(t), h.CatalogURL
		if catalog == "" {
			catalog = filepath.Join(h.Home, "catalog.sqlite")
		}
		h.Attach("crm", source, true)
		path, replace := create(t, h, "crm"), backup.RestoreOptions{Database: "crm", Replace: true}

		for _, part := range parts(t, catalog) {
			shift(t, catalog, part, 1)
			_, err := host.Open(t.Context(), host.Options{Home: h.Home, CatalogURL: h.CatalogURL, Logger: slog.New(slog.DiscardHandler)})
			wantError(t, err, "stored "+part+" tables", newer)
			shift(t, catalog, part, -1)

			refuse(t, h, rewrite(t, path, func(_ *backup.Manifest, files map[string][]byte) {
				file := save(t, files["catalog.sqlite"])
				shift(t, file, part, 1)
				files["catalog.sqlite"], err = os.ReadFile(file)
				must(t, err)
			}), replace, "stored "+part+" tables", newer)
		}
		if have := parts(t, source); len(have) != len(database.Formats()) {
			t.Errorf("a source has the parts %v, but database.Formats says %v", have, database.Formats())
		}
		for _, part := range parts(t, source) {
			shift(t, source, part, 1)
			wantError(t, h.Databases.Attach(t.Context(), identity.Operator, "crm", source, true), "stored "+part+" tables", newer)
			refuse(t, h, create(t, h, "crm"), replace, "stored "+part+" tables", newer)
			shift(t, source, part, -1)
		}
		refuse(t, h, rewrite(t, path, func(m *backup.Manifest, _ map[string][]byte) { m.Format++ }), replace, newer)
		refuse(t, h, rewrite(t, path, func(m *backup.Manifest, _ map[string][]byte) { m.Databases[0].Formats["unheard-of"] = 1 }), replace, newer)
	})
}

// Every release must open every fixture. One is added for a new format, and none is ever changed.
func TestWhatEarlierReleasesStoredStillOpens(t *testing.T) {
	if *newFixture != "" {
		writeFixture(t, filepath.Join("testdata", *newFixture+".zip"))
	}
	fixtures, _ := filepath.Glob("testdata/*.zip")
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, fixture := range fixtures {
		files, home := unzip(t, fixture), t.TempDir()
		for name, content := range files {
			must(t, os.WriteFile(filepath.Join(home, name), content, 0o600))
		}
		token := string(files["token.txt"])
		t.Run(fixture+"/home", func(t *testing.T) {
			storetest.Exec(t, filepath.Join(home, "catalog.sqlite"), "UPDATE databases SET location = '"+filepath.Join(home, "works.sqlite")+"'")
			h := start(t, host.Options{Home: home})
			checkSample(t, h, "works", token)
			if !signsIn(t, h) || !h.Admits("works", string(files["app-token.txt"])) {
				t.Error("the password or the app's token no longer holds")
			}
		})
		t.Run(fixture+"/backup", func(t *testing.T) {
			h := start(t, host.Options{SecretKey: string(files["secret.key"])})
			restore(t, h, filepath.Join(home, "home.backup"), backup.RestoreOptions{Credentials: true})
			checkSample(t, h, "works", token)
		})
	}
}

func writeFixture(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Stat(path); err == nil {
		t.Fatalf("%s exists, and a fixture never changes", path)
	}
	h := start(t, host.Options{})
	h.Create("works")
	files := map[string][]byte{"token.txt": []byte(furnish(t, h)), "app-token.txt": []byte(h.ConnectApp("works", "Jane", "app", identity.ScopeRead))}
	paths := map[string]string{"home.backup": create(t, h, "")}
	h.Stop()
	must(t, h.Close())
	for _, name := range []string{"catalog.sqlite", "databases/works.sqlite", "secret.key"} {
		if paths[filepath.Base(name)] = filepath.Join(h.Home, name); strings.HasSuffix(name, ".sqlite") {
			storetest.Exec(t, filepath.Join(h.Home, name), "PRAGMA wal_checkpoint(TRUNCATE)")
		}
	}
	for name, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		files[name] = content
	}
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, zipped(t, files), 0o600))
}
