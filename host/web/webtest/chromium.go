package webtest

import (
	"context"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"cellarer/internal/testenv"
)

// chromium is the one browser of a test binary. It runs while somebody holds it.
var chromium struct {
	sync.Mutex

	holders int
	ctx     context.Context
	stop    func()
}

// Main runs the tests, keeping the browser from one to the next. Without it
// each test starts the browser anew, unless they run in parallel.
func Main(m *testing.M) {
	defer hold()()
	m.Run()
}

func hold() (release func()) {
	chromium.Lock()
	defer chromium.Unlock()
	chromium.holders++
	return func() {
		chromium.Lock()
		defer chromium.Unlock()
		if chromium.holders--; chromium.holders == 0 && chromium.ctx != nil {
			chromium.stop()
			chromium.ctx = nil
		}
	}
}

func browserContext(tb testing.TB) context.Context {
	tb.Helper()
	path := testenv.Program(tb, "chromium")
	tb.Cleanup(hold())
	chromium.Lock()
	defer chromium.Unlock()
	if chromium.ctx != nil {
		return chromium.ctx
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("accept-lang", "en"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopBrowser := chromedp.NewContext(allocator)
	stop := func() { stopBrowser(); stopAllocator() }
	if err := chromedp.Do(ctx); err != nil {
		stop()
		tb.Fatalf("starting Chromium: %v", err)
	}
	chromium.ctx, chromium.stop = ctx, stop
	return ctx
}
