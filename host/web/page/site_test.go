package page_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"cellarer/host/web/page"
)

const ok = http.StatusOK

func TestEveryAnswerForbidsFramesAndInlineScript(t *testing.T) {
	v := newSite(t, "").visit("")
	for _, path := range []string{"/_test/say/x", "/_test/none", "/_test/panic"} {
		header := v.Get(path).Header
		policy := header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "frame-ancestors 'none'") || !strings.Contains(policy, "form-action 'self'") || strings.Contains(policy, "unsafe") ||
			header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s has the headers %v", path, header)
		}
	}
}

func TestOnlyErrorsMeantForPeopleAreShown(t *testing.T) {
	v := newSite(t, "").visit("")
	v.Get("/_test/broken").Want(http.StatusInternalServerError, "server's log").Lacks("secret")
	v.Get("/_test/panic").Want(http.StatusInternalServerError).Lacks("secret")
	v.Get("/_test/refused?hint=choose+another").Want(http.StatusConflict, "The name <b> is taken. Choose another.").Find(`<code>(&lt;b&gt;)</code>`)
	v.Get("/_test/refused?hint=" + url.QueryEscape("`cellarer db list` shows them")).Lacks("db list")
	for _, tool := range []string{"list_entity_types", "get_entity_type", "search_entities", "get_history", "explain_access"} {
		v.Get("/_test/refused?hint="+tool+"+shows+them").Want(http.StatusConflict, "is taken.").Lacks("shows them")
	}
	v.Get("/_test/refused?hint=try+list_price").Want(http.StatusConflict, "Try list_price.")
	v.Header.Set("Accept", "application/json")
	v.Get("/_test/refused").Want(http.StatusConflict, `"code":"conflict"`)
	v.Get("/_test/as/shop").Want(http.StatusUnauthorized, `"code":"forbidden"`)
}

func TestAPathsPartsMayHoldAnything(t *testing.T) {
	const text = "a/b?c#d %e č"
	newSite(t, "").visit("").Get(page.Path("_test", "say", text)).Want(ok, text)
}

func TestAFlashIsShownOnceAsText(t *testing.T) {
	v := newSite(t, "").visit("")
	v.Post("/_test/flash", url.Values{"text": {`<i>"Uloženo"; </i>`}}).Want(ok, `<i>"Uloženo"; </i>`)
	v.Get("/_test/say/again").Lacks("Uloženo")
	v.Post("/_test/flash", url.Values{"text": {strings.Repeat("ž", 9000)}}).Want(ok, "žž…")
}

func TestFormsFromOtherSitesAreRefused(t *testing.T) {
	s := newSite(t, "")
	for _, header := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://evil.example.com"}} {
		v := s.visit("jane")
		v.Header.Set(header[0], header[1])
		v.Post("/_test/flash", nil).Want(http.StatusForbidden, "another site")
	}
}

func TestBodiesAreBounded(t *testing.T) {
	s := newSite(t, "")
	jane, text := s.visit("jane"), func(n int) url.Values { return url.Values{"text": {strings.Repeat("x", n)}} }
	jane.Post("/_test/flash", text(page.MaxFormBytes)).Want(http.StatusRequestEntityTooLarge, "1 MB")
	undeclared := io.MultiReader(strings.NewReader(text(page.MaxFormBytes).Encode()))
	jane.Send(http.MethodPost, "/_test/flash", "application/x-www-form-urlencoded", undeclared).Want(http.StatusRequestEntityTooLarge)
	jane.Send(http.MethodPost, "/_test/flash", "multipart/form-data", strings.NewReader("x")).Want(http.StatusBadRequest)
	jane.Post("/_test/upload", text(page.MaxFormBytes)).Want(ok, "1048576 bytes")
	s.visit("").Post("/_test/upload", text(page.MaxFormBytes)).Want(ok, "sign in for")
}

func TestAssetsAreKeptOnlyUnderTheirOwnHash(t *testing.T) {
	v := newSite(t, "").visit("")
	path := v.Get("/_test/say/x").Find(`href="([^"]+/test.css)"`)
	if asset := v.Get(path).Want(ok, "margin"); !strings.Contains(asset.Header.Get("Cache-Control"), "immutable") || !strings.HasPrefix(asset.Header.Get("Content-Type"), "text/css") {
		t.Errorf("the headers are %v", asset.Header)
	}
	if got := v.Get("/_assets/test/older/test.css").Want(ok).Header.Get("Cache-Control"); got != "no-store" {
		t.Errorf("under another hash, Cache-Control is %q", got)
	}
	v.Get("/_assets/test/x/..%2Fmessages.toml").Want(http.StatusNotFound)
	v.Get("/_test/none").Lacks("test.css")
}

func TestUnderASubPathEveryLinkAndCookieHasIt(t *testing.T) {
	v := newSite(t, "https://example.com/tools/data/").visit("")
	v.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	shown := v.Get("/_test/say/x")
	shown.Find(`href="(/tools/data/a%2Fb/c%20d)"`)
	if all, within := strings.Count(shown.Body, `="/`), strings.Count(shown.Body, `="/tools/data/`); all-within != 1 { // the field next
		t.Errorf("%d of %d paths have the sub-path: %s", within, all, shown.Body)
	}
	if got := v.Get("/_test/as/shop?a=1").Header.Get("Location"); got != "/tools/data/signin?next=%2F_test%2Fas%2Fshop%3Fa%3D1" {
		t.Errorf("a stranger is sent to %s", got)
	}
	v.Header.Set("Origin", "https://example.com") // a proxy has rewritten Host
	cookie := v.Post("/_test/flash", nil).Want(http.StatusSeeOther).Header.Get("Set-Cookie")
	if !strings.HasSuffix(cookie, "; Path=/tools/data; HttpOnly; Secure; SameSite=Lax") {
		t.Errorf("the cookie is %s", cookie)
	}
}

func FuzzNextStaysOnTheSite(f *testing.F) {
	for _, seed := range []string{"/a?b=//c", "//evil.example", `/\evil.example`, "/\t/evil.example", "https://evil.example", "evil.example", ""} {
		f.Add(seed)
	}
	site, base := page.NewSite(page.Options{}), &url.URL{Scheme: "https", Host: "ours.example"}
	asBrowsersRead := strings.NewReplacer(`\`, "/", "\t", "", "\n", "", "\r", "")
	f.Fuzz(func(t *testing.T, next string) {
		r := site.NewRequest(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/?next="+url.QueryEscape(next), nil))
		path := asBrowsersRead.Replace(r.Next("/"))
		if target, err := base.Parse(path); strings.HasPrefix(path, "//") || err == nil && target.Host != base.Host {
			t.Errorf("%q leads to %s", next, path)
		}
	})
}
