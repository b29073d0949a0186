package registry_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/host/sandbox/sandboxtest"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

func TestNoCallFailsWhileAPluginIsShippedAndTakenBack(t *testing.T) {
	serving := hosttest.New(t)
	// The platform team works in another process, which shares only the catalog.
	team := hosttest.Start(t, host.Options{Home: serving.Home}, server.HTTPOptions{})
	version := func(n int) []byte {
		return fmt.Appendf(nil, `cellarer.plugin({name: "billing", version: "%d", capabilities: {"data:read": ["invoice"]}});
			cellarer.tool({name: "report", description: "Counts."}, () => ({version: %[1]d, n: cellarer.call("search_entities", {type: "invoice"}).count}));`, n)
	}
	team.Install("", "billing.js", version(1))
	var clients []*hosttest.Client
	for _, database := range []string{"one", "two", "three"} {
		serving.Attach(database, storetest.SQLite.New(t, sales), false)
		clients = append(clients, serving.Client(database, identity.Administrator))
	}
	serves := func(n int) {
		t.Helper()
		for _, client := range clients {
			if got, want := client.Call("report", ""), fmt.Sprintf(`{"version":%d,"n":1}`, n); got != want {
				t.Errorf("got %s; want %s", got, want)
			}
		}
	}

	loading, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	for i := range 2 * len(clients) {
		load.Go(func() {
			for loading.Err() == nil {
				result, err := clients[i/2].Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "report"})
				if err != nil || result.IsError {
					t.Errorf("a call failed: %v, %v", result, err)
					return
				}
			}
		})
	}
	for n := 2; n <= 4; n++ {
		serves(1)
		team.Install("", "billing.js", version(n))
		serves(n)
		if _, err := team.Registry.Install(t.Context(), operator, registry.Install{File: registry.File{Name: "billing.wasm", Content: []byte("broken")}}); err == nil {
			t.Error("a broken module was installed")
		}
		serves(n)
		must(team.Registry.Rollback(t.Context(), operator, billing))(t)
	}
	serves(1)
}

func TestListingAndManagingLoadNoPlugin(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.install("", script("billing", "1", "", "report"))
	f.install("", script("billing", "2", "", "report"))
	loads := 0
	f.Sandbox = sandbox.New(sandbox.Options{CacheDir: sandboxtest.CacheDir(t), JavaScript: func(context.Context) ([]byte, error) {
		loads++
		return nil, errors.New("no interpreter")
	}})
	t.Cleanup(func() { f.Sandbox.Close() })
	f.Registry = must(registry.Open(t.Context(), f.Options))(t)
	must(f.Inspect(t.Context(), billing))(t)
	must(f.Rollback(t.Context(), operator, billing))(t)
	if tools := f.customTools(f.caller("shop", readWrite)); tools != "report" || loads != 0 {
		t.Errorf("%q is listed after %d loads", tools, loads)
	}
	if f.answer("shop", "report", ""); loads != 1 {
		t.Errorf("a call made %d loads", loads)
	}
}

// BenchmarkStart opens a host and makes its first call, with no plugins and
// with 200. heap-MB is what the open host then holds.
func BenchmarkStart(b *testing.B) {
	for _, count := range []int{0, 200} {
		b.Run(fmt.Sprint(count, "-plugins"), func(b *testing.B) {
			h := hosttest.New(b)
			h.Attach("shop", storetest.SQLite.New(b, sales), false)
			for i := range count {
				name := fmt.Sprint("plugin", i)
				file := script(name, "1", mayHold, name+"_a", name+"_b", name+"_c")
				h.Install("", file.Name, append(file.Content, "\n// "+strings.Repeat("x", 100<<10)...))
			}
			h.Check(h.Close())
			start := func() *host.Host {
				opened := must(host.Open(b.Context(), h.Options))(b)
				must(opened.Server.Call(b.Context(), "shop", identity.Administrator, "list_entity_types", nil))(b)
				return opened
			}
			for b.Loop() {
				h.Check(start().Close())
			}
			before := liveHeap()
			opened := start()
			b.ReportMetric(liveHeap()-before, "heap-MB")
			h.Check(opened.Close())
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only queues what has finalizers, and what pools hold
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}
