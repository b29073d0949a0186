package rewrite_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"cellarer/host/sandbox/internal/wasmtest"
	"cellarer/host/sandbox/rewrite"
)

const i32, i64 = wasmtest.I32, wasmtest.I64

var number, vector = wasmtest.Const, wasmtest.Vector

// around returns a module whose export "run" has some code. Function 0 is an
// import that doubles; 1 is run; 2 has two results; the table holds 0 and 3.
func around(code string) wasmtest.Module {
	return wasmtest.Module{
		Functions: []wasmtest.Function{
			{From: "test", Name: "double", Params: i32, Results: i32},
			{Name: "run", Params: i32, Results: i32, Locals: i32 + i64, Code: code},
			{Results: i32 + i32, Code: number(9) + number(4) + "\x0f"},
			{Params: i32, Results: i32, Code: "\x20\x00" + number(1) + "\x6a"},
		},
		Data: "\x01\x02\x03\x04",
		Sections: map[byte]string{
			4: vector("\x70\x00\x02"),
			6: vector(i32 + "\x01" + number(5) + "\x0b"),
			9: vector("\x00" + number(0) + "\x0b" + vector("\x00", "\x03")),
		},
	}
}

func with(id byte, section string) []byte {
	module := around(number(0))
	module.Sections[id] = section
	return module.Bytes()
}

// programs maps code to what it gives for the argument 3.
var programs = map[string]uint32{
	"\x20\x00\x10\x00":                      6, // an imported function
	"\x20\x00\x10\x03":                      4, // a defined one
	"\x10\x02\x6b":                          5, // two results, by return
	"\x02\x02\x10\x02\x0b\x6b":              5, // a block with two results
	"\x20\x00" + number(0) + "\x11\x00\x00": 6, // through the table
	"\x20\x00" + number(1) + "\x11\x83\x80\x80\x80\x00\x80\x80\x00":                        4,          // with padded indices
	"\x02\x40\x02\x40" + number(7) + "\x0f\x0b\x0b" + number(8):                            7,          // return from within blocks
	number(7) + "\x20\x00\x0e\x01\x00\x00":                                                 7,          // br_table out of the function
	"\x03\x40\x23\x00\x20\x00\x6a\x24\x00\x20\x00\x41\x01\x6b\x22\x00\x0d\x00\x0b\x23\x00": 11,         // a loop over a global
	number(8) + number(0) + "\x20\x00\xfc\x0a\x00\x00" + number(8) + "\x28\x02\x00":        0x030201,   // memory.copy
	number(0) + number(9) + number(2) + "\xfc\x0b\x00" + number(0) + "\x28\x02\x00":        0x04030909, // memory.fill
	"\x20\x00\x40\x00\x3f\x00\x6a":                                                         5,          // memory.grow and memory.size
	"\x20\x00\xfd\x11" + number(2) + "\xfd\x11\xfd\xae\x01\xfd\x1b\x02":                    5,          // SIMD
	"\x44\x00\x00\x00\x00\x00\x00\x04\x40\xfc\x02":                                         2,          // a float, truncated
	"\xd2\x03\xd1\xd0\x70\xd1\x20\x00\x1c\x01\x7f\xfc\x10\x00\x6a":                         2,          // references and table.size
}

var errOutOfFuel = errors.New("out of fuel")

// outcome is all that a run leaves.
type outcome struct {
	results []uint64
	memory  []byte
}

// run calls the export "run" of a module, which may be refuelled once.
func run(tb testing.TB, wasm []byte) (outcome, error) {
	tb.Helper()
	ctx := tb.Context()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithMemoryLimitPages(8))
	defer runtime.Close(ctx)
	compiled, err := runtime.CompileModule(ctx, wasm)
	if err != nil {
		return outcome{}, err
	}
	offerImports(tb, runtime)
	module, err := runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithStartFunctions())
	if err != nil {
		return outcome{}, err
	}
	f, stack := module.ExportedFunction("run"), module.ExportedGlobal(rewrite.StackExport)
	if f == nil {
		return outcome{}, errors.New("nothing to run")
	}
	results, err := f.Call(ctx, 3)
	if err == nil && stack != nil && uint32(stack.Get()) != 16<<20 {
		tb.Fatalf("a call that returned left %d of the stack", stack.Get())
	}
	memory, _ := module.Memory().Read(0, module.Memory().Size())
	return outcome{results, slices.Clone(memory)}, err
}

func offerImports(tb testing.TB, runtime wazero.Runtime) {
	tb.Helper()
	refuelled := false
	yield := func() uint32 {
		if refuelled {
			panic(errOutOfFuel)
		}
		refuelled = true
		return rewrite.Fuel / 16
	}
	grow := func(_ context.Context, m api.Module, pages uint32) int32 {
		if before, ok := m.Memory().Grow(pages); ok {
			return int32(before)
		}
		return -1
	}
	_, hostErr := runtime.NewHostModuleBuilder(rewrite.HostModule).
		NewFunctionBuilder().WithFunc(yield).Export(rewrite.YieldImport).
		NewFunctionBuilder().WithFunc(grow).Export(rewrite.GrowImport).Instantiate(tb.Context())
	_, testErr := runtime.NewHostModuleBuilder("test").
		NewFunctionBuilder().WithFunc(func(n uint32) uint32 { return 2 * n }).Export("double").Instantiate(tb.Context())
	if err := errors.Join(hostErr, testErr); err != nil {
		tb.Fatal(err)
	}
}

func rewritten(t *testing.T, wasm []byte) []byte {
	t.Helper()
	out, err := rewrite.Module(wasm)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestARewrittenModuleComputesTheSame(t *testing.T) {
	for code, want := range programs {
		got, err := run(t, rewritten(t, around(code).Bytes()))
		if err != nil || uint32(got.results[0]) != want {
			t.Errorf("% x gives %v, %v; want %d", code, got.results, err, want)
		}
	}
}

func TestWorkCostsFuel(t *testing.T) {
	for name, code := range map[string]string{
		"a loop":          "\x03\x40\x0c\x00\x0b",
		"calls":           strings.Repeat("\x10\x02\x1a\x1a", 100_000),
		"filling memory":  strings.Repeat(number(0)+number(0)+number(1<<16)+"\xfc\x0b\x00", 40),
		"copying memory":  strings.Repeat(number(0)+number(0)+number(1<<16)+"\xfc\x0a\x00\x00", 40),
		"a length of 4 G": number(0) + number(0) + number(-1) + "\xfc\x0b\x00",
	} {
		if _, err := run(t, rewritten(t, around(code+number(0)).Bytes())); !errors.Is(err, errOutOfFuel) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestStackTracesKeepTheirNames(t *testing.T) {
	module := around("\x00")
	module.Sections[0] = wasmtest.Sized("name") + "\x01" + wasmtest.Sized(vector("\x01"+wasmtest.Sized("overdue")))
	if _, err := run(t, rewritten(t, module.Bytes())); err == nil || !strings.Contains(err.Error(), ".overdue(") {
		t.Errorf("got %v", err)
	}
}

// Caches hold rewritten modules by their Version, and would go on serving the
// output of an older rewrite.
func TestTheVersionChangesWithTheOutput(t *testing.T) {
	digest := crc32.NewIEEE()
	for _, code := range slices.Sorted(maps.Keys(programs)) {
		digest.Write(rewritten(t, around(code).Bytes()))
	}
	if got, want := fmt.Sprintf("%s %x", rewrite.Version, digest.Sum32()), "3 785369cd"; got != want {
		t.Errorf("got %q, want %q: raise the version, and note both here", got, want)
	}
}

func TestRefusals(t *testing.T) {
	code := func(code string) []byte { return around(code).Bytes() }
	for _, c := range []struct {
		name  string
		wasm  []byte
		words string
	}{
		{"table.set", code("\x26\x00"), "changes a table"},
		{"table.init", code("\xfc\x0c\x00\x00"), "changes a table"},
		{"table.copy", code("\xfc\x0e\x00\x00"), "changes a table"},
		{"table.grow", code("\xfc\x0f\x00"), "changes a table"},
		{"table.fill", code("\xfc\x11\x00"), "changes a table"},
		{"data.drop", code("\xfc\x09\x00"), "drops a segment"},
		{"elem.drop", code("\xfc\x0d\x00"), "drops a segment"},
		{"a tail call", code("\x12\x01"), "instruction 0x12"},
		{"an exception", code("\x06\x40"), "instruction 0x6"},
		{"an atomic", code("\xfe\x03\x00"), "instruction 0xfe"},
		{"relaxed SIMD", code("\xfd\x80\x02"), "instruction 0xfd"},
		{"setting the fuel", code(number(0) + "\x24\x01"), "global 1, which does not exist"},
		{"calling beyond the functions", code("\x10\x04"), "function 4"},
		{"an added type", code("\x11\x04\x00"), "type 4"},
		{"a branch past the stack's refund", code("\x0c\x01"), "label 1"},
		{"code after the end", code("\x0b\x01"), "stray bytes"},
		{"a block without an end", code("\x02\x40"), "no end"},
		{"a second memory", code("\x28\x42\x01\x00"), "alignment 66"},
		{"two memories", with(5, vector("\x00\x01", "\x00\x01")), "2 memories"},
		{"a shared memory", with(5, vector("\x03\x01\x01")), "shared"},
		{"a huge table", with(4, vector("\x70\x00"+wasmtest.Uint(1<<30))), "table entries"},
		{"a global reference", with(6, vector("\x70\x01\xd0\x70\x0b")), "no number"},
		{"an imported memory", with(2, vector("\x03env\x01m\x02\x00\x01")), "no function"},
		{"a reserved import", with(2, vector(wasmtest.Sized(rewrite.HostModule)+"\x01y\x00\x00")), "reserved"},
		{"a reserved export", with(7, vector(wasmtest.Sized(rewrite.StartExport)+"\x00\x01")), "reserved"},
		{"a passive element", with(9, vector("\x01\x00\x00")), "unsupported kind 1"},
		{"a tag section", with(13, vector()), "unknown kind 13"},
		{"a repeated section", append(code(number(0)), 5, 1, 0), "two sections"},
		{"missing bodies", with(10, vector()), "declares 3 functions and defines 0"},
		{"a false count", with(1, wasmtest.Uint(1<<30)), "cut short"},
		{"countless data segments", with(11, wasmtest.Uint(100_001)), "more than 100000 data segments"},
		{"countless locals", with(10, vector(wasmtest.Sized(vector(wasmtest.Uint(1<<30)+i32)+"\x0b"), "\x00", "\x00")), "too many locals"},
	} {
		if _, err := rewrite.Module(c.wasm); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.words)
		}
	}
}

// FuzzRewrite takes its bytes for a whole module, or for a function's code.
// Whatever is accepted must come to an end, and if it does so by itself, with
// the outcome of the original.
func FuzzRewrite(f *testing.F) {
	for code := range programs {
		f.Add([]byte(code), false)
		f.Add(around(code).Bytes(), true)
	}
	f.Fuzz(func(t *testing.T, wasm []byte, whole bool) {
		if !whole {
			wasm = around(string(wasm)).Bytes()
		}
		out, err := rewrite.Module(wasm)
		if err != nil {
			return
		}
		got, err := run(t, out)
		if err != nil || whole {
			return
		}
		want, err := run(t, wasm)
		if err == nil && (uint32(got.results[0]) != uint32(want.results[0]) || !slices.Equal(got.memory, want.memory)) {
			t.Fatalf("the rewritten module gives %v and the original %v, or their memories differ", got.results, want.results)
		}
	})
}
