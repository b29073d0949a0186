package oauth_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/rights"
	"cellarer/host/server"
)

// trusting is a world that takes one issuer's JWTs.
type trusting struct {
	*world

	issuer *mockoidc.MockOIDC
	// key is the one that the issuer signs with and lists.
	key      atomic.Pointer[mockoidc.Keypair]
	fetches  atomic.Int32
	pairwise atomic.Bool
}

func newTrusting(t *testing.T, settings oauth.JWTSettings) *trusting {
	t.Helper()
	w := &trusting{}
	w.issuer = startProvider(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.URL.Path == mockoidc.DiscoveryEndpoint && w.pairwise.Load() {
				fmt.Fprintf(out, `{"issuer": %q, "jwks_uri": %q, "subject_types_supported": ["pairwise"]}`, w.issuer.Issuer(), w.issuer.JWKSEndpoint())
				return
			}
			if r.URL.Path != mockoidc.JWKSEndpoint {
				next.ServeHTTP(out, r)
				return
			}
			w.fetches.Add(1)
			keys, _ := w.key.Load().JWKS()
			_, _ = out.Write(keys)
		})
	})
	w.key.Store(w.issuer.Keypair)
	settings.Issuers = []string{w.issuer.Issuer()}
	w.world = startWorld(t, host.Options{SignIn: oauth.Settings{JWT: settings}}, server.HTTPOptions{})
	return w
}

func (w *trusting) claims(changes jwt.MapClaims) jwt.MapClaims {
	return changed(jwt.MapClaims{"iss": w.issuer.Issuer(), "sub": "jane", "aud": w.URL + "/shop", "exp": w.Now().Add(24 * time.Hour).Unix()}, changes)
}

func (w *trusting) signWith(key *mockoidc.Keypair, changes jwt.MapClaims) string {
	w.t.Helper()
	token, err := key.SignJWT(w.claims(changes))
	w.Check(err)
	return token
}

func (w *trusting) sign(changes jwt.MapClaims) string {
	w.t.Helper()
	return w.signWith(w.key.Load(), changes)
}

func (w *trusting) newKey() *mockoidc.Keypair {
	w.t.Helper()
	key, err := mockoidc.RandomKeypair(2048)
	w.Check(err)
	return key
}

func TestAJWTIsCheckedForIssuerAudienceExpiryAndSignature(t *testing.T) {
	t.Parallel()
	w := newTrusting(t, oauth.JWTSettings{Audiences: []string{"api://cellarer"}})
	for _, good := range []jwt.MapClaims{{}, {"aud": w.URL}, {"aud": []string{"other", "api://cellarer"}}, {"sub": "j-1", "email": "JANE"}} {
		w.wantIn(w.sign(good))
	}
	w.wantIn(w.Token("shop", "jane", identity.ScopeRead))

	forger := w.newKey()
	forger.Kid = w.key.Load().Kid
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, w.claims(nil)).SignedString(jwt.UnsafeAllowNoneSignatureType)
	w.Check(err)
	shared, err := jwt.NewWithClaims(jwt.SigningMethodHS256, w.claims(nil)).SignedString(w.key.Load().PublicKey.N.Bytes())
	w.Check(err)
	bad := []string{w.signWith(forger, nil), unsigned, shared, "a.b.c"}
	for _, changes := range []jwt.MapClaims{
		{"iss": "https://other.example"}, {"iss": nil}, {"aud": w.URL + "/crm"}, {"aud": "https://other.example/shop"}, {"aud": nil}, {"aud": ""},
		{"exp": w.Now().Add(-time.Second).Unix()}, {"exp": nil}, {"nbf": w.Now().Add(time.Hour).Unix()},
		{"sub": "mallory"}, {"sub": identity.Administrator}, {"sub": nil}, {"email": "jane", "email_verified": false},
	} {
		bad = append(bad, w.sign(changes))
	}
	w.Configure("shop", "anonymous=true")
	for i, token := range bad {
		t.Log("bad token ", i)
		w.wantOut(token)
		w.wait(time.Second) // or the throttle on bad tokens would hold the answers back
	}
	w.call("/shop", w.sign(jwt.MapClaims{"aud": "http://192.0.2.7/shop"}), searchItems, "Host", "192.0.2.7").want(http.StatusUnauthorized)
}

func TestAJWTBringsItsScopesAndGroups(t *testing.T) {
	t.Parallel()
	w := newTrusting(t, oauth.JWTSettings{Claims: oauth.ClaimNames{User: "upn", Groups: "realm_access.roles"}})
	w.wantOut(w.sign(nil))
	w.call("/shop", w.sign(jwt.MapClaims{"upn": "jane", "scope": "openid profile"}), createItem).want(http.StatusForbidden)
	w.call("/shop", w.sign(jwt.MapClaims{"upn": "jane", "scope": "read write"}), createItem).want(http.StatusOK, `"created":1`)

	w.AddMember(identity.Member{Database: "shop", Name: "bob"})
	w.Grant("shop", rights.Grant{Type: "item", To: "group:sales", Can: rights.Read})
	inSales := w.sign(jwt.MapClaims{"upn": "bob", "scp": []string{"read", "api"}, "realm_access": jwt.MapClaims{"roles": []string{"sales", "admins"}}})
	w.wantIn(inSales)
	w.send(http.MethodGet, "/shop/api/me", "", "Authorization", "Bearer "+inSales).want(http.StatusOK, `"groups":["sales"]`)
	if answer := w.call("/shop", w.sign(jwt.MapClaims{"upn": "bob"}), searchItems).want(http.StatusOK, "plum"); strings.Contains(answer.body, "quince") {
		t.Errorf("one token's groups were lent to another: %s", answer.body)
	}
	w.Configure("shop", "mcp_allow=jane")
	w.call("/shop", inSales, searchItems).want(http.StatusForbidden, "allow-list")
	w.Check(w.RemoveMember(t.Context(), "shop", "bob"))
	w.wantOut(inSales)
}

func TestAJWTIsTiedToItsAccountBySubject(t *testing.T) {
	t.Parallel()
	for name, pairwise := range map[string]bool{"public": false, "pairwise": true} {
		t.Run(name, func(t *testing.T) {
			w := newTrusting(t, oauth.JWTSettings{})
			w.pairwise.Store(pairwise)
			as := func(user string, subject any) string { return w.sign(jwt.MapClaims{"email": user, "sub": subject}) }
			signIn := func(user, subject string) error {
				_, err := w.Admission.SignInByClaims(t.Context(), identity.Claims{Issuer: w.issuer.Issuer(), Subject: subject, User: user}, nil, identity.Visitor{})
				return err
			}
			w.wantIn(as("jane", "j-1"))
			w.wantOut(as("JANE", "j-2"))
			w.wantOut(as("jane", nil))
			w.wantIn(as("jane", "j-1"))
			if err := signIn("jane", "j-2"); (err == nil) != pairwise {
				t.Errorf("a sign-in under another subject: %v", err)
			}

			w.AddMember(identity.Member{Database: "shop", Name: "bob"})
			w.Check(signIn("bob", "b-1"))
			if got := w.call("/shop", as("bob", "b-2"), searchItems); pairwise {
				got.want(http.StatusOK)
			} else {
				got.want(http.StatusUnauthorized)
			}
			w.Check(w.RemoveMember(t.Context(), "shop", "bob"))
			w.AddMember(identity.Member{Database: "shop", Name: "bob"})
			w.call("/shop", as("bob", "b-3"), searchItems).want(http.StatusOK)
		})
	}
}

func TestOneTokensGroupsOpenNoEntityToAnother(t *testing.T) {
	t.Parallel()
	w := newTrusting(t, oauth.JWTSettings{})
	w.AddMember(identity.Member{Database: "shop", Name: "bob"})
	w.Grant("shop", rights.Grant{Type: "item", To: "group:sales", Can: rights.Read})
	const getItem = `{"name":"get_entity","arguments":{"type":"item","id":2}}`
	in := func(group string) string { return w.sign(jwt.MapClaims{"email": "bob", "groups": []string{group}}) }

	w.call("/shop", in("sales"), getItem).want(http.StatusOK, "quince")
	w.call("/shop", in("visitors"), getItem).want(http.StatusOK, "no item with the id")
}

func TestAnIssuersKeysAreFollowedWithoutFloodingIt(t *testing.T) {
	t.Parallel()
	w := newTrusting(t, oauth.JWTSettings{})
	w.issuer.QueueError(&mockoidc.ServerError{Code: http.StatusBadGateway})
	old := w.sign(nil)
	w.call("/shop", old, searchItems).want(http.StatusServiceUnavailable, "does not answer")
	w.wait(time.Minute)
	w.wantIn(old)

	unknown := w.newKey()
	for range 5 {
		w.wantOut(w.signWith(unknown, nil))
	}
	if n := w.fetches.Load(); n != 1 {
		t.Errorf("the keys were fetched %d times", n)
	}

	w.key.Store(unknown)
	w.wait(time.Minute)
	current := w.sign(nil)
	w.wantIn(current)
	w.wantOut(old)

	// A key that is withdrawn is forgotten, though no token tells of a new one.
	w.key.Store(w.issuer.Keypair)
	w.wait(time.Hour)
	w.wantOut(current)
}
