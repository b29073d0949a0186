package hosttest

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/host/rights"
	"cellarer/host/sandbox/sandboxtest"
	"cellarer/host/server"
)

// Host is a host that serves on loopback until its test ends.
type Host struct {
	*host.Host

	// URL is the server's address, with no slash at its end.
	URL string
	// Stop ends the serving early, and returns when the calls in flight have ended.
	Stop func()

	tb testing.TB
}

// New starts a host with a new home and the default options.
func New(tb testing.TB) *Host {
	tb.Helper()
	return Start(tb, host.Options{}, server.HTTPOptions{})
}

// Start is New with options. Given another host's Home, it starts a second
// node that shares nothing with the first but the catalog.
func Start(tb testing.TB, opts host.Options, httpOpts server.HTTPOptions) *Host {
	tb.Helper()
	if opts.Home == "" {
		opts.Home = tb.TempDir()
	}
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.NewTextHandler(tb.Output(), nil))
	}
	// A call may be the first on this machine to need a module, and wait for it to be compiled.
	opts.CallTimeout = cmp.Or(opts.CallTimeout, 5*time.Minute)
	opts.ModuleCache = sandboxtest.CacheDir(tb)
	opened, err := host.Open(tb.Context(), opts)
	h := &Host{Host: opened, tb: tb}
	h.Check(err)
	tb.Cleanup(func() { h.Check(h.Close()) })
	h.serve(httpOpts)
	return h
}

func (h *Host) serve(opts server.HTTPOptions) {
	h.tb.Helper()
	web, err := h.HTTP(opts)
	h.Check(err)
	listener, err := new(net.ListenConfig).Listen(h.tb.Context(), "tcp", "127.0.0.1:0")
	h.Check(err)
	h.URL = "http://" + listener.Addr().String()
	// The test's own context ends before its clients are closed.
	ctx, stop := context.WithCancel(context.WithoutCancel(h.tb.Context()))
	stopped := make(chan error, 1)
	go func() { stopped <- web.Serve(ctx, listener) }()
	h.Stop = sync.OnceFunc(func() {
		stop()
		h.Check(<-stopped)
	})
	h.tb.Cleanup(h.Stop)
}

// Check fails the test if err is not nil.
func (h *Host) Check(err error) {
	h.tb.Helper()
	if err != nil {
		h.tb.Fatal(err)
	}
}

// Attach attaches a SQLite file or a PostgreSQL database.
func (h *Host) Attach(name, source string, writable bool) {
	h.tb.Helper()
	h.Check(h.Databases.Attach(h.tb.Context(), identity.Operator, name, source, writable))
}

// Create makes an empty SQLite database.
func (h *Host) Create(name string) {
	h.tb.Helper()
	h.Check(h.Databases.Create(h.tb.Context(), identity.Operator, name, ""))
}

// Configure applies settings as `cellarer db set` takes them.
func (h *Host) Configure(database string, settings ...string) {
	h.tb.Helper()
	h.Check(h.Identity.Configure(h.tb.Context(), identity.Operator, database, settings...))
}

// AddMember adds a member.
func (h *Host) AddMember(member identity.Member) {
	h.tb.Helper()
	h.Check(h.Identity.AddMember(h.tb.Context(), identity.Operator, member, nil))
}

// Grant gives a right.
func (h *Host) Grant(database string, grant rights.Grant) {
	h.tb.Helper()
	editor, err := h.Databases.Editor(h.tb.Context(), h.Identity, identity.Operator, database)
	h.Check(err)
	h.Check(editor.Grant(h.tb.Context(), grant))
}

// Token makes a member's token, which ends any earlier one.
func (h *Host) Token(database, user string, scopes identity.Scopes) string {
	h.tb.Helper()
	token, err := h.Identity.CreateToken(h.tb.Context(), identity.Operator, database, user, scopes)
	h.Check(err)
	return token.Secret
}

// Install installs a .wasm or .js file for a database, or with none named for
// all, and approves what it asks for.
func (h *Host) Install(database, fileName string, content []byte) {
	h.tb.Helper()
	_, err := h.Registry.Install(h.tb.Context(), identity.Operator, registry.Install{
		File: registry.File{Name: fileName, Content: content}, Database: database, Approve: func(*registry.Plan) bool { return true },
	})
	h.Check(err)
}

// ConnectApp does what a member's consent to an app ends in, and returns the app's access token.
func (h *Host) ConnectApp(database, user, app string, scopes identity.Scopes) string {
	h.tb.Helper()
	code, err := h.Identity.Connect(h.tb.Context(), identity.Connection{
		Database: database, User: user, ClientID: app, ClientName: app, RedirectURI: "https://app.example.com/callback", Scopes: scopes,
	}, identity.Visitor{})
	h.Check(err)
	issued, err := h.Identity.Redeem(h.tb.Context(), code, func(c identity.Connection) (identity.Scopes, error) { return c.Scopes, nil })
	h.Check(err)
	return issued.Access
}

// Admits reports whether a token opens a database's MCP endpoint.
func (h *Host) Admits(database, token string) bool {
	_, err := h.Admission.Recheck(h.tb.Context(), identity.Request{Database: database, Credential: identity.Bearer(token)})
	return err == nil
}
