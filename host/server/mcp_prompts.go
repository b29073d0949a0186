package server

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
)

// maxCompletions is the protocol's bound on one answer.
const maxCompletions = 100

func listPrompts(view *registry.View) *mcp.ListPromptsResult {
	list := &mcp.ListPromptsResult{Cacheable: private, Prompts: make([]*mcp.Prompt, len(view.Prompts))}
	for i, p := range view.Prompts {
		listed := &mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Description}
		for _, a := range p.Arguments {
			listed.Arguments = append(listed.Arguments, &mcp.PromptArgument{Name: a.Name, Description: a.Description, Required: a.Required})
		}
		list.Prompts[i] = listed
	}
	return list
}

// findPrompt returns the zero prompt if the caller has none of that name.
func findPrompt(view *registry.View, name string) abi.Prompt {
	i := slices.IndexFunc(view.Prompts, func(p abi.Prompt) bool { return p.Name == name })
	if i < 0 {
		return abi.Prompt{}
	}
	return view.Prompts[i]
}

func (s *Server) getPrompt(ctx context.Context, m *message, params *mcp.GetPromptParams) (mcp.Result, error) {
	r := round{m, s.sealer, "prompts/get", params.Name, params.Arguments}
	answers, err := r.answers(params.InputResponses, params.RequestState)
	if err != nil {
		return nil, err
	}
	prompt := findPrompt(m.view, params.Name)
	result, err := s.run(ctx, m.caller, r.method+" "+cmp.Or(prompt.Name, unknownAction), func(ctx context.Context) (sandbox.Result, error) {
		return s.opts.Registry.GetPrompt(ctx, m.caller, params.Name, params.Arguments, registry.Exchange{Answers: answers})
	})
	if err != nil {
		return nil, err
	}
	answer := &mcp.GetPromptResult{Description: prompt.Description, Messages: make([]*mcp.PromptMessage, len(result.Content))}
	for i, part := range result.Content {
		answer.Messages[i] = &mcp.PromptMessage{Role: mcp.Role(cmp.Or(part.Role, abi.RoleUser)), Content: contentOf(part)}
	}
	if result.Questions != nil {
		answer.InputRequests, answer.RequestState, err = r.ask(result.Questions)
	}
	return answer, err
}

// complete offers those of a prompt argument's suggestions that begin as the
// person has begun.
func complete(view *registry.View, params *mcp.CompleteParams) (mcp.Result, error) {
	if params.Ref == nil {
		return nil, abi.Errorf(abi.CodeInvalid, "`ref` is missing").WithHint("name the prompt whose argument is being typed")
	}
	prompt := findPrompt(view, params.Ref.Name)
	typed := strings.ToLower(params.Argument.Value)
	values := []string{}
	for _, argument := range prompt.Arguments {
		for _, suggestion := range argument.Suggestions {
			if argument.Name == params.Argument.Name && strings.HasPrefix(strings.ToLower(suggestion), typed) {
				values = append(values, suggestion)
			}
		}
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values: values[:min(len(values), maxCompletions)], Total: len(values), HasMore: len(values) > maxCompletions,
	}}, nil
}
