package server

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const liftable = `{"jsonrpc":"2.0","id":1, "params": {"arguments" : {"a":[1,{"arguments":"}"}]} ,"name":"t"},"method":"tools/call"}`

func TestOnlyAToolCallsArgumentsAreLifted(t *testing.T) {
	for message, want := range map[string]string{
		liftable: `{"a":[1,{"arguments":"}"}]}`,
		`{"method":"prompts/get","params":{"arguments":{"a":"b"}}}`:                       "",
		`{"method":"tools/call","method":"prompts/get","params":{"arguments":{"a":1}}}`:   "",
		`{"method":"tools/call","params":{"arguments":{"a":1},"\u0061rguments":{"a":2}}}`: "",
		`{"method":"tools/call","params":{"arguments":{"a":1}},"params":{}}`:              "",
		`{"method":"tools/call","params":{"arguments":{"a":01}}}`:                         "",
		`{"method":"tools/call","params":{"arguments":null}}`:                             "",
		`[` + liftable + `]`: "",
	} {
		rest, arguments := liftArguments([]byte(message))
		if string(arguments) != want || want == "" && string(rest) != message {
			t.Errorf("%s gave %s and %s", message, rest, arguments)
		}
	}
}

// The SDK must read in what is left, and in what was lifted, what it would have read in the whole.
func FuzzLiftArguments(f *testing.F) {
	f.Add([]byte(liftable))
	f.Fuzz(func(t *testing.T, message []byte) {
		rest, arguments := liftArguments(message)
		if arguments == nil {
			return
		}
		read := func(message []byte) (method string, params map[string]json.RawMessage) {
			decoded, _ := jsonrpc.DecodeMessage(message)
			if request, ok := decoded.(*jsonrpc.Request); ok && json.Unmarshal(request.Params, &params) == nil {
				return request.Method, params
			}
			return "", nil
		}
		method, want := read(message)
		if want == nil {
			return
		}
		_, got := read(rest)
		if string(got["arguments"]) != "{}" || method != "tools/call" {
			t.Fatalf("%s was left of %s", rest, message)
		}
		got["arguments"] = arguments
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}
