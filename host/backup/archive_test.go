package backup_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/store/storetest"
)

const manifestName = "cellarer-backup.json"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unzip(t *testing.T, path string) map[string][]byte {
	t.Helper()
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	files := map[string][]byte{}
	for _, file := range archive.File {
		in, err := file.Open()
		must(t, err)
		files[file.Name], err = io.ReadAll(in)
		must(t, err)
	}
	return files
}

func zipped(t *testing.T, files map[string][]byte) []byte {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		out, err := archive.Create(name)
		must(t, err)
		_, err = out.Write(files[name])
		must(t, err)
	}
	must(t, archive.Close())
	return content.Bytes()
}

func save(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// rewrite returns a changed copy of a backup, with the checksums of its new content.
func rewrite(t *testing.T, path string, change func(*backup.Manifest, map[string][]byte)) string {
	t.Helper()
	files, manifest := unzip(t, path), new(backup.Manifest)
	must(t, json.Unmarshal(files[manifestName], manifest))
	change(manifest, files)
	for _, entry := range []*backup.Entry{&manifest.Catalog, manifest.Databases[0].Data} {
		sum := sha256.Sum256(files[entry.Name])
		entry.Size, entry.SHA256 = int64(len(files[entry.Name])), hex.EncodeToString(sum[:])
	}
	var err error
	files[manifestName], err = json.Marshal(manifest)
	must(t, err)
	return save(t, zipped(t, files))
}

func TestADamagedBackupChangesNothing(t *testing.T) {
	h := start(t, host.Options{})
	source := storetest.SQLite.New(t, "CREATE TABLE t (n)")
	h.Attach("crm", source, true)
	path := create(t, h, "crm")
	storetest.Exec(t, source, "INSERT INTO t VALUES (1)")
	before, err := h.Catalog.Version(t.Context())
	must(t, err)
	content, err := os.ReadFile(path)
	must(t, err)
	replace := backup.RestoreOptions{Database: "crm", Replace: true}

	refuse(t, h, path+".absent", replace, "cannot read")
	refuse(t, h, source, replace, "not a Cellarer backup")
	refuse(t, h, save(t, zipped(t, map[string][]byte{"a.txt": nil})), replace, "not a Cellarer backup")
	for _, size := range []int{0, 10, len(content) / 2, len(content) - 1} {
		refuse(t, h, save(t, content[:size]), replace, "cut short")
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	must(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range archive.File {
		begin, err := file.DataOffset()
		must(t, err)
		for tried := 0; tried < 4; {
			flipped := slices.Clone(content)
			flipped[begin+random.Int64N(int64(file.CompressedSize64)-8)] ^= 0xff
			damaged, err := zip.NewReader(bytes.NewReader(flipped), int64(len(flipped)))
			must(t, err)
			// Some changes do no harm: one run of zeros may be copied from another.
			if _, err := fs.ReadFile(damaged, file.Name); err != nil {
				refuse(t, h, save(t, flipped), replace, "damaged")
				tried++
			}
		}
	}
	files := unzip(t, path)
	files["databases/crm.sqlite"][5000] ^= 1
	refuse(t, h, save(t, zipped(t, files)), replace, "checksum")
	delete(files, "databases/crm.sqlite")
	refuse(t, h, save(t, zipped(t, files)), replace, "damaged")
	refuse(t, h, rewrite(t, path, func(_ *backup.Manifest, files map[string][]byte) { clear(files["databases/crm.sqlite"][4096:]) }), replace, "damaged")

	if after, err := h.Catalog.Version(t.Context()); err != nil || after != before || ask(t, source, "SELECT count(*) FROM t") != "1" {
		t.Errorf("something has changed: %v", err)
	}
}
