package account_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/web/account"
	"cellarer/host/web/webtest"
)

func TestMain(m *testing.M) { webtest.Main(m) }

func TestEveryMessageIsTranslated(t *testing.T) { webtest.Translations(t, account.Bundle) }

// newHost has jane and bob in shop, and nobody in vault.
func newHost(t *testing.T) *hosttest.Host {
	h := hosttest.New(t)
	h.Create("shop")
	h.Create("vault")
	h.AddMember(identity.Member{Database: "shop", Name: "jane"})
	h.AddMember(identity.Member{Database: "shop", Name: "bob"})
	return h
}

const (
	tokenPath     = "/account/databases/shop/token"
	secretPattern = `id="secret">([^<]+)<`
)

func TestTheStartLeadsToOnesOwnDatabases(t *testing.T) {
	h := newHost(t)
	for _, path := range []string{"/", "/account"} {
		if got := webtest.Visit(t, h, "").Get(path).Path; got != "/signin?next="+url.QueryEscape(path) {
			t.Errorf("a stranger's %s ends at %s", path, got)
		}
	}
	jane := webtest.Visit(t, h, "jane")
	if got := jane.Get("/").Path; got != "/shop" {
		t.Errorf("with one database, / ends at %s", got)
	}
	jane.Get("/?all").Want(http.StatusOK, "shop").Lacks("vault", "/admin")
	jane.Get("/account").Want(http.StatusOK, h.URL+"/shop").Lacks("vault")
	webtest.Visit(t, h, identity.Administrator).Get("/").Want(http.StatusOK, "shop", "vault")
	webtest.Visit(t, hosttest.New(t), identity.Administrator).Get("/").Want(http.StatusOK, "No database yet")
}

func TestATokenIsShownOnceReplacedAndDeleted(t *testing.T) {
	h := newHost(t)
	jane := webtest.Visit(t, h, "jane")
	shown := jane.Post(tokenPath, url.Values{"scope": {"read"}}).Want(http.StatusOK, "Claude Code", "Codex", "Cursor", "VS Code", "Copilot Studio")
	first := shown.Find(secretPattern)
	shown.Want(http.StatusOK, h.URL+`/shop --header "Authorization: Bearer `+first)
	if got := shown.Header.Get("Cache-Control"); got != "no-store" || !h.Admits("shop", first) {
		t.Errorf("the token does not work, or its page has Cache-Control %q", got)
	}
	jane.Get("/account").Want(http.StatusOK, "Active Scopes read Valid").Lacks(first)

	second := jane.Post(tokenPath, url.Values{"scope": {"read", "write", "api"}}).Want(http.StatusOK, "has stopped working", "openapi.json").Find(secretPattern)
	if h.Admits("shop", first) || !h.Admits("shop", second) {
		t.Error("the second token did not replace the first")
	}
	jane.Post(tokenPath, nil).Want(http.StatusOK, "Tick at least one", "Scopes read write api")
	jane.Post(tokenPath, url.Values{"scope": {"root"}}).Want(http.StatusUnprocessableEntity)
	jane.Post(tokenPath+"/delete", nil).Want(http.StatusOK, "The token is deleted.", "No token")
	if h.Admits("shop", second) {
		t.Error("a deleted token works")
	}
}

func TestAnothersDatabaseIsAnsweredLikeNone(t *testing.T) {
	jane := webtest.Visit(t, newHost(t), "jane")
	form := url.Values{"scope": {"read"}}
	hidden := jane.Post("/account/databases/vault/token", form).Want(http.StatusNotFound)
	if missing := jane.Post("/account/databases/vaulx/token", form); hidden.Body != missing.Body {
		t.Errorf("%s\ndiffers from\n%s", hidden.Text(), missing.Text())
	}
}

func TestOutsideTheAllowListOnlyTheAPIIsOffered(t *testing.T) {
	h := newHost(t)
	h.Configure("shop", "mcp_allow=bob")
	jane := webtest.Visit(t, h, "jane")
	jane.Get("/account").Want(http.StatusOK, "use the custom API", "not on this database's allow-list").Lacks(`value="read"`, `value="write"`, h.URL+"/shop")
	jane.Post(tokenPath, url.Values{"scope": {"read", "api"}}).Want(http.StatusForbidden)
	jane.Post(tokenPath, url.Values{"scope": {"api"}}).Want(http.StatusOK).Lacks("Claude Code")
}

func TestAnOpenDatabaseGivesTheAddressThatAsks(t *testing.T) {
	h := newHost(t)
	h.Configure("shop", "anonymous=true")
	webtest.Visit(t, h, "jane").Get("/account").Want(http.StatusOK, h.URL+"/shop/signed-in")
}

func TestOnlyItsOwnerDisconnectsAnApp(t *testing.T) {
	h := newHost(t)
	const name = `<img src=x onerror=alert(1)>`
	token := h.ConnectApp("shop", "jane", name, identity.ScopeRead)
	jane := webtest.Visit(t, h, "jane")
	listed := jane.Get("/account").Want(http.StatusOK, name+" app.example.com")
	if strings.Contains(listed.Body, name) {
		t.Error("an app's name is markup")
	}
	form := url.Values{"id": {listed.Find(`name="id" value="(\d+)"`)}, "user": {"jane"}}
	webtest.Visit(t, h, "bob").Post("/account/disconnect", form).Want(http.StatusOK, "no connected app")
	if !h.Admits("shop", token) {
		t.Fatal("bob disconnected jane's app")
	}
	jane.Post("/account/disconnect", form).Want(http.StatusOK, "The app is disconnected.", "No app is connected.")
	if h.Admits("shop", token) {
		t.Error("a disconnected app gets in")
	}
}

func TestChangingThePasswordEndsOtherAccess(t *testing.T) {
	h := newHost(t)
	webtest.Visit(t, h, "jane").Get("/account").Want(http.StatusOK, "You sign in without a password").Lacks("Current password")
	h.Check(h.Identity.ChangeMember(t.Context(), identity.Operator, "shop", "jane", identity.MemberChange{Password: new("old password")}))
	app, here, there := h.ConnectApp("shop", "jane", "Claude", identity.ScopeRead), webtest.Visit(t, h, "jane"), webtest.Visit(t, h, "jane")
	change := func(current, next, again string) *webtest.Answer {
		return here.Post("/account/password", url.Values{"current": {current}, "new": {next}, "again": {again}})
	}
	change("wrong password", "new password", "new password").Want(http.StatusUnprocessableEntity, "not your current password").Lacks("wrong password")
	change("old password", "new password", "new passwort").Want(http.StatusUnprocessableEntity, "differ")
	change("old password", "short", "short").Want(http.StatusUnprocessableEntity, "Use 8 to")
	there.Get("/account").Want(http.StatusOK, "Signed in as jane")

	change("old password", " new password ", " new password ").Want(http.StatusOK, "Your password is changed", "Signed in as jane")
	if there.Get("/account").Path == "/account" || h.Admits("shop", app) {
		t.Error("another browser or an app outlived the password")
	}
	change(" new password ", "third password", "third password").Want(http.StatusOK, "Your password is changed")
}

func TestThePagesInABrowser(t *testing.T) {
	h := newHost(t)
	h.AddMember(identity.Member{Database: "vault", Name: "jane", Admin: true})
	h.Check(h.Identity.ChangeMember(t.Context(), identity.Operator, "shop", "jane", identity.MemberChange{Password: new("old password")}))
	h.ConnectApp("shop", "jane", "Claude", identity.ScopeRead|identity.ScopeWrite)
	b := webtest.Open(t, h)
	b.SignIn("jane")
	b.Go("/")
	b.Check("home")

	b.Click("#account-menu summary")
	b.Follow(`#account-menu a[href="/account"]`)
	b.Follow("#token-shop footer button")
	b.Check("account-token")
	token := b.Text("#secret")
	b.Follow("main .actions a")
	b.Check("account")

	b.Click("#token-shop .danger")
	b.Click(`#confirm [value=""]`)
	if !h.Admits("shop", token) {
		t.Fatal("the token is gone, though its deletion was cancelled")
	}
	b.Click("#token-shop .danger")
	b.Follow("#confirm [value=yes]")
	if h.Admits("shop", token) {
		t.Error("the token outlived its deletion")
	}
}
