package registry_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/kv"
	"cellarer/host/pluginlog"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/host/sandbox/sandboxtest"
	"cellarer/host/signing"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/vault"
	"cellarer/plugins"
	"cellarer/sdk/abi"
)

const readWrite = identity.ScopeRead | identity.ScopeWrite

var operator = audit.Actor{User: "operator"}

// fixture is a registry over a catalog that has the databases shop and crm, and
// archive, which is not writable. No data lies behind them.
type fixture struct {
	*registry.Registry
	registry.Options

	t     *testing.T
	trust *signing.Trust
	kv    *kv.Store
	clock time.Time
	// The gate's operation `hold` sends on held, and then waits for resume.
	held, resume chan struct{}
}

func newFixture(t *testing.T, engine storetest.Engine) *fixture {
	t.Helper()
	ctx := t.Context()
	f := &fixture{t: t, clock: time.Unix(1e9, 0), held: make(chan struct{}), resume: make(chan struct{})}
	f.Options = registry.Options{Catalog: engine.Catalog(t), Builtin: plugins.Builtin, Now: func() time.Time { return f.clock }}
	f.Sandbox = sandbox.New(sandbox.Options{CacheDir: sandboxtest.CacheDir(t), JavaScript: plugins.JavaScript, Limits: sandbox.Limits{Calls: 4}})
	t.Cleanup(f.Sandbox.Close)
	f.Gate = gate.New(gate.Operation{Name: "hold", Needs: abi.DataRead, Run: func(context.Context, *gate.Call, []byte) ([]byte, error) {
		f.held <- struct{}{}
		<-f.resume
		return []byte("{}"), nil
	}})
	log := must(audit.Open(ctx, f.Catalog, slog.Default(), time.Now))(t)
	f.Log = must(pluginlog.Open(ctx, f.Catalog, slog.Default(), time.Now))(t)
	t.Cleanup(func() { f.check(errors.Join(log.Close(), f.Log.Close())) })
	f.trust = must(signing.OpenTrust(ctx, f.Catalog, time.Now))(t)
	f.kv = must(kv.Open(ctx, f.Catalog, kv.DefaultQuota, time.Now))(t)
	f.Vault = must(vault.Open(ctx, f.Catalog, vault.Key{Home: t.TempDir()}))(t)
	f.Registry = must(registry.Open(ctx, f.Options))(t)
	must(f.Catalog.DB.NewInsert().Model(&[]store.Database{{Name: "shop", Writable: true}, {Name: "crm", Writable: true}, {Name: "archive"}}).Exec(ctx))(t)
	return f
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// alter changes the catalog behind the registry's back.
func (f *fixture) alter(statement string) {
	f.t.Helper()
	f.check(f.Catalog.Change(f.t.Context(), func(ctx context.Context, tx bun.Tx) error {
		_, err := tx.ExecContext(ctx, statement)
		return err
	}))
}

func (f *fixture) caller(database string, scopes identity.Scopes) *identity.Caller {
	return &identity.Caller{Database: database, User: "jane", Scopes: scopes, CatalogVersion: must(f.Catalog.Version(f.t.Context()))(f.t)}
}

// script returns a plugin whose tools answer with its name and version. extra
// is more of its manifest.
func script(name, version, extra string, tools ...string) registry.File {
	source := fmt.Sprintf("cellarer.plugin({name: %q, version: %q, %s});\n", name, version, extra)
	for _, tool := range tools {
		source += fmt.Sprintf(`cellarer.tool({name: %q, description: "A tool.", input: {type: "object", properties: {hold: {type: "boolean"}}}}, (args) => {
			if (args.hold) cellarer.call("hold");
			return {from: "%s %s", ...cellarer.settings};
		});`, tool, name, version)
	}
	return registry.File{Name: name + ".js", Content: []byte(source)}
}

func approve(*registry.Plan) bool { return true }

func (f *fixture) try(database string, file registry.File) error {
	_, err := f.Install(f.t.Context(), operator, registry.Install{File: file, Database: database, Approve: approve})
	return err
}

func (f *fixture) install(database string, file registry.File) {
	f.t.Helper()
	f.check(f.try(database, file))
}

// answer returns a tool's result, or its error's code.
func (f *fixture) answer(database, tool, args string) string {
	result, err := f.Call(f.t.Context(), f.caller(database, readWrite), tool, []byte(args), registry.Exchange{})
	if err != nil {
		return string(codeOf(err))
	}
	return string(result.JSON)
}

// serves checks what answers a tool in shop and in crm: a plugin and its
// version, or an error's code.
func (f *fixture) serves(tool, inShop, inCRM string) {
	f.t.Helper()
	for database, want := range map[string]string{"shop": inShop, "crm": inCRM} {
		if got := f.answer(database, tool, ""); got != want && got != `{"from":"`+want+`"}` {
			f.t.Errorf("%s in %s gives %s; want %s", tool, database, got, want)
		}
	}
}

func (f *fixture) customTools(caller *identity.Caller) string {
	var names []string
	for _, tool := range must(f.View(f.t.Context(), caller))(f.t).Tools {
		if !tool.Builtin {
			names = append(names, tool.Name)
		}
	}
	if !slices.IsSorted(names) {
		f.t.Errorf("%v is not sorted", names)
	}
	return strings.Join(names, " ")
}

func codeOf(err error) abi.Code {
	if failure, ok := errors.AsType[*abi.Error](err); ok {
		return failure.Code
	}
	return abi.Code(fmt.Sprint(err))
}

func wantError(t *testing.T, err error, code abi.Code, text string) {
	t.Helper()
	if codeOf(err) != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %s: %v; want %s: %s", codeOf(err), err, code, text)
	}
}
