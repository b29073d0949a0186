package page_test

import (
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/web/page"
	"cellarer/host/web/webtest"
)

func TestEveryMessageIsTranslated(t *testing.T) { webtest.Translations(t, page.Kit) }

func TestTheErrorPageInABrowser(t *testing.T) {
	b := webtest.Open(t, hosttest.New(t))
	if status := b.Go("/no/such/page"); status != 404 {
		t.Errorf("status %d", status)
	}
	b.Check("not-found")
	b.Follow("[name=language][value=cs]")
	if got := b.Text("h1"); got != "Tady nic není" || b.Path() != "/no/such/page" {
		t.Errorf("in Czech, %s says %q", b.Path(), got)
	}
}
