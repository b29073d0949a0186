package oauth_test

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

func startProvider(t *testing.T, middleware ...func(http.Handler) http.Handler) *mockoidc.MockOIDC {
	t.Helper()
	provider, err := mockoidc.NewServer(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, wrap := range middleware {
		_ = provider.AddMiddleware(wrap) // it fails only once the server has started
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil || provider.Start(listener, nil) != nil {
		t.Fatal("cannot start the provider: ", err)
	}
	t.Cleanup(func() { _ = provider.Server.Close() })
	return provider
}

// company is a world with a provider, and Eva, who may read the items as one of Sales-EU.
type company struct {
	*world

	provider *mockoidc.MockOIDC
}

func newCompany(t *testing.T, opts host.Options, join ...string) *company {
	t.Helper()
	provider := startProvider(t)
	opts.SignIn.Provider = oauth.ProviderSettings{
		Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret, Name: "Acme ID", Join: join,
	}
	c := &company{startWorld(t, opts, server.HTTPOptions{}), provider}
	c.AddMember(identity.Member{Database: "shop", Name: "eva@acme.example", Groups: []string{"own"}})
	c.Grant("shop", rights.Grant{Type: "item", To: "group:sales-eu", Can: rights.Read})
	return c
}

func eva(groups ...string) *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: "e-1", Email: "Eva@acme.example", EmailVerified: true, Groups: groups}
}

func (c *company) signIn(user mockoidc.User) *webtest.Answer {
	c.t.Helper()
	c.provider.QueueUser(user)
	return webtest.Visit(c.t, c.Host, "").Get("/signin/provider?next=/account")
}

func (c *company) wantGroups(user string, want ...string) {
	c.t.Helper()
	caller, err := c.Identity.Caller(c.t.Context(), "shop", user)
	if c.Check(err); !slices.Equal(caller.Groups, want) || caller.Is("group:admins") {
		c.t.Errorf("%s has the groups %v, want %v", user, caller.Groups, want)
	}
}

func TestAnAppIsConnectedThroughTheCompanysProvider(t *testing.T) {
	t.Parallel()
	c := newCompany(t, host.Options{})
	a := c.appOf(`{"token_endpoint_auth_method": "none", "redirect_uris": ["` + otherSite(t, "back") + `/back"]}`)
	b := webtest.Open(t, c.Host)
	b.Go(a.authorizePath())
	b.Check("signin-provider")
	c.provider.QueueUser(eva("/Sales EU"))
	b.Follow("#provider")
	b.Follow("#allow")
	back, err := url.Parse(b.Path())
	c.Check(err)
	token := a.redeem(back.Query().Get("code")).tokens().Access
	c.wantIn(token)

	// What she loses at the provider, her apps lose with her next sign-in.
	c.signIn(eva()).Want(http.StatusOK)
	if answer := c.call("/shop", token, searchItems).want(http.StatusOK, "plum"); strings.Contains(answer.body, "quince") {
		t.Error(answer.body)
	}

	c.wait(identity.ProviderSessionLifetime)
	if b.Go("/account"); !strings.HasPrefix(b.Path(), "/signin") {
		t.Errorf("still signed in, at %s", b.Path())
	}
}

func TestTheProvidersGroupsJoinAMembersOwnAndMakeNoAdmin(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		c := newCompany(t, catalogIn(t, engine))
		c.signIn(eva("/Sales/EU", "admins", "/Admins", "OWN", "", "support")).Want(http.StatusOK, "eva@acme.example")
		c.wantGroups("eva@acme.example", "own", "Sales-EU", "support")
		c.signIn(eva("support")).Want(http.StatusOK)
		c.wantGroups("eva@acme.example", "own", "support")

		before, _ := c.Catalog.Version(t.Context())
		c.signIn(eva("support")).Want(http.StatusOK)
		if after, _ := c.Catalog.Version(t.Context()); after != before {
			t.Error("a sign-in that changed nothing made the nodes reload")
		}
	})
}

// altered is a user whose ID token has claims put in or, where nil, left out.
type altered struct {
	*mockoidc.MockUser

	changes jwt.MapClaims
}

func (u altered) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	return changed(jwt.MapClaims{
		"iss": base.Issuer, "sub": base.Subject, "aud": base.Audience, "exp": base.ExpiresAt, "nonce": base.Nonce, "email": u.Email, "groups": u.Groups,
	}, u.changes), nil
}

func changed(claims, changes jwt.MapClaims) jwt.MapClaims {
	for name, value := range changes {
		if claims[name] = value; value == nil {
			delete(claims, name)
		}
	}
	return claims
}

func TestTheProviderLetsInOnlyWhomItTrulyVouchesFor(t *testing.T) {
	t.Parallel()
	c := newCompany(t, host.Options{})
	c.signIn(altered{eva("support"), jwt.MapClaims{"email": nil, "groups": nil}}).Want(http.StatusOK, "eva@acme.example")
	c.wantGroups("eva@acme.example", "own", "support") // from the user info

	for why, cases := range map[string][]jwt.MapClaims{
		"no account here": {{"email": "mallory@acme.example"}, {"email": "administrator"}, {"email_verified": false}, {"email_verified": "false"}, {"sub": "e-2"}},
		"did not work":    {{"nonce": "another"}, {"nonce": nil}, {"aud": "another-app"}, {"azp": "another-app"}, {"sub": nil}, {"iss": "https://other.example"}, {"exp": time.Now().Add(-time.Hour).Unix()}},
	} {
		for _, changes := range cases {
			t.Log(changes)
			c.signIn(altered{eva(), changes}).Want(http.StatusForbidden, why)
		}
	}
}

func TestTheProvidersAnswerWorksOnlyInTheBrowserThatAsked(t *testing.T) {
	t.Parallel()
	c := newCompany(t, host.Options{})
	begin := func(v *webtest.Visitor, next string) string {
		c.provider.QueueUser(eva())
		there, err := v.Client.Get(v.Get("/signin/provider?next=" + url.QueryEscape(next)).Header.Get("Location"))
		c.Check(err)
		defer there.Body.Close()
		return strings.TrimPrefix(there.Header.Get("Location"), c.URL)
	}
	asker, victim := c.homebody(""), c.homebody("")
	back := begin(asker, "//evil.example")
	victim.Get(back).Want(http.StatusForbidden, "did not work")
	begin(victim, "/")
	victim.Get(back).Want(http.StatusForbidden, "did not work")
	if next := asker.Get(back).Want(http.StatusSeeOther).Header.Get("Location"); next != "/" {
		t.Errorf("led to %s", next)
	}
	asker.Get(back).Want(http.StatusForbidden, "did not work")
	victim.Get(begin(victim, "/")+"&iss=https://other.example").Want(http.StatusForbidden, "did not work")
	victim.Get(begin(victim, "/") + "&iss=" + url.QueryEscape(c.provider.Issuer())).Want(http.StatusSeeOther)
}

func TestWhoeverSignsInCanBeMadeAMember(t *testing.T) {
	t.Parallel()
	c := newCompany(t, host.Options{}, "shop", "detached")
	c.signIn(&mockoidc.MockUser{Subject: "n-1", Email: "new@acme.example", Groups: []string{"Sales EU"}}).Want(http.StatusOK, "new@acme.example")
	c.wantGroups("new@acme.example", "Sales-EU")
	if places, err := c.Identity.Memberships(t.Context(), "new@acme.example"); err != nil || len(places) != 1 {
		t.Errorf("%v, %v", places, err)
	}
}

func TestWhoeverMadeTheAccountFirstDoesNotJoinWithItsOwner(t *testing.T) {
	t.Parallel()
	c := newCompany(t, host.Options{}, "shop")
	c.Check(c.Identity.AddMember(t.Context(), identity.Operator, identity.Member{Database: "crm", Name: "boss@acme.example"}, new(password)))
	squatter := webtest.Visit(t, c.Host, "boss@acme.example")
	c.signIn(&mockoidc.MockUser{Subject: "b-1", Email: "boss@acme.example"}).Want(http.StatusOK, "shop")
	squatter.Get("/account").Lacks("shop")
	squatter.Post("/signin", url.Values{"user": {"boss@acme.example"}, "password": {password}}).Want(http.StatusForbidden)
}

func TestAProviderThatIsDownOrMisnamedIsExplained(t *testing.T) {
	t.Parallel()
	c := newCompany(t, host.Options{})
	c.provider.QueueError(&mockoidc.ServerError{Code: http.StatusBadGateway})
	c.homebody("").Get("/signin/provider").Want(http.StatusServiceUnavailable, "does not answer")
	c.signIn(eva()).Want(http.StatusOK)

	for want, settings := range map[string]oauth.Settings{
		"--oidc-client-id":    {Provider: oauth.ProviderSettings{Issuer: "https://id.example"}},
		"cannot be an issuer": {Provider: oauth.ProviderSettings{Issuer: "http://id.example", ClientID: "x"}},
		"its https URL":       {JWT: oauth.JWTSettings{Issuers: []string{"id.example"}}},
	} {
		if _, err := host.Open(t.Context(), host.Options{Home: t.TempDir(), SignIn: settings}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
