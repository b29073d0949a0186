package view_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"cellarer/host/web/webtest"
)

// shows waits until the page has settled, and an element's text holds another.
func shows(b *webtest.Browser, css, text string) {
	b.Until(fmt.Sprintf(`!document.querySelector("[aria-busy]") && document.querySelector(%q)?.innerText.includes(%q)`, css, text))
}

func openDemo(t *testing.T, user, path string) *webtest.Browser {
	t.Helper()
	b := webtest.Open(t, newDemo(t))
	b.SignIn(user)
	b.Go(path)
	return b
}

func TestATableInABrowser(t *testing.T) {
	b := openDemo(t, "anna", "/demo/types/customer")
	b.Eval("window.stayed = true", nil)
	b.Click("#view-page-next")
	shows(b, ".view-pager", "26–45 of 45")

	b.Click("#view-q")
	b.Press("malmo")
	shows(b, ".view-pager", "1–5 of 5")
	b.Press(" hot")
	shows(b, ".view-pager", "1–1 of 1")
	b.Click("#view-q")
	b.Fill("#view-q", "bistro")
	shows(b, ".view-pager", "1–9 of 9")

	b.Click("#view-filter")
	b.Click(`[id="view-owner_id.is"]`)
	b.Press("marek")
	b.Until(`document.querySelector("[role=option][aria-selected=true]")?.innerText.includes("Marek")`)
	b.Click("[role=option]")
	b.Check("table-filter")
	b.Click(".view-sheet[open] .primary")
	shows(b, ".view-chips", "Marek Šťastný")

	b.Run(chromedp.Focus(chromedp.CSS(`[id="view-city.sort"]`)))
	b.Press(kb.Enter)
	shows(b, "tbody tr", "Győr")
	b.Press(kb.Enter) // the heading has kept the focus
	shows(b, "tbody tr", "Plzeň")

	b.Click("#view-columns")
	b.Click(`[name=columns][value=email]`)
	b.Click(".view-sheet[open] .primary")
	b.Until(`!document.querySelector("thead").innerText.includes("E-mail")`)
	b.Check("table")
	b.Eval("history.back()", nil)
	shows(b, "thead", "E-mail")
	b.Until("window.stayed")

	if got, wanted := b.Path(), "/demo/types/customer?owner_id.is=2&q=bistro&sort=-city"; got != wanted {
		t.Errorf("the address is %s, want %s", got, wanted)
	}
	if b.Follow("tbody td:nth-child(4)"); b.Path() != "/demo/types/customer/3" {
		t.Errorf("the first row led to %s", b.Path())
	}
}

func TestOverviewsInABrowser(t *testing.T) {
	b := openDemo(t, "anna", "/demo/pages/dashboard")
	b.Check("dashboard")
	b.Fill(`[id="view-dashboard_status.is"]`, "open")
	shows(b, "#view-dashboard_owed", "–")
	shows(b, "#view-dashboard_latest tbody", "Open")
	b.Click("#view-dashboard_categories summary")
	shows(b, "#view-dashboard_categories table", "Coffee")

	b.Go("/demo/pages/reports")
	b.Check("reports")
	b.Fill(`[id="view-reports_least.value"]`, "99999")
	b.Press(kb.Enter)
	shows(b, "#view-reports_best", "Nothing here yet")

	b.Go("/demo/pages/diary")
	shows(b, "[aria-current=date]", "Grinders for three branches")
	b.Click(".tabs a:last-child")
	shows(b, ".view-entry", "#")
	b.Click("[rel=prev]")
	shows(b, ".view-month", "February 2026")
	b.Click(".view-more")
	shows(b, ".view-day-list .view-pager", " of ")
	b.Check("calendar")
}

func TestTheDemosFormInABrowser(t *testing.T) {
	b := openDemo(t, "anna", "/demo/types/sales_order/1160")
	b.Fill("textarea", "Typed, and not yet saved")
	b.Click(`[id="view-order_card_lines.quantity.sort"]`)
	shows(b, ".view-grid tbody tr", "Burr grinder")
	b.Until(`document.querySelector("textarea").value === "Typed, and not yet saved"`)
	b.Follow(`button[value$="order_card_ship"]`)
	b.Until(`[...document.querySelectorAll("select")].some((field) => field.value === "shipped")`)
}

func drag(b *webtest.Browser, from, to string) {
	middle := func(css string) (at [2]float64) {
		b.Eval(fmt.Sprintf(`(({x, y, width, height}) => [x + width / 2, y + height / 2])(document.querySelector(%q).getBoundingClientRect())`, css), &at)
		return at
	}
	start, end := middle(from), middle(to)
	b.Run(chromedp.MouseEvent(chromedp.MousePressed, start[0], start[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, start[0]+20, start[1], chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseMoved, end[0], end[1], chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, end[0], end[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func TestABoardInABrowser(t *testing.T) {
	h := newDemo(t)
	h.Client("demo", "anna").Call("write_entities", `{"changes": [{"op": "update", "type": "deal", "id": 8, "values": {"amount": null}}]}`)
	b := webtest.Open(t, h)
	b.SignIn("marek")
	b.Go("/demo/pages/pipeline")
	lane := func(stage string) string { return `[data-lane='"` + stage + `"']` }
	card := func(id string) string { return `[id="view-pipeline_board.card.` + id + `"]` }
	const chart = "#view-pipeline_stages .chart-ranking"

	shows(b, chart, "6,060.50")
	drag(b, card("1"), lane("tasting"))
	shows(b, lane("tasting"), "Breakfast teas")
	shows(b, chart, "9,995.25")

	// The card that was moved has the focus.
	b.Run(chromedp.KeyEvent(kb.ArrowRight, chromedp.KeyModifiers(chromedp.ModifierShift)))
	shows(b, lane("offer"), "Breakfast teas")

	b.Click(card("8") + " ~ details summary")
	b.Click(card("8") + ` ~ details [value='"won"']`)
	shows(b, ".view-board [role=alert]", "A deal needs an amount before it is won.")
	shows(b, lane("offer"), "Grinders")
	b.Click(card("1") + " ~ details summary")
	b.Check("board")
	if text := b.Text(".view-lanes"); strings.Contains(text, "Second espresso bar") {
		t.Errorf("Marek sees a deal of Inès: %s", text)
	}
}

func TestAnImportInABrowser(t *testing.T) {
	b := openDemo(t, "marek", "/demo/types/deal/import")
	file := filepath.Join(t.TempDir(), "deals.csv")
	if err := os.WriteFile(file, []byte("Title,Customer,Amount,Next step\nIced tea,1,120.5,03/04/2026\nCold brew,2,80,05/04/2026\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	b.Run(chromedp.SetUploadFiles(chromedp.CSS("#import-file"), []string{file}))
	shows(b, "[role=alert]", "is ambiguous")
	b.Check("import-refused")
	b.Fill("#import-dates", "dmy")
	shows(b, "[role=alert]", "name")
	b.Fill("#import-column-0", "name")
	shows(b, "#import-result tbody", "3 Apr 2026")
	b.Check("import-preview")
	b.Click("#import-confirm")
	shows(b, "#import-done", "Added: 2.")
	b.Follow("#import-done .primary")
	shows(b, "tbody", "Cold brew")
}
