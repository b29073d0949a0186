package server

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/segmentio/encoding/json"

	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

// httpLink is the HTTP request that carries an MCP message, and its response.
type httpLink struct {
	http.ResponseWriter
	owner   *HTTP
	request *http.Request
	turn    *Turn
	agent   string
	batch   bool
	// whole says that the response is one JSON message, which the SDK writes at once.
	whole bool
	// result, if set, is a tool's JSON, to be put into the message as it is written.
	result []byte
	// refusal, if set, gives the response its status. The SDK knows none but 200
	// for a tool's error, and clients ask for a wider scope only on 401 and 403.
	refusal error
	// rejection, if set, is the status with which the SDK turns the request away.
	rejection int
}

// WriteHeader holds back a refusal that the SDK words in plain text, so that
// Write can give it the form of all others.
func (l *httpLink) WriteHeader(status int) {
	if status >= http.StatusBadRequest && status < http.StatusInternalServerError &&
		strings.HasPrefix(l.Header().Get("Content-Type"), "text/plain") {
		l.rejection = status
		return
	}
	l.ResponseWriter.WriteHeader(status)
}

func (l *httpLink) Write(data []byte) (int, error) {
	if l.rejection != 0 {
		writeJSON(l.ResponseWriter, l.rejection, failureJSON(abi.Errorf(abi.CodeInvalid, "%.300s", bytes.TrimSpace(data)).
			WithHint("this path takes MCP messages: JSON-RPC 2.0 as application/json, which curl sends with --json")))
		return len(data), nil
	}
	if l.refusal != nil {
		l.WriteHeader(l.owner.describeFailure(l.Header(), l.request, l.refusal))
		l.refusal = nil
	}
	if l.result == nil {
		return l.ResponseWriter.Write(data)
	}
	buffer, _ := buffers.Get().(*[]byte)
	message := fillIn((*buffer)[:0], data, l.result)
	l.Header()["Content-Length"] = []string{strconv.Itoa(len(message))}
	_, err := l.ResponseWriter.Write(message)
	if *buffer = message; cap(message) <= maxPooledBuffer {
		buffers.Put(buffer)
	}
	return len(data), err
}

const maxPooledBuffer = 256 << 10

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// fillIn appends message, a response with an empty result, as it would be with
// toolResult(result). The SDK would scan a result four times over on its way
// out, which takes longer than the query did.
func fillIn(out, message, result []byte) []byte {
	// The request's id cannot hold this text: its quotes would be escaped.
	before, after, found := bytes.Cut(message, []byte(`"content":[]`))
	if out = append(out, before...); !found {
		return out
	}
	out = append(out, `"content":[{"type":"text","text":`...)
	out = json.AppendEscape(out, string(result), 0)
	out = append(out, `}],"structuredContent":`...)
	return append(append(out, result...), after...)
}

// Unwrap lets http.ResponseController flush a stream.
func (l *httpLink) Unwrap() http.ResponseWriter { return l.ResponseWriter }

// refuse lets a missing scope decide the status, unless the response also
// carries the answers to other messages.
func (l *httpLink) refuse(caller *identity.Caller, err error) {
	switch {
	case l.batch:
	case caller.Anonymous():
		l.refusal = &identity.Refusal{Reason: identity.ReasonNoToken, Cause: cause(err)}
	default:
		l.refusal = err
	}
}

// challenge repeats a refusal's WWW-Authenticate for a tool's error, which is
// where ChatGPT looks for it.
func (l *httpLink) challenge() mcp.Meta {
	if l.refusal == nil {
		return nil
	}
	header := http.Header{}
	l.owner.describeFailure(header, l.request, l.refusal)
	return mcp.Meta{"mcp/www_authenticate": header.Values("WWW-Authenticate")}
}

func (l *httpLink) key(caller *identity.Caller) introduction {
	return introduction{caller.Database, caller.User, l.agent, caller.Address}
}

func (l *httpLink) introduce(caller *identity.Caller, name string) {
	l.owner.mcp.introductions.Add(l.key(caller), name)
}

func (l *httpLink) recall(caller *identity.Caller) string {
	if name, ok := l.owner.mcp.introductions.Get(l.key(caller)); ok {
		return name
	}
	return l.agent
}
