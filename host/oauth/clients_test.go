package oauth_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/web/webtest"
	"cellarer/internal/testenv"
)

// These tests connect the official clients, which are told only the address,
// with Jane at a real browser.

// person is Jane, with a password and a browser in which she has not signed in.
type person struct {
	*webtest.Browser

	w *world
}

func (w *world) person() person {
	w.setPassword(password)
	return person{webtest.Open(w.t, w.Host), w}
}

// connect does what an app sends her to do, and returns the address that she ends at.
func (p person) connect(address string, write bool) *url.URL {
	p.w.t.Helper()
	if p.Go(address); strings.HasPrefix(p.Path(), "/signin") {
		p.Fill("#user", "jane")
		p.Fill("#password", password)
		p.Follow("#sign-in")
	}
	var ticked []string
	p.Eval(`[...document.querySelectorAll("input[name=scope]")].map((box) => box.value + "=" + box.checked)`, &ticked)
	shown := fmt.Sprint(p.Text("#app"), " ", p.Text("#database"), " ", ticked)
	if shown != "Abacus shop [read=true write=false]" || !strings.HasPrefix(p.Text("#destination"), "127.0.0.1:") {
		p.w.t.Errorf("the consent page shows %s", p.Text("main"))
	}
	if write {
		p.Click("#scope-write")
	}
	p.Follow("#allow")
	back, err := url.Parse(p.Path())
	p.w.Check(err)
	return back
}

// disconnect ends her newest connection.
func (p person) disconnect() {
	p.w.t.Helper()
	p.Go("/account")
	p.Follow(`button[name="id"]`)
}

// eachAddress runs a test on a private database, and on one that allows anonymous callers.
func eachAddress(t *testing.T, test func(w *world, address string)) {
	t.Helper()
	for path, anonymous := range map[string]string{"shop": "false", "shop/signed-in": "true"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Configure("shop", "anonymous="+anonymous)
			test(w, w.URL+"/"+path)
		})
	}
}

var errAskedAgain = errors.New("the app was sent to sign in again")

// goClient connects. Each time that it needs the person, it takes one of writes,
// which says whether she ticks that box.
func goClient(p person, address string, config auth.AuthorizationCodeHandlerConfig, writes ...bool) *hosttest.Client {
	p.w.t.Helper()
	config.AuthorizationCodeFetcher = func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		if len(writes) == 0 {
			return nil, errAskedAgain
		}
		answer := p.connect(args.URL, writes[0]).Query()
		writes = writes[1:]
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
	pool := &http.Transport{}
	p.w.t.Cleanup(pool.CloseIdleConnections)
	config.Client = &http.Client{Transport: pool}
	handler, err := auth.NewAuthorizationCodeHandler(&config)
	p.w.Check(err)
	return hosttest.Dial(p.w.t, &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: config.Client, OAuthHandler: handler}, "", nil)
}

func registering(t *testing.T) auth.AuthorizationCodeHandlerConfig {
	t.Helper()
	return auth.AuthorizationCodeHandlerConfig{DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
		Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Abacus", RedirectURIs: []string{otherSite(t, "back") + "/back"}},
	}}
}

const fig = `{"changes": [{"op": "create", "type": "item", "values": {"name": "fig"}}]}`

func TestTheGoClientConnectsByAddressAloneAndIsDisconnected(t *testing.T) {
	t.Parallel()
	eachAddress(t, func(w *world, address string) {
		p := w.person()
		client := goClient(p, address, registering(w.t), false, true)
		if found := client.Call("search_entities", `{"type": "item"}`); !strings.Contains(found, "quince") {
			w.t.Errorf("found %s", found)
		}
		// Writing was not ticked, so the client asks for it, and then goes on.
		client.Call("write_entities", fig)

		p.disconnect()
		if _, err := client.Session.CallTool(w.t.Context(), &mcp.CallToolParams{Name: "list_entity_types"}); !errors.Is(err, errAskedAgain) {
			w.t.Errorf("after the disconnect: %v", err)
		}
	})
}

func TestTheGoClientSignsInWhenAnonymousAccessIsNotEnough(t *testing.T) {
	t.Parallel()
	redirect := otherSite(t, "back") + "/back"
	w := startWorld(t, host.Options{Network: newInternet(t, redirect).Network}, server.HTTPOptions{})
	w.Configure("shop", "anonymous=true")
	client := goClient(w.person(), w.URL+"/shop", auth.AuthorizationCodeHandlerConfig{
		ClientIDMetadataDocumentConfig: &auth.ClientIDMetadataDocumentConfig{URL: "https://apps.example.com/client.json"}, RedirectURL: redirect,
	}, true)
	before := client.Call("search_entities", `{"type": "item"}`)
	client.Call("write_entities", fig)
	if after := client.Call("search_entities", `{"type": "item"}`); strings.Contains(before, "quince") || !strings.Contains(after, "fig") {
		t.Errorf("found %s, and then %s", before, after)
	}
}

// script is testdata/client.mjs at work. It answers each line with one.
type script struct {
	t     *testing.T
	write func(string)
	lines *bufio.Scanner
}

func startScript(w *world, args ...string) *script {
	w.t.Helper()
	modules := os.Getenv("CELLARER_TEST_NODE_MODULES")
	if _, err := os.Stat(filepath.Join(modules, "@modelcontextprotocol", "client")); err != nil {
		testenv.Missing(w.t, "set CELLARER_TEST_NODE_MODULES to a node_modules folder that holds @modelcontextprotocol/client and /sdk")
	}
	cmd := exec.CommandContext(w.t.Context(), testenv.Program(w.t, "node"), append([]string{"testdata/client.mjs"}, args...)...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "NODE_PATH="+modules), w.t.Output()
	in, err := cmd.StdinPipe()
	w.Check(err)
	out, err := cmd.StdoutPipe()
	w.Check(err)
	w.Check(cmd.Start())
	w.t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
	return &script{w.t, func(line string) { fmt.Fprintln(in, line) }, bufio.NewScanner(out)}
}

func (s *script) ask(line, want string) string {
	s.t.Helper()
	if s.write(line); !s.lines.Scan() || !strings.Contains(s.lines.Text(), want) {
		s.t.Fatalf("%s: got %q, want %q", line, s.lines.Text(), want)
	}
	return s.lines.Text()
}

func TestTheTypeScriptClientConnectsByAddressAloneAndIsDisconnected(t *testing.T) {
	t.Parallel()
	for _, library := range []string{"client", "sdk"} {
		t.Run(library, func(t *testing.T) {
			t.Parallel()
			eachAddress(t, func(w *world, address string) {
				p := w.person()
				client := startScript(w, library, address, otherSite(w.t, "back")+"/back")
				client.ask("finish "+p.connect(client.ask("search", "/authorize?"), true).String(), "connected")
				client.ask("write", `"created":1`)
				w.wait(identity.AccessLifetime)
				client.ask("search", "fig") // with a token that it has refreshed by itself
				p.disconnect()
				client.ask("search", "/authorize?")
			})
		})
	}
}
