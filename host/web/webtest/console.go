package webtest

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
)

// console gathers a tab's errors.
type console struct {
	mu       sync.Mutex
	errors   []string
	expected []string
}

func (c *console) hear(event any) {
	var text string
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		text = event.ExceptionDetails.Text
		if thrown := event.ExceptionDetails.Exception; thrown != nil {
			text += " " + thrown.Description
		}
	case *runtime.EventConsoleAPICalled:
		if event.Type == "error" {
			for _, arg := range event.Args {
				text += string(arg.Value) + arg.Description + " "
			}
		}
	case *log.EventEntryAdded:
		// A page that refuses a form has a status of 4xx, and is no fault. An asset that is missing is one.
		entry := event.Entry
		refused := entry.Source == "network" && strings.Contains(entry.Text, "status of 4") && !strings.Contains(entry.URL, "/_assets/")
		if entry.Level == "error" && !refused {
			text = entry.Text + " " + entry.URL
		}
	}
	if text != "" {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.errors = append(c.errors, text)
	}
}

// ExpectError lets errors that hold a text pass, and fails the test if by its end none has come.
func (b *Browser) ExpectError(text string) { b.console.expected = append(b.console.expected, text) }

func (c *console) report(tb testing.TB) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, text := range c.errors {
		if !slices.ContainsFunc(c.expected, func(part string) bool { return strings.Contains(text, part) }) {
			tb.Errorf("in the browser's console: %s", text)
		}
	}
	for _, part := range c.expected {
		if !slices.ContainsFunc(c.errors, func(text string) bool { return strings.Contains(text, part) }) {
			tb.Errorf("the browser's console never said %q", part)
		}
	}
}
