package sandbox_test

import (
	"encoding/json"
	"strings"
	"testing"

	"cellarer/host/sandbox"
	"cellarer/host/sandbox/internal/wasmtest"
)

func TestNothingLastsFromOneCallToTheNext(t *testing.T) {
	onBothMemories(t, sandbox.Limits{}, func(t *testing.T, box *sandbox.Sandbox) {
		m := probe(t, box)
		t.Run("variables", func(t *testing.T) {
			for range 600 { // enough to give the written pages back once
				wantJSON(t, m, request("count", `{}`), `{"n":1}`)
			}
		})
		t.Run("a secret", func(t *testing.T) {
			search := string(mustCall(t, m, request("keep", `{"backwards":"emases nepo"}`)).JSON)
			nothing, found := strings.CutSuffix(search, `,"found":13}`)
			if !found {
				t.Fatalf("the call that holds 13 copies of the secret reports %s", search)
			}
			if m.Idle() != 1 {
				t.Fatal("the instance was thrown away, so its restoring is not tested")
			}
			wantJSON(t, m, request("find", search), nothing+"}")
		})
		t.Run("random numbers", func(t *testing.T) {
			seen := map[string]bool{}
			for range 20 {
				var drawn map[string]string
				if err := json.Unmarshal(mustCall(t, m, request("random", `{}`)).JSON, &drawn); err != nil || len(drawn) != 4 {
					t.Fatal(drawn, err)
				}
				for source, value := range drawn {
					if seen[value] {
						t.Fatalf("%s repeats %s", source, value)
					}
					seen[value] = true
				}
			}
		})
		t.Run("goroutines and the collector", func(t *testing.T) {
			for range 3 {
				wantJSON(t, m, request("goroutines", `{}`), `{"n":5}`)
				wantJSON(t, m, request("churn", `{"n":20}`), `{"n":20}`)
				wantJSON(t, m, request("count", `{}`), `{"n":1}`)
			}
		})
	})
}

func TestGlobalsAreRestoredToWhatStartLeft(t *testing.T) {
	const (
		get, set     = "\x23\x00", "\x24\x00"
		trapIfDiffer = "\x47\x04\x40\x00\x0b"
		add          = "\x6a"
	)
	increment := get + wasmtest.Const(1) + add + set
	module := tiny(get+wasmtest.Const(8)+trapIfDiffer+increment+wasmtest.Const(1), wasmtest.Function{Code: increment})
	module.Sections = map[byte]string{6: wasmtest.Vector(wasmtest.I32 + "\x01" + wasmtest.Const(7) + "\x0b"), 8: wasmtest.Uint(4)}
	onBothMemories(t, sandbox.Limits{}, func(t *testing.T, box *sandbox.Sandbox) {
		m := load(t, box, module.Bytes())
		for range 3 {
			wantJSON(t, m, request("run", `{}`), `{}`)
		}
	})
}

func TestGrowthIsUndone(t *testing.T) {
	const (
		size, grow   = "\x3f\x00", "\x40\x00"
		load32       = "\x28\x02\x00"
		store32      = "\x36\x02\x00"
		trapIfDiffer = "\x47\x04\x40\x00\x0b"
	)
	number := wasmtest.Const
	onBothMemories(t, sandbox.Limits{}, func(t *testing.T, box *sandbox.Sandbox) {
		// A little growth keeps the instance, and much does not.
		for pages, idle := range map[int32]int{2: 1, 1000: 0} {
			last := number(pages << 16)
			m := load(t, box, tiny(number(pages)+grow+number(1)+trapIfDiffer+size+number(pages+1)+trapIfDiffer+
				last+load32+number(0)+trapIfDiffer+last+number(7)+store32+number(1)).Bytes())
			for range 3 {
				wantJSON(t, m, request("run", `{}`), `{}`)
				wantEqual(t, m.Idle(), idle)
			}
		}
	})
}

func TestAModuleSeesNothingOfTheMachine(t *testing.T) {
	t.Setenv("CELLARER_SECRET", "x")
	wantJSON(t, probe(t, newSandbox(t, sandbox.Limits{})), request("world", `{}`),
		`{"arguments":0,"clock":true,"environment":[],"files":false,"input":false}`)
}
