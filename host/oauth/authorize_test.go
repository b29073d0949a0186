package oauth_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"cellarer/host/oauth"
	"cellarer/host/web/webtest"
)

func TestNobodyIsSentToAnAddressThatTheAppHasNotRegistered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.appOf(`{"redirect_uris": ["` + callback + `", "http://127.0.0.1:5000/back?app=1", "http://localhost/back", "cursor://anysphere.cursor-mcp/oauth/callback"]}`)
	for _, changed := range []string{
		"", callback + "/", callback + "?next=1", callback + "#", "https://app.example:8443/callback", "https://app.example.evil.example/callback",
		"http://app.example/callback", "http://127.0.0.1:5000/other?app=1", "http://localhost:80@evil.example/back", "http://[::1]:5000/back?app=1",
	} {
		a.jane.Get(a.authorizePath("redirect_uri", changed)).Want(http.StatusBadRequest, "redirect_uri is not one")
		a.jane.Post(a.authorizePath("redirect_uri", changed), allow).Want(http.StatusBadRequest, "redirect_uri is not one")
	}
	a.jane.Get(a.authorizePath()+"&redirect_uri=https://evil.example/").Want(http.StatusBadRequest, "more than once")
	a.jane.Get(a.authorizePath("client_id", "nobody")).Want(http.StatusBadRequest, "not registered")
	for _, a.redirect = range []string{"http://127.0.0.1:61234/back?app=1", "http://localhost:61234/back", "cursor://anysphere.cursor-mcp/oauth/callback"} {
		if a.code() == "" {
			t.Errorf("no code for %s", a.redirect)
		}
	}
}

func TestAFaultyRequestGetsNoCodeAndRedirectsUnaskedOnlyToLoopback(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	scheme := w.appOf(`{"redirect_uris": ["somebrowser://app.example/back"]}`)
	scheme.jane.Get(scheme.authorizePath("code_challenge", "")).Want(http.StatusBadRequest)
	site, local := w.app(), w.appOf(`{"redirect_uris": ["http://127.0.0.1:5000/back"]}`)
	for _, c := range [][3]string{
		{"code_challenge", "", oauth.InvalidRequest},
		{"code_challenge_method", "plain", oauth.InvalidRequest},
		{"code_challenge_method", "", oauth.InvalidRequest},
		{"response_type", "", oauth.InvalidRequest},
		{"response_type", "token", oauth.UnsupportedResponseType},
		{"resource", "https://other.example/shop", oauth.InvalidTarget},
	} {
		site.jane.Get(site.authorizePath(c[0], c[1])).Want(http.StatusBadRequest, "Go back to app.example")
		for _, answer := range []url.Values{
			site.answerOf(site.jane.Post(site.authorizePath(c[0], c[1]), allow)), local.answerOf(local.jane.Get(local.authorizePath(c[0], c[1]))),
		} {
			if answer.Get("error") != c[2] || answer.Has("code") {
				t.Errorf("%s=%s: %v", c[0], c[1], answer)
			}
		}
	}
}

func TestAPersonGivesOnlyWhatTheyAreOffered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Create("payroll")
	a := w.app()
	if answer := a.answerOf(a.jane.Post(a.authorizePath(), with(allow, "decision", "deny"))); answer.Get("error") != oauth.AccessDenied || answer.Has("code") {
		t.Errorf("cancelling gave %v", answer)
	}
	a.jane.Post(a.authorizePath(), with(allow, "scope", "")).Want(http.StatusUnprocessableEntity, "Tick at least one")
	a.jane.Post(a.authorizePath(), with(allow, "user", "bob")).Want(http.StatusUnprocessableEntity, "someone else")
	a.jane.Post(a.authorizePath(), with(allow, "scope", "api")).Want(http.StatusForbidden)
	a.jane.Post(a.authorizePath(), with(allow, "database", "crm")).Want(http.StatusForbidden)
	w.homebody("").Post(a.authorizePath(), allow).Want(http.StatusSeeOther).Lacks("code=")

	// Without a resource, the person picks among their own databases.
	a.jane.Get(a.authorizePath("resource", "")).Want(http.StatusOK, "Choose one crm shop").Lacks("payroll")
	a.jane.Post(a.authorizePath("resource", ""), with(allow, "database", "payroll")).Want(http.StatusForbidden)
	code := a.answerOf(a.jane.Post(a.authorizePath("resource", ""), with(allow, "database", "crm"))).Get("code")
	w.call("/crm", a.redeem(code, "resource", "").tokens().Access, `{"name":"list_entity_types"}`).want(http.StatusOK)

	hidden := a.jane.Get(a.authorizePath("resource", w.URL+"/payroll")).Want(http.StatusForbidden).Text()
	if absent := a.jane.Get(a.authorizePath("resource", w.URL+"/absent")).Text(); strings.ReplaceAll(hidden, "payroll", "absent") != absent {
		t.Errorf("a hidden database is told from a missing one:\n%s\n%s", hidden, absent)
	}

	w.Configure("shop", "mcp_allow=group:admins")
	a.jane.Get(a.authorizePath()).Want(http.StatusForbidden, "may not connect")
	a.jane.Post(a.authorizePath(), allow).Want(http.StatusForbidden)
	a.jane.Get(a.authorizePath("scope", "api")).Want(http.StatusOK, "Use the custom API").Lacks("Read data")
	code = a.answerOf(a.jane.Post(a.authorizePath("scope", "api"), with(allow, "scope", "api"))).Get("code")
	w.send(http.MethodGet, "/shop/api/me", "", "Authorization", "Bearer "+a.redeem(code).tokens().Access).want(http.StatusOK, `"user":"jane"`)
}

// otherSite serves one page on another port, which browsers count as the same
// site: they send it the session's cookie, so only the server's checks stand in the way.
func otherSite(t *testing.T, page string) string {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>"+page) }))
	t.Cleanup(site.Close)
	return site.URL
}

func TestAnotherSiteCanNeitherPostNorFrameTheConsentPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.appOf(`{"redirect_uris": ["` + otherSite(t, "back") + `/back"]}`)
	consent := html.EscapeString(w.URL + a.authorizePath())
	b := webtest.Open(t, w.Host)
	b.SignIn("jane")

	form := `<form method="post" action="` + consent + `"><button>Win</button>`
	for name, values := range allow {
		form += `<input name="` + name + `" value="` + values[0] + `">`
	}
	b.Go(otherSite(t, form))
	if status := b.Follow("button"); status != http.StatusForbidden || !strings.Contains(b.Text("main"), "another site") {
		t.Errorf("a cross-site post got %d: %s", status, b.Text("body"))
	}
	if n, err := w.Catalog.DB.NewSelect().Table("connections").Count(t.Context()); n != 0 || err != nil {
		t.Errorf("%d connections, %v", n, err)
	}

	b.ExpectError("frame-ancestors")
	b.Go(otherSite(t, `<iframe src="`+consent+`" onload="document.title = 'tried'"></iframe>`))
	b.Until(`document.title === "tried"`)
}

func TestMarkupInAClientsNameStaysText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const name = `</bdi><img src=x onerror="alert(1)"><b>Bank</b>`
	a := w.appOf(fmt.Sprintf(`{"client_name": %q, "token_endpoint_auth_method": "none", "redirect_uris": [%q]}`, name+"\u202e\n", callback))
	a.connect()
	b := webtest.Open(t, w.Host)
	b.SignIn("jane")
	for _, path := range []string{"/account", a.authorizePath()} {
		b.Go(path)
		var injected int
		if b.Eval(`document.querySelectorAll("main img[onerror], main b").length`, &injected); injected > 0 || !strings.Contains(b.Text("main"), name) {
			t.Errorf("%s has %d elements of the name, and says %s", path, injected, b.Text("main"))
		}
	}
	if apps, err := w.Identity.Connections(t.Context(), "jane"); err != nil || apps[0].ClientName != name {
		t.Errorf("%+v, %v", apps, err)
	}
}

func TestTheConsentPagesAreUsable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.app()
	b := webtest.Open(t, w.Host)
	b.Go(a.authorizePath())
	b.Check("signin-for-app")
	b.SignIn("jane")
	b.Go(a.authorizePath())
	b.Check("consent")
	b.Follow(`button[value="cs"]`)
	b.Go(a.authorizePath("resource", "", "scope", "api"))
	b.Check("consent-choice-cs")
	b.Follow(`button[value="et"]`)
	b.Go(a.authorizePath("resource", w.URL+"/absent"))
	b.Check("consent-refused-et")

	b.Follow("#switch")
	if want := "/signin?next=" + url.QueryEscape(a.authorizePath("resource", w.URL+"/absent")); b.Path() != want {
		t.Errorf("switching the account led to %s", b.Path())
	}
}
