package server_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/sdk/abi"
)

func (s *shop) stdio(user, revision string, opts *mcp.ClientOptions) *hosttest.Client {
	s.t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- s.Server.ServeStdio(context.WithoutCancel(s.t.Context()), "shop", user, serverIn, serverOut)
	}()
	s.t.Cleanup(func() {
		if err := <-ended; !errors.Is(err, io.ErrClosedPipe) {
			s.Check(err)
		}
	})
	return hosttest.Dial(s.t, &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, revision, opts)
}

func TestStdioReadsRightsAnewForEveryCall(t *testing.T) {
	t.Parallel()
	inBothEras(t, func(t *testing.T, revision string) {
		s := newShop(t)
		other, c := s.node(server.HTTPOptions{}), s.stdio("jane", revision, nil)
		try := func(want abi.Code, text string) {
			t.Helper()
			result, err := c.Try("get_entity", `{"type":"item","id":1}`)
			if err == nil {
				err = &abi.Error{Message: result}
			}
			if err.Code != want || !strings.Contains(err.Message, text) {
				t.Errorf("%s: %v, want %s with %q", err.Code, err, want, text)
			}
		}
		try(abi.CodeNotFound, "item")
		other.Check(other.Identity.ChangeMember(t.Context(), identity.Operator, "shop", "jane", identity.MemberChange{Admin: new(true)}))
		try("", "plum")
		other.Configure("shop", "mcp_allow=group:support")
		try(abi.CodeForbidden, "allow-list")
		other.Check(other.RemoveMember(t.Context(), "shop", "jane"))
		try(abi.CodeNotFound, "not a member")
	})
}

func TestStdioAnnouncesANewTool(t *testing.T) {
	t.Parallel()
	inBothEras(t, func(t *testing.T, revision string) {
		s := newShop(t)
		changed := make(chan struct{}, 1)
		c := s.stdio("jane", revision, &mcp.ClientOptions{
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
		})
		s.withFixtures()
		await(t, changed)
		if !slices.Contains(c.Tools(), "echo") {
			t.Error(c.Tools())
		}
	})
}

func TestSeatsAreSharedByEveryWayIn(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.AddMember(identity.Member{Database: "shop", Name: "bob"})
	s.Configure("shop", "seats=1")
	s.node(server.HTTPOptions{}).stdio("jane", latest, nil)

	token := s.Token("shop", "bob", identity.ScopeRead|identity.ScopeAPI)
	s.post("/shop", token, listTools).want(t, 403, "seats")
	s.send("GET", "/shop/api/me", token, "").want(t, 403, "seats")
	if _, err := s.Server.Call(t.Context(), "shop", "bob", "list_entity_types", nil); err == nil || !strings.Contains(err.Error(), "seats") {
		t.Errorf("a call from the command line: %v", err)
	}
	s.post("/shop", s.Token("shop", "jane", identity.ScopeRead), listTools).want(t, 200)
}

func TestStdioAnswersABadLineAndGoesOn(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	bad := []string{"garbage", `{"x":1}`, "{", ping + " x", "[" + ping + "]", strings.Repeat(`{"a":`, 100_000), ping + strings.Repeat(" ", server.MaxRequestBytes)}
	var out lockedBuffer
	s.Check(s.Server.ServeStdio(t.Context(), "shop", "jane", strings.NewReader(strings.Join(bad, "\n")+"\n\r\n "+ping+" "), &out))
	if strings.Count(out.String(), `"id":null,"error"`) != len(bad) || !strings.HasSuffix(out.String(), `"id":1,"result":{}}`+"\n") {
		t.Error(out.String())
	}
}

func FuzzStdioLines(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}` + "\n" + listTools + "\n" + `{"jsonrpc":"2.0","id":7,"result":{}}` + "\n\xff"))
	h := hosttest.New(f)
	h.Create("shop")
	f.Fuzz(func(t *testing.T, input []byte) {
		if err := h.Server.ServeStdio(t.Context(), "shop", identity.Administrator, bytes.NewReader(input), io.Discard); err != nil {
			t.Error(err)
		}
	})
}
