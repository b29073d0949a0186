package registry_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"cellarer/host/kv"
	"cellarer/host/outbound"
	"cellarer/host/registry"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const mayHold = `capabilities: {"data:read": ["*"]}`

var (
	billing       = registry.Target{Plugin: "billing"}
	billingInShop = registry.Target{Plugin: "billing", Database: "shop"}
	billingInCRM  = registry.Target{Plugin: "billing", Database: "crm"}
)

func TestShippingToOneDatabaseAndToAll(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		f, ctx := newFixture(t, engine), t.Context()
		f.install("", script("billing", "1", "", "report"))
		f.install("", script("billing", "1", "", "report"))
		f.install("shop", script("billing", "2", "", "report"))
		f.serves("report", "billing 2", "billing 1")
		f.install("", script("billing", "3", "", "report"))
		f.serves("report", "billing 2", "billing 3")
		if plugin := must(f.Inspect(ctx, billingInCRM))(t); plugin.Version != "3" || len(plugin.Earlier) != 1 || plugin.Earlier[0].Manifest.Version != "1" {
			t.Errorf("crm has %s after %v", plugin.Version, plugin.Earlier)
		}
		for database, want := range map[string]int{"": 3, "shop": 2, "crm": 2} {
			if got := must(f.List(ctx, database))(t); len(got) != want {
				t.Errorf("%q lists %d plugins; want %d", database, len(got), want)
			}
		}

		_, err := f.Rollback(ctx, operator, billingInCRM)
		wantError(t, err, abi.CodeInvalid, "installed for all databases")
		must(f.Rollback(ctx, operator, billingInShop))(t)
		f.serves("report", "billing 3", "billing 3")
		must(f.Rollback(ctx, operator, billing))(t)
		f.serves("report", "billing 1", "billing 1")
		_, err = f.Rollback(ctx, operator, billing)
		wantError(t, err, abi.CodeConflict, "no earlier version")

		f.check(f.Disable(ctx, operator, billing))
		f.check(f.Enable(ctx, operator, billingInShop))
		f.serves("report", "billing 1", "not_found")
		f.check(f.Disable(ctx, operator, billing))
		f.serves("report", "not_found", "not_found")
		f.check(f.Disable(ctx, operator, billingInShop))
		f.check(f.Enable(ctx, operator, billing))
		f.serves("report", "not_found", "billing 1")
	})
}

func TestGoingBackCannotBringAClash(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.install("", script("billing", "1", "", "report"))
	f.install("shop", script("billing", "2", "", "summary"))
	f.install("shop", script("other", "1", "", "report"))
	_, err := f.Rollback(t.Context(), operator, billingInShop)
	wantError(t, err, abi.CodeConflict, "also offered by the plugin `other`")
	_, err = f.Remove(t.Context(), operator, billingInShop)
	wantError(t, err, abi.CodeConflict, "also offered by the plugin `other`")
	f.serves("report", "other 1", "billing 1")
}

func TestSettings(t *testing.T) {
	f, ctx := newFixture(t, storetest.SQLite), t.Context()
	f.install("", script("billing", "1", `settings: [{name: "unit", required: true}]`, "report"))
	with := func(unit string) string { return `{"from":"billing 1","unit":"` + unit + `"}` }
	f.check(f.Set(ctx, operator, billingInShop, map[string]string{"unit": "CZK"}))
	f.serves("report", with("CZK"), "unavailable")
	f.check(f.Set(ctx, operator, billing, map[string]string{"unit": "EUR"}))
	f.serves("report", with("CZK"), with("EUR"))
	f.check(f.Set(ctx, operator, billingInShop, map[string]string{"unit": ""}))
	f.serves("report", with("EUR"), with("EUR"))
	wantError(t, f.Set(ctx, operator, billing, map[string]string{"units": "x"}), abi.CodeNotFound, "did you mean `unit`?")
	wantError(t, f.Set(ctx, operator, billing, map[string]string{"unit": "\xff"}), abi.CodeInvalid, "must be text")
	wantError(t, f.Set(ctx, operator, billing, map[string]string{"unit": fmt.Sprintf("%16385s", "x")}), abi.CodeInvalid, "at most 16384 bytes")
}

func TestRemovingLeavesNothingToInherit(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		f, ctx := newFixture(t, engine), t.Context()
		file := script("billing", "1", `settings: [{name: "unit"}], capabilities: {http: ["example.com"], secrets: ["key"]}`, "report")
		kept := func(target registry.Target) string {
			entry := must(f.kv.Get(ctx, kv.Space{Database: target.Database, Plugin: target.Plugin}, abi.KVKey{Key: "k"}))(t)
			secrets := must(f.Vault.Secrets(ctx, f.caller("", 0).CatalogVersion, target.Plugin, target.Database))(t)
			return fmt.Sprint(entry.Found, len(secrets), must(f.Inspect(ctx, target))(t).Settings)
		}
		for _, target := range []registry.Target{billingInShop, billingInCRM} {
			f.install(target.Database, file)
			f.check(f.Set(ctx, operator, target, map[string]string{"unit": "EUR"}))
			must(f.SetSecret(ctx, operator, target, outbound.Secret{Name: "key", Value: "opensesame"}))(t)
			must(f.kv.Set(ctx, kv.Space{Database: target.Database, Plugin: target.Plugin}, abi.KVSet{Key: "k", Value: []byte("1")}))(t)
		}
		_, err := f.Remove(ctx, operator, billing)
		wantError(t, err, abi.CodeNotFound, "--db: crm, shop")
		must(f.Remove(ctx, operator, billingInShop))(t)
		f.install("shop", file)
		const nothing, everything = "false 0 map[unit:]", "true 1 map[unit:EUR]"
		if shop, crm := kept(billingInShop), kept(billingInCRM); shop != nothing || crm != everything {
			t.Errorf("shop has %s, and crm %s", shop, crm)
		}

		f.alter("DELETE FROM databases WHERE name = 'crm'")
		f.alter("UPDATE databases SET name = 'crm' WHERE name = 'archive'")
		f.serves("report", `{"from":"billing 1","unit":""}`, "not_found")
		if f.install("crm", file); kept(billingInCRM) != nothing {
			t.Errorf("a new database of the same name has %s", kept(billingInCRM))
		}
	})
}

func TestAFileOutlastsItsInstallForAWhile(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		f, ctx := newFixture(t, engine), t.Context()
		f.install("", script("billing", "1", "", "report"))
		f.install("", script("billing", "2", "", "report"))
		late := f.caller("shop", readWrite)
		must(f.View(ctx, late))(t)
		must(f.Rollback(ctx, operator, billing))(t)
		if result, err := f.Call(ctx, late, "report", nil, registry.Exchange{}); string(result.JSON) != `{"from":"billing 2"}` {
			t.Errorf("a call that began before the rollback gets %s, %v", result.JSON, err)
		}
		f.clock = f.clock.Add(2 * time.Hour)
		f.check(f.Enable(ctx, operator, billing))
		if files := must(f.Catalog.DB.NewSelect().Table("plugin_files").Count(ctx))(t); files != 1 {
			t.Errorf("%d files are kept", files)
		}
		f.serves("report", "billing 1", "billing 1")
	})
}

func TestACallEndsOnTheVersionThatItBeganWith(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.install("", script("billing", "1", mayHold, "report"))
	answer := make(chan string)
	go func() { answer <- f.answer("shop", "report", `{"hold":true}`) }()
	<-f.held
	f.install("", script("billing", "2", mayHold, "report"))
	f.serves("report", "billing 2", "billing 2")
	must(f.Remove(t.Context(), operator, billing))(t)
	f.serves("report", "not_found", "not_found")
	close(f.resume)
	if got := <-answer; got != `{"from":"billing 1"}` {
		t.Errorf("got %s", got)
	}
}

func TestAPluginThatSpinsStarvesNoOther(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.install("", script("billing", "1", "", "report"))
	f.install("", registry.File{Name: "hog.js", Content: []byte(`cellarer.plugin({name: "hog", version: "1", ` + mayHold + `});
		cellarer.tool({name: "spin", description: "Spins."}, () => { cellarer.call("hold"); for (;;); });`)})
	ctx, stop := context.WithCancel(t.Context())
	caller, slots := f.caller("shop", readWrite), 4
	var hogs sync.WaitGroup
	for range slots {
		hogs.Go(func() {
			if _, err := f.Call(ctx, caller, "spin", nil, registry.Exchange{}); ctx.Err() == nil {
				t.Errorf("the other plugin had to wait until this call ended with %v", err)
			}
		})
		<-f.held
	}
	close(f.resume)
	for range 10 {
		f.serves("report", "billing 1", "billing 1")
	}
	stop()
	hogs.Wait()
}
