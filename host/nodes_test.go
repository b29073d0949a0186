package host_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/vault"
	"cellarer/host/web/webtest"
)

const items = "CREATE TABLE item (id integer PRIMARY KEY, name text); INSERT INTO item VALUES (1, 'plum')"

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %s in %s", want, got)
	}
}

// together runs each step on all nodes at once, and the next when all have ended.
func together(t *testing.T, nodes int, steps ...func(node int) error) {
	t.Helper()
	for _, step := range steps {
		var all sync.WaitGroup
		for node := range nodes {
			all.Go(func() {
				if err := step(node); err != nil {
					t.Errorf("node %d: %v", node, err)
				}
			})
		}
		if all.Wait(); t.Failed() {
			t.FailNow()
		}
	}
}

func TestNodesStartTogetherOnANewCatalogAndSource(t *testing.T) {
	t.Parallel()
	ctx, catalog, source := t.Context(), storetest.Postgres.New(t), storetest.Postgres.New(t, items)
	var nodes [4]*host.Host
	var tokens atomic.Int32
	together(t, len(nodes), func(i int) (err error) {
		if nodes[i], err = host.Open(ctx, host.Options{Home: t.TempDir(), CatalogURL: catalog}); err == nil {
			t.Cleanup(func() { _ = nodes[i].Close() })
		}
		return err
	}, func(i int) error {
		adopted, err := nodes[i].Adopt(ctx, []string{source})
		if err == nil && adopted[0].Token != "" {
			tokens.Add(1)
		}
		return err
	}, func(i int) error { // each makes the source's state tables
		return nodes[i].Databases.Attach(ctx, identity.Operator, fmt.Sprint("shop", i), source, true)
	})
	if databases, err := store.Databases(ctx, nodes[0].Catalog.DB); err != nil || len(databases) != 1+len(nodes) || tokens.Load() != 1 {
		t.Errorf("%d databases and %d first tokens; %v", len(databases), tokens.Load(), err)
	}
	var keys, versions int
	err := nodes[0].Catalog.DB.QueryRowContext(ctx, "SELECT (SELECT count(*) FROM seal_key), count(*) FROM catalog_version").Scan(&keys, &versions)
	if err != nil || keys != 1 || versions != 1 {
		t.Errorf("%d sealing keys and %d versions; %v", keys, versions, err)
	}
}

// twoNodes have empty homes and one catalog. The third is the first as it is seen
// through a load balancer, which gives each request to the node that did not get the last.
func twoNodes(t *testing.T) (one, other, balanced *hosttest.Host) {
	t.Helper()
	var turn atomic.Int32
	var targets [2]*url.URL
	pool := &http.Transport{}
	balancer := httptest.NewUnstartedServer(&httputil.ReverseProxy{Transport: pool, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(targets[turn.Add(1)%2])
		r.Out.Host = r.In.Host
	}})
	options, public := host.Options{CatalogURL: storetest.Postgres.New(t)}, server.HTTPOptions{PublicURL: "http://" + balancer.Listener.Addr().String()}
	one, other = hosttest.Start(t, options, public), hosttest.Start(t, options, public)
	for i, node := range []*hosttest.Host{one, other} {
		targets[i] = &url.URL{Scheme: "http", Host: strings.TrimPrefix(node.URL, "http://")}
	}
	balancer.Start()
	t.Cleanup(func() { balancer.Close(); pool.CloseIdleConnections() })
	front := *one
	front.URL = balancer.URL
	return one, other, &front
}

const confirmingPlugin = `cellarer.plugin({name: "notes", version: "1.0.0", capabilities: {kv: []}});
cellarer.tool({name: "recall", description: "Gives the note.", read_only: true}, () => ({note: cellarer.kv.get("note")}));
cellarer.tool({name: "remember", description: "Stores a note, once it is confirmed."}, () => {
  if (!cellarer.answers.state) {
    return cellarer.needInput({sure: {method: "elicitation/create", params: {message: "Sure?", requestedSchema: {type: "object", properties: {}}}}}, "sand it");
  }
  cellarer.kv.set("note", cellarer.answers.state);
  return {};
});`

func TestNoStepNeedsTheNodeThatTookTheOneBefore(t *testing.T) {
	t.Parallel()
	one, other, balanced := twoNodes(t)
	const password, callback = "correct horse battery", "http://127.0.0.1/callback"
	one.Attach("shop", storetest.Postgres.New(t, items), true)
	one.Check(one.Identity.AddMember(t.Context(), identity.Operator, identity.Member{Database: "shop", Name: "jane", Admin: true}, new(password)))
	one.Install("shop", "notes.js", []byte(confirmingPlugin))

	jane, verifier := webtest.Visit(t, balanced, ""), oauth2.GenerateVerifier()
	jane.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	app := jane.Send(http.MethodPost, "/register", "application/json", strings.NewReader(`{"token_endpoint_auth_method": "none", "redirect_uris": ["`+callback+`"]}`)).
		Want(http.StatusCreated).Find(`"client_id":"(\w+)"`)
	jane.Post("/signin", url.Values{"user": {"jane"}, "password": {password}}).Want(http.StatusSeeOther)
	authorize := "/authorize?" + url.Values{
		"client_id": {app}, "redirect_uri": {callback}, "response_type": {"code"}, "scope": {"read write"}, "resource": {balanced.URL + "/shop"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}.Encode()
	jane.Get(authorize).Want(http.StatusOK, "jane")
	back, err := url.Parse(jane.Post(authorize, url.Values{"decision": {"allow"}, "user": {"jane"}, "database": {"shop"}, "scope": {"read", "write"}}).
		Want(http.StatusSeeOther).Header.Get("Location"))
	one.Check(err)
	redeem := url.Values{"grant_type": {"authorization_code"}, "client_id": {app}, "code": {back.Query().Get("code")}, "code_verifier": {verifier}, "redirect_uri": {callback}}
	token := jane.Post("/token", redeem).Want(http.StatusOK).Find(`"access_token":"(\w+)"`)

	client := hosttest.Dial(t, balanced.Transport("shop", token), "", &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	})
	client.Call("remember", "")
	for range 2 {
		wantText(t, client.Call("recall", ""), "sand it")
	}
	client.Call("write_model", `{"create": [{"kind": "property", "set": {"entity_type": "item", "name": "price", "type": "integer"}}]}`)
	client.Call("write_entities", `{"changes": [{"op": "update", "type": "item", "id": 1, "values": {"price": 7}}]}`)
	wantText(t, client.Call("get_entity", `{"type": "item", "id": 1}`), `"price":7`)

	// A code that comes again, to whichever node, ends what it gave on both.
	if jane.Post("/token", redeem).Want(http.StatusBadRequest); one.Admits("shop", token) || other.Admits("shop", token) {
		t.Error("the app is still connected")
	}
}

func TestANodeSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	one, other, _ := twoNodes(t)
	const plum = `{"type": "item", "id": 1}`
	source, err := url.Parse(storetest.Postgres.New(t, items))
	one.Check(err)
	if _, has := source.User.Password(); !has {
		source.User = url.UserPassword(source.User.Username(), "unasked")
	}
	one.Attach("shop", source.String(), false)
	shop := other.Client("shop", identity.Administrator)
	wantText(t, shop.Fail("get_entity", plum).Error(), "give every node the same "+vault.KeyFile)
	key, err := os.ReadFile(filepath.Join(one.Home, vault.KeyFile))
	one.Check(err)
	one.Check(os.WriteFile(filepath.Join(other.Home, vault.KeyFile), key, 0o600))
	wantText(t, shop.Call("get_entity", plum), "plum")

	file := storetest.SQLite.New(t, items)
	one.Attach("local", file, false)
	one.Check(os.Remove(file)) // as it is for a node on another machine
	wantText(t, other.Client("local", identity.Administrator).Fail("get_entity", plum).Error(), "only the machine that has the file")
}

func TestARevocationHoldsAfterAFailoverHasLostChanges(t *testing.T) {
	t.Parallel()
	one, other, _ := twoNodes(t)
	one.Attach("shop", storetest.SQLite.New(t, items), false)
	token := one.Token("shop", identity.Administrator, identity.ScopeRead)
	replicated, err := one.Catalog.Version(t.Context())
	one.Check(err)
	one.Configure("shop", "seats=5")
	one.Configure("shop", "seats=0")
	if !other.Admits("shop", token) {
		t.Fatal("the token is refused")
	}
	storetest.Exec(t, one.CatalogURL, fmt.Sprint("UPDATE catalog_version SET version = ", replicated))
	one.Check(one.Identity.DeleteToken(t.Context(), identity.Operator, "shop", identity.Administrator))
	if other.Admits("shop", token) {
		t.Error("the token still holds")
	}
}
