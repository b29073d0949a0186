package sandbox_test

import (
	"encoding/json"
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
			if found := string(mustCall(t, m, request("keep", `{"text":"open sesame"}`)).JSON); found == `{"n":0}` {
				t.Fatal("the search does not find the secret even in the call that holds it")
			}
			if m.Idle() != 1 {
				t.Fatal("the instance was thrown away, so its restoring is not tested")
			}
			wantJSON(t, m, request("find", `{"text":"emases nepo"}`), `{"n":0}`)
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

func TestAModuleSeesNothingOfTheMachine(t *testing.T) {
	t.Setenv("CELLARER_SECRET", "x")
	wantJSON(t, probe(t, newSandbox(t, sandbox.Limits{})), request("world", `{}`),
		`{"arguments":0,"clock":true,"environment":[],"files":false,"input":false}`)
}
