package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host"
	"cellarer/host/audit"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/sdk/abi"
)

func TestEveryRevisionReadsData(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, revision := range mcp.SupportedProtocolVersions() {
		c := s.dial(identity.Administrator, revision)
		hello := c.Session.InitializeResult()
		if hello.ProtocolVersion != revision || !strings.Contains(hello.Instructions, "not visible to you") {
			t.Errorf("%s: %+v", revision, hello)
		}
		// The id is 2^53 + 1, which a float64 would round.
		if got := c.Call("get_entity", `{"type":"item","id":9007199254740993}`); !strings.Contains(got, `"quince"`) || !strings.Contains(got, `"9007199254740993"`) {
			t.Errorf("%s: %s", revision, got)
		}
		schema, err := c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "cellarer://schema"})
		s.Check(err)
		if !strings.Contains(schema.Contents[0].Text, "item") || schema.CacheScope != "private" {
			t.Errorf("%s: %+v", revision, schema)
		}
	}
}

func TestToolListIsSmallAndPrivate(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	r := s.post("/shop", s.Token("shop", identity.Administrator, readWrite), listTools).
		want(t, http.StatusOK, `"search_entities"`, `"write_entities"`, `"search_docs"`, `"cacheScope":"private"`)
	t.Logf("the tool list has %d bytes", len(r.body))
	if len(r.body) >= 16_000 {
		t.Errorf("the tool list has %d bytes, and a client pays for them in every conversation", len(r.body))
	}
}

func TestResultIsBothContentAndStructuredContent(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	inBothEras(t, func(t *testing.T, revision string) {
		c := s.dial("jane", revision)
		for _, tool := range []string{"echo", "echo_with_image"} {
			for _, text := range []string{"", `"a" \ <b> & ž 😀`, "\n\x00\u2028", `"progressToken"`, strings.Repeat("long ", 20_000)} {
				want := map[string]any{"text": text}
				result, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: want})
				s.Check(err)
				var content any
				s.Check(json.Unmarshal([]byte(result.Content[0].(*mcp.TextContent).Text), &content))
				if !cmp.Equal(content, want) || !cmp.Equal(result.StructuredContent, want) || result.IsError {
					t.Errorf("%s of %.40q: %.200v", tool, text, result)
				}
			}
		}
	})
}

func TestAToolThatReturnsNothingGivesAnEmptyObject(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	inBothEras(t, func(t *testing.T, revision string) {
		if text := s.dial("jane", revision).Call("nothing", ""); text != "{}" {
			t.Errorf("the result is %q", text)
		}
	})
}

func TestFailures(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	inBothEras(t, func(t *testing.T, revision string) {
		c := s.dial(identity.Administrator, revision)
		if err := c.Fail("search_entities", `{"type":"item","limt":3}`); err.Code != abi.CodeInvalid || !strings.Contains(err.Hint, "limit") {
			t.Errorf("an unknown argument: %v", err)
		}
		_, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "serch_entities"})
		if wire, ok := errors.AsType[*jsonrpc.Error](err); !ok || wire.Code != jsonrpc.CodeInvalidParams || !strings.Contains(wire.Message, "did you mean `search_entities`") {
			t.Errorf("an unknown tool: %v", err)
		}
		for tool, structured := range map[string]bool{"echo": false, "fail": true} {
			result, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
			s.Check(err)
			if !result.IsError || (result.StructuredContent != nil) != structured {
				t.Errorf("only a tool without an output schema has a structured error; %s: %+v", tool, result)
			}
		}
	})
}

func TestOnlyARequestForProgressGetsAStream(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	token, accept := s.Token("shop", "jane", readWrite), "application/json, text/event-stream"
	s.post("/shop", token, callOf("test_tool_with_progress", `{}`), "Accept", accept).
		want(t, http.StatusOK, "Done.").wantHeader(t, "Content-Type", "application/json").wantHeader(t, "Mcp-Session-Id", "")
	withProgress := callOf("test_tool_with_progress", `{},"_meta":{"progressToken":7}`)
	s.post("/shop", token, withProgress, "Accept", accept).
		want(t, http.StatusOK, `"progress":50`, "Done.").wantHeader(t, "Content-Type", "text/event-stream")
	s.post("/shop", token, withProgress).want(t, http.StatusOK, "Done.").wantHeader(t, "Content-Type", "application/json")
}

func TestCallEndsWhenTheClientLeaves(t *testing.T) {
	t.Parallel()
	inBothEras(t, func(t *testing.T, revision string) {
		s := newShop(t).withFixtures()
		ctx, leave := context.WithCancel(t.Context())
		c := hosttest.Dial(t, s.Transport("shop", s.Token("shop", "jane", readWrite)), revision, &mcp.ClientOptions{
			ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { leave() },
		})
		params := &mcp.CallToolParams{Name: "spin"}
		params.SetProgressToken("p")
		if _, err := c.Session.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		s.Stop()
		if calls := s.events(audit.KindCall); len(calls) != 1 || calls[0].Detail != "cancelled" {
			t.Errorf("%+v", calls)
		}
	})
}

func TestStoppingLetsACallReachItsDeadline(t *testing.T) {
	t.Parallel()
	installer := newShop(t).withFixtures()
	s := hosttest.Start(t, host.Options{Home: installer.Home, CallTimeout: 2 * time.Second}, server.HTTPOptions{})
	c := hosttest.Dial(t, s.Transport("shop", s.Token("shop", "jane", readWrite)), latest, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { go s.Stop() },
	})
	params := &mcp.CallToolParams{Name: "spin"}
	params.SetProgressToken("p")
	result, err := c.Session.CallTool(t.Context(), params)
	s.Check(err)
	if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, `"code":"timeout"`) {
		t.Error(text)
	}
}

func TestBatchIsBoundedAndEachMessageIsJudgedAlone(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	token := s.Token("shop", identity.Administrator, identity.ScopeRead)
	write := strings.Replace(callOf("delete_entities", `{"type":"item","ids":[1]}`), `"id":1`, `"id":2`, 1)
	s.post("/shop", token, "["+write+","+callOf("get_entity", `{"type":"item","id":1}`)+"]").want(t, http.StatusOK, "needs the scope", "plum")
	s.post("/shop", token, " ["+strings.Repeat(listTools+",", 50)+listTools+"]").want(t, http.StatusRequestEntityTooLarge, "more than 50")
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	result, err := s.dial("jane", latest).Session.Complete(t.Context(), &mcp.CompleteParams{
		Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: "test_prompt_with_arguments"},
		Argument: mcp.CompleteParamsArgument{Name: "arg1", Value: "par"},
	})
	s.Check(err)
	if !slices.Equal(result.Completion.Values, []string{"Paris", "Parma"}) {
		t.Error(result.Completion)
	}
}

func TestListeningClientHearsOfANewTool(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	changed := make(chan struct{}, 1)
	c := hosttest.Dial(t, s.Transport("shop", s.Token("shop", "jane", readWrite)), latest, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	})
	s.withFixtures()
	await(t, changed)
	if !slices.Contains(c.Tools(), "echo") {
		t.Error(c.Tools())
	}
}

func TestPluginAsksTheUser(t *testing.T) {
	t.Parallel()
	s := newShop(t).withFixtures()
	options := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "Ada"}}, nil
	}}
	const tool = "test_input_required_result_elicitation"
	token := s.Token("shop", "jane", readWrite|identity.ScopeAPI)
	if got := hosttest.Dial(t, s.Transport("shop", token), latest, options).Call(tool, ""); !strings.HasPrefix(got, "state-ok") || !strings.Contains(got, "Ada") {
		t.Error(got)
	}
	if err := hosttest.Dial(t, s.Transport("shop", token), legacy, options).Fail(tool, ""); !strings.Contains(err.Hint, latest) {
		t.Error(err)
	}
	s.post("/shop/api/"+tool, token, `{}`).want(t, http.StatusServiceUnavailable, latest)
}
