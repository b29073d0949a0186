package oauth_test

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

// eachCatalog runs a test with the catalog in each engine.
func eachCatalog(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		test(t, startWorld(t, catalogIn(t, engine), server.HTTPOptions{}))
	})
}

func catalogIn(t *testing.T, engine storetest.Engine) (opts host.Options) {
	t.Helper()
	if engine != storetest.SQLite {
		opts.CatalogURL = engine.New(t)
	}
	return opts
}

// node starts another host on the same catalog.
func (w *world) node() *world {
	w.t.Helper()
	return &world{hosttest.Start(w.t, w.Options, server.HTTPOptions{}), w.t, w.elapsed}
}

func TestACodeIsRefusedToAllButItsOwner(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, other := w.app(), w.app()
	code := a.code()
	for _, c := range []struct{ name, param, value, want string }{
		{"a wrong verifier", "code_verifier", oauth2.GenerateVerifier(), oauth.InvalidGrant},
		{"no verifier", "code_verifier", "", oauth.InvalidGrant},
		{"the challenge as the verifier", "code_verifier", oauth2.S256ChallengeFromVerifier(a.verifier), oauth.InvalidGrant},
		{"a changed redirect address", "redirect_uri", callback + "/2", oauth.InvalidGrant},
		{"another client", "client_id", other.id, oauth.InvalidGrant},
		{"an unknown client", "client_id", "nobody\x00", oauth.InvalidClient},
		{"another database", "resource", w.URL + "/crm", oauth.InvalidTarget},
		{"another server", "resource", w.URL + "0/shop", oauth.InvalidTarget},
		{"no code", "code", "", oauth.InvalidRequest},
		{"no grant", "grant_type", "", oauth.InvalidRequest},
		{"another grant", "grant_type", "client_credentials", oauth.UnsupportedGrantType},
	} {
		t.Log(c.name)
		a.redeem(code, c.param, c.value).refused(c.want)
	}
	a.refresh(code).refused(oauth.InvalidGrant)
	a.refresh("").refused(oauth.InvalidRequest)
	w.send(http.MethodPost, "/token", `{"grant_type": "authorization_code"}`).refused(oauth.InvalidRequest)
	w.send(http.MethodPost, "/token", "code=1&code=2").refused(oauth.InvalidRequest)

	// None of that has spoilt the code, and clients may leave out or respell what is known.
	answer := a.redeem(code, "redirect_uri", "", "resource", w.URL+"/shop/")
	if tokens := answer.tokens(); tokens.Scope != "read" || tokens.ExpiresIn != 3600 || answer.header.Get("Cache-Control") != "no-store" {
		t.Errorf("got %+v with %v", tokens, answer.header)
	}

	code = a.code()
	w.wait(identity.CodeLifetime)
	a.redeem(code).refused(oauth.InvalidGrant)
}

func TestACodeUsedTwiceEndsTheConnection(t *testing.T) {
	t.Parallel()
	eachCatalog(t, func(_ *testing.T, w *world) {
		a := w.app()
		code := a.code()
		tokens := a.redeem(code).tokens()
		// One who has only seen the code can do no harm with it.
		a.redeem(code, "code_verifier", oauth2.GenerateVerifier()).refused(oauth.InvalidGrant)
		w.wantIn(tokens.Access)

		a.redeem(code).refused(oauth.InvalidGrant)
		w.wantOut(tokens.Access)
		a.refresh(tokens.Refresh).refused(oauth.InvalidGrant)
	})
}

func TestAnAccessTokenIsBoundLikeAPersonalOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.app()
	tokens := a.connect()
	w.wantIn(tokens.Access)
	w.wantOut(tokens.Refresh)
	a.refresh(tokens.Access).refused(oauth.InvalidGrant)
	w.call("/crm", tokens.Access, searchItems).want(http.StatusUnauthorized)
	w.send(http.MethodGet, "/shop/api/me", "", "Authorization", "Bearer "+tokens.Access).want(http.StatusForbidden, "scope")
	if challenge := w.call("/shop", tokens.Access, createItem).want(http.StatusForbidden).header.Get("WWW-Authenticate"); !strings.Contains(challenge, `error="insufficient_scope", scope="write"`) {
		t.Error(challenge)
	}
	w.call("/shop", a.connect("scope", "read,write").Access, createItem).want(http.StatusOK, `"created":1`)

	w.AddMember(identity.Member{Database: "shop", Name: "bob"})
	for _, c := range [][3]string{{"mcp_allow=bob", "allow-list", "mcp_allow="}, {"allowed_ips=192.0.2.7", "address", "allowed_ips="}} {
		w.Configure("shop", c[0])
		w.call("/shop", tokens.Access, searchItems).want(http.StatusForbidden, c[1])
		w.Configure("shop", c[2])
	}
	w.Configure("shop", "seats=1")
	w.call("/shop", w.Token("shop", "bob", identity.ScopeRead), searchItems).want(http.StatusOK)
	w.call("/shop", tokens.Access, searchItems).want(http.StatusForbidden, "seats")

	w.wait(identity.AccessLifetime - time.Minute)
	w.wantIn(tokens.Access)
	w.wait(time.Minute)
	w.wantOut(tokens.Access)
}

func TestARefreshTokenReusedLateEndsTheConnection(t *testing.T) {
	t.Parallel()
	eachCatalog(t, func(t *testing.T, w *world) {
		a := w.app()
		first := a.connect()
		second := a.refresh(first.Refresh).tokens()
		w.wait(identity.ReuseWindow / 2)
		third := a.refresh(first.Refresh).tokens()
		if second.Refresh == first.Refresh || third.Refresh == second.Refresh {
			t.Fatal("the refresh token did not rotate")
		}
		w.wait(identity.ReuseWindow / 2)
		w.wantIn(second.Access)

		a.refresh(first.Refresh).refused(oauth.InvalidGrant)
		w.wantOut(second.Access)
		a.refresh(third.Refresh).refused(oauth.InvalidGrant)
	})
}

func TestEitherOfTwoRefreshesAtOnceCanBeKeptButNotBoth(t *testing.T) {
	t.Parallel()
	eachCatalog(t, func(_ *testing.T, w *world) {
		a := w.app()
		for kept := range 2 {
			first := a.connect()
			var twins [2]response
			var both sync.WaitGroup
			for i := range twins {
				both.Go(func() { twins[i] = a.refresh(first.Refresh) })
			}
			both.Wait()
			w.wait(identity.AccessLifetime)
			next := a.refresh(twins[kept].tokens().Refresh).tokens()
			w.wait(identity.ReuseWindow)
			w.wantIn(next.Access)
			a.refresh(twins[1-kept].tokens().Refresh).refused(oauth.InvalidGrant)
			w.wantOut(next.Access)
		}
	})
}

func TestRefreshingNarrowsButNeverWidensOrProlongs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.app()
	reading := a.refresh(a.connect().Refresh, "scope", "read write api").tokens()
	narrowed := a.refresh(a.connect("scope", "read,write").Refresh, "scope", "read").tokens()
	restored := a.refresh(narrowed.Refresh).tokens()
	if reading.Scope != "read" || narrowed.Scope != "read" || restored.Scope != "read write" {
		t.Errorf("scopes %q, %q and %q", reading.Scope, narrowed.Scope, restored.Scope)
	}
	w.call("/shop", narrowed.Access, createItem).want(http.StatusForbidden)
	a.refresh(reading.Refresh, "scope", "write").refused(oauth.InvalidScope)
	a.refresh(reading.Refresh, "resource", w.URL+"/crm").refused(oauth.InvalidTarget)
	w.app().refresh(reading.Refresh).refused(oauth.InvalidGrant)

	w.wait(identity.ConnectionLifetime - 10*time.Minute)
	last := a.refresh(reading.Refresh).tokens()
	w.wantIn(last.Access)
	w.wait(10 * time.Minute)
	w.wantOut(last.Access)
	a.refresh(last.Refresh).refused(oauth.InvalidGrant)
}

func TestIssuingTokensMakesNoNodeReloadAndKeepsFewRows(t *testing.T) {
	t.Parallel()
	eachCatalog(t, func(t *testing.T, w *world) {
		other := w.node()
		other.wantOut("cellarer_access_madeup")
		before, err := w.Catalog.Version(t.Context())
		w.Check(err)
		a := w.app()
		tokens := a.connect()
		for range 40 {
			tokens = a.refresh(tokens.Refresh).tokens()
		}
		other.wantIn(tokens.Access)
		after, err := w.Catalog.Version(t.Context())
		w.Check(err)
		rows, err := w.Catalog.DB.NewSelect().Table("connection_tokens").Count(t.Context())
		if w.Check(err); after != before || rows > 64 {
			t.Errorf("the version rose by %d, and %d tokens are kept", after-before, rows)
		}
	})
}

func TestAccessEndsOnTheNextRequestOnEveryNode(t *testing.T) {
	t.Parallel()
	eachCatalog(t, func(t *testing.T, w *world) {
		other := w.node()
		for _, c := range []struct {
			name string
			end  func(*app, oauth.Tokens)
		}{
			{"disconnecting", func(*app, oauth.Tokens) {
				apps, err := w.Identity.Connections(t.Context(), "jane")
				w.Check(err)
				w.Check(w.Identity.Disconnect(t.Context(), identity.Operator, "jane", apps[0].ID))
			}},
			{"revoking the access token", func(a *app, tokens oauth.Tokens) {
				a.post("/revoke", url.Values{"token": {tokens.Access}}).want(http.StatusOK)
			}},
			{"revoking the refresh token", func(a *app, tokens oauth.Tokens) {
				a.post("/revoke", url.Values{"token": {tokens.Refresh}}).want(http.StatusOK)
			}},
			{"changing the password", func(*app, oauth.Tokens) { w.setPassword("another password"); w.setPassword(password) }},
			{"removing the member, even if one of that name is added", func(*app, oauth.Tokens) {
				w.Check(w.RemoveMember(t.Context(), "shop", "jane"))
				w.AddMember(identity.Member{Database: "shop", Name: "jane", Admin: true})
			}},
		} {
			t.Log(c.name)
			a := w.app()
			tokens := a.connect()
			w.app().post("/revoke", url.Values{"token": {tokens.Refresh}}).want(http.StatusOK) // not that client's to revoke
			a.post("/revoke", url.Values{"token": {"."}}).want(http.StatusOK)
			other.wantIn(tokens.Access)
			c.end(a, tokens)
			other.wantOut(tokens.Access)
			a.refresh(tokens.Refresh).refused(oauth.InvalidGrant)
		}
		a := w.app()
		code := a.code()
		w.setPassword("another password")
		a.redeem(code).refused(oauth.InvalidGrant)
	})
}

func TestAClientWithASecretMustSendIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	registered := decode[oauth.Registration](w.register(`{"redirect_uris": ["`+callback+`"]}`), http.StatusCreated)
	a := w.appWithID(registered.ID, callback)
	code := a.code()
	a.redeem(code).refused(oauth.InvalidClient)
	a.redeem(code, "client_secret", "guess").refused(oauth.InvalidClient)
	tokens := a.redeem(code, "client_secret", registered.Secret).tokens()
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(registered.ID+":"+registered.Secret))
	w.wantIn(w.send(http.MethodPost, "/token", "grant_type=refresh_token&refresh_token="+tokens.Refresh, "Authorization", basic).tokens().Access)
}
