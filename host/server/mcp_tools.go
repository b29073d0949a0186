package server

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
)

func listTools(view *registry.View) *mcp.ListToolsResult {
	list := &mcp.ListToolsResult{Cacheable: private, Tools: make([]*mcp.Tool, len(view.Tools))}
	for i, tool := range view.Tools {
		listed := &mcp.Tool{
			Name: tool.Name, Title: tool.Title, Description: tool.Description, InputSchema: tool.Input,
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint:    tool.ReadOnly,
				DestructiveHint: tool.Destructive,
				IdempotentHint:  tool.Idempotent || tool.ReadOnly,
				OpenWorldHint:   new(tool.Capabilities.Has(abi.HTTP)),
			},
		}
		if len(tool.Output) > 0 {
			listed.OutputSchema = tool.Output
		}
		list.Tools[i] = listed
	}
	return list
}

// securityScheme is how ChatGPT learns that a tool which needs no token can also be used with one.
type securityScheme struct {
	Type   string          `json:"type"`
	Scopes identity.Scopes `json:"scopes,omitempty"`
}

var signInOptional = mcp.Meta{"securitySchemes": []securityScheme{{Type: "noauth"}, {Type: "oauth2", Scopes: oauth.MCPScopes}}}

// listTools tells an anonymous caller that they could sign in.
func (m *message) listTools() *mcp.ListToolsResult {
	list := listTools(m.view)
	if m.caller.Anonymous() && m.http != nil && m.http.owner.visit(m.http.request).OAuthOff() == nil {
		for _, tool := range list.Tools {
			tool.Meta = signInOptional
		}
	}
	return list
}

func (s *Server) mcpCallTool(ctx context.Context, m *message, req *mcp.CallToolRequest) (mcp.Result, error) {
	name := req.Params.Name
	if m.arguments != nil {
		req.Params.Arguments = m.arguments
	}
	r := round{m, s.sealer, "tools/call", name, req.Params.Arguments}
	answers, err := r.answers(req.Params.InputResponses, req.Params.RequestState)
	if err != nil {
		return nil, err
	}
	exchange := registry.Exchange{Progress: progressTo(ctx, req), Answers: answers}
	result, err := s.callTool(m.lifetime(ctx), m.caller, m.view, name, req.Params.Arguments, exchange)
	switch {
	case err != nil:
		return m.toolFailure(name, err)
	case result.Questions != nil:
		return askForTool(r, result.Questions)
	case m.http != nil && m.http.whole && len(result.Content) == 0:
		m.http.result = result.JSON
		return toolResult(sandbox.Result{}), nil
	}
	return toolResult(result), nil
}

func askForTool(r round, questions *abi.Questions) (mcp.Result, error) {
	requests, state, err := r.ask(questions)
	if errors.As(err, new(*abi.Error)) {
		return r.toolFailure(r.subject, err)
	}
	return &mcp.CallToolResult{Content: []mcp.Content{}, InputRequests: requests, RequestState: state}, err
}

func (m *message) toolFailure(name string, err error) (mcp.Result, error) {
	failure := toolResult(sandbox.Result{JSON: failureJSON(err)})
	failure.IsError = true
	tool, listed := m.view.Tool(name)
	if !listed {
		if !errors.As(err, new(*registry.ScopeError)) {
			return nil, err // an unknown tool is the protocol's error, not a tool's
		}
		if m.http != nil {
			m.http.refuse(m.caller, err)
			failure.Meta = m.http.challenge()
		}
	}
	if listed && len(tool.Output) > 0 {
		failure.StructuredContent = nil // clients would check it against the tool's schema
	}
	return failure, nil
}

// toolResult carries the JSON twice, as some clients show a model only the
// content and others only the structured content.
func toolResult(result sandbox.Result) *mcp.CallToolResult {
	answer := &mcp.CallToolResult{Content: make([]mcp.Content, 0, 1+len(result.Content))}
	if result.JSON != nil {
		answer.Content = append(answer.Content, &mcp.TextContent{Text: string(result.JSON)})
		answer.StructuredContent = json.RawMessage(result.JSON)
	}
	for _, part := range result.Content {
		answer.Content = append(answer.Content, contentOf(part))
	}
	return answer
}

func contentOf(part abi.Content) mcp.Content {
	switch part.Type {
	case abi.ContentImage:
		return &mcp.ImageContent{Data: part.Data, MIMEType: part.MIMEType}
	case abi.ContentAudio:
		return &mcp.AudioContent{Data: part.Data, MIMEType: part.MIMEType}
	case abi.ContentFile:
		return &mcp.EmbeddedResource{Resource: resourceOf(part)}
	default:
		return &mcp.TextContent{Text: part.Text}
	}
}

// progressTo returns nil unless the request asks for progress.
func progressTo(ctx context.Context, req *mcp.CallToolRequest) func(abi.Progress) {
	token := req.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	return func(p abi.Progress) {
		// A client that has left is noticed by the call's context.
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token, Progress: p.Done, Total: p.Total, Message: p.Message,
		})
	}
}
