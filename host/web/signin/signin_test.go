package signin_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/web/signin"
	"cellarer/host/web/webtest"
)

func TestMain(m *testing.M) { webtest.Main(m) }

func TestTranslations(t *testing.T) { webtest.Translations(t, signin.Bundle) }

const password = " correct horse "

func newShop(t *testing.T, opts server.HTTPOptions) *hosttest.Host {
	t.Helper()
	h := hosttest.Start(t, host.Options{}, opts)
	h.Create("shop")
	h.Check(h.Identity.AddMember(t.Context(), identity.Operator, identity.Member{Database: "shop", Name: "jane"}, new(password)))
	return h
}

func credentials(user, password, next string) url.Values {
	return url.Values{"user": {user}, "password": {password}, "next": {next}}
}

func TestANewMemberChoosesAPasswordAndSignsInByKeyboard(t *testing.T) {
	t.Parallel()
	h := newShop(t, server.HTTPOptions{})
	h.AddMember(identity.Member{Database: "shop", Name: "karel"})
	link, err := h.Identity.NewLink(t.Context(), identity.Operator, "shop", "karel")
	h.Check(err)
	webtest.Visit(t, h, "").Get(link.URL("")).Want(http.StatusOK) // as a mail scanner does

	b := webtest.Open(t, h)
	b.Go(link.URL(h.URL))
	b.Check("link")
	for _, again := range []string{"seven geese", "seven swans"} {
		b.Fill("#password", "seven swans")
		b.Fill("#again", again)
		if status := b.Follow("#choose"); (status == http.StatusOK) != (again == "seven swans") {
			t.Fatalf("repeating it as %q gave %d", again, status)
		}
	}
	if status := b.Go(link.URL(h.URL)); status != http.StatusGone {
		t.Errorf("the second use gave %d", status)
	}
	b.Check("link-gone")

	b.Go("/account")
	b.Click("#account-menu summary")
	b.Follow(`form[action="/signout"] button`)
	b.Go("/account")
	b.Check("signin")
	b.Fill("#user", "karel")
	b.Press("\tseven geese\r")
	b.Wait(`[role="alert"]`)
	b.Check("signin-wrong")
	b.Press("seven swans\r")
	b.Wait("#account-menu")
	if b.Path() != "/account" {
		t.Errorf("ended at %s", b.Path())
	}
}

func TestAWrongPasswordDoesNotTellWhetherTheAccountExists(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newShop(t, server.HTTPOptions{}), "")
	for i := range 6 {
		status := map[bool]int{true: http.StatusForbidden, false: http.StatusTooManyRequests}[i < 5]
		known := v.Post("/signin", credentials("jane", "guess", "")).Want(status).Lacks("guess")
		if unknown := v.Post("/signin", credentials("june", "guess", "")).Want(status); strings.ReplaceAll(unknown.Body, "june", "jane") != known.Body {
			t.Errorf("the pages differ:\n%s\n%s", known.Body, unknown.Body)
		}
	}
}

func TestSigningInLeadsOnlyToThisSiteAndOnlyFromIt(t *testing.T) {
	t.Parallel()
	h := newShop(t, server.HTTPOptions{})
	v := webtest.Visit(t, h, "")
	v.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for next, want := range map[string]string{"/account?a=1": "/account?a=1", "//evil.example": "/", `/\evil.example`: "/", "https://evil.example": "/"} {
		if got := v.Post("/signin", credentials("jane", password, next)).Want(http.StatusSeeOther).Header.Get("Location"); got != want {
			t.Errorf("%s led to %s", next, got)
		}
	}
	v.Header.Set("Sec-Fetch-Site", "cross-site")
	v.Post("/signin", credentials("jane", password, "")).Want(http.StatusForbidden, "another site")
	v.Post("/signout", nil).Want(http.StatusForbidden, "another site")
}

func TestSigningOutEndsTheSessionAndNotOnlyTheCookie(t *testing.T) {
	t.Parallel()
	h := newShop(t, server.HTTPOptions{})
	v, thief := webtest.Visit(t, h, "jane"), webtest.Visit(t, h, "")
	site, err := url.Parse(h.URL)
	h.Check(err)
	thief.Client.Jar.SetCookies(site, v.Client.Jar.Cookies(site))
	thief.Get("/account").Want(http.StatusOK, "jane")
	v.Post("/signout", nil).Want(http.StatusOK, "You have signed out")
	thief.Get("/account").Want(http.StatusOK, "Sign in").Lacks("jane")
}

func TestSigningInWorksUnderASubPathButNotOverPlainHTTP(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newShop(t, server.HTTPOptions{PublicURL: "https://example.com/mcp"}), "")
	v.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if page := v.Get("/signin").Want(http.StatusOK); !strings.Contains(page.Body, `action="/mcp/signin"`) {
		t.Error(page.Body)
	}
	header := v.Post("/signin", credentials("jane", password, "/account")).Want(http.StatusSeeOther).Header
	if cookie := header.Get("Set-Cookie"); header.Get("Location") != "/mcp/account" || !strings.Contains(cookie, "Secure") || !strings.Contains(cookie, "HttpOnly") {
		t.Error(header)
	}

	v = webtest.Visit(t, newShop(t, server.HTTPOptions{PublicURL: "http://intranet.example"}), "")
	v.Get("/signin").Want(http.StatusForbidden, "unencrypted").Lacks(`type="password"`)
	v.Post("/signin", credentials("jane", password, "")).Want(http.StatusForbidden, "unencrypted")
}
