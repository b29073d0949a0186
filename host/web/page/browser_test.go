package page_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"cellarer/host/web/webtest"
)

func TestMain(m *testing.M) { webtest.Main(m) }

func TestTheErrorPageChangesItsLanguage(t *testing.T) {
	b := webtest.Open(t, newSite(t, "").Host)
	if status := b.Go("/_test/none?a=1"); status != http.StatusNotFound {
		t.Errorf("the status is %d", status)
	}
	b.Check("not-found")
	b.Follow("[name=language][value=cs]")
	if got := b.Text("h1"); got != "Tady nic není" || b.Path() != "/_test/none?a=1" {
		t.Errorf("in Czech, %s says %q", b.Path(), got)
	}
}

func TestInlineScriptAndStyleDoNotRun(t *testing.T) {
	b := webtest.Open(t, newSite(t, "").Host)
	b.ExpectError("inline script")
	b.ExpectError("inline style")
	b.Go("/_test/inline")
	if got := b.Text("h1"); got != "untouched" {
		t.Errorf("the heading says %q", got)
	}
}

func TestTheShellWorksByKeyboard(t *testing.T) {
	b := webtest.Open(t, newSite(t, "").Host)
	b.SignIn("jane")
	b.Go("/_test/as/shop")
	b.Check("shell")
	b.Press(kb.Tab + kb.Enter)
	b.Until(`document.activeElement.id === "main"`)
	b.Press("/")
	b.Until(`document.activeElement.name === "q"`)
	b.Press(kb.Tab + kb.Tab + kb.Enter)
	b.Wait("#account-menu .menu-list")
	b.Press(kb.Tab + kb.Escape)
	b.Until(`document.activeElement.matches("#account-menu:not([open]) summary")`)

	b.Look(webtest.Narrow)
	b.Until(`!document.getElementById("sidebar").checkVisibility()`)
	b.Click(".sidebar-button")
	b.Wait("#sidebar [aria-current]")
	b.Press(kb.Escape)
	b.Until(`!document.getElementById("sidebar").checkVisibility()`)
}
