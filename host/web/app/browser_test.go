package app_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

// pick searches in the picker that has the focus, and takes its first match.
func pick(b *webtest.Browser, text, match string) {
	b.Press(text)
	b.Until(`document.getElementById(document.activeElement.getAttribute("aria-activedescendant"))?.textContent.startsWith("` + match + `")`)
	b.Press(kb.Enter)
}

func (w *world) choose(b *webtest.Browser, css, name string, content []byte) chromedp.Action[chromedp.Void] {
	path := filepath.Join(w.t.TempDir(), name)
	w.Check(os.WriteFile(path, content, 0o600))
	b.Until(`document.querySelector("` + css + `") !== null`)
	return chromedp.SetUploadFiles(chromedp.CSS(css), []string{path})
}

func wantText(t *testing.T, b *webtest.Browser, css, text string) {
	t.Helper()
	if got := b.Text(css); !strings.Contains(got, text) {
		t.Errorf("%s shows %q, want %q", css, got, text)
	}
}

func TestEveryControlInABrowser(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	b := w.browse("ada")
	b.Go("/shop")
	b.Check("app-home")
	b.Press("/")
	b.Press("ash")
	b.Load(chromedp.KeyEvent(kb.Enter))
	wantText(t, b, ".results", "Three legs of ash")
	b.Check("app-search")

	b.Go("/shop/types/product/new")
	for field, text := range map[string]string{
		"name": "Bench", "state": "sold", "price": "dear", "stock": "3", "weight": "7.25", "launched": "2026-03-01", "checked": "2026-03-01T14:30",
		"slogan-en": "Room for two", "slogan-cs": "Místo pro dva", "notes": "Oiled\ntwice", "extra": `{"seats": 2}`,
	} {
		b.Fill("#field-"+field, text)
	}
	b.Click("#field-maker")
	b.Wait("#field-maker-choices li")
	b.Check("form-picker")
	pick(b, "zdar", "Žďár")
	b.Click("#field-active")
	b.Click("[name='f.rooms'][value=garden]")
	for _, tag := range []string{"mistake", "outdoor", "oak"} {
		b.Click("#field-tags-box [data-adds]")
		b.Press(tag)
	}
	b.Click("#field-tags-box li [data-removes]")
	b.Click("#field-dealers-box [data-adds]")
	pick(b, "oak", "Oak")

	b.Click("#field-story")
	b.Press("Made of ")
	b.Click("[data-command=bold]")
	b.Press("oak")
	b.Click("[data-command=bold]")
	b.Press(kb.Enter)
	b.Eval(`{ const clipboardData = new DataTransfer();
		clipboardData.setData("text/html", '<style>p{}</style><ul style="color:red"><li><font>Pasted</font></li></ul><script>alert(1)<\/script>');
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true})); }`, nil)
	b.Run(w.choose(b, "rich-editor [type=file]", "grain.png", picture(2000, 200)))
	b.Until(`document.querySelector("#field-story img")?.naturalWidth === 1600`)
	b.Run(w.choose(b, "#field-photo", "bench.png", picture(40, 40)))

	b.Click("#save")
	wantText(t, b, "#field-price-error", "Enter a number")
	b.Until(`document.activeElement.id === "field-price"`)
	b.Check("form-refused")
	b.Fill("#field-price", "1,999.90")
	b.Load(chromedp.KeyEvent(kb.Enter))
	w.holds("product", 2, `{"name": "Bench", "maker": 2, "state": "sold", "price": 1999.9, "stock": 3, "weight": 7.25, "launched": "2026-03-01", "active": false,
		"rooms": ["garden"], "tags": ["outdoor", "oak"], "dealers": [1], "slogan": {"en": "Room for two", "cs": "Místo pro dva"}, "notes": "Oiled\ntwice", "extra": {"seats": 2}}`)
	wantText(t, b, "#field-story b", "oak")
	wantText(t, b, "#field-story li", "Pasted")
	b.Until(`document.querySelector("#field-story img").naturalWidth === 1600`)
	wantText(t, b, "#field-photo-box .file", "bench.png")
	b.Follow("#save")
	wantText(t, b, "main > .notice", "Nothing has changed.")

	b.Load(w.choose(b, "#attachments [type=file]", "assembly.txt", []byte("Four screws")))
	wantText(t, b, "#attachments", "assembly.txt")
	b.Click("[data-opens=share]")
	b.Fill("#share-with", "anna")
	b.Check("form-sharing")
	b.Follow("#share .primary")
	b.Fill("#field-stock", "8")
	b.Follow("#save")
	b.Check("form")
	b.Follow("#history [name=change]")
	w.holds("product", 2, `{"stock": 3}`)
	b.Follow("#history header a")
	b.Check("history")

	anna := w.browse("anna")
	anna.Go("/shop/types/product/2")
	wantText(t, anna, "#field-slogan", "Room for two")
	anna.Check("form-read-only")

	b.Go("/shop/types/product/2")
	b.Click("[value=delete]")
	b.Follow("#confirm [value=yes]")
	wantText(t, b, "main > .notice", "“Bench” has been deleted.")
	b.Check("history-deleted")
}

func TestTabsGridsAndButtonsInABrowser(t *testing.T) {
	w := workshop(t, storetest.SQLite)
	b := w.browse("anna")
	b.Go("/shop/types/repair/new?set.customer=1")
	b.Fill("#field-subject", "Bent wheel")
	b.Click("[role=tab]")
	b.Press(kb.ArrowRight)
	b.Fill("#field-price", "-5")
	b.Click("[role=tab]")
	b.Click("#save")
	wantText(t, b, "[role=tabpanel]:not([hidden]) .error", "Charge nothing")
	b.Check("form-tabs-refused")
	b.Click("[role=tab]")
	b.Click("#problem a")
	b.Until(`document.activeElement.id === "field-price"`)
	b.Fill("#field-price", "40")
	b.Follow("#save")

	b.Follow(".children a[href*='/new']")
	b.Fill("#field-name", "Spoke")
	b.Fill("#field-cost", "2.5")
	b.Follow("#save")
	wantText(t, b, ".children table", "Spoke")
	b.Fill("#field-subject", "Buckled wheel")
	b.Fill(".children [type=search]", "rim")
	b.Until(`!document.querySelector(".children").textContent.includes("Spoke")`)
	b.Follow("[value=quote]")
	wantText(t, b, "main > .notice", "The parts cost 2.5.")
	b.Check("form-tabs")
	b.Click("#control-work-tab")
	b.Follow("[value=finish]")
	wantText(t, b, "[role=tabpanel]:not([hidden]) #field-price", "40.00")
	w.holds("repair", 1, `{"subject": "Buckled wheel", "status": "done", "mechanic": "anna"}`)
}

func TestWhatWasTypedOutlivesAnEntityThatHasGone(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	w.grant("maker", "anna", rights.AllActions)
	b := w.browse("anna")
	b.Go("/shop/types/maker/2")
	b.Fill("#field-name", "Long in the typing")
	w.visit("ada").Post("/shop/types/maker/2", url.Values{"action": {"delete"}}).Want(ok)
	b.Click("#save")
	b.Wait("#problem")
	wantText(t, b, "#problem", "may not exist")
	b.Until(`document.getElementById("field-name").value === "Long in the typing"`)
}

func TestAnInstantIsEditedInTheBrowsersZone(t *testing.T) {
	w := attached(t, storetest.Postgres.New(t, `CREATE TABLE call (id int PRIMARY KEY, at timestamptz); INSERT INTO call VALUES (1, '2026-07-01 10:00:00.5+00')`), true)
	b := w.browse("ada")
	_, err := chromedp.Call(b.Context, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Europe/Prague"})
	w.Check(err)
	b.Go("/shop/types/call/1")
	b.Until(`document.getElementById("field-at").value === "2026-07-01T12:00"`)
	b.Follow("#save")
	wantText(t, b, "main > .notice", "Nothing has changed.")
	b.Fill("#field-at", "2026-01-15T09:00")
	b.Follow("#save")
	w.holds("call", 1, `{"at": "2026-01-15T08:00:00Z"}`)
}

func TestABrowserSendsAnUntouchedFormBackUnchanged(t *testing.T) {
	b := loose(t, looseRows).browse("ada")
	b.Go("/shop")
	for id := 1; id <= looseRows; id++ {
		var said string
		b.Eval(fmt.Sprintf(`(async (path) => {
			const read = async (answer) => new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
			document.querySelector("main").replaceWith(await read(await fetch(path)));
			return (await read(await fetch(path, {method: "POST", body: new FormData(document.forms.entity)}))).querySelector(".notice").textContent;
		})("/shop/types/loose/%d")`, id), &said)
		if !strings.Contains(said, "Nothing has changed.") {
			t.Errorf("saving %d says %s", id, said)
		}
	}
}

func TestChinookInABrowser(t *testing.T) {
	b := attached(t, storetest.SQLite.Chinook(t), true).browse("ada")
	for name, path := range map[string]string{"home": "", "invoice": "/types/Invoice/98", "employee": "/types/Employee/2"} {
		b.Go("/shop" + path)
		b.Check("chinook-" + name)
	}
}
