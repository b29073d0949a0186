package authoring_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"cellarer/host/authoring"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/registry"
)

// terminal collects output until it is read.
type terminal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *terminal) read() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.text.Reset()
	return t.text.String()
}

func greeter(greeting, capabilities string) string {
	return fmt.Sprintf(`cellarer.plugin({name: "greeter", version: "1", capabilities: {%s}});
		cellarer.tool({name: "greet", description: "Greets."}, () => { console.log("greeting"); return %q });`, capabilities, greeting)
}

func TestDevFollowsTheSource(t *testing.T) {
	h := hosttest.New(t)
	h.Create("shop")
	client, file := h.Client("shop", identity.Administrator), filepath.Join(t.TempDir(), "greeter.js")
	write(t, file, greeter("hello", ""))
	project, err := authoring.Open(file)
	check(t, err)

	var output terminal
	firstOnly := func(plan *registry.Plan) bool { return plan.From == nil }
	dev := &authoring.Dev{Project: project, Host: h.Host, Install: registry.Install{Database: "shop", Approve: firstOnly}, Log: &output, Status: &output}
	ctx, stop := context.WithCancel(t.Context())
	ticks, ended := make(chan time.Time), make(chan error)
	go func() { ended <- dev.Run(ctx, ticks) }()
	// One tick notices a change, the next builds, and the third is taken when that is done.
	settle := func() string {
		for range 3 {
			ticks <- time.Time{}
		}
		return output.read()
	}

	wantText(t, settle(), "installed greeter 1 (greet) in shop")
	wantText(t, client.Call("greet", ""), "hello")
	if shown := settle(); strings.Count(shown, "greeting") != 1 || strings.Contains(shown, "installed") {
		t.Errorf("after one call and no change it shows:\n%s", shown)
	}
	for _, change := range []struct{ source, status, answer string }{
		{greeter("good morning", ""), "installed greeter", "good morning"},
		{greeter("broken", "") + "\n}", "greeter.js:3:1", "good morning"},
		{greeter("wants more", "kv: []"), "not approved", "good morning"},
		{greeter("mended", ""), "installed greeter", "mended"},
	} {
		write(t, file, change.source)
		wantText(t, settle(), change.status)
		wantText(t, client.Call("greet", ""), change.answer)
	}
	stop()
	check(t, <-ended)

	dev.Install.Database = "shpo"
	wantText(t, dev.Run(t.Context(), nil), "shop")
}
