package server

import (
	"net/http"

	"github.com/gorilla/mux"
	"github.com/segmentio/encoding/json"

	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// admitToAPI admits the holder of a token with the api scope.
func (h *HTTP) admitToAPI(w http.ResponseWriter, r *http.Request, method string) (*identity.Caller, error) {
	req, err := h.describe(r)
	if err != nil {
		return nil, err
	}
	req.API = true
	caller, err := h.admit(r.Context(), req)
	if err != nil {
		return nil, err
	}
	return caller, requireMethod(w, r, method)
}

// admitToTools is admitToAPI for those who use tools. The api scope opens only the
// customer's own tools, and those with all that the user's rights allow.
func (h *HTTP) admitToTools(w http.ResponseWriter, r *http.Request, method string) (*identity.Caller, *registry.View, error) {
	caller, err := h.admitToAPI(w, r, method)
	if err != nil {
		return nil, nil, err
	}
	caller.Scopes |= identity.ScopeRead | identity.ScopeWrite
	view, err := h.server.opts.Registry.View(r.Context(), caller)
	return caller, view, err
}

func customTools(view *registry.View) []*registry.Tool {
	var tools []*registry.Tool
	for _, tool := range view.Tools {
		if !tool.Builtin {
			tools = append(tools, tool)
		}
	}
	return tools
}

func (h *HTTP) serveAPI(w http.ResponseWriter, r *http.Request) error {
	caller, view, err := h.admitToTools(w, r, http.MethodPost)
	if err != nil {
		return err
	}
	name := mux.Vars(r)["tool"]
	if tool, ok := view.Tool(name); !ok || tool.Builtin {
		h.server.record(caller, unknownAction, string(abi.CodeNotFound))
		return noCustomTool(view, name)
	}
	// To ignore ?dry_run=true would be to do what the caller meant to try.
	if r.URL.RawQuery != "" {
		h.server.record(caller, name, string(abi.CodeInvalid))
		return abi.Errorf(abi.CodeInvalid, "a tool takes no arguments in the URL").WithHint("send them in the body, as one JSON object")
	}
	args, turn, err := h.receive(w, r, caller)
	if err != nil {
		return err
	}
	defer turn.end()
	body, err := h.server.callOnce(r.Context(), caller, view, name, args)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, body)
	return nil
}

func noCustomTool(view *registry.View, name string) error {
	var names []string
	for _, tool := range customTools(view) {
		names = append(names, tool.Name)
	}
	missing := abi.Errorf(abi.CodeNotFound, "the custom API has no tool `%.200s`", name).
		WithHint("openapi.json lists its tools; built-in tools are served over MCP only")
	return suggest.For(missing, name, names)
}

// me is what a customer's own service learns about the holder of a token.
type me struct {
	abi.Caller
	Scopes identity.Scopes `json:"scopes"`
}

func (h *HTTP) serveMe(w http.ResponseWriter, r *http.Request) error {
	caller, err := h.admitToAPI(w, r, http.MethodGet)
	if err != nil {
		return err
	}
	h.server.record(caller, "api/me", "ok")
	return writeValue(w, me{
		Caller: abi.Caller{Database: caller.Database, User: caller.User, Admin: caller.Admin, Groups: caller.Groups, Attributes: caller.Attrs},
		Scopes: caller.Scopes,
	})
}

func writeValue(w http.ResponseWriter, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, body)
	return nil
}
