package server_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

func TestPaths(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	token := s.Token("shop", "jane", readWrite)
	for _, path := range []string{"/shop", "/shop/", "/shop/api.aspx", "/api.aspx"} {
		s.post(path, token, listTools).want(t, http.StatusOK, "search_entities")
	}
	s.send(http.MethodGet, "/shop", token, "").want(t, http.StatusMethodNotAllowed).wantHeader(t, "Allow", "POST")
	s.post("/shop/mcp", token, listTools).want(t, http.StatusNotFound, "/DATABASE")
	s.send(http.MethodGet, "/healthz", "", "", "Host", "probe.internal").want(t, http.StatusOK)
	s.send(http.MethodGet, "/readyz", "", "", "Host", "probe.internal").want(t, http.StatusOK)
	s.Create("second")
	s.post("/api.aspx", token, listTools).want(t, http.StatusUnauthorized)
}

func TestWhatIsNoMCPMessageIsRefusedInJSON(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	token := s.Token("shop", "jane", readWrite)
	for _, body := range []string{"", "{bad", `{"method":"tools/list"}`} {
		s.post("/shop", token, body).want(t, http.StatusBadRequest, `{"error":{"code":"invalid"`, "JSON-RPC 2.0").
			wantHeader(t, "Content-Type", "application/json")
	}
	s.post("/shop", "", listTools, "Authorization", token).want(t, http.StatusUnauthorized, "Bearer TOKEN")
}

func TestTokenOpensOneDatabase(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Create("other")
	token := s.Token("shop", identity.Administrator, readWrite)
	s.post("/shop", "", listTools).want(t, http.StatusUnauthorized).wantHeader(t, "WWW-Authenticate", `Bearer realm="cellarer", scope="read write"`+s.metadataOf("/shop"))
	wrong := s.post("/shop", token+"x", listTools).want(t, http.StatusUnauthorized).
		wantHeader(t, "WWW-Authenticate", `Bearer realm="cellarer", error="invalid_token", scope="read write"`+s.metadataOf("/shop"))
	s.post("/other", token, listTools).want(t, http.StatusUnauthorized, wrong.body)
	s.post("/absent", token, listTools).want(t, http.StatusUnauthorized, wrong.body)
	s.post("/shop", "", listTools, "Authorization", "bearer  "+token).want(t, http.StatusOK)
}

func TestBadTokenIsNeverAnonymous(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Configure("shop", "anonymous=true")
	s.post("/shop", "", listTools).want(t, http.StatusOK, "search_entities")
	for _, header := range []string{"Bearer wrong", "Bearer", "", "Basic amFuZTp4", s.Token("shop", "jane", readWrite)} {
		s.post("/shop", "", listTools, "Authorization", header).want(t, http.StatusUnauthorized)
	}
}

func TestAnonymousCallerOnlyReadsWhatIsPublic(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Configure("shop", "anonymous=true")
	s.post("/shop", "", callOf("get_entity", `{"type":"item","id":1}`)).want(t, http.StatusOK, `"not_found"`)
	s.post("/shop", "", callOf("delete_entities", `{"type":"item","ids":[1]}`)).want(t, http.StatusUnauthorized)
	s.post("/shop", "", strings.Repeat(" ", 300<<10)+listTools).want(t, http.StatusRequestEntityTooLarge, "256 KiB")
}

func TestScopesDecideTheTools(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, c := range []struct {
		user             string
		scopes           identity.Scopes
		read, write, doc bool
	}{
		{"jane", identity.ScopeRead, true, false, true},
		{"jane", identity.ScopeWrite, false, true, false},
		{"jane", identity.ScopeAPI, false, false, false},
		{"jane", 0, false, false, false},
		{identity.Administrator, 0, false, false, true},
	} {
		list := s.post("/shop", s.Token("shop", c.user, c.scopes), listTools).want(t, http.StatusOK).body
		for tool, want := range map[string]bool{"search_entities": c.read, "write_entities": c.write, "search_docs": c.doc} {
			if strings.Contains(list, `"name":"`+tool+`"`) != want {
				t.Errorf("%s with %q is listed %s: want %t", c.user, c.scopes, tool, want)
			}
		}
	}
}

func TestMissingScopeIsJudgedFromTheBody(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	token := s.Token("shop", identity.Administrator, identity.ScopeRead)
	s.post("/shop", token, callOf("delete_entities", `{"type":"item","ids":[1]}`), "Mcp-Method", "tools/list", "Mcp-Name", "get_entity").
		want(t, http.StatusForbidden, `"isError":true`, "needs the scope `write`").
		wantHeader(t, "WWW-Authenticate", `Bearer realm="cellarer", error="insufficient_scope", scope="write"`+s.metadataOf("/shop"))
	s.post("/shop", token, callOf("get_entity", `{"type":"item","id":1}`)).want(t, http.StatusOK, "plum")
}

func TestHostAndOrigin(t *testing.T) {
	t.Parallel()
	s := startShop(t, host.Options{}, server.HTTPOptions{
		PublicURL: "https://MCP.example.com:443/", Hosts: []string{"cellarer"}, Origins: []string{"https://app.example.com"},
	})
	token := s.Token("shop", "jane", readWrite)
	for _, c := range []struct {
		host, origin string
		status       int
	}{
		{"localhost:8420", "", http.StatusOK},
		{"[::1]:8420", "", http.StatusOK},
		{"cellarer:8420", "", http.StatusOK},
		{"mcp.example.com", "https://mcp.example.com", http.StatusOK},
		{"", "https://mcp.example.com", http.StatusOK},
		{"", "https://app.example.com", http.StatusOK},
		{"", s.URL, http.StatusOK},
		{"app.example.com", "", http.StatusForbidden},
		{"rebound.example.org", "http://rebound.example.org", http.StatusForbidden},
		{"localhost.example.org", "", http.StatusForbidden},
		{"", "http://app.example.com", http.StatusForbidden},
		{"", "http://localhost:3000", http.StatusForbidden},
		{"", "null", http.StatusForbidden},
	} {
		t.Run(c.host+" "+c.origin, func(t *testing.T) {
			r := s.post("/shop", token, listTools, "Host", c.host, "Origin", c.origin).want(t, c.status)
			if allowed := r.header.Get("Access-Control-Allow-Origin"); (allowed != "") != (c.origin != "" && c.status == http.StatusOK) {
				t.Errorf("Access-Control-Allow-Origin: %q", allowed)
			}
		})
	}
	s.send(http.MethodOptions, "/shop", "", "", "Origin", "https://app.example.com", "Access-Control-Request-Headers", "authorization, mcp-method").
		want(t, http.StatusNoContent).wantHeader(t, "Access-Control-Allow-Headers", "authorization, mcp-method")
	s.send(http.MethodOptions, "/shop", "", "", "Origin", "https://other.example.com").want(t, http.StatusForbidden)
	if _, err := s.Server.HTTP(server.HTTPOptions{PublicURL: "mcp.example.com"}); err == nil {
		t.Error("a public URL without a scheme was taken")
	}
}

func TestForwardedAddressCountsOnlyFromATrustedProxy(t *testing.T) {
	t.Parallel()
	direct := newShop(t)
	direct.Configure("shop", "allowed_ips=192.0.2.0/24,2001:db8::/32")
	token := direct.Token("shop", "jane", readWrite)
	direct.post("/shop", token, listTools, "X-Forwarded-For", "192.0.2.1").want(t, http.StatusForbidden, "127.0.0.1 is not allowed")

	proxies, err := identity.ParseNetworks([]string{"127.0.0.1", "10.0.0.0/8"})
	direct.Check(err)
	proxied := direct.node(server.HTTPOptions{Proxies: proxies})
	for forwarded, status := range map[string]int{
		"192.0.2.1":                 http.StatusOK,
		"192.0.2.1:5000, 10.1.1.1":  http.StatusOK,
		"198.51.100.1, 2001:db8::7": http.StatusOK,
		"::ffff:192.0.2.1":          http.StatusOK,
		"192.0.2.1, 198.51.100.1":   http.StatusForbidden,
		"192.0.2.1, unknown":        http.StatusForbidden,
		"":                          http.StatusForbidden,
	} {
		t.Run(forwarded, func(t *testing.T) {
			proxied.post("/shop", token, listTools, "X-Forwarded-For", forwarded).want(t, status)
		})
	}
	proxied.post("/shop", token, listTools, "X-Forwarded-For", "192.0.2.1", "X-Forwarded-For", "198.51.100.1").want(t, http.StatusForbidden)
}

func TestRateLimitSaysWhenToComeBack(t *testing.T) {
	t.Parallel()
	s := startShop(t, host.Options{Limits: &identity.Limits{Token: 2}, Now: stoppedClock}, server.HTTPOptions{})
	token := s.Token("shop", "jane", readWrite)
	s.post("/shop", token, "["+listTools+","+strings.Replace(listTools, "1", "2", 1)+"]").want(t, http.StatusOK, "search_entities", "requests a minute")
	s.post("/shop", token, listTools).want(t, http.StatusTooManyRequests).wantHeader(t, "Retry-After", "30")
}

func TestMalformedRequestsEndNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	token := s.Token("shop", "jane", readWrite)
	for _, body := range []string{"", "{", "[]", "null", `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, strings.Repeat("[", 100_000)} {
		s.post("/shop", token, body).want(t, http.StatusBadRequest)
	}
	for _, method := range []string{"tools/call", "resources/read", "prompts/get", "completion/complete", "initialize", "subscriptions/listen"} {
		for _, params := range []string{"null", "[]", `{"name":7,"uri":7,"ref":7,"capabilities":7}`} {
			s.post("/shop", token, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`).want(t, http.StatusOK, `"error"`)
		}
	}
	s.post("/shop", token, listTools).want(t, http.StatusOK, "search_entities")
}

func TestInternalErrorsGoToTheLogAlone(t *testing.T) {
	t.Parallel()
	var log lockedBuffer
	s := startShop(t, host.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}, server.HTTPOptions{})
	token := s.Token("shop", "jane", readWrite)
	_, err := s.Catalog.DB.ExecContext(t.Context(), "DROP TABLE catalog_version")
	s.Check(err)
	r := s.post("/shop", token, listTools).want(t, http.StatusServiceUnavailable, "server's log")
	if strings.Contains(r.body, "catalog_version") || !strings.Contains(log.String(), "catalog_version") {
		t.Errorf("answer: %s\nlog: %s", r.body, log.String())
	}
	s.send(http.MethodGet, "/readyz", "", "").want(t, http.StatusServiceUnavailable)
	s.send(http.MethodGet, "/healthz", "", "").want(t, http.StatusOK)
}

func TestMirroredHeaderMustMatchTheBody(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	token := s.Token("shop", "jane", readWrite)
	body := callOf("test_x_mcp_header", `{"region":"east"},"_meta":{"io.modelcontextprotocol/protocolVersion":"`+latest+`","io.modelcontextprotocol/clientCapabilities":{}}`)
	body += strings.Repeat(" ", 4096) // the arguments of a large request are otherwise kept from the SDK
	for _, name := range []string{"test_x_mcp_header", "=?base64?dGVzdF94X21jcF9oZWFkZXI=?="} {
		for region, status := range map[string]int{"east": http.StatusOK, "west": http.StatusBadRequest} {
			s.post("/shop", token, body, "Mcp-Protocol-Version", latest, "Mcp-Method", "tools/call", "Mcp-Name", name, "Mcp-Param-Region", region).want(t, status, region)
		}
	}
}

func TestNodesShareAPostgresCatalog(t *testing.T) {
	t.Parallel()
	catalog := storetest.Postgres.New(t)
	first := startShop(t, host.Options{CatalogURL: catalog}, server.HTTPOptions{})
	second := &shop{hosttest.Start(t, host.Options{CatalogURL: catalog}, server.HTTPOptions{}), t}
	token, read := first.Token("shop", identity.Administrator, readWrite), callOf("get_entity", `{"type":"item","id":1}`)
	second.post("/shop", token, read).want(t, http.StatusOK, "plum")
	first.Check(first.Identity.DeleteToken(t.Context(), identity.Operator, "shop", identity.Administrator))
	second.post("/shop", token, read).want(t, http.StatusUnauthorized)
}
