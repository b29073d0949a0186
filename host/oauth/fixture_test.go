package oauth_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/outbound"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

func TestMain(m *testing.M) { webtest.Main(m) }

const (
	password = "correct horse battery"
	callback = "https://app.example/callback"
	schema   = `CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO item VALUES (1, 'plum'), (2, 'quince')`
)

// world serves the databases shop and crm. Jane belongs to both, and may read
// and create the shop's items. The public may read the plum.
type world struct {
	*hosttest.Host

	t       *testing.T
	elapsed *atomic.Int64
}

func newWorld(t *testing.T) *world {
	t.Helper()
	return startWorld(t, host.Options{}, server.HTTPOptions{})
}

func startWorld(t *testing.T, opts host.Options, httpOpts server.HTTPOptions) *world {
	t.Helper()
	w := &world{t: t, elapsed: new(atomic.Int64)}
	opts.Now = func() time.Time { return time.Now().Add(time.Duration(w.elapsed.Load())) }
	if opts.Network.Dial == nil {
		errOffline := errors.New("this test has no network")
		opts.Network = outbound.Network{
			Resolve: func(context.Context, string) ([]netip.Addr, error) { return nil, errOffline },
			Dial:    func(context.Context, netip.AddrPort) (net.Conn, error) { return nil, errOffline },
		}
	}
	w.Host = hosttest.Start(t, opts, httpOpts)
	for _, database := range []string{"shop", "crm"} {
		w.Attach(database, storetest.SQLite.New(t, schema), true)
		w.AddMember(identity.Member{Database: database, Name: "jane"})
	}
	w.Grant("shop", rights.Grant{Type: "item", To: "jane", Can: rights.Read | rights.Create})
	w.Grant("shop", rights.Grant{Type: "item", To: identity.Public, Can: rights.Read, Where: "name = 'plum'"})
	return w
}

func (w *world) wait(d time.Duration) { w.elapsed.Add(int64(d)) }

func (w *world) setPassword(text string) {
	w.t.Helper()
	w.Check(w.Identity.ChangeMember(w.t.Context(), identity.Operator, "shop", "jane", identity.MemberChange{Password: &text}))
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// send takes headers as pairs of a name and a value.
func (w *world) send(method, path, body string, headers ...string) response {
	w.t.Helper()
	req, err := http.NewRequestWithContext(w.t.Context(), method, w.URL+path, strings.NewReader(body))
	w.Check(err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host, req.Close = req.Header.Get("Host"), true
	resp, err := http.DefaultClient.Do(req)
	w.Check(err)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	w.Check(err)
	return response{w.t, resp.StatusCode, resp.Header, string(content)}
}

func (r response) want(status int, texts ...string) response {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("status %d, want %d: %.400s", r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Fatalf("no %q in %.600s", text, r.body)
		}
	}
	return r
}

func decode[T any](r response, status int) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.want(status).body), &value); err != nil {
		r.t.Fatal(err)
	}
	return value
}

func (r response) tokens() oauth.Tokens {
	r.t.Helper()
	return decode[oauth.Tokens](r, http.StatusOK)
}

func (r response) refused(code string) {
	r.t.Helper()
	r.want((&oauth.Error{Code: code}).Status(), `"error":"`+code+`"`)
}

const (
	searchItems = `{"name":"search_entities","arguments":{"type":"item"}}`
	createItem  = `{"name":"write_entities","arguments":{"changes":[{"op":"create","type":"item","values":{"name":"fig"}}]}}`
)

func (w *world) call(path, token, params string, headers ...string) response {
	w.t.Helper()
	if headers = append(headers, "Content-Type", "application/json"); token != "" {
		headers = append(headers, "Authorization", "Bearer "+token)
	}
	return w.send(http.MethodPost, path, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+params+`}`, headers...)
}

func (w *world) wantIn(token string) {
	w.t.Helper()
	w.call("/shop", token, searchItems).want(http.StatusOK, "quince")
}

func (w *world) wantOut(token string) {
	w.t.Helper()
	w.call("/shop", token, searchItems).want(http.StatusUnauthorized)
}

func (w *world) register(metadata string) response {
	w.t.Helper()
	return w.send(http.MethodPost, "/register", metadata, "Content-Type", "application/json")
}

// app is a client that is driven by hand, with Jane at the browser.
type app struct {
	*world

	id, redirect, verifier string
	jane                   *webtest.Visitor
}

func (w *world) app() *app {
	w.t.Helper()
	return w.appOf(`{"client_name": "Abacus", "token_endpoint_auth_method": "none", "redirect_uris": ["` + callback + `"]}`)
}

func (w *world) appOf(metadata string) *app {
	w.t.Helper()
	registered := decode[oauth.Registration](w.register(metadata), http.StatusCreated)
	return w.appWithID(registered.ID, registered.RedirectURIs[0])
}

func (w *world) appWithID(id, redirect string) *app {
	w.t.Helper()
	return &app{world: w, id: id, redirect: redirect, verifier: oauth2.GenerateVerifier(), jane: w.homebody("jane")}
}

// homebody is a visitor who follows no redirect, so that none leaves the test.
func (w *world) homebody(user string) *webtest.Visitor {
	w.t.Helper()
	visitor := webtest.Visit(w.t, w.Host, user)
	visitor.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return visitor
}

// with returns params changed by pairs of a name and a value. An empty value removes.
func with(params url.Values, changes ...string) url.Values {
	params = maps.Clone(params)
	for i := 0; i < len(changes); i += 2 {
		if params.Set(changes[i], changes[i+1]); changes[i+1] == "" {
			params.Del(changes[i])
		}
	}
	return params
}

func (a *app) authorizePath(changes ...string) string {
	return "/authorize?" + with(url.Values{
		"client_id": {a.id}, "redirect_uri": {a.redirect}, "response_type": {"code"}, "state": {"s & t"}, "scope": {"read write offline_access"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(a.verifier)}, "code_challenge_method": {"S256"},
		"resource": {a.URL + "/shop"},
	}, changes...).Encode()
}

var allow = url.Values{"decision": {"allow"}, "user": {"jane"}, "database": {"shop"}, "scope": {"read"}}

// answerOf returns the parameters with which a page sends the person back.
func (a *app) answerOf(page *webtest.Answer) url.Values {
	a.t.Helper()
	location := page.Want(http.StatusSeeOther).Header.Get("Location")
	back, err := url.Parse(location)
	a.Check(err)
	params := back.Query()
	if !strings.HasPrefix(location, a.redirect) || params.Get("state") != "s & t" || params.Get("iss") != a.URL {
		a.t.Fatalf("sent to %s", location)
	}
	return params
}

func (a *app) code(changes ...string) string {
	a.t.Helper()
	return a.answerOf(a.jane.Post(a.authorizePath(), with(allow, changes...))).Get("code")
}

func (a *app) post(path string, form url.Values, changes ...string) response {
	a.t.Helper()
	form.Set("client_id", a.id)
	return a.send(http.MethodPost, path, with(form, changes...).Encode(), "Content-Type", "application/x-www-form-urlencoded")
}

func (a *app) redeem(code string, changes ...string) response {
	a.t.Helper()
	return a.post("/token", url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {a.verifier}, "redirect_uri": {a.redirect}, "resource": {a.URL + "/shop"},
	}, changes...)
}

func (a *app) refresh(token string, changes ...string) response {
	a.t.Helper()
	return a.post("/token", url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}}, changes...)
}

func (a *app) connect(changes ...string) oauth.Tokens {
	a.t.Helper()
	return a.redeem(a.code(changes...)).tokens()
}
