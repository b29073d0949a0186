package webtest

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"cellarer/host/hosttest"
)

// patience is how long one step may take.
const patience = time.Minute

// Browser is a tab with cookies of its own. An error in its console, a
// violation of the content security policy included, fails the test.
type Browser struct {
	// Context is the tab's, for what the methods do not cover.
	Context context.Context

	tb      testing.TB
	host    *hosttest.Host
	console *console
}

// Open opens a wide tab in the light colours, in which nobody is signed in.
func Open(tb testing.TB, h *hosttest.Host) *Browser {
	tb.Helper()
	ctx, closeTab := chromedp.NewContext(browserContext(tb), chromedp.WithNewBrowserContext())
	b := &Browser{Context: ctx, tb: tb, host: h, console: &console{}}
	tb.Cleanup(func() {
		closeTab()
		b.console.report(tb)
	})
	check(tb, chromedp.Listen(ctx, b.console.hear))
	b.Look(Wide)
	return b
}

// Run does steps of chromedp.
func (b *Browser) Run(steps ...chromedp.Action[chromedp.Void]) {
	b.tb.Helper()
	run(b, "in the browser", chromedp.Steps(steps...))
}

func run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.Context, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.fail(what, err)
	}
	return result
}

func (b *Browser) fail(what string, err error) {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.Context, patience/10)
	defer cancel()
	shown, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText.slice(0, 2000)`)) // it only helps to explain
	b.tb.Fatalf("%s: %v\nat %s", what, err, shown)
}

func call[P, R any](b *Browser, command cdp.Command[P, R], params P) {
	b.tb.Helper()
	_, err := chromedp.Call(b.Context, command, params)
	check(b.tb, err)
}

// SignIn makes the tab a user's, without the form.
func (b *Browser) SignIn(user string) {
	b.tb.Helper()
	for _, cookie := range sessionCookies(b.tb, b.host, user) {
		call(b, network.SetCookie, network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: b.host.URL, Path: "/"})
	}
}

// Go opens a path of the host, or a whole address, and returns the status.
func (b *Browser) Go(path string) int {
	b.tb.Helper()
	if strings.HasPrefix(path, "/") {
		path = b.host.URL + path
	}
	return int(run(b, "opening "+path, chromedp.NavigateResponse(path)).Status)
}

// Load does steps that lead to another page, waits for it, and returns its status.
func (b *Browser) Load(steps ...chromedp.Action[chromedp.Void]) int {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.Context, patience)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, steps...)
	if err != nil {
		b.fail("waiting for the next page", err)
	}
	return int(response.Status)
}

// Follow clicks what leads to another page, waits for it, and returns its status.
func (b *Browser) Follow(css string) int {
	b.tb.Helper()
	b.Wait(css)
	return b.Load(chromedp.Click(chromedp.CSS(css)))
}

// Click clicks an element once it is visible.
func (b *Browser) Click(css string) {
	b.tb.Helper()
	run(b, "clicking "+css, chromedp.Click(chromedp.CSS(css)))
}

// Wait returns once an element is visible.
func (b *Browser) Wait(css string) {
	b.tb.Helper()
	run(b, "waiting for "+css, chromedp.WaitVisible(chromedp.CSS(css)))
}

// Fill gives a field a value, with the events that typing or choosing it would send.
func (b *Browser) Fill(css, value string) {
	b.tb.Helper()
	b.Wait(css)
	b.Eval(`{ const field = document.querySelector(`+quote(css)+`); field.focus(); field.value = `+quote(value)+`;
		for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, {bubbles: true})); }`, nil)
}

// Press sends keys to what has the focus. Package chromedp/kb names the special ones.
func (b *Browser) Press(keys string) {
	b.tb.Helper()
	run(b, "pressing keys", chromedp.KeyEvent(keys))
}

// Text returns what an element shows.
func (b *Browser) Text(css string) string {
	b.tb.Helper()
	return strings.TrimSpace(run(b, "reading "+css, chromedp.Text(chromedp.CSS(css))))
}

// Path returns the page's address, without the host's part.
func (b *Browser) Path() string {
	b.tb.Helper()
	return strings.TrimPrefix(run(b, "reading the address", chromedp.Location()), b.host.URL)
}

// Until returns once a JavaScript expression is true.
func (b *Browser) Until(js string) {
	b.tb.Helper()
	run(b, "waiting until "+js, chromedp.Poll[chromedp.Void](js, chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(0)))
}

// Eval runs JavaScript, awaits it, and decodes its value into result unless that is nil.
func (b *Browser) Eval(js string, result any) {
	b.tb.Helper()
	if result == nil {
		run(b, "running a script", chromedp.Evaluate[chromedp.Void](js, chromedp.EvalAwaitPromise))
		return
	}
	check(b.tb, json.Unmarshal(run(b, "running a script", chromedp.Evaluate[[]byte](js, chromedp.EvalAwaitPromise)), result))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return string(quoted)
}
