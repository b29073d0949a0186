package oauth_test

import (
	"net/http"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/server"
)

func TestEveryAddressLeadsToItsOwnMetadata(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, path := range []string{"/shop", "/shop/", "/shop/api.aspx", "/api.aspx", "/shop/signed-in", "/shop/signed-in/", "/absent"} {
		challenge := w.call(path, "", searchItems).want(http.StatusUnauthorized).header.Get("WWW-Authenticate")
		if want := `Bearer realm="cellarer", scope="read write", resource_metadata="` + w.URL + oauth.ResourceMetadataPath + path + `"`; challenge != want {
			t.Errorf("%s: %s", path, challenge)
		}
		w.send(http.MethodGet, oauth.ResourceMetadataPath+path, "").
			want(http.StatusOK, `"resource":"`+w.URL+path+`"`, `"authorization_servers":["`+w.URL+`"]`, `"scopes_supported":["read","write"]`)
	}
	w.send(http.MethodGet, oauth.ResourceMetadataPath+"/shop/forms", "").want(http.StatusNotFound)
	w.send(http.MethodGet, oauth.ServerMetadataPath, "").
		want(http.StatusOK, `"issuer":"`+w.URL+`"`, `"code_challenge_methods_supported":["S256"]`, `"token_endpoint":"`+w.URL+`/token"`)
}

func TestTheSecondAddressAsksForATokenWhereAnonymousCallersAreAllowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Configure("shop", "anonymous=true")
	if public := w.call("/shop", "", searchItems).want(http.StatusOK, "plum"); strings.Contains(public.body, "quince") {
		t.Error(public.body)
	}
	w.call("/shop/signed-in", "", searchItems).want(http.StatusUnauthorized)
	w.call("/shop/signed-in", w.app().connect().Access, searchItems).want(http.StatusOK, "quince")
	w.wantOut("cellarer_access_madeup")

	// What ChatGPT reads instead of a status.
	w.call("/shop", "", createItem).want(http.StatusUnauthorized, `"mcp/www_authenticate":["Bearer `, "resource_metadata")
	w.send(http.MethodPost, "/shop", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Content-Type", "application/json").
		want(http.StatusOK, `"securitySchemes":[{"type":"noauth"},{"type":"oauth2","scopes":["read","write"]}]`)
}

func TestWhereSignInIsOffTheServerSaysWhyAndTokensWork(t *testing.T) {
	t.Parallel()
	for publicURL, why := range map[string]string{"http://intranet.example": "unencrypted", "https://example.com/mcp": "root of"} {
		w := startWorld(t, host.Options{}, server.HTTPOptions{PublicURL: publicURL})
		refusal := w.call("/shop", "", searchItems).want(http.StatusUnauthorized, why)
		if challenge := refusal.header.Get("WWW-Authenticate"); challenge != `Bearer realm="cellarer"` {
			t.Errorf("%s: %s", publicURL, challenge)
		}
		w.send(http.MethodGet, oauth.ServerMetadataPath, "").want(http.StatusNotFound, why)
		w.register(`{"redirect_uris": ["`+callback+`"]}`).want(http.StatusNotFound, why)
		w.homebody("").Get("/authorize").Want(http.StatusForbidden, why)
		w.wantIn(w.Token("shop", "jane", identity.ScopeRead))
	}
}

func TestTheIssuerIsThePublicURLOrALoopbackHost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.send(http.MethodGet, oauth.ServerMetadataPath, "", "Host", "localhost:8420").want(http.StatusOK, `"issuer":"http://localhost:8420"`)
	w.send(http.MethodGet, oauth.ServerMetadataPath, "", "Host", "192.0.2.7:8420").want(http.StatusNotFound, "unencrypted")
	w.send(http.MethodGet, oauth.ServerMetadataPath, "", "Host", "rebound.example").want(http.StatusForbidden)

	w = startWorld(t, host.Options{}, server.HTTPOptions{PublicURL: "HTTPS://MCP.example.com:443/"})
	w.send(http.MethodGet, oauth.ServerMetadataPath, "").want(http.StatusOK, `"issuer":"https://mcp.example.com"`)
}
