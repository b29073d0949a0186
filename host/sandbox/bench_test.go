package sandbox_test

import (
	"context"
	"strings"
	"testing"

	"cellarer/host/sandbox"
	"cellarer/plugins"
)

// BenchmarkBuiltinCall is what the sandbox adds to a built-in tool: its gate
// answers at once.
func BenchmarkBuiltinCall(b *testing.B) {
	page := []byte(`{"entities":[],"padding":"` + strings.Repeat("x", 3000) + `"}`)
	r := request("search_entities", `{"type":"Invoice","filter":"Total > 10"}`)
	r.Gate = func(context.Context, string, []byte) ([]byte, error) { return page, nil }
	for _, memory := range []string{"fastest", "portable"} {
		b.Run(memory, func(b *testing.B) {
			box := newSandbox(b, sandbox.Limits{})
			if memory == "portable" {
				box.UsePortableMemory()
			}
			m := box.Module(sandbox.Source{Read: plugins.Builtin})
			wantJSON(b, m, r, string(page))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := m.Call(b.Context(), r); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkWarmStart loads the built-in tools from the cache.
func BenchmarkWarmStart(b *testing.B) {
	m := newSandbox(b, sandbox.Limits{}).Module(sandbox.Source{Read: plugins.Builtin})
	mustCall(b, m, request("list_entity_types", `{}`))
	b.ReportAllocs()
	for b.Loop() {
		m.Release()
		mustCall(b, m, request("list_entity_types", `{}`))
	}
}
