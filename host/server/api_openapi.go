package server

import (
	"cmp"
	_ "embed"
	"net/http"
	"strconv"

	"github.com/segmentio/encoding/json"

	"cellarer/host/registry"
)

// openAPIComponents is the part of the document that is the same for everyone.
//
//go:embed api_components.json
var openAPIComponents []byte

type openAPIDocument struct {
	OpenAPI    string                `json:"openapi"`
	Info       openAPIInfo           `json:"info"`
	Servers    []openAPIServer       `json:"servers"`
	Security   json.RawMessage       `json:"security"`
	Paths      map[string]*pathEntry `json:"paths"`
	Components json.RawMessage       `json:"components"`
}

type openAPIInfo struct {
	Title   string `json:"title"`
	Version string `json:"version"`
}

type openAPIServer struct {
	URL string `json:"url"`
}

type pathEntry struct {
	Get  *operation `json:"get,omitempty"`
	Post *operation `json:"post,omitempty"`
}

type operation struct {
	ID          string             `json:"operationId"`
	Summary     string             `json:"summary"`
	Description string             `json:"description,omitempty"`
	Tags        []string           `json:"tags,omitempty"`
	RequestBody *payload           `json:"requestBody,omitempty"`
	Responses   map[string]payload `json:"responses"`
}

// payload is a request's body, a response, or a reference to one.
type payload struct {
	Ref         string               `json:"$ref,omitempty"`
	Description string               `json:"description,omitempty"`
	Required    bool                 `json:"required,omitempty"`
	Content     map[string]mediaType `json:"content,omitempty"`
}

type mediaType struct {
	Schema json.RawMessage `json:"schema"`
}

func (h *HTTP) serveOpenAPI(w http.ResponseWriter, r *http.Request) error {
	caller, view, err := h.admitToTools(w, r, http.MethodGet)
	if err != nil {
		return err
	}
	document := openAPIDocument{
		OpenAPI:    "3.1.0",
		Info:       openAPIInfo{Title: "The custom API of " + caller.Database, Version: h.server.opts.Version},
		Servers:    []openAPIServer{{URL: h.baseURL(r) + "/" + caller.Database + "/api"}},
		Security:   json.RawMessage(`[{"token":[]}]`),
		Paths:      map[string]*pathEntry{"/me": {Get: meOperation()}},
		Components: openAPIComponents,
	}
	for _, tool := range customTools(view) {
		path := "/" + tool.Name
		if document.Paths[path] == nil {
			document.Paths[path] = &pathEntry{}
		}
		document.Paths[path].Post = toolOperation(tool)
	}
	return writeValue(w, document)
}

func meOperation() *operation {
	return &operation{
		ID: "cellarer.me", Summary: "Who holds the token",
		Responses: responses(json.RawMessage(`{"$ref":"#/components/schemas/Me"}`),
			http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests),
	}
}

func toolOperation(tool *registry.Tool) *operation {
	output := tool.Output
	if len(output) == 0 {
		output = json.RawMessage(`{"$ref":"#/components/schemas/Result"}`)
	}
	return &operation{
		ID: tool.Name, Summary: cmp.Or(tool.Title, tool.Name), Description: tool.Description, Tags: []string{tool.Plugin},
		RequestBody: &payload{Required: true, Content: asJSON(tool.Input)},
		Responses: responses(output,
			http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusConflict,
			http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusTooManyRequests,
			http.StatusInternalServerError, http.StatusServiceUnavailable, http.StatusGatewayTimeout),
	}
}

func responses(success json.RawMessage, failures ...int) map[string]payload {
	all := map[string]payload{"200": {Description: "The result.", Content: asJSON(success)}}
	for _, status := range failures {
		all[strconv.Itoa(status)] = payload{Ref: "#/components/responses/Failure", Description: http.StatusText(status)}
	}
	return all
}

func asJSON(schema json.RawMessage) map[string]mediaType {
	return map[string]mediaType{"application/json": {Schema: schema}}
}
