package sandbox_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"cellarer/host/sandbox"
	"cellarer/host/sandbox/internal/wasmtest"
	"cellarer/sdk/abi"
)

func TestAFileThatCannotRunIsRefusedWithTheCause(t *testing.T) {
	result := wasmtest.Const(abi.HandleInput)
	changed := func(change func(*wasmtest.Module)) []byte {
		module := tiny(result)
		change(&module)
		return module.Bytes()
	}
	endless := tiny(result, wasmtest.Function{Name: "_initialize", Code: "\x03\x40\x0c\x00\x0b"})
	_, err := newSandbox(t, sandbox.Limits{Time: soon}).Module(source(endless.Bytes())).Manifest(t.Context())
	wantError(t, err, abi.CodeInvalid, "cannot start: the call did not finish")
	box := newSandbox(t, sandbox.Limits{})
	for words, file := range map[string][]byte{
		"does not begin as a WebAssembly module": []byte("SQLite format 3"),
		"cut short":                              forwarding()[:40],
		"has no manifest":                        wasmtest.Module{}.Bytes(),
		"cannot use i64":                         tiny("\x42\x00").Bytes(),
		`imports "create" from "env"`:            changed(func(m *wasmtest.Module) { m.Functions[0].From = "env" }),
		`imports "open" from "cellarer"`:         changed(func(m *wasmtest.Module) { m.Functions[0].Name = "open" }),
		"wrong parameters":                       changed(func(m *wasmtest.Module) { m.Functions[0].Name = "size" }),
		"manifest is wrong":                      changed(func(m *wasmtest.Module) { m.Data = "{" }),
		"cannot start: the plugin crashed":       changed(func(m *wasmtest.Module) { m.Functions[2].Code = "\x00" }),
		"the gate is closed":                     changed(func(m *wasmtest.Module) { m.Functions[2].Code = result + result + result + callGate }),
	} {
		_, err := box.Module(source(file)).Manifest(t.Context())
		wantError(t, err, abi.CodeInvalid, words)
	}
	for words, file := range map[string][]byte{
		"larger than 64 MiB": make([]byte, sandbox.MaxModuleBytes+1),
		"256 MiB of memory": changed(func(m *wasmtest.Module) {
			m.Sections = map[byte]string{5: wasmtest.Vector("\x00" + wasmtest.Uint(60000))}
		}),
	} {
		_, err := box.Module(source(file)).Manifest(t.Context())
		wantError(t, err, abi.CodeLimit, words)
	}
	wantEqual(t, box.Loaded(), 0)
}

// runWithCache runs a module in a sandbox of its own, and returns what the
// cache's files then are.
func runWithCache(t *testing.T, dir string, wasm []byte) map[string]fs.FileInfo {
	t.Helper()
	box := sandbox.New(sandbox.Options{CacheDir: dir})
	defer box.Close()
	wantJSON(t, box.Module(source(wasm)), request("run", `{"a":1}`), `{"a":1}`)
	files := map[string]fs.FileInfo{}
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files[path] = info
		}
		return err
	}))
	return files
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheCacheIsReusedAndMended(t *testing.T) {
	dir := t.TempDir()
	files := runWithCache(t, dir, forwarding())
	wantEqual(t, len(files), 3)
	past := time.Unix(1e9, 0)
	for path := range files {
		check(t, os.Chtimes(path, past, past))
	}
	for path, info := range runWithCache(t, dir, forwarding()) {
		if !info.ModTime().Equal(past) {
			t.Errorf("%s was written again", path)
		}
	}
	for path, info := range files {
		check(t, os.Truncate(path, info.Size()/2))
		wantEqual(t, runWithCache(t, dir, forwarding())[path].Size(), info.Size())
	}
}

func TestNoDamagedByteOfTheCacheIsUsed(t *testing.T) {
	dir := t.TempDir()
	for path := range runWithCache(t, dir, forwarding()) {
		whole, err := os.ReadFile(path)
		check(t, err)
		// A compiled file begins with the places of its functions.
		for at := 0; at < min(len(whole), 64); at += 4 {
			damaged := slices.Clone(whole)
			damaged[at] ^= 0x10
			check(t, os.WriteFile(path, damaged, 0o600))
			runWithCache(t, dir, forwarding())
			if now, err := os.ReadFile(path); err != nil || slices.Equal(now, damaged) {
				t.Fatalf("%s was kept with byte %d damaged: %v", path, at, err)
			}
		}
	}
}

func TestTheCacheForgetsWhatIsNotUsed(t *testing.T) {
	dir := t.TempDir()
	runWithCache(t, dir, forwarding())
	entries, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	check(t, err)
	check(t, os.Chtimes(entries[0], time.Unix(1e9, 0), time.Unix(1e9, 0)))
	wantEqual(t, len(runWithCache(t, dir, tiny(wasmtest.Const(abi.HandleInput)).Bytes())), 3)
}

func TestModulesRunWhereNoCacheCanBeWritten(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	wantEqual(t, len(runWithCache(t, file, forwarding())), 1)
}
