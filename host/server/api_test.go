package server_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

func TestAPIStatusCodes(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	token := s.Token("shop", "jane", identity.ScopeAPI)
	s.post("/shop/api/echo", token, `{"text":"hi"}`).want(t, http.StatusOK, `{"text":"hi"}`).wantHeader(t, "Content-Type", "application/json")
	s.post("/shop/api/whoami", token, "").want(t, http.StatusOK, `"user":"jane"`)
	s.post("/shop/api/echo_with_image", token, `{"text":"hi"}`).want(t, http.StatusOK, `"text":"hi"`, `"_content":[{"type":"image","data":"iVBORw0KGgo="`)
	s.post("/shop/api/echo", token, `{"text":`).want(t, http.StatusBadRequest, `"code":"invalid"`)
	s.post("/shop/api/whoami?dry_run=true", token, "").want(t, http.StatusBadRequest, "no arguments in the URL")
	s.post("/shop/api/ecko", token, `{}`).want(t, http.StatusNotFound, "did you mean `echo`")
	s.post("/shop/api/list_entity_types", token, `{}`).want(t, http.StatusNotFound, "over MCP only")
	s.send(http.MethodGet, "/shop/api/echo", token, "").want(t, http.StatusMethodNotAllowed)
	for code, status := range map[abi.Code]int{
		abi.CodeInvalid: 400, abi.CodeForbidden: 403, abi.CodeNotFound: 404, abi.CodeConflict: 409, abi.CodeLimit: 422,
		abi.CodeScript: 422, abi.CodePlugin: 500, abi.CodeUnavailable: 503, abi.CodeTimeout: 504,
	} {
		s.post("/shop/api/fail", token, `{"code":"`+string(code)+`"}`).want(t, status, `"code":"`+string(code)+`"`)
	}
}

func TestAPINeedsItsScopeButNotTheAllowList(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Configure("shop", "anonymous=true", "mcp_allow=group:admins")
	s.send(http.MethodGet, "/shop/api/me", "", "").want(t, http.StatusUnauthorized)
	s.send(http.MethodGet, "/shop/api/me", s.Token("shop", "jane", readWrite), "").want(t, http.StatusForbidden).
		wantHeader(t, "WWW-Authenticate", `Bearer realm="cellarer", error="insufficient_scope", scope="api"`+s.metadataOf("/shop/api"))
	token := s.Token("shop", "jane", identity.ScopeAPI)
	s.post("/shop", token, listTools).want(t, http.StatusForbidden, "allow-list")
	s.send(http.MethodGet, "/shop/api/me", token, "").
		want(t, http.StatusOK, `{"database":"shop","user":"jane","admin":false,"groups":["sales"],"attributes":{"employee":"3"},"scopes":["api"]}`)
}

func TestAPIActsWithinTheUsersRights(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Install("shop", "stock.js", []byte(`
		cellarer.plugin({name: "stock", version: "1.0.0", capabilities: {"data:read": ["item"], "data:write": ["item"]}});
		cellarer.tool({name: "items", description: "Lists items."}, () => cellarer.call("search_entities", {type: "item"}));
		cellarer.tool({name: "eat", description: "Deletes an item."}, () => cellarer.call("delete_entities", {type: "item", ids: [1]}));`))
	token := s.Token("shop", "jane", identity.ScopeAPI)
	s.post("/shop/api/items", token, "").want(t, http.StatusNotFound)
	s.Grant("shop", rights.Grant{Type: "item", To: "jane", Can: rights.Read, Where: "id = 1"})
	s.post("/shop/api/items", token, "").want(t, http.StatusOK, "plum", `"count":1`)
	s.post("/shop/api/eat", token, "").want(t, http.StatusForbidden)
	s.post("/shop/api/eat", s.Token("shop", identity.Administrator, identity.ScopeAPI), "").want(t, http.StatusOK, `"deleted":1`)
}

func TestOpenAPIDescribesTheCustomTools(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	r := s.send(http.MethodGet, "/shop/api/openapi.json", s.Token("shop", "jane", identity.ScopeAPI), "").
		want(t, http.StatusOK, `"openapi":"3.1.0"`, `"url":"`+s.URL+`/shop/api"`)
	var document struct {
		Paths map[string]map[string]struct {
			RequestBody struct {
				Content map[string]struct{ Schema struct{ Required []string } }
			}
		}
		Components map[string]map[string]json.RawMessage
	}
	s.Check(json.Unmarshal([]byte(r.body), &document))
	if required := document.Paths["/echo"]["post"].RequestBody.Content["application/json"].Schema.Required; strings.Join(required, ",") != "text" {
		t.Errorf("echo requires %v", required)
	}
	if document.Paths["/me"] == nil || document.Paths["/search_entities"] != nil {
		t.Error("want /me, and no built-in tool")
	}
	references := regexp.MustCompile(`"#/components/(\w+)/(\w+)"`).FindAllStringSubmatch(r.body, -1)
	if len(references) == 0 {
		t.Error("no references")
	}
	for _, ref := range references {
		if document.Components[ref[1]][ref[2]] == nil {
			t.Errorf("%s leads nowhere", ref[0])
		}
	}
}
