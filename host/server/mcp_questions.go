package server

import (
	"encoding/json"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/exactjson"
	"cellarer/sdk/abi"
)

// A plugin that needs the client's input ends its call with questions, and the
// client repeats the call with the answers. Nothing is kept here in between.

var errCannotAsk = abi.Errorf(abi.CodeUnavailable, "the plugin needs an answer from the user, which cannot be asked for this way").
	WithHint("call it from an MCP client that speaks revision %s", handshakeless)

// round is one request of a call that may take several.
type round struct {
	*message
	sealer *sealer
	// subject and args say which call it is: state is good for no other.
	method, subject string
	args            any
}

func (r round) purpose() []string {
	// Decoding and encoding again makes order and spacing irrelevant.
	raw, _ := json.Marshal(r.args) // it came as JSON
	if raw, _ = json.Marshal(exactjson.Value(raw)); string(raw) == "null" {
		raw = []byte("{}")
	}
	return []string{r.caller.Database, r.caller.User, r.method, r.subject, string(raw)}
}

// answers returns nil in the first round.
func (r round) answers(responses mcp.InputResponseMap, sealed string) (*abi.Answers, error) {
	if len(responses) == 0 && sealed == "" {
		return nil, nil //nolint:nilnil // having no answers is no failure
	}
	answers, ok := &abi.Answers{}, true
	if sealed != "" {
		answers.State, ok = r.sealer.open(sealed, r.purpose()...)
	}
	if !ok {
		return nil, abi.Errorf(abi.CodeInvalid, "requestState has been changed, has expired, or is another call's").WithHint("start the call anew")
	}
	var err error
	if len(responses) > 0 {
		answers.Responses, err = json.Marshal(responses)
	}
	return answers, err
}

// ask leaves out the questions of a kind that the client cannot answer, and
// fails if those are all.
func (r round) ask(questions *abi.Questions) (requests mcp.InputRequestMap, sealed string, err error) {
	params := r.session.InitializeParams()
	if params == nil || params.ProtocolVersion < handshakeless || params.Capabilities == nil {
		return nil, "", errCannotAsk
	}
	if len(questions.Requests) > 0 {
		if err := json.Unmarshal(questions.Requests, &requests); err != nil {
			return nil, "", abi.Errorf(abi.CodePlugin, "the plugin's questions are malformed: %v", err)
		}
	}
	missing := map[string]struct{}{}
	maps.DeleteFunc(requests, func(_ string, request mcp.InputRequest) bool {
		capability, declared := capabilityFor(request, params.Capabilities)
		if !declared {
			missing[capability] = struct{}{}
		}
		return !declared
	})
	if len(requests) == 0 && len(missing) > 0 {
		return nil, "", missingCapabilities(missing)
	}
	return requests, r.sealer.seal(questions.State, r.purpose()...), nil
}

//nolint:staticcheck // roots and sampling are deprecated, but still in the protocol
func capabilityFor(request mcp.InputRequest, client *mcp.ClientCapabilities) (name string, declared bool) {
	switch request.(type) {
	case *mcp.ElicitParams:
		return "elicitation", client.Elicitation != nil
	case *mcp.ListRootsParams:
		return "roots", client.RootsV2 != nil
	default:
		return "sampling", client.Sampling != nil
	}
}

func missingCapabilities(missing map[string]struct{}) error {
	data, err := json.Marshal(struct {
		Required map[string]struct{} `json:"requiredCapabilities"`
	}{missing})
	if err != nil {
		return err
	}
	return &jsonrpc.Error{Code: mcp.CodeMissingRequiredClientCapabilities, Message: "the plugin needs input of a kind that this client does not offer", Data: data}
}
