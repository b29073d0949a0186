package webtest

import (
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"cellarer/internal/testenv"
)

// Look is a window's size and colours.
type Look struct {
	Name          string
	Width, Height int64
	// Scheme is light or dark.
	Scheme string
}

// The looks in which pages are checked.
var (
	Wide       = Look{"wide", 1280, 800, "light"}
	WideDark   = Look{"wide-dark", 1280, 800, "dark"}
	Narrow     = Look{"narrow", 390, 780, "light"}
	NarrowDark = Look{"narrow-dark", 390, 780, "dark"}
)

// Look changes the window.
func (b *Browser) Look(look Look) {
	b.tb.Helper()
	b.Run(chromedp.EmulateViewport(look.Width, look.Height))
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.Scheme}}})
}

// Check fails the test if axe-core finds a fault of WCAG 2.2 AA, or any serious
// one, or the page is wider than the window: when wide and light, or when
// narrow and dark. It takes a screenshot in each look, and leaves the window wide.
func (b *Browser) Check(name string) {
	b.tb.Helper()
	b.loadAxe()
	for _, look := range []Look{NarrowDark, Wide} {
		b.Look(look)
		var faults []string
		b.Eval(findFaults, &faults)
		for _, fault := range faults {
			b.tb.Errorf("%s, %s: %s", name, look.Name, fault)
		}
	}
	if os.Getenv(screenshots) != "" {
		for _, look := range []Look{Narrow, NarrowDark, WideDark, Wide} {
			b.Look(look)
			b.Screenshot(name + "-" + look.Name)
		}
	}
}

const findFaults = `axe.run({preload: false, resultTypes: ["violations"], rules: {"target-size": {enabled: true}}}).then(({violations}) => violations
	.filter((v) => v.impact === "serious" || v.impact === "critical" || v.tags.some((tag) => tag.startsWith("wcag")))
	.map((v) => v.id + ": " + v.help + "\n" + v.nodes.slice(0, 3).map((n) => n.html.slice(0, 200) + "\n" + n.failureSummary).join("\n"))
	.concat(document.documentElement.scrollWidth > innerWidth ? ["the page is wider than the window"] : []))`

func (b *Browser) loadAxe() {
	b.tb.Helper()
	source, err := os.ReadFile(filepath.Join(os.Getenv("CELLARER_TEST_NODE_MODULES"), "axe-core", "axe.min.js"))
	if err != nil {
		testenv.Missing(b.tb, "set CELLARER_TEST_NODE_MODULES to a node_modules folder that holds axe-core")
	}
	b.Eval(string(source)+";0", nil)
}

const screenshots = "CELLARER_TEST_SCREENSHOTS"

// Screenshot leaves NAME.png, of the whole page, if a folder is named for it.
func (b *Browser) Screenshot(name string) {
	b.tb.Helper()
	if folder := os.Getenv(screenshots); folder != "" {
		check(b.tb, os.MkdirAll(folder, 0o755))
		check(b.tb, os.WriteFile(filepath.Join(folder, name+".png"), run(b, "taking a screenshot", chromedp.FullScreenshot(100)), 0o644))
	}
}
