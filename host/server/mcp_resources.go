package server

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/segmentio/encoding/json"

	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
)

func listResources(view *registry.View) *mcp.ListResourcesResult {
	list := &mcp.ListResourcesResult{Cacheable: private, Resources: []*mcp.Resource{}}
	for _, r := range view.Resources {
		if r.URI != "" && !r.Unlisted {
			list.Resources = append(list.Resources, &mcp.Resource{
				URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType,
			})
		}
	}
	return list
}

func listResourceTemplates(view *registry.View) *mcp.ListResourceTemplatesResult {
	list := &mcp.ListResourceTemplatesResult{Cacheable: private, ResourceTemplates: []*mcp.ResourceTemplate{}}
	for _, r := range view.Resources {
		if r.URITemplate != "" && !r.Unlisted {
			list.ResourceTemplates = append(list.ResourceTemplates, &mcp.ResourceTemplate{
				URITemplate: r.URITemplate, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType,
			})
		}
	}
	return list
}

func (s *Server) readResource(ctx context.Context, m *message, params *mcp.ReadResourceParams) (mcp.Result, error) {
	uri := params.URI
	r := round{m, s.sealer, "resources/read", uri, nil}
	answers, err := r.answers(params.InputResponses, params.RequestState)
	if err != nil {
		return nil, err
	}
	// A URI may hold data values, so the audit log gets only the method.
	result, err := s.run(ctx, m.caller, r.method, func(ctx context.Context) (sandbox.Result, error) {
		return s.opts.Registry.ReadResource(ctx, m.caller, uri, registry.Exchange{Answers: answers})
	})
	if err != nil && cause(err).Code == abi.CodeNotFound {
		return nil, resourceNotFound(uri, cause(err))
	}
	if err != nil {
		return nil, err
	}
	answer := &mcp.ReadResourceResult{Cacheable: private, Contents: make([]*mcp.ResourceContents, len(result.Content))}
	for i, part := range result.Content {
		part.URI = cmp.Or(part.URI, uri)
		answer.Contents[i] = resourceOf(part)
	}
	if result.Questions != nil {
		answer.InputRequests, answer.RequestState, err = r.ask(result.Questions)
	}
	return answer, err
}

// resourceNotFound names the URI in the error's data, where clients look for it.
func resourceNotFound(uri string, err *abi.Error) error {
	data, _ := json.Marshal(struct { // strings always encode
		URI string `json:"uri"`
		Failure
	}{uri, Failure{err}})
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error(), Data: data}
}

func resourceOf(part abi.Content) *mcp.ResourceContents {
	return &mcp.ResourceContents{URI: part.URI, MIMEType: part.MIMEType, Text: part.Text, Blob: part.Data}
}
